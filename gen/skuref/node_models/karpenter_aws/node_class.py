"""Reading an EC2NodeClass into a configuration."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from skuref.core import keys
from skuref.core.frozen import FrozenDict
from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.node_models.karpenter_aws.configuration import (
    FAMILIES,
    AmiFamily,
    AwsConfiguration,
    AwsSettings,
    Interface,
    Threshold,
)
from skuref.node_models.node_model import NodeModel
from skuref.node_models.settings import Settings
from skuref.node_models.shared.values import (
    Unevaluated,
    Unknown,
    Value,
    known,
    read_kubelet_value,
    read_value,
)


def configure(
    model: NodeModel[Any, Any], settings: Settings, node_class: Field | None, kubelet: Field | None
) -> AwsConfiguration:
    """`kubelet` is the block that older NodePools carry themselves."""
    default = AwsConfiguration(
        model=model,
        memory_overhead=settings.common.vm_memory_overhead_percent,
        reserved_enis=settings.of(AwsSettings).reserved_enis,
        description="AL2023 with default settings",
    )
    if node_class is None and not kubelet:
        return default
    node_class = node_class or Field(None, "")
    spec = node_class["spec"]
    kubelet = kubelet or spec["kubelet"]
    family = read_value(node_class, _family) or default.family
    values: dict[str, Any] = {
        "family": family,
        "max_pods": read_kubelet_value(kubelet["maxPods"], lambda at: at.integer() if at else None),
        "pods_per_core": read_value(kubelet["podsPerCore"], Field.integer),
        "kube_reserved": _reservations(kubelet["kubeReserved"]),
        "system_reserved": _reservations(kubelet["systemReserved"]),
        "memory_eviction": read_value(kubelet["evictionHard"]["memory.available"], _threshold),
        "storage_eviction": read_value(kubelet["evictionHard"]["nodefs.available"], _threshold),
        "disk": read_value(
            spec["blockDeviceMappings"], lambda at: _disk(at, known(family) or FAMILIES["AL2023"])
        ),
        "raid0": read_value(spec["instanceStorePolicy"], _raid0),
        "interfaces": read_value(spec["networkInterfaces"], _interfaces),
    }
    parts = [
        *values.values(),
        *values["kube_reserved"].values(),
        *values["system_reserved"].values(),
    ]
    if group := spec["placementGroupSelector"]:
        problem = f"{group.path}: the placement group's strategy is known only to EC2"
        parts.append(Unknown(problem, group.file, group.line))
    config = replace(
        default,
        **values,
        from_node_class=bool(node_class),
        nested_virtualization=spec["cpuOptions"]["nestedVirtualization"].prose() == "enabled",
        connection_tracking=bool(spec["connectionTracking"]),
        unevaluated=tuple(part for part in parts if isinstance(part, Unevaluated)),
    )
    return replace(config, description=_describe(config, node_class))


def for_windows(config: AwsConfiguration) -> AwsConfiguration:
    """The configuration itself if it is for Windows, and otherwise Windows2022's defaults."""
    if config.windows_build:
        return config
    return AwsConfiguration(
        model=config.model,
        memory_overhead=config.memory_overhead,
        family=FAMILIES["Windows2022"],
        description="Windows2022 with default settings",
    )


def _reservations(field: Field) -> Mapping[str, Value[Quantity]]:
    given = (name for name in (keys.CPU, keys.MEMORY, keys.STORAGE) if field[name])
    return FrozenDict({name: read_kubelet_value(field[name], Field.quantity) for name in given})


def _family(node_class: Field) -> AmiFamily | None:
    spec = node_class["spec"]
    if spec["amiFamily"]:
        return FAMILIES[spec["amiFamily"].choice(FAMILIES)]
    for term in spec["amiSelectorTerms"]:
        if alias := term["alias"]:
            # The version after @ is often a placeholder, and does not matter.
            name = Field(alias.prose().partition("@")[0], alias.file, alias.line, alias.path)
            return FAMILIES[name.choice(FAMILIES)]
    return FAMILIES["AL2"] if node_class["kind"].prose() == "AWSNodeTemplate" else None


def _threshold(field: Field) -> Threshold | None:
    if not field:
        return None
    if not field.text().endswith("%"):
        return Threshold(field.quantity())
    percent = Field(field.text().removesuffix("%"), field.file, field.line, field.path).number()
    if not 0 <= percent <= 100:
        raise field.error("must be between 0% and 100%")
    return Threshold(percent=percent % 100)  # 100% turns the threshold off


def _disk(field: Field, family: AmiFamily) -> Quantity | None:
    mappings = list(field)
    roots = [volume for volume in mappings if volume["rootVolume"].boolean()]
    if family.data_device is None:
        data = mappings[-1:]
    else:
        data = [volume for volume in mappings if volume["deviceName"].text() == family.data_device]
    sizes = (mapping["ebs"]["volumeSize"] for mapping in roots[:1] + data[:1])
    return next((size.quantity() for size in sizes if size), None)


def _raid0(field: Field) -> bool:
    return bool(field and field.choice(["RAID0"]))


def _interfaces(field: Field) -> tuple[Interface, ...] | None:
    if not field:
        return None
    return tuple(
        Interface(
            card=interface["networkCardIndex"].integer(),
            device=interface["deviceIndex"].integer(),
            efa_only=interface["interfaceType"].text() == "efa-only",
            secondary_addresses=max(
                interface["secondaryIPCount"].integer(),
                interface["secondaryIPPrefixCount"].integer(),
            ),
        )
        for interface in field
    )


def _describe(config: AwsConfiguration, node_class: Field) -> str:
    family, cores = known(config.family), known(config.pods_per_core)
    evictions = (config.memory_eviction, config.storage_eviction)
    parts = {
        family.name if family else "an unknown AMI family": True,
        f"maxPods {config.max_pods}": known(config.max_pods) is not None,
        f"podsPerCore {cores}": cores,
        "its own reservations": config.kube_reserved or config.system_reserved,
        "its own eviction thresholds": any(map(known, evictions)),
        f"a {config.disk} disk": known(config.disk),
        "RAID0": known(config.raid0),
        "its own network interfaces": known(config.interfaces),
    }
    owner = f"EC2NodeClass {node_class['metadata']['name'].prose()}" if node_class else "NodePool"
    return f"{owner.strip()} ({', '.join(part for part, applies in parts.items() if applies)})"
