"""The build beside mkdocs-material's, and the built site in a browser."""

import gzip
import os
import re
import shutil
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import inputs
from benchmarks.measuring import Figure, against, figures, once
from skuref.reference.clouds.registry import CLOUDS
from tests.support import browser as browsers
from tests.support import serving
from tests.support.commands import shell
from tests.support.servers import StaticSite

_ROUNDS = 5
_PAUSE_MS = 500
"""As between a person's actions, so that the browser has finished the last one."""
_MATERIAL = "site_name: Karpenter\ntheme: {name: material, font: false}\n"
# Both run in the page, so that they leave out the time that it takes to steer the browser.
_SEARCH_AT_ONCE = """
addEventListener("DOMContentLoaded", () => {
  window.firstHit = new Promise((resolve) => {
    dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
    const input = document.querySelector("dialog input");
    new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now())))
      .observe(document.querySelector("#sk-hits"), { childList: true });
    input.value = "m7g.large";
    input.dispatchEvent(new Event("input"));
  });
});
"""
_FILTER = """async (text) => {
  const input = document.querySelector("[data-quick]");
  const start = performance.now();
  input.value = text;
  input.dispatchEvent(new Event("input"));
  while (input.closest("[aria-busy]")) await null;
  for (const part of document.querySelectorAll("tbody, svg")) part.getBoundingClientRect();
  return performance.now() - start;
}"""


def karpenters_page():
    """The page, and a source of its types. Without the real ones, ours stand in for them."""
    if reference := os.environ.get("SKUREF_REFERENCE"):
        page = Path(reference, "aws/karpenter-v1.14.md").read_text()
        return page, Path(reference, "aws/describe-instance-types-2026-07.json")
    return shell("skuref", "export", "--format=karpenter", "--cloud=aws"), "bundled:aws"


def build():
    Path("material/docs").mkdir(parents=True)
    Path("material/mkdocs.yml").write_text(_MATERIAL)
    page, source = karpenters_page()
    Path("material/docs/index.md").write_text(re.sub(r"(?m)^(#.*)$", r"\n\1\n", page))

    def ours(folder, *options):
        """Each kind of build has a folder of its own, which holds its earlier build."""
        command = ("skuref", "build", f"--out={folder}", *options)
        if not Path(folder).exists():
            once(*command)
        return once(*command)

    material = partial(once, "mkdocs", "build", cwd="material")
    material()
    one_model = partial(ours, "one-model", f"--source={source}", "--model=karpenter")
    same_types, theirs, ratio = against(one_model, material, _ROUNDS)
    yield from figures("Build of the types of Karpenter's page, under one model", same_types)
    yield from figures("Karpenter's one page in Material", theirs)
    yield Figure("Our build's CPU time over Material's", ratio.cpu_seconds, "×", 0.4)

    further = ("karpenter-1.0", "eks-managed", "eks-self-managed", "eks-auto")
    several = partial(ours, "several", *one_model.args[1:], *(f"--model={m}" for m in further))
    *_, ratio = against(several, one_model)
    yield Figure("What each further model adds", (ratio.seconds - 1) / len(further), "×", 0.25)

    default = partial(ours, "default")
    tenfold, usual, ratio = against(partial(ours, "tenfold", *inputs.sources(10)), default)
    yield from figures("Build of the bundled data, with every maker", usual, 10, 300)
    yield Figure("Build of ten times the types", ratio.seconds, "×", 12)
    yield Figure("Build of ten times the types: memory", tenfold.megabytes, "MB", 1000)


def browser():
    shell("skuref", "build", "--out=site")
    size = sum(path.stat().st_size for path in Path("site").rglob("*") if path.is_file())
    yield Figure("The built site, with every maker", size / 1e6, "MB", 124)
    pages = (page for cloud in CLOUDS for page in Path("site", cloud).glob("*/index.html"))
    yield Figure("Largest type page", max(item.stat().st_size for item in pages) / 1000, "KB", 30)
    packed = gzip.compress(Path("site/explore.json").read_bytes(), 6)
    yield Figure("Explorer's data, gzipped", len(packed) / 1000, "KB", 150)

    names = (*browsers.NAMES, browsers.HEADLESS_SHELL)
    if not (executable := next(filter(None, map(shutil.which, names)), None)):
        raise SystemExit("The suite `browser` needs Chromium.")
    with StaticSite("site") as server, browsers.chromium(executable) as chromium:
        hits = []
        for _ in range(_ROUNDS):
            with chromium.new_page() as page:
                page.add_init_script(_SEARCH_AT_ONCE)
                page.wait_for_timeout(_PAUSE_MS)
                page.goto(server.url)
                hits.append(page.evaluate("window.firstHit"))
        yield Figure("First search hit, from navigating", median(hits), "ms", 300)

        page = chromium.new_page()
        browsers.visit(page, f"{server.url}/explore/?where=cpu>=4&sort=-memory")
        times = []
        for text in ("m", "large", "s_v", "c", "x") * 3:
            page.wait_for_timeout(_PAUSE_MS)
            times.append(page.evaluate(_FILTER, text))
        yield Figure("Explorer filter, to its chart and a screen of rows", median(times), "ms", 50)


def serve():
    Path("rules.yaml").write_text(serving.RULE % "Reason 0")
    times = []
    with serving.served("skuref", "--rules=rules.yaml") as eventually:
        for number in range(1, _ROUNDS + 1):
            time.sleep(1)
            start = time.perf_counter()
            Path("rules.yaml").write_text(serving.RULE % f"Reason {number}")
            assert eventually(serving.PAGE, f"Reason {number}")
            times.append(time.perf_counter() - start)
    yield Figure("From saving a rule to its page under `serve`", median(times), "s", 3)
