"""The configuration that AWS types are computed for: settings and an EC2NodeClass."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from skuref.base.core.instance_type import Resources
from skuref.base.core.quantity import Quantity
from skuref.base.kubernetes.pods import Workload
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.node_models.shared.ec2_resources import PRIVATE_IPV4
from skuref.reference.node_models.shared.kubelet import Kubelet
from skuref.reference.node_models.shared.values import Unevaluated, Value


class AwsSettings(Struct, frozen=True, rename="kebab"):
    """The `aws.` settings that Karpenter has."""

    reserved_enis: Annotated[int, Meta(ge=0, description="a whole number, 0 or more")] = 0
    """For Karpenter: how many network interfaces give no addresses to pods."""


class AmiFamily(NamedTuple):
    """What an AMI family changes in the computation."""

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
    """One item of an EC2NodeClass's networkInterfaces."""

    card: int
    device: int
    efa_only: bool
    secondary_addresses: int


class MappedVolume(NamedTuple):
    """The item of blockDeviceMappings that Karpenter counts as the pods' storage."""

    device: str
    size: Quantity


class AwsConfiguration(Configuration, frozen=True, kw_only=True):
    """Settings and an EC2NodeClass. None stands for a field that the NodeClass leaves out."""

    reserved_enis: int = 0
    from_node_class: bool = False
    family: Value[AmiFamily] = FAMILIES["AL2023"]
    max_pods: Value[int | None] = None
    pods_per_core: Value[int] = 0
    kubelet: Kubelet = Kubelet()
    disk: Value[MappedVolume | None] = None
    raid0: Value[bool] = False
    interfaces: Value[tuple[Interface, ...] | None] = None
    nested_virtualization: bool = False
    connection_tracking: bool = False
    image_architectures: tuple[str, ...] = ()
    """The architectures of the images in the NodeClass's status, if it has any."""

    @property
    def windows_build(self) -> str | None:
        """The build of Windows, if the family is known to be one."""
        return None if isinstance(self.family, Unevaluated) else self.family.windows_build

    @property
    def is_linux(self) -> bool:
        """Whether the family is not known to be one of Windows."""
        return not self.windows_build

    def added_on_admission(self, workload: Workload) -> Resources:
        """EKS makes each Windows pod request an address of the node's one interface."""
        if self.windows_build and workload.needs_windows and not workload.host_network:
            return {PRIVATE_IPV4: Quantity.of(1)}
        return {}
