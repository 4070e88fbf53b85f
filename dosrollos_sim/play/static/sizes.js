// The table size that puzzles and the crib sheet are for.

import { el } from "./dom.js";
import { recall, remember } from "./storage.js";

export function tableSize() {
  return recall("size", 4);
}

/** @param {About} about */
export function drawSizes(about) {
  const options = about.sizes.map((size) =>
    el("option", { value: size, selected: size === tableSize() }, `${size} players`),
  );
  const select = el("select", { "aria-label": "Table size" }, options);
  select.addEventListener("change", () => {
    remember("size", Number(select.value));
    dispatchEvent(new Event("hashchange"));
  });
  return select;
}
