// The line that says which cards and rules a screen is about, unless they are the user's own box and the usual rules.

import { knowSymbols } from "./cards.js";
import { el, fill, part } from "./dom.js";
import { remember } from "./storage.js";

const NO_STORAGE = " This browser blocks storage, so a reload would lose an unsaved box or tap.";

/** @param {Conditions} game */
export function showConditions(game) {
  knowSymbols(game.symbols);
  fill(
    part("#conditions"),
    game.standIn && ["These cards are a stand-in. ", el("a", { href: "#box" }, "Enter your box"), ". "],
    game.rules.length > 0 && `Rules: ${game.rules.join("; ")}.`,
    game.trouble && ` Your box cannot be read: ${game.trouble}`,
    !remember("storage works", true) && NO_STORAGE,
  );
  part("#conditions").hidden = !part("#conditions").hasChildNodes();
}
