"""The facts in a machine type's record, and what they say of the hardware."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from skuref.base.core.hardware import Hardware
from skuref.base.core.instance_type import Offering
from skuref.base.core.quantity import GB, GIB
from skuref.reference.clouds.cloud import Facts
from skuref.reference.clouds.gcp import accelerators, names, volumes
from skuref.reference.clouds.gcp.records import ACTIVE, Record, Region
from skuref.reference.clouds.snapshot import Entry, Snapshot

LOCAL_SSD_GIB = 375
RETIRED_STATES = ("OBSOLETE", "DELETED")
_PAST_FAMILIES = ("f1", "g1", "m1", "n1")
_ONE_THREAD_FAMILIES = ("h3", "h4d", "t2d")
_SSDS_IN_DESCRIPTION = re.compile(r"(?i)\b([0-9]{1,3}) local ssd")
_HAS_LOCAL_SSDS = re.compile(r"(a2-ultragpu|a[3-9]|z[0-9]|.*lssd)")
_LARGE_SSD_GIB = {
    "z3": 3000,
    "z3 metal": 6000,
    "z4d": 3500,
    "c4 metal": 3000,
    "a4x": 3000,
    "a4x metal": 3000,
}
_KARPENTERS_SSD_GIB = {
    "c4d-highmem-8-lssd": 2250,
    "c4d-highmem-16-lssd": 3000,
    "c4-highmem-288-lssd-metal": 18000,
    "c4-standard-288-lssd-metal": 18000,
    "z3-highmem-192-highlssd-metal": 72000,
}
_SMALL_MIB = 3072

# https://docs.cloud.google.com/compute/docs/general-purpose-machines#sharedcore
_BASELINE_PERCENT = {
    ("e2", "micro"): 12.5,
    ("e2", "small"): 25.0,
    ("e2", "medium"): 50.0,
    ("f1", "micro"): 20.0,
    ("g1", "small"): 50.0,
}


class GcpFacts(Facts, frozen=True, kw_only=True):
    """A machine type. The `karpenter_` facts are how Karpenter's provider reads its record."""

    memory_mib: int
    architecture: str
    size: str
    """The number in the type's name, or a word such as `medium`."""
    state: str
    """The deprecation state. It is `ACTIVE` if the type is active in any zone."""
    accelerator: str
    """The name of the type's GPUs or TPUs."""
    tpus: int
    network_mbps: int | None
    """The default limit on egress, which only `skuref update` gives."""
    local_ssds: int | None
    local_ssd_gib: int | None
    karpenter_gpus: int
    """The GPUs, as Karpenter's provider counts them."""
    karpenter_size: str
    """The size, as Karpenter's provider reads it from the name."""
    karpenter_ssd_gib: int | None
    """The local SSDs' capacity, as Karpenter's provider computes it."""


def read_facts(entry: Entry, snapshot: Snapshot) -> GcpFacts:
    """The facts in a record. Raises ValueError if it cannot be understood."""
    record = msgspec.convert(entry.record, Record, strict=False)
    regions = msgspec.convert(entry.regions, dict[str, Region] | None)
    family, parts = names.family_of(entry.name), entry.name.split("-")
    state = _state(record, regions)
    # The API leaves the architecture of older families out.
    is_arm = record.architecture == "ARM64" if record.architecture else names.is_arm(family)
    devices = sum(kind.guest_accelerator_count for kind in record.accelerators)
    has_one_thread = is_arm or family in _ONE_THREAD_FAMILIES or record.guest_cpus == 1
    return GcpFacts(
        name=entry.name,
        family=family,
        current_generation=state == ACTIVE and family not in _PAST_FAMILIES,
        vcpus=record.guest_cpus,
        memory_mib=record.memory_mb,
        architecture="arm64" if is_arm else "amd64",
        size=next((part for part in parts[1:] if part[:1].isdigit()), parts[-1]),
        state=state,
        accelerator=record.accelerators[0].guest_accelerator_type if record.accelerators else "",
        gpus=0 if names.has_tpus(family) else devices,
        tpus=devices if names.has_tpus(family) else 0,
        karpenter_gpus=len(record.accelerators),
        karpenter_size=parts[-2] if len(parts) > 3 else parts[-1],
        threads_per_core=1 if has_one_thread else 2,
        burstable=record.is_shared_cpu,
        network_mbps=record.egress_mbps or None,
        volumes=volumes.limit(record),
        **_local_ssds(record, family),
        offerings=None if regions is None else _offerings(regions),
        assumed=(*entry.assumed, "threads_per_core"),
    )


def _state(record: Record, regions: dict[str, Region] | None) -> str:
    states = {
        region.deprecated.get(zone, ACTIVE)
        for region in (regions or {}).values()
        for zone in region.zones
    }
    usable = states.difference(RETIRED_STATES)
    return ACTIVE if ACTIVE in states else min(usable or states, default=record.deprecated.state)


def _offerings(regions: dict[str, Region]) -> tuple[Offering, ...]:
    offerings = []
    for name, region in sorted(regions.items()):
        zones = [zone for zone in region.zones if region.deprecated.get(zone) not in RETIRED_STATES]
        if zones:
            offerings.append(Offering(name, tuple(sorted(zones))))
    return tuple(offerings)


def _local_ssds(record: Record, family: str) -> dict[str, Any]:
    number = _number_of_ssds(record)
    if not number:
        sizes = ("local_ssds", "local_ssd_gib", "local_disk_gb", "karpenter_ssd_gib")
        return dict.fromkeys(sizes, number) | {"disk_medium": "ssd" if number is None else "none"}
    is_metal = record.name.endswith("-metal")
    usual = None if is_metal or family.startswith("z") else LOCAL_SSD_GIB
    each_gib = _LARGE_SSD_GIB.get(f"{family} metal" if is_metal else family, usual)
    karpenters_gib = number * (_LARGE_SSD_GIB["z3"] if family == "z3" else LOCAL_SSD_GIB)
    return {
        "local_ssds": number,
        "local_ssd_gib": each_gib and number * each_gib,
        "local_disk_gb": each_gib and round(number * each_gib * GIB / GB),
        "karpenter_ssd_gib": _KARPENTERS_SSD_GIB.get(record.name, karpenters_gib),
        "disk_medium": "ssd",
    }


def _number_of_ssds(record: Record) -> int | None:
    """The number of local SSDs, which an older record has only in its description, if at all."""
    if record.bundled_local_ssds:
        return record.bundled_local_ssds.partition_count
    if described := _SSDS_IN_DESCRIPTION.search(record.description):
        return int(described[1])
    has_some = _HAS_LOCAL_SSDS.match(record.name) and not record.name.endswith("nolssd")
    return None if has_some else 0


def is_configured(facts: GcpFacts, fact: str, seen: int) -> bool:
    """A node pool can turn off each core's second thread, attach GPUs, and share or divide them."""
    return fact == "gpus" or (facts.threads_per_core == 2 and seen == facts.vcpus // 2)


def can_attach(facts: GcpFacts, disk: str) -> bool:
    """The third generation adds Hyperdisk and drops pd-standard. The fourth has only Hyperdisk."""
    generation = names.generation_of(facts.family)
    if disk == "hyperdisk-balanced":
        return generation >= 3 or facts.family in ("m1", "m2")
    if disk == "pd-standard":
        return generation < 3 and facts.family != "g2"
    return generation < 4 or not disk.startswith("pd-")


def memory_class(facts: GcpFacts) -> str:
    """The kind of machine, as far as it decides how much memory a guest loses."""
    if facts.architecture == "arm64":
        return "arm"
    return "small" if facts.memory_mib <= _SMALL_MIB else "x86"


def hardware(facts: GcpFacts) -> Hardware:
    """A type's hardware. Of a GPU or a TPU, the API gives only its name."""
    shape = facts.name.replace("-custom", "").split("-")[:2]
    machine = Hardware(
        cores=max(facts.vcpus // (facts.threads_per_core or 1), 1),
        baseline_percent=_BASELINE_PERCENT.get((shape[0], shape[-1])),
        local_disks=facts.local_ssds,
        accelerators=facts.tpus,
        network_mbps=facts.network_mbps,
        volumes_shared=False,
        assumed=("network_mbps",) if facts.network_mbps else (),
    )
    if facts.tpus:
        model = accelerators.TPUS_BY_FAMILY.get(facts.family, facts.accelerator or None)
        return replace(machine, accelerator_kind="tpu", accelerator_model=model)
    if facts.gpus == 0:
        return machine
    gpu = accelerators.gpu_named(facts.accelerator)
    return replace(
        machine,
        gpu_model=gpu.model or None,
        gpu_share=accelerators.GPU_SHARES.get(facts.name),
        gpu_memory_mib=gpu.guest_mib,
        gpu_memory_gb=gpu.sold_gb,
    )
