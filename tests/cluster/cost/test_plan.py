import json
from collections import Counter
from decimal import Decimal

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

import skuref
from skuref import Quantity
from tests.support.commands import ROOT, run, run_json
from tests.support.manifests import (
    AWS,
    CAPACITY,
    TYPE,
    ZONE,
    apart,
    dump,
    hpa,
    line,
    node_class,
    pool,
    resource,
    spread,
    together,
    workload,
)
from tests.support.planning import launched, pending

ON_DEMAND = line(CAPACITY, "In", "on-demand")
M5 = line(AWS + "family", "In", "m5")
LARGE = pool(line(TYPE, "In", "m5.large"), ON_DEMAND)


@pytest.fixture(scope="module")
def recorded(reference):
    folder = reference / "scheduler"
    catalog = skuref.load_catalog([folder / "types.json.gz"], prices=[folder / "prices.csv"])
    return folder / "plan", catalog, json.loads((folder / "plan/expected.json").read_text())


@pytest.mark.parametrize("name", [f"{number:02}.yaml" for number in range(1, 41)])
def test_the_cost_is_within_the_real_schedulers_range(name, recorded, plan):
    folder, catalog, expected = recorded
    answer = plan(path=folder / name, catalog=catalog)
    (low, high), (fewest, most) = map(Decimal, expected[name]["hourly"]), expected[name]["pending"]
    spare = Decimal("0.01") if len(answer["nodes"]) > 12 else 0
    assert low * (1 - spare) <= Decimal(answer["hourly"]) <= high * (1 + spare)
    assert fewest <= pending(answer) <= most


def test_pods_are_packed_and_the_cheapest_type_that_holds_them_is_launched(plan):
    answer = plan(pool(M5, ON_DEMAND), workload("1", "1Gi", replicas=7))
    assert (launched(answer), answer["hourly"]) == ([("m5.2xlarge", 7)], "0.384")


def test_limits_count_each_node_at_its_largest_type(plan):
    capped = pool(M5, ON_DEMAND, outer={"limits": {"cpu": 8}})
    answer = plan(capped, workload(replicas=3, **apart("app")))
    assert (launched(answer), pending(answer)) == ([("m5.large", 1)], 2)
    assert "may place some of these pods later" in answer["pending"][0]["because"]
    assert answer["bound"] == "lower"


def test_a_pod_waits_for_the_one_that_it_must_join(plan):
    follower = workload("1", name="follower", **together("leader"))
    answer = plan(LARGE, follower, workload(name="leader"))
    assert [node["pods"] for node in answer["nodes"]] == [{"leader": 1, "follower": 1}]


def test_an_overlay_changes_the_price_and_so_the_choice(plan):
    spec = {"requirements": [line(TYPE, "In", "m5.xlarge")], "priceAdjustment": "-75%"}
    overlay = resource("karpenter.sh/v1alpha1", "NodeOverlay", "reserved", spec)
    answer = plan(pool(M5, ON_DEMAND), overlay, workload())
    assert (launched(answer), answer["hourly"]) == ([("m5.xlarge", 1)], "0.048")


def test_spot_is_taken_in_its_cheapest_zone(plan, write, small_sources):
    rows = "m5.large,0.1,,\nm5.large,0.04,spot,us-east-1a\nm5.large,0.03,spot,us-east-1b\n"
    prices = write("p.csv", f"type,hourly,capacity_type,zone\n{rows}")
    catalog = skuref.load_catalog(small_sources, prices=[prices])
    (node,) = plan(pool(M5), workload(), catalog=catalog)["nodes"]
    assert (node["capacity_type"], node["zone"], node["hourly"]) == ("spot", "us-east-1b", "0.03")


def test_a_spot_price_is_never_guessed(plan):
    answer = plan(pool(M5, line(CAPACITY, "In", "spot")), workload())
    assert (answer["hourly"], launched(answer)) == (None, [("m5.large", 1)])
    assert "On demand they would cost $0.0960" in json.dumps(answer["findings"])


def test_with_no_prices_it_packs_and_says_that_it_cannot_rank(plan):
    answer = plan(pool(cloud="azure"), workload(replicas=3), savings=True)
    assert (answer["hourly"], answer["currency"], answer["savings"]) == (None, None, [])
    assert launched(answer)[0][1] == 3
    assert "have no prices, so the plan shows the smallest that fits" in json.dumps(
        answer["findings"]
    )


@pytest.mark.parametrize(("level", "pods"), [("current", 3), ("min", 2), ("max", 10)])
def test_replicas_follow_the_hpa(level, pods, plan):
    answer = plan(LARGE, workload(replicas=3), hpa(70, minReplicas=2), level=level)
    assert launched(answer) == [("m5.large", pods)]


def test_it_says_where_nodes_fill_before_the_hpa_fires(plan):
    answer = plan(LARGE, workload("190m"), hpa(150), level="max")
    (message,) = (f["message"] for f in answer["findings"] if f["code"] == "hpa-overcommitted")
    assert "166% of its CPU request, but a m5.large node runs out of CPU at 101%" in message


def test_the_money_divides_as_the_resources_do(plan):
    """An m5.large has 2 vCPUs and 8 GiB, of which 1930m and 6903Mi are allocatable."""
    agent = workload("200m", "0", "agent", "DaemonSet")
    uses = plan(LARGE, agent, workload("1", "4Gi"))["uses"]
    assert (uses["requests"], uses["daemon_sets"]) == ("0.048", "0.0048")
    assert float(uses["reservations"]) == pytest.approx(0.048 * (70 / 2000 + 1289 / 8192), abs=1e-6)


def test_arm_is_a_saving_that_needs_a_decision(plan, bundled):
    on_amd64 = pool(
        line("kubernetes.io/arch", "In", "amd64"), line(AWS + "category", "In", "m"), ON_DEMAND
    )
    on_amd64["metadata"]["annotations"] = {"token": "secret"}
    (saving,) = plan(on_amd64, workload("1", "6Gi"), savings=True, catalog=bundled)["savings"]
    assert saving["needs_decision"]
    assert "arm64" in saving["yaml"]
    assert "secret" not in saving["yaml"]


def test_the_command(write, small_sources):
    good = write("good.yaml", dump(LARGE, workload()))
    assert run("plan", good, sources=small_sources).stdout.startswith("1 pod on 1 node: $0.0960")
    bad = write("bad.yaml", dump(LARGE, workload("3", name="a|b")))
    assert r"a\|b" in run("plan", bad, "--format=markdown", sources=small_sources, status=1).stdout
    assert "short by 1070m" in run_json("plan", bad, status=1)["pending"][0]["because"]
    assert "no NodePool" in run("plan", write("w.yaml", dump(workload())), status=2).stderr
    huge = write("huge.yaml", dump(LARGE, workload(replicas=10**9)))
    assert "past the limit" in run("plan", huge, sources=small_sources, status=2).stderr


RULES = {
    "none": lambda name: {},
    "apart": apart,
    "spread": spread,
    "arm": lambda name: {"nodeSelector": {"kubernetes.io/arch": "arm64"}},
    "zone": lambda name: {"nodeSelector": {ZONE: "us-east-1b"}},
}
APPS = st.lists(
    st.tuples(
        st.integers(50, 9000),
        st.integers(64, 20_000),
        st.integers(1, 12),
        st.sampled_from(list(RULES)),
    ),
    min_size=1,
    max_size=5,
)


def generated(apps, limit):
    pools = [
        pool(M5, ON_DEMAND, name="first", outer={"weight": 9, "limits": {"cpu": limit}}),
        pool(line(AWS + "category", "In", "c", "m"), ON_DEMAND, name="second"),
    ]
    others = [
        workload(f"{cpu}m", f"{memory}Mi", f"app-{n}", replicas=replicas, **RULES[rule](f"app-{n}"))
        for n, (cpu, memory, replicas, rule) in enumerate(apps)
    ]
    return pools, [node_class(), workload("100m", "200Mi", "agent", "DaemonSet"), *others]


def test_any_plan_is_sound(plan, small):
    @settings(max_examples=max(40, settings().max_examples // 10))
    @given(APPS, st.integers(1, 200))
    def check(apps, limit):
        pools, others = generated(apps, limit)
        answer, specs = plan(*pools, *others), {f"app-{n}": app for n, app in enumerate(apps)}
        assert answer == plan(*reversed(others), *reversed(pools)) | {
            "findings": answer["findings"],
            "workloads": answer["workloads"],
        }
        zones, cpus = {name: Counter() for name in specs}, 0
        for node in answer["nodes"]:
            view, pods = small.find(node["type"]).karpenter, node["pods"]
            cpu, memory = (
                sum(n * specs[name][part] for name, n in pods.items()) for part in (0, 1)
            )
            assert Quantity(cpu + 100) <= view.allocatable["cpu"]
            assert Quantity.of_mib(memory + 200) <= view.allocatable["memory"]
            assert sum(pods.values()) + 1 <= view.allocatable["pods"].value
            cpus += view.capacity["cpu"].value * (node["pool"] == "first")
            for name, number in pods.items():
                zones[name][node["zone"]] += number
                holds = {
                    "apart": number == 1,
                    "arm": view.labels["kubernetes.io/arch"] == ("arm64",),
                    "zone": node["zone"] == "us-east-1b",
                }
                assert holds.get(specs[name][3], True)
        assert cpus <= limit
        for name, (_, _, replicas, rule) in specs.items():
            counts = [zones[name][f"us-east-1{letter}"] for letter in "abc"]
            assert sum(counts) == replicas
            assert rule != "spread" or max(counts) - min(counts) <= 1
        shares = (
            [n["hourly"] for n in answer["nodes"]],
            answer["uses"].values(),
            [w["hourly"] for w in answer["workloads"]],
        )
        assert {sum(map(Decimal, parts)) for parts in shares} == {Decimal(answer["hourly"])}

    check()


def test_applying_a_saving_gives_its_cost(plan, ask):
    applied = []

    def problems(*objects):
        return {found["code"] for found in ask(*objects).findings if found["level"] != "note"}

    @settings(max_examples=max(12, settings().max_examples // 100))
    @example([(354, 64, 3, "none"), (1123, 64, 2, "apart")], 4)  # a cap and a floor that conflict
    @given(APPS, st.integers(1, 200))
    def check(apps, limit):
        pools, others = generated(apps, limit)
        before = plan(*pools, *others, savings=True)
        for saving in before["savings"]:
            edited = {
                p["metadata"]["name"]: p for p in (*pools, *yaml.safe_load_all(saving["yaml"]))
            }
            after = plan(*edited.values(), *others)
            assert Decimal(after["hourly"]) == Decimal(saving["hourly"]) < Decimal(before["hourly"])
            assert pending(after) <= pending(before)
            assert problems(*edited.values(), *others) <= problems(*pools, *others)
            applied.append(saving)

    check()
    assert len(applied) >= 5


def test_types_and_prices_are_both_of_the_region_that_the_pool_names(plan, write, small_sources):
    rows = "m5.large,0.1,us-east-1\nm5.large,0.15,sa-east-1\n"
    catalog = skuref.load_catalog(
        small_sources, prices=[write("p.csv", f"type,hourly,region\n{rows}")]
    )

    def planned_in(zone):
        return plan(pool(M5, ON_DEMAND, line(ZONE, "In", zone)), workload(), catalog=catalog)

    answer = planned_in("sa-east-1a")
    assert (answer["hourly"], answer["prices"][0]["region"]) == ("0.15", "sa-east-1")
    assert "There are no prices for eu-west-1" in json.dumps(planned_in("eu-west-1a")["findings"])


@pytest.mark.parametrize(
    ("command", "file", "details"),
    [
        ("plan", "cluster.yaml", ["By workload", "By DaemonSet", "13 of the 28", "leaves out"]),
        ("nodes", "nodes.yaml", ["By type", "allocatable cpu", "leaves out", "kubectl get"]),
    ],
)
def test_what_does_not_bear_on_the_answer_needs_verbose(command, file, details):
    example_file = ROOT / "docs/examples" / file
    usual, whole = (run(command, example_file, *flags).stdout for flags in ((), ("--verbose",)))
    assert [text for text in details if text in usual] == []
    assert [text for text in details if text in whole] == details
    assert set(usual.split()) <= set(whole.split())


def test_two_notes_on_one_pool_are_both_printed(write):
    printed = run("plan", write("c.yaml", dump(pool(M5), workload())), "--commitment=1y").stdout
    assert "Pool pool has no spot prices" in printed
    assert "There is no 1-year savings plan price for m5.large." in printed
    assert "Also at" not in printed


def test_no_later_node_is_promised_if_the_launched_ones_use_up_the_limits(plan):
    capped = pool(M5, ON_DEMAND, outer={"limits": {"cpu": 2}})
    answer = plan(capped, workload(replicas=2, **apart("app")))
    assert answer["pending"][0]["because"] == (
        "In pool pool, the limits leave no room for another node that could hold one."
    )
