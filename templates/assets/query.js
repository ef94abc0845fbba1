// The query of the page's address, which holds all that the reader has chosen.

const CHANGED = "skuref:query";

/** @type {HTMLElement | null} */
let typingIn = null;

export const query = () => new URLSearchParams(location.search);

/**
 * @typedef {object} ChangeOptions
 * @property {HTMLElement | null} [field] Back undoes all that was typed in it, not one letter.
 * @property {boolean} [replace] Adds no step to the history.
 */

/**
 * Sets each parameter to a list of values.
 * @param {Record<string, string[]>} values
 * @param {ChangeOptions} options
 */
export function change(values, { field = null, replace = false } = {}) {
  const url = new URL(location.href);
  for (const [name, list] of Object.entries(values)) {
    url.searchParams.delete(name);
    for (const value of list) url.searchParams.append(name, value);
  }
  if (replace || (field && field === typingIn)) {
    history.replaceState(history.state, "", url);
  } else {
    history.pushState(null, "", url);
  }
  typingIn = field;
  dispatchEvent(new Event(CHANGED));
}

/**
 * @param {() => unknown} listener
 * @param {AbortSignal} signal
 */
export function onChange(listener, signal) {
  // Under instant navigation, Back reaches the old page's listeners before that page goes.
  const path = location.pathname;
  addEventListener(CHANGED, listener, { signal });
  addEventListener("popstate", () => location.pathname === path && listener(), { signal });
}

for (const event of ["popstate", "focusout"]) {
  addEventListener(event, () => {
    typingIn = null;
  });
}
