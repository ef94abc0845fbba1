"""The label keys and resource names of Karpenter's AWS provider."""

from skuref.core import keys
from skuref.node_models.node_model import LabelRules

DOMAIN = "karpenter.k8s.aws"
INSTANCE = f"{DOMAIN}/instance-"
NETWORK_BANDWIDTH = f"{INSTANCE}network-bandwidth"
ZONE_ID = "topology.k8s.aws/zone-id"
RESERVATION_KEYS = tuple(
    f"{DOMAIN}/capacity-reservation-{part}" for part in ("id", "type", "interruptible")
)

EFA = "vpc.amazonaws.com/efa"
GAUDI = "habana.ai/gaudi"
NEURON = "aws.amazon.com/neuron"
NEURON_CORE = "aws.amazon.com/neuroncore"
POD_ENI = "vpc.amazonaws.com/pod-eni"
PRIVATE_IPV4 = "vpc.amazonaws.com/PrivateIPv4Address"

LABEL_RULES = LabelRules(
    name_start="instance-",
    domains=(DOMAIN,),
    also_allowed=frozenset(
        f"{DOMAIN}/{name}"
        for name in ("placement-group-id", "placement-group-partition", "nitro-sandbox")
    ),
    removed={f"{INSTANCE}pods": "List the types by name: see `skuref list --where 'pods>16'`."},
    internal=frozenset(),
    aliases={
        "topology.ebs.csi.aws.com/zone": keys.ZONE,
        "eks.amazonaws.com/instance-*": f"{INSTANCE}*",
    },
    grouping=(f"{INSTANCE}category", f"{INSTANCE}family"),
    placement=frozenset({keys.REGION, keys.ZONE, ZONE_ID, keys.CAPACITY_TYPE}),
    zone_id=ZONE_ID,
    always={keys.CAPACITY_TYPE: ("on-demand",)},
    provisioner_defaults={
        keys.ARCH: ("amd64",),
        keys.OS: ("linux",),
        keys.CAPACITY_TYPE: ("on-demand",),
    },
    live={keys.CAPACITY_TYPE: ("reserved",), **dict.fromkeys(RESERVATION_KEYS, ())},
)
