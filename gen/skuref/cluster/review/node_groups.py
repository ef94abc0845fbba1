"""Edits to a node group that its cloud rejects, or after which its nodes may not launch."""

import re
from collections.abc import Hashable, Iterator
from itertools import product

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.requirements import as_integer
from skuref.base.kubernetes.taints import API_EFFECTS
from skuref.cluster.explain.label_keys import LABEL_VALUE
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.drift import DISK_SIZE
from skuref.cluster.review.edited_fields import comparable, members_of
from skuref.cluster.review.pairing import paired_definitions
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.gke.pool import GkePool
from skuref.reference.node_models.shared.arguments import INHERITED

_MODELLED = """
    name node_group_name *name_prefix create count for_each cluster cluster_name *cluster_id
    instance_type instance_types instance_selector instances_distribution machine_type vm_size
    min_size max_size max_pods* desired_* scaling_config *auto_scaling* *zones
    capacity_type spot preemptible *priority mode *labels *taint *taints only_critical_addons*
    *node_count *min_count *max_count disk_size* os_disk_size* volume_size disk_type os_type
    guest_accelerator.type guest_accelerator.count guest_accelerator.gpu_partition_size
    guest_accelerator.gpu_sharing_config
    subnet_ids subnets node_role_arn *subnet_id node_locations ami_type
"""
_HARMLESS = """
    id *version timeouts lifecycle depends_on *tags tags_all tag_specifications description
    update_config upgrade_settings management node_repair_config eviction_policy scale_down_mode
    temporary_name_for_rotation *monitoring metadata_options volume_type ebs_optimized
    iam_role_additional_policies iam.with_addon_policies logging_variant shielded_instance_config
    workload_metadata_config launch_template_name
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

_OF_KUBERNETES = re.compile(r"([^/]*\.)?(kubernetes|k8s)\.io/")
_OPEN_TO_KUBELET = re.compile(r"([^/]*\.)?(kubelet|node)\.kubernetes\.io/")
_SET_BY_KUBELET = (keys.HOSTNAME, keys.ARCH, keys.OS, keys.ZONE, keys.REGION, *keys.ALIASES)
_BOUNDS = (
    ("minSize", "maxSize"),
    ("minCount", "maxCount"),
    ("minNodeCount", "maxNodeCount"),
    ("totalMinNodeCount", "totalMaxNodeCount"),
)
_NAMES = {
    "azure": (r"[a-z][a-z0-9]{0,11}", "12 lowercase letters and digits"),
    "gcp": (r"[a-z][-a-z0-9]{0,39}", "40 lowercase letters, digits and hyphens"),
}
_SMALLEST_DISK_GIB = {"aws": 20, "azure": 30, "gcp": 10}
"""The size of the disk in EKS's own images, and the least that AKS and GKE accept."""
_LAST_WITH_AL2 = 32
"""The last minor version of Kubernetes for which EKS has Amazon Linux 2 images."""


def unverified_edits(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry for each node group with an edit that is neither evaluated nor harmless."""
    for was, now in paired_definitions(old, new):
        if not (was and now and was.group and now.group):
            continue
        edited = sorted({name for name, _ in _other_settings(was) ^ _other_settings(now)})
        before, after = _minor_version(was.at), _minor_version(now.at)
        if before and after and after - before not in (0, 1):
            edited.append(f"from Kubernetes 1.{before} to 1.{after} in one step")
        if was.group.region and now.group.region not in ("", was.group.region):
            edited.append("region")
        if _is_below_minimum(now) and not _is_below_minimum(was):
            edited.append("its size to less than its minimum")
        edited += _doubtful_disks(was, now, _SMALLEST_DISK_GIB[now.group.cloud])
        if _stops_autoscaling(was, now):
            edited.append("from autoscaling to no plain number of nodes")
        if isinstance(was.group, GkePool) and isinstance(now.group, GkePool):
            doubts = now.group.doubtful_boot_disks() - was.group.doubtful_boot_disks()
            edited += (f"to {doubt}" for doubt in sorted(doubts))
        if edited:
            reason = (
                f"pool {now.name} changes {some(edited)}, and skuref cannot tell whether its new "
                "nodes will launch"
            )
            yield Unread.of_change(now.at, reason)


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


def _doubtful_disks(was: NodePool, now: NodePool, smallest: int) -> Iterator[str]:
    """A size of 0 asks for the default. An ephemeral disk must fit in the machine's own storage."""
    before, after = (
        as_integer(str((pool.at.find("nodeConfig") or pool.at).find(DISK_SIZE).value)) or 0
        for pool in (was, now)
    )
    if after != before and 0 < after < smallest:
        yield f"its disk to less than {smallest} GiB"
    if after > before and now.at.find("osDiskType").value == "Ephemeral":
        yield f"its ephemeral OS disk to {after:,} GiB"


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


def rejected_groups(old: Cluster, new: Cluster) -> Iterator[Finding]:
    """An error for each fault of a node group that it did not have at the base."""
    for was, now in paired_definitions(old, new):
        if now and now.group:
            known = set(_faults(was, was.group)) if was and was.group else set()
            for fault in _faults(now, now.group):
                if fault not in known:
                    finding = codes.INVALID_VALUE.at(now.at, f"Pool {now.name} {fault}.")
                    yield replace(finding, pool=now.name)


def _faults(pool: NodePool, group: NodeGroup) -> Iterator[str]:
    at = pool.at
    if not isinstance(at.value, dict):
        return
    yield from _label_faults(at.find("labels|nodeLabels") or at.find("nodeConfig", "labels"), group)
    yield from _taint_faults(pool, group)
    sizes = at.find("scalingConfig|autoscaling") or at
    for names in _BOUNDS:
        least, most = (as_integer(str(sizes.find(name).value)) for name in names)
        if least and most is not None and least > most:
            yield f"has a minimum of {least:,} nodes, above its maximum of {most:,}"
    zones = members_of(at.find("nodeLocations|locations|availabilityZones"))
    regions = {CLOUDS[group.cloud].region_of_zone(zone.known_text()) for zone in zones}
    if len(known_regions := sorted(filter(None, regions))) > 1:
        yield f"has zones in several regions: {some(known_regions)}"
    name = at.find("name").known_text()
    pattern, characters = _NAMES.get(group.cloud, (".*", ""))
    if name and not re.fullmatch(pattern, name):
        yield f"needs a name of at most {characters} that starts with a letter"
    is_al2 = re.match(r"AL2_|AmazonLinux2$", at.find("amiType|amiFamily").known_text())
    if is_al2 and (_minor_version(at) or 0) > _LAST_WITH_AL2 and not at.find("amiId|ami"):
        yield f"uses Amazon Linux 2, for which EKS has no image after Kubernetes 1.{_LAST_WITH_AL2}"


def _minor_version(at: Field) -> int | None:
    """The minor version of Kubernetes that a group states, or else its cluster."""
    for version in (
        at.find("clusterVersion|kubernetesVersion|orchestratorVersion"),
        at.get("version"),
        at.root.find("clusterVersion|kubernetesVersion"),
        at.root.get(INHERITED, "kubernetes_version"),
        at.root.get("metadata", "version"),
    ):
        if minor := re.match(r"1\.(\d\d)\b", str(version.value)):
            return int(minor[1])
    return None


def _label_faults(labels: Field, group: NodeGroup) -> Iterator[str]:
    for label in members_of(labels):
        key = str(label.key)
        # On EKS, the kubelet sets a group's labels. Elsewhere the cloud may set this domain's.
        is_set_by_cloud = group.cloud != "aws" and "node-restriction.kubernetes.io/" in key
        is_open = key in _SET_BY_KUBELET or _OPEN_TO_KUBELET.match(key) or is_set_by_cloud
        if _OF_KUBERNETES.match(key) and not is_open:
            yield f"has the label {key}, which a kubelet may not set. Use a domain of your own"
        elif isinstance(label.value, str) and not LABEL_VALUE.fullmatch(label.known_text()):
            yield f"gives the label {key} a value that Kubernetes rejects"


def _taint_faults(pool: NodePool, group: NodeGroup) -> Iterator[str]:
    """AKS and eksctl spell an effect as Kubernetes does. The APIs of EKS and GKE use capitals."""
    if group.cloud == "azure" or group.file_kind:
        allowed = list(API_EFFECTS.values())
        effects = [taint.effect for taint in pool.taints or ()]
    else:
        allowed = list(API_EFFECTS)
        taints = (pool.at.find("nodeConfig") or pool.at).find("taint|taints")
        entries = [taints] if taints.get("effect") else members_of(taints)
        effects = [entry.get("effect").known_text() for entry in entries]
    for effect in effects:
        if effect and effect not in allowed:
            yield f"has a taint with the effect {effect}. Write one of {', '.join(allowed)}"
