// The crib sheet, to print.

import { GETTING_READY, ask } from "./api.js";
import { art } from "./cards.js";
import { button, buttons, el, fill, folded, grid, part, screen } from "./dom.js";
import { drawSizes, tableSize } from "./sizes.js";

/** A symbol's name in brackets becomes its picture. @param {Tip} tip */
function drawTip(tip) {
  const parts = tip.when.split(/\[(\w+)\]/);
  const when = parts.map((words, n) => (n % 2 ? el("span", { role: "img", "aria-label": words }, art(words)) : words));
  return el(
    "li",
    { class: "symbol" },
    el("p", {}, when, ", ", el("b", {}, `${tip.do}.`)),
    el("p", { class: "soft" }, tip.example),
  );
}

/** @param {AbortSignal} signal @param {About} about */
export async function showCrib(signal, about) {
  const title = `Crib sheet for ${tableSize()} players`;
  fill(part("#tools"), drawSizes(about));
  /** @param {string} words */
  const wait = (words) => screen(title, el("p", { role: "status" }, words));
  wait("Trying each rule of thumb in up to a million games. This takes a few seconds.");
  const query = { players: tableSize() };
  const crib = await ask("GET crib", signal, { query, whileWaiting: () => wait(GETTING_READY) });
  /** @param {boolean} withSums */
  const drawTips = (withSums) => crib.tips.filter((tip) => tip.pays && tip.needs_sums === withSums).map(drawTip);
  const sums = drawTips(true);
  const figures = crib.tips.map((tip) => [tip.rule, `${tip.gain}${tip.pays ? "" : ", so it is left out"}`]);
  screen(
    title,
    el("ol", { class: "crib" }, drawTips(false)),
    sums.length > 0 &&
      el("section", { class: "panel" }, el("h2", {}, "If you like sums"), el("ul", { class: "crib" }, sums)),
    el("p", { class: "soft" }, `These pay with ${crib.standIn ? "the stand-in cards" : `the cards of ${crib.deck}`}.`),
    buttons(
      { wide: true },
      button("Print", () => print(), { class: "main" }),
    ),
    folded("Every rule that was tried", el("p", { class: "soft" }, crib.method), grid(["Rule", "Gain"], figures)),
  );
}
