// The switches for the reader's context. A page has only those that some part of it follows.
/** @import { Context } from "./context.js" */
/** @import { Page } from "./types.js" */
import { filteredRegion, loadContext, OFFERED_IN, shortest } from "./context.js";
import { el } from "./dom.js";
import { change, query } from "./query.js";
import { applyContext, isFollowed, poolsOn } from "./variants.js";

const VIEW_TITLES = { corrected: "Corrected", karpenter: "Karpenter" };
const MOST_MENUS_ON_A_PHONE = 2;

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
export async function start(element, { host, follow }) {
  const pools = poolsOn(host);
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
    if (parameter === "model") return change({ model: values, pool: [] });
    const followsFilter = context.offered.region[cloud].includes(filteredRegion());
    const where = query()
      .getAll("where")
      .map((text) => (followsFilter && text.startsWith(OFFERED_IN) ? OFFERED_IN + value : text));
    change({ region: values, where });
  }

  /**
   * @param {"model" | "region"} parameter
   * @param {string} cloud
   * @param {string} label
   * @param {string[][]} options
   */
  function offer(parameter, cloud, label, options) {
    if (options.length < 2 || !isFollowed(host, parameter, cloud)) return;
    const menu = select(parameter, cloud, options, (value) => choose(parameter, cloud, value));
    element.append(el("label", {}, `${label} `, menu));
  }

  /** Links carry `region`, and not the explorer's filter. */
  function nameFilteredRegion() {
    const isKnown = Object.values(context.region).includes(filteredRegion());
    const values = shortest(context.offered.region, context.region);
    if (isKnown && String(values) !== String(query().getAll("region"))) {
      change({ region: values }, { replace: true });
    }
  }

  function create() {
    if (isFollowed(host, "view")) {
      const radios = Object.entries(VIEW_TITLES).map(([view, title]) => viewRadio(view, title));
      element.append(el("span", { role: "radiogroup", "aria-label": "View" }, "View", ...radios));
    }
    for (const [cloud, { title, models, regions }] of Object.entries(context.choices)) {
      offer("model", cloud, `${title} nodes`, models);
      offer(
        "region",
        cloud,
        `${title} region`,
        regions.map(({ name }) => [name, name]),
      );
    }
    if (pools.length) {
      const options = [["", "none"], ...pools.map((pool) => [pool, pool])];
      const poolSelect = select("pool", null, options, (pool) =>
        change({ pool: pool ? [pool] : [] }),
      );
      element.append(el("label", {}, "Pool ", poolSelect));
    }
    const menus = element.querySelectorAll(":scope > label");
    if (menus.length > MOST_MENUS_ON_A_PHONE) menus[0].before(menusButton());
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
    if (asked !== pool && host.querySelector("h1[data-type]")) {
      notes.push(`The pool ${asked} does not select this type, so its NodeClass is not applied.`);
    }
    note.textContent = notes.join(" ");
    applyContext(host, context, pool);
    nameFilteredRegion();
  });
}

/** Shows and hides the menus that follow it. On a wide screen they are always shown. */
function menusButton() {
  const button = el("button", { type: "button", "aria-expanded": "false" }, "Nodes, regions");
  button.addEventListener("click", () => {
    button.ariaExpanded = String(button.ariaExpanded !== "true");
  });
  return button;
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
