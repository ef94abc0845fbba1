"""A handbook that quotes figures, and a site with a history."""

from functools import partial

from benchmarks import inputs
from benchmarks.measuring import Figure, against, once
from tests.support.commands import shell

_COLUMNS = ("allocatable-memory", "allocatable-cpu", "pods", "price", "speed")
_MATERIAL = "site_name: Handbook\ntheme: {name: material, font: false}\n"


def run():
    every = shell("skuref", "list", "--format=names").split()
    names = every[::5]
    for page in range(50):
        figures = (
            f"It has `skuref: {names[page * 10 + n]} {_COLUMNS[n % 5]}`.\n" for n in range(10)
        )
        inputs.written(f"docs/page-{page}.md", f"# Page {page}\n\n{''.join(figures)}")
    plain = partial(once, "mkdocs", "build", "-f", inputs.written("plain.yml", _MATERIAL))
    for what, config, budget in (
        ("the extension alone", "markdown_extensions: [skuref.markdown]", 1.5),
        ("the plugin and `pages: none`", "plugins: [search, skuref: {pages: none}]", None),
    ):
        file = inputs.written("ours.yml", _MATERIAL + config)
        ours, theirs, _ = against(partial(once, "mkdocs", "build", "--strict", "-f", file), plain)
        yield Figure(
            f"What 500 figures add, with {what}", ours.seconds - theirs.seconds, "s", budget
        )

    history = []
    for number in range(24):
        # As after an update, every price has a new date. One in 24 also has a new amount.
        rows = "".join(
            f"{name},{0.1 + (number + place) // 24 / 100:.2f},2026-01-{number + 1:02}\n"
            for place, name in enumerate(every)
        )
        rates = inputs.written("rates.csv", f"type,hourly,date\n{rows}")
        once("skuref", "export", f"-ov{number}.json", f"--prices={rates}")
        history.append(f"--history=v{number}.json")
    build = partial(once, "skuref", "build", "--out=reference")
    *_, ratio = against(partial(build, *history), build)
    yield Figure("A build with 24 releases, over one with none", ratio.seconds, "×", 2)
