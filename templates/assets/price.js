// A type's price in the reader's region.

import { loadContext } from "./context.js";
import { el } from "./dom.js";
import { loadJson } from "./files.js";

export async function start(element, { host, follow }) {
  const { cloud, type } = host.querySelector("h1").dataset;
  const usual = [...element.childNodes];

  async function load() {
    const { region: { [cloud]: region }, offered, priceFile } = await loadContext();
    if (region === offered.region[cloud][0]) return usual;
    const { types, currency } = await loadJson(priceFile[cloud]);
    if (!Object.hasOwn(types, type)) return [el("small", {}, `Price unknown in ${region}`)];
    const [onDemand, spot, date] = types[type];
    return [
      el("strong", {}, onDemand ?? "unknown"), " on demand",
      ...(spot ? [", ", el("strong", {}, spot), " as spot"] : []),
      " ", el("small", {}, `${currency} an hour in ${region}, ${date ?? "undated"}`),
    ];
  }

  await follow(element, load, (content) => element.replaceChildren(...content));
}
