// Lays the table as it lies, for a game that is joined midway. Each tap is saved, so a reload loses nothing.

import { shortNames } from "./board.js";
import { drawCard, inWords } from "./cards.js";
import { button, buttons, el } from "./dom.js";
import { drawPicker } from "./questions.js";
import { recall, remember } from "./storage.js";

/** @import { Sitting } from "./sitting.js" */

/** Returns the seat whose cards are being tapped, or null for the row. @param {Sitting} sitting */
function holderOf({ game, id }) {
  const [its, seat] = recall("holder", /** @type {[string, number | null]} */ (["", null]));
  const holder = its === id ? seat : game.then?.seat;
  return holder ?? (game.row.includes(null) && !game.then ? null : 0);
}

/** @param {Sitting} sitting */
export function drawJoining(sitting) {
  const { game, id } = sitting;
  const holder = holderOf(sitting);
  const names = shortNames(game.players.map(({ name }) => name));

  /** @param {number | null} seat @param {string} name @param {(Card | null)[]} cards */
  const drawPlace = (seat, name, cards) => {
    const choose = () => {
      remember("holder", [id, seat]);
      sitting.draw();
    };
    const laid = cards.map((card) => {
      if (!card) return null;
      const putBack = () => sitting.tap({ kind: "put back", seat, card: card.text });
      return drawCard(card, !game.then && putBack, { "aria-label": `Put back the ${inWords(card)}` });
    });
    const label = seat === null ? "The row" : game.players[seat].name;
    return el(
      "div",
      { class: "place", role: "group", "aria-label": `Cards of ${label}` },
      button(name, choose, { "aria-pressed": seat === holder, "aria-label": label }),
      el("div", { class: "cards" }, laid),
    );
  };

  const picker = drawPicker(
    sitting,
    (card) => holder === null || card.kept,
    ({ text }) =>
      sitting.tap(holder === null ? { kind: "up", card: text } : { kind: "holds", seat: holder, card: text }),
  );
  const turns = game.players.map(({ name }, seat) => {
    /** @param {"rolls" | "to steal" | "to explode"} kind @param {string} words */
    const due = (kind, words) => {
      const finish = () => {
        sitting.tap({ kind, seat });
        location.replace(`#game/${id}`);
      };
      return button(words, finish, { "aria-label": `${name} ${words}` });
    };
    const choices = [due("to steal", "steals"), due("to explode", "explodes"), due("rolls", "rolls")];
    return buttons({}, el("b", {}, names[seat]), choices);
  });
  const whose = holder === null ? "of the row" : `that ${names[holder]} holds`;
  return el(
    "div",
    { class: "columns joining" },
    el(
      "div",
      {},
      game.then && el("p", { class: "hint" }, `In place of: ${game.then.words}`),
      el("h2", { tabindex: -1 }, `Tap each card ${whose}.`),
      picker,
    ),
    el(
      "div",
      {},
      !game.then && drawPlace(null, "Row", game.row),
      game.players.map(({ cards }, seat) => drawPlace(seat, names[seat], cards)),
      el("p", { class: "soft" }, sitting.said || "Tap a name to enter its cards, or a laid card to put it back."),
      el("h2", {}, "What happens now?"),
      el("div", { class: "turns" }, turns),
    ),
  );
}
