// Lays the table as it lies, for a game that is joined midway. Each tap is saved, so a reload loses nothing.

import { drawHands, shortNames } from "./board.js";
import { drawCard, inWords } from "./cards.js";
import { button, buttons, el, link } from "./dom.js";
import { drawPicker } from "./questions.js";
import { recall, remember } from "./storage.js";

/** @import { Sitting } from "./sitting.js" */

/** Returns the seat whose cards are being tapped, or null for the row. @param {Sitting} sitting */
function holderOf({ game, id }) {
  const [its, seat] = recall("holder", /** @type {[string, number | null]} */ (["", null]));
  if (its === id && (seat !== null || (game.canJoin && !game.then))) return seat;
  return game.then?.seat ?? (game.canJoin && game.row.includes(null) ? null : 0);
}

/** The hand that is being entered lies right above the cards to pick from. @param {Sitting} sitting */
function drawHolder(sitting) {
  const { game, id } = sitting;
  const holder = holderOf(sitting);
  const names = shortNames(game.players.map(({ name }) => name));
  /** @param {number | null} seat @param {string} name @param {string} label */
  const tab = (seat, name, label) => {
    const choose = () => {
      remember("holder", [id, seat]);
      sitting.draw();
    };
    return button(name, choose, { "aria-pressed": seat === holder, "aria-label": label });
  };
  const tabs = game.players.map(({ name }, seat) => tab(seat, names[seat], name));
  const laid = (holder === null ? game.row : game.players[holder].cards).map((card) => {
    if (!card) return null;
    const putBack = () => sitting.tap({ kind: "put back", seat: holder, card: card.text });
    return drawCard(card, !game.then && putBack, { "aria-label": `Put back the ${inWords(card)}` });
  });
  const whose = holder === null ? "the row" : game.players[holder].name;
  return [
    el("h2", { tabindex: -1 }, holder === null ? "Tap each card of the row." : `Tap the cards of ${names[holder]}.`),
    el("div", { class: "buttons holders" }, game.canJoin && !game.then && tab(null, "Row", "The row"), tabs),
    el("div", { class: "cards place", role: "group", "aria-label": `Cards of ${whose}` }, laid),
    drawPicker(
      sitting,
      (card) => (holder === null ? game.row.includes(null) : card.kept),
      ({ text: card }) => sitting.tap(holder === null ? { kind: "up", card } : { kind: "holds", seat: holder, card }),
    ),
  ];
}

/** @param {Sitting} sitting */
function drawTurns(sitting) {
  const { game, id } = sitting;
  const names = shortNames(game.players.map(({ name }) => name));
  const turns = game.players.map(({ name }, seat) => {
    const hasVictim = game.players.some(({ cards }, other) => other !== seat && cards.length > 0);
    /** @param {"rolls" | "to steal" | "to explode"} kind @param {string} words */
    const due = (kind, words) => {
      const finish = () => {
        sitting.tap({ kind, seat });
        location.replace(`#game/${id}`);
      };
      return button(words, finish, { "aria-label": `${name} ${words}`, disabled: kind !== "rolls" && !hasVictim });
    };
    const choices = [due("to steal", "steals"), due("to explode", "explodes"), due("rolls", "rolls")];
    return buttons({}, el("b", {}, names[seat]), choices);
  });
  return [el("h2", {}, "What happens now?"), el("div", { class: "turns" }, turns)];
}

/** @param {Sitting} sitting */
export function drawJoining(sitting) {
  const { game, id, said } = sitting;
  return el(
    "div",
    { class: "columns joining" },
    el("div", {}, game.then && el("p", { class: "hint" }, `In place of: ${game.then.words}`), drawHolder(sitting)),
    el(
      "div",
      {},
      el("p", { class: "soft" }, said || "To put a card back, tap it in the line under the names."),
      drawHands({ ...game, chooser: null }, false, {}),
      game.canJoin ? drawTurns(sitting) : buttons({ wide: true }, link("Done", `#game/${id}`, true)),
    ),
  );
}
