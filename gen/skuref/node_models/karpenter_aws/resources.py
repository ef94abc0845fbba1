"""The capacity and overhead that Karpenter assumes for an EC2 instance type.

Floating-point steps follow upstream's order of operations, since exact fractions round differently.
"""

import math
from functools import lru_cache

from skuref.clouds.aws.facts import AwsFacts
from skuref.core.breakdown import Breakdown, Deduction, breakdown, counted, held_back
from skuref.core.instance_type import Resources
from skuref.core.keys import AMD_GPU, CPU, MEMORY, NVIDIA_GPU, PODS, STORAGE
from skuref.core.quantity import GB, MIB, ZERO, Quantity
from skuref.node_models.karpenter_aws import keys
from skuref.node_models.karpenter_aws.configuration import AwsConfiguration, Threshold
from skuref.node_models.karpenter_aws.labels import architecture
from skuref.node_models.shared.values import Unevaluated, Value, known

_CPU_BANDS = ((0, 1000, 0.06), (1000, 2000, 0.01), (2000, 4000, 0.005), (4000, 2**31, 0.0025))
_GPU_RESOURCES = {"NVIDIA": NVIDIA_GPU, "AMD": AMD_GPU, "Habana": keys.GAUDI}
_GRAVITON_MIB = 64
_WINDOWS_PODS = 110
_DEFAULT_MEMORY_EVICTION = Threshold(Quantity.of_mib(100))
_DEFAULT_STORAGE_EVICTION = Threshold(percent=10)
_FROM_KUBELET = "set in the kubelet configuration"


def breakdowns(facts: AwsFacts, config: AwsConfiguration) -> dict[str, Breakdown]:
    """The subtraction for each resource that the type has."""
    pods = _pods(facts, config)
    graviton = facts.architectures[:1] == ("arm64",)
    on_windows = config.windows_build and architecture(facts) == "amd64"
    counts = {
        keys.POD_ENI: facts.pod_enis,
        keys.PRIVATE_IPV4: facts.addresses_per_interface - 1 if on_windows else 0,
        keys.EFA: _efa(facts, config),
        keys.NEURON: facts.neuron_devices,
        keys.NEURON_CORE: facts.neuron_cores,
        **_gpus(facts),
    }
    return {
        CPU: _cpu(facts.vcpus, config),
        MEMORY: _memory(
            facts.memory_mib, graviton, _pods_reserved_for(facts, config, pods), config
        ),
        STORAGE: _storage(facts.local_disk_gb if config.raid0 is True else 0, config),
        PODS: pods,
        **{resource: counted(number) for resource, number in counts.items() if number != 0},
    }


def reservation_rules(facts: AwsFacts, config: AwsConfiguration, pods: int) -> dict[str, Resources]:
    """Karpenter may reserve for the ENI limit, where a managed node group goes by maxPods."""
    by_karpenter = _pods_reserved_for(facts, config, _pods(facts, config))
    rules = (
        {"max-pods": pods, "karpenter": by_karpenter}
        if pods != by_karpenter
        else {"karpenter": pods}
    )
    return {
        name: held_back({MEMORY: _memory(facts.memory_mib, False, reserved_for, config)})
        for name, reserved_for in rules.items()
    }


def _pods(facts: AwsFacts, config: AwsConfiguration) -> Breakdown:
    family, most, per_core = (config.family, config.max_pods, config.pods_per_core)
    if isinstance(family, Unevaluated) or isinstance(most, Unevaluated):
        return counted(None)
    if isinstance(per_core, Unevaluated):
        return counted(None)
    pods: int | None
    if most is not None:
        pods, how = most, "maxPods"
    elif family.windows_build:
        pods, how = _WINDOWS_PODS, "the Windows default"
    else:
        pods, how = _eni_pods(facts, config, config.reserved_enis)
    cap = per_core * facts.vcpus
    if pods is not None and 0 < cap < pods and family.uses_pods_per_core:
        return counted(cap, f"podsPerCore {per_core} × {facts.vcpus} vCPUs")
    return counted(pods, how)


def _eni_pods(facts: AwsFacts, config: AwsConfiguration, reserved: int) -> tuple[int | None, str]:
    if isinstance(config.interfaces, Unevaluated):
        return None, ""
    efa_only = sum(
        interface.efa_only and interface.card == 0 for interface in config.interfaces or ()
    )
    usable = facts.interfaces - reserved - efa_only
    if usable <= 0:
        return 0, "no network interface is left for pods"
    addresses = facts.addresses_per_interface
    return usable * (addresses - 1) + 2, f"{usable} interfaces × ({addresses} addresses − 1) + 2"


def _pods_reserved_for(facts: AwsFacts, config: AwsConfiguration, pods: Breakdown) -> int | None:
    if (family := known(config.family)) and family.reserves_for_eni_pods:
        return _eni_pods(facts, config, reserved=0)[0]
    return None if pods.capacity is None else pods.capacity.value


@lru_cache(maxsize=4096)
def _cpu(vcpus: int, config: AwsConfiguration) -> Breakdown:
    milli = vcpus * 1000
    reserved = sum(
        int((min(milli, end) - start) * share) for start, end, share in _CPU_BANDS if milli >= start
    )
    how = "6% of the first core, 1% of the second, 0.5% up to 4, 0.25% of the rest"
    return breakdown(Quantity(milli), *_reserved(CPU, Quantity(reserved), how, config))


@lru_cache(maxsize=4096)
def _memory(mib: int, graviton: bool, pods: int | None, config: AwsConfiguration) -> Breakdown:
    graviton_mib = _GRAVITON_MIB if graviton else 0
    visible = mib - graviton_mib
    share = config.memory_overhead
    overhead = math.ceil(float(visible * MIB) * share / 1024 / 1024)
    default = None if pods is None else Quantity.of_mib(255 + 11 * pods)
    return breakdown(
        Quantity.of_mib(mib),
        Deduction("machine", "Graviton", Quantity.of_mib(graviton_mib), "a fixed amount on Arm"),
        Deduction(
            "machine", "VM overhead", Quantity.of_mib(overhead), f"{share * 100:g}%, rounded up"
        ),
        *_reserved(MEMORY, default, f"255 + 11 × {pods} pods" if pods is not None else "", config),
        _eviction(
            config.memory_eviction or _DEFAULT_MEMORY_EVICTION, Quantity.of_mib(visible - overhead)
        ),
    )


@lru_cache(maxsize=4096)
def _storage(raid_gb: int, config: AwsConfiguration) -> Breakdown:
    size: Quantity | None
    if raid_gb:
        size, how = Quantity.of(raid_gb * GB), "the local disks as RAID0"
    elif (
        isinstance(config.family, Unevaluated)
        or config.raid0 not in (True, False)
        or isinstance(config.disk, Unevaluated)
    ):
        size, how = None, ""
    elif config.disk is not None:
        size, how = config.disk, "blockDeviceMappings"
    else:
        size, how = Quantity.parse(config.family.default_disk), "the default volume"
    threshold = config.storage_eviction or _DEFAULT_STORAGE_EVICTION
    return breakdown(
        size,
        *_reserved(STORAGE, Quantity.parse("1Gi"), "", config),
        _eviction(threshold, size),
        how=how,
    )


def _reserved(
    resource: str, default: Quantity | None, how: str, config: AwsConfiguration
) -> tuple[Deduction, Deduction]:
    kube, system = config.kube_reserved, config.system_reserved
    if resource in kube:
        default, how = known(kube[resource]), _FROM_KUBELET
    return (
        Deduction("kube_reserved", "kube-reserved", default, how),
        Deduction(
            "system_reserved", "system-reserved", known(system.get(resource, ZERO)), _FROM_KUBELET
        ),
    )


def _eviction(threshold: Value[Threshold], capacity: Quantity | None) -> Deduction:
    if capacity is None or isinstance(threshold, Unevaluated):
        return Deduction("eviction", "Eviction threshold", None)
    if threshold.amount is not None:
        return Deduction("eviction", "Eviction threshold", threshold.amount)
    size = math.ceil(float(capacity.value) / 100 * threshold.percent)
    amount = Quantity(size * 1000, capacity.binary)
    return Deduction(
        "eviction", "Eviction threshold", amount, f"{threshold.percent:g}% of capacity"
    )


def _efa(facts: AwsFacts, config: AwsConfiguration) -> int | None:
    if isinstance(config.interfaces, Unevaluated):
        return None
    if config.interfaces is None:
        return facts.efa_interfaces
    return sum(interface.efa_only for interface in config.interfaces)


def _gpus(facts: AwsFacts) -> dict[str, int]:
    counts: dict[str, int] = {}
    for manufacturer, number in ((facts.gpu_manufacturer, facts.gpus or 0), *facts.other_gpus):
        if resource := _GPU_RESOURCES.get(manufacturer):
            counts[resource] = counts.get(resource, 0) + number
    return counts
