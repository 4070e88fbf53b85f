// Talks to the server. Each request belongs to a screen, and is dropped when that screen is left.

export const GETTING_READY = "Getting ready. The first time, this takes some ten seconds.";

/** Is shown to the user as it is. */
export class Refusal extends Error {}

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * Posts a body if there is one. While the server is still compiling, it calls `whileWaiting` and asks again.
 * @param {string} path @param {AbortSignal} signal
 * @param {{body?: object, whileWaiting?: () => void}} options @returns {Promise<any>}
 */
export async function ask(path, signal, { body, whileWaiting } = {}) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  };
  for (;;) {
    const response = await fetch(`api/${path}`, { signal, ...post }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    signal.throwIfAborted();
    if (!response)
      throw new Refusal("The table does not answer. Is dosrollos play still running? Your games are saved.");
    if (response.status === 413) throw new Refusal("That file is far too large for a box. Is it the right one?");
    if (!response.ok) throw new Refusal(answer?.error ?? "Something went wrong. Your games are saved.");
    if (!answer.waiting) return answer;
    whileWaiting?.();
    await sleep(400, signal);
  }
}
