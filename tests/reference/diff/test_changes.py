import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref.base.core.hardware import Hardware
from skuref.base.documents.files import Document
from skuref.reference.diff import stored_tables as tables_reading
from skuref.reference.diff.changes import compare
from skuref.reference.diff.hardware import FIELDS
from skuref.reference.diff.sides import Side
from skuref.reference.query import export as exported_tables
from tests.support.commands import run, run_json
from tests.support.manifests import AWS, TYPE, dump, line, pool, workload
from tests.support.records import ec2, ec2_dump, sku


def cells(diff):
    return {(c["view"], c["section"], c["key"]): (c["old"], c["new"]) for c in diff["changed"]}


@pytest.fixture
def diff(write):
    return lambda old, new, *options: run_json(
        "diff", write("old.json", old), write("new.json", new), *options
    )


@pytest.fixture
def page(reference):
    return lambda release: reference / f"aws/karpenter-v{release}.md"


@pytest.mark.parametrize(("release", "counts"), [("1.13", [28, 1, 60]), ("1.0", [594, 19, 1585])])
def test_karpenters_releases(page, release, counts):
    found = run_json("diff", page(release), page("1.14"))
    assert [len(found[part]) for part in ("added", "removed", "changed")] == counts


def test_a_long_diff_fits_a_screen_and_leads_with_what_breaks(page, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = run("diff", page("1.0"), page("1.14")).stdout.splitlines()
    assert len(lines) <= 80
    assert any("gpu-memory" in text and "g5" in text for text in lines[:20])


def test_what_a_release_does_to_a_pool(page, write):
    usual = write(
        "pool.yaml",
        dump(pool(line(AWS + "category", "In", *"cmr"), line(AWS + "generation", "Gt", 2))),
    )
    assert (
        "grows from 1,005 to 1,027 types"
        in run("diff", page("1.13"), page("1.14"), "--manifests", usual).stdout
    )


def test_a_source_against_a_page_compares_only_what_both_know(page, july_recording):
    found = run_json("diff", page("1.14"), july_recording)
    assert (found["added"], found["removed"]) == ([], [])
    assert [change["key"] for change in found["changed"]] == [AWS + "network-bandwidth"] * 5


def test_a_changed_fact_is_found_in_each_section(diff):
    found = diff(ec2_dump("m5.large"), ec2_dump(ec2("m5.large", MemoryInfo={"SizeInMiB": 4096})))
    assert {key: change for key, change in cells(found).items() if key[0] == "karpenter"} == {
        ("karpenter", "labels", AWS + "memory"): (["8192"], ["4096"]),
        ("karpenter", "capacity", "memory"): ("7577Mi", "3788Mi"),
        ("karpenter", "allocatable", "memory"): ("6903Mi", "3114Mi"),
    }
    assert found["breaking"]


def test_a_correction_that_ceases(diff):
    found = cells(diff(*([sku("Standard_ND96isr_H100_v5", 96, 1900, GPUs=n)] for n in (12, 8))))
    assert found["corrected", "corrections", "azure-gpu-count"] == ("fix", None)
    assert found["karpenter", "allocatable", "nvidia.com/gpu"] == ("12", "8")
    assert ("corrected", "allocatable", "nvidia.com/gpu") not in found


def test_a_lost_zone_is_a_change_and_an_unfetched_region_is_not(diff):
    west, east = (
        sku("Standard_D4s_v5", region=region, zones="12") for region in ("westus", "eastus")
    )
    assert diff([west, east], [west])["changed"] == []
    lost = cells(diff([west], [sku("Standard_D4s_v5", zones="1")]))
    assert lost["karpenter", "offerings", "westus"] == (["1", "2"], ["1"])


@pytest.mark.parametrize(
    ("was", "now", "sentence"),
    [
        (None, "2028-05-01", "retires on 2028-05-01: Standard_DS3_v2"),
        ("2027-01-01", "2028-05-01", "retires on 2028-05-01, not 2027-01-01: Standard_DS3_v2"),
        ("2028-05-01", None, "no longer retires on 2028-05-01: Standard_DS3_v2"),
    ],
)
def test_a_date_of_retirement_that_changes(write, was, now, sentence):
    tables = run_json("export", sources=[write("skus.json", [sku("Standard_DS3_v2")])])
    sides = [
        write(name, tables | {"types": [tables["types"][0] | {"retires": day}]})
        for name, day in (("old.json", was), ("new.json", now))
    ]
    found = run_json("diff", *sides)
    assert (cells(found), found["breaking"]) == (
        {("karpenter", "retires", "retires"): (was, now)},
        False,
    )
    assert f"Other changes\n  {sentence}" in run("diff", *sides).stdout


def test_tables_without_dates_of_retirement_have_none_to_compare(diff, write):
    sizes = [sku("Standard_DS3_v2")]
    tables = run_json("export", sources=[write("skus.json", sizes)])
    assert tables["types"][0].pop("retires") == "2028-05-01"
    assert diff(tables, sizes)["changed"] == []


@pytest.fixture
def with_hardware(write):
    """Writes the tables of one type, with some of its hardware replaced."""

    def written(file, name, **hardware):
        tables = run_json("export", sources=[write("source.json", ec2_dump(name))])
        tables["types"][0]["hardware"] |= hardware
        return write(file, tables)

    return written


@pytest.mark.parametrize(
    ("name", "hardware", "heading", "sentence"),
    [
        ("inf2.48xlarge", {"accelerators": 6}, "Can break a cluster", "accelerators 12 → 6"),
        ("vt1.3xlarge", {"accelerators": 0}, "Can break a cluster", "accelerators 1 → 0"),
        ("m5d.large", {"local_disk_gb": 0}, "Can break a cluster", "local disk 75 GB → 0 GB"),
        ("m5d.large", {"local_disk_gb": 1500}, "Other changes", "local disk 75 GB → 1,500 GB"),
        (
            "m5d.large",
            {"local_disk_gb": 50, "assumed": ["local_disk_gb"]},
            "Other changes",
            "local disk 75 GB → 50 GB",
        ),
        (
            "g5.xlarge",
            {"gpu_model": "NVIDIA L4"},
            "Can break a cluster",
            "GPU model NVIDIA A10G → NVIDIA L4",
        ),
        ("m5.large", {"burstable": True}, "Other changes", "burstable no → yes"),
    ],
)
def test_hardware_that_changes(with_hardware, name, hardware, heading, sentence):
    sides = with_hardware("old.json", name), with_hardware("new.json", name, **hardware)
    assert run("diff", *sides).stdout.splitlines()[2:] == [heading, f"  {sentence}: {name}"]


def test_hardware_that_only_one_side_knows_is_no_change(with_hardware):
    known = with_hardware("known.json", "inf2.xlarge")
    unknown = with_hardware("unknown.json", "inf2.xlarge", accelerators=None, volumes=None)
    assert run_json("diff", unknown, known)["changed"] == []
    assert run_json("diff", known, unknown)["changed"] == []


@pytest.mark.parametrize(
    ("name", "older"),
    [
        ("g5g.xlarge", {"gpu_memory_mib": 16384}),
        ("g7e.2xlarge", {"gpu_model": "NVIDIA RTX PRO Server 6000"}),
        ("g4dn.xlarge", {"gpu_model": "T4", "local_disk_gb": 124}),
        ("trn3.48xlarge", {"gpus": 16, "accelerators": None}),
    ],
)
def test_hardware_as_older_tables_spell_it_is_no_change(with_hardware, name, older):
    old = with_hardware("old.json", name, gpu_share=None, **older)
    assert run_json("diff", old, with_hardware("new.json", name))["changed"] == []


def test_every_field_of_hardware_is_compared_but_the_estimate_and_what_it_assumes():
    uncompared = {"speed", "assumed", "other_processors"}
    assert set(Hardware.__struct_fields__) - FIELDS.keys() == uncompared


def test_prices_that_only_one_side_has_are_remarked(diff, write):
    source = write("source.json", ec2_dump("m5.large"))
    found = diff(run_json("export", "--prices=none", sources=[source]), ec2_dump("m5.large"))
    assert found["changed"] == []
    assert found["notes"] == ["Only one side has prices for AWS, so they are not compared."]


def test_a_small_move_of_a_price_is_not_rounded_away(write):
    source, sides = write("source.json", ec2_dump("m5.large")), []
    for hourly in ("0.09601", "0.09602"):
        rates = write("rates.csv", f"type,hourly\nm5.large,{hourly}\n")
        sides.append(write(hourly, run_json("export", "--prices", rates, sources=[source])))
    assert "on-demand price $0.09601 → $0.09602" in run("diff", *sides).stdout


def test_an_unknown_value_is_no_change(diff, small_sources):
    with_zones = json.loads(run("export", "--cloud=aws", sources=small_sources).stdout)
    assert diff(with_zones, ec2_dump("m5.large"))["changed"] == []


def test_quantities_compare_by_value_and_settings_are_remarked(diff, small_sources):
    text = run("export", sources=small_sources).stdout
    respelled = (
        text.replace('"17Gi"', '"17408Mi"')
        .replace('"0.075"', '"0.06"')
        .replace('"skuref":"', '"skuref":"9')
    )
    found = diff(text, respelled)
    assert found["changed"] == []
    assert [note.split()[1] for note in found["notes"]] == ["old", "setting"]


def test_a_workload_that_stops_fitting(diff, write):
    cluster = write(
        "cluster.yaml", dump(pool(line(TYPE, "In", "m5.large")), workload(memory="6Gi"))
    )
    found = diff(
        ec2_dump("m5.large"),
        ec2_dump(ec2("m5.large", MemoryInfo={"SizeInMiB": 4096})),
        "--manifests",
        cluster,
    )
    assert [
        (workload["stops_fitting"], workload["still_fits"]) for workload in found["workloads"]
    ] == [(["m5.large"], 0)]


@st.composite
def edited(draw, types):
    """A side of some of the types, with a few values changed, dropped or made unknown."""
    chosen = json.loads(
        json.dumps(draw(st.lists(st.sampled_from(types), unique_by=id, max_size=6)))
    )
    for item in chosen * 2:
        view = item[draw(st.sampled_from(["karpenter", "corrected"]))]
        section = draw(st.sampled_from(["labels", "capacity", "allocatable"]))
        key = draw(st.sampled_from(sorted(view[section])))
        edit = draw(st.sampled_from(["keep", "change", "drop", "forget"]))
        if edit == "change":
            view[section][key] = ["1"] if section == "labels" else "1"
        elif edit != "keep":
            del view[section][key]
            item["unknown"] += [key] * (edit == "forget")
    return side(chosen)


def side(types):
    fields = Document("side", json.dumps({"schema": 1, "types": types})).json(shallow=True)
    return Side(tables_reading.from_json(fields, "side"), frozenset({"aws", "azure"}))


@pytest.fixture(scope="module")
def types(small):
    return json.loads(exported_tables.encode(small.types[::9]))


@given(data=st.data())
def test_a_catalog_against_itself_in_any_order_is_empty(types, data):
    assert not compare(side(types), side(data.draw(st.permutations(types)))).any


@given(data=st.data())
def test_swapping_the_sides_mirrors_the_result(types, data):
    one, other = data.draw(edited(types)), data.draw(edited(types))
    there, back = compare(one, other), compare(other, one)
    assert (there.added, there.removed) == (back.removed, back.added)
    assert [(c.type, c.view, c.key, c.old, c.new) for c in there.changed] == [
        (c.type, c.view, c.key, c.new, c.old) for c in back.changed
    ]
