// A game's entries, each of which can be put right, and what else can be done with the game.

import { ask } from "./api.js";
import { drawNotes } from "./board.js";
import { button, buttons, choose, el, folded, grid, link } from "./dom.js";
import { notify } from "./status.js";
import { recall, remember } from "./storage.js";

/** @import { Sitting } from "./sitting.js" */

/** @param {Sitting} sitting @param {LogEntry} entry */
function drawEntry(sitting, { at, kind, words }) {
  const { id, game } = sitting;
  const isChoice = kind === "steals" || kind === "explodes";
  /** @type {Record<string, () => unknown>} */
  const actions = {
    ...(!game.onScreen && {
      "Correct it": () => (location.hash = `#correct/${id}/${at}`),
      ...(kind === "wins" && { "Add a win before it": () => (location.hash = `#insert/${id}/${at}`) }),
      "Remove it": () => {
        sitting.tap({ kind: "remove", at });
        scrollTo(0, 0);
      },
    }),
    ...(isChoice && { "See the table then": () => (location.hash = `#then/${id}/${at}`) }),
  };
  const open = async () => {
    const { revision } = sitting.saved;
    const chosen = await choose(words, [...Object.keys(actions), "Cancel"]);
    if (revision === sitting.saved.revision || game.onScreen) actions[chosen]?.();
    else notify("The game changed meanwhile, so tap that entry again.");
  };
  return el("li", {}, Object.keys(actions).length ? button(words, open) : words);
}

/** @param {Sitting} sitting */
async function rename(sitting) {
  const { game, signal } = sitting;
  const { maxName, maxTitle } = await ask("GET about", signal);
  const title = el("input", { value: game.title, maxlength: maxTitle, placeholder: "Title", "aria-label": "Title" });
  const names = game.players.map(({ name }, seat) =>
    el("input", { value: name, maxlength: maxName, "aria-label": `Name of player ${seat + 1}` }),
  );
  for (const [n, input] of [title, ...names].entries())
    input.addEventListener("keydown", (event) => event.key === "Enter" && names[n]?.focus());
  let question = "Rename the game or its players";
  while ((await choose(question, ["Rename", "Cancel"], title, names)) === "Rename") {
    const typed = names.map((name) => name.value.trim());
    if (new Set(["", ...typed.map((name) => name.toLowerCase())]).size > typed.length)
      return sitting.tap({ kind: "rename", title: title.value, names: typed });
    question = "Each player needs a name of their own.";
  }
}

/** @param {Sitting} sitting */
async function remove({ id, signal, outbox }) {
  await outbox.emptied;
  await ask("POST games/:id/delete", signal, { id, body: {} });
  location.replace(`#home/${id}`);
}

/** @param {Sitting} sitting */
export function drawMore(sitting) {
  const { game, id, at } = sitting;
  const chances = game.players.map(({ name, chance }) => [name, chance?.interval ?? "…"]);
  const toggleTutor = () => {
    remember("tutor", !recall("tutor", true));
    sitting.carryOn();
  };
  const entries = game.log.map((entry) => drawEntry(sitting, entry)).reverse();
  return [
    drawNotes(game),
    folded("Chances, with 95% intervals", grid(["Player", "Chance to win, if all play well"], chances)),
    at === null && [
      folded(
        game.onScreen ? "The game so far" : "The game so far: tap an entry to put it right",
        el("ol", { class: "log", reversed: true }, entries),
      ),
      buttons(
        {},
        link("Review", `#review/${id}`),
        link("Download", `api/games/${id}/file`),
        !game.onScreen && link("Add a held card", `#join/${id}`),
        button("Rename", () => rename(sitting)),
        button("Delete", () => remove(sitting)),
        game.onScreen && button(recall("tutor", true) ? "Turn the tutor off" : "Turn the tutor on", toggleTutor),
      ),
    ],
  ];
}
