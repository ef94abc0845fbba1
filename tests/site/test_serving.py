"""Editing files under a running server."""

import time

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


def test_the_last_of_quick_edits_is_served_and_no_page_is_ever_missing(project, write):
    write("rules.yaml", RULE % "Edit 0")
    project({"rules": "rules.yaml"})
    with served("mkdocs", "--dirty") as eventually:
        for number in (1, 2, 3):
            write("rules.yaml", RULE % f"Edit {number}")
            for _ in range(15):
                assert eventually(PAGE, "Edit ", tries=1)
                time.sleep(0.05)
        assert eventually(PAGE, "Edit 3")


def test_an_error_in_a_template_or_a_key_is_shown_on_the_last_good_page(project, write):
    theme = {"name": "skuref", "custom_dir": "theme"}
    write("theme/skuref/parts/stats.html", "Good layout")
    project(theme=theme)
    with served("mkdocs") as eventually:
        write("theme/skuref/parts/stats.html", "{{ <b>missing }}")
        assert eventually(PAGE, "stats.html:1")
        write("theme/skuref/parts/stats.html", "{{ missing }}")
        assert eventually(PAGE, "&#x27;missing&#x27; is undefined")
        assert eventually(PAGE, "Good layout", tries=1)
        write("theme/skuref/parts/stats.html", "Mended layout")
        project({"soures": []}, theme=theme)
        assert eventually(PAGE, "Did you mean sources")
        project(theme=theme)
        assert eventually(PAGE, "Mended layout")
