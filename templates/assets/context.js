// The reader's context: `view`, and a `model` and a `region` for each cloud.
/** @import { View } from "./types.js" */
import { loadJson } from "./files.js";
import { query } from "./query.js";

export const PARAMETERS = ["view", "model", "region"];

/** The explorer's filter for the types that one region offers. */
export const OFFERED_IN = "region=";

/**
 * @typedef {object} Region
 * @property {string} name
 * @property {string} file Of its prices, and of the types that it does not offer.
 * @property {string} summary
 * @property {string} advice
 */

/**
 * @typedef {object} Choices What the site has for one cloud. The usual one of each comes first.
 * @property {string} title
 * @property {[name: string, title: string][]} models
 * @property {string[]} modelsWithFee
 * @property {Record<string, string>} aliases Other names of its models.
 * @property {Region[]} regions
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

/** The region that the explorer's filter names, which is then the region of the prices too. */
export function filteredRegion() {
  const conditions = query().getAll("where");
  return conditions.find((text) => text.startsWith(OFFERED_IN))?.slice(OFFERED_IN.length) ?? "";
}

export async function loadContext() {
  /** @type {Record<string, Choices>} */
  const choices = await loadJson("data/context.json");
  const given = query();
  const offered = {
    model: eachCloud(choices, ({ models }) => models.map(([name]) => name)),
    region: eachCloud(choices, ({ regions }) => regions.map(({ name }) => name)),
  };
  /** @param {string} name */
  function meanings(name) {
    const having = Object.values(choices).filter(({ aliases }) => Object.hasOwn(aliases, name));
    return having.length ? having.map(({ aliases }) => aliases[name]) : [name];
  }
  const asked = { model: given.getAll("model").flatMap(meanings), region: given.getAll("region") };
  const model = resolve(offered.model, asked.model);
  const region = resolve(offered.region, [filteredRegion(), ...asked.region]);
  /** @type {View} */
  const view = given.get("view") === "karpenter" ? "karpenter" : "corrected";
  const missing = /** @type {const} */ (["model", "region"]).flatMap((parameter) => {
    const known = Object.values(offered[parameter]).flat();
    const strangers = asked[parameter].filter((value) => !known.includes(value));
    return strangers.map((value) => `${parameter} ${value}`);
  });
  const otherModel = eachCloud(model, (name, cloud) =>
    name === offered.model[cloud][0] ? "" : name,
  );
  return {
    choices,
    offered,
    model,
    region,
    view,
    missing,
    /** For each cloud, its model unless that is its usual one. */
    otherModel,
    /** For each cloud, whether its model and its region are those that pages are written for. */
    isUsual: eachCloud(
      region,
      (name, cloud) => name === offered.region[cloud][0] && !otherModel[cloud],
    ),
    place: eachCloud(choices, ({ regions }, cloud) =>
      regions.find(({ name }) => name === region[cloud]),
    ),
  };
}
