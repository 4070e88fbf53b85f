// Talks to the server. A request that fails is sent again until it is answered, so each must be safe to repeat.

import { showTrouble } from "./status.js";

export const GETTING_READY = "Getting ready. The first time, this takes some ten seconds.";
const NO_ANSWER = "The table does not answer. Is dosrollos play still running? Trying again…";
const MOST_FAULTS = 4; // of the server itself, after which a request is given up, so that it holds up no others
const WAIT = { first: 150, longest: 3000, forATap: 3000, forAnAnswer: 20000 }; // milliseconds

/** Is shown to the user as it is. */
export class Refusal extends Error {}

/** The signal of a request that must outlive its screen. */
export const UNTIL_DONE = new AbortController().signal;

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** Returns an id by which the server knows a request that comes again. */
export function newId() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** Returns null if no whole answer came in time. @param {string} address @param {RequestInit} how @param {number} patience */
async function tryOnce(address, how, patience) {
  const attempt = new AbortController();
  const giveUp = () => attempt.abort();
  const timer = setTimeout(giveUp, patience);
  how.signal?.addEventListener("abort", giveUp);
  try {
    const response = await fetch(address, { ...how, signal: attempt.signal });
    if (response.status === 413) return { status: 413, answer: { error: "That is far too large for a box." } };
    return { status: response.status, answer: await response.json() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
    how.signal?.removeEventListener("abort", giveUp);
  }
}

/**
 * While the server is still compiling, it calls `whileWaiting` and asks again.
 * @template {keyof Routes} R @param {R} route @param {AbortSignal} signal @param {Asking<R>} options
 * @returns {Promise<Routes[R]["answer"]>}
 */
export async function ask(route, signal, { id = "", query, body, whileWaiting } = {}) {
  const [method, path] = route.split(" ");
  const given = Object.entries(query ?? {}).flatMap(([key, value]) => (value === null ? [] : [[key, `${value}`]]));
  const address = `api/${path.replace(":id", id)}?${new URLSearchParams(given)}`;
  const isFile = body instanceof Blob;
  const how = {
    method,
    signal,
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  };
  const patience = route === "POST games/:id" ? WAIT.forATap : WAIT.forAnAnswer;
  try {
    for (let failures = 0; ;) {
      const reply = await tryOnce(address, how, patience * Math.min(failures + 1, 6));
      signal.throwIfAborted();
      if (!reply || reply.status > 500 || (reply.status === 500 && failures < MOST_FAULTS)) {
        if (++failures > 2) showTrouble(how, reply?.answer.error ?? NO_ANSWER);
        await sleep(Math.min(WAIT.first * 2 ** (failures - 1), WAIT.longest), signal);
      } else if (reply.status >= 400) throw new Refusal(reply.answer.error);
      else if (reply.status !== 202) return reply.answer;
      else {
        whileWaiting?.();
        await sleep(400, signal);
      }
    }
  } finally {
    showTrouble(how, "");
  }
}
