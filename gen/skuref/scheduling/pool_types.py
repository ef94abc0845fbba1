"""Which types a NodePool selects, and every reason that it leaves one out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.core.quantity import ZERO
from skuref.core.wording import some
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.requirements import Requirement, ValueSet, merge
from skuref.scheduling.label_keys import translate, well_known
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_providers import ConfiguredTypes
from skuref.scheduling.type_set import NOTHING, Match, TypeSet


class Shortage(NamedTuple):
    """A minValues that the surviving types do not reach."""

    line: Requirement
    found: int

    def __str__(self) -> str:
        return (
            f"minValues asks for {self.line.min_values} values of {self.line.key}, "
            f"and {self.found} remain"
        )


class PoolTypes:
    """A pool evaluated on one cloud. With no pool, it stands for the cloud's whole catalog."""

    def __init__(self, pool: NodePool | None, configured: ConfiguredTypes) -> None:
        self.pool = pool
        self.name = pool.name if pool else None
        self.index = index = configured.index
        self.cloud = index.cloud.id
        self.configuration = configured.configuration
        self.well_known = well_known(index)
        self.lines = _lines(pool, index) if pool else []
        self.sets = merge(self.lines) | (_own_labels(pool, index) if pool else {})
        self.within_limits = index.where(self._within_limits) if pool and pool.limits else index.all

        match = index.launchable & Match(self.within_limits, self.within_limits)
        match &= index.select(self.sets) & unevaluated(self.lines, index)
        self.shortage = self.short_of_values(match.possible, self.sets)
        self.match = NOTHING if self.shortage else match

    def short_of_values(self, survivors: TypeSet, sets: Mapping[str, ValueSet]) -> Shortage | None:
        """The first minValues that the surviving types do not reach."""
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
        position = self.index.position[name]
        instance_type = self.index.types[position]
        reasons = [
            *instance_type.not_launchable_because,
            *label_reasons(instance_type, self.lines, self.index),
        ]
        if position not in self.within_limits:
            reasons += self._over_limits(instance_type)
        if self.shortage:
            reasons.append(f"{self.shortage}.")
        return (
            True
            if position in self.match.sure
            else None
            if position in self.match.possible
            else False
        ), reasons

    def _within_limits(self, instance_type: InstanceType) -> bool:
        return not self._over_limits(instance_type)

    def _over_limits(self, instance_type: InstanceType) -> list[str]:
        capacity = instance_type.karpenter.capacity or instance_type.karpenter.allocatable
        return [
            f"One node has {capacity[resource]} of {resource}, above the pool's limit of {limit}."
            for resource, limit in (self.pool.limits if self.pool else {}).items()
            if capacity.get(resource, ZERO) > limit and resource in capacity
        ]


def unevaluated(lines: Iterable[Requirement], index: TypeIndex) -> Match:
    """Every type is undecided if a line that could filter them cannot be read."""
    unreadable = any(line.allowed is None and could_filter(line, index) for line in lines)
    return index.everything.as_undecided() if unreadable else index.everything


def could_filter(line: Requirement, index: TypeIndex) -> bool:
    """Whether the requirement's key is, or may be, one that types declare."""
    return line.key in index.declared or line.hides_its_key


def label_reasons(
    instance_type: InstanceType, lines: list[Requirement], index: TypeIndex
) -> Iterator[str]:
    """A sentence for each requirement that the type fails or may fail."""
    position = index.position[instance_type.name]
    sets = merge(lines)
    refused = False
    for key, allowed in sets.items():
        match = index.label(key, allowed)
        if position not in match.sure:
            refused |= position not in match.possible
            asked = " and ".join(line.demand for line in lines if line.key == key)
            yield f"{key} is {_actual(instance_type, key)}; {asked} is required."
    if not refused and position not in index.offered(sets).possible:
        together = some(map(keys.short, sorted(index.rules.placement & sets.keys())))
        yield f"No single offering satisfies {together} together."
    for line in lines:
        if line.allowed is None and could_filter(line, index):
            yield f"The requirement at {line.at.file}:{line.at.line} cannot be evaluated."


def _actual(instance_type: InstanceType, key: str) -> str:
    if values := instance_type.karpenter.labels.get(key):
        return some(value or '""' for value in values)
    return "unknown" if key in instance_type.unknown else "absent"


def _lines(pool: NodePool, index: TypeIndex) -> list[Requirement]:
    rules = index.rules
    lines = translate([*pool.requirements, *pool.labels], rules)
    if pool.is_provisioner:
        mentioned = {line.key for line in lines}
        lines += [
            Requirement(key, "In", values, ValueSet.of("In", values), pool.at)
            for key, values in rules.provisioner_defaults.items()
            if key not in mentioned
        ]
    return lines


def _own_labels(pool: NodePool, index: TypeIndex) -> dict[str, ValueSet]:
    labels = {
        "karpenter.sh/provisioner-name" if pool.is_provisioner else keys.NODE_POOL: pool.name,
        index.model.node_class_key: pool.class_ref.name,
        "karpenter.sh/registered": "true",
        "karpenter.sh/initialized": "true",
    }
    return {key: ValueSet.of("In", [value]) for key, value in labels.items() if value}
