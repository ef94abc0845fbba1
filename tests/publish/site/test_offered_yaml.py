"""All the YAML that the site of the bundled data offers, given to `explain`."""

import html
import random
import re
from collections import defaultdict
from contextlib import chdir
from decimal import Decimal
from functools import cache
from itertools import groupby

import pytest
import yaml

import skuref
from skuref.cluster.explain.explanation import explain
from skuref.cluster.scheduling.type_providers import CatalogTypes
from skuref.reference.query import columns, conditions, requirements
from tests.support.browser import names, set_query, visit
from tests.support.commands import ROOT, run, run_json
from tests.support.filters import CONDITIONS
from tests.support.manifests import AWS, dump, line, load_cluster, node_class, pool, workload
from tests.support.records import ec2_dump
from tests.support.servers import StaticSite

_CARD = re.compile(r'(?s)<section class="sk-card.*?</section>')
_UNPAINTED = "[data-results], [data-chart], [data-copied] { content-visibility: hidden }"
"""Laying out thousands of rows and dots would take most of the time of a test that reads none."""
_COPY_EACH = """async () => {
  const found = [];
  for (const button of document.querySelectorAll("[data-node-pools] :enabled")) {
    button.click();
    found.push(document.querySelector("[data-copied] code").textContent);
  }
  return found;
}"""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The folder of this repository's own site, and what its strict build said."""
    folder = tmp_path_factory.mktemp("bundled")
    (folder / "overrides").mkdir()  # With this folder, the build checks every link.
    config = yaml.load((ROOT / "mkdocs.yml").read_text(), yaml.BaseLoader)
    changed = {
        "INHERIT": str(ROOT / "mkdocs.yml"),
        "docs_dir": str(ROOT / config["docs_dir"]),
        "theme": {"custom_dir": "overrides"},
    }
    (folder / "mkdocs.yml").write_text(yaml.safe_dump(changed))
    with chdir(folder):
        return folder / "site", run("build", "--out=site").stderr


@pytest.fixture(scope="session")
def site(built):
    return built[0]


@pytest.fixture(scope="session")
def url(site):
    with StaticSite(site, max_age=600) as server:
        yield server.url


@pytest.fixture(scope="module")
def blocks(site):
    """For each block, its rule and the types on whose pages it stands."""
    found = defaultdict(set)
    for path in site.rglob("*.html"):
        text = path.read_text()
        cards = [card for card in _CARD.findall(text) if "<pre" in card]
        not_offered = text.count("data-copied") + text.count("sk-example")
        assert len(cards) == text.count("<pre") - not_offered, path
        for card in cards:
            rule = re.search(r"(?:fix|caution|addition): ([\w-]+)\s*<", card)[1]
            block = html.unescape(re.search(r"(?s)<pre[^>]*><code>(.*?)</code>", card)[1])
            found[rule, block] |= {path.parent.name} - {"corrections"}
    return found


@pytest.fixture
def explained(bundled, providers, write):
    types = providers.setdefault(bundled, CatalogTypes(bundled))

    def evaluate(text):
        found = explain(load_cluster([write("offered.yaml", text)]), types)
        assert not [finding for finding in found.findings if finding.level == "error"], text
        return found

    return evaluate


def selected(explanation):
    return {name for t in explanation.pools for name in t.index.names(t.selected.possible)}


def _is_for_pods(block):
    return not block.startswith("requirements:") and "kind: NodeOverlay" not in block


def test_every_link_leads_somewhere(built):
    _, said = built
    assert "does not exist" not in said


def test_a_type_page_is_small(site, bundled):
    pages = (site / member.cloud / member.name / "index.html" for member in bundled.types)
    assert max(path.stat().st_size for path in pages) < 30_000


def test_a_rules_requirements_keep_in_or_out_just_the_types_that_it_names(
    blocks, bundled, explained
):
    tried = [(*key, pages) for key, pages in blocks.items() if key[1].startswith("requirements:")]
    assert len(tried) > 3
    for rule, block, pages in tried:
        report = bundled.rules[rule]
        cloud, types = report.rule.cloud, pages or set(report.fired)
        (line,) = yaml.safe_load(block)["requirements"]
        every = selected(explained(dump(pool(cloud=cloud))))
        expected = every - set(report.fired) if line["operator"] == "NotIn" else types
        assert selected(explained(dump(pool(line, cloud=cloud)))) == expected, block


def test_an_overlay_gives_its_types_the_resource_that_it_promises(blocks, bundled, write):
    tried = {key for key in blocks if "kind: NodeOverlay" in key[1]}
    assert len(tried) > 2
    for rule, block in tried:
        report, spec = bundled.rules[rule], yaml.safe_load(block)["spec"]
        types = report.fired or spec["requirements"][0]["values"]
        objects = dump(
            pool(cloud=report.rule.cloud), workload("1m", "1Mi", limits=spec["capacity"])
        )
        (entry,) = run_json("explain", write("a.yaml", f"{objects}---\n{block}"))["workloads"]
        assert {entry["types"][name]["replicas"] for name in types} == {1}, block


def test_a_selector_for_pods_picks_its_sizes_among_node_pools(blocks, bundled, write):
    """Karpenter launches none of these sizes, so their pages speak of AKS node pools."""
    tried = [
        (yaml.safe_load(block), pages or bundled.rules[rule].fired)
        for (rule, block), pages in blocks.items()
        if bundled.rules[rule].rule.cloud == "azure" and _is_for_pods(block)
    ]
    assert len(tried) > 190
    sizes = {"Standard_D4s_v5", *(name for _, own in tried for name in own)}
    pools = write("pools.json", [{"name": name, "vmSize": name} for name in sorted(sizes)])
    apps = (workload(name=f"app-{n}", **spec) for n, (spec, _) in enumerate(tried))
    entries = run_json("explain", pools, write("apps.yaml", dump(*apps)))["workloads"]
    fitting = {(e["name"], n) for e in entries for n, fit in e["types"].items() if fit["replicas"]}
    assert fitting == {(f"app-{n}", name) for n, (_, own) in enumerate(tried) for name in own}


def test_a_selector_for_pods_keeps_them_off_shared_cores_on_gke(blocks, bundled, write):
    ((rule, block),) = (
        (rule, block)
        for rule, block in blocks
        if bundled.rules[rule].rule.cloud != "azure" and _is_for_pods(block)
    )
    assert rule == "gcp-shared-core"
    sizes = ("e2-micro", "e2-small", "e2-medium")
    pools = write("pools.json", [{"name": name, "config": {"machineType": name}} for name in sizes])
    app = write("app.yaml", dump(workload("1m", "1Mi", **yaml.safe_load(block))))
    entries = run_json("explain", pools, app)["workloads"]
    assert [entry["pool"] for entry in entries if not entry["refused_because"]] == ["e2-medium"]


def test_200_filters_give_node_pools_that_select_the_launchable_rows(page, project, explained):
    site = project({"sources": [], "models": ["karpenter"], "pages": "none"})
    run("build")
    catalog = skuref.load_catalog(models=["karpenter"])
    chance = random.Random(1)
    views = {view: columns.rows(catalog, view) for view in ("corrected", "karpenter")}
    known = columns.columns([*views["corrected"], *views["karpenter"]], catalog)
    selected_by = cache(lambda text: selected(explained(text)))
    copied = 0
    with StaticSite(site) as server:
        visit(page, f"{server.url}/explore/")
        page.add_style_tag(content=_UNPAINTED)
        for _ in range(200):
            where, view = chance.sample(CONDITIONS, chance.randint(1, 3)), chance.choice([*views])
            set_query(page, [("view", view), *(("where", text) for text in where)])
            asked = [conditions.parse(text, known) for text in where]
            if "older" in (count := page.locator("[data-count]").inner_text()):
                asked = [condition for condition in asked if condition.column.id != "current"]
            rows = [row.type for row in conditions.matching(views[view], asked)]
            assert count.startswith(f"{len(rows):,} type"), where

            texts = page.evaluate(_COPY_EACH)
            chosen = {row.name for row in rows}
            printed = requirements.selectors(catalog, chosen, asked, labelled=True)
            by_cloud = groupby(printed, lambda selector: selector.model.cloud.id)
            assert texts == [requirements.as_node_pools([*pools]) for _, pools in by_cloud], where
            found = {name for text in texts for name in selected_by(text)}
            assert found == {row.name for row in rows if row.launchable is not False}, where
            copied += len(texts)
    assert copied > 150


def test_browser_and_terminal_set_a_rules_labels_alike(page, project, write):
    labels = {"a.io/cpus": {"fact": "vcpus"}, "karpenter.sh/tier": "fast", "a.io/odd": "a b"}
    rule = {"id": "ours", "cloud": "aws", "kind": "addition", "reason": "We select on it."}
    rule |= {"match": {"family": "m5"}, "labels": {"add": labels}, "stock": {"advice": "None."}}
    rule["evidence"] = [{"url": "https://example.com/1"}]
    rules = str(write("rules.yaml", dump({"rules": [rule]})))
    source = str(write("m5.json", ec2_dump("m5.large", "m5.xlarge", "c6gd.large")))
    site = project({"sources": [source], "rules": [rules], "pages": "none"})
    run("build")
    with StaticSite(site) as server:
        visit(page, f"{server.url}/explore/")
        for where in ([*labels], ["a.io/cpus=4"]):
            set_query(page, [("where", text) for text in where])
            options = (f"--rules={rules}", *(f"--where={text}" for text in where))
            printed = run("list", *options, "--format=nodepool", sources=[source]).stdout
            assert 'a.io/cpus: "4"' in printed
            assert page.evaluate(_COPY_EACH) == [printed]


@pytest.mark.parametrize("sort", ["name", "-memory", "-local-nvme", "size", "price-per-gib"])
def test_browser_and_terminal_sort_alike(page, url, sort):
    visit(page, f"{url}/explore/?where=cpu%3D96&sort={sort}")
    page.get_by_role("button", name="Show more").click()
    listed = run("list", "--where=cpu=96", f"--sort={sort}", "--format=names").stdout
    assert names(page).all_text_contents() == listed.split()


@pytest.fixture
def pool_page(write, tmp_path):
    def build(*objects):
        manifests = write("cluster.yaml", dump(*objects))
        run("build", f"--out={tmp_path / 'site'}", "--source=aws.json", f"--manifests={manifests}")
        return (tmp_path / "site/pools/pool/index.html").read_text()

    sizes = (f"m5.{size}" for size in ("large", "xlarge", "2xlarge", "4xlarge", "8xlarge"))
    write("aws.json", ec2_dump(*sizes, "c6gd.large", "d3en.xlarge"))
    with chdir(tmp_path):
        yield build


def test_a_saving_on_a_pools_page_costs_what_it_says(pool_page, write):
    others = [node_class(), workload("1", "1Gi", replicas=17)]
    text = pool_page(pool(line(AWS + "family", "In", "m5")), *others)
    before = Decimal(run_json("plan", "cluster.yaml", "--source=aws.json")["hourly"])
    savings = re.findall(r"(?s)<summary>([^<]*)</summary>.*?data-saving><code>(.*?)</code>", text)
    assert savings
    for promise, block in savings:
        edited = write("edited.yaml", dump(*yaml.safe_load_all(html.unescape(block)), *others))
        after = Decimal(run_json("plan", edited, "--source=aws.json")["hourly"])
        saved, old, new = (f"${hourly * 730:,.2f}" for hourly in (before - after, before, after))
        assert f"Save {saved} a month" in promise
        assert f"The cost falls from {old} to {new}," in promise


def test_a_fix_on_a_pools_page_clears_its_finding(pool_page, explained):
    disks = line(AWS + "local-nvme", "Gt", 0)
    text = pool_page(pool(disks), node_class())
    (block,) = re.findall(r'(?s)<pre tabindex="0"><code>(.*?)</code>', text)
    added = yaml.safe_load(html.unescape(block))["requirements"]
    found = selected(explained(dump(pool(disks, *added), node_class())))
    assert "c6gd.large" in found and "d3en.xlarge" not in found
