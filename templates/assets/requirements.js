// A filtered set as a NodePool that selects just those types on unmodified Karpenter.
// It mirrors skuref/query/requirements.py, which explains it, and a test holds the two to the same bytes.

import { COMPARISONS, holds } from "./conditions.js";
import { count } from "./dom.js";
import { mayLaunch } from "./table.js";

const INSTANCE_TYPE = "node.kubernetes.io/instance-type";
const ZONE = "topology.kubernetes.io/zone";
const REGION = "topology.kubernetes.io/region";
const LIST_NOTES = {
  In: "# An In list keeps out types that appear later.\n",
  NotIn: "# A NotIn list lets in types that appear later.\n",
};
const INLINE_VALUES = 8;

/** Those of the rows that are the cloud's, and that Karpenter may launch. */
export const launchable = (table, cloud, rows) => rows.filter((row) => table.clouds[row] === cloud && mayLaunch(table, row, "karpenter"));

export function nodePool(table, cloud, chosen, conditions) {
  const { title, nodeClass: [group, kind] } = table.cloudInfo.get(cloud);
  const wanted = launchable(table, cloud, chosen);
  const { lines, closing } = select(table, cloud, wanted, conditions);
  const requirements = `requirements:${[...lines, closing].filter(Boolean).map(asYaml).join("") || " []"}`;
  return `# ${title}: ${count(wanted.length, "type")}.
${LIST_NOTES[closing?.operator] ?? ""}apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: ${cloud}
spec:
  template:
    spec:
      nodeClassRef:
        group: ${group}
        kind: ${kind}
        name: default
${requirements.replace(/^/gm, "      ")}
`;
}

function select(table, cloud, wanted, conditions) {
  const info = table.cloudInfo.get(cloud);
  const cell = (key, row) => (table.columns.has(key) ? table.columns.get(key).karpenter[row] : []);
  const valuesOf = (key, rows) => [...new Set(rows.flatMap((row) => cell(key, row) ?? []))].sort();
  const keep = (line, rows) => {
    const admits = admitter(line);
    return rows.filter((row) => cell(line.key, row) === null || admits(cell(line.key, row)));
  };
  const listKeys = [...info.grouping, INSTANCE_TYPE];
  const places = [ZONE, info.zoneId, REGION];
  const asked = conditions.map((condition) => [condition, condition.column.labelByCloud[cloud]]).filter(([, key]) => key);
  const lines = [];
  let pool = launchable(table, cloud, table.rows);

  for (const [condition, key] of asked.sort(([, a], [, b]) => (a === REGION) - (b === REGION))) {
    if (listKeys.includes(key) || (places.includes(key) && lines.some((line) => places.includes(line.key)))) continue;
    const isChoice = places.includes(key) || pool.some((row) => cell(key, row)?.length > 1);
    const line = (isChoice ? choice : translate)(condition, key, valuesOf(key, wanted));
    if (!line || keep(line, wanted).length < wanted.length) continue;
    if (!isChoice && wanted.some((row) => cell(key, row) === null)) continue;
    if (isChoice || keep(line, pool).length < pool.length) {
      lines.push(line);
      pool = keep(line, pool);
    }
  }

  const allowLists = allowListKeys(conditions, cloud, info, listKeys);
  if (pool.length === wanted.length && !allowLists) return { lines };
  const inside = new Set(wanted);
  const unwanted = pool.filter((row) => !inside.has(row));
  const [closing] = (allowLists ?? listKeys).flatMap((key) =>
    (allowLists ? ["In"] : ["In", "NotIn"])
      .map((operator) => ({ key, operator, values: valuesOf(key, operator === "In" ? wanted : unwanted) }))
      .filter((line) => line.values.length && keep(line, wanted).length === wanted.length && !keep(line, unwanted).length)
      .sort((a, b) => a.values.length - b.values.length),
  );
  return { lines, closing };
}

function allowListKeys(conditions, cloud, { typeNameKeys, grouping }, widestFirst) {
  const meaning = new Map([...["name", ...typeNameKeys].map((key) => [key, INSTANCE_TYPE]), ["family", grouping.at(-1)]]);
  const listed = conditions
    .filter(({ operator }) => operator === "=")
    .map(({ column }) => column.labelByCloud[cloud] ?? column.id)
    .map((key) => meaning.get(key) ?? key);
  const narrowest = widestFirst.findLastIndex((key) => listed.includes(key));
  return narrowest < 0 ? null : widestFirst.slice(narrowest);
}

function choice(condition, key, values) {
  const asked = values.filter((value) => holds(condition, [value]));
  return asked.length && !["has", "lacks"].includes(condition.operator) ? { key, operator: "In", values: asked } : null;
}

function translate({ column, operator, operands }, key, values) {
  if (operator in COMPARISONS) {
    const bound = operands[0] * column.labelScale;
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
