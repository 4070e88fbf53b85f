// The crib sheet, to print.

import { GETTING_READY, ask } from "./api.js";
import { button, el, fill, folded, grid, part, screen } from "./dom.js";
import { drawSizes, tableSize } from "./sizes.js";

/** @param {AbortSignal} signal @param {About} about */
export async function showCrib(signal, about) {
  const title = `Crib sheet for ${tableSize()} players`;
  fill(part("#tools"), drawSizes(about));
  /** @param {string} words */
  const wait = (words) => screen(title, el("p", { role: "status" }, words));
  wait("Trying each rule of thumb in up to a million games. This takes a few seconds.");
  const crib = /** @type {Crib} */ (
    await ask(`crib?players=${tableSize()}`, signal, { whileWaiting: () => wait(GETTING_READY) })
  );
  /** @param {boolean} fine */
  const drawTips = (fine) =>
    crib.tips
      .filter((tip) => tip.pays && tip.isFinePoint === fine)
      .map((tip) => el("li", {}, tip.rule, el("span", { class: "soft" }, ` ${tip.worth}`)));
  const [tips, finePoints] = [drawTips(false), drawTips(true)];
  const figures = crib.tips.map((tip) => [tip.rule, `${tip.gain}${tip.pays ? "" : ", so it is left out"}`]);
  screen(
    title,
    el(
      "p",
      {},
      `These were measured to pay with ${crib.standIn ? "the stand-in cards" : `the cards of ${crib.deck}`}.`,
    ),
    tips.length + finePoints.length ? el("ol", { class: "crib" }, tips) : el("p", {}, crib.nonePays),
    finePoints.length > 0 && [el("h2", {}, "Fine points, if you like sums"), el("ul", {}, finePoints)],
    el("p", { class: "soft" }, crib.method),
    el(
      "div",
      { class: "buttons wide" },
      button("Print", () => print(), { class: "main" }),
    ),
    folded("Every rule that was tried", grid(["Rule", "Gain"], figures)),
  );
}
