// The site's own addresses and data files.
import { find } from "./dom.js";
import { messageOf } from "./wording.js";

/** The top of the site, of which the reference may be one folder. */
export const TOP = new URL("../../", import.meta.url).href;
const root = TOP + find(document, "[data-prefix]").dataset.prefix;

/** @param {string} path From the top of the reference. */
export const address = (path) => new URL(path, root).href;

/**
 * Keeps what an async function gives for each key. A failure is not kept, so it can be retried.
 * @template {unknown[]} Key
 * @template T
 * @param {(...key: Key) => Promise<T>} load
 * @returns {(...key: Key) => Promise<T>}
 */
export function remembered(load) {
  /** @type {Map<string, Promise<T>>} */
  const kept = new Map();
  return (...key) => {
    const id = JSON.stringify(key);
    let loading = kept.get(id);
    if (!loading) {
      loading = load(...key);
      kept.set(id, loading);
      loading.catch(() => kept.delete(id));
    }
    return loading;
  };
}

export const loadJson = remembered(async (/** @type {string} */ path) => {
  try {
    const response = await fetch(address(path));
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.json();
  } catch (error) {
    throw new Error(`${path} could not be loaded (${messageOf(error)}).`);
  }
});
