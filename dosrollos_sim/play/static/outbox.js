// Sends one game's taps in the order in which they were made, each until it is answered, whatever screen is shown.

import { Refusal, UNTIL_DONE, ask, newId } from "./api.js";
import { notify, showTrouble } from "./status.js";
import { recall, remember } from "./storage.js";

const SLOW = 700; // milliseconds, after which a tap is shown as unsent

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** @param {string} game */
export function outboxOf(game) {
  const outbox = outboxes.get(game) ?? new Outbox(game);
  outboxes.set(game, outbox);
  return outbox;
}

/** Sends what an earlier visit left unsent, and waits until every tap is answered. */
export function sendLeftovers() {
  return Promise.all(Object.keys(unsent()).map((game) => outboxOf(game).emptied));
}

function unsent() {
  return recall("unsent", /** @type {Record<string, {revision: string, taps: Queued[]}>} */ ({}));
}

export class Outbox {
  /** @type {Queued[]} */ taps = [];
  /** @type {(tap: Tap, answer: Tapped | null) => void} */ onAnswer = () => {}; // null stands for a refusal
  emptied = Promise.resolve();
  #revision = ""; // of the game that the first tap is meant for
  #isSlow = false;

  /** @param {string} game */
  constructor(game) {
    this.game = game;
    const left = unsent()[game];
    for (const tap of left?.taps ?? []) this.add(tap, left.revision);
  }

  /** @param {Tap} tap @param {string} revision of the game on the screen */
  add(tap, revision) {
    if (this.taps.push({ id: newId(), ...tap }) === 1) {
      this.#revision = revision;
      this.emptied = this.#send();
    }
    this.#keep();
  }

  #keep() {
    const all = unsent();
    if (this.taps.length) all[this.game] = { revision: this.#revision, taps: this.taps };
    else delete all[this.game];
    remember("unsent", all);
    const count = this.#isSlow ? this.taps.filter(isAPersons).length : 0;
    showTrouble(this, count ? `${count} ${count === 1 ? "tap is" : "taps are"} not saved yet.` : "");
  }

  async #send() {
    const timer = setTimeout(() => {
      this.#isSlow = true;
      this.#keep();
    }, SLOW);
    while (this.taps.length) {
      const answer = await this.#answerTo(this.taps[0]);
      // Later taps were meant for the game that this one should have made.
      const done = this.taps.splice(0, answer?.outcome === "counted" ? 1 : Infinity);
      const unheard = { stale: done, overtaken: done.slice(1), counted: [], unsure: [] }[answer?.outcome ?? "counted"];
      const lost = unheard.filter(isAPersons).length;
      if (lost) notify(`The game had moved on elsewhere, so ${lost > 1 ? `${lost} taps` : "that tap"} did not count.`);
      this.#revision = answer?.game?.revision ?? this.#revision;
      const isLast = !this.taps.length;
      this.#isSlow &&= !isLast;
      this.#keep();
      this.onAnswer(done[0], answer);
      if (isLast) break; // a tap that the answer led to is being sent already
    }
    clearTimeout(timer);
  }

  /** @param {Queued} tap */
  async #answerTo(tap) {
    try {
      return await ask("POST games/:id", UNTIL_DONE, { id: this.game, body: { ...tap, revision: this.#revision } });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(error.message);
      return null;
    }
  }
}

/** @param {Tap} tap */
function isAPersons(tap) {
  return tap.kind !== "go on";
}
