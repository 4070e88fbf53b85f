// Keeps a box's drafts on the device. A state differs little from the one before, so each part is stored once.

import { recall, remember } from "./storage.js";

export const DRAFTS = "box history";
const MOST_STATES = 2000; // which is several times what entering the largest box card by card takes

/** @param {Box} box @returns {Drafts} */
export function recallDrafts(box) {
  const stored = recall(DRAFTS, /** @type {StoredDrafts | null} */ (null));
  if (!stored) return draftsOfEarlierVersions(box);
  const parts = stored.parts.map((part) => JSON.parse(part));
  const states = stored.states.map((state) => {
    if (!state) return null;
    const [{ revision, ...edition }, ...cards] = state.map((part) => parts[part]);
    return { revision, contents: { cards, ...edition } };
  });
  return { states, at: stored.at };
}

/** Version 0.4 kept whole states, and 0.3 only the cards. @param {Box} box @returns {Drafts} */
function draftsOfEarlierVersions(box) {
  const cards = recall("box", /** @type {Kind[] | null} */ (null));
  const states = recall("box drafts", cards ? [null, { revision: "", contents: { ...box.contents, cards } }] : [null]);
  return { states, at: states.length - 1 };
}

/** Returns the drafts that it kept. @param {Drafts} all @returns {Drafts} */
export function rememberDrafts(all) {
  const dropped = Math.min(all.at, Math.max(0, all.states.length - MOST_STATES));
  const drafts = { states: all.states.slice(dropped), at: all.at - dropped };
  /** @type {Map<string, number>} */
  const numbers = new Map();
  const numberOf = (/** @type {object} */ part) => {
    const text = JSON.stringify(part);
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text);
  };
  const states = drafts.states.map((state) => {
    if (!state) return null;
    const { cards, ...edition } = state.contents;
    return [{ revision: state.revision, ...edition }, ...cards].map(numberOf);
  });
  remember(DRAFTS, { parts: [...numbers.keys()], states, at: drafts.at });
  return drafts;
}
