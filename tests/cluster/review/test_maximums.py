"""A change may not take away the room that the HPAs need at their maximums."""

import pytest

from tests.cluster.review.test_ordinary_mistakes import groups
from tests.support.manifests import TYPE, dump, hpa, line, pool, resource, workload


def files(cpu_limit, most=10, others=()):
    """One pod of 1 CPU fits on an m5.large, which counts 2 against the limit."""
    limited = pool(line(TYPE, "In", "m5.large"), outer={"limits": {"cpu": cpu_limit}})
    return {"all.yaml": dump(limited, workload("1"), hpa(70, maxReplicas=most), *others)}


def messages(answer):
    return [f["message"] for f in answer["findings"] if f["code"] == "pending-at-maximum"]


def test_a_limit_that_no_longer_holds_the_maximum_is_a_warning(review):
    answer = review(files(20), files(8))
    assert messages(answer) == [
        "With every HPA at its maximum, 6 pods would stay Pending, up from 0: 6 of Deployment app. "
        "Another node would take pool pool past its limits (cpu 8)."
    ]
    assert [edit["limits"] for edit in answer["edits"]] == [{"cpu": ["20", "8"]}]


@pytest.mark.parametrize(
    ("before", "after", "warnings"),
    [
        (files(40), files(20), 0),
        (files(20), files(20, most=11), 1),
        (files(8), files(6), 1),
        (files(8), files(8, most=20), 0),
        (files(8), files(10), 0),
    ],
)
def test_a_maximum_that_never_fitted_counts_only_if_fewer_pods_run(review, before, after, warnings):
    assert len(messages(review(before, after))) == warnings


def test_every_pod_of_a_job_that_gets_no_node_is_pending(review):
    job = workload("1", name="job", kind="Job") | {"apiVersion": "batch/v1"}
    job["spec"]["parallelism"] = 3
    answer = review(files(40, others=[job]), files(2, others=[job]))
    assert answer["plan"]["after"]["pending"] == 3


def test_a_quota_that_no_longer_holds_the_maximum_is_a_warning(review):
    quota = [resource("v1", "ResourceQuota", "team", {"hard": {"pods": "10"}})]
    assert messages(review(files(40, 10, quota), files(40, 11, quota))) == [
        "ResourceQuota team allows 10 of pods, and the workloads in its namespace need 11 with "
        "every HPA at its maximum."
    ]


@pytest.mark.parametrize(("most", "must_grow"), [(2, False), (3, True)])
def test_a_group_with_no_autoscaler_may_not_reach_the_maximum(review, most, must_grow):
    """Each of the two m5.large holds one pod of 1 CPU."""
    config = groups("web")
    config["managedNodeGroups"][0]["maxSize"] = 4
    before = {"all.yaml": [config, workload("1")], "hpa.yaml": [hpa(70, maxReplicas=1)]}
    message = (
        "With every HPA at its maximum, 1 pod gets a node only if pool web grows, and the files "
        "show no cluster-autoscaler to grow it."
    )
    answer = review(before, {"hpa.yaml": [hpa(70, maxReplicas=most)]})
    assert messages(answer) == [message] * must_grow
