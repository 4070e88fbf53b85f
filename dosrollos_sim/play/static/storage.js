// What this device remembers. Where the browser blocks storage, it lasts only until the page is left.

/** @type {Map<string, string>} */
const inMemory = new Map();

/** @template T @param {string} name @param {T} otherwise @returns {T} */
export function recall(name, otherwise) {
  try {
    return JSON.parse(inMemory.get(name) ?? localStorage.getItem(name) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** Returns whether it will outlast a reload. @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
    inMemory.delete(name);
    return true;
  } catch {
    inMemory.set(name, JSON.stringify(value));
    return false;
  }
}
