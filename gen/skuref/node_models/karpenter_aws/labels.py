"""The labels that Karpenter gives an EC2 instance type."""

import re
import sys
from collections.abc import Iterator, Sequence

from skuref.clouds.aws.facts import AwsFacts
from skuref.core.breakdown import DeclaredLabels, label
from skuref.core.instance_type import Offering
from skuref.core.keys import ARCH, CAPACITY_TYPE, INSTANCE_TYPE, OS, REGION, WINDOWS_BUILD, ZONE
from skuref.node_models.karpenter_aws.configuration import AwsConfiguration
from skuref.node_models.karpenter_aws.keys import INSTANCE, RESERVATION_KEYS, ZONE_ID
from skuref.node_models.shared.values import Unevaluated

_ARCHITECTURES = {"x86_64": "amd64", "arm64": "arm64"}
_CATEGORY_AND_GENERATION = re.compile(r"([a-z]+)(?:-[0-9]+tb)?([0-9]+).*\.")


def architecture(facts: AwsFacts) -> str | None:
    """The first of the type's architectures that Kubernetes runs on."""
    return next((_ARCHITECTURES[a] for a in facts.architectures if a in _ARCHITECTURES), None)


def labels(facts: AwsFacts, config: AwsConfiguration) -> DeclaredLabels:
    """Every label key that the type declares."""
    arch = architecture(facts)
    return {
        INSTANCE_TYPE: (facts.name,),
        ARCH: (arch,) if arch else (),
        **_operating_system(arch, config),
        **{sys.intern(INSTANCE + key): values for key, values in _instance_labels(facts).items()},
        **_places(facts.offerings),
        CAPACITY_TYPE: _capacity_types(facts),
        **dict.fromkeys(RESERVATION_KEYS, ()),
    }


def placements(facts: AwsFacts, config: AwsConfiguration) -> Iterator[DeclaredLabels]:
    """The labels of each zone that offers the type."""
    for offering in facts.offerings or ():
        for index, zone in enumerate(offering.zones):
            yield {
                REGION: (offering.region,),
                ZONE_ID: (zone,),
                ZONE: (offering.zone_names[index],) if offering.zone_names else None,
            }


def _instance_labels(facts: AwsFacts) -> DeclaredLabels:
    parts = facts.name.split(".")
    scheme = _CATEGORY_AND_GENERATION.match(facts.name)
    one_gpu_kind = bool(facts.gpu_name or facts.gpus) and not facts.other_gpus
    accelerated = bool(facts.accelerator_name)
    return {
        "family": (parts[0],) if len(parts) == 2 else (),
        "size": (parts[1],) if len(parts) == 2 else (),
        "category": (scheme[1],) if scheme else (),
        "generation": (scheme[2],) if scheme else (),
        "capability-flex": label("-flex" in parts[0]),
        "cpu": label(facts.vcpus),
        "cpu-manufacturer": _kebab(facts.cpu_manufacturer),
        "cpu-sustained-clock-speed-mhz": label(facts.clock_mhz),
        "memory": label(facts.memory_mib),
        "hypervisor": (facts.hypervisor,),
        "tenancy": ("dedicated", "default"),
        "encryption-in-transit-supported": label(facts.encryption_in_transit),
        "ebs-bandwidth": label(facts.ebs_mbps) if facts.ebs_mbps else (),
        "network-bandwidth": label(facts.network_mbps) if facts.network_mbps else (),
        "local-nvme": label(facts.local_disk_gb) if facts.nvme else (),
        "gpu-name": _kebab(facts.gpu_name) if one_gpu_kind else (),
        "gpu-manufacturer": _kebab(facts.gpu_manufacturer) if one_gpu_kind else (),
        "gpu-count": label(facts.gpus) if one_gpu_kind else (),
        "gpu-memory": label(facts.gpu_memory_mib) if one_gpu_kind else (),
        "accelerator-name": _kebab(facts.accelerator_name) if accelerated else (),
        "accelerator-manufacturer": _kebab(facts.accelerator_manufacturer) if accelerated else (),
        "accelerator-count": label(facts.accelerators) if accelerated else (),
    }


def _kebab(text: str) -> tuple[str]:
    return (text.lower().replace(" ", "-"),)


def _operating_system(arch: str | None, config: AwsConfiguration) -> DeclaredLabels:
    if isinstance(config.family, Unevaluated):
        return {OS: None, WINDOWS_BUILD: None}
    if build := config.family.windows_build:
        return {OS: ("windows",) if arch == "amd64" else (), WINDOWS_BUILD: (build,)}
    return {OS: ("linux",), WINDOWS_BUILD: ()}


def _capacity_types(facts: AwsFacts) -> tuple[str, ...] | None:
    if facts.usage_classes is None:
        return None
    return tuple(kind for kind in ("on-demand", "spot") if kind in facts.usage_classes)


def _places(offerings: Sequence[Offering] | None) -> DeclaredLabels:
    if offerings is None:
        return {REGION: None, ZONE: None, ZONE_ID: None}
    named = all(offering.zone_names is not None for offering in offerings)
    return {
        REGION: tuple([offering.region for offering in offerings]),
        ZONE_ID: tuple(sorted([zone for offering in offerings for zone in offering.zones])),
        ZONE: tuple(sorted(n for o in offerings for n in o.zone_names or ())) if named else None,
    }
