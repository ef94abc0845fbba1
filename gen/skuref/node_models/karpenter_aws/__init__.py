"""Karpenter on AWS, as each release of aws/karpenter-provider-aws from 1.0 has it."""

from collections.abc import Iterable
from pathlib import Path

import yaml
from msgspec.structs import replace

from skuref.clouds.aws import AWS
from skuref.clouds.aws.facts import AwsFacts
from skuref.core.breakdown import Computation, DeclaredLabels
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import Resources, View
from skuref.core.keys import NODE_POOL
from skuref.core.quantity import ZERO, Quantity
from skuref.kubernetes.nodes import Node
from skuref.kubernetes.pods import Workload
from skuref.node_models.karpenter_aws import checks, keys, labels, launch, node_class, resources
from skuref.node_models.karpenter_aws.configuration import AwsConfiguration, AwsSettings
from skuref.node_models.node_model import NodeModel, Scheduler
from skuref.node_models.settings import Settings
from skuref.node_models.shared import ec2_labels
from skuref.node_models.shared import ec2_resources as ec2

_RELEASES: dict[str, list[str]] = yaml.load(
    Path(__file__).with_name("releases.yaml").read_bytes(), yaml.CSafeLoader
)


class KarpenterAws(NodeModel[AwsFacts, AwsConfiguration]):
    """Nodes that one release of Karpenter launches for an EC2NodeClass."""

    maker = "Karpenter"
    cloud = AWS
    glossary = ec2_labels.GLOSSARY
    settings_type = AwsSettings
    controller_options = FrozenDict(
        VM_MEMORY_OVERHEAD_PERCENT="vm-memory-overhead-percent", RESERVED_ENIS="aws.reserved-enis"
    )
    crds = Path(__file__).with_name("crds.yaml")
    known_releases = f"{next(iter(_RELEASES))} to {next(reversed(_RELEASES))}"
    api_groups = (keys.DOMAIN,)
    node_class_kinds = ("EC2NodeClass", "AWSNodeTemplate")
    fixed_resources = frozenset({ec2.EFA, ec2.GAUDI, ec2.NEURON, ec2.NEURON_CORE, ec2.POD_ENI})
    accelerators = ec2.ACCELERATORS
    keys_by_fact = FrozenDict({"network_mbps": (keys.NETWORK_BANDWIDTH,)})
    has_published_page = True

    configure = node_class.configure
    breakdowns = staticmethod(resources.breakdowns)
    launchability = staticmethod(launch.launch)
    reservation_rules = staticmethod(resources.reservation_rules)
    check_node_class = staticmethod(checks.check_node_class)
    advice = staticmethod(checks.advice)
    is_launched_last = staticmethod(ec2.is_metal_or_accelerated)

    def __init__(self, release: str) -> None:
        later = list(_RELEASES)[list(_RELEASES).index(release) + 1 :]
        self.name, self.title = f"karpenter-{release}", f"Karpenter {release}"
        self.is_representative = not later
        self.other_names = () if later else ("karpenter",)
        self.lacks = lacks = FrozenDict({new: since for since in later for new in _RELEASES[since]})
        self.label_rules = keys.label_rules(lacks)
        self.scheduler = Scheduler(
            provisions=True,
            predicts_capacity=True,
            learns_memory="learns-memory" not in lacks,
            daemon_sets_per_type="daemon-sets-per-type" not in lacks,
            pod_level_resources="pod-level-resources" not in lacks,
            toleration_comparisons="toleration-comparisons" not in lacks,
            overlays="NodeOverlay" not in lacks,
            prefers_spot=True,
        )

    def compute(self, facts: AwsFacts, config: AwsConfiguration) -> Computation:
        """The labels and resources of the instance type."""
        return Computation(labels.labels(facts, config), resources.breakdowns(facts, config))

    def placements(self, facts: AwsFacts, config: AwsConfiguration) -> Iterable[DeclaredLabels]:
        """The labels of each zone that offers the type."""
        return ec2_labels.placements(facts)

    def with_published(self, facts: AwsFacts, published: View) -> AwsFacts:
        """The facts with the page's pod-eni and network-bandwidth."""
        (bandwidth,) = published.labels.get(keys.NETWORK_BANDWIDTH, ("0",))
        return replace(
            facts,
            pod_enis=published.allocatable.get(ec2.POD_ENI, ZERO).value,
            network_mbps=int(bandwidth),
            assumed=tuple(fact for fact in facts.assumed if fact != "network_mbps"),
        )

    def at_release(self, release: str) -> str:
        """The name of the model of that release."""
        return f"karpenter-{release}"

    def made(self, node: Node) -> bool:
        """Whether the node names a NodePool."""
        return NODE_POOL in node.labels

    def configure_for_node(
        self, settings: Settings, usual: AwsConfiguration, node: Node
    ) -> AwsConfiguration:
        """The usual configuration, unless the node is of another AMI family."""
        return node_class.configure_for_node(usual, node)

    def has_real_memory(self, config: AwsConfiguration) -> bool:
        """Every measurement is of Linux."""
        return not config.windows_build

    def added_on_admission(self, config: AwsConfiguration, workload: Workload) -> Resources:
        """EKS makes each Windows pod request an address of the node's one interface."""
        needs_address = (
            config.windows_build and workload.needs_windows and not workload.host_network
        )
        return {ec2.PRIVATE_IPV4: Quantity.of(1)} if needs_address else {}


def releases() -> list[KarpenterAws]:
    """A model for each release, the newest first."""
    return [KarpenterAws(release) for release in reversed(_RELEASES)]
