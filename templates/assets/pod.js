// "My pod": what a pod requests, divided into the published allocatable figures.
/** @import { Cell, Column, ColumnHead, Table } from "./types.js" */
import { columnOf, infoOf, mayLaunch, withCells } from "./columns.js";
import { amount } from "./conditions.js";
import { change, query } from "./query.js";
import { messageOf } from "./wording.js";

/**
 * @typedef {Record<string, number>} Pod Each field of the form, in its smallest unit.
 * @typedef {{ limitedBy: string, replicas: number }} Fit
 */

/** Each is counted in its smallest unit, so that the division is exact. */
const RESOURCES = [
  { name: "cpu", column: "allocatable-cpu", scale: 1000 },
  { name: "memory", column: "allocatable-memory", scale: 2 ** 30 },
  { name: "gpus", column: "allocatable-gpus", scale: 1 },
  { name: "pods", column: "pods", scale: 1 },
];
const DAEMON_SETS = "daemon-";
const SHOWN = [
  ...["per-node", "limited-by", "nodes", "replica-cost", "total-cost", "price"],
  ...["spot-price", "speed", "arch", "allocatable-cpu", "allocatable-memory", "pods"],
];

/**
 * Kubernetes rounds a request up. The first rounding removes the error of floating point.
 * @param {number} number
 */
const roundUp = (number) => Math.ceil(Number(number.toPrecision(14)));

/**
 * @param {HTMLInputElement} input
 * @param {Table} table
 */
function readField(input, table) {
  const text = input.value.trim().toLowerCase();
  if (!text) return 0;
  const label = input.labels?.[0].textContent.trim() ?? input.name;
  const resource = RESOURCES.find(({ name }) => name === input.name.replace(DAEMON_SETS, ""));
  if (resource && resource.scale > 1) {
    return roundUp(amount(text, columnOf(table, resource.column), label) * resource.scale);
  }
  if (!/^[0-9]{1,9}$/.test(text)) throw new Error(`${label} needs a whole number.`);
  return Number(text);
}

/**
 * Replicas on one node, and what runs out first. Null where that rests on an unknown figure.
 * @param {Pod} pod
 * @param {(column: string) => Cell} allocatable
 */
function fit(pod, allocatable) {
  /** @type {Fit[]} */
  const limits = [];
  let isUnknown = false;
  for (const { name, column, scale } of RESOURCES) {
    const request = name === "pods" ? 1 : pod[name];
    const taken = pod[DAEMON_SETS + name] ?? 0;
    const cell = allocatable(column);
    if (cell === null) {
      isUnknown ||= request > 0 || taken > 0;
      continue;
    }
    const free = Math.round(Number(cell[0]) * scale) - taken;
    if (free < 0) limits.push({ limitedBy: name, replicas: 0 });
    else if (request) limits.push({ limitedBy: name, replicas: Math.floor(free / request) });
  }
  const [least = null] = limits.sort((a, b) => a.replicas - b.replicas);
  return isUnknown && least?.replicas !== 0 ? null : least;
}

export class PodForm {
  /** @type {({ from: Table["columns"], asked: string } & ReturnType<typeof podColumns>) | null} */
  last = null;

  /** @param {HTMLElement} form */
  constructor(form) {
    this.inputs = [...form.querySelectorAll("input")];
    for (const field of this.inputs) {
      field.addEventListener("input", () => {
        change({ [field.name]: field.value.trim() ? [field.value] : [] }, { field });
      });
    }
  }

  /** @param {Table} table */
  read(table) {
    /** @type {Pod} */
    const pod = {};
    const problems = [];
    for (const input of this.inputs) {
      const value = query().get(input.name) ?? "";
      if (input.value.trim() !== value.trim()) input.value = value;
      try {
        pod[input.name] = readField(input, table);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    return { pod, problems };
  }

  /**
   * The table with the pod's columns. Where a field cannot be read, they are empty.
   * @param {Table} table
   * @returns {Table}
   */
  extend(table) {
    const { pod, problems } = this.read(table);
    const isGiven = !problems.length && Boolean(pod.cpu || pod.memory || pod.gpus);
    const asked = JSON.stringify(isGiven && pod);
    if (this.last?.from !== table.columns || this.last.asked !== asked) {
      this.last = { from: table.columns, asked, ...podColumns(table, isGiven ? pod : null) };
    }
    const { columns, fits } = this.last;
    /** @param {number} row */
    const hasRoom = (row) => Boolean(fits[row]?.replicas);
    return {
      ...table,
      columns,
      problems,
      isTooSmall: (row) => fits[row]?.replicas === 0,
      rows: [...table.rows.filter(hasRoom), ...table.rows.filter((row) => !hasRoom(row))],
      defaults: pod.gpus ? [...SHOWN, "allocatable-gpus"] : SHOWN,
      usualSort: pod.replicas ? "total-cost" : "replica-cost",
    };
  }
}

/**
 * @param {Table} table
 * @param {Pod | null} pod
 */
function podColumns(table, pod) {
  /** @type {Map<string, Column>} */
  const columns = new Map(table.columns);
  // The scheduler goes by one view, whichever the reader has chosen.
  const views = table.clouds.map((cloud) => infoOf(table, cloud).fitView);
  for (const { column: id } of RESOURCES) {
    const column = columnOf(table, id);
    columns.set(
      id,
      withCells(column, table.rows, (row) => column[views[row]][row]),
    );
  }
  const fits = table.rows.map((row) => {
    if (!pod) return undefined;
    if (!mayLaunch(table, row, views[row])) return { limitedBy: "not launchable", replicas: 0 };
    return fit(pod, (id) => columnOf(table, id)[views[row]][row]);
  });

  const price = columnOf(table, "price");
  /**
   * @param {Pick<ColumnHead, "id" | "title"> & Partial<ColumnHead>} head It is otherwise a price's.
   * @param {(fit: Fit, row: number) => Cell} cell
   */
  function add(head, cell) {
    const column = withCells({ ...price, ...head }, table.rows, (row) => {
      const onType = fits[row];
      if (onType === undefined) return [];
      return onType && cell(onType, row);
    });
    columns.set(head.id, column);
  }
  /** @param {number} replicas */
  const nodes = (replicas) => Math.ceil((pod?.replicas || 1) / replicas);
  /**
   * @param {(hourly: number, replicas: number) => number} cost
   * @returns {(fit: Fit, row: number) => Cell}
   */
  function priced(cost) {
    return ({ replicas }, row) => {
      const hourly = price.corrected[row];
      if (!replicas) return [];
      return hourly && [cost(Number(hourly[0]), replicas)];
    };
  }

  const whole = { unit: "", places: 0, leastPlaces: 0 };
  add({ id: "per-node", title: "Replicas per node", ...whole }, ({ replicas }) => [replicas]);
  add({ id: "limited-by", title: "Limited by", numeric: false, unit: "" }, ({ limitedBy }) => [
    limitedBy,
  ]);
  add({ id: "nodes", title: "Nodes needed", ...whole }, ({ replicas }) =>
    replicas ? [nodes(replicas)] : [],
  );
  add(
    { id: "replica-cost", title: "Cost per replica", places: 5, leastPlaces: 5 },
    priced((hourly, replicas) => hourly / replicas),
  );
  add(
    { id: "total-cost", title: "Cost of those nodes" },
    priced((hourly, replicas) => hourly * nodes(replicas)),
  );
  return { columns, fits };
}
