"""The facts in an EC2 record, and what they say of the hardware."""

import math
import re
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from skuref.base.core.hardware import Hardware
from skuref.base.core.instance_type import Offering
from skuref.reference.clouds.aws.records import Device, InstanceStorage, Network, Record
from skuref.reference.clouds.cloud import Facts
from skuref.reference.clouds.snapshot import Entry, Snapshot

_STATED_BANDWIDTH = re.compile(r"(?:([0-9]{1,4})x )?([0-9]{1,6}(?:\.[0-9]+)?) Gigabit")
_NO_DEVICE = Device(logical_gpu_count=0)
_SLICED_GPU_MIB = {"L4": 24 * 1024}
_SOLD_IN_SEVERAL_SIZES = ("V100", "A100", "B300", "GB200", "GB300")
_GAUDI_MAKER = "Habana"

# https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/burstable-credits-baseline-concepts.html
_SMALL_SIZES = {"nano": 5.0, "micro": 10.0, "small": 20.0, "medium": 20.0, "large": 30.0}
_T3 = _SMALL_SIZES | {"xlarge": 40.0, "2xlarge": 40.0}
_BASELINE_PERCENT = {
    "t2": _SMALL_SIZES | {"xlarge": 22.5, "2xlarge": 17.0},
    "t3": _T3,
    "t3a": _T3,
    "t4g": _T3,
}


class AwsFacts(Facts, frozen=True, kw_only=True):
    """An EC2 type's facts. Zero or the empty string means that the type has none."""

    memory_mib: int
    architectures: tuple[str, ...]
    hvm: bool
    """Whether the type supports hardware virtualization."""
    hypervisor: str
    cpu_manufacturer: str
    clock_mhz: int
    nested_virtualization: bool
    usage_classes: tuple[str, ...] | None

    interfaces: int
    """The network interfaces on the default network card."""
    interfaces_by_card: tuple[int, ...]
    addresses_per_interface: int
    ena: bool
    """Whether the type supports the Elastic Network Adapter."""
    efa_interfaces: int
    pod_enis: int | None
    """The branch interfaces for pods, which only Karpenter's published page gives."""
    encryption_in_transit: bool
    network_mbps: int
    """The bandwidth in Karpenter's label."""
    network_baseline_mbps: int
    network_peak_mbps: int
    ebs_mbps: int
    volumes_shared: bool
    """Whether volumes share their limit with network interfaces."""

    local_disk_gb: int
    local_disks: int
    nvme: bool
    """Whether the local disks have an NVMe interface."""
    ssd_gb: int
    hdd_gb: int
    disk_medium: str

    gpu_name: str
    gpu_manufacturer: str
    gpu_memory_mib: int
    logical_gpus: int | None
    """How many GPU devices the guest sees."""
    gpu_slice: float
    """The share of a whole GPU that the type has."""
    gpu_slice_mib: int | None
    """The memory of that share, if the whole GPU's is known."""
    fractional_gpu: bool
    other_gpus: tuple[tuple[str, int], ...]
    """The manufacturer and count of each kind after the first."""

    accelerators: int
    accelerator_name: str
    accelerator_manufacturer: str
    inference_devices: tuple[tuple[str, str, int], ...]
    """The name, manufacturer and count of each entry of InferenceAcceleratorInfo."""
    neuron_devices: int
    neuron_cores: int
    cores_per_neuron_device: int
    neuron_core_pairs: int
    """Half of the Neuron cores."""
    fpga: bool
    media_accelerator: bool
    unlabelled_devices: tuple[tuple[str, str, int], ...]
    """The name, manufacturer and count of each kind of FPGA or media accelerator."""


class _Region(Struct):
    zones: tuple[str, ...]


def read_facts(entry: Entry, snapshot: Snapshot) -> AwsFacts:
    """The facts in a record. Raises ValueError if it cannot be understood."""
    record = msgspec.convert(entry.record, Record, strict=False)
    processor, network, ebs = record.processor_info, record.network_info, record.ebs_info
    cards = tuple(card.maximum_network_interfaces for card in network.network_cards)
    if network.default_network_card_index >= len(cards):
        raise ValueError("its default network card is not among its NetworkCards")
    card = network.network_cards[network.default_network_card_index]
    ebs_optimized = ebs.ebs_optimized_support == "default"
    return AwsFacts(
        name=entry.name,
        family=entry.name.partition(".")[0],
        vcpus=record.v_cpu_info.default_v_cpus,
        memory_mib=record.memory_info.size_in_mi_b,
        architectures=processor.supported_architectures,
        hvm="hvm" in record.supported_virtualization_types,
        current_generation=record.current_generation,
        hypervisor=record.hypervisor,
        cpu_manufacturer=processor.manufacturer,
        clock_mhz=_thousands(processor.sustained_clock_speed_in_ghz),
        nested_virtualization="nested-virtualization" in processor.supported_features,
        usage_classes=record.supported_usage_classes,
        interfaces=cards[network.default_network_card_index],
        interfaces_by_card=cards,
        addresses_per_interface=network.ipv4_addresses_per_interface,
        ena=network.ena_support != "unsupported",
        efa_interfaces=network.efa_info.maximum_efa_interfaces,
        pod_enis=None,
        encryption_in_transit=network.encryption_in_transit_supported,
        network_mbps=_bandwidth(network),
        ebs_mbps=ebs.ebs_optimized_info.maximum_bandwidth_in_mbps if ebs_optimized else 0,
        network_baseline_mbps=_bandwidth(network)
        or _thousands(card.baseline_bandwidth_in_gbps or 0),
        network_peak_mbps=_thousands(card.peak_bandwidth_in_gbps or 0),
        disk_mbps=ebs.ebs_optimized_info.baseline_bandwidth_in_mbps or None,
        volumes=ebs.maximum_ebs_attachments,
        volumes_shared=ebs.attachment_limit_type == "shared",
        threads_per_core=record.v_cpu_info.default_threads_per_core,
        burstable=record.burstable_performance_supported,
        fpga=record.fpga_info is not None,
        media_accelerator=record.media_accelerator_info is not None,
        offerings=_offerings(entry, snapshot.zone_names),
        # Karpenter takes bandwidth from a table of its own, which the API's figure rarely misses.
        assumed=(*entry.assumed, "network_mbps"),
        **_disk_facts(record.instance_storage_info),
        **_gpu_facts(record.gpu_info.gpus),
        **_accelerator_facts(record),
    )


def memory_class(facts: AwsFacts) -> str:
    """The kind of machine, as far as it decides how much memory a guest loses."""
    if facts.media_accelerator:
        return "unmeasured"
    if not facts.hypervisor:
        return "metal"
    if facts.hypervisor == "xen":
        return "xen"
    if facts.gpu_name or facts.accelerators or facts.fpga:
        return "accelerated"
    if facts.memory_mib <= 1024:
        return "small"
    return "arm" if "arm64" in facts.architectures else "x86"


def _thousands(value: float) -> int:
    return math.floor(value * 1000 + 0.5)


def _bandwidth(network: Network) -> int:
    if stated := _STATED_BANDWIDTH.fullmatch(network.network_performance):
        return int(stated[1] or 1) * _thousands(float(stated[2]))
    if network.network_performance.startswith("Up to"):
        return _thousands(network.network_cards[0].baseline_bandwidth_in_gbps or 0)
    return 0


def _disk_facts(storage: InstanceStorage) -> dict[str, Any]:
    sizes: dict[str, int] = {}
    for disk in storage.disks:
        medium = disk.type.lower()
        sizes[medium] = sizes.get(medium, 0) + disk.count * disk.size_in_gb
    return {
        "local_disk_gb": storage.total_size_in_gb,
        "local_disks": sum(disk.count for disk in storage.disks),
        "nvme": storage.total_size_in_gb > 0 and storage.nvme_support != "unsupported",
        "ssd_gb": sizes.get("ssd", 0),
        "hdd_gb": sizes.get("hdd", 0),
        "disk_medium": "mixed" if len(sizes) > 1 else next(iter(sizes), "none"),
    }


def _gpu_facts(gpus: tuple[Device, ...]) -> dict[str, Any]:
    gpu, *others = gpus or (_NO_DEVICE,)
    whole_mib = _SLICED_GPU_MIB.get(gpu.name)
    return {
        "gpus": gpu.count,
        "gpu_name": gpu.name,
        "gpu_manufacturer": gpu.manufacturer,
        "gpu_memory_mib": gpu.memory_info.size_in_mi_b if gpu.memory_info else 0,
        "logical_gpus": gpu.logical_gpu_count,
        "gpu_slice": gpu.gpu_partition_size if gpus else 0,
        "gpu_slice_mib": round(whole_mib * gpu.gpu_partition_size) if whole_mib else None,
        "fractional_gpu": gpu.gpu_partition_size < 1 or gpu.count < (gpu.logical_gpu_count or 0),
        "other_gpus": tuple((other.manufacturer, other.count) for other in others),
    }


def _accelerator_facts(record: Record) -> dict[str, Any]:
    neuron = record.neuron_info.neuron_devices if record.neuron_info else ()
    devices = neuron if record.neuron_info else record.inference_accelerator_info.accelerators
    device = devices[0] if len(devices) == 1 else _NO_DEVICE
    cores = neuron[0].count * neuron[0].core_info.count if neuron else 0
    fpgas = record.fpga_info.fpgas if record.fpga_info else ()
    media = record.media_accelerator_info.accelerators if record.media_accelerator_info else ()
    return {
        "accelerators": device.count,
        "accelerator_name": device.name,
        "accelerator_manufacturer": "AWS" if len(neuron) == 1 else device.manufacturer,
        "inference_devices": _listed(record.inference_accelerator_info.accelerators),
        "unlabelled_devices": _listed((*fpgas, *media)),
        "neuron_devices": sum(kind.count for kind in neuron),
        "neuron_cores": cores,
        "cores_per_neuron_device": neuron[0].core_info.count if neuron else 0,
        "neuron_core_pairs": cores // 2,
    }


def _listed(devices: tuple[Device, ...]) -> tuple[tuple[str, str, int], ...]:
    return tuple((device.name, device.manufacturer, device.count) for device in devices)


def _offerings(entry: Entry, zone_names: dict[str, str]) -> tuple[Offering, ...] | None:
    if entry.regions is None:
        return None
    regions = sorted(msgspec.convert(entry.regions, dict[str, _Region]).items())
    return tuple(
        _offering(region, offer.zones, _named(offer.zones, zone_names)) for region, offer in regions
    )


def _named(zones: tuple[str, ...], names: dict[str, str]) -> tuple[str, ...] | None:
    if not names or not names.keys() >= set(zones):
        return None
    return tuple(names[zone] for zone in zones)


_offering = lru_cache(maxsize=4096)(Offering)


def hardware(facts: AwsFacts) -> Hardware:
    """A type's hardware. A zero becomes unknown where no machine could have none."""
    size, threads = facts.name.partition(".")[2], facts.threads_per_core
    return Hardware(
        cores=max(facts.vcpus // threads, 1) if threads else None,
        baseline_percent=_BASELINE_PERCENT.get(facts.family, {}).get(size),
        local_disks=facts.local_disks,
        **_gpu_hardware(facts),
        **_accelerator_hardware(facts),
        network_mbps=facts.network_baseline_mbps or None,
        network_peak_mbps=max(facts.network_peak_mbps, facts.network_baseline_mbps) or None,
        disk_peak_mbps=facts.ebs_mbps or None,
        volumes_shared=None if facts.volumes is None else facts.volumes_shared,
    )


def _gpu_hardware(facts: AwsFacts) -> dict[str, Any]:
    if facts.gpu_manufacturer == _GAUDI_MAKER:  # EC2 lists it among GPUs, and it is none.
        return {"gpus": 0}
    sold_gb = facts.gpu_memory_mib // 1024 if facts.gpu_name in _SOLD_IN_SEVERAL_SIZES else 0
    return {
        "gpu_model": f"{facts.gpu_manufacturer} {facts.gpu_name}".strip() or None,
        "gpu_share": facts.gpu_slice if facts.gpu_name else None,
        "gpu_memory_mib": facts.gpu_memory_mib or None,
        "gpu_memory_gb": float(sold_gb) or None,
    }


def _accelerator_hardware(facts: AwsFacts) -> dict[str, Any]:
    devices = facts.unlabelled_devices or facts.inference_devices
    if facts.accelerator_name:
        devices = ((facts.accelerator_name, facts.accelerator_manufacturer, facts.accelerators),)
    elif facts.gpu_manufacturer == _GAUDI_MAKER:
        devices = ((facts.gpu_name, facts.gpu_manufacturer, facts.gpus or 0),)
    if not devices:
        is_uncounted = facts.fpga or facts.media_accelerator
        return {"accelerators": None if is_uncounted else facts.neuron_devices}
    name, manufacturer, _ = devices[0]
    model = f"{manufacturer} {name}".removeprefix("AWS ").strip()
    return {
        "accelerators": sum(number for _, _, number in devices),
        "accelerator_kind": _accelerator_kind(facts),
        "accelerator_model": model if model and len(devices) == 1 else None,
    }


def _accelerator_kind(facts: AwsFacts) -> str:
    if facts.accelerator_manufacturer == "AWS":
        return "neuron"
    if facts.fpga:
        return "fpga"
    return "media" if facts.media_accelerator else "ai"
