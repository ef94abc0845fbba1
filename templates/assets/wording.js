// Phrases that several scripts share.

/**
 * Of a whole number. `toLocaleString` would hold up the first search while it loads its locale.
 * @param {number} number
 */
export const withCommas = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
