"""The subtraction from a machine's nominal size down to allocatable.

A node model computes one breakdown per resource. Both allocatable and the subtraction that a page
shows are read from it, so they cannot disagree.
"""

import struct
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec import Struct

from skuref.base.core.frozen import FrozenDict
from skuref.base.core.instance_type import Overhead, Resources, View
from skuref.base.core.quantity import GB, GIB, MIB, Quantity

Stage: TypeAlias = Literal["machine", "kube_reserved", "system_reserved", "eviction"]
DeclaredLabels: TypeAlias = dict[str, tuple[str, ...] | None]
"""Every key that a type declares. No values means absent, and None unknown."""

_DECIMAL_UNITS = (("G", 1000 * GB), ("M", 10**9), ("", 1000), ("m", 1))
_BINARY_UNITS = (("Gi", 1000 * GIB), ("Mi", 1000 * MIB), ("", 1000), ("m", 1))


class Deduction(Struct, frozen=True):
    """One amount taken off, or None if it is unknown. `machine` steps come before capacity."""

    stage: Stage
    name: str
    amount: Quantity | None
    how: str = ""
    percent: float = 0
    """If it is a share of capacity, which one."""


class Breakdown(Struct, frozen=True, cache_hash=True):
    """One resource, from nominal through capacity to allocatable. None is unknown."""

    nominal: Quantity | None
    steps: tuple[Deduction, ...]
    capacity: Quantity | None
    allocatable: Quantity | None
    how: str = ""
    """Where the nominal amount comes from, as a phrase that can follow the word "from"."""

    @property
    def count(self) -> int | None:
        """The capacity of a resource that is counted, such as pods."""
        return None if self.capacity is None else self.capacity.value

    def allocatable_of(self, capacity: Quantity) -> Quantity | None:
        """What the kubelet would leave of a node's real capacity."""
        left = capacity
        for step in self.steps:
            if step.amount is None:
                return None
            if step.stage != "machine":
                left -= kubelet_share(capacity, step.percent) if step.percent else step.amount
        return left

    def equation(self, with_bytes: bool = True) -> str:
        """`131072 - 64 - 9826 - 8362 - 100 = 112720Mi`, in the largest unit that keeps it exact."""
        terms = [self.nominal, *(step.amount for step in self.steps)]
        known = [term for term in terms if term is not None]
        if self.allocatable is None or len(known) == 1:
            return "unknown" if self.allocatable is None else str(self.allocatable)
        units = _BINARY_UNITS if known[0].binary else _DECIMAL_UNITS
        suffix, size = next((s, n) for s, n in units if all(term.milli % n == 0 for term in known))
        if known[0].binary and size < 1000 * MIB:  # Counts of bytes are too long to follow.
            *numbers, left = (
                f"{n.per(MIB):.1f}".removesuffix(".0") for n in (*known, self.allocatable)
            )
            exactly = f" ({self.allocatable.value} bytes)" if with_bytes else ""
            return f"{' - '.join(numbers)} ≈ {left}Mi{exactly}"
        exact = " - ".join(str(term.milli // size) for term in known)
        return f"{exact} = {self.allocatable.milli // size}{suffix}"


def breakdown(nominal: Quantity | None, *steps: Deduction, how: str = "") -> Breakdown:
    """Do the subtraction. What follows an unknown amount is unknown."""
    capacity = remaining = nominal
    for step in steps:
        remaining = None if remaining is None or step.amount is None else remaining - step.amount
        if step.stage == "machine":
            capacity = remaining
    kept = tuple(step for step in steps if step.amount is None or step.amount)
    return Breakdown(nominal, kept, capacity, remaining, how)


@lru_cache(maxsize=4096)
def counted(number: int | None, how: str = "") -> Breakdown:
    """A resource of which nothing is reserved."""
    amount = None if number is None else Quantity.of(number)
    return Breakdown(amount, (), amount, amount, how)


def held_back(breakdowns: Mapping[str, Breakdown]) -> Resources:
    """Capacity less allocatable, where that is known and not zero."""
    return {
        resource: amounts.capacity - amounts.allocatable
        for resource, amounts in breakdowns.items()
        if amounts.capacity is not None and amounts.allocatable is not None
        if amounts.capacity != amounts.allocatable
    }


def label(value: object) -> tuple[str, ...] | None:
    """A fact as a label's values."""
    if value is None:
        return None
    return (str(value).lower() if isinstance(value, bool) else str(value),)


class Computation(Struct, frozen=True):
    """What a node model computes for one type."""

    labels: DeclaredLabels
    breakdowns: Mapping[str, Breakdown]
    assumed: tuple[str, ...] = ()
    """The labels and resources for which no source states the model's rule."""

    def unknown(self) -> list[str]:
        """The labels and resources whose value is unknown."""
        labels = [key for key, values in self.labels.items() if values is None]
        return labels + [
            name for name, amounts in self.breakdowns.items() if amounts.allocatable is None
        ]

    def view(self) -> View:
        """The labels and resources that are known and not absent."""
        labels = {key: values for key in sorted(self.labels) if (values := self.labels[key])}
        capacity, overhead, allocatable = _totals(tuple(self.breakdowns.items()))
        return View(FrozenDict(labels), capacity, overhead, allocatable)


@lru_cache(maxsize=4096)
def _totals(breakdowns: tuple[tuple[str, Breakdown], ...]) -> tuple[Resources, Overhead, Resources]:
    capacity: Resources = {}
    allocatable: Resources = {}
    overhead: dict[str, Resources] = {}
    for resource, amounts in sorted(breakdowns):
        if amounts.capacity:
            capacity[resource] = amounts.capacity
        if amounts.allocatable:
            allocatable[resource] = amounts.allocatable
        for step in amounts.steps:
            if step.amount and step.stage != "machine":
                overhead.setdefault(step.stage, {})[resource] = step.amount
    stages = {stage: FrozenDict(amounts) for stage, amounts in overhead.items()}
    return FrozenDict(capacity), Overhead(**stages), FrozenDict(allocatable)


def kubelet_share(capacity: Quantity, percent: float) -> Quantity:
    """A percentage as the kubelet takes it: in a 32-bit float, cut to whole bytes."""
    (share,) = struct.unpack("f", struct.pack("f", percent / 100))
    return Quantity(int(capacity.value * share) * 1000, capacity.binary)
