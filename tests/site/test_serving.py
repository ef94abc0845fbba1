"""Editing files under a running server."""

import pytest

from tests.support.manifests import dump, pool
from tests.support.records import ec2_dump
from tests.support.serving import PAGE, RULE, served


@pytest.mark.parametrize("command", [["mkdocs"], ["skuref", "--set=aws.reserved-enis=1"]], ids=str)
def test_edits_to_rules_and_templates_are_followed(project, write, command):
    write("rules.yaml", RULE % "First thoughts")
    write("theme/skuref/parts/stats.html", "First layout")
    project({"rules": "rules.yaml"}, theme={"name": "skuref", "custom_dir": "theme"})
    with served(*command) as eventually:
        write("rules.yaml", RULE % "Second thoughts")
        assert eventually(PAGE, "Second thoughts")
        assert eventually("search.json", "Second thoughts")
        write("theme/skuref/parts/stats.html", "Second layout")
        assert eventually(PAGE, "Second layout")


@pytest.mark.parametrize("theme", ["skuref", "material"])
def test_a_broken_rule_is_shown_until_it_is_mended(project, write, theme):
    write("rules.yaml", RULE % "First thoughts")
    project(theme=theme)
    with served("skuref", "--rules=rules.yaml") as eventually:
        write("rules.yaml", (RULE % "Broken").replace("family", "famly"))
        assert eventually(PAGE, "Did you mean family")
        write("rules.yaml", RULE % "Mended")
        assert eventually(PAGE, "Mended")


def test_a_file_that_is_made_after_the_start_is_read(project, write):
    project({"sources": "*.json", "manifests": "cluster/*.yaml"})
    with served("mkdocs") as eventually:
        write("more.json", ec2_dump("t3.nano"))
        assert eventually("aws/t3.nano/", "t3.nano")
        write("cluster/pool.yaml", dump(pool(name="late")))
        assert eventually("pools/late/", "Pool late selects")
