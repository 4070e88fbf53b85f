// Enters and corrects a box. Changes wait on this device until they are saved.

import { ask } from "./api.js";
import { art, drawCard, drawLegend, inWords } from "./cards.js";
import { button, el, notify, recall, remember, screen, showConditions } from "./dom.js";

/** @param {AbortSignal} signal */
export async function showBox(signal) {
  let box = /** @type {Box} */ (await ask("box", signal));
  let draft = recall("box", /** @type {Kind[] | null} */ (null));
  /** @type {Kind} */
  let card = { number: 7, points: 5, symbols: [], name: "", count: 1 }; // in the editor
  /** @type {Kind | null} */
  let correcting = null;
  const kinds = () => draft ?? box.cards;

  /** Merges cards that are alike. @param {Kind[] | null} cards */
  function setDraft(cards) {
    const merged = new Map();
    for (const one of cards ?? []) {
      const key = inWords({ ...one, name: "" });
      merged.set(key, {
        ...one,
        name: one.name || (merged.get(key)?.name ?? ""),
        count: one.count + (merged.get(key)?.count ?? 0),
      });
    }
    draft = cards && [...merged.values()].filter((one) => one.count > 0);
    draft?.sort(
      (a, b) => a.number - b.number || a.points - b.points || a.symbols.join().localeCompare(b.symbols.join()),
    );
    correcting = null;
    remember("box", draft);
    draw();
  }

  /** @param {Partial<Kind>} change */
  function edit(change) {
    const next = { ...card, ...change };
    const symbols = box.symbols.filter(
      ({ name, onlyOn }) => next.symbols.includes(name) && (onlyOn ?? next.number) === next.number,
    );
    card = {
      ...next,
      points: Math.max(0, Math.min(box.maxPoints, next.points)),
      symbols: symbols.map(({ name }) => name),
    };
    draw();
  }

  function enter() {
    const entered = correcting ? card : { ...card, name: "", count: 1 };
    notify(`${correcting ? "Changed to" : "Added"} the ${inWords(entered)}.`);
    setDraft([...kinds().filter((one) => one !== correcting), entered]);
  }

  /** @param {File | undefined} file */
  async function upload(file) {
    if (!file) return;
    draw(); // so that the same file can be picked again
    const read = /** @type {Box} */ (
      await ask(`box/upload?ending=${encodeURIComponent(file.name.split(".").at(-1) ?? "")}`, signal, { body: file })
    );
    notify(`Check the cards, then save.${read.ignored.length ? ` Ignored columns: ${read.ignored.join(", ")}.` : ""}`);
    setDraft(read.cards);
  }

  async function save() {
    box = await ask("box", signal, { body: { cards: kinds() } });
    showConditions(await ask("about", signal));
    notify("Saved. New games, puzzles and the crib sheet now use this box.");
    setDraft(null);
  }

  function drawEditor() {
    const numbers = box.numbers.map((number) =>
      button(`${number}`, () => edit({ number }), { "aria-pressed": number === card.number }),
    );
    const points = el("input", {
      type: "number",
      inputmode: "numeric",
      min: 0,
      max: box.maxPoints,
      value: card.points,
      "aria-label": "Points",
    });
    const preview = el("span", {}, drawCard(card));
    points.addEventListener("input", () => {
      card = { ...card, points: Math.max(0, Math.min(box.maxPoints, Math.round(Number(points.value)))) };
      preview.replaceChildren(drawCard(card));
    });
    /** @param {number} by */
    const step = (by) =>
      button(by > 0 ? `+${by}` : `−${-by}`, () => edit({ points: card.points + by }), { "data-repeats": true });
    const symbols = box.symbols.map(({ name, effect, onlyOn }) => {
      const has = card.symbols.includes(name);
      const toggle = () =>
        edit({
          number: onlyOn ?? card.number,
          symbols: has ? card.symbols.filter((one) => one !== name) : [...card.symbols, name],
        });
      return button([art(name), name], toggle, { class: "symbol", title: effect, "aria-pressed": has });
    });
    return el(
      "section",
      { class: "panel editor" },
      el("h2", {}, correcting ? "Correct this card" : "Add a card"),
      el("p", { class: "soft" }, "The dice total that wins it"),
      el("div", { class: "buttons", role: "group", "aria-label": "Number" }, numbers),
      el("p", { class: "soft" }, "Its points"),
      el("div", { class: "buttons" }, step(-5), step(-1), points, step(1), step(5)),
      el("div", { class: "buttons", role: "group", "aria-label": "Symbols" }, symbols),
      drawLegend(box.symbols),
      el(
        "div",
        { class: "buttons" },
        preview,
        button(correcting ? "Change it" : "Add this card", enter, { class: "main", "data-repeats": !correcting }),
      ),
    );
  }

  /** @param {Kind} kind */
  function drawKind(kind) {
    /** @param {string} sign @param {number} count @param {string} words */
    const counter = (sign, count, words) =>
      button(sign, () => setDraft([...kinds(), { ...kind, count }]), {
        "aria-label": `${words} ${inWords(kind)}`,
        "data-repeats": count > 0,
      });
    const correct = () => {
      correcting = kind;
      edit(kind);
      document.querySelector(".editor")?.scrollIntoView();
    };
    const face = drawCard(kind, correct, { "aria-label": `Correct the ${inWords(kind)}` });
    return el(
      "div",
      { class: "panel kind" },
      face,
      counter("−", -1, "One less"),
      el("b", {}, `${kind.count}`),
      counter("+", 1, "One more"),
    );
  }

  function draw() {
    const file = el("input", { type: "file", hidden: true, accept: box.endings.map((ending) => `.${ending}`).join() });
    file.addEventListener("change", () => upload(file.files?.[0]));
    const count = kinds().reduce((sum, kind) => sum + kind.count, 0);
    screen(
      "Your box",
      el(
        "p",
        {},
        "Correct the cards below, start from none, or upload a spreadsheet with the columns number, points, symbols and count.",
      ),
      el(
        "div",
        { class: "buttons" },
        button("Start from none", () => setDraft([])),
        button("Upload a spreadsheet", () => file.click()),
        file,
      ),
      drawEditor(),
      el("h2", {}, `${count} ${count === 1 ? "card" : "cards"}${draft ? ", not saved yet" : ""}`),
      count > 0 && el("p", { class: "soft" }, "Tap a card to correct it."),
      el("div", { class: "kinds" }, kinds().map(drawKind)),
      draft &&
        el(
          "div",
          { class: "buttons wide saving" },
          button("Drop changes", () => setDraft(null)),
          button(`Save ${count} ${count === 1 ? "card" : "cards"}`, save, { class: "main" }),
        ),
    );
  }
  draw();
}
