"""The extension on its own. An m5.large has 6903Mi allocatable and 29 pods, and costs 0.096."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown import markdown

from skuref.base.core.errors import InputError
from skuref.publish.quoting import syntax
from skuref.publish.quoting.hosts import Page
from tests.support import records
from tests.support.browser import MARKUP
from tests.support.manifests import TYPE, dump, line, pool, workload

EXTENSIONS = ["fenced_code", "admonition", "tables"]


@pytest.fixture
def convert(small_sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def converted(text, **keys):
        configs = {"skuref.markdown": {"sources": small_sources, **keys}}
        extensions = ["skuref.markdown", *EXTENSIONS]
        return markdown(text, extensions=extensions, extension_configs=configs)

    return converted


def block(body):
    return f"```skuref\n{body}\n```\n"


def plain(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ("m5.large allocatable-memory", "6.74 GiB"),
        ("M5.LARGE pods>=29", "29"),
        ("m5.large price", "$0.0960 an hour ($70.08 a month)"),
        ("m5.large price region=sa-east-1", "$0.1530 an hour ($111.69 a month)"),
        ("m5.large spot-price", "unknown"),
        ("m5.large pods model=eks-auto", "27"),
        ("m5.large instance-hypervisor", "nitro"),
        ("m5.large gpu-name", "none"),
        ("Harvest_E8s_v3 cpu", "16"),
        ("Harvest_E8s_v3 cpu view=karpenter", "8"),
    ],
)
def test_a_figure(convert, asked, shown):
    assert plain(convert(f"It is `skuref: {asked}` now")) == f"It is {shown} now"


@pytest.mark.parametrize(
    "example",
    [
        "`` `skuref: nothing pods` ``",
        "````markdown\n```skuref\nshow: nothing\n```\n`skuref: nothing pods`\n````",
        "Text\n\n    ```skuref\n    show: nothing\n    ```\n    `skuref: nothing pods`",
        "`skuref:` and `skuref: {}` and `skuref list` and `<!-- skuref:overview -->`",
        "`skuRef: ABC123`, `sku_ref: x`, `SKUREF: m5.large pods` and `skuref::a b`",
        "```skuRef\nshow: table\n```",
        "<!-- skuref: TODO --> Keep this sentence.",
        "<!--\n```skuref\nshow: nothing\n```\n`skuref: nothing pods`\n-->\n\nProse",
        "Prose <!-- `skuref: nothing pods` --> and <code>`skuref: nothing pods`</code>",
        "<pre>\n```skuref\nshow: nothing\n```\n</pre>",
        "![`skuref: nothing pods`](a.png) and \\`skuref: nothing pods\\`",
        "> Text\n>\n>     ```skuref\n>     show: nothing\n>     ```",
        "~~~\n    ~~~\n```skuref\nshow: nothing\n```\n~~~",
    ],
)
def test_an_example_stays_as_it_is(convert, example):
    assert convert(example) == markdown(example, extensions=["fenced_code"])


@pytest.mark.parametrize("container", ["!!! note\n\n", "- item\n\n"])
def test_a_block_may_stand_in_a_container(convert, container):
    indented = re.sub(r"(?m)^(?=.)", "    ", block("show: type\ntype: m5.large"))
    assert re.search(
        r"(?s)(admonition|<li>).*6903Mi.*(</div>|</ul>)$", convert(container + indented)
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("`skuref: m5.lage pods`", "3: No type is named 'm5.lage'. Did you mean m5.large"),
        ("`skuref: m5.large pod`", "3: There is no column 'pod'. Did you mean pods"),
        ("`skuref: m5.large`", "3: name a column too"),
        ("`skuref: m5.large pods modle=aks`", "3: modle: unknown key. Did you mean model"),
        ("`skuref: m5.large pods model=aks`", "3: The model aks cannot launch m5.large"),
        ("`skuref: m5.large pods>29`", "3: pods>29 is false for 1 type: m5.large has 29"),
        ("`skuref: m5.large spot-price<1`", "m5.large has unknown"),
        ("<!-- skuref:overveiw -->", "3: there is no marker skuref:overveiw"),
        ("```skuref\nshow: table\n\nProse", "3: this block is never closed"),
        ("> ```skuref\n> show: table\n\nProse\n\n```", "3: this block is never closed"),
        (block(""), "a block needs keys"),
        (block("show: tabel"), "4: show: cannot be 'tabel'. Did you mean table"),
        (block("show: table\nwehre: [cpu=2]"), "5: wehre: unknown key. Did you mean where"),
        (block("show: table\nwhere:\n  - cpu=2\n  - memroy>1"), "7: There is no column 'memroy'"),
        (block("show: table\ntype: m5.large"), "5: type: cannot be used with `show: table`"),
        (block("show: table\nregion: us-east-9"), "5: No source lists the region"),
        (
            block("show: table\nwhere: cpu=999\nrequire: pods"),
            "6: pods is required, but the block shows no type",
        ),
        (block("show: type\ntype: m5.large\nrequire: [allocatable-memory>=7Gi]"), "has 6.74 GiB"),
        (block("show: chart\nx: arch"), "5: x: arch is not a number"),
        (block("show: pool\npool: apps"), "5: pool: there is no pool apps"),
        (block("show: changes"), "4: show: changes needs the key `history` or `baseline`"),
        (block("show: [table"), "not valid YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_has_its_line_and_its_near_miss(convert, text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        convert(f"# Title\n\n{text}")


def test_a_table_and_a_comparison(convert):
    table = "show: table\nwhere: [family=m5]\ncolumns: name, pods, price\nsort: price\nlimit: 2"
    assert plain(convert(block(table))).startswith(
        "Type Pods Price, an hour m5.large 29 $0.0960 $70.08 a month "
        "m5.xlarge 58 $0.1920 $140.16 a month Corrected. Computed for "
        "Karpenter 1.16"
    )
    both = "show: compare\ntypes: [m5.large, D4s_v5]\ncolumns: [pods]"
    assert plain(convert(block(both))).startswith("Type m5.large Standard_D4s_v5 Pods 29 250 ")
    assert "No type passes" in convert(block("show: table\nwhere: cpu=999"))


def test_a_chart_has_a_dot_for_each_type_and_needs_no_style(convert):
    page = convert(block("show: chart\nwhere: [family=m5, cpu<=8]\nx: cpu"))
    dots = re.findall(r'cx="([\d.]+)" cy="([\d.]+)"[^>]*>\s*<title>([^:]*)', page)
    assert [name for *_, name in dots] == ["m5.large", "m5.xlarge", "m5.2xlarge"]
    steps = [float(dots[n + 1][axis]) - float(dots[n][axis]) for axis in (0, 1) for n in (0, 1)]
    assert steps == pytest.approx([steps[0], steps[0], steps[2], steps[2]], abs=0.2)
    assert steps[0] > 0 > steps[2]
    assert not re.search(r"class=|<script|#[0-9a-f]{3}", page)


def test_a_pool_and_what_changed(convert, write):
    objects = pool(line(TYPE, "In", "m5.large"), name=MARKUP), workload("1", replicas=2)
    keys = {
        "manifests": write("cluster.yaml", dump(*objects)),
        "baseline": write("old.json", records.ec2_dump("m4.large")),
    }
    page = convert(
        block(f"show: pool\npool: '{MARKUP}'\nrequire: pods>=29") + block("show: changes"), **keys
    )
    assert "selects 1 AWS type. m5.large 2 pods on 2 nodes: at most $0.1920 an hour" in plain(page)
    assert "Can break a cluster Removed 1 type: m4.large" in plain(page)
    assert "<img" not in page


@pytest.mark.parametrize(
    "text",
    [
        "Before `skuref: m5.lage <pods>` after",
        "| a | b |\n|---|---|\n| `skuref: m5.lage pods` | after |",
        "<!-- skuref:overveiw --> Keep this sentence.",
        block("show: tabel\n# Why we show it") + "\nAfter",
        "```skuref\nshow: table\n\n# A heading\n\nThe rest of the page",
        "```skuref\nshow: table\n\nProse\n\n```yaml\na: b\n```\n\nAfter",
    ],
)
def test_a_fault_removes_nothing(convert, monkeypatch, text):
    faults = []
    monkeypatch.setattr(Page, "report", lambda page, error: faults.append(error))
    page, alerts = re.subn(r'(?s)<strong role="alert">.*?</strong>', "", convert(text))
    assert len(faults) == alerts == 1
    assert plain(page) == plain(markdown(text, extensions=EXTENSIONS))


def test_a_fence_that_is_never_closed_hides_no_block(convert):
    assert "6903Mi" in convert("~~~~\n\n" + block("show: type\ntype: m5.large"))


STARTS = ["", "", "    ", "> ", "- ", "# ", "| ", "!!! note ", "```", "~~~", "<!-- ", "<div>"]
WORDS = [
    *("", " ", "prose", "`", "``", "\\", " | ", "---", " -->", "</div>", "![a](b)", "skuRef"),
    *("`skuRef: ABC`", "`sku_ref: m5.large pods`", "`skurf: a b`", "`skuref list`", "skurefs"),
    *("<!-- skuref: TODO -->", "<!-- sku_ref:overview -->", "`a skuref: b c`"),
]
UNMARKED_LINES = st.builds(
    lambda start, words: start + "".join(words),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(WORDS), max_size=3),
)


@given(st.lists(UNMARKED_LINES, max_size=10), st.sampled_from(["extra", "pymdownx.extra"]))
def test_a_page_with_no_mark_converts_as_without_the_extension(lines, flavour):
    page, others = "\n".join(lines), [flavour, "admonition"]
    expected = markdown(page, extensions=others)
    assert markdown(page, extensions=["skuref.markdown", *others]) == expected


LINES = st.sampled_from(["```", "````", "```skuref", "~~~", "    ```", "- a", "", "`skuref: a b`"])


@given(st.lists(LINES, max_size=12))
def test_blocks_never_overlap_and_hold_no_figure(lines):
    parts = syntax.parts_of(lines)
    numbers = parts.prose + [number for fenced in parts.blocks for number in fenced.lines]
    assert len(numbers) == len(set(numbers))
    in_prose = [number for number in parts.prose if ":" in lines[number]]
    assert [number for number, _ in syntax.figures(lines)] == in_prose


@pytest.mark.parametrize(
    ("condition", "warning"),
    [
        ("arch=arm46", "no type has the arch arm46. Did you mean arm64"),
        ("family=m5,d3enn", "no type has the family d3enn. Did you mean d3en"),
        ("cloud!=azur", "no type has the cloud azur. Did you mean azure?"),
        ("launchable=ture", "no type has the launchable ture. Did you mean true?"),
    ],
)
def test_a_misspelt_value_is_warned_of_with_its_line(convert, caplog, condition, warning):
    convert(block(f"show: table\nwhere: ['{condition}']"))
    (message,) = caplog.messages
    assert message.startswith(f"<page>:3: in {condition}, {warning}")


@pytest.mark.parametrize(
    "conditions",
    ["cpu>9000", "cpu=7", "instance-cpu=7", "family=m5, arch=arm64", "family=x2gd", "cloud=gcp"],
)
def test_a_true_empty_result_is_not_warned_of(convert, caplog, conditions):
    assert "No type passes" in convert(block(f"show: table\nwhere: [{conditions}]"))
    assert caplog.messages == []


def test_a_value_of_another_models_label_is_not_warned_of(convert, caplog):
    where = "where: eks.amazonaws.com/instance-family=x2gd"
    assert "No type passes" in convert(block(f"show: table\nmodel: eks-auto\n{where}"))
    assert caplog.messages == []


def test_a_table_shows_the_month_beside_the_hour(convert):
    page = convert(block("show: table\nwhere: name=m5.large\ncolumns: [price, price-per-cpu]"))
    assert "m5.large $0.0960 $70.08 a month $0.0497 " in plain(page)  # 0.096 / 1.93
