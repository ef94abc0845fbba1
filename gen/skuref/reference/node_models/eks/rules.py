"""What EKS refuses, or may refuse, in a node group."""

import re
from collections import Counter
from collections.abc import Iterator

from skuref.base.documents import Field, members_of
from skuref.base.kubernetes.node_pools import NodePool
from skuref.reference.node_models.shared.arguments import TEMPLATE
from skuref.reference.node_models.shared.group_rules import (
    DISK_SIZE,
    GroupRules,
    is_given,
    minor_version,
    whole_number,
)

LAST_WITH_AL2 = 32
"""The last minor version of Kubernetes for which EKS has Amazon Linux 2 images."""


class EksRules(GroupRules):
    """For Terraform's resource and module, and for eksctl."""

    smallest_disk_gib = 20
    """The size of the disk in EKS's own images."""

    def faults(self, pool: NodePool) -> Iterator[str]:
        """A retired image, and settings that belong in the launch template alone."""
        at = pool.at
        is_al2 = re.match(r"AL2_|AmazonLinux2$", at.find("amiType|amiFamily").known_text())
        if is_al2 and (minor_version(at) or 0) > LAST_WITH_AL2 and not at.find("amiId|ami"):
            last = f"1.{LAST_WITH_AL2}"
            yield f"uses Amazon Linux 2, for which EKS has no image after Kubernetes {last}"
        if is_given(at.get("launch_template")) and is_given(at.get("disk_size")):
            yield "has both disk_size and a launch template. Set the size in the template"
        if is_given(at.get(TEMPLATE, "instance_type")) and is_given(at.get("instance_types")):
            yield "names instance types both in itself and in its launch template"
        limits = ("maxUnavailable", "maxUnavailablePercentage")
        if all(is_given(at.find("updateConfig", key)) for key in limits):
            yield "limits its unavailable nodes both by number and by percentage"

    def doubts(self, pool: NodePool) -> Iterator[str]:
        """Instance metadata that is out of reach, and a disk that lacks its IOPS."""
        for owner in (pool.at, pool.at.get(TEMPLATE)):
            options = owner.find("metadataOptions")
            if options.find("httpEndpoint").value == "disabled":
                yield "no instance metadata"
            elif whole_number(options.find("httpPutResponseHopLimit")) == 1:
                yield "instance metadata that its pods cannot reach"
        for disk in _volumes(pool):
            if disk.find("volumeType").value in ("io1", "io2") and not disk.find("iops|volumeIOPS"):
                yield "a disk of provisioned IOPS that states none"

    def doubtful_edits(self, was: NodePool, now: NodePool) -> Iterator[str]:
        """A policy that its role loses."""
        if _policies(was) - _policies(now):
            yield "its role to have fewer policies"

    def disk_gib(self, pool: NodePool) -> int:
        """Bottlerocket has a small disk for its system, and a larger one for containers."""
        return max(whole_number(disk.find(DISK_SIZE)) or 0 for disk in _volumes(pool))


def _volumes(pool: NodePool) -> list[Field]:
    """The mappings that describe a group's disks. eksctl's is the group itself."""
    volumes = [pool.at]
    for owner in (pool.at, pool.at.get(TEMPLATE)):
        mappings = owner.get("block_device_mappings")
        disks = [mappings] if mappings.get("ebs") else members_of(mappings)
        volumes += (disk.find("ebs") for disk in disks)
    return volumes


def _policies(pool: NodePool) -> Counter[str]:
    """What a group adds to its role. Several policies may be alike in being unknown."""
    attached = members_of(pool.at.get("iam_role_additional_policies"))
    switches = members_of(pool.at.get("iam", "withAddonPolicies"))
    turned_on = (switch for switch in switches if str(switch.value).lower() == "true")
    return Counter([*(str(p.value) for p in attached), *(str(switch.key) for switch in turned_on)])
