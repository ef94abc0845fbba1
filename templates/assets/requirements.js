// A filtered set as NodePool requirements that select just those types on unmodified Karpenter.
// It mirrors skuref/tables/selector.py, which explains it, and a test holds the two to the same bytes.

import { COMPARISONS } from "./conditions.js";
import { count } from "./dom.js";

const INSTANCE_TYPE = "node.kubernetes.io/instance-type";
const LIST_NOTES = {
  In: "# An In list keeps out types that appear later.\n",
  NotIn: "# A NotIn list lets in types that appear later.\n",
};
const INLINE_VALUES = 8;

export function requirements(table, chosen, conditions) {
  const launchable = table.columns.get("launchable").karpenter;
  const wantedRows = new Set(chosen);
  const documents = Object.keys(table.cloudInfo).flatMap((cloud) => {
    const pool = table.rows.filter((row) => table.clouds[row] === cloud && launchable[row]?.[0] !== "false");
    const wanted = pool.filter((row) => wantedRows.has(row));
    return wanted.length ? [forCloud(table, cloud, pool, wanted, conditions)] : [];
  });
  return documents.join("---\n");
}

function forCloud(table, cloud, pool, wanted, conditions) {
  const cell = (key, row) => (table.columns.has(key) ? table.columns.get(key).karpenter[row] : []);
  const valuesOf = (key, rows) => [...new Set(rows.flatMap((row) => cell(key, row) ?? []))].sort();
  const keep = (line, rows) => {
    const admits = admitter(line);
    return rows.filter((row) => admits(cell(line.key, row) ?? []));
  };
  const listKeys = [...table.cloudInfo[cloud].grouping, INSTANCE_TYPE];
  const lines = [];

  for (const condition of conditions) {
    const key = condition.column.stock[cloud];
    if (!key || listKeys.includes(key) || !pool.every((row) => cell(key, row)?.length < 2)) continue;
    const line = translate(condition, key, valuesOf(key, wanted));
    if (line && keep(line, wanted).length === wanted.length && keep(line, pool).length < pool.length) {
      lines.push(line);
      pool = keep(line, pool);
    }
  }

  let note = "";
  if (pool.length > wanted.length) {
    const inside = new Set(wanted);
    const unwanted = pool.filter((row) => !inside.has(row));
    const [closing] = listKeys.flatMap((key) =>
      [
        { key, operator: "In", values: valuesOf(key, wanted) },
        { key, operator: "NotIn", values: valuesOf(key, unwanted) },
      ]
        .filter((line) => line.values.length && keep(line, wanted).length === wanted.length && !keep(line, unwanted).length)
        .sort((a, b) => a.values.length - b.values.length),
    );
    lines.push(closing);
    note = LIST_NOTES[closing.operator];
  }
  const body = lines.map(asYaml).join("") || " []";
  return `# ${table.cloudInfo[cloud].title}: ${count(wanted.length, "type")}.\n${note}requirements:${body}\n`;
}

function translate({ column, operator, operands }, key, values) {
  if (operator in COMPARISONS) {
    const bound = operands[0] * column.stockScale;
    const [floor, ceiling] = [Math.floor(bound), Math.ceil(bound)];
    const limit = { ">": floor, ">=": ceiling - 1, "<": ceiling, "<=": floor + 1 }[operator];
    const line = { key, operator: operator.startsWith(">") ? "Gt" : "Lt", values: [String(limit)] };
    return limit >= 0 && limit < 1e15 ? line : null;
  }
  if (operator === "has") return { key, operator: "Exists", values: [] };
  if (operator === "=" || operator === "lacks") return { key, operator: values.length ? "In" : "DoesNotExist", values };
  return null;
}

function admitter({ operator, values }) {
  const listed = new Set(values);
  const integers = (cell) => cell.filter((value) => /^[+-]?[0-9]{1,18}$/.test(value)).map(Number);
  return {
    In: (cell) => cell.some((value) => listed.has(value)),
    NotIn: (cell) => !cell.length || cell.some((value) => !listed.has(value)),
    Exists: (cell) => cell.length > 0,
    DoesNotExist: (cell) => !cell.length,
    Gt: (cell) => integers(cell).some((number) => number > Number(values[0])),
    Lt: (cell) => integers(cell).some((number) => number < Number(values[0])),
  }[operator];
}

function scalar(text) {
  const plain = /^[A-Za-z][A-Za-z0-9_./-]*$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return plain ? text : JSON.stringify(text);
}

function asYaml({ key, operator, values }) {
  const head = `\n  - key: ${scalar(key)}\n    operator: ${operator}`;
  if (values.length > INLINE_VALUES) return `${head}\n    values:${values.map((value) => `\n      - ${scalar(value)}`).join("")}`;
  return values.length ? `${head}\n    values: [${values.map(scalar).join(", ")}]` : head;
}
