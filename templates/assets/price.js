// A type's price in the reader's region.
/** @import { Page, PriceFile } from "./types.js" */
import { loadContext } from "./context.js";
import { el, find } from "./dom.js";
import { loadJson } from "./files.js";

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const { cloud = "", type = "" } = find(host, "h1").dataset;
  const usual = [...element.childNodes];

  async function load() {
    const context = await loadContext();
    const region = context.region[cloud];
    const file = context.priceFile[cloud];
    if (!file || region === context.offered.region[cloud][0]) return usual;

    /** @type {PriceFile} */
    const { types, currency } = await loadJson(file);
    if (!Object.hasOwn(types, type)) return [el("small", {}, `Price unknown in ${region}`)];
    const [onDemand, spot, date] = types[type];
    return [
      el("strong", {}, onDemand ?? "unknown"),
      " on demand",
      ...(spot ? [", ", el("strong", {}, spot), " as spot"] : []),
      " ",
      el("small", {}, `${currency} an hour in ${region}, ${date ?? "undated"}`),
    ];
  }

  await follow(element, load, (content) => element.replaceChildren(...content));
}
