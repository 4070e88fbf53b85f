// Names the players of a new game.

import { ask, newId } from "./api.js";
import { button, buttons, el, screen } from "./dom.js";
import { recall, remember } from "./storage.js";

const TITLES = { follow: "Follow a real game", midway: "Join a game midway", bots: "Play against bots" };

const BOT_NAMES = ["Beep", "Chip", "Gizmo", "Pixel", "Rivet", "Servo", "Widget", "Zippy"];

/** @param {AbortSignal} signal @param {About} about @param {keyof TITLES} job */
export function showSeating(signal, about, job) {
  const onScreen = job === "bots";
  const setting = `players ${onScreen}`;
  /** @param {number} seat */
  const newPlayer = (seat) => ({ name: "", strength: onScreen && seat > 0 ? about.strengths[1] : "" });
  const players = recall(setting, [0, 1, 2, 3].map(newPlayer));
  let isStarting = false;

  /** @param {number} seat */
  function usualName(seat) {
    if (players[seat].strength) return BOT_NAMES[seat];
    return onScreen && players.filter((one) => !one.strength).length === 1 ? "You" : `Player ${seat + 1}`;
  }

  async function start() {
    if (isStarting) return;
    isStarting = true;
    remember(setting, players);
    const named = players.map(({ name, strength }, seat) => ({ name: name.trim() || usualName(seat), strength }));
    const asked = ask("POST games", signal, { body: { id: newId(), players: named, on_screen: onScreen } });
    const { id } = await asked.finally(() => (isStarting = false));
    location.replace(`#${job === "midway" ? "join" : "game"}/${id}`);
  }

  /** @param {{name: string, strength: string}} player @param {number} seat */
  function drawSeat(player, seat) {
    const label = `Name of player ${seat + 1}`;
    const name = el("input", {
      value: player.name,
      placeholder: usualName(seat),
      maxlength: about.maxName,
      "aria-label": label,
      enterkeyhint: "next",
    });
    name.addEventListener("input", () => (player.name = name.value));
    name.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      /** @type {HTMLElement} */ (document.querySelectorAll("main input, main .main")[seat + 1]).focus();
    });
    const options = ["", ...about.strengths].map((value) =>
      el("option", { value, selected: value === player.strength }, value ? `Bot: ${value}` : "Person"),
    );
    const kind = el("select", { "aria-label": `Who plays seat ${seat + 1}` }, options);
    kind.addEventListener("change", () => change(() => (player.strength = kind.value)));
    const canGo = players.length > about.sizes[0];
    const remove = button("✕", () => change(() => players.splice(seat, 1)), {
      "aria-label": `Remove player ${seat + 1}`,
      disabled: !canGo,
    });
    return el("div", { class: "entry" }, name, onScreen && kind, remove);
  }

  /** @param {() => unknown} edit */
  function change(edit) {
    edit();
    const isFull = !about.sizes.includes(players.length + 1);
    const add = button("Add a player", () => change(() => players.push(newPlayer(players.length))), {
      disabled: isFull,
    });
    screen(
      TITLES[job],
      el(
        "p",
        {},
        "Name the players in the order in which they roll.",
        onScreen && " Several people can share this device.",
      ),
      el("div", { class: "seating" }, players.map(drawSeat)),
      buttons({ wide: true }, add, button("Start", start, { class: "main" })),
      about.runsOut.includes(players.length) &&
        el("p", { class: "hint" }, `With ${players.length} players, these cards can run out before anyone wins.`),
    );
  }
  change(() => {});
}
