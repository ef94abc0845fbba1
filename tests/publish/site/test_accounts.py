"""A pool's page and the page of changes say what `explain`, `plan` and `diff` say."""

import html
import re

import pytest

from tests.support import records
from tests.support.commands import ROOT, run, run_json
from tests.support.manifests import TYPE, ZONE, dump, line, node_class, pool, workload

SAMPLES = (
    "docs/examples/cluster.yaml",
    *(
        f"tests/faults/{name}/input.yaml"
        for name in ("cost-cron-job", "cost-saving-on-type-list", "report-zone-of-another-pool")
    ),
    "tests/faults/limits-reached",
    "tests/faults/blames-wrong-pool",
    "tests/faults/missing-node-class",
)
LARGE = line(TYPE, "In", "m5.large")


def plain(text):
    """Pages name a file without the folders above the manifests."""
    shortened = re.sub(rf"{re.escape(str(ROOT))}\S*/", "", html.unescape(text))
    return " ".join(shortened.split())


@pytest.fixture(scope="module")
def sources(tmp_path_factory, bundled):
    """The families that the samples name."""
    families = {"m5", "m6i", "r5", "c6a", "c6i", "i4g", "d3en", "is4gen"}
    names = [each.name for each in bundled.types if each.family in families]
    path = tmp_path_factory.mktemp("accounts") / "aws.json"
    return [records.write_json(path, records.ec2_dump(*names))]


@pytest.fixture
def built(tmp_path, monkeypatch, sources, cached_catalogs):
    """Builds a site, and gives a function from a page to its text."""
    monkeypatch.chdir(tmp_path)

    def build(*options, sources=sources):
        run("build", "--out=site", *options, sources=sources)
        return lambda page: plain(
            re.sub(r"<[^>]*>", " ", (tmp_path / f"site/{page}/index.html").read_text())
        )

    return build


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_pages_of_pools_give_the_commands_answers(built, sources, sample):
    path = str(ROOT / sample)
    text_of, options = built("--manifests", path), {"sources": sources, "status": None}
    index, explained = text_of("pools"), run_json("explain", path, **options)
    printed = run("explain", path, "--verbose", **options).stdout
    sentences = re.findall(r"(?m)^(?:Pool|Deployment|CronJob|StatefulSet|HPA) .*", printed)
    assert sentences
    for sentence in sentences:
        assert plain(sentence) in index
    for entry in explained["pools"]:
        page = text_of(f"pools/{entry['name']}")
        assert (
            re.findall(
                r" (\S+\.\S+) (?:corrected )?\S+ \S+ \d+(?= )", page.partition(" Types Type ")[2]
            )
            == entry["selected"]
        )
        for finding in explained["findings"]:
            if finding["pool"] and finding["level"] != "note":
                assert (plain(finding["message"]) in page) == (finding["pool"] == entry["name"])
    planned = run_json("plan", path, **options)
    assert plain(run("plan", path, **options).stdout.splitlines()[0]) in index
    pages = [text_of(f"pools/{entry['name']}") for entry in explained["pools"]]
    for waiting in planned["pending"]:
        assert (
            sum(plain(waiting["because"]) in page.partition("Nodes and cost")[2] for page in pages)
            == 1
        )
    for saving in planned["savings"]:
        for entry, page in zip(explained["pools"], pages, strict=True):
            assert (saving["description"] in page) == (entry["name"] in saving["pools"])


def test_a_rejected_pool_is_said_to_be_and_never_chosen(built, write, sources):
    rejected = pool(LARGE, name="heavy", outer={"weight": 1000})
    path = write("c.yaml", dump(rejected, pool(LARGE, name="sound"), node_class(), workload()))
    explained = run_json("explain", path, sources=sources, status=1)
    assert [entry["pool"] for entry in explained["workloads"] if entry["chosen"]] == ["sound"]
    assert [node["pool"] for node in run_json("plan", path, sources=sources)["nodes"]] == ["sound"]
    text_of = built("--manifests", path)
    assert re.search(
        r"Pool sound selects.*Pool heavy selects 1 AWS type\. An error makes it invalid",
        text_of("pools"),
    )
    assert "goes here" not in text_of("pools/heavy")


def test_an_undecided_workload_may_fit_and_a_missing_plan_has_a_reason(built, write):
    far = workload(nodeSelector={ZONE: "xx-far-1a"})
    assert "may fit on 1 type" in built("--manifests", write("a.yaml", dump(pool(LARGE), far)))(
        "pools/pool"
    )
    page = built("--manifests", write("b.yaml", dump(pool(LARGE))))("pools/pool")
    assert "There is no plan: the manifests hold no workload." in page


def test_pools_of_one_name_are_told_apart_by_their_paths(built, write, tmp_path):
    for folder in ("one", "two"):
        write(f"cluster/{folder}/pool.yaml", dump(pool(LARGE)))
    page = built("--manifests", str(tmp_path / "cluster"))("pools")
    assert re.search(r"\bone\b.*\btwo\b", page)


def test_the_page_of_changes_gives_diffs_answer_with_a_baseline_of_one_cloud(
    built, write, small_sources
):
    """With 2Gi reserved an m5.large leaves 5429Mi, and the larger type is gone."""
    old = write("old.json", records.ec2_dump("m5.large", "m5.xlarge"))
    new = write("new.json", records.ec2_dump("m5.large"))
    objects = (
        pool(),
        node_class(kubelet={"kubeReserved": {"memory": "2Gi"}}),
        workload("1", "6500Mi"),
    )
    path = write("c.yaml", dump(*objects))
    page = built("--manifests", path, "--baseline", old, sources=[new, small_sources[1]])("changes")
    printed = plain(run("diff", old, new, "--manifests", path).stdout)
    stranded = "Deployment app stops fitting on 1 type of pool pool (m5.xlarge); none remains."
    assert stranded in printed
    assert stranded in page
    assert "NodeClasses are not applied" not in page
