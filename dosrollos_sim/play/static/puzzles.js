// One puzzle after another, with a running score.

import { GETTING_READY, ask } from "./api.js";
import { drawHands, drawNotes, drawRow, drawSaid } from "./board.js";
import { button, buttons, el, fill, folded, part, screen } from "./dom.js";
import { drawSizes, tableSize } from "./sizes.js";
import { speak } from "./status.js";

/** @param {AbortSignal} signal @param {About} about */
export async function showPuzzles(signal, about) {
  const query = { players: tableSize() };
  fill(part("#tools"), drawSizes(about));
  /** @param {string} words */
  const wait = (words) => screen("Puzzles", el("p", { role: "status" }, words));
  wait("Looking for a good one…");
  const puzzle = await ask("GET puzzle", signal, { query, whileWaiting: () => wait(GETTING_READY) });

  /** @param {Move} move */
  async function answer(move) {
    draw("checking");
    try {
      const result = await ask("POST puzzle", signal, { query, body: { number: puzzle.score.asked, ...move } });
      draw(result);
      speak(`${result.headline} ${result.margin}`);
      scrollTo(0, 0);
    } catch (error) {
      if (!signal.aborted) draw(null);
      throw error;
    }
  }

  /** @param {Answer} result */
  function drawResult(result) {
    const next = button("Next puzzle", () => showPuzzles(signal, about), { class: "main" });
    const said = { ...result, headline: `${result.right ? "✓" : "✗"} ${result.headline}` };
    const look = { class: `hint ${result.right ? "right" : "wrong"}`, tabindex: -1 };
    return drawSaid(said, look, buttons({ wide: true }, next), folded("The figure", `The gap is ${result.cost}.`));
  }

  /** @param {Answer | "checking" | null} state */
  function draw(state) {
    const result = state === "checking" ? null : state;
    const { asked, right, streak } = (result ?? puzzle).score;
    const score = `Score: ${right} of ${asked}${streak > 1 ? `, and ${streak} in a row` : ""}.`;
    const question = el("h2", { tabindex: -1 }, state ? "Checking…" : `${puzzle.action} What is best?`);
    const columns = [
      el("div", {}, result ? drawResult(result) : question, el("div", { class: "felt small" }, drawRow(puzzle))),
      el(
        "div",
        {},
        drawHands(puzzle, state ? null : (move) => () => answer(move), result ?? {}),
        el("p", { class: "soft" }, `${score} ${puzzle.order}`),
        drawNotes(puzzle),
      ),
    ];
    fill(part("main"), el("h1", { class: "unseen" }, "Puzzles"), el("div", { class: "columns question" }, columns));
  }
  draw(null);
}
