"""What a VM size's name says, such as `Standard_NC24ads_A100_v4`."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

_NAME = re.compile(
    r"""(?i:Standard|Basic|Harvest)_
    (?P<family>[A-Z])(?P<subfamily>[A-Z]{0,2})
    (?P<number>[0-9]{1,5})(?:-(?P<constrained>[0-9]{1,5}))?
    (?P<features>[a-z]*)
    (?:_xl)?(?:_NDR)?
    (?:_(?P<accelerator>[A-Z]+[0-9]+[A-Z]*))?
    (?:_(?P<child>cc))?(?:_[0-9]+)?
    (?:_(?P<version>[vV][1-9]))?
    (?:_Promo)?""",
    re.VERBOSE,
)
REGION = re.compile(r"[a-z]+[0-9]?[a-z]*")
_WORDS = {word.lower(): word for word in ("cc", "Promo", "xl")}
"""The parts of a name that are neither capitals nor a version."""
_FIRST_CURRENT_VERSION = {"A": 3, "D": 4, "E": 4, "N": 3}


class SizeName(NamedTuple):
    """The parts of a size's name."""

    family: str
    subfamily: str
    number: int
    """The unconstrained vCPUs, except in old series such as Dv2."""
    features: str
    version: str
    """`v4`, or empty."""
    accelerator: str
    constrained_vcpus: int | None
    is_confidential_child: bool

    @property
    def is_current(self) -> bool:
        """A guess from its version, since the API does not say."""
        return int(self.version[1:] or 1) >= _FIRST_CURRENT_VERSION.get(self.family, 2)

    @property
    def series(self) -> str:
        """The name without its numbers and accelerator, such as `NCads_v4`."""
        version = f"_{self.version}" if self.version else ""
        return f"{self.family}{self.subfamily}{self.features}{version}"

    @property
    def full_series(self) -> str:
        """The series with its accelerator or `cc`, such as `NCads_A100_v4`."""
        letters = f"{self.family}{self.subfamily}{self.features}"
        child = "cc" if self.is_confidential_child else ""
        return "_".join(filter(None, (letters, self.accelerator, child, self.version)))


@lru_cache(maxsize=8192)
def parse(name: str) -> SizeName | None:
    """The parts of the name, or None if it does not follow Azure's scheme."""
    parts = _NAME.fullmatch(name)
    if parts is None:
        return None
    return SizeName(
        family=parts["family"],
        subfamily=parts["subfamily"],
        number=int(parts["number"]),
        features=parts["features"],
        version=(parts["version"] or "").lower(),
        accelerator=parts["accelerator"] or "",
        constrained_vcpus=int(parts["constrained"]) if parts["constrained"] else None,
        is_confidential_child=bool(parts["child"]),
    )


def in_usual_case(name: str) -> str:
    """The name as Azure's catalog spells it. Its APIs take a size in any letter case."""
    parts = re.fullmatch(r"(?i)standard_([a-z]+)([0-9][^_]*)(.*)", name)
    if parts is None:
        return name
    family, size, rest = parts.groups()
    words = [_WORDS.get(word.lower(), word.upper()) for word in rest.split("_")]
    suffix = re.sub(r"_V([0-9])(?=_|$)", r"_v\1", "_".join(words))
    usual = f"Standard_{family.upper()}{size.lower()}{suffix}"
    return usual if parse(usual) else name


def gpu_manufacturer(size: SizeName | None) -> str | None:
    """The maker of the GPU, if the size is one whose GPU Karpenter supports."""
    if size is None or size.family != "N":
        return None
    if size.subfamily in ("G", "P", "CC") or size.series in ("NVas_v4", "NVs_v2"):
        return None
    return "amd" if size.accelerator in ("MI300X", "V710") else "nvidia"


def may_exist(name: str, known_series: Collection[str]) -> bool:
    """Whether it is a well-formed size, or series, of a series that is not known."""
    size = parse(name) or parse(re.sub(r"^([A-Z]{1,3})(?=[a-z]*_v)", r"Standard_\g<1>2", name))
    return size is not None and size.series not in known_series


def region_of_zone(zone: str) -> str | None:
    """The region of a zone as Kubernetes names it, such as `eastus-1`."""
    match = re.fullmatch(rf"({REGION.pattern})-[0-9]", zone)
    return match[1] if match else None
