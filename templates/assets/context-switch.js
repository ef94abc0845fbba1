// The switch for the reader's context, and the parts of a page that it shows or hides.

import { loadContext, shortest } from "./context.js";
import { el } from "./dom.js";
import { change, query } from "./query.js";

const VIEWS = { corrected: "Corrected", karpenter: "Karpenter" };

export async function start(element, { host, follow }) {
  const variants = [...host.querySelectorAll("[data-variant]")];
  const pools = variants.flatMap(poolsOf);
  const note = el("p", { role: "status" });
  let context;

  function select(label, name, options, choose, cloud) {
    return el("label", {}, `${label} `,
      el("select", { name, "data-cloud": cloud, change: ({ target }) => choose(target.value) },
        ...options.map(([value, title]) => el("option", { value }, title))));
  }

  function cloudSelects([cloud, { title, models, regions }]) {
    const choose = (name) => (value) => {
      const values = shortest(context.offered[name], { ...context[name], [cloud]: value });
      change(name === "model" ? { model: values, pool: [] } : { region: values });
    };
    return [
      select(`${title} nodes`, "model", models, choose("model"), cloud),
      regions.length > 0 && select(`${title} prices`, "region", regions.map(([name]) => [name, name]), choose("region"), cloud),
    ].filter(Boolean);
  }

  function create() {
    const radio = ([value, title]) =>
      el("label", {}, el("input", { type: "radio", name: "view", value, change: () => change({ view: value === "karpenter" ? [value] : [] }) }), ` ${title}`);
    const poolOptions = [["", "none"], ...pools.map((pool) => [pool, pool])];
    element.append(
      el("span", { role: "radiogroup", "aria-label": "View" }, "View", ...Object.entries(VIEWS).map(radio)),
      ...Object.entries(context.choices).flatMap(cloudSelects),
      ...(pools.length ? [select("Pool", "pool", poolOptions, (pool) => change({ pool: pool ? [pool] : [] }))] : []),
      note,
    );
  }

  await follow(element, loadContext, (loaded) => {
    context = loaded;
    if (!note.isConnected) create();
    const asked = query().get("pool");
    const pool = pools.includes(asked) ? asked : "";
    for (const radio of element.querySelectorAll("input")) radio.checked = radio.value === context.view;
    for (const each of element.querySelectorAll("select")) each.value = context[each.name]?.[each.dataset.cloud] ?? pool;
    note.textContent = [
      ...context.missing.map((what) => `This site has no ${what}, so the usual one is shown.`),
      ...(asked && !pool ? [`The pool ${asked} does not select this type, so its NodeClass is not applied.`] : []),
    ].join(" ");
    host.dataset.view = context.view;
    showVariant(variants, pool, context.otherModel[host.querySelector("h1[data-cloud]")?.dataset.cloud]);
  });
}

const poolsOf = (variant) => variant.dataset.pools?.split(" ") ?? [];

function showVariant(variants, pool, model) {
  const shown = variants.find((variant) => (pool ? poolsOf(variant).includes(pool) : variant.dataset.variant === model));
  for (const variant of variants) variant.hidden = variant !== (shown ?? variants[0]);
}
