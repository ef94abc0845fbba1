"""The configuration that AWS types are computed for: settings and an EC2NodeClass."""

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from skuref import keys
from skuref.cloud import Doubt, Profile
from skuref.documents import Field, PlaceholderError
from skuref.quantity import Quantity

T = TypeVar("T")


class AwsSettings(Struct, frozen=True, rename="kebab"):
    reserved_enis: Annotated[int, Meta(ge=0, description="a whole number, 0 or more")] = 0


class AmiFamily(NamedTuple):
    name: str
    data_device: str | None = "/dev/xvda"
    default_disk: str = "20Gi"
    reserves_for_eni_pods: bool = True
    """Memory is reserved for the ENI pod limit, even if fewer pods are allowed."""
    uses_pods_per_core: bool = True
    windows_build: str | None = None


def _windows(year: int, build: str) -> AmiFamily:
    return AmiFamily(f"Windows{year}", "/dev/sda1", "50Gi", False, windows_build=build)


FAMILIES = {
    family.name: family
    for family in (
        AmiFamily("AL2023"),
        AmiFamily("AL2"),
        AmiFamily("Ubuntu", "/dev/sda1"),
        AmiFamily("Custom", None),
        AmiFamily("Bottlerocket", "/dev/xvdb", "20Gi", False, uses_pods_per_core=False),
        _windows(2019, "10.0.17763"),
        _windows(2022, "10.0.20348"),
        _windows(2025, "10.0.26100"),
    )
}


class Interface(NamedTuple):
    card: int
    device: int
    efa_only: bool
    secondary_addresses: int


class Threshold(NamedTuple):
    """An eviction threshold: an amount, or a percentage of capacity."""

    amount: Quantity | None = None
    percent: float = 0


class AwsProfile(Profile, frozen=True, kw_only=True):
    """`unknown` names the fields whose value is a placeholder or an expression."""

    reserved_enis: int = 0
    from_node_class: bool = False
    family: AmiFamily = FAMILIES["AL2023"]
    max_pods: int | None = None
    pods_per_core: int = 0
    kube_reserved: tuple[tuple[str, Quantity | None], ...] = ()
    system_reserved: tuple[tuple[str, Quantity | None], ...] = ()
    memory_eviction: Threshold | None = None
    storage_eviction: Threshold | None = None
    disk: Quantity | None = None
    raid0: bool = False
    interfaces: tuple[Interface, ...] | None = None
    nested_virtualization: bool = False
    connection_tracking: bool = False
    unknown: frozenset[str] = frozenset()


def read_profile(
    overhead: float, settings: AwsSettings, node_class: Field | None, kubelet: Field | None
) -> AwsProfile:
    """`kubelet` is the block that older NodePools carry themselves."""
    profile = AwsProfile(
        memory_overhead=overhead,
        reserved_enis=settings.reserved_enis,
        description="AL2023 with default settings",
    )
    if node_class is None and not kubelet:
        return profile
    return _Reader().read(profile, node_class or Field(None, ""), kubelet)


def for_windows(profile: AwsProfile) -> AwsProfile:
    if profile.family.windows_build:
        return profile
    return AwsProfile(
        memory_overhead=profile.memory_overhead,
        family=FAMILIES["Windows2022"],
        description="Windows2022 with default settings",
    )


class _Reader:
    def __init__(self) -> None:
        self._doubts: list[Doubt] = []
        self._unknown: set[str] = set()

    def read(self, base: AwsProfile, node_class: Field, kubelet: Field | None) -> AwsProfile:
        spec = node_class["spec"]
        kubelet = kubelet or spec["kubelet"]
        family = self._try("family", _family, node_class) or base.family
        if selector := spec["placementGroupSelector"]:
            self._doubt("the placement group's strategy is known only to EC2", selector)
        profile = replace(
            base,
            from_node_class=bool(node_class),
            family=family,
            max_pods=self._try("pods", self._max_pods, kubelet["maxPods"]),
            pods_per_core=self._try("pods", Field.integer, kubelet["podsPerCore"]) or 0,
            kube_reserved=self._reservations(kubelet["kubeReserved"]),
            system_reserved=self._reservations(kubelet["systemReserved"]),
            memory_eviction=self._try(
                "memory_eviction", _threshold, kubelet["evictionHard"]["memory.available"]
            ),
            storage_eviction=self._try(
                "storage_eviction", _threshold, kubelet["evictionHard"]["nodefs.available"]
            ),
            disk=self._try("disk", lambda at: _disk(at, family), spec["blockDeviceMappings"]),
            raid0=bool(self._try("raid0", _raid0, spec["instanceStorePolicy"])),
            interfaces=self._try("interfaces", _interfaces, spec["networkInterfaces"]),
            nested_virtualization=spec["cpuOptions"]["nestedVirtualization"].prose() == "enabled",
            connection_tracking=bool(spec["connectionTracking"]),
        )
        profile = replace(profile, doubts=tuple(self._doubts), unknown=frozenset(self._unknown))
        return replace(profile, description=_describe(profile, node_class))

    def _try(self, name: str, read: Callable[[Field], T], field: Field) -> T | None:
        try:
            return read(field)
        except PlaceholderError as error:
            self._unknown.add(name)
            self._doubts.append(Doubt(error.problem, field.file, error.line))
            return None

    def _doubt(self, problem: str, field: Field) -> None:
        self._doubts.append(Doubt(f"{field.path}: {problem}", field.file, field.line))

    def _is_expression(self, field: Field) -> bool:
        if found := any(mark in field.text() for mark in (*"()*/?+ ", *_CEL_VARIABLES)):
            self._doubt("expressions are not evaluated", field)
        return found

    def _max_pods(self, field: Field) -> int | None:
        if self._is_expression(field):
            self._unknown.add("pods")
            return None
        return field.integer() if field else None

    def _reservations(self, field: Field) -> tuple[tuple[str, Quantity | None], ...]:
        def amount(at: Field) -> Quantity | None:
            return None if self._is_expression(at) else at.quantity()

        return tuple(
            (resource, self._try("reserved", amount, field[resource]))
            for resource in (keys.CPU, keys.MEMORY, keys.STORAGE)
            if field[resource]
        )


_CEL_VARIABLES = ("vcpus", "memory_mib", "default_enis", "ips_per_eni", "max_pods")


def _family(node_class: Field) -> AmiFamily | None:
    spec = node_class["spec"]
    if spec["amiFamily"]:
        return FAMILIES[spec["amiFamily"].choice(FAMILIES)]
    for term in spec["amiSelectorTerms"]:
        if alias := term["alias"]:
            # The version after @ is often a placeholder, and does not matter.
            name = Field(alias.prose().partition("@")[0], alias.file, alias.line, alias.path)
            return FAMILIES[name.choice(FAMILIES)]
    return FAMILIES["AL2"] if node_class["kind"].prose() == "AWSNodeTemplate" else None


def _threshold(field: Field) -> Threshold | None:
    if not field:
        return None
    if not field.text().endswith("%"):
        return Threshold(field.quantity())
    percent = Field(field.text().removesuffix("%"), field.file, field.line, field.path).number()
    if not 0 <= percent <= 100:
        raise field.error("must be between 0% and 100%")
    return Threshold(percent=percent % 100)  # 100% turns the threshold off


def _disk(field: Field, family: AmiFamily) -> Quantity | None:
    mappings = list(field)
    roots = [each for each in mappings if each["rootVolume"].boolean()]
    if family.data_device is None:
        data = mappings[-1:]
    else:
        data = [each for each in mappings if each["deviceName"].text() == family.data_device]
    sizes = (mapping["ebs"]["volumeSize"] for mapping in roots[:1] + data[:1])
    return next((size.quantity() for size in sizes if size), None)


def _raid0(field: Field) -> bool:
    return bool(field and field.choice(["RAID0"]))


def _interfaces(field: Field) -> tuple[Interface, ...] | None:
    if not field:
        return None
    return tuple(
        Interface(
            card=each["networkCardIndex"].integer(),
            device=each["deviceIndex"].integer(),
            efa_only=each["interfaceType"].text() == "efa-only",
            secondary_addresses=max(
                each["secondaryIPCount"].integer(), each["secondaryIPPrefixCount"].integer()
            ),
        )
        for each in field
    )


def _describe(profile: AwsProfile, node_class: Field) -> str:
    parts = {
        "an unknown AMI family" if "family" in profile.unknown else profile.family.name: True,
        f"maxPods {profile.max_pods}": profile.max_pods is not None,
        f"podsPerCore {profile.pods_per_core}": profile.pods_per_core,
        "its own reservations": profile.kube_reserved or profile.system_reserved,
        "its own eviction thresholds": profile.memory_eviction or profile.storage_eviction,
        f"a {profile.disk} disk": profile.disk,
        "RAID0": profile.raid0,
        "its own network interfaces": profile.interfaces,
    }
    owner = f"EC2NodeClass {node_class['metadata']['name'].prose()}" if node_class else "NodePool"
    return f"{owner.strip()} ({', '.join(part for part, applies in parts.items() if applies)})"
