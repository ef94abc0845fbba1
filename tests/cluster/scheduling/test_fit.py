"""By Karpenter's page an m5.large has 1930m, 6903Mi and 29 pods, and an m5.xlarge 3920m and 58."""

import pytest

from skuref import load_catalog
from tests.support.manifests import AWS, TYPE, affinity, line, node_class, pool, resource, workload

PAIR = pool(line(TYPE, "In", "m5.large", "m5.xlarge"))
TAINTED = pool(
    line(TYPE, "In", "m5.large"), taints=[{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]
)


def daemon_set(cpu, **spec):
    return workload(cpu, name="agent", kind="DaemonSet", **spec)


def overlay(name, capacity, **spec):
    spec = {"requirements": [line(TYPE, "In", "m5.large")], "capacity": capacity, **spec}
    return resource("karpenter.sh/v1alpha1", "NodeOverlay", name, spec)


@pytest.mark.parametrize(
    ("cpu", "memory", "replicas", "limited_by", "short"),
    [
        ("500m", "1Gi", 3, "cpu", {}),
        ("100m", "2Gi", 3, "memory", {}),
        ("1m", "1Mi", 29, "pods", {}),
        ("1930m", "6903Mi", 1, "cpu", {}),
        ("1931m", "1Gi", 0, "cpu", {"cpu": "1m"}),
        ("2", "7Gi", 0, "cpu", {"cpu": "70m", "memory": "265Mi"}),
    ],
)
def test_replicas_and_what_limits_them(ask, cpu, memory, replicas, limited_by, short):
    fit = ask(PAIR, workload(cpu, memory)).types["m5.large"]
    assert fit == {
        "replicas": replicas,
        "limited_by": limited_by,
        "short": short,
        "sustainable": None,
    }


def test_a_daemon_set_is_charged_only_where_it_runs(ask):
    agent = daemon_set("1", nodeSelector={TYPE: "m5.xlarge"})
    types = ask(PAIR, agent, workload("500m")).types
    assert (types["m5.large"]["replicas"], types["m5.xlarge"]["replicas"]) == (3, 5)


def test_a_daemon_set_takes_a_pod_slot(ask):
    assert ask(PAIR, daemon_set("1m"), workload("1m", "1Mi")).types["m5.large"]["replicas"] == 28


@pytest.mark.parametrize(
    ("toleration", "fits"),
    [
        ({"operator": "Exists"}, True),
        ({"key": "gpu", "value": "yes"}, True),
        ({"key": "gpu", "value": "no"}, False),
        ({"key": "gpu", "operator": "Exists", "effect": "NoExecute"}, False),
    ],
)
def test_taints(ask, toleration, fits):
    assert bool(ask(TAINTED, workload(tolerations=[toleration])).fitting) == fits


def test_a_daemon_set_that_does_not_tolerate_the_pool_costs_nothing(ask):
    app = workload("500m", tolerations=[{"operator": "Exists"}])
    assert ask(TAINTED, daemon_set("1"), app).types["m5.large"]["replicas"] == 3


def test_the_first_required_term_that_works_is_used(ask):
    terms = ([line(TYPE, "In", name)] for name in ("t3.large", "m5.xlarge", "m5.large"))
    assert ask(PAIR, workload(affinity=affinity(*terms))).fitting == ["m5.xlarge"]


@pytest.mark.parametrize(("cpu", "fitting"), [("1", ["m5.large"]), ("3", ["m5.xlarge"])])
def test_a_preference_holds_until_it_cannot(ask, cpu, fitting):
    wish = affinity(preferred=[(10, [line(TYPE, "In", "m5.large")])])
    assert ask(PAIR, workload(cpu, affinity=wish)).fitting == fitting


def test_min_values_is_checked_after_the_fit(ask):
    flexible = pool(line(TYPE, "In", "m5.large", "m5.xlarge", minValues=2))
    assert "finds only 1" in ask(flexible, workload("3")).finding("fits-nowhere")["message"]


def test_kubelet_settings_of_a_class_or_of_an_old_pool(ask):
    tiny, kubelet = workload("1m", "1Mi"), {"maxPods": 110}
    old = pool(line(TYPE, "In", "m5.large"), kubelet=kubelet) | {
        "apiVersion": "karpenter.sh/v1beta1"
    }
    assert ask(PAIR, node_class(kubelet=kubelet), tiny).types["m5.large"]["replicas"] == 110
    assert ask(old, tiny).types["m5.large"]["replicas"] == 110


def test_an_unknown_resource_leaves_the_fit_unknown(ask):
    answer = ask(PAIR, workload(limits={"vpc.amazonaws.com/pod-eni": 1}))
    assert answer.types["m5.large"]["replicas"] is None
    assert "fits-nowhere" not in answer.codes


def test_the_heavier_overlay_wins(ask):
    overlays = (
        overlay("a", {"example.com/fuse": 2}, weight=2),
        overlay("b", {"example.com/fuse": 5}, weight=1),
    )
    types = ask(PAIR, *overlays, workload(limits={"example.com/fuse": 1})).types
    assert (types["m5.large"]["replicas"], types["m5.xlarge"]["replicas"]) == (2, 0)


def test_of_two_overlays_of_one_weight_the_later_name_applies(ask):
    overlays = overlay("b", {"example.com/fuse": 5}), overlay("a", {"example.com/fuse": 2})
    answer = ask(PAIR, *overlays, workload(limits={"example.com/fuse": 1}))
    assert "NodeOverlay a is not applied" in answer.finding("overlay-conflict")["message"]
    assert answer.types["m5.large"]["replicas"] == 5


def test_an_overlay_that_sets_cpu_is_not_applied(ask):
    refused = overlay("a", {"example.com/fuse": 2, "cpu": 64})
    answer = ask(PAIR, refused, workload(limits={"example.com/fuse": 1}))
    assert "overlay-refused" in answer.codes
    assert answer.fitting == []


def test_a_pod_tolerates_the_taint_of_a_device_that_it_requests(ask):
    tainted = pool(taints=[{"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}])
    assert "g6.48xlarge" in ask(tainted, workload(limits={"nvidia.com/gpu": 1})).fitting
    assert ask(tainted, workload()).fitting == []


def test_huge_pages_come_off_memory(ask):
    answer = ask(PAIR, overlay("huge", {"hugepages-2Mi": "2Gi"}), workload(memory="5Gi"))
    assert answer.types["m5.large"]["short"] == {"memory": "265Mi"}


def test_a_pod_that_karpenter_takes_and_the_real_node_does_not(ask, small_sources, write):
    measured = write("real.csv", "instance_type,memory_mib\nm5.large,7400\n")
    answer = ask(
        PAIR, workload(memory="6900Mi"), catalog=load_catalog(small_sources, nodes=[measured])
    )
    assert "m5.large (memory measured)" in answer.finding("really-does-not-fit")["message"]


def test_with_no_pool_the_whole_catalog_is_asked(ask):
    answer = ask(workload(nodeSelector={AWS + "family": "t3"}))
    assert [
        (workload["pool"], workload["cloud"], len(workload["types"]))
        for workload in answer.workloads
    ] == [
        (None, "aws", 7),
        (None, "azure", 0),
    ]
