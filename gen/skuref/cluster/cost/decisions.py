"""What an edit of the pools changes beside the cost, and so needs a decision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from skuref.base.core import keys
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.cost.nodes import PlannedNode, pods_on
from skuref.cluster.cost.pool_edits import AS_FAST, mean_speed
from skuref.cluster.cost.simulation import Simulation
from skuref.cluster.scheduling.relaxation import daemon_pods
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_index import admits_kind

ON_SPOT = "pods on spot"
_HUGE_CPUS = 32
CONCENTRATED = f"most pods on one or two nodes of {_HUGE_CPUS} vCPUs or more"


def decisions(before: Simulation, after: Simulation) -> frozenset[str]:
    """A phrase for each thing that whoever makes the edit has to accept."""
    found: set[str] = set()
    if after.on_spot - before.on_spot:
        found.add(ON_SPOT)
    templates = {template.types.name: template for template in before.schedule.templates}
    for template in after.schedule.templates:
        found.update(_of_types(templates[template.types.name], template))
    earlier = nodes_by_pool(before)
    for pool, nodes in nodes_by_pool(after).items():
        found.update(_of_nodes(earlier.get(pool, before.nodes), nodes))
    return frozenset(found)


def is_concentrated(result: Simulation) -> bool:
    """Whether one or two huge new nodes hold most of the pods, and more than one each."""
    huge = (node for node in result.nodes if _cpus(node) >= _HUGE_CPUS)
    fullest = sorted((node.pods.total() for node in huge), reverse=True)[:2]
    pods = pods_on([*result.running, *result.nodes]).total()
    return sum(fullest) > max(pods / 2, len(fullest))


def nodes_by_pool(result: Simulation) -> dict[str, list[PlannedNode]]:
    """The new nodes of each pool that has any."""
    nodes = defaultdict(list)
    for node in result.nodes:
        nodes[node.pool].append(node)
    return dict(nodes)


def _of_types(before: NodeClaimTemplate, after: NodeClaimTemplate) -> Iterator[str]:
    if before.pool is after.pool:
        return
    old, new = (set(t.index.names(t.selected.possible)) for t in (before, after))
    if new - old:
        yield "your reserved instances or savings plans may not cover the change"
    if _allows_arm(after) and not _allows_arm(before):
        yield "Arm nodes, which need arm64 images"
    if old - new and admits_kind(before.types.requirements, keys.SPOT, before.index.rules):
        yield "fewer of today's spot types, which can mean more interruptions"


def _allows_arm(template: NodeClaimTemplate) -> bool:
    on_arm = template.index.values(keys.ARCH).get("arm64")
    return bool(on_arm and on_arm & template.selected.possible)


def _of_nodes(before: Sequence[PlannedNode], after: Sequence[PlannedNode]) -> Iterator[str]:
    old, new = mean_speed(before), mean_speed(after)
    if old and new:
        if new < AS_FAST * old:
            yield "slower vCPUs"
    elif {node.type.family for node in after} - {node.type.family for node in before}:
        yield "vCPUs that may be slower" if new else "vCPUs of unknown speed"
    if _all_have_disks(before) and not _all_have_disks(after):
        yield "nodes without local disks"
    if _has_arm(after) and not _has_arm(before):
        yield "Arm nodes, which need arm64 images"
    for daemon_set, _ in before[0].template.daemon_sets:
        ran, runs = (_runs_on(daemon_set, nodes) for nodes in (before, after))
        if (all(ran) and not all(runs)) or (any(ran) and not any(runs)):
            yield f"nodes without {daemon_set.title}"


def _all_have_disks(nodes: Sequence[PlannedNode]) -> bool:
    return all(node.type.hardware.local_disk_gb for node in nodes)


def _has_arm(nodes: Sequence[PlannedNode]) -> bool:
    return any("arm64" in node.type.karpenter.labels.get(keys.ARCH, ()) for node in nodes)


def _runs_on(daemon_set: Workload, nodes: Sequence[PlannedNode]) -> set[bool]:
    """Whether a DaemonSet's selectors suit the nodes: true, false, or both."""
    types, rules = nodes[0].template.types, nodes[0].template.index.rules
    wanted = [pod.requirements for pod in daemon_pods(daemon_set, rules)]
    offerings = {(node.launch.offering.position, node.capacity_type) for node in nodes}
    return {
        any(position in types.select(w).possible and admits_kind(w, kind, rules) for w in wanted)
        for position, kind in offerings
    }


def _cpus(node: PlannedNode) -> float:
    capacity = node.template.index.view(node.type).capacity.get(keys.CPU)
    return capacity.milli / 1000 if capacity else 0
