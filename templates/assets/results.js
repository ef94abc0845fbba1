// The explorer's table of types.

import { cellContent, heading, sameCell } from "./cells.js";
import { el, redraw } from "./dom.js";
import { change, query } from "./query.js";
import { togglePick } from "./selection.js";

// Drawing is most of the time that a keystroke takes, so rows below the screen wait for a pause.
const SCREEN_ROWS = 20;
const PAUSE_MS = 150;
const FIRST_ROWS = 100;
const MORE_ROWS = 500;
const SCROLL_KEY = "skuref-scroll";

// The browser restores the scroll before the rows exist, so that is done here.
let cameBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
addEventListener("popstate", () => (cameBack = true));
addEventListener("click", () => (cameBack = false), true);

const alignment = (column) => (column.numeric || column.unit ? "sk-number" : "");

export class Results {
  constructor(find, signal) {
    [this.frame, this.more] = [find("[data-results]"), find("[data-more]")];
    const table = this.frame.querySelector("table");
    [this.head, this.body] = [table.tHead, table.tBodies[0]];
    this.more.addEventListener("click", () => this.drawRows(this.body.rows.length + MORE_ROWS));
    for (const event of ["click", "pagehide"]) addEventListener(event, () => this.saveScroll(), { capture: true, signal });

    // A header can stick to the top of the page only while nothing between them scrolls.
    const observer = new ResizeObserver(() =>
      requestAnimationFrame(() => this.frame.classList.toggle("sk-tall", table.offsetWidth > this.frame.offsetWidth)));
    for (const element of [table, this.frame]) observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  saveScroll() {
    const place = { address: location.href, rows: this.body.rows.length, page: scrollY, top: this.frame.scrollTop, left: this.frame.scrollLeft };
    try {
      sessionStorage.setItem(SCROLL_KEY, JSON.stringify(place));
    } catch {
      // Storage is blocked, so Back returns to the top.
    }
  }

  restoreScroll() {
    try {
      const { address, rows, page, top, left } = JSON.parse(sessionStorage.getItem(SCROLL_KEY));
      if (address !== location.href) return;
      this.drawRows(rows);
      requestAnimationFrame(() => {
        this.frame.scrollTo(left, top);
        scrollTo(0, page);
      });
    } catch {
      // Nothing was saved.
    }
  }

  draw(selection) {
    const isFirst = !this.selection;
    this.selection = selection;
    const shown = String(new URLSearchParams([...query()].filter(([name]) => !["pick", "axis"].includes(name))));
    if (isFirst || shown !== this.shown) {
      redraw(this.head, [el("tr", {}, ...selection.columns.map((column) => this.heading(column)))]);
      this.body.replaceChildren();
      this.drawRows(SCREEN_ROWS);
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.drawRows(FIRST_ROWS), PAUSE_MS);
    }
    this.shown = shown;
    this.body.querySelectorAll("input").forEach((box, index) => (box.checked = selection.picked.includes(selection.rows[index])));
    if (isFirst && cameBack) this.restoreScroll();
  }

  heading(column) {
    const { sortColumn, descending } = this.selection;
    const sorted = column.id === sortColumn?.id;
    const sort = () => change({ sort: [sorted && !descending ? `-${column.id}` : column.id] });
    return el("th", { scope: "col", class: alignment(column), "aria-sort": sorted && (descending ? "descending" : "ascending") },
      el("button", { type: "button", title: column.id, click: sort }, ...heading(column)));
  }

  drawRows(upTo) {
    const { rows } = this.selection;
    this.body.append(...rows.slice(this.body.rows.length, upTo).map((row) => this.row(row)));
    this.more.hidden = this.body.rows.length === rows.length;
  }

  row(row) {
    const { table, columns, picked } = this.selection;
    const box = el("input", {
      type: "checkbox", "aria-label": `Compare ${table.names[row]}`, checked: picked.includes(row),
      change: () => (box.checked = togglePick(this.selection, row) && box.checked),
    });
    const corrected = table.columns.get("corrected").corrected[row][0] === "true";
    const cell = (column) =>
      el("td", { class: `${alignment(column)} ${sameCell(column.corrected[row], column.karpenter[row]) ? "" : "sk-differs"}` },
        cellContent(column[table.view][row], column));
    return el("tr", {},
      el("th", { scope: "row" }, box, table.link(row), corrected && " ", corrected && el("span", { class: "sk-fixed" }, "corrected")),
      ...columns.slice(1).map(cell));
  }
}
