// Buttons that copy code, a name or a label.
import { el, findAll } from "./dom.js";

const FEEDBACK_MS = 1500;

/**
 * Whether it worked. Plain http has no clipboard.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} what
 * @param {() => string} text
 */
function copyButton(what, text) {
  const label = `Copy ${what}`;
  const button = el("button", { type: "button", class: "sk-copy", "aria-label": label });
  const reset = () => button.setAttribute("data-word", "Copy");
  button.addEventListener("click", async () => {
    button.dataset.word = (await copy(text())) ? "Copied" : "Select it and copy";
    setTimeout(reset, FEEDBACK_MS);
  });
  reset();
  return button;
}

/** @param {HTMLElement} host */
export function addCopyButtons(host) {
  for (const block of findAll(host, "pre, [data-copy]")) {
    const what = block.matches("pre") ? "this code" : "the name";
    block.append(copyButton(what, () => block.textContent));
  }
  for (const row of findAll(host, ".sk-labels tbody tr")) {
    const [heading, cell] = row.children;
    const values = findAll(cell, "code");
    if (values.length !== 1) continue;
    const key = heading.textContent;
    const value = values[0].textContent;
    const line = `${key}: ${value === '""' ? value : JSON.stringify(value)}`;
    cell.append(copyButton(`${key} as a selector`, () => line));
  }
}
