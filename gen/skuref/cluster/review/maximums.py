"""The pods that stay Pending once every HPA has reached its maximum."""

from collections.abc import Iterator
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.cluster.cost.pending import PendingPods
from skuref.cluster.cost.plan import can_be_planned, make_plan
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.review.pending import outcome_of
from skuref.cluster.scheduling.type_providers import CatalogTypes


class _AtMaximum(NamedTuple):
    placed: int
    """How many pods get a node."""
    pending: list[PendingPods]


def pending_at_maximum(old: Cluster, new: Cluster, types: CatalogTypes) -> Iterator[Finding]:
    """A warning if pods no longer fit. Where some already did not, only if fewer get a node."""
    after = _at_maximum(new, types) if new.autoscalers else None
    if not (after and after.pending):
        return
    before = _at_maximum(old, types)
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
    return _AtMaximum(plan.replicas.total() - outcome.pending, outcome.no_room)
