"""The labels that Karpenter gives a machine type."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from skuref.base.core import keys
from skuref.base.core.breakdown import DeclaredLabels, label
from skuref.base.core.frozen import FrozenDict
from skuref.reference.clouds.gcp.facts import GcpFacts
from skuref.reference.node_models import glossary
from skuref.reference.node_models.karpenter_gcp import local_ssds
from skuref.reference.node_models.label_rules import LabelRules
from skuref.reference.node_models.release import Release
from skuref.reference.node_models.shared import gke_nodes

T = TypeVar("T")

DOMAIN = "karpenter.k8s.gcp"
INSTANCE = f"{DOMAIN}/instance-"
ZONE_ID = "topology.k8s.gcp/zone-id"
SSD_COUNT = f"{INSTANCE}local-ssd-count"
_CATEGORY = f"{INSTANCE}category"

_GLOSSARY = FrozenDict(
    {**glossary.load(Path(__file__).with_name("glossary.yaml")), **gke_nodes.GLOSSARY}
)
_NEVER_SET = ("cpu-model", "gpu-manufacturer", "gpu-memory")
_GENERAL_SHAPES = ("highcpu", "highmem", "standard")


def label_rules(release: Release) -> LabelRules:
    """The rules of one release."""
    has_category = _CATEGORY not in release.dropped
    removed = {
        key: f"Select by {INSTANCE}family. For a release before {since}, pass --model "
        f"karpenter-{release.known[release.known.index(since) - 1]}."
        for key, since in release.dropped.items()
        if key in _GLOSSARY
    }
    return LabelRules(
        glossary=FrozenDict(_in_release(_GLOSSARY, release)),
        removed=removed,
        chosen_count="" if SSD_COUNT in release.lacks else SSD_COUNT,
        grouping=(_CATEGORY if has_category else f"{INSTANCE}shape", f"{INSTANCE}family"),
        name_start="instance-",
        domains=(DOMAIN,),
        restricted_domains=(DOMAIN, "karpenter.sh"),
        also_allowed=frozenset({f"{DOMAIN}/gcenodeclass"}),
        also_well_known=gke_nodes.READINESS_KEYS | {gke_nodes.CPU_SCALING_LEVEL},
        per_node=gke_nodes.DISK_TYPE_KEYS.difference(_GLOSSARY),
        aliases={**gke_nodes.ALIASES, ZONE_ID: keys.ZONE},
        placement=frozenset({keys.REGION, keys.ZONE, keys.CAPACITY_TYPE, ZONE_ID}),
        general_categories=("c", "e", "n", "t") if has_category else _GENERAL_SHAPES,
        known_values={keys.CAPACITY_TYPE: (keys.ON_DEMAND, keys.SPOT)},
    )


def _in_release(by_key: Mapping[str, T], release: Release) -> dict[str, T]:
    absent = release.lacks.keys() | release.dropped.keys()
    return {key: value for key, value in by_key.items() if key not in absent}


def labels(facts: GcpFacts, release: Release) -> DeclaredLabels:
    """Every label key that the type declares."""
    counts = local_ssds.counts(facts)
    family, _, rest = facts.name.partition("-")
    standard = gke_nodes.standard_labels(facts)
    accelerator = (facts.accelerator,) if facts.karpenter_gpus else ()
    declared = standard | {
        keys.CAPACITY_TYPE: (keys.ON_DEMAND, keys.SPOT),
        keys.WINDOWS_BUILD: (),
        ZONE_ID: standard[keys.ZONE],
        _CATEGORY: (re.sub(r"[0-9].*", "", family),),
        f"{INSTANCE}family": (family,),
        f"{INSTANCE}shape": (rest.partition("-")[0],),
        f"{INSTANCE}generation": (family[1] if len(family) == 3 else family[-1:],),
        f"{INSTANCE}size": (facts.karpenter_size,),
        f"{INSTANCE}cpu": label(facts.vcpus),
        f"{INSTANCE}memory": label(facts.memory_mib),
        f"{INSTANCE}gpu-name": accelerator,
        f"{INSTANCE}gpu-count": label(facts.karpenter_gpus) if accelerator else (),
        SSD_COUNT: None if counts is None else tuple(map(str, counts)),
        gke_nodes.ACCELERATOR: accelerator,
        **{INSTANCE + name: () for name in _NEVER_SET},
        **_disk_types(facts),
    }
    return _in_release(declared, release)


def _disk_types(facts: GcpFacts) -> DeclaredLabels:
    taken = gke_nodes.disk_types_of(facts.family)
    return {
        gke_nodes.DISK_TYPE + name: None if facts.tpus else ("true",) if name in taken else ()
        for name in gke_nodes.DISK_TYPES
    }
