"""The subtraction from a machine's nominal size down to allocatable.

A cloud computes one ledger per resource, and the view is read off the ledgers. The working that a
page shows is therefore the computation itself, not a second telling of it.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec import Struct

from skuref.model import Overhead, Resources, View
from skuref.quantity import GB, GIB, MIB, Quantity

Stage: TypeAlias = Literal["machine", "kube_reserved", "system_reserved", "eviction"]
LabelSheet: TypeAlias = dict[str, tuple[str, ...] | None]
"""Every key that a type declares. No values means absent, and None unknown."""

_DECIMAL_UNITS = (("G", 1000 * GB), ("M", 10**9), ("", 1000), ("m", 1))
_BINARY_UNITS = (("Gi", 1000 * GIB), ("Mi", 1000 * MIB), ("", 1000), ("m", 1))


class Step(Struct, frozen=True):
    """One amount taken off, or None if it is unknown. `machine` steps come before capacity."""

    stage: Stage
    name: str
    amount: Quantity | None
    how: str = ""


class Ledger(Struct, frozen=True, cache_hash=True):
    nominal: Quantity | None
    steps: tuple[Step, ...]
    capacity: Quantity | None
    allocatable: Quantity | None
    how: str = ""

    def equation(self) -> str:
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
            return f"{' - '.join(numbers)} ≈ {left}Mi, or {self.allocatable} exactly"
        exact = " - ".join(str(term.milli // size) for term in known)
        return f"{exact} = {self.allocatable.milli // size}{suffix}"


def ledger(nominal: Quantity | None, *steps: Step, how: str = "") -> Ledger:
    """Do the subtraction. What follows an unknown amount is unknown."""
    capacity = remaining = nominal
    for step in steps:
        remaining = None if remaining is None or step.amount is None else remaining - step.amount
        if step.stage == "machine":
            capacity = remaining
    kept = tuple(step for step in steps if step.amount is None or step.amount)
    return Ledger(nominal, kept, capacity, remaining, how)


@lru_cache(maxsize=4096)
def counted(number: int | None, how: str = "") -> Ledger:
    """A resource of which nothing is reserved."""
    amount = None if number is None else Quantity.of(number)
    return Ledger(amount, (), amount, amount, how)


def held_back(ledgers: Mapping[str, Ledger]) -> Resources:
    """Capacity less allocatable, where that is known and not zero."""
    return {
        resource: each.capacity - each.allocatable
        for resource, each in ledgers.items()
        if each.capacity is not None and each.allocatable is not None
        if each.capacity != each.allocatable
    }


def label(value: object) -> tuple[str, ...] | None:
    """A fact as a label's values."""
    if value is None:
        return None
    return (str(value).lower() if isinstance(value, bool) else str(value),)


class Worksheet(Struct, frozen=True):
    """The result of a cloud's computation for one type."""

    labels: LabelSheet
    ledgers: Mapping[str, Ledger]

    def unknown(self) -> list[str]:
        labels = [key for key, values in self.labels.items() if values is None]
        return labels + [name for name, each in self.ledgers.items() if each.allocatable is None]

    def view(self) -> View:
        labels = {key: values for key in sorted(self.labels) if (values := self.labels[key])}
        capacity, overhead, allocatable = _totals(tuple(self.ledgers.items()))
        return View(labels, dict(capacity), overhead, dict(allocatable))


@lru_cache(maxsize=4096)
def _totals(ledgers: tuple[tuple[str, Ledger], ...]) -> tuple[Resources, Overhead, Resources]:
    capacity: Resources = {}
    allocatable: Resources = {}
    overhead: dict[str, Resources] = {}
    for resource, each in sorted(ledgers):
        if each.capacity:
            capacity[resource] = each.capacity
        if each.allocatable:
            allocatable[resource] = each.allocatable
        for step in each.steps:
            if step.amount and step.stage != "machine":
                overhead.setdefault(step.stage, {})[resource] = step.amount
    return capacity, Overhead(**overhead), allocatable
