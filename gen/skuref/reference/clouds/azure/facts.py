"""The facts in a Compute SKU, and what they say of the hardware."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from skuref.base.core.hardware import Hardware
from skuref.base.core.instance_type import Feature, Offering
from skuref.base.core.quantity import GB, GIB, MIB
from skuref.reference.clouds.azure import accelerators, names, retirements, series
from skuref.reference.clouds.azure.records import Capability, Record, Region
from skuref.reference.clouds.cloud import Facts
from skuref.reference.clouds.snapshot import Entry, Snapshot

UNPARSED_FAMILY = "other"
ROUNDED_TEMPORARY_DISK = "RoundedResourceVolumeMB"
ROUNDED_NVME_DISK = "RoundedNvmeDiskSizeInMiB"
"""The bundled data's own capabilities. No label is made from them, since a label is exact."""

# https://learn.microsoft.com/azure/virtual-machines/sizes/general-purpose/b-family
_FIRST_VERSION_BASELINE_PERCENT = {
    "B1ls": 5.0,
    "B1s": 10.0,
    "B1ms": 20.0,
    "B2s": 20.0,
    "B2ms": 30.0,
    "B4ms": 22.5,
    "B8ms": 17.0,
    "B12ms": 17.0,
    "B16ms": 17.0,
    "B20ms": 17.0,
}


class AzureOffering(Offering, frozen=True):
    """An offering, with where it can have Ultra SSD disks."""

    ultra_ssd: bool | None = False
    ultra_ssd_zones: tuple[str, ...] = ()

    def features(self) -> tuple[Feature, ...]:
        """Ultra SSD."""
        return (Feature("ultra-ssd", "Ultra SSD", bool(self.ultra_ssd), self.ultra_ssd_zones),)


class AzureFacts(Facts, frozen=True, kw_only=True):
    """A size's capabilities. None means that the source lacks one."""

    offerings: tuple[AzureOffering, ...] | None
    vcpus_available: int | None
    """The vCPUs that the guest can use."""
    constrained: bool
    """Whether the size has fewer usable vCPUs than its parent size."""
    memory_gib: float
    architecture: str | None
    premium_storage: bool | None
    accelerated_networking: bool | None
    encryption_at_host: bool | None
    trusted_launch_disabled: bool | None
    hyperv_generations: str | None
    ephemeral_os_disk: bool | None
    ephemeral_os_placements: str | None
    nvme_disk_mib: int | None
    cache_disk_bytes: int | None
    resource_disk_mib: int | None
    """The temporary disk."""
    local_disks: int | None = None
    gpu_model: str | None = None
    series_gpus: int | None = None
    """The GPUs that Microsoft's page for the series gives the size."""
    fpgas: int = 0


class _Capabilities:
    """A capability that is missing is false or zero, unless the origin lacks it altogether."""

    def __init__(self, listed: Iterable[Capability], lacks: Iterable[str] = ()) -> None:
        self._values = {
            capability.name.lower(): str(capability.value).strip() for capability in listed
        }
        self._lacks = lacks

    def text(self, name: str) -> str | None:
        return self._values.get(name.lower(), None if name in self._lacks else "")

    def flag(self, name: str) -> bool | None:
        text = self.text(name)
        return None if text is None else text.lower() == "true"

    def number(self, name: str) -> float | None:
        text = self.text(name)
        if not text:
            return None if text is None else 0
        try:
            if 0 <= float(text) < 2**53:
                return float(text)
        except ValueError:
            pass
        raise ValueError(f"its {name} is {text[:40]!r}, which is not a size")

    def whole(self, name: str) -> int | None:
        number = self.number(name)
        if number is not None and number % 1:
            raise ValueError(f"its {name} is {number}, which is not a whole number")
        return None if number is None else int(number)


def read_facts(entry: Entry, snapshot: Snapshot) -> AzureFacts:
    """The facts in a record. Raises ValueError if it cannot be understood."""
    has = _Capabilities(msgspec.convert(entry.record, Record).capabilities, snapshot.lacks)
    vcpus, memory = has.whole("vCPUs"), has.number("MemoryGB")
    if not vcpus or not memory:
        raise ValueError(f"it has no {'MemoryGB' if vcpus else 'vCPUs'} capability")
    size = names.parse(entry.name)
    in_name = size.constrained_vcpus if size else None
    available = has.whole("vCPUsAvailable") or in_name or vcpus
    facts = AzureFacts(
        name=entry.name,
        family=size.series if size else UNPARSED_FAMILY,
        current_generation=(size.is_current and not retirements.retires(entry.name))
        if size
        else None,
        vcpus=vcpus,
        vcpus_available=available,
        constrained=in_name is not None or available < vcpus,
        memory_gib=memory,
        architecture=has.text("CpuArchitectureType"),
        gpus=has.whole("GPUs"),
        premium_storage=has.flag("PremiumIO"),
        accelerated_networking=has.flag("AcceleratedNetworkingEnabled"),
        encryption_at_host=has.flag("EncryptionAtHostSupported"),
        trusted_launch_disabled=has.flag("TrustedLaunchDisabled"),
        hyperv_generations=has.text("HyperVGenerations"),
        ephemeral_os_disk=has.flag("EphemeralOSDiskSupported"),
        ephemeral_os_placements=has.text("SupportedEphemeralOSDiskPlacements"),
        nvme_disk_mib=has.whole("NvmeDiskSizeInMiB"),
        cache_disk_bytes=has.whole("CachedDiskBytes"),
        resource_disk_mib=has.whole("MaxResourceVolumeMB"),
        threads_per_core=has.whole("vCPUsPerCore") or None,
        burstable=size.family == "B" if size else None,
        disk_mbps=round((has.number("UncachedDiskBytesPerSecond") or 0) * 8 / 10**6) or None,
        volumes=has.whole("MaxDataDiskCount") or None,
        **_local_disk(has),
        offerings=_offerings(entry.regions, snapshot.lacks),
        assumed=entry.assumed,
    )
    if size is None:
        return facts
    return _with_series_accelerators(_with_series_threads_and_disks(facts, size), size)


def _with_series_threads_and_disks(facts: AzureFacts, size: names.SizeName) -> AzureFacts:
    """The facts, with those that the source lacks taken from the series and marked as assumed."""
    of_series: dict[str, Any] = {
        "threads_per_core": series.cpu_of(size).threads_per_core,
        "local_disks": series.disk_count_of(size),
    }
    disks = series.disks_of(size)
    if disks is not None and facts.nvme_disk_mib is None:
        of_series |= {
            "local_disks": disks.number,
            "local_disk_gb": disks.gib * GIB // GB,
            "disk_medium": "ssd" if disks.number else "none",
            "nvme_disk_mib": disks.gib * 1024,
            "cache_disk_bytes": 0,
            "resource_disk_mib": 0,
            "ephemeral_os_disk": disks.number > 0,
            "ephemeral_os_placements": "NvmeDisk" if disks.number else "",
        }
    elif disks is not None and facts.nvme_disk_mib == disks.gib * 1024:
        of_series["local_disks"] = disks.number
    filled = {
        fact: value
        for fact, value in of_series.items()
        if value is not None and getattr(facts, fact) is None
    }
    return _assuming(facts, filled) if filled else facts


def _with_series_accelerators(facts: AzureFacts, size: names.SizeName) -> AzureFacts:
    """The facts with the series' devices. The count that the API lists replaces a guessed one."""
    fitted = accelerators.series_of(size)
    if fitted is None:
        return facts
    count = fitted.device_count(size)
    if count is not None and (facts.gpus is None or "gpus" in facts.assumed):
        facts = _assuming(facts, {"gpus": count if fitted.is_listed else 0})
    if fitted.is_fpga:
        return replace(facts, fpgas=count or 0)
    return replace(facts, gpu_model=fitted.model, series_gpus=count)


def _assuming(facts: AzureFacts, values: dict[str, Any]) -> AzureFacts:
    return replace(facts, **values, assumed=tuple(sorted({*facts.assumed, *values})))


def _local_disk(has: _Capabilities) -> dict[str, Any]:
    """The API gives the size of the temporary and NVMe disks, and the medium of only the latter."""
    temporary, nvme = has.whole("MaxResourceVolumeMB"), has.whole("NvmeDiskSizeInMiB")
    if has.text(ROUNDED_TEMPORARY_DISK):
        temporary, nvme = has.whole(ROUNDED_TEMPORARY_DISK), has.whole(ROUNDED_NVME_DISK)
    if temporary is None or nvme is None:
        return {}
    medium = "ssd" if nvme else None if temporary else "none"
    return {
        "local_disk_gb": (temporary + nvme) * MIB // GB,
        "disk_medium": medium,
        "local_disks": _disk_count(temporary, nvme, has.whole("NvmeSizePerDiskInMiB")),
    }


def _disk_count(temporary_mib: int, nvme_mib: int, mib_per_nvme_disk: int | None) -> int | None:
    temporary_disks = 1 if temporary_mib else 0
    if not nvme_mib:
        return temporary_disks
    if not mib_per_nvme_disk:
        return None
    # The API rounds both sizes down, so one is no exact multiple of the other.
    return temporary_disks + round(nvme_mib / mib_per_nvme_disk)


def can_attach(facts: AzureFacts, disk: str) -> bool:
    """Premium SSDs and Ultra Disks need a size with premium storage."""
    return facts.premium_storage is not False or not disk.lower().startswith(("premium", "ultra"))


def name_warning(facts: AzureFacts) -> str | None:
    """A warning if the size's name cannot be parsed."""
    return None if names.parse(facts.name) else "its name does not follow Azure's naming scheme"


def memory_class(facts: AzureFacts) -> str:
    """The kind of machine, as far as it decides how much memory a guest loses."""
    if facts.memory_gib <= 1:
        return "small"
    return "arm" if (facts.architecture or "").lower() == "arm64" else "x86"


def _offerings(
    regions: dict[str, Any] | None, lacks: tuple[str, ...]
) -> tuple[AzureOffering, ...] | None:
    if regions is None:
        return None
    read = msgspec.convert(regions, dict[str, Region])
    return tuple(_offering(name, region, lacks) for name, region in sorted(read.items()))


def _offering(name: str, region: Region, lacks: tuple[str, ...]) -> AzureOffering:
    has = _Capabilities(region.capabilities, lacks)
    ultra_ssd_zones = {
        zone
        for detail in region.zone_details
        if _Capabilities(detail.capabilities).flag("UltraSSDAvailable")
        for zone in detail.name
    }
    restricted_zones = {
        zone
        for restriction in region.restrictions
        if restriction.type.lower() == "zone"
        for zone in restriction.restriction_info.zones
    }
    return AzureOffering(
        region=name,
        zones=tuple(sorted(region.zones)),
        spot=has.flag("LowPriorityCapable"),
        ultra_ssd=has.flag("UltraSSDAvailable"),
        ultra_ssd_zones=tuple(sorted(ultra_ssd_zones)),
        restricted=any(limit.type.lower() == "location" for limit in region.restrictions),
        restricted_zones=tuple(sorted(restricted_zones)),
    )


def hardware(facts: AzureFacts) -> Hardware:
    """A size's hardware. The API does not give the network's bandwidth."""
    size, threads = names.parse(facts.name), facts.threads_per_core
    vcpus = (size.constrained_vcpus if size else None) or facts.vcpus
    of_any_size = Hardware(
        cores=max(vcpus // threads, 1) if threads else None,
        local_disks=facts.local_disks,
        volumes_shared=None if facts.volumes is None else False,
    )
    if size is None:
        return of_any_size
    return replace(
        of_any_size,
        processor=series.cpu_of(size).processor,
        baseline_percent=_baseline_percent(facts.name, size) if facts.burstable else None,
        **_accelerators(facts, size),
    )


def _accelerators(facts: AzureFacts, size: names.SizeName) -> dict[str, Any]:
    """The fields of `Hardware` for GPUs and FPGAs."""
    fitted = accelerators.series_of(size)
    if fitted is None:
        in_name = size.accelerator if size.family == "N" else ""
        return {"accelerators": facts.fpgas, "gpu_model": facts.gpu_model or in_name or None}
    if fitted.is_fpga:
        return {"accelerators": facts.fpgas or None, "accelerator_model": fitted.model}
    devices = fitted.devices(size)
    is_sure = devices is not None and (devices >= 1 or fitted.has_documented_shares)
    return {
        "accelerators": facts.fpgas,
        "gpu_model": facts.gpu_model,
        "gpu_share": min(devices or 1.0, 1.0),
        "gpu_memory_gb": fitted.memory_gb,
        "gpu_memory_mib": fitted.guest_memory_mib,
        "assumed": () if is_sure else ("gpu_share",),
    }


def _baseline_percent(name: str, size: names.SizeName) -> float | None:
    if size.version != "v2":
        return _FIRST_VERSION_BASELINE_PERCENT.get(name.removeprefix("Standard_"))
    if "t" in size.features:
        return 20.0
    return 30.0 if "l" in size.features else 40.0
