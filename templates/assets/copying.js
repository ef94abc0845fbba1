// Buttons that copy code, a name or a label.

import { el } from "./dom.js";

/** Whether it worked. Plain http has no clipboard. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

function copyButton(what, text) {
  const button = el("button", { type: "button", class: "sk-copy", "data-word": "Copy", "aria-label": `Copy ${what}` });
  button.addEventListener("click", async () => {
    button.dataset.word = (await copy(text())) ? "Copied" : "Select it and copy";
    setTimeout(() => (button.dataset.word = "Copy"), 1500);
  });
  return button;
}

export function addCopyButtons(host) {
  for (const block of host.querySelectorAll("pre, [data-copy]")) {
    block.append(copyButton(block.matches("pre") ? "this code" : "the name", () => block.textContent));
  }
  for (const row of host.querySelectorAll(".sk-labels tbody tr")) {
    const [key, cell] = row.cells;
    const values = cell.querySelectorAll("code");
    if (values.length !== 1) continue;
    const value = values[0].textContent;
    const line = `${key.textContent}: ${value === '""' ? value : JSON.stringify(value)}`;
    cell.append(copyButton(`${key.textContent} as a selector`, () => line));
  }
}
