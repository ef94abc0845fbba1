// The reader's context: `view`, and a `model` and a price `region` for each cloud.

import { loadJson } from "./files.js";
import { query } from "./query.js";

export const PARAMETERS = ["view", "model", "region"];

/** For each cloud, the first of the values that it offers, or else its usual one. */
function resolve(offered, values) {
  const pick = (own) => values.find((value) => own.includes(value)) ?? own[0];
  return Object.fromEntries(Object.entries(offered).map(([cloud, own]) => [cloud, pick(own)]));
}

/** The fewest values that give each cloud its choice. One that several clouds offer comes last. */
export function shortest(offered, chosen) {
  const clouds = (value) => Object.values(offered).filter((own) => own.includes(value)).length;
  let values = [...new Set(Object.values(chosen))].filter(Boolean).sort((a, b) => clouds(a) - clouds(b));
  for (const value of values.toReversed()) {
    const without = values.filter((other) => other !== value);
    if (Object.entries(resolve(offered, without)).every(([cloud, own]) => own === chosen[cloud])) values = without;
  }
  return values;
}

export async function loadContext() {
  const choices = await loadJson("data/context.json");
  const given = query();
  const eachCloud = (read) => Object.fromEntries(Object.entries(choices).map(([cloud, own]) => [cloud, read(own, cloud)]));
  const offered = {
    model: eachCloud(({ models }) => models.map(([name]) => name)),
    region: eachCloud(({ regions }) => regions.map(([name]) => name)),
  };
  const [model, region] = ["model", "region"].map((name) => resolve(offered[name], given.getAll(name)));
  return {
    choices, offered, model, region,
    view: given.get("view") === "karpenter" ? "karpenter" : "corrected",
    /** For each cloud, its model unless that is its usual one. */
    otherModel: eachCloud((_, cloud) => (model[cloud] === offered.model[cloud][0] ? "" : model[cloud])),
    priceFile: eachCloud(({ regions }, cloud) => new Map(regions).get(region[cloud])),
    missing: Object.entries(offered).flatMap(([name, own]) =>
      given.getAll(name).filter((value) => !Object.values(own).flat().includes(value)).map((value) => `${name} ${value}`)),
  };
}
