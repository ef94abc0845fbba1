import math

import pytest
from playwright.sync_api import expect

from tests.support.browser import download, names, query, set_query, visit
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


def test_it_agrees_with_explain(page, site_url, small_sources, write):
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
        for name, fit in fits.items():
            row, each = rows[name], fit["replicas"]
            assert int(row["per-node"]) == each, (pod, name)
            if each:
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
    expect(page.locator("[data-problem]")).to_contain_text("Memory")
    assert {row["per-node"] for row in download(page)} == {""}
