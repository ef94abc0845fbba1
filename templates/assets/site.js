// Starts what a page gains with JavaScript. An element with `data-feature` names its own module.

import * as contextSwitch from "./context-switch.js";
import { addCopyButtons } from "./copying.js";
import { button, count, el } from "./dom.js";
import { carryContext } from "./links.js";
import { onChange } from "./query.js";
import { openSearch, suggestNearNames } from "./search.js";
// Those above import these. Naming them here saves a round trip.
import "./context.js";
import "./files.js";

const DAY = 86_400_000;
const LOADED = { context: contextSwitch, "not-found": { start: suggestNearNames } };

// The age is worked out here, since a build must give the same bytes on any day.
function addAges(host) {
  for (const time of host.querySelectorAll("time")) {
    const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / DAY);
    if (days >= 0) time.append(` (${days ? `${count(days, "day")} ago` : "today"})`);
  }
}

function switchScheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.scheme ? dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.scheme = isDark ? "light" : "dark";
  try {
    localStorage.setItem("skuref-scheme", dataset.scheme);
  } catch {
    // The choice then lasts for this page only.
  }
}

function addTools({ host, signal }) {
  // Another theme has its own use for the slash, and its own scheme switch.
  const isOwnTheme = host === document.body;
  const search = button("Search", () => openSearch(host));
  search.append(el("kbd", { "aria-hidden": "true" }, isOwnTheme ? "/" : "Ctrl K"));
  host.querySelector(isOwnTheme ? ".masthead" : ".sk-nav").append(
    el("div", { class: "sk-tools" }, search, isOwnTheme && button("◐", switchScheme, { "aria-label": "Switch between light and dark" })),
  );
  addEventListener("keydown", (event) => {
    const isSlash = isOwnTheme && event.key === "/" && !event.target.matches?.("input, select, textarea");
    if (isSlash || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      openSearch(host);
    }
  }, { signal });
}

/** Hides what can no longer be trusted, and says why. */
function showFailure(element, error) {
  if (element.previousElementSibling?.matches(".sk-failure")) element.previousElementSibling.remove();
  element.hidden = true;
  element.before(el("p", { class: "sk-problem sk-failure", role: "alert" }, `${error.message} `, button("Try again", () => location.reload())));
}

/** Draws what `load` gives, now and after each change of the address. A slower, older load is dropped. */
function follow(signal, element, load, draw) {
  let latest;
  async function update() {
    const loading = (latest = load());
    element.ariaBusy = true;
    const loaded = await loading;
    if (loading !== latest || signal.aborted) return;
    element.ariaBusy = null;
    element.hidden = false;
    draw(loaded);
  }
  onChange(() => update().catch((error) => showFailure(element, error)), signal);
  return update();
}

async function startFeature(element, page) {
  const { feature } = element.dataset;
  const loading = el("p", { class: "sk-muted sk-loading", role: "status" }, "Loading…");
  if (element.hidden) element.before(loading);
  try {
    await (LOADED[feature] ?? (await import(`./${feature}.js`))).start(element, page);
    element.dataset.started = "";
  } catch (error) {
    showFailure(element, error);
  }
  loading.remove();
}

function mount(host, signal) {
  const page = { host, signal, follow: follow.bind(null, signal) };
  addTools(page);
  addCopyButtons(host);
  addAges(host);
  carryContext(page);
  for (const element of host.querySelectorAll("[data-feature]")) startFeature(element, page);
}

if (document.body.matches(".sk")) mount(document.body, new AbortController().signal);

// In another theme, instant navigation swaps the content and runs no module twice.
customElements.define("skuref-page", class extends HTMLElement {
  connectedCallback() {
    this.mounted = new AbortController();
    mount(this, this.mounted.signal);
  }

  disconnectedCallback() {
    this.mounted.abort();
  }
});
