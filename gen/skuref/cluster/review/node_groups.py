"""Edits to a node group after which its nodes may not launch."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import product
from math import ceil, log2

from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.requirements import as_integer
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.drift import DISK_SIZE
from skuref.cluster.review.edited_fields import comparable, members_of
from skuref.cluster.review.group_rules import control_plane_version, minor_version
from skuref.cluster.review.pairing import paired_definitions
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.aks.node_pools import AgentPool
from skuref.reference.node_models.gke.pool import GkePool
from skuref.reference.node_models.shared.arguments import TEMPLATE

_MODELLED = """
    name node_group_name *name_prefix create count for_each cluster cluster_name *cluster_id
    instance_type instance_types instance_selector instances_distribution machine_type vm_size
    min_size max_size max_pods* desired_* scaling_config *auto_scaling* *zones
    capacity_type spot preemptible *priority mode *labels *taint *taints only_critical_addons*
    *node_count *min_count *max_count disk_size* os_disk_size* volume_size disk_type os_type
    guest_accelerator.type guest_accelerator.count guest_accelerator.gpu_partition_size
    guest_accelerator.gpu_sharing_config
    subnet_ids subnets node_role_arn *subnet_id node_locations ami_type
    metadata_options iam_role_additional_policies iam.with_addon_policies
"""
_HARMLESS = """
    id *version timeouts lifecycle depends_on *tags tags_all tag_specifications description
    update_config upgrade_settings management node_repair_config eviction_policy scale_down_mode
    temporary_name_for_rotation *monitoring volume_type ebs_optimized logging_variant
    shielded_instance_config workload_metadata_config launch_template_name
"""
_OF_DISK = "device_name ebs.volume_* ebs.iops ebs.throughput ebs.encrypted ebs.delete_on_*"
_DISKS = (
    "block_device_mappings.",
    "block_device_mappings.*.",
    "skuref_template.block_device_mappings.",
)
_LEVELS = ("", "node_config.", "skuref_template.", "properties.")
_LINKS = "skuref_control_plane skuref_scope skuref_inherited skuref_separate_pools launch_template"
_AT_LAUNCH = DeclaredFields(
    modelled=" ".join(
        [
            _LINKS,
            *map("".join, product(_LEVELS, _MODELLED.split())),
            *map("".join, product(_DISKS, _OF_DISK.split())),
        ]
    ),
    harmless=" ".join(map("".join, product(_LEVELS, _HARMLESS.split()))),
)
"""The fields of any tool's node group whose edits are evaluated, or cannot stop a launch."""

_SMALLEST_DISK_GIB = {"aws": 20, "azure": 30, "gcp": 10}
"""The size of the disk in EKS's own images, and the least that AKS and GKE accept."""
_FURTHER_ZONES = ("us-central1-f",)
"""A zone that is common although it is not among its region's first three."""
_GKE_MAX_PODS, _AKS_MAX_PODS = 110, 30
"""The default pod limits, on AKS where pods take their addresses from the nodes' subnet."""


def unverified_edits(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry for each node group with an edit that is neither evaluated nor harmless."""
    for was, now in paired_definitions(old, new):
        if not (now and now.group):
            continue
        known = set(_doubts(was, was.group)) if was and was.group else set()
        doubts = [doubt for doubt in _doubts(now, now.group) if doubt not in known]
        clauses = [f"has {some(doubts)}"] if doubts else []
        if was and (edits := list(_edits(was, now))):
            clauses.insert(0, f"changes {some(edits)}")
        if clauses:
            reason = (
                f"pool {now.name} {' and '.join(clauses)}, and skuref cannot tell whether its new "
                "nodes will launch"
            )
            yield Unread.of_change(now.at, reason)


def _edits(was: NodePool, now: NodePool) -> Iterator[str]:
    if not (was.group and now.group):
        return
    yield from sorted({name for name, _ in _other_settings(was) ^ _other_settings(now)})
    for version_of in (minor_version, control_plane_version):
        before, after = version_of(was.at), version_of(now.at)
        if before and after and after - before not in (0, 1):
            yield f"from Kubernetes 1.{before} to 1.{after} in one step"
            break
    if was.group.region and now.group.region not in ("", was.group.region):
        yield "region"
    if _stops_autoscaling(was, now):
        yield "from autoscaling to no plain number of nodes"
    if _policies(was) - _policies(now):
        yield "its role to have fewer policies"
    if _has_more_addresses_per_node(was.group, now.group):
        yield "its pod limit, for which each node takes more IP addresses"
    upgrades = [pool.at.find("management", "autoUpgrade").flag(default=True) for pool in (was, now)]
    if upgrades == [True, False]:
        yield "to no automatic upgrades, which a release channel forbids"
    had_zones, has_zones = (isinstance(p.group, AgentPool) and p.group.zones for p in (was, now))
    if has_zones and not had_zones:
        yield "to zones, which not every region has"
    has_ssds = isinstance(now.group, GkePool) and now.group.chosen.get("local_ssds")
    if has_ssds and now.group.types != was.group.types:
        yield "its type, which decides how many local SSDs it can take"
    had, has = (max(_disk_sizes(pool), default=0) for pool in (was, now))
    if has > had and now.at.find("osDiskType").value == "Ephemeral":
        yield f"its ephemeral OS disk to {has:,} GiB"  # It must fit in the machine's own storage.


def _doubts(pool: NodePool, group: NodeGroup) -> Iterator[str]:
    """What the cloud refuses, unless the cluster or the image differs from what the files say."""
    own, of_control_plane = minor_version(pool.at), control_plane_version(pool.at)
    if own and of_control_plane and own > of_control_plane:
        yield f"Kubernetes 1.{own} under a control plane of 1.{of_control_plane}"
    if _is_below_minimum(pool):
        yield "a size below its minimum"
    usual = (*CLOUDS[group.cloud].usual_zones(group.region), *_FURTHER_ZONES)
    for zone in group.zones_in(group.region) if group.region else ():
        if zone not in usual:
            yield f"the zone {zone}, which may not exist"
    smallest = _SMALLEST_DISK_GIB[group.cloud]
    # Bottlerocket has a small disk for its system, and another for containers.
    if 0 < max(_disk_sizes(pool), default=0) < smallest:
        yield f"a disk of less than {smallest} GiB"
    for owner in (pool.at, pool.at.get(TEMPLATE)):
        options = owner.find("metadataOptions")
        if options.find("httpEndpoint").value == "disabled":
            yield "no instance metadata"
        elif as_integer(str(options.find("httpPutResponseHopLimit").value)) == 1:
            yield "instance metadata that its pods cannot reach"
    for disk in _ebs_volumes(pool):
        if disk.find("volumeType").value in ("io1", "io2") and not disk.find("iops|volumeIOPS"):
            yield "a disk of provisioned IOPS that states none"
    if isinstance(group, GkePool):
        yield from sorted(group.doubtful_boot_disks())


def _stops_autoscaling(was: NodePool, now: NodePool) -> bool:
    """Whether autoscaling is switched off while its bounds stay, or while no size is stated."""
    had, has = (
        str(pool.at.find("enableAutoScaling|autoScalingEnabled").value).lower() == "true"
        for pool in (was, now)
    )
    if had and not has and now.at.find("minCount|maxCount"):
        return True
    if not (was.group and now.group and was.group.max_size):
        return False
    return now.group.max_size is None and now.group.size is None


def _policies(pool: NodePool) -> Counter[Hashable]:
    """What a group adds to its role. Several policies may be alike in being unknown."""
    attached = members_of(pool.at.get("iam_role_additional_policies"))
    switches = members_of(pool.at.get("iam", "withAddonPolicies"))
    return Counter(
        [
            *(comparable(policy.value) for policy in attached),
            *(switch.key for switch in switches if str(switch.value).lower() == "true"),
        ]
    )


def _has_more_addresses_per_node(was: NodeGroup, now: NodeGroup) -> bool:
    """GKE gives a node a range for its pod limit. AKS reserves that many in the nodes' subnet."""
    if isinstance(was, GkePool) and isinstance(now, GkePool):
        had, has = (group.chosen.get("max_pods") or _GKE_MAX_PODS for group in (was, now))
        if isinstance(had, int) and isinstance(has, int):
            return ceil(log2(max(has, 1))) > ceil(log2(max(had, 1)))
    if isinstance(was, AgentPool) and isinstance(now, AgentPool) and now.network == "node-subnet":
        return (now.max_pods or _AKS_MAX_PODS) > (was.max_pods or _AKS_MAX_PODS)
    return False


def _ebs_volumes(pool: NodePool) -> list[Field]:
    """The mappings that describe a group's disks on AWS. eksctl's is the group itself."""
    volumes = [pool.at]
    for owner in (pool.at, pool.at.get(TEMPLATE)):
        mappings = owner.get("block_device_mappings")
        disks = [mappings] if mappings.get("ebs") else members_of(mappings)
        volumes += (disk.find("ebs") for disk in disks)
    return volumes


def _disk_sizes(pool: NodePool) -> list[int]:
    """The sizes that a group or its launch template states, in GiB. 0 asks for the default."""
    owners = (pool.at.find("nodeConfig"), *_ebs_volumes(pool))
    return [as_integer(str(owner.find(DISK_SIZE).value)) or 0 for owner in owners]


def _is_below_minimum(pool: NodePool) -> bool:
    """The cloud refuses such a group, unless an autoscaler has already raised its real size."""
    sizes = pool.at.find("scalingConfig") or pool.at
    least = as_integer(str(sizes.find("minSize|minCount").value))
    size = pool.group.size if pool.group else None
    return least is not None and size is not None and size < least


def _other_settings(pool: NodePool) -> set[tuple[str, Hashable]]:
    settings = {(str(field.key), comparable(field.value)) for field in _AT_LAUNCH.others(pool.at)}
    # An AMI type's architecture is checked against the types, and AL2023 is EKS's default.
    ami_type = pool.at.find("ami_type")
    image = re.sub("_x86_64|_ARM_64", "", str(ami_type.value))
    if ami_type and image != "AL2023_STANDARD":
        settings.add((str(ami_type.key), image))
    module = pool.at.root
    if module.get("source") and (major := re.search(r"\d+", str(module.get("version").value))):
        settings.add(("its module's major version", major[0]))
    return settings
