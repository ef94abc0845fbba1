"""Each kind of input at its usual size and at ten times that."""

from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measuring import Figure, against, once


def _exported(times, name, *options):
    once("skuref", "export", "-o", name, *inputs.sources(times), *options)
    return name


def _diff(times, ending):
    changed = "--set=vm-memory-overhead-percent=0.06"
    return "diff", _exported(times, f"old.{ending}"), _exported(times, f"new.{ending}", changed)


CASES = {
    "snapshots of 3,121 types": lambda n: ("export", *inputs.sources(n)),
    "an Azure dump of 6 regions": lambda n: ("export", "--source", inputs.azure_dump(6 * n)),
    "tables of 3,121 types": lambda n: _diff(n, "json"),
    "Karpenter pages of 2,000 types": lambda n: _diff(n, "md"),
    "100 rules": lambda n: ("export", "--rules", inputs.rules(100 * n)),
    "500 workloads": lambda n: ("explain", inputs.cluster(20, 500 * n, 15)),
    "20 pools": lambda n: ("explain", inputs.cluster(20 * n, 100, 15)),
    "500 nodes as JSON": lambda n: ("nodes", inputs.nodes_json(500 * n)),
    "500 nodes as YAML": lambda n: ("nodes", inputs.nodes_yaml(500 * n)),
    "500 nodes described": lambda n: ("nodes", inputs.nodes_described(500 * n)),
    "500 nodes for `similar`": lambda n: ("similar", inputs.nodes_json(500 * n)),
    "5,000 measurements": lambda n: ("nodes", inputs.measurements(5000 * n)),
}


def _in_own_folder(arguments, times):
    folder = Path(str(times))
    folder.mkdir(exist_ok=True)
    with chdir(folder):
        return partial(once, "skuref", *arguments(times), cwd=folder)


def run():
    for what, arguments in CASES.items():
        large, _, ratio = against(_in_own_folder(arguments, 10), _in_own_folder(arguments, 1))
        is_diff = what.startswith("tables")
        yield Figure(f"Ten times {what}", ratio.seconds, "×", 10 if is_diff else 12)
        if is_diff:
            yield Figure(f"Ten times {what}: peak", large.megabytes, "MB", 800)
        yield Figure(f"Ten times {what}: memory", ratio.megabytes, "×", 12)
