"""One cloud's types, indexed so that a requirement is answered for all of them at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from skuref.core import keys
from skuref.core.breakdown import DeclaredLabels
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import InstanceType
from skuref.kubernetes.requirements import ValueSet
from skuref.node_models.node_model import NodeModel
from skuref.scheduling.type_set import NO_TYPES, Match, TypeSet

K = TypeVar("K")


class TypeIndex:
    """The types of one configuration, smallest first."""

    def __init__(
        self,
        model: NodeModel[Any, Any],
        types: Iterable[InstanceType],
        declared: Iterable[str],
        placements: Callable[[str], Iterable[DeclaredLabels]] | None = None,
    ) -> None:
        """Types declare some keys even where they lack the label. Other keys filter nothing."""
        self.model, self.cloud, self.rules = model, model.cloud, model.label_rules
        self.types = sorted(types, key=lambda member: member.size)
        self.declared = frozenset(declared)
        self.position = {member.name: index for index, member in enumerate(self.types)}
        self.all = TypeSet.of(range(len(self.types)))
        self.everything = Match(self.all, self.all)
        self.launchable = Match(
            self.where(lambda member: member.launchable is True),
            self.where(lambda member: member.launchable is not False),
        )
        self._placements_of = placements
        self._values: dict[str, Mapping[str, TypeSet]] = {}
        self._matches: dict[tuple[str, ValueSet], Match] = {}

    def where(self, test: Callable[[InstanceType], object]) -> TypeSet:
        """The types that pass a test."""
        return TypeSet.of(position for position, member in enumerate(self.types) if test(member))

    def members(self, types: TypeSet, most: int | None = None) -> list[InstanceType]:
        """The types in a set, smallest first."""
        return [self.types[index] for index in islice(types, most)]

    def names(self, types: TypeSet, most: int | None = None) -> list[str]:
        """The names of the types in a set."""
        return [member.name for member in self.members(types, most)]

    def values(self, key: str) -> Mapping[str, TypeSet]:
        """For each value of a label, the types that have it."""
        if key not in self._values:
            self._values[key] = self.grouped(lambda member: member.karpenter.labels.get(key, ()))
        return self._values[key]

    def grouped(self, keys_of: Callable[[InstanceType], Iterable[K]]) -> Mapping[K, TypeSet]:
        """The types under each of the keys that `keys_of` gives for them."""
        bits: dict[K, int] = defaultdict(int)
        for position, instance_type in enumerate(self.types):
            bit = 1 << position
            for key in keys_of(instance_type):
                bits[key] |= bit
        return FrozenDict({key: TypeSet(found) for key, found in bits.items()})

    def unknown(self, key: str) -> TypeSet:
        """The types for which a label or a resource is unknown."""
        return self._unknown.get(key, NO_TYPES)

    def lacking(self, key: str) -> TypeSet:
        """The types that are known to lack a label."""
        return self.all - TypeSet.union(self.values(key).values()) - self.unknown(key)

    def select(self, sets: Mapping[str, ValueSet]) -> Match:
        """The types that meet all the requirements."""
        match = self.offered(sets)
        for key, allowed in sets.items():
            match &= self.label(key, allowed)
        return match

    def label(self, key: str, allowed: ValueSet) -> Match:
        """The types that meet the requirement on one key."""
        if key not in self.declared:
            return self.everything
        if (key, allowed) not in self._matches:
            self._matches[key, allowed] = self._label(key, allowed)
        return self._matches[key, allowed]

    def offered(self, sets: Mapping[str, ValueSet]) -> Match:
        """The types of which one offering satisfies zone, capacity type and the like together."""
        asked = {key: sets[key] for key in self.rules.placement & sets.keys()}
        if (
            self._placements_of is None
            or not asked
            or any(map(self._uncovered, asked, asked.values()))
        ):
            return self.everything
        offered = self.unknown(keys.REGION) | TypeSet.union(
            types for place, types in self._placements.items() if _suits(dict(place), asked)
        )
        return Match(offered, offered)

    def _label(self, key: str, allowed: ValueSet) -> Match:
        rules, unknown = self.rules, self.unknown(key)
        sure = TypeSet.union(types for value, types in self.values(key).items() if value in allowed)
        if allowed.negative:
            sure |= self.lacking(key)
        if any(value in allowed for value in rules.always.get(key, ())):
            sure |= unknown
        live = rules.live.get(key)
        if self._uncovered(key, allowed) or (live is not None and _needs(live, allowed)):
            return Match(sure, self.all)
        if key == keys.ZONE and not allowed.complement and not allowed.empty:
            by_region = self._by_zone_names(allowed)
            return Match(sure | (unknown & by_region.sure), sure | (unknown & by_region.possible))
        return Match(sure, sure | unknown)

    def region_of(self, zone: str) -> str | None:
        """The region in the data that a zone's name starts with."""
        regions = (region for region in self.values(keys.REGION) if zone.lower().startswith(region))
        return max(regions, key=len, default=None)

    def uncovered(self, key: str, value: str) -> bool:
        """Whether the value names a place of which the sources say nothing."""
        if value in self.values(key) or value in self.rules.always.get(key, ()):
            return False
        if key == keys.REGION:
            return value.lower() not in self.values(key)
        if key == keys.ZONE:
            return self.region_of(value) is None
        return key == self.rules.zone_id

    def _uncovered(self, key: str, allowed: ValueSet) -> bool:
        return not allowed.complement and any(self.uncovered(key, v) for v in allowed.values)

    def _by_zone_names(self, allowed: ValueSet) -> Match:
        """Going by zone ids alone, a type is in a named zone if it is in all of the region's."""
        sure, possible = NO_TYPES, self.unknown(keys.REGION)
        for zone in allowed.values:
            if region := self.region_of(zone):
                possible |= self.values(keys.REGION)[region]
                if len(zone) == len(region) + 1:
                    sure |= self._in_every_zone[region]
        return Match(sure, possible)

    @cached_property
    def corrected(self) -> TypeSet:
        """The types that have a fix or a caution."""
        return self.where(lambda member: any(c.kind != "addition" for c in member.corrections))

    @cached_property
    def _in_every_zone(self) -> Mapping[str, TypeSet]:
        zones = self.grouped(lambda t: ((o.region, z) for o in t.offerings or () for z in o.zones))
        everywhere = dict(self.values(keys.REGION))
        for (region, _), types in zones.items():
            everywhere[region] = everywhere.get(region, NO_TYPES) & types
        return FrozenDict(everywhere)

    @cached_property
    def _unknown(self) -> Mapping[str, TypeSet]:
        return self.grouped(attrgetter("unknown"))

    @cached_property
    def _placements(self) -> Mapping[tuple[tuple[str, tuple[str, ...] | None], ...], TypeSet]:
        placements = self._placements_of or (lambda _: ())
        return self.grouped(lambda t: (tuple(place.items()) for place in placements(t.name)))


def _needs(live: tuple[str, ...], allowed: ValueSet) -> bool:
    return (
        bool(allowed.values & set(live)) and not allowed.complement
        if live
        else not allowed.negative
    )


def _suits(place: DeclaredLabels, asked: Mapping[str, ValueSet]) -> bool:
    for key in asked.keys() & place.keys():
        allowed, values = asked[key], place[key]
        if values is not None:
            if not allowed.admits(values):
                return False
        elif not allowed.complement:  # a zone's name is unknown, but its region is not
            (region,) = place[keys.REGION] or ("",)
            if not any(zone.startswith(region) for zone in allowed.values):
                return False
    return True
