"""EKS node groups, managed and self-managed, on AL2023 and Bottlerocket."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from skuref.clouds.aws import AWS
from skuref.clouds.aws.facts import AwsFacts
from skuref.core import keys
from skuref.core.breakdown import Breakdown, Computation, DeclaredLabels, counted, held_back
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import Resources
from skuref.core.quantity import GIB, ZERO, Quantity
from skuref.documents import Field
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodeGroup, NodePool
from skuref.kubernetes.nodes import Node
from skuref.node_models import glossary
from skuref.node_models.eks import node_groups
from skuref.node_models.eks.node_groups import CAPACITY_TYPE, MANAGED, NODE_GROUP, SELF_MANAGED
from skuref.node_models.label_rules import LabelRules
from skuref.node_models.node_model import Configuration, Launchability, NodeModel
from skuref.node_models.settings import Settings
from skuref.node_models.shared import ec2_labels
from skuref.node_models.shared import ec2_resources as ec2
from skuref.node_models.shared.kubelet import Kubelet
from skuref.node_models.shared.standard_labels import TWIN_TERMS, with_twins
from skuref.node_models.shared.values import Unevaluated, Value, known

_TITLES = {"al2023": "AL2023", "bottlerocket": "Bottlerocket", "windows": "Windows"}
_FILE_SYSTEM = {"al2023": Quantity.parse("77844Ki"), "bottlerocket": Quantity.of_mib(66)}
"""What real nodes lose of a 20 GiB volume."""
_DISK_GIB = 20
_PER_NODE = (
    "nodegroup",
    "nodegroup-image",
    "sourceLaunchTemplateId",
    "sourceLaunchTemplateVersion",
)


class EksSettings(Struct, frozen=True, rename="kebab"):
    """The `aws.` settings of EKS node groups."""

    ami_family: Literal["al2023", "bottlerocket"] | None = None
    max_pods: Annotated[int, Meta(gt=0, description="a whole number, 1 or more")] | None = None
    prefix_delegation: bool | None = None
    custom_networking: bool | None = None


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
    disk_gib: int | None = _DISK_GIB
    kubelet: Kubelet = Kubelet()
    selector: Mapping[str, str] = FrozenDict()


class EksNodeGroup(NodeModel[AwsFacts, EksConfiguration]):
    """Nodes of a managed or a self-managed node group."""

    maker = "EKS"
    cloud = AWS
    glossary = FrozenDict(
        {
            **glossary.load(Path(__file__).with_name("glossary.yaml")),
            ec2_labels.ZONE_ID: ec2_labels.GLOSSARY[ec2_labels.ZONE_ID],
            **TWIN_TERMS,
        }
    )
    settings_type = EksSettings

    def __init__(self, managed: bool) -> None:
        self._managed = managed
        self.name = MANAGED if managed else SELF_MANAGED
        self.title = f"EKS {'managed' if managed else 'self-managed'} node group"
        own = [f"eks.amazonaws.com/{name}" for name in _PER_NODE] if managed else []
        self.label_rules = LabelRules(
            grouping=(keys.INSTANCE_TYPE,),
            aliases=ec2_labels.ALIASES,
            per_node=frozenset([*own, "nvidia.com/gpu.present"]),
            placement=frozenset({keys.REGION, keys.ZONE, ec2_labels.ZONE_ID}),
            zone_id=ec2_labels.ZONE_ID,
        )

    def configure(
        self, settings: Settings, node_class: Field | None, kubelet: Field | None
    ) -> EksConfiguration:
        """The settings alone configure it."""
        own = settings.of(EksSettings)
        config = EksConfiguration(
            model=self,
            memory_overhead=settings.common.vm_memory_overhead_percent,
            description="",
            family=own.ami_family or "al2023",
            capped=self._managed,
            max_pods=own.max_pods,
            prefix_delegation=bool(own.prefix_delegation),
            custom_networking=bool(own.custom_networking),
        )
        return replace(config, description=_describe(config))

    def read_groups(self, manifest: Manifest) -> list[NodePool]:
        """The groups of this kind."""
        pools = node_groups.read_groups(manifest)
        return [pool for pool in pools if pool.group and pool.group.model == self.name]

    def configure_group(
        self, settings: Settings, group: NodeGroup, members: Sequence[AwsFacts]
    ) -> EksConfiguration:
        """What the file says outranks the settings."""
        usual = self.configure(settings, None, None)
        if not isinstance(group, node_groups.EksGroup):
            return usual
        values = (group.family, group.max_pods, group.disk_gib, *group.kubelet.unevaluated)
        config = replace(
            usual,
            family=known(group.family or usual.family),
            capped=self._managed and not group.has_own_ami,
            max_pods=group.max_pods or usual.max_pods,
            prefix_delegation=usual.prefix_delegation or group.prefix_delegation,
            disk_gib=known(group.disk_gib or _DISK_GIB),
            kubelet=group.kubelet,
            selector=group.selector,
            unevaluated=tuple(value for value in values if isinstance(value, Unevaluated)),
        )
        limits = [_managed_pods(f, config)[0] for f in members if _is_selected(f, config.selector)]
        description = f"node group {group.name} ({_describe(config)})"
        return replace(config, group_pods=min(limits, default=None), description=description)

    def is_like(self, other: NodeModel[Any, Any]) -> bool:
        """A managed group is not like a self-managed one."""
        return self is other

    def made(self, node: Node) -> bool:
        """A managed node names its group. Another with EKS's kubelet is self-managed."""
        if keys.NODE_POOL in node.labels or self._managed != (NODE_GROUP in node.labels):
            return False
        by_eksctl = "alpha.eksctl.io/nodegroup-name" in node.labels
        return self._managed or by_eksctl or "-eks-" in node.kubelet_version

    def configure_for_node(
        self, settings: Settings, usual: EksConfiguration, node: Node
    ) -> EksConfiguration:
        """The node's image gives the family, and Bottlerocket reserves by its pod limit."""
        if node.windows:
            return replace(usual, family="windows")
        if "bottlerocket" in node.os_image.lower():
            pods = node.capacity.get(keys.PODS, ZERO).value
            return replace(usual, family="bottlerocket", max_pods=pods or usual.max_pods)
        return replace(usual, family="al2023") if node.os_image else usual

    def compute(self, facts: AwsFacts, config: EksConfiguration) -> Computation:
        """The labels and resources of the instance type."""
        system = ("windows" if config.family == "windows" else "linux",)
        labels = with_twins(ec2_labels.standard_labels(facts) | {keys.OS: system})
        if self._managed:
            sold = ec2_labels.capacity_types(facts)
            labels[CAPACITY_TYPE] = sold and tuple(kind.upper().replace("-", "_") for kind in sold)
        resources = self.breakdowns(facts, config)
        unconfirmed = config.capped and (
            config.custom_networking
            or config.max_pods
            or (config.prefix_delegation and not facts.hypervisor)
        )
        return Computation(
            labels, resources, (keys.MEMORY, keys.STORAGE, *([keys.PODS] if unconfirmed else []))
        )

    def breakdowns(self, facts: AwsFacts, config: EksConfiguration) -> dict[str, Breakdown]:
        """The subtraction for each resource that the type has."""
        pods, how = _pods(facts, config)
        # AL2023 reserves for the addresses that the type has, whatever the pod limit.
        by_family = {"al2023": _eni_pods(facts)[0], "bottlerocket": pods}
        disk = config.disk_gib and Quantity.of_bytes(config.disk_gib * GIB)
        lost = _FILE_SYSTEM.get(config.family or "", ZERO)
        return {
            keys.CPU: ec2.cpu(facts.vcpus, config.kubelet),
            keys.MEMORY: ec2.memory(
                facts, by_family.get(config.family or ""), config.memory_overhead, config.kubelet
            ),
            keys.STORAGE: ec2.storage(disk or None, "the volume", config.kubelet, lost),
            keys.PODS: counted(pods, how),
            **ec2.present(ec2.devices(facts)),
        }

    def launchability(self, facts: AwsFacts, config: EksConfiguration) -> Launchability:
        """Any type that the image runs on."""
        reasons = list(ec2_labels.why_unusable(facts, "EKS"))
        if config.family == "al2023" and facts.family == "a1":
            reasons.append("AL2023 does not run on a1.")
        if not _is_selected(facts, config.selector):
            reasons.append("The group's instanceSelector leaves it out.")
        return Launchability(not reasons, tuple(reasons))

    def placements(self, facts: AwsFacts, config: EksConfiguration) -> Iterable[DeclaredLabels]:
        """The labels of each zone that offers the type."""
        return ec2_labels.placements(facts)

    def reservation_rules(
        self, facts: AwsFacts, config: EksConfiguration, pods: int
    ) -> Mapping[str, Resources]:
        """The image's own rule, or one that goes by maxPods."""
        own = self.breakdowns(facts, config)[keys.MEMORY]
        by_limit = ec2.memory(facts, pods, config.memory_overhead, config.kubelet)
        rules = {self.name: own} | ({} if by_limit == own else {"max-pods": by_limit})
        return {name: held_back({keys.MEMORY: memory}) for name, memory in rules.items()}

    def has_real_memory(self, config: EksConfiguration) -> bool:
        """Every measurement is of Linux."""
        return config.family != "windows"


def _eni_pods(facts: AwsFacts) -> tuple[int, str]:
    return ec2.eni_pods(facts.interfaces, facts.addresses_per_interface)


def _managed_pods(facts: AwsFacts, config: EksConfiguration) -> tuple[int, str]:
    interfaces = facts.interfaces - config.custom_networking
    prefixes = config.prefix_delegation and facts.hypervisor == "nitro"
    addresses = facts.addresses_per_interface
    pods = interfaces * (addresses - 1) * (16 if prefixes else 1) + 2
    how = f"{interfaces} interfaces × ({addresses} addresses − 1){' × 16' if prefixes else ''} + 2"
    cap = 250 if facts.vcpus > 30 else 110
    return (cap, f"{how}, capped at {cap}") if pods > cap else (pods, how)


def _pods(facts: AwsFacts, config: EksConfiguration) -> tuple[int | None, str]:
    if config.max_pods:
        return known(config.max_pods), "maxPods"
    if config.family not in _FILE_SYSTEM:
        return None, ""
    managed, how = _managed_pods(facts, config)
    if config.capped:
        least = config.group_pods or managed
        return (managed, how) if least >= managed else (least, "the least among the group's types")
    pods, how = _eni_pods(facts)
    if config.prefix_delegation or config.custom_networking:
        how += f"; the image ignores the CNI's settings, so set maxPods to {managed}"
    return pods, how


def _is_selected(facts: AwsFacts, selector: Mapping[str, str]) -> bool:
    if not selector:
        return True
    arch = selector.get("cpuArchitecture", "x86_64").replace("amd64", "x86_64")
    own = {"vCPUs": facts.vcpus, "memory": facts.memory_mib, "gpus": facts.gpus}
    matches = (selector.get(name, str(value)) == str(value) for name, value in own.items())
    return arch in facts.architectures and all(matches)


def _describe(config: EksConfiguration) -> str:
    parts = {
        _TITLES.get(config.family or "", "an unknown image"): True,
        f"maxPods {config.max_pods}": known(config.max_pods),
        "prefix delegation": config.prefix_delegation,
        "custom networking": config.custom_networking,
        f"a {config.disk_gib} GiB volume": config.disk_gib,
    }
    return ", ".join(part for part, applies in parts.items() if applies)
