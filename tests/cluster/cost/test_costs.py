"""Costs that are easy to get wrong. Prices are AWS's, as in the bundled data, or a rate card's."""

import pytest
from msgspec import convert, to_builtins

import skuref
from skuref.base.core.origin import Origin
from skuref.reference.clouds.price_file import PriceFile, PriceTable
from tests.support.commands import run
from tests.support.manifests import (
    AWS,
    CAPACITY,
    TYPE,
    ZONE,
    dump,
    line,
    node_class,
    pool,
    resource,
    workload,
)
from tests.support.planning import launched, messages, pending

ON_DEMAND = line(CAPACITY, "In", "on-demand")
LARGE = pool(line(TYPE, "In", "m5.large"), ON_DEMAND)
QUICK = "--no-savings"


def job(cpu, name="job", **spec):
    return resource("batch/v1", "Job", name, workload(cpu, name=name)["spec"] | spec)


def test_the_region_is_that_of_the_pools_zones(planned):
    assert planned("cost-region-from-zones", QUICK)["hourly"] == "2.448"


def test_a_region_with_no_prices_is_in_the_first_line(plan, write, small_sources):
    prices = write("p.csv", "type,hourly,region\nm5.large,0.1,us-east-1\n")
    there = pool(line(TYPE, "In", "m5.large"), ON_DEMAND, line(ZONE, "In", "eu-west-1a"))
    answer = plan(there, workload(), catalog=skuref.load_catalog(small_sources, prices=[prices]))
    assert answer["bound"] == "none"
    assert "unknown cost" in answer["headline"]
    assert answer["caveats"] == [
        "There are no prices for eu-west-1, so those of us-east-1 are used."
    ]


def test_work_that_ends_is_left_out_of_the_month(planned):
    answer = planned("cost-cron-job", QUICK)
    assert (answer["monthly"], answer["ending_hourly"]) == ("140.16", "1.536")
    assert [node["ends"] for node in answer["nodes"]] == [False, True]


def test_a_job_first_takes_the_room_that_is_left(plan):
    answer = plan(LARGE, workload("1"), job("900m", parallelism=3))
    assert [node["pods"] for node in answer["nodes"]] == [{"app": 1, "job": 1}, {"job": 2}]
    assert answer["headline"] == (
        "2 pods on 1 node: $0.0960 an hour, $70.08 a month. "
        "While Jobs run, 2 pods on 1 node: $0.0960 an hour."
    )


def test_a_job_counts_against_the_limits_that_are_left(plan):
    limited = pool(line(TYPE, "In", "m5.large"), ON_DEMAND, outer={"limits": {"cpu": 4}})
    answer = plan(limited, workload("1"), job("1", parallelism=2))
    assert (len(answer["nodes"]), pending(answer)) == (2, 1)


def test_jobs_are_counted_as_their_controller_does(planned, plan):
    assert sum(pods for _, pods in launched(planned("cost-job-counts", QUICK))) == 2
    assert launched(plan(LARGE, job("1", suspend=True))) == []


@pytest.mark.parametrize(("level", "pods"), [("min", 5), ("max", 200)])
def test_keda_bounds_the_replicas(planned, level, pods):
    answer = planned("cost-keda", QUICK, "--replicas", level)
    assert sum(number for _, number in launched(answer)) == pods


def test_azures_priority_is_a_label_of_the_offering(planned):
    (node,) = planned("cost-azure-priority", QUICK, "--prices", "rates.csv")["nodes"]
    assert (node["capacity_type"], node["hourly"]) == ("on-demand", "0.192")


def test_a_pool_of_reserved_capacity_launches_no_other(planned):
    answer = planned("cost-reserved-only", QUICK)
    assert [(n["capacity_type"], n["hourly"]) for n in answer["nodes"]] == [("reserved", "0.192")]
    assert "assumes that they have room" in " ".join(messages(answer, "plan-assumes"))


@pytest.mark.parametrize(
    ("allowed", "kinds", "left"),
    [
        (["reserved"], ["reserved"] * 2, 1),
        (["reserved", "on-demand"], ["reserved"] * 2 + ["on-demand"], 0),
    ],
)
def test_a_reservation_is_used_first_and_only_while_it_has_room(plan, allowed, kinds, left):
    held = {"instanceType": "m5.xlarge", "availabilityZone": "us-east-1b"}
    status = {"status": {"capacityReservations": [held | {"availableInstanceCount": 2}]}}
    reserving = node_class(capacityReservationSelectorTerms=[{"id": "cr-1"}]) | status
    m5 = pool(line(AWS + "family", "In", "m5"), line(CAPACITY, "In", *allowed))
    answer = plan(m5, reserving, workload("3", replicas=3))
    assert [node["capacity_type"] for node in answer["nodes"]] == kinds
    assert {(n["type"], n["zone"]) for n in answer["nodes"][:2]} == {("m5.xlarge", "us-east-1b")}
    assert pending(answer) == left


def test_min_values_is_checked_again_on_the_sixty_cheapest(planned):
    answer = planned("cost-sixty-cheapest", QUICK, status=1)
    assert (answer["nodes"], pending(answer)) == ([], 1)
    assert "only the 60 cheapest" in answer["pending"][0]["because"]


@pytest.mark.parametrize(
    ("folder", "options", "bound", "cause"),
    [
        ("cost-auto-mode-fee", (), "lower", "management fee"),
        ("cost-windows", (), "lower", "Windows licence"),
        ("report-spot-is-not-the-cheapest", ("--prices=rates.csv",), "lower", "For spot"),
        ("cost-unpriced-rivals", ("--prices=rates.csv",), "upper", "may be far lower"),
    ],
)
def test_the_first_line_says_what_the_figure_is(planned, folder, options, bound, cause):
    answer = planned(folder, QUICK, *options)
    assert answer["bound"] == bound
    first = run("plan", "input.yaml", QUICK, *options).stdout.splitlines()[0]
    assert {"lower": "at least", "upper": "at most"}[bound] in first
    assert cause in first


@pytest.mark.parametrize(
    ("folder", "terms", "extra", "hourly"),
    [
        ("cost-auto-mode-fee", {"charge": "fee"}, "0.012", "0.112"),
        ("cost-windows", {"os": "windows"}, "0.25", "0.25"),
    ],
)
def test_the_fee_and_the_licence_are_added(planned, write, folder, terms, extra, hourly):
    (name,) = (node["type"] for node in planned(folder, QUICK)["nodes"])
    usual = {"capacity_type": "on-demand", "currency": "USD"}
    tables = [usual | {"hourly": {name: "0.1"}}, usual | terms | {"hourly": {name: extra}}]
    prices = PriceFile(
        origin=Origin("derived", "a test"), tables=convert(tables, tuple[PriceTable, ...])
    )
    (node,) = planned(folder, QUICK, "--prices", write("p.json", to_builtins(prices)))["nodes"]
    assert node["hourly"] == hourly


def test_no_saving_is_measured_against_no_estimate(planned):
    assert planned("cost-unpriced-rivals", "--prices=rates.csv")["savings"] == []


def test_a_list_of_types_gives_way_to_other_families(planned):
    """A c6a.4xlarge at 0.612 holds five of the pods, and a c6a.xlarge at 0.153 the sixth."""
    saving, on_arm = planned("cost-saving-on-type-list")["savings"]
    assert (saving["hourly"], saving["needs_decision"]) == ("0.765", True)
    assert "values: [r5.2xlarge]}\n@@" in saving["diff"]
    assert "values: [c6a]}\n+" in saving["diff"]
    assert "Arm nodes, which need arm64 images" in on_arm["decisions"]
    assert "apiVersion" not in saving["diff"]


def test_a_saving_strands_no_workload_that_is_scaled_to_zero(plan, bundled):
    c5 = pool(line(AWS + "family", "In", "c5"), ON_DEMAND)

    def undecided(*more):
        answer = plan(c5, workload("3", replicas=6), *more, savings=True, catalog=bundled)
        return [
            saving["description"] for saving in answer["savings"] if not saving["needs_decision"]
        ]

    assert undecided() == ["pool pool: at most 16 vCPUs"]
    assert undecided(workload("20", name="idle", replicas=0)) == []


def test_slower_vcpus_are_no_saving_unless_the_work_costs_less(plan, bundled):
    def savings(*families):
        listed = pool(line(AWS + "family", "In", *families), ON_DEMAND)
        return plan(listed, workload("3", replicas=6), savings=True, catalog=bundled)["savings"]

    found = [*savings("c6a"), *savings("c7a", "t3")]
    assert found
    assert all(saving["needs_decision"] or saving["speed"] >= 0.95 for saving in found)


def test_a_preference_that_wastes_the_money_is_named(planned):
    answer = planned("report-soft-anti-affinity", QUICK)
    (message,) = messages(answer, "waste")
    assert len(answer["nodes"]) == 30
    assert "preferred pod anti-affinity of Deployment hello" in message


def test_a_daemon_set_that_wastes_the_money_is_named(plan):
    """One of the two vCPUs is half of the half of the price that CPU stands for."""
    (message,) = messages(
        plan(LARGE, workload(), workload("1", "0", "agent", "DaemonSet")), "waste"
    )
    assert message.startswith("DaemonSet agent takes 25%")
    assert not messages(plan(LARGE, workload(), workload(name="agent", kind="DaemonSet")), "waste")


def test_a_node_group_is_costed_at_its_size_and_filled_first(plan):
    group = {"name": "system", "instanceType": "m5.xlarge", "desiredCapacity": 2}
    config = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig"}
    config |= {"metadata": {"name": "c"}, "managedNodeGroups": [group]}
    answer = plan(LARGE, config, workload("1", replicas=7))
    assert [(n["pool"], n["hourly"], n["pods"]) for n in answer["running"]] == [
        ("system", "0.192", {"app": 3})
    ] * 2
    assert (launched(answer), answer["hourly"]) == ([("m5.large", 1)], "0.48")

    alone = plan(config, workload("1", replicas=7))
    assert (alone["hourly"], pending(alone), alone["bound"]) == ("0.384", 1, None)
    assert "has a maximum of 2 nodes (desiredCapacity at " in alone["pending"][0]["because"]


def test_a_static_pool_is_costed_at_its_replicas(plan, write):
    static = pool(line(AWS + "family", "In", "m5"), ON_DEMAND, name="fixed", outer={"replicas": 3})
    answer = plan(static, LARGE, workload())
    assert ([n["type"] for n in answer["running"]], answer["nodes"]) == (["m5.large"] * 3, [])
    static["spec"]["replicas"] = 10**6
    assert "past the limit" in run("plan", write("c.yaml", dump(static)), status=2).stderr


def test_explain_and_plan_give_one_price_for_a_pool_of_spot(plan, ask, write, small_sources):
    rows = "m5.large,0.096,\nm5.xlarge,0.192,\nm5.large,0.03,spot\nm5.xlarge,0.05,spot\n"
    prices = write("p.csv", f"type,hourly,capacity_type\n{rows}")
    catalog = skuref.load_catalog(small_sources, prices=[prices])
    spot = pool(line(TYPE, "In", "m5.large", "m5.xlarge"), line(CAPACITY, "In", "spot"))
    objects = (spot, workload("1", replicas=3))
    cheapest = ask(*objects, catalog=catalog).workloads[0]["cheapest"][0]
    assert (cheapest["hourly"], cheapest["capacity_type"]) == ("0.05", "spot")
    assert plan(*objects, catalog=catalog)["hourly"] == "0.05"
    assert ask(*objects).workloads[0]["cheapest"] == []


def test_a_newer_type_with_no_price_is_no_rival_of_its_like(plan, bundled):
    """An i7i.large has the vCPUs, memory and disk of an i4i.large, and no price."""
    both = pool(line(AWS + "family", "In", "i4i", "i7i"), ON_DEMAND)
    answer = plan(both, workload(), catalog=bundled)
    assert (launched(answer), answer["bound"]) == ([("i4i.large", 1)], None)


def test_a_suspended_job_is_said_to_be_left_out(plan):
    answer = plan(LARGE, job("1", suspend=True), job("1", name="other", suspend=False))
    left_out = [text for text in messages(answer, "plan-assumes") if "leaves it out" in text]
    assert left_out == ["Job job is suspended, so the plan leaves it out."]
