// Every link within the site carries the reader's context, unless it names one of its own.

import { PARAMETERS } from "./context.js";
import { TOP } from "./files.js";
import { onChange, query } from "./query.js";

const IS_PAGE = /(\/|\.html)$/;
const written = new WeakMap();

function carry(link, context) {
  const now = link.getAttribute("href");
  const last = written.get(link);
  const original = last?.carried === now ? last.original : link.href;
  const url = new URL(original);
  const isAnchor = url.hash && url.pathname === location.pathname;
  if (!original.startsWith(TOP) || !IS_PAGE.test(url.pathname) || isAnchor) return;
  const added = context.filter(([name]) => !url.searchParams.has(name));
  for (const [name, value] of added) url.searchParams.append(name, value);
  if (!added.length && !last) return;
  link.href = url.href;
  written.set(link, { original, carried: url.href });
}

export function carryContext({ host, signal }) {
  const carryIn = (element) => {
    const context = [...query()].filter(([name]) => PARAMETERS.includes(name));
    for (const link of element.querySelectorAll("a[href]")) if (URL.canParse(link.href)) carry(link, context);
  };
  const observer = new MutationObserver((changes) => new Set(changes.map(({ target }) => target)).forEach(carryIn));
  observer.observe(host, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  onChange(() => carryIn(document), signal);
  carryIn(document);

  // Instant navigation takes a link to the same path for an anchor, and would only change the address.
  host.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (link?.pathname === location.pathname && link.search !== location.search) event.stopPropagation();
  });
}
