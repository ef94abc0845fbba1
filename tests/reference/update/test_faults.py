"""A feed that misbehaves loses nothing, and holds up no other."""

import gzip
import json
import subprocess

import pytest

from tests.support import records
from tests.support.commands import SKUREF, files_in, run, run_json
from tests.support.feeds import Mirror, moto_members, size
from tests.support.servers import HANG, Reply

# What the mirror calls a reply, the feed that reads it, a region, and the path's parts.
REPLIES = [
    ("locations", "on-demand", "us-east-1", ()),
    ("on-demand", "on-demand", "us-east-1", ("US East (N. Virginia)", "Linux")),
    ("savings-plans", "savings-plans", "us-east-1", ("1", "US East (N. Virginia)")),
    ("spot", "spot", "us-east-1", ()),
    ("interruptions", "interruptions", "us-east-1", ()),
    ("fees", "auto-mode", "us-east-1", ("us-east-1",)),
    ("retail", "retail", "eastus", ("eastus", "1")),
    ("metadata", "sizes", "eastus", ()),
    ("sizes", "sizes", "eastus", ("eastus",)),
    ("machine-types", "prices", "us-central1", ()),
]
BOMB = gzip.compress(b" " * 65 * 2**20, 1)


def as_bytes(body):
    if isinstance(body, bytes):
        return gzip.decompress(body)
    return (body if isinstance(body, str) else json.dumps(body)).encode()


FAULTS = {
    "cut short": (lambda body: Reply(body=body[:-30], missing_bytes=30), "cut short"),
    "ends early": (lambda body: Reply(body=body[:-20]), "cannot be read"),
    "empty": (lambda body: Reply(body=b""), "it is empty"),
    "reshaped": (lambda body: Reply(body=b'{"data": [%s]}' % body), "cannot be read"),
    "a page": (lambda body: Reply(body=b"<html>Sign in</html>"), "cannot be read"),
    "throttled": (lambda body: Reply(429), "throttling"),
    "hanging": (lambda body: HANG, "No complete response within"),
    "too large": (lambda body: Reply(body=BOMB), "larger than the limit"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("reply", "feed", "region", "parts"), REPLIES, ids=[r[0] for r in REPLIES])
def test_a_bad_reply_loses_nothing(reply, feed, region, parts, fault, only, update, mirror, data):
    only(feed)
    update("--region", region, "--savings-plans")
    before = files_in(data)
    spoil, problem = FAULTS[fault]
    mirror.replies[reply] = spoil(as_bytes(getattr(mirror, reply.replace("-", "_"))(*parts)))
    patience = ("--timeout", 0.3) if fault == "hanging" else ()
    result = update("--region", region, "--savings-plans", *patience, status=1)
    assert problem in result.stderr
    assert "The earlier data is kept." in result.stderr
    assert files_in(data) == before


@pytest.fixture(scope="module")
def types():
    return records.bundled("aws")["types"]


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("no index", "pip could not download moto"),
        ("cut short", "pip could not download moto"),
        ("empty", "pip could not download moto"),
        ("throttled", "pip could not download moto"),
        ("hanging", "No complete response within"),
        ("reshaped", "it lacks moto/ec2/resources/instance_types.json.gz"),
        ("damaged", "is damaged"),
        ("shrunk", "lacks 1,334 of the 1,434 earlier types"),
        ("too large", "larger than the limit"),
    ],
)
def test_a_bad_wheel_is_not_taken(fault, problem, types, only, update, mirror, data):
    only("moto")
    mirror.moto_version = "5.3.0"
    listing = "moto/ec2/resources/instance_types.json.gz"
    mirror.moto = {
        "shrunk": moto_members(types[:100]),
        "damaged": {listing: BOMB[:40]},
        "too large": {listing: BOMB},
    }.get(fault, {})
    mirror.replies = {
        "no index": {"index": Reply(404)},
        "cut short": {"wheel": mirror.wheel()[:-30]},
        "empty": {"wheel": Reply(body=b"")},
        "throttled": {"wheel": Reply(429)},
        "hanging": {"wheel": HANG},
    }.get(fault, {})
    patience = ("--timeout", 1) if fault == "hanging" else ()
    assert problem in update("--cloud=aws", *patience, status=1).stderr
    assert not data.exists()


def test_a_feed_that_has_shrunk_needs_force(only, update, mirror):
    only("on-demand")
    update("--cloud=aws")
    mirror.hourly = {"m5.large": 0.5}
    assert "lacks 3 of the 4 earlier figures" in update("--cloud=aws", status=1).stderr
    assert run_json("show", "m5.large")["type"]["price"]["on_demand"] == "0.1"
    update("--cloud=aws", "--force")
    assert run_json("show", "m5.large")["type"]["price"]["on_demand"] == "0.5"


def test_a_region_that_loses_its_zones_is_not_taken(only, update, mirror):
    only("sizes")
    update("--cloud=azure")
    mirror.azure_sizes = [size(each["name"], zones=["1"]) for each in mirror.azure_sizes]
    assert (
        "lacks 4 of the 6 earlier offerings in eastus" in update("--cloud=azure", status=1).stderr
    )


def test_one_region_fails_while_the_rest_lands(only, update, mirror):
    only("on-demand", "spot")
    healthy = mirror.on_demand
    mirror.replies["on-demand"] = lambda place, os: (
        Reply(503) if "EU" in place else healthy(place, os)
    )
    result = update("--region=us-east-1,eu-west-1", status=1)
    assert result.stdout.startswith("Updated 3 of 4 feeds")
    assert "`skuref fetch prices aws --region eu-west-1 -o FILE`" in result.stderr
    price = run_json("show", "m5.large", "--set=region=eu-west-1")["type"]["price"]
    assert (price["on_demand"], price["spot"], price["date"]) == ("0.107", "0.04", "2024-05-02")


def test_a_region_that_a_feed_never_had_is_no_failure_and_one_that_it_drops_is(
    only, update, mirror
):
    only("spot")
    assert "Note: AWS spot prices in me-south-1: The feed" in update("--region=me-south-1").stderr
    update("--region=eu-west-1")
    del mirror.aws_regions["eu-west-1"]
    assert "no longer has this region" in update("--region=eu-west-1", status=1).stderr


def test_spot_prices_are_dated_by_the_reply_and_an_older_reply_is_passed_over(only, update, mirror):
    def modified(day):
        headers = {"Last-Modified": f"{day} 2024 08:00:00 GMT"}
        mirror.replies["spot"] = Reply(body=mirror.spot(), headers=headers)

    only("spot")
    modified("Mon, 13 May")
    assert "last changed on 2024-05-13" in update("--cloud=aws").stderr
    mirror.hourly["m5.large"] = 9
    modified("Mon, 06 May")
    assert (
        "The feed (2024-05-06) is older than the stored data (2024-05-13)"
        in update("--cloud=aws").stderr
    )
    price = run_json("show", "m5.large")["type"]["price"]
    assert (price["spot"], price["basis"]["spot"]["date"]) == ("0.04", "2024-05-13")


@pytest.mark.parametrize("name", ["prices/eastus/retail.json", "types.json"])
def test_a_damaged_file_is_named_and_the_next_update_mends_it(name, update, data):
    update("--cloud=azure")
    (data / "updated/azure" / name).write_text('{"format": ')
    assert "Run `skuref update` to replace it." in run("show", "d4s_v5", status=2).stderr
    update("--cloud=azure")
    assert run_json("show", "d4s_v5")["type"]["price"]["on_demand"] == "0.192"


def test_a_later_releases_file_is_left_alone(only, update, data, write):
    only("retail")
    path = write(
        "data/updated/azure/prices/eastus/retail.json", {"format": "skuref-prices", "schema": 9}
    )
    assert "Upgrade skuref" in update("--cloud=azure", status=1).stderr
    assert json.loads((data / path).read_text())["schema"] == 9


def test_a_name_that_is_no_types_is_refused(only, update, mirror):
    only("on-demand")
    mirror.hourly["<script>"] = 1
    assert "is not the name of a type" in update("--cloud=aws", status=1).stderr


def test_a_mirrors_password_is_never_printed(only, data):
    only("spot")
    result = run("update", "--cloud=aws", "--mirror=http://me:hunter2@127.0.0.1:1", status=1)
    assert "127.0.0.1 cannot be reached" in result.stderr
    assert "hunter2" not in result.output


def test_two_updates_at_once_leave_whole_files(data):
    with Mirror() as mirror:
        commands = (
            [*SKUREF, "update", "--mirror", mirror.url, "--region", regions]
            for regions in ("eastus", "eastus,westus")
        )
        running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
        assert [process.wait() for process in running] == [0, 0]
    assert all(json.loads(content) for content in files_in(data).values())
    offerings = run_json("show", "d4s_v5")["type"]["offerings"]
    assert [each["region"] for each in offerings] == ["eastus", "westus"]
