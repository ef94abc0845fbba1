"""Node groups that grow. An m5.large costs 0.096, and has 1930m to give."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.commands import run_json
from tests.support.dumps import live_pod, running_node
from tests.support.manifests import (
    CAPACITY,
    HOSTNAME,
    TYPE,
    ZONE,
    apart,
    dump,
    line,
    pool,
    spread,
    workload,
)
from tests.support.planning import launched, messages, pending

ZONES = ["us-east-1a", "us-east-1b", "us-east-1c"]


def group(size, most, name="work", instance_type="m5.large", **more):
    sizes = {"desiredCapacity": size, "maxSize": most}
    return {"name": name, "instanceType": instance_type, **sizes, **more}


def eks(*groups):
    metadata = {"name": "demo", "region": "us-east-1"}
    config = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig", "metadata": metadata}
    return config | {"availabilityZones": ZONES, "managedNodeGroups": list(groups)}


@pytest.fixture
def terraform(write):
    def planned(text, *objects, status):
        paths = write("main.tf", text), write("apps.yaml", dump(*objects))
        return run_json("plan", *paths, "--no-savings", status=status)

    return planned


def gke(sizing):
    return f"""resource "google_container_node_pool" "p" {{
  name = "general"
  location = "us-central1"
  node_locations = ["us-central1-b", "us-central1-f"]
  node_config {{ machine_type = "n2-standard-8" }}
  {sizing}
}}"""


def test_a_regional_gke_pool_grows_until_every_pod_has_a_node(planned):
    """A node has 7910m and 28332Mi, and the largest pods come first.

    In each of three zones, search takes 2 nodes and checkout 2. Those hold 8 of api, whose other
    2 take a fifth node. These 15 nodes hold legacy-pdf and 22 workers, and the other 18 take 2
    nodes. In no zone is there then room for all 8 of web, so each gets one more.
    """
    answer = planned("cost-group-grows", file=".")
    assert (len(answer["running"]), len(answer["nodes"]), answer["pending"]) == (3, 17, [])
    assert sum(sum(node["pods"].values()) for node in answer["nodes"] + answer["running"]) == 116
    assert sorted(Counter(node["zone"] for node in answer["nodes"]).values()) == [5, 6, 6]
    assert "price expander" in messages(answer, "plan-assumes")[0]


@pytest.mark.parametrize(
    ("sizing", "new", "reason"),
    [
        ("autoscaling { max_node_count = 2 }", 2, "2 nodes in each zone (max_node_count at "),
        (
            "autoscaling { total_max_node_count = 3 }",
            3,
            "has a maximum of 3 nodes (total_max_node_count at ",
        ),
        ("node_count = 1", 0, "does not autoscale"),
        ("initial_node_count = 1", 0, "does not autoscale"),
    ],
)
def test_gke_counts_a_bound_by_zone_or_in_total(terraform, sizing, new, reason):
    app = workload("5", replicas=5, nodeSelector={ZONE: "us-central1-f"})
    answer = terraform(gke(sizing), app, status=1)
    assert [node["zone"] for node in answer["nodes"]] == ["us-central1-f"] * new
    assert pending(answer) == 5 - (new or 1)
    assert reason in answer["pending"][0]["because"]
    assert "main.tf:1)" in answer["pending"][0]["because"]


@pytest.mark.parametrize(("scales", "new"), [("true", 3), ("false", 0)])
def test_aks_grows_a_pool_only_if_it_autoscales(terraform, scales, new):
    text = f"""resource "azurerm_kubernetes_cluster_node_pool" "p" {{
      name = "user"
      vm_size = "Standard_D4s_v5"
      zones = ["1", "2"]
      node_count = 1
      auto_scaling_enabled = {scales}
      max_count = 4
    }}"""
    answer = terraform(text, workload("3", replicas=6), status=1)
    assert (len(answer["nodes"]), pending(answer)) == (new, 5 - new)


def test_an_unknown_bound_is_said(terraform):
    text = 'variable "most" {}\n' + gke("autoscaling { max_node_count = var.most }")
    answer = terraform(text, workload("5", replicas=5), status=0)
    assert len(answer["nodes"]) == 5
    assert any("size of pool general is unknown" in caveat for caveat in answer["caveats"])


def test_a_minimum_above_the_maximum_is_invalid_and_is_not_planned(terraform):
    sizing = "autoscaling {\n min_node_count = 3\n max_node_count = 1\n }"
    answer = terraform(gke(sizing), workload("5", replicas=5), status=1)
    assert messages(answer, "invalid-value") == [
        "The size of pool general, 6, is above its maximum of 2."
    ]
    assert len(answer["running"] + answer["nodes"]) == 2


def test_daemon_sets_take_their_part_of_each_new_node(plan):
    agent = workload("500m", name="agent", kind="DaemonSet")
    answer = plan(eks(group(0, 9)), agent, workload("600m", replicas=6))
    assert (launched(answer), answer["hourly"]) == ([("m5.large", 2)] * 3, "0.288")


def test_least_waste_chooses_the_group_that_the_pods_fill(plan):
    groups = eks(group(0, 9, "big", "m5.xlarge"), group(0, 9))
    assert launched(plan(groups, workload("1800m", replicas=1))) == [("m5.large", 1)]
    assert launched(plan(groups, workload("1200m", replicas=3))) == [("m5.xlarge", 3)]


def test_the_nodes_of_a_dump_count_against_the_bound(plan):
    labels = {"eks.amazonaws.com/nodegroup": "work"}
    nodes = [running_node(name, pool=None, labels=labels) for name in "ab"]
    pods = [live_pod(f"app-{name}", name, "1", app="app") for name in "ab"]
    answer = plan(eks(group(1, 3)), *nodes, *pods, workload("1", replicas=5))
    assert (len(answer["running"]), len(answer["nodes"]), pending(answer)) == (2, 1, 2)


def test_a_group_grows_only_for_pods_that_no_node_pool_takes(plan):
    karpenter = pool(line(TYPE, "In", "m5.large"), line(CAPACITY, "In", "on-demand"))
    held = workload("1", name="held", replicas=2, nodeSelector={"role": "system"})
    system = eks(group(0, 9, labels={"role": "system"}))
    answer = plan(karpenter, system, held, workload("1", replicas=3))
    assert Counter(node["pool"] for node in answer["nodes"]) == {"pool": 3, "work": 2}


def test_a_spread_by_hostname_counts_only_the_nodes_that_exist(plan):
    answer = plan(eks(group(3, 9)), workload(replicas=6, **spread("app", HOSTNAME)))
    assert [node["pods"] for node in answer["running"] + answer["nodes"]] == [{"app": 2}] * 3


RULES = [lambda app: {}, spread, apart, lambda app: spread(app, HOSTNAME)]
APPS = st.tuples(st.integers(1, 18), st.integers(1, 12), st.sampled_from(RULES))


@settings(max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    sizes=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), min_size=1, max_size=2),
    apps=st.lists(APPS, min_size=1, max_size=3),
)
def test_no_group_grows_past_its_bound(plan, sizes, apps):
    groups = [group(size, size + room, f"g{n}") for n, (size, room) in enumerate(sizes)]
    workloads = [
        workload(f"{cpu}00m", name=f"app{n}", replicas=replicas, **rule(f"app{n}"))
        for n, (cpu, replicas, rule) in enumerate(apps)
    ]
    answer = plan(eks(*groups), *workloads)
    nodes = answer["running"] + answer["nodes"]
    counts = Counter(node["pool"] for node in nodes)
    for entry in groups:
        assert entry["desiredCapacity"] <= counts[entry["name"]] <= entry["maxSize"]
        assert not answer["pending"] or counts[entry["name"]] == entry["maxSize"]
    placed = sum(sum(node["pods"].values()) for node in nodes)
    assert placed + pending(answer) == sum(replicas for _, replicas, _ in apps)


@pytest.mark.parametrize(
    ("memory", "code", "waiting"), [("7000Mi", "fit-unknown", 0), ("7300Mi", "fits-nowhere", 1)]
)
def test_assumed_memory_alone_leaves_no_pod_pending(plan, ask, memory, code, waiting):
    """7.5% off leaves an m5.large 6903Mi. Real ones have about 7100Mi allocatable."""
    objects = (eks(group(1, 1)), workload("1", memory))
    assert ask(*objects).codes == [code]
    assert pending(plan(*objects)) == waiting


@pytest.mark.parametrize(("subnets", "waiting"), [(["a"], 2), (["a", "b"], 1), (list("abcd"), 0)])
def test_a_group_has_no_more_zones_than_subnets(plan, subnets, waiting):
    config = eks(group(3, 6, subnets=subnets))
    del config["availabilityZones"]
    assert pending(plan(config, workload(replicas=3, **apart("app", ZONE)))) == waiting
