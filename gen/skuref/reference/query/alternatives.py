"""The types that cost less than a given one and are at least as large, or nearly."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from math import floor, inf
from operator import attrgetter
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.hardware import Hardware
from skuref.base.core.instance_type import InstanceType
from skuref.base.core.quantity import MIB, Quantity, readable
from skuref.reference.catalog import Catalog
from skuref.reference.query.columns import as_text

NEAR_PERCENT = 5
"""How much less CPU or memory a near miss may have."""
_OF_EACH_ARCHITECTURE = 3
_NEAR_MISSES = 3
_MAY_MISS = (keys.CPU, keys.MEMORY)
_SPEED, _BASELINE = "speed", "baseline"


class Alternative(NamedTuple):
    """A cheaper type. `short` is empty unless it is a near miss."""

    type: InstanceType
    percent_of_price: int
    short: tuple[tuple[str, Quantity], ...] = ()

    @property
    def shortfall(self) -> str:
        """Such as `59Mi of memory`."""
        return " and ".join(f"{readable(less)} of {resource}" for resource, less in self.short)


class _Candidate(NamedTuple):
    price: Decimal
    type: InstanceType
    measures: Mapping[str, float]
    traits: Mapping[str, str | None]


class Alternatives:
    """One cloud's launchable types, in the corrected view and in order of their price on demand.

    A type whose price leaves out attached hardware is not known to be cheaper, so it is left out.
    """

    def __init__(self, catalog: Catalog, cloud: str) -> None:
        self._accelerators = catalog.models[cloud].scheduler.accelerators
        region = catalog.prices_of(cloud).region
        knows_offerings = any(
            source.cloud == cloud and region in (source.regions or ()) for source in catalog.sources
        )
        candidates = [
            _Candidate(member.price.on_demand, member, self._measures(member), _traits(member))
            for member in catalog.types
            if member.cloud == cloud and member.launchable
            if member.price and member.price.on_demand and not member.price.leaves_out
            if not knows_offerings or member.may_be_offered_in(region)
        ]
        self._candidates = sorted(candidates, key=attrgetter("price"))

    def of(self, member: InstanceType, allow_slower: bool = False) -> list[Alternative]:
        """The cheapest few of each architecture, and then the near misses.

        None is slower, or can keep up less of its vCPUs, unless that is allowed.
        """
        price = member.price.on_demand if member.price else None
        if price is None or why_none_is_known(member, allow_slower):
            return []
        alike = self._candidates[: bisect_left(self._candidates, price, key=attrgetter("price"))]
        for measure, amount in self._measures(member).items():
            if allow_slower and measure in (_SPEED, _BASELINE):
                continue
            least = amount * (1 - NEAR_PERCENT / 100) if measure in _MAY_MISS else amount
            alike = [other for other in alike if other.measures.get(measure, -inf) >= least]

        traits = _traits_to_keep(member)
        as_large, near_misses = [], []
        of_architecture: Counter[object] = Counter()
        for other in alike:
            if not traits.items() <= other.traits.items():
                continue
            found = Alternative(
                other.type, int(100 * other.price / price), _short(other.type, member)
            )
            if found.short:
                near_misses.append(found)
                continue
            architecture = other.type.corrected.labels.get(keys.ARCH)
            of_architecture[architecture] += 1
            if of_architecture[architecture] <= _OF_EACH_ARCHITECTURE:
                as_large.append(found)
        return as_large + near_misses[:_NEAR_MISSES]

    def _measures(self, member: InstanceType) -> dict[str, float]:
        """What another type must have as much of. What is zero or unknown asks for nothing."""
        hardware, allocatable = member.hardware, member.corrected.allocatable
        measures: dict[str, float | None] = {
            resource: amount.milli
            for resource, amount in allocatable.items()
            if resource in (*_MAY_MISS, keys.PODS) or resource in self._accelerators
        }
        measures |= {_SPEED: hardware.speed, _BASELINE: hardware.baseline_percent}
        measures |= _devices(hardware)
        return {measure: amount for measure, amount in measures.items() if amount}


def why_none_is_known(member: InstanceType, allow_slower: bool = False) -> str:
    """A sentence, if what is unknown of a type keeps any other from being compared with it."""
    if member.price is None or member.price.on_demand is None:
        return "This type's on-demand price is unknown."
    if any(resource not in member.corrected.allocatable for resource in _MAY_MISS):
        return "This type's allocatable resources are unknown."
    if member.hardware.speed is None and not allow_slower:
        return "This type's speed is unknown, so no other type is known to be as fast."
    return ""


def as_conditions(member: InstanceType) -> tuple[list[str], list[str]]:
    """The filter for types of its size or more, and the conditions that keep out slower ones."""
    hardware, allocatable = member.hardware, member.corrected.allocatable
    least = {
        "allocatable-cpu": allocatable.get(keys.CPU),
        "allocatable-memory": allocatable.get(keys.MEMORY),
        "pods": allocatable.get(keys.PODS),
        **_devices(hardware),
    }
    size = [f"cloud={member.cloud}", "launchable"]
    size += (f"{column}>={_number(column, amount)}" for column, amount in least.items() if amount)
    size += (f"{column}={value}" for column, value in _traits_to_keep(member).items())
    speed = []
    if hardware.speed:
        speed.append(f"speed>={hardware.speed:g}")
    if not hardware.burstable:
        speed.append("!burstable")
    return size, speed


def _number(column: str, amount: Quantity | float) -> str:
    if not isinstance(amount, Quantity):
        # Rounded down, so that the type passes its own filter.
        return as_text((floor(amount * 1000) / 1000,), places=3)
    if column == "allocatable-memory":
        return f"{max(amount.value // MIB, 0)}Mi"
    return f"{max(amount.per(), 0):g}"


def _devices(hardware: Hardware) -> dict[str, float | None]:
    """How much a type has of accelerators and local disk, by the column that gives it."""
    return {
        "gpus": hardware.gpus,
        "gpu-share": hardware.gpu_share,
        "memory-per-gpu": hardware.memory_per_gpu,
        "accelerators": hardware.accelerators,
        "disk-size": hardware.local_disk_gb,
    }


def _traits(member: InstanceType) -> dict[str, str | None]:
    """What kind of accelerators and local disk a type has, by the column that gives it."""
    hardware = member.hardware
    return {
        "gpu-model": hardware.gpu_model,
        "accelerator-model": hardware.accelerator_model,
        "disk": "ssd" if hardware.disk_medium == "ssd" else None,
        "family": member.family,
    }


def _traits_to_keep(member: InstanceType) -> dict[str, str]:
    """What another type must have the same of.

    Where a type's accelerators or local disk are unknown, only its family is known to have them.
    """
    hardware = member.hardware
    traits = {column: value for column, value in _traits(member).items() if value}
    if (
        (hardware.gpus == 0 or hardware.gpu_model)
        and (hardware.accelerators == 0 or hardware.accelerator_model)
        and hardware.local_disk_gb is not None
    ):
        del traits["family"]
    return traits


def _short(other: InstanceType, member: InstanceType) -> tuple[tuple[str, Quantity], ...]:
    ours, theirs = member.corrected.allocatable, other.corrected.allocatable
    return tuple(
        (name, ours[name] - theirs[name])
        for name in _MAY_MISS
        if name in theirs and theirs[name] < ours[name]
    )
