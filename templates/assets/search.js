// Search over types, families, labels, rules and prose, and near names for a page that is missing.

import { button, el } from "./dom.js";
import { address, loadJson, remembered } from "./files.js";

const SHOWN = 12;
const KIND_ORDER = ["GPU", "family", "type", "label", "rule", "finding", "pool", "page"];
const IN_TEXT = 5;

/** People leave out the dots, dashes and underscores of a name. */
const squash = (text) => text.toLowerCase().replace(/[\s._-]+/g, "");

const entries = remembered(async () =>
  (await loadJson("search.json")).map(([kind, title, url, detail, text]) => ({
    kind, title, url, detail,
    // A type's text is its short name, and a label is also known by the end of its key.
    names: [title, (kind === "type" && text) || title.split("/").pop()].map(squash),
    words: `${title} ${detail} ${text}`.toLowerCase(),
  })));

/** Lower is better, and Infinity is no match. */
function rank({ title, names, words }, typed, name, parts) {
  const tests = [
    () => title.toLowerCase() === typed,
    () => names.includes(name),
    () => names.some((own) => own.startsWith(name)),
    () => names[0].includes(name),
    () => parts.every((part) => title.toLowerCase().includes(part)),
    () => parts.every((part) => words.includes(part)),
  ];
  const score = tests.findIndex((passes) => passes());
  return score < 0 ? Infinity : score;
}

// Among hits in the text, types come last: there are so many that they would bury the rest.
const kindOrder = ({ entry: { kind }, score }) => (score === IN_TEXT && kind === "type" ? KIND_ORDER.length : KIND_ORDER.indexOf(kind));

function find(all, text) {
  const typed = text.toLowerCase();
  const [name, parts] = [squash(typed) || typed, typed.split(/\s+/)];
  return all
    .map((entry) => ({ entry, score: rank(entry, typed, name, parts) }))
    .filter(({ score }) => score < Infinity)
    .sort((a, b) => a.score - b.score || kindOrder(a) - kindOrder(b))
    .map(({ entry }) => entry);
}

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

function nearNames(all, text) {
  const name = squash(text).slice(0, 60);
  return all
    .map((entry) => ({ entry, distance: Math.min(...[...new Set(entry.names)].map((own) => editDistance(name, own))) }))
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
  const list = el("div", { role: "listbox", id: "sk-hits", "aria-label": "Results", tabindex: -1, hidden: true });
  const status = el("p", { role: "status" }, "Types, families, GPUs, labels, rules and guides");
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
    options.forEach((option, at) => option.setAttribute("aria-selected", String(at === active)));
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    options[active]?.scrollIntoView({ block: "nearest" });
  }

  function show(all, most) {
    const text = input.value.trim();
    const exact = text ? find(all, text) : [];
    const hits = exact.length || !text ? exact : nearNames(all, text);
    list.replaceChildren(
      ...hits.slice(0, most).map((hit, index) =>
        el("a", { role: "option", id: `sk-hit-${index}`, href: address(hit.url), tabindex: -1, click: () => dialog.close() },
          el("span", {}, hit.title), el("small", {}, hit.detail), el("span", { class: "sk-tag" }, hit.kind)),
      ),
    );
    list.hidden = !hits.length;
    input.setAttribute("aria-expanded", String(!list.hidden));
    status.textContent = exact.length ? `${exact.length.toLocaleString("en")} found ` : text && `No match${hits.length ? "; these are near" : ""}`;
    if (hits.length > most) status.append(button("Show all", () => update(Infinity)));
    activate(0);
  }

  function update(most = SHOWN) {
    input.focus();
    status.textContent = "Loading…";
    updating = entries().then(
      (all) => show(all, most),
      (error) => status.replaceChildren(`${error.message} `, button("Try again", () => update())),
    );
  }

  input.addEventListener("input", () => update());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Other themes have single-key shortcuts.
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Enter") event.preventDefault();
    if (step) activate(active + step);
    if (event.key === "Enter") {
      await updating;
      list.children[active]?.click();
    }
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  return dialog;
}

export function openSearch(host) {
  const dialog = host.querySelector(".sk-search") ?? host.appendChild(createDialog());
  entries().catch(() => {}); // Start loading now. A failure is shown once something is typed.
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input").select();
}
