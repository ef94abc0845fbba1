"""Which releases a project's `history` finds, in what order, and what a build says of the rest."""

import re
import shutil
from pathlib import Path

import feedparser
import pytest
import yaml

from skuref.publish.project.config import Config
from skuref.publish.project.project import Project
from tests.support.commands import git, run
from tests.support.records import ec2_dump

DOWNLOADS = "build/history/*.json"


@pytest.fixture
def configure(tmp_path, monkeypatch, write):
    """Writes a project of one type in the current folder."""
    write("project/aws.json", ec2_dump("m5.large"))
    write("project/docs/index.md", "# Home\n")
    monkeypatch.chdir(tmp_path / "project")

    def configured(history, path="", **config):
        keys = {"sources": "aws.json", "history": history, "path": path}
        usual = {"site_name": "Types", "theme": "skuref", "plugins": [{"skuref": keys}]}
        write("project/mkdocs.yml", yaml.safe_dump(usual | config))

    return configured


def commit(*tags):
    git("init")
    git("add", ".")
    git("commit", "--allow-empty", "--message=Change")
    for tag in tags:
        git("tag", tag)


def failure():
    return run("build", status=1).stderr


@pytest.mark.parametrize(
    "names",
    [
        "v1 v1.0.1 v1.2 1.3 v1.10-rc1 v1.10 v1.10.1 v2.0.0-rc.1 v2.0 v2.0-hotfix v10",
        # Semantic Versioning 2.0.0, section 11, but for its alpha.beta
        "1.0.0-alpha 1.0.0-alpha.1 1.0.0-beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0",
        "1.0a1 1.0b2 1.0rc1 1.0 1.0.post1 1.1.dev1 1.1",  # PEP 440
        "2025-12-31 2026-01 2026-01-05 2026-01-05-2 2026-01-05-10 2026-2-1 2026-10-01",
    ],
)
@pytest.mark.parametrize("entry", ["*:aws.json", "old/*.json", "old/*/types.json"])
def test_releases_go_by_their_versions(configure, write, names, entry):
    if ":" in entry:
        commit(*sorted(names.split()))
    else:
        for name in names.split():
            write(f"project/{entry.replace('*', name)}", {"schema": 1, "types": []})
    history = Project.of(Config(history=[entry], prices=["none"]), Path.cwd()).history
    assert [release.name for release in history.releases] == names.split()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("relaeses/*.json", "no file matches. Correct the entry"),
        ("docs/*.json", "no file matches. Correct the entry"),
        ("release-*:aws.json", "no tag matches. The tags are v1. Correct the entry"),
        ("v*:asw.json", "no tag that matches has asw.json. Correct the entry"),
    ],
)
def test_an_entry_that_matches_nothing_fails(configure, entry, cause):
    configure(entry)
    commit("v1")
    assert f"In history, {entry}: {cause}" in failure()


def test_tags_need_a_repository(configure):
    configure("v*:aws.json")
    assert "not in a git repository" in failure()


@pytest.mark.parametrize("entry", ["v*:aws.json", DOWNLOADS])
def test_a_shallow_clone_fails(configure, entry, tmp_path, monkeypatch):
    configure(entry, site_url="https://example.com")
    commit("v1")
    commit("v2")
    git("clone", "--depth=1", Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert "the clone is shallow, so it may lack releases. Run `git fetch --unshallow" in failure()
    git("fetch", "--unshallow", "--tags")
    run("build")


def test_a_project_with_no_release_yet_builds_without_a_word(configure, write, caplog):
    def builds(*history):
        configure(list(history), site_url="https://example.com")
        run("build")
        assert "In history" not in caplog.text
        shutil.rmtree("site")

    write("project/releases/.gitkeep", "")
    builds(DOWNLOADS, "releases/*.json")
    commit()
    builds(DOWNLOADS, "v*:aws.json")
    commit("v0.1")
    write("project/later.json", ec2_dump("m5.large"))
    commit()
    builds(DOWNLOADS, "v*:later.json")


def test_missing_downloads_fail_only_a_site_that_has_an_address(configure, write, caplog):
    write("project/.github/workflows/release.yml", "")
    commit("v1")
    configure(DOWNLOADS)
    run("build")
    assert "the site lacks v1" in caplog.text
    configure(DOWNLOADS, site_url="https://example.com")
    assert "the site lacks v1. For each tag, run `gh release download" in failure()


def test_a_release_whose_prices_were_not_compared_says_so(configure, write):
    write("project/rates.csv", "type,hourly\nm5.large,0.5\n")
    run("export", "-o", "old/1.json", "--source=aws.json", "--prices=rates.csv")
    for number in (2, 3):
        shutil.copy("aws.json", f"old/{number}.json")
    for number, prices in ((4, "none"), (5, "rates.csv"), (6, "rates.csv")):
        run("export", "-o", f"old/{number}.json", "--source=aws.json", "--prices", prices)
    configure("old/*.json")
    run("build")
    feed = feedparser.parse(Path("site/changes/feed.xml").read_bytes())
    assert [entry.title for entry in feed.entries[:-1]] == [
        "6: No changes.",
        *(f"{number}: No changes. Prices were not compared." for number in (5, 4, 3, 2)),
    ]
    assert "A snapshot has no prices" in Path("site/changes/3/index.html").read_text()
    assert "1970" not in Path("site/changes/index.html").read_text()  # The first is undated.
    assert 'id="history"' not in Path("site/aws/m5.large/index.html").read_text()


@pytest.mark.parametrize(("theme", "path"), [("skuref", ""), ("mkdocs", "ref")])
def test_pages_advertise_the_feed(configure, theme, path):
    def advertised(page):
        head = page.read_text().partition("</head>")[0]
        links = re.findall(r'rel="alternate"\s+type="application/atom\+xml"[^>]*href="(.*?)"', head)
        return [(page.parent / link).resolve() for link in links]

    pages = Path("site/index.html"), Path("site", path, "aws/m5.large/index.html")
    configure("aws.json", path, theme=theme)
    run("build")
    for page in pages:
        assert advertised(page) == [Path("site", path, "changes/feed.xml").resolve(strict=True)]
    configure([], path, theme=theme)
    run("build")
    assert not any(map(advertised, pages))
