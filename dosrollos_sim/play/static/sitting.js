// Keeps one game in step with the server: taps, other devices' moves, advice, the tutor and the bots' pace.
//
//   an answer comes ─▶ rolling ─▶ judging ─▶ warning ─▶ open
//
// Each phase is passed over unless it applies: dice were thrown, a person chose, that was a mistake. Only an open game
// asks for the next step, fetches hints or goes on by itself.

import { Refusal, ask, sleep } from "./api.js";
import { confirm } from "./dom.js";
import { outboxOf } from "./outbox.js";
import { whenUntouched } from "./presses.js";
import { notify, speak } from "./status.js";
import { recall, remember } from "./storage.js";

const PACE = { miss: 170, hit: 800, move: 1300, nothing: 100, poll: 1000 }; // milliseconds
/** @type {Picking} */
const NOTHING_PICKED = { place: null, total: null, number: null };

export class Sitting {
  /** @type {Phase} */ phase = { name: "open" };
  /** @type {Hint | null} */ hint = null;
  /** @type {Roll | null} */ roll = null; // the dice on show
  picking = NOTHING_PICKED;
  said = ""; // what the latest tap did, or the tutor's praise
  paused = false;
  #moment = new AbortController(); // ends with each change of the game

  /** @param {Visit} visit @param {Game} game @param {AbortSignal} signal @param {(sitting: Sitting) => void} draw */
  constructor({ id, mode, at }, game, signal, draw) {
    this.id = id;
    this.mode = mode;
    this.at = at;
    this.saved = game;
    this.signal = signal;
    this.draw = () => whenUntouched(() => signal.aborted || draw(this));
    this.outbox = outboxOf(id);
    this.outbox.onAnswer = (tap, answer) => signal.aborted || this.#answered(tap, answer);
    signal.addEventListener("abort", () => this.#moment.abort());
    this.roll = game.dice.at(-1) ?? null;
    this.#settle([], true);
  }

  /** Returns the game to draw: with the cards that are tapped but not yet saved, and not ahead of the dice. */
  get game() {
    return this.phase.name === "rolling" ? this.phase.before : this.outbox.taps.reduce(withCardLaid, this.saved);
  }

  /** Tells whether what the game asks for can be tapped, which it cannot once an unsaved tap has answered it. */
  get isAsking() {
    const isAnswered = this.outbox.taps.some(({ kind }) => kind !== "up" && kind !== "holds");
    return this.phase.name === "open" && this.mode !== "then" && !isAnswered;
  }

  /** Against bots, hints begin hidden, since the tutor speaks afterwards. */
  get showsHints() {
    return this.mode === "then" || recall(`hints ${this.saved.onScreen}`, !this.saved.onScreen);
  }

  get isMending() {
    return this.mode === "correct" || this.mode === "insert";
  }

  get isChoosing() {
    return this.game.moves.length > 0 && this.phase.name === "open";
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
    this.#settle([], false);
  }

  /** @param {Partial<Picking>} change */
  pick(change) {
    this.picking = { ...this.picking, ...change };
    this.draw();
  }

  /** @param {Tap} tap */
  tap(tap) {
    this.#moment.abort();
    if (tap.kind !== "go on") {
      [this.picking, this.said] = [NOTHING_PICKED, ""];
      notify("");
    }
    const place = this.isMending && { at: this.at, inserts: this.mode === "insert" };
    this.outbox.add({ ...tap, ...place }, this.saved.revision);
    if (this.isMending) location.replace(`#game/${this.id}`);
    this.draw();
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
      const isJudged = tutors && isSettled && this.at === null && this.saved.justChose && recall("tutor", true);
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
    const verdict = await ask("GET games/:id/verdict", signal, { id: this.id });
    speak(`${verdict.headline} ${verdict.margin}`);
    if (verdict.mistake) this.#enter({ name: "warning", verdict });
    else this.said = `${verdict.headline} ${verdict.margin}`;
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
    if (this.saved.due !== "go on" || this.paused || this.at !== null) return;
    await sleep(this.saved.dice.at(-1)?.hit === false ? PACE.nothing : PACE.move, signal);
    this.tap({ kind: "go on" });
  }
}

/** Shows a tapped card at once, so that the next can be tapped. @param {Game} game @param {Tap} tap @returns {Game} */
function withCardLaid(game, tap) {
  const gap = game.row.indexOf(null);
  const isLaid = tap.kind === "holds" || (tap.kind === "up" && gap >= 0);
  const card = isLaid && game.kinds.find(({ text }) => text === tap.card);
  if (!card) return game;
  const kinds = game.kinds.map((one) => (one === card ? { ...one, count: one.count - 1 } : one));
  if (tap.kind === "holds") {
    const players = game.players.map((one, seat) =>
      seat === tap.seat ? { ...one, cards: [card, ...one.cards], score: one.score + card.points } : one,
    );
    return { ...game, kinds, players };
  }
  const row = game.row.map((one, place) => (place === gap ? card : one));
  const isFull = !row.includes(null) || game.pile === 1;
  return { ...game, kinds, row, pile: game.pile - 1, due: !isFull ? "up" : game.hasAction ? "saving" : "wins" };
}
