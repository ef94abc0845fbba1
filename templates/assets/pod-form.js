// The form of "My pod", and what its fields mean as people type them.
import { inUnit } from "./conditions.js";
import { change, query } from "./query.js";
import { messageOf } from "./wording.js";

/** @typedef {Record<string, number>} Pod Each field of the form, in its smallest unit. */

const EXAMPLE = { cpu: ["500m"], memory: ["1Gi"], replicas: ["6"] };
const GIB = 2 ** 30;
/** A memory with no unit is in GiB up to the first, and in bytes from the second. */
const [MOST_BARE_GIB, LEAST_BARE_BYTES] = [64, 2 ** 20];

/**
 * Kubernetes rounds a request up. The first rounding removes the error of floating point.
 * @param {number} number
 */
const roundUp = (number) => Math.ceil(Number(number.toPrecision(14)));

/**
 * @param {string} text
 * @param {string} label
 */
function millicores(text, label) {
  const cpus = inUnit(text, { id: "cpu", unit: "" });
  if (cpus === null) throw new Error(`${label} needs an amount such as 500m or 1.5.`);
  return roundUp(cpus * 1000);
}

/**
 * @param {string} text
 * @param {string} label
 */
function bytes(text, label) {
  const bare = Number(text);
  if (bare >= LEAST_BARE_BYTES && Number.isFinite(bare)) return roundUp(bare);
  if (bare > MOST_BARE_GIB) throw new Error(`${label}: is that ${text}Mi, or ${text}Gi?`);
  const gib = inUnit(text, { id: "memory", unit: "GiB" });
  if (gib === null) throw new Error(`${label} needs an amount such as 512Mi or 4Gi.`);
  return roundUp(gib * GIB);
}

/** @param {HTMLInputElement} input */
function readField({ name, value, labels }) {
  // Three digits after a comma could be thousands or decimals.
  const text = value.trim().replace(/^(\d+),(\d\d?)(?!\d)/, "$1.$2");
  const label = labels?.[0].textContent.trim() ?? name;
  if (!text) return 0;
  if (name.endsWith("cpu")) return millicores(text.toLowerCase(), label);
  if (name.endsWith("memory")) return bytes(text.toLowerCase(), label);
  if (!/^[0-9]{1,9}$/.test(text)) throw new Error(`${label} needs a whole number.`);
  if (name === "replicas" && !Number(text)) throw new Error(`${label} must be 1 or more.`);
  return Number(text);
}

export class PodForm {
  /** @param {HTMLElement} form */
  constructor(form) {
    this.inputs = [...form.querySelectorAll("input")];
    const given = this.inputs.filter(({ name }) => query().has(name));
    if (!given.length) change(EXAMPLE, { replace: true });
    for (const input of given) input.closest("details")?.setAttribute("open", "");
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const field of this.inputs) {
      field.addEventListener("input", () => {
        change({ [field.name]: field.value.trim() ? [field.value] : [] }, { field });
      });
    }
  }

  /** The pod is null where a field cannot be read, or it requests nothing. */
  read() {
    /** @type {Pod} */
    const pod = {};
    const problems = [];
    for (const input of this.inputs) {
      const value = query().get(input.name) ?? "";
      if (input.value.trim() !== value.trim()) input.value = value;
      try {
        pod[input.name] = readField(input);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    const isGiven = !problems.length && Boolean(pod.cpu || pod.memory || pod.gpus);
    return { pod: isGiven ? pod : null, problems };
  }
}
