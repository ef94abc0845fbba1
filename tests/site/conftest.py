import json
from contextlib import chdir

import pytest
import yaml

from tests.support import browser, records
from tests.support.browser import MARKUP
from tests.support.commands import run
from tests.support.manifests import AWS, TYPE, dump, hpa, line, node, node_class, pool, workload
from tests.support.servers import StaticSite

HOSTILE_RULE = {
    "id": "markup",
    "cloud": "aws",
    "kind": "addition",
    "title": MARKUP,
    "reason": f"</p></script>{MARKUP}",
    "match": {"family": "t3"},
    "labels": {"add": {"example.com/note": MARKUP}},
    "evidence": [{"url": "https://example.com/'onclick='x", "note": MARKUP}],
    "stock": {"advice": MARKUP},
}


@pytest.fixture(scope="session")
def full_site(tmp_path_factory, small_sources):
    """A site with every kind of page, built for the sub-path /reference/."""
    folder = tmp_path_factory.mktemp("project")
    names = (f"t3.{MARKUP}", "t3./../../../escape", "index", "T3.aux")
    odd = records.ec2_dump(*(records.ec2("t3.large", InstanceType=name) for name in names))
    app = workload()
    app["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "A", "value": "hunter2"}]
    pools = (
        pool(line(AWS + "local-nvme", "Gt", 0), name="disks"),
        pool(line(TYPE, "In", "m5.large"), name=MARKUP),
    )
    older = records.ec2_dump("m4.large", records.ec2("m5.large", Hypervisor="xen"))
    files = {
        "odd.json": json.dumps(odd),
        "older.json": json.dumps(older),
        "rules.yaml": yaml.safe_dump({"rules": [HOSTILE_RULE]}),
        "cluster.yaml": dump(*pools, node_class(userData="hunter2"), app, hpa(150)),
        "nodes.yaml": dump(node("Harvest_E4s_v3", 12, "31Gi", name="aks-private-0")),
        "docs/index.md": "# Home\n\n<!-- skuref:overview -->\n",
    }
    options = {
        "sources": [*small_sources, "odd.json"],
        "rules": "rules.yaml",
        "manifests": "cluster.yaml",
        "nodes": "nodes.yaml",
        "baseline": "older.json",
    }
    config = {
        "site_name": "Types",
        "site_url": "https://example.com/reference/",
        "theme": "skuref",
        "plugins": [{"skuref": options}],
    }
    (folder / "docs").mkdir()
    for name, text in (files | {"mkdocs.yml": yaml.safe_dump(config)}).items():
        (folder / name).write_text(text)
    with chdir(folder):
        run("build", "--out", "public/reference")
    return folder / "public/reference"


@pytest.fixture(scope="session")
def site_url(full_site):
    with StaticSite(full_site.parent, not_found=full_site / "404.html") as server:
        yield f"{server.url}/reference/"


@pytest.fixture(scope="session")
def chromium(program):
    with browser.chromium(program(*browser.NAMES)) as launched:
        yield launched


@pytest.fixture
def page(chromium):
    """Fails its test on a console error, a dialog or a request that leaves the origin."""
    context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.set_default_timeout(15_000)
    page.problems = problems = []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a dialog"), dialog.dismiss()))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or problems.append(sent.url))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def project(tmp_path, monkeypatch, write):
    """Writes a mkdocs.yml for two types in the current folder."""
    monkeypatch.chdir(tmp_path)

    def configure(options=None, **config):
        write("aws.json", records.ec2_dump("m5.large", "d3en.xlarge"))
        write("docs/index.md", "# Home\n")
        plugin = {"skuref": {"sources": ["aws.json"], **(options or {})}}
        usual = {
            "site_name": "Types",
            "theme": "skuref",
            "site_dir": "out",
            "plugins": ["search", plugin],
        }
        write("mkdocs.yml", yaml.safe_dump(usual | config))
        return tmp_path / "out"

    return configure
