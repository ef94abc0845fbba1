// A filtered set as a NodePool that selects just those types on unmodified Karpenter.
// It mirrors skuref/query/requirements.py, which explains it. A test holds both to the same bytes.
/** @import { CloudInfo, Condition, Table, Value } from "./types.js" */
import { infoOf, mayLaunch } from "./columns.js";
import { COMPARISONS, holds } from "./conditions.js";
import { count } from "./wording.js";

/**
 * @typedef {object} Line One requirement.
 * @property {string} key
 * @property {string} operator
 * @property {string[]} values
 */

/**
 * @typedef {object} Pool
 * @property {string} name
 * @property {number[]} wanted
 * @property {string[]} labels What its template sets, each as YAML.
 * @property {string[]} notes
 */

const INSTANCE_TYPE = "node.kubernetes.io/instance-type";
const ZONE = "topology.kubernetes.io/zone";
const REGION = "topology.kubernetes.io/region";
const INLINE_VALUES = 8;
const MOST_POOLS = 8;
const LONGEST_NAME = 63;
const LABEL_VALUE = /^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$/;
/** @type {Record<string, string>} */
const LIST_NOTES = {
  In: "# Types that the cloud adds later are not allowed until you list them.\n",
  NotIn: "# This will also allow types that the cloud adds later, even unsuitable ones.\n",
};

/**
 * Those of the rows that are the cloud's, and that Karpenter may launch.
 * @param {Table} table
 * @param {string} cloud
 * @param {number[]} rows
 */
export function launchable(table, cloud, rows) {
  return rows.filter((row) => table.clouds[row] === cloud && mayLaunch(table, row, "karpenter"));
}

/**
 * One NodePool, or one for each value of a label that only a rule adds.
 * @param {Table} table
 * @param {string} cloud
 * @param {number[]} chosen
 * @param {Condition[]} conditions
 */
export function nodePool(table, cloud, chosen, conditions) {
  return poolsFor(table, cloud, launchable(table, cloud, chosen), conditions)
    .map((pool) => poolAsYaml(table, cloud, pool, conditions))
    .join("---\n");
}

/**
 * The types, parted by their values of the filter's added labels.
 * @param {Table} table
 * @param {string} cloud
 * @param {number[]} wanted
 * @param {Condition[]} conditions
 * @returns {Pool[]}
 */
function poolsFor(table, cloud, wanted, conditions) {
  /** @type {(key: string, row: number) => Value | undefined} */
  const corrected = (key, row) => table.columns.get(key)?.corrected[row]?.[0];
  const added = infoOf(table, cloud).poolKeys.filter(
    ([key]) =>
      conditions.some(({ column }) => column.labelByCloud[cloud] === key) &&
      wanted.every((row) => corrected(key, row) !== undefined),
  );
  if (!added.length) return [{ name: cloud, wanted, labels: [], notes: [] }];

  /** @type {string[]} */
  const notes = [];
  const settable = [];
  const markers = [];
  let pools = 1;
  for (const [key, inPool] of added) {
    const values = [...new Set(wanted.map((row) => String(corrected(key, row))))];
    const reason = whyNotSet(values, pools);
    if (reason) {
      notes.push(`${key} is not set, since ${reason}.`);
      const name = `has-${key.split("/").at(-1)}`.slice(0, LONGEST_NAME).replace(/[-_.]+$/, "");
      markers.push(`skuref/${name}: "true"`);
      continue;
    }
    pools *= values.length;
    settable.push([key, inPool]);
    if (inPool !== key)
      notes.push(`The NodePool CRD rejects ${key}, so the pool uses ${inPool} instead.`);
  }

  /** @type {Map<string, Pool>} */
  const bySelector = new Map();
  for (const row of wanted) {
    const labels = settable
      .map(([key, inPool]) => `${scalar(inPool)}: ${scalar(String(corrected(key, row)))}`)
      .concat(markers);
    const selector = `A pod selects these nodes with nodeSelector: {${labels.join(", ")}}`;
    const name = `${cloud}-${bySelector.size + 1}`;
    const pool = bySelector.get(selector) ?? {
      name,
      wanted: [],
      labels,
      notes: [...notes, selector],
    };
    pool.wanted.push(row);
    bySelector.set(selector, pool);
  }
  const parted = [...bySelector.values()];
  return parted.length > 1 ? parted : [{ ...parted[0], name: cloud }];
}

/**
 * @param {string[]} values A label's values among the types.
 * @param {number} pools How many pools the earlier labels need.
 */
function whyNotSet(values, pools) {
  if (!values.every((value) => LABEL_VALUE.test(value))) {
    return "one of its values is not a valid label value";
  }
  const isTooMany = pools * values.length > MOST_POOLS;
  return isTooMany ? `a pool sets one value and these types have ${values.length}` : "";
}

/**
 * @param {Table} table
 * @param {string} cloud
 * @param {Pool} pool
 * @param {Condition[]} conditions
 */
function poolAsYaml(table, cloud, { name, wanted, labels, notes }, conditions) {
  const { title, nodeClass } = infoOf(table, cloud);
  const [group, kind] = nodeClass ?? [];
  const { lines, remaining } = linesForConditions(table, cloud, wanted, conditions);
  const closing = closingList(table, cloud, wanted, remaining, conditions, labels.length > 0);
  if (closing) lines.push(closing);
  const requirements = `requirements:${lines.map(asYaml).join("") || " []"}`;
  const comments = notes.map((note) => `# ${note}\n`).join("");
  const entries = labels.map((label) => `        ${label}\n`).join("");
  const metadata = entries && `    metadata:\n      labels:\n${entries}`;
  return `# ${title}: ${count(wanted.length, "type")}.
${closing ? LIST_NOTES[closing.operator] : ""}${comments}apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: ${name}
spec:
  template:
${metadata}    spec:
      nodeClassRef:
        group: ${group}
        kind: ${kind}
        name: default
${requirements.replace(/^/gm, "      ")}
`;
}

/**
 * A label as Karpenter sees it.
 * @param {Table} table
 * @param {string} key
 * @param {number} row
 */
function labelOf(table, key, row) {
  const column = table.columns.get(key);
  return column ? column.karpenter[row] : [];
}

/**
 * @param {Table} table
 * @param {string} key
 * @param {number[]} rows
 */
function valuesOf(table, key, rows) {
  return [...new Set(rows.flatMap((row) => labelOf(table, key, row) ?? []))].map(String).sort();
}

/**
 * The rows that meet a requirement, or may.
 * @param {Table} table
 * @param {Line} line
 * @param {number[]} rows
 */
function keep(table, line, rows) {
  const admits = admitter(line);
  return rows.filter((row) => {
    const cell = labelOf(table, line.key, row);
    return cell === null || admits(cell);
  });
}

/**
 * The conditions that a real label can express, and the types that those leave.
 * @param {Table} table
 * @param {string} cloud
 * @param {number[]} wanted
 * @param {Condition[]} conditions
 */
function linesForConditions(table, cloud, wanted, conditions) {
  const { grouping, zoneId } = infoOf(table, cloud);
  const places = [ZONE, zoneId, REGION];
  const asked = conditions
    .map((condition) => ({ condition, key: condition.column.labelByCloud[cloud] }))
    .filter(({ key }) => key && key !== INSTANCE_TYPE && !grouping.includes(key))
    .sort((a, b) => Number(a.key === REGION) - Number(b.key === REGION));

  /** @type {Line[]} */
  const lines = [];
  let remaining = launchable(table, cloud, table.rows);
  for (const { condition, key } of asked) {
    const isPlace = places.includes(key);
    if (isPlace && lines.some((earlier) => places.includes(earlier.key))) continue;
    const isChoice =
      isPlace || remaining.some((row) => (labelOf(table, key, row) ?? []).length > 1);
    const line = lineThatKeeps(table, wanted, condition, key, isChoice);
    if (!line) continue;
    const narrowed = keep(table, line, remaining);
    if (isChoice || narrowed.length < remaining.length) {
      lines.push(line);
      remaining = narrowed;
    }
  }
  return { lines, remaining };
}

/**
 * A condition as a requirement, if one can be written that every wanted type meets.
 * @param {Table} table
 * @param {number[]} wanted
 * @param {Condition} condition
 * @param {string} key
 * @param {boolean} isChoice Whether a node takes one of several values.
 */
function lineThatKeeps(table, wanted, condition, key, isChoice) {
  if (!isChoice && wanted.some((row) => labelOf(table, key, row) === null)) return null;
  const line = (isChoice ? choice : translate)(condition, key, valuesOf(table, key, wanted));
  return line && keep(table, line, wanted).length === wanted.length ? line : null;
}

/**
 * The list of categories, families or names that does the rest, if one is needed.
 * @param {Table} table
 * @param {string} cloud
 * @param {number[]} wanted
 * @param {number[]} remaining
 * @param {Condition[]} conditions
 * @param {boolean} keepsOutLaterTypes
 */
function closingList(table, cloud, wanted, remaining, conditions, keepsOutLaterTypes) {
  const info = infoOf(table, cloud);
  const widestFirst = [...info.grouping, INSTANCE_TYPE];
  const listed = allowListKeys(conditions, cloud, info, widestFirst);
  const allowLists = keepsOutLaterTypes ? (listed ?? widestFirst).slice(-2) : listed;
  if (remaining.length === wanted.length && !allowLists) return undefined;

  const isWanted = new Set(wanted);
  const unwanted = remaining.filter((row) => !isWanted.has(row));
  /** @param {Line} line */
  const isExact = (line) =>
    line.values.length > 0 &&
    keep(table, line, wanted).length === wanted.length &&
    keep(table, line, unwanted).length === 0;
  for (const key of allowLists ?? widestFirst) {
    const lists = [{ key, operator: "In", values: valuesOf(table, key, wanted) }];
    if (!allowLists) lists.push({ key, operator: "NotIn", values: valuesOf(table, key, unwanted) });
    const exact = lists.filter(isExact).sort((a, b) => a.values.length - b.values.length);
    if (exact.length) return exact[0];
  }
  return undefined;
}

/**
 * Where the filter lists names, families or categories, the key of those and narrower ones.
 * @param {Condition[]} conditions
 * @param {string} cloud
 * @param {CloudInfo} info
 * @param {string[]} widestFirst
 */
function allowListKeys(conditions, cloud, { typeNameKeys, grouping }, widestFirst) {
  const listed = conditions
    .filter(({ operator }) => operator === "=")
    .map(({ column }) => column.labelByCloud[cloud] ?? column.id)
    .map((key) => (key === "name" || typeNameKeys.includes(key) ? INSTANCE_TYPE : key))
    .map((key) => (key === "family" ? grouping.at(-1) : key));
  const narrowest = widestFirst.findLastIndex((key) => listed.includes(key));
  return narrowest < 0 ? null : widestFirst.slice(narrowest);
}

/**
 * Where a node takes one of several values, those that were asked for.
 * @param {Condition} condition
 * @param {string} key
 * @param {string[]} values
 * @returns {Line | null}
 */
function choice(condition, key, values) {
  if (["has", "lacks"].includes(condition.operator)) return null;
  const asked = values.filter((value) => holds(condition, [value]));
  return asked.length ? { key, operator: "In", values: asked } : null;
}

/**
 * @param {Condition} condition
 * @param {string} key
 * @param {string[]} values
 * @returns {Line | null}
 */
function translate({ column, operator, operands }, key, values) {
  if (operator in COMPARISONS) {
    const bound = Number(operands[0]) * column.labelScale;
    const [floor, ceiling] = [Math.floor(bound), Math.ceil(bound)];
    /** @type {Record<string, number>} */
    const exclusive = { ">": floor, ">=": ceiling - 1, "<": ceiling, "<=": floor + 1 };
    const limit = exclusive[operator];
    if (limit < 0 || limit >= 1e15) return null;
    return { key, operator: operator.startsWith(">") ? "Gt" : "Lt", values: [String(limit)] };
  }
  if (operator === "has") return { key, operator: "Exists", values: [] };
  if (operator === "=" || operator === "lacks") {
    return { key, operator: values.length ? "In" : "DoesNotExist", values };
  }
  return null;
}

/** @param {Value[]} cell */
function integers(cell) {
  return cell.filter((value) => /^[+-]?[0-9]{1,18}$/.test(String(value))).map(Number);
}

/** @param {Line} line */
function admitter({ operator, values }) {
  /** @type {Set<Value>} */
  const listed = new Set(values);
  /** @type {Record<string, (cell: Value[]) => boolean>} */
  const tests = {
    In: (cell) => cell.some((value) => listed.has(value)),
    NotIn: (cell) => !cell.length || cell.some((value) => !listed.has(value)),
    Exists: (cell) => cell.length > 0,
    DoesNotExist: (cell) => !cell.length,
    Gt: (cell) => integers(cell).some((number) => number > Number(values[0])),
    Lt: (cell) => integers(cell).some((number) => number < Number(values[0])),
  };
  return tests[operator];
}

/** @param {string} text */
function scalar(text) {
  const isSafe = /^[A-Za-z][A-Za-z0-9_./-]*$/.test(text);
  const isNotText = /^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return isSafe && !isNotText ? text : JSON.stringify(text);
}

/** @param {Line} line */
function asYaml({ key, operator, values }) {
  const head = `\n  - key: ${scalar(key)}\n    operator: ${operator}`;
  if (values.length > INLINE_VALUES) {
    return `${head}\n    values:${values.map((value) => `\n      - ${scalar(value)}`).join("")}`;
  }
  return values.length ? `${head}\n    values: [${values.map(scalar).join(", ")}]` : head;
}
