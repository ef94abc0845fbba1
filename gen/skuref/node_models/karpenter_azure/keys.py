"""The label keys of Karpenter's Azure provider."""

from skuref.core import keys
from skuref.core.instance_type import Labels
from skuref.node_models.node_model import LabelRules

DOMAIN = "karpenter.azure.com"
SKU = f"{DOMAIN}/sku-"
AKS = "kubernetes.azure.com/"
PLACEMENT_SCOPE = f"{DOMAIN}/placement-scope"
ULTRA_SSD = f"{SKU}storage-ultra-ssd"
PRIORITY_KEYS = (f"{AKS}priority", f"{AKS}scalesetpriority")
REGIONAL_ZONE = "0"

LABEL_RULES = LabelRules(
    name_start="sku-",
    type_name_keys=(f"{SKU}name",),
    domains=(DOMAIN, AKS.rstrip("/")),
    also_allowed=frozenset(
        AKS + name
        for name in ("cluster", "ebpf-dataplane", "ebpf-host-routing", "hostedvm", "network-policy")
    ),
    removed={
        f"{SKU}encryptionathost-capable": (
            "Set security.encryptionAtHost on the AKSNodeClass. For a controller from before May "
            "2025, pass --set azure.api=v1alpha2."
        )
    },
    internal=frozenset({f"{SKU}hyperv-generation"}),
    aliases={"topology.disk.csi.azure.com/zone": keys.ZONE},
    grouping=(f"{SKU}family", f"{SKU}series"),
    placement=frozenset(
        {keys.REGION, keys.ZONE, keys.CAPACITY_TYPE, PLACEMENT_SCOPE, ULTRA_SSD, *PRIORITY_KEYS}
    ),
    from_node_class=frozenset({f"{AKS}os-sku"}),
    always={
        keys.CAPACITY_TYPE: ("on-demand",),
        keys.ZONE: (REGIONAL_ZONE,),
        PLACEMENT_SCOPE: ("regional",),
        ULTRA_SSD: ("false",),
    },
    provisioner_defaults={},
    live={},
)

KEYS_BY_FACT: Labels = {
    "vcpus": (f"{SKU}cpu", f"{AKS}sku-cpu", keys.CPU),
    "memory_gib": (f"{SKU}memory", f"{AKS}sku-memory", keys.MEMORY),
    "architecture": (keys.ARCH,),
    "gpus": (f"{SKU}gpu-count", *keys.GPUS),
    "premium_storage": (f"{SKU}storage-premium-capable",),
}
