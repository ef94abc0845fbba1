"""Savings, as they are printed and applied. Prices are AWS's in us-east-1."""

import json
import shlex
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import skuref
from tests.support.commands import run, run_json
from tests.support.manifests import (
    AWS,
    CAPACITY,
    TYPE,
    dump,
    hpa,
    line,
    node_class,
    pool,
    spread,
    workload,
)

FAULTS = Path(__file__).parents[2] / "faults"
ON_DEMAND = line(CAPACITY, "In", "on-demand")
AMD64 = line("kubernetes.io/arch", "In", "amd64")
NEW_TYPES = "your reserved instances or savings plans may not cover the change"
HUGE_NODES = "most pods on one or two nodes of 32 vCPUs or more"
FEWER_SPOT = "fewer of today's spot types, which can mean more interruptions"
needs_patch = pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")


@pytest.fixture(scope="module")
def recent(reference):
    return skuref.load_catalog(["bundled:aws"], prices=[reference / "scheduler/prices.csv"])


def patch(path, diff):
    subprocess.run(["patch", "--fuzz=0", str(path)], input=diff, text=True, check=True)


def test_an_old_pool_is_offered_a_newer_family_and_then_arm(plan, recent):
    savings = plan(path=FAULTS / "cost-saving-newer-family", catalog=recent, savings=True)[
        "savings"
    ]
    newer, arm, spot = savings
    assert newer["description"] == "pool general: use only family m6a and any size up to 32 vCPUs"
    # An m6a costs 0.0432 for each vCPU.
    assert (Decimal(newer["hourly"]), newer["decisions"]) == (144 * Decimal("0.0432"), [NEW_TYPES])
    assert arm["decisions"] == [
        "Arm nodes, which need arm64 images",
        "nodes without DaemonSet kube-system/security-agent",
        NEW_TYPES,
    ]
    assert spot["decisions"] == ["pods on spot"]


def test_taking_types_from_a_spot_pool_is_a_decision(plan, recent):
    savings = plan(path=FAULTS / "cost-saving-narrows-spot", catalog=recent, savings=True)[
        "savings"
    ]
    assert savings
    for saving in savings:
        requirements = yaml.safe_load(saving["yaml"])["spec"]["template"]["spec"]["requirements"]
        lists = {entry["key"]: set(entry["values"]) for entry in requirements}
        keeps_families = lists[AWS + "family"] >= {"m5", "c5", "r5"}
        keeps_sizes = all(int(cap) > 16 for cap in lists.get(AWS + "cpu", ()))
        assert (FEWER_SPOT in saving["decisions"]) == (not (keeps_families and keeps_sizes))
        assert saving["needs_decision"]


@pytest.mark.parametrize(("most", "is_shown"), [(6, True), (11, False)])
def test_a_saving_that_is_gone_at_the_peak_is_not_shown(most, is_shown, plan, bundled):
    """Six pods take 36 vCPUs on one node, or 16 and 4 on two. Eleven fill those 36."""
    sizes = pool(line(TYPE, "In", "c5.xlarge", "c5.4xlarge", "c5.9xlarge"), ON_DEMAND)
    objects = sizes, workload("3", replicas=6), hpa(70, maxReplicas=most)
    savings = plan(*objects, savings=True, catalog=bundled)["savings"]
    assert any(not saving["needs_decision"] for saving in savings) == is_shown


@needs_patch
def test_the_printed_diff_applies(tmp_path, monkeypatch):
    shutil.copytree(FAULTS / "cost-saving-newer-family", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    claimed = run_json("plan", ".")["savings"][0]["hourly"]
    subprocess.run(["patch", "-p0"], input=run("plan", ".").stdout, text=True, check=True)
    assert run_json("plan", ".", "--no-savings")["hourly"] == claimed


@needs_patch
def test_each_saving_as_printed_gives_its_cost_at_both_counts(plan, bundled, write):
    applied = []

    @settings(max_examples=8, phases=[Phase.generate], derandomize=True)
    @given(
        st.sampled_from([("m5",), ("c5", "r5"), ("m6i", "r6i")]),
        st.tuples(st.integers(200, 4000), st.integers(200, 9000), st.integers(2, 12)),
        st.booleans(),
        st.booleans(),
    )
    def check(families, app, is_spread, is_flow):
        cpu, memory, replicas = app
        sizes = line(AWS + "size", "In", "xlarge", "4xlarge")
        objects = [
            node_class(),
            pool(line(AWS + "family", "In", *families), sizes, AMD64, ON_DEMAND),
            workload(
                f"{cpu}m", f"{memory}Mi", replicas=replicas, **spread("app") if is_spread else {}
            ),
            hpa(70, maxReplicas=3 * replicas),
        ]
        plain = json.loads(json.dumps(objects))
        text = yaml.safe_dump_all(plain, default_flow_style=None if is_flow else False)
        path = write("fleet.yaml", text)
        before = plan(path=path, catalog=bundled, savings=True)
        at_peak = plan(path=path, catalog=bundled, level="max")
        for saving in before["savings"]:
            patch(write("fleet.yaml", text), saving["diff"])
            assert yaml.safe_load(saving["yaml"]) in yaml.safe_load_all(Path(path).read_text())
            for level, old, key in (("current", before, "hourly"), ("max", at_peak, "peak_hourly")):
                after = Decimal(plan(path=path, catalog=bundled, level=level)["hourly"])
                assert after == Decimal(saving[key]) <= Decimal(old["hourly"]) * Decimal("0.99")
            applied.append(saving)

    check()
    assert len(applied) >= 8


def running(pins=()):
    """Four r5.2xlarge at 0.504, each with one pod of 1 vCPU, and one of an agent."""
    labels = {TYPE: "r5.2xlarge", "karpenter.sh/nodepool": "pool", CAPACITY: "on-demand"}
    room = {"cpu": "8", "memory": "64Gi", "pods": "58"}
    for n in range(4):
        annotations = {"karpenter.sh/do-not-disrupt": "true"} if n in pins else {}
        yield {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": f"node-{n}", "labels": labels, "annotations": annotations},
            "status": {"capacity": room, "allocatable": room},
        }
        for kind, name, cpu in (("StatefulSet", "app", "1"), ("DaemonSet", "agent", "400m")):
            owner = {"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": True}
            container = {"name": name, "resources": {"requests": {"cpu": cpu}}}
            yield {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"name": f"{name}-{n}", "ownerReferences": [owner]},
                "spec": {"nodeName": f"node-{n}", "containers": [container]},
            }


@pytest.fixture
def dumped(write):
    def written(*families, pins=()):
        listed = pool(line(AWS + "family", "In", *families), AMD64, ON_DEMAND)
        items = [listed, node_class(), *running(pins)]
        return write("dump.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))

    return written


def test_a_dump_leads_to_a_pool_that_costs_what_was_said(dumped, write):
    path = dumped("r5")
    savings = run_json("plan", path)["savings"]
    assert savings
    for saving in savings:
        what_if = run_json(
            "plan", path, write("p.yaml", saving["yaml"]), "--repack", "--no-savings"
        )
        assert (what_if["hourly"], what_if["today_hourly"]) == (saving["hourly"], "2.016")
        *command, operations = shlex.split(saving["kubectl"])
        assert command == ["kubectl", "patch", "nodepool.karpenter.sh/pool", "--type=json", "-p"]
        requirements = [line(AWS + "family", "In", "r5"), AMD64, ON_DEMAND]
        for step in json.loads(operations):
            place = step["path"].removeprefix("/spec/template/spec/requirements/")
            start = len(requirements) if place == "-" else int(place)
            requirements[start : start + 1] = [step["value"]] if "value" in step else []
        edited = yaml.safe_load(saving["yaml"])["spec"]["template"]["spec"]["requirements"]
        assert json.loads(json.dumps(requirements)) == edited


def test_a_repack_says_what_pinned_nodes_block(dumped):
    """The pods fit one such node, and three have to stay."""
    answer = run_json("plan", dumped("r5", pins=(0, 1, 2)), "--repack", "--no-savings")
    assert (answer["hourly"], answer["clusters"][0]["blocked_hourly"]) == ("0.504", "1.008")


def test_a_daemon_set_costs_what_its_pods_request(dumped):
    """A twentieth of each node's CPU, which bears half of the price."""
    (cost,) = run_json("plan", dumped("r5"), "--no-savings")["daemon_sets"]
    assert (cost["name"], cost["pods"], cost["hourly"]) == ("default/agent", 4, "0.0504")


def test_the_safe_overhead_holds_for_every_type_of_the_pools(dumped, bundled):
    (safe,) = run_json("nodes", dumped("r5", "c5"))["safe_overhead"]
    assert (safe["set_by"], safe["is_estimated"]) == ("c5.large", True)
    real = bundled.find("c5.large").real_memory.capacity.value / 2**20
    assert 4096 * (1 - safe["smallest_safe"]) == pytest.approx(real, abs=1)


def test_with_no_workload_no_room_is_idle(write):
    nodes = (entry for entry in running() if entry["kind"] == "Node")
    path = write("nodes.yaml", dump(pool(ON_DEMAND), *nodes))
    assert "Unused" not in run("plan", path).stdout
    assert run_json("plan", path)["uses"] is None


@pytest.mark.parametrize(("rules", "has_figure"), [({}, True), (spread("app"), False)])
def test_the_cheapest_nodes_are_not_counted_for_pods_that_spread(rules, has_figure, write):
    objects = pool(line(AWS + "family", "In", "c5"), ON_DEMAND), workload(replicas=24, **rules)
    text = run("explain", write("c.yaml", dump(node_class(), *objects))).stdout
    assert ("Cheapest for 24 replicas" in text) == has_figure


def test_a_cheaper_family_is_found_though_it_first_packs_worse(plan, write):
    """The pods need 68 vCPUs. Version 3 ends at 64, while version 5 would launch one of 96."""
    rates = {"s_v3": (0.048, (4, 8, 16, 32, 64)), "as_v5": (0.043, (4, 8, 16, 32, 64, 96))}
    rows = [
        f"Standard_D{cpus}{series},eastus,{cpus * rate:.3f}"
        for series, (rate, sizes) in rates.items()
        for cpus in sizes
    ]
    prices = write("prices.csv", "\n".join(["type,region,hourly", *rows]))
    catalog = skuref.load_catalog(["bundled:azure"], prices=[prices])
    old = pool(line("karpenter.azure.com/sku-series", "In", "Ds_v3"), ON_DEMAND)
    node_class_ref = {"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": "default"}
    old["spec"]["template"]["spec"]["nodeClassRef"] = node_class_ref
    savings = plan(old, workload("1", replicas=65), catalog=catalog, savings=True)["savings"]
    best = min(savings, key=lambda saving: Decimal(saving["hourly"]))
    assert Decimal(best["hourly"]) == 68 * Decimal("0.043")
    assert "nodes without local disks" in best["decisions"]


def test_an_advised_list_holds_only_families_that_are_launched(dumped, write):
    path = dumped("r5")
    for saving in run_json("plan", path)["savings"]:
        edited = write("p.yaml", saving["yaml"])
        nodes = run_json("plan", path, edited, "--repack", "--no-savings")["nodes"]
        listed = yaml.safe_load(saving["yaml"])["spec"]["template"]["spec"]["requirements"][0]
        assert set(listed["values"]) == {node["type"].split(".")[0] for node in nodes}


def test_a_saving_states_its_base_and_todays_bill(dumped):
    """Four r5.2xlarge at 0.504 run today, and the pods fit one."""
    said = " ".join(run("plan", dumped("r5")).stdout.split())
    assert "not from today's $1,471.68 a month" in said
    assert "from $367.92 to $" in said


def test_putting_most_pods_on_a_huge_node_is_a_decision(plan, bundled):
    """Each pod takes a c5.4xlarge of 16 vCPUs, while four share a c5.9xlarge of 36."""
    small = pool(line(AWS + "family", "In", "c5"), line(AWS + "size", "In", "4xlarge"), ON_DEMAND)
    savings = plan(small, workload("8", replicas=4), savings=True, catalog=bundled)["savings"]
    (on_one,) = (s for s in savings if s["decisions"] == [HUGE_NODES, NEW_TYPES])
    assert (on_one["nodes"], on_one["hourly"]) == (1, "1.53")


def test_a_search_that_lacks_prices_says_that_it_was_skipped(monkeypatch):
    monkeypatch.chdir(FAULTS / "cost-unpriced-rivals")
    said = run("plan", ".", "--prices=rates.csv").stdout
    assert "skuref did not look for savings in" in said
    assert "found no NodePool edit" not in said
