// Tells a slip of the finger from a meant tap, and keeps the page still while a finger is on it.

import { identity } from "./dom.js";

const BOUNCE = 400; // milliseconds, within which a second tap may be a slip
const CONTROLS = "button, a, summary";

/** @type {{time: number, control: string, box: DOMRect} | null} */
let last = null;
let isTouched = false;
/** @type {(() => void) | null} */
let putOff = null;

/**
 * A quick second tap is a slip if its control has only just come under the finger. On the same control it is one too,
 * unless that says with `data-repeats` that it is meant to be tapped again and again.
 * @param {MouseEvent} event @param {HTMLElement} control
 */
function isSlip({ timeStamp, clientX: x, clientY: y }, control) {
  if (!last || timeStamp - last.time > BOUNCE) return false;
  if (identity(control) === last.control) return !("repeats" in control.dataset);
  return x > last.box.left && x < last.box.right && y > last.box.top && y < last.box.bottom;
}

/** @param {MouseEvent} event */
function screenClick(event) {
  const control = event.target instanceof Element && event.target.closest(CONTROLS);
  if (!(control instanceof HTMLElement)) return;
  if (isSlip(event, control)) {
    event.preventDefault();
    event.stopPropagation();
  } else last = { time: event.timeStamp, control: identity(control), box: control.getBoundingClientRect() };
}

function release() {
  const draw = putOff;
  [isTouched, putOff] = [false, null];
  draw?.();
}

/** A control that is replaced between a finger's down and up would get no click. @param {() => void} draw */
export function whenUntouched(draw) {
  putOff = isTouched ? draw : null;
  if (!isTouched) draw();
}

export function watchPresses() {
  let timer = 0;
  /** @param {number} milliseconds */
  const releaseIn = (milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(release, milliseconds);
  };
  const holdStill = () => {
    isTouched = true;
    releaseIn(2000);
  };
  addEventListener("pointerdown", holdStill, true);
  addEventListener("pointerup", () => releaseIn(100), true); // the click, if any, comes sooner
  addEventListener("pointercancel", release, true);
  addEventListener("click", screenClick, true);
  addEventListener("click", release);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}
