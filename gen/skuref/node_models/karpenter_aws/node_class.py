"""Reading an EC2NodeClass into a configuration."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.kubernetes.nodes import Node
from skuref.node_models.karpenter_aws.configuration import (
    FAMILIES,
    AmiFamily,
    AwsConfiguration,
    AwsSettings,
    Interface,
)
from skuref.node_models.node_model import NodeModel
from skuref.node_models.settings import Settings
from skuref.node_models.shared.kubelet import read_kubelet
from skuref.node_models.shared.values import (
    Unevaluated,
    Unknown,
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

    def spec(name: str) -> Field:
        field = node_class["spec"][name]
        return field.holding(None) if f"EC2NodeClass.spec.{name}" in model.lacks else field

    kubelet = kubelet or spec("kubelet")
    family = read_value(node_class, _family) or default.family
    assumed_family = known(family) or FAMILIES["AL2023"]
    values: dict[str, Any] = {
        "family": family,
        "max_pods": read_kubelet_value(kubelet["maxPods"], lambda at: at.integer() if at else None),
        "pods_per_core": read_value(kubelet["podsPerCore"], Field.integer),
        "disk": read_value(spec("blockDeviceMappings"), lambda at: _disk(at, assumed_family)),
        "raid0": read_value(spec("instanceStorePolicy"), _raid0),
        "interfaces": read_value(spec("networkInterfaces"), _interfaces),
    }
    reservations = read_kubelet(kubelet, _counts_soft_eviction(model.lacks, assumed_family))
    unevaluated = [value for value in values.values() if isinstance(value, Unevaluated)]
    if group := spec("placementGroupSelector"):
        problem = f"{group.path}: the placement group's strategy is known only to EC2"
        unevaluated.append(Unknown(problem, group.file, group.line))
    config = replace(
        default,
        **values,
        kubelet=reservations,
        from_node_class=bool(node_class),
        nested_virtualization=spec("cpuOptions")["nestedVirtualization"].prose() == "enabled",
        connection_tracking=bool(spec("connectionTracking")),
        unevaluated=(*unevaluated, *reservations.unevaluated),
    )
    return replace(config, description=_describe(config, node_class))


def _counts_soft_eviction(lacks: Mapping[str, str], family: AmiFamily) -> bool:
    ignored = family.name == "Bottlerocket" and "bottlerocket-soft-eviction" in lacks
    return "hard-eviction-only" in lacks and not ignored


def _family(node_class: Field) -> AmiFamily | None:
    spec = node_class["spec"]
    if spec["amiFamily"]:
        return FAMILIES[spec["amiFamily"].choice(FAMILIES)]
    for term in spec["amiSelectorTerms"]:
        if alias := term["alias"]:
            # The version after @ is often a placeholder, and does not matter.
            name = alias.holding(alias.prose().partition("@")[0])
            return FAMILIES[name.choice(FAMILIES)]
    return FAMILIES["AL2"] if node_class["kind"].prose() == "AWSNodeTemplate" else None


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
    evictions = (*config.kubelet.memory_eviction, *config.kubelet.storage_eviction)
    parts = {
        family.name if family else "an unknown AMI family": True,
        f"maxPods {config.max_pods}": known(config.max_pods) is not None,
        f"podsPerCore {cores}": cores,
        "its own reservations": config.kubelet.kube_reserved or config.kubelet.system_reserved,
        "its own eviction thresholds": any(map(known, evictions)),
        f"a {config.disk} disk": known(config.disk),
        "RAID0": known(config.raid0),
        "its own network interfaces": known(config.interfaces),
    }
    owner = f"EC2NodeClass {node_class['metadata']['name'].prose()}" if node_class else "NodePool"
    return f"{owner.strip()} ({', '.join(part for part, applies in parts.items() if applies)})"


def configure_for_node(usual: AwsConfiguration, node: Node) -> AwsConfiguration:
    """The usual configuration, or the defaults of the node's AMI family if that is another."""
    if node.windows and not usual.windows_build:
        name = "Windows2022"
    elif "bottlerocket" in node.os_image.lower() and not usual.from_node_class:
        name = "Bottlerocket"
    else:
        return usual
    return AwsConfiguration(
        model=usual.model,
        memory_overhead=usual.memory_overhead,
        reserved_enis=usual.reserved_enis,
        family=FAMILIES[name],
        description=f"{name} with default settings",
    )
