"""What the site shows of the user's own pools: all that `explain` and `plan` say of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from skuref.catalog import Catalog
from skuref.core import keys
from skuref.core.errors import InputError
from skuref.core.instance_type import InstanceType
from skuref.core.quantity import ZERO, readable
from skuref.core.type_price import price_basis
from skuref.documents import Field
from skuref.explain import sentences
from skuref.explain.examples import cheapest_types, smallest_types
from skuref.explain.explanation import Explanation, ScheduledWorkload
from skuref.explain.reasons import closest_placement
from skuref.findings import codes
from skuref.findings.finding import Finding, in_order
from skuref.kubernetes.node_pools import NodePool
from skuref.plan import printers
from skuref.plan.plan import Plan, has_node_pools, make_plan
from skuref.plan.savings import Saving
from skuref.scheduling.template import NodeClaimTemplate
from skuref.scheduling.type_providers import TypeProvider
from skuref.sources.reading import source_name

_EXAMPLES = 3
_TOLD_BY_EXPLAIN = frozenset(
    code.name
    for code in (codes.PLACEHOLDER, codes.RUNS_ELSEWHERE, codes.UNKNOWN_CLASS, codes.NO_SOURCE)
)


class PoolPages:
    """The plan is made when a page first needs it."""

    def __init__(self, explanation: Explanation, catalog: Catalog) -> None:
        self._explanation, self._catalog = explanation, catalog
        self.pools = list(dict.fromkeys(t.pool for t in explanation.pools if t.pool))
        self._times_named = Counter(pool.name for pool in self.pools)

    def title(self, pool: NodePool) -> str:
        """Its name and, if another pool has that too, its place."""
        is_shared = self._times_named[pool.name] > 1
        return (
            f"{pool.name} ({source_name(pool.at.file)}:{pool.at.line})" if is_shared else pool.name
        )

    def by_type(self) -> dict[str, list[tuple[NodePool, bool]]]:
        """For each type, the pools that select it and whether they surely do."""
        by_type: dict[str, list[tuple[NodePool, bool]]] = defaultdict(list)
        for template in self._explanation.pools:
            selected = template.selected
            for types, sure in ((selected.sure, True), (selected.undecided, False)):
                for name in template.index.names(types):
                    by_type[name] += [(template.pool, sure)] if template.pool else []
        return by_type

    def index(self) -> dict[str, Any]:
        """What the list of pools shows."""
        explanation, plan = self._explanation, self._plan
        return {
            "pools": [
                (t.pool, sentences.pool(t), sentences.families(t)) for t in explanation.pools
            ],
            "workloads": list(map(sentences.workload, explanation.workloads)),
            "targets": list(map(sentences.target, explanation.targets)),
            "skipped": sentences.skipped(explanation.schedule.cluster),
            "plan": plan and self._planned(plan, None),
            **self._findings(lambda finding: True),
        }

    def page(self, pool: NodePool) -> dict[str, Any]:
        """What one pool's page shows."""
        templates = [template for template in self._explanation.pools if template.pool is pool]
        roots = {root for template in templates for root in self._concerns(template)}
        is_only = self._times_named[pool.name] == 1
        return {
            "pool": pool,
            "title": self.title(pool),
            "limits": [f"{name} {readable(amount)}" for name, amount in pool.limits.items()],
            "sections": list(map(self._section, templates)),
            "plan": self._plan and not pool.group and self._planned(self._plan, pool),
            **self._findings(lambda f: f.at.root in roots or (is_only and f.pool == pool.name)),
        }

    @cached_property
    def _plan(self) -> Plan | None:
        cluster = self._explanation.schedule.cluster
        with suppress(InputError):  # such as a pool that could be for either cloud
            if has_node_pools(cluster) and cluster.workloads:
                return make_plan(cluster, self._catalog)
        return None

    @cached_property
    def _savings(self) -> list[Saving]:
        return self._plan.search().run(lambda: None) if self._plan else []

    def _planned(self, plan: Plan, pool: NodePool | None) -> dict[str, Any]:
        nodes = [node for node in plan.result.nodes if node.template.pool is pool]
        tables = [printers.node_table(plan, nodes)] if nodes else []
        return {
            "headline": printers.headline(plan, nodes if pool else None),
            "tables": tables if pool else list(printers.tables(plan)),
            "pending": printers.pending_lines(plan),
            "savings": [
                (printers.saving_line(saving, plan), saving.yaml)
                for saving in self._savings
                if pool is None or pool.name in saving.pools
            ],
            "basis": printers.basis(plan),
        }

    def _findings(self, concerns: Callable[[Finding], bool]) -> dict[str, Any]:
        explanation = self._explanation
        of_plan = (f for f in self._plan.findings if f.level != "error") if self._plan else ()
        of_both = (*explanation.findings, *(f for f in of_plan if f.code not in _TOLD_BY_EXPLAIN))
        return {
            "findings": in_order(filter(concerns, of_both)),
            "accepted": sum(map(concerns, explanation.accepted)),
            "not_evaluated": explanation.not_evaluated,
        }

    def _concerns(self, template: NodeClaimTemplate) -> Iterator[Field | None]:
        """The pool, and each object that bears on it or that it comes closest to taking."""
        explanation, overlaid = self._explanation, self._explanation.schedule.overlaid
        yield from (template.pool.at if template.pool else None, template.types.own_class)
        applied = (reach.overlay for reach in template.overlays)
        yield from (overlay.at for overlay in (*applied, *overlaid.refused, *overlaid.conflicts))
        yield from (daemon_set.at for daemon_set, _ in template.daemon_sets)
        page_values = {
            scheduled.workload
            for scheduled in explanation.workloads
            if (scheduled.first_fit or closest_placement(scheduled.placements)).template is template
        }
        yield from (workload.at for workload in page_values)
        yield from (
            target.autoscaler.at for target in explanation.targets if target.workload in page_values
        )

    def _section(self, template: NodeClaimTemplate) -> dict[str, Any]:
        types, index = template.types, template.index
        return {
            "cloud": index.cloud.title,
            "summary": sentences.pool(template),
            "configuration": f"{template.model.title}, {types.description}",
            "requirements": types.lines,
            "overlays": list(map(sentences.overlay, template.overlays)),
            "daemon_sets": [daemon_set.name for daemon_set, _ in template.daemon_sets],
            "workloads": [
                _workload(scheduled, template, self._explanation.provider)
                for scheduled in self._explanation.workloads
            ],
            "selected": [_type_row(template, position) for position in template.selected.sure],
            "undecided": index.names(template.selected.undecided),
        }


def _workload(
    scheduled: ScheduledWorkload, template: NodeClaimTemplate, provider: TypeProvider
) -> dict[str, Any]:
    placement = scheduled.placement_in(template)
    is_first = placement is scheduled.first_fit
    smallest = smallest_types(placement, scheduled.cpu_at_target, _EXAMPLES)
    cheapest = cheapest_types(placement, provider, _EXAMPLES) if is_first else []
    return {
        "title": scheduled.workload.title,
        "requests": sentences.requests(scheduled),
        "chosen": scheduled.is_chosen(placement),
        "types": len(placement.fits.sure),
        "smallest": [(name, sentences.fit(fit)) for name, fit in smallest],
        "cheapest": list(map(sentences.cost, cheapest)),
        "price_basis": price_basis(cheapest[0].price) if cheapest else None,
        "why_not": None if placement.fits.sure else sentences.without_fit(placement),
    }


def _type_row(template: NodeClaimTemplate, position: int) -> tuple[InstanceType, list[str]]:
    member, amounts = template.index.types[position], template.allocatable(position)
    return member, [
        "unknown"
        if resource in member.unknown
        else readable(max(amounts.get(resource, ZERO), ZERO))
        for resource in (keys.CPU, keys.MEMORY, keys.PODS)
    ]
