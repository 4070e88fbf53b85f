// Shows the screen that the address names, and tells the user of any refusal.

import { Refusal, ask } from "./api.js";
import { showBox } from "./box.js";
import { showCrib } from "./crib.js";
import { el, fill, notify, part, screen, showConditions } from "./dom.js";
import { showGame } from "./game.js";
import { showHome } from "./home.js";
import { showPuzzles } from "./puzzles.js";
import { showReview } from "./review.js";
import { showSeating } from "./seating.js";

/** @type {Record<string, (signal: AbortSignal, about: About, id: string) => unknown>} */
const SCREENS = {
  follow: (signal, about) => showSeating(signal, about, false),
  bots: (signal, about) => showSeating(signal, about, true),
  game: (signal, _, id) => showGame(signal, id),
  review: (signal, _, id) => showReview(signal, id),
  box: showBox,
  puzzles: showPuzzles,
  crib: showCrib,
};

let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [name, id = ""] = location.hash.slice(1).split("/");
  fill(part("#tools"));
  notify("");
  try {
    const about = await ask("about", signal);
    showConditions(about);
    scrollTo(0, 0);
    await (Object.hasOwn(SCREENS, name) ? SCREENS[name] : showHome)(signal, about, encodeURIComponent(id));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    screen(
      "That did not work",
      el("p", {}, error.message),
      el("a", { class: "button", href: "./" }, "Back to the start"),
    );
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) notify(event.reason.message);
  if (event.reason instanceof Refusal || event.reason?.name === "AbortError") event.preventDefault();
});
addEventListener("hashchange", route);
part("#notice").addEventListener("click", () => notify(""));
route();
