import pytest

from skuref import load_catalog
from skuref.reference.node_models.registry import representatives
from skuref.reference.query import columns, conditions
from skuref.reference.query.alternatives import Alternatives, as_conditions
from tests.support.commands import run, run_json


@pytest.fixture(scope="module")
def alternatives(bundled):
    return Alternatives(bundled, "aws")


def names(listed):
    return [other.type.name for other in listed]


def test_a_near_miss_comes_last_with_its_shortfall(alternatives, bundled):
    listed = alternatives.of(bundled.find("m6i.large"))
    assert [(each.type.name, each.percent_of_price, each.shortfall) for each in listed] == [
        ("m6a.large", 90, ""),
        ("m7i-flex.large", 99, ""),
        ("m7g.large", 85, "59Mi of memory"),
    ]


def test_slower_and_burstable_types_come_only_on_request(alternatives, bundled):
    listed = names(alternatives.of(bundled.find("m6i.large"), allow_slower=True))
    assert {"t3a.large", "t4g.large", "m5a.large"} <= set(listed)


def test_none_is_dearer_slower_or_smaller_than_it_says(alternatives, bundled):
    for member in (each for each in bundled.types if each.cloud == "aws"):
        for other, _, short in alternatives.of(member):
            ours, theirs = member.hardware, other.hardware
            assert other.launchable and other.price.on_demand < member.price.on_demand
            assert theirs.speed >= ours.speed and theirs.burstable <= ours.burstable
            assert theirs.gpus >= ours.gpus and theirs.local_disk_gb >= ours.local_disk_gb
            assert ours.gpu_model in (None, theirs.gpu_model)
            for resource in ("cpu", "memory", "pods"):
                less = (
                    member.corrected.allocatable[resource] - other.corrected.allocatable[resource]
                )
                assert dict(short).get(resource) == (less if less.milli > 0 else None)


@pytest.fixture(scope="module")
def priced_by_size(tmp_path_factory, bundled):
    """Prices that tempt: larger types cost less, and those with no accelerator or disk least."""
    regions = {"aws": "us-east-1", "azure": "eastus", "gcp": "us-central1"}
    lines = ["type,region,hourly"]
    for member in bundled.types:
        hardware = member.hardware
        has_devices = any((hardware.gpus, hardware.accelerators, hardware.local_disk_gb))
        price = 1 + 10 * has_devices + round(1000 / (member.size[0] or 1000), 4)
        lines.append(f"{member.name},{regions[member.cloud]},{price}")
    path = tmp_path_factory.mktemp("prices") / "prices.csv"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("model", representatives(), ids=lambda model: model.name)
def test_none_lacks_an_accelerator_or_a_local_disk_that_the_type_has(model, priced_by_size):
    cloud = model.cloud.id
    catalog = load_catalog([f"bundled:{cloud}"], models=[model.name], prices=[priced_by_size])
    alternatives = Alternatives(catalog, cloud)
    with_accelerators = with_disks = 0
    for member in catalog.types:
        ours = member.hardware
        if not (ours.gpus or ours.accelerators or ours.local_disk_gb):
            continue
        for other in alternatives.of(member, allow_slower=True):
            theirs, pair = other.type.hardware, (member.name, other.type.name)
            for model_of in ("gpu_model", "accelerator_model"):
                assert getattr(ours, model_of) in (None, getattr(theirs, model_of)), pair
            for amount in ("gpus", "gpu_share", "gpu_memory_gb", "accelerators", "local_disk_gb"):
                assert (getattr(theirs, amount) or 0) >= (getattr(ours, amount) or 0), pair
            assert ours.disk_medium != "ssd" or theirs.disk_medium == "ssd", pair
            with_accelerators += bool(ours.gpus or ours.accelerators)
            with_disks += bool(ours.local_disk_gb)
    assert with_accelerators > 0 and with_disks > 20


@pytest.mark.parametrize(
    ("name", "family"),
    [("inf2.xlarge", "inf2"), ("vt1.3xlarge", "vt1"), ("Standard_NV6ads_A10_v5", "A10")],
)
def test_the_filter_for_larger_types_holds_the_type_and_keeps_its_accelerator(
    name, family, bundled
):
    rows = columns.rows(bundled, "corrected")
    known = columns.columns(rows, bundled)
    size, _ = as_conditions(bundled.find(name))
    asked = [conditions.parse(text, known) for text in size if text != "launchable"]
    listed = [row.type.name for row in conditions.matching(rows, asked)]
    assert name in listed
    assert all(family in other for other in listed)


def test_a_type_whose_price_leaves_out_its_disks_is_not_called_cheaper(write):
    prices = write("prices.csv", "type,hourly\nn2-standard-8,0.39\nn2-standard-16,0.2\n")

    def cheaper(settings):
        catalog = load_catalog(["bundled:gcp"], prices=[prices], settings=settings)
        member = catalog.priced(catalog.find("n2-standard-8"))
        return names(Alternatives(catalog, "gcp").of(member))

    assert cheaper({}) == ["n2-standard-16"]
    assert cheaper({"gcp.local-ssd-count": "2"}) == []


def test_show_gives_them_and_says_why_there_are_none(cached_catalogs):
    cheaper = run_json("show", "m6i.large", "--cheaper")["cheaper"]
    assert [(each["name"], each["short"]) for each in cheaper][-1] == (
        "m7g.large",
        {"memory": "59Mi"},
    )
    assert "t3a.large (burstable)" in run("show", "m6i.large", "--allow-slower").stdout
    assert "This type's on-demand price is unknown." in run("show", "m8g.large", "--cheaper").stdout
    assert "This type's speed is unknown" in run("show", "d2.xlarge", "--cheaper").stdout
    run("show", "m6i.large", "m5.large", "--cheaper", status=2)
