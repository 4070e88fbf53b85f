// Shows taps that are not saved yet, so that the next can be made on a slow link.
//
// Only the server knows the rules. Where its view does not say what a tap leads to, nothing is open until it answers.

/** @param {Game} game @param {Tap} tap @returns {Game} */
export function afterUnsaved(game, tap) {
  if (tap.kind === "go on") return game;
  const log = game.log.map((entry) => ({ ...entry, taps: [] }));
  /** @type {Game} */
  const waiting = { ...game, ...undoAndRedo(game, tap), log, open: [], due: game.onScreen ? game.due : "saving" };
  if (game.correction) return waiting;
  if (tap.kind === "wins") return withWin(waiting, findOffer(game, tap));
  if (tap.kind === "put back" && tap.seat !== null) return withCardPutBack(waiting, game, tap);
  if (tap.kind === "holds" || tap.kind === "now holds") return withCardHeld(waiting, game, tap);
  return tap.kind === "up" ? withCardTurnedUp(waiting, game, tap) : waiting;
}

/** Returns the open tap that has all of these parts. @param {Game} game @param {Partial<Tap>} parts */
export function findOffer(game, parts) {
  const named = /** @type {(keyof Tap)[]} */ (["kind", "seat", "card", "total", "entry"]).filter((key) => key in parts);
  return game.open.find((offer) => named.every((key) => offer[key] === parts[key]) && !offer.more === !parts.more);
}

/** @param {Game} game @param {Tap} tap */
function undoAndRedo({ undos, redos, correction, onScreen }, { kind }) {
  if (kind === "undo") return { undos: undos - 1, redos: onScreen ? 0 : redos + 1 };
  if (kind === "redo") return { undos: undos + 1, redos: redos - 1 };
  return { undos: correction ? 0 : undos + Number(kind !== "skip"), redos: 0 };
}

/** @param {Game} waiting @param {Tap | undefined} offer @returns {Game} */
function withWin(waiting, offer) {
  if (!offer?.then) return waiting;
  const { empty, winsNext } = offer.then;
  const row = waiting.row.map((card, place) => (empty.includes(place) ? null : card));
  const left = waiting.kinds.filter(({ count }) => count > 0);
  const open = left.map(({ text }) => /** @type {Tap} */ ({ kind: "up", card: text }));
  return { ...waiting, row, winsNext, fillsTheRow: true, open, due: "up", isBeingLaid: false };
}

/** Returns the game with one card fewer in the pile, and that card. @param {Game} waiting @param {Game} game @param {Tap} tap */
function drawn(waiting, game, tap) {
  const card = /** @type {Left} */ (game.kinds.find(({ text }) => text === tap.card));
  const kinds = game.kinds.map((one) => (one === card ? { ...one, count: one.count - 1 } : one));
  const open = game.open.filter((offer) => offer.card !== card.text || offer.kind === "put back" || card.count > 1);
  return { card, next: { ...waiting, kinds, open, pile: game.pile - 1, due: game.due } };
}

/** @param {Game} waiting @param {Game} game @param {Tap} tap @returns {Game} */
function withCardHeld(waiting, game, tap) {
  const { card, next } = drawn(waiting, game, tap);
  const players = game.players.map((one, seat) =>
    seat === tap.seat
      ? { ...one, cards: [card, ...one.cards], score: one.score + card.points, room: one.room - card.points }
      : one,
  );
  const points = new Map(game.kinds.map((one) => [one.text, one.points]));
  const fits = (/** @type {Tap} */ offer) =>
    offer.kind !== tap.kind || (points.get(offer.card ?? "") ?? 0) <= players[offer.seat ?? 0].room;
  return { ...next, players, open: next.open.filter((offer) => fits(offer) && offer.kind !== "wins") };
}

/** @param {Game} waiting @param {Game} game @param {Tap} tap @returns {Game} */
function withCardPutBack(waiting, game, tap) {
  const players = game.players.map((one, seat) => {
    const place = seat === tap.seat ? one.cards.findIndex(({ text }) => text === tap.card) : -1;
    return { ...one, cards: one.cards.filter((_, n) => n !== place) };
  });
  const open = game.open.filter(({ kind, entry }) => kind === "put back" && entry !== tap.entry);
  return { ...waiting, players, open };
}

/** @param {Game} waiting @param {Game} game @param {Tap} tap @returns {Game} */
function withCardTurnedUp(waiting, game, tap) {
  const { card, next } = drawn(waiting, game, tap);
  const row = game.row.map((one, place) => (place === game.row.indexOf(null) ? card : one));
  const others = next.open.filter(({ kind }) => kind !== "up" && kind !== "cancel win");
  if (row.includes(null) && game.fillsTheRow) return { ...next, row };
  if (!game.winsNext || row.includes(null)) return { ...next, row, open: others, due: "saving" };
  const totals = new Set(row.flatMap((one) => one?.totals ?? []));
  const wins = game.players.flatMap((_, seat) =>
    [...totals].map((total) => /** @type {Tap} */ ({ kind: "wins", seat, total })),
  );
  return { ...next, row, open: [...others, ...wins], due: "wins" };
}
