// A classic script in the head, so that a chosen colour scheme is set before the first paint.
try {
  const chosen = localStorage.getItem("skuref-scheme");
  if (chosen) document.documentElement.dataset.scheme = chosen;
} catch {
  // Storage is blocked, so the system's scheme applies.
}
