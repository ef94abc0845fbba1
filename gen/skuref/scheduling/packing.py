"""Packing a batch of pods onto nodes, in the order of Karpenter's scheduler."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from operator import le
from typing import NamedTuple, TypeAlias

from skuref.core import keys
from skuref.core.frozen import FrozenDict
from skuref.core.quantity import ZERO
from skuref.kubernetes.pods import Workload
from skuref.scheduling.node_claim import Candidate, NodeClaim
from skuref.scheduling.placement import why_never_tried
from skuref.scheduling.refusal import Refusal
from skuref.scheduling.relaxation import Pod
from skuref.scheduling.schedule import Schedule
from skuref.scheduling.template import Millis, NodeClaimTemplate, millis
from skuref.scheduling.topology import PodTopology, Topology
from skuref.scheduling.type_set import TypeSet

_Order: TypeAlias = tuple[int, int, int]
"""A node's pods, its place among those with as many, and its number."""


_USUAL = (keys.CPU, keys.MEMORY, keys.PODS)


PreferredTypes: TypeAlias = Callable[[NodeClaim], Iterable[TypeSet]]
"""Subsets of a new node's types to which it is better narrowed, the best first."""


class PackedNode(NamedTuple):
    """A node, running or yet to be launched, and the pods on it."""

    claim: NodeClaim
    pods: Counter[Workload]


class State(NamedTuple):
    """What a batch starts from, and what it leaves. Topology is counted from the nodes' pods."""

    nodes: Sequence[PackedNode] = ()
    remaining: Mapping[NodeClaimTemplate, Millis] = FrozenDict()
    """What is left of each pool's limits. A pool that is not listed has all of them."""


EMPTY_CLUSTER = State()


class _OpenNode:
    """A node claim with the pods that it has taken so far."""

    def __init__(self, number: int, claim: NodeClaim, pods: Counter[Workload]) -> None:
        self.number = number
        self.claim = claim
        self.pods = pods
        self.order: _Order = (pods.total(), 0, number)
        self._room: list[float] | None = None

    def take(self, workload: Workload, claim: NodeClaim, clock: int) -> None:
        """Add a pod, which makes the node this claim."""
        pods = self.order[0] + 1
        # As under a stable sort, a new node follows its equals, and one that has grown leads them.
        self.order = (pods, clock if pods == 1 else -clock, self.number)
        self.claim = claim
        self._room = None
        self.pods[workload] += 1

    def may_hold(self, needs: Sequence[int]) -> bool:
        """A quick test that spares most full nodes the real one."""
        if self._room is None:
            claim = self.claim
            self._room = [
                claim.template.most_free(name, claim.types.possible) - claim.requests.get(name, 0)
                for name in _USUAL
            ]
        return all(map(le, needs, self._room))


class Pending(NamedTuple):
    """A workload's pods that got no node, and why each pool refused the last of them."""

    replicas: int
    pod: Pod
    refusals: Mapping[NodeClaimTemplate, Refusal]


class Packing(NamedTuple):
    """What became of a batch."""

    state: State
    """Its nodes are those of the starting state, and then the new ones."""
    pending: Mapping[Workload, Pending]
    relaxed: Counter[Workload]
    """How many times each workload's pods were relaxed."""


class _Attempt:
    """One relaxation of a workload's pod, and the open nodes that may still take it."""

    def __init__(
        self,
        topology: PodTopology,
        candidate: Callable[[NodeClaimTemplate], Candidate],
        needs: Sequence[int],
    ) -> None:
        self.topology, self.needs = topology, needs
        self.candidate = cache(candidate)
        self.by_label = topology.requirements if topology.by_label else None
        self.queue: list[_Order] = []
        self.nodes_seen = 0
        self.refusals: dict[NodeClaimTemplate, Refusal] = {}


def pack(
    schedule: Schedule,
    replicas: Mapping[Workload, int],
    state: State = EMPTY_CLUSTER,
    preferred: PreferredTypes = lambda claim: (),
) -> Packing:
    """Place every replica that can be placed. Ties fall by name, so that the result repeats."""
    return _Batch(schedule, replicas, state, preferred).solve()


def is_planned(template: NodeClaimTemplate) -> bool:
    """Whether Karpenter launches nodes of the pool for pending pods."""
    return template.is_provisioned and not why_never_tried(template.pool)


class _Batch:
    def __init__(
        self,
        schedule: Schedule,
        replicas: Mapping[Workload, int],
        state: State,
        preferred: PreferredTypes,
    ) -> None:
        self._schedule = schedule
        self._replicas = replicas
        self._preferred = preferred
        self._templates = [template for template in schedule.templates if is_planned(template)]
        self._any = (self._templates or schedule.templates)[0]
        self._relaxed: Counter[Workload] = Counter()
        self._placed = 0

        running = [workload for node in state.nodes for workload in node.pods]
        workloads = dict.fromkeys([*replicas, *running])
        as_written = [schedule.steps(workload, self._any)[0] for workload in workloads]
        self._topology = Topology(as_written, self._templates or [self._any])
        self._nodes: list[_OpenNode] = []
        for number, (claim, pods) in enumerate(state.nodes):
            self._nodes.append(_OpenNode(number, claim, pods.copy()))
            for workload in pods.elements():
                self._topology.record(workload, number, claim)

        self._remaining: dict[NodeClaimTemplate, Millis] = {}
        self._within: dict[NodeClaimTemplate, TypeSet] = {}
        for template in self._templates:
            limits = millis(template.pool.limits) if template.pool else {}
            self._remaining[template] = dict(state.remaining.get(template, limits))
            self._within[template] = template.within(self._remaining[template])

    def solve(self) -> Packing:
        """A pod that fails is tried again, for as long as any other makes progress."""
        waiting = {w: self._replicas[w] for w in sorted(self._replicas, key=self._place_in_queue)}
        while True:
            placed = self._placed
            failures = {w: self._place_replicas(w, replicas) for w, replicas in waiting.items()}
            pending = {workload: failed for workload, failed in failures.items() if failed}
            waiting = {workload: failed.replicas for workload, failed in pending.items()}
            if not pending or placed == self._placed:
                nodes = [PackedNode(node.claim, node.pods) for node in self._nodes]
                return Packing(State(nodes, self._remaining), pending, self._relaxed)

    def _place_in_queue(self, workload: Workload) -> tuple[object, ...]:
        requests = self._any.requests_of(workload) or {}
        cpu, memory = (requests.get(name, ZERO).milli for name in (keys.CPU, keys.MEMORY))
        return -cpu, -memory, workload.namespace, workload.name, workload.kind

    def _place_replicas(self, workload: Workload, replicas: int) -> Pending | None:
        steps = range(len(self._schedule.steps(workload, self._any)))
        attempts = [self._attempt(workload, step) for step in steps]
        for left in range(replicas, 0, -1):
            for step, attempt in enumerate(attempts):
                if self._join_open_node(attempt) or self._open_node(attempt):
                    self._relaxed[workload] += step
                    break
            else:  # Nothing has changed for the replicas that follow.
                return Pending(left, attempts[-1].topology.pod, attempts[-1].refusals)
        return None

    def _attempt(self, workload: Workload, step: int) -> _Attempt:
        steps = partial(self._schedule.steps, workload)
        demand = workload.demand
        readings = (demand.requests, demand.without_pod_level) if demand else ({},)
        return _Attempt(
            self._topology.rules(steps(self._any)[step]),
            lambda template: Candidate.of(steps(template)[step], template),
            [min(requests.get(name, ZERO) for requests in readings).milli for name in _USUAL],
        )

    def _join_open_node(self, attempt: _Attempt) -> bool:
        """The node with the fewest pods comes first. Only topology can take back a refusal."""
        queue, nodes = attempt.queue, self._nodes
        for node in nodes[attempt.nodes_seen :]:
            if node.may_hold(attempt.needs) and not attempt.candidate(node.claim.template).refusal:
                heapq.heappush(queue, node.order)
        attempt.nodes_seen = len(nodes)
        kept, joined = [], False
        while queue and not joined:
            order = heapq.heappop(queue)
            node = nodes[order[2]]
            if order != node.order:  # Another relaxation of the pod has joined it since.
                heapq.heappush(queue, node.order)
            elif group := attempt.topology.refusing(node.number):
                if group.kind == "affinity":  # The pod that it needs may yet arrive.
                    kept.append(order)
            elif isinstance(claim := self._added(attempt, node.claim), NodeClaim):
                self._commit(node, claim, attempt)
                kept.append(node.order)
                joined = True
            elif attempt.by_label and isinstance(
                self._added(attempt, node.claim, False), NodeClaim
            ):
                kept.append(order)
        for order in kept:
            heapq.heappush(queue, order)
        return joined

    def _open_node(self, attempt: _Attempt) -> bool:
        number = len(self._nodes)
        group = attempt.topology.refusing(number)
        for template in self._templates:
            claim = Refusal("topology", group.key) if group else self._new_claim(attempt, template)
            if isinstance(claim, Refusal):
                attempt.refusals[template] = claim
                continue
            node = _OpenNode(number, claim, Counter())
            self._nodes.append(node)
            self._commit(node, claim, attempt)
            self._take_from_limits(claim)
            return True
        return False

    def _new_claim(self, attempt: _Attempt, template: NodeClaimTemplate) -> NodeClaim | Refusal:
        """Types that are undecided or have no price are used only if the pod needs them."""
        within = self._within[template]
        widest = self._added(attempt, NodeClaim.empty(template, within))
        if isinstance(widest, NodeClaim):
            for types in self._preferred(widest):
                narrower = self._added(attempt, NodeClaim.empty(template, types))
                if isinstance(narrower, NodeClaim):
                    return narrower
        return widest

    @staticmethod
    def _added(attempt: _Attempt, claim: NodeClaim, topology: bool = True) -> NodeClaim | Refusal:
        return claim.add(attempt.candidate(claim.template), attempt.by_label if topology else None)

    def _commit(self, node: _OpenNode, claim: NodeClaim, attempt: _Attempt) -> None:
        workload = attempt.topology.pod.workload
        self._placed += 1
        node.take(workload, claim, self._placed)
        self._topology.record(workload, node.number, claim)

    def _take_from_limits(self, claim: NodeClaim) -> None:
        """A node counts as the largest of the types that it may become."""
        template, types = claim.template, claim.types.possible
        remaining: Millis = self._remaining[template]
        for resource in remaining:
            is_count = resource == keys.NODES
            remaining[resource] -= (
                1000 if is_count else template.amounts("capacity", resource).largest(types)
            )
        self._within[template] = template.within(remaining)
