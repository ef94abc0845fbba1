"""What differs between two explanations of a cluster, as typed values."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal
from operator import attrgetter
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.cluster.cluster import Cluster
from skuref.cluster.search import IGNORED
from skuref.core.errors import InputError
from skuref.core.quantity import ZERO, Quantity
from skuref.explain.acceptance import accept
from skuref.explain.explanation import Explanation, ScheduledWorkload, explain
from skuref.findings import codes
from skuref.findings.finding import LEVELS, Finding, Level, in_order
from skuref.kubernetes.pods import Workload
from skuref.plan.plan import Plan, has_node_pools, make_plan
from skuref.review.base import Sides
from skuref.review.pairing import nearest_first, paired, paired_findings
from skuref.scheduling.template import NodeClaimTemplate
from skuref.scheduling.type_providers import CatalogTypes

FailOn: TypeAlias = Literal["error", "warning", "never"]


class AllocatableChange(Struct, frozen=True):
    """One resource, on the types that a pool has on both sides. Negative amounts are losses."""

    resource: str
    types: int
    least: Quantity
    most: Quantity


class PoolChange(Struct, frozen=True):
    """`before` and `after` count its types, and are None where there is no such pool."""

    name: str
    before: int | None
    after: int | None
    gained: list[str]
    lost: list[str]
    allocatable: list[AllocatableChange]


class WorkloadMove(Struct, frozen=True):
    """The pool that takes a workload on each side, or None if none does."""

    name: str
    kind: str
    namespace: str | None
    before: str | None
    after: str | None


class PlanSummary(Struct, frozen=True):
    """`hourly` is None if any node has no price."""

    hourly: Decimal | None
    currency: str | None
    nodes: int
    pending: int


class Review(Struct, frozen=True, kw_only=True):
    """With no base, every finding counts as new."""

    base: str | None = None
    findings: list[Finding]
    accepted: list[Finding]
    cleared: list[Finding] = []
    kept: int = 0
    """How many findings both sides have."""
    ignored_files: int = 0
    """How many files are left out since git ignores them, and so has no past of them."""
    pools: list[PoolChange] = []
    workloads: list[WorkloadMove] = []
    plans: tuple[PlanSummary, PlanSummary] | None = None
    basis: list[str] = []

    def failing(self, fail_on: FailOn) -> list[Finding]:
        """The findings that fail the gate."""
        levels = () if fail_on == "never" else LEVELS[: LEVELS.index(fail_on) + 1]
        return [finding for finding in self.findings if finding.level in levels]


def without_base(explanation: Explanation) -> Review:
    """All the findings of an explanation."""
    return Review(findings=explanation.findings, accepted=explanation.accepted)


def review(sides: Sides, types: CatalogTypes, ignored: Collection[str]) -> Review:
    """Explain and plan both sides, and compare."""
    old, new = explain(sides.before, types, ignored), explain(sides.after, types, ignored)
    pairs = paired_findings(old.findings, new.findings)
    findings = [now for was, now in pairs if now and (not was or _hides_a_change(now, sides))]
    kept = len(new.findings) - len(findings)
    cleared = [was for was, now in pairs if was and not now]
    # A finding that has only been accepted is still there.
    cleared = [was for was, now in paired_findings(cleared, new.accepted) if was and not now]
    moves = list(_moves(old, new))
    stranded = _unreported([w for w, move in moves if move.after is None], new)
    standing, accepted = accept(stranded, sides.after, [*ignored, codes.STALE_ACCEPTANCE.name])
    before, after = _plan(sides.before, types), _plan(sides.after, types)
    sources = [*before.prices, *after.prices] if before and after else []
    return Review(
        base=sides.base,
        findings=in_order([*findings, *standing]),
        accepted=new.accepted + accepted,
        cleared=[replace(finding, fix=None) for finding in cleared],
        kept=kept,
        ignored_files=sum(file.reason == IGNORED for file in sides.after.skipped),
        pools=list(_pool_changes(old, new)),
        workloads=[move for _, move in moves],
        plans=(_summary(before), _summary(after)) if before and after else None,
        basis=list(dict.fromkeys(map(str, sources))),
    )


def _hides_a_change(finding: Finding, sides: Sides) -> bool:
    """Nothing is known of an edit to a file that neither side can read."""
    return finding.code == codes.UNREADABLE.name and finding.at.file not in sides.unchanged


def _pool_changes(old: Explanation, new: Explanation) -> Iterator[PoolChange]:
    keys = nearest_first(attrgetter("types.name", "types.cloud"), attrgetter("pool.at"))
    for was, now in paired(old.pools, new.pools, *keys):
        before, after = (
            set(side.index.names(side.selected.possible)) if side else set() for side in (was, now)
        )
        shifts = list(_allocatable(was, now, before & after)) if was and now else []
        if not was or not now or before != after or shifts:
            yield PoolChange(
                next(side.types.name or "" for side in (now, was) if side),
                len(before) if was else None,
                len(after) if now else None,
                sorted(after - before),
                sorted(before - after),
                shifts,
            )


def _allocatable(
    was: NodeClaimTemplate, now: NodeClaimTemplate, names: set[str]
) -> Iterator[AllocatableChange]:
    if was.index is now.index and was.overlaid == now.overlaid:
        return
    steps = defaultdict(list)
    for name in names:
        old, new = (side.allocatable(side.index.position[name]) for side in (was, now))
        unknown = {key for s in (was, now) for key in s.index.types[s.index.position[name]].unknown}
        for resource in (old.keys() | new.keys()) - unknown:
            if step := new.get(resource, ZERO) - old.get(resource, ZERO):
                steps[resource].append(step)
    for resource, of_resource in sorted(steps.items()):
        yield AllocatableChange(resource, len(of_resource), min(of_resource), max(of_resource))


def _moves(old: Explanation, new: Explanation) -> Iterator[tuple[Workload, WorkloadMove]]:
    keys = nearest_first(attrgetter("workload.title"), attrgetter("workload.at"))
    for was, now in paired(old.workloads, new.workloads, *keys):
        if was and now and (before := _pool_of(was)) != (after := _pool_of(now)):
            workload = now.workload
            yield (
                workload,
                WorkloadMove(
                    workload.name, workload.kind, workload.namespace or None, before, after
                ),
            )


def _pool_of(scheduled: ScheduledWorkload) -> str | None:
    return scheduled.first_fit.template.types.name if scheduled.first_fit else None


def _unreported(stranded: list[Workload], new: Explanation) -> list[Finding]:
    """Alone, a side cannot know that a workload which may run elsewhere had a pool here."""
    told = {f.at.root for f in (*new.findings, *new.accepted) if f.level == "error"}
    told |= {f.at.root for f in new.findings if f.code == codes.RUNS_ELSEWHERE.name}
    has_none = not new.schedule.cluster.pools
    level: Level = "error" if has_none else "warning"
    state = "no pool is left" if has_none else "now fits none that is known"
    return [
        codes.FITS_NOWHERE.at(
            workload.at, f"{workload.title} had a pool, and {state}.", level=level
        )
        for workload in stranded
        if workload.at not in told
    ]


def _plan(cluster: Cluster, types: CatalogTypes) -> Plan | None:
    if not has_node_pools(cluster):
        return None
    try:
        return make_plan(cluster, types.catalog, "current", types.only_cloud)
    except InputError:
        return None


def _summary(plan: Plan) -> PlanSummary:
    pending = sum(pods.replicas for pods in plan.pending)
    return PlanSummary(plan.result.hourly, plan.currency, len(plan.result.nodes), pending)
