// The catalog as columns, unpacked from explore.json. A cell is a list of values, or null if unknown.

import { address, el, loadJson } from "./dom.js";

function unpack({ cells, rows, karpenter, ...column }) {
  let next = 0;
  const corrected = rows.map((number) => cells[number ? number - 1 : next++]);
  const stock = [...corrected];
  for (const [row, cell] of karpenter) stock[row] = cell;
  return { ...column, distinct: cells, corrected, karpenter: stock };
}

export async function loadTable() {
  const data = await loadJson("explore.json");
  const columns = new Map(data.columns.map((column) => [column.id, unpack(column)]));
  const [names, clouds] = ["name", "cloud"].map((id) => columns.get(id).corrected.map(([value]) => value));
  const oddPaths = new Map(data.oddPaths);
  return {
    columns, names, clouds,
    cloudInfo: data.clouds,
    defaults: data.defaults,
    rows: names.map((_, row) => row),
    link: (row) =>
      el("a", { href: address((oddPaths.get(names[row]) ?? `${clouds[row]}/${names[row]}`) + data.pageEnding) }, names[row]),
  };
}

export function cellContent(cell) {
  if (cell === null) return el("em", {}, "unknown");
  const shown = cell.map((value) => (typeof value === "number" ? String(Number(value.toFixed(2))) : value || '""'));
  if (shown.length > 3) return el("span", { title: shown.join(", ") }, `${shown.length} values`);
  return shown.join(", ") || "–";
}

export const sameCell = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

export const heading = (column) => [column.title, column.unit ? el("small", {}, ` ${column.unit}`) : null];

export function toCsv(columns, rows, view) {
  const field = (text) => {
    const inert = /^\s*[=+\-@]/.test(text) ? `'${text}` : text; // so that it cannot be a formula
    return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const header = columns.map((column) => (column.unit ? `${column.id} (${column.unit})` : column.id));
  const body = rows.map((row) => columns.map((column) => column[view][row]?.join(" ") ?? "unknown"));
  return [header, ...body].map((line) => `${line.map(field).join(",")}\n`).join("");
}
