// Lays the table as it lies, for a game that is joined midway. Each tap is saved, so a reload loses nothing.

import { drawHands, shortNames } from "./board.js";
import { drawCard, inWords } from "./cards.js";
import { button, buttons, el, link } from "./dom.js";
import { drawPicker } from "./questions.js";

/** @import { Sitting } from "./sitting.js" */

/** The row is laid here too, but not in a correction, which is about one hand. @param {Game} game */
function hasRow(game) {
  return game.isBeingLaid && !game.correction;
}

/** Returns the seat whose cards are being tapped, or null for the row. @param {Sitting} sitting */
function holderOf({ game, holder }) {
  if (holder !== undefined && (holder !== null || hasRow(game))) return holder;
  return game.correction?.seat ?? (hasRow(game) && game.row.includes(null) ? null : 0);
}

/** The hand that is being entered lies right above the cards to pick from. @param {Sitting} sitting */
function drawHolder(sitting) {
  const { game } = sitting;
  const holder = holderOf(sitting);
  const names = shortNames(game.players.map(({ name }) => name));
  /** @param {number | null} seat @param {string} name @param {string} label */
  const tab = (seat, name, label) =>
    button(name, () => sitting.showCardsOf(seat), { "aria-pressed": seat === holder, "aria-label": label });
  const tabs = game.players.map(({ name }, seat) => tab(seat, names[seat], name));
  const laid = (holder === null ? game.row : game.players[holder].cards).map((card) => {
    const putBack = card && sitting.offer({ kind: "put back", seat: holder, card: card.text });
    return card && drawCard(card, putBack, putBack ? { "aria-label": `Put back the ${inWords(card)}` } : {});
  });
  /** @param {Card} card */
  const lay = ({ text: card }) =>
    holder === null
      ? sitting.offer({ kind: "up", card })
      : (sitting.offer({ kind: "holds", seat: holder, card }) ??
        sitting.offer({ kind: "now holds", seat: holder, card }));
  const whose = holder === null ? "the row" : game.players[holder].name;
  const asked = (/** @type {string} */ name) =>
    game.isBeingLaid ? `Tap the cards of ${name}.` : `Which card is missing from the hand of ${name}?`;
  const done = !game.isBeingLaid && !game.correction && link("Done", `#game/${sitting.id}`, true);
  const heading = el("h2", { tabindex: -1 }, holder === null ? "Tap each card of the row." : asked(names[holder]));
  return [
    el("div", { class: "entry" }, heading, done),
    el("div", { class: "buttons holders" }, hasRow(game) && tab(null, "Row", "The row"), tabs),
    el("div", { class: "cards place", role: "group", "aria-label": `Cards of ${whose}` }, laid),
    drawPicker(sitting, lay),
  ];
}

/** @param {Sitting} sitting */
function drawTurns(sitting) {
  const { game, id } = sitting;
  const names = shortNames(game.players.map(({ name }) => name));
  const turns = game.players.map(({ name }, seat) => {
    /** @param {"rolls" | "to steal" | "to explode"} kind @param {string} words */
    const due = (kind, words) => {
      const tap = sitting.offer({ kind, seat });
      const finish = () => {
        tap?.();
        location.replace(`#game/${id}`);
      };
      return button(words, finish, { "aria-label": `${name} ${words}`, disabled: !tap });
    };
    const choices = [due("to steal", "steals"), due("to explode", "explodes"), due("rolls", "rolls")];
    return buttons({}, el("b", {}, names[seat]), choices);
  });
  return [el("h2", {}, "What happens now?"), el("div", { class: "turns" }, turns)];
}

/** @param {Sitting} sitting */
export function drawJoining(sitting) {
  const { game, id, said } = sitting;
  const asks = (/** @type {Tap["kind"]} */ kind) =>
    !game.correction || sitting.saved.open.some((tap) => tap.kind === kind);
  const help = game.isBeingLaid
    ? "To put a card back, tap it in the line under the names."
    : "A card that you add is held from now on. To put it back, tap it in the line under the names.";
  return el(
    "div",
    { class: "columns joining" },
    el("div", {}, (asks("holds") || asks("now holds")) && drawHolder(sitting)),
    el(
      "div",
      {},
      !game.correction && el("p", { class: "soft" }, said || help),
      drawHands({ ...game, chooser: null }, null, {}),
      game.isBeingLaid && asks("rolls") && drawTurns(sitting),
      !game.correction && game.isBeingLaid && buttons({ wide: true }, link("Done", `#game/${id}`)),
    ),
  );
}
