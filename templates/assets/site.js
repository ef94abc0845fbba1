// What every page gains with JavaScript: search, copy buttons, the data's age and a scheme switch.

import { copy, count, el, host } from "./dom.js";
import { openSearch, suggestNearNames } from "./search.js";

const DAY = 86_400_000;

function copyButton(what, text) {
  const button = el("button", { type: "button", class: "sk-copy", "data-word": "Copy", "aria-label": `Copy ${what}` });
  button.addEventListener("click", async () => {
    await copy(text(), (word) => (button.dataset.word = word));
    setTimeout(() => (button.dataset.word = "Copy"), 1500);
  });
  return button;
}

function addCopyButtons() {
  for (const block of host.querySelectorAll("pre, [data-copy]")) {
    block.append(copyButton(block.matches("pre") ? "this code" : "the name", () => block.textContent));
  }
  for (const row of host.querySelectorAll(".sk-labels tbody tr")) {
    const [key, cell] = row.cells;
    const values = cell.querySelectorAll("code");
    if (values.length !== 1) continue;
    const value = values[0].textContent;
    const line = `${key.textContent}: ${value === '""' ? value : JSON.stringify(value)}`;
    cell.append(copyButton(`${key.textContent} as a selector`, () => line));
  }
}

// The age is worked out here, since a build must give the same bytes on any day.
function addAges() {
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

function addTools() {
  // Another theme has its own use for the slash, and its own scheme switch.
  const { shortcut } = host.dataset;
  const tools = el(
    "div",
    { class: "sk-tools" },
    el("button", { type: "button", click: openSearch }, "Search", el("kbd", { "aria-hidden": "true" }, shortcut ?? "Ctrl K")),
    shortcut && el("button", { type: "button", "aria-label": "Switch between light and dark", click: switchScheme }, "◐"),
  );
  (host.querySelector(".masthead") ?? host.querySelector(".sk-nav")).append(tools);
  addEventListener("keydown", (event) => {
    const typing = event.target.matches?.("input, select, textarea");
    if ((event.key === shortcut && !typing) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      openSearch();
    }
  });
}

async function startFeature(element) {
  try {
    if (element.dataset.feature === "not-found") await suggestNearNames(element);
    else await (await import(`./${element.dataset.feature}.js`)).start(element);
    element.hidden = false;
  } catch (error) {
    element.before(el("p", { class: "sk-problem", role: "alert" }, error.message));
    throw error;
  }
}

addTools();
addCopyButtons();
addAges();
host.querySelectorAll("[data-feature]").forEach(startFeature);
