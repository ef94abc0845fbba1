// Small helpers. Text reaches the page only through `el` and `svg`, which never parse it as HTML.

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child != null && child !== false));
  return element;
}

export const el = (tag, ...rest) => fill(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

export const button = (text, click, attributes = {}) => el("button", { type: "button", click, ...attributes }, text);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Replaces an element's children. If one had the focus, the one that takes its place gets it. */
export function redraw(element, children, fallback) {
  const controls = () => [...element.querySelectorAll("a, button, input")];
  const place = controls().indexOf(document.activeElement);
  element.replaceChildren(...children.filter(Boolean));
  if (place >= 0) (controls()[place] ?? controls().at(-1) ?? fallback)?.focus({ preventScroll: true });
}
