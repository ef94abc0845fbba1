// Cells as a table shows them, and as CSV.

import { el } from "./dom.js";

const LISTED = 3;

/** `leastPlaces` keeps zeros at the end, so that a column of prices lines up. */
export function asText(value, { places, leastPlaces = 0 }) {
  if (typeof value !== "number") return value || '""';
  const rounded = Number(value.toFixed(places));
  return rounded === Number(rounded.toFixed(leastPlaces)) ? rounded.toFixed(leastPlaces) : String(rounded);
}

export function cellContent(cell, column) {
  if (cell === null) return el("em", {}, "unknown");
  const shown = cell.map((value) => asText(value, column));
  if (shown.length <= LISTED) return shown.join(", ") || "–";
  return el("details", { class: "sk-list" }, el("summary", {}, `${shown.length} values`), shown.join(", "));
}

export const sameCell = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

export const heading = (column) => [column.title, column.unit ? el("small", {}, ` ${column.unit}`) : null];

export const longTitle = (column) => (column.isLabel ? column.id : column.title);

/** The head and the body of a table of types. */
export function typeRows(table, rows, ids, search) {
  const columns = ids.map((id) => table.columns.get(id));
  const line = (row) =>
    el("tr", {}, el("th", { scope: "row" }, table.link(row, search)), ...columns.map((column) => el("td", {}, cellContent(column[table.view][row], column))));
  return [
    el("thead", {}, el("tr", {}, el("th", {}, "Type"), ...columns.map((column) => el("th", {}, ...heading(column))))),
    el("tbody", {}, ...rows.map(line)),
  ];
}

export function toCsv(columns, rows, view) {
  const inert = (value) => (typeof value === "string" && /^\s*[=+\-@]/.test(value) ? `'${value}` : value); // so that it cannot be a formula
  const quoted = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const header = columns.map((column) => inert(column.unit ? `${column.id} (${column.unit})` : column.id));
  const body = rows.map((row) => columns.map((column) => column[view][row]?.map(inert).join(" ") ?? "unknown"));
  return [header, ...body].map((line) => `${line.map(quoted).join(",")}\n`).join("");
}
