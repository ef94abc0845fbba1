"""EKS node groups, as an eksctl ClusterConfig and `aws eks describe-nodegroup` give them."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from skuref.clouds.aws.facts import AwsFacts
from skuref.core import keys
from skuref.core.frozen import FrozenDict
from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodeGroup, NodePool
from skuref.kubernetes.requirements import one_of, read_labels
from skuref.kubernetes.taints import Taint, parse_taint, read_taints
from skuref.node_models.eks.configuration import DEFAULT_DISK_GIB, EksConfiguration
from skuref.node_models.eks.resources import managed_pods
from skuref.node_models.readers import NodeGroups
from skuref.node_models.shared.kubelet import Kubelet, read_kubelet
from skuref.node_models.shared.values import Unevaluated, Unknown, Value, known, read_value

MANAGED, SELF_MANAGED = "eks-managed", "eks-self-managed"
CAPACITY_TYPE = "eks.amazonaws.com/capacityType"
NODE_GROUP = "eks.amazonaws.com/nodegroup"
_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
}
_FAMILIES = {
    "al2": "al2023",
    "amazonlinux": "al2023",
    "bottlerocket": "bottlerocket",
    "windows": "windows",
}
_EKSCTL_DISK_GIB = 80
_SETS_KUBELET = re.compile(r"max-?pods|(kube|system)-?reserved|eviction-?hard", re.IGNORECASE)


class EksGroup(NodeGroup, frozen=True, kw_only=True):
    """None stands for a field that the file leaves out."""

    name: str
    family: Value[str | None]
    has_own_ami: bool
    max_pods: Value[int | None] = None
    disk_gib: Value[int | None] = None
    kubelet: Kubelet = Kubelet()
    prefix_delegation: bool = False
    selector: Mapping[str, str] = FrozenDict()
    """An instanceSelector: vCPUs, memory in MiB, GPUs and architecture."""


class EksGroups(NodeGroups[AwsFacts, EksConfiguration]):
    """The groups of one model, managed or self-managed."""

    kinds = ("clusterconfig", "")

    def __init__(self, model: str) -> None:
        self._model = model

    def read(self, manifest: Manifest) -> list[NodePool]:
        """Those of an eksctl file, or the one that the CLI describes."""
        root = manifest.root
        if manifest.kind:
            key = "managedNodeGroups" if self._model == MANAGED else "nodeGroups"
            entries = root[key] if manifest.api[0] == "eksctl.io" else ()
            return [_from_eksctl(entry, root, self._model) for entry in entries]
        described = root.value.get("nodegroup", root.value)
        if self._model == MANAGED and isinstance(described, dict) and "nodegroupName" in described:
            return [_from_description(root["nodegroup"] or root)]
        return []

    def configure(
        self, usual: EksConfiguration, group: NodeGroup, members: Sequence[AwsFacts]
    ) -> EksConfiguration:
        """What the file says outranks the settings."""
        if not isinstance(group, EksGroup):
            return usual
        values = (group.family, group.max_pods, group.disk_gib, *group.kubelet.unevaluated)
        config = replace(
            usual,
            family=known(group.family or usual.family),
            capped=usual.capped and not group.has_own_ami,
            max_pods=group.max_pods or usual.max_pods,
            prefix_delegation=usual.prefix_delegation or group.prefix_delegation,
            disk_gib=known(group.disk_gib or DEFAULT_DISK_GIB),
            kubelet=group.kubelet,
            selector=group.selector,
            unevaluated=tuple(value for value in values if isinstance(value, Unevaluated)),
        )
        limits = [managed_pods(facts, config)[0] for facts in members if config.selects(facts)]
        description = f"node group {group.name} ({config.summary()})"
        return replace(config, group_pods=min(limits, default=None), description=description)


def _from_eksctl(at: Field, cluster: Field, model: str) -> NodePool:
    name, template = at["name"].prose("unnamed"), at["launchTemplate"]
    listed = at["instanceTypes"] or at["instancesDistribution"]["instanceTypes"]
    types = [field.prose() for field in listed.listed()] or [at["instanceType"].prose()]
    selector = _selector(at["instanceSelector"])
    if types in ([""], ["mixed"]):
        types = [] if selector or template else ["m5.large"]
    built_in_labels = {
        "alpha.eksctl.io/nodegroup-name": name,
        "alpha.eksctl.io/cluster-name": cluster["metadata"]["name"].prose(),
    }
    if model == MANAGED:
        spot = at["spot"].prose().lower() == "true"
        built_in_labels |= {NODE_GROUP: name, CAPACITY_TYPE: "SPOT" if spot else "ON_DEMAND"}
    kubernetes = at["bottlerocket"]["settings"]["kubernetes"]
    pods = at["maxPodsPerNode"] or kubernetes["max-pods"] or at["kubeletExtraConfig"]["maxPods"]
    family: Value[str | None] = _family(at["amiFamily"])
    if _SETS_KUBELET.search(at["overrideBootstrapCommand"].prose()):
        family = _unknown(at["overrideBootstrapCommand"], "it configures the kubelet")
    size = read_value(at["volumeSize"], lambda field: field.integer(_EKSCTL_DISK_GIB))
    group = EksGroup(
        model=model,
        cloud="aws",
        types=tuple(types),
        name=name,
        family=family,
        has_own_ami=at["ami"].prose().startswith("ami-"),
        max_pods=read_value(pods, Field.integer) or None,
        disk_gib=_unknown(template, "its contents are not in the file") if template else size,
        kubelet=read_kubelet(at["kubeletExtraConfig"] or _as_kubelet_fields(kubernetes)),
        prefix_delegation=any(map(_turns_on_prefixes, cluster["addons"].listed())),
        selector=selector,
    )
    zones = at["availabilityZones"] or cluster["availabilityZones"]
    most = at["maxSize"] or at["desiredCapacity"] or at["minSize"]
    return _pool(at, group, built_in_labels, _eksctl_taints(at["taints"]), zones, most)


def _from_description(at: Field) -> NodePool:
    name, ami_type = at["nodegroupName"].prose(), at["amiType"]
    size: Value[int | None] = at["diskSize"].integer() or None
    if at["launchTemplate"] and not size:
        size = _unknown(at["launchTemplate"], "its contents are not in the file")
    group = EksGroup(
        model=MANAGED,
        cloud="aws",
        types=tuple(field.prose() for field in at["instanceTypes"]),
        name=name,
        family=None if ami_type.prose() == "CUSTOM" else _family(ami_type),
        has_own_ami=ami_type.prose() == "CUSTOM",
        disk_gib=size,
    )
    built_in_labels = {NODE_GROUP: name, CAPACITY_TYPE: at["capacityType"].prose("ON_DEMAND")}
    for key, ending in (("id", "Id"), ("version", "Version")):
        built_in_labels[f"eks.amazonaws.com/sourceLaunchTemplate{ending}"] = at["launchTemplate"][
            key
        ].prose()
    taints = read_taints(at["taints"])
    named = taints and tuple(t._replace(effect=_EFFECTS.get(t.effect, t.effect)) for t in taints)
    return _pool(
        at, group, built_in_labels, named, at.holding(None), at["scalingConfig"]["maxSize"]
    )


def _pool(
    at: Field,
    group: EksGroup,
    own_labels: Mapping[str, str],
    taints: tuple[Taint, ...] | None,
    zones: Field,
    most: Field,
) -> NodePool:
    requirements = []
    if not group.selector:
        requirements.append(one_of(keys.INSTANCE_TYPE, group.types or ["<unknown>"], at))
    if zones:
        requirements.append(one_of(keys.ZONE, (zone.prose() for zone in zones.listed()), zones))
    nodes = known(read_value(most, Field.integer))
    return NodePool(
        name=group.name,
        at=at,
        requirements=requirements,
        labels=[
            *(one_of(key, [value], at) for key, value in own_labels.items() if value),
            *read_labels(at["labels"]),
        ],
        taints=taints,
        limits={keys.NODES: Quantity.of(nodes)} if nodes else {},
        group=group,
    )


def _unknown(field: Field, why: str) -> Unknown:
    return Unknown(f"{field.path}: {why}", field.file, field.line)


def _family(field: Field) -> Value[str | None]:
    if not field:
        return None
    matches = (
        family for start, family in _FAMILIES.items() if field.prose().lower().startswith(start)
    )
    return next(matches, None) or _unknown(field, "this image's reservations are not modelled")


def _as_kubelet_fields(settings: Field) -> Field:
    """Bottlerocket's settings under the kubelet's own names."""
    names = {
        "kubeReserved": "kube-reserved",
        "systemReserved": "system-reserved",
        "evictionHard": "eviction-hard",
    }
    return settings.holding({field: settings[name].value for field, name in names.items()})


def _eksctl_taints(field: Field) -> tuple[Taint, ...] | None:
    if isinstance(field.value, dict):
        return tuple(parse_taint(f"{key}={rest.prose()}") for key, rest in field.items())
    return read_taints(field)


def _turns_on_prefixes(addon: Field) -> bool:
    values = addon["configurationValues"].prose()
    return re.search(r"ENABLE_PREFIX_DELEGATION\W+true", values) is not None


def _selector(field: Field) -> Mapping[str, str]:
    wanted = {key: field[key].text() for key in ("vCPUs", "gpus", "cpuArchitecture") if field[key]}
    if memory := field["memory"]:
        size = memory.holding(re.sub(r"(?i)\s*gi?b?$", "", memory.text()))
        wanted["memory"] = str(int(size.number() * 1024))
    return FrozenDict(wanted)
