// The site's own addresses and data files.

/** The top of the site, of which the reference may be one folder. */
export const TOP = new URL("../../", import.meta.url).href;

const root = TOP + document.querySelector("[data-prefix]").dataset.prefix;

export const address = (path) => new URL(path, root).href;

/** Keeps what an async function gives for each key. A failure is not kept, so that it can be retried. */
export function remembered(load) {
  const kept = new Map();
  return (...key) => {
    const id = JSON.stringify(key);
    if (!kept.has(id)) {
      kept.set(id, load(...key));
      kept.get(id).catch(() => kept.delete(id));
    }
    return kept.get(id);
  };
}

export const loadJson = remembered(async (path) => {
  try {
    const response = await fetch(address(path));
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.json();
  } catch (error) {
    throw new Error(`${path} could not be loaded (${error.message}).`);
  }
});
