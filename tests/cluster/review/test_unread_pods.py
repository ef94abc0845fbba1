"""Changes to pools whose pods are in a remote chart, or in another repository."""

import pytest

from tests.support.manifests import TYPE, dump, line, pool, workload
from tests.support.repositories import flux, pool_of

CHART = dump(flux("HelmRelease", "gitlab", chart={"spec": {"chart": "gitlab"}}))
PODS = dump(workload())
TAINT = {"key": "team", "value": "git", "effect": "NoSchedule"}


def git_pool(name="git", labels=None, **spec):
    types = line(TYPE, "In", "m5.large")
    return dump(pool(types, name=name, labels=labels or {"team": "git"}, **spec))


EDITS = [
    (git_pool(labels={"team": "hg"}), "loses the label team=git"),
    (git_pool(taints=[TAINT]), "gains the taint team=git:NoSchedule"),
    (git_pool(name="scm"), "is deleted or renamed"),
    (git_pool(labels={"team": "git", "tier": "1"}), None),
    (git_pool(taints=[TAINT | {"effect": "PreferNoSchedule"}]), None),
]


@pytest.mark.parametrize(("edited", "loss"), EDITS)
@pytest.mark.parametrize(
    ("files", "has_unread"),
    [
        ({"pods.yaml": PODS, "chart.yaml": CHART}, True),
        ({}, True),
        ({"pods.yaml": PODS}, False),
    ],
    ids=["remote chart", "no workload", "all read"],
)
def test_a_pool_that_pods_may_no_longer_reach(reasons_for, files, has_unread, edited, loss):
    before = {"apps.yaml": pool_of("m5.large"), "git.yaml": git_pool(), **files}
    reason = f"pool git {loss}. It may run pods that skuref has not read"
    assert reasons_for(before, {"git.yaml": edited}) == ([reason] if loss and has_unread else [])
