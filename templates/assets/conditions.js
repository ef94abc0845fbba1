// The filter language. It mirrors skuref/query/conditions.py, and a test holds the two together.

import { withCells } from "./table.js";

export const COMPARISONS = {
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
};
const SYNTAX = /^(!?) *([A-Za-z0-9_./-]+) *(?:(>=|<=|!=|==?|>|<|~)(.*))?$/;
const AMOUNT = /^([0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18}) *([A-Za-z%]*)$/;
const BYTES = new Map(Object.entries({ ki: 2 ** 10, mi: 2 ** 20, gi: 2 ** 30, ti: 2 ** 40, m: 1e6, g: 1e9, t: 1e12 }));
const NOTHING = [0, "false", "none"];

/** By id or, for a label, by the end of its key. Where clouds have such a label each, it reads their own. */
export function findColumn(name, { columns, nameStarts, rows, clouds }) {
  const wanted = name.trim().toLowerCase();
  const id = [name.trim(), wanted, wanted.replaceAll("_", "-")].find((spelling) => columns.has(spelling));
  if (id) return columns.get(id);
  const matches = ["", ...nameStarts].flatMap((start) => [...columns.values()].filter((column) => column.id.endsWith(`/${start}${wanted}`)));
  if (!matches.length) throw new Error(`There is no column ${name}.`);
  const labelByCloud = Object.assign({}, ...matches.map((column) => column.labelByCloud).reverse());
  if (new Set(Object.values(labelByCloud)).size < 2) return matches[0];
  const cell = (row, view) => (clouds[row] in labelByCloud ? columns.get(labelByCloud[clouds[row]])[view][row] : []);
  return withCells({ ...matches[0], id: wanted, title: wanted, labelByCloud }, rows, cell);
}

export function parse(text, table) {
  const parts = SYNTAX.exec(text.trim());
  if (!parts || (parts[1] && parts[3])) throw new Error(`${text} is not a condition such as cpu>=8.`);
  const [, negated, name, sign, rest] = parts;
  const column = findColumn(name, table);
  if (!sign) return { column, operator: negated ? "lacks" : "has", operands: [] };
  const operator = sign === "==" ? "=" : sign;
  const operands = rest.split(",").map((part) => part.trim().toLowerCase());
  if (operator in COMPARISONS && operands.length > 1) throw new Error(`${text}: ${sign} takes one number.`);
  if (operator === "~" && column.numeric) throw new Error(`${text}: ${column.id} is a number.`);
  const numeric = operator in COMPARISONS || column.numeric;
  return { column, operator, operands: numeric ? operands.map((part) => amount(part, column, text)) : operands };
}

/** A number in the column's unit, or a size with a unit of its own. */
export function amount(text, column, condition) {
  const parts = AMOUNT.exec(text);
  if (parts) {
    const [number, unit, ownUnit] = [Number(parts[1]), parts[2], column.unit.toLowerCase()];
    const [given, own] = [unit, ownUnit].map((each) => BYTES.get(each.replace(/b$/, "")));
    if (unit === "" || unit === ownUnit) return number;
    if (given && own) return (number * given) / own;
    if (unit === "m" && column.id.endsWith("cpu")) return number / 1000;
  }
  throw new Error(`${condition}: ${column.id} needs a number${column.unit ? ` in ${column.unit}` : ""}.`);
}

export function asNumber(value) {
  if (typeof value === "number") return value;
  const parts = AMOUNT.exec(value);
  return parts && !parts[2] ? Number(parts[1]) : null;
}

export function holds({ column, operator, operands }, cell) {
  if (cell === null) return false;
  if (operator === "has" || operator === "lacks") {
    return cell.some((value) => column.isLabel || !NOTHING.includes(value)) === (operator === "has");
  }
  if (operator in COMPARISONS) {
    return cell.map(asNumber).some((number) => number !== null && COMPARISONS[operator](number, operands[0]));
  }
  const values = cell.map((value) => (typeof value === "string" ? value.toLowerCase() : value));
  if (operator === "~") return values.some((value) => operands.some((part) => value.includes(part)));
  return values.some((value) => operands.includes(value)) === (operator === "=");
}

/** The rows that match, and those that are left out only because a value is unknown. */
export function filter(rows, conditions, view) {
  const passes = (row, condition) => holds(condition, condition.column[view][row]);
  const open = rows.filter((row) => conditions.every((each) => each.column[view][row] === null || passes(row, each)));
  const isKnown = (row) => conditions.every((each) => each.column[view][row] !== null);
  return { matching: open.filter(isKnown), undecided: open.filter((row) => !isKnown(row)) };
}

/** Numbers come before text. Within text, 2xlarge comes before 12xlarge. */
export function sortKey(value) {
  const number = asNumber(value);
  if (number !== null) return [0, number];
  return [1, ...value.toLowerCase().split(/([0-9]{1,15})/).map((part, index) => (index % 2 ? Number(part) : part))];
}

export function compareKeys(a, b) {
  const at = a.findIndex((part, index) => index < b.length && part !== b[index]);
  return at < 0 ? a.length - b.length : a[at] < b[at] ? -1 : 1;
}

/** Rows with no value come last, in either direction. */
export function ordered(rows, cells, descending) {
  const keyed = rows.filter((row) => cells[row]?.length).map((row) => ({ row, key: sortKey(cells[row][0]) }));
  keyed.sort((a, b) => (descending ? compareKeys(b.key, a.key) : compareKeys(a.key, b.key)));
  return [...keyed.map(({ row }) => row), ...rows.filter((row) => !cells[row]?.length)];
}
