"""The capacity and overhead that Karpenter assumes for an EC2 instance type.

Floating-point steps follow upstream's order of operations, since exact fractions round differently.
"""

import math
from functools import lru_cache

from skuref.aws import keys
from skuref.aws.facts import AwsFacts
from skuref.aws.labels import architecture
from skuref.aws.profile import AwsProfile, Threshold
from skuref.keys import AMD_GPU, CPU, MEMORY, NVIDIA_GPU, PODS, STORAGE
from skuref.ledger import Ledger, Step, counted, held_back, ledger
from skuref.model import Resources
from skuref.quantity import GB, MIB, ZERO, Quantity

_CPU_BANDS = ((0, 1000, 0.06), (1000, 2000, 0.01), (2000, 4000, 0.005), (4000, 2**31, 0.0025))
_GPU_RESOURCES = {"NVIDIA": NVIDIA_GPU, "AMD": AMD_GPU, "Habana": keys.GAUDI}
_GRAVITON_MIB = 64
_WINDOWS_PODS = 110
_DEFAULT_MEMORY_EVICTION = Threshold(Quantity.of_mib(100))
_DEFAULT_STORAGE_EVICTION = Threshold(percent=10)
_FROM_KUBELET = "set in the kubelet configuration"


def ledgers(facts: AwsFacts, profile: AwsProfile) -> dict[str, Ledger]:
    pods = _pods(facts, profile)
    graviton = facts.architectures[:1] == ("arm64",)
    on_windows = profile.family.windows_build and architecture(facts) == "amd64"
    counts = {
        keys.POD_ENI: facts.pod_enis,
        keys.PRIVATE_IPV4: facts.addresses_per_interface - 1 if on_windows else 0,
        keys.EFA: _efa(facts, profile),
        keys.NEURON: facts.neuron_devices,
        keys.NEURON_CORE: facts.neuron_cores,
        **_gpus(facts),
    }
    return {
        CPU: _cpu(facts.vcpus, profile),
        MEMORY: _memory(
            facts.memory_mib, graviton, _pods_reserved_for(facts, profile, pods), profile
        ),
        STORAGE: _storage(facts.local_disk_gb if profile.raid0 else 0, profile),
        PODS: pods,
        **{resource: counted(number) for resource, number in counts.items() if number != 0},
    }


def reservation_rules(facts: AwsFacts, profile: AwsProfile, pods: int) -> dict[str, Resources]:
    """Karpenter may reserve for the ENI limit, where a managed node group goes by maxPods."""
    by_karpenter = _pods_reserved_for(facts, profile, _pods(facts, profile))
    rules = (
        {"max-pods": pods, "karpenter": by_karpenter}
        if pods != by_karpenter
        else {"karpenter": pods}
    )
    return {
        name: held_back({MEMORY: _memory(facts.memory_mib, False, reserved_for, profile)})
        for name, reserved_for in rules.items()
    }


def _pods(facts: AwsFacts, profile: AwsProfile) -> Ledger:
    if profile.unknown & {"pods", "family"}:
        return counted(None)
    pods: int | None
    if profile.max_pods is not None:
        pods, how = profile.max_pods, "maxPods"
    elif profile.family.windows_build:
        pods, how = _WINDOWS_PODS, "the Windows default"
    else:
        pods, how = _eni_pods(facts, profile, profile.reserved_enis)
    cap = profile.pods_per_core * facts.vcpus
    if pods is not None and 0 < cap < pods and profile.family.uses_pods_per_core:
        return counted(cap, f"podsPerCore {profile.pods_per_core} × {facts.vcpus} vCPUs")
    return counted(pods, how)


def _eni_pods(facts: AwsFacts, profile: AwsProfile, reserved: int) -> tuple[int | None, str]:
    if "interfaces" in profile.unknown:
        return None, ""
    efa_only = sum(each.efa_only and each.card == 0 for each in profile.interfaces or ())
    usable = facts.interfaces - reserved - efa_only
    if usable <= 0:
        return 0, "no network interface is left for pods"
    addresses = facts.addresses_per_interface
    return usable * (addresses - 1) + 2, f"{usable} interfaces × ({addresses} addresses − 1) + 2"


def _pods_reserved_for(facts: AwsFacts, profile: AwsProfile, pods: Ledger) -> int | None:
    if profile.family.reserves_for_eni_pods and "family" not in profile.unknown:
        return _eni_pods(facts, profile, reserved=0)[0]
    return None if pods.capacity is None else pods.capacity.value


@lru_cache(maxsize=4096)
def _cpu(vcpus: int, profile: AwsProfile) -> Ledger:
    milli = vcpus * 1000
    reserved = sum(
        int((min(milli, end) - start) * share) for start, end, share in _CPU_BANDS if milli >= start
    )
    how = "6% of the first core, 1% of the second, 0.5% up to 4, 0.25% of the rest"
    return ledger(Quantity(milli), *_reserved(CPU, Quantity(reserved), how, profile))


@lru_cache(maxsize=4096)
def _memory(mib: int, graviton: bool, pods: int | None, profile: AwsProfile) -> Ledger:
    graviton_mib = _GRAVITON_MIB if graviton else 0
    visible = mib - graviton_mib
    share = profile.memory_overhead
    overhead = math.ceil(float(visible * MIB) * share / 1024 / 1024)
    default = None if pods is None else Quantity.of_mib(255 + 11 * pods)
    return ledger(
        Quantity.of_mib(mib),
        Step("machine", "Graviton", Quantity.of_mib(graviton_mib), "a fixed amount on Arm"),
        Step("machine", "VM overhead", Quantity.of_mib(overhead), f"{share * 100:g}%, rounded up"),
        *_reserved(MEMORY, default, f"255 + 11 × {pods} pods" if pods is not None else "", profile),
        _eviction(
            profile.memory_eviction or _DEFAULT_MEMORY_EVICTION,
            None if "memory_eviction" in profile.unknown else Quantity.of_mib(visible - overhead),
        ),
    )


@lru_cache(maxsize=4096)
def _storage(raid_gb: int, profile: AwsProfile) -> Ledger:
    size: Quantity | None
    if raid_gb:
        size, how = Quantity.of(raid_gb * GB), "the local disks as RAID0"
    elif profile.unknown & {"disk", "family", "raid0"}:
        size, how = None, ""
    elif profile.disk is not None:
        size, how = profile.disk, "blockDeviceMappings"
    else:
        size, how = Quantity.parse(profile.family.default_disk), "the default volume"
    threshold = profile.storage_eviction or _DEFAULT_STORAGE_EVICTION
    return ledger(
        size,
        *_reserved(STORAGE, Quantity.parse("1Gi"), "", profile),
        _eviction(threshold, None if "storage_eviction" in profile.unknown else size),
        how=how,
    )


def _reserved(
    resource: str, default: Quantity | None, how: str, profile: AwsProfile
) -> tuple[Step, Step]:
    kube, system = dict(profile.kube_reserved), dict(profile.system_reserved)
    if resource in kube:
        default, how = kube[resource], _FROM_KUBELET
    return (
        Step("kube_reserved", "kube-reserved", default, how),
        Step("system_reserved", "system-reserved", system.get(resource, ZERO), _FROM_KUBELET),
    )


def _eviction(threshold: Threshold, capacity: Quantity | None) -> Step:
    if capacity is None:
        return Step("eviction", "Eviction threshold", None)
    if threshold.amount is not None:
        return Step("eviction", "Eviction threshold", threshold.amount)
    size = math.ceil(float(capacity.value) / 100 * threshold.percent)
    amount = Quantity(size * 1000, capacity.binary)
    return Step("eviction", "Eviction threshold", amount, f"{threshold.percent:g}% of capacity")


def _efa(facts: AwsFacts, profile: AwsProfile) -> int | None:
    if "interfaces" in profile.unknown:
        return None
    if profile.interfaces is None:
        return facts.efa_interfaces
    return sum(interface.efa_only for interface in profile.interfaces)


def _gpus(facts: AwsFacts) -> dict[str, int]:
    counts: dict[str, int] = {}
    for manufacturer, number in ((facts.gpu_manufacturer, facts.gpus or 0), *facts.other_gpus):
        if resource := _GPU_RESOURCES.get(manufacturer):
            counts[resource] = counts.get(resource, 0) + number
    return counts
