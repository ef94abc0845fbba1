"""The page of the nodes that run."""

import re
from contextlib import chdir
from pathlib import Path

from tests.support.commands import run
from tests.support.dumps import live_pod, running_node
from tests.support.manifests import AWS, CAPACITY, dump, line, pool

KEEP = {"annotations": {"karpenter.sh/do-not-disrupt": "true"}}


def test_it_shows_the_bill_and_each_nodes_fill_and_no_name(tmp_path, write, small_sources):
    objects = (
        pool(line(AWS + "family", "In", "m5"), line(CAPACITY, "In", "on-demand")),
        running_node("ip-10-0-0-1"),
        running_node("ip-10-0-0-2"),
        live_pod("web", "ip-10-0-0-1", "1", "4Gi", meta={"namespace": "<b>shop</b>"}),
        live_pod("debugger-ip-10-0-0-2-x7", "ip-10-0-0-2", "0", "0", meta=KEEP),
        live_pod("kube-proxy-ip-10-0-0-2", "ip-10-0-0-2", owner=("Node", "ip-10-0-0-2")),
    )
    with chdir(tmp_path):
        manifests = write("dump.yaml", dump(*objects))
        run("build", "--manifests", manifests, "--out=site", sources=small_sources)
    page = (tmp_path / "site/running/index.html").read_text()
    assert "2 nodes: $0.1920 an hour, $140.16 a month." in page
    assert re.findall(r'title="m5.large: (\d+)% requested', page) == ["50", "0"]
    assert "which is $70.08 (50%) less" in page
    assert "has karpenter.sh/do-not-disrupt" in page
    assert "<b>shop" not in page
    assert "skuref update" not in page + (tmp_path / "site/pools/index.html").read_text()
    for path in filter(Path.is_file, (tmp_path / "site").rglob("*")):
        assert b"ip-10-0-0" not in path.read_bytes(), path
