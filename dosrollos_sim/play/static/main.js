// Shows the screen that the address names, and tells the user of any refusal.

import { Refusal, ask } from "./api.js";
import { showBox } from "./box.js";
import { showConditions } from "./conditions.js";
import { showCrib } from "./crib.js";
import { el, fill, link, part, screen } from "./dom.js";
import { showGame } from "./game.js";
import { showHome } from "./home.js";
import { sendLeftovers } from "./outbox.js";
import { watchPresses } from "./presses.js";
import { showPuzzles } from "./puzzles.js";
import { showReview } from "./review.js";
import { showSeating } from "./seating.js";
import { notify, speak } from "./status.js";

/** @param {Visit["mode"]} mode @returns {Shower} */
const game = (mode) => (signal, _, id, at) => showGame(signal, { id, mode, at: at || null });

/** @type {Record<string, Shower>} */
const SCREENS = {
  follow: (signal, about) => showSeating(signal, about, "follow"),
  midway: (signal, about) => showSeating(signal, about, "midway"),
  bots: (signal, about) => showSeating(signal, about, "bots"),
  game: game("game"),
  join: game("join"),
  then: game("then"),
  review: (signal, _, id) => showReview(signal, id),
  box: showBox,
  puzzles: showPuzzles,
  crib: showCrib,
};

let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [name, id = "", at = ""] = location.hash.slice(1).split("/").map(encodeURIComponent);
  fill(part("#tools"));
  fill(part("main"), el("p", { class: "soft", role: "status", tabindex: -1 }, "Loading…"));
  document.querySelector("dialog")?.close();
  notify("");
  speak("");
  try {
    const about = await ask("GET about", signal);
    showConditions(about);
    scrollTo(0, 0);
    await (Object.hasOwn(SCREENS, name) ? SCREENS[name] : showHome)(signal, about, id, at);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    screen("That did not work", el("p", {}, error.message), link("Back to the start", "./"));
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) notify(event.reason.message);
  if (event.reason instanceof Refusal || event.reason?.name === "AbortError") event.preventDefault();
});
addEventListener("hashchange", route);
part("#notice").addEventListener("click", () => notify(""));
watchPresses();
sendLeftovers();
route();
