// The switch for the reader's context, and the parts of a page that it shows or hides.
/** @import { Context } from "./context.js" */
/** @import { Page } from "./types.js" */
import { loadContext, shortest } from "./context.js";
import { el, findAll } from "./dom.js";
import { change, query } from "./query.js";

const VIEW_TITLES = { corrected: "Corrected", karpenter: "Karpenter" };

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const variants = findAll(host, "[data-variant]");
  const pools = variants.flatMap(poolsOf);
  const cloudOfPage = findAll(host, "h1[data-cloud]")[0]?.dataset.cloud ?? "";
  const note = el("p", { role: "status" });
  /** @type {Context} */
  let context;

  /**
   * @param {"model" | "region"} parameter
   * @param {string} cloud
   * @param {string} value
   */
  function choose(parameter, cloud, value) {
    const values = shortest(context.offered[parameter], { ...context[parameter], [cloud]: value });
    change(parameter === "model" ? { model: values, pool: [] } : { region: values });
  }

  function create() {
    const radios = Object.entries(VIEW_TITLES).map(([view, title]) => viewRadio(view, title));
    element.append(el("span", { role: "radiogroup", "aria-label": "View" }, "View", ...radios));
    for (const [cloud, { title, models, regions }] of Object.entries(context.choices)) {
      const modelSelect = select("model", cloud, models, (name) => choose("model", cloud, name));
      element.append(el("label", {}, `${title} nodes `, modelSelect));
      if (regions.length) {
        const options = regions.map(([name]) => [name, name]);
        const prices = select("region", cloud, options, (name) => choose("region", cloud, name));
        element.append(el("label", {}, `${title} prices `, prices));
      }
    }
    if (pools.length) {
      const options = [["", "none"], ...pools.map((pool) => [pool, pool])];
      const poolSelect = select("pool", null, options, (pool) =>
        change({ pool: pool ? [pool] : [] }),
      );
      element.append(el("label", {}, "Pool ", poolSelect));
    }
    element.append(note);
  }

  await follow(element, loadContext, (loaded) => {
    context = loaded;
    if (!note.isConnected) create();
    const asked = query().get("pool") ?? "";
    const pool = pools.includes(asked) ? asked : "";
    showChoices(element, context, pool);
    const notes = context.missing.map(
      (what) => `This site has no ${what}, so the usual one is shown.`,
    );
    if (asked !== pool) {
      notes.push(`The pool ${asked} does not select this type, so its NodeClass is not applied.`);
    }
    note.textContent = notes.join(" ");
    host.dataset.view = context.view;
    showVariant(variants, pool, context.otherModel[cloudOfPage]);
  });
}

/**
 * @param {string} view
 * @param {string} title
 */
function viewRadio(view, title) {
  const choose = () => change({ view: view === "karpenter" ? [view] : [] });
  const radio = el("input", { type: "radio", name: "view", value: view, change: choose });
  return el("label", {}, radio, ` ${title}`);
}

/**
 * @param {string} name
 * @param {string | null} cloud
 * @param {string[][]} options The value and the title of each.
 * @param {(value: string) => void} choose
 */
function select(name, cloud, options, choose) {
  const menu = el("select", { name, "data-cloud": cloud });
  menu.append(...options.map(([value, title]) => el("option", { value }, title)));
  menu.addEventListener("change", () => choose(menu.value));
  return menu;
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 * @param {string} pool
 */
function showChoices(element, context, pool) {
  for (const radio of element.querySelectorAll("input")) {
    radio.checked = radio.value === context.view;
  }
  for (const menu of element.querySelectorAll("select")) {
    const { cloud } = menu.dataset;
    menu.value = cloud ? context[menu.name === "model" ? "model" : "region"][cloud] : pool;
  }
}

/** @param {HTMLElement} variant */
function poolsOf(variant) {
  return variant.dataset.pools?.split(" ") ?? [];
}

/**
 * @param {HTMLElement[]} variants
 * @param {string} pool
 * @param {string} model
 */
function showVariant(variants, pool, model) {
  const chosen = variants.find((variant) =>
    pool ? poolsOf(variant).includes(pool) : variant.dataset.variant === model,
  );
  for (const variant of variants) variant.hidden = variant !== (chosen ?? variants[0]);
}
