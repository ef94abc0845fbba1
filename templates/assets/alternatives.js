// On a type's page: cheaper types that are at least as large, and figures for the linked types.
/** @import { Page, Table } from "./types.js" */
import { typeRows } from "./cells.js";
import { columnOf, infoOf, numberAt, valueAt } from "./columns.js";
import { filter, ordered, parse } from "./conditions.js";
import { el, find, findAll } from "./dom.js";
import { query } from "./query.js";
import { rowsNamed } from "./selection.js";
import { loadTable } from "./table.js";
import { count } from "./wording.js";

const FIGURES = ["arch", "allocatable-cpu", "allocatable-memory", "pods", "price"];
const AT_LEAST = ["allocatable-cpu", "allocatable-memory", "pods", "gpus", "disk-size"];
const DEVICE_NAME = /(gpu|accelerator)-name$/;
const DEVICE_AMOUNT = /gpu-memory$|accelerator-count$/;
const SHOWN_OF_EACH_ARCH = 4;
const CHEAPER = "Cheaper, and at least as large";
const COMPARED_IN =
  "In CPU, memory, pods, GPUs and local disk. Processors differ in speed, and some only burst. ";

/**
 * The explorer's conditions for types that could stand in for this one, and cost less.
 * @param {Table} table
 * @param {number} row
 */
function cheaperConditions(table, row) {
  /** @param {string} id */
  const value = (id) => valueAt(table, id, row);
  const ids = [...table.columns.keys()];
  const amounts = [...AT_LEAST, ...ids.filter((id) => DEVICE_AMOUNT.test(id))];
  const kinds = ids.filter((id) => DEVICE_NAME.test(id));
  if (value("disk") === "ssd") kinds.push("disk");
  return [
    `cloud=${table.clouds[row]}`,
    "launchable",
    `price<${value("price")}`,
    ...amounts.filter((id) => Number(value(id)) > 0).map((id) => `${id}>=${value(id)}`),
    ...kinds.filter(value).map((id) => `${id}=${value(id)}`),
  ];
}

/**
 * @param {Table} table
 * @param {string} title
 * @param {number[]} rows
 * @param {number} rowOfPage
 */
function typeTable(table, title, rows, rowOfPage) {
  const pool = query().get("pool");
  const ids = numberAt(table, "gpus", rowOfPage) > 0 ? FIGURES.toSpliced(-1, 0, "gpus") : FIGURES;
  const [head, body] = typeRows(table, rows, ids, pool ? `?${new URLSearchParams({ pool })}` : "");
  body.rows[rows.indexOf(rowOfPage)]?.classList.add("sk-this");
  return el(
    "div",
    { class: "sk-scroll", role: "region", tabindex: 0, "aria-label": title },
    el("table", { class: "sk-table sk-figures sk-sizes" }, head, body),
  );
}

/**
 * @param {Table} table
 * @param {number} row
 */
function cheaper(table, row) {
  const price = numberAt(table, "price", row);
  if (!price) return [];
  const where = cheaperConditions(table, row);
  const { matching } = filter(
    table.rows,
    where.map((text) => parse(text, table)),
    table.view,
  );
  const all = ordered(matching, columnOf(table, "price")[table.view], false);
  if (!all.length) {
    return [el("h3", {}, CHEAPER), el("p", {}, "No cheaper type with a known price is as large.")];
  }

  const byArch = Map.groupBy(all, (other) => valueAt(table, "arch", other));
  const firstOfEach = [...byArch.values()].flatMap((same) => same.slice(0, SHOWN_OF_EACH_ARCH));
  const rows = [...all.filter((other) => firstOfEach.includes(other)), row];
  const shown = typeTable(table, CHEAPER, rows, row);
  find(shown, "thead tr").append(el("th", {}, "Of this type's price"));
  for (const [index, line] of findAll(shown, "tbody tr").entries()) {
    const share = `${Math.floor((numberAt(table, "price", rows[index]) / price) * 100)}%`;
    const bar = el("i", { class: "sk-allocatable", style: `width:${share}` });
    line.append(el("td", { class: "sk-plot" }, el("div", { class: "sk-bar" }, bar), share));
  }

  const search = new URLSearchParams([...where.map((text) => ["where", text]), ["sort", "price"]]);
  const label = `Explore ${all.length > 1 ? "all " : ""}${count(all.length, "type")}`;
  const link = el("a", { href: `${table.page("explore")}?${search}` }, label);
  return [el("h3", {}, CHEAPER), shown, el("p", { class: "sk-muted" }, COMPARED_IN, link, ".")];
}

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const groups = findAll(element, "h3").map((title) => ({
    title,
    names: [...(title.nextElementSibling?.children ?? [])].map((link) => link.textContent),
  }));

  await follow(element, loadTable, (table) => {
    const [row] = rowsNamed(table, [find(host, "h1").dataset.type ?? ""]);
    element.replaceChildren(...cheaper(table, row));
    for (const { title, names } of groups) {
      element.append(title, typeTable(table, title.textContent, rowsNamed(table, names), row));
    }
    if (query().has("pool")) {
      const { computedFor } = infoOf(table, table.clouds[row]);
      const remark = `These tables are for ${computedFor}, not for the pool.`;
      element.append(el("p", { class: "sk-muted" }, remark));
    }
  });
}
