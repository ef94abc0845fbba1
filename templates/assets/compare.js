// Types side by side. The address holds `type` (repeated) and `differences`.

import { cellContent, heading } from "./cells.js";
import { button, el, redraw } from "./dom.js";
import { change, query } from "./query.js";
import { MOST_PICKED } from "./selection.js";
import { basis, loadTable } from "./table.js";

const LISTED = 3;

const fold = (value) => String(value).toLowerCase();

/** The name, and the labels that only repeat it or one of the first rows. */
const toldAlready = ({ columns, cloudInfo }) =>
  new Set([
    "name", "node.kubernetes.io/instance-type",
    ...[...cloudInfo.values()].flatMap(({ typeNameKeys }) => typeNameKeys),
    ...[...columns.values()].filter(({ isLabel }) => !isLabel).flatMap(({ labelByCloud }) => Object.values(labelByCloud)),
  ]);

/**
 * One row for each column, with a label and its counterpart on another cloud in the same row.
 * A cell is undefined where the type's cloud has no such label.
 */
function comparisonRows(table, rows) {
  const merged = new Map();
  const told = toldAlready(table);
  for (const column of table.columns.values()) {
    const cells = rows.map((row) => {
      const cell = column[table.view][row];
      return column.isLabel && !cell?.length && !(table.clouds[row] in column.labelByCloud) ? undefined : cell;
    });
    if (told.has(column.id) || cells.every((cell) => cell === undefined)) continue;
    const twin = merged.get(column.role);
    if (twin) {
      twin.column = { ...column, id: `${twin.column.id}, ${column.id}`, title: column.role };
      twin.cells = twin.cells.map((cell, index) => (cell === undefined ? cells[index] : cell));
    } else {
      merged.set(column.role || `column ${column.id}`, { column, cells });
    }
  }
  return [...merged.values()].filter(({ cells }) => cells.some((cell) => cell?.length)).map((line) => {
    // Neither an unknown value nor a label of another cloud is a difference.
    const known = line.cells.filter(Boolean).map((cell) => cell.map(fold));
    const shared = known[0].filter((value) => known.every((cell) => cell.includes(value)));
    return { ...line, shared, differs: known.some((cell) => cell.length > shared.length) };
  });
}

/** Of a long list that differs, the values that not every type has. */
function content(cell, { column, shared, differs }) {
  if (cell === undefined) return [el("small", {}, "not on this cloud")];
  if (!differs || !cell || cell.length <= LISTED) return [cellContent(cell, column)];
  const own = cell.filter((value) => !shared.includes(fold(value)));
  return [own.join(", "), shared.length > 0 && el("small", {}, own.length ? ` and the ${shared.length} that all have` : `only the ${shared.length} that all have`)];
}

export async function start(element, { host, follow }) {
  const find = (selector) => element.querySelector(selector);
  const { type: input, differences } = find("form").elements;
  let table, rows;

  const choose = (chosen) => change({ type: chosen.map((row) => table.names[row]) });
  const typeHeading = (row) =>
    el("th", { scope: "col" }, table.link(row),
      button("", () => choose(rows.filter((other) => other !== row)), { class: "sk-remove", "aria-label": `Remove ${table.names[row]}` }));

  find("form").addEventListener("submit", (event) => {
    event.preventDefault();
    const row = table.rowOf(input.value);
    if (row === undefined || rows.length === MOST_PICKED) {
      find("[data-problem]").textContent = row === undefined ? `No type is named ${input.value}.` : `Remove a type first: ${MOST_PICKED} is the most.`;
      return;
    }
    input.value = "";
    choose([...rows, row]);
  });
  differences.addEventListener("change", () => change({ differences: differences.checked ? ["1"] : [] }));

  await follow(element, loadTable, (loaded) => {
    table = loaded;
    const names = query().getAll("type").flatMap((value) => value.split(","));
    const found = [...new Set(names.map(table.rowOf).filter((row) => row !== undefined))];
    const problems = names.filter((name) => table.rowOf(name) === undefined).map((name) => `No type is named ${name}.`);
    if (found.length > MOST_PICKED) problems.push(`Only the first ${MOST_PICKED} types are shown.`);
    rows = found.slice(0, MOST_PICKED);
    differences.checked = query().has("differences");

    find("[data-problem]").textContent = problems.join(" ");
    find("[data-empty]").hidden = rows.length > 0;
    host.querySelector("[data-basis]").textContent = basis(table);
    redraw(find("thead"), [el("tr", {}, el("th", { scope: "col" }, "Type"), ...rows.map(typeHeading))], input);
    find(".sk-scroll").hidden = !rows.length;
    find("tbody").replaceChildren(
      ...comparisonRows(table, rows)
        .filter(({ differs }) => differs || !differences.checked)
        .map((line) =>
          el("tr", { class: line.differs && "sk-differs" },
            el("th", { scope: "row", title: line.column.id }, ...heading(line.column), line.differs && el("small", { role: "img", "aria-label": "differs" }, " ≠")),
            ...line.cells.map((cell) => el("td", {}, ...content(cell, line))))),
    );
  });
  find("datalist").append(...table.names.map((value) => el("option", { value })));
}
