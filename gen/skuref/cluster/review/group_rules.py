"""The rules by which a cloud rejects a node group."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.requirements import as_integer
from skuref.base.kubernetes.taints import API_EFFECTS
from skuref.cluster.explain.label_keys import LABEL_VALUE
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.reading.definitions import NODE_GROUP, ObjectName
from skuref.cluster.review.edited_fields import members_of
from skuref.cluster.review.pairing import paired_definitions
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.shared.arguments import INHERITED, TEMPLATE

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
LAST_WITH_AL2 = 32
"""The last minor version of Kubernetes for which EKS has Amazon Linux 2 images."""
_AKS_DOMAIN = "kubernetes.azure.com/"
_AKS_SPOT_LABEL = f"{_AKS_DOMAIN}scalesetpriority"
"""AKS sets this on a spot pool, so Terraform's files must list it."""
_AKS_MAX_PODS = range(10, 251)
_GKE_GPU_COUNTS = (1, 2, 4, 8, 16)
_GPUS_OF_N1 = re.compile(r"nvidia-tesla-(k80|p4|p100|t4|v100)(-vws)?")
_WITHOUT_PARTITIONS = re.compile(rf"{_GPUS_OF_N1.pattern}|nvidia-l4(-vws)?")


def rejected_groups(old: Cluster, new: Cluster) -> Iterator[Finding]:
    """An error for each fault of a node group that it did not have at the base."""
    for was, now in paired_definitions(old, new):
        if now and now.group:
            known = set(_faults(was, was.group, old)) if was and was.group else set()
            for fault in _faults(now, now.group, new):
                if fault not in known:
                    finding = codes.INVALID_VALUE.at(now.at, f"Pool {now.name} {fault}.")
                    yield replace(finding, pool=now.name)


def _faults(pool: NodePool, group: NodeGroup, cluster: Cluster) -> Iterator[str]:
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
    if _has_namesake(pool, cluster):
        yield "has the name of another pool of its cluster"
    yield from _RULES_OF_CLOUD[group.cloud](at, group)


def _has_namesake(pool: NodePool, cluster: Cluster) -> bool:
    """Definitions that collide may be of several clusters, and the review asks about those."""
    name = _name_in_cloud(pool)
    if name is None or ObjectName(NODE_GROUP, pool.name) in cluster.colliding:
        return False
    return sum(_name_in_cloud(other) == name for other in cluster.pools) > 1


def _name_in_cloud(pool: NodePool) -> tuple[str, str] | None:
    """Its control plane and its name, if both are sure. A module takes a name as a prefix."""
    name, root = pool.at.find("nodeGroupName|name").known_text(), pool.at.root
    is_sure = not (root.get("source") or root.get("count").is_placeholder)
    if name and is_sure and pool.group and pool.group.control_plane:
        return pool.group.control_plane, name
    return None


def _eks_faults(at: Field, group: NodeGroup) -> Iterator[str]:
    is_al2 = re.match(r"AL2_|AmazonLinux2$", at.find("amiType|amiFamily").known_text())
    if is_al2 and (minor_version(at) or 0) > LAST_WITH_AL2 and not at.find("amiId|ami"):
        yield f"uses Amazon Linux 2, for which EKS has no image after Kubernetes 1.{LAST_WITH_AL2}"
    if _is_given(at.get("launch_template")) and _is_given(at.get("disk_size")):
        yield "has both disk_size and a launch template. Set the size in the template"
    if _is_given(at.get(TEMPLATE, "instance_type")) and _is_given(at.get("instance_types")):
        yield "names instance types both in itself and in its launch template"


def _aks_faults(at: Field, group: NodeGroup) -> Iterator[str]:
    max_pods = as_integer(str(at.find("maxPods").value))
    if max_pods and max_pods not in _AKS_MAX_PODS:
        least, most = _AKS_MAX_PODS[0], _AKS_MAX_PODS[-1]
        yield f"allows {max_pods:,} pods on a node, and AKS accepts {least} to {most}"
    for label in members_of(at.find("nodeLabels")):
        if str(label.key).startswith(_AKS_DOMAIN) and label.key != _AKS_SPOT_LABEL:
            yield f"has the label {label.key}, whose prefix AKS reserves"
    for zone in members_of(at.find("zones|availabilityZones")):
        if zone.known_text() and not zone.known_text().isdigit():
            yield f"has the zone {zone.value}, and AKS takes only a zone's number"
    if group.is_spot and at.find("mode").known_text() == "System":
        yield "is a spot pool, which AKS does not accept as a system pool"
    if group.is_spot and _is_given(at.find("upgradeSettings", "maxSurge")):
        yield "is a spot pool, for which AKS accepts no max_surge"


def _gke_faults(at: Field, group: NodeGroup) -> Iterator[str]:
    gpus = at.find("nodeConfig", "guestAccelerator", "count") or at.find("acceleratorCount")
    if (number := as_integer(str(gpus.value))) and number not in _GKE_GPU_COUNTS:
        yield f"asks for {number:,} GPUs on a node, which no machine has"
    yield from _gpu_faults(at.find("nodeConfig", "guestAccelerator"), group)
    upgrade = at.find("upgradeSettings") or at
    at_once = [as_integer(str(upgrade.find(key).value)) for key in ("maxSurge", "maxUnavailable")]
    if at_once == [0, 0] and upgrade.find("strategy").value in (None, "SURGE"):
        yield "has 0 for both max_surge and max_unavailable, so no node could be upgraded"


def _gpu_faults(accelerator: Field, group: NodeGroup) -> Iterator[str]:
    """Only N1 takes GPUs that are not part of the type, and only the older models."""
    model = accelerator.find("type").known_text()
    if not model or not as_integer(str(accelerator.find("count").value)):
        return
    for name in group.types:
        if name.startswith("n1-") and not _GPUS_OF_N1.fullmatch(model):
            yield f"asks for {model}, which {name} cannot attach"
    if accelerator.find("gpuPartitionSize").known_text() and _WITHOUT_PARTITIONS.fullmatch(model):
        yield f"asks for partitions of {model}, which has none"


_RULES_OF_CLOUD = {"aws": _eks_faults, "azure": _aks_faults, "gcp": _gke_faults}


def _is_given(field: Field) -> bool:
    """An unknown value may be null."""
    return bool(field.value) and not field.is_placeholder


def minor_version(at: Field) -> int | None:
    """The minor version of Kubernetes that a group states, or else its cluster."""
    return _minor_of(
        at.find("clusterVersion|kubernetesVersion|orchestratorVersion"),
        at.get("version"),
        at.root.find("clusterVersion|kubernetesVersion"),
        at.root.get(INHERITED, "kubernetes_version"),
        at.root.get("metadata", "version"),
    )


def control_plane_version(at: Field) -> int | None:
    """The minor version of Kubernetes that the files give a group's cluster."""
    of_pool = at.root.get(INHERITED)
    return _minor_of(
        of_pool.get("kubernetes_version"),
        of_pool.get("version"),
        of_pool.get("min_master_version"),
        at.root.find("clusterVersion|kubernetesVersion"),
        at.root.get("metadata", "version"),
    )


def _minor_of(*versions: Field) -> int | None:
    """The minor version of Kubernetes in the first field that has one."""
    for version in versions:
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
