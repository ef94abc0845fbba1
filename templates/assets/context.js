// The reader's context: `view`, and a `model` and a price `region` for each cloud.
/** @import { View } from "./types.js" */
import { loadJson } from "./files.js";
import { query } from "./query.js";

export const PARAMETERS = ["view", "model", "region"];

/**
 * @typedef {object} Choices What the site has for one cloud. The usual one of each comes first.
 * @property {string} title
 * @property {[name: string, title: string][]} models
 * @property {string[]} modelsWithFee
 * @property {[name: string, file: string][]} regions
 */

/** @typedef {Awaited<ReturnType<typeof loadContext>>} Context */

/**
 * @template From, To
 * @param {Record<string, From>} byCloud
 * @param {(value: From, cloud: string) => To} convert
 */
function eachCloud(byCloud, convert) {
  const entries = Object.entries(byCloud);
  return Object.fromEntries(entries.map(([cloud, value]) => [cloud, convert(value, cloud)]));
}

/**
 * For each cloud, the first of the values that it offers, or else its usual one.
 * @param {Record<string, string[]>} offered
 * @param {string[]} values
 */
function resolve(offered, values) {
  return eachCloud(offered, (names) => values.find((value) => names.includes(value)) ?? names[0]);
}

/**
 * The fewest values that give each cloud its choice. One that several clouds offer comes last.
 * @param {Record<string, string[]>} offered
 * @param {Record<string, string>} chosen
 */
export function shortest(offered, chosen) {
  /** @param {string} value */
  const clouds = (value) => Object.values(offered).filter((names) => names.includes(value)).length;
  let values = [...new Set(Object.values(chosen))].filter(Boolean);
  values.sort((a, b) => clouds(a) - clouds(b));
  for (const value of values.toReversed()) {
    const without = values.filter((other) => other !== value);
    const result = Object.entries(resolve(offered, without));
    if (result.every(([cloud, name]) => name === chosen[cloud])) values = without;
  }
  return values;
}

export async function loadContext() {
  /** @type {Record<string, Choices>} */
  const choices = await loadJson("data/context.json");
  const given = query();
  const offered = {
    model: eachCloud(choices, ({ models }) => models.map(([name]) => name)),
    region: eachCloud(choices, ({ regions }) => regions.map(([name]) => name)),
  };
  const model = resolve(offered.model, given.getAll("model"));
  const region = resolve(offered.region, given.getAll("region"));
  /** @type {View} */
  const view = given.get("view") === "karpenter" ? "karpenter" : "corrected";
  const missing = Object.entries(offered).flatMap(([parameter, byCloud]) => {
    const known = Object.values(byCloud).flat();
    const strangers = given.getAll(parameter).filter((value) => !known.includes(value));
    return strangers.map((value) => `${parameter} ${value}`);
  });
  return {
    choices,
    offered,
    model,
    region,
    view,
    missing,
    /** For each cloud, its model unless that is its usual one. */
    otherModel: eachCloud(model, (name, cloud) => (name === offered.model[cloud][0] ? "" : name)),
    priceFile: eachCloud(choices, ({ regions }, cloud) => new Map(regions).get(region[cloud])),
  };
}
