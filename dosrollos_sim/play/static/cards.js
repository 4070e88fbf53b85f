// Draws cards and dice.

import { button, el, folded, svg } from "./dom.js";

const PIPS = [[4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]]; // on a grid of three by three

const BADGES = ["#17543f", "#8a2b8f", "#0b5fa0", "#a84300", "#55501a", "#a3153f"];
/** @type {string[]} */
let ownSymbols = [];

/** Takes the symbols of the cards on show, so that an edition's own can be told apart. @param {{name: string}[]} symbols */
export function knowSymbols(symbols) {
  ownSymbols = symbols.map(({ name }) => name).filter((name) => !document.getElementById(`art-${name}`));
}

/** @param {string} symbol */
export function art(symbol) {
  if (document.getElementById(`art-${symbol}`))
    return svg("svg", { "aria-hidden": true }, svg("use", { href: `#art-${symbol}` }));
  // An edition's own symbol gets a badge of its own colour, with its first letters and, where those are shared, a number.
  const fill = BADGES[Math.max(0, ownSymbols.indexOf(symbol)) % BADGES.length];
  const alike = ownSymbols.filter((name) => name.slice(0, 2) === symbol.slice(0, 2));
  const mark = alike.length > 1 ? `${symbol.slice(0, 2)}${alike.indexOf(symbol) + 1}` : symbol.slice(0, 3);
  const badge = svg("rect", { x: 1, y: 3, width: 22, height: 18, rx: 5, fill });
  const width = { textLength: Math.min(19, 7 * mark.length), lengthAdjust: "spacingAndGlyphs" };
  const letters = svg("text", { x: 12, y: 16, "text-anchor": "middle", "font-size": 11, fill: "#fff", ...width }, mark);
  return svg("svg", { "aria-hidden": true, viewBox: "0 0 24 24" }, badge, letters);
}

/** @param {CardSymbol[]} symbols */
export function drawLegend(symbols) {
  const lines = symbols.map(({ name, effect }) => el("p", { class: "symbol" }, art(name), ` ${name}: ${effect}`));
  return folded("What the symbols do", lines);
}

/** @param {Omit<Kind, "count">} card */
export function inWords(card) {
  const symbols = card.symbols.length ? ` with ${card.symbols.join(" and ")}` : "";
  return `${card.name && `${card.name}, `}${card.number} worth ${card.points}${symbols}`;
}

/**
 * Draws a card, as a button if a tap on it does something.
 * @param {Omit<Kind, "count">} card @param {(() => unknown) | false | null} [act] @param {Attributes} attributes
 */
export function drawCard(card, act, attributes = {}) {
  const face = [
    el("span", { class: "number" }, `${card.number}`),
    el("span", { class: "art" }, card.symbols.map(art)),
    el("span", { class: "points" }, `${card.points}`, card.points < 100 && el("small", {}, "pts")),
  ];
  const all = { class: "card", "aria-label": inWords(card), title: inWords(card), ...attributes };
  return act ? button(face, act, all) : el("span", { role: "img", ...all }, face);
}

/** @param {number} face */
export function drawDie(face) {
  const pips = PIPS[face - 1].map((n) => svg("circle", { cx: 6 + 6 * (n % 3), cy: 6 + 6 * Math.floor(n / 3), r: 2.2 }));
  const body = svg("rect", { width: 24, height: 24, rx: 5, fill: "#fffefa" });
  return svg("svg", { class: "die", viewBox: "0 0 24 24", role: "img", "aria-label": face }, body, pips);
}
