"""The pods that stay Pending once every HPA has reached its maximum."""

from collections.abc import Iterator
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.node_pools import NodePool
from skuref.cluster.cost.pending import PendingPods
from skuref.cluster.cost.plan import can_be_planned, make_plan
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.review.launching import may_grow
from skuref.cluster.review.pending import outcome_of
from skuref.cluster.scheduling.type_providers import CatalogTypes


class _AtMaximum(NamedTuple):
    placed: int
    """How many pods get a node."""
    pending: list[PendingPods]
    unscaled: dict[NodePool, int]
    """How many pods each group takes only by growing, where the files show no autoscaler."""


def pending_at_maximum(old: Cluster, new: Cluster, types: CatalogTypes) -> Iterator[Finding]:
    """A warning if pods no longer fit, or fit only in a group that nothing is known to grow."""
    after = _at_maximum(new, types) if new.autoscalers else None
    if not (after and (after.pending or after.unscaled)):
        return
    before = _at_maximum(old, types)
    yield from _more_pending(before, after)
    had_to_grow = {pool.name for pool in before.unscaled} if before else set()
    for pool, pods in after.unscaled.items():
        if pool.name not in had_to_grow:
            message = (
                f"With every HPA at its maximum, {count(pods, 'pod gets', 'pods get')} a node only "
                f"if pool {pool.name} grows, and the files show no cluster-autoscaler to grow it."
            )
            yield codes.PENDING_AT_MAXIMUM.at(pool.at, message)


def _more_pending(before: _AtMaximum | None, after: _AtMaximum) -> Iterator[Finding]:
    """Where some pods already did not fit, this counts only if fewer get a node."""
    had = sum(pods.replicas for pods in before.pending) if before else 0
    has = sum(pods.replicas for pods in after.pending)
    if has <= had or (before and had and after.placed >= before.placed):
        return
    listed = some(f"{pods.replicas:,} of {pods.workload.title}" for pods in after.pending)
    first = after.pending[0]
    message = (
        f"With every HPA at its maximum, {count(has, 'pod')} would stay Pending, up from {had:,}: "
        f"{listed}. {first.because}"
    )
    at = (first.pool.at.get("spec", "limits") or first.pool.at) if first.pool else first.workload.at
    yield codes.PENDING_AT_MAXIMUM.at(at, message)


def _at_maximum(cluster: Cluster, types: CatalogTypes) -> _AtMaximum | None:
    if not can_be_planned(cluster):
        return None
    try:
        plan = make_plan(cluster, types.catalog, "max", types.only_cloud, seek_waste=False)
    except InputError:  # The maximums are past the limit of pods in a plan.
        return None
    outcome = outcome_of(plan)
    unscaled = {
        pool: pods
        for pool, pods in outcome.grown.items()
        if pool.group and not may_grow(pool.group, cluster)
    }
    return _AtMaximum(plan.replicas.total() - outcome.pending, outcome.no_room, unscaled)
