"""The types that a type's page points to: its neighbours, and its likes on other clouds."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from skuref import keys
from skuref.catalog import Catalog
from skuref.model import InstanceType
from skuref.quantity import GIB, ZERO

_NEIGHBOURS = 2
_NEAREST = 3


class Shape(NamedTuple):
    cloud: str
    arch: tuple[str, ...]
    gpus: int
    cpus: float
    gib: float


class Relatives:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.families: dict[tuple[str, str], list[InstanceType]] = defaultdict(list)
        self.shapes = {each.name: self._shape(each) for each in catalog.types}
        self._place: dict[str, int] = {}
        self._by_shape: dict[Shape, list[InstanceType]] = defaultdict(list)
        for each in catalog.types:
            family = self.families[each.cloud, each.family]
            self._place[each.name] = len(family)
            family.append(each)
            if each.launchable:
                self._by_shape[self.shapes[each.name]].append(each)
        self._ladders: dict[tuple[str, tuple[str, ...], bool], list[Shape]] = defaultdict(list)
        for shape in sorted(self._by_shape, key=_size):
            self._by_shape[shape].sort(key=self._newest_and_plainest)
            self._ladders[shape.cloud, shape.arch, shape.gpus > 0].append(shape)
        self._nearest_to = cache(self._nearest)

    def nearest(self, each: InstanceType, cloud: str) -> list[InstanceType]:
        return self._nearest_to(self.shapes[each.name], cloud)

    def _shape(self, each: InstanceType) -> Shape:
        ledgers = self._catalog.working(each.name).corrected.ledgers
        return Shape(
            each.cloud,
            each.corrected.labels.get(keys.ARCH, ()),
            sum(each.corrected.capacity.get(resource, ZERO).value for resource in keys.GPUS),
            max((ledgers[keys.CPU].nominal or ZERO).per(), 0.01),
            max((ledgers[keys.MEMORY].nominal or ZERO).per(GIB), 0.01),
        )

    def neighbours(self, each: InstanceType) -> list[InstanceType]:
        """The sizes just below and above it in its family, with itself among them."""
        place = self._place[each.name]
        return self.families[each.cloud, each.family][
            max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1
        ]

    def _nearest(self, shape: Shape, cloud: str) -> list[InstanceType]:
        """The closest launchable types of the same architecture, with GPUs if it has them."""

        def distance(other: Shape) -> float:
            pairs = (
                (other.cpus, shape.cpus),
                (other.gib, shape.gib),
                (other.gpus + 1, shape.gpus + 1),
            )
            return sum(abs(math.log(theirs / ours)) for theirs, ours in pairs)

        candidates = _around(self._ladders[cloud, shape.arch, shape.gpus > 0], shape)
        closest = sorted(candidates, key=distance)[:_NEAREST]
        return [each for other in closest for each in self._by_shape[other][:_NEAREST]][:_NEAREST]

    def _newest_and_plainest(self, each: InstanceType) -> tuple[int, int, str]:
        key = self._catalog.clouds[each.cloud].key_for("generation") or ""
        (generation,) = each.karpenter.labels.get(key, ("0",))
        return -int(generation), len(each.name), each.name


def _size(shape: Shape) -> float:
    return shape.cpus * shape.gib


def _around(ladder: Sequence[Shape], shape: Shape, reach: int = 20) -> Sequence[Shape]:
    middle = bisect_left(ladder, _size(shape), key=_size)
    return ladder[max(middle - reach, 0) : middle + reach]
