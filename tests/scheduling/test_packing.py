"""A batch that starts from the state which another left. An m5.large has 1930m to give."""

import pytest

from skuref.plan.region import RegionalTypes
from skuref.scheduling.packing import pack
from skuref.scheduling.resolution import resolve
from skuref.scheduling.schedule import Schedule
from tests.support.manifests import (
    TYPE,
    ZONE,
    apart,
    dump,
    line,
    load_cluster,
    pool,
    spread,
    workload,
)

LARGE = line(TYPE, "In", "m5.large")


@pytest.fixture
def in_two_batches(small, write):
    def packed(*objects, first, second):
        cluster = load_cluster([write("cluster.yaml", dump(*objects))])
        schedule = Schedule(resolve(cluster, RegionalTypes(small, cluster)))
        (app,) = cluster.workloads
        before = pack(schedule, {app: first}).state
        after = pack(schedule, {app: second}, before)
        assert sum(node.pods[app] for node in before.nodes) == first
        waiting = after.pending[app].replicas if after.pending else 0
        return after.state.nodes, waiting

    return packed


def test_room_on_a_node_of_the_state_is_used_first(in_two_batches):
    nodes, _ = in_two_batches(pool(LARGE), workload("600m"), first=2, second=2)
    assert [node.pods.total() for node in nodes] == [3, 1]


def test_the_pods_of_the_state_count_for_anti_affinity(in_two_batches):
    nodes, _ = in_two_batches(pool(LARGE), workload(**apart("app")), first=2, second=1)
    assert [node.pods.total() for node in nodes] == [1, 1, 1]


def test_the_pods_of_the_state_count_for_spread(in_two_batches):
    nodes, _ = in_two_batches(pool(LARGE), workload(**spread("app")), first=2, second=1)
    zones = sorted(zone for node in nodes for zone in node.claim.requirements[ZONE].values)
    assert zones == ["us-east-1a", "us-east-1b", "us-east-1c"]


def test_only_what_remains_of_the_limits_is_spent(in_two_batches):
    limited = pool(LARGE, outer={"limits": {"cpu": 6}})
    nodes, waiting = in_two_batches(limited, workload("1"), first=2, second=2)
    assert (len(nodes), waiting) == (3, 1)
