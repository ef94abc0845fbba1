"""The node that a group in a file will have, before the group exists."""

from skuref.base.core import keys
from skuref.base.core.instance_type import InstanceType
from skuref.base.core.quantity import Quantity
from skuref.base.core.wording import some
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.nodes import Node
from skuref.cluster.nodes.similarity.node_groups import Group
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.resolution import resolve
from skuref.cluster.scheduling.type_providers import CatalogTypes
from skuref.reference.catalog import Catalog

_SHAPE = (keys.CPU, keys.MEMORY, *keys.GPUS)
NOT_EVALUATED = (
    "labels that the files do not show, such as the id of a launch template that eksctl makes",
    "memory between different types, which is estimated",
)


def planned_groups(pools: list[NodePool], catalog: Catalog) -> tuple[list[Group], list[str]]:
    """The groups whose node can be predicted, and warnings. A group's first type stands for it."""
    groups, warnings = [], []
    resolution = resolve(Cluster(pools=pools), CatalogTypes(catalog))
    for types in resolution.pools:
        pool, index = types.pool, types.index
        if pool is None or pool.group is None:
            continue
        names = pool.group.types or index.names(types.match.sure)
        members = [index.types[index.position[name]] for name in names if name in index.position]
        if len({_shape(member, catalog) for member in members}) > 1:
            warnings.append(
                f"The types of group {pool.name} differ in CPU, memory or GPUs ({some(names)}). "
                f"The autoscaler treats every node as a {names[0]}, so it can add too few or too "
                "many."
            )
        if members and members[0].name == names[0]:
            node = _node(pool, members[0], types)
            if {keys.MEMORY, keys.PODS} <= node.allocatable.keys():
                groups.append(Group(pool.name, 0, node))
    judged = {group.name for group in groups}
    warnings.extend(
        f"Group {pool.name} is left out, since skuref does not know its type or its image."
        for pool in pools
        if pool.group and pool.name not in judged
    )
    return groups, warnings


def _shape(member: InstanceType, catalog: Catalog) -> tuple[Quantity | None, ...]:
    breakdowns = catalog.computed(member.name).corrected.breakdowns
    return tuple(breakdowns[name].nominal if name in breakdowns else None for name in _SHAPE)


def _node(pool: NodePool, member: InstanceType, types: PoolTypes) -> Node:
    view, placement = member.corrected, types.index.rules.placement
    labels = {
        key: values[0]
        for key, values in member.karpenter.labels.items()
        if len(values) == 1 and keys.ALIASES.get(key, key) not in placement
    }
    labels |= {line.key: line.values[0] for line in pool.labels if line.values}
    capacity, allocatable = dict(view.capacity), dict(view.allocatable)
    if real := member.real_memory:
        capacity[keys.MEMORY], allocatable[keys.MEMORY] = real.capacity, real.allocatable
    return Node(f"a predicted {member.name}", labels, capacity, allocatable, member.cloud)
