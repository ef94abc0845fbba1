"""One handbook under each program that builds it, and the pages that come with it."""

import html
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import records
from tests.support.commands import files_in, run, run_json, shell
from tests.support.manifests import TYPE, dump, line, pool
from tests.support.serving import served

PAGE = """---
title: Nodes
---

# Nodes

It takes `skuref: m5.large pods` pods.

```skuref
show: type
type: m5.xlarge
```
"""


@pytest.fixture
def handbook(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("aws.json", records.ec2_dump("m5.large", "m5.xlarge", "c5.large", "t3.nano"))
    write("docs/index.md", "# Home\n")
    write("docs/team/nodes.md", PAGE)

    def configure(*plugins, keys=(), **config):
        own = {"skuref": {"sources": "aws.json", "path": "types", **dict(keys)}}
        usual = {"site_name": "Handbook", "plugins": [*plugins, own], "theme": {"name": "skuref"}}
        write("mkdocs.yml", yaml.safe_dump(usual | config))
        return tmp_path / "site"

    return configure


@pytest.mark.parametrize("builder", ["skuref", "material", "techdocs", "zensical"])
def test_each_builder_shows_the_figures_of_show(handbook, program, builder):
    if builder == "zensical":
        site = handbook(theme={"name": "material"}, markdown_extensions=["skuref.markdown"])
        shell(program("zensical"), "build", "--strict")
    elif builder == "techdocs":
        site = handbook("techdocs-core", theme={"name": "material"})
        shell(program(os.environ.get("SKUREF_TECHDOCS", "techdocs")), "build", "--strict")
    else:
        site = handbook(theme={"name": builder})
        shell("mkdocs", "build", "--strict")
    page = (site / "team/nodes/index.html").read_text()
    small, large = (
        run_json("show", name)["type"]["corrected"]["allocatable"]
        for name in ("m5.large", "m5.xlarge")
    )
    assert re.search(rf"It takes <[^>]*>{small['pods']}</\w+> pods", page)
    assert f"<strong>{large['memory']}</strong>" in page
    assert ('href="../../types/aws/m5.large/"' in page) == (builder != "zensical")


def test_new_data_fails_a_strict_build_with_the_file_and_the_line(handbook, write):
    write("docs/team/nodes.md", PAGE.replace("large pods`", "large pods>=29`"))
    handbook(keys={"settings": {"aws.reserved-enis": 1}})
    said = run("build", status=None)
    assert said.exit_code != 0
    assert "team/nodes.md:7: pods>=29 is false for 1 type: m5.large has 20." in said.stderr


def test_under_serve_an_edit_of_a_rule_changes_the_figure(handbook, write):
    rule = {
        "id": "ours",
        "cloud": "aws",
        "kind": "fix",
        "reason": "Ours.",
        "match": {"name": "m5.large"},
        "expect": {"vcpus": 2},
    }
    rule |= {"evidence": [{"url": "https://example.com"}], "stock": {"advice": "None."}}
    write("docs/index.md", "It has `skuref: m5.large cpu` vCPUs.")
    write("rules.yaml", yaml.safe_dump({"rules": [rule | {"set": {"vcpus": 6}}]}))
    handbook(keys={"rules": "rules.yaml", "path": ""})
    with served("mkdocs") as eventually:
        assert eventually("", ">6</a> vCPUs")
        write("rules.yaml", yaml.safe_dump({"rules": [rule | {"set": {"vcpus": 12}}]}))
        assert eventually("", ">12</a> vCPUs")


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"pages": "used", "manifests": "pool.yaml"}, {"m5.large", "m5.xlarge", "c5.large"}),
        ({"where": ["cpu=2", "!burstable"]}, {"m5.large", "c5.large"}),
        ({"pages": "none", "manifests": "pool.yaml"}, set()),
    ],
    ids=["used", "where", "none"],
)
def test_only_some_types_get_pages_and_no_link_breaks(handbook, write, keys, names):
    write("pool.yaml", dump(pool(line(TYPE, "In", "c5.large"))))
    write("overrides/.keep", "")  # With a folder of templates, the build checks every link.
    site = handbook(keys=keys, theme={"name": "skuref", "custom_dir": "overrides"})
    run("build")
    assert {path.name for path in site.glob("types/aws/*.*") if path.is_dir()} == names
    assert '"t3.nano","compare/?type=t3.nano"' in (site / "types/search.json").read_text()


def test_the_markdown_tree_builds_under_zensical_with_no_broken_link(handbook, program, write):
    odd = records.ec2("t3.large", InstanceType="t3.<b>[x](y)|{{z}}")
    write("aws.json", records.ec2_dump("m5.large", "d3en.xlarge", odd))
    site = handbook(docs_dir="tree", plugins=[], theme={"name": "material"})
    run("export", "--format=markdown", "-o", "tree", "--source=aws.json")
    shell(program("zensical"), "build", "--strict")
    pages = list(site.glob("**/index.html"))
    assert len(pages) == 8
    for page in pages:
        article = page.read_text().partition("<article")[2].partition("</article>")[0]
        assert "<b>" not in article
        for link in re.findall(r'href="(?!http|#)([^"#]*)', article):
            assert (page.parent / html.unescape(link) / "index.html").is_file(), (page, link)
    assert "<td>6903Mi</td>" in (site / "aws/m5.large/index.html").read_text()


def test_one_price_changes_only_the_lines_that_show_it(handbook, write):
    def tree(price):
        write("rates.csv", f"type,hourly\nm5.large,{price}\nm5.xlarge,0.3\n")
        run("export", "--format=markdown", "-o", "tree", "--source=aws.json", "--prices=rates.csv")
        return {
            (str(name), text)
            for name, data in files_in(Path("tree")).items()
            for text in data.splitlines()
            if str(name) != ".skuref-tree"
        }

    before, after = tree("0.111"), tree("0.222")
    assert sorted(name for name, _ in after - before) == ["aws/family/m5.md", "aws/m5.large.md"]
    assert all(b"0.222" in text for _, text in after - before)


def test_the_tree_replaces_no_file_of_the_users(handbook):
    said = run("export", "--format=markdown", "-o", "docs", status=2).stderr
    assert "holds files that skuref did not put there" in said
    assert "Name its folder" in run("export", "--format=markdown", status=2).stderr


def test_a_misspelt_value_in_the_plugins_where_fails_a_strict_build(handbook):
    handbook(keys={"where": ["arch=amd46"]})
    said = run("build", status=1).stderr
    assert "key `where`: in arch=amd46, no type has the arch amd46. Did you mean amd64" in said


@pytest.mark.parametrize(
    ("slip", "key", "message"),
    [
        ("m5.large podz", "sources", "team/nodes.md:7: There is no column 'podz'. Did you mean"),
        ("m5.large pods", "sourcez", "has no key sourcez. Did you mean sources"),
    ],
)
def test_under_zensical_a_slip_gives_one_message(handbook, program, write, slip, key, message):
    write("docs/team/nodes.md", PAGE.replace("m5.large pods", slip))
    table = f'[project.markdown_extensions."skuref.markdown"]\n{key} = ["aws.json"]\n'
    write("zensical.toml", f'[project]\nsite_name = "Handbook"\n{table}')
    done = subprocess.run([program("zensical"), "build"], text=True, capture_output=True)
    said = done.stdout + done.stderr
    assert done.returncode == 1
    assert said.count(message) == 1
    assert "Traceback" not in said
