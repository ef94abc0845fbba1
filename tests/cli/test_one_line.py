"""Odd input that must get an answer or one clean line, and never a traceback or a password."""

import os
from pathlib import Path

import pytest

from tests.support.commands import run, run_json
from tests.support.manifests import dump, pool
from tests.support.servers import FakePrices, Reply


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["aws", "prices aws", "prices azure"])
@pytest.mark.parametrize(
    "url",
    [
        "me:hunter2@127.0.0.1",
        "http//me:hunter2@127.0.0.1",
        "http://me:hunter2@127.0.0.1:port",
        "http://me:hunter2/x@127.0.0.1",
        "http://me:hunter2@[127.0.0.1",
    ],
)
def test_a_malformed_address_is_not_repeated(command, url):
    options = ("--region=us-east-1", "-o", "out.json", "--endpoint-url", url)
    said = run("fetch", *command.split(), *options, status=2).output
    assert said == "Error: --endpoint-url is not an address such as https://example.com:8443.\n"


def test_a_password_is_left_out_of_a_failure(monkeypatch):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda _: None)
    options = (
        "--region=us-east-1",
        "-o",
        "out.json",
        "--endpoint-url=http://me:hunter2@127.0.0.1:1",
    )
    said = run("fetch", "aws", *options, status=1).output
    assert "http://127.0.0.1:1" in said
    assert "hunter2" not in said


def test_a_latin_1_file_name_is_written_with_an_escape(small_sources):
    Path(os.fsdecode(b"caf\xe9.yaml")).write_text(dump(pool()))
    Path(os.fsdecode(b"th\xe9.json")).write_text("{}")
    answer = run_json("explain", ".", sources=small_sources)
    assert answer["pools"][0]["file"] == r"caf\xe9.yaml"
    assert [entry["file"] for entry in answer["skipped"]] == [r"th\xe9.json"]


@pytest.mark.parametrize("record", [b"[", b"7", b"[[]]", b'["\xff"]'])
def test_a_damaged_list_of_the_sites_files(record, write, small_sources):
    write("out/.skuref-files", record)
    said = run("build", "--out=out", sources=small_sources, status=2).stderr
    assert said.startswith("Error: out/.skuref-files: this list of the site's files is damaged.")


def test_a_deeply_nested_reply():
    with FakePrices({}) as server:
        server.fault = lambda call: Reply(body='{"x":' + "[" * 200_000)
        options = ("--region=eastus", "-o", "out.json", "--endpoint-url", server.url)
        said = run("fetch", "prices", "azure", *options, status=1).stderr
    assert "eastus: The reply is nested past the limit." in said
