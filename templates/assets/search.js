// Search over types, families, labels, rules and prose, and near names for a page that is missing.

import { address, el, host, loadJson } from "./dom.js";

const SHOWN = 12;
const KIND_ORDER = ["family", "type", "label", "rule", "pool", "page"];

const simplify = (text) => text.toLowerCase().trim().replace(/^standard[_ ]/, "").replace(/[\s_]+/g, "_");

let loading;
function entries() {
  loading ??= loadJson("search.json").then((rows) =>
    rows.map(([kind, title, url, detail, text]) => ({
      kind, title, url, detail,
      name: simplify(title),
      words: `${title} ${detail} ${text}`.toLowerCase(),
    })),
  );
  return loading;
}

/** Lower is better, and Infinity is no match. */
function rank(entry, name, words) {
  if (entry.name === name || entry.name.endsWith(`/${name}`)) return 0;
  if (entry.name.startsWith(name)) return 1;
  if (entry.name.includes(name)) return 2;
  if (words.every((word) => entry.name.includes(word))) return 3;
  return words.every((word) => entry.words.includes(word)) ? 4 : Infinity;
}

function find(all, query) {
  const name = simplify(query);
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return all
    .map((entry) => ({ entry, score: rank(entry, name, words) }))
    .filter(({ score }) => score < Infinity)
    .sort((a, b) => a.score - b.score || kindOrder(a) - kindOrder(b))
    .map(({ entry }) => entry);
}

// Among hits in the text, types come last: there are so many that they would bury the rest.
const kindOrder = ({ entry, score }) =>
  score === 4 && KIND_ORDER.indexOf(entry.kind) < 2 ? KIND_ORDER.length : KIND_ORDER.indexOf(entry.kind);

function editDistance(a, b) {
  let above = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    above = row;
  }
  return above[b.length];
}

function nearNames(all, query) {
  const name = simplify(query).slice(0, 60);
  return all
    .map((entry) => ({ entry, distance: editDistance(name, entry.name) }))
    .filter(({ distance }) => distance <= Math.max(2, name.length / 3))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 6)
    .map(({ entry }) => entry);
}

export async function suggestNearNames(element) {
  const last = location.pathname.replace(/(\/|\/index\.html|\.html)$/, "").split("/").pop();
  const wanted = new URLSearchParams(`name=${last}`).get("name");
  const links = nearNames(await entries(), wanted).map((entry) =>
    el("li", {}, el("a", { href: address(entry.url) }, entry.title), " ", el("small", {}, entry.detail)),
  );
  if (links.length) element.append(el("h2", {}, "Did you mean"), el("ul", { class: "sk-plain" }, ...links));
}

function createDialog() {
  const list = el("div", { role: "listbox", id: "sk-hits", "aria-label": "Results", hidden: true });
  const status = el("p", { role: "status" }, "Types, families, labels, rules and guides");
  const input = el("input", {
    role: "combobox", "aria-label": "Search", "aria-controls": list.id, "aria-expanded": "false",
    placeholder: "Search", autocomplete: "off", autocapitalize: "off", spellcheck: "false",
  });
  const dialog = el("dialog", { class: "sk-search", "aria-label": "Search" }, input, list, status);
  let active = 0;
  let updating;

  function activate(index) {
    const options = [...list.children];
    active = (index + options.length) % options.length || 0;
    options.forEach((option, at) => option.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    options[active]?.scrollIntoView({ block: "nearest" });
  }

  async function update() {
    const all = await entries();
    const query = input.value.trim();
    const exact = query ? find(all, query) : [];
    const hits = exact.length || !query ? exact : nearNames(all, query);
    list.replaceChildren(
      ...hits.slice(0, SHOWN).map((hit, index) =>
        el("a", { role: "option", id: `sk-hit-${index}`, href: address(hit.url), tabindex: -1, click: () => dialog.close() },
          el("span", {}, hit.title), el("small", {}, hit.detail), el("span", { class: "sk-tag" }, hit.kind)),
      ),
    );
    list.hidden = !hits.length;
    input.setAttribute("aria-expanded", !list.hidden);
    if (query) status.textContent = exact.length ? `${exact.length.toLocaleString("en")} found` : `No match${hits.length ? "; these are near" : ""}`;
    activate(0);
  }

  input.addEventListener("input", () => (updating = update().catch((error) => (status.textContent = error.message))));
  input.addEventListener("keydown", async (event) => {
    event.stopPropagation(); // Other themes have single-key shortcuts.
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Enter") event.preventDefault();
    if (step) activate(active + step);
    if (event.key === "Enter") {
      await updating;
      list.children[active]?.click();
    }
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  host.append(dialog);
  return dialog;
}

let dialog;
export function openSearch() {
  dialog ??= createDialog();
  entries().catch(() => {}); // Start loading now. A failure is shown once something is typed.
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input").select();
}
