import gzip
import json

import pytest

from skuref import InputError, load_catalog
from skuref.reference.clouds.registry import CLOUDS
from tests.support.records import bundled as bundled_snapshot
from tests.support.records import ec2, ec2_dump, sku, small_azure

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "numbers retyped": lambda text: text.replace(": 8192", ': "8192"').replace(": 2,", ": 2.0,"),
    "padded": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_any_saving_gives_the_same_types(write, save):
    text = json.dumps(ec2_dump("m5.large", "d3en.xlarge"), indent=4)
    clean, saved = write("clean.json", text), write("saved.json", save(text))
    assert load_catalog([saved]).types == load_catalog([clean]).types


def test_the_cli_and_rest_shapes_of_azure_agree(write):
    rest = small_azure()
    disk = {"resourceType": "disks", "name": "Premium_LRS"}
    from_cli = [disk, *({"kind": None, "costs": None, **item} for item in rest["value"])]
    assert (
        load_catalog([write("cli.json", from_cli)]).types
        == load_catalog([write("rest.json", rest)]).types
    )


def test_a_later_source_wins_per_type(write):
    first = write("first.json", ec2_dump("m5.large", "t3.large"))
    second = write("second.json", ec2_dump(ec2("m5.large", VCpuInfo={"DefaultVCpus": 6})))
    catalog = load_catalog([first, second])
    assert [str(member.karpenter.capacity["cpu"]) for member in catalog.types] == ["6", "2"]


@pytest.mark.parametrize(
    ("broken", "named"),
    [
        (ec2("t3.large", MemoryInfo={"SizeInMiB": "lots"}), "t3.large"),
        (ec2("t3.large", VCpuInfo=None), "t3.large"),
        (
            ec2("t3.large", NetworkInfo={"Ipv4AddressesPerInterface": 2, "NetworkCards": []}),
            "t3.large",
        ),
        (ec2("t3.large", InstanceType="a\nb"), "not printable"),
        (ec2("t3.large", InstanceType="M5.LARGE"), "repeats"),
        (None, "Record 2"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_are_read(write, broken, named):
    catalog = load_catalog([write("dump.json", {"InstanceTypes": [ec2("m5.large"), broken]})])
    assert [member.name.lower() for member in catalog.types] == ["m5.large"]
    assert named in catalog.warnings[0]


@pytest.mark.parametrize(
    "changes", [{"vcpus": None}, {"gib": "NaN"}, {"gib": "3,5"}, {"GPUs": "0.5"}]
)
def test_a_bad_sku_is_named_and_the_rest_are_read(write, changes):
    catalog = load_catalog(
        [write("skus.json", [sku("Standard_D4_v5"), sku("Standard_D8_v5", **changes)])]
    )
    assert len(catalog.types) == 1
    assert "Standard_D8_v5" in catalog.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("WARNING: upgrade the CLI\n[]", "with nothing before it"),
        ('{"InstanceTypes": [\n{"a": }]}', r"source.json:2: not valid JSON"),
        ('{"InstanceTypes": [', "truncated"),
        ({"InstanceTypes": []}, "holds no instance types"),
        ([{"resourceType": "disks"}], "holds no instance types"),
        ({"hello": 1}, "not a source"),
        ({"format": "skuref-snapshot", "schema": 2}, "Upgrade skuref"),
        ({"format": "skuref-snapshot", "schema": 1, "cloud": 3}, "damaged"),
        ({"schema": 1, "sources": [], "types": []}, "an export, not a source"),
        (b"caf\xe9 []", "Save it as UTF-8"),
        (gzip.compress(b"{}", mtime=0)[:-4], "cut short"),
    ],
)
def test_a_file_that_is_no_source_is_named(write, content, message):
    with pytest.raises(InputError, match=message) as raised:
        load_catalog([write("source.json", content)])
    assert "source.json" in str(raised.value)


def test_one_page_of_a_longer_answer_is_flagged(write):
    catalog = load_catalog([write("page.json", ec2_dump("m5.large") | {"NextToken": "abc"})])
    assert "types are missing" in catalog.warnings[0]


def test_most_regions_win_a_disagreement_in_any_order(write):
    listed = [
        sku("Standard_D4_v5", gib=gib, region=r) for r, gib in (("a", 8), ("b", 16), ("c", 16))
    ]
    for records in (listed, listed[::-1]):
        catalog = load_catalog([write("skus.json", records)])
        labels = catalog.types[0].karpenter.labels
        assert labels["karpenter.azure.com/sku-memory"] == ("16384",)
        assert labels["topology.kubernetes.io/region"] == ("a", "b", "c")
        assert "Standard_D4_v5 (a)" in catalog.warnings[0]


def test_the_bundled_data(bundled):
    aws, azure, gcp = bundled.sources
    assert (aws.types, len(aws.regions), azure.types, bundled.warnings) == (1434, 30, 1163, [])
    assert (CLOUDS["aws"].folder / "bundled.json.gz").stat().st_size < 1_000_000
    assert bundled_snapshot("aws")["zone_names"] == {}
    assert gcp.types == 524
    assert azure.origin.licence == gcp.origin.licence == "CC BY-SA 4.0"


def test_what_the_bundled_azure_data_lacks_is_unknown_not_false(bundled):
    size = bundled.find("Standard_NC24ads_A100_v4")
    for key in ("karpenter.azure.com/sku-networking-accelerated", "karpenter.sh/capacity-type"):
        assert key in size.unknown
        assert key not in size.karpenter.labels
    assert "nvidia.com/gpu" in size.assumed
    assert size.offerings is None
    assert bundled.find("Harvest_E2s_v3").launchable is None
