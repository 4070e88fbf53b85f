// The review of one game.

import { GETTING_READY, ask } from "./api.js";
import { shortNames } from "./board.js";
import { showConditions } from "./conditions.js";
import { buttons, el, folded, grid, link, percent, screen, svg } from "./dom.js";
import { outboxOf } from "./outbox.js";

const PLOT = { left: 34, right: 270, top: 16, bottom: 196, width: 360, height: 222, line: 12 };
const DASHES = ["", "7 3", "2 3", "9 3 2 3", "12 4", "4 4", "1 5", "6 2 1 2 1 2"];

/** Each line has its own dashes and ends in its name, so none is told by colour alone. @param {Review} review */
function drawGraph({ names, chances, turning_points: turns }) {
  const steps = Math.max(1, chances.at(-1)?.step ?? 0);
  const x = (/** @type {number} */ step) => PLOT.left + ((PLOT.right - PLOT.left) * step) / steps;
  const y = (/** @type {number} */ chance) => PLOT.bottom - (PLOT.bottom - PLOT.top) * chance;
  const rules = [0, 0.25, 0.5, 0.75, 1].map((level) => [
    svg("path", { d: `M${PLOT.left} ${y(level)}H${PLOT.right}`, stroke: "var(--line)", "stroke-width": 0.6 }),
    svg("text", { x: PLOT.left - 4, y: y(level) + 4, "text-anchor": "end" }, percent(level)),
  ]);
  const marks = turns.map(({ step }, n) => [
    svg("path", { d: `M${x(step)} ${PLOT.top}V${PLOT.bottom}`, stroke: "var(--soft)", "stroke-width": 0.6 }),
    svg("text", { x: x(step), y: PLOT.top - 4, "text-anchor": "middle" }, `${n + 1}`),
  ]);
  const players = names.map((name, seat) => ({ name, seat, points: chances.filter((point) => point.player === name) }));
  const endOf = (/** @type {typeof players[0]} */ { points }) => y(points.at(-1)?.chance ?? 0);
  let below = Infinity; // names are stacked from the bottom, so that none hides another
  const lines = players
    .sort((a, b) => endOf(b) - endOf(a))
    .map((player) => {
      const pen = {
        fill: "none",
        stroke: `var(--seat-${player.seat})`,
        "stroke-width": 2,
        "stroke-dasharray": DASHES[player.seat],
      };
      below = Math.min(endOf(player), below - PLOT.line);
      return [
        svg("polyline", {
          points: player.points.map((point) => `${x(point.step)},${y(point.chance)}`).join(" "),
          ...pen,
        }),
        svg("path", { d: `M${PLOT.right + 4} ${below}h16`, ...pen }),
        svg("text", { x: PLOT.right + 23, y: below + 4 }, shortNames(names)[player.seat]),
      ];
    });
  const axis = svg(
    "text",
    { x: x(steps / 2), y: PLOT.height - 8, "text-anchor": "middle" },
    "from the start to the latest step",
  );
  const frame = {
    class: "graph",
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
    role: "img",
    "aria-label": "Each player's chance through the game",
  };
  return svg("svg", frame, rules, marks, lines, axis);
}

/** @param {number} change */
function signed(change) {
  const size = Math.abs(100 * change).toFixed(Math.abs(change) < 0.05 ? 1 : 0);
  return Number(size) === 0 ? "0" : `${change > 0 ? "+" : "−"}${size}`;
}

/** @param {AbortSignal} signal @param {string} id */
export async function showReview(signal, id) {
  /** @param {string} words */
  const wait = (words) => screen("Review", el("p", { role: "status" }, words));
  wait("Going through the game…");
  await outboxOf(id).emptied;
  const review = await ask("GET games/:id/review", signal, { id, whileWaiting: () => wait(GETTING_READY) });
  showConditions(review);
  const turns = review.turning_points.map(({ what, player, before, after }) =>
    el("li", {}, `${what} ${player}: from ${percent(before)} to ${percent(after)}.`),
  );
  const choices = review.choices.map(({ entry, player, picked, mistake }) =>
    el("li", {}, link(`${player}: ${picked}${mistake ? ", a mistake" : ""}`, `#then/${id}/${entry}`)),
  );
  const mistakes = review.choices
    .filter((choice) => choice.mistake)
    .map(({ entry, player, picked, best, words, cost, why }) =>
      el(
        "div",
        { class: "panel" },
        el("p", {}, el("b", {}, player), ` chose to ${picked}, which cost about ${words}.`),
        el("p", {}, `Better: ${best}. ${why}`),
        buttons({}, link("See the table then", `#then/${id}/${entry}`)),
        folded("The figure", `It cost ${cost}.`),
      ),
    );
  const luck = review.luck.map((one) => [
    one.player,
    percent(one.start),
    ...[one.own_choices, one.others_choices, one.luck].map(signed),
    percent(one.result),
  ]);
  const steps = review.chances.map((point) => [
    point.what,
    point.player,
    `${percent(point.chance)} (${percent(point.chance_low)} to ${percent(point.chance_high)})`,
  ]);
  screen(
    "Review",
    el(
      "div",
      { class: "hint" },
      review.finding.map((words, n) => el("p", {}, n ? words : el("b", {}, words))),
    ),
    el("h2", {}, "The chances to win"),
    drawGraph(review),
    folded("As a table, with 95% intervals", grid(["After", "Player", "Chance"], steps)),
    el("h2", {}, "Turning points"),
    turns.length ? el("ol", {}, turns) : el("p", {}, "None so far."),
    el("h2", {}, "Mistakes"),
    mistakes.length ? mistakes : el("p", {}, "No move was clearly worse than another."),
    choices.length > 0 && [el("h2", {}, "Every choice"), el("ol", { class: "log" }, choices)],
    el("h2", {}, "Luck against skill"),
    el("p", { class: "soft" }, "How each chance got from the start to the end, in percentage points."),
    grid(["Player", "Start", "Own mistakes", "Others' mistakes", "Luck", "End"], luck),
    buttons({}, link("Back to the game", `#game/${id}`)),
  );
}
