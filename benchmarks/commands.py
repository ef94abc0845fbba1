"""Each command from start to exit, on the bundled data."""

from pathlib import Path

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
        3,
        300,
    )
    yield from figures(
        "The same as JSON", measure("skuref", "explain", large, "--format=json"), 10, 500
    )

    yield from figures(
        "The same with `--summary`",
        measure("skuref", "explain", large, "--format=json", "--summary"),
        10,
        500,
    )
    base = inputs.cluster(20, 500, 15, replicas=10, name="base.yaml")
    edited = inputs.written(
        "edited.yaml", Path(base).read_text().replace("maxPods: 58", "maxPods: 29")
    )
    yield from figures(
        "The gate on the same, with 5,000 pods and a changed NodeClass",
        measure("skuref", "explain", edited, "--base", base, "--fail-on=never"),
        15,
    )

    yield from repositories()

    few = inputs.cluster(3, 25, 3, replicas=10, name="few.yaml")
    yield from figures("`plan`, 250 pods", measure("skuref", "plan", few, "--no-savings"), 1.5)
    yield from figures("The same, with the search for savings", measure("skuref", "plan", few))
    yield from figures(
        "`plan`, 5,000 pods of 500 workloads on 20 pools",
        measure("skuref", "plan", base, "--no-savings"),
        10,
        500,
    )
    yield from figures(
        "The same, with the search for savings", measure("skuref", "plan", base), 60, 500
    )

    nodes = inputs.nodes_json(5000)
    yield from figures("`nodes`, 5,000 as JSON", measure("skuref", "nodes", nodes), 10, 1000)
    yield from figures(
        "`similar`, the same in 20 groups", measure("skuref", "similar", nodes), 10, 1000
    )

    yield from running_cluster()


def running_cluster():
    dump = inputs.running_cluster(1000, 30)
    what = "`nodes`, a dump of 1,000 nodes and 30,000 pods"
    yield from figures(what, measure("skuref", "nodes", dump), 10, 1000)
    yield from figures(
        "`plan --repack` on the same", measure("skuref", "plan", dump, "--repack"), 60
    )


def repositories():
    repository = inputs.repository(5000, overlays=20, charts=10)
    what = "`explain`, a repository of 5,000 files, 20 overlays and 10 charts"
    yield from figures(what, measure("skuref", "explain", repository), 20)
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "Start")):
        once("git", "-C", repository, *arguments)
    inputs.written(f"{repository}/chart-0/values.yaml", "cpu: 750m\n")
    yield from figures(
        "The gate on the same", measure("skuref", "explain", repository, "--base=git:HEAD"), 30
    )
