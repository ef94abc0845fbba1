"""The pages of a team with several clusters. An m5.large costs 0.096 an hour."""

import re

import pytest

from tests.support.commands import run
from tests.support.dumps import running_node
from tests.support.manifests import CAPACITY, TYPE, dump, line, pool, workload


@pytest.fixture
def build(tmp_path, monkeypatch, write, small_sources):
    monkeypatch.chdir(tmp_path)

    def built(**types):
        for cluster, name in types.items():
            lines = line(TYPE, "In", name), line(CAPACITY, "In", "on-demand")
            write(f"repo/clusters/{cluster}/pool.yaml", dump(pool(*lines, name="general")))
        run("build", "--manifests=repo", "--out=site", sources=small_sources)
        return lambda path: (tmp_path / "site" / path / "index.html").read_text()

    return built


def test_a_second_cluster_does_not_take_over_a_pools_address(build):
    assert "[m5.large]" in build(prod="m5.large")("pools/general")
    page = build(dev="d3en.xlarge")
    assert "[m5.large]" in page("pools/prod/general")
    assert "[d3en.xlarge]" in page("pools/dev/general")
    for former in ("pools/general", "pools/general~2"):
        assert re.findall(r'href="../../(pools/\w+/general/)">(.*?)<', page(former)) == [
            ("pools/dev/general/", "general (dev)"),
            ("pools/prod/general/", "general (prod)"),
        ]


def test_a_dump_of_no_known_cluster_is_billed_once(build, write):
    write("repo/dump.yaml", dump(running_node("ip-10-0-0-1", pool="general")))
    page = build(dev="m5.large", prod="m5.large")
    assert re.findall("<h2>(.*?)</h2>", page("running")) == ["No known cluster"]
    assert page("running").count("1 node: $0.0960 an hour, $70.08 a month.") == 1
    assert "Running nodes" not in page("pools")
    assert "skuref cannot tell which cluster the dump dump.yaml came from." in page("pools")


@pytest.mark.parametrize("path", ["pools", "pools/general"])
def test_running_nodes_are_not_among_those_that_would_be_launched(build, write, path):
    objects = running_node("ip-10-0-0-1", "m5.xlarge", "general"), workload("1500m", replicas=3)
    write("repo/clusters/prod/dump.yaml", dump(*objects))
    before, after = build(prod="m5.large")(path).split(">Nodes to launch</h")
    assert "<td>m5.xlarge</td>" in before
    assert re.findall(r"<td>(m5\.\w+)</td>", after) == ["m5.large"]
    assert re.search(r">\$0\.0960</td>\s*<td[^>]*>\$70\.08<", after)
