"""Which volume of an EC2NodeClass Karpenter counts as the pods' storage, and slips in naming it."""

import math
from collections.abc import Iterator

from skuref.base.core.quantity import GIB, Quantity
from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.documents.yaml_tree import Unquoted
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.karpenter_aws.configuration import (
    FAMILIES,
    AmiFamily,
    AwsConfiguration,
    MappedVolume,
)
from skuref.reference.node_models.readers import Advice
from skuref.reference.node_models.shared.values import Unevaluated, known

_BOTTLEROCKET_OS_DEVICE = "/dev/xvda"
# https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/device_naming.html
_ROOT_DEVICES = ("/dev/xvda", "/dev/sda1")
# The smallest snapshot among an alias's images, which may be below the volume's default size.
# https://github.com/awslabs/amazon-eks-ami/pull/1581 and /pull/163
# https://github.com/bottlerocket-os/bottlerocket/pull/1118
_ROOT_SNAPSHOT_GIB = {"al2023": 20, "al2": 4, "bottlerocket": 2}


def counted_volume(field: Field, family: AmiFamily) -> MappedVolume | None:
    """The mapping marked rootVolume, or else that of the family's device, if it has a size."""
    mappings = list(field)
    roots = [volume for volume in mappings if volume["rootVolume"].boolean()]
    if family.data_device is None:
        data = mappings[-1:]
    else:
        data = [volume for volume in mappings if volume["deviceName"].text() == family.data_device]
    for mapping in roots[:1] + data[:1]:
        if size := mapping["ebs"]["volumeSize"]:
            return MappedVolume(mapping["deviceName"].prose(), size.quantity())
    return None


def wrong_volume(spec: Field, config: AwsConfiguration) -> Finding | None:
    """A finding if the size that is meant for pods is not the one that Karpenter counts."""
    family = known(config.family)
    if family is None or isinstance(config.disk, Unevaluated) or config.raid0:
        return None
    if family is FAMILIES["Bottlerocket"]:
        return _bottlerockets_own_volume(spec, family, config.disk)
    if config.disk is None and family.data_device:
        return _root_of_another_name(spec, family)
    return None


def root_below_snapshot(spec: Field) -> Iterator[Finding]:
    """An error if the root volume is smaller than the snapshot of the image that an alias names."""
    root = _sized_mappings(spec).get("/dev/xvda")
    if root is None or root["ebs"]["snapshotID"]:
        return
    size = root["ebs"]["volumeSize"]
    gib = math.ceil(size.quantity().per(GIB))  # As Karpenter rounds it for EC2.
    for term in spec["amiSelectorTerms"].listed():
        alias = term["alias"].prose().partition("@")[0]
        if gib < (least := _ROOT_SNAPSHOT_GIB.get(alias, 0)):
            message = (
                f"The root volume has {gib} GiB, and the snapshot of each {alias} image has at "
                f"least {least} GiB, so EC2 refuses every launch."
            )
            fix = Fix(f"Set volumeSize to {least}Gi or more.", (Edit("set", size, f"{least}Gi"),))
            yield codes.WRONG_VOLUME.at(size, message, fix, level="error")


def storage_advice(spec: Field, config: AwsConfiguration, facts: AwsFacts | None) -> Advice | None:
    """Which volume leaves a pod short of storage, unless larger local disks would help."""
    family, volume = known(config.family), known(config.disk)
    if family is None or (config.raid0 and (facts is None or facts.local_disk_gb)):
        return None
    if wrong := wrong_volume(spec, config):
        return Advice(wrong.message)
    device = volume.device if volume else family.data_device
    sets = f"the NodeClass sets the size of {device}" if device else "the NodeClass sets the size"
    if config.disk is None:
        sets = (
            f"Karpenter counts its default of {family.default_disk} until the NodeClass gives "
            f"{device or 'its last mapping'} a volumeSize"
        )
    if config.raid0:
        return Advice(f"That type has no local disk for RAID0, so {sets}.")
    text = f"Larger types do not help: {sets}."
    if others := [name for name in _sized_mappings(spec) if name != device]:
        text += (
            f" Karpenter does not count {some(others)}. It counts another volume only if that has "
            "rootVolume: true. Set that only on the volume that holds the kubelet's folder."
        )
    return Advice(text)


def _sized_mappings(spec: Field) -> dict[str, Field]:
    mappings = spec["blockDeviceMappings"].listed()
    return {mapping["deviceName"].prose(): mapping for mapping in mappings if _size(mapping)}


def _size(mapping: Field) -> Quantity | None:
    size = mapping["ebs"]["volumeSize"]
    return size.read(Field.quantity) if size else None


def _bottlerockets_own_volume(
    spec: Field, family: AmiFamily, counted: MappedVolume | None
) -> Finding | None:
    mappings, default = _sized_mappings(spec), Quantity.parse(family.default_disk)
    system = mappings.get(_BOTTLEROCKET_OS_DEVICE)
    if system is None:
        return None
    size, data = system["ebs"]["volumeSize"], mappings.get(family.data_device or "")
    lead = (
        f"The {size.prose()} volume is {_BOTTLEROCKET_OS_DEVICE}, which holds only Bottlerocket "
        f"itself. Pods use the data volume, {family.data_device}"
    )
    if counted is None and (_size(system) or default) > default:
        mapping = {"deviceName": family.data_device, "ebs": {"volumeSize": size.prose()}}
        edit = Edit("append", spec["blockDeviceMappings"], mapping)
        fix = Fix(f"Give {family.data_device} {size.prose()}.", (edit,))
        return codes.WRONG_VOLUME.at(size, f"{lead}, which is still {default}.", fix)
    real = _size(data) if data else default
    if counted and counted.device == _BOTTLEROCKET_OS_DEVICE and counted.size != real:
        message = f"{lead}, which has {real}. But rootVolume makes Karpenter count {counted.size}."
        fix = Fix("Remove rootVolume.", (Edit("remove", system["rootVolume"]),))
        return codes.WRONG_VOLUME.at(system["rootVolume"], message, fix)
    return None


def _root_of_another_name(spec: Field, family: AmiFamily) -> Finding | None:
    """EC2 keeps two names for root volumes, so a mapping of the other is no data volume."""
    mappings = _sized_mappings(spec)
    device = next((name for name in _ROOT_DEVICES if name in mappings), None)
    if device is None or _size(mappings[device]) == Quantity.parse(family.default_disk):
        return None
    mapping, terms = mappings[device], spec["amiSelectorTerms"].listed()
    size = mapping["ebs"]["volumeSize"]
    message = (
        f"The {size.prose()} volume is {device}. For {family.name}, Karpenter looks only at "
        f"{family.data_device} or at a mapping with rootVolume: true, so it counts its default of "
        f"{family.default_disk}."
    )
    if terms and not any(term["alias"] for term in terms):
        advice = f"If the image boots from {device}, add rootVolume: true to the mapping."
        edit = Edit("set", mapping["rootVolume"], Unquoted("true"))
    else:
        advice = f"AWS's image boots from {family.data_device}, so use that as the deviceName."
        edit = Edit("set", mapping["deviceName"], family.data_device)
    return codes.WRONG_VOLUME.at(size, message, Fix(advice, (edit,)))
