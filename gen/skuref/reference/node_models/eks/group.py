"""An EKS node group, whichever tool describes it."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.quantity import Quantity
from skuref.base.documents import UNKNOWN, Field
from skuref.base.kubernetes.node_pools import MaxSize, NodeGroup, NodePool
from skuref.base.kubernetes.requirements import one_of, read_labels
from skuref.base.kubernetes.taints import Taint
from skuref.reference.node_models.shared.kubelet import Kubelet
from skuref.reference.node_models.shared.values import Value, unknown

MANAGED = "eks-managed"
SELF_MANAGED = "eks-self-managed"
CAPACITY_TYPE = "eks.amazonaws.com/capacityType"
NODE_GROUP = "eks.amazonaws.com/nodegroup"
CAPACITY_BLOCK = "CAPACITY_BLOCK"


_FAMILIES = {
    "al2": "al2023",
    "amazonlinux": "al2023",
    "bottlerocket": "bottlerocket",
    "windows": "windows",
}


SETS_KUBELET = re.compile(
    r"max-?pods(?!Expression)|(kube|system)-?reserved|eviction-?hard", re.IGNORECASE
)
_USUAL_ZONE_COUNT = 3


class EksGroup(NodeGroup, frozen=True, kw_only=True):
    """An EKS node group. None stands for a field that the file leaves out."""

    name: str
    family: Value[str | None]
    has_own_ami: bool
    max_pods: Value[int | None] = None
    disk_gib: Value[int | None] = None
    kubelet: Kubelet = Kubelet()
    prefix_delegation: bool = False
    capacity_type: str = ""
    pods_expression: str = ""
    selector: Mapping[str, str] = FrozenDict()
    """An instanceSelector: vCPUs, memory in MiB, GPUs, architecture and patterns of names."""


def as_pool(
    at: Field,
    group: EksGroup,
    own_labels: Mapping[str, str],
    taints: tuple[Taint, ...] | None,
    zones: Field,
    most: Field,
) -> NodePool:
    """`most` is the number of nodes to which the group may grow."""
    requirements = []
    if not group.selector:
        requirements.append(one_of(keys.INSTANCE_TYPE, group.types or [UNKNOWN], at))
    if zones:
        requirements.append(one_of(keys.ZONE, (zone.prose() for zone in zones.listed()), zones))
    if zones and not zones.is_placeholder:
        group = replace(group, zone_count=len(zones.listed()))
    elif 0 < (subnets := _subnet_count(at)) < _USUAL_ZONE_COUNT:
        group = replace(group, zone_count=subnets)  # A subnet is in one zone.
    nodes = most.read(Field.integer)
    capacity_type = own_labels.get(CAPACITY_TYPE, "")
    is_spot = group.is_spot or capacity_type == "SPOT"
    return NodePool(
        name=group.name,
        at=at,
        requirements=requirements,
        labels=[
            *(one_of(key, [value], at) for key, value in own_labels.items() if value),
            *read_labels(at["labels"]),
        ],
        taints=taints,
        limits={keys.NODES: Quantity.of(nodes)} if nodes is not None else {},
        group=replace(
            group, capacity_type=capacity_type, is_spot=is_spot, max_size=MaxSize(most or at, nodes)
        ),
    )


def turns_on_prefixes(cni_values: str) -> bool:
    """Whether the configuration of the VPC CNI add-on turns on prefix delegation."""
    return re.search(r"ENABLE_PREFIX_DELEGATION\W+true", cni_values) is not None


def family_of(field: Field) -> Value[str | None]:
    """The family of an AMI family or an AMI type."""
    if not field:
        return None
    matches = (
        family for start, family in _FAMILIES.items() if field.prose().lower().startswith(start)
    )
    why = (
        "the image is unknown"
        if field.is_placeholder
        else "this image's reservations are not modelled"
    )
    return next(matches, None) or unknown(field, why)


def _subnet_count(at: Field) -> int:
    """How many subnets a group or its module lists, or 0 if that is unknown."""
    for subnets in (at.get("subnet_ids"), at.get("subnets"), at.root.get("subnet_ids")):
        if subnets:
            return len(subnets.value) if isinstance(subnets.value, list) else 0
    return 0
