// The lines that lie over the top of the page: what the server has not got yet, and what it refused.

import { part } from "./dom.js";

/** @type {Map<object, string>} */
const troubles = new Map();

/** Shows these words until the same source gives none. @param {object} source @param {string} words */
export function showTrouble(source, words) {
  if (words) troubles.set(source, words);
  else troubles.delete(source);
  const all = [...new Set(troubles.values())].join(" ");
  Object.assign(part("#trouble"), { textContent: all, hidden: !all });
}

/** A notice stays until it is tapped, or something else is done. @param {string} words */
export function notify(words) {
  Object.assign(part("#notice"), { textContent: words, hidden: !words });
}

/** Has a screen reader say something. @param {string} words */
export function speak(words) {
  part("#spoken").textContent = words;
}
