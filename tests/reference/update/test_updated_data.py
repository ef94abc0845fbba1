"""What commands do with the data that `update` has fetched. The mirror's figures are made up."""

import json
from pathlib import Path

import pytest

from tests.support import records
from tests.support.commands import run, run_json
from tests.support.feeds import moto_members, size
from tests.support.manifests import CAPACITY, TYPE, ZONE, dump, line, node_class, pool, workload

PRICES = ("on-demand", "spot", "interruptions", "auto-mode", "retail")


def price(name, *options):
    return run_json("show", name, *options)["type"]["price"]


def test_with_no_argument_it_updates_the_usual_regions_and_says_what_changed(update, mirror):
    result = update()
    assert result.stdout.startswith("Updated 7 of 7 feeds")
    assert "on-demand price now known: m8g.large" in result.stdout
    assert "Added 1 type: Standard_D4as_v9" in result.stdout
    assert "Azure now has prices for 2 types." in result.stdout
    assert "The bundled ones, of moto 5.2.7, are the newest." in result.stderr
    assert "savings-plans" not in mirror.asked
    assert "No changes." in update().stdout


def test_updated_prices_are_the_default_and_name_their_origins(only, update):
    assert "run `skuref update`." in run("show", "m5.large").stdout
    only(*PRICES)
    update()
    updated = price("m5.large")
    assert (updated["on_demand"], updated["spot"], updated["interruption"]) == (
        "0.1",
        "0.04",
        "<5%",
    )
    assert updated["basis"]["on_demand"] == {"origin": "AWS's pricing pages", "date": "2026-12-01"}
    assert price("m3.large")["date"] == "2024-05-02"
    assert price("m5.large", "--prices=bundled:aws")["on_demand"] == "0.096"
    azure = price("d4s_v5")
    assert (azure["spot"], azure["one_year"], azure["three_years"]) == ("0.04", "0.13", "0.08")
    assert "skuref update" not in run("show", "m5.large").output
    assert "price list for EKS" not in run("show", "m5.large").stdout
    assert "price list for EKS" in run("show", "m5.large", "--model=eks-auto").stdout
    assert (
        "`skuref update --region eu-west-1`"
        in run("show", "m5.large", "--set=region=eu-west-1").stdout
    )


def test_the_fee_is_only_under_auto_mode_and_is_never_computed(only, update):
    only(*PRICES)
    update("--cloud=aws")
    assert price("m5.large")["fee"] is None
    assert price("m5.large", "--model=eks-auto")["fee"] == "0.012"
    assert price("c5.large", "--model=eks-auto")["fee"] is None


def test_windows_is_on_request_and_never_passes_for_linux(only, update):
    only(*PRICES, "windows", "windows-on-demand", "windows-spot", "windows-interruptions")
    update("--windows")
    fields = ("on_demand", "windows_on_demand", "windows_spot", "windows_interruption")
    assert [price("m5.large")[field] for field in fields] == ["0.1", "0.2", "0.5", "5-10%"]
    assert [price("d4s_v5")[field] for field in fields] == ["0.192", "0.376", None, None]


def test_a_teams_own_prices_go_over_the_updated_ones(only, update, write):
    only(*PRICES)
    update("--cloud=aws")
    rates = write("rates.csv", "type,hourly\nm5.large,0.05\n")
    assert price("m5.large", "--prices", rates)["spot"] is None
    both = price("m5.large", "--prices=updated:aws", "--prices", rates)
    assert (both["on_demand"], both["spot"]) == ("0.05", "0.04")


def test_prices_that_were_updated_long_ago_get_one_line(only, update, data):
    only("on-demand")
    update("--cloud=aws")
    path = data / "updated/aws/prices/us-east-1/on-demand.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"fetched": "2026-01-31"}))
    assert run("show", "m5.large").stderr == (
        "Warning: The prices in us-east-1 were last updated on 2026-01-31. Run `skuref update`.\n"
    )


def test_a_newer_wheel_adds_types_and_loses_none(only, update, mirror):
    types = records.bundled("aws")["types"]
    new = {
        "name": "m10g.large",
        "record": records.ec2("m5.large") | {"InstanceType": "m10g.large"},
        "regions": {"us-east-1": {"zones": ["use1-az1"]}},
    }
    assert "If it is new, run `skuref update`." in run("show", "m10g.large", status=2).stderr
    only("moto")
    mirror.moto_version = "5.10.0"
    mirror.moto = moto_members([new, *(each for each in types if each["name"] != "m5.xlarge")])
    update("--cloud=aws")
    assert "moto 5.10.0, 2027-01-04, licence Apache-2.0" in run("show", "m10g.large").stdout
    assert "moto 5.2.7" in run("show", "m5.xlarge").stdout
    pinned = run_json("show", "m5.large", "--source=bundled:aws")["type"]
    assert run_json("show", "m5.large")["type"]["offerings"] == pinned["offerings"]
    run("show", "m10g.large", "--source=bundled:aws", status=2)


def test_a_teams_own_fetch_takes_the_place_of_that_clouds_updated_types(write, data):
    fetched = write("azure.json", [records.sku("Standard_D4s_v5", region="westus")])
    sources = ["updated:aws", "updated:azure", fetched]
    listed = run("list", "--where=name~d4s_v,m5.large", "--format=names", sources=sources)
    assert listed.stdout.split() == ["m5.large", "Standard_D4s_v5"]


def test_a_bundle_that_is_newer_than_the_update_wins(only, update, mirror):
    only("sizes")
    mirror.replies["sizes"] = mirror.sizes("eastus") | {"lastUpdated": "2025-01-01T00:00:00Z"}
    update("--cloud=azure")
    assert run_json("show", "d4s_v5")["type"]["offerings"] is None
    assert run_json("show", "d4as_v9")["type"]["offerings"][0]["region"] == "eastus"


def test_what_the_list_of_sizes_lacks_stays_unknown(only, update, mirror, write):
    only("sizes")
    mirror.azure_sizes += [
        size("Standard_D4ds_v5", ephemeralOSDisk=True),
        size("Standard_NC8ads_B9_v9"),
    ]
    update("--cloud=azure")
    known = run_json("show", "d4ds_v5")["type"]
    assert known["karpenter"]["labels"][ZONE] == ["0", "eastus-1", "eastus-2", "eastus-3"]
    assert {key.partition("storage-")[2] for key in known["unknown"]} == {
        "ephemeralos-maxsize",
        "ultra-ssd",
    }
    assert known["hardware"]["local_disk_gb"] == 161
    assert run_json("show", "nc8ads_b9_v9")["type"]["hardware"]["gpus"] is None
    trusted = node_class("azure", security={"trustedLaunch": {"vtpm": True}})
    with_class = run_json("show", "d4ds_v5", "--node-class", write("class.yaml", dump(trusted)))
    assert with_class["type"]["launchable"] is None


def test_a_region_with_prices_and_no_list_of_sizes_keeps_every_size(only, update):
    assert (
        "`skuref update --region southindia`"
        in run("show", "d4s_v5", "--set=region=southindia", status=2).stderr
    )
    only("retail", "sizes")
    update("--region=eastus,southindia")
    result = run("show", "d4s_v5", "--set=region=southindia", "--format=json")
    shown = json.loads(result.stdout)["type"]
    assert (shown["price"]["region"], shown["offerings"]) == ("southindia", None)
    assert "does not say which types southindia offers" in result.stderr


def test_all_regions_are_those_that_the_feeds_list(only, update, data, mirror):
    only("on-demand", "retail")
    update("--all-regions")
    regions = sorted(path.name for path in data.glob("updated/*/prices/*"))
    assert regions == ["eastus", "eu-west-1", "us-east-1", "westus"]
    mirror.replies["metadata"] = "{}"
    assert "Cannot list the regions of Azure" in update("--all-regions", status=1).stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--region=us-esat-1"], 1, "AWS lists no such region. Did you mean us-east-1"),
        (["--region=cn-north-1"], 1, "skuref fetch prices aws --region cn-north-1"),
        (["--region=us-east-1a"], 2, "is not the name of a region, such as us-east-1 or eastus"),
        (["--region=eastus", "--cloud=aws"], 2, "eastus is a region of Azure"),
        (["--region=eastus", "--all-regions"], 2, "either --region or --all-regions"),
    ],
)
def test_a_wrong_region(options, status, message, only, update):
    only("on-demand")
    assert message in update(*options, status=status).stderr


@pytest.mark.parametrize(
    ("keys", "regions"),
    [
        ("{settings: {region: eu-west-1}}", ["eu-west-1"]),
        ("{settings: {region: westus}}", ["westus"]),
        ("{sources: ['bundled:aws'], manifests: pool.yaml}", ["eu-west-1", "us-east-1"]),
    ],
)
def test_it_takes_the_projects_regions_and_folder(keys, regions, only, update, write):
    only("on-demand", "retail")
    write("pool.yaml", dump(pool(line(ZONE, "In", "eu-west-1a"))))
    write("mkdocs.yml", f"plugins:\n- skuref: {keys.replace('{', '{data_dir: kept, ', 1)}\n")
    update()
    assert sorted(path.name for path in Path("kept").glob("updated/*/prices/*")) == regions


def test_a_commitment_changes_the_cost_of_on_demand_nodes_and_not_the_nodes(
    only, update, mirror, write
):
    on_demand = line("karpenter.sh/capacity-type", "In", "on-demand")
    objects = pool(line(TYPE, "In", "m5.large"), on_demand), node_class(), workload("1", replicas=3)
    plan = ("plan", write("cluster.yaml", dump(*objects)), "--no-savings")
    only("on-demand", "savings-plans")
    update("--cloud=aws")
    unknown = run_json(*plan, "--commitment=1y")
    assert unknown["hourly"] is None
    assert (
        "would cost $0.3000 an hour, $219.00 a month. Run `skuref update --savings-plans`"
        in str(unknown["findings"])
    )
    update("--cloud=aws", "--savings-plans")
    costs = [
        run_json(*plan, *term)["hourly"] for term in ([], ["--commitment=1y"], ["--commitment=3y"])
    ]
    assert costs == ["0.3", "0.21", "0.15"]
    assert "under a 3-year savings plan." in run(*plan, "--commitment=3y").stdout.splitlines()[0]


def test_a_build_uses_the_updated_data_and_no_network(only, update, mirror, small_sources):
    only(*PRICES)
    update("--cloud=aws")
    mirror.asked.clear()
    run("build", "--out=site", sources=small_sources[:1])
    page = Path("site/aws/m5.large/index.html").read_text()
    assert "<dd>$0.1000 <small>an hour</small></dd>" in page and "as of 2026-12-01" in page
    assert "<dd>&lt;5%</dd>" in page
    assert "AWS&#39;s pricing pages" in Path("site/sources/index.html").read_text()
    assert mirror.asked == []


def test_google_clouds_prices_come_from_one_download(only, update, mirror):
    only("prices")
    update("--cloud=gcp", "--all-regions")
    assert mirror.asked == ["machine-types"]
    for name, expected in (("n2-standard-4", ["0.2", "0.06"]), ("m2-ultramem-208", ["42", None])):
        price = run_json("show", name, "--set=region=europe-west4")["type"]["price"]
        assert [price["on_demand"], price["spot"]] == expected
    assert "The feed leaves the region out" in update("--region=us-east9").stderr


@pytest.mark.parametrize(
    ("capacity_type", "origin"),
    [("on-demand", "AWS's pricing pages (2026-12-01)"), ("spot", "AWS's page of spot prices")],
)
def test_a_plan_cites_only_the_prices_that_it_used(capacity_type, origin, only, update, write):
    only(*PRICES)
    update("--cloud=aws")
    one_offering = pool(line(TYPE, "In", "m5.large"), line(CAPACITY, "In", capacity_type))
    said = run("plan", write("pool.yaml", dump(one_offering, workload())), "--no-savings").stdout
    last_line = said.splitlines()[-1]
    assert last_line.startswith(f"Prices are for us-east-1, from {origin}")
    assert last_line.count("(") == 1
    assert "skuref update" not in said
