// A type's prices in every region. The files are loaded only once the reader asks.

/** @import { Page, PriceFile } from "./types.js" */

import { loadContext } from "./context.js";
import { el, find } from "./dom.js";
import { loadJson } from "./files.js";
import { messageOf } from "./wording.js";

/** @typedef {{ region: string, file: PriceFile }} Region */

/**
 * The cheapest on demand comes first.
 * @param {Region[]} regions Those that have a price for the type.
 * @param {string} type
 */
function table(regions, type) {
  /** @param {Region} region */
  const onDemand = ({ file }) => Number(file.types[type].on_demand?.[0] ?? Infinity);
  const { titles, currency } = regions[0].file;
  const fields = Object.keys(titles).filter(
    (field) => field !== "fee" && regions.some(({ file }) => file.types[type][field]),
  );
  const rows = regions
    .toSorted((a, b) => onDemand(a) - onDemand(b))
    .map(({ region, file }) => {
      const figures = fields.map((field) => file.types[type][field]);
      const cells = figures.map((figure) =>
        figure
          ? el("td", {}, figure[0], el("small", {}, file.bases[figure[1]]))
          : el("td", {}, el("em", {}, "unknown")),
      );
      return el("tr", {}, el("th", { scope: "row" }, region), ...cells);
    });
  const headings = fields.map((field) => el("th", {}, titles[field]));
  const head = el("thead", {}, el("tr", {}, el("th", {}, `${currency} an hour in`), ...headings));
  return el(
    "div",
    { class: "sk-scroll", role: "region", tabindex: 0, "aria-label": "Price by region" },
    el("table", { class: "sk-table sk-figures sk-regions" }, head, el("tbody", {}, ...rows)),
  );
}

/**
 * @param {string} cloud
 * @param {string} type
 */
async function content(cloud, type) {
  const { choices } = await loadContext();
  const loading = choices[cloud].regions.map(async ({ name, file }) => ({
    region: name,
    file: await loadJson(file),
  }));
  /** @type {Region[]} */
  const regions = await Promise.all(loading);
  const priced = regions.filter(({ file }) => Object.hasOwn(file.types, type));
  const rest = regions.filter((region) => !priced.includes(region));
  const absent = rest.filter(({ file }) => file.notOffered.includes(type));
  const unknown = rest.filter((region) => !absent.includes(region));
  /** @param {Region[]} listed */
  const names = (listed) => listed.map(({ region }) => region).join(", ");
  const sentences = [
    absent.length && `It is not offered in ${names(absent)}.`,
    unknown.length && `No price is known in ${names(unknown)}. Run skuref update --region REGION.`,
  ];
  return [
    ...(priced.length ? [table(priced, type)] : []),
    el("p", { class: "sk-muted" }, sentences.filter(Boolean).join(" ")),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host }) {
  const { cloud = "", type = "" } = find(host, "h1").dataset;
  const body = el("div", { "aria-live": "polite" });
  element.append(body);
  element.hidden = false;
  element.addEventListener("toggle", async () => {
    if (!element.hasAttribute("open")) return;
    try {
      body.replaceChildren(...(await content(cloud, type)));
    } catch (error) {
      body.replaceChildren(el("p", { class: "sk-problem" }, messageOf(error)));
    }
  });
}
