// What a game asks for next, with the controls that answer it, and what the coach has to say.

import { ask, newId } from "./api.js";
import { drawSaid } from "./board.js";
import { drawCard } from "./cards.js";
import { button, buttons, el, folded, grid, link } from "./dom.js";

/** @import { Sitting } from "./sitting.js" */

const MOST_KINDS = 42; // of cards to pick from at once

/** @param {Sitting} sitting */
export function drawQuestion(sitting) {
  const { phase, game, mode } = sitting;
  if (phase.name === "warning") return drawWarning(sitting, phase.verdict);
  const [heading, ...body] = phase.name === "judging" ? judging(sitting) : question(sitting);
  return [
    game.then && el("p", { class: "hint" }, mode === "correct" ? "In place of: " : "What came next: ", game.then.words),
    game.waiting && drawWaiting(sitting, game.waiting),
    el("section", { class: "question" }, el("h2", { tabindex: -1 }, heading), body),
  ];
}

/** Returns a heading that says what to do now, and all that goes under it. @param {Sitting} sitting @returns {Child[]} */
function question(sitting) {
  const { game, id, said } = sitting;
  const latest = game.log.findLast(({ kind }) => kind !== "up")?.words ?? "";
  const news = el("p", { class: "soft news" }, game.isLastRound && el("b", {}, "Last round. "), said || latest);
  const skip = button("Skip to my next choice", () => sitting.tap({ kind: "skip" }));
  switch (game.due) {
    case "up":
      return turningUp(sitting, news);
    case "saving":
      return ["Saving…", news];
    case "wins":
      return winning(sitting, news);
    case "roll": {
      const roll = button("Roll the dice", () => sitting.tap({ kind: "go on" }), { class: "main" });
      roll.disabled = !sitting.isAsking;
      return [`Next to roll: ${game.players[game.roller].name}`, news, buttons({ wide: true }, roll, skip)];
    }
    case "go on": {
      const pause = button(sitting.paused ? "Go on" : "Pause", () => sitting.togglePause());
      return [sitting.paused ? "Paused." : "The dice are rolling.", news, buttons({ wide: true }, pause, skip)];
    }
    case "over":
      return [
        game.summary,
        said && news,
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

/** @param {Sitting} sitting @param {Waiting} waiting */
function drawWaiting(sitting, { words, why, count }) {
  const later = count > 1 ? ` ${count - 1} more after it.` : "";
  const said = why
    ? { headline: `This no longer holds: ${words}`, margin: `${why} Enter what happened.${later}`, why: "" }
    : { headline: `This has to wait: ${words}`, margin: `First enter what is asked for below.${later}`, why: "" };
  return drawSaid(
    said,
    { role: "status" },
    buttons(
      {},
      button("Leave it out", () => sitting.tap({ kind: "leave out" }), { disabled: !sitting.isAsking }),
      count > 1 && button("Drop them all", () => sitting.tap({ kind: "drop" }), { disabled: !sitting.isAsking }),
    ),
  );
}

/**
 * Each kind of card keeps its place, also when none is left.
 * @param {Sitting} sitting @param {(card: Left) => boolean} isOpen @param {(card: Card) => unknown} pick
 */
export function drawPicker(sitting, isOpen, pick) {
  const { kinds } = sitting.game;
  const numbers = kinds.length > MOST_KINDS ? [...new Set(kinds.map((card) => card.number))] : [];
  const chosen = sitting.picking.number ?? numbers[numbers.length >> 1];
  const tabs = numbers.map((number) =>
    button(`${number}`, () => sitting.pick({ number }), { "aria-pressed": number === chosen }),
  );
  /** @param {Card} card */
  const take = (card) => {
    pick(card);
    sitting.pick({ number: chosen });
  };
  const faces = kinds
    .filter((card) => !numbers.length || card.number === chosen)
    .map((card) => drawCard(card, () => take(card), { "data-repeats": true, disabled: !card.count || !isOpen(card) }));
  return [
    numbers.length > 0 && buttons({ label: "Its number" }, tabs),
    el("div", { class: "cards picker", role: "group", "aria-label": "Cards that are left" }, faces),
  ];
}

/** @param {Sitting} sitting @param {Child} news */
function turningUp(sitting, news) {
  const { game, id, isAsking, isMending } = sitting;
  const picker = drawPicker(
    sitting,
    () => isAsking,
    (card) => sitting.tap({ kind: "up", card: card.text }),
  );
  const about = { "aria-label": "Cancel this win", disabled: !isAsking };
  const cancel = button("Cancel", () => sitting.tap({ kind: "cancel", at: game.openWin }), about);
  return [
    game.canJoin ? "Tap each card of the row." : "Which card was turned up?",
    el("div", { class: "entry" }, news, game.openWin !== null && !isMending && cancel),
    picker,
    game.canJoin && !isMending && buttons({}, link("Join a game midway", `#join/${id}`)),
  ];
}

/** @param {Sitting} sitting @param {Child} news */
function winning(sitting, news) {
  const { game, picking, isAsking } = sitting;
  const card = picking.place === null ? null : game.row[picking.place];
  if (!isAsking) return ["Saving…", news];
  if (!card) {
    const clear = game.canClear && button("The row was cleared", () => sitting.tap({ kind: "clears" }));
    const end = game.canEndRound && button("The round ended with no more wins", () => sitting.tap({ kind: "misses" }));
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
  const winners = game.players.map(({ name }, seat) => button(name, () => sitting.tap({ kind: "wins", seat, total })));
  return [`Who won the ${card.number}?`, buttons({ wide: true, label: "The winner" }, winners), cancel];
}

/** It keeps its height, so that the cards below do not move as the advice comes. @param {Sitting} sitting */
function drawHeadline({ game, hint, showsHints, said }) {
  const task = `${said} Tap ${game.due === "steals" ? "the card to take" : "whom to explode"}.`;
  const more = hint && (!hint.isSharp ? "Still sharpening…" : hint.rolls.length ? "It depends: see below." : "");
  const words = !showsHints ? task : hint ? [el("b", {}, hint.headline), ` ${more} ${said}`] : `Thinking… ${said}`;
  return el("p", { class: `headline ${showsHints ? "hint" : "soft"}` }, words);
}

/** @param {Sitting} sitting */
export function drawAdvice(sitting) {
  const { hint, showsHints, game, id, at, mode, isAsking } = sitting;
  const playOn = async () => {
    const branch = await ask("POST games/:id/branch", sitting.signal, { id, query: { at }, body: { id: newId() } });
    location.hash = `#game/${branch.id}`;
  };
  /** @param {"to steal" | "to explode"} kind @param {string} words */
  const alsoDue = (kind, words) => button(words, () => sitting.tap({ kind, seat: game.roller }));
  const extras = [
    mode === "then" && button("Play on from here against bots", playOn, { class: "main" }),
    mode === "game" &&
      game.canJoin && [
        alsoDue("to steal", "One more steal"),
        alsoDue("to explode", "One more explosion"),
        link("Change the table", `#join/${id}`),
      ],
  ];
  if (!showsHints || !hint) return buttons({}, extras);
  const rolls = hint.rolls.map(({ words, ...told }) => button(words, () => sitting.tap({ kind: "on roll", ...told })));
  const figures = folded(
    "All moves, with 95% intervals",
    grid(["Move", "Chance to win", "Behind, in pp"], hint.figures),
  );
  figures.open = mode === "then";
  const asks = rolls.length > 0 && isAsking && !sitting.isMending;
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
