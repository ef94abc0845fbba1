// The catalog as columns, under the reader's models and prices. A cell is a list of values, or null if unknown.

import { loadContext } from "./context.js";
import { el } from "./dom.js";
import { address, loadJson, remembered } from "./files.js";

export const VIEWS = ["corrected", "karpenter"];

/** A column with a cell for each row, in each view. */
export const withCells = (column, rows, cell) => ({
  ...column,
  ...Object.fromEntries(VIEWS.map((view) => [view, rows.map((row) => cell(row, view))])),
});

function unpack({ cells, rows, karpenter, ...column }) {
  let next = 0;
  const corrected = rows.map((number) => cells[number ? number - 1 : next++]);
  const uncorrected = [...corrected];
  for (const [row, cell] of karpenter) uncorrected[row] = cell;
  return { ...column, corrected, karpenter: uncorrected };
}

const loadModel = remembered(async (model) => {
  const data = await loadJson(model ? `data/explore-${model}.json` : "explore.json");
  return { ...data, columns: new Map(data.columns.map((column) => [column.id, unpack(column)])) };
});

const loadEach = async (byCloud, load) =>
  new Map(await Promise.all(Object.entries(byCloud).map(async ([cloud, key]) => [cloud, await load(key)])));

/** Each cloud's rows come from its own model's file. */
function merge(files, rows, clouds) {
  const all = new Map([...files.values()].flatMap(({ columns }) => [...columns]));
  const merged = [...all].map(([id, column]) => {
    const own = (cloud) => files.get(cloud).columns.get(id);
    const labels = [...files.keys()].map((cloud) => [cloud, own(cloud)?.labelByCloud[cloud]]);
    const labelByCloud = Object.fromEntries(labels.filter(([, key]) => key));
    return withCells({ ...column, labelByCloud }, rows, (row, view) => (own(clouds[row]) ? own(clouds[row])[view][row] : []));
  });
  return merged.filter((column) => !column.isLabel || column.corrected.some((cell) => cell?.length !== 0));
}

function addPrices(columns, rows, listed) {
  const fill = (id, cell, places) => columns.set(id, withCells({ ...columns.get(id), places, leastPlaces: 4 }, rows, cell));
  const hourly = (index) => (row) => (listed(row)?.[index] ? [Number(listed(row)[index])] : null);
  const per = (id) => (row, view) => {
    const [price, amount] = [hourly(0)(row), columns.get(id)[view][row]];
    return price && amount?.[0] > 0 ? [price[0] / amount[0]] : null;
  };
  fill("price", hourly(0), 6);
  fill("spot-price", hourly(1), 6);
  fill("price-per-cpu", per("allocatable-cpu"), 4);
  fill("price-per-gib", per("allocatable-memory"), 4);
}

const assemble = remembered(async (models, priceFiles) => {
  const [files, prices] = await Promise.all([loadEach(models, loadModel), loadEach(priceFiles, (file) => file && loadJson(file))]);
  const [first] = files.values();
  const [names, clouds] = ["name", "cloud"].map((id) => first.columns.get(id).corrected.map(([value]) => value));
  const rows = [...names.keys()];
  const own = new Set(files.values()).size > 1 ? merge(files, rows, clouds) : [...first.columns.values()];
  const columns = new Map(own.map((column) => [column.id, column]));
  addPrices(columns, rows, (row) => prices.get(clouds[row])?.types[names[row]]);
  const cloudInfo = new Map([...files].map(([cloud, file]) => [cloud, { ...file.clouds[cloud], priceBasis: prices.get(cloud)?.basis }]));
  const oddPaths = new Map(first.oddPaths);
  const page = (path) => address(path + first.pageEnding);
  const short = (row) => names[row].slice(names[row].startsWith(cloudInfo.get(clouds[row]).namePrefix) ? cloudInfo.get(clouds[row]).namePrefix.length : 0);
  const rowsByName = new Map([short, (row) => names[row]].flatMap((name) => rows.map((row) => [name(row).toLowerCase(), row])));
  return {
    columns, names, clouds, rows, cloudInfo, page,
    defaults: first.defaults,
    nameStarts: first.nameStarts,
    rowOf: (name) => rowsByName.get(name.trim().toLowerCase()),
    link: (row, search = "") => el("a", { href: page(oddPaths.get(names[row]) ?? `${clouds[row]}/${names[row]}`) + search }, names[row]),
  };
});

export async function loadTable() {
  const { otherModel, priceFile, view } = await loadContext();
  return { ...(await assemble(otherModel, priceFile)), view };
}

/** False only for a type that is known not to be launched. */
export const mayLaunch = (table, row, view) => table.columns.get("launchable")[view][row]?.[0] !== "false";

/** What the figures and the prices rest on. */
export const basis = (table) =>
  [...table.cloudInfo.values()]
    .map(({ title, computedFor, priceBasis }) => `${title} is computed for ${computedFor}. ${priceBasis ?? "It has no prices here."}`)
    .join(" ");
