// Keeps one game in step with the server: taps, other devices' moves, advice, the tutor and the bots' pace.
//
//   an answer comes ─▶ rolling ─▶ judging ─▶ warning ─▶ open
//
// Each phase is passed over unless it applies: dice were thrown, a person chose, that was a mistake. Only an open game
// asks for the next step, fetches hints or goes on by itself.

import { Refusal, ask, newId, sleep } from "./api.js";
import { button, confirm } from "./dom.js";
import { outboxOf } from "./outbox.js";
import { whenUntouched } from "./presses.js";
import { afterUnsaved, findOffer } from "./preview.js";
import { notify, speak } from "./status.js";
import { recall, remember } from "./storage.js";

const PACE = { miss: 170, hit: 800, move: 1300, nothing: 100, poll: 1000 }; // milliseconds
const MOST_JUDGED = 500;
const isASkip = (/** @type {Tap} */ { kind }) => kind === "skip";
/** @type {Picking} */
const NOTHING_PICKED = { place: null, total: null, number: null };

export class Sitting {
  /** @type {Phase} */ phase = { name: "open" };
  /** @type {Hint | null} */ hint = null;
  /** @type {Roll | null} */ roll = null; // the dice on show
  picking = NOTHING_PICKED;
  /** @type {number | null | undefined} */ holder; // whose cards are being laid, once that is chosen; null for the row
  said = ""; // what the latest tap did
  praise = ""; // the tutor's, which stays until the person's next tap
  token = newId();
  /** @type {Game} */ #drawn;
  paused = false;
  #moment = new AbortController(); // ends with each change of the game

  /** @param {Visit} visit @param {Game} game @param {AbortSignal} signal @param {(sitting: Sitting) => void} draw */
  constructor({ id, mode, at }, game, signal, draw) {
    this.id = id;
    this.mode = mode;
    this.at = at;
    this.saved = this.#drawn = game;
    this.signal = signal;
    this.draw = () =>
      whenUntouched(() => {
        this.#drawn = this.game;
        if (!signal.aborted) draw(this);
      });
    this.outbox = outboxOf(id);
    this.outbox.onAnswer = (tap, answer) => signal.aborted || this.#answered(tap, answer);
    signal.addEventListener("abort", () => this.#moment.abort());
    this.roll = game.dice.at(-1) ?? null;
    this.#settle([], true);
  }

  /** Returns the game to draw: with the taps that are not saved yet, and not ahead of the dice. */
  get game() {
    if (this.phase.name === "rolling") return { ...this.phase.before, open: this.saved.open.filter(isASkip) };
    const game = this.outbox.taps.reduce(afterUnsaved, this.saved);
    return this.phase.name === "open" ? game : { ...game, open: [] };
  }

  /** Returns what makes this tap, if the server has it open. @param {Partial<Tap>} parts */
  offer(parts) {
    const found = findOffer(this.#drawn, parts);
    return found && (() => this.tap({ ...found, then: undefined }));
  }

  /** Returns nothing unless the tap is open. @param {string} label @param {Partial<Tap>} parts @param {Attributes} attributes */
  buttonFor(label, parts, attributes = {}) {
    const tap = this.offer(parts);
    return tap && button(label, tap, attributes);
  }

  /** Against bots, hints begin hidden, since the tutor speaks afterwards. */
  get showsHints() {
    if (this.saved.correction) return false; // the question is what happened, not what is best
    return this.mode === "then" || recall(`hints ${this.saved.onScreen}`, !this.saved.onScreen);
  }

  /** Tells whether a person is to choose, or was in a past position. */
  get isChoosing() {
    return this.saved.moves.length > 0 && this.game.moves.length > 0 && this.phase.name === "open";
  }

  toggleHints() {
    remember(`hints ${this.saved.onScreen}`, !this.showsHints);
    if (this.phase.name === "open") this.carryOn();
    else this.draw();
  }

  togglePause() {
    this.paused = !this.paused;
    this.carryOn();
  }

  /** Leaves the tutor's remark. */
  carryOn() {
    if (this.phase.name === "warning" || this.phase.name === "judging") this.#noteJudged();
    this.#settle([], false);
  }

  /** @param {Partial<Picking>} change */
  pick(change) {
    this.picking = { ...this.picking, ...change };
    this.draw();
  }

  /** @param {number | null} seat or null for the row */
  showCardsOf(seat) {
    this.holder = seat;
    this.draw();
  }

  /** @param {Tap} tap */
  tap(tap) {
    this.#moment.abort();
    if (this.phase.name === "warning") this.#noteJudged();
    if (tap.kind !== "go on") {
      [this.picking, this.said, this.praise] = [NOTHING_PICKED, "", ""];
      notify("");
    }
    this.outbox.add(tap, this.saved.revision);
    this.draw();
  }

  /** The tutor speaks once about each move, also across an Undo or a reload. */
  #noteJudged() {
    remember("judged", [...recall("judged", /** @type {string[]} */ ([])), this.#toJudge].slice(-MOST_JUDGED));
  }

  get #toJudge() {
    return `${this.id} ${this.saved.toJudge}`;
  }

  /** Follows what other devices do, until the screen is left. */
  async watch() {
    while (this.at === null || !this.saved.ready) {
      await sleep(PACE.poll, this.signal);
      const before = this.saved;
      const query = { since: before.ready ? before.revision : null, at: this.at };
      const next = await ask("GET games/:id", this.signal, { id: this.id, query });
      if ("same" in next || this.saved !== before || this.outbox.taps.length) continue;
      if (next.revision !== before.revision) {
        [this.picking, this.said] = [NOTHING_PICKED, ""];
        this.#present(next, false);
      } else if (next.ready) {
        this.saved = next;
        this.draw();
      }
    }
  }

  /** @param {Tap} tap @param {Tapped | null} answer */
  async #answered(tap, answer) {
    if (answer?.outcome === "unsure" && (await confirm(answer.said, "Undo it all", "Leave it")))
      return this.tap({ kind: "undo", sure: true });
    if (!answer?.game) return this.carryOn();
    this.said = answer.said;
    this.#present(answer.game, tap.kind === "go on" && !this.outbox.taps.length);
  }

  /** @param {Game} next @param {boolean} showsDice */
  #present(next, showsDice) {
    const before = this.saved;
    const news = next.log.slice(before.log.length).map((entry) => entry.words);
    speak(this.said || news.join(" "));
    if (next.moves.length > 0 !== before.moves.length > 0) scrollTo(0, 0);
    if (next.correction?.headline !== before.correction?.headline) {
      this.holder = undefined;
      scrollTo(0, 0);
    }
    this.saved = next;
    this.phase = showsDice ? { name: "rolling", before } : { name: "open" };
    if (!showsDice) this.roll = next.dice.at(-1) ?? (news.length ? this.roll : null);
    this.#settle(showsDice ? next.dice : [], true);
  }

  /** Goes through the phases, until the game changes. @param {Roll[]} dice @param {boolean} tutors */
  async #settle(dice, tutors) {
    this.#moment.abort();
    const { signal } = (this.#moment = new AbortController());
    this.hint = null;
    try {
      for (this.roll of dice) {
        this.draw();
        await sleep(this.roll.hit ? PACE.hit : PACE.miss, signal);
      }
      const isSettled = !this.outbox.taps.length;
      const isNew = this.saved.toJudge && !recall("judged", /** @type {string[]} */ ([])).includes(this.#toJudge);
      const isJudged = tutors && isSettled && isNew && recall("tutor", true);
      if (isJudged && (await this.#warns(signal))) return;
      this.#enter({ name: "open" });
      if (isSettled) await (this.isChoosing ? this.#advise(signal) : this.#goOn(signal));
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal)) throw error;
      this.#enter({ name: "open" }); // another device has moved on, which the next poll shows
    }
  }

  /** @param {Phase} phase */
  #enter(phase) {
    this.phase = phase;
    this.draw();
  }

  /** @param {AbortSignal} signal */
  async #warns(signal) {
    this.#enter({ name: "judging" });
    const verdict = await ask("GET games/:id/verdict", signal, { id: this.id, query: { entry: this.saved.toJudge } });
    speak(`${verdict.headline} ${verdict.margin}`);
    if (verdict.mistake) this.#enter({ name: "warning", verdict });
    else {
      this.praise = `${verdict.headline} ${verdict.margin}`;
      this.#noteJudged();
    }
    return verdict.mistake;
  }

  /** @param {AbortSignal} signal */
  async #advise(signal) {
    for (const sharp of this.showsHints ? [null, 1] : []) {
      this.hint = await ask("GET games/:id/hint", signal, { id: this.id, query: { sharp, at: this.at } });
      this.draw();
      speak(`${this.hint.headline} ${this.hint.margin}`);
    }
  }

  /** @param {AbortSignal} signal */
  async #goOn(signal) {
    if (this.saved.due !== "go on" || this.paused) return;
    await sleep(this.saved.dice.at(-1)?.hit === false ? PACE.nothing : PACE.move, signal);
    this.tap({ kind: "go on" });
  }
}
