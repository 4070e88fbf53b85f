// Builds the page. Text always goes in as text.

/** @param {Child[]} children @returns {(Node | string)[]} */
function flat(children) {
  return children.flatMap((child) => (Array.isArray(child) ? flat(child) : child ? [child] : []));
}

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {Child[]} children */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    const isFlag = typeof value === "boolean" && !name.startsWith("aria-");
    if (value !== null && value !== undefined && (value || !isFlag))
      node.setAttribute(name, isFlag ? "" : String(value));
  }
  node.append(...flat(children));
  return node;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Child} label @param {() => unknown} act @param {Attributes} attributes */
export function button(label, act, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", () => act());
  return node;
}

/** @param {string} label @param {string} href */
export function link(label, href, isMain = false) {
  return el("a", { class: isMain ? "button main" : "button", href }, label);
}

/** @param {{wide?: boolean, label?: string}} how @param {Child[]} children */
export function buttons({ wide, label }, ...children) {
  const group = label && { role: "group", "aria-label": label };
  return el("div", { class: wide ? "buttons wide" : "buttons", ...group }, children);
}

/**
 * Asks in a dialog. Returns the answer that was tapped, or nothing if the dialog was closed otherwise.
 * @param {string} question @param {string[]} answers @param {Child[]} more @returns {Promise<string>}
 */
export function choose(question, answers, ...more) {
  /** @type {HTMLElement[]} */
  const choices = answers.map((answer) => button(answer, () => dialog.close(answer)));
  const dialog = el(
    "dialog",
    { "aria-label": question },
    el("p", {}, question),
    more,
    buttons({ wide: true }, choices),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}

/** @param {string} question @param {string} yes @param {string} no */
export async function confirm(question, yes, no) {
  return (await choose(question, [no, yes])) === yes;
}

/** @param {string} title @param {Child[]} children */
export function folded(title, ...children) {
  return el("details", {}, el("summary", {}, title), children);
}

/** On a narrow screen, a row of many cells becomes a list, each under its heading. @param {string[]} headings @param {string[][]} rows */
export function grid(headings, rows) {
  const head = headings.map((words) => el("th", { scope: "col" }, words));
  const body = rows.map((row) => row.map((words, n) => el("td", { "data-heading": headings[n] }, words)));
  const lines = [head, ...body].map((cells) => el("tr", {}, cells));
  return el("table", { class: headings.length > 3 ? "stacking" : null }, lines);
}

/** @param {string} selector */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** Returns what stays the same about a control when it is drawn again. @param {Element} node */
export function identity(node) {
  return `${node.tagName} ${node.getAttribute("aria-label") ?? node.textContent}`;
}

/**
 * Replaces what a part of the page holds. Open folds stay open, and the keyboard keeps its place or goes to the heading.
 * @param {HTMLElement} place @param {Child[]} children
 */
export function fill(place, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused && (place.contains(focused) || (focused === document.body && place.tagName === "MAIN"));
  const opened = [...place.querySelectorAll("details[open] > summary")].map(identity);
  place.replaceChildren(...flat(children));
  for (const summary of place.querySelectorAll("summary")) {
    if (opened.includes(identity(summary))) summary.parentElement?.setAttribute("open", "");
  }
  if (hadFocus) {
    const controls = /** @type {HTMLElement[]} */ ([...place.querySelectorAll(":enabled, a, summary, .warning")]);
    const same = controls.find((node) => identity(node) === identity(focused));
    (same ?? /** @type {HTMLElement?} */ (place.querySelector("[tabindex]")))?.focus({ preventScroll: true });
  }
}

/** Shows a screen of text and forms. @param {string} title @param {Child[]} children */
export function screen(title, ...children) {
  document.title = `${title} · Dos Rollos`;
  fill(part("main"), el("div", { class: "narrow" }, el("h1", { tabindex: -1 }, title), children));
}

/** @param {string} time */
export function dated(time) {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}
