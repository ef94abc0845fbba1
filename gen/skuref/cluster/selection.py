"""Which types a NodePool selects, and every reason that it leaves one out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skuref import keys
from skuref.cluster.index import NOTHING, Match, TypeIndex
from skuref.cluster.shelves import Shelf
from skuref.cluster.vocabulary import translate, well_known
from skuref.kubernetes.karpenter import NodePool
from skuref.kubernetes.requirements import Requirement, ValueSet, merge
from skuref.model import InstanceType
from skuref.quantity import ZERO
from skuref.wording import some


class Shortage(NamedTuple):
    """A minValues that the surviving types do not reach."""

    line: Requirement
    found: int

    def __str__(self) -> str:
        return (
            f"minValues asks for {self.line.min_values} values of {self.line.key}, "
            f"and {self.found} remain"
        )


class Selection:
    """A pool evaluated on one cloud. With no pool, it stands for the cloud's whole catalog."""

    def __init__(self, pool: NodePool | None, shelf: Shelf) -> None:
        self.pool = pool
        self.name = pool.name if pool else None
        self.index = index = shelf.index
        self.cloud = index.cloud.id
        self.configuration = shelf.configuration
        self.well_known = well_known(index)
        self.lines = _lines(pool, index) if pool else []
        self.sets = merge(self.lines) | (_own_labels(pool, index) if pool else {})
        self.within_limits = index.where(self._within_limits) if pool and pool.limits else index.all

        match = index.launchable & Match(self.within_limits, self.within_limits)
        match &= index.select(self.sets) & doubt(self.lines, index)
        self.shortage = self.short_of_values(match.possible, self.sets)
        self.match = NOTHING if self.shortage else match

    def short_of_values(self, survivors: int, sets: Mapping[str, ValueSet]) -> Shortage | None:
        for line in self.lines:
            if (
                line.min_values
                and line.key in sets
                and not self.index.unknown(line.key) & survivors
            ):
                values = self.index.values(line.key).items()
                found = sum(
                    1 for value, types in values if types & survivors and value in sets[line.key]
                )
                if survivors and found < line.min_values:
                    return Shortage(line, found)
        return None

    def verdict(self, name: str) -> tuple[bool | None, list[str]]:
        """Whether the pool selects the type, and each reason that it does not or may not."""
        bit = 1 << self.index.position[name]
        each = self.index.types[self.index.position[name]]
        reasons = [*each.not_launchable_because, *label_reasons(each, self.lines, self.index)]
        if not self.within_limits & bit:
            reasons += self._over_limits(each)
        if self.shortage:
            reasons.append(f"{self.shortage}.")
        return (
            True if self.match.sure & bit else None if self.match.possible & bit else False
        ), reasons

    def _within_limits(self, each: InstanceType) -> bool:
        return not self._over_limits(each)

    def _over_limits(self, each: InstanceType) -> list[str]:
        capacity = each.karpenter.capacity or each.karpenter.allocatable
        return [
            f"One node has {capacity[resource]} of {resource}, above the pool's limit of {limit}."
            for resource, limit in (self.pool.limits if self.pool else {}).items()
            if capacity.get(resource, ZERO) > limit and resource in capacity
        ]


def doubt(lines: Iterable[Requirement], index: TypeIndex) -> Match:
    """Every type is undecided if a line that could filter them cannot be read."""
    unreadable = any(line.allowed is None and could_filter(line, index) for line in lines)
    return index.everything.doubted() if unreadable else index.everything


def could_filter(line: Requirement, index: TypeIndex) -> bool:
    return line.key in index.declared or line.hides_its_key


def label_reasons(each: InstanceType, lines: list[Requirement], index: TypeIndex) -> Iterator[str]:
    bit = 1 << index.position[each.name]
    sets = merge(lines)
    refused = False
    for key, allowed in sets.items():
        match = index.label(key, allowed)
        if not match.sure & bit:
            refused |= not match.possible & bit
            asked = " and ".join(line.demand for line in lines if line.key == key)
            yield f"{key} is {_actual(each, key)}; {asked} is required."
    if not refused and not index.offered(sets).possible & bit:
        together = some(map(keys.short, sorted(index.cloud.vocabulary.placement & sets.keys())))
        yield f"No single offering satisfies {together} together."
    for line in lines:
        if line.allowed is None and could_filter(line, index):
            yield f"The requirement at {line.at.file}:{line.at.line} cannot be evaluated."


def _actual(each: InstanceType, key: str) -> str:
    if values := each.karpenter.labels.get(key):
        return some(value or '""' for value in values)
    return "unknown" if key in each.unknown else "absent"


def _lines(pool: NodePool, index: TypeIndex) -> list[Requirement]:
    vocabulary = index.cloud.vocabulary
    lines = translate([*pool.requirements, *pool.labels], vocabulary)
    if pool.is_provisioner:
        mentioned = {line.key for line in lines}
        lines += [
            Requirement(key, "In", values, ValueSet.of("In", values), pool.at)
            for key, values in vocabulary.provisioner_defaults.items()
            if key not in mentioned
        ]
    return lines


def _own_labels(pool: NodePool, index: TypeIndex) -> dict[str, ValueSet]:
    labels = {
        "karpenter.sh/provisioner-name" if pool.is_provisioner else keys.NODE_POOL: pool.name,
        index.cloud.vocabulary.node_class_key: pool.class_ref.name,
        "karpenter.sh/registered": "true",
        "karpenter.sh/initialized": "true",
    }
    return {key: ValueSet.of("In", [value]) for key, value in labels.items() if value}
