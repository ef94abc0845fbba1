import csv

import pytest

from skuref.reference.query.column_descriptions import DESCRIPTIONS
from tests.support.commands import run, run_json

COLUMNS = "--columns=name,speed,burstable,processor,interruption,price,gpu-model,memory,generation"


@pytest.fixture
def listed(small_sources, cached_catalogs):
    return lambda *options: run("list", *options, sources=small_sources)


def test_json_has_each_value_in_its_own_type(cached_catalogs):
    assert run_json("list", "--where=name=m5.large", COLUMNS)["rows"] == [
        {
            "name": "m5.large",
            "speed": 1,
            "burstable": False,
            "processor": "Intel Xeon 8175M",
            "interruption": None,
            "price": "0.096",
            "memory": 8,
            "karpenter.k8s.aws/instance-generation": ["5"],
        }
    ]


def test_csv_and_markdown(listed):
    (row,) = csv.DictReader(
        listed("--where=name=m5.large", COLUMNS, "--format=csv").stdout.splitlines()
    )
    assert (row["price"], row["interruption"], row["gpu-model"]) == ("0.096", "unknown", "")
    assert listed("--where=name=t3.nano", "--columns=name,price", "--format=markdown").stdout == (
        "| name | price (USD/h) |\n| --- | --: |\n| t3.nano (burstable) | 0.0052 |\n"
    )


@pytest.mark.parametrize(
    ("options", "mark"),
    [
        ([], "t3.nano (burstable)"),
        (["--format=names"], "Burstable types rank high: t3.nano"),
        (["--format=csv", "--columns=name"], "Burstable types rank high: t3.nano"),
        (["--format=json"], '"burstable": true'),
    ],
)
def test_a_burstable_type_never_leads_unmarked(options, mark, listed):
    assert mark in listed("--sort=price", *options).output


def test_price_per_speed_counts_a_burstable_type_at_its_baseline(cached_catalogs):
    columns = "--columns=name,speed,total-speed,price-per-speed"
    rows = run_json("list", "--where=name=t3.large,m5.large", "--sort=price-per-speed", columns)[
        "rows"
    ]
    assert [(row["name"], row["total-speed"]) for row in rows] == [
        ("m5.large", 1.93),
        ("t3.large", 0.579),
    ]
    assert float(rows[0]["price-per-speed"]) == pytest.approx(0.096 / 1.93)


@pytest.mark.parametrize(
    ("options", "mark", "subject"),
    [
        (["--where=name=g6f.large"], "share of a GPU", "Types with a share of a GPU"),
        (["--where=name=Standard_A1_v2"], "not launchable", "Types that cannot be launched"),
        (
            ["--where=name=n1-standard-4", "--set=gcp.accelerator=nvidia-tesla-t4"],
            "price is a floor",
            "Types whose price leaves out attached hardware",
        ),
    ],
)
def test_no_caveat_leads_a_ranking_unmarked(options, mark, subject, cached_catalogs, write):
    prices = write("prices.csv", "type,region,hourly\nn1-standard-4,us-central1,0.19\n")
    ranking = ("list", *options, f"--prices={prices}", "--sort=price")
    assert f"({mark}) |" in run(*ranking, "--format=markdown").stdout
    assert run_json(*ranking)["rows"][0]["caveats"] == mark
    assert f"{subject} rank high" in run(*ranking, "--format=names").stderr


def test_spot_price_per_speed(write, small_sources):
    prices = write("prices.csv", "type,hourly,capacity_type\nm5.large,0.0386,spot\n")
    options = ("--where=name=m5.large", f"--prices={prices}", "--columns=spot-price-per-speed")
    assert run_json("list", *options, sources=small_sources)["rows"] == [
        {"spot-price-per-speed": "0.02"}
    ]


def test_a_sorted_table_shows_its_first_rows_and_other_formats_are_whole(cached_catalogs):
    ranking = ("list", "--where=cpu=8", "--sort=price")
    names = run(*ranking, "--format=names").stdout.split()

    def shown(*options):
        return [line.split()[0] for line in run(*options).stdout.splitlines()[1:]]

    assert shown(*ranking) == names[:20]
    assert f"20 of {len(names)} types. For all, pass --limit 0.\n" in run(*ranking).stderr
    assert shown(*ranking, "--limit=0") == names
    assert sorted(shown("list", "--where=cpu=8")) == sorted(names)
    assert len(run_json(*ranking)["rows"]) == len(names)
    assert run(*ranking, "--format=names", "--limit=3").stdout.split() == names[:3]


def test_a_cloud_with_no_value_to_sort_by_is_named(cached_catalogs):
    told = run("list", "--where=name=m5.large,Standard_D4s_v5", "--sort=price").stderr
    assert "Note: price is unknown for 1 Azure type, sorted last.\n" in told
    assert "CC BY-SA 4.0" in told
    assert told.endswith("For current prices, run `skuref update`.\n")


def test_a_table_leaves_out_an_empty_column_unless_it_is_asked_about(listed):
    assert "gpus" not in listed("--where=name=m5.large").stdout
    assert "gpus" in listed("--where=name=m5.large", "--where=gpus=0").stdout
    assert "gpus" in listed("--where=name=m5.large", "--format=csv").stdout


def test_each_column_is_described_and_labels_are_listed_apart(listed):
    figures, labels = (listed(f"--columns={what}").stdout for what in ("help", "labels"))
    assert {line.split()[0] for line in figures.splitlines()[1:]} == DESCRIPTIONS.keys()
    assert "kubernetes.io/arch" in labels
    assert "kubernetes.io/arch" not in figures
