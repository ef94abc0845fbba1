// Cells as a table shows them, and as CSV.
/** @import { Cell, Column, ColumnHead, Table, Value, View } from "./types.js" */
import { columnOf, infoOf } from "./columns.js";
import { el } from "./dom.js";

/** A cell with more values than this is folded. */
export const LISTED = 3;
const EITHER = new Intl.ListFormat("en", { type: "disjunction" });

/**
 * @param {Value} value
 * @param {ColumnHead} column
 */
export function asText(value, { places, leastPlaces = 0 }) {
  if (typeof value !== "number") return value || '""';
  if (value < 0) return "none"; // More is reserved than the type has.
  const rounded = Number(value.toFixed(places));
  const padded = rounded.toFixed(leastPlaces);
  return Number(padded) === rounded ? padded : String(rounded);
}

/**
 * @param {Cell} cell
 * @param {ColumnHead} column
 */
export function cellContent(cell, column) {
  if (cell === null) return el("em", {}, "unknown");
  const text = cell.map((value) => asText(value, column)).join(", ");
  if (cell.length <= LISTED) return text || (column.absent ? el("em", {}, column.absent) : "–");
  return el("details", { class: "sk-list" }, el("summary", {}, `${cell.length} values`), text);
}

/**
 * @param {Cell} a
 * @param {Cell} b
 */
export const sameCell = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @param {ColumnHead} column */
export const heading = ({ title, unit }) => [title, unit ? el("small", {}, ` ${unit}`) : null];

/** @param {ColumnHead} column */
export const longTitle = (column) => (column.isLabel ? column.id : column.title);

/**
 * The head and the body of a table of types.
 * @param {Table} table
 * @param {number[]} rows
 * @param {string[]} ids
 * @param {string} [search] The query that each link carries.
 */
export function typeRows(table, rows, ids, search) {
  const columns = ids.map((id) => columnOf(table, id));
  const headings = columns.map((column) => el("th", {}, ...heading(column)));
  const lines = rows.map((row) => {
    const cells = columns.map((column) =>
      el("td", {}, cellContent(column[table.view][row], column)),
    );
    return el("tr", {}, el("th", { scope: "row" }, table.link(row, search)), ...cells);
  });
  return [
    el("thead", {}, el("tr", {}, el("th", {}, "Type"), ...headings)),
    el("tbody", {}, ...lines),
  ];
}

/**
 * @param {string} title
 * @param {HTMLElement} head
 * @param {HTMLElement} body
 */
export function scrollingTable(title, head, body) {
  return el(
    "div",
    { class: "sk-scroll", role: "region", tabindex: 0, "aria-label": title },
    el("table", { class: "sk-table sk-figures sk-sizes" }, head, body),
  );
}

/**
 * For the unknown cells among these, why they are so and how to fill them.
 * @param {Table} table
 * @param {Column[]} columns
 * @param {number[]} rows
 */
export function whyUnknown(table, columns, rows) {
  /** @type {Map<string, Set<string>>} */
  const titlesByCause = new Map();
  for (const column of columns) {
    const lacking = rows.filter((row) => column[table.view][row] === null);
    for (const cloud of new Set(lacking.map((row) => table.clouds[row]))) {
      const { title, region } = infoOf(table, cloud);
      const causes = {
        prices: `the prices of ${region ?? title} lack it: run skuref update`,
        scores: "no benchmark covers the processor",
        sources: `the ${title} source lacks it: run skuref update or skuref fetch`,
      };
      const cause = causes[column.restsOn];
      titlesByCause.set(cause, (titlesByCause.get(cause) ?? new Set()).add(column.title));
    }
  }
  const sentences = [...titlesByCause].map(
    ([cause, titles]) => `${EITHER.format(titles)} is unknown where ${cause}.`,
  );
  return sentences.join(" ");
}

/**
 * A spreadsheet must not run the value as a formula.
 * @param {Value} value
 */
function inert(value) {
  // The last digits of a product are the error of floating point.
  if (typeof value === "number") return String(Number(value.toPrecision(15)));
  return /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
}

/** @param {string} text */
function quoted(text) {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {Column[]} columns
 * @param {number[]} rows
 * @param {View} view
 */
export function toCsv(columns, rows, view) {
  const header = columns.map(({ id, unit }) => inert(unit ? `${id} (${unit})` : id));
  const body = rows.map((row) =>
    columns.map((column) => column[view][row]?.map(inert).join(" ") ?? "unknown"),
  );
  return [header, ...body].map((line) => `${line.map(quoted).join(",")}\n`).join("");
}
