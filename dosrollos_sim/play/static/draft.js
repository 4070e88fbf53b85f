// The unsaved changes to a box, with the states before them.

import { inWords } from "./cards.js";
import { notify } from "./status.js";
import { recall, remember } from "./storage.js";

const MOST_STATES = 40;

/** @param {Contents} contents */
export function countOf({ cards }) {
  const count = cards.reduce((sum, kind) => sum + kind.count, 0);
  return `${count} ${count === 1 ? "card" : "cards"}`;
}

/** Merges cards that are alike. One with no copies left keeps its place, so that the others do not move. @param {Kind[]} cards */
function merged(cards) {
  /** @type {Map<string, Kind>} */
  const kinds = new Map();
  for (const one of cards) {
    const key = inWords({ ...one, name: "" });
    const known = kinds.get(key);
    kinds.set(key, { ...one, name: one.name || (known?.name ?? ""), count: one.count + (known?.count ?? 0) });
  }
  return [...kinds.values()].sort(
    (a, b) => a.number - b.number || a.points - b.points || a.symbols.join().localeCompare(b.symbols.join()),
  );
}

export class Draft {
  said = "";
  /** @type {(DraftState | null)[]} */ #states; // the latest is last, and null stands for the saved box

  /** @param {Box} box @param {() => void} draw @param {AbortSignal} signal */
  constructor(box, draw, signal) {
    addEventListener("storage", ({ key }) => key === "box drafts" && this.#follow(), { signal });
    this.box = box;
    this.draw = draw;
    const cards = recall("box", /** @type {Kind[] | null} */ (null)); // as version 0.3 kept them, with no revision
    this.#states = recall(
      "box drafts",
      cards ? [null, { revision: "", contents: { ...box.contents, cards } }] : [null],
    );
  }

  /** All tabs of a device share one draft. */
  #follow() {
    [this.#states, this.said] = [recall("box drafts", [null]), ""];
    this.draw();
  }

  get isChanged() {
    return !!this.#states.at(-1);
  }

  get canUndo() {
    return this.#states.length > 1;
  }

  get contents() {
    return (this.#states.at(-1) ?? this.box).contents;
  }

  /** Returns that of the saved box from which the changes began. */
  get revision() {
    return (this.#states.at(-1) ?? this.box).revision;
  }

  /** @param {Partial<Contents>} change @param {string} said */
  change(change, said = "") {
    const contents = { ...this.contents, ...change };
    const state = { revision: this.revision, contents: { ...contents, cards: merged(contents.cards) } };
    this.#keep([...this.#states, state], said);
  }

  /** @param {Kind} kind @param {string} said @param {Kind | null} replaced */
  add(kind, said = "", replaced = null) {
    this.change({ cards: [...this.contents.cards.filter((one) => one !== replaced), kind] }, said);
  }

  /** @param {string} name */
  removeSymbol(name) {
    const { cards, symbols } = this.contents;
    this.change({
      symbols: symbols.filter((one) => one.name !== name),
      cards: cards.map((card) => ({ ...card, symbols: card.symbols.filter((one) => one !== name) })),
    });
  }

  /** @param {string} said */
  drop(said) {
    this.#keep([...this.#states, null], said);
  }

  /** Whatever was changed while it was being saved stays a draft. @param {Contents} sent @param {string} said */
  saved(sent, said) {
    const { contents } = this;
    if (contents === sent) this.#keep([null], said);
    else this.#keep([null, { revision: this.box.revision, contents }], "Your latest changes are not saved yet.");
  }

  undo() {
    this.#keep(this.#states.slice(0, -1), "Undid the last change.");
  }

  /** @param {(DraftState | null)[]} states @param {string} said */
  #keep(states, said) {
    [this.#states, this.said] = [states.slice(-MOST_STATES), said];
    remember("box drafts", this.#states);
    notify("");
    this.draw();
  }
}
