// The explorer. The address holds all state: `where` (repeated), `sort`, `columns` and `view`.

import { asNumber, filter, findColumn, ordered, parse } from "./conditions.js";
import { copy, count, el } from "./dom.js";
import { requirements } from "./requirements.js";
import { cellContent, heading, loadTable, sameCell, toCsv } from "./table.js";

// Drawing is most of the time that a keystroke takes, so rows below the screen wait for a pause.
const SCREEN_ROWS = 25;
const PAUSE_MS = 150;
const FIRST_ROWS = 100;
const MORE_ROWS = 500;
const MOST_COMPARED = 6;

export async function start(element) {
  new Explorer(element, await loadTable()).draw();
}

class Explorer {
  picked = new Set();

  constructor(element, table) {
    this.table = table;
    this.find = (selector) => element.querySelector(selector);
    this.quick = [...element.querySelectorAll("[data-quick]")];
    this.views = [...element.querySelectorAll('[name="view"]')];
    this.setUpQuickFilters();
    this.setUpBuilder();
    this.setUpColumnMenu();
    for (const radio of this.views) radio.addEventListener("change", () => this.change({ view: radio.value === "karpenter" ? [radio.value] : [] }));
    this.find("[data-more]").addEventListener("click", () => this.drawRows(this.find("tbody").rows.length + MORE_ROWS));
    this.find("[data-download]").addEventListener("click", () => this.download());
    this.find("[data-requirements]").addEventListener("click", (event) => this.copyRequirements(event.target));
    addEventListener("popstate", () => this.draw());
  }

  get where() {
    return new URLSearchParams(location.search).getAll("where");
  }

  /** Typing replaces the current history entry, so that Back undoes a step rather than a letter. */
  change(values, { typing = false } = {}) {
    const url = new URL(location.href);
    for (const [name, list] of Object.entries(values)) {
      url.searchParams.delete(name);
      for (const value of list) url.searchParams.append(name, value);
    }
    history[typing ? "replaceState" : "pushState"](null, "", url);
    this.draw();
  }

  valuesOf(column) {
    const values = [...new Set(column.distinct.flatMap((cell) => cell ?? []))];
    return values.sort((a, b) => asNumber(a) - asNumber(b) || String(a).localeCompare(b));
  }

  setUpQuickFilters() {
    for (const control of this.quick) {
      const prefix = control.dataset.quick;
      const typing = control.matches("input");
      if (!typing) {
        const values = this.valuesOf(this.table.columns.get(prefix.slice(0, -1)));
        const title = (value) => this.table.cloudInfo[value]?.title ?? value;
        control.append(el("option", { value: "" }, "Any"), ...values.map((value) => el("option", { value }, title(value))));
      }
      control.addEventListener("input", () => {
        const others = this.where.filter((text) => !text.startsWith(prefix));
        this.change({ where: control.value.trim() ? [...others, prefix + control.value] : others }, { typing });
      });
    }
  }

  setUpBuilder() {
    const form = this.find("[data-builder]");
    const { column, operator, value } = form.elements;
    const group = (label, isLabel) =>
      el("optgroup", { label }, ...[...this.table.columns.values()]
        .filter((each) => each.isLabel === isLabel)
        .map((each) => el("option", { value: each.id }, longTitle(each))));
    column.append(group("Figures", false), group("Labels", true));
    column.value = "allocatable-memory";

    const suggest = () => {
      const chosen = this.table.columns.get(column.value);
      const values = chosen.numeric ? [] : this.valuesOf(chosen).slice(0, 500);
      this.find("datalist").replaceChildren(...values.map((each) => el("option", { value: each })));
      operator.value = chosen.numeric || chosen.unit ? ">=" : "=";
      value.placeholder = chosen.unit || values.slice(0, 3).join(", ");
      value.disabled = false;
    };
    column.addEventListener("change", suggest);
    operator.addEventListener("change", () => (value.disabled = ["has", "lacks"].includes(operator.value)));
    suggest();

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const id = column.value;
      const text = { has: id, lacks: `!${id}` }[operator.value] ?? id + operator.value + value.value.trim();
      try {
        parse(text, this.table.columns);
      } catch (error) {
        this.find("[data-problem]").textContent = error.message;
        return;
      }
      value.value = "";
      this.change({ where: [...new Set([...this.where, text])] });
    });
  }

  setUpColumnMenu() {
    const toggle = ({ target }) => {
      const others = this.columns.map((column) => column.id).filter((id) => id !== target.value);
      this.change({ columns: [(target.checked ? [...others, target.value] : others).join(",")] });
    };
    const optional = [...this.table.columns.values()].filter((column) => column.id !== "name");
    this.find("[data-columns]").append(
      ...optional.map((column) => el("label", {}, el("input", { type: "checkbox", value: column.id, change: toggle }), ` ${longTitle(column)}`)),
    );
  }

  /** Reads the address. A part that cannot be read is reported and has no effect. */
  read() {
    const { columns, defaults, rows } = this.table;
    const query = new URLSearchParams(location.search);
    const problems = [];
    const each = (texts, read) =>
      texts.flatMap((text) => {
        try {
          return [read(text, columns)];
        } catch (error) {
          problems.push(error.message);
          return [];
        }
      });
    this.view = query.get("view") === "karpenter" ? "karpenter" : "corrected";
    this.conditions = each(this.where, parse);
    const sort = query.get("sort") ?? "";
    [this.sortColumn] = each(sort ? [sort.replace(/^-/, "")] : [], findColumn);
    this.descending = sort.startsWith("-");
    const usual = [...defaults, ...this.conditions.map(({ column }) => column.id).filter((id) => !["cloud", "region"].includes(id))];
    this.columns = [...new Set(each(["name", ...(query.get("columns")?.split(",") ?? usual)], findColumn))];

    const { matching, undecided } = filter(rows, this.conditions, this.view);
    this.rows = this.sortColumn ? ordered(matching, this.sortColumn[this.view], this.descending) : matching;
    return { problems, undecided };
  }

  draw() {
    const { problems, undecided } = this.read();
    this.find("[data-problem]").textContent = problems.join(" ");
    this.find("[data-count]").replaceChildren(
      count(this.rows.length, "type"),
      el("small", {}, undecided ? ` and ${undecided.toLocaleString("en")} left out, since a value is unknown` : ""),
    );
    this.find("[data-copied]").hidden = true;
    // Requirements for a filter that was only partly understood would select too much.
    this.find("[data-requirements]").disabled = this.conditions.length < this.where.length;
    this.drawControls();
    this.drawHead();
    this.find("tbody").replaceChildren();
    this.drawRows(SCREEN_ROWS);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.drawRows(FIRST_ROWS), PAUSE_MS);
  }

  drawControls() {
    for (const radio of this.views) radio.checked = radio.value === this.view;
    for (const control of this.quick) {
      const prefix = control.dataset.quick;
      const value = this.where.find((text) => text.startsWith(prefix))?.slice(prefix.length) ?? "";
      if (control.value.trim() !== value.trim()) control.value = value;
    }
    for (const box of this.find("[data-columns]").querySelectorAll("input")) {
      box.checked = this.columns.some((column) => column.id === box.value);
    }
    const chip = (text) =>
      el("button", { type: "button", "aria-label": `Remove ${text}`, click: () => this.change({ where: this.where.filter((other) => other !== text) }) }, text);
    this.find("[data-chips]").replaceChildren(...this.where.map(chip));
  }

  drawHead() {
    const cell = (column, index) => {
      const sorted = column === this.sortColumn;
      const sort = () => {
        this.change({ sort: [sorted && !this.descending ? `-${column.id}` : column.id] });
        this.find("thead").querySelectorAll("button")[index].focus();
      };
      return el("th", { scope: "col", class: alignment(column), "aria-sort": sorted && (this.descending ? "descending" : "ascending") },
        el("button", { type: "button", title: column.id, click: sort }, ...heading(column)));
    };
    this.find("thead").replaceChildren(el("tr", {}, ...this.columns.map(cell)));
  }

  drawRows(upTo) {
    const body = this.find("tbody");
    body.append(...this.rows.slice(body.rows.length, upTo).map((row) => this.row(row)));
    this.find("[data-more]").hidden = body.rows.length === this.rows.length;
  }

  row(row) {
    const name = this.table.names[row];
    const box = el("input", { type: "checkbox", "aria-label": `Compare ${name}`, checked: this.picked.has(name), change: () => this.pick(name, box) });
    const corrected = this.table.columns.get("corrected").corrected[row][0] === "true";
    const cell = (column) =>
      el("td", { class: `${alignment(column)} ${sameCell(column.corrected[row], column.karpenter[row]) ? "" : "sk-differs"}` }, cellContent(column[this.view][row]));
    return el("tr", {},
      el("th", { scope: "row" }, box, this.table.link(row), corrected && " ", corrected && el("span", { class: "sk-fixed" }, "corrected")),
      ...this.columns.slice(1).map(cell));
  }

  pick(name, box) {
    box.checked &&= this.picked.size < MOST_COMPARED;
    this.picked[box.checked ? "add" : "delete"](name);
    const link = this.find("[data-compare]");
    link.hidden = !this.picked.size;
    link.textContent = `Compare ${this.picked.size} of up to ${MOST_COMPARED}`;
    link.search = new URLSearchParams([...this.picked].map((each) => ["type", each]));
  }

  download() {
    const url = URL.createObjectURL(new Blob([toCsv(this.columns, this.rows, this.view)], { type: "text/csv" }));
    el("a", { href: url, download: "types.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }

  async copyRequirements(button) {
    const text = requirements(this.table, this.rows, this.conditions);
    if (!text) {
      this.find("[data-problem]").textContent = "No type that Karpenter would launch matches.";
      return;
    }
    this.find("[data-copied]").hidden = false;
    this.find("[data-copied] code").textContent = text;
    button.dataset.title ??= button.textContent;
    await copy(text, (word) => (button.textContent = word));
    setTimeout(() => (button.textContent = button.dataset.title), 1500);
  }
}

const alignment = (column) => (column.numeric || column.unit ? "sk-number" : "");
const longTitle = (column) => (column.isLabel ? column.id : column.title);
