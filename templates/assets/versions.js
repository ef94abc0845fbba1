// The version menu of a site that mike publishes, which lists them all in versions.json.

import { el } from "./dom.js";
import { TOP } from "./files.js";

const ABOVE = new URL("../", TOP).href;

/** The same page in another version, or that version's home where it has no such page. */
async function open(version) {
  const home = `${ABOVE}${encodeURIComponent(version)}/`;
  const same = home + location.href.slice(TOP.length);
  location.href = (await fetch(same, { method: "HEAD" })).ok ? same : home;
}

export async function start(element) {
  const response = await fetch(`${ABOVE}versions.json`);
  if (!response.ok) return;
  const current = element.dataset.version;
  const options = (await response.json())
    .filter(({ version, properties }) => version === current || !properties?.hidden)
    .map(({ version, title, aliases }) =>
      el("option", { value: version, selected: version === current }, aliases.length ? `${title} (${aliases.join(", ")})` : title));
  element.append(el("select", { "aria-label": "Version", change: ({ target }) => open(target.value) }, ...options));
}
