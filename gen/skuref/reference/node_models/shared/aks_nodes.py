"""What all nodes of an AKS cluster have in common: settings, pod limits and reservations.

Floating-point steps follow upstream's order of operations: 120 vCPUs reserve 1299m, not 1300m.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from skuref.base.core import keys
from skuref.base.core.breakdown import Breakdown, Deduction, breakdown, counted
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.quantity import GIB, MIB, Quantity
from skuref.reference.node_models import glossary
from skuref.reference.node_models.shared.kubelet import banded

DOMAIN = "kubernetes.azure.com/"
ALIASES = FrozenDict({"topology.disk.csi.azure.com/zone": keys.ZONE})
REGIONAL_ZONE = "0"
GLOSSARY = glossary.load(Path(__file__).with_name("aks_glossary.yaml"))
REFUSED_BY_AKS = frozenset(
    [f"Basic_A{number}" for number in range(5)]
    + [
        f"Standard_{size}"
        for size in ("A0", "A1", "A1_v2", "B1s", "B1ms", "F1", "F1s", "E64i_v3", "E64is_v3")
    ]
)
_PODS_BY_NETWORK = {
    "overlay": 250,
    "none": 250,
    "node-subnet": 30,
    "pod-subnet": 110,
    "kubenet": 110,
}
_CPU_BANDS = ((1, 0.06), (2, 0.04), (4, 0.02), (math.inf, 0.01))


_MEMORY_BANDS = ((4, 0.25), (8, 0.20), (16, 0.10), (128, 0.06), (math.inf, 0.02))


def _by_size(gib: float, pods: int | None) -> Deduction:
    how = "25% of the first 4 GiB, 20% up to 8, 10% up to 16, 6% up to 128, 2% of the rest"
    amount = Quantity.of_mib(int(1024 * banded(gib, _MEMORY_BANDS)))
    return Deduction("kube_reserved", "kube-reserved", amount, how)


def _by_pods(gib: float, pods: int | None) -> Deduction:
    if pods is None:
        return Deduction("kube_reserved", "kube-reserved", None)
    amount = Quantity.of_mib(min(20 * pods + 50, int(gib * 1024 / 4)))
    return Deduction(
        "kube_reserved", "kube-reserved", amount, f"20 × {pods} pods + 50, at most 25%"
    )


class ReservationRule(NamedTuple):
    """What one generation of nodes holds back."""

    kube_reserved_memory: Callable[[float, int | None], Deduction]
    memory_eviction_mib: int
    storage_eviction_percent: int


RULES = {
    "karpenter": ReservationRule(_by_size, 750, 0),
    "aks-1.28": ReservationRule(_by_size, 750, 10),
    "aks-1.29": ReservationRule(_by_pods, 100, 10),
}


@lru_cache(maxsize=4096)
def cpu(vcpus: int) -> Breakdown:
    """From vCPUs to allocatable CPU."""
    how = "6% of the first core, 4% of the second, 2% up to 4, 1% of the rest"
    reserved = Quantity(int(1000 * banded(vcpus, _CPU_BANDS)))
    return breakdown(Quantity.of(vcpus), Deduction("kube_reserved", "kube-reserved", reserved, how))


class AzureSettings(Struct, frozen=True, rename="kebab"):
    """The `azure.` settings."""

    api: Literal["v1beta1", "v1alpha2"] = "v1beta1"
    """For Karpenter: the API version whose labels are used."""
    reservations: Literal["karpenter", "aks-1.29", "aks-1.28"] = "karpenter"
    """The rule for what the kubelet reserves. Under the model `aks`, the default is `aks-1.29`."""
    network: Literal["overlay", "node-subnet", "pod-subnet", "kubenet", "none"] = "overlay"
    """The cluster's network mode, which sets the default pod limit."""
    max_pods: Annotated[int, Meta(gt=0, description="a whole number, 1 or more")] | None = None
    """The pod limit. By default it follows the network mode."""
    honour_restrictions: bool = False
    """Whether a size that is restricted in the fetching subscription counts as unavailable."""

    def pod_limit(self, stated: int | None = None) -> Breakdown:
        """The pod limit, with its reason. `stated` is that of a pool or a NodeClass."""
        if stated is not None:
            return counted(stated, "maxPods")
        if self.max_pods:
            return counted(self.max_pods, "the setting azure.max-pods")
        return counted(_PODS_BY_NETWORK[self.network], f"the default for network {self.network}")


@lru_cache(maxsize=4096)
def memory(
    gib: float, share: float, pods: int | None, rule: ReservationRule, whole_gib: bool
) -> Breakdown:
    """From nominal to allocatable memory. Karpenter counts only each `whole_gib`."""
    nominal = int(gib * 1024) * MIB
    whole = int(gib) * GIB if whole_gib else nominal
    overhead = Quantity.of_bytes(math.ceil(whole * share))
    return breakdown(
        Quantity.of_bytes(nominal),
        Deduction(
            "machine", "Fraction of a GiB", Quantity.of_bytes(nominal - whole), "not counted"
        ),
        Deduction("machine", "VM overhead", overhead, f"{share * 100:g}%"),
        rule.kube_reserved_memory(gib, pods),
        Deduction("eviction", "Eviction threshold", Quantity.of_mib(rule.memory_eviction_mib)),
    )
