"""One batch, packed and launched."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.core.money import tidy
from skuref.kubernetes.pods import Workload
from skuref.plan.launch import Launch, Launcher
from skuref.scheduling.packing import Pending, pack
from skuref.scheduling.schedule import Schedule
from skuref.scheduling.template import NodeClaimTemplate


class PlannedNode(NamedTuple):
    """A node that would be launched."""

    template: NodeClaimTemplate
    launch: Launch
    pods: Counter[Workload]

    @property
    def type(self) -> InstanceType:
        """Its instance type."""
        return self.template.index.types[self.launch.position]

    @property
    def pool(self) -> str:
        """The name of its pool."""
        return self.template.types.name or ""


class Simulation(NamedTuple):
    """The nodes for a batch, and the pods that get none."""

    schedule: Schedule
    nodes: list[PlannedNode]
    pending: Mapping[Workload, Pending]
    relaxed: Counter[Workload]

    @property
    def hourly(self) -> Decimal | None:
        """None if any node has no price."""
        return hourly_if_known(self.nodes)

    @property
    def on_spot(self) -> Counter[Workload]:
        """How many pods of each workload are on spot nodes."""
        return pods_on(node for node in self.nodes if node.launch.capacity_type == keys.SPOT)


def simulate(
    schedule: Schedule, replicas: Mapping[Workload, int], launcher: Launcher
) -> Simulation:
    """Pack the replicas, and launch each node."""
    state, pending, relaxed = pack(schedule, replicas, preferred=launcher.preferred)
    planned = [
        PlannedNode(claim.template, launcher.launch(claim), pods) for claim, pods in state.nodes
    ]
    return Simulation(schedule, planned, pending, relaxed)


def hourly_of(nodes: Iterable[PlannedNode]) -> Decimal:
    """The sum of the prices that are known."""
    return tidy(sum(filter(None, (node.launch.hourly for node in nodes)), Decimal(0)))


def hourly_if_known(nodes: Sequence[PlannedNode]) -> Decimal | None:
    """The sum of the prices, or None if any node has none."""
    return hourly_of(nodes) if all(node.launch.hourly is not None for node in nodes) else None


def pods_on(nodes: Iterable[PlannedNode]) -> Counter[Workload]:
    """How many pods of each workload the nodes hold."""
    pods: Counter[Workload] = Counter()
    for node in nodes:
        pods.update(node.pods)
    return pods
