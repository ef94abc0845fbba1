// On a type's page: cheaper types that are at least as large, and figures for the types that it links to.

import { typeRows } from "./cells.js";
import { filter, ordered, parse } from "./conditions.js";
import { count, el } from "./dom.js";
import { query } from "./query.js";
import { loadTable } from "./table.js";

const FIGURES = ["arch", "allocatable-cpu", "allocatable-memory", "pods", "price"];
const AT_LEAST = ["allocatable-cpu", "allocatable-memory", "pods", "gpus", "disk-size"];
const DEVICE_NAME = /(gpu|accelerator)-name$/;
const DEVICE_AMOUNT = /gpu-memory$|accelerator-count$/;
const SHOWN_OF_EACH_ARCH = 4;

/** The explorer's conditions for types that could stand in for this one, and cost less. */
function cheaperConditions({ columns, clouds, view }, row) {
  const own = (id) => columns.get(id)[view][row]?.[0];
  const labels = (pattern) => [...columns.keys()].filter((id) => pattern.test(id));
  return [
    `cloud=${clouds[row]}`, "launchable", `price<${own("price")}`,
    ...[...AT_LEAST, ...labels(DEVICE_AMOUNT)].filter((id) => own(id) > 0).map((id) => `${id}>=${own(id)}`),
    ...[...labels(DEVICE_NAME), ...(own("disk") === "ssd" ? ["disk"] : [])].filter(own).map((id) => `${id}=${own(id)}`),
  ];
}

function typeTable(table, title, rows, own) {
  const pool = query().get("pool");
  const hasGpus = table.columns.get("gpus")[table.view][own]?.[0] > 0;
  const ids = hasGpus ? FIGURES.toSpliced(-1, 0, "gpus") : FIGURES;
  const [head, body] = typeRows(table, rows, ids, pool ? `?${new URLSearchParams({ pool })}` : "");
  body.rows[rows.indexOf(own)]?.classList.add("sk-this");
  return el("div", { class: "sk-scroll", role: "region", tabindex: 0, "aria-label": title }, el("table", { class: "sk-table sk-figures sk-sizes" }, head, body));
}

function cheaper(table, row) {
  const title = "Cheaper, and at least as large";
  const [prices, arches] = ["price", "arch"].map((id) => table.columns.get(id)[table.view]);
  if (!prices[row]) return [];
  const where = cheaperConditions(table, row);
  const all = ordered(filter(table.rows, where.map((text) => parse(text, table)), table.view).matching, prices, false);
  if (!all.length) return [el("h3", {}, title), el("p", {}, "No type with a known price is.")];
  const byArch = Map.groupBy(all, (other) => String(arches[other]));
  const rows = [...all.filter((other) => byArch.get(String(arches[other])).indexOf(other) < SHOWN_OF_EACH_ARCH), row];
  const shown = typeTable(table, title, rows, row);
  shown.querySelector("thead tr").append(el("th", {}, "Of this type's price"));
  shown.querySelectorAll("tbody tr").forEach((line, index) => {
    const share = Math.floor((prices[rows[index]][0] / prices[row][0]) * 100);
    line.append(el("td", { class: "sk-plot" }, el("div", { class: "sk-bar" }, el("i", { class: "sk-allocatable", style: `width:${share}%` })), `${share}%`));
  });
  const search = new URLSearchParams([...where.map((text) => ["where", text]), ["sort", "price"]]);
  return [
    el("h3", {}, title), shown,
    el("p", { class: "sk-muted" }, "In CPU, memory, pods, GPUs and local disk. Processors differ in speed, and some only burst. ",
      el("a", { href: `${table.page("explore")}?${search}` }, `Explore ${all.length > 1 ? "all " : ""}${count(all.length, "type")}`), "."),
  ];
}

export async function start(element, { host, follow }) {
  const groups = [...element.querySelectorAll("h3")].map((title) => [title, [...title.nextElementSibling.children].map((link) => link.textContent)]);
  await follow(element, loadTable, (table) => {
    const row = table.rowOf(host.querySelector("h1").dataset.type);
    element.replaceChildren(
      ...cheaper(table, row),
      ...groups.flatMap(([title, names]) => [title, typeTable(table, title.textContent, names.map(table.rowOf), row)]),
      ...(query().has("pool") ? [el("p", { class: "sk-muted" }, `These tables are for ${table.cloudInfo.get(table.clouds[row]).computedFor}, not for the pool.`)] : []),
    );
  });
}
