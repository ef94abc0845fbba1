"""Plans that start from a dump. An m5.large costs 0.096, and has 1930m and 7070Mi to give."""

import json
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.commands import run, run_json
from tests.support.dumps import live_pod, running_node
from tests.support.manifests import (
    AWS,
    CAPACITY,
    TYPE,
    ZONE,
    apart,
    dump,
    line,
    listing,
    pool,
    resource,
    spread,
    workload,
)
from tests.support.planning import launched, messages, pending

ON_DEMAND = line(CAPACITY, "In", "on-demand")
LARGE = pool(line(TYPE, "In", "m5.large"), ON_DEMAND)
M5 = pool(line(AWS + "family", "In", "m5"), ON_DEMAND)
KEEP = {"annotations": {"karpenter.sh/do-not-disrupt": "true"}}


def test_only_the_replicas_that_have_no_node_are_placed(plan):
    bound = [live_pod(f"app-{n}", "a", "600m", app="app") for n in range(2)]
    waiting = live_pod("app-2", None, "600m", app="app")
    answer = plan(LARGE, running_node("a"), *bound, waiting, workload("600m", replicas=4))
    assert [(n["hourly"], n["pods"]) for n in answer["running"]] == [("0.096", {"app": 3})]
    assert (launched(answer), answer["hourly"]) == ([("m5.large", 1)], "0.192")
    assert answer["headline"].startswith("4 pods on 2 nodes (1 new): $0.1920")


@pytest.mark.parametrize(
    ("kind", "owner"),
    [("StatefulSet", ("StatefulSet", "app")), ("Rollout", ("ReplicaSet", "app-7c9"))],
)
def test_a_bound_pod_counts_toward_its_controller(plan, kind, owner):
    pod = live_pod("app-0", "a", "1500m", owner=owner)
    assert plan(LARGE, running_node("a"), pod, workload("1500m", kind=kind))["nodes"] == []


def test_a_pod_that_is_being_deleted_holds_room_and_is_replaced(plan):
    leaving = live_pod("app-0", "a", "1", app="app", meta={"deletionTimestamp": "2026-01-01"})
    assert launched(plan(LARGE, running_node("a"), leaving, workload("1"))) == [("m5.large", 1)]


@pytest.mark.parametrize(
    ("node", "spec"),
    [
        ({"unschedulable": True}, {}),
        ({"taints": [{"key": "gpu", "effect": "NoSchedule"}]}, {}),
        ({}, {"nodeSelector": {ZONE: "us-east-1b"}}),
        ({}, apart("other")),
    ],
)
def test_a_running_node_that_does_not_suit_is_passed_over(plan, node, spec):
    other = live_pod("other-0", "a", app="other")
    answer = plan(LARGE, running_node("a", **node), other, live_pod("new", **spec))
    assert launched(answer) == [("m5.large", 1)]


def test_a_preference_is_given_up_for_room_that_is_there(plan):
    term = apart("other")["affinity"]["podAntiAffinity"].popitem()[1][0]
    soft = {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term}]
    }
    new = live_pod("new", affinity={"podAntiAffinity": soft})
    assert plan(LARGE, running_node("a"), live_pod("other-0", "a", app="other"), new)["nodes"] == []


def test_bound_pods_count_for_spread(plan):
    bound = live_pod("app-0", "a", app="app", **spread("app"))
    answer = plan(LARGE, running_node("a"), bound, workload(replicas=3, **spread("app")))
    assert sorted(node["zone"] for node in answer["nodes"]) == ["us-east-1b", "us-east-1c"]


def test_running_nodes_count_against_the_limits(plan):
    limited = pool(line(TYPE, "In", "m5.large"), ON_DEMAND, outer={"limits": {"cpu": 4}})
    full = live_pod("full", "a", "1900m")
    answer = plan(limited, running_node("a"), full, workload("1", replicas=2))
    assert (len(answer["nodes"]), pending(answer)) == (1, 1)


def test_nodes_with_no_pods_are_taken_to_run_their_daemon_sets(plan):
    answer = plan(
        LARGE,
        running_node("a"),
        workload("1", "0", "agent", "DaemonSet"),
        workload("500m", replicas=2),
    )
    assert (answer["running"][0]["pods"], launched(answer)) == ({"app": 1}, [("m5.large", 1)])
    assert "The input has no pods" in " ".join(messages(answer, "plan-assumes"))


def test_a_pod_on_a_node_that_the_input_lacks_gets_no_other(plan):
    answer = plan(LARGE, live_pod("web", "gone"))
    assert (answer["nodes"], answer["bound"]) == ([], "lower")
    repacked = plan(LARGE, live_pod("web", "gone"), repack=True)
    assert (launched(repacked), repacked["today_hourly"]) == ([("m5.large", 1)], None)


def half_empty():
    """Three m5.xlarge at 0.192, whose pods and one DaemonSet pod fill most of one."""
    nodes = [running_node(f"ip-10-0-0-{n}", "m5.xlarge") for n in range(3)]
    pods = [live_pod(f"web-{n}", f"ip-10-0-0-{n}", "1", app="web") for n in range(3)]
    pods += (
        live_pod(f"agent-{n}", f"ip-10-0-0-{n}", "500m", owner=("DaemonSet", "agent"))
        for n in range(3)
    )
    return nodes, pods


def test_a_repack_sets_todays_bill_beside_a_fresh_plan(plan):
    nodes, pods = half_empty()
    answer = plan(M5, *nodes, *pods, repack=True)
    assert (answer["today_hourly"], answer["hourly"]) == ("0.576", "0.192")
    assert (launched(answer), answer["running"], answer["pinned"]) == ([("m5.xlarge", 3)], [], [])
    assert answer["uses"]["daemon_sets"] == "0.01275"


def test_the_nodes_of_a_group_stay_in_a_repack(plan):
    system = running_node("s", pool=None, labels={"eks.amazonaws.com/nodegroup": "system"})
    nodes, pods = half_empty()
    answer = plan(M5, system, live_pod("dns", "s", "1900m"), *nodes, *pods, repack=True)
    assert [(n["pool"], n["pods"]) for n in answer["running"]] == [("system", {"dns": 1})]
    assert (answer["today_hourly"], answer["hourly"]) == ("0.672", "0.288")


def test_a_cluster_of_groups_alone_is_repacked_onto_the_pools(plan):
    old = running_node("s", "m5.xlarge", pool=None, labels={"eks.amazonaws.com/nodegroup": "old"})
    answer = plan(M5, old, live_pod("dns", "s"), repack=True)
    assert (answer["today_hourly"], launched(answer)) == ("0.192", [("m5.large", 1)])


def budget(status=None, **spec):
    selecting = spec | {"selector": {"matchLabels": {"app": "web"}}}
    return resource("policy/v1", "PodDisruptionBudget", "web", selecting) | {"status": status}


NO_EVICTION = "PodDisruptionBudget default/web allows no eviction"


@pytest.mark.parametrize(
    ("disruption", "more", "because"),
    [
        ({}, [budget(maxUnavailable=0)], [NO_EVICTION]),
        ({}, [budget(minAvailable=3)], [NO_EVICTION]),
        ({}, [budget(minAvailable="70%")], [NO_EVICTION]),
        ({}, [budget({"disruptionsAllowed": 0}, minAvailable=1)], [NO_EVICTION]),
        ({}, [budget(minAvailable=2)], None),
        ({}, [budget(maxUnavailable=1)], None),
        ({"consolidationPolicy": "WhenEmpty"}, [], ["pool pool consolidates only WhenEmpty"]),
        ({"consolidateAfter": "Never"}, [], ["pool pool has consolidateAfter: Never"]),
        ({"budgets": [{"nodes": "0"}]}, [], ["pool pool has a disruption budget of 0 nodes"]),
        ({"budgets": [{"nodes": "0", "reasons": ["Drifted"]}]}, [], None),
        ({"budgets": [{"nodes": "0", "schedule": "@daily", "duration": "1h"}]}, [], None),
    ],
)
def test_what_pins_every_node(plan, disruption, more, because):
    nodes, pods = half_empty()
    m5 = pool(line(AWS + "family", "In", "m5"), ON_DEMAND, outer={"disruption": disruption})
    pinned = plan(m5, *nodes, *pods, *more, repack=True)["pinned"]
    assert [entry["because"] for entry in pinned] == ([because] * 3 if because else [])


def test_the_command_names_what_pins_a_node(write, small_sources):
    nodes, pods = half_empty()
    pods[0]["metadata"] |= KEEP
    nodes[1]["metadata"] |= KEEP
    path = write("dump.json", json.dumps(listing(M5, *nodes, *pods), indent=4))
    said = run("plan", path, "--repack", sources=small_sources).stdout
    assert said.startswith("Repacked, 3 pods on 1 node: $0.1920 an hour, $140.16 a month.")
    assert "the same pods cost $140.16 a month, which is $280.32 (67%) less." in said
    at_most = run("plan", path, "--repack", "--replicas=max", status=2)
    assert "--replicas max cannot apply" in at_most.stderr
    assert "(ip-10-0-0-0), $140.16 a month: Pod default/web-0 has karpenter.sh/do-not" in said
    assert "(ip-10-0-0-1), $140.16 a month: the node has karpenter.sh/do-not-disrupt" in said
    assert "What blocks consolidation" in run("plan", path, "--repack", "--format=markdown").stdout
    refused = run("plan", write("p.yaml", dump(M5, workload())), "--repack", status=2)
    assert "--repack needs running pods" in refused.stderr


def test_a_json_dump_keeps_its_lines(write):
    broken = live_pod("broken", None, cpu="lots")
    wrong = pool(line(AWS + "family", "In", "m5"), outer={"wieght": 1})
    text = json.dumps(listing(running_node("a"), live_pod("web", "a"), wrong), indent=4)
    (finding,) = (
        f
        for f in run_json("plan", write("d.json", text), status=0)["findings"]
        if f["level"] == "error"
    )
    assert "wieght" in text.splitlines()[finding["line"] - 1]
    text = json.dumps(listing(LARGE, running_node("a"), broken), indent=4)
    start = next(n for n, row in enumerate(text.splitlines()) if '"kind": "Pod"' in row) - 1
    assert (
        f"d.json:{start}: spec.containers[0]" in run("plan", write("d.json", text), status=2).stderr
    )


SIZES = st.tuples(st.integers(50, 1800), st.integers(64, 6000))
DUMPS = st.lists(st.lists(SIZES, max_size=4), min_size=1, max_size=5)


def placed(nodes):
    """The nodes, with those of the pods that fit, and what these request of each."""
    objects, used = [], []
    for number, sizes in enumerate(nodes):
        objects.append(running_node(f"node-{number}"))
        taken = Counter()
        for index, (cpu, memory) in enumerate(sizes):
            if taken["cpu"] + cpu <= 1930 and taken["memory"] + memory <= 7070:
                taken.update(cpu=cpu, memory=memory)
                name = f"bound-{number}-{index}"
                objects.append(
                    live_pod(f"{name}-0", f"node-{number}", f"{cpu}m", f"{memory}Mi", name)
                )
                objects.append(workload(f"{cpu}m", f"{memory}Mi", name))
        used.append(taken)
    return objects, used


def assert_shares_add_up(answer):
    every = [node["hourly"] for node in answer["running"] + answer["nodes"]]
    assert (answer["uses"] is None) == (not answer["workloads"])
    for parts in (every, answer["uses"].values() if answer["uses"] else every):
        assert sum(map(Decimal, parts)) == Decimal(answer["hourly"])
    empty = [node["hourly"] for node in answer["running"] if not node["pods"]]
    shares = [entry["hourly"] for entry in answer["workloads"]]
    assert sum(map(Decimal, shares + empty)) == pytest.approx(
        Decimal(answer["hourly"]), abs=Decimal("0.0001")
    )


def test_a_dump_in_which_all_is_placed_launches_nothing(plan):
    @settings(max_examples=max(25, settings().max_examples // 10))
    @given(DUMPS)
    def check(nodes):
        answer = plan(M5, *placed(nodes)[0])
        assert (answer["nodes"], answer["pending"]) == ([], [])
        assert Decimal(answer["hourly"]) == Decimal("0.096") * len(nodes)
        assert_shares_add_up(answer)

    check()


def test_running_nodes_are_never_overfilled(plan):
    @settings(max_examples=max(25, settings().max_examples // 10))
    @given(DUMPS, st.lists(st.tuples(SIZES, st.integers(1, 6)), min_size=1, max_size=4))
    def check(nodes, apps):
        objects, used = placed(nodes)
        sizes = {f"new-{n}": size for n, (size, _) in enumerate(apps)}
        objects += (
            workload(f"{cpu}m", f"{memory}Mi", f"new-{n}", replicas=replicas)
            for n, ((cpu, memory), replicas) in enumerate(apps)
        )
        answer, joined = plan(M5, *objects), 0
        for node, taken in zip(answer["running"], used, strict=True):
            for name in node["pods"].keys() & sizes.keys():
                number, (cpu, memory) = node["pods"][name], sizes[name]
                taken.update(cpu=number * cpu, memory=number * memory)
                joined += number
            assert taken["cpu"] <= 1930
            assert taken["memory"] <= 7070
        assert joined + sum(n for _, n in launched(answer)) == sum(n for _, n in apps)
        assert_shares_add_up(answer)

    check()
