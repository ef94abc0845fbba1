// The cheaper types on a type's page, in any context but the one that the page was written for.
// It mirrors skuref/reference/query/alternatives.py, and a test holds the two together.
/** @import { Page, Table } from "./types.js" */
import { knownOnCloud } from "./alternatives.js";
import { scrollingTable, typeRows } from "./cells.js";
import { columnOf, infoOf, numberAt, valueAt } from "./columns.js";
import { loadContext } from "./context.js";
import { el, find } from "./dom.js";
import { rowsNamed } from "./selection.js";
import { loadTable } from "./table.js";

const TITLE = "Cheaper, and as large or nearly";
const NEAR = 0.95;
const OF_EACH_ARCHITECTURE = 3;
const NEAR_MISSES = 3;
const MAY_MISS = ["allocatable-cpu", "allocatable-memory"];
const AT_LEAST = ["pods", "gpus", "gpu-share", "memory-per-gpu", "accelerators", "disk-size"];
const MODELS = ["gpu-model", "accelerator-model"];
const FIGURES = ["speed", "price", "spot-price", "arch", ...MAY_MISS];

/**
 * The columns in which another type must have as much, and those in which it must have the same.
 * @param {Table} table
 * @param {number} row
 */
function demandsOf(table, row) {
  const atLeast = [...AT_LEAST, "speed", "baseline", "allocatable-gpus"];
  const same = MODELS.filter((id) => valueAt(table, id, row));
  if (valueAt(table, "disk", row) === "ssd") same.push("disk");
  // Where a type's accelerators or local disk are unknown, only its family is known to have them.
  if ([...MODELS, "disk-size"].some((id) => columnOf(table, id)[table.view][row] === null)) {
    same.push("family");
  }
  return { atLeast: atLeast.filter((id) => numberAt(table, id, row)), same };
}

/**
 * The cheapest few of each architecture, and then the near misses.
 * @param {Table} table
 * @param {number} row
 */
function cheaperThan(table, row) {
  const { atLeast, same } = demandsOf(table, row);
  /** @param {number} other */
  const price = (other) => numberAt(table, "price", other);
  /**
   * @param {string[]} ids
   * @param {number} share
   * @returns {(other: number) => boolean}
   */
  const has = (ids, share) => (other) =>
    ids.every((id) => numberAt(table, id, other) >= share * numberAt(table, id, row));
  const alike = table.rows
    .filter((other) => table.clouds[other] === table.clouds[row] && price(other) < price(row))
    .filter((other) => valueAt(table, "launchable", other) === "true" && table.isOffered(other))
    .filter((other) => !valueAt(table, "price-leaves-out", other))
    .filter((other) => same.every((id) => valueAt(table, id, other) === valueAt(table, id, row)))
    .filter(has(atLeast, 1))
    .sort((a, b) => price(a) - price(b));
  const asLarge = alike.filter(has(MAY_MISS, 1));
  const byArchitecture = Map.groupBy(asLarge, (other) => valueAt(table, "arch", other));
  const first = [...byArchitecture.values()].flatMap((rows) => rows.slice(0, OF_EACH_ARCHITECTURE));
  const nearly = alike.filter(has(MAY_MISS, NEAR)).filter((other) => !asLarge.includes(other));
  return [...asLarge.filter((other) => first.includes(other)), ...nearly.slice(0, NEAR_MISSES)];
}

/**
 * @param {Table} table
 * @param {number} row
 * @param {number} other
 */
function shortfall(table, row, other) {
  const [cpu, gib] = MAY_MISS.map((id) => numberAt(table, id, row) - numberAt(table, id, other));
  const lacks = [
    cpu > 0 && `${Math.round(cpu * 1000)}m of cpu`,
    gib > 0 && `${Math.round(gib * 1024)}Mi of memory`,
  ];
  return lacks.filter(Boolean).join(" and ");
}

/**
 * @param {Table} table
 * @param {number} row
 */
function comparison(table, row) {
  if (Number.isNaN(numberAt(table, "speed", row))) {
    return el("p", {}, "This type's speed is unknown, so no other type is known to be as fast.");
  }
  const rows = [row, ...cheaperThan(table, row)];
  if (rows.length === 1) return el("p", {}, "No cheaper type is known to be as large and as fast.");
  const [head, body] = typeRows(table, rows, knownOnCloud(table, FIGURES, row));
  head.rows[0].cells[0].after(el("th", {}, "Of this price"), el("th", {}, "Short by"));
  for (const [index, other] of rows.entries()) {
    const ratio = numberAt(table, "price", other) / numberAt(table, "price", row);
    const percent = `${Math.floor(Number((100 * ratio).toPrecision(12)))}%`;
    body.rows[index].cells[0].after(
      el("td", { class: "sk-share", style: `--share:${percent}` }, percent),
      el("td", { class: "sk-short" }, shortfall(table, row, other)),
    );
  }
  body.rows[0].classList.add("sk-this");
  return scrollingTable(TITLE, head, body);
}

/**
 * @param {Table} table
 * @param {number} row
 */
function content(table, row) {
  if (Number.isNaN(numberAt(table, "price", row))) return [];
  const cloud = table.clouds[row];
  const { computedFor, region } = infoOf(table, cloud);
  const least = [...MAY_MISS, ...AT_LEAST, "speed"].filter((id) => numberAt(table, id, row) > 0);
  const where = least.map((id) => ["where", `${id}>=${numberAt(table, id, row)}`]);
  for (const id of demandsOf(table, row).same) {
    where.push(["where", `${id}=${valueAt(table, id, row)}`]);
  }
  const search = new URLSearchParams([["where", `cloud=${cloud}`], ["sort", "price"], ...where]);
  return [
    el("h3", {}, TITLE),
    comparison(table, row),
    el(
      "p",
      { class: "sk-muted" },
      `On demand in ${region}, for ${computedFor}. None is slower or bursts more. Explore `,
      el("a", { href: `${table.page("explore")}?${search}` }, "all that are as large and as fast"),
      ".",
    ),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const { cloud = "", type = "" } = find(host, "h1").dataset;
  const usual = [...element.childNodes];

  async function load() {
    const { isUsual, view } = await loadContext();
    if (isUsual[cloud] && view === "corrected") return usual;
    const table = await loadTable();
    return content(table, rowsNamed(table, [type])[0]);
  }

  await follow(element, load, (children) => element.replaceChildren(...children));
}
