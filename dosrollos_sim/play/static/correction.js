// What an open correction asks, and what a past position offers. Each stands at the top of the game's screen.

import { ask } from "./api.js";
import { drawSaid } from "./board.js";
import { button, buttons } from "./dom.js";

/** @import { Sitting } from "./sitting.js" */

/** @param {Sitting} sitting */
export function drawCorrection(sitting) {
  const { correction } = sitting.game;
  if (!correction) return null;
  const choices = [
    sitting.buttonFor("Leave it out", { kind: "leave out" }),
    sitting.buttonFor("End the game's entries here", { kind: "leave all out" }),
  ];
  return drawSaid(
    correction,
    { class: "hint correction", role: "status" },
    choices.some(Boolean) && buttons({}, choices),
  );
}

/** @param {Sitting} sitting */
export function drawPast({ game, id, at, signal, token }) {
  if (!game.past) return null;
  // With one token for this screen, a second tap gets the game that the first made.
  const playOn = async () => {
    const branch = await ask("POST games/:id/branch", signal, { id, query: { at }, body: { id: token } });
    location.hash = `#game/${branch.id}`;
  };
  const said = { headline: "", margin: `What came next: ${game.past.next}`, why: "" };
  return drawSaid(said, {}, buttons({ wide: true }, button(game.past.playOn, playOn, { class: "main" })));
}
