"""What the site shows of the nodes that run: their bill, and how full they are. None is named."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, some
from skuref.base.kubernetes.nodes import Node
from skuref.base.report.blocks import Paragraph, Section
from skuref.cluster.cost import printers
from skuref.cluster.cost.bill import Bill
from skuref.cluster.cost.plan import can_be_planned, make_plan
from skuref.cluster.cost.shares import shares_by_use
from skuref.cluster.cost.wording import USES
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.reading.region import in_region_of
from skuref.cluster.reading.running import read_running, read_unsettled
from skuref.reference.catalog import Catalog


class NodePicture(NamedTuple):
    """One node's column in a picture, with the share of its price that each use takes."""

    title: str
    percents: dict[str, int]


class PoolPicture(NamedTuple):
    """A picture of one pool's nodes, the fullest first."""

    name: str
    summary: str
    nodes: list[NodePicture]


class RunningPage:
    """The page of the nodes in the manifests or, if there are none, of the observed nodes."""

    def __init__(self, clusters: Sequence[Cluster], catalog: Catalog) -> None:
        self._catalog = catalog
        self._clusters = [c for c in clusters if any(m.kind == "node" for m in c.running)]
        self._unsettled = [c for c in clusters if any(m.kind == "node" for m in c.unsettled)]
        self.has_nodes = bool(self._clusters or self._unsettled or catalog.observations.nodes)

    def content(self) -> dict[str, Any]:
        """What the page shows."""
        parts = list(map(self._of_cluster, self._clusters))
        if self._unsettled:
            parts.append(self._of_no_cluster())
        observed = self._catalog.observations.nodes
        return {"parts": parts or [_of_nodes(observed, self._catalog)], "uses": USES}

    def _of_no_cluster(self) -> dict[str, Any]:
        names = some(cluster.name for cluster in self._unsettled)
        return _of_nodes(read_unsettled(self._unsettled).nodes, self._catalog) | {
            "title": "No known cluster",
            "remark": (
                f"Nothing settles which cluster these nodes are of ({names}), so they are counted "
                "only here. Put their dump among one cluster's files to settle it."
            ),
        }

    def _of_cluster(self, cluster: Cluster) -> dict[str, Any]:
        nodes = read_running(cluster).nodes
        part = _of_nodes(nodes, in_region_of(cluster, self._catalog))
        if cluster.is_one_of_several:
            part["title"] = f"Cluster {cluster.name}"
        with suppress(InputError):  # such as a dump with no pods
            if can_be_planned(cluster):
                plan = make_plan(cluster, self._catalog, repack=True, seek_waste=False)
                repack = printers.repack_report(plan, name_nodes=False)
                blocks = [Paragraph(printers.headline(plan)), *repack]
                part["blocks"].insert(0, Section("The same pods, planned afresh", blocks))
        return part


def _of_nodes(nodes: Sequence[Node], catalog: Catalog) -> dict[str, Any]:
    bill = Bill(nodes, catalog)
    return {
        "title": "",
        "remark": "",
        "headline": bill.headline,
        "pools": _pictures(bill) if bill.has_pods else [],
        "blocks": [*bill.tables(), bill.basis(with_advice=False)],
    }


def _pictures(bill: Bill) -> list[PoolPicture]:
    by_pool = defaultdict(list)
    for node, requests in bill.nodes:
        shares = shares_by_use(node, sum(map(node.share, requests.values())))
        percents = {use: round(100 * share) for use, share in shares.items()}
        title = f"{node.type}: {percents['requests']}% requested, {percents['idle']}% idle"
        by_pool[node.pool].append(NodePicture(title, percents))
    pictures = []
    for pool, nodes in sorted(by_pool.items()):
        requested, idle = (fmean(n.percents[use] for n in nodes) for use in ("requests", "idle"))
        summary = (
            f"{count(len(nodes), 'node')}, on average {requested:.0f}% requested and "
            f"{idle:.0f}% idle"
        )
        nodes.sort(key=lambda node: (node.percents["idle"], node.title))
        pictures.append(PoolPicture(pool, summary, nodes))
    return pictures
