"""Edits to a workload that leave it a node, and still do harm."""

import pytest

from tests.support.commands import run
from tests.support.manifests import TYPE, dump, line, pool, resource, workload
from tests.support.repositories import flux

POOL = pool(line(TYPE, "In", "m5.large"))


def warnings(review, before, after):
    answer = review({"all.yaml": dump(POOL, *before)}, {"all.yaml": dump(POOL, *after)})
    return [finding["message"] for finding in answer["findings"] if finding["level"] == "warning"]


def budget(**spec):
    selector = {"matchLabels": {"app": "app"}}
    return resource("policy/v1", "PodDisruptionBudget", "app", {"selector": selector, **spec})


@pytest.mark.parametrize(
    ("before", "after", "warns"),
    [
        (budget(maxUnavailable=1), budget(maxUnavailable=0), True),
        (budget(minAvailable=2), budget(minAvailable="70%"), True),
        (budget(minAvailable=1), budget(minAvailable=2), False),
        (budget(minAvailable=3), budget(maxUnavailable=0), False),
    ],
)
def test_a_budget_may_not_newly_block_every_eviction(review, before, after, warns):
    message = (
        "PodDisruptionBudget app allows no eviction of Deployment app, so a node with such a pod "
        "cannot be drained."
    )
    app = workload(replicas=3)
    assert warnings(review, [app, before], [app, after]) == [message] * warns


@pytest.mark.parametrize(("memory", "warns"), [("2Mi", True), ("64Mi", False)])
def test_memory_that_falls_by_a_unit_is_a_warning(review, memory, warns):
    message = (
        "The memory of Deployment app goes from 2Gi to 2Mi, in container main. Check the unit."
    )
    found = warnings(review, [workload(memory="2Gi")], [workload(memory=memory)])
    assert found == [message] * warns


def test_a_workload_that_a_placeholder_hides_is_no_saving(review):
    before, after = (dump(POOL, workload(cpu, replicas=4)) for cpu in ("1", "${CPU}"))
    review({"all.yaml": before}, {"all.yaml": after})
    said = run("explain", ".", "--base=git:HEAD", status=None).stdout
    assert "Costs are not compared" in said


def test_a_new_image_passes_where_the_workloads_cluster_is_unclear(reasons_for):
    def app(image):
        deployment = workload()
        deployment["spec"]["template"]["spec"]["containers"][0]["image"] = image
        return {"k8s/app.yaml": dump(deployment)}

    pools = {f"clusters/{name}/pool.yaml": dump(POOL) for name in ("dev", "prod")}
    assert reasons_for(pools | app("a:1"), app("a:2")) == []


def test_a_dependency_must_stay_in_each_cluster(reasons_for):
    def cluster(name, needed):
        waiting = flux("HelmRelease", "apps", dependsOn=[{"name": "base"}])
        return {f"clusters/{name}/all.yaml": dump(POOL, waiting, flux("HelmRelease", needed))}

    found = reasons_for(cluster("dev", "base") | cluster("prod", "base"), cluster("prod", "core"))
    assert "HelmRelease apps waits for HelmRelease base, which its cluster loses" in found
