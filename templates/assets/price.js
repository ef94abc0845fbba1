// A type's prices in the reader's region, and under the reader's node model.

/** @import { Page, PriceFile } from "./types.js" */

import { loadContext } from "./context.js";
import { el, find } from "./dom.js";
import { loadJson } from "./files.js";

/**
 * @param {PriceFile} file
 * @param {string} type
 * @param {boolean} hasFee
 */
function figures({ titles, bases, types }, type, hasFee) {
  return Object.entries(titles).flatMap(([field, title]) => {
    const figure = types[type][field];
    if (!figure || (field === "fee" && !hasFee)) return [];
    const [value, basis] = figure;
    return [el("div", {}, el("dt", {}, title), el("dd", {}, value), el("dd", {}, bases[basis]))];
  });
}

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const { cloud = "", type = "" } = find(host, "h1").dataset;
  const usual = [...element.childNodes];

  async function load() {
    const context = await loadContext();
    const place = context.place[cloud];
    if (!place || context.isUsual[cloud]) return usual;
    const region = place.name;
    /** @type {PriceFile} */
    const file = await loadJson(place.file);
    if (!Object.hasOwn(file.types, type)) {
      const unknown = `Price unknown in ${region}. ${place.advice}`;
      return [
        el("small", {}, file.notOffered.includes(type) ? `Not offered in ${region}.` : unknown),
      ];
    }
    const hasFee = context.choices[cloud].modelsWithFee.includes(context.model[cloud]);
    const unknownFee = hasFee && !file.types[type].fee ? "The management fee is unknown. " : "";
    return [
      el("dl", { class: "sk-prices" }, ...figures(file, type, hasFee)),
      el("small", {}, `${file.currency} an hour in ${region}. ${unknownFee}${place.advice}`),
    ];
  }

  await follow(element, load, (content) => element.replaceChildren(...content));
}
