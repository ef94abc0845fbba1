"""Each command from start to exit, on the bundled data."""

from benchmarks import inputs
from benchmarks.measuring import figures, measure, once


def run():
    yield from figures("`show`", measure("skuref", "show", "c6gd.16xlarge", runs=9), 0.5)

    once("skuref", "export", "-o", "old.json")
    once("skuref", "export", "-o", "new.json", "--set=vm-memory-overhead-percent=0.06")
    yield from figures(
        "`diff` of two full catalogs, every type changed",
        measure("skuref", "diff", "old.json", "new.json"),
        2,
    )

    yield from figures(
        "`explain`, one pool", measure("skuref", "explain", inputs.cluster(1, 0, 0), runs=9), 1
    )
    large = inputs.cluster(20, 500, 15)
    yield from figures(
        "`explain`, 20 pools, 500 workloads, 15 DaemonSets",
        measure("skuref", "explain", large),
        10,
        500,
    )
    yield from figures(
        "The same as JSON", measure("skuref", "explain", large, "--format=json"), 10, 500
    )

    nodes = inputs.nodes_json(5000)
    yield from figures("`nodes`, 5,000 as JSON", measure("skuref", "nodes", nodes), 10, 1000)
    yield from figures(
        "`similar`, the same in 20 groups", measure("skuref", "similar", nodes), 10, 1000
    )
