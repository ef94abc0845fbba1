import math
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import clipboard, download, names, query, set_query, visit
from tests.support.commands import run_json
from tests.support.manifests import dump, pool, workload

GPU = "nvidia.com/gpu"
PODS = [
    {"cpu": "500m", "memory": "3Gi"},
    {"cpu": "0.07", "memory": "10Mi", "daemon-cpu": "150m", "daemon-memory": "300Mi"},
    {"cpu": "1930m", "memory": "1G"},
    {"cpu": "1", "memory": "1.1Gi", "gpus": "1"},
    {"cpu": "10m", "memory": "1Mi", "daemon-cpu": "3", "daemon-memory": "1Mi"},
]


@pytest.mark.usefixtures("cached_catalogs")
def test_it_agrees_with_explain(page, site_url, small, small_sources, write):
    absent = {
        t.name
        for t in small.types
        if t.cloud == "aws" and "us-east-1" not in {o.region for o in t.offerings}
    }
    visit(page, site_url + "my-pod/")
    for pod in PODS:
        limits = {GPU: pod["gpus"]} if "gpus" in pod else None
        objects = [pool(name=cloud, cloud=cloud) for cloud in ("aws", "azure")]
        objects.append(workload(pod["cpu"], pod["memory"], limits=limits))
        if has_daemon := "daemon-cpu" in pod:
            objects.append(workload(pod["daemon-cpu"], pod["daemon-memory"], "logs", "DaemonSet"))
        path = write("cluster.yaml", dump(*objects))
        entries = run_json("explain", path, sources=small_sources, status=None)["workloads"]
        fits = {n: f for e in entries if e["name"] == "app" for n, f in e["types"].items()}

        set_query(page, {**pod, "daemon-pods": int(has_daemon), "replicas": 7, "all": 1})
        rows = {row["name"]: row for row in download(page)}
        assert len(fits) > 40
        fits = {name: fit for name, fit in fits.items() if name not in absent}
        for name, fit in fits.items():
            each = fit["replicas"]
            assert (name in rows) == bool(each), (pod, name)
            if each:
                row = rows[name]
                assert int(row["per-node"]) == each, (pod, name)
                assert row["limited-by"].replace("gpus", GPU) == fit["limited_by"], (pod, name)
                assert int(row["nodes"]) == math.ceil(7 / each)


def test_the_cheapest_comes_first_and_the_address_keeps_the_pod(page, site_url):
    visit(page, site_url + "my-pod/?where=family%3Dm5")
    for label, text in (("CPU", "1"), ("Memory", "1 GiB"), ("Replicas", "3")):
        page.get_by_role("textbox", name=label, exact=True).fill(text)
    assert query(page)["memory"] == ["1 GiB"]
    page.reload()
    expect(names(page).first).to_have_text("m5.xlarge")
    first = download(page)[0]
    assert float(first["replica-cost (USD/h)"]) == pytest.approx(0.2 / 3)
    assert float(first["total-cost (USD/h)"]) == 0.2


def test_a_request_that_cannot_be_read_gives_no_figures(page, site_url):
    visit(page, site_url + "my-pod/?cpu=1&memory=lots")
    expect(page.locator("[data-answer]")).to_contain_text("Memory needs an amount")
    assert download(page) == []


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"cpu": "1", "memory": "600"}, "Memory: is that 600Mi, or 600Gi?"),
        ({"cpu": "1", "memory": "5368709120"}, "of 1 CPU, 5 GiB"),
        ({"cpu": "1,5", "memory": "4"}, "of 1.5 CPU, 4 GiB"),
        ({"cpu": "1,500"}, "CPU needs an amount such as 500m or 1.5."),
        ({"cpu": "1", "replicas": "0"}, "Replicas must be 1 or more."),
        ({"cpu": "9000"}, "No type that can be launched here holds a pod of 9000 CPU."),
        ({"cpu": "20", "where": "family=t3"}, "No type within the filter holds"),
    ],
    ids=str,
)
def test_a_request_is_read_as_meant_or_asked_about(page, published, typed, said):
    visit(page, f"{published('skuref')[1]}my-pod/?{urlencode(typed)}")
    expect(page.locator("[data-answer]")).to_contain_text(said)


def test_only_the_types_that_hold_the_pod_are_counted_and_copied(page, published):
    visit(page, published("skuref")[1] + "my-pod/?cpu=70&where=family%3Dm5")
    expect(names(page)).to_have_text(["m5.24xlarge", "m5.metal"])
    expect(page.locator("[data-count]")).to_have_text("2 types")
    page.get_by_role("button", name="Copy as a NodePool").click()
    expect(page.locator("[data-copy-status]")).to_have_text("Copied. It selects 2 types.")
    assert "m5.24xlarge" in clipboard(page)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (375, 667)])
def test_the_answer_is_in_view_at_once(page, published, width, height):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, published("skuref")[1] + "my-pod/?cpu=1&memory=1Gi&replicas=3&where=family%3Dm5")
    best = page.locator(".sk-best li").first
    expect(best).to_be_in_viewport(ratio=1)
    expect(best.locator("> *")).to_have_text(
        [
            "1 × m5.xlarge",
            "$0.2000 an hour, $146.00 a month",
            "3 replicas per node, limited by cpu; amd64, us-east-1.",
        ]
    )


def test_with_no_replicas_the_answer_tells_a_replicas_cost_from_the_nodes(page, published):
    visit(page, published("skuref")[1] + "my-pod/?cpu=1&memory=1Gi&where=name%3Dm5.xlarge")
    expect(page.locator(".sk-best li > span")).to_have_text(
        [
            "Replica: $0.0667 an hour, $48.67 a month",
            "Node: $0.2000 an hour, $146.00 a month",
        ]
    )
