"""Changes to a pool that may strand pods which skuref has not read."""

from collections.abc import Iterator

from skuref.base.core.wording import some
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.taints import PREFER_NO_SCHEDULE
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.launching import may_have_nodes
from skuref.cluster.review.pairing import paired_definitions

_MAY_HIDE_PODS = ("remote", "template", "values", "generated", "cluster")
"""The causes of what is not read, apart from faults, which make any change to a pool unchecked."""


def unknown_for_unread_pods(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry for each pool that goes, loses a label or gains a taint, if any pod is unread."""
    may_hide_pods = any(entry.cause in _MAY_HIDE_PODS for entry in new.unread)
    if new.is_empty or (new.workloads and not may_hide_pods):
        return
    for was, now in paired_definitions(old, new):
        if was and may_have_nodes(was) and (loss := _loss(was, now)):
            reason = f"pool {was.name} {loss}. It may run pods that skuref has not read"
            yield Unread.of_change((now or was).at, reason)


def _loss(was: NodePool, now: NodePool | None) -> str:
    if now is None:
        return "is deleted or renamed"
    if not may_have_nodes(now):
        return "can no longer have a node"
    if labels := _stated_labels(was) - _stated_labels(now):
        return f"loses the label {some(sorted(labels))}"
    gained = set(now.taints or ()) - set(was.taints or ())
    if taints := [str(taint) for taint in gained if taint.effect != PREFER_NO_SCHEDULE]:
        return f"gains the taint {some(sorted(taints))}"
    return ""


def _stated_labels(pool: NodePool) -> set[str]:
    """The labels that the file lists. Those that a cloud adds have the pool as their place."""
    stated = (label for label in pool.labels if label.at is not pool.at)
    return {f"{label.key}={''.join(label.values)}" for label in stated}
