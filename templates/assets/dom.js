// Small helpers. Text reaches the page only through `el`, which never parses it as HTML.

export const host = document.querySelector("[data-root]");

export const address = (path) => new URL(host.dataset.root + path, location.href).href;

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child != null && child !== false));
  return element;
}

export async function loadJson(path) {
  const response = await fetch(address(path));
  if (!response.ok) throw new Error(`${path} could not be loaded (${response.status}).`);
  return response.json();
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Copies text, and says on the button whether that worked. Plain http has no clipboard. */
export async function copy(text, announce) {
  try {
    await navigator.clipboard.writeText(text);
    announce("Copied");
  } catch {
    announce("Select it and copy");
  }
}
