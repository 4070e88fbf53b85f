// The screen of one game, real or against bots.

import { GETTING_READY, ask } from "./api.js";
import { drawHands, drawRow, drawSaid, drawSeats } from "./board.js";
import { drawCard, drawDie } from "./cards.js";
import { button, el, fill, folded, grid, part, recall, remember, showConditions } from "./dom.js";
import { Sitting } from "./sitting.js";

const MOST_KINDS = 42; // of cards to pick from at once

/** @param {AbortSignal} signal @param {string} id */
export async function showGame(signal, id) {
  document.title = "Game · Dos Rollos";
  await new Sitting(id, await ask(`games/${id}`, signal), signal, draw).watch();
}

/** @param {Sitting} sitting */
function draw(sitting) {
  const { game, hint } = sitting;
  showConditions(game);
  fill(
    part("#tools"),
    button(sitting.showsHints ? "Hide hints" : "Show hints", () => sitting.toggleHints()),
    button("Undo", () => sitting.tap("undo"), { disabled: !game.canUndo }),
  );
  const asksWinner = !game.onScreen && game.due === "wins";
  const row = drawRow(game, asksWinner && ((picked) => sitting.set({ picked, total: null })), sitting.picked);
  const felt = el("div", { class: "felt" }, row, game.onScreen && drawThrow(sitting));
  const [heading, ...body] = prompt(sitting);
  const panel = el("section", { class: "panel" }, el("h2", { tabindex: -1 }, heading), body);
  const waiting =
    !game.ready && el("p", { class: "soft", role: "status" }, `${GETTING_READY} You can play on meanwhile.`);
  const hands = drawHands(game, sitting.isChoosing && ((move) => sitting.tap(game.due, move)), hint?.best);
  const roller =
    !game.onScreen || game.due === "over"
      ? null
      : game.due === "go on" && sitting.roll
        ? sitting.roll.seat
        : game.roller;
  const columns = [
    el(
      "div",
      {},
      felt,
      waiting,
      game.isLastRound && el("p", {}, el("b", {}, "This is the last round, unless the lead is lost.")),
      drawTutor(sitting),
      panel,
    ),
    el("div", {}, hands, drawMore(sitting)),
  ];
  fill(
    part("main"),
    el("h1", { class: "unseen" }, "The game"),
    drawSeats(game, roller),
    el("div", { class: "columns" }, columns),
  );
}

/** @param {Sitting} sitting */
function drawThrow({ game, roll }) {
  const words =
    roll && `${game.players[roll.seat].name}: ${roll.faces[0] + roll.faces[1]}, ${roll.hit ? "a win!" : "a miss"}`;
  return el("p", { class: "throw" }, roll?.faces.map(drawDie), words);
}

/** Returns a heading that says what to do now, and all that goes under it. @param {Sitting} sitting @returns {Child[]} */
function prompt(sitting) {
  const { game } = sitting;
  const latest = game.log.length > 0 && el("p", { class: "soft" }, game.log.at(-1));
  switch (game.due) {
    case "up":
      return game.holdable && sitting.joining !== null
        ? joining(sitting, game.holdable, sitting.joining)
        : turningUp(sitting);
    case "wins":
      return winning(sitting, latest);
    case "roll": {
      const roll = button("Roll the dice", () => sitting.tap("go on"), { class: "main" });
      return [`Next to roll: ${game.players[game.roller].name}`, latest, el("div", { class: "buttons wide" }, roll)];
    }
    case "go on":
      return [
        game.log.at(-1) ?? "The dice are rolling.",
        !sitting.isHeldByTutor && button(sitting.paused ? "Go on" : "Pause", () => sitting.togglePause()),
      ];
    case "over": {
      const review = el("a", { class: "button main", href: `#review/${sitting.id}` }, "Review the game");
      const again = el("a", { class: "button", href: game.onScreen ? "#bots" : "#follow" }, "Play again");
      return [game.summary, el("div", { class: "buttons wide" }, review, again)];
    }
    default:
      return [
        `${game.action} Tap ${game.due === "steals" ? "the card to take" : "whom to explode"}.`,
        drawHint(sitting),
      ];
  }
}

/** @param {Sitting} sitting @param {Counted[]} cards @param {(card: Card) => unknown} pick */
function drawPicker(sitting, cards, pick) {
  const numbers = cards.length > MOST_KINDS ? [...new Set(cards.map((card) => card.number))] : [];
  const tabs = numbers.map((number) =>
    button(`${number}`, () => sitting.set({ number }), { "aria-pressed": number === sitting.number }),
  );
  const shown = numbers.length ? cards.filter((card) => card.number === sitting.number) : cards;
  const faces = shown.map((card) => drawCard(card, () => pick(card)));
  return [
    numbers.length > 0 && el("div", { class: "buttons" }, tabs),
    el("div", { class: "cards", role: "group", "aria-label": "Cards that are left" }, faces),
  ];
}

/** @param {Sitting} sitting */
function turningUp(sitting) {
  const { game } = sitting;
  const join =
    game.holdable &&
    el(
      "div",
      { class: "buttons" },
      button("Join a game midway", () => sitting.set({ joining: 0 })),
    );
  const heading = game.log.length ? "Which card was turned up?" : "Set the row: tap each face-up card.";
  return [heading, join, drawPicker(sitting, game.left, (card) => sitting.tap("up", { card: card.text }))];
}

/** @param {Sitting} sitting @param {Counted[]} cards @param {number} holder */
function joining(sitting, cards, holder) {
  const { players, roller } = sitting.game;
  const holders = players.map(({ name }, seat) =>
    button(name, () => sitting.set({ joining: seat }), { "aria-pressed": seat === holder }),
  );
  const rollers = players.map(({ name }, seat) =>
    button(name, () => sitting.tap("rolls", { seat }), { "aria-pressed": seat === roller }),
  );
  return [
    "Tap a player, then each card that they hold.",
    el("div", { class: "buttons", role: "group", "aria-label": "Whose cards" }, holders),
    drawPicker(sitting, cards, (card) => sitting.tap("holds", { seat: holder, card: card.text })),
    el("p", {}, "Who rolls next?"),
    el("div", { class: "buttons", role: "group", "aria-label": "Who rolls next" }, rollers),
    button("Done: set the row", () => sitting.set({ joining: null }), { class: "main" }),
  ];
}

/** @param {Sitting} sitting @param {Child} latest */
function winning(sitting, latest) {
  const { game, picked } = sitting;
  const card = picked === null ? null : game.row[picked];
  if (!card) {
    const clear = game.canClear && button("The row was cleared", () => sitting.tap("clears"));
    const end = game.canEndRound && button("The round ended with no more wins", () => sitting.tap("misses"));
    return [
      "When a card is won, tap it.",
      latest || el("p", { class: "soft" }, "Misses need no entry."),
      el("div", { class: "buttons" }, clear, end),
    ];
  }
  const total = card.totals.length > 1 ? sitting.total : card.number;
  if (total === null) {
    const totals = card.totals.map((total) => button(`${total}`, () => sitting.set({ total })));
    return ["What was rolled?", el("div", { class: "buttons wide", role: "group", "aria-label": "The roll" }, totals)];
  }
  const winners = game.players.map(({ name }, seat) => button(name, () => sitting.tap("wins", { seat, total })));
  return [
    `Who won the ${card.number}?`,
    el("div", { class: "buttons wide", role: "group", "aria-label": "The winner" }, winners),
  ];
}

/** @param {Sitting} sitting */
function drawHint(sitting) {
  const { hint, showsHints, verdict, game } = sitting;
  if (!showsHints || (verdict && !hint)) return null;
  const figures = hint && grid(["Move", "Chance to win", "Behind the best, in percentage points"], hint.figures);
  const said = drawSaid(
    hint ?? { headline: "Thinking…", margin: "", why: "" },
    hint && button("Make this move", () => sitting.tap(game.due, hint.best)),
    figures && folded("All moves, with 95% intervals", figures),
  );
  said.classList.add("advice");
  return said;
}

/** @param {Sitting} sitting */
function drawTutor(sitting) {
  const { verdict } = sitting;
  const carryOn = button("Carry on", () => sitting.carryOn());
  if (verdict === "thinking")
    return drawSaid({ headline: "The tutor is thinking…", margin: "", why: "" }, !sitting.game.ready && carryOn);
  if (!verdict?.mistake) return verdict && drawSaid(verdict);
  const takeBack = button("Take it back", () => sitting.tap("undo"), { class: "main" });
  return drawSaid(
    verdict,
    el("div", { class: "buttons wide" }, takeBack, carryOn),
    folded("The figure", `It costs ${verdict.cost}.`),
  );
}

/** @param {Sitting} sitting */
function drawMore(sitting) {
  const { game, id } = sitting;
  const chances = game.players.map(({ name, chance }) => [name, chance?.interval ?? "…"]);
  const toggleTutor = () => {
    remember("tutor", !recall("tutor", true));
    sitting.carryOn();
  };
  return [
    folded("Chances, with 95% intervals", grid(["Player", "Chance to win, if all play well"], chances)),
    folded(
      "The game so far",
      el(
        "ol",
        {},
        game.log.map((words) => el("li", {}, words)),
      ),
    ),
    el(
      "div",
      { class: "buttons" },
      el("a", { class: "button", href: `#review/${id}` }, "Review"),
      el("a", { class: "button", href: `api/games/${id}/file` }, "Download"),
      game.onScreen && button(recall("tutor", true) ? "Turn the tutor off" : "Turn the tutor on", toggleTutor),
    ),
  ];
}
