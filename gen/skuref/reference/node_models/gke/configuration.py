"""The configuration that machine types are computed for: settings, and perhaps a node pool."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skuref.base.core.frozen import FrozenDict
from skuref.base.core.instance_type import Resources
from skuref.base.core.wording import count
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.node_models.shared.gke_nodes import DEFAULT_BOOT_DISK_GIB, DEFAULT_PODS
from skuref.reference.node_models.shared.kubelet import Kubelet
from skuref.reference.node_models.shared.values import Value, known

BY_SIZE, BY_PODS = "gke-1.36", "gke-1.37"
"""The reservation rules, each named for a version on which pools are created with it."""
WINDOWS = "windows"


def _whole(least: int, most: int) -> Meta:
    return Meta(ge=least, le=most, description=f"a whole number from {least} to {most:,}")


class GkeSettings(Struct, frozen=True, rename="kebab"):
    """The `gcp.` settings."""

    max_pods: Annotated[int, _whole(8, 512)] | None = None
    """For GKE: the pod limit. The default is 110."""
    boot_disk_gib: Annotated[int, _whole(10, 65_536)] | None = None
    """For GKE: the size of the boot disk. The default is 100."""
    local_ssd_count: Annotated[int, _whole(0, 64)] | None = None
    """For GKE: how many local SSDs hold pods' storage. By default, those that come with the type.
    With 0, the boot disk holds it."""
    threads_per_core: Annotated[int, _whole(1, 2)] | None = None
    """For GKE: 1 turns off simultaneous multithreading."""
    image_streaming: bool | None = None
    """For GKE: whether the node pool streams images, which reserves more memory."""
    accelerator: (
        Annotated[
            str, Meta(pattern=r"^nvidia-[a-z0-9-]+$", description="a name such as nvidia-tesla-t4")
        ]
        | None
    ) = None
    """For GKE: the GPU to attach to N1 types."""
    accelerator_count: Annotated[int, _whole(1, 16)] | None = None
    """For GKE: how many of those GPUs. The default is 1."""
    reservations: Literal["gke-1.36", "gke-1.37"] | None = None
    """For GKE: the rule for what the kubelet reserves. The default is `gke-1.36`. An upgraded pool
    keeps the rule of the version on which it was created."""


class Gpus(Struct, frozen=True):
    """The GPUs that a node pool attaches, and into how many it divides each of a node's."""

    name: str = ""
    attached: int = 0
    slices: int = 1


class GkeConfiguration(Configuration, frozen=True, kw_only=True):
    """The defaults are those of a node pool for which nothing is chosen."""

    rule: str = BY_SIZE
    is_rule_chosen: bool = False
    """The user named the rule, so that no node's version changes it."""
    may_reserve_less: bool = False
    """The pool's version has the newer rule, and nothing says whether it was created on that."""
    max_pods: Value[int] = DEFAULT_PODS
    boot_disk_gib: Value[int] = DEFAULT_BOOT_DISK_GIB
    boot_disk_type: Value[str] = ""
    local_ssds: Value[int | None] = None
    """The number of local SSDs that hold pods' storage, or None for all that the type has."""
    has_raw_ssds: Value[bool] = False
    """Whether the pool attaches local SSDs for another use than pods' storage."""
    has_one_thread: Value[bool] = False
    streams_images: Value[bool] = False
    is_confidential: Value[bool] = False
    image: Value[str] = "cos"
    gpus: Value[Gpus] = Gpus()
    huge_pages: Value[Resources] = FrozenDict()
    kubelet: Kubelet = Kubelet()

    @property
    def is_linux(self) -> bool:
        """Whether the pool is not of Windows."""
        return self.image != WINDOWS

    def summary(self) -> str:
        """What is chosen, in words."""
        gpus, ssds = known(self.gpus) or Gpus(), known(self.local_ssds)
        parts = {
            f"{self.max_pods} pods": known(self.max_pods),
            f"a {self.boot_disk_gib} GiB boot disk": known(self.boot_disk_gib) and not ssds,
            count(ssds or 0, "local SSD"): ssds,
            "one thread to a core": known(self.has_one_thread),
            "image streaming": known(self.streams_images),
            f"{gpus.attached} × {gpus.name}": gpus.attached,
            f"{self.rule} reservations": not self.kubelet.kube_reserved,
        }
        return ", ".join(part for part, applies in parts.items() if applies)
