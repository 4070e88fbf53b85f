// The start page: what there is to do, and past games.

import { ask } from "./api.js";
import { art } from "./cards.js";
import { button, dated, el, fill, folded, link, part } from "./dom.js";
import { sendLeftovers } from "./outbox.js";

const JOBS = [
  ["follow", "bolt", "Follow a real game", "See everyone's chance, and whom to rob."],
  ["midway", "bolt", "Join a game midway", "Lay the table as it lies, and get advice."],
  ["bots", "explosiva", "Play against bots", "With a tutor at your side."],
  ["puzzles", "ojos", "Solve puzzles", "Is the obvious move right?"],
  ["box", "stack", "Your box", "Enter your own cards."],
  ["crib", "hand", "Crib sheet", "The rules of thumb that pay, on one page."],
];

/** @param {Entry} game @param {Child[]} controls */
function drawEntry({ title, names, started, summary }, ...controls) {
  const about = [title && names.join(", "), started && dated(started), summary].filter(Boolean).join(" · ");
  const words = el("div", {}, el("b", {}, title || names.join(", ")), el("div", { class: "soft" }, about));
  return el("div", { class: "panel entry" }, words, controls);
}

/** @param {AbortSignal} signal @param {About} _ @param {string} justDeleted */
export async function showHome(signal, _, justDeleted) {
  document.title = "Dos Rollos";
  const jobs = JOBS.map(([place, symbol, title, words]) =>
    el(
      "a",
      { class: "panel job", href: `#${place}` },
      art(symbol),
      el("span", {}, el("b", {}, title), el("span", { class: "soft" }, words)),
    ),
  );
  /** @param {string} id */
  const bringBack = (id) =>
    button("Bring it back", async () => {
      await ask("POST games/:id/restore", signal, { id, body: {} });
      location.replace(`#game/${id}`);
    });
  const [kept, deleted] = [el("section"), el("section")];
  fill(
    part("main"),
    justDeleted &&
      el("div", { class: "hint entry", role: "status" }, el("p", {}, "The game is deleted."), bringBack(justDeleted)),
    el("h1", { tabindex: -1 }, "What shall we do?"),
    el("nav", { class: "jobs" }, jobs),
    kept,
    deleted,
  );

  /** @param {HTMLElement} place @param {Entry[]} before */
  async function list(place, before) {
    const query = { from: before.length, deleted: place === deleted ? 1 : null };
    const { games, more } = await ask("GET games", signal, { query });
    const all = [...before, ...games];
    const older = more && button("Older games", () => list(place, all));
    /** @param {Entry} game */
    const controls = ({ id, over }) => [
      link(over ? "Open" : "Go on", `#game/${id}`, !over),
      over && link("Review", `#review/${id}`),
    ];
    const entries = all.map((game) => drawEntry(game, place === kept ? controls(game) : bringBack(game.id)));
    if (!all.length) return;
    fill(
      place,
      place === kept ? [el("h2", {}, "Your games"), entries, older] : folded("Deleted games", entries, older),
    );
  }
  await sendLeftovers();
  await Promise.all([list(kept, []), list(deleted, [])]);
}
