"""The manual's examples, run as they are written.

In a `console` block, each line under a command must start a line of its output, in order. The
command must exit 1 if an error is shown, and otherwise 0. A block whose first line is a comment
that names a file is saved under that name first.
"""

import doctest
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from scripts import write_reference
from skuref.reference.clouds.azure import fetch as azure_fetch
from skuref.reference.clouds.gcp import fetch as gcp_fetch
from tests.support import records
from tests.support.commands import ROOT, files_in, mike, mkdocs, run, shell
from tests.support.feeds import Mirror
from tests.support.servers import (
    FakeArm,
    FakeEc2,
    FakeGce,
    FakePrices,
    StaticCredential,
    StaticGoogleCredentials,
)

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if re.search("```(console|pycon|yaml)", page.read_text())]


def blocks(page):
    found = re.findall(r"(?ms)^(```|~~~)(\w+)\n(.*?)^\1", page.read_text())
    return [(language, body) for _, language, body in found]


@pytest.fixture
def endpoints(page, tmp_path_factory, monkeypatch):
    authority = tmp_path_factory.mktemp("tls") / "authority.pem"
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority))
    monkeypatch.setattr(azure_fetch, "default_credential", lambda _: StaticCredential())
    monkeypatch.setattr(gcp_fetch, "default_credentials", StaticGoogleCredentials)
    types = [records.ec2("m5.large")]
    with (
        FakeEc2({"us-east-1": types, "eu-west-1": types}) as aws,
        FakeArm({"westus": [records.sku("Standard_D4s_v5")]}, authority) as azure,
        FakeGce({"us-central1": [records.machine_type()]}) as gcp,
        FakePrices(
            {"us-east-1": records.bulk_file({}), "eastus": [[records.retail_item()]]}
        ) as prices,
        Mirror() as mirror,
    ):
        monkeypatch.setenv("SKUREF_MIRROR", mirror.url)
        if "$ skuref update" in page.read_text():  # The other pages share their catalogs.
            monkeypatch.setenv("SKUREF_DATA_DIR", str(authority.parent / "data"))
        yield {"aws": aws.url, "azure": azure.url, "gcp": gcp.url, "prices": prices.url}


@pytest.fixture
def type_in(endpoints, monkeypatch):
    """Runs one command line, with stand-ins for kubectl and the clouds."""

    def command(line, status):
        piped, _, line = line.rpartition(" | ")
        program, *arguments = shlex.split(line)
        if program == "cd":
            return monkeypatch.chdir(*arguments)
        if program == "mkdocs":
            return mkdocs(*arguments)
        if program == "mike":
            keep_to_fetched_types(Path("mkdocs.yml"))
            return mike(*arguments)
        if program != "skuref":
            return shell(program, *arguments)
        if arguments[0] == "fetch":
            arguments += ["--endpoint-url", endpoints[arguments[1]]]  # a cloud, or "prices"
        return run(*arguments, status=status, stdin=piped and kubectl(piped)).stdout

    return command


def keep_to_fetched_types(config):
    """mike treats a few pages as it does thousands. The starter's own tests build them all."""
    config.write_text(re.sub(r'"updated:\w+", ', "", config.read_text()))


def kubectl(line):
    if line == "kubectl get nodes -o json":
        return json.dumps(yaml.safe_load(Path("nodes.yaml").read_text()))
    assert line.startswith("kubectl get nodepools")
    return Path("cluster.yaml").read_text()


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_give_what_they_show(page, type_in, tmp_path, monkeypatch):
    if page.parent == DOCS:  # A walkthrough starts in an empty folder.
        shutil.copytree(DOCS / "examples", tmp_path, dirs_exist_ok=True)
    elif page.parent == ROOT:
        shutil.copytree(DOCS / "examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    for language, text in blocks(page):
        if named := re.match(r"(?:#|<!--) ([\w./-]+\.\w+)(?: -->)?\n", text):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(text)
        if language in ("json", "yaml"):
            assert list(yaml.compose_all(text))
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example).failed
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", text)[1:]:
                line, *shown = step.replace("\\\n", "").splitlines()
                fails = any(start.startswith(("error:", "Fails:")) for start in shown)
                output = type_in(line, status=int(fails)) or ""
                printed = iter(output.splitlines())
                for start in filter(None, shown):
                    assert any(item.startswith(start) for item in printed), (line, start, output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in (item.lower().replace(" ", "-") for item in headings)


def test_the_reference_pages_are_those_of_the_code():
    catalog = write_reference.bundled_catalog()
    written = {name: write_reference.page(name, catalog) for name in write_reference.PAGES}
    assert files_in(DOCS / "reference") == written, "Run python scripts/write_reference.py."


def test_the_manual_builds_as_a_site_with_search(tmp_path):
    mkdocs("build", f"--config-file={ROOT / 'manual.yml'}", f"--site-dir={tmp_path}")
    searched = json.loads((tmp_path / "search/search_index.json").read_text())["docs"]
    assert "review/#what-the-verdict-means" in (entry["location"] for entry in searched)
    assert not re.search(r'(src|<link [^>]*href)="http', (tmp_path / "index.html").read_text())
