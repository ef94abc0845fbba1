// What "My pod" opens with: the best few nodes for the pod, their cost, and why.
/** @import { Pod } from "./pod-form.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Table } from "./types.js" */
import { gpuFraction } from "./cells.js";
import { columnOf, infoOf, numberAt, valueAt } from "./columns.js";
import { ordered } from "./conditions.js";
import { el } from "./dom.js";
import { money, monthlyMoney } from "./money.js";
import { costColumn } from "./pod.js";
import { count, withCommas } from "./wording.js";

const BEST = 3;
const WITHOUT_ATTACHED_GPUS =
  "Google Cloud can also attach GPUs, such as the T4, to N1 types. Those are not considered here.";

/** @param {Pod} pod */
function requestsOf({ cpu, memory, gpus }) {
  const size = memory >= 2 ** 30 ? [memory / 2 ** 30, "GiB"] : [memory / 2 ** 20, "MiB"];
  const parts = [
    cpu && `${cpu / 1000} CPU`,
    memory && `${Number(Number(size[0]).toFixed(2))} ${size[1]}`,
    gpus && count(gpus, "GPU"),
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * @param {Table} table
 * @param {number} row
 * @param {string} id The column of the hourly cost.
 */
function costOf(table, row, id) {
  const { currency = "" } = columnOf(table, id);
  const hourly = numberAt(table, id, row);
  const { hasFee, title } = infoOf(table, table.clouds[row]);
  if (Number.isNaN(hourly)) return `No ${table.buy.noun} is known on ${title}`;
  const floor = valueAt(table, "price-leaves-out", row) ? "At least " : "";
  const cost = `${money(hourly, currency)} an hour, ${monthlyMoney(hourly, currency)} a month`;
  return floor + cost + (hasFee ? ", before the management fee" : "");
}

/**
 * Such as "1/6 of one NVIDIA A10, with 4 GB".
 * @param {Table} table
 * @param {number} row
 */
function gpusOf(table, row) {
  const number = numberAt(table, "gpus", row, "corrected") || 1;
  const share = gpuFraction(table, row);
  const amount = share ? `${share} of one` : `${number} ×`;
  const gpus = `${amount} ${valueAt(table, "gpu-model", row) ?? "GPU"}`;
  const memory = Number(numberAt(table, "memory-per-gpu", row).toFixed(1));
  return memory ? `${gpus}, with ${memory} GB${number > 1 ? " each" : ""}` : gpus;
}

/**
 * @param {Table} table
 * @param {number} row
 * @param {Pod} pod
 */
function choice(table, row, pod) {
  const nodes = pod.replicas ? `${numberAt(table, "nodes", row)} × ` : "";
  const perNode = count(numberAt(table, "per-node", row), "replica");
  const limit = valueAt(table, "limited-by", row);
  const facts = [valueAt(table, "arch", row), infoOf(table, table.clouds[row]).region];
  const baseline = numberAt(table, "baseline", row);
  const bursts = baseline < 100 ? ` It keeps up only ${baseline}% of its vCPUs.` : "";
  const rate = table.buy.beside === "interruption" && valueAt(table, "interruption", row);
  const cost = costOf(table, row, costColumn(pod));
  const ofNode = costOf(table, row, table.buy.price);
  const costs = pod.replicas || cost === ofNode ? [cost] : [`Replica: ${cost}`, `Node: ${ofNode}`];
  const interrupted = rate ? ` Interruptions in a month: ${rate}.` : "";
  return el(
    "li",
    {},
    el("strong", {}, nodes, table.link(row)),
    ...costs.map((line) => el("span", {}, line)),
    pod.gpus > 0 && el("span", {}, gpusOf(table, row)),
    el(
      "small",
      {},
      `${perNode} per node, limited by ${limit}; ${facts.filter(Boolean).join(", ")}.${bursts}${interrupted}`,
    ),
  );
}

/**
 * Burstable types are cheap for a reason, so only one of them is among the best.
 * @param {Table} table
 * @param {number[]} cheapestFirst
 */
function fewBest(table, cheapestFirst) {
  const burstable = cheapestFirst.filter((row) => valueAt(table, "burstable", row) === "true");
  const passedOver = new Set(burstable.length < cheapestFirst.length ? burstable.slice(1) : []);
  return cheapestFirst.filter((row) => !passedOver.has(row)).slice(0, BEST);
}

/**
 * A node counts its share of a GPU as one GPU, but a pod that asks for one usually means all of it.
 * So shares lead the answer only where no type with whole GPUs does.
 * @param {Table} table
 * @param {number[]} cheapestFirst
 * @param {Pod} pod
 */
function setSharesAside(table, cheapestFirst, pod) {
  const shares = cheapestFirst.filter((row) => numberAt(table, "gpu-share", row) < 1);
  if (!pod.gpus || shares.length === cheapestFirst.length) return [cheapestFirst, []];
  return [cheapestFirst.filter((row) => !shares.includes(row)), shares];
}

/**
 * @param {Table} table
 * @param {number[]} shares The cheapest first.
 */
function remarkOnShares(table, shares) {
  return el(
    "p",
    { class: "sk-muted" },
    `If a part of a GPU is enough, the table has ${count(shares.length, "more type")}, such as `,
    table.link(shares[0]),
    `: ${gpusOf(table, shares[0])}.`,
  );
}

/**
 * @param {Selection} selection
 * @param {Pod} pod
 */
function whyNone({ table, candidates }, pod) {
  const holding = candidates.filter((row) => table.holds?.(row)).length;
  const lead = `holds a pod of ${requestsOf(pod)}`;
  if (!holding) return `No type that can be launched here ${lead}.`;
  return `No type within the filter ${lead}. Without it, ${count(holding, "type")} would.`;
}

/**
 * @param {Selection} selection
 * @param {Pod | null} pod
 * @param {string[]} problems
 */
export function answer(selection, pod, problems) {
  if (problems.length) return [el("p", { class: "sk-problem" }, problems.join(" "))];
  if (!pod) return [el("p", {}, "Give the pod's CPU, memory or GPUs.")];
  const { table, candidates } = selection;
  const parts = ranking(selection, pod);
  const n1 = candidates.filter((row) => valueAt(table, "family", row) === "n1");
  if (pod.gpus && n1.length && !n1.some((row) => numberAt(table, "gpus", row))) {
    parts.push(el("p", { class: "sk-muted" }, WITHOUT_ATTACHED_GPUS));
  }
  return parts;
}

/**
 * @param {Selection} selection
 * @param {Pod} pod
 */
function ranking(selection, pod) {
  const { table, matching } = selection;
  if (!matching.length) return [el("p", { class: "sk-notice sk-warn" }, whyNone(selection, pod))];
  const costs = columnOf(table, costColumn(pod)).corrected;
  const [ranked, shares] = setSharesAside(table, ordered(matching, costs, false), pod);
  const best = fewBest(table, ranked);
  const priced = ranked.filter((row) => costs[row]?.length).length;
  const replicas = pod.replicas ? count(pod.replicas, "replica") : "one replica, on a full node,";
  const asked = `${replicas} of ${requestsOf(pod)}`;
  const among =
    priced < ranked.length ? `, among the ${withCommas(priced)} that have a ${table.buy.noun}` : "";
  const cheapest = `Cheapest ${table.buy.manner} for ${asked}${among}`;
  const lead = priced ? cheapest : `Types that hold ${asked}`;
  const parts = [
    el("p", {}, `${lead}:`),
    el("ol", { class: "sk-best" }, ...best.map((row) => choice(table, row, pod))),
  ];
  if (shares.length) parts.push(remarkOnShares(table, shares));
  return parts;
}
