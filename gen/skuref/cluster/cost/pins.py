"""What keeps Karpenter from consolidating a node that runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from skuref.base.documents import Field
from skuref.base.kubernetes.live_pods import DO_NOT_DISRUPT, forbids_disruption
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.pod_topology import read_pod_selector
from skuref.base.kubernetes.pods import DEFAULT_NAMESPACE, Workload
from skuref.base.kubernetes.requirements import as_integer
from skuref.cluster.cost.charges import hourly_if_known
from skuref.cluster.cost.launch import Launcher
from skuref.cluster.cost.nodes import RunningNode, pods_on
from skuref.cluster.cost.simulation import Simulation, simulate
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.reading.running import Running

_NONE = ("0", "0%")


class PinnedNode(NamedTuple):
    """A node, with a clause for each thing that pins it."""

    node: RunningNode
    because: list[str]


def pinned(nodes: Sequence[RunningNode], running: Running, cluster: Cluster) -> list[PinnedNode]:
    """The nodes that Karpenter cannot consolidate, with the reasons."""
    of_pools = {pool.name: list(_of_pool(pool)) for pool in cluster.pools}
    annotated = {node.name for node in running.nodes if node.forbids_disruption}
    every_pod: Counter[Workload] = Counter()
    for pods in running.pods.values():
        every_pod.update(pods)
    of_pods = defaultdict[Workload, list[str]](list)
    for budget, selected in blocking_budgets(cluster.budgets, every_pod):
        name = f"{budget.namespace or DEFAULT_NAMESPACE}/{budget.name}"
        for workload in selected:
            of_pods[workload].append(f"PodDisruptionBudget {name} allows no eviction")
    for workload in pods_on(nodes):
        if forbids_disruption(workload.at):
            of_pods[workload].insert(0, f"{workload.title} has {DO_NOT_DISRUPT}")
    found = []
    for node in nodes:
        because = [f"the node has {DO_NOT_DISRUPT}"] if node.name in annotated else []
        because += (clause for workload in node.pods for clause in of_pods.get(workload, ()))
        because += (
            clause
            for clause, spares_empty in of_pools.get(node.pool, ())
            if node.pods or not spares_empty
        )
        if because:
            found.append(PinnedNode(node, list(dict.fromkeys(because))))
    return found


def blocked_gain(
    repacked: Simulation,
    today: Sequence[RunningNode],
    pins: Sequence[PinnedNode],
    launcher: Launcher,
) -> Decimal | None:
    """How much of a repack's hourly gain is lost if the pinned nodes stay. None if unknown."""
    staying, batch = [pin.node for pin in pins], repacked.batch
    around = repacked
    if staying:
        moving = Counter(batch.replicas) - pods_on(staying)
        batch = batch._replace(replicas=moving, running=[*batch.running, *staying])
        around = simulate(repacked.schedule, batch, launcher)
    before, free, held = hourly_if_known(today), repacked.hourly, around.hourly
    if before is None or free is None or held is None or repacked.pending or around.pending:
        return None
    return max(min(held, before) - free, Decimal(0))


def _of_pool(pool: NodePool) -> Iterator[tuple[str, bool]]:
    """Each clause, and whether an empty node is removed all the same."""
    disruption = pool.at.get("spec", "disruption")
    if disruption.get("consolidateAfter").prose() == "Never":
        yield f"pool {pool.name} has consolidateAfter: Never", False
    elif disruption.get("consolidationPolicy").prose() == "WhenEmpty":
        yield f"pool {pool.name} consolidates only WhenEmpty", True
    for budget in disruption.get("budgets").listed():
        reasons = [reason.prose() for reason in budget.get("reasons").listed()]
        is_closed = budget.get("nodes").prose() in _NONE and not budget.get("schedule")
        if is_closed and (not reasons or "Underutilized" in reasons):
            spares_empty = bool(reasons) and "Empty" not in reasons
            yield f"pool {pool.name} has a disruption budget of 0 nodes", spares_empty


def blocking_budgets(
    budgets: Sequence[Manifest], pods: Mapping[Workload, int]
) -> Iterator[tuple[Manifest, list[Workload]]]:
    """Each PodDisruptionBudget that allows no eviction, with the workloads that it selects."""
    by_namespace = defaultdict(list)
    for workload in pods:
        by_namespace[workload.namespace or DEFAULT_NAMESPACE].append(workload)
    for budget in budgets:
        namespace = budget.namespace or DEFAULT_NAMESPACE
        selector = read_pod_selector(budget.root["spec"]["selector"], namespace)
        selected = [w for w in by_namespace[namespace] if w.is_selected_by(selector)]
        if selected and _allows_no_eviction(budget.root, sum(pods[w] for w in selected)):
            yield budget, selected


def _allows_no_eviction(budget: Field, pods: int) -> bool:
    """Whether a budget allows no eviction: by its status, or else with all its pods healthy."""
    if allowed := budget["status"]["disruptionsAllowed"]:
        return allowed.prose() == "0"
    if budget["spec"]["maxUnavailable"].prose() in _NONE:
        return True
    written = budget["spec"]["minAvailable"].prose()
    if (least := as_integer(written.removesuffix("%"))) is None:
        return False
    return (math.ceil(pods * least / 100) if written.endswith("%") else least) >= pods
