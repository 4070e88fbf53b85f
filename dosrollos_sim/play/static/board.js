// The parts of a table that games and puzzles share: the seats, the row and each player's cards.

import { drawCard, drawLegend, inWords } from "./cards.js";
import { button, el, percent } from "./dom.js";

const LONGEST_NAME = 9;

/** Shortens long names, and keeps them apart. @param {string[]} names */
export function shortNames(names) {
  /** @param {string} name @param {number} first @param {number} last */
  const cut = (name, first, last) => {
    const letters = [...name];
    if (letters.length <= LONGEST_NAME) return name;
    return `${letters.slice(0, first).join("").trim()}…${letters
      .slice(letters.length - last)
      .join("")
      .trim()}`;
  };
  /** @param {string} name @param {number} first @param {number} last */
  const isOwn = (name, first, last) =>
    names.filter((one) => cut(one, first, last) === cut(name, first, last)).length < 2;
  return names.map((name, seat) => {
    if (isOwn(name, 8, 0)) return cut(name, 8, 0);
    return isOwn(name, 4, 4) ? cut(name, 4, 4) : `${cut(name, 6, 0)}${seat + 1}`;
  });
}

/** @param {HTMLElement} node @param {number} seat */
function coloured(node, seat) {
  node.style.setProperty("--seat", `var(--seat-${seat})`);
  return node;
}

/** @param {Player} player */
function drawStanding({ score, chance }) {
  const share = chance !== undefined && el("b", { class: "chance" }, chance ? percent(chance.value) : "…");
  return el("span", { class: "standing" }, el("span", { class: "soft" }, `${score} pts`), share);
}

/** @param {Game} game @param {number | null} roller */
export function drawSeats(game, roller) {
  const names = shortNames(game.players.map(({ name }) => name));
  const seats = game.players.map((player, seat) => {
    const name = el("span", { class: "name", title: player.name }, names[seat]);
    return coloured(el("li", { "aria-current": seat === roller }, name, drawStanding(player)), seat);
  });
  return el("ul", { class: "seats", "aria-label": "Scores and chances to win" }, seats);
}

/** @param {Table} table @param {((place: number) => unknown) | false} [pick] @param {number | null} [picked] */
export function drawRow(table, pick, picked) {
  const places = table.row.map((card, place) =>
    card
      ? drawCard(card, pick && (() => pick(place)), { "aria-pressed": pick ? place === picked : null })
      : el("span", { class: "card empty", role: "img", "aria-label": "an empty place" }),
  );
  const pile = el("span", { class: "card back" }, el("b", {}, `${table.pile}`), "left");
  return el("div", { class: "cards", role: "group", "aria-label": "The row" }, pile, places);
}

/** @param {HTMLElement} node @param {Move | undefined} move @param {Marks} marks */
function marked(node, move, { best, picked }) {
  /** @param {Move | undefined} other */
  const is = (other) => move && other?.seat === move.seat && other.card === move.card;
  const tag = is(best) ? (is(picked) ? "★ Yours" : "★ Best") : is(picked) && "Yours";
  if (tag) node.append(el("span", { class: "tag" }, tag));
  node.classList.toggle("best", !!is(best));
  node.classList.toggle("picked", !!is(picked));
  return node;
}

/**
 * A move is a button if `make` returns what a tap on it does. The hands then go round from the chooser's left, and end with theirs.
 * @param {Table} table @param {((move: Move) => (() => unknown) | undefined) | null} make @param {Marks} marks
 */
export function drawHands(table, make, marks) {
  const names = shortNames(table.players.map(({ name }) => name));
  const hands = table.players.map((player, seat) => {
    const { name, cards, bot } = player;
    /** @param {string} card */
    const moveOf = (card) => table.moves.find((move) => move.seat === seat && move.card === card);
    const held = cards.map((card, n) => {
      const move = moveOf(card.text);
      const steal = move && make?.(move);
      const node = drawCard(card, steal, steal ? { "aria-label": `Steal the ${inWords(card)} from ${name}` } : {});
      node.classList.toggle("closed", table.chooser !== null && !move && table.moves[0]?.card !== "");
      return marked(node, cards[n - 1]?.text === card.text ? undefined : move, marks);
    });
    const explosion = table.chooser !== null && moveOf("");
    const act = explosion ? make?.(explosion) : undefined;
    const label = { "aria-label": `Explode ${name}`, disabled: !act };
    const explode =
      explosion &&
      marked(
        button("Explode", () => act?.(), label),
        explosion,
        marks,
      );
    const owner = [
      el("b", { title: name }, names[seat]),
      drawStanding(player),
      bot && el("span", { class: "soft" }, bot),
    ];
    const shown = el(
      "div",
      { class: "cards" },
      explode,
      held.length ? held : el("span", { class: "soft" }, "No cards"),
    );
    return coloured(el("div", { class: "hand" }, el("div", { class: "owner" }, owner), shown), seat);
  });
  const first = table.chooser === null ? 0 : table.chooser + 1;
  return el("section", { "aria-label": "Everyone's cards" }, hands.slice(first), hands.slice(0, first));
}

/** @param {Table} table */
export function drawNotes(table) {
  const under = table.under.length > 0 && `Under the pile: ${table.under.map(inWords).join(", ")}. `;
  return [el("p", { class: "soft" }, under, `${table.goal} ${table.unseen}`), drawLegend(table.symbols)];
}

/** @param {Said} said @param {Attributes} attributes @param {Child[]} more */
export function drawSaid({ headline, margin, why }, attributes, ...more) {
  const lines = [headline && el("b", {}, headline), margin, why].map((words) => words && el("p", {}, words));
  return el("div", { class: "hint", ...attributes }, lines, more);
}
