"""Packing a batch of pods onto new nodes, in the order of Karpenter's scheduler."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from operator import le
from typing import NamedTuple, TypeAlias

from skuref.core import keys
from skuref.core.quantity import ZERO
from skuref.kubernetes.pods import Workload
from skuref.plan.launch import Launcher
from skuref.plan.topology import PodTopology, Topology
from skuref.scheduling.node_claim import Candidate, NodeClaim
from skuref.scheduling.placement import why_never_tried
from skuref.scheduling.refusal import Refusal
from skuref.scheduling.relaxation import Pod
from skuref.scheduling.schedule import Schedule
from skuref.scheduling.template import Millis, NodeClaimTemplate, millis

_Order: TypeAlias = tuple[int, int, int]
"""A node's pods, its place among those with as many, and its number."""


_USUAL = (keys.CPU, keys.MEMORY, keys.PODS)


class OpenNode:
    """A node claim with the pods that it has taken so far."""

    def __init__(self, number: int, claim: NodeClaim) -> None:
        self.number, self.claim = number, claim
        self.pods: Counter[Workload] = Counter()
        self.order: _Order = (0, 0, number)
        self._room: list[float] | None = None

    def take(self, workload: Workload, claim: NodeClaim, clock: int) -> None:
        """Add a pod, which makes the node this claim."""
        pods = self.order[0] + 1
        # As under a stable sort, a new node follows its equals, and one that has grown leads them.
        self.order = (pods, clock if pods == 1 else -clock, self.number)
        self.claim, self._room = claim, None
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

    nodes: list[OpenNode]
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


def pack(schedule: Schedule, replicas: Mapping[Workload, int], launcher: Launcher) -> Packing:
    """Place every replica that can be placed. Ties fall by name, so that the result repeats."""
    templates = [template for template in schedule.templates if is_planned(template)]
    return _Batch(schedule, templates, replicas, launcher).solve()


def is_planned(template: NodeClaimTemplate) -> bool:
    """Whether Karpenter launches nodes of the pool for pending pods."""
    return template.is_provisioned and not why_never_tried(template.pool)


class _Batch:
    def __init__(
        self,
        schedule: Schedule,
        templates: list[NodeClaimTemplate],
        replicas: Mapping[Workload, int],
        launcher: Launcher,
    ) -> None:
        self._schedule, self._templates, self._launcher = schedule, templates, launcher
        self._replicas = replicas
        self._any = (templates or schedule.templates)[0]
        written = [schedule.steps(workload, self._any)[0] for workload in replicas]
        self._topology = Topology(written, templates or [self._any])
        self._nodes: list[OpenNode] = []
        self._remaining = {t: millis(t.pool.limits) if t.pool else {} for t in templates}
        self._within = {t: t.within(limits) for t, limits in self._remaining.items()}
        self._relaxed: Counter[Workload] = Counter()
        self._placed = 0

    def solve(self) -> Packing:
        """A pod that fails is tried again, for as long as any other makes progress."""
        waiting = {w: self._replicas[w] for w in sorted(self._replicas, key=self._place_in_queue)}
        while True:
            placed = self._placed
            failures = {w: self._place_replicas(w, replicas) for w, replicas in waiting.items()}
            pending = {workload: failed for workload, failed in failures.items() if failed}
            waiting = {workload: failed.replicas for workload, failed in pending.items()}
            if not pending or placed == self._placed:
                return Packing(self._nodes, pending, self._relaxed)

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
            [min(own.get(name, ZERO) for own in readings).milli for name in _USUAL],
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
            node = nodes[(order := heapq.heappop(queue))[2]]
            if order != node.order:  # Another relaxation of the pod has joined it since.
                heapq.heappush(queue, node.order)
            elif group := attempt.topology.refusing(node.number):
                kept += [order] if group.kind == "affinity" else []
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
            self._nodes.append(node := OpenNode(number, claim))
            self._commit(node, claim, attempt)
            self._take_from_limits(claim)
            return True
        return False

    def _new_claim(self, attempt: _Attempt, template: NodeClaimTemplate) -> NodeClaim | Refusal:
        """Types that are undecided or have no price are used only if the pod needs them."""
        within = self._within[template]
        widest = self._added(attempt, NodeClaim.empty(template, within))
        if isinstance(widest, NodeClaim):
            for types in self._launcher.preferred(widest):
                narrower = self._added(attempt, NodeClaim.empty(template, types))
                if isinstance(narrower, NodeClaim):
                    return narrower
        return widest

    @staticmethod
    def _added(attempt: _Attempt, claim: NodeClaim, topology: bool = True) -> NodeClaim | Refusal:
        return claim.add(attempt.candidate(claim.template), attempt.by_label if topology else None)

    def _commit(self, node: OpenNode, claim: NodeClaim, attempt: _Attempt) -> None:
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
