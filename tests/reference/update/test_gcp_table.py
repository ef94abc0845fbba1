"""What `update` takes from gcloud-compute.com's table. `ROWS` are made up, in its shape."""

import csv
import gzip
import io
from decimal import Decimal

import pytest

from skuref import load_catalog
from tests.support.commands import run, run_json
from tests.support.manifests import workload
from tests.support.records import machine_type

ZONE = "topology.kubernetes.io/zone"
N2 = {
    "name": "n2-standard-4",
    "region": "us-central1",
    "hour": "0.2",
    "hourSpot": "0.05",
    "zones": "us-central1-a, us-central1-f",
    "vCpus": "4.0",
    "memoryGB": "16.0",
    "sharedCpu": "0",
    "arm": "0",
    "acceleratorCount": "0.0",
    "acceleratorType": "",
    "bandwidth": "10.0",
    "month": "116.8",
    "month1yCud": "91.98",
    "month3yCud": "65.7",
}
ROWS = [
    N2,
    N2 | {"region": "europe-west4", "zones": "europe-west4-b"},
    N2 | {"name": "t2a-standard-4", "month1yCud": "116.8", "month3yCud": "116.8", "bandwidth": "0"},
    N2 | {"name": "e2-standard-4", "region": "europe-west4", "zones": "europe-west4-a"},
    N2 | {"name": "c9x-standard-4", "memoryGB": "15.5", "arm": "1"},
    N2
    | {"name": "a9-highgpu-2g", "acceleratorCount": "2.0", "acceleratorType": "NVIDIA A100 40GB"},
    N2 | {"name": "a9-highgpu-4g", "acceleratorCount": ""},
    N2 | {"name": "g4-standard-12", "acceleratorCount": ""},
]


def table(rows, without=()):
    text = io.StringIO()
    columns = [column for column in N2 if column not in without]
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def updated(only, update, mirror):
    """Updates from a table, and gives the catalog."""
    only("prices", "machine-types")

    def from_table(text, **options):
        mirror.replies["machine-types"] = text
        update("--cloud=gcp", **options)
        return load_catalog(["updated:gcp"])

    return from_table


def names_in(region):
    listed = run("list", "--source=updated:gcp", f"--set=region={region}", "--format=names")
    return set(listed.stdout.split())


def test_one_download_gives_zones_bandwidth_and_commitments(updated, mirror):
    catalog = updated(table(ROWS))
    assert mirror.asked == ["machine-types"]
    n2, t2a = catalog.find("n2-standard-4"), catalog.find("t2a-standard-4")
    assert n2.karpenter.labels[ZONE] == ("europe-west4-b", "us-central1-a", "us-central1-f")
    assert (n2.hardware.network_mbps, t2a.hardware.network_mbps) == (10_000, None)
    assert "network_mbps" in n2.hardware.assumed
    assert (n2.price.one_year, n2.price.three_years) == (Decimal("0.126"), Decimal("0.09"))
    assert (t2a.price.one_year, t2a.price.three_years) == (None, None)


def test_a_newer_type_is_added_unless_its_gpus_are_unknown(updated):
    catalog = updated(table(ROWS))
    arm = catalog.find("c9x-standard-4")
    assert arm.karpenter.labels["kubernetes.io/arch"] == ("arm64",)
    assert catalog.facts(arm.name).outcome.reported.memory_mib == 15_872
    whole, part = (catalog.find(name).hardware for name in ("a9-highgpu-2g", "g4-standard-12"))
    assert (whole.gpus, whole.gpu_model, whole.gpu_memory_gb) == (2, "NVIDIA A100", 40)
    assert (part.gpus, part.gpu_share, part.gpu_memory_gb) == (1, 0.25, 24)
    assert "a9-highgpu-4g" not in catalog


def test_a_type_without_a_row_or_without_zones_may_be_offered_anywhere(updated):
    catalog = updated(table([*ROWS, N2 | {"name": "n2-standard-8", "zones": ""}]))
    unknown = {"ct5lp-hightpu-4t", "n2-standard-8"}
    assert [catalog.find(name).offerings for name in unknown] == [None, None]
    assert names_in("us-central1") & {*unknown, "e2-standard-4"} == unknown


@pytest.mark.parametrize(
    ("without", "expected"),
    [
        (["zones"], (False, 10_000, True, True)),
        (["bandwidth"], (True, None, True, True)),
        (["month"], (True, 10_000, False, True)),
        (["vCpus"], (True, 10_000, True, False)),
        (list(N2)[4:], (False, None, False, False)),
    ],
)
def test_each_column_but_those_of_prices_is_optional(without, expected, updated):
    catalog = updated(table(ROWS, without))
    n2 = catalog.find("n2-standard-4")
    assert n2.price.on_demand == Decimal("0.2")
    has_zones, has_commitment = n2.offerings is not None, n2.price.one_year is not None
    has_newer = "c9x-standard-4" in catalog
    assert (has_zones, n2.hardware.network_mbps, has_commitment, has_newer) == expected


def test_zones_that_are_none_keep_the_earlier_ones_and_let_prices_land(updated):
    before = updated(table(ROWS)).find("n2-standard-4")
    after = updated(table([row | {"zones": "3.0", "hour": "0.21"} for row in ROWS]), status=1)
    assert after.find("n2-standard-4").offerings == before.offerings
    assert after.price("n2-standard-4").on_demand == Decimal("0.21")


def test_a_first_hand_snapshot_outranks_the_table(updated, write):
    updated(table(ROWS))
    own = write("own.json", [machine_type(zone="us-central1-b")])
    shown = run_json("show", "n2-standard-4", "--source", own, "--source=updated:gcp")
    assert shown["type"]["karpenter"]["labels"][ZONE] == ["us-central1-b"]


def recorded(reference, name):
    text = gzip.decompress((reference / "hardware" / name).read_bytes()).decode()
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["region"] == "us-central1"]
    return text, rows


def test_the_rebuilt_table_gives_its_types_bandwidth_and_commitments(updated, reference):
    text, rows = recorded(reference, "gcp-table-rebuilt-2026-07.csv.gz")
    catalog = updated(text)
    assert len(catalog.types) == 524 + 27
    for row in rows:
        member = catalog.find(row["name"])
        assert (member.hardware.network_mbps or 0) == float(row["bandwidth"]) * 1000
        assert member.offerings is None
        if row["month3yCud"] == row["month"]:
            assert member.price.three_years is None
        else:
            monthly = float(member.price.three_years) * 730
            assert monthly == pytest.approx(float(row["month3yCud"]), abs=0.001)
    assert catalog.find("c4n-standard-8").hardware.processor == "Intel Xeon 8581C"
    mixed = ("e2", "f1", "g1", "n1")
    machines = [member.hardware for member in catalog.types if member.family not in mixed]
    known = [m for m in machines if None not in (m.processor, m.threads_per_core, m.local_disks)]
    assert len(known) >= 0.9 * len(machines)


def test_the_rebuilt_table_gives_its_zones(updated, reference):
    text, rows = recorded(reference, "gcp-table-rebuilt-zones-2023-05.csv.gz")
    catalog = updated(text)
    assert len(rows) > 100
    for row in rows:
        zones = {offer.region: offer.zones for offer in catalog.find(row["name"]).offerings}
        assert zones["us-central1"] == tuple(sorted(row["zones"].split(", ")))


def test_a_plan_assumes_zones_only_for_the_types_that_lack_them(updated, write):
    def says_that_it_assumes(name):
        reference = {"group": "karpenter.k8s.gcp", "kind": "GCENodeClass", "name": "a"}
        types = {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": [name]}
        template = {"spec": {"nodeClassRef": reference, "requirements": [types]}}
        pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "a"}}
        spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
        spread["labelSelector"] = {"matchLabels": {"app": "app"}}
        paths = (
            write("pool.json", pool | {"spec": {"template": template}}),
            write("app.json", workload("1", topologySpreadConstraints=[spread])),
        )
        plan = run_json("plan", *paths, "--no-savings")
        assert [node["type"] for node in plan["nodes"]] == [name]
        return any("The zones are unknown" in note["message"] for note in plan["findings"])

    updated(table([*ROWS, N2 | {"name": "n2-standard-8", "zones": ""}]))
    assert not says_that_it_assumes("n2-standard-4")
    assert says_that_it_assumes("n2-standard-8")
