// The start page: what there is to do, and past games.

import { ask } from "./api.js";
import { art } from "./cards.js";
import { button, el, fill, part } from "./dom.js";

const JOBS = [
  ["follow", "bolt", "Follow a real game", "See everyone's chance, and whom to rob."],
  ["bots", "explosiva", "Play against bots", "With a tutor at your side."],
  ["puzzles", "ojos", "Solve puzzles", "Is the obvious move right?"],
  ["box", "stack", "Your box", "Enter your own cards."],
  ["crib", "hand", "Crib sheet", "The rules of thumb that pay, on one page."],
];

/** @param {Entry} game */
function drawEntry({ id, names, started, over, summary }) {
  const when = started && new Date(started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const words = el(
    "div",
    {},
    el("b", {}, names.join(", ")),
    el("div", { class: "soft" }, when && `${when} · `, summary),
  );
  const open = el("a", { class: over ? "button" : "button main", href: `#game/${id}` }, over ? "Open" : "Go on");
  return el(
    "div",
    { class: "panel entry" },
    words,
    open,
    over && el("a", { class: "button", href: `#review/${id}` }, "Review"),
  );
}

/** @param {AbortSignal} signal */
export async function showHome(signal) {
  document.title = "Dos Rollos";
  const jobs = JOBS.map(([place, symbol, title, words]) =>
    el(
      "a",
      { class: "panel job", href: `#${place}` },
      art(symbol),
      el("span", {}, el("b", {}, title), el("span", { class: "soft" }, words)),
    ),
  );
  const list = el("section");
  fill(part("main"), el("h1", { tabindex: -1 }, "What shall we do?"), el("nav", { class: "jobs" }, jobs), list);

  /** @param {Entry[]} before */
  async function listMore(before) {
    const { games, more } = await ask(`games?from=${before.length}`, signal);
    const all = [...before, ...games];
    fill(
      list,
      all.length > 0 && el("h2", {}, "Your games"),
      all.map(drawEntry),
      more && button("Older games", () => listMore(all)),
    );
  }
  await listMore([]);
}
