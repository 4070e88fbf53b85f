// Reads a spreadsheet or an edition into the draft. What went wrong stays in view until the next try.

import { Refusal, ask } from "./api.js";
import { button, buttons, el } from "./dom.js";

/** @import { Draft } from "./draft.js" */

export class Upload {
  /** @type {Uploaded | null} */ #outcome = null;
  /** @type {File[]} */ #files = []; // an edition, a list of cards, or both
  #wants = ""; // the name of the list that the edition lacks

  /** @param {Draft} draft @param {AbortSignal} signal */
  constructor(draft, signal) {
    this.draft = draft;
    this.signal = signal;
  }

  /** @param {string} label @param {File[]} withFiles */
  drawButton(label, withFiles = []) {
    // With a list of endings to accept, an iPhone would grey out every file of a kind that it does not know.
    const input = el("input", { type: "file", hidden: true });
    input.addEventListener("change", () => input.files?.[0] && this.#read([...withFiles, input.files[0]], null));
    return [button(label, () => input.click()), input];
  }

  /** @param {File[]} files @param {string | null} sheet */
  async #read(files, sheet) {
    const own = this.draft.contents.symbols.map(({ name, effects }) => [name, effects]);
    const query = {
      ending: files.at(-1)?.name.split(".").at(-1) ?? "",
      edition: /\.toml(\.txt)?$/i.test(files[0].name) ? files[0].size : 0,
      symbols: JSON.stringify(Object.fromEntries(own)),
      sheet,
    };
    this.#files = files;
    try {
      const body = new Blob([await new Blob(files).arrayBuffer()]); // a file that changes on disk could not be sent again
      this.#outcome = await ask("POST box/upload", this.signal, { query, body });
    } catch (error) {
      if (this.signal.aborted) throw error;
      const words = error instanceof Refusal ? error.message : "That file cannot be read; choose it again.";
      this.#outcome = { error: words, sheets: [] };
    }
    const { contents, isList, wants, ignored = [] } = this.#outcome;
    this.#wants = wants ?? (!contents && files.length > 1 ? this.#wants : "");
    if (!contents) return this.draft.draw();
    const { title, rules, symbols } = this.draft.contents;
    const keeps = isList && (title || rules.length + symbols.length > 0);
    const said = [
      "Check the cards, then save.",
      keeps && "The edition keeps its title, rules and symbols.",
      ignored.length > 0 && `Ignored columns: ${ignored.join(", ")}.`,
    ];
    this.draft.change(isList ? { cards: contents.cards } : contents, said.filter(Boolean).join(" "));
  }

  drawOutcome() {
    const { error, sheets } = this.#outcome ?? { sheets: [] };
    const wants = this.#wants;
    const choices = sheets.map((sheet) => button(sheet, () => this.#read(this.#files, sheet)));
    return [
      error && el("p", { class: "hint wrong", role: "alert" }, error),
      wants && [
        el("p", { class: "hint", role: "status" }, `This edition keeps its cards in ${wants}.`),
        buttons({}, this.drawButton("Upload that file too", this.#files.slice(0, 1))),
      ],
      sheets.length > 1 && buttons({ label: "Sheets" }, "Read the sheet:", choices),
    ];
  }
}
