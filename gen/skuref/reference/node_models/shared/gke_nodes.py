"""What all nodes of a GKE cluster have in common, whether GKE or Karpenter makes them."""

import math
from pathlib import Path

from skuref.base.core import keys
from skuref.base.core.breakdown import DeclaredLabels, Deduction
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.quantity import GIB, Quantity
from skuref.reference.clouds.gcp import names
from skuref.reference.clouds.gcp.facts import RETIRED_STATES, GcpFacts
from skuref.reference.node_models import glossary
from skuref.reference.node_models.shared.kubelet import Bands

DOMAIN = "cloud.google.com/"
ACCELERATOR = f"{DOMAIN}gke-accelerator"
CPU_SCALING_LEVEL = f"{DOMAIN}gke-cpu-scaling-level"
TPU = "google.com/tpu"
ALIASES = FrozenDict({"topology.gke.io/zone": keys.ZONE})
GLOSSARY = glossary.load(Path(__file__).with_name("gke_glossary.yaml"))
DEFAULT_PODS = 110
DEFAULT_BOOT_DISK_GIB = 100
SHARED_E2 = ("e2-micro", "e2-small", "e2-medium")
SHARED_E2_MILLICORES = 1060
CPU_BANDS: Bands = ((1000, 0.06), (2000, 0.01), (4000, 0.005), (math.inf, 0.0025))
CPU_BANDS_IN_WORDS = "6% of the first core, 1% of the second, 0.5% up to 4, 0.25% of the rest"
LEAST_RESERVED_MIB = 255
READINESS_KEYS = frozenset(
    {
        f"{DOMAIN}gke-netd-ready",
        "addon.gke.io/node-local-dns-ds-ready",
        "iam.gke.io/gke-metadata-server-enabled",
        "node.kubernetes.io/masq-agent-ds-ready",
        "projectcalico.org/ds-ready",
    }
)
"""GKE's own DaemonSets select on these."""
DISK_TYPE = "disk-type.gke.io/"
DISK_TYPE_KEYS = frozenset(
    [DISK_TYPE + f"pd-{name}" for name in ("standard", "balanced", "ssd", "extreme")]
    + [
        DISK_TYPE + f"hyperdisk-{name}"
        for name in ("balanced", "balanced-high-availability", "extreme", "ml", "throughput")
    ]
)
DISK_TYPES = ("pd-standard", "pd-balanced", "pd-ssd", "hyperdisk-balanced")
_IRREGULAR_DISKS = {
    **dict.fromkeys(("a2", "m1", "m2", "m3", "n2"), DISK_TYPES),
    **dict.fromkeys(("c4a", "n4"), DISK_TYPES[1:]),
    "h3": ("pd-balanced", "hyperdisk-balanced"),
    **dict.fromkeys(("f1", "g1", "c4n", "m4n"), ()),
}
"""Where Karpenter's table departs from the rule for the family's generation."""


def disk_types_of(family: str) -> tuple[str, ...]:
    """The third generation adds Hyperdisk and drops pd-standard, and the fourth has no other."""
    generation = names.generation_of(family)
    usual = DISK_TYPES[:3] if generation < 3 else DISK_TYPES[1 if generation == 3 else 3 :]
    return _IRREGULAR_DISKS.get(family, usual)


def standard_labels(facts: GcpFacts, system: str = "linux") -> DeclaredLabels:
    """The labels that every cloud has."""
    labels: DeclaredLabels = {
        keys.INSTANCE_TYPE: (facts.name,),
        keys.ARCH: (facts.architecture,),
        keys.OS: (system,),
        keys.REGION: None,
        keys.ZONE: None,
    }
    if facts.offerings is not None:
        labels[keys.REGION] = tuple(offering.region for offering in facts.offerings)
        labels[keys.ZONE] = tuple(zone for offering in facts.offerings for zone in offering.zones)
    return labels


def why_retired(facts: GcpFacts) -> tuple[str, ...]:
    """A reason, if no zone launches the type any more."""
    is_retired = facts.state in RETIRED_STATES
    return (f"Compute Engine lists it as {facts.state.lower()}.",) if is_retired else ()


def reserved_of_ssds(number: int) -> Deduction:
    """The kubelet's reservation where pods' storage is on local SSDs."""
    gib = {1: 50, 2: 75}.get(number, 100)
    how = "50 GiB with one local SSD, 75 with two, 100 with more"
    return Deduction("kube_reserved", "kube-reserved", Quantity.of_bytes(gib * GIB), how)
