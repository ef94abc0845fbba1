import contextlib
import gzip
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref import InputError, load_catalog
from skuref.base.documents import Document
from skuref.reference.prices.rate_card import read_rate_card
from tests.support.commands import run, run_json
from tests.support.prices import expected_rows, rows_in
from tests.support.records import bulk_file, retail_item


@pytest.fixture
def price(write, small_sources):
    def of(name, *texts, **settings):
        files = [write(f"prices-{number}", text) for number, text in enumerate(texts)]
        return load_catalog(small_sources, prices=files, settings=settings).find(name).price

    return of


def test_each_recording_gives_its_expected_prices(reference):
    for name, entries in json.loads((reference / "prices/expected.json").read_text()).items():
        if entries:
            assert rows_in(reference / "prices" / name) == expected_rows(entries), name
        else:
            with pytest.raises(InputError, match="holds no hourly price"):
                rows_in(reference / "prices" / name)


def test_the_bundled_prices_say_how_old_they_are_and_what_they_miss(bundled):
    assert bundled.find("m5.large").price.on_demand == Decimal("0.096")
    assert bundled.find("p5.48xlarge").price is None  # It has fallen since.
    assert bundled.find("m8g.large").price is bundled.find("Standard_D4s_v5").price is None
    assert "from fixinventorydata 0.2.6 (2024-05-02)." in run("show", "m5.large").stdout
    assert "For current prices, run `skuref update`." in run("show", "m8g.large").stdout
    assert "694 of 1,434 types have no price" in str(bundled.price_sources[0])
    assert run_json("show", "m5.large", "--prices=none")["type"]["price"] is None
    assert run_json("show", "m5.large", "--set=region=eu-west-1")["type"]["price"] == {
        "region": "eu-west-1",
        "currency": "USD",
        "on_demand": "0.107",
        "spot": None,
        "date": "2024-05-02",
        **dict.fromkeys(("interruption", "fee", "one_year", "three_years")),
        **dict.fromkeys(("windows_on_demand", "windows_spot", "windows_interruption")),
        "basis": {"on_demand": {"origin": "fixinventorydata 0.2.6", "date": "2024-05-02"}},
    }


@pytest.mark.parametrize(
    "trap",
    [{"MarketOption": "CapacityBlock"}, {"Location Type": "AWS Local Zone"}, {"Tenancy": "Host"}],
)
def test_only_a_plain_linux_row_of_a_bulk_file_counts(trap, price):
    text = bulk_file({}, trap | {"PricePerUnit": "9"}, {"PricePerUnit": "0.00"})
    for form in (text, text.encode("utf-16"), gzip.compress(text.replace("\n", "\r\n").encode())):
        assert price("m5.large", form).on_demand == Decimal("0.096")


def test_a_product_that_ends_in_win_is_not_linux(price):
    items = [retail_item(), retail_item(price=9, productName="Dsv5 Series Win")]
    assert price("Standard_D4s_v5", {"Items": items}).on_demand == Decimal("0.192")


def product(hourly, **changes):
    """A made-up item of GetProducts."""
    attributes = {
        "instanceType": "m5.large",
        "tenancy": "Shared",
        "operatingSystem": "Linux",
        "preInstalledSw": "NA",
        "capacitystatus": "Used",
        "locationType": "AWS Region",
        "location": "EU (Ireland)",
    }
    dimension = {"unit": "Hrs", "pricePerUnit": {"USD": hourly}}
    terms = {"OnDemand": {"term": {"priceDimensions": {"rate": dimension}}}}
    return json.dumps({"product": {"attributes": attributes | changes}, "terms": terms})


def test_get_products_gives_plain_linux_in_the_region_that_it_names(price):
    found = price("m5.large", {"PriceList": [product("0.107"), product("9", tenancy="Dedicated")]})
    assert (found.region, found.on_demand) == ("eu-west-1", Decimal("0.107"))


def test_spot_history_gives_the_cheapest_zones_newest_price(price):
    def entry(zone, day, hourly):
        return {
            "InstanceType": "m5.large",
            "ProductDescription": "Linux/UNIX",
            "AvailabilityZone": f"us-east-1{zone}",
            "Timestamp": f"2026-03-0{day}T10:00:00+00:00",
            "SpotPrice": hourly,
        }

    history = [entry("a", 2, "0.05"), entry("a", 1, "0.01"), entry("b", 1, "0.04")]
    found = price("m5.large", {"SpotPriceHistory": history})
    assert (found.spot, found.date) == (Decimal("0.04"), "2026-03-02")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ({"InstanceTypes": []}, "not prices"),
        ({"PriceList": []}, "holds no hourly price"),
        ({"PriceList": [{}]}, "an entry lacks 'product'"),
        ({"PriceList": [3]}, "an entry is not in the cloud's format"),
        ({"PriceList": [product("1", location="Atlantis")]}, "no region is known as 'Atlantis'"),
        ({"PriceList": [product("free")]}, "'free' is not a price"),
    ],
)
def test_json_that_holds_no_prices_is_named(body, problem, price):
    with pytest.raises(InputError, match=f"prices-0: .*{problem}"):
        price("m5.large", body)


@pytest.mark.parametrize(
    "text",
    [
        "type,hourly\nm5.large,0.0960\n",
        "Our rates\n\nType;Hourly;Capacity Type\r\nM5.LARGE;0,096;On-Demand\r\n;;\r\n",
        "type\thourly\tcurrency\nm5.large\t$0.096\tusd\nt3.nano\t\t\n".encode("utf-16"),
        "type,hourly,date\nm5.large,0.096,2026-02-01\nm5.large,0.2,2025-01-01\n",
    ],
)
def test_a_csv_as_people_save_it(text, price):
    assert str(price("m5.large", text).on_demand) == "0.096"


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("m5.large,-1", "is not a price"),
        ("m5.large,nan", "is not a price"),
        ('m5.large,"1,250"', "is not a price"),
        ("m5.large,1,01/02/2026", "is not a date"),
        ("m5.large,1\nm5.large,2", "already has the price"),
    ],
)
def test_a_bad_row_is_named(row, problem, price):
    with pytest.raises(InputError, match=rf"prices-0:\d: .*{problem}"):
        price("m5.large", f"type,hourly,date\n{row}\n")


@given(st.text(',;"\n 0.1-e$spotm5'))
def test_any_rows_give_prices_above_zero_or_an_input_error(rows):
    with contextlib.suppress(InputError):
        found = read_rate_card(Document("p.csv", f"type,hourly,capacity_type\n{rows}"))
        assert all(hourly > 0 for table in found for hourly in table.hourly.values())


def test_a_later_file_wins_and_zero_is_no_price(price):
    first = "type,hourly,capacity_type,zone\nm5.large,1,,\nm5.large,0.1,spot,us-east-1a\n"
    found = price("m5.large", first, "type,hourly,capacity_type\nm5.large,0,\nm5.large,0.5,spot\n")
    assert (found.on_demand, found.spot) == (1, Decimal("0.5"))


def test_the_region_is_the_one_set_or_the_only_one_or_the_usual_one(price):
    west, east = (f"type,hourly,region\nm5.large,{row}\n" for row in ("2,eu-west-1", "1,us-east-1"))
    assert price("m5.large", west).on_demand == 2
    assert price("m5.large", east, west).on_demand == 1
    assert price("m5.large", east, west, region="eu-west-1").on_demand == 2


def test_currencies_are_never_mixed(price):
    with pytest.raises(InputError, match=r"EUR .* and USD"):
        price("m5.large", "type,hourly,currency\nm5.large,1,EUR\nm5.xlarge,1,USD\n")


@pytest.mark.parametrize("column", ["price", "-price", "price-per-gib"])
def test_an_unknown_price_sorts_last(column, write, small_sources):
    prices = write("p.csv", "type,hourly\nm5.large,1\nm5.xlarge,1.5\n")
    listed = run(
        "list", "--sort", column, "--prices", prices, "--format=names", sources=small_sources
    )
    expected = ["m5.large", "m5.xlarge"] if column == "price" else ["m5.xlarge", "m5.large"]
    assert listed.stdout.split()[:2] == expected


def test_a_price_change_is_its_own_kind_and_never_breaking(write, tmp_path, small_sources):
    for name, hourly in (("old", 1), ("new", 2)):
        prices = write(f"{name}.csv", f"type,hourly\nm5.large,{hourly}\n")
        run("export", "-o", tmp_path / f"{name}.json", "--prices", prices, sources=small_sources)
    found = run_json("diff", tmp_path / "old.json", tmp_path / "new.json", "--fail-on=breaking")
    assert [(c["section"], c["old"], c["new"]) for c in found["changed"]] == [("price", "1", "2")]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace('","', '";"'),
        lambda text: text.replace('","', "\t").replace('"', ""),
        lambda text: text.replace("PricePerUnit", " price per unit ").replace("Used", "USED "),
        lambda text: text + "  \n,,\n",
    ],
)
def test_a_bulk_file_that_a_spreadsheet_has_saved_gives_the_same_prices(saved, write):
    path = write("bulk.csv", saved(bulk_file({}, {"Operating System": "RHEL", "PricePerUnit": 1})))
    price = run_json("show", "m5.large", "--prices", path)["type"]["price"]
    assert (price["on_demand"], price["date"]) == ("0.096", "2026-11-04")
