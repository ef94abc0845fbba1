// "My pod": what a pod requests, divided into the published allocatable figures.

import { amount } from "./conditions.js";
import { change, query } from "./query.js";
import { mayLaunch, withCells } from "./table.js";

/** Each is counted in its smallest unit, so that the division is exact. */
const RESOURCES = [
  { name: "cpu", column: "allocatable-cpu", request: "cpu", daemons: "daemon-cpu", scale: 1000 },
  { name: "memory", column: "allocatable-memory", request: "memory", daemons: "daemon-memory", scale: 2 ** 30 },
  { name: "gpus", column: "allocatable-gpus", request: "gpus", scale: 1 },
  { name: "pods", column: "pods", daemons: "daemon-pods", scale: 1 },
];

/** Kubernetes rounds a request up. The first rounding removes the error of floating point. */
const roundUp = (number) => Math.ceil(Number(number.toPrecision(14)));

function readField(input, columns) {
  const text = input.value.trim().toLowerCase();
  const label = input.labels[0].textContent.trim();
  const resource = RESOURCES.find(({ request, daemons, scale }) => scale > 1 && [request, daemons].includes(input.name));
  if (!text) return 0;
  if (resource) return roundUp(amount(text, columns.get(resource.column), label) * resource.scale);
  if (!/^[0-9]{1,9}$/.test(text)) throw new Error(`${label} needs a whole number.`);
  return Number(text);
}

/** Replicas on one node, and the resource that runs out first. Null where that rests on an unknown figure. */
function fit(pod, allocatable) {
  const limits = RESOURCES.flatMap(({ name, column, request, daemons, scale }) => {
    const [each, taken, cell] = [request ? pod[request] : 1, pod[daemons] ?? 0, allocatable(column)];
    if (cell === null) return each || taken ? [null] : [];
    const free = Math.round(cell[0] * scale) - taken;
    return each || free < 0 ? [{ name, replicas: free < 0 ? 0 : Math.floor(free / each) }] : [];
  });
  const [least] = limits.filter(Boolean).sort((a, b) => a.replicas - b.replicas);
  return limits.includes(null) && least?.replicas !== 0 ? null : least;
}

export class PodForm {
  constructor(form) {
    this.inputs = [...form.elements];
    form.addEventListener("input", ({ target }) => change({ [target.name]: target.value.trim() ? [target.value] : [] }, { field: target }));
  }

  /** The table with the pod's columns. Where a field cannot be read, they are empty. */
  extend(table) {
    const problems = [];
    const pod = {};
    for (const input of this.inputs) {
      const value = query().get(input.name) ?? "";
      if (input.value.trim() !== value.trim()) input.value = value;
      try {
        pod[input.name] = readField(input, table.columns);
      } catch (error) {
        problems.push(error.message);
      }
    }
    const isGiven = !problems.length && Boolean(pod.cpu || pod.memory || pod.gpus);
    const asked = JSON.stringify(isGiven && pod);
    if (this.last?.from !== table.columns || this.last.asked !== asked) {
      this.last = { from: table.columns, asked, ...podColumns(table, isGiven ? pod : null) };
    }
    const { columns, fits } = this.last;
    const shown = ["per-node", "limited-by", "nodes", "replica-cost", "total-cost", "price", "arch", "allocatable-cpu", "allocatable-memory", "pods"];
    const hasRoom = (row) => fits[row]?.replicas > 0;
    return {
      ...table, columns, problems,
      isTooSmall: (row) => fits[row]?.replicas === 0,
      rows: [...table.rows.filter(hasRoom), ...table.rows.filter((row) => !hasRoom(row))],
      defaults: pod.gpus ? [...shown, "allocatable-gpus"] : shown,
      usualSort: pod.replicas ? "total-cost" : "replica-cost",
    };
  }
}

function podColumns(table, pod) {
  const columns = new Map(table.columns);
  // The scheduler goes by one view, whichever the reader has chosen.
  const view = (row) => table.cloudInfo.get(table.clouds[row]).fitView;
  const scheduled = (id, row) => table.columns.get(id)[view(row)][row];
  for (const { column } of RESOURCES) columns.set(column, withCells(columns.get(column), table.rows, (row) => scheduled(column, row)));

  const fits = table.rows.map((row) => {
    if (!pod) return undefined;
    return mayLaunch(table, row, view(row)) ? fit(pod, (id) => scheduled(id, row)) : { name: "not launchable", replicas: 0 };
  });
  const price = table.columns.get("price");
  const add = (id, title, cell, like = { numeric: true, unit: "", places: 0 }) =>
    columns.set(id, withCells({ ...like, id, title, isLabel: false, labelByCloud: {} }, table.rows, (row) =>
      (fits[row] ? cell(fits[row], price.corrected[row]) : fits[row] === null ? null : [])));
  const nodes = (replicas) => Math.ceil((pod.replicas || 1) / replicas);
  add("per-node", "Replicas per node", ({ replicas }) => [replicas]);
  add("limited-by", "Limited by", ({ name }) => [name], { numeric: false, unit: "" });
  add("nodes", "Nodes needed", ({ replicas }) => (replicas ? [nodes(replicas)] : []));
  add("replica-cost", "Cost per replica", ({ replicas }, hourly) => (replicas ? hourly && [hourly[0] / replicas] : []), { ...price, places: 5, leastPlaces: 5 });
  add("total-cost", "Cost of those nodes", ({ replicas }, hourly) => (replicas ? hourly && [hourly[0] * nodes(replicas)] : []), price);
  return { columns, fits };
}
