// The parts of a table that games and puzzles share: the seats, the row and each player's cards.

import { drawCard, drawLegend, inWords } from "./cards.js";
import { button, el, percent } from "./dom.js";

/** @param {HTMLElement} node @param {number} seat */
function coloured(node, seat) {
  node.style.setProperty("--seat", `var(--seat-${seat})`);
  return node;
}

/** @param {Game} game @param {number | null} roller */
export function drawSeats(game, roller) {
  const seats = game.players.map(({ name, score, chance }, seat) => {
    const bar = el("div", { class: "bar" });
    bar.style.width = `${100 * (chance?.value ?? 0)}%`;
    const rolling = seat === roller;
    const parts = [
      el("span", { class: "name" }, name),
      el("span", { class: "soft" }, `${score} pts`),
      el("span", { class: "chance" }, chance ? percent(chance.value) : "…", el("small", {}, " win")),
    ];
    return coloured(el("li", { class: rolling ? "rolling" : null, "aria-current": rolling }, parts, bar), seat);
  });
  return el("ul", { class: "seats", "aria-label": "Scores and chances" }, seats);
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

/**
 * Each open move is a button, if there is a `make`.
 * @param {Table} table @param {((move: Move) => unknown) | false} make @param {Move} [best]
 */
export function drawHands(table, make, best) {
  const hands = table.players.map(({ name, score, cards, bot }, seat) => {
    /** @param {string} card */
    const moveOf = (card) => table.moves.find((move) => move.seat === seat && move.card === card);
    const bestCard = best?.seat === seat ? cards.findIndex((card) => card.text === best.card) : -1;
    const held = cards.map((card, n) => {
      const move = moveOf(card.text);
      const label = make && move && { "aria-label": `Steal the ${inWords(card)} from ${name}` };
      const node = drawCard(card, make && !!move && (() => make(move)), label || {});
      if (n === bestCard) {
        node.classList.add("best");
        node.append(el("span", { class: "tag" }, "★ Best"));
      }
      return node;
    });
    const explosion = moveOf("");
    const isBest = best?.seat === seat && !best.card;
    const words = `${isBest ? "★ " : ""}Explode ${name}`;
    const explode =
      explosion && (make || isBest) && button(words, () => make && make(explosion), { class: isBest ? "best" : null });
    const owner = [
      el("b", {}, name),
      el("span", { class: "soft" }, `${score} pts`),
      bot && el("span", { class: "soft" }, bot),
    ];
    const shown = held.length ? held : el("span", { class: "soft" }, "No cards");
    const hand = el(
      "div",
      { class: "hand" },
      el("div", { class: "owner" }, owner),
      el("div", { class: "cards" }, explode, shown),
    );
    return coloured(hand, seat);
  });
  const under = table.under.length > 0 && `Under the pile: ${table.under.map(inWords).join(", ")}. `;
  const note = el("p", { class: "soft" }, under, `${table.goal} ${table.unseen}`);
  return el(
    "section",
    { class: make ? "choosing" : null, "aria-label": "Everyone's cards" },
    hands,
    note,
    drawLegend(table.symbols),
  );
}

/** @param {Said} said @param {Child[]} more */
export function drawSaid(said, ...more) {
  const lines = [said.headline, said.margin, said.why].map((words) => words && el("p", {}, words));
  return el("div", { class: "hint" }, lines, more);
}
