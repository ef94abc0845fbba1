// Starts what a page gains with JavaScript. An element with `data-feature` names its own module.
/** @import { Follow, Page } from "./types.js" */
import * as contextSwitch from "./context-switch.js";
import { addCopyButtons } from "./copying.js";
import { button, el, find, findAll } from "./dom.js";
import { carryContext } from "./links.js";
import { onChange } from "./query.js";
import { openSearch, suggestNearNames } from "./search.js";
import { count, messageOf } from "./wording.js";
// Those above import these. Naming them here saves a round trip.
import "./context.js";
import "./files.js";
import "./search-index.js";
import "./variants.js";

const DAY_MS = 86_400_000;
const TAKES_TEXT = "textarea, input:not([type=radio], [type=checkbox])";

/** @type {Record<string, { start: (element: HTMLElement, page: Page) => Promise<void> }>} */
const LOADED_FEATURES = { context: contextSwitch, "not-found": { start: suggestNearNames } };

/**
 * The age of a date is worked out here, since a build must give the same bytes on any day.
 * @param {HTMLElement} host
 */
function addAges(host) {
  for (const time of host.querySelectorAll("time")) {
    const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / DAY_MS);
    if (days >= 0) time.append(` (${days ? `${count(days, "day")} ago` : "today"})`);
  }
}

function switchScheme() {
  const { dataset } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = dataset.scheme ? dataset.scheme === "dark" : prefersDark;
  dataset.scheme = isDark ? "light" : "dark";
  try {
    localStorage.setItem("skuref-scheme", dataset.scheme);
  } catch {
    // The choice then lasts for this page only.
  }
}

/** @param {Page} page */
function addTools({ host, signal }) {
  // Another theme has its own use for the slash, and its own scheme switch.
  const isOwnTheme = host === document.body;
  const search = button("Search", () => openSearch(host));
  search.append(el("kbd", { "aria-hidden": "true" }, isOwnTheme ? "/" : "Ctrl K"));
  const scheme = button("◐", switchScheme, { "aria-label": "Switch between light and dark" });
  const tools = el("div", { class: "sk-tools" }, search, isOwnTheme && scheme);
  find(host, isOwnTheme ? ".masthead" : ".sk-nav").append(tools);
  for (const opener of findAll(host, "[data-search]")) {
    opener.addEventListener("click", () => openSearch(host));
  }

  /** @param {KeyboardEvent} event */
  function searchOnKey(event) {
    const { target, key } = event;
    const isTyping = target instanceof Element && target.matches(TAKES_TEXT);
    const isSlash = isOwnTheme && key === "/" && !isTyping;
    if (isSlash || (key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      openSearch(host);
    }
  }
  addEventListener("keydown", searchOnKey, { signal });
}

/**
 * Hides what can no longer be trusted, and says why.
 * @param {HTMLElement} element
 * @param {unknown} error
 */
function showFailure(element, error) {
  const earlier = element.previousElementSibling;
  if (earlier?.matches(".sk-failure")) earlier.remove();
  element.hidden = true;
  const retry = button("Try again", () => location.reload());
  const attributes = { class: "sk-problem sk-failure", role: "alert" };
  element.before(el("p", attributes, `${messageOf(error)} `, retry));
}

/**
 * The function draws what `load` gives, now and after each change of the address.
 * A slower, older load is dropped.
 * @param {AbortSignal} signal
 * @returns {Follow}
 */
function follower(signal) {
  return (element, load, draw) => {
    /** @type {unknown} */
    let latest;
    async function update() {
      const loading = load();
      latest = loading;
      element.ariaBusy = "true";
      const loaded = await loading;
      if (loading !== latest || signal.aborted) return;
      element.ariaBusy = null;
      element.hidden = false;
      draw(loaded);
    }
    onChange(() => update().catch((error) => showFailure(element, error)), signal);
    return update();
  };
}

/**
 * @param {HTMLElement} element
 * @param {Page} page
 */
async function startFeature(element, page) {
  const { feature = "" } = element.dataset;
  const loading = el("p", { class: "sk-muted sk-loading", role: "status" }, "Loading…");
  if (element.hidden) element.before(loading);
  try {
    const module = LOADED_FEATURES[feature] ?? (await import(`./${feature}.js`));
    await module.start(element, page);
    element.dataset.started = "";
  } catch (error) {
    showFailure(element, error);
  }
  loading.remove();
}

/**
 * @param {HTMLElement} host
 * @param {AbortSignal} signal
 */
function mount(host, signal) {
  const page = { host, signal, follow: follower(signal) };
  addTools(page);
  addCopyButtons(host);
  addAges(host);
  carryContext(page);
  for (const element of findAll(host, "[data-feature]")) startFeature(element, page);
}

/** Our part of another theme's page. Instant navigation swaps it, and runs no module twice. */
class GuestPage extends HTMLElement {
  mounted = new AbortController();

  connectedCallback() {
    this.mounted = new AbortController();
    mount(this, this.mounted.signal);
  }

  disconnectedCallback() {
    this.mounted.abort();
  }
}

if (document.body.matches(".sk")) mount(document.body, new AbortController().signal);
customElements.define("skuref-page", GuestPage);
