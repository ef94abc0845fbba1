// Small helpers. Text reaches the page only through `el` and `svg`, which never parse it as HTML.

/**
 * @typedef {Node | string | false | null | undefined} Child False and null are left out.
 * @typedef {string | number | boolean | null | undefined | (() => unknown)} Attribute
 * @typedef {Record<string, Attribute>} Attributes A function listens to the event of its name.
 */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child !== false && child !== null && child !== undefined);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} text
 * @param {(() => unknown) | null} click
 * @param {Attributes} attributes
 */
export function button(text, click, attributes = {}) {
  return el("button", { type: "button", click, ...attributes }, text);
}

/**
 * The element that a template is known to hold.
 * @template {Element} [E=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {E}
 */
export function find(parent, selector) {
  const element = parent.querySelector(selector);
  if (element === null) throw new Error(`The page lacks ${selector}.`);
  return /** @type {E} */ (element);
}

/**
 * @template {Element} [E=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {E[]}
 */
export function findAll(parent, selector) {
  return /** @type {E[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Replaces an element's children. If one had the focus, the one that takes its place gets it.
 * @param {HTMLElement} element
 * @param {Child[]} children
 * @param {HTMLElement} [fallback] Gets the focus if no control is left.
 */
export function redraw(element, children, fallback) {
  const controls = () => findAll(element, "a, button, input");
  const place = controls().findIndex((control) => control.matches(":focus"));
  element.replaceChildren(...present(children));
  if (place >= 0) {
    const successor = controls()[place] ?? controls().at(-1) ?? fallback;
    successor?.focus({ preventScroll: true });
  }
}
