"""The node model of Karpenter on Azure."""

from pathlib import Path
from typing import ClassVar

from skuref.base.core.breakdown import Computation
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.keys import OS, STORAGE
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.reference.clouds.azure import AZURE
from skuref.reference.clouds.azure.facts import AzureFacts
from skuref.reference.node_models.karpenter_azure import (
    configuration,
    keys,
    labels,
    launch,
    os_disk,
    resources,
)
from skuref.reference.node_models.karpenter_azure.configuration import AzureConfiguration
from skuref.reference.node_models.node_model import NodeModel
from skuref.reference.node_models.readers import Advice, KarpenterNodes, NodeClasses
from skuref.reference.node_models.release import Release
from skuref.reference.node_models.scheduler import Provisioner
from skuref.reference.node_models.settings import ModelSettings, Settings
from skuref.reference.node_models.shared.aks_nodes import AzureSettings


class AksNodeClasses(NodeClasses[AzureFacts, AzureConfiguration]):
    """AKSNodeClass."""

    group = keys.DOMAIN
    kinds = ("AKSNodeClass",)
    crds = Path(__file__).with_name("crds.yaml")
    spec_defaults: ClassVar = {"osDiskSizeGB": "128"}
    fields_without_drift = ("tags",)
    declared_fields = DeclaredFields(
        modelled="imageFamily maxPods osDiskSizeGB vnetSubnetID",
        harmless="tags kubelet.cpuCFSQuota* kubelet.imageGC* kubelet.containerLog*",
    )

    configure = staticmethod(configuration.with_node_class)
    check = staticmethod(os_disk.check)

    def advice(
        self, lacking: str, at: Field, config: AzureConfiguration, facts: AzureFacts | None
    ) -> Advice | None:
        """Larger sizes help neither a small OS disk nor a pod that needs Windows."""
        if lacking == STORAGE:
            return Advice("Larger sizes do not help. Raise the NodeClass's osDiskSizeGB.")
        return Advice("Karpenter on Azure makes only Linux nodes.") if lacking == OS else None


class KarpenterAzureNodes(KarpenterNodes[AzureFacts, AzureConfiguration]):
    """Nodes that name a NodePool."""

    reservation_rules = staticmethod(resources.reservation_rules)


class KarpenterAzure(NodeModel[AzureFacts, AzureConfiguration]):
    """Nodes that Karpenter launches for an AKSNodeClass."""

    name = "karpenter-1.14"
    title = "Karpenter 1.14"
    maker = "Karpenter"
    cloud = AZURE
    label_rules = keys.LABEL_RULES
    settings = ModelSettings(AzureSettings)
    release = Release(aliases=("karpenter",), name_pattern="karpenter-{}")
    scheduler = Provisioner(
        predicts_capacity=True,
        overlays=True,
        controller_options=FrozenDict(VM_MEMORY_OVERHEAD_PERCENT="vm-memory-overhead-percent"),
    )
    node_classes = AksNodeClasses()
    real_nodes = KarpenterAzureNodes()

    breakdowns = staticmethod(resources.breakdowns)
    launchability = staticmethod(launch.launch)
    placements = staticmethod(labels.placements)

    def configure(self, settings: Settings) -> AzureConfiguration:
        """Ubuntu, with nothing set in a NodeClass."""
        return configuration.without_node_class(self, settings)

    def compute(self, facts: AzureFacts, config: AzureConfiguration) -> Computation:
        """The labels and resources of the size."""
        return Computation(labels.labels(facts, config), resources.breakdowns(facts, config))
