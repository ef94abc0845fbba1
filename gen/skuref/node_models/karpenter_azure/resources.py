"""The capacity and overhead that Karpenter, or AKS, gives an Azure VM size.

Floating-point steps follow upstream's order of operations: 120 vCPUs reserve 1299m, not 1300m.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from skuref.clouds.azure.facts import AzureFacts
from skuref.core.breakdown import Breakdown, Deduction, breakdown, counted, held_back
from skuref.core.instance_type import Resources
from skuref.core.keys import AMD_GPU, CPU, MEMORY, NVIDIA_GPU, PODS, STORAGE
from skuref.core.quantity import GB, GIB, MIB, Quantity
from skuref.node_models.karpenter_azure.configuration import AzureConfiguration
from skuref.node_models.karpenter_azure.labels import gpu_manufacturer

_ANY_DISK_GB = 100
_CPU_BANDS = ((1, 0.06), (2, 0.04), (4, 0.02), (math.inf, 0.01))
_MEMORY_BANDS = ((4, 0.25), (8, 0.20), (16, 0.10), (128, 0.06), (math.inf, 0.02))


def _banded(amount: float, bands: tuple[tuple[float, float], ...]) -> float:
    total, lower = 0.0, 0.0
    for upper, share in bands:
        if lower <= amount:
            total += (min(upper, amount) - lower) * share
        lower = upper
    return total


def _by_size(gib: float, pods: int | None) -> Deduction:
    how = "25% of the first 4 GiB, 20% up to 8, 10% up to 16, 6% up to 128, 2% of the rest"
    amount = Quantity.of_mib(int(1024 * _banded(gib, _MEMORY_BANDS)))
    return Deduction("kube_reserved", "kube-reserved", amount, how)


def _by_pods(gib: float, pods: int | None) -> Deduction:
    if pods is None:
        return Deduction("kube_reserved", "kube-reserved", None)
    amount = Quantity.of_mib(min(20 * pods + 50, int(gib * 1024 / 4)))
    return Deduction(
        "kube_reserved", "kube-reserved", amount, f"20 × {pods} pods + 50, at most 25%"
    )


class _Rule(NamedTuple):
    kube_reserved_memory: Callable[[float, int | None], Deduction]
    memory_eviction_mib: int
    storage_eviction_percent: int


_RULES = {
    "karpenter": _Rule(_by_size, 750, 0),
    "aks-1.28": _Rule(_by_size, 750, 10),
    "aks-1.29": _Rule(_by_pods, 100, 10),
}


def breakdowns(facts: AzureFacts, config: AzureConfiguration) -> dict[str, Breakdown]:
    """The subtraction for each resource that the size has."""
    rule = _RULES[config.settings.reservations]
    found = {
        CPU: _cpu(facts.vcpus),
        MEMORY: _memory(facts.memory_gib, config.memory_overhead, config.max_pods, rule),
        STORAGE: _storage(config.os_disk_gb, rule),
        PODS: counted(config.max_pods, "maxPods, or the network's default"),
    }
    if manufacturer := gpu_manufacturer(facts, config):
        found[AMD_GPU if manufacturer == "amd" else NVIDIA_GPU] = counted(facts.gpus)
    return found


def reservation_rules(
    facts: AzureFacts, config: AzureConfiguration, pods: int
) -> dict[str, Resources]:
    """What each rule holds back from a node of this size."""
    return {
        name: held_back(
            {
                MEMORY: _memory(facts.memory_gib, 0, pods, rule),
                STORAGE: _storage(_ANY_DISK_GB, rule),
            }
        )
        for name, rule in _RULES.items()
    }


@lru_cache(maxsize=4096)
def _cpu(vcpus: int) -> Breakdown:
    how = "6% of the first core, 4% of the second, 2% up to 4, 1% of the rest"
    reserved = Quantity(int(1000 * _banded(vcpus, _CPU_BANDS)))
    return breakdown(Quantity.of(vcpus), Deduction("kube_reserved", "kube-reserved", reserved, how))


@lru_cache(maxsize=4096)
def _memory(gib: float, share: float, pods: int | None, rule: _Rule) -> Breakdown:
    nominal, whole = int(gib * 1024) * MIB, int(gib) * GIB
    overhead = Quantity.of_bytes(math.ceil(whole * share))
    return breakdown(
        Quantity.of_bytes(nominal),
        Deduction(
            "machine", "Fraction of a GiB", Quantity.of_bytes(nominal - whole), "not counted"
        ),
        Deduction("machine", "VM overhead", overhead, f"{share * 100:g}%, rounded up"),
        rule.kube_reserved_memory(gib, pods),
        Deduction("eviction", "Eviction threshold", Quantity.of_mib(rule.memory_eviction_mib)),
    )


@lru_cache(maxsize=64)
def _storage(disk_gb: int | None, rule: _Rule) -> Breakdown:
    if disk_gb is None:
        return counted(None)
    percent = rule.storage_eviction_percent
    threshold = Quantity.of(disk_gb * GB * percent // 100)
    return breakdown(
        Quantity.of(disk_gb * GB),
        Deduction("eviction", "Eviction threshold", threshold, f"{percent}% of capacity"),
        how="the OS disk",
    )
