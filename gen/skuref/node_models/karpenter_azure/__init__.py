"""Karpenter on Azure, as Azure/karpenter-provider-azure has it: v1beta1 (1.14) and v1alpha2."""

from pathlib import Path

from skuref.clouds.azure import AZURE
from skuref.clouds.azure.facts import AzureFacts
from skuref.core.breakdown import Computation
from skuref.core.frozen import FrozenDict
from skuref.core.keys import NODE_POOL, OS, STORAGE
from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.kubernetes.nodes import Node
from skuref.node_models import glossary
from skuref.node_models.karpenter_azure import keys, labels, launch, resources
from skuref.node_models.karpenter_azure.configuration import AzureConfiguration, configure
from skuref.node_models.node_model import Advice, NodeModel, Scheduler
from skuref.node_models.shared import aks_nodes
from skuref.node_models.shared.aks_nodes import AzureSettings


class KarpenterAzure(NodeModel[AzureFacts, AzureConfiguration]):
    """Nodes that Karpenter launches for an AKSNodeClass."""

    name = "karpenter-1.14"
    title = "Karpenter 1.14"
    maker = "Karpenter"
    other_names = ("karpenter",)
    scheduler = Scheduler(provisions=True, predicts_capacity=True, overlays=True)
    cloud = AZURE
    label_rules = keys.LABEL_RULES
    glossary = FrozenDict(
        {**glossary.load(Path(__file__).with_name("glossary.yaml")), **aks_nodes.GLOSSARY}
    )
    settings_type = AzureSettings
    controller_options = FrozenDict(VM_MEMORY_OVERHEAD_PERCENT="vm-memory-overhead-percent")
    crds = Path(__file__).with_name("crds.yaml")
    api_groups = (keys.DOMAIN,)
    node_class_kinds = ("AKSNodeClass",)
    keys_by_fact = keys.KEYS_BY_FACT

    configure = configure
    breakdowns = staticmethod(resources.breakdowns)
    launchability = staticmethod(launch.launch)
    placements = staticmethod(labels.placements)
    reservation_rules = staticmethod(resources.reservation_rules)

    def compute(self, facts: AzureFacts, config: AzureConfiguration) -> Computation:
        """The labels and resources of the size."""
        return Computation(labels.labels(facts, config), resources.breakdowns(facts, config))

    def made(self, node: Node) -> bool:
        """Whether the node names a NodePool."""
        return NODE_POOL in node.labels

    def advice(
        self, lacking: str, amount: Quantity, at: Field, config: AzureConfiguration
    ) -> Advice | None:
        """Larger sizes help neither a small OS disk nor a pod that needs Windows."""
        if lacking == STORAGE:
            return Advice("Larger sizes do not help: the NodeClass's osDiskSizeGB sets it.")
        return Advice("Karpenter on Azure makes only Linux nodes.") if lacking == OS else None
