import pytest

from skuref import load_catalog
from tests.support.manifests import (
    AWS,
    AZURE,
    CAPACITY,
    TYPE,
    ZONE,
    line,
    node_class,
    pool,
    resource,
)
from tests.support.records import sku

NVME = AWS + "local-nvme"
M5 = line(AWS + "family", "In", "m5")


@pytest.mark.parametrize(
    ("lines", "types"),
    [
        ([line(NVME, "Gt", 0)], 526),
        ([line(NVME, "DoesNotExist")], 837),
        ([line(NVME, "Gt", 0), line(NVME, "NotIn", 5940)], 1362),
        ([line(NVME, "Gt", 900), line(NVME, "Lt", 100)], 837),
        ([line(NVME, "In", "true")], 0),
        ([line(AWS + "cpu", "Gt", 4), line(AWS + "cpu", "Lt", 8)], 0),
        ([line(AWS + "cpu", "Gte", 4), line(AWS + "cpu", "Lte", 8)], 282),
        ([line(AWS + "memory", "Lt", 64)], 0),
        ([line(AWS + "size", "NotIn", "metal")], 1313),
        ([line(AWS + "gpu-count", "In", 0)], 5),
        ([line(AWS + "gpu-count", "DoesNotExist")], 1293),
    ],
)
def test_counts_over_the_recording(ask, july, lines, types):
    assert len(ask(pool(*lines), catalog=july).selected) == types


def test_bandwidth_by_karpenters_own_table(ask, reference, july_recording):
    catalog = load_catalog([july_recording, reference / "aws/karpenter-v1.14.md"])
    assert (
        len(ask(pool(line(AWS + "network-bandwidth", "Gt", 0)), catalog=catalog).selected) == 1320
    )


@pytest.mark.parametrize(
    ("alias", "key", "value"),
    [
        ("beta.kubernetes.io/arch", "kubernetes.io/arch", "arm64"),
        ("beta.kubernetes.io/instance-type", TYPE, "m5.large"),
        ("topology.ebs.csi.aws.com/zone", ZONE, "us-east-1a"),
    ],
)
def test_an_alias_selects_what_its_key_does(ask, alias, key, value):
    selected = ask(pool(line(key, "In", value))).selected
    assert 0 < len(selected) < len(ask(pool()).selected)
    assert ask(pool(line(alias, "In", value))).selected == selected


def test_template_labels_filter_too(ask):
    assert ask(pool(labels={TYPE: "t3.large"})).selected == ["t3.large"]


def test_one_offering_must_satisfy_zone_and_capacity_type_together(ask, write):
    offers = [
        sku("Standard_D4s_v5", region="westus", zones="1", LowPriorityCapable=True),
        sku("Standard_D4s_v5", region="eastus", zones="2", LowPriorityCapable=False),
    ]
    catalog = load_catalog([write("skus.json", offers)])

    def answer(zone):
        spot = pool(line(ZONE, "In", zone), line(CAPACITY, "In", "spot"), cloud="azure")
        return ask(spot, catalog=catalog, only="Standard_D4s_v5").pools[0]["type"]

    assert answer("westus-1")["selected"] is True
    assert answer("eastus-2")["selected"] is False
    assert "not offered in the required combination" in answer("eastus-2")["reasons"][0]


@pytest.mark.parametrize(
    "asked",
    [
        line(ZONE, "In", "mars-north-1a"),
        line(CAPACITY, "In", "reserved"),
        line(AWS + "cpu", "Gt", "${MIN}"),
    ],
)
def test_what_cannot_be_known_is_undecided_not_nothing(ask, asked):
    answer = ask(pool(M5, asked))
    assert answer.selected == []
    assert answer.pools[0]["undecided"] == ask(pool(M5)).selected
    assert "selects-nothing" not in answer.codes


@pytest.mark.parametrize(("least", "launches"), [(2, True), (3, False)])
def test_min_values_counts_the_surviving_types(ask, least, launches):
    families = line(AWS + "family", "In", "m5", "t3", "c6gd", minValues=least)
    answer = ask(pool(families, line("kubernetes.io/arch", "In", "amd64")))
    assert bool(answer.selected) == launches
    assert ("min-values" in answer.codes) != launches


def test_a_type_above_the_pools_limits_is_out(ask):
    assert ask(pool(M5, outer={"limits": {"cpu": "4"}})).selected == ["m5.large", "m5.xlarge"]


def test_every_reason_that_a_type_is_out_with_its_value(ask):
    narrow = pool(line(AWS + "cpu", "Gt", 4), line(NVME, "Exists"), M5)
    assert ask(narrow, only="m5.large").pools[0]["type"]["reasons"] == [
        f"The type's {AWS}cpu is 2, but Gt [4] is required.",
        f"The type's {NVME} is absent, but Exists is required.",
    ]


def test_pools_come_by_weight_and_then_by_the_later_name(ask):
    pools = (pool(name="a"), pool(name="b"), pool(name="0", outer={"weight": 5}))
    assert [pool["name"] for pool in ask(*pools).pools] == ["0", "b", "a"]


def test_a_pool_is_computed_for_its_own_node_class(ask):
    windows = node_class(amiSelectorTerms=[{"alias": "windows2022@latest"}])
    selected = ask(pool(), windows).selected
    assert "m5.large" in selected
    assert "c6gd.large" not in selected


def test_a_provisioner_defaults_to_amd64(ask):
    spec = {"requirements": [line(AWS + "family", "In", "m5", "c6gd")]}
    old = resource("karpenter.sh/v1alpha5", "Provisioner", "old", spec)
    assert ask(old).selected == ask(pool(M5)).selected


@pytest.mark.parametrize(
    ("lines", "clouds"),
    [
        ([M5], ["aws"]),
        ([line(AZURE + "cpu", "Gt", 2)], ["azure"]),
        ([line(TYPE, "In", "Standard_D4s_v5")], ["azure"]),
        ([line("kubernetes.io/arch", "In", "arm64")], ["aws", "azure"]),
    ],
)
def test_with_only_a_class_name_the_cloud_is_told_from_the_requirements(ask, lines, clouds):
    answer = ask(pool(*lines, cloud=None))
    assert [pool["cloud"] for pool in answer.pools] == clouds
    assert "node-class-missing" in answer.codes
