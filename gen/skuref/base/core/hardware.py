"""What a machine is made of, whoever makes a node of it. It is part of the exported JSON."""

from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from skuref.base.core.wording import count

SPEED_UNIT = "m5.large"
"""The type whose vCPU has the speed 1."""
_ACCELERATOR_KINDS = {"neuron": "AWS Neuron", "fpga": "FPGA", "media": "for video"}
"""What to say of each kind whose models do not say it in their names."""


class Hardware(Struct, frozen=True, kw_only=True):
    """None is unknown. `assumed` names the fields that do not rest on the cloud's word."""

    processor: str | None = None
    other_processors: tuple[str, ...] = ()
    """The processors on which other sizes of the family were seen. A machine may have any."""
    cores: int | None = None
    threads_per_core: int | None = None
    speed: float | None = None
    """An estimate for one vCPU with all of them busy. A burstable type is at full burst."""
    burstable: bool | None = None
    baseline_percent: float | None = None
    """How much of each vCPU it can use without end."""
    local_disk_gb: int | None = None
    local_disks: int | None = None
    disk_medium: str | None = None
    gpus: int | None = None
    """How many GPUs a guest sees. A share of a GPU counts as one."""
    gpu_model: str | None = None
    gpu_share: float | None = None
    """The part of one GPU that the type has: 1 for whole GPUs, and 0.25 for a quarter."""
    gpu_memory_mib: int | None = None
    """The memory that a guest can use of one GPU, or of its share."""
    gpu_memory_gb: float | None = None
    """The memory with which one GPU, or its share, is sold."""
    accelerators: int | None = None
    """How many accelerators the type has that are no GPUs."""
    accelerator_kind: str | None = None
    """`neuron`, `tpu`, `fpga`, `media` or `ai`."""
    accelerator_model: str | None = None
    accelerator_memory_gb: float | None = None
    """The memory with which one accelerator is sold."""
    network_mbps: int | None = None
    network_peak_mbps: int | None = None
    disk_mbps: int | None = None
    """The bandwidth to attached volumes."""
    disk_peak_mbps: int | None = None
    volumes: int | None = None
    """How many volumes can be attached."""
    volumes_shared: bool | None = None
    """Whether each further network interface counts against that limit."""
    assumed: tuple[str, ...] = ()

    @property
    def sustained_speed(self) -> float | None:
        """The speed that one vCPU can keep up."""
        if self.speed is None or self.baseline_percent is None:
            return None
        return self.speed * self.baseline_percent / 100

    @property
    def memory_per_gpu(self) -> float | None:
        """The GB with which one GPU or its share is sold, or else the GiB that a guest has."""
        if self.gpu_memory_gb is None and self.gpu_memory_mib:
            return self.gpu_memory_mib / 1024
        return self.gpu_memory_gb

    @property
    def gpu_fraction(self) -> Fraction | None:
        """The share of a GPU, such as 1/6. None for whole GPUs, and for no GPU."""
        if self.gpu_share is None or self.gpu_share >= 1:
            return None
        return Fraction(self.gpu_share).limit_denominator(100)


class HardwareDetail(NamedTuple):
    """One subject of a type's hardware, in words."""

    title: str
    text: str


def describe(hardware: Hardware) -> list[HardwareDetail]:
    """Each subject of the hardware in words, the unknown ones too."""
    return [HardwareDetail(title, text or "unknown") for title, text in in_words(hardware).items()]


def in_words(hardware: Hardware) -> dict[str, str | None]:
    """What is known of each subject of the hardware, by its title. None is unknown."""
    subjects: list[tuple[str, tuple[str, ...], str | None]] = [
        ("Processor", ("processor",), hardware.processor),
        ("Cores", ("threads_per_core",), _cores(hardware)),
        ("Speed", (), _speed(hardware)),
        ("Burstable", (), _burstable(hardware)),
        ("Local disk", ("local_disk_gb",), _local_disk(hardware)),
        ("GPU", ("gpu_model", "gpu_share"), gpus_in_words(hardware)),
        ("Other accelerator", ("accelerator_model",), accelerators_in_words(hardware)),
        ("Network", (), _bandwidth(hardware.network_mbps, hardware.network_peak_mbps)),
        ("Volume bandwidth", (), _bandwidth(hardware.disk_mbps, hardware.disk_peak_mbps)),
        ("Volumes", (), _volumes(hardware)),
    ]
    details = {}
    for title, fields, text in subjects:
        is_assumed = text and any(field in hardware.assumed for field in fields)
        details[title] = f"{text} (assumed)" if is_assumed else text
    if hardware.other_processors:
        others = ", ".join(hardware.other_processors)
        details["Processor"] = f"{details['Processor']}; its family also runs on {others}"
    return details


def _cores(hardware: Hardware) -> str | None:
    if hardware.cores is None or hardware.threads_per_core is None:
        return None
    return f"{count(hardware.cores, 'core')} of {count(hardware.threads_per_core, 'thread')}"


def _speed(hardware: Hardware) -> str | None:
    if hardware.speed is None:
        return None
    when = " at full burst" if hardware.burstable else ""
    if hardware.other_processors:
        when += " on the assumed processor"
    return f"{hardware.speed:.2f} for each vCPU{when}, where {SPEED_UNIT} has 1 (estimated)"


def _burstable(hardware: Hardware) -> str | None:
    if not hardware.burstable:
        return None if hardware.burstable is None else "no"
    if hardware.baseline_percent is None:
        return "yes, with an unknown baseline"
    return f"yes: it can sustain {hardware.baseline_percent:g}% of each vCPU"


def _local_disk(hardware: Hardware) -> str | None:
    if not hardware.local_disk_gb:
        return None if hardware.local_disk_gb is None else "none"
    medium = {"ssd": " of SSD", "hdd": " of hard disk"}.get(hardware.disk_medium or "", "")
    disks = f", in {count(hardware.local_disks, 'disk')}" if hardware.local_disks else ""
    return f"{hardware.local_disk_gb:,} GB{medium}{disks}"


def gpus_in_words(hardware: Hardware) -> str | None:
    """A type's GPUs, such as `1/6 of one NVIDIA A10, with 4 GB`. None if they are unknown."""
    if not hardware.gpus and not hardware.gpu_model:
        return None if hardware.gpus is None else "none"
    if hardware.gpu_fraction:
        gpus = f"{hardware.gpu_fraction} of one {hardware.gpu_model or 'GPU of an unknown model'}"
    else:
        gpus = _devices(hardware.gpus, hardware.gpu_model)
    sold, usable = hardware.gpu_memory_gb, hardware.gpu_memory_mib
    if sold is None:
        return gpus + (_memory(f"{usable:,} MiB", hardware.gpus) if usable else "")
    remark = f" ({usable:,} MiB usable)" if usable and usable < sold * 1024 else ""
    return gpus + _memory(f"{sold:g} GB", hardware.gpus) + remark


def accelerators_in_words(hardware: Hardware) -> str | None:
    """A type's accelerators other than GPUs. None if they are unknown."""
    if not hardware.accelerators and not hardware.accelerator_model:
        return None if hardware.accelerators is None else "none"
    text = _devices(hardware.accelerators, hardware.accelerator_model)
    if kind := _ACCELERATOR_KINDS.get(hardware.accelerator_kind or ""):
        text += f" ({kind})"
    if hardware.accelerator_memory_gb:
        text += _memory(f"{hardware.accelerator_memory_gb:g} GB", hardware.accelerators)
    return text


def _devices(number: int | None, model: str | None) -> str:
    return (f"{number} × " if number else "") + (model or "an unknown model")


def _memory(amount: str, devices: int | None) -> str:
    return f", with {amount}" if devices == 1 else f", with {amount} each"


def _bandwidth(sustained: int | None, peak: int | None) -> str | None:
    if sustained is None:
        return None
    burst = f", bursting to {peak:,}" if peak and peak > sustained else ""
    return f"{sustained:,} Mbit/s{burst}"


def _volumes(hardware: Hardware) -> str | None:
    if hardware.volumes is None:
        return None
    shared = ", less one for each extra network interface" if hardware.volumes_shared else ""
    return f"at most {hardware.volumes}{shared}"
