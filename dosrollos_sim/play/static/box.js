// Enters and corrects a box. Changes wait on this device, where each can be undone, until they are saved.

import { ask, sleep } from "./api.js";
import { drawCard, inWords, knowSymbols } from "./cards.js";
import { showConditions } from "./conditions.js";
import { button, buttons, confirm, dated, el, fill, folded, part, screen } from "./dom.js";
import { Draft, countOf } from "./draft.js";
import { Editor } from "./editor.js";
import { whenUntouched } from "./presses.js";
import { notify } from "./status.js";
import { Upload } from "./upload.js";

const POLL = 1000; // milliseconds between looks at the saved box

/** @param {Box} box */
function warningOf({ runsOut }) {
  return runsOut.length ? `With ${runsOut[0]} or more players, these cards can run out before anyone wins.` : "";
}

/** @param {AbortSignal} signal */
export async function showBox(signal) {
  const first = /** @type {Box} */ (await ask("GET box", signal));
  const draft = new Draft(first, () => whenUntouched(() => signal.aborted || draw()), signal);
  const editor = new Editor(draft);
  const upload = new Upload(draft, signal);
  let saves = 0; // that are not answered yet

  /** @param {string} revision of the box that the draft may replace */
  async function save(revision = draft.revision) {
    const sent = draft.contents;
    const { cards, title, rules, symbols } = sent;
    const edition = {
      title,
      rules: Object.fromEntries(rules.map(({ name, value }) => [name, value])),
      symbols: Object.fromEntries(symbols.map(({ name, effects }) => [name, effects])),
    };
    saves += 1;
    const asked = ask("POST box", draft.saving.signal, { body: { revision, cards, ...edition } });
    const { saved, box } = await asked.finally(() => (saves -= 1));
    if (saved) {
      draft.saved(sent, box, `Saved. New games, puzzles and the crib sheet now use this box. ${warningOf(box)}`);
      return showConditions(await ask("GET about", signal));
    }
    draft.follow(box);
    const question = `Since you began, a box of ${countOf(box.contents)} was saved elsewhere. It stays among the earlier boxes.`;
    if (await confirm(question, "Save mine over it", "Not now")) await save(box.revision);
  }

  /** @param {Kind} kind */
  function drawKind(kind) {
    /** @param {string} sign @param {number} count @param {string} words */
    const counter = (sign, count, words) =>
      button(sign, () => notify(draft.add({ ...kind, count })), {
        "aria-label": `${words} ${inWords(kind)}`,
        "data-repeats": true,
        disabled: kind.count + count < 0,
      });
    return el(
      "div",
      { class: "panel kind" },
      drawCard(kind, () => editor.correct(kind), { "aria-label": `Correct the ${inWords(kind)}` }),
      counter("−", -1, "One less"),
      el("b", {}, `${kind.count}`),
      counter("+", 1, "One more"),
      kind.name && el("span", { class: "soft" }, kind.name),
    );
  }

  function drawEdition() {
    const { title, rules, symbols } = draft.contents;
    /** @param {string} words @param {() => void} remove */
    const line = (words, remove) =>
      el("div", { class: "entry" }, el("p", {}, words), button("Remove", remove, { "aria-label": `Remove ${words}` }));
    const lines = [
      title && line(`Title: ${title}`, () => draft.change({ title: "" })),
      rules.map((rule) =>
        line(`Rule: ${rule.words}`, () => draft.change({ rules: rules.filter((one) => one !== rule) })),
      ),
      symbols.map(({ name, effect }) => line(`Symbol ${name}: ${effect}`, () => draft.removeSymbol(name))),
    ];
    return lines.flat().some(Boolean) && el("section", { class: "panel" }, el("h2", {}, "This edition"), lines);
  }

  function drawEarlier() {
    const boxes = draft.box.earlier.map(({ saved, contents, differs }) =>
      el(
        "div",
        { class: "entry" },
        el("p", {}, [dated(saved), contents.title, countOf(contents), differs].filter(Boolean).join(" · ")),
        button("Restore", () => draft.change(contents, "That box is back below. Save it to play with it.")),
      ),
    );
    return boxes.length > 0 && folded("Earlier boxes", boxes);
  }

  function draw() {
    const { box, contents, isChanged } = draft;
    knowSymbols(contents.symbols);
    editor.closeIfOutOfDate();
    const tools = [
      button("Redo", () => draft.step(1), { disabled: !draft.canRedo, "data-repeats": true }),
      button("Undo", () => draft.step(-1), { disabled: !draft.canUndo, "data-repeats": true }),
    ];
    fill(part("#tools"), !editor.isCorrecting && tools);
    if (editor.isCorrecting) return screen("Your box", editor.draw());
    screen(
      "Your box",
      el("p", {}, "Correct the cards below, start from none, or upload a spreadsheet or an edition."),
      box.given && el("p", { class: "soft" }, `These are the cards of ${box.given}, which the table was started with.`),
      buttons(
        {},
        button("Start from none", () =>
          draft.change({ cards: [], title: "", rules: [], symbols: [] }, "Undo brings them back."),
        ),
        upload.drawButton("Upload a file"),
        button("Drop changes", () => draft.drop(), { disabled: !isChanged }),
      ),
      upload.drawOutcome(),
      drawEarlier(),
      editor.draw(),
      drawEdition(),
      el("h2", {}, `${countOf(contents)}${isChanged ? ", not saved yet" : ""}`),
      !isChanged && !draft.said.includes(warningOf(box)) && el("p", { class: "hint" }, warningOf(box)),
      contents.cards.length > 0 && el("p", { class: "soft" }, "Tap a card to correct it."),
      el("div", { class: "kinds" }, contents.cards.map(drawKind)),
      el(
        "div",
        { class: "saving" },
        el("p", { role: "status" }, draft.said),
        buttons(
          { wide: true },
          button(`Save ${countOf(contents)}`, () => save(), { class: "main", disabled: !isChanged }),
        ),
      ),
    );
  }

  draw();
  for (;;) {
    await sleep(POLL, signal);
    const { revision } = draft.box;
    const box = await ask("GET box", signal, { query: { since: revision } });
    if ("same" in box || saves > 0 || draft.box.revision !== revision) continue;
    draft.follow(box);
    showConditions(await ask("GET about", signal));
  }
}
