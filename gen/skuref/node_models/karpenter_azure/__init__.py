"""Karpenter on Azure, as Azure/karpenter-provider-azure has it: v1beta1 (1.14) and v1alpha2."""

from pathlib import Path

from skuref.clouds.azure import AZURE
from skuref.clouds.azure.facts import AzureFacts
from skuref.core.breakdown import Computation
from skuref.node_models import glossary
from skuref.node_models.karpenter_azure import keys, labels, launch, resources
from skuref.node_models.karpenter_azure.configuration import (
    AzureConfiguration,
    AzureSettings,
    configure,
)
from skuref.node_models.node_model import NodeModel


class KarpenterAzure(NodeModel[AzureFacts, AzureConfiguration]):
    """Nodes that Karpenter launches for an AKSNodeClass."""

    name = "karpenter-1.14"
    cloud = AZURE
    label_rules = keys.LABEL_RULES
    glossary = glossary.load(Path(__file__).with_name("glossary.yaml"))
    settings_type = AzureSettings
    api_groups = (keys.DOMAIN,)
    node_class_kinds = ("AKSNodeClass",)
    keys_by_fact = keys.KEYS_BY_FACT

    configure = configure
    launchability = staticmethod(launch.launch)
    placements = staticmethod(labels.placements)
    reservation_rules = staticmethod(resources.reservation_rules)

    def compute(self, facts: AzureFacts, config: AzureConfiguration) -> Computation:
        """The labels and resources of the size."""
        return Computation(labels.labels(facts, config), resources.breakdowns(facts, config))
