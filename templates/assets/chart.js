// The explorer's chart of price against size, and how it answers the pointer and the keys.
// A type is unbeaten if no other is as large for less, or larger for as much.
/** @import { Point } from "./plot.js" */
/** @import { Selection } from "./selection.js" */
import { asText, typeRows } from "./cells.js";
import { columnOf, mayLaunch, numberAt } from "./columns.js";
import { find, svg } from "./dom.js";
import { drawPlot } from "./plot.js";
import { change, query } from "./query.js";
import { MOST_PICKED, togglePick } from "./selection.js";
import { count, withCommas } from "./wording.js";

/** @type {Record<string, string>} */
const AXIS_UNITS = {
  "total-speed": "units of speed",
  "allocatable-cpu": "CPU",
  "allocatable-memory": "GiB",
};
const AXES = Object.keys(AXIS_UNITS);
const REACH_PIXELS = 24;

/**
 * In order of size, and then of falling price.
 * @param {Selection} selection
 * @param {string} axis
 * @returns {Point[]}
 */
function pointsOf({ table, rows }, axis) {
  return rows
    .filter((row) => mayLaunch(table, row, table.view) && !table.isTooSmall?.(row))
    .map((row) => {
      const size = numberAt(table, axis, row);
      return { row, size, price: numberAt(table, "price", row), x: 0, y: 0 };
    })
    .filter(({ size, price }) => size > 0 && price > 0)
    .sort((a, b) => a.size - b.size || b.price - a.price);
}

/** @param {Point[]} points */
function unbeatenOf(points) {
  /** @type {Point[]} */
  const largestFirst = [];
  for (const point of points.toReversed()) {
    const best = largestFirst.at(-1);
    const isTie = point.price === best?.price && point.size === best.size;
    if (!best || point.price < best.price || isTie) largestFirst.push(point);
  }
  return largestFirst.reverse();
}

export class Chart {
  /** @type {Selection | undefined} */
  selection;
  /** @type {Point[]} */
  points = [];
  /** @type {Point[]} */
  unbeaten = [];
  /** @type {Point | undefined} */
  active;
  cursor = svg("circle", { class: "sk-cursor", r: 9 });

  /**
   * @param {HTMLElement} element
   * @param {AbortSignal} signal
   */
  constructor(element, signal) {
    this.plot = find(element, "[data-plot]");
    this.legend = find(element, "[data-legend]");
    this.readout = find(element, "[data-point]");
    /** @type {HTMLSelectElement} */
    this.axis = find(element, "[data-axis]");
    /** @type {HTMLDetailsElement} */
    this.details = find(element, "[data-chart] details");

    const { plot, axis } = this;
    axis.addEventListener("change", () =>
      change({ axis: axis.value === AXES[0] ? [] : [axis.value] }),
    );
    plot.addEventListener("pointermove", (event) => this.point(this.nearest(event) ?? this.active));
    plot.addEventListener("click", (event) => this.pick(this.nearest(event)));
    plot.addEventListener("keydown", (event) => this.press(event));
    this.details.addEventListener("toggle", () => this.drawTable());
    addEventListener("resize", () => this.selection && this.draw(this.selection), { signal });
  }

  /** @param {Selection} selection */
  draw(selection) {
    this.selection = selection;
    this.axis.value = AXES.find((id) => id === query().get("axis")) ?? AXES[0];
    this.points = pointsOf(selection, this.axis.value);
    this.unbeaten = unbeatenOf(this.points);
    const isEmpty = !this.points.length;
    this.plot.hidden = isEmpty;
    this.details.hidden = isEmpty;
    this.legend.textContent = this.legendText(selection.rows.length - this.points.length);
    this.plot.replaceChildren(...(isEmpty ? [] : [this.picture(selection)]));
    this.point(this.points.find(({ row }) => row === this.active?.row));
    this.drawTable();
  }

  /** @param {number} leftOut */
  legendText(leftOut) {
    if (!this.points.length) {
      return "There is no chart, since no type here that can be used has a price.";
    }
    const unbeaten = count(this.unbeaten.length, "type");
    const line = `The line joins the ${unbeaten} that nothing here beats.`;
    if (!leftOut) return line;
    return `${line} Left out: ${withCommas(leftOut)} with an unknown figure, or that cannot be used.`;
  }

  /** @param {Selection} selection */
  picture({ table, picked }) {
    const size = columnOf(table, this.axis.value);
    const titles = {
      size: `${size.title} ${size.unit}`,
      price: `On demand, ${columnOf(table, "price").unit}`,
    };
    const ticked = this.points.filter(({ row }) => picked.includes(row));
    const points = { all: this.points, unbeaten: this.unbeaten, picked: ticked };
    const picture = drawPlot(points, titles, this.plot.clientWidth);
    picture.append(this.cursor);
    return picture;
  }

  drawTable() {
    if (!this.selection) return;
    const rows = this.details.open ? this.unbeaten.map(({ row }) => row) : [];
    const parts = typeRows(this.selection.table, rows, ["arch", ...AXES, "price"]);
    find(this.details, "table").replaceChildren(...parts);
  }

  /** @param {MouseEvent} event */
  nearest({ clientX, clientY }) {
    const { left, top } = this.plot.getBoundingClientRect();
    /** @param {Point} point */
    const distance = ({ x, y }) => Math.hypot(clientX - left - x, clientY - top - y);
    const nearest = this.points.reduce((a, b) => (distance(b) <= distance(a) ? b : a));
    return distance(nearest) <= REACH_PIXELS ? nearest : undefined;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { points, active } = this;
    const among = /Left|Right/.test(event.key) ? this.unbeaten : points;
    const place = active ? points.indexOf(active) : -1;
    if (["ArrowRight", "ArrowUp"].includes(event.key)) {
      this.point(among.find((point) => points.indexOf(point) > place) ?? active);
    } else if (["ArrowLeft", "ArrowDown"].includes(event.key)) {
      const previous = among.findLast((point) => points.indexOf(point) < place);
      this.point(previous ?? active ?? among.at(-1));
    } else if (["Enter", " "].includes(event.key)) {
      this.pick(active);
    } else if (event.key === "Escape") {
      this.point(undefined);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Point | undefined} point */
  pick(point) {
    if (!point || !this.selection) return;
    this.point(point);
    if (!togglePick(this.selection, point.row)) {
      this.readout.append(` At most ${MOST_PICKED} can be ticked.`);
    }
  }

  /**
   * Moves the cursor to a point, and says what that is.
   * @param {Point | undefined} point
   */
  point(point) {
    if (point && point === this.active) return;
    this.active = point;
    this.cursor.setAttribute("transform", point ? `translate(${point.x} ${point.y})` : "scale(0)");
    if (!point || !this.selection) {
      this.readout.replaceChildren();
      return;
    }
    const { table, picked } = this.selection;
    const sizes = columnOf(table, this.axis.value);
    const prices = columnOf(table, "price");
    const size = `${asText(point.size, sizes)} ${AXIS_UNITS[sizes.id]}`;
    const words = [`${size} for ${asText(point.price, prices)} ${prices.unit}`];
    if (this.unbeaten.includes(point)) words.push("nothing beats it");
    if (picked.includes(point.row)) words.push("ticked");
    this.readout.replaceChildren(table.link(point.row), `: ${words.join(", ")}.`);
  }
}
