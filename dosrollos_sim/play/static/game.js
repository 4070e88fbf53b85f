// The screen of one game, real or against bots: now, or as it stood before one of its entries.

import { GETTING_READY, ask } from "./api.js";
import { drawHands, drawRow, drawSeats } from "./board.js";
import { drawDie } from "./cards.js";
import { showConditions } from "./conditions.js";
import { drawCorrection, drawPast } from "./correction.js";
import { button, el, fill, part } from "./dom.js";
import { drawJoining } from "./joining.js";
import { drawMore } from "./log.js";
import { outboxOf } from "./outbox.js";
import { drawAdvice, drawQuestion } from "./questions.js";
import { Sitting } from "./sitting.js";

const SEATS_IN_A_LINE = 4; // a second line of scores takes its room from the row

/** @param {AbortSignal} signal @param {Visit} visit */
export async function showGame(signal, visit) {
  document.title = "Game · Dos Rollos";
  await outboxOf(visit.id).emptied;
  const game = await ask("GET games/:id", signal, { id: visit.id, query: { at: visit.at } });
  if (!("same" in game)) await new Sitting(visit, game, signal, draw).watch();
}

/** @param {Sitting} sitting */
function draw(sitting) {
  const { game, mode } = sitting;
  showConditions(game);
  fill(part("#tools"), drawTools(sitting));
  const isJoining = game.correction ? game.correction.laysTheTable : mode === "join" && !game.onScreen;
  fill(
    part("main"),
    el("h1", { class: "unseen" }, game.title || "The game"),
    drawCorrection(sitting),
    drawPast(sitting),
    isJoining ? drawJoining(sitting) : drawTable(sitting),
  );
  part("main").ariaBusy = `${sitting.outbox.taps.length > 0}`;
  const warning = /** @type {HTMLElement?} */ (document.querySelector(".warning"));
  if (warning && document.activeElement?.closest(".warning, header") === null) warning.focus();
}

/** @param {Sitting} sitting */
function drawTools(sitting) {
  const { game, saved, picking } = sitting;
  if (game.past) return button("Back", () => history.back());
  // A card that is picked but not yet given to anyone is the last thing that was done.
  const isPicking = picking.place !== null;
  const undo = () => (isPicking ? sitting.pick({ place: null, total: null }) : sitting.tap({ kind: "undo" }));
  const cancel = sitting.offer({ kind: "cancel" });
  return [
    saved.correction
      ? button("Cancel", () => cancel?.(), { "aria-label": "Cancel the correction", disabled: !cancel })
      : button("Hints", () => sitting.toggleHints(), { "aria-pressed": sitting.showsHints }),
    button("Redo", () => sitting.tap({ kind: "redo" }), { disabled: game.redos <= 0, "data-repeats": true }),
    button("Undo", undo, { disabled: game.undos <= 0 && !isPicking, "data-repeats": true }),
  ];
}

/** What is asked for and the cards that answer it come first, so that they share a small screen. @param {Sitting} sitting */
function drawTable(sitting) {
  const { game, hint, isChoosing, picking } = sitting;
  const asksWinner = game.open.some(({ kind }) => kind === "wins");
  const row = drawRow(game, asksWinner && ((place) => sitting.pick({ place, total: null })), picking.place);
  const size = game.players.length > SEATS_IN_A_LINE ? "small" : "";
  const felt = el("div", { class: `felt ${size}` }, row, game.onScreen && drawThrow(sitting));
  const kind = game.due === "steals" ? "steals" : "explodes";
  const make = (/** @type {Move} */ move) => sitting.offer({ kind, ...move });
  const hands = drawHands(isChoosing ? game : { ...game, chooser: null }, make, { best: hint?.best });
  const waiting =
    !game.ready && el("p", { class: "soft", role: "status" }, `${GETTING_READY} You can play on meanwhile.`);
  const columns = isChoosing
    ? [
        [drawQuestion(sitting), hands],
        [drawAdvice(sitting), felt, waiting, drawMore(sitting)],
      ]
    : [
        [felt, drawQuestion(sitting), waiting],
        [hands, drawMore(sitting)],
      ];
  return [
    !isChoosing && drawSeats(game, rollerOf(sitting)),
    el(
      "div",
      { class: "columns" },
      columns.map((column) => el("div", {}, column)),
    ),
  ];
}

/** @param {Sitting} sitting */
function rollerOf({ game, roll }) {
  if (!game.onScreen || game.due === "over") return null;
  return game.due === "go on" && roll ? roll.seat : game.mover;
}

/** @param {Sitting} sitting */
function drawThrow({ game, roll }) {
  const words =
    roll && `${game.players[roll.seat].name}: ${roll.faces[0] + roll.faces[1]}, ${roll.hit ? "a win!" : "a miss"}`;
  return el("p", { class: "throw" }, roll?.faces.map(drawDie), words);
}
