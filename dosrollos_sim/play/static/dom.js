// Builds the page. Text always goes in as text.

const DOUBLE_PRESS = 400; // milliseconds; a key's click does not count its repeats, as a tap's does
let lastKeyPress = -Infinity;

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

/**
 * The second half of a double tap is ignored, as another button may lie under the finger by then.
 * A button that is meant to be tapped again and again says so with `data-repeats`.
 * @param {Child} label @param {() => unknown} act @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, label);
  node.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  node.addEventListener("click", (event) => {
    const isAgain = event.detail > 1 || (!event.detail && event.timeStamp - lastKeyPress < DOUBLE_PRESS);
    if (!event.detail) lastKeyPress = event.timeStamp;
    if (!isAgain || attributes["data-repeats"]) act();
  });
  return node;
}

/** @param {string} title @param {Child[]} children */
export function folded(title, ...children) {
  return el("details", {}, el("summary", {}, title), children);
}

/** @param {string[]} headings @param {string[][]} rows */
export function grid(headings, rows) {
  const head = el(
    "tr",
    {},
    headings.map((words) => el("th", { scope: "col" }, words)),
  );
  return el(
    "div",
    { class: "sideways" },
    el(
      "table",
      {},
      head,
      rows.map((row) =>
        el(
          "tr",
          {},
          row.map((words) => el("td", {}, words)),
        ),
      ),
    ),
  );
}

/** @param {string} selector */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {Element} node */
function identity(node) {
  return `${node.tagName} ${node.getAttribute("aria-label") ?? node.textContent}`;
}

/**
 * Replaces what a part of the page holds. Open folds stay open, and the keyboard keeps its place or goes to the heading.
 * @param {HTMLElement} place @param {Child[]} children
 */
export function fill(place, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused && place.contains(focused);
  const opened = [...place.querySelectorAll("details[open] > summary")].map(identity);
  place.replaceChildren(...flat(children));
  for (const summary of place.querySelectorAll("summary")) {
    if (opened.includes(identity(summary))) summary.parentElement?.setAttribute("open", "");
  }
  if (hadFocus) {
    const controls = /** @type {HTMLElement[]} */ ([...place.querySelectorAll("button, a, input, select, summary")]);
    const same = controls.find((node) => identity(node) === identity(focused));
    (same ?? /** @type {HTMLElement?} */ (place.querySelector("[tabindex]")))?.focus({ preventScroll: true });
  }
}

/** Shows a screen of text and forms. @param {string} title @param {Child[]} children */
export function screen(title, ...children) {
  document.title = `${title} · Dos Rollos`;
  fill(part("main"), el("div", { class: "narrow" }, el("h1", { tabindex: -1 }, title), children));
}

/** Says which cards and rules a screen is about, unless they are the user's own box and the usual rules. @param {Conditions} game */
export function showConditions(game) {
  const standIn = game.standIn && ["These cards are a stand-in. ", el("a", { href: "#box" }, "Enter your box"), ". "];
  fill(
    part("#conditions"),
    standIn,
    game.rules.length > 0 && `Rules: ${game.rules.join("; ")}.`,
    game.trouble && ` Your box cannot be read: ${game.trouble}`,
  );
  part("#conditions").hidden = !part("#conditions").hasChildNodes();
}

let noticeTimer = 0;

/** @param {string} words */
export function notify(words) {
  Object.assign(part("#notice"), { textContent: words, hidden: !words });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (part("#notice").hidden = true), 4000 + 60 * words.length);
}

/** Has a screen reader say something. @param {string} words */
export function speak(words) {
  part("#spoken").textContent = words;
}

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** Returns a setting of this device. @template T @param {string} name @param {T} otherwise @returns {T} */
export function recall(name, otherwise) {
  return JSON.parse(localStorage.getItem(name) ?? "null") ?? otherwise;
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  localStorage.setItem(name, JSON.stringify(value));
}
