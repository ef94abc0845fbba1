// "Copy as a NodePool". A NodePool belongs to one cloud, so each cloud among the rows has a button.

import { copy } from "./copying.js";
import { button, count, redraw } from "./dom.js";
import { launchable, nodePool } from "./requirements.js";

export class NodePools {
  constructor(find) {
    [this.buttons, this.status, this.block] = ["[data-node-pools]", "[data-copy-status]", "[data-copied]"].map(find);
    this.block.closest(".sk").addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || this.block.hidden) return;
      if (this.block.contains(document.activeElement)) this.buttons.firstChild.focus();
      this.close();
    });
  }

  close() {
    this.block.hidden = true;
    this.status.textContent = "";
  }

  draw(selection) {
    const { table, rows, isUnderstood } = selection;
    const clouds = [...table.cloudInfo].filter(([cloud, { nodeClass }]) => nodeClass && launchable(table, cloud, rows).length);
    const isOnly = new Set(rows.map((row) => table.clouds[row])).size === 1;
    // A NodePool for a filter that was only partly understood would select too much.
    const disabled = !isUnderstood;
    const buttons = clouds.map(([cloud, { title }]) =>
      button(isOnly ? "Copy as a NodePool" : `Copy as a NodePool for ${title}`, ({ detail }) => detail < 2 && this.copy(selection, cloud), { class: "sk-primary", disabled }));
    const title = "No type here is one that Karpenter launches.";
    redraw(this.buttons, buttons.length ? buttons : [button("Copy as a NodePool", null, { disabled: true, title })]);
    this.close();
  }

  async copy({ table, rows, conditions }, cloud) {
    const text = nodePool(table, cloud, rows, conditions);
    const selected = launchable(table, cloud, rows).length;
    const others = rows.filter((row) => table.clouds[row] === cloud).length - selected;
    this.block.hidden = false;
    this.block.querySelector("code").textContent = text;
    this.status.textContent = [
      (await copy(text)) ? "Copied." : "Select it and copy.",
      `It selects ${count(selected, "type")}${others ? `, and not the ${others.toLocaleString("en")} that Karpenter does not launch` : ""}.`,
    ].join(" ");
  }
}
