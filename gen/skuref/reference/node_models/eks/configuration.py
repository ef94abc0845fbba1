"""The configuration that an EKS node group's types are computed for."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from skuref.base.core.frozen import FrozenDict
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.node_models.shared.kubelet import Kubelet
from skuref.reference.node_models.shared.values import Value, known

_TITLES = {"al2023": "AL2023", "bottlerocket": "Bottlerocket", "windows": "Windows"}
DEFAULT_DISK_GIB = 20


class EksSettings(Struct, frozen=True, rename="kebab"):
    """The `aws.` settings of EKS node groups."""

    ami_family: Literal["al2023", "bottlerocket"] | None = None
    """For node groups: the image. The default is `al2023`."""
    max_pods: Annotated[int, Meta(gt=0, description="a whole number, 1 or more")] | None = None
    """For node groups: the pod limit. By default it follows the type."""
    prefix_delegation: bool | None = None
    """Whether the VPC CNI delegates prefixes. It changes the pod limit of managed groups only."""
    custom_networking: bool | None = None
    """Whether the VPC CNI uses custom networking. It changes the pod limit of managed groups
    only."""


class EksConfiguration(Configuration, frozen=True, kw_only=True):
    """`family` is None for an image whose reservations are unknown."""

    family: str | None
    capped: bool
    """EKS works out the pod limit, as it does for a managed group on its own images."""
    max_pods: Value[int | None]
    prefix_delegation: bool
    custom_networking: bool
    group_pods: int | None = None
    """The least of the limits of a group's types, which EKS gives to all of them."""
    disk_gib: int | None = DEFAULT_DISK_GIB
    kubelet: Kubelet = Kubelet()
    in_capacity_block: bool = False
    pods_expression: str = ""
    selector: Mapping[str, str] = FrozenDict()

    @property
    def is_linux(self) -> bool:
        """Whether the image is not known to be Windows."""
        return self.family != "windows"

    def selects(self, facts: AwsFacts) -> bool:
        """Whether the group's instanceSelector, if it has one, lets the type in."""
        if not self.selector:
            return True
        arch = self.selector.get("cpuArchitecture", "x86_64").replace("amd64", "x86_64")
        actual = {"vCPUs": facts.vcpus, "memory": facts.memory_mib, "gpus": facts.gpus}
        asked = actual.keys() & self.selector.keys()
        allow, deny = (self.selector.get(name, "") for name in ("allow", "deny"))
        if not re.search(allow, facts.name) or (deny and re.search(deny, facts.name)):
            return False
        return arch in facts.architectures and all(
            self.selector[name] == str(actual[name]) for name in asked
        )

    def summary(self) -> str:
        """The image and the settings, in words."""
        parts = {
            _TITLES.get(self.family or "", "an unknown image"): True,
            f"maxPods {self.max_pods}": known(self.max_pods),
            "prefix delegation": self.prefix_delegation,
            "custom networking": self.custom_networking,
            f"a {self.disk_gib} GiB volume": self.disk_gib,
        }
        return ", ".join(part for part, applies in parts.items() if applies)
