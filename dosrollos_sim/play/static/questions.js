// What a game asks for next, with the controls that answer it, and what the coach has to say.

import { drawSaid } from "./board.js";
import { drawCard } from "./cards.js";
import { button, buttons, el, folded, grid, link } from "./dom.js";

/** @import { Sitting } from "./sitting.js" */

const MOST_KINDS = 42; // of cards to pick from at once

/** @param {Sitting} sitting */
export function drawQuestion(sitting) {
  const { phase } = sitting;
  if (phase.name === "warning") return drawWarning(sitting, phase.verdict);
  const [heading, ...body] = phase.name === "judging" ? judging(sitting) : question(sitting);
  return el("section", { class: "question" }, el("h2", { tabindex: -1 }, heading), body);
}

/** Returns a heading that says what to do now, and all that goes under it. @param {Sitting} sitting @returns {Child[]} */
function question(sitting) {
  const { game, id, said, praise } = sitting;
  const latest = game.log.findLast(({ kind }) => kind !== "up")?.words ?? "";
  const news = [
    el(
      "p",
      { class: "soft news" },
      game.isLastRound && el("b", {}, "Last round. "),
      said || (!game.correction && latest),
    ),
    praise && el("p", { class: "soft praise" }, `Your last move: ${praise}`),
  ];
  /** A button keeps its place while its tap is closed. @param {string} label @param {Tap["kind"]} kind */
  const steady = (label, kind, look = "") => {
    const tap = sitting.offer({ kind });
    return button(label, () => tap?.(), { class: look, disabled: !tap });
  };
  const skip = steady("Skip to my next choice", "skip");
  if (game.past) return [game.action || "The table then", game.moves.length > 0 && drawHeadline(sitting)];
  if (game.correction && game.due !== "saving" && !game.open.some(({ kind }) => kind === game.due))
    return ["Leave that entry out, or cancel the correction."];
  switch (game.due) {
    case "up":
      return turningUp(sitting, news);
    case "saving":
      return ["Saving…", news];
    case "wins":
      return winning(sitting, news);
    case "roll": {
      const roll = steady("Roll the dice", "go on", "main");
      return [`Next to roll: ${game.players[game.mover ?? 0].name}`, news, buttons({ wide: true }, roll, skip)];
    }
    case "go on": {
      const pause = button(sitting.paused ? "Go on" : "Pause", () => sitting.togglePause());
      return [sitting.paused ? "Paused." : "The dice are rolling.", news, buttons({ wide: true }, pause, skip)];
    }
    case "over":
      return [
        game.summary,
        (said || praise) && news,
        game.onScreen &&
          !game.hadChoice && [
            el("p", {}, "You never had a choice to make in this game."),
            buttons({ wide: true }, link("Solve a puzzle instead", "#puzzles")),
          ],
        buttons(
          { wide: true },
          link("Review the game", `#review/${id}`, true),
          link("Play again", game.onScreen ? "#bots" : "#follow"),
        ),
      ];
    default:
      return [game.action, drawHeadline(sitting)];
  }
}

/** @param {Sitting} sitting */
function judging(sitting) {
  return ["The tutor is thinking…", !sitting.game.ready && button("Carry on", () => sitting.carryOn())];
}

/** @param {Sitting} sitting @param {Verdict} verdict */
function drawWarning(sitting, verdict) {
  return drawSaid(
    verdict,
    { class: "hint warning", role: "alertdialog", "aria-label": "The tutor", tabindex: -1 },
    buttons(
      { wide: true },
      button("Take it back", () => sitting.tap({ kind: "undo" }), {
        class: "main",
        disabled: sitting.outbox.taps.length > 0,
      }),
      button("Carry on", () => sitting.carryOn()),
    ),
    folded("The figure", `It costs ${verdict.cost}.`),
  );
}

/**
 * Each kind of card keeps its place, also when none is left.
 * @param {Sitting} sitting @param {(card: Card) => (() => unknown) | undefined} offerOf
 */
export function drawPicker(sitting, offerOf) {
  const { kinds } = sitting.game;
  const numbers = kinds.length > MOST_KINDS ? [...new Set(kinds.map((card) => card.number))] : [];
  const chosen = sitting.picking.number ?? numbers[numbers.length >> 1];
  const tabs = numbers.map((number) =>
    button(`${number}`, () => sitting.pick({ number }), { "aria-pressed": number === chosen }),
  );
  /** @param {Card} card */
  const drawFace = (card) => {
    const tap = offerOf(card);
    const take = () => {
      tap?.();
      sitting.pick({ number: chosen });
    };
    return drawCard(card, take, { "data-repeats": true, disabled: !tap });
  };
  const faces = kinds.filter((card) => !numbers.length || card.number === chosen).map(drawFace);
  return [
    numbers.length > 0 && buttons({ label: "Its number" }, tabs),
    el("div", { class: "cards picker", role: "group", "aria-label": "Cards that are left" }, faces),
  ];
}

/** @param {Sitting} sitting @param {Child} news */
function turningUp(sitting, news) {
  const { game, id } = sitting;
  const isLaying = game.isBeingLaid && !game.correction;
  const cancel = sitting.buttonFor("Cancel", { kind: "cancel win" }, { "aria-label": "Cancel this win" });
  return [
    isLaying ? "Tap each card of the row." : "Which card was turned up?",
    el("div", { class: "entry" }, el("div", {}, news), cancel),
    drawPicker(sitting, ({ text }) => sitting.offer({ kind: "up", card: text })),
    isLaying && buttons({}, link("Join a game midway", `#join/${id}`)),
  ];
}

/** @param {Sitting} sitting @param {Child} news */
function winning(sitting, news) {
  const { game, picking } = sitting;
  const card = picking.place === null ? null : game.row[picking.place];
  if (!card) {
    const clear = sitting.buttonFor("The row was cleared", { kind: "clears" });
    const end = sitting.buttonFor("The round ended with no more wins", { kind: "misses" });
    const misses = el("p", { class: "soft" }, "Misses need no entry.");
    return ["When a card is won, tap it.", news, misses, buttons({}, clear, end)];
  }
  const cancel = buttons(
    {},
    button("Cancel this win", () => sitting.pick({ place: null })),
  );
  const total = card.totals.length > 1 ? picking.total : card.number;
  if (total === null) {
    const totals = card.totals.map((total) => button(`${total}`, () => sitting.pick({ total })));
    return ["What was rolled?", buttons({ wide: true, label: "The roll" }, totals), cancel];
  }
  const winners = game.players.map(({ name }, seat) => sitting.buttonFor(name, { kind: "wins", seat, total }));
  return [`Who won the ${card.number}?`, buttons({ wide: true, label: "The winner" }, winners), cancel];
}

/** It keeps its height, so that the cards below do not move as the advice comes. @param {Sitting} sitting */
function drawHeadline({ game, hint, showsHints, said: told, praise }) {
  const said = told || praise;
  const task = `${said} Tap ${game.due === "steals" ? "the card to take" : "whom to explode"}.`;
  const more = hint && (!hint.isSharp ? "Still sharpening…" : hint.rolls.length ? "It depends: see below." : "");
  const words = !showsHints
    ? task
    : hint
      ? [el("b", {}, hint.headline), ` ${more} `, said && el("span", { class: "soft" }, `(${said})`)]
      : `Thinking… ${said}`;
  return el("p", { class: `headline ${showsHints ? "hint" : "soft"}` }, words);
}

/** @param {Sitting} sitting */
export function drawAdvice(sitting) {
  const { hint, showsHints, game, id, mode } = sitting;
  const canChange = !game.past && !game.correction;
  const extras = [
    sitting.buttonFor("One more steal", { kind: "to steal", more: true }),
    sitting.buttonFor("One more explosion", { kind: "to explode", more: true }),
    canChange && game.isBeingLaid && link("Change the table", `#join/${id}`),
  ];
  if (!showsHints || !hint) return buttons({}, extras);
  const rolls = hint.rolls.map(({ words, ...told }) => button(words, () => sitting.tap({ kind: "on roll", ...told })));
  const figures = folded(
    "All moves, with 95% intervals",
    grid(["Move", "Chance to win", "Behind, in pp"], hint.figures),
  );
  figures.open = mode === "then";
  const asks = rolls.length > 0 && canChange;
  return [
    drawSaid(
      { ...hint, headline: "" },
      { class: "hint advice" },
      asks && [el("p", {}, el("b", {}, "Which roll of the turn was it?")), buttons({ label: "Which roll" }, rolls)],
      figures,
    ),
    buttons({}, extras),
  ];
}
