"""Changes to a pool that may strand pods which skuref has not read."""

from collections.abc import Iterator

from skuref.base.core import keys
from skuref.base.core.wording import some
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.taints import PREFER_NO_SCHEDULE
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.launching import most_nodes
from skuref.cluster.review.pairing import paired_definitions
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate

_MAY_HIDE_PODS = ("remote", "template", "values", "generated", "cluster", "unknown")
"""The causes of what is not read, apart from faults, which make any change to a pool unchecked."""
_RESOURCES = (keys.CPU, keys.MEMORY, *keys.GPUS)
_SAME_SIZE = 0.9
"""Types of one size differ a little in memory from one generation to the next."""


def unknown_for_unread_pods(old: Schedule, new: Schedule) -> Iterator[Unread]:
    """An entry for each pool that offers less than it did, and that unread pods may use.

    That is any pool beside a remote chart or the like, and else a pool that no known pod can use.
    """
    if new.cluster.is_empty:
        return
    may_hide_pods = any(entry.cause in _MAY_HIDE_PODS for entry in new.cluster.unread)
    templates = {template.pool: template for side in (old, new) for template in side.templates}
    in_use = {
        placement.template.pool
        for workload in old.cluster.workloads
        for placement in old.placements(workload)
        if placement.fits.possible
    }
    for was, now in paired_definitions(old.cluster, new.cluster):
        if was is None or most_nodes(was) == 0 or (was in in_use and not may_hide_pods):
            continue
        loss = _loss(was, now) if now else "is deleted or renamed"
        if not loss and was in templates and now in templates:
            loss = _smaller_nodes(templates[was], templates[now])
        if loss:
            reason = f"pool {was.name} {loss}. It may run pods that skuref has not read"
            yield Unread.of_change((now or was).at, reason)


def _loss(was: NodePool, now: NodePool) -> str:
    if labels := _stated_labels(was) - _stated_labels(now):
        return f"loses the label {some(sorted(labels))}"
    gained = set(now.taints or ()) - set(was.taints or ())
    if taints := [str(taint) for taint in gained if taint.effect != PREFER_NO_SCHEDULE]:
        return f"gains the taint {some(sorted(taints))}"
    had, has = most_nodes(was), most_nodes(now)
    if had and has is not None and has < had:
        return f"goes from at most {had:,} nodes to {has:,}"
    for resource, limit in now.limits.items():
        if not now.group and (resource not in was.limits or limit < was.limits[resource]):
            return f"gets a lower limit of {resource}"
    return ""


def _stated_labels(pool: NodePool) -> set[str]:
    """The labels that the file lists. Those that a cloud adds have the pool as their place."""
    stated = (label for label in pool.labels if label.at is not pool.at)
    return {f"{label.key}={''.join(label.values)}" for label in stated}


def _smaller_nodes(was: NodeClaimTemplate, now: NodeClaimTemplate) -> str:
    if not now.selected.possible:
        return ""  # That has a finding or an entry of its own.
    for resource in _RESOURCES:
        had, has = (
            side.amounts("capacity", resource).largest(side.selected.possible)
            for side in (was, now)
        )
        if has < _SAME_SIZE * had:
            return f"no longer has a type with as much {resource}"
    return ""
