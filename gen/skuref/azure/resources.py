"""The capacity and overhead that Karpenter, or AKS, gives an Azure VM size.

Floating-point steps follow upstream's order of operations: 120 vCPUs reserve 1299m, not 1300m.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from skuref.azure.facts import AzureFacts
from skuref.azure.labels import gpu_manufacturer
from skuref.azure.profile import AzureProfile
from skuref.keys import AMD_GPU, CPU, MEMORY, NVIDIA_GPU, PODS, STORAGE
from skuref.ledger import Ledger, Step, counted, held_back, ledger
from skuref.model import Resources
from skuref.quantity import GB, GIB, MIB, Quantity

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


def _by_size(gib: float, pods: int | None) -> Step:
    how = "25% of the first 4 GiB, 20% up to 8, 10% up to 16, 6% up to 128, 2% of the rest"
    amount = Quantity.of_mib(int(1024 * _banded(gib, _MEMORY_BANDS)))
    return Step("kube_reserved", "kube-reserved", amount, how)


def _by_pods(gib: float, pods: int | None) -> Step:
    if pods is None:
        return Step("kube_reserved", "kube-reserved", None)
    amount = Quantity.of_mib(min(20 * pods + 50, int(gib * 1024 / 4)))
    return Step("kube_reserved", "kube-reserved", amount, f"20 × {pods} pods + 50, at most 25%")


class _Rule(NamedTuple):
    kube_reserved_memory: Callable[[float, int | None], Step]
    memory_eviction_mib: int
    storage_eviction_percent: int


_RULES = {
    "karpenter": _Rule(_by_size, 750, 0),
    "aks-1.28": _Rule(_by_size, 750, 10),
    "aks-1.29": _Rule(_by_pods, 100, 10),
}


def ledgers(facts: AzureFacts, profile: AzureProfile) -> dict[str, Ledger]:
    rule = _RULES[profile.settings.reservations]
    found = {
        CPU: _cpu(facts.vcpus),
        MEMORY: _memory(facts.memory_gib, profile.memory_overhead, profile.max_pods, rule),
        STORAGE: _storage(profile.os_disk_gb, rule),
        PODS: counted(profile.max_pods, "maxPods, or the network's default"),
    }
    if manufacturer := gpu_manufacturer(facts, profile):
        found[AMD_GPU if manufacturer == "amd" else NVIDIA_GPU] = counted(facts.gpus)
    return found


def reservation_rules(facts: AzureFacts, profile: AzureProfile, pods: int) -> dict[str, Resources]:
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
def _cpu(vcpus: int) -> Ledger:
    how = "6% of the first core, 4% of the second, 2% up to 4, 1% of the rest"
    reserved = Quantity(int(1000 * _banded(vcpus, _CPU_BANDS)))
    return ledger(Quantity.of(vcpus), Step("kube_reserved", "kube-reserved", reserved, how))


@lru_cache(maxsize=4096)
def _memory(gib: float, share: float, pods: int | None, rule: _Rule) -> Ledger:
    nominal, whole = int(gib * 1024) * MIB, int(gib) * GIB
    overhead = Quantity.of_bytes(math.ceil(whole * share))
    return ledger(
        Quantity.of_bytes(nominal),
        Step("machine", "Fraction of a GiB", Quantity.of_bytes(nominal - whole), "not counted"),
        Step("machine", "VM overhead", overhead, f"{share * 100:g}%, rounded up"),
        rule.kube_reserved_memory(gib, pods),
        Step("eviction", "Eviction threshold", Quantity.of_mib(rule.memory_eviction_mib)),
    )


@lru_cache(maxsize=64)
def _storage(disk_gb: int | None, rule: _Rule) -> Ledger:
    if disk_gb is None:
        return counted(None)
    percent = rule.storage_eviction_percent
    threshold = Quantity.of(disk_gb * GB * percent // 100)
    return ledger(
        Quantity.of(disk_gb * GB),
        Step("eviction", "Eviction threshold", threshold, f"{percent}% of capacity"),
        how="the OS disk",
    )
