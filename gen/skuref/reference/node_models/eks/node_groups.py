"""EKS node groups, as eksctl, Terraform and `aws eks describe-nodegroup` give them."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.requirements import as_integer
from skuref.base.kubernetes.taints import api_taints
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.eks import arguments, expressions, terraform
from skuref.reference.node_models.eks.configuration import DEFAULT_DISK_GIB, EksConfiguration
from skuref.reference.node_models.eks.eksctl import from_eksctl
from skuref.reference.node_models.eks.group import (
    CAPACITY_BLOCK,
    CAPACITY_TYPE,
    MANAGED,
    NODE_GROUP,
    EksGroup,
    as_pool,
    family_of,
)
from skuref.reference.node_models.eks.resources import managed_pods
from skuref.reference.node_models.eks.rules import EksRules
from skuref.reference.node_models.readers import NodeGroups
from skuref.reference.node_models.shared.arguments import UnreadArgument
from skuref.reference.node_models.shared.values import Unevaluated, Value, known, unknown


class EksGroups(NodeGroups[AwsFacts, EksConfiguration]):
    """The groups of one model, managed or self-managed."""

    terraform_kinds = terraform.KINDS
    rules = EksRules()
    kinds = ("clusterconfig", "", *terraform_kinds)
    api_groups = ("eksctl.io",)
    control_plane_kinds = (terraform.CLUSTER, terraform.MODULE)
    identifying_fields = tuple(
        ("ClusterConfig", key) for key in ("metadata.name", "metadata.region", "vpc.id", "vpc.cidr")
    )
    prerequisite_objects = (
        ("ClusterConfig", "", arguments.CLUSTER_CONFIG),
        ("ConfigMap", "aws-auth", arguments.AWS_AUTH),
        ("ConfigMap", "amazon-vpc-cni", arguments.VPC_CNI),
    )
    cluster_argument = "cluster_name"

    def __init__(self, model: str) -> None:
        self._model = model

    def read(self, manifest: Manifest) -> list[NodePool]:
        """The groups of an eksctl file or of Terraform, or the one that the CLI describes."""
        root = manifest.root
        if manifest.kind in self.terraform_kinds:
            return terraform.read(manifest, self._model)
        if manifest.kind:
            key = "managedNodeGroups" if self._model == MANAGED else "nodeGroups"
            entries = root[key] if manifest.api[0] == "eksctl.io" else ()
            return [from_eksctl(entry, root, self._model) for entry in entries]
        described = root.value.get("nodegroup", root.value)
        if self._model == MANAGED and isinstance(described, dict) and "nodegroupName" in described:
            return [_from_description(root["nodegroup"] or root)]
        return []

    def unread_arguments(self, manifest: Manifest) -> Iterator[UnreadArgument]:
        """What is left out of the groups of either model, and of their cluster."""
        if manifest.kind in self.terraform_kinds:
            return terraform.unread_arguments(manifest)
        return map(arguments.fargate_profile, manifest.root["fargateProfiles"].listed())

    def region_of(self, manifest: Manifest) -> str:
        """With Auto Mode, no node group states it."""
        return manifest.root.get("metadata", "region").known_text()

    def inherited(self, cluster: Manifest) -> dict[str, Any]:
        """The cluster's version, and whether its CNI delegates prefixes."""
        is_resource = cluster.kind == terraform.CLUSTER  # A module's `version` is its own.
        return {
            "version": cluster.root.get("version").value if is_resource else None,
            "prefix_delegation": str(terraform.delegates_prefixes(cluster.root)),
        }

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
            pods_expression=group.pods_expression,
            in_capacity_block=group.capacity_type == CAPACITY_BLOCK,
            unevaluated=tuple(value for value in values if isinstance(value, Unevaluated)),
        )
        limits = [managed_pods(facts, config)[0] for facts in members if config.selects(facts)]
        description = f"node group {group.name} ({config.summary()})"
        return replace(config, group_pods=min(limits, default=None), description=description)

    def check(
        self, at: Field, config: EksConfiguration, members: Sequence[AwsFacts]
    ) -> Iterator[Finding]:
        """What makes a group's nodes hold far fewer pods, or far less memory, than they might."""
        limits = sorted((managed_pods(facts, config)[0], facts.name) for facts in members)
        if config.capped and not config.max_pods and limits and limits[0][0] < limits[-1][0]:
            (least, name), most = limits[0], limits[-1][0]
            message = (
                f"EKS limits every node of the group to {least} pods, because {name} holds no "
                f"more. The other types could hold up to {most}. Give {name} a group of its own."
            )
            yield codes.GROUP_POD_LIMIT.at(at, message, level=None if 2 * least < most else "note")
        if members and config.pods_expression:
            facts = members[0]
            pods = expressions.evaluate(config.pods_expression, facts)
            reserved = None if pods is None else 255 + 11 * pods
            if reserved is None or reserved > facts.memory_mib / 4:
                effect = "an unknown amount" if pods is None else f"{reserved}Mi, for {pods} pods,"
                message = (
                    f"maxPodsExpression makes nodeadm reserve {effect} of the {facts.memory_mib}Mi "
                    f"of memory on {facts.name}. Cap the expression, or set kubeReserved."
                )
                yield codes.GROUP_POD_LIMIT.at(at, message)


def _from_description(at: Field) -> NodePool:
    name, ami_type = at["nodegroupName"].prose(), at["amiType"]
    size: Value[int | None] = at["diskSize"].integer() or None
    if at["launchTemplate"] and not size:
        size = unknown(at["launchTemplate"], "its contents are not in the file")
    group = EksGroup(
        model=MANAGED,
        cloud="aws",
        types=tuple(field.prose() for field in at["instanceTypes"]),
        name=name,
        family=None if ami_type.prose() == "CUSTOM" else family_of(ami_type),
        has_own_ami=ami_type.prose() == "CUSTOM",
        disk_gib=size,
        control_plane=at["clusterName"].known_text(),
        size=as_integer(at["scalingConfig"]["desiredSize"].prose()),
    )
    built_in_labels = {NODE_GROUP: name, CAPACITY_TYPE: at["capacityType"].prose("ON_DEMAND")}
    for key, ending in (("id", "Id"), ("version", "Version")):
        built_in_labels[f"eks.amazonaws.com/sourceLaunchTemplate{ending}"] = at["launchTemplate"][
            key
        ].prose()
    taints, most = api_taints(at["taints"]), at["scalingConfig"]["maxSize"]
    return as_pool(at, group, built_in_labels, taints, at.holding(None), most)
