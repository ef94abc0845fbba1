"""How many replicas of a workload fit on each of a pool's types, after DaemonSets."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from msgspec import Struct

from skuref.core import keys
from skuref.core.instance_type import InstanceType, Resources
from skuref.core.quantity import ZERO, Quantity
from skuref.kubernetes.pods import Workload
from skuref.scheduling.node_affinity import Attempt, attempts
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_set import NO_TYPES, NOTHING, Match, TypeSet

REAL_MEMORY = "real memory"


class Fit(Struct, frozen=True):
    """`replicas` is None where a value is unknown, and `sustainable` where there is no HPA."""

    replicas: int | None
    limited_by: str | None
    short: Resources
    sustainable: int | None = None


class FreeResources(Struct, frozen=True, cache_hash=True):
    """What a node has left for workloads, in thousandths. Many types have the same."""

    free: tuple[tuple[str, int], ...]
    unknown: frozenset[str]
    cpu_capacity: int

    def fit(self, requests: Resources | None, cpu_at_target: float | None = None) -> Fit:
        """How many such pods fit."""
        if requests is None:
            return Fit(None, None, {})
        free = dict(self.free)
        times_held = {
            resource: free.get(resource, 0) // amount.milli
            for resource, amount in requests.items()
            if resource not in self.unknown
        }
        # DaemonSets that overfill a node rule it out, whatever the pod itself asks for.
        for resource, left in self.free:
            if left < 0:
                times_held[resource] = 0
        tightest = min(times_held, key=times_held.__getitem__) if times_held else None
        if tightest is not None and times_held[tightest] < 1:
            short = {r: _short(r, requests, free) for r, times in times_held.items() if times < 1}
            return Fit(0, tightest, short, None if cpu_at_target is None else 0)
        if tightest is None or len(times_held) < len(requests):
            return Fit(None, None, {})
        replicas = times_held[tightest]
        if cpu_at_target is None or keys.CPU in self.unknown:
            return Fit(replicas, tightest, {})
        return Fit(
            replicas, tightest, {}, min(replicas, int(free.get(keys.CPU, 0) / cpu_at_target))
        )


def _short(resource: str, requests: Resources, free: Mapping[str, int]) -> Quantity:
    missing = requests.get(resource, ZERO).milli - free.get(resource, 0)
    in_bytes = resource in (keys.MEMORY, keys.STORAGE) or resource.startswith(keys.HUGEPAGES)
    return Quantity(missing, binary=in_bytes)


class NodeClaimTemplate:
    """A pool's types, with what overlays add to each and DaemonSets take from it."""

    def __init__(
        self,
        selection: PoolTypes,
        overlaid: Mapping[int, Resources],
        daemon_sets: Iterable[Workload],
    ) -> None:
        self.selection = selection
        self.overlaid = overlaid
        self.daemon_sets = [
            (daemon_set, types)
            for daemon_set in daemon_sets
            if (types := _runs_on(daemon_set, selection))
        ]
        self.free: dict[int, FreeResources] = {}
        self.groups: dict[FreeResources, TypeSet] = defaultdict(TypeSet)
        for position in selection.match.possible:
            space = self.free[position] = self._space(position)
            self.groups[space] |= TypeSet.of([position])
        self._usable = TypeSet.union(
            t for s, t in self.groups.items() if all(n >= 0 for _, n in s.free)
        )
        self._sorted_amounts: dict[str, tuple[list[int], list[TypeSet], TypeSet]] = {}

    def holding(self, requests: Resources | None, memory: str = keys.MEMORY) -> Match:
        """The types on which one such pod fits, by Karpenter's memory or by REAL_MEMORY."""
        match = Match(NO_TYPES if requests is None else self._usable, self._usable)
        for resource, amount in (requests or {}).items():
            amounts, at_least, unknown = self._sorted_amount(
                memory if resource == keys.MEMORY else resource
            )
            sure = at_least[bisect_left(amounts, amount.milli)]
            match &= Match(sure, sure | unknown)
        return match

    def _sorted_amount(self, resource: str) -> tuple[list[int], list[TypeSet], TypeSet]:
        """The free amounts in rising order, the types that have at least each, and the unknown."""
        if resource not in self._sorted_amounts:
            by_amount: dict[int | None, TypeSet] = defaultdict(TypeSet)
            for position, space in self.free.items():
                by_amount[self._free(resource, position, space)] |= TypeSet.of([position])
            amounts = sorted(amount for amount in by_amount if amount is not None)
            from_top = accumulate(
                (by_amount[amount] for amount in reversed(amounts)), or_, initial=NO_TYPES
            )
            self._sorted_amounts[resource] = (amounts, list(from_top)[::-1], by_amount[None])
        return self._sorted_amounts[resource]

    def _free(self, resource: str, position: int, space: FreeResources) -> int | None:
        if resource != REAL_MEMORY:
            return None if resource in space.unknown else dict(space.free).get(resource, 0)
        instance_type = self.selection.index.types[position]
        free = self._free(keys.MEMORY, position, space)
        if instance_type.real_memory is None or free is None:
            return None
        assumed = instance_type.karpenter.allocatable.get(keys.MEMORY, ZERO)
        return free + (instance_type.real_memory.allocatable - assumed).milli

    def _space(self, position: int) -> FreeResources:
        instance_type: InstanceType = self.selection.index.types[position]
        extra = self.overlaid.get(position, {})
        free = {
            name: amount.milli
            for name, amount in (instance_type.karpenter.allocatable | extra).items()
        }
        unknown = {
            key for key in instance_type.unknown if key not in self.selection.index.declared
        } - free.keys()
        taken = [{keys.MEMORY: n} for name, n in extra.items() if name.startswith(keys.HUGEPAGES)]
        for daemon_set, types in self.daemon_sets:
            if position in types:
                if daemon_set.demand is None:
                    unknown |= {keys.CPU, keys.MEMORY}
                taken.append(daemon_set.demand.requests if daemon_set.demand else _ONE_SLOT)
        for requests in taken:
            for name, amount in requests.items():
                free[name] = free.get(name, 0) - amount.milli
        known = tuple((name, left) for name, left in free.items() if name not in unknown)
        return FreeResources(
            known, frozenset(unknown), instance_type.karpenter.capacity.get(keys.CPU, ZERO).milli
        )


_ONE_SLOT = {keys.PODS: Quantity.of(1)}


def _runs_on(daemon_set: Workload, selection: PoolTypes) -> TypeSet:
    """Any required term will do. Where that is undecided, the DaemonSet is counted."""
    tried = attempts(daemon_set, selection, preferences=False)
    return TypeSet.union(attempt.match.possible for attempt in tried)


class Placement(NamedTuple):
    """A workload in a pool: the types whose labels suit both, and those on which it fits."""

    workload: Workload
    template: NodeClaimTemplate
    attempt: Attempt
    fits: Match
    refusal: str | None

    @property
    def suits(self) -> Match:
        """The types whose labels suit both the pool and the pod."""
        return self.attempt.match

    @property
    def requests(self) -> Resources | None:
        """What one pod requests."""
        return self.workload.requests

    def fit(self, position: int, cpu_at_target: float | None = None) -> Fit:
        """How many replicas fit on one type."""
        return self.template.free[position].fit(self.requests, cpu_at_target)

    def closest(self) -> tuple[InstanceType, Fit] | None:
        """Of the types that suit, the one that comes nearest to holding the pod."""
        requests = self.requests or {}

        def distance(fit: Fit) -> float:
            return sum(n.milli / max(requests.get(r, n).milli, 1) for r, n in fit.short.items())

        firsts = sorted(
            next(iter(shared))
            for types in self.template.groups.values()
            if (shared := types & self.suits.possible)
        )
        best = min(firsts, key=lambda position: distance(self.fit(position)), default=None)
        return None if best is None else (self.template.selection.index.types[best], self.fit(best))


def place(workload: Workload, template: NodeClaimTemplate) -> Placement:
    """The first reading of the pod's affinity that works or, if none does, the most telling."""
    holding = template.holding(workload.requests)
    failed: list[Placement] = []
    for attempt in attempts(workload, template.selection):
        fits = attempt.match & holding
        shortage = template.selection.short_of_values(fits.possible, attempt.sets)
        if fits.possible and not shortage:
            return Placement(workload, template, attempt, fits, None)
        refusal = str(shortage) if shortage else attempt.refusal
        failed.append(Placement(workload, template, attempt, NOTHING, refusal))
    return max(reversed(failed), key=lambda placement: len(placement.suits.possible))
