import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from skuref.cli import main
from skuref.reference.query.export import document
from tests.support.commands import CASES, ROOT, run, shell
from tests.support.manifests import dump, pool

COMMANDS = [
    [],
    *([name] for name in main.list_commands(click.Context(main))),
    ["fetch", "aws"],
    ["fetch", "azure"],
]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_help_has_an_example(command):
    assert " ".join(["skuref", *command]) in run(*command, "--help").stdout.partition("Example")[2]


def test_show_gives_the_subtraction_and_the_stock_remedy():
    assert "131072 - 64 - 9826 - 8362 - 100 = 112720Mi" in run("show", "C6GD.16xlarge").stdout
    assert "values: [d3, d3en]" in run("show", "d3en.xlarge").stdout


@pytest.mark.parametrize(
    ("typed", "meant"), [("m5.lrage", "m5.large"), ("d4s_v55", "Standard_D4s_v5")]
)
def test_a_near_miss_is_suggested(small_sources, typed, meant):
    assert f"Did you mean {meant}" in run("show", typed, sources=small_sources, status=2).stderr


def test_rules_lists_evidence_and_matches(small_sources):
    printed = run("rules", "--verbose", sources=small_sources).stdout
    assert "Matches 1 type: Harvest_E8s_v3" in printed
    assert "Evidence: https://github.com/Azure/AgentBaker/pull/8611" in printed


def test_show_imports_neither_mkdocs_nor_a_cloud_sdk():
    code = (
        "import sys, skuref.cli;"
        "skuref.cli.main(['show', 'm5.large'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    imported = set(shell(sys.executable, "-c", code).splitlines()[-1].split())
    assert "skuref.reference.catalog" in imported
    assert not imported & {"mkdocs", "jinja2", "boto3", "botocore", "azure"}


def test_a_review_runs_without_the_terraform_extra(write):
    cluster = (ROOT / "docs/examples/cluster.yaml").read_text()
    for side, size in (("old", 2), ("new", 3)):
        write(f"{side}/cluster.yaml", cluster)
        write(f"{side}/main.tf", f'resource "aws_eks_node_group" "a" {{ disk_size = {size}0 }}')
    old, new = (str(Path(write(f"{side}/README.md", "")).parent) for side in ("old", "new"))
    code = (
        "import sys;"
        "sys.modules.update(dict.fromkeys(['tfparse', 'tree_sitter', 'tree_sitter_hcl']));"
        "import skuref.cli;"
        "skuref.cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", code, "explain", new, "--base", old]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    assert "main.tf" in done.stdout


@pytest.mark.parametrize("command", [["export"], ["list", "--format=names"], ["--help"]])
def test_a_closed_pipe_ends_quietly(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["skuref", *command], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal_that_wants_it(environment, coloured):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = ["skuref", "similar", CASES / "groups-not-balanced/nodes.yaml"]
    subprocess.run(
        command, stdout=terminal, env=os.environ | {"TERM": "xterm"} | environment, check=True
    )
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    "command",
    [
        ["show", "m5.large"],
        ["list", "--where=family=t3"],
        ["rules"],
        ["explain", CASES / "hpa-1050-percent/input.yaml"],
        ["nodes", CASES / "describe-node-eight-pods/describe-node.txt"],
    ],
    ids=lambda command: command[0],
)
def test_a_narrow_terminal_is_respected(monkeypatch, small_sources, command):
    monkeypatch.setenv("COLUMNS", "40")
    assert 30 < max(map(len, run(*command, sources=small_sources).stdout.splitlines())) <= 40


def test_a_name_cannot_steer_the_terminal(write, small_sources):
    printed = run(
        "explain", write("pool.yaml", dump(pool(name="\x1b[2Jx"))), sources=small_sources
    ).stdout
    assert printed.startswith(r"Pool \x1b[2Jx selects")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("skuref ex", ["explain", "export"]), ("skuref show M5.la", ["m5.large"])],
)
def test_shell_completion(typed, offered):
    asking = {
        "_SKUREF_COMPLETE": "bash_complete",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    assert shell("skuref", env=os.environ | asking).split() == [f"plain,{item}" for item in offered]


@pytest.mark.parametrize(
    "name",
    ["m5.large", "c6gd.16xlarge", "d3.xlarge", "g6f.large", "d4s_v5", "E8-2s_v5", "Harvest_E2s_v3"],
)
def test_showing_one_type_gives_what_the_whole_catalog_has(name, bundled):
    assert run("show", name, "--format=json").stdout_bytes == document(type=bundled.find(name))


def test_two_types_stand_side_by_side():
    rows = [row.split() for row in run("show", "m5.large", "t3.large").stdout.splitlines()]
    assert ["m5.large", "t3.large"] in [row[-2:] for row in rows]
    assert ["29", "35"] in [row[-2:] for row in rows]  # AWS's published pod limits


def test_every_column_that_the_help_lists_can_be_shown(small_sources):
    listed = run("list", "--columns=help", sources=small_sources).stdout
    names = re.findall(r"(?m)^ {0,2}([a-z][\w./-]*) ", listed)
    assert {"price-per-gib", "allocatable-memory"} <= set(names)
    run("list", f"--columns={','.join(names)}", sources=small_sources)


def test_a_narrow_list_keeps_the_column_that_it_is_sorted_by(monkeypatch, small_sources):
    monkeypatch.setenv("COLUMNS", "70")
    header = run("list", "--sort=price", sources=small_sources).stdout.splitlines()[0]
    assert header.endswith("price (USD/h)")
