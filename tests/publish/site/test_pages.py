"""What a built site says, read without a browser and so without JavaScript."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref.publish.site.urls import slugs
from tests.support.browser import MARKUP
from tests.support.commands import files_in


@pytest.mark.parametrize(
    ("path", "phrases"),
    [
        ("", ["What is corrected"]),
        ("sources/", ["moto", "undated", "prices.csv", "1 other region"]),
        ("aws/", ["d3en corrected"]),
        ("aws/family/d3en/", ["d3en.12xlarge"]),
        (
            "aws/c6gd.16xlarge/",
            [
                "131072 - 64 - 9826 - 8362 - 100 = 112720Mi",
                "Selected by: disks",
                "us-east-1",
                "c6gd.12xlarge",
            ],
        ),
        (
            "aws/d3en.xlarge/",
            [
                "27960 for Karpenter, absent corrected",
                "values: [d3en]",
                "karpenter-provider-aws#5468",
            ],
        ),
        (
            "aws/m5.large/",
            ["instance-hypervisor xen → nitro", "Real memory, estimated", "Nearest on Azure"],
        ),
        ("azure/Harvest_E8s_v3/", ["vCPUs 16 Karpenter says 8"]),
        ("azure/Harvest_E4s_v3/", ["kubernetes.azure.com/sku-cpu 4 12", "Real memory, measured"]),
        ("azure/Standard_B1s/", ["Karpenter does not launch this type", "cannot run pods"]),
        (
            "labels/",
            [
                "NotIn [metal] leaves 1 metal type",
                "Ignored by aws, gardener",
                "Also kubernetes.azure.com/sku-cpu",
                "MiB",
            ],
        ),
        ("corrections/", ["Eight H100s", "kind: NodeOverlay"]),
        ("pools/disks/", ["Hard disks labelled as NVMe", "Deployment app", "c6gd.medium"]),
        ("changes/", ["Removed 1 type: m4.large", "older.json", "Your manifests"]),
        ("pools/general/", ["Nodes to launch", " an hour, $", "maxPods 17"]),
        ("azure/Standard_ND96isr_H100_v5/", ["kind: NodeOverlay"]),
    ],
)
def test_a_page_says(full_site, path, phrases):
    markup = (full_site / path / "index.html").read_text()
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
    assert [phrase for phrase in [*phrases, "dates and licences"] if phrase not in text] == []


def test_a_findings_text_shows_code_as_code(full_site):
    assert "such as <code>${CPU}</code>." in (full_site / "codes/index.html").read_text()


def test_no_page_of_the_reference_tells_a_reader_to_run_a_command(full_site):
    pages = [*full_site.glob("a[wz]*/**/index.html"), full_site / "index.html"]
    pages += [full_site / name / "index.html" for name in ("labels", "sources")]
    assert len(pages) > 20
    command = re.compile("skuref (update|fetch|similar)")
    assert [page for page in pages if command.search(page.read_text())] == []


def test_no_node_name_address_secret_or_local_path_is_published(full_site, small_sources):
    private = ("aks-private", "10.20.30.40", "hunter2", str(full_site.parents[2]))
    assert not [
        name
        for name, data in files_in(full_site).items()
        if any(item.encode() in data for item in private)
    ]


def test_markup_in_a_name_or_rule_is_escaped_on_every_page(full_site):
    pages = [data.decode() for name, data in files_in(full_site).items() if name.endswith(".html")]
    assert sum(html.escape(MARKUP) in page for page in pages) > 5
    assert not any("<img" in page for page in pages)


def test_no_name_escapes_the_output_folder(full_site):
    assert not list(full_site.parents[2].rglob("escape"))
    assert "<h1>AWS</h1>" in (full_site / "aws/index.html").read_text()


@given(
    st.lists(
        st.text("aA./\\~ ", max_size=4) | st.sampled_from(["index", "CON", "a.md"]) | st.text()
    )
)
def test_slugs_are_safe_and_distinct_in_any_letter_case(names):
    found = slugs(names).values()
    assert len({item.lower() for item in found}) == len(set(names))
    assert all(re.fullmatch(r"[\w~]([\w.~-]*\w)?", item, re.ASCII) for item in found)
    assert not {"index", "CON", "a.md"} & set(found)


def test_figures_are_never_negative_nor_in_bytes(full_site):
    for name in ("Standard_B1s", "Standard_D4s_v5"):
        markup = (full_site / "azure" / name / "index.html").read_text()
        assert not re.findall(r"<(?:td|dd)>-[0-9]|[0-9]{10}", markup)


def test_types_that_are_compatible_for_one_node_group_share_an_architecture(full_site):
    markup = (full_site / "azure/Standard_D4s_v5/index.html").read_text()
    assert "Standard_D4ps_v5" not in markup.partition("Compatible for one node group")[2]
