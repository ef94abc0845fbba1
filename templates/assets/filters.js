// The explorer's controls: quick filters, the form for any other, a chip for each, and the column menu.

import { longTitle } from "./cells.js";
import { compareKeys, parse, sortKey } from "./conditions.js";
import { button, el, redraw } from "./dom.js";
import { change } from "./query.js";
import { CURRENT, changeFilter } from "./selection.js";

const SUGGESTED = 500;

function valuesOf(column) {
  const values = new Set([...new Set(column.corrected)].flatMap((cell) => cell ?? []));
  return [...values].sort((a, b) => compareKeys(sortKey(a), sortKey(b)));
}

export class Filters {
  constructor(find) {
    this.find = find;
    this.quick = [...find("[data-quick]").closest(".sk-controls").querySelectorAll("[data-quick]")];
    this.builder = find("[data-builder]").elements;
    for (const control of this.quick) control.addEventListener("input", () => this.setQuick(control));
    find("[data-current]").addEventListener("change", ({ target }) => (target.checked ? this.add(CURRENT) : this.remove(CURRENT)));
    this.builder.column.addEventListener("change", () => this.suggest());
    this.builder.operator.addEventListener("change", ({ target }) => (this.builder.value.disabled = ["has", "lacks"].includes(target.value)));
    find("[data-builder]").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    closeOnEscapeOrOutside(find(".sk-menu"));
  }

  add(text) {
    changeFilter([...new Set([...this.selection.where, text])]);
  }

  remove(text) {
    changeFilter(this.selection.where.filter((other) => other !== text));
  }

  setQuick(control) {
    const prefix = control.dataset.quick;
    const others = this.selection.where.filter((text) => !text.startsWith(prefix));
    changeFilter(control.value.trim() ? [...others, prefix + control.value] : others, { field: control.matches("input") ? control : null });
  }

  suggest() {
    const { column, operator, value } = this.builder;
    const chosen = this.selection.table.columns.get(column.value);
    const values = chosen.numeric ? [] : valuesOf(chosen).slice(0, SUGGESTED);
    this.find("datalist").replaceChildren(...values.map((each) => el("option", { value: each })));
    operator.value = chosen.numeric || chosen.unit ? ">=" : "=";
    value.placeholder = chosen.unit || values.slice(0, 3).join(", ");
    value.disabled = false;
  }

  submit() {
    const { column: { value: id }, operator, value } = this.builder;
    const text = { has: id, lacks: `!${id}` }[operator.value] ?? id + operator.value + value.value.trim();
    try {
      parse(text, this.selection.table);
    } catch (error) {
      this.find("[data-problem]").textContent = error.message;
      return;
    }
    value.value = "";
    this.add(text);
  }

  toggleColumn({ checked, value }) {
    const others = this.selection.columns.map(({ id }) => id).filter((id) => id !== value);
    change({ columns: [(checked ? [...others, value] : others).join(",")] });
  }

  /** Each node model has labels of its own. */
  offerColumns({ columns, cloudInfo }) {
    for (const control of this.quick.filter((each) => each.matches("select"))) {
      const values = valuesOf(columns.get(control.dataset.quick.slice(0, -1)));
      control.replaceChildren(el("option", { value: "" }, "Any"), ...values.map((value) => el("option", { value }, cloudInfo.get(value)?.title ?? value)));
    }
    const all = [...columns.values()];
    const group = (label, isLabel) =>
      el("optgroup", { label }, ...all.filter((each) => each.isLabel === isLabel).map((each) => el("option", { value: each.id }, longTitle(each))));
    this.builder.column.replaceChildren(group("Figures", false), group("Labels", true));
    this.builder.column.value = "allocatable-memory";
    this.suggest();
    const box = (column) => el("input", { type: "checkbox", value: column.id, change: ({ target }) => this.toggleColumn(target) });
    this.find("[data-columns]").replaceChildren(
      ...all.filter(({ id }) => id !== "name").map((column) => el("label", {}, box(column), ` ${longTitle(column)}`)),
    );
  }

  draw(selection) {
    const { table, where, columns, filtered } = (this.selection = selection);
    const offered = [...table.columns.keys()].join();
    if (offered !== this.offered) this.offerColumns(table);
    this.offered = offered;
    for (const control of this.quick) {
      const prefix = control.dataset.quick;
      const value = where.find((text) => text.startsWith(prefix))?.slice(prefix.length) ?? "";
      if (control.value.trim() !== value.trim()) control.value = value;
    }
    this.find("[data-current]").checked = where.includes(CURRENT);
    for (const box of this.find("[data-columns]").querySelectorAll("input")) {
      box.checked = columns.some(({ id }) => id === box.value);
      box.disabled = filtered.some(({ id }) => id === box.value);
    }
    const chip = (text) => text !== CURRENT && button(text, () => this.remove(text), { "aria-label": `Remove ${text}` });
    redraw(this.find("[data-chips]"), where.map(chip), this.builder.column);
  }
}

function closeOnEscapeOrOutside(menu) {
  const page = menu.closest(".sk");
  page.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !menu.open) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  page.addEventListener("click", ({ target }) => (menu.open &&= menu.contains(target)));
}
