// The version menu of a site that mike publishes, which lists them all in versions.json.
import { el } from "./dom.js";
import { TOP } from "./files.js";

/**
 * @typedef {object} Version
 * @property {string} version
 * @property {string} title
 * @property {string[]} aliases
 * @property {{ hidden?: boolean }} [properties]
 */

const ABOVE = new URL("../", TOP).href;

/**
 * Opens the same page in another version, or that version's home where it has no such page.
 * @param {string} version
 */
async function open(version) {
  const home = `${ABOVE}${encodeURIComponent(version)}/`;
  const same = home + location.href.slice(TOP.length);
  const response = await fetch(same, { method: "HEAD" });
  location.href = response.ok ? same : home;
}

/** @param {HTMLElement} element */
export async function start(element) {
  const response = await fetch(`${ABOVE}versions.json`);
  if (!response.ok) return;
  /** @type {Version[]} */
  const versions = await response.json();
  const current = element.dataset.version;
  const menu = el("select", { "aria-label": "Version" });
  for (const { version, title, aliases, properties } of versions) {
    if (version !== current && properties?.hidden) continue;
    const text = aliases.length ? `${title} (${aliases.join(", ")})` : title;
    menu.append(el("option", { value: version, selected: version === current }, text));
  }
  menu.addEventListener("change", () => open(menu.value));
  element.append(menu);
}
