"""Editing files under a running server."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import urlopen

import pytest

from tests.support.manifests import dump, pool
from tests.support.records import ec2_dump

RULE = """rules:
  - {id: ours, cloud: aws, kind: caution, reason: %s, match: {family: m5},
     evidence: [{url: "https://example.com"}], stock: {advice: None.}}
"""
PAGE = "aws/m5.large/"


@contextmanager
def serving(program, *options):
    """Gives a function that says whether a page comes to hold some text."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def eventually(path, text):
        for _ in range(600):
            with suppress(OSError), urlopen(f"http://{address}/{path}", timeout=30) as reply:
                if text in reply.read().decode():
                    return True
            time.sleep(0.05)
        return False

    with subprocess.Popen([program, "serve", "--dev-addr", address, *options]) as process:
        try:
            assert eventually(PAGE, "livereload(")
            yield eventually
        finally:
            process.terminate()


@pytest.mark.parametrize("command", [["mkdocs"], ["skuref", "--set=aws.reserved-enis=1"]], ids=str)
def test_edits_to_rules_and_templates_are_followed(project, write, command):
    write("rules.yaml", RULE % "First thoughts")
    write("theme/skuref/parts/stats.html", "First layout")
    project({"rules": "rules.yaml"}, theme={"name": "skuref", "custom_dir": "theme"})
    with serving(*command) as eventually:
        write("rules.yaml", RULE % "Second thoughts")
        assert eventually(PAGE, "Second thoughts")
        assert eventually("search.json", "Second thoughts")
        write("theme/skuref/parts/stats.html", "Second layout")
        assert eventually(PAGE, "Second layout")


@pytest.mark.parametrize("theme", ["skuref", "material"])
def test_a_broken_rule_is_shown_until_it_is_mended(project, write, theme):
    write("rules.yaml", RULE % "First thoughts")
    project(theme=theme)
    with serving("skuref", "--rules=rules.yaml") as eventually:
        write("rules.yaml", (RULE % "Broken").replace("family", "famly"))
        assert eventually(PAGE, "Did you mean family")
        write("rules.yaml", RULE % "Mended")
        assert eventually(PAGE, "Mended")


def test_a_file_that_is_made_after_the_start_is_read(project, write):
    project({"sources": "*.json", "manifests": "cluster/*.yaml"})
    with serving("mkdocs") as eventually:
        write("more.json", ec2_dump("t3.nano"))
        assert eventually("aws/t3.nano/", "t3.nano")
        write("cluster/pool.yaml", dump(pool(name="late")))
        assert eventually("pools/late/", "Pool late selects")
