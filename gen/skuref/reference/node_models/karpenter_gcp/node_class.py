"""The GCENodeClass, and the configuration that it gives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.reference.clouds.gcp.facts import GcpFacts
from skuref.reference.node_models.karpenter_gcp import local_ssds
from skuref.reference.node_models.karpenter_gcp.labels import DOMAIN, SSD_COUNT
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.node_models.readers import Advice, NodeClasses
from skuref.reference.node_models.shared.gke_nodes import DEFAULT_BOOT_DISK_GIB, DEFAULT_PODS
from skuref.reference.node_models.shared.kubelet import Kubelet, read_kubelet
from skuref.reference.node_models.shared.values import Unevaluated, Value, known, read_value

_LOCAL_SSD = "local-ssd"
_POD_RANGES = "GCENodeClass.spec.subnetRangeNames"


class Disks(Struct, frozen=True):
    """What a NodeClass's `disks` add up to."""

    boot_gib: int = DEFAULT_BOOT_DISK_GIB
    ssds: int = 0
    ssd_gib: int = 0


class GceConfiguration(Configuration, frozen=True, kw_only=True):
    """What a GCENodeClass sets."""

    disks: Value[Disks | None] = None
    is_ssd_ephemeral: Value[bool] = False
    """Whether localSsdMode puts pods' storage on the local SSDs."""
    ssd_count: int | None = None
    """The number of local SSDs on the families that let it be chosen, once it has been."""
    max_pods: Value[int] = DEFAULT_PODS
    pods_per_core: Value[int] = 0
    kubelet: Kubelet = Kubelet()

    @property
    def has_ssd_modes(self) -> bool:
        """Whether the release has localSsdMode."""
        return local_ssds.MODE not in self.model.release.lacks

    def with_count(self, count: int) -> Self:
        """The configuration with so many local SSDs. Raw ones change no resource."""
        return replace(self, ssd_count=count) if self.is_ssd_ephemeral else self

    def summary(self) -> str:
        """What is chosen, in words."""
        disks = known(self.disks) or Disks()
        parts = {
            f"{self.max_pods} pods": known(self.max_pods) is not None,
            f"a {disks.boot_gib} GiB boot disk": not isinstance(self.disks, Unevaluated),
            "pods' storage on local SSDs": self.is_ssd_ephemeral is True,
            f"{self.memory_overhead * 100:g}% VM overhead": True,
            "rules partly from the provider's docs": not self.model.release.is_read_in_full,
        }
        return ", ".join(part for part, applies in parts.items() if applies)


class GceNodeClasses(NodeClasses[GcpFacts, GceConfiguration]):
    """GCENodeClass."""

    group = DOMAIN
    kinds = ("GCENodeClass",)
    crds = Path(__file__).with_name("crds.yaml")
    fields_without_drift = ()
    declared_fields = DeclaredFields(
        modelled="""
            imageFamily disks.sizeGiB disks.category disks.boot localSsdMode autoGPUTaint
            kubeletConfiguration.*Pods* kubeletConfiguration.*Reserved
            kubeletConfiguration.eviction* linuxNodeConfig.hugepages
        """,
        harmless="""
            labels preemptionNoticeDuration kubeletConfiguration.cpuCFSQuota
            kubeletConfiguration.imageGC*
        """,
    )

    def configure(
        self, usual: GceConfiguration, node_class: Field | None, kubelet: Field | None
    ) -> GceConfiguration:
        """Read the NodeClass's disks and its kubelet configuration."""
        if node_class is None:
            return usual
        spec = node_class["spec"]
        own = spec["kubeletConfiguration"]
        mode = spec["localSsdMode"] if usual.has_ssd_modes else spec.holding(None)
        config = replace(
            usual,
            is_ssd_ephemeral=read_value(mode, lambda field: field.text() == "Ephemeral"),
            disks=read_value(spec["disks"], _disks),
            max_pods=read_value(own["maxPods"], lambda field: field.integer(DEFAULT_PODS)),
            pods_per_core=read_value(own["podsPerCore"], Field.integer),
            kubelet=read_kubelet(own),
        )
        values = (
            config.disks,
            config.is_ssd_ephemeral,
            config.max_pods,
            config.pods_per_core,
            *config.kubelet.unevaluated,
        )
        title = f"GCENodeClass {node_class['metadata']['name'].prose()}".strip()
        return replace(
            config,
            description=f"{title} ({config.summary()})",
            unevaluated=tuple(dict.fromkeys(v for v in values if isinstance(v, Unevaluated))),
        )

    def check(
        self, at: Field, config: GceConfiguration, selected: Sequence[GcpFacts]
    ) -> Iterator[Finding]:
        """What the scheduler counts on, and the node will not have."""
        spec, lacks = at["spec"], config.model.release.lacks
        for disk in spec["disks"].listed():
            if disk["category"].value == _LOCAL_SSD and not config.has_ssd_modes:
                message = (
                    "Karpenter counts a disk of the category local-ssd, but cannot launch a node "
                    "with one. Remove it, and allow types that come with local SSDs."
                )
                yield codes.WRONG_VOLUME.at(disk, message)
        if spec["subnetRangeName"] and spec["subnetRangeNames"] and _POD_RANGES not in lacks:
            message = "The API server rejects subnetRangeName with subnetRangeNames. Keep one."
            yield codes.INVALID_VALUE.at(spec["subnetRangeName"], message)
        taints = spec["autoGPUTaint"]
        if taints.flag() and any(facts.gpus for facts in selected):
            message = (
                "autoGPUTaint taints GPU nodes only as they start, so Karpenter may launch one for "
                "a pod that does not tolerate it. Make sure that the NodePool has that taint too."
            )
            yield codes.LATE_TAINT.at(taints, message)

    def advice(
        self, lacking: str, at: Field, config: GceConfiguration, facts: GcpFacts | None
    ) -> Advice | None:
        """Larger types help neither a small boot disk, nor several GPUs, nor Windows."""
        if lacking == keys.STORAGE and config.has_ssd_modes:
            if config.is_ssd_ephemeral:
                return Advice(
                    f"Ask for more local SSDs with {SSD_COUNT}, or enlarge the boot disk."
                )
            return Advice(
                "Larger types do not help: ephemeral storage comes from the NodeClass's boot "
                "disk. Local SSDs count only with localSsdMode: Ephemeral."
            )
        if lacking == keys.STORAGE and config.disks:
            return Advice("Larger types do not help. Enlarge the NodeClass's boot disk.")
        if lacking == keys.NVIDIA_GPU and facts and facts.gpus:
            return Advice("Karpenter counts only one GPU on any type. Use a GKE node pool.")
        is_os = lacking == keys.OS
        return Advice("Karpenter on Google Cloud makes only Linux nodes.") if is_os else None


def _disks(field: Field) -> Disks | None:
    listed = list(field)
    if not listed:
        return None
    boot = [disk["sizeGiB"].integer() for disk in listed if disk["boot"].boolean()]
    ssds = [
        disk["sizeGiB"].integer()
        for disk in listed
        if not disk["boot"].boolean() and disk["category"].text() == _LOCAL_SSD
    ]
    return Disks(boot[-1] if boot else DEFAULT_BOOT_DISK_GIB, len(ssds), sum(ssds))
