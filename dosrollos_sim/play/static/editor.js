// The form for one card of a box: a new one, or a correction.

import { art, drawCard, drawLegend, inWords } from "./cards.js";
import { button, buttons, el } from "./dom.js";
import { keyOf } from "./draft.js";
import { notify } from "./status.js";

/** @import { Draft } from "./draft.js" */

export class Editor {
  /** @type {Kind} */ #card = { number: 7, points: 5, symbols: [], name: "", count: 1 };
  /** @type {{kind: Kind, scrolled: number} | null} */ #correcting = null;
  #points = "5"; // as typed
  #trouble = "";

  /** @param {Draft} draft */
  constructor(draft) {
    this.draft = draft;
  }

  get isCorrecting() {
    return !!this.#correcting;
  }

  get #symbols() {
    return [...this.draft.box.usualSymbols, ...this.draft.contents.symbols];
  }

  /** @param {Kind} kind */
  correct(kind) {
    this.#correcting = { kind, scrolled: scrollY };
    this.#edit(kind);
    scrollTo(0, 0);
  }

  /** Another tab or device may have changed the card that is being corrected. */
  closeIfOutOfDate() {
    const kind = this.#correcting?.kind;
    const isThere = this.draft.contents.cards.some(
      (one) => kind && keyOf(one) === keyOf(kind) && one.count === kind.count && one.name === kind.name,
    );
    if (!kind || isThere) return;
    [this.#correcting, this.#card] = [null, { ...this.#card, name: "", count: 1 }];
    notify("That card was changed elsewhere, so its correction is closed.");
  }

  /** @param {Partial<Kind>} change */
  #edit(change) {
    const card = { ...this.#card, ...change };
    const fitting = this.#symbols.filter(
      ({ name, onlyOn }) => card.symbols.includes(name) && (onlyOn ?? card.number) === card.number,
    );
    this.#card = { ...card, symbols: fitting.map(({ name }) => name) };
    if (change.points !== undefined) [this.#points, this.#trouble] = [`${change.points}`, ""];
    this.draft.draw();
  }

  #close() {
    const scrolled = this.#correcting?.scrolled ?? scrollY;
    this.#correcting = null;
    this.#edit({ name: "", count: 1, points: this.#card.points });
    scrollTo(0, scrolled);
  }

  #enter() {
    const { maxPoints } = this.draft.box;
    if (!/^\s*\d+\s*$/.test(this.#points) || Number(this.#points) > maxPoints) {
      this.#trouble = `Points are a whole number from 0 to ${maxPoints}.`;
      return this.draft.draw();
    }
    const known = this.#card.symbols.filter((name) => this.#symbols.some((one) => one.name === name));
    const card = { ...this.#card, symbols: known, points: Number(this.#points) };
    const said = `${this.#correcting ? "Changed to" : "Added"} the ${inWords(card)}.`;
    const correcting = this.#correcting;
    this.#correcting = null; // the card is about to change, and not from elsewhere
    this.#trouble = this.draft.add(card, said, correcting?.kind);
    this.#correcting = correcting;
    if (this.#trouble) this.draft.draw();
    else this.#close();
  }

  draw() {
    const { box } = this.draft;
    const card = this.#card;
    const preview = el("span", {}, drawCard(card));
    const points = el("input", { inputmode: "numeric", value: this.#points, "aria-label": "Points", class: "points" });
    points.addEventListener("input", () => {
      this.#points = points.value;
      if (/^\d{1,4}$/.test(points.value)) this.#card = { ...this.#card, points: Number(points.value) };
      preview.replaceChildren(drawCard(this.#card));
    });
    const about = { value: card.name, placeholder: "Its name, if it has one" };
    const name = el("input", { ...about, "aria-label": "The card's name" });
    name.addEventListener("input", () => (this.#card = { ...this.#card, name: name.value }));
    /** @param {number} by */
    const step = (by) => {
      const add = () => this.#edit({ points: Math.max(0, Math.min(box.maxPoints, this.#card.points + by)) });
      return button(by > 0 ? `+${by}` : `−${-by}`, add, { "data-repeats": true });
    };
    const numbers = box.numbers.map((number) =>
      button(`${number}`, () => this.#edit({ number }), { "aria-pressed": number === card.number }),
    );
    const symbols = this.#symbols.map(({ name, effect, onlyOn }) => {
      const has = card.symbols.includes(name);
      const others = card.symbols.filter((one) => one !== name);
      const toggle = () => this.#edit({ number: onlyOn ?? card.number, symbols: has ? others : [...others, name] });
      return button([art(name), name], toggle, { class: "symbol", title: effect, "aria-pressed": has });
    });
    const how = { class: "main", "data-repeats": !this.#correcting };
    return el(
      "section",
      { class: "panel editor" },
      el("h2", { tabindex: -1 }, this.#correcting ? "Correct this card" : "Add a card"),
      el("p", { class: "soft" }, "The dice total that wins it"),
      buttons({ label: "Number" }, numbers),
      el("p", { class: "soft" }, "Its points"),
      buttons({}, step(-5), step(-1), points, step(1), step(5)),
      buttons({ label: "Symbols" }, symbols),
      buttons({ wide: true }, name),
      this.#trouble && el("p", { class: "hint wrong", role: "alert" }, this.#trouble),
      buttons(
        {},
        preview,
        button(this.#correcting ? "Change it" : "Add this card", () => this.#enter(), how),
        this.#correcting && button("Cancel", () => this.#close()),
      ),
      drawLegend(this.#symbols),
    );
  }
}
