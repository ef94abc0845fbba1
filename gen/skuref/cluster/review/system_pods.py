"""Changes that leave no room for what runs a cluster: its autoscalers and the cloud's own pods."""

from collections.abc import Iterator

from skuref.base.core import keys
from skuref.base.kubernetes.controller import autoscaler_container
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.pods import Workload
from skuref.base.kubernetes.taints import PREFER_NO_SCHEDULE
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.launching import most_nodes
from skuref.cluster.review.pairing import paired_workloads, workloads_with_predecessors
from skuref.cluster.scheduling.placement import Placement
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import millis
from skuref.reference.clouds.registry import CLOUDS

_TOLERATED_BY_ADD_ONS = {"CriticalAddonsOnly"}.union(
    *(cloud.add_on_tolerations for cloud in CLOUDS.values())
)
_KUBE_PROXY_MILLICORES = 100
"""What kube-proxy requests on EKS, AKS and GKE. Each cloud runs other agents beside it."""


def unknown_for_add_ons(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry if the last pool that takes the cloud's own pods no longer does."""
    had = [pool.name for pool in old.pools if _takes_add_ons(pool)]
    if had and new.pools and not any(map(_takes_add_ons, new.pools)):
        reason = (
            "every pool now has a taint or a maximum of 0, so the cloud's own pods, such as "
            "CoreDNS, may have no node"
        )
        yield Unread.of_change(
            next((pool for pool in new.pools if pool.name in had), new.pools[0]).at, reason
        )


def _takes_add_ons(pool: NodePool) -> bool:
    return most_nodes(pool) != 0 and all(
        taint.effect == PREFER_NO_SCHEDULE or taint.key in _TOLERATED_BY_ADD_ONS
        for taint in pool.taints or ()
    )


def autoscalers_without_node(old: Schedule, new: Schedule) -> Iterator[Unread]:
    """An entry for each autoscaler that is left with only the nodes that it would add itself."""
    karpenters = {controller.at for controller in new.cluster.controllers}
    for was, now in paired_workloads(old.cluster.workloads, new.cluster.workloads):
        adds_nodes = now.at in karpenters or autoscaler_container(now.spec)
        if adds_nodes and _has_standing_node(was, old) and not _has_standing_node(now, new):
            reason = (
                f"{now.title} adds nodes, and no node group that it fits starts with one. If it "
                "has no node itself, none is ever added"
            )
            yield Unread.of_change(now.at, reason)


def _has_standing_node(workload: Workload, schedule: Schedule) -> bool:
    pools = (p.template.pool for p in schedule.placements(workload) if p.fits.possible)
    return any(pool and pool.group and pool.group.size != 0 for pool in pools)


def crowded_out(old: Schedule, new: Schedule) -> Iterator[Unread]:
    """An entry for each workload that now fits only if the cloud's own DaemonSets take no CPU."""
    if any("kube-proxy" in daemon_set.name for daemon_set in new.cluster.daemon_sets):
        return
    for was, now in workloads_with_predecessors(old.cluster, new.cluster):
        if now and _is_tight(now, new) and not (was and _is_tight(was, old)):
            reason = (
                f"{now.title} leaves less than {_KUBE_PROXY_MILLICORES}m of CPU on any node that "
                "it fits. The cloud's own pods, such as kube-proxy, may need more"
            )
            yield Unread.of_change(now.at, reason)


def _is_tight(workload: Workload, schedule: Schedule) -> bool:
    if workload.kind == "DaemonSet":
        return False
    fitting = [placement for placement in schedule.placements(workload) if placement.fits.possible]
    return bool(fitting) and not any(map(_leaves_room, fitting))


def _leaves_room(placement: Placement) -> bool:
    requests = dict(millis(placement.requests or {}))
    requests[keys.CPU] = requests.get(keys.CPU, 0) + _KUBE_PROXY_MILLICORES
    return bool(placement.template.holding(requests).possible & placement.fits.possible)
