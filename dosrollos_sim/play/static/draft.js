// The changes to a box, with every state that Undo and Redo lead to. All tabs of a device share them.

import { inWords } from "./cards.js";
import { DRAFTS, recallDrafts, rememberDrafts } from "./drafts.js";
import { notify } from "./status.js";

/** @param {Contents} contents */
function sizeOf({ cards }) {
  return cards.reduce((sum, kind) => sum + kind.count, 0);
}

/** @param {Contents} contents */
export function countOf(contents) {
  return `${sizeOf(contents)} ${sizeOf(contents) === 1 ? "card" : "cards"}`;
}

/** Cards with one key are alike in a game. @param {Kind} kind */
export function keyOf(kind) {
  return inWords({ ...kind, name: "" });
}

/** Merges cards that are alike. One with no copies left keeps its place, so that the others do not move. @param {Kind[]} cards */
function merged(cards) {
  /** @type {Map<string, Kind>} */
  const kinds = new Map();
  for (const { number, points, symbols, name, count } of cards) {
    const one = { number, points, symbols, name, count };
    const known = kinds.get(keyOf(one));
    const names = [...(known?.count ? known.name : "").split(" / "), ...name.split(" / ")].map((part) => part.trim());
    const joined = [...new Set(names)].filter(Boolean).join(" / ");
    kinds.set(keyOf(one), { ...one, name: joined, count: count + (known?.count ?? 0) });
  }
  return [...kinds.values()].sort(
    (a, b) => a.number - b.number || a.points - b.points || a.symbols.join().localeCompare(b.symbols.join()),
  );
}

/** @param {Contents} contents */
export function textOf({ cards, title, rules, symbols }) {
  return JSON.stringify([merged(cards), title, rules, symbols]);
}

export class Draft {
  said = "";
  /** Ends any save that has not been answered, so that what was dropped or undone is not sent again. */
  saving = new AbortController();
  /** @type {Drafts} */ #drafts;

  /** @param {Box} box @param {() => void} draw @param {AbortSignal} signal */
  constructor(box, draw, signal) {
    addEventListener("storage", ({ key }) => key === DRAFTS && this.#followOtherTab(), { signal });
    signal.addEventListener("abort", () => this.saving.abort());
    this.box = box;
    this.draw = draw;
    this.#drafts = recallDrafts(box);
  }

  #followOtherTab() {
    const [before, drafts] = [this.#drafts, recallDrafts(this.box)];
    if (drafts.at <= before.at || !drafts.states[drafts.at]) this.#stopSaving();
    [this.#drafts, this.said] = [drafts, "Another tab changed the box. Undo takes that back."];
    this.draw();
  }

  /** Takes a box that was saved elsewhere. @param {Box} box */
  follow(box) {
    this.box = box;
    this.said = this.isChanged ? "Another box was saved elsewhere. Your changes are still here." : this.said;
    this.draw();
  }

  /** Null stands for the saved box, whichever that is. */
  get #state() {
    return this.#drafts.states[this.#drafts.at];
  }

  get isChanged() {
    return !!this.#state;
  }

  get canUndo() {
    return this.#drafts.at > 0;
  }

  get canRedo() {
    return this.#drafts.at < this.#drafts.states.length - 1;
  }

  get contents() {
    return (this.#state ?? this.box).contents;
  }

  /** Returns that of the saved box from which the changes began. */
  get revision() {
    return (this.#state ?? this.box).revision;
  }

  /** Returns the limit that the change would break, if any, and then makes none. @param {Partial<Contents>} change @param {string} said */
  change(change, said = "") {
    const contents = { ...this.contents, ...change, cards: merged(change.cards ?? this.contents.cards) };
    if (sizeOf(contents) > this.box.maxCards) return `A box holds at most ${this.box.maxCards} cards.`;
    this.#add({ revision: this.revision, contents }, said);
    return "";
  }

  /** @param {Kind} kind @param {string} said @param {Kind | null} replaced */
  add(kind, said = "", replaced = null) {
    const others = this.contents.cards.filter((one) => !replaced || keyOf(one) !== keyOf(replaced));
    const { name } = merged([...others, kind]).find((one) => keyOf(one) === keyOf(kind)) ?? kind;
    const isNew = !this.contents.cards.some((one) => one.name === name);
    if (isNew && name.length > this.box.maxName)
      return `A name may have ${this.box.maxName} letters, with those of any cards that are alike; shorten this one.`;
    return this.change({ cards: [...others, kind] }, said);
  }

  /** @param {string} name */
  removeSymbol(name) {
    const { cards, symbols } = this.contents;
    this.change({
      symbols: symbols.filter((one) => one.name !== name),
      cards: cards.map((card) => ({ ...card, symbols: card.symbols.filter((one) => one !== name) })),
    });
  }

  drop() {
    this.#stopSaving();
    this.#add(null, "Dropped. Undo brings the changes back.");
  }

  /** Whatever was changed while it was being saved stays a draft. @param {Contents} sent @param {Box} box @param {string} said */
  saved(sent, box, said) {
    const [{ states, at }, before] = [this.#drafts, this.box];
    const isAll = textOf(this.contents) === textOf(sent);
    // Undo may now lead to the box that was replaced, and saving any state again replaces only this box.
    const kept = states.map((state) => ({ revision: box.revision, contents: (state ?? before).contents }));
    this.box = box;
    const now = kept.map((state, n) => (n === at && isAll ? null : state));
    this.#keep({ states: now, at }, isAll ? said : "Your latest changes are not saved yet.");
  }

  /** @param {1 | -1} by */
  step(by) {
    this.#stopSaving();
    this.#keep({ ...this.#drafts, at: this.#drafts.at + by }, by < 0 ? "Undid the last change." : "Redid it.");
  }

  #stopSaving() {
    this.saving.abort();
    this.saving = new AbortController();
  }

  /** @param {DraftState | null} state @param {string} said */
  #add(state, said) {
    const { states, at } = this.#drafts;
    this.#keep({ states: [...states.slice(0, at + 1), state], at: at + 1 }, said);
  }

  /** @param {Drafts} drafts @param {string} said */
  #keep(drafts, said) {
    [this.#drafts, this.said] = [rememberDrafts(drafts), said];
    notify("");
    this.draw();
  }
}
