// Keeps one game in step with the server: taps, other devices' moves, advice, the tutor and the bots' pace.

import { Refusal, ask, sleep } from "./api.js";
import { notify, part, recall, remember, speak } from "./dom.js";

const PACE = { miss: 170, hit: 800, move: 1300, nothing: 100, poll: 1000 }; // milliseconds

export class Sitting {
  /** @type {Hint | null} */ hint = null;
  /** @type {Verdict | "thinking" | null} */ verdict = null;
  /** @type {Roll | null} */ roll = null; // the dice on show
  /** @type {number | null} */ picked = null; // the place in the row whose winner is being asked for
  /** @type {number | null} */ joining = null; // the seat whose cards are being entered
  /** @type {number | null} */ number = null; // the one number to show, where very many cards are left
  /** @type {number | null} */ total = null; // that won the picked card, where several could
  paused = false;
  #busy = false;
  #moment = new AbortController(); // ends with each change of the game

  /** @param {string} id @param {Game} game @param {AbortSignal} signal @param {(sitting: Sitting) => void} draw */
  constructor(id, game, signal, draw) {
    this.id = id;
    this.game = game;
    this.signal = signal;
    this.draw = () => draw(this);
    signal.addEventListener("abort", () => this.#moment.abort());
    this.roll = game.dice.at(-1) ?? null;
    this.#settle();
  }

  /** Against bots, hints begin hidden, since the tutor speaks afterwards. */
  get showsHints() {
    return recall(`hints ${this.game.onScreen}`, !this.game.onScreen);
  }

  get isChoosing() {
    return this.game.due === "steals" || this.game.due === "explodes";
  }

  get isHeldByTutor() {
    return this.verdict === "thinking" || this.verdict?.mistake;
  }

  toggleHints() {
    remember(`hints ${this.game.onScreen}`, !this.showsHints);
    this.#settle(false);
  }

  togglePause() {
    this.paused = !this.paused;
    this.#settle(false);
  }

  /** Leaves the tutor's remark. */
  carryOn() {
    this.#settle(false);
  }

  /** @param {Partial<Pick<Sitting, "picked" | "total" | "joining" | "number">>} change */
  set(change) {
    Object.assign(this, change).draw();
  }

  /** @param {string} kind @param {Partial<Move> & {total?: number}} move */
  async tap(kind, move = {}) {
    if (this.#busy) return;
    this.#busy = true;
    part("main").ariaBusy = "true";
    try {
      const body = { revision: this.game.revision, kind, ...move };
      const next = /** @type {Game} */ (await ask(`games/${this.id}`, this.signal, { body }));
      notify(next.stale && kind !== "go on" ? "The game had moved on, so that tap did not count." : "");
      await this.#present(next, kind === "go on");
    } finally {
      this.#busy = false;
      part("main").ariaBusy = "false";
    }
  }

  /** Follows what other devices do, until the screen is left. */
  async watch() {
    for (let failed = false; ;) {
      await sleep(PACE.poll, this.signal);
      const before = this.game;
      try {
        const next = await ask(`games/${this.id}?since=${before.ready && !failed ? before.revision : ""}`, this.signal);
        const isNews = !next.same && (next.revision !== before.revision || next.ready !== before.ready || failed);
        if (isNews && !this.#busy && this.game === before) await this.#present(next, false);
        if (failed) notify("");
        failed = false;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        notify(error.message);
        failed = true;
      }
    }
  }

  /** @param {Game} next @param {boolean} showsDice */
  async #present(next, showsDice) {
    this.#moment.abort();
    for (this.roll of showsDice ? next.dice : []) {
      this.draw();
      await sleep(this.roll.hit ? PACE.hit : PACE.miss, this.signal);
    }
    if (next.revision !== this.game.revision) {
      this.picked = this.total = this.number = null;
      speak(next.log.slice(this.game.log.length).join(" "));
    }
    this.roll = next.dice.at(-1) ?? (next.log.length < this.game.log.length ? null : this.roll);
    if (next.due !== this.game.due && (this.isChoosing || !next.onScreen)) scrollTo(0, 0);
    this.game = next;
    this.#settle();
  }

  /** Draws the game, and starts whatever follows by itself. */
  async #settle(tutors = true) {
    this.#moment.abort();
    const { signal } = (this.#moment = new AbortController());
    const game = this.game;
    this.hint = null;
    this.verdict = tutors && game.justChose && recall("tutor", true) ? "thinking" : null;
    this.draw();
    if (this.verdict) {
      const verdict = (this.verdict = /** @type {Verdict} */ (await ask(`games/${this.id}/verdict`, signal)));
      this.draw();
      speak(`${verdict.headline} ${verdict.margin}`);
      if (verdict.mistake) return part("main").querySelector(".hint")?.scrollIntoView({ block: "center" });
    }
    for (const effort of this.isChoosing && this.showsHints ? ["", "?sharp=1"] : []) {
      const hint = (this.hint = /** @type {Hint} */ (await ask(`games/${this.id}/hint${effort}`, signal)));
      this.draw();
      speak(`${hint.headline} ${hint.margin}`);
    }
    if (game.due === "go on" && !this.paused) {
      await sleep(game.dice.at(-1)?.hit === false ? PACE.nothing : PACE.move, signal);
      await this.tap("go on");
    }
  }
}
