"""What differs between two explanations of a cluster, as typed values."""

import gc
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import LEVELS, Finding, in_order
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.cost.charges import caveats_of, hourly_if_known
from skuref.cluster.cost.plan import can_be_planned, make_plan
from skuref.cluster.cost.printers import price_citation
from skuref.cluster.cost.replicas import replicas_at
from skuref.cluster.explain.acceptance import accept, acceptances_used, is_used_elsewhere
from skuref.cluster.explain.coverage import FAULTS, Coverage
from skuref.cluster.explain.explanation import Explanation, explain_each
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.search import LeftOut
from skuref.cluster.review.base import Sides
from skuref.cluster.review.checks import findings_of_change, unchecked_in_change
from skuref.cluster.review.costs import ClusterCost, PlanSummary, summary_of
from skuref.cluster.review.drift import Replacement
from skuref.cluster.review.edited_fields import comparable
from skuref.cluster.review.findings import (
    former_pools,
    more_without_pool,
    pool_by_workload,
    replaced_at_once,
)
from skuref.cluster.review.launching import (
    unknown_at_launch,
    unknown_growth,
)
from skuref.cluster.review.maximums import pending_at_maximum
from skuref.cluster.review.node_classes import unverified_class_edits
from skuref.cluster.review.node_groups import unverified_edits
from skuref.cluster.review.pairing import (
    paired,
    paired_findings,
    paired_workloads,
    without_namesake,
)
from skuref.cluster.review.pending import Outcome, newly_pending, outcome_of
from skuref.cluster.review.pools import (
    PoolChange,
    PoolEdit,
    deletions,
    pool_changes,
    pool_edits,
    replacements_of,
    with_pools_maybe_moved,
)
from skuref.cluster.review.system_pods import crowded_out
from skuref.cluster.review.unknowns import unknown_in_plan, unknown_in_pools
from skuref.cluster.review.workloads import (
    FitChange,
    Reduction,
    as_autoscaled,
    fit_changes,
    halved_maximums,
    reduced_workloads,
)
from skuref.cluster.scheduling.type_providers import CatalogTypes

FailOn: TypeAlias = Literal["error", "warning", "never"]
_MAY_LEAVE_PODS_OUT = {
    code.name
    for code in (codes.PODS_PENDING, codes.FITS_NOWHERE, codes.LOSES_POOL, codes.MISSING_REFERENCE)
}
"""Findings that are only warnings where something that skuref cannot see may save the pods."""
_OF_PENDING_PODS = {*_MAY_LEAVE_PODS_OUT, codes.FIT_UNKNOWN.name, codes.LIMITS_REACHED.name}


class WorkloadMove(Struct, frozen=True):
    """The pool that takes a workload on each side, or None if none does."""

    name: str
    kind: str
    namespace: str | None
    before: str | None
    after: str | None
    cluster: str


class Review(Struct, kw_only=True):
    """With no base, every finding counts as new."""

    base: str | None = None
    findings: list[Finding] = []
    accepted: list[Finding] = []
    cleared: list[Finding] = []
    kept_problems: int = 0
    """How many errors and warnings the base had too. `kept` also counts the notes."""
    kept: int = 0
    """How many findings both sides have."""
    ignored_files: int = 0
    """How many files are left out since git ignores them, and so has no past of them."""
    pools: list[PoolChange] = []
    edits: list[PoolEdit] = []
    replacements: list[Replacement] = []
    deletions: list[Replacement] = []
    workloads: list[WorkloadMove] = []
    fits: list[FitChange] = []
    reductions: list[Reduction] = []
    plans: tuple[PlanSummary, PlanSummary] | None = None
    basis: list[str] = []
    coverage: Coverage
    unchecked: list[Unread] = []
    """What has changed, or come or gone, and was not read."""
    is_beside_unread: bool = False
    """Whether pools or pods change where what was not read may decide their fit."""
    loses_pods: bool = False
    """Whether some cluster's plan holds fewer of its pods, so that a lower cost is no saving."""
    has_clusters: bool
    has_pools: bool

    @property
    def is_checked_in_full(self) -> bool:
        """Whether nothing that was left unread could hide a fault of the change."""
        if not self.base:
            return self.coverage.complete
        return not (self.unchecked or self.is_beside_unread)

    def has_failing_finding(self, fail_on: FailOn) -> bool:
        """Whether a finding is of the failing level, or worse."""
        levels = () if fail_on == "never" else LEVELS[: LEVELS.index(fail_on) + 1]
        return any(finding.level in levels for finding in self.findings)

    def fails(self, fail_on: FailOn) -> bool:
        """Whether the exit status is 1. An unchecked change counts as a warning."""
        is_unchecked = bool(self.base) and not self.is_checked_in_full
        return self.has_failing_finding(fail_on) or (fail_on == "warning" and is_unchecked)


class _State(NamedTuple):
    """What a review keeps of one side of a cluster. Its schedule and plan take megabytes."""

    findings: list[Finding]
    accepted: list[Finding]
    coverage: Coverage
    cost: ClusterCost | None
    is_empty: bool


class _Compared(NamedTuple):
    """Both sides of a cluster, and the findings that only their difference raises."""

    old: _State
    new: _State
    of_change: list[Finding]
    renamed: set[Field]
    unknown: list[Unread]
    waiting: set[Field]
    """The workloads whose Pending pods a finding of the change counts."""
    more_pending: list[Unread]
    """An entry if more pods are Pending, and no accepted finding covers them."""


def without_base(explanations: Sequence[Explanation]) -> Review:
    """All the findings of each cluster."""
    return Review(
        findings=[finding for cluster in explanations for finding in cluster.findings],
        accepted=[finding for cluster in explanations for finding in cluster.accepted],
        coverage=Coverage.of_all(map(_coverage, explanations)),
        has_clusters=len(explanations) > 1,
        has_pools=any(explanation.cluster.pools for explanation in explanations),
    )


def review(sides: Sides, types: CatalogTypes, ignored: Collection[str]) -> Review:
    """Explain and plan both sides of each cluster, one cluster at a time, and compare."""
    whole = Review(
        base=sides.base,
        loses_pods=bool(sides.broken),
        coverage=Coverage(),
        has_clusters=len(sides.pairs) > 1,
        has_pools=any(now.pools for _, now in sides.pairs),
    )
    clusters = []
    for earlier, current in sides.pairs:
        clusters.append(_compare(whole, sides, earlier, current, types, ignored))
        gc.collect(0)  # A plan's types refer to each other, and the command pauses the collector.
    old, new = [cluster.old for cluster in clusters], [cluster.new for cluster in clusters]
    whole.coverage = Coverage.of_all(state.coverage for state in new)
    whole.ignored_files = sum(file.reason is LeftOut.IGNORED for file in whole.coverage.skipped)
    whole.unchecked += _unchecked(Coverage.of_all(state.coverage for state in old), whole.coverage)
    named = {entry.file for entry in whole.unchecked}
    rejected = {
        (finding.at.file, finding.at.root.line)
        for cluster in clusters
        for finding in cluster.of_change
        if finding.code == codes.PODS_REJECTED.name
    }
    whole.unchecked += (
        entry
        for entry in sides.unchecked
        if entry.file not in named and (entry.file, entry.line) not in rejected
    )
    places = {(entry.file, entry.line) for entry in whole.unchecked}
    unknown = {entry.identity: entry for cluster in clusters for entry in cluster.unknown}
    whole.unchecked += (
        entry for entry in unknown.values() if (entry.file, entry.line) not in places
    )
    if all(map(_has_comparable_costs, clusters)):
        before, after = ([state.cost for state in side if state.cost] for side in (old, new))
        whole.plans = (summary_of(before), summary_of(after)) if before and after else None
    for cluster, was, now in zip(clusters, _standing(old), _standing(new), strict=True):
        _add_findings(whole, cluster, was, now, sides)
    # Whatever the reason is taken to be, more Pending pods never pass.
    if whole.is_checked_in_full and not whole.has_failing_finding("error"):
        whole.unchecked += (entry for cluster in clusters for entry in cluster.more_pending)
    return whole


def _compare(
    whole: Review,
    sides: Sides,
    was: Cluster,
    now: Cluster,
    types: CatalogTypes,
    ignored: Collection[str],
) -> _Compared:
    """Add what changes in one cluster, apart from findings, which also depend on the others."""
    objects = sides.objects_of(was), sides.objects_of(now)
    orphaned = sides.orphaned_objects(now)
    was, now = as_autoscaled(was), as_autoscaled(with_pools_maybe_moved(was, now))
    [old] = explain_each([was], types, ignored)
    now = replace(now, former_pools=former_pools(old, now))
    [new] = explain_each([now], types, ignored)
    before = after = old_cost = cost = None
    with suppress(InputError):
        before, old_cost = _planned(whole, was, types)
    try:
        after, cost = _planned(whole, now, types)
    except InputError as error:
        if before:
            reason = f"skuref can no longer work out the cluster's nodes: {error.problem}"
            file, line = error.file or "", error.line
            whole.unchecked.append(Unread(file=file, line=line, reason=reason, cause="changed"))
    renamed, moves = without_namesake(was, now), list(_moves(old, new))
    edits, replacements = list(pool_edits(was, now)), list(replacements_of(old, new))
    pools = list(pool_changes(old, new))
    at_launch = [
        *unknown_at_launch(was, now),
        *unverified_edits(was, now),
        *unverified_class_edits(was, now),
    ]
    if any(pool.at.root in orphaned for pool in now.pools):
        edits, replacements, at_launch = [], [], []
    if not orphaned.isdisjoint(now.roots()):
        # Such objects may be read with a chart's defaults, which nothing deploys.
        after = cost = None
        moves = [move for move in moves if move.after]
    reduced = [
        change
        for change in reduced_workloads(was, now)
        if not (change.now and change.now.at.root in orphaned)
    ]
    raised = [
        *(change.finding() for change in reduced),
        *halved_maximums(was, now, reduced),
        *replaced_at_once(replacements, now),
        *findings_of_change(old, new, *objects),
    ]
    unknown = list(unknown_in_pools(old.schedule, new.schedule, edits))
    waiting = set()
    if after and (pending := list(newly_pending(before, after, new.schedule))):
        raised += pending
        waiting = {pods.workload.at.root for pods in after.no_room}
    elif after:
        raised += pending_at_maximum(was, now, types)
    if before and after:
        raised += more_without_pool(old, new, before, after, renamed)
        if not unknown and (at := _place_of_change(now, edits)):
            unknown += unknown_in_plan(before, after, at)
        unknown += unknown_growth(was, now, before, after)
        changes_pods = now.autoscalers or _all_scheduling(was) != _all_scheduling(now)
        if (edits or pools or changes_pods) and after.pending <= before.pending:
            unknown += crowded_out(was, now, types)
        whole.loses_pods |= after.pending > before.pending or after.undecided > before.undecided
    unknown += [*at_launch, *unchecked_in_change(old, new, *objects)]
    whole.loses_pods |= any(move.after is None for move in moves)
    whole.loses_pods |= any(change.loses_autoscaler for change in reduced)
    whole.loses_pods |= _count_unknown(now) > _count_unknown(was)
    raised = [finding for finding in raised if finding.at.root not in orphaned]
    whole.loses_pods |= any(finding.code == codes.PODS_REJECTED.name for finding in raised)
    standing, accepted = _accept(raised, was, now, ignored)
    if cost:
        cost = cost._replace(pending=cost.pending + _stranded_pods(now, raised))
    findings = [finding for finding in new.findings if finding.at.root not in orphaned]
    whole.is_beside_unread |= _is_beside_unread(old, new, bool(pools or edits), standing)
    whole.accepted += new.accepted + accepted
    whole.pools += pools
    whole.edits += edits
    whole.reductions += (change.summary(now.name) for change in reduced)
    whole.replacements += replacements
    whole.deletions += deletions(was, now)
    whole.workloads += moves
    whole.fits += fit_changes(old.schedule, new.schedule)
    return _Compared(
        _State(old.findings, old.accepted, old.coverage, old_cost, was.is_empty),
        _State(findings, new.accepted, _coverage(new), cost, now.is_empty),
        standing,
        renamed,
        unknown,
        waiting,
        list(_more_pending(before, after, old.accepted, new.accepted + accepted)),
    )


def _stranded_pods(cluster: Cluster, raised: list[Finding]) -> int:
    """The pods that surely lose their pool. A plan takes them to be meant for other nodes."""
    lost = {f.at.root for f in raised if f.code == codes.LOSES_POOL.name and f.level == "error"}
    replicas = replicas_at("current", cluster)[0]
    return sum(number for workload, number in replicas.items() if workload.at.root in lost)


def _count_unknown(cluster: Cluster) -> int:
    """How many workloads a plan leaves out, since a placeholder hides their size."""
    return len(cluster.workloads) - len(replicas_at("current", cluster)[0])


def _more_pending(
    before: Outcome | None, after: Outcome | None, had: list[Finding], has: list[Finding]
) -> Iterator[Unread]:
    """An entry if more pods are Pending, beyond those of each side's accepted findings."""
    had, has = ([f for f in side if f.code in _OF_PENDING_PODS] for side in (had, has))
    was, unaccepted = (before.pending, before.pending_despite(had)) if before else (0, 0)
    if after and after.pending > was and after.pending_despite(has) > unaccepted:
        first = [*after.no_pool, *after.no_room][0]
        at, reason = first.workload.at, f"Pending pods go from {was:,} to {after.pending:,}"
        reason += f". {first.because.rstrip('.')}"
        yield Unread.of_change(at, reason)


def _accept(
    raised: list[Finding], was: Cluster, now: Cluster, ignored: Collection[str]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that stand, and the accepted. What is gone has its annotation in the base."""
    ignored = [*ignored, codes.STALE_ACCEPTANCE.name]
    standing, accepted = accept(raised, now, ignored)
    _, in_base = accept([finding for finding in standing if not finding.pool], was, ignored)
    gone = {finding.at for finding in in_base}
    accepted += (finding for finding in standing if finding.at in gone)
    return [finding for finding in standing if finding.at not in gone], accepted


def _place_of_change(cluster: Cluster, edits: Sequence[PoolEdit]) -> Field | None:
    """The first pool that is edited, or else the first pool."""
    edited = {edit.pool for edit in edits}
    pools = [pool for pool in cluster.pools if pool.name in edited] or cluster.pools
    return pools[0].at if pools else None


def _standing(states: Sequence[_State]) -> list[list[Finding]]:
    """The findings of each cluster. An acceptance is stale only if it is so in all."""
    in_use = {used for state in states for used in acceptances_used(state.accepted)}
    return [
        [finding for finding in state.findings if not is_used_elsewhere(finding, in_use)]
        for state in states
    ]


def _coverage(explanation: Explanation) -> Coverage:
    """The coverage for a verdict, in which workloads with no pool count as unchecked."""
    cluster = explanation.cluster
    if cluster.pools or not cluster.workloads:
        return explanation.coverage
    reason = "no pool is known, so any type is taken to be allowed"
    no_pool = Unread.at(cluster.workloads[0].at, "no pool", reason)
    return Coverage.of_all([explanation.coverage, Coverage([no_pool])])


def _unchecked(before: Coverage, after: Coverage) -> list[Unread]:
    """The unread inputs that changed or came, and the remote ones that went."""
    pairs = paired(before.unread, after.unread, attrgetter("digest"))
    changed = [now for was, now in pairs if now and not was and now.cause != "no pool"]
    edited = {entry.remote for entry in changed}
    gone = (was for was, now in pairs if was and not now and was.cause == "remote")
    return changed + [entry for entry in gone if entry.remote not in edited]


def _is_beside_unread(
    old: Explanation, new: Explanation, changes_pools: bool, of_change: list[Finding]
) -> bool:
    """Whether the cluster changes in a way that its unread parts keep skuref from judging."""
    warnings = {finding.code for finding in of_change if finding.level == "warning"}
    if warnings & {*_MAY_LEAVE_PODS_OUT, codes.NODE_CLASS_MISSING.name}:
        return True
    known = _all_scheduling(old.cluster)
    pods = (*new.cluster.workloads, *new.cluster.daemon_sets)
    changed = {pod.at.root for pod in pods if _scheduling_of(pod) not in known}
    unread = new.coverage.unread
    if not new.cluster.pools or any(entry.cause in FAULTS for entry in unread):
        return changes_pools or bool(changed)
    was_unknown = [finding for finding in old.findings if finding.code == codes.FIT_UNKNOWN.name]
    is_unknown = [finding for finding in new.findings if finding.code == codes.FIT_UNKNOWN.name]
    return any(
        now and (not was or now.at.root in changed)
        for was, now in paired_findings(
            was_unknown, is_unknown, without_namesake(old.cluster, new.cluster)
        )
    )


def _all_scheduling(cluster: Cluster) -> Counter[Hashable]:
    return Counter(map(_scheduling_of, (*cluster.workloads, *cluster.daemon_sets)))


def _scheduling_of(workload: Workload) -> Hashable:
    """What decides the nodes of a workload. An image, a name or an annotation does not."""
    placing = ("nodeSelector", "affinity", "tolerations", "topologySpreadConstraints")
    return (
        workload.replicas,
        frozenset((workload.requests or {}).items()),
        workload.host_ports,
        *(comparable(workload.spec.get(key).value) for key in placing),
    )


def _add_findings(
    whole: Review, cluster: _Compared, old: list[Finding], new: list[Finding], sides: Sides
) -> None:
    pairs = paired_findings(old, new, cluster.renamed)
    findings = [now for was, now in pairs if now and (not was or _hides_a_change(now, sides))]
    cleared = [was for was, now in pairs if was and not now]
    # A finding that has only been accepted is still there.
    pairs = paired_findings(cleared, cluster.new.accepted, cluster.renamed)
    whole.cleared += (replace(was, fix=None) for was, now in pairs if was and not now)
    whole.kept += len(new) - len(findings)
    whole.kept_problems += sum(f.level != "note" for f in new)
    whole.kept_problems -= sum(f.level != "note" for f in findings)
    superseded = {(finding.code, finding.pool) for finding in cluster.of_change if finding.pool}
    lost = {f.at.root for f in cluster.of_change if f.code == codes.LOSES_POOL.name}
    unplaced = {f.at.root for f in cluster.of_change if f.code == codes.FITS_NOWHERE.name}
    waiting = cluster.waiting | unplaced
    findings = [
        _as_error_if_broken(finding, sides)
        for finding in findings
        if (finding.code, finding.pool) not in superseded
        and not (finding.code == codes.RUNS_ELSEWHERE.name and finding.at.root in lost)
        and not (finding.code == codes.LIMITS_TOO_LOW.name and finding.at.root in waiting)
    ]
    whole.findings += in_order([*findings, *cluster.of_change])


def _hides_a_change(finding: Finding, sides: Sides) -> bool:
    """Whether the finding is of an unreadable file that was edited, to unknown effect."""
    return finding.code == codes.UNREADABLE.name and finding.at.file in sides.changed


def _as_error_if_broken(finding: Finding, sides: Sides) -> Finding:
    """A rendering that fails is only a warning, unless it worked at the base."""
    places = {(entry.file, entry.line) for entry in sides.broken}
    if finding.code == codes.NOT_READ.name and (finding.at.file, finding.at.line) in places:
        return replace(
            finding, level="error", message=f"{finding.message} It worked before this change."
        )
    return finding


def _moves(old: Explanation, new: Explanation) -> Iterator[WorkloadMove]:
    pool_before, pool_after = pool_by_workload(old), pool_by_workload(new)
    for was, now in paired_workloads(old.cluster.workloads, new.cluster.workloads):
        before, after = pool_before[was], pool_after[now]
        if before != after:
            namespace = now.namespace or None
            yield WorkloadMove(now.name, now.kind, namespace, before, after, new.cluster.name)


def _planned(
    whole: Review, cluster: Cluster, types: CatalogTypes
) -> tuple[Outcome | None, ClusterCost | None]:
    """Plan one side of a cluster, and note where its prices come from. Raises InputError."""
    if not can_be_planned(cluster):
        return None, None
    plan = make_plan(cluster, types.catalog, "current", types.only_cloud, seek_waste=False)
    citation = price_citation([plan])
    if citation and citation not in whole.basis:
        whole.basis = [*whole.basis, citation]
    outcome = outcome_of(plan)
    nodes = outcome.nodes
    caveats = [*caveats_of(nodes), *plan.caveats]
    hourly = hourly_if_known(nodes)
    cost = ClusterCost(
        hourly, plan.currency, len(nodes), outcome.pending, outcome.need_growth, caveats
    )
    return outcome, cost


def _has_comparable_costs(cluster: _Compared) -> bool:
    """Whether neither side has a plan, or each side that holds anything has one."""
    sides = (cluster.old, cluster.new)
    return all(side.cost or side.is_empty for side in sides) or not any(side.cost for side in sides)
