"""What the nodes that run cost: by pool, type and namespace, and by what the money buys."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict

from skuref.base.core import keys
from skuref.base.core.price import HOURS_A_MONTH, tidy
from skuref.base.core.wording import count, some
from skuref.base.kubernetes.nodes import Node
from skuref.base.report.blocks import Chapter, Paragraph, Table
from skuref.cluster.cost.billed_node import BilledNode, NodePricer
from skuref.cluster.cost.charges import (
    bound_of,
    caveats_of,
    hourly_if_known,
    hourly_of,
    prices_used,
)
from skuref.cluster.cost.shares import divide
from skuref.cluster.cost.wording import cost_cells, cost_clause, monthly_share, uses_table
from skuref.cluster.scheduling.template import Millis, millis
from skuref.reference.catalog import Catalog

_ROWS = 8
_NO_NAMESPACE = "(nodes with no workload)"
_LEFT_OUT = "your own discounts, disks, traffic and the control plane"
_WITH_PODS = "kubectl get nodes,pods -A -o json"


class Bill:
    """The cost of some running nodes. No figure or sentence names a node."""

    def __init__(self, nodes: Sequence[Node], catalog: Catalog) -> None:
        self._catalog, self._pricer = catalog, NodePricer(catalog)
        self.nodes = [(self._pricer.billed(node), _by_namespace(node)) for node in nodes]
        """Each node, with what the workloads of each namespace request on it."""
        self.has_pods = any(node.pods is not None for node in nodes)
        self._billed = [node for node, _ in self.nodes]
        self._sources = list(filter(None, (p.source for p in self._pricer.used.values())))
        self.currency = self._sources[0].currency if self._sources else None
        self._division = divide(self.nodes) if self.has_pods else None

    @property
    def headline(self) -> str:
        """The nodes, their cost, and how sure that is."""
        caveats = caveats_of(self._billed)
        clause = cost_clause(self._billed, caveats, self.currency)
        sentences = [f"{count(len(self.nodes), 'node')}{clause}.", *(c.text for c in caveats)]
        return " ".join(sentences)

    def tables(self, verbose: bool = True) -> list[Table]:
        """How the money divides. A table of one row adds nothing, unless `verbose` is set."""
        whole, currency = hourly_of(self._billed), self.currency
        if not whole or currency is None:
            return []
        tables = [
            self._table("Pool", attrgetter("pool"), whole),
            self._table("Type", _type_and_terms, whole),
        ]
        if self._division:
            rows = [
                (name, *monthly_share(amount, whole, currency))
                for name, amount in self._namespaces()
            ]
            tables += (
                uses_table(self._division.uses, whole, currency),
                Table("By namespace", ("Namespace", "A month", "Share"), rows, (1, 2), _ROWS),
            )
        return [table for table in tables if verbose or len(table.rows) > 1]

    def basis(self, verbose: bool = True, with_advice: bool = True) -> Chapter:
        """Which prices were used or are missing and, if `verbose` is set, what is left out."""
        lines = []
        unpriced = (_type_and_terms(node) for node in self._billed if node.charge.hourly is None)
        if names := some(Counter(unpriced)):
            lines.append(f"No price is known for {names}.")
        if citation := self._catalog.prices.citation(prices_used(self._billed), with_advice):
            lines.append(citation)
        if verbose:
            lines.append(f"The cost leaves out {_LEFT_OUT}.")
            if not self.has_pods:
                lines.append(f"To see the cost by namespace, pass the output of `{_WITH_PODS}`.")
        return Chapter([Paragraph(line, "muted") for line in lines])

    def as_json(self) -> dict[str, Any]:
        """The bill as JSON. If a node has no price, only `priced_hourly` has a total."""
        hourly = hourly_if_known(self._billed) if self._billed else None
        caveats, division = caveats_of(self._billed), self._division

        def entries(field: str) -> list[dict[str, Any]]:
            return [
                {"name": name, "nodes": len(nodes), "hourly": hourly_if_known(nodes)}
                for name, nodes in self._grouped(attrgetter(field))
            ]

        return {
            "hourly": hourly,
            "monthly": None if hourly is None else tidy(hourly * HOURS_A_MONTH),
            "priced_hourly": hourly_of(self._billed),
            "currency": self.currency,
            "bound": bound_of(caveats),
            "caveats": [caveat.text for caveat in caveats],
            "by_pool": entries("pool"),
            "by_type": entries("type"),
            "by_namespace": division
            and [{"name": name, "hourly": amount} for name, amount in self._namespaces()],
            "uses": division and asdict(division.uses),
            "prices": self._sources,
        }

    def _namespaces(self) -> list[tuple[str, Decimal]]:
        payers = self._division.payers if self._division else {}
        named = ((name or _NO_NAMESPACE, amount) for name, amount in payers.items())
        return sorted(named, key=lambda pair: (-pair[1], pair[0]))

    def _grouped(self, name_of: Callable[[BilledNode], str]) -> list[tuple[str, list[BilledNode]]]:
        """The nodes under each name, the dearest first."""
        nodes = defaultdict(list)
        for node, _ in self.nodes:
            nodes[name_of(node)].append(node)
        return sorted(nodes.items(), key=lambda pair: (-hourly_of(pair[1]), pair[0]))

    def _table(self, heading: str, name_of: Callable[[BilledNode], str], whole: Decimal) -> Table:
        rows = []
        for name, nodes in self._grouped(name_of):
            hourly = hourly_if_known(nodes)
            share = "" if hourly is None else f"{hourly / whole:.0%}"
            rows.append((name, f"{len(nodes):,}", *cost_cells(hourly, self.currency), share))
        header = (heading, "Nodes", "An hour", "A month", "Share")
        return Table(f"By {heading.lower()}", header, rows, (1, 2, 3, 4), _ROWS)


def _type_and_terms(node: BilledNode) -> str:
    is_usual = node.capacity_type == keys.ON_DEMAND
    return node.type if is_usual else f"{node.type} ({node.capacity_type})"


def _by_namespace(node: Node) -> dict[str, Millis]:
    requests: dict[str, Counter[str]] = defaultdict(Counter)
    for pod in node.pods or ():
        if not pod.is_per_node:
            requests[pod.namespace].update(millis(pod.requests))
    return {namespace: dict(amounts) for namespace, amounts in requests.items()}
