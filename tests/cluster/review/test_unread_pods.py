"""Changes to pools whose pods are in a remote chart, or in another repository."""

import pytest

from tests.support.manifests import TYPE, dump, line, pool, workload
from tests.support.repositories import flux, pool_of

CHART = dump(flux("HelmRelease", "gitlab", chart={"spec": {"chart": "gitlab"}}))
PODS = dump(workload())
TAINT = {"key": "team", "value": "git", "effect": "NoSchedule"}


def git_pool(name="git", labels=None, size="m5.xlarge", cpus=64, **spec):
    labels, limits = labels or {"team": "git"}, {"limits": {"cpu": cpus}}
    return dump(pool(line(TYPE, "In", size), name=name, labels=labels, outer=limits, **spec))


EDITS = [
    (git_pool(labels={"team": "hg"}), "loses the label team=git"),
    (git_pool(taints=[TAINT]), "gains the taint team=git:NoSchedule"),
    (git_pool(name="scm"), "is deleted or renamed"),
    (git_pool(size="m5.large"), "no longer has a type with as much cpu"),
    (git_pool(cpus=32), "gets a lower limit of cpu"),
    (git_pool(cpus=128), None),
    (git_pool(labels={"team": "git", "tier": "1"}), None),
    (git_pool(taints=[TAINT | {"effect": "PreferNoSchedule"}]), None),
]


@pytest.mark.parametrize(("edited", "loss"), EDITS)
@pytest.mark.parametrize(
    ("files", "has_unread"),
    [
        ({"pods.yaml": PODS, "chart.yaml": CHART}, True),
        ({}, True),
        ({"pods.yaml": dump(workload(nodeSelector={"karpenter.sh/nodepool": "apps"}))}, True),
        ({"pods.yaml": PODS}, False),
    ],
    ids=["remote chart", "no workload", "no workload of its own", "all read"],
)
def test_a_pool_that_pods_may_no_longer_reach(reasons_for, files, has_unread, edited, loss):
    before = {"apps.yaml": pool_of("m5.large"), "git.yaml": git_pool(), **files}
    reason = f"pool git {loss}. It may run pods that skuref has not read"
    assert reasons_for(before, {"git.yaml": edited}) == ([reason] if loss and has_unread else [])


@pytest.mark.parametrize(("most", "loss"), [(4, "goes from at most 5 nodes to 4"), (6, None)])
def test_a_lower_maximum_of_a_group(reasons_for, most, loss):
    text = """resource "aws_eks_node_group" "ci" {
      instance_types = ["m5.large"]
      scaling_config { max_size = MOST }
    }"""
    before, after = ({"main.tf": text.replace("MOST", str(size))} for size in (5, most))
    reason = f"pool ci {loss}. It may run pods that skuref has not read"
    assert reasons_for(before, after) == ([reason] if loss else [])
