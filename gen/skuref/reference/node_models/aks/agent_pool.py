"""An AKS node pool, whichever file describes it."""

from skuref.base.kubernetes.node_pools import NodeGroup
from skuref.base.kubernetes.requirements import ValueSet
from skuref.reference.node_models.aks.disks import DiskRequest
from skuref.reference.node_models.shared.kubelet import Kubelet


class AgentPool(NodeGroup, frozen=True, kw_only=True):
    """An AKS node pool. None stands for a field that the file leaves out."""

    name: str
    version: str
    max_pods: int | None
    disks: DiskRequest
    windows: bool
    zones: tuple[str, ...] = ()
    """The numbers of the pool's zones."""
    kubelet: Kubelet = Kubelet()
    network: str = ""
    """The cluster's network, as the setting `azure.network` names it, if the file says."""

    def may_be_in(self, zones: ValueSet) -> bool:
        """The region is not known, so only the numbers are compared."""
        numbers = {zone.rpartition("-")[2] for zone in zones.values if "-" in zone}
        return not self.zones or zones.complement or not numbers.isdisjoint(self.zones)

    def zones_in(self, region: str) -> tuple[str, ...]:
        """The region with each of its numbers."""
        return tuple(f"{region}-{number}" for number in self.zones)
