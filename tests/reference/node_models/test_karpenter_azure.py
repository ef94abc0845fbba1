import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref import load_catalog
from skuref.reference.clouds.azure import names
from skuref.reference.node_models.karpenter_azure import labels
from tests.support.manifests import AZURE, CAPACITY, ZONE, dump, node_class
from tests.support.records import sku

LEGACY = {"azure.api": "v1alpha2"}


@pytest.fixture
def compute(write):
    def one(record, settings=None, spec=None):
        classes = [] if spec is None else [write("class.yaml", dump(node_class("azure", **spec)))]
        return load_catalog(
            [write("skus.json", [record])], settings=settings, node_classes=classes
        ).types[0]

    return one


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "azure/expected.json").read_text())


def test_upstreams_arithmetic(compute, expected):
    def view(vcpus=2, gib=8, settings=None):
        return compute(sku("Standard_D2_v5", vcpus, gib), settings).karpenter

    tests, arithmetic = expected["from_karpenter_tests"], expected["from_karpenter_arithmetic"]
    for row in tests["kube_reserved"]:
        overhead = view(row["vcpus"], row["memory_gib"]).overhead
        assert {name: str(n) for name, n in overhead.kube_reserved.items()} == {
            "cpu": row["cpu"],
            "memory": row["memory"],
        }
        assert str(overhead.eviction["memory"]) == tests["eviction_hard_memory"]
    for table in (arithmetic, expected["from_aks_docs"]):
        for vcpus, milli in table["kube_reserved_cpu_m"].items():
            assert view(vcpus).overhead.kube_reserved["cpu"].milli == milli
    for row in arithmetic["memory"]:
        found = view(gib=row["gib"])
        assert found.overhead.kube_reserved["memory"].value == row["kube_reserved_mi"] * 2**20
        assert getattr(found.capacity.get("memory"), "value", 0) == row["capacity_bytes"]
    for row in tests["max_pods"]:
        network = (row["mode"] or "node-subnet") if row["plugin"] == "azure" else row["plugin"]
        assert view(settings={"azure.network": network}).capacity["pods"].value == row["pods"]


def test_upstreams_labels_and_filters(reference, expected):
    tests, source = expected["from_karpenter_tests"], reference / "azure/skus-karpenter-tests.json"
    catalog = load_catalog([source])
    for row in tests["ephemeral_os_max_gb"]:
        gb, host = labels.ephemeral_os_disk(catalog.facts(row["size"]).outcome.reported)
        assert (gb, host and host.placement) == (row["gb"], row["placement"])
        label = catalog.find(row["size"]).karpenter.labels.get(
            f"{AZURE}storage-ephemeralos-maxsize"
        )
        assert label == ((str(row["gb"]),) if row["gb"] else None)
    assert all(catalog.find(name).launchable for name in tests["included"])
    assert not any(catalog.find(name).launchable for name in tests["excluded"])
    for key, value in tests["labels_Standard_NC24ads_A100_v4"].items():
        assert catalog.find("NC24ads_A100_v4").karpenter.labels[f"karpenter.azure.com/{key}"] == (
            value,
        )
    for row in tests["size_names"]:
        size = names.parse(f"Standard_{row['size']}")
        assert (size and size.family, size and size.series) == (row["family"], row["series"])
    legacy = tests["ephemeral_os_label_v1alpha2"]
    found = load_catalog([source], settings=LEGACY).find(legacy["size"]).karpenter.labels
    assert found[f"{AZURE}storage-ephemeralos-maxsize"] == (legacy["value"],)


def test_every_size_name(reference):
    rows = list(csv.reader((reference / "azure/size-names.csv").read_text().splitlines()))[1:]
    assert len(rows) == 1517
    for name, *parts in rows:
        size = names.parse(name)
        assert [
            size.family,
            size.series,
            size.version,
            size.accelerator,
            str(size.constrained_vcpus or ""),
        ] == parts


@given(st.text("DNCadsv0123-_Promxl", max_size=16))
def test_any_name_parses_into_its_own_parts_or_not_at_all(rest):
    size = names.parse(f"Standard_{rest}")
    assert size is None or (rest.startswith(size.family + size.subfamily) and size.features in rest)


def test_the_recordings(reference):
    westus = reference / "azure/skus-westus-2024-10.json"
    types = load_catalog([westus]).types
    retired = 7  # The four NCv3 and three NVv3 sizes, which Karpenter itself would launch.
    assert (len(types), sum(member.launchable for member in types)) == (732, 512 - retired)
    honoured = load_catalog([westus], settings={"azure.honour-restrictions": True}).types
    assert sum(item.launchable for item in honoured) == 469 - retired
    dump_in_utf16 = load_catalog([reference / "azure/az-list-skus-northeurope-2026-06.json"])
    assert (len(dump_in_utf16.types), dump_in_utf16.warnings) == (174, [])


def test_bundled_inferences_agree_with_the_api(reference, bundled):
    for instance_type in load_catalog([reference / "azure/skus-westus-2024-10.json"]).types:
        if instance_type.name in bundled:
            ours = bundled.find(instance_type.name)
            for key in (f"{AZURE}cpu", f"{AZURE}storage-premium-capable"):
                assert ours.karpenter.labels[key] == instance_type.karpenter.labels[key], (
                    instance_type.name
                )
            assert ours.corrected.capacity["cpu"] == instance_type.corrected.capacity["cpu"]


# The AKS documentation's examples: 8 GB with 30 pods keeps 650 MB, and 4 GB with 70 a quarter.
@pytest.mark.parametrize(
    ("rule", "gib", "pods", "reserved", "eviction"),
    [
        ("aks-1.29", 8, 30, "650Mi", {"memory": "100Mi", "ephemeral-storage": "12800M"}),
        ("aks-1.29", 4, 70, "1Gi", {"memory": "100Mi", "ephemeral-storage": "12800M"}),
        ("aks-1.28", 7, 30, "1638Mi", {"memory": "750Mi", "ephemeral-storage": "12800M"}),
        ("karpenter", 7, 30, "1638Mi", {"memory": "750Mi"}),
    ],
)
def test_reservation_rules(compute, rule, gib, pods, reserved, eviction):
    settings = {"azure.reservations": rule, "azure.max-pods": pods}
    overhead = compute(sku("Standard_D2_v5", 2, gib), settings).karpenter.overhead
    assert str(overhead.kube_reserved["memory"]) == reserved
    assert {name: str(amount) for name, amount in overhead.eviction.items()} == eviction


def test_zones_spot_ultra_ssd_and_restrictions(compute):
    closed = {"type": "Zone", "restrictionInfo": {"locations": ["WestUS"], "zones": ["2"]}}
    record = sku(
        "Standard_D4_v5",
        region="WestUS",
        zones="21",
        restrictions=[closed],
        LowPriorityCapable="TRUE",
    )
    ultra = [{"name": "UltraSSDAvailable", "value": "True"}]
    record["locationInfo"][0]["zoneDetails"] = [
        {"Name": ["2"], "name": None, "capabilities": ultra}
    ]
    found = compute(record).karpenter.labels
    assert found[ZONE] == ("0", "westus-1", "westus-2")
    assert found[CAPACITY] == ("on-demand", "spot")
    assert found[f"{AZURE}storage-ultra-ssd"] == ("false", "true")
    assert found["karpenter.azure.com/placement-scope"] == ("regional", "zonal")
    honoured = compute(record, {"azure.honour-restrictions": "true"}).karpenter.labels
    assert (honoured[ZONE], honoured[f"{AZURE}storage-ultra-ssd"]) == (
        ("0", "westus-1"),
        ("false",),
    )


def test_v1alpha2_labels(compute):
    found = compute(sku("Standard_D4_v5", EncryptionAtHostSupported=True), LEGACY).karpenter.labels
    assert (found[ZONE], found[f"{AZURE}encryptionathost-capable"]) == (("",), ("true",))
    assert (
        not {f"{AZURE}series", f"{AZURE}storage-premium-capable", "kubernetes.azure.com/sku-cpu"}
        & found.keys()
    )
    amd = sku("Standard_ND96isr_MI300X_v5", GPUs=8)
    assert str(compute(amd).karpenter.capacity["amd.com/gpu"]) == "8"
    assert compute(amd, LEGACY).launchable is False


@pytest.mark.parametrize(
    ("record", "spec", "reason"),
    [
        (sku("Standard_E64i_v3"), None, "AKS does not support"),
        (sku("Standard_inValid"), None, "does not parse"),
        (sku("Standard_D4_v5", CpuArchitectureType=None), None, "no architecture"),
        (sku("Standard_D1_v2", vcpus=1), None, "fewer than 2"),
        (sku("Standard_B2ts_v2", gib=1), None, "less than 3.5"),
        (sku("Standard_NV4as_v4", GPUs=1), None, "its GPU"),
        (sku("Standard_M8-2ms"), None, "constrained"),
        (sku("Standard_EC4as_v5"), None, "confidential"),
        (sku("Standard_D4_v5"), {"security": {"encryptionAtHost": True}}, "encryption at host"),
        (sku("Standard_D2_v5", vcpus=2), {"localDNS": {"mode": "Required"}}, "LocalDNS"),
        (
            sku("Standard_D4ps_v5", CpuArchitectureType="Arm64"),
            {"artifactStreaming": {"enabled": True}},
            "artifact",
        ),
        (sku("Standard_NV4ads_V710_v5", GPUs=1), {}, "gpu.mode: None"),
        (sku("Standard_NV12s_v3", GPUs=1), {"imageFamily": "AzureLinux"}, "Azure Linux"),
    ],
)
def test_why_a_size_is_not_launched(compute, record, spec, reason):
    found = compute(record, spec=spec)
    assert found.launchable is False
    assert reason in found.not_launchable_because[0]


def test_a_node_class(compute):
    spec = {"osDiskSizeGB": 64, "maxPods": 40, "imageFamily": "AzureLinux", "fipsMode": "FIPS"}
    view = compute(sku("Standard_D4_v5"), spec=spec).karpenter
    assert (str(view.capacity["ephemeral-storage"]), str(view.capacity["pods"])) == ("64G", "40")
    assert view.labels["kubernetes.azure.com/os-sku"] == ("AzureLinux",)
    assert view.labels["kubernetes.azure.com/fips_enabled"] == ("true",)
    assert compute(
        sku("Standard_NV4ads_V710_v5", GPUs=1), spec={"gpu": {"mode": "None"}}
    ).launchable


def test_a_demand_that_the_source_cannot_settle_is_unknown(write):
    wants = write("class.yaml", dump(node_class("azure", security={"encryptionAtHost": True})))
    assert load_catalog(["bundled:azure"], node_classes=[wants]).find("D4s_v5").launchable is None


@pytest.mark.parametrize(
    "name",
    [
        "Standard_DS13-4_v2_Promo",
        "Standard_NC4as_T4_v3",
        "Standard_NV4ads_V710_v5",
        "Standard_DC4as_cc_v5",
        "Standard_B1ls",
    ],
)
def test_a_size_in_any_letter_case_gets_its_usual_one(name):
    assert names.in_usual_case(name.lower()) == names.in_usual_case(name.upper()) == name
