"""Karpenter on AWS, as aws/karpenter-provider-aws 1.14 has it."""

from pathlib import Path

from msgspec.structs import replace

from skuref.clouds.aws import AWS
from skuref.clouds.aws.facts import AwsFacts
from skuref.core.breakdown import Computation
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import View
from skuref.core.quantity import ZERO
from skuref.node_models import glossary
from skuref.node_models.karpenter_aws import keys, labels, launch, node_class, resources
from skuref.node_models.karpenter_aws.configuration import AwsConfiguration, AwsSettings
from skuref.node_models.node_model import NodeModel


class KarpenterAws(NodeModel[AwsFacts, AwsConfiguration]):
    """Nodes that Karpenter launches for an EC2NodeClass."""

    name = "karpenter-1.14"
    cloud = AWS
    label_rules = keys.LABEL_RULES
    glossary = glossary.load(Path(__file__).with_name("glossary.yaml"))
    settings_type = AwsSettings
    api_groups = (keys.DOMAIN, "eks.amazonaws.com")
    node_class_kinds = ("EC2NodeClass", "AWSNodeTemplate")
    fixed_resources = frozenset({keys.EFA, keys.GAUDI, keys.NEURON, keys.NEURON_CORE, keys.POD_ENI})
    keys_by_fact = FrozenDict({"network_mbps": (keys.NETWORK_BANDWIDTH,)})
    has_published_page = True

    configure = node_class.configure
    launchability = staticmethod(launch.launch)
    placements = staticmethod(labels.placements)
    reservation_rules = staticmethod(resources.reservation_rules)
    for_windows = staticmethod(node_class.for_windows)

    def compute(self, facts: AwsFacts, config: AwsConfiguration) -> Computation:
        """The labels and resources of the instance type."""
        return Computation(labels.labels(facts, config), resources.breakdowns(facts, config))

    def with_published(self, facts: AwsFacts, published: View) -> AwsFacts:
        """The facts with the page's pod-eni and network-bandwidth."""
        (bandwidth,) = published.labels.get(keys.NETWORK_BANDWIDTH, ("0",))
        return replace(
            facts,
            pod_enis=published.allocatable.get(keys.POD_ENI, ZERO).value,
            network_mbps=int(bandwidth),
            assumed=tuple(fact for fact in facts.assumed if fact != "network_mbps"),
        )
