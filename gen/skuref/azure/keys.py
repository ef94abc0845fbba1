"""The label keys of Karpenter's Azure provider."""

import re

from skuref import keys
from skuref.cloud import Vocabulary

DOMAIN = "karpenter.azure.com"
SKU = f"{DOMAIN}/sku-"
AKS = "kubernetes.azure.com/"
PLACEMENT_SCOPE = f"{DOMAIN}/placement-scope"
ULTRA_SSD = f"{SKU}storage-ultra-ssd"
PRIORITY_KEYS = (f"{AKS}priority", f"{AKS}scalesetpriority")
REGIONAL_ZONE = "0"

VOCABULARY = Vocabulary(
    domains=(DOMAIN, AKS.rstrip("/")),
    type_name=re.compile(r"(standard|basic|harvest)_"),
    node_class_kinds=("AKSNodeClass",),
    node_class_key=f"{DOMAIN}/aksnodeclass",
    also_allowed=frozenset(
        AKS + name
        for name in ("cluster", "ebpf-dataplane", "ebpf-host-routing", "hostedvm", "network-policy")
    ),
    removed={
        f"{SKU}encryptionathost-capable": (
            "Set security.encryptionAtHost on the AKSNodeClass. For a controller from before May "
            "2025, pass --set azure.api=v1alpha2."
        ),
    },
    internal=frozenset({f"{SKU}hyperv-generation"}),
    api_groups=(DOMAIN,),
    aliases={"topology.disk.csi.azure.com/zone": keys.ZONE},
    grouping=(f"{SKU}family", f"{SKU}series"),
    placement=frozenset(
        {keys.REGION, keys.ZONE, keys.CAPACITY_TYPE, PLACEMENT_SCOPE, ULTRA_SSD, *PRIORITY_KEYS}
    ),
    always={
        keys.CAPACITY_TYPE: ("on-demand",),
        keys.ZONE: (REGIONAL_ZONE,),
        PLACEMENT_SCOPE: ("regional",),
        ULTRA_SSD: ("false",),
    },
    provisioner_defaults={},
    fixed_resources=frozenset(),
    live={},
)

FEEDS = {
    "vcpus": (f"{SKU}cpu", f"{AKS}sku-cpu", keys.CPU),
    "memory_gib": (f"{SKU}memory", f"{AKS}sku-memory", keys.MEMORY),
    "architecture": (keys.ARCH,),
    "gpus": (f"{SKU}gpu-count", *keys.GPUS),
    "premium_storage": (f"{SKU}storage-premium-capable",),
}
