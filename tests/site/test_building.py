import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support.commands import ROOT, files_in, run, shell
from tests.support.manifests import dump, node_class
from tests.support.records import ec2_dump, small_aws

RULE = """rules:
  - {id: ours, cloud: aws, kind: caution, reason: %s, match: {family: m5},
     evidence: [{url: "https://example.com"}], stock: {advice: None.}}
"""


def test_the_checkout_builds_strictly_with_a_small_page_per_type(tmp_path, bundled):
    shell("mkdocs", "build", "--strict", "--site-dir", tmp_path, cwd=ROOT)
    sizes = [
        (tmp_path / member.cloud / member.name / "index.html").stat().st_size
        for member in bundled.types
    ]
    assert max(sizes) < 30_000


def test_an_empty_folder_builds_the_same_bytes_as_export_and_as_itself(tmp_path, small_sources):
    sources = [f"--source={item}" for item in small_sources]
    for folder, now in (("one", "1700000000"), ("two", "1800000000")):
        (tmp_path / folder).mkdir()
        on_another_day = os.environ | {"SOURCE_DATE_EPOCH": now}
        shell("skuref", "build", *sources, cwd=tmp_path / folder, env=on_another_day)
    site = files_in(tmp_path / "one/build/site")
    assert site == files_in(tmp_path / "two/build/site")
    assert site["types.json"] == run("export", *sources).stdout_bytes
    assert site["types.csv"] == run("export", "--format=csv", *sources).stdout_bytes


@pytest.mark.parametrize(
    ("name", "content", "status", "message"),
    [
        ("aws.json", "{", 2, "aws.json:1: not valid JSON"),
        ("docs/index.md", "[a](missing.md)", 1, "missing.md"),
        ("theme/skuref/family.html", "{% if %}", 2, "family.html:1: "),
        ("theme/skuref/family.html", "\n{{ nothing }}", 2, "family.html:2: "),
        ("theme/skuref/family.html", '<a href="../gone/">', 1, "../gone/, which does not exist"),
    ],
)
def test_a_failed_build_leaves_the_previous_site(project, write, name, content, status, message):
    Path("theme").mkdir()
    out = project(theme={"name": "skuref", "custom_dir": "theme"})
    run("build")
    before = files_in(out)
    write(name, content)
    assert message in run("build", status=status).stderr
    assert files_in(out) == before


def test_a_rebuild_drops_old_pages_and_keeps_hidden_files(project, write):
    out = project()
    run("build")
    write("out/.git", "a worktree")
    write("aws.json", ec2_dump("m5.large"))
    run("build")
    assert not (out / "aws/d3en.xlarge").exists()
    assert (out / ".git").exists()


def test_a_folder_that_skuref_did_not_make_is_not_emptied(project, write):
    project()
    thesis = Path(write("papers/thesis.txt", "years of work"))
    assert "Choose another --out" in run("build", "--out=papers", status=2).stderr
    assert list(thesis.parent.iterdir()) == [thesis]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": ["a.yaml"]}, "Did you mean rules"),
        ({"settings": {"azure": {"network": "overlai"}}}, "Did you mean overlay"),
        ({"settings": {"regoin": "a"}}, "Did you mean region"),
        ({"path": "../up"}, "a folder inside the site"),
    ],
)
def test_a_bad_plugin_key_is_an_error_with_a_suggestion(project, options, message):
    project(options)
    assert message in run("build", status=2).stderr


def test_a_bad_record_is_a_warning_and_the_rest_are_built(project, write):
    out = project()
    write("aws.json", ec2_dump("m5.large", {"InstanceType": "m5.broken"}))
    assert "m5.broken" in shell("mkdocs", "build", "--strict", stderr=subprocess.STDOUT)
    assert (out / "aws/m5.large/index.html").exists()


def test_pages_say_their_configuration_and_whether_data_is_partial(project, write):
    write("class.yaml", dump(node_class(kubelet={"maxPods": 77})))
    out = project({"node_classes": "class.yaml"})
    write("aws.json", small_aws() | {"failed_regions": ["eu-south-2"]})
    run("build")
    text = (out / "aws/m5.large/index.html").read_text()
    assert all(
        item in text
        for item in ("EC2NodeClass default", "<dd>77</dd>", "eu-south-2 could not be fetched")
    )


def test_pages_say_that_they_are_limited_to_a_region(project, write):
    out = project({"settings": {"region": "il-central-1"}})
    write("aws.json", small_aws())
    run("build")
    assert "Only the types offered in il-central-1" in (out / "aws/index.html").read_text()


def test_a_template_can_be_overridden(project, write):
    write("theme/skuref/parts/stats.html", "<p>Our own {{ stats[0].value }}</p>")
    write("theme/main.html", "<body>Our frame {{ page.content if page }}")
    out = project(theme={"name": "skuref", "custom_dir": "theme"})
    run("build")
    text = (out / "aws/m5.large/index.html").read_text()
    assert "Our frame" in text
    assert "Our own 2" in text


def test_a_users_page_is_never_replaced(project, write):
    project()
    write("docs/labels.md", "# Ours")
    assert "Set the plugin's `path`" in run("build", status=1).stderr


@pytest.mark.parametrize(
    ("builder", "theme"), [("mkdocs", "readthedocs"), ("properdocs", "skuref")]
)
def test_other_themes_and_properdocs(project, builder, theme):
    out = project({"path": "types"}, theme=theme)
    shell(builder, "build", "--strict", "--config-file=mkdocs.yml")
    assert "= 6903Mi" in (out / "types/aws/m5.large/index.html").read_text()


def eventually(url, text):
    for _ in range(600):
        with suppress(OSError), urlopen(url) as reply:
            if text in reply.read().decode():
                return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("server", ["mkdocs", "skuref"])
def test_serving_follows_edits_to_rules_and_templates(project, write, server):
    write("rules.yaml", RULE % "First thoughts")
    write("theme/skuref/parts/stats.html", "First layout")
    project({"rules": "rules.yaml"}, theme={"name": "skuref", "custom_dir": "theme"})
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    url = f"http://{address}/aws/m5.large/"
    with subprocess.Popen([server, "serve", "--dev-addr", address]) as process:
        try:
            assert eventually(url, "livereload(")
            write("rules.yaml", RULE % "Second thoughts")
            assert eventually(url, "Second thoughts")
            write("theme/skuref/parts/stats.html", "Second layout")
            assert eventually(url, "Second layout")
        finally:
            process.terminate()
