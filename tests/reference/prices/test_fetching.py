"""The real HTTP path against a loopback server. A fault ends in success or leaves the old file."""

import json
from types import SimpleNamespace

import pytest

from skuref.reference.clouds.aws.fetch import AwsFetcher
from tests.support.commands import run
from tests.support.prices import expected_rows, rows_in
from tests.support.records import bulk_file, retail_item
from tests.support.servers import FakeEc2, FakePrices, Reply

SIZES = [retail_item(f"Standard_D{n}s_v5", n / 10) for n in range(1, 21)]
REGIONS = {
    "us-east-1": bulk_file(*({"Instance Type": f"m5.{n}xlarge"} for n in range(20))),
    "eastus": [SIZES[:10], SIZES[10:]],
}
both = pytest.mark.parametrize("region", REGIONS)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture
def server(tmp_path):
    with FakePrices(dict(REGIONS)) as server:
        server.output = tmp_path / "prices.json"

        def fetch(region, *more, **options):
            place = ("--region", region, "--endpoint-url", server.url, "-o", server.output)
            return run(
                "fetch", "prices", "aws" if "-" in region else "azure", *place, *more, **options
            )

        server.fetch = fetch
        yield server


@pytest.mark.parametrize(
    ("region", "files"),
    [
        ("us-east-1", ["aws-bulk-us-east-1-2026-11.csv"]),
        ("francecentral", [f"azure-francecentral-2021-12-page-{n}.json" for n in (1, 2)]),
        ("brazilsouth", ["azure-all-regions-2025-11-01.json"]),
    ],
)
def test_a_recording_gives_its_expected_prices(region, files, server, reference):
    texts = [(reference / "prices" / name).read_text() for name in files]
    server.regions[region] = texts[0] if "-" in region else [json.loads(t)["Items"] for t in texts]
    server.fetch(region)
    expected = json.loads((reference / "prices/expected.json").read_text())
    own = [entry for name in files for entry in expected[name] if entry["region"] == region]
    assert rows_in(server.output) == expected_rows(own)


def test_spot_history_comes_through_boto3(reference):
    name = "aws-spot-history-m5.large-2021-02.json"
    with FakeEc2({"us-east-1": []}) as ec2:
        ec2.spot_history = json.loads((reference / "prices" / name).read_text())["SpotPriceHistory"]
        found = AwsFetcher(endpoint_url=ec2.url).spot_prices("us-east-1")
    expected = json.loads((reference / "prices/expected.json").read_text())[name]
    assert {(p.terms.zone, str(p.hourly)) for p in found} == {
        (e["zone"], e["hourly"]) for e in expected
    }


@both
@pytest.mark.parametrize(
    ("reply", "pauses"),
    [
        (Reply(429, "Slow down", {"Retry-After": 7}), [7, 7]),
        (Reply(503), [1]),
        (Reply(200, '{"Items', missing_bytes=900), [1]),
    ],
)
def test_a_passing_fault_is_tried_again(region, reply, pauses, server, waits):
    server.fault = lambda call: reply if len(server.calls) <= 2 else None
    server.fetch(region)
    assert (len(rows_in(server.output)), waits) == (20, pauses)


def test_azure_s_own_header_gives_the_wait(server, waits):
    throttled = Reply(429, "Too many", {"x-ms-ratelimit-retailprices-retry-after": 60})
    server.fault = lambda call: throttled if len(server.calls) == 2 else None
    server.fetch("eastus")
    assert waits == [60]


@pytest.mark.parametrize(
    ("region", "reply", "cause"),
    [
        ("us-east-1", Reply(200, REGIONS["us-east-1"], missing_bytes=9), "cut short"),
        ("us-east-1", Reply(200, REGIONS["us-east-1"][:-40]), "line 22"),
        ("us-east-1", Reply(200, bulk_file()), "returned no prices"),
        ("us-east-1", Reply(200, bulk_file({})), "lacks 20 of the 20 earlier prices"),
        ("us-east-1", Reply(200, bulk_file({"PricePerUnit": "1.2.3"})), "'1.2.3' is not a price"),
        ("us-east-1", Reply(200, "<html>Sign in</html>"), "not AWS's price list"),
        ("us-east-1", Reply(403), "Check the region"),
        ("eastus", Reply(429), "still throttling"),
        ("eastus", Reply(200, "{}"), "missing required field `Items`"),
        ("eastus", Reply(200, '{"Items": []}'), "returned no prices"),
        (
            "eastus",
            Reply(200, '{"Items": [], "NextPageLink": "http://127.0.0.1:1/"}'),
            "another host",
        ),
    ],
)
def test_a_failure_leaves_the_old_file_whole(region, reply, cause, server):
    server.fetch(region)
    before = server.output.read_bytes()
    server.fault = lambda call: reply
    assert cause in server.fetch(region, status=1).stderr
    assert server.output.read_bytes() == before
    assert list(server.output.parent.iterdir()) == [server.output]


def test_pages_that_go_round_are_refused(server):
    def page(call):
        link = server.link("eastus", 1 + call.page % 2)
        return Reply(body=json.dumps({"Items": SIZES, "NextPageLink": link}))

    server.fault = page
    assert "circle" in server.fetch("eastus", status=1).stderr


def test_a_partial_file_is_marked(server):
    server.fetch("us-east-1,eu-west-1", status=1)
    server.fetch("us-east-1,eu-west-1", "--allow-partial")
    assert "partial prices; eu-west-1" in run("show", "m5.large", "--prices", server.output).stderr


def test_a_region_that_fails_keeps_its_earlier_prices(server):
    server.fetch("us-east-1")
    earlier = rows_in(server.output)
    server.regions["eu-west-1"] = server.regions.pop("us-east-1").replace("us-east-1", "eu-west-1")
    result = server.fetch("us-east-1,eu-west-1", "--allow-partial")
    assert "The earlier prices of us-east-1 were kept." in result.stderr
    now = rows_in(server.output)
    assert earlier < now
    assert {row[1] for row in now - earlier} == {"eu-west-1"}


@pytest.mark.parametrize("content", ["type,hourly\nm5.1xlarge,0.05\n", REGIONS["us-east-1"]])
def test_a_file_that_is_not_ours_is_not_overwritten(content, server):
    server.output.write_text(content)
    assert "this command did not write the file" in server.fetch("us-east-1", status=1).stderr
    assert server.output.read_text() == content
