// Price against size, on logarithmic axes. A type is unbeaten if no other is as large for less, or larger for as much.

import { asText, typeRows } from "./cells.js";
import { count, svg } from "./dom.js";
import { change, query } from "./query.js";
import { MOST_PICKED, togglePick } from "./selection.js";
import { mayLaunch } from "./table.js";

const AXES = ["allocatable-cpu", "allocatable-memory"];
const HEIGHT = 250;
const MARGIN = { left: 46, right: 14, top: 22, bottom: 38 };
const REACH = 24;

/** `points` are in order of size, and then of falling price. */
function unbeaten(points) {
  const found = [];
  for (const point of points.toReversed()) {
    const best = found.at(-1);
    if (!best || point.price < best.price || (point.price === best.price && point.size === best.size)) found.push(point);
  }
  return found.reverse();
}

function logScale(values, from, to) {
  const [low, high] = [Math.min(...values) / 1.25, Math.max(...values) * 1.25];
  const position = (value) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low);
  const decades = Math.log10(high / low);
  const steps = decades > 2.5 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const ticks = Array.from({ length: Math.ceil(decades) + 1 }, (_, index) => 10 ** (Math.floor(Math.log10(low)) + index))
    .flatMap((power) => steps.map((step) => Number((step * power).toPrecision(2))))
    .filter((tick) => tick >= low && tick <= high);
  return { position, ticks };
}

/** One path for all of them, since thousands of circles take too long to draw. */
const dots = (points, name) => svg("path", { class: name, d: points.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("") });

export class Chart {
  constructor(find, signal) {
    [this.plot, this.axis, this.legend, this.readout, this.details] =
      ["[data-plot]", "[data-axis]", "[data-legend]", "[data-point]", "[data-chart] details"].map(find);
    this.axis.addEventListener("change", () => change({ axis: this.axis.value === AXES[0] ? [] : [this.axis.value] }));
    this.plot.addEventListener("pointermove", (event) => this.point(this.nearest(event) ?? this.active));
    this.plot.addEventListener("click", (event) => this.pick(this.nearest(event)));
    this.plot.addEventListener("keydown", (event) => this.press(event));
    this.details.addEventListener("toggle", () => this.drawTable());
    addEventListener("resize", () => this.selection && this.draw(this.selection), { signal });
  }

  draw(selection) {
    const { table, rows } = (this.selection = selection);
    this.axis.value = AXES.find((id) => id === query().get("axis")) ?? AXES[0];
    [this.sizes, this.prices] = [this.axis.value, "price"].map((id) => table.columns.get(id));
    const [sizes, prices] = [this.sizes, this.prices].map((column) => column[table.view]);
    this.points = rows
      .filter((row) => prices[row]?.[0] > 0 && sizes[row]?.[0] > 0 && mayLaunch(table, row, table.view) && !table.isTooSmall?.(row))
      .map((row) => ({ row, size: sizes[row][0], price: prices[row][0] }))
      .sort((a, b) => a.size - b.size || b.price - a.price);
    this.unbeaten = unbeaten(this.points);
    this.plot.hidden = this.details.hidden = !this.points.length;
    const absent = rows.length - this.points.length;
    this.legend.textContent = this.points.length
      ? `The line joins the ${count(this.unbeaten.length, "type")} that nothing here beats.${absent ? ` Left out: ${absent.toLocaleString("en")} with no price, or that cannot be used.` : ""}`
      : "There is no chart, since no type here that can be used has a price.";
    this.plot.replaceChildren(...(this.points.length ? [this.picture()] : []));
    this.point(this.points.find(({ row }) => row === this.active?.row));
    this.drawTable();
  }

  picture() {
    const { points, sizes, prices, selection } = this;
    const width = this.plot.clientWidth;
    const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
    const x = logScale(points.map(({ size }) => size), MARGIN.left, right);
    const y = logScale(points.map(({ price }) => price), bottom, MARGIN.top);
    for (const point of points) Object.assign(point, { x: x.position(point.size), y: y.position(point.price) });
    const grid = [...x.ticks.map((tick) => `M${x.position(tick)} ${MARGIN.top}V${bottom}`), ...y.ticks.map((tick) => `M${MARGIN.left} ${y.position(tick)}H${right}`)];
    const text = (content, left, top, anchor) => svg("text", { x: left, y: top, "text-anchor": anchor }, String(content));
    this.cursor = svg("circle", { class: "sk-cursor", r: 9 });
    return svg("svg", { width, height: HEIGHT, "aria-hidden": "true" },
      svg("path", { class: "sk-grid", d: grid.join("") }),
      ...x.ticks.map((tick) => text(tick, x.position(tick), bottom + 15, "middle")),
      ...y.ticks.map((tick) => text(tick, MARGIN.left - 6, y.position(tick) + 4, "end")),
      text(`${sizes.title} ${sizes.unit}`, right, HEIGHT - 4, "end"),
      text(`On demand, ${prices.unit}`, 0, 11, "start"),
      dots(points, "sk-dots"),
      svg("polyline", { class: "sk-frontier", points: this.unbeaten.map((point) => `${point.x},${point.y}`).join(" ") }),
      dots(this.unbeaten, "sk-dots sk-unbeaten"),
      dots(points.filter(({ row }) => selection.picked.includes(row)), "sk-dots sk-picked"),
      this.cursor);
  }

  drawTable() {
    const rows = this.details.open ? this.unbeaten.map(({ row }) => row) : [];
    this.details.querySelector("table").replaceChildren(...typeRows(this.selection.table, rows, ["arch", ...AXES, "price"]));
  }

  nearest({ clientX, clientY }) {
    const { left, top } = this.plot.getBoundingClientRect();
    const distance = ({ x, y }) => Math.hypot(clientX - left - x, clientY - top - y);
    const nearest = this.points.reduce((best, point) => (distance(point) <= distance(best) ? point : best));
    return distance(nearest) <= REACH ? nearest : undefined;
  }

  press(event) {
    const among = /Left|Right/.test(event.key) ? this.unbeaten : this.points;
    const place = (point) => this.points.indexOf(point);
    if (["ArrowRight", "ArrowUp"].includes(event.key)) this.point(among.find((point) => place(point) > place(this.active)) ?? this.active);
    else if (["ArrowLeft", "ArrowDown"].includes(event.key)) this.point(among.findLast((point) => place(point) < place(this.active)) ?? this.active ?? among.at(-1));
    else if (["Enter", " "].includes(event.key)) this.pick(this.active);
    else if (event.key === "Escape") this.point(undefined);
    else return;
    event.preventDefault();
  }

  pick(point) {
    if (!point) return;
    this.point(point);
    if (!togglePick(this.selection, point.row)) this.readout.append(` At most ${MOST_PICKED} can be ticked.`);
  }

  point(point) {
    if (point && point === this.active) return;
    this.active = point;
    this.cursor?.setAttribute("transform", point ? `translate(${point.x} ${point.y})` : "scale(0)");
    if (!point) return this.readout.replaceChildren();
    const { sizes, prices, selection: { table, picked } } = this;
    const words = [
      `${asText(point.size, sizes)} ${sizes.unit || "CPU"} for ${asText(point.price, prices)} ${prices.unit}`,
      this.unbeaten.includes(point) && "nothing beats it",
      picked.includes(point.row) && "ticked",
    ];
    this.readout.replaceChildren(table.link(point.row), `: ${words.filter(Boolean).join(", ")}.`);
  }
}
