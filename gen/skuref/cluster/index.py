"""One cloud's types, indexed so that a requirement is answered for all of them at once.

A set of types is an integer with one bit per type, the smallest type in the lowest bit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from skuref import keys
from skuref.cloud import Cloud
from skuref.kubernetes.requirements import ValueSet
from skuref.ledger import LabelSheet
from skuref.model import InstanceType


class Match(NamedTuple):
    """The types that surely pass a test, and those that may, since a value is unknown."""

    sure: int
    possible: int

    def __and__(self, other: Match) -> Match:
        return Match(self.sure & other.sure, self.possible & other.possible)

    @property
    def undecided(self) -> int:
        return self.possible & ~self.sure

    def doubted(self) -> Match:
        return Match(0, self.possible)


NOTHING = Match(0, 0)


def positions(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class TypeIndex:
    def __init__(
        self,
        cloud: Cloud[Any, Any],
        types: Iterable[InstanceType],
        declared: Iterable[str],
        placements: Callable[[str], Iterable[LabelSheet]] | None = None,
    ) -> None:
        """Types declare some keys even where they lack the label. Other keys filter nothing."""
        self.cloud = cloud
        self.types = sorted(types, key=lambda each: each.size)
        self.declared = frozenset(declared)
        self.position = {each.name: index for index, each in enumerate(self.types)}
        self.all = (1 << len(self.types)) - 1
        self.everything = Match(self.all, self.all)
        self.launchable = Match(
            self.where(lambda each: each.launchable is True),
            self.where(lambda each: each.launchable is not False),
        )
        self._placements_of = placements
        self._values: dict[str, dict[str, int]] = {}
        self._matches: dict[tuple[str, ValueSet], Match] = {}

    def where(self, test: Callable[[InstanceType], object]) -> int:
        return int("0" + "".join("1" if test(each) else "0" for each in reversed(self.types)), 2)

    def members(self, mask: int, most: int | None = None) -> list[InstanceType]:
        return [self.types[index] for index in islice(positions(mask), most)]

    def names(self, mask: int, most: int | None = None) -> list[str]:
        return [each.name for each in self.members(mask, most)]

    def values(self, key: str) -> dict[str, int]:
        """For each value of a label, the types that have it."""
        if key not in self._values:
            masks: dict[str, int] = defaultdict(int)
            for index, each in enumerate(self.types):
                for value in each.karpenter.labels.get(key, ()):
                    masks[value] |= 1 << index
            self._values[key] = dict(masks)
        return self._values[key]

    def unknown(self, key: str) -> int:
        return self._unknown.get(key, 0)

    def lacking(self, key: str) -> int:
        return self.all & ~_union(self.values(key).values()) & ~self.unknown(key)

    def select(self, sets: Mapping[str, ValueSet]) -> Match:
        match = self.offered(sets)
        for key, allowed in sets.items():
            match &= self.label(key, allowed)
        return match

    def label(self, key: str, allowed: ValueSet) -> Match:
        if key not in self.declared:
            return self.everything
        if (key, allowed) not in self._matches:
            self._matches[key, allowed] = self._label(key, allowed)
        return self._matches[key, allowed]

    def offered(self, sets: Mapping[str, ValueSet]) -> Match:
        """The types of which one offering satisfies zone, capacity type and the like together."""
        asked = {key: sets[key] for key in self.cloud.vocabulary.placement & sets.keys()}
        if (
            self._placements_of is None
            or not asked
            or any(map(self._uncovered, asked, asked.values()))
        ):
            return self.everything
        mask = self.unknown(keys.REGION) | _union(
            types for place, types in self._placements.items() if _suits(dict(place), asked)
        )
        return Match(mask, mask)

    def _label(self, key: str, allowed: ValueSet) -> Match:
        vocabulary, unknown = self.cloud.vocabulary, self.unknown(key)
        sure = _union(types for value, types in self.values(key).items() if value in allowed)
        if allowed.negative:
            sure |= self.lacking(key)
        if any(value in allowed for value in vocabulary.always.get(key, ())):
            sure |= unknown
        live = vocabulary.live.get(key)
        if self._uncovered(key, allowed) or (live is not None and _needs(live, allowed)):
            return Match(sure, self.all)
        if key == keys.ZONE and not allowed.complement and not allowed.empty:
            by_region = self._by_zone_names(allowed)
            return Match(sure | (unknown & by_region.sure), sure | (unknown & by_region.possible))
        return Match(sure, sure | unknown)

    def region_of(self, zone: str) -> str | None:
        """The region in the data that a zone's name starts with."""
        regions = (each for each in self.values(keys.REGION) if zone.lower().startswith(each))
        return max(regions, key=len, default=None)

    def uncovered(self, key: str, value: str) -> bool:
        """Whether the value names a place of which the sources say nothing."""
        if value in self.values(key) or value in self.cloud.vocabulary.always.get(key, ()):
            return False
        if key == keys.REGION:
            return value.lower() not in self.values(key)
        if key == keys.ZONE:
            return self.region_of(value) is None
        return key in self.cloud.vocabulary.placement and key.endswith("zone-id")

    def _uncovered(self, key: str, allowed: ValueSet) -> bool:
        return not allowed.complement and any(self.uncovered(key, v) for v in allowed.values)

    def _by_zone_names(self, allowed: ValueSet) -> Match:
        """Going by zone ids alone, a type is in a named zone if it is in all of the region's."""
        sure, possible = 0, self.unknown(keys.REGION)
        for zone in allowed.values:
            if region := self.region_of(zone):
                possible |= self.values(keys.REGION)[region]
                if len(zone) == len(region) + 1:
                    sure |= self._in_every_zone[region]
        return Match(sure, possible)

    @cached_property
    def corrected(self) -> int:
        """The types that have a fix or a caution."""
        return self.where(lambda each: any(c.kind != "addition" for c in each.corrections))

    @cached_property
    def _in_every_zone(self) -> dict[str, int]:
        zones: dict[tuple[str, str], int] = defaultdict(int)
        for index, each in enumerate(self.types):
            for offering in each.offerings or ():
                for zone in offering.zones:
                    zones[offering.region, zone] |= 1 << index
        everywhere = dict(self.values(keys.REGION))
        for (region, _), types in zones.items():
            everywhere[region] = everywhere.get(region, 0) & types
        return everywhere

    @cached_property
    def _unknown(self) -> dict[str, int]:
        masks: dict[str, int] = defaultdict(int)
        for index, each in enumerate(self.types):
            for key in each.unknown:
                masks[key] |= 1 << index
        return masks

    @cached_property
    def _placements(self) -> dict[tuple[tuple[str, tuple[str, ...] | None], ...], int]:
        masks: dict[Any, int] = defaultdict(int)
        for index, each in enumerate(self.types):
            for place in self._placements_of(each.name) if self._placements_of else ():
                masks[tuple(place.items())] |= 1 << index
        return masks


def _union(masks: Iterable[int]) -> int:
    union = 0
    for mask in masks:
        union |= mask
    return union


def _needs(live: tuple[str, ...], allowed: ValueSet) -> bool:
    return (
        bool(allowed.values & set(live)) and not allowed.complement
        if live
        else not allowed.negative
    )


def _suits(place: LabelSheet, asked: Mapping[str, ValueSet]) -> bool:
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
