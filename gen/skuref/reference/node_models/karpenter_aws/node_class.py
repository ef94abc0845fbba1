"""Reading an EC2NodeClass into a configuration."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.kubernetes.manifests import subnet_zones
from skuref.base.kubernetes.node_class_status import image_architectures
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.karpenter_aws import checks, keys
from skuref.reference.node_models.karpenter_aws.configuration import (
    FAMILIES,
    AmiFamily,
    AwsConfiguration,
    Interface,
)
from skuref.reference.node_models.karpenter_aws.rules import may_be_refused
from skuref.reference.node_models.karpenter_aws.volumes import counted_volume
from skuref.reference.node_models.node_model import Reservation
from skuref.reference.node_models.readers import NodeClasses
from skuref.reference.node_models.shared.kubelet import read_kubelet
from skuref.reference.node_models.shared.values import (
    Unevaluated,
    known,
    read_kubelet_value,
    read_value,
    unknown,
)


class Ec2NodeClasses(NodeClasses[AwsFacts, AwsConfiguration]):
    """EC2NodeClass, and the AWSNodeTemplate that came before it."""

    group = keys.DOMAIN
    kinds = ("EC2NodeClass", "AWSNodeTemplate")
    crds = Path(__file__).with_name("crds.yaml")
    spec_defaults: ClassVar = {
        "metadataOptions": {
            "httpEndpoint": "enabled",
            "httpProtocolIPv6": "disabled",
            "httpPutResponseHopLimit": "1",
            "httpTokens": "required",
        }
    }
    declared_fields = DeclaredFields(
        modelled="""
            amiFamily amiSelectorTerms subnetSelectorTerms securityGroupSelectorTerms role
            instanceProfile instanceStorePolicy kubelet.*Pods* kubelet.*Reserved kubelet.eviction*
            blockDeviceMappings.deviceName blockDeviceMappings.rootVolume
            blockDeviceMappings.ebs.volume* blockDeviceMappings.ebs.iops
            blockDeviceMappings.ebs.throughput
        """,
        harmless="""
            tags detailedMonitoring kubelet.cpuCFSQuota kubelet.imageGC* metadataOptions.httpTokens
            metadataOptions.httpProtocolIPv6 metadataOptions.httpPutResponseHopLimit
            blockDeviceMappings.ebs.encrypted blockDeviceMappings.ebs.deleteOnTermination
        """,
    )
    required_fields = (
        ("amiSelectorTerms",),
        ("subnetSelectorTerms",),
        ("securityGroupSelectorTerms",),
        ("role", "instanceProfile"),
    )
    fields_without_drift = ("ipPrefixCount",)

    check = staticmethod(checks.check_node_class)
    advice = staticmethod(checks.advice)

    def doubts(self, spec: Field) -> Iterator[tuple[Field, str]]:
        """Restricted tags, and volumes whose settings do not go together."""
        return may_be_refused(spec)

    def configure(
        self, usual: AwsConfiguration, node_class: Field | None, kubelet: Field | None
    ) -> AwsConfiguration:
        """A pool's own kubelet block outranks that of the class."""
        if node_class is None and not kubelet:
            return usual
        return _configure(usual, node_class or Field(None, ""), kubelet)


def _configure(
    default: AwsConfiguration, node_class: Field, kubelet: Field | None
) -> AwsConfiguration:
    model = default.model

    def spec(name: str) -> Field:
        field = node_class["spec"][name]
        return field.holding(None) if f"EC2NodeClass.spec.{name}" in model.release.lacks else field

    kubelet = kubelet or spec("kubelet")
    family = read_value(node_class, _family) or default.family
    assumed_family = known(family) or FAMILIES["AL2023"]
    values: dict[str, Any] = {
        "family": family,
        "max_pods": read_kubelet_value(kubelet["maxPods"], lambda at: at.integer() if at else None),
        "pods_per_core": read_value(kubelet["podsPerCore"], Field.integer),
        "disk": read_value(
            spec("blockDeviceMappings"), lambda at: counted_volume(at, assumed_family)
        ),
        "raid0": read_value(spec("instanceStorePolicy"), _raid0),
        "interfaces": read_value(spec("networkInterfaces"), _interfaces),
    }
    reservations = read_kubelet(kubelet, _counts_soft_eviction(model.release.lacks, assumed_family))
    unevaluated = [value for value in values.values() if isinstance(value, Unevaluated)]
    if group := spec("placementGroupSelector"):
        unevaluated.append(unknown(group, "the placement group's strategy is known only to EC2"))
    if (enclaves := spec("enclaveOptions")["enabled"]).flag() is not False:
        why = "the sources do not say which types have Nitro Enclaves"
        unevaluated.append(unknown(enclaves, why))
    config = replace(
        default,
        **values,
        kubelet=reservations,
        from_node_class=bool(node_class),
        zones=subnet_zones(node_class),
        reservations=_reservations(node_class)
        if spec("capacityReservationSelectorTerms").value
        else (),
        image_architectures=image_architectures(node_class),
        nested_virtualization=spec("cpuOptions")["nestedVirtualization"].prose() == "enabled",
        connection_tracking=bool(spec("connectionTracking")),
        unevaluated=(*unevaluated, *reservations.unevaluated),
    )
    return replace(config, description=_describe(config, node_class))


def _reservations(node_class: Field) -> tuple[Reservation, ...] | None:
    """Where the status does not say how many are free, one is taken to be."""
    listed = node_class["status"]["capacityReservations"]
    if not listed:
        return None
    return tuple(
        Reservation(
            entry["instanceType"].prose(),
            entry["availabilityZone"].prose(),
            entry["availableInstanceCount"].integer(1),
        )
        for entry in listed
    )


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
    disk = known(config.disk)
    evictions = (*config.kubelet.memory_eviction, *config.kubelet.storage_eviction)
    parts = {
        family.name if family else "an unknown AMI family": True,
        f"maxPods {config.max_pods}": known(config.max_pods) is not None,
        f"podsPerCore {cores}": cores,
        "its own reservations": config.kubelet.kube_reserved or config.kubelet.system_reserved,
        "its own eviction thresholds": any(map(known, evictions)),
        f"a {disk and disk.size} disk": disk,
        "RAID0": known(config.raid0),
        "its own network interfaces": known(config.interfaces),
    }
    owner = f"EC2NodeClass {node_class['metadata']['name'].prose()}" if node_class else "NodePool"
    return f"{owner.strip()} ({', '.join(part for part, applies in parts.items() if applies)})"
