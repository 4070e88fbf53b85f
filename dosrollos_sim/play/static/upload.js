// Reads a spreadsheet or an edition into the draft. What went wrong stays in view until the next try.

import { Refusal, ask } from "./api.js";
import { button, buttons, el } from "./dom.js";

/** @import { Draft } from "./draft.js" */

export class Upload {
  /** @type {Uploaded | null} */ #outcome = null;
  /** @type {File[]} */ #files = []; // an edition, a list of cards, or both

  /** @param {Draft} draft @param {AbortSignal} signal */
  constructor(draft, signal) {
    this.draft = draft;
    this.signal = signal;
  }

  /** @param {string} label @param {File[]} withFiles */
  drawButton(label, withFiles = []) {
    const accept = this.draft.box.endings.map((ending) => `.${ending}`).join();
    const input = el("input", { type: "file", hidden: true, accept });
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
    const { contents, ignored = [] } = this.#outcome;
    const said = `Check the cards, then save.${ignored.length ? ` Ignored columns: ${ignored.join(", ")}.` : ""}`;
    if (contents) this.draft.change(contents, said);
    else this.draft.draw();
  }

  drawOutcome() {
    const { error, wants, sheets } = this.#outcome ?? { sheets: [] };
    const choices = sheets.map((sheet) => button(sheet, () => this.#read(this.#files, sheet)));
    return [
      error && el("p", { class: "hint wrong", role: "alert" }, error),
      wants && [
        el("p", { class: "hint", role: "status" }, `This edition keeps its cards in ${wants}.`),
        buttons({}, this.drawButton("Upload that file too", this.#files)),
      ],
      sheets.length > 1 && buttons({ label: "Sheets" }, "Read the sheet:", choices),
    ];
  }
}
