// A game's entries, each of which can be put right, and what else can be done with the game.

import { ask } from "./api.js";
import { drawNotes } from "./board.js";
import { button, buttons, choose, el, folded, grid, link } from "./dom.js";
import { notify } from "./status.js";
import { recall, remember } from "./storage.js";

/** @import { Sitting } from "./sitting.js" */

/** @type {Record<string, string>} */
const ON_AN_ENTRY = { correct: "Correct it", insert: "Add a win before it", remove: "Remove it" };
const LOOK = "See the table then";

/** @param {Sitting} sitting @param {LogEntry} entry */
function drawEntry(sitting, { entry, kind, words, taps }) {
  const isChoice = (kind === "steals" || kind === "explodes") && !sitting.game.correction;
  const answers = [...taps.map((tap) => ON_AN_ENTRY[tap]), ...(isChoice ? [LOOK] : [])];
  const open = async () => {
    const chosen = await choose(words, [...answers, "Cancel"]);
    const tap = taps.find((one) => ON_AN_ENTRY[one] === chosen);
    const now = sitting.game.log.find((one) => one.entry === entry);
    if (chosen === LOOK) location.hash = `#then/${sitting.id}/${entry}`;
    else if (tap && now?.words === words && now.taps.includes(tap)) sitting.tap({ kind: tap, entry });
    else if (tap) notify("The game changed meanwhile, so tap that entry again.");
  };
  return el("li", {}, answers.length ? button(words, open) : words);
}

/** The file is to hold every tap that has been made. @param {Sitting} sitting */
async function download({ id, outbox }) {
  await outbox.emptied;
  el("a", { href: `api/games/${id}/file`, download: "game.txt" }).click();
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
  const { game, id } = sitting;
  const isOpen = (/** @type {Tap["kind"]} */ wanted) => game.open.some(({ kind }) => kind === wanted);
  const chances = game.players.map(({ name, chance }) => [name, chance?.interval ?? "…"]);
  const toggleTutor = () => {
    remember("tutor", !recall("tutor", true));
    sitting.carryOn();
  };
  const entries = game.log.map((entry) => drawEntry(sitting, entry)).reverse();
  return [
    drawNotes(game),
    folded("Chances, with 95% intervals", grid(["Player", "Chance to win, if all play well"], chances)),
    !game.past && [
      folded(
        game.onScreen || game.correction ? "The game so far" : "The game so far: tap an entry to put it right",
        el("ol", { class: "log", reversed: true }, entries),
      ),
      buttons(
        {},
        link("Review", `#review/${id}`),
        button("Download", () => download(sitting)),
        !game.correction && (isOpen("holds") || isOpen("now holds")) && link("Add a held card", `#join/${id}`),
        button("Rename", () => rename(sitting), { disabled: !isOpen("rename") }),
        button("Delete", () => remove(sitting)),
        game.onScreen && button(recall("tutor", true) ? "Turn the tutor off" : "Turn the tutor on", toggleTutor),
      ),
    ],
  ];
}
