"""Auto Mode's NodeClass, and the built-in pools that eksctl or Terraform turns on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.quantity import Quantity
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.manifests import Manifest, name_of, read_manifests, subnet_zones
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool, read_pool
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.node_models.readers import Advice, NodeClasses, NodeGroups
from skuref.reference.node_models.shared.kubelet import Kubelet, read_kubelet
from skuref.reference.node_models.shared.values import Unevaluated, Value, known, read_value

DOMAIN = "eks.amazonaws.com"
MOST_PODS = 110
BUILT_IN_POOLS = Path(__file__).with_name("built_in_pools.yaml")
_DEFAULT_DISK = Quantity.parse("80Gi")


class AutoConfiguration(Configuration, frozen=True, kw_only=True):
    """What a NodeClass of Auto Mode changes."""

    disk: Value[Quantity] = _DEFAULT_DISK
    max_pods: Value[int] = MOST_PODS
    has_pod_subnets: bool = False
    kubelet: Kubelet = Kubelet()
    """The kubelet's settings, of which only the eviction thresholds count."""


class AutoNodeClasses(NodeClasses[AwsFacts, AutoConfiguration]):
    """The NodeClass of eks.amazonaws.com."""

    group = DOMAIN
    kinds = ("NodeClass",)
    built_in_name = "default"
    declared_fields = DeclaredFields(
        modelled="""
            subnetSelectorTerms securityGroupSelectorTerms role instanceProfile
            ephemeralStorage.size advancedCompute.kubelet.maxPods
            advancedCompute.kubelet.evictionHard
        """,
        harmless="tags networkPolicyEventLogs ephemeralStorage.iops ephemeralStorage.throughput",
    )

    def configure(
        self, usual: AutoConfiguration, node_class: Field | None, kubelet: Field | None
    ) -> AutoConfiguration:
        """Read the disk, the pod limit and whether pods have subnets of their own."""
        if node_class is None:
            return usual
        spec = node_class["spec"]
        size = spec["ephemeralStorage"]["size"]
        disk = read_value(size, Field.quantity) if size else _DEFAULT_DISK
        max_pods = spec["advancedCompute"]["kubelet"]["maxPods"]
        pods = read_value(max_pods, lambda field: field.integer(MOST_PODS))
        return replace(
            usual,
            description=f"NodeClass {name_of(node_class)} (disk {known(disk) or 'unknown'})",
            unevaluated=tuple(value for value in (disk, pods) if isinstance(value, Unevaluated)),
            disk=disk,
            kubelet=read_kubelet(spec["advancedCompute"]["kubelet"]),
            zones=subnet_zones(node_class),
            max_pods=pods,
            has_pod_subnets=bool(spec["podSubnetSelectorTerms"]),
        )

    def check(
        self, at: Field, config: AutoConfiguration, selected: Sequence[AwsFacts]
    ) -> Iterator[Finding]:
        """A note on what is assumed."""
        message = (
            "AWS does not document what Auto Mode nodes reserve, so skuref assumes amounts seen on "
            "real nodes. Pass your own with --nodes to check."
        )
        yield codes.AUTO_MODE.at(at, message)
        for name, field in at["spec"]["advancedCompute"]["kubelet"].items():
            if name not in ("maxPods", "evictionHard") and re.search(
                "(?i)reserved|evict|pods", name
            ):
                message = f"{field.path} is not modelled, so nodes may hold less than is shown."
                yield codes.NODE_CLASS_UNKNOWN.at(field, message)

    def advice(
        self, lacking: str, at: Field, config: AutoConfiguration, facts: AwsFacts | None
    ) -> Advice | None:
        """Auto Mode has no Windows nodes, and its NodeClass sizes the disk."""
        if lacking == keys.STORAGE:
            return Advice("Raise the NodeClass's ephemeralStorage.size.")
        return Advice("Auto Mode makes only Linux nodes.") if lacking == keys.OS else None


class BuiltInPools(NodeGroups[AwsFacts, AutoConfiguration]):
    """The pools of an eksctl ClusterConfig's autoModeConfig, or of Terraform's compute_config."""

    kinds = ("clusterconfig", "aws_eks_cluster", "terraform-aws-modules/eks/aws")

    def read(self, manifest: Manifest) -> list[NodePool]:
        """The listed built-in pools. With no list, eksctl makes all, and Terraform none."""
        root, is_eksctl = manifest.root, manifest.kind == "clusterconfig"
        if is_eksctl and manifest.api[0] != "eksctl.io":
            return []
        if root.get("create").flag(default=True) is False:
            return []
        auto = root.find("autoModeConfig|compute_config|cluster_compute_config")
        is_enabled = auto.find("enabled").flag()
        listed = auto["nodePools"] if is_eksctl else auto.find("node_pools")
        is_hidden = any(name.is_placeholder for name in listed.listed())
        if is_enabled is None or (is_enabled and is_hidden):
            what = "Auto Mode behind a placeholder"
            group = NodeGroup(model="eks-auto", cloud="aws", types=(), not_modelled=what)
            return [NodePool(name="auto-mode", at=auto, group=group)]
        if not is_enabled:
            return []
        pools = [read_pool(built_in) for built_in in read_manifests([str(BUILT_IN_POOLS)])]
        if listed or not is_eksctl:
            wanted = {field.prose() for field in listed}
            pools = [pool for pool in pools if pool.name in wanted]
        return [replace(pool, at=auto) for pool in pools]
