// One puzzle after another, with a running score.

import { GETTING_READY, ask } from "./api.js";
import { drawHands, drawRow, drawSaid } from "./board.js";
import { button, el, fill, folded, part, screen, speak } from "./dom.js";
import { drawSizes, tableSize } from "./sizes.js";

/** @param {AbortSignal} signal @param {About} about */
export async function showPuzzles(signal, about) {
  const path = `puzzle?players=${tableSize()}`;
  fill(part("#tools"), drawSizes(about));
  /** @param {string} words */
  const wait = (words) => screen("Puzzles", el("p", { role: "status" }, words));
  wait("Looking for a good one…");
  const puzzle = /** @type {Table & {score: Score}} */ (
    await ask(path, signal, { whileWaiting: () => wait(GETTING_READY) })
  );

  /** @param {Move} move */
  async function answer(move) {
    draw("checking");
    try {
      const result = await ask(path, signal, { body: { number: puzzle.score.asked, ...move } });
      draw(result);
      speak(`${result.headline} ${result.margin}`);
      scrollTo(0, 0);
    } catch (error) {
      if (!signal.aborted) draw(null);
      throw error;
    }
  }

  /** @param {Answer | "checking" | null} state */
  function draw(state) {
    const result = state === "checking" ? null : state;
    const { asked, right, streak } = (result ?? puzzle).score;
    const next = el(
      "div",
      { class: "buttons wide" },
      button("Next puzzle", () => showPuzzles(signal, about), { class: "main" }),
    );
    const panel = el(
      "section",
      { class: "panel" },
      el("h2", { tabindex: -1 }, state === "checking" ? "Checking…" : `${puzzle.action} What is best?`),
      el(
        "p",
        { class: "soft" },
        `Score: ${right} of ${asked}${streak > 1 ? `, and ${streak} in a row` : ""}. The players roll in the order shown.`,
      ),
      result && [drawSaid(result, folded("The figure", `The gap is ${result.cost}.`)), next],
    );
    const columns = [
      el("div", {}, el("div", { class: "felt" }, drawRow(puzzle)), panel),
      drawHands(puzzle, !state && answer, result?.best),
    ];
    fill(part("main"), el("h1", { class: "unseen" }, "Puzzles"), el("div", { class: "columns" }, columns));
  }
  draw(null);
}
