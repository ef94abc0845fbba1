// The explorer, and "My pod", which is the explorer with a few more columns.

import { toCsv } from "./cells.js";
import { Chart } from "./chart.js";
import { button, count, el, redraw } from "./dom.js";
import { Filters } from "./filters.js";
import { NodePools } from "./node-pools.js";
import { PodForm } from "./pod.js";
import { change } from "./query.js";
import { Results } from "./results.js";
import { CURRENT, MOST_PICKED, changeFilter, readSelection } from "./selection.js";
import { basis, loadTable } from "./table.js";

export async function start(element, { host, signal, follow }) {
  const find = (selector) => element.querySelector(selector);
  const pod = find("[data-pod]") && new PodForm(find("[data-pod]"));
  const parts = [new Filters(find), new NodePools(find), new Results(find, signal), new Chart(find, signal)];
  let selection;

  find("[data-download]").addEventListener("click", () => download(selection));
  await follow(element, loadTable, (table) => {
    selection = readSelection(pod ? pod.extend(table) : table);
    find("[data-problem]").textContent = selection.problems.join(" ");
    host.querySelector("[data-basis]").textContent = basis(table);
    drawCounts(find, selection);
    for (const part of parts) part.draw(selection);
  });
}

function drawCounts(find, { table, rows, where, matching, undecided, older, isAllOlder, showsUndecided, picked }) {
  find("[data-count]").textContent = count(rows.length, "type") + (showsUndecided ? " with an unknown value" : isAllOlder ? ", of older generations" : "");
  const link = (text, click) => button(text, click, { class: "sk-link" });
  redraw(find("[data-others]"), [
    showsUndecided && link(`Show the ${matching.length.toLocaleString("en")} that match`, () => change({ unknown: [] })),
    !showsUndecided && undecided.length > 0 && link(`Show ${undecided.length.toLocaleString("en")} whose value is unknown`, () => change({ unknown: ["1"] })),
    older > 0 && link(`Add ${older.toLocaleString("en")} of older generations`, () => changeFilter(where.filter((text) => text !== CURRENT))),
  ], find("[data-download]"));
  const compare = find("[data-compare]");
  compare.hidden = !picked.length;
  compare.href = `${table.page("compare")}?${new URLSearchParams(picked.map((row) => ["type", table.names[row]]))}`;
  compare.textContent = `Compare ${picked.length} of up to ${MOST_PICKED}`;
}

function download({ table, columns, rows }) {
  const url = URL.createObjectURL(new Blob([toCsv(columns, rows, table.view)], { type: "text/csv" }));
  el("a", { href: url, download: "types.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
