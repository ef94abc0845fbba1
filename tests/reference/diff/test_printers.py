from json import dumps

import markdown
import pytest

from tests.support.commands import git, run
from tests.support.records import ec2, ec2_dump

G6F = ("g6f.large", "g6f.xlarge", "g6f.2xlarge", "g6f.4xlarge")
BASE = ec2_dump("m5.large", "t3.nano", *G6F)
GROWN = ec2_dump("m5.large", "m5.xlarge", "t3.nano", *G6F)


@pytest.fixture
def diff(write):
    return lambda old, new, *options, **more: run(
        "diff", write("old.json", old), write("new.json", new), *options, **more
    )


@pytest.mark.parametrize(
    ("old", "new", "statuses"),
    [(BASE, BASE, (0, 0, 0)), (BASE, GROWN, (0, 1, 0)), (GROWN, BASE, (0, 1, 1))],
)
def test_exit_status(diff, old, new, statuses):
    flags = ([], ["--exit-code"], ["--fail-on=breaking"])
    assert tuple(diff(old, new, *item, status=None).exit_code for item in flags) == statuses


def test_what_breaks_comes_first_and_a_family_is_one_line(diff):
    new = ec2_dump("m5.large", "m5.xlarge", *(ec2(name, Hypervisor="xen") for name in G6F))
    assert diff(BASE, new).stdout.splitlines()[2:] == [
        "Can break a cluster",
        "  Removed 1 type: t3.nano",
        "  instance-hypervisor nitro → xen: 4 types (the g6f family)",
        "",
        "Added",
        "  Added 1 type: m5.xlarge",
    ]


def test_a_key_filled_in_everywhere_is_one_line(diff):
    page = run("export", "--format=karpenter", "--source=-", stdin=dumps(BASE)).stdout
    older = "".join(text for text in page.splitlines(True) if "instance-hypervisor" not in text)
    assert diff(older, page, "--fail-on=breaking").stdout.splitlines()[2:] == [
        "New values",
        "  new label instance-hypervisor = nitro: all 6 types",
    ]


def test_a_name_stays_text_in_markdown_and_annotations(diff):
    name = "<b>*x*|[a](//e)@team%0A.large"
    hostile = ec2_dump(*BASE["InstanceTypes"], ec2("m5.large", InstanceType=name))
    html = markdown.markdown(diff(hostile, BASE, "--format=markdown").stdout.replace("\\<", "&lt;"))
    assert not any(markup in html for markup in ("<b>", "<em>", "<a", "@team"))
    assert diff(hostile, BASE, "--format=github").stdout.splitlines()[0] == (
        f"::warning title=Can break a cluster::Removed 1 type: {name.replace('%', '%25')}"
    )


def test_a_side_may_be_in_git_or_a_built_sites_folder(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("export", "-o", "site/reference/types.json", sources=[write("data/aws.json", BASE)])
    git("init"), git("add", "."), git("commit", "-m", "One"), git("tag", "v1")
    write("data/aws.json", GROWN)
    for old in ("v1:data/aws.json", "v1:site/reference", "site"):
        assert run("diff", old, "data/aws.json").stdout.startswith(
            "1 type added, 0 removed, 0 values"
        )
    assert (
        "git has no data/aws.json at v2" in run("diff", "v2:data/aws.json", "site", status=2).stderr
    )
    assert "git has no" in run("diff", "--", "--batch:x", "site", status=2).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"schema": 2, "types": []}, "Upgrade skuref"),
        ({"schema": 1, "types": [{"name": "a"}]}, "damaged"),
        ("cloud,name,family\n", "Export as JSON"),
    ],
)
def test_a_side_that_cannot_be_read(diff, content, message):
    stderr = diff(content, BASE, status=2).stderr
    assert "old.json" in stderr
    assert message in stderr
