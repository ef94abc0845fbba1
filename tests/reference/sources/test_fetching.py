"""The real SDKs against loopback servers. A fault ends in success or leaves the old snapshot."""

import json
import logging
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from azure.core.exceptions import ClientAuthenticationError
from azure.core.pipeline.transport import HttpTransport
from azure.mgmt.compute import ComputeManagementClient
from botocore.loaders import JSONFileLoader
from google.auth.exceptions import DefaultCredentialsError, RefreshError

from skuref import load_catalog
from skuref.reference.clouds.aws.fetch import AwsFetcher
from skuref.reference.clouds.azure import fetch as azure_fetch
from skuref.reference.clouds.gcp import fetch as gcp_fetch
from tests.support.commands import run
from tests.support.records import ec2, machine_type, sku, small_aws
from tests.support.servers import (
    HANG,
    FakeArm,
    FakeEc2,
    FakeGce,
    Reply,
    StaticCredential,
    StaticGoogleCredentials,
    arm_error,
    ec2_error,
    gce_error,
)

SUBSCRIPTION = "11111111-2222"
PROJECT = "secret-project"
DEFAULT_GOOGLE_CREDENTIALS = gcp_fetch.default_credentials
HTML = Reply(200, "<html><body>Sign in to the proxy</body></html>", {"Content-Type": "text/html"})


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The SDKs' pauses between retries, recorded rather than taken."""
    seconds = []
    monkeypatch.setattr("botocore.endpoint.time", SimpleNamespace(sleep=seconds.append))
    monkeypatch.setattr(HttpTransport, "sleep", lambda _, duration: seconds.append(duration))
    monkeypatch.setattr(gcp_fetch, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture(scope="module", autouse=True)
def api_models_read_once():
    """Each session of botocore would read EC2's model again, which takes longer than a fetch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JSONFileLoader, "load_file", staticmethod(cache(JSONFileLoader().load_file)))
        yield


@pytest.fixture
def output(tmp_path):
    return tmp_path / "data" / "snapshot.json"


@pytest.fixture
def aws(output):
    records = [entry["record"] for entry in small_aws()["types"][:20]]
    with FakeEc2({"us-east-1": records, "eu-west-1": records[:15]}, page_size=8) as server:
        server.command = ("fetch", "aws", "--endpoint-url", server.url, "-o", output)
        server.home, server.listing = "us-east-1", "DescribeInstanceTypes"
        yield server


@pytest.fixture
def azure(output, tmp_path, monkeypatch):
    regions = {
        region: [
            sku(f"Standard_D{n}_v5", n, region=region, zones="21") for n in range(2, 2 + total)
        ]
        for region, total in (("westus", 20), ("northeurope", 15))
    }
    with FakeArm(regions, tmp_path / "authority.pem", page_size=8) as server:
        server.credential = StaticCredential()
        monkeypatch.setattr(azure_fetch, "default_credential", lambda _: server.credential)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
        monkeypatch.setenv("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION)
        server.command = ("fetch", "azure", "--endpoint-url", server.url, "-o", output)
        server.home, server.listing = "westus", "skus"
        yield server


@pytest.fixture
def gcp(output, monkeypatch):
    regions = {
        region: [machine_type(f"n2-standard-{n}", n) for n in range(2, 2 + total)]
        for region, total in (("europe-west1", 20), ("europe-west10", 15))
    }
    with FakeGce(regions, page_size=8) as server:
        server.credentials = StaticGoogleCredentials()
        monkeypatch.setattr(gcp_fetch, "default_credentials", lambda: server.credentials)
        monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", PROJECT)
        server.command = ("fetch", "gcp", "--endpoint-url", server.url, "-o", output)
        server.home, server.listing = "europe-west1", "machineTypes"
        yield server


@pytest.fixture(params=["aws", "azure", "gcp"])
def cloud(request):
    return request.getfixturevalue(request.param)


def fetch(server, *options, status=0):
    where = () if "--all-regions" in options else ("--region", server.home)
    return run(*server.command, *where, *options, status=status)


def fail(server, reply, page=0, times=1000):
    replies = iter([reply] * times)
    server.fault = lambda call: next(replies, None) if call[::2] == (server.listing, page) else None


def test_pages_and_regions_become_one_record_per_type(cloud, output):
    result = fetch(cloud, "--all-regions")
    types = load_catalog([output]).types
    assert sorted(len(member.offerings) for member in types) == [1] * 5 + [2] * 15
    assert "[2/2]" in result.stderr
    assert result.stdout == ""


def test_fetching_again_changes_nothing_in_any_order(cloud, output):
    fetch(cloud, "--all-regions")
    first = output.read_bytes()
    for records in cloud.regions.values():
        records.reverse()
        for record in records:
            record.get("capabilities", []).reverse()
            for info in record.get("locationInfo", []):
                info["zones"].reverse()
    fetch(cloud, "--all-regions", "--jobs=1")
    assert output.read_bytes() == first


def test_no_more_regions_at_once_than_jobs(aws):
    aws.regions |= {f"us-west-{n}": aws.regions["us-east-1"][:2] for n in range(4)}
    aws.delay = 0.05
    fetch(aws, "--all-regions", "--jobs=2")
    assert aws.busiest <= 2


PASSING = [
    ("aws", ec2_error(503, "RequestLimitExceeded")),
    ("aws", ec2_error(429, "Throttling", {"Retry-After": 7})),
    ("aws", ec2_error(500, "InternalError")),
    ("azure", arm_error(429)),
    ("azure", arm_error(429, {"Retry-After": 7})),
    ("azure", arm_error(503)),
    ("gcp", gce_error(403, "rateLimitExceeded")),
    ("gcp", gce_error(403, "userRateLimitExceeded")),
    ("gcp", gce_error(429)),
    ("gcp", gce_error(503)),
    ("gcp", Reply(200, '{"items"', missing_bytes=99)),
]


@pytest.mark.parametrize(("cloud", "reply"), PASSING, indirect=["cloud"])
def test_a_passing_fault_is_retried(cloud, reply, output, waits):
    fail(cloud, reply, page=1, times=2)
    fetch(cloud)
    assert len(load_catalog([output]).types) == 20
    assert waits


def test_azure_waits_as_long_as_it_is_told(azure, waits):
    fail(azure, arm_error(429, {"Retry-After": 7}), times=1)
    fetch(azure)
    assert waits == [7]


def test_google_cloud_is_waited_for_until_its_quota_is_refilled_or_as_long_as_it_says(gcp, waits):
    fail(gcp, gce_error(429, headers={"Retry-After": 7}), times=1)
    fetch(gcp)
    assert waits == [7]
    fail(gcp, gce_error(403, "rateLimitExceeded"))
    fetch(gcp, status=1)
    assert sum(waits[1:]) > 60


def gce_page(**fields):
    return Reply(body=json.dumps({"kind": "compute#machineTypeAggregatedList", **fields}))


UNREACHABLE = {"warning": {"code": "UNREACHABLE"}}
LASTING = [
    ("aws", ec2_error(503, "RequestLimitExceeded"), "throttling"),
    ("aws", ec2_error(500, "InternalError"), "500"),
    ("aws", ec2_error(401, "AuthFailure"), "credentials are wrong"),
    ("aws", ec2_error(403, "UnauthorizedOperation"), "Allow ec2:DescribeInstanceTypes"),
    ("aws", Reply(200, "<DescribeInstanceTypesResponse><instanceTypeSet><item>"), "cut short"),
    ("aws", Reply(200, "<Describe", missing_bytes=99), "Check the region's name and the network"),
    ("aws", HTML, "proxy"),
    ("aws", Reply(200, ""), "empty"),
    ("aws", Reply(200, "<R><instanceTypeSet/></R>"), "does not describe"),
    ("azure", arm_error(429, {"Retry-After": 1}), "throttling"),
    ("azure", arm_error(500), "500"),
    ("azure", arm_error(401), "az login"),
    ("azure", arm_error(403), "Microsoft.Compute/skus/read"),
    ("azure", Reply(200, '{"value": [{"na'), "cut short"),
    ("azure", Reply(200, '{"value"', missing_bytes=99), "cut short"),
    ("azure", HTML, "proxy"),
    ("azure", Reply(200, ""), "empty"),
    ("azure", Reply(200, "{}"), "empty"),
    ("azure", Reply(200, '{"value": [], "nextLink": "https://localhost/skus"}'), "another host"),
    ("gcp", gce_error(403, "rateLimitExceeded"), "throttling"),
    ("gcp", gce_error(500), "500"),
    ("gcp", gce_error(401), "gcloud auth application-default login"),
    ("gcp", gce_error(403, "forbidden"), "compute.machineTypes.list"),
    ("gcp", gce_error(404), "--project"),
    ("gcp", Reply(302, "", {"Location": "http://localhost:1/"}), "302"),
    ("gcp", Reply(200, '{"items": {"zon'), "cut short"),
    ("gcp", Reply(200, '{"items"', missing_bytes=99), "cut short"),
    ("gcp", HTML, "proxy"),
    ("gcp", Reply(200, ""), "empty"),
    ("gcp", Reply(200, "{}"), "empty"),
    ("gcp", gce_page(items={"zones/europe-west1-b": UNREACHABLE}), "europe-west1-b did not answer"),
    ("gcp", gce_page(unreachables=["zones/europe-west1-c"]), "europe-west1-c did not answer"),
    ("gcp", gce_page(warning={"code": "PARTIAL_SUCCESS"}), "The answer is partial"),
]


@pytest.mark.parametrize("page", [0, 2])
@pytest.mark.parametrize(("cloud", "reply", "message"), LASTING, indirect=["cloud"])
def test_a_lasting_fault_leaves_the_old_snapshot(cloud, reply, message, page, output):
    fetch(cloud)
    before = output.read_bytes()
    fail(cloud, reply, page)
    stderr = fetch(cloud, "--force", status=1).stderr
    assert message in stderr
    assert SUBSCRIPTION not in stderr
    assert PROJECT not in stderr
    assert "123456789012" not in stderr
    assert output.read_bytes() == before
    assert list(output.parent.iterdir()) == [output]


def test_a_server_that_hangs_is_given_up(cloud, output):
    fail(cloud, HANG, page=1)
    assert "No complete response within 1 s" in fetch(cloud, "--timeout=1", status=1).stderr
    assert not output.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_at_once_and_leaves_the_old_snapshot(aws, output):
    fetch(aws)
    before = output.read_bytes()
    aws.calls.clear()
    aws.fault = lambda call: HANG
    command = [sys.executable, "-m", "skuref", *map(str, aws.command), "--region=us-east-1"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not aws.calls and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=20)
    assert (process.returncode, stderr) == (1, f"Error: Interrupted. {output} was left as it is.\n")
    assert output.read_bytes() == before


def test_one_failed_region_fails_the_fetch_unless_partial_is_allowed(cloud, output):
    assert "--allow-partial" in fetch(cloud, "--region=ap-east-1", status=1).stderr
    assert not output.exists()
    fetch(cloud, "--region=ap-east-1", "--allow-partial")
    catalog = load_catalog([output])
    assert (catalog.sources[0].regions, catalog.sources[0].failed_regions) == (
        (cloud.home,),
        ("ap-east-1",),
    )
    assert "partial" in catalog.warnings[0]


def test_a_region_that_is_not_opted_in(aws, output):
    aws.not_opted_in = ["ap-east-1"]
    assert "not opted in" in fetch(aws, "--region=ap-east-1", status=1).stderr
    fetch(aws, "--all-regions")
    assert json.loads(output.read_text())["regions"] == ["eu-west-1", "us-east-1"]


def test_losing_over_a_tenth_needs_force(cloud, output):
    fetch(cloud)
    del cloud.regions[cloud.home][17:]
    assert "lacks 3 of the 20 earlier types" in fetch(cloud, status=1).stderr
    assert len(load_catalog([output]).types) == 20
    fetch(cloud, "--force")
    del cloud.regions[cloud.home][16:]
    fetch(cloud)
    assert len(load_catalog([output]).types) == 16


def test_records_that_can_no_longer_be_read_count_as_lost(azure):
    fetch(azure)
    for record in azure.regions["westus"][:5]:
        record["capabilities"] = []
    assert "lacks 5 of the 20" in fetch(azure, status=1).stderr


def test_a_file_that_is_no_snapshot_is_not_overwritten(aws, output):
    output.parent.mkdir()
    output.write_text("my notes")
    assert "--force" in fetch(aws, status=1).stderr
    assert output.read_text() == "my notes"


def test_regions_that_disagree_are_named(aws, output):
    name = aws.regions["eu-west-1"][0]["InstanceType"]
    aws.regions["us-east-1"] = [ec2(name, Hypervisor="xen"), *aws.regions["us-east-1"][1:]]
    assert f"Hypervisor of 1 type: {name} (us-east-1)" in fetch(aws, "--all-regions").stderr
    labels = load_catalog([output]).find(name).karpenter.labels
    assert labels["karpenter.k8s.aws/instance-hypervisor"] == ("nitro",)


def test_zone_names_are_kept_only_where_they_agree_with_the_ids(aws, output):
    fetch(aws)
    labels = load_catalog([output]).types[0].karpenter.labels
    assert labels["topology.kubernetes.io/zone"] == ("us-east-1a", "us-east-1b")
    assert labels["topology.k8s.aws/zone-id"] == ("us-east-1-id1", "us-east-1-id2")
    aws.zone_ids = lambda region: ["other-1", "other-2"]
    fetch(aws)
    assert "topology.kubernetes.io/zone" in load_catalog([output]).types[0].unknown


def test_unknown_fields_are_kept_and_no_secret_is(azure, output):
    azure.regions["westus"][0]["futureField"] = {"nested": 7}
    fetch(azure)
    text = output.read_text()
    assert '"futureField": {"nested": 7}' in text
    assert not any(secret in text for secret in (SUBSCRIPTION, "fake-bearer", "127.0.0.1"))


@pytest.mark.parametrize(
    ("environment", "scope"),
    [
        ("public", "https://management.azure.com/.default"),
        ("china", "https://management.chinacloudapi.cn/.default"),
        ("usgov", "https://management.core.usgovcloudapi.net/.default"),
    ],
)
def test_a_sovereign_cloud_gets_its_own_token(azure, environment, scope):
    fetch(azure, "--environment", environment)
    assert azure.credential.scopes == {scope}


@pytest.mark.parametrize(
    ("region", "host"),
    [
        ("us-gov-west-1", "ec2.us-gov-west-1.amazonaws.com"),
        ("cn-north-1", "ec2.cn-north-1.amazonaws.com.cn"),
    ],
)
def test_an_aws_partition_follows_from_the_region(region, host):
    assert AwsFetcher()._client(region).meta.endpoint_url == f"https://{host}"


def test_our_request_is_the_one_that_the_sdk_would_make(azure):
    client = ComputeManagementClient(azure.credential, SUBSCRIPTION, azure.url)
    assert len(list(client.resource_skus.list(filter="location eq 'westus'"))) == 20
    theirs, azure.calls = (azure.calls, azure.api_version), []
    fetch(azure)
    assert (azure.calls, azure.api_version) == theirs


def test_missing_credentials_give_the_remedy(aws, azure, monkeypatch):
    def refuse(*_, **__):
        raise ClientAuthenticationError("a page about every credential")

    azure.credential.get_token = refuse
    assert "az login" in fetch(azure, status=1).stderr
    assert "(prod) could not be found" in fetch(aws, "--profile=prod", status=1).stderr
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AZURE_SUBSCRIPTION_ID")
    assert "aws sso login" in fetch(aws, status=1).stderr
    assert "AZURE_SUBSCRIPTION_ID" in fetch(azure, status=2).stderr


def test_motos_server_gives_the_bundled_records(tmp_path, bundled):
    from moto.server import ThreadedMotoServer  # Every worker would import it as it collects.

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        url, path = f"http://127.0.0.1:{server.get_host_and_port()[1]}", tmp_path / "aws.json.gz"
        run("fetch", "aws", "--region=ca-west-1", "--endpoint-url", url, "-o", path)
    finally:
        server.stop()
    fetched = load_catalog([path]).types
    assert len(fetched) == 1434
    assert all(
        item.karpenter.allocatable == bundled.find(item.name).karpenter.allocatable
        for item in fetched
    )


def test_the_westus_recording_fetched_equals_the_file(azure, output, reference):
    recording = Path(reference, "azure/skus-westus-2024-10.json")
    azure.regions, azure.page_size = {"westus": json.loads(recording.read_text())["value"]}, 100
    fetch(azure)
    assert len(azure.calls) == 8
    assert load_catalog([output]).types == load_catalog([recording]).types


def test_an_empty_last_page_of_offerings_is_refused(aws, output):
    aws.page_size = 2
    run(*aws.command, "--region", aws.home)
    before = output.read_bytes()
    empty = Reply(body="<Response><instanceTypeOfferingSet/></Response>")
    aws.fault = lambda call: empty if call[::2] == ("DescribeInstanceTypeOfferings", 1) else None
    assert (
        "20 of the 40 earlier offerings" in run(*aws.command, "--region", aws.home, status=1).stderr
    )
    assert output.read_bytes() == before


def test_page_tokens_that_go_round_are_refused(aws):
    def page(call):
        token = f"<nextToken>{1 + call.page % 2}</nextToken>"
        return Reply(body=f"<Response><instanceTypeOfferingSet/>{token}</Response>")

    aws.fault = page
    assert "circle" in run(*aws.command, "--region", aws.home, status=1).stderr


def test_a_bad_number_is_named(aws):
    aws.regions[aws.home] = [ec2("m5.large", MemoryInfo={"SizeInMiB": "8k"})]
    said = run(*aws.command, "--region", aws.home, status=1).stderr
    assert "InstanceTypes hold '8k' where a number" in said


def test_a_snapshot_of_google_cloud_keeps_unknown_fields_and_not_the_project(gcp, output):
    gcp.regions[gcp.home][0] |= {
        "futureField": 7,
        "deprecated": {"state": "DEPRECATED", "replacement": f"projects/{PROJECT}/x"},
    }
    fetch(gcp)
    text = output.read_text()
    assert '"futureField": 7' in text
    assert not any(secret in text for secret in (PROJECT, "fake-bearer", "127.0.0.1"))
    zones = load_catalog([output]).types[0].karpenter.labels["topology.kubernetes.io/zone"]
    assert zones == ("europe-west1-a", "europe-west1-b")


def test_another_regions_unreachable_zone_fails_only_that_region(gcp):
    def page(call):
        body = json.loads(gcp.answer(call).body)
        return gce_page(**body | {"unreachables": ["zones/europe-west10-a"]})

    gcp.fault = page
    fetch(gcp)
    assert "1 region failed" in fetch(gcp, "--all-regions", status=1).stderr


def test_google_clouds_page_tokens_that_go_round_are_refused(gcp):
    gcp.fault = lambda call: gce_page(nextPageToken=str(1 + call.page % 2))
    assert "circle" in fetch(gcp, status=1).stderr


def test_googles_token_is_not_sent_in_the_clear(gcp):
    assert "must use https" in fetch(gcp, "--endpoint-url=http://example.com", status=2).stderr


def test_google_credentials_that_are_missing_or_stale_give_the_remedy(gcp, monkeypatch):
    def stale(request):
        raise RefreshError("invalid_grant")

    def missing(**_):
        raise DefaultCredentialsError("a page about every place")

    gcp.credentials.refresh = stale
    assert "application-default login" in fetch(gcp, status=1).stderr
    monkeypatch.delenv("GOOGLE_CLOUD_PROJECT")
    assert "GOOGLE_CLOUD_PROJECT" in fetch(gcp, status=2).stderr
    monkeypatch.setattr(gcp_fetch, "default_credentials", DEFAULT_GOOGLE_CREDENTIALS)
    monkeypatch.setattr("google.auth.default", missing)
    assert "No Google Cloud credential" in fetch(gcp, "--project=p", status=1).stderr


def test_googles_recorded_pages_fetched_equal_the_file(gcp, output, reference):
    paths = sorted(reference.glob("gcp/aggregated-list-2018-page-*.json"))
    pages = [json.loads(path.read_text()) for path in paths]
    pages[0]["nextPageToken"] = "1"
    gcp.fault = lambda call: Reply(body=json.dumps(pages[call.page]))
    run(*gcp.command, "--region=us-central1")
    in_file = load_catalog([paths[0]], settings={"region": "us-central1"})
    assert load_catalog([output]).types == in_file.types
