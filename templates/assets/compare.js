// Types side by side. The address holds all state: `type` (repeated), `view` and `differences`.

import { el } from "./dom.js";
import { cellContent, heading, loadTable, sameCell } from "./table.js";

const MOST = 6;
const NAME_LABELS = /(instance-type|sku-name|\/arch|\/region)$/; // told by the first rows already

/** One row for each column, with a label and its counterpart on another cloud in the same row. */
function comparisonRows(table, rows, view) {
  const merged = new Map();
  for (const column of table.columns.values()) {
    if (column.id === "name" || NAME_LABELS.test(column.id)) continue;
    const cells = rows.map((row) => column[view][row]);
    if (cells.every((cell) => cell?.length === 0)) continue;
    const twin = merged.get(column.role);
    if (twin) {
      twin.column = { ...column, title: `${twin.column.title} / ${column.title}` };
      twin.cells = twin.cells.map((cell, index) => (cell?.length === 0 ? cells[index] : cell));
    } else {
      merged.set(column.role || `column ${column.id}`, { column, cells });
    }
  }
  return [...merged.values()].map((each) => ({ ...each, differs: differ(each.cells) }));
}

// An unknown value is not a difference.
function differ(cells) {
  const known = cells.filter((cell) => cell !== null);
  return known.some((cell) => !sameCell(cell, known[0]));
}

export async function start(element) {
  const table = await loadTable();
  const find = (selector) => element.querySelector(selector);
  const form = find("form");
  const rowsByName = new Map(table.names.map((name, row) => [name.toLowerCase(), row]));
  const rowOf = (name) => rowsByName.get(name.trim().toLowerCase()) ?? rowsByName.get(`standard_${name.trim().toLowerCase()}`);
  let rows = [];

  function save(chosen) {
    const query = new URLSearchParams(chosen.map((row) => ["type", table.names[row]]));
    if (form.elements.view.value === "karpenter") query.set("view", "karpenter");
    if (form.elements.differences.checked) query.set("differences", "1");
    history.pushState(null, "", `?${query}`);
    draw();
  }

  function draw() {
    const query = new URLSearchParams(location.search);
    const names = query.getAll("type").flatMap((value) => value.split(","));
    const found = [...new Set(names.map(rowOf).filter((row) => row !== undefined))];
    const problems = names.filter((name) => rowOf(name) === undefined).map((name) => `No type is named ${name}.`);
    if (found.length > MOST) problems.push(`Only the first ${MOST} types are shown.`);
    rows = found.slice(0, MOST);
    const view = (form.elements.view.value = query.get("view") === "karpenter" ? "karpenter" : "corrected");
    const onlyDifferences = (form.elements.differences.checked = query.has("differences"));

    find("[data-problem]").textContent = problems.join(" ");
    find("[data-empty]").hidden = rows.length > 0;
    find(".sk-scroll").hidden = !rows.length;
    find("thead").replaceChildren(el("tr", {}, el("th", { scope: "col" }, "Type"), ...rows.map(typeHeading)));
    find("tbody").replaceChildren(
      ...comparisonRows(table, rows, view)
        .filter(({ differs }) => differs || !onlyDifferences)
        .map(({ column, cells, differs }) =>
          el("tr", { class: differs && "sk-differs" },
            el("th", { scope: "row", title: column.id }, ...heading(column), differs && el("small", { role: "img", "aria-label": "differs" }, " ≠")),
            ...cells.map((cell) => el("td", {}, cellContent(cell))))),
    );
  }

  function typeHeading(row) {
    const remove = () => save(rows.filter((other) => other !== row));
    return el("th", { scope: "col" }, table.link(row),
      el("button", { type: "button", class: "sk-remove", "aria-label": `Remove ${table.names[row]}`, click: remove }));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const input = form.elements.type;
    const row = rowOf(input.value);
    if (row === undefined || rows.length === MOST) {
      find("[data-problem]").textContent = row === undefined ? `No type is named ${input.value}.` : `Remove a type first: ${MOST} is the most.`;
      return;
    }
    input.value = "";
    save([...rows, row]);
  });
  form.addEventListener("change", ({ target }) => target.name !== "type" && save(rows));
  addEventListener("popstate", draw);
  find("datalist").append(...table.names.map((value) => el("option", { value })));
  draw();
}
