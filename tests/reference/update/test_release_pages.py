"""pod-eni and the bandwidth label come from Karpenter's page for each release."""

import pytest

from skuref import load_catalog
from skuref.reference.sources.reading import read_source
from tests.support.commands import files_in, run, run_json
from tests.support.servers import Reply

BANDWIDTH = "karpenter.k8s.aws/instance-network-bandwidth"
POD_ENI = "vpc.amazonaws.com/pod-eni"
POOL = f"""
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{name: net}}
spec:
  template:
    spec:
      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}
      requirements:
        - {{key: karpenter.k8s.aws/instance-family, operator: In, values: [m9g]}}
        - {{key: {BANDWIDTH}, operator: Gt, values: ["1000"]}}
"""


def page(name="m5.large", bandwidth=751, pod_enis=9):
    labels = f"#### Labels\n|{BANDWIDTH}|{bandwidth}|\n"
    return f"### `{name}`\n{labels}#### Resources\n|cpu|1930m|\n|{POD_ENI}|{pod_enis}|\n"


def figures(name, model, sources=("updated:aws",), **inputs):
    found = load_catalog(sources, models=[model], **inputs).find(name)
    pod_enis = "unknown" if POD_ENI in found.unknown else found.corrected.capacity.get(POD_ENI, 0)
    mark = " (assumed)" if BANDWIDTH in found.assumed else ""
    return "".join(found.corrected.labels.get(BANDWIDTH, ())) + mark, str(pod_enis)


@pytest.fixture
def updated(only, update, mirror):
    only("pages")
    mirror.karpenter_pages = {"1.14": page(), "1.16": page(bandwidth=752, pod_enis=10)}
    return update("--cloud=aws")


def test_a_page_holds_only_for_its_release(updated):
    assert figures("m5.large", "karpenter-1.14") == ("751", "9")
    assert figures("m5.large", "karpenter") == ("752", "10")
    assert figures("m5.large", "karpenter-1.15") == ("750 (assumed)", "unknown")
    assert figures("m5.large", "eks-managed")[1] == "unknown"
    assert figures("m5.large", "karpenter", ["bundled:aws"]) == ("750 (assumed)", "unknown")


def test_a_type_that_is_newer_than_the_page_has_neither_figure(updated):
    assert figures("m8g.large", "karpenter-1.14") == ("", "0")


def test_a_page_says_nothing_of_a_type_outside_its_regions(updated):
    assert figures("trn2.3xlarge", "karpenter-1.14")[1] == "unknown"


def test_the_users_page_and_rules_outrank_a_stored_page(updated, write):
    own = write("page.md", page(bandwidth=5, pod_enis=6))
    assert figures("m5.large", "karpenter", ["updated:aws", own]) == ("5", "6")
    rule = {
        "id": "ours",
        "cloud": "aws",
        "kind": "fix",
        "title": "Fewer branch interfaces",
        "reason": "We measured it.",
        "match": {"name": "m5.large"},
        "expect": {"pod_enis": 10},
        "set": {"pod_enis": 3},
        "evidence": [{"url": "https://example.com", "note": "Ours"}],
        "stock": {"advice": "None."},
    }
    rules = write("rules.yaml", {"schema": 1, "rules": [rule]})
    assert figures("m5.large", "karpenter", rules=[rules]) == ("752", "3")


def test_the_page_in_use_is_credited(updated):
    names = [source.name for source in load_catalog(["updated:aws"]).sources]
    assert names == ["bundled:aws", "updated:karpenter-1.16"]


def test_a_page_that_is_gone_is_no_failure_and_stays_in_use(updated, update, mirror):
    mirror.karpenter_pages = {}
    assert "Note: Karpenter's pages" in update("--cloud=aws").stderr
    assert figures("m5.large", "karpenter-1.14") == ("751", "9")


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(503), "answered 503"),
        ("<html>Sign in</html>", "it lists no types"),
        (page()[:80], "cut short"),
        (page(bandwidth="fast"), "m5.large cannot be read"),
        (page("c5.large"), "lacks 1 of the 1 earlier types"),
    ],
)
def test_a_bad_page_loses_nothing(reply, problem, updated, update, mirror, data):
    before = files_in(data)
    mirror.karpenter_pages["1.14"] = reply
    said = update("--cloud=aws", status=1).stderr
    assert "Release 1.14" in said
    assert problem in said
    assert files_in(data) == before


def test_a_damaged_page_is_named_and_mended(updated, update, data):
    (data / "updated/aws/pages/karpenter-1.16.json").write_text("{")
    assert "Run `skuref update` to replace it." in run("show", "m5.large", status=2).stderr
    update("--cloud=aws")
    assert figures("m5.large", "karpenter") == ("752", "10")


def test_with_no_page_a_family_that_is_newer_than_the_release_has_no_label(data, write):
    pool = write("pool.yaml", POOL)
    before = run_json("explain", pool, "--model=karpenter-1.13", status=1)
    (error,) = (finding for finding in before["findings"] if finding["level"] == "error")
    assert before["pools"][0]["selected"] == []
    assert error["message"].endswith(
        f"Karpenter 1.13 takes {BANDWIDTH} from a table of its own, which lacks m9g. "
        "Upgrade to 1.14 or later, or select those types by another label."
    )
    after = run_json("explain", pool, "--model=karpenter-1.14")
    assert "m9g.4xlarge" in after["pools"][0]["selected"]


@pytest.mark.parametrize("release", ["1.0", "1.13", "1.14"])
def test_the_recorded_pages_give_their_figures(release, reference, only, update, mirror):
    only("pages")
    path = reference / f"aws/karpenter-v{release}.md"
    mirror.karpenter_pages[release] = path.read_text()
    update("--cloud=aws")
    catalog = load_catalog(["updated:aws"], models=[f"karpenter-{release}"])
    published = {
        name: view for name, view in read_source(str(path)).views.items() if name in catalog
    }
    assert len(published) > 700
    for name, view in published.items():
        ours = catalog.find(name).karpenter
        assert ours.labels.get(BANDWIDTH) == view.labels.get(BANDWIDTH), name
        assert ours.allocatable.get(POD_ENI) == view.allocatable.get(POD_ENI), name
