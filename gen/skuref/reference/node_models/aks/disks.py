"""The disk that holds the system and the pods' storage on a node of an AKS node pool.

https://learn.microsoft.com/azure/aks/concepts-storage
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skuref.base.core.quantity import GB, GIB, MIB
from skuref.base.documents import Field
from skuref.base.documents.yaml_tree import Unquoted
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.reference.clouds.azure.facts import AzureFacts
from skuref.reference.node_models.shared.azure_os_disk import (
    LARGEST_EPHEMERAL_GIB,
    LocalDisk,
    ephemeral_hosts,
)

_MANAGED_DISK_GIB = ((8, 128), (16, 256), (64, 512), (math.inf, 1024))
_DEFAULT_EPHEMERAL_GIB = 128
_SMALLEST_OS_DISK_GIB = 30
_AKS_ORDER = ("CacheDisk", "ResourceDisk", "NvmeDisk")


class DiskRequest(NamedTuple):
    """What a pool says of its disks. Where it says nothing, the size decides."""

    os_disk_gib: int | None = None
    os_disk_type: str = ""
    """`managed`, `ephemeral` or empty."""
    pods_on_temporary_disk: bool = False
    is_known: bool = True
    """False if a placeholder hides what the pods' storage depends on."""


class OsDisk(NamedTuple):
    """A node's OS disk. `gib` is None where it is unknown."""

    gib: int | None
    how: str
    host: LocalDisk | None = None


def read_disks(fields: Field, default_type: str) -> DiskRequest:
    """The disk fields of a pool."""
    size, kind, kubelet = map(fields.find, ("osDiskSizeGB", "osDiskType", "kubeletDiskType"))
    hidden = size.is_placeholder or kubelet.is_placeholder or (kind.is_placeholder and not size)
    return DiskRequest(
        size.read(Field.integer) or None,
        "" if kind.is_placeholder else kind.prose(default_type).lower(),
        kubelet.prose().lower() == "temporary",
        not hidden,
    )


def pod_storage(facts: AzureFacts, request: DiskRequest) -> tuple[int | None, str]:
    """The GiB of the disk that holds the pods' storage, and which disk that is."""
    if not request.is_known:
        return None, ""
    system = _os_disk(facts, request)
    if not request.pods_on_temporary_disk:
        return system.gib, system.how
    gib = _temporary_disk_gib(facts)
    if not gib or (request.os_disk_type != "managed" and _hosts(facts) is None):
        return None, ""
    if system.gib and system.host and system.host.placement == "ResourceDisk":
        return gib - system.gib, "what the OS disk leaves of the temporary disk"
    return gib, "the temporary disk"


def check_os_disk(
    fields: Field, request: DiskRequest, members: Sequence[AzureFacts]
) -> Iterator[Finding]:
    """A finding for each size that cannot, or may not, hold the pool's ephemeral OS disk."""
    if request.os_disk_type != "ephemeral" or not request.is_known:
        return
    size, kind = fields.find("osDiskSizeGB"), fields.find("osDiskType")
    to_managed = Fix(f"Set {kind.key} to Managed.", (Edit("set", kind, "Managed"),))
    for facts in members:
        hosts, disk = _hosts(facts), _os_disk(facts, request)
        if hosts is None:
            message = (
                f"skuref cannot tell whether the ephemeral OS disk fits {facts.name}, because it "
                "lacks the size of its cache or local disk. Pass --source with the output of "
                "`az vm list-skus`, or with a snapshot from `skuref fetch azure`."
            )
            yield codes.UNDECIDED.at(size or kind, message)
            continue
        if disk.host:
            continue
        if not hosts:
            message = f"{facts.name} cannot have an ephemeral OS disk, so AKS refuses the pool."
            yield codes.OS_DISK_DOES_NOT_FIT.at(kind, message, to_managed)
            continue
        largest = max(host.largest_os_disk_gib for host in hosts)
        message = (
            f"An ephemeral OS disk of {disk.gib} GiB does not fit {facts.name}, so AKS refuses the "
            f"pool. Its {' or its '.join(map(str, hosts))} can hold {largest} GiB at most."
        )
        fix = to_managed
        if size and largest >= _SMALLEST_OS_DISK_GIB:
            advice = f"Set {size.key} to {largest}, or use a managed disk."
            fix = Fix(advice, (Edit("set", size, Unquoted(largest)),))
        yield codes.OS_DISK_DOES_NOT_FIT.at(size or kind, message, fix)


def _os_disk(facts: AzureFacts, request: DiskRequest) -> OsDisk:
    """AKS makes the OS disk ephemeral wherever it fits, unless the pool asks for a managed one."""
    hosts = [] if request.os_disk_type == "managed" else _hosts(facts)
    if hosts is None:
        gib = request.os_disk_gib or _likely_default_gib(facts, request)
        return OsDisk(gib, "the OS disk" if request.os_disk_gib else "AKS's default OS disk")
    mountable = [host.largest_os_disk_gib for host in hosts if host.placement != "CacheDisk"]
    gib = request.os_disk_gib or _default_gib(facts, request, max(mountable, default=0))
    for host in hosts:
        if gib <= host.largest_os_disk_gib:
            return OsDisk(gib, host.with_os_disk(gib), host)
    if request.os_disk_type == "ephemeral":
        return OsDisk(gib, "an ephemeral OS disk that does not fit")
    if request.os_disk_gib:
        return OsDisk(gib, "a managed OS disk")
    return OsDisk(gib, f"AKS's default managed OS disk for {facts.vcpus} vCPUs")


def _hosts(facts: AzureFacts) -> list[LocalDisk] | None:
    hosts = ephemeral_hosts(facts)
    if hosts is None:
        return [] if facts.local_disk_gb == 0 else None
    listed = facts.ephemeral_os_placements
    usable = (host for host in hosts if not listed or host.placement in listed)
    return sorted(usable, key=lambda host: _AKS_ORDER.index(host.placement))


def _default_gib(facts: AzureFacts, request: DiskRequest, local_gib: int) -> int:
    """The whole local disk if that is large enough, or else a size that follows the vCPUs."""
    if local_gib >= _DEFAULT_EPHEMERAL_GIB:
        return min(local_gib, LARGEST_EPHEMERAL_GIB)
    if request.os_disk_type == "ephemeral":
        return _DEFAULT_EPHEMERAL_GIB
    return next(gib for vcpus, gib in _MANAGED_DISK_GIB if facts.vcpus < vcpus)


def _likely_default_gib(facts: AzureFacts, request: DiskRequest) -> int | None:
    """The default size where the source lacks the placements of an ephemeral OS disk."""
    gib = _temporary_disk_gib(facts)
    # In the API's records, a size with premium storage can use a temporary disk that is this large.
    is_usable = facts.ephemeral_os_disk or facts.premium_storage
    if gib is None or (gib >= _DEFAULT_EPHEMERAL_GIB and not is_usable):
        return None
    return _default_gib(facts, request, gib)


def _temporary_disk_gib(facts: AzureFacts) -> int | None:
    if facts.resource_disk_mib is not None:
        return facts.resource_disk_mib // 1024
    if facts.local_disk_gb is None or facts.disk_medium == "ssd":  # The total includes NVMe.
        return None
    # The bundled size is rounded to thousands of MiB, and then cut to GB. This undoes both.
    thousands = math.ceil(facts.local_disk_gb * GB / MIB / 1000)
    return round(thousands * 1000 * MIB / GIB)
