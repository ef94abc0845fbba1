// The filter language. It mirrors skuref/tables/conditions.py, and a test holds the two together.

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

export function findColumn(name, columns) {
  const wanted = name.trim().toLowerCase();
  const ids = [...columns.keys()];
  const id =
    [name.trim(), wanted, wanted.replaceAll("_", "-")].find((spelling) => columns.has(spelling)) ??
    ["/", "/instance-", "/sku-"].flatMap((start) => ids.filter((key) => key.endsWith(start + wanted)))[0];
  if (id === undefined) throw new Error(`There is no column ${name}.`);
  return columns.get(id);
}

export function parse(text, columns) {
  const parts = SYNTAX.exec(text.trim());
  if (!parts || (parts[1] && parts[3])) throw new Error(`${text} is not a condition such as cpu>=8.`);
  const [, negated, name, sign, rest] = parts;
  const column = findColumn(name, columns);
  if (!sign) return { column, operator: negated ? "lacks" : "has", operands: [] };
  const operator = sign === "==" ? "=" : sign;
  const operands = rest.split(",").map((part) => part.trim().toLowerCase());
  if (operator in COMPARISONS && operands.length > 1) throw new Error(`${text}: ${sign} takes one number.`);
  if (operator === "~" && column.numeric) throw new Error(`${text}: ${column.id} is a number.`);
  const numeric = operator in COMPARISONS || column.numeric;
  return { column, operator, operands: numeric ? operands.map((part) => amount(part, column, text)) : operands };
}

function amount(text, column, condition) {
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

/** The rows that match, and how many others are left out only because a value is unknown. */
export function filter(rows, conditions, view) {
  const passes = (row, condition) => holds(condition, condition.column[view][row]);
  const open = rows.filter((row) => conditions.every((each) => each.column[view][row] === null || passes(row, each)));
  const matching = open.filter((row) => conditions.every((each) => each.column[view][row] !== null));
  return { matching, undecided: open.length - matching.length };
}

/** Numbers come before text, and rows with no value last, in either direction. */
export function ordered(rows, cells, descending) {
  const keyed = rows
    .filter((row) => cells[row]?.length)
    .map((row) => ({ row, number: asNumber(cells[row][0]), text: String(cells[row][0]).toLowerCase() }));
  const compare = (a, b) => {
    if (a.number !== null && b.number !== null) return a.number - b.number;
    return (a.number === null) - (b.number === null) || (a.text > b.text) - (a.text < b.text);
  };
  keyed.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  return [...keyed.map(({ row }) => row), ...rows.filter((row) => !cells[row]?.length)];
}
