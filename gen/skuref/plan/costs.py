"""How a plan's cost divides.

Each node's price is split evenly among its CPU, its memory and, if it has any, its accelerators.
Each of those parts then divides as the resource does.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from msgspec import Struct

from skuref.catalog import Catalog
from skuref.core import keys
from skuref.core.money import SHARE_PLACES, tidy
from skuref.kubernetes.pods import Workload
from skuref.plan.simulation import PlannedNode, hourly_of
from skuref.scheduling.template import Millis, millis

K = TypeVar("K")


class Uses(Struct, frozen=True):
    """What the money buys."""

    requests: Decimal
    daemon_sets: Decimal
    reservations: Decimal
    idle: Decimal


def divide(nodes: Sequence[PlannedNode], catalog: Catalog) -> tuple[Uses, dict[Workload, Decimal]]:
    """By use, and by workload. Each adds up to the price of the nodes that have one."""
    uses = dict.fromkeys(Uses.__struct_fields__, 0.0)
    workloads: dict[Workload, float] = defaultdict(float)
    for node in nodes:
        if hourly := float(node.launch.hourly or 0):
            sizes = _sizes(node, catalog)
            asked = {
                workload: pods * _share(millis(node.template.requests_of(workload) or {}), sizes)
                for workload, pods in node.pods.items()
            }
            for use, share in _uses(node, sizes, sum(asked.values())).items():
                uses[use] += hourly * share
            # A workload pays for its node's overhead and idle room in step with its requests.
            weights: Mapping[Workload, float] = asked if any(asked.values()) else node.pods
            whole = sum(weights.values())
            for workload, weight in weights.items():
                workloads[workload] += hourly * weight / whole
    total = hourly_of(nodes)
    return Uses(**_adding_up_to(total, uses)), _adding_up_to(total, workloads)


def _sizes(node: PlannedNode, catalog: Catalog) -> Millis:
    capacity = node.template.capacity(node.launch.position)
    nominal = catalog.computed(node.type.name).karpenter.breakdowns[keys.MEMORY].nominal
    sizes = {keys.CPU: capacity[keys.CPU], keys.MEMORY: nominal or capacity[keys.MEMORY]}
    asked = {name for workload in node.pods for name in workload.requests or ()}
    devices = [name for name in capacity if name in node.template.model.scheduler.accelerators]
    # A device and its cores are two names for one thing.
    counted = sorted(filter(capacity.__getitem__, devices), key=lambda name: name not in asked)[:1]
    return millis(sizes | {name: capacity[name] for name in counted})


def _share(amounts: Mapping[str, int], sizes: Millis) -> float:
    return sum(amounts.get(name, 0) / size for name, size in sizes.items()) / len(sizes)


def _uses(node: PlannedNode, sizes: Millis, requested: float) -> dict[str, float]:
    position = node.launch.position
    allocatable = _share(millis(node.template.allocatable(position)), sizes)
    free = _share(dict(node.template.free(position).free), sizes)
    return {
        "requests": requested,
        "daemon_sets": allocatable - free,
        "reservations": 1 - allocatable,
        "idle": max(free - requested, 0),
    }


def _adding_up_to(total: Decimal, parts: Mapping[K, float]) -> dict[K, Decimal]:
    """What rounding leaves over goes to the largest part."""
    rounded = {key: Decimal(amount).quantize(SHARE_PLACES) for key, amount in parts.items()}
    if rounded:
        rounded[max(parts, key=parts.__getitem__)] += total - sum(rounded.values())
    return {key: tidy(amount + 0) for key, amount in rounded.items()}
