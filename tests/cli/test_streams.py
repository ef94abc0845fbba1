"""Output that cannot be written, and files that must not be lost."""

import json
import os
import resource
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import SKUREF, run
from tests.support.manifests import dump, node
from tests.support.records import ec2, ec2_dump


@pytest.fixture
def bash(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.json", ec2_dump(ec2("m5.large")))

    def line(text, **options):
        command = text.replace("skuref", shlex.join(SKUREF))
        return subprocess.run(["bash", "-c", command], capture_output=True, text=True, **options)

    return line


@pytest.mark.parametrize(
    "command",
    [
        "skuref export --source a.json > /dev/full",
        "skuref show m5.large --source a.json >&-",
        "skuref --help > /dev/full",
        "skuref explain - <&-",
    ],
)
def test_a_stream_that_fails_gets_one_line(command, bash):
    done = bash(command)
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:6]) == (2, 1, "Error:")


def test_a_disk_that_fills_under_unbuffered_output_is_an_error(bash):
    done = bash(
        "skuref export --source a.json > t.json",
        env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, "cannot be written" in done.stderr) == (2, True)


def test_dev_stdout_is_appended_to(bash):
    bash("echo first > log; skuref export --source a.json -o /dev/stdout >> log")
    first, rest = Path("log").read_text().split("\n", 1)
    assert (first, len(json.loads(rest)["types"])) == ("first", 1)


def test_thousands_of_warnings_are_folded_and_a_closed_reader_loses_no_file(bash, write):
    broken = ({"InstanceType": f"x{number}.large"} for number in range(3000))
    write("b.json", ec2_dump(ec2("m5.large"), *broken))
    said = run("export", "--source=b.json").stderr.splitlines()
    assert (len(said), said[-1]) == (4, "Warning: … and 2,997 more warnings like these.")
    bash("skuref export --source b.json -o t.json 2>&1 | true")
    assert len(json.loads(Path("t.json").read_text())["types"]) == 1


@pytest.mark.parametrize(
    "command",
    [
        "nodes n/n.yaml -o n/n.yaml",
        "nodes n -o n/../n/n.yaml",
        "export --source a.json -o link.json",
    ],
)
def test_an_input_is_never_overwritten(command, bash, write):
    write("n/n.yaml", dump(node("m5.large", 2, "7Gi")))
    Path("link.json").symlink_to("a.json")
    assert "also an input" in run(*command.split(), status=2).stderr


def test_what_a_killed_write_left_is_removed_by_the_next(bash, write):
    write("out/.skuref-build-abc/t.json", "{")
    run("export", "--source=a.json", "-o", "out/t.json")
    assert [path.name for path in Path("out").iterdir()] == ["t.json"]


@pytest.mark.parametrize("ratio", ["nan", "inf"])
def test_a_ratio_must_be_a_number(ratio):
    assert "not a ratio" in run("similar", "-", "--memory-difference-ratio", ratio, status=2).stderr
