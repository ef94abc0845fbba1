"""EKS Auto Mode. AWS documents its labels and types; its reservations are read off real nodes."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from skuref.clouds.aws import AWS
from skuref.clouds.aws.facts import AwsFacts
from skuref.core import keys
from skuref.core.breakdown import Breakdown, Computation, DeclaredLabels, counted, held_back
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import Resources
from skuref.core.quantity import GB, Quantity
from skuref.documents import Field
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.manifests import Manifest, name_of, read_manifests
from skuref.kubernetes.node_pools import NodePool, read_pool
from skuref.kubernetes.nodes import Node
from skuref.node_models.glossary import Term
from skuref.node_models.label_rules import LabelRules
from skuref.node_models.node_model import Advice, Configuration, Launchability, NodeModel, Scheduler
from skuref.node_models.settings import Settings
from skuref.node_models.shared import ec2_labels
from skuref.node_models.shared import ec2_resources as ec2
from skuref.node_models.shared.kubelet import Kubelet
from skuref.node_models.shared.values import Unevaluated, Value, known, read_value

_DOMAIN = "eks.amazonaws.com"
_PREFIX = f"{_DOMAIN}/instance-"
_COMPUTE_TYPE = f"{_DOMAIN}/compute-type"
_RESERVATION_KEYS = (f"{_DOMAIN}/capacity-reservation-id", f"{_DOMAIN}/capacity-reservation-type")
_FAMILIES = frozenset(Path(__file__).with_name("families.txt").read_text().split())
_MOST_PODS = 110
_DEFAULT_DISK = Quantity.parse("80Gi")
_FILE_SYSTEM = Quantity.of_mib(66)
_KUBELET = Kubelet(system_reserved=FrozenDict(cpu=Quantity(150), memory=Quantity.of_mib(75)))
_ASSUMED = (keys.CPU, keys.MEMORY, keys.STORAGE)


class AutoConfiguration(Configuration, frozen=True, kw_only=True):
    """What a NodeClass of Auto Mode changes."""

    disk: Value[Quantity] = _DEFAULT_DISK
    max_pods: Value[int] = _MOST_PODS
    has_pod_subnets: bool = False


def _own_key(key: str) -> str:
    return key.replace(ec2_labels.KARPENTER_PREFIX, _PREFIX)


class EksAuto(NodeModel[AwsFacts, AutoConfiguration]):
    """Nodes that Auto Mode launches for a NodePool."""

    name = "eks-auto"
    title = "EKS Auto Mode"
    maker = "Auto Mode"
    scheduler = Scheduler(provisions=True, prefers_spot=True)
    cloud = AWS
    glossary = FrozenDict(
        {
            **{
                _own_key(key): term
                if _own_key(key) == key
                else replace(term, on_nodes="Yes, on Auto Mode's nodes.")
                for key, term in ec2_labels.GLOSSARY.items()
            },
            _COMPUTE_TYPE: Term("Always auto.", on_nodes="Yes, on Auto Mode's nodes."),
        }
    )
    label_rules = LabelRules(
        name_start="instance-",
        grouping=(f"{_PREFIX}category", f"{_PREFIX}family"),
        domains=(_DOMAIN,),
        restricted_domains=("karpenter.sh",),
        aliases=ec2_labels.ALIASES,
        placement=frozenset({keys.REGION, keys.ZONE, ec2_labels.ZONE_ID, keys.CAPACITY_TYPE}),
        zone_id=ec2_labels.ZONE_ID,
        always={keys.CAPACITY_TYPE: (keys.ON_DEMAND,)},
        retired_values=ec2_labels.retired_values(_PREFIX),
        live={keys.CAPACITY_TYPE: ("reserved",), **dict.fromkeys(_RESERVATION_KEYS, ())},
    )
    built_in_class = "default"
    built_in_pools = Path(__file__).with_name("built_in_pools.yaml")
    api_groups = (_DOMAIN,)
    node_class_kinds = ("NodeClass",)
    accelerators = ec2.ACCELERATORS
    keys_by_fact = FrozenDict({"network_mbps": (f"{_PREFIX}network-bandwidth",)})
    is_launched_last = staticmethod(ec2.is_metal_or_accelerated)
    rule_key = staticmethod(_own_key)

    def configure(
        self, settings: Settings, node_class: Field | None, kubelet: Field | None
    ) -> AutoConfiguration:
        """Read a NodeClass of eks.amazonaws.com."""
        overhead = settings.common.vm_memory_overhead_percent
        if node_class is None:
            return AutoConfiguration(
                model=self, memory_overhead=overhead, description="the default NodeClass"
            )
        spec = node_class["spec"]
        size, own = spec["ephemeralStorage"]["size"], spec["advancedCompute"]["kubelet"]
        disk = read_value(size, Field.quantity) if size else _DEFAULT_DISK
        pods = read_value(own["maxPods"], lambda field: field.integer(_MOST_PODS))
        return AutoConfiguration(
            model=self,
            memory_overhead=overhead,
            description=f"NodeClass {name_of(node_class)} (disk {known(disk) or 'unknown'})",
            unevaluated=tuple(value for value in (disk, pods) if isinstance(value, Unevaluated)),
            disk=disk,
            max_pods=pods,
            has_pod_subnets=bool(spec["podSubnetSelectorTerms"]),
        )

    def compute(self, facts: AwsFacts, config: AutoConfiguration) -> Computation:
        """The labels and resources of the instance type."""
        hardware = ec2_labels.hardware_labels(facts)
        del hardware["tenancy"]
        if facts.accelerators:  # AWS does not document these keys.
            hardware |= {key: None for key in hardware if key.startswith("accelerator-")}
        labels = {
            **ec2_labels.standard_labels(facts),
            keys.OS: ("linux",),
            keys.CAPACITY_TYPE: ec2_labels.capacity_types(facts),
            _COMPUTE_TYPE: ("auto",),
            **{sys.intern(_PREFIX + key): values for key, values in hardware.items()},
            **dict.fromkeys(_RESERVATION_KEYS, ()),
        }
        resources = self.breakdowns(facts, config)
        gpu_keys = (_PREFIX + key for key in hardware if key.startswith("gpu-"))
        changed = config.has_pod_subnets or config.max_pods != _MOST_PODS
        return Computation(
            labels, resources, (*_ASSUMED, *gpu_keys, *([keys.PODS] if changed else []))
        )

    def breakdowns(self, facts: AwsFacts, config: AutoConfiguration) -> dict[str, Breakdown]:
        """The subtraction for each resource that the type has."""
        interfaces, most = facts.interfaces - config.has_pod_subnets, known(config.max_pods)
        addresses = facts.addresses_per_interface
        pods = None if most is None else min(most, _MOST_PODS, interfaces * (addresses - 1))
        how = f"{interfaces} interfaces × ({addresses} addresses − 1), at most {most}"
        disk, local = known(config.disk), Quantity.of(facts.local_disk_gb * GB if facts.nvme else 0)
        on_local = disk is not None and local > disk
        return {
            keys.CPU: ec2.cpu(facts.vcpus, _KUBELET),
            keys.MEMORY: ec2.memory(facts, pods, config.memory_overhead, _KUBELET),
            keys.STORAGE: ec2.storage(local, "the local NVMe disks", _KUBELET)
            if on_local
            else ec2.storage(disk, "the data volume", _KUBELET, _FILE_SYSTEM),
            keys.PODS: counted(pods, how),
            **ec2.present(ec2.devices(facts)),
        }

    def launchability(self, facts: AwsFacts, config: AutoConfiguration) -> Launchability:
        """The families that AWS lists, without their smallest sizes."""
        reasons = list(ec2_labels.why_unusable(facts, self.maker))
        if facts.family not in _FAMILIES:
            reasons.append(
                "Its family is not on AWS's list for Auto Mode, as of this release of skuref."
            )
        if facts.vcpus < 2 or facts.name.endswith((".nano", ".micro", ".small")):
            reasons.append("Auto Mode launches no nano, micro or small size, and none with 1 vCPU.")
        return Launchability(not reasons, tuple(reasons))

    def placements(self, facts: AwsFacts, config: AutoConfiguration) -> Iterable[DeclaredLabels]:
        """The labels of each zone that offers the type."""
        return ec2_labels.placements(facts)

    def read_groups(self, manifest: Manifest) -> list[NodePool]:
        """The built-in pools that an eksctl ClusterConfig turns on."""
        if manifest.kind != "clusterconfig" or manifest.api[0] != "eksctl.io":
            return []
        auto = manifest.root["autoModeConfig"]
        if auto["enabled"].prose().lower() != "true":
            return []
        pools = map(read_pool, read_manifests([str(self.built_in_pools)]))
        wanted = {field.prose() for field in auto["nodePools"]} if auto["nodePools"] else None
        return [replace(pool, at=auto) for pool in pools if wanted is None or pool.name in wanted]

    def made(self, node: Node) -> bool:
        """Whether the node's compute type is auto."""
        return node.labels.get(_COMPUTE_TYPE) == "auto"

    def reservation_rules(
        self, facts: AwsFacts, config: AutoConfiguration, pods: int
    ) -> Mapping[str, Resources]:
        """The one rule that real nodes show."""
        return {self.name: held_back({keys.MEMORY: ec2.memory(facts, pods, 0, _KUBELET)})}

    def check_node_class(
        self, at: Field, config: AutoConfiguration, selected: Sequence[AwsFacts]
    ) -> Iterator[Finding]:
        """A note on what is assumed."""
        message = (
            "AWS does not document Auto Mode's reservations. These are assumed from real nodes."
        )
        yield codes.AUTO_MODE.at(at, message)

    def advice(
        self, lacking: str, amount: Quantity, at: Field, config: AutoConfiguration
    ) -> Advice | None:
        """Auto Mode has no Windows nodes, and its NodeClass sizes the disk."""
        if lacking == keys.STORAGE:
            return Advice("The NodeClass's ephemeralStorage.size sets it.")
        return Advice("Auto Mode makes only Linux nodes.") if lacking == keys.OS else None
