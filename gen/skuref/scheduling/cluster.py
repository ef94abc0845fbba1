"""The read stage: from files to the objects that bear on scheduling."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.core.wording import near
from skuref.kubernetes import autoscalers, node_pools, pods
from skuref.kubernetes.autoscalers import Autoscaler
from skuref.kubernetes.manifests import Manifest, read_manifests
from skuref.kubernetes.node_pools import NodePool, Overlay
from skuref.kubernetes.pods import Workload
from skuref.node_models.registry import MODELS, node_class_clouds

_KINDS_BY_GROUP = {
    "apps": ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling": ("HorizontalPodAutoscaler",),
    "batch": ("CronJob", "Job"),
    "karpenter.sh": ("NodeOverlay", "NodePool", "Provisioner"),
    **{model.api_groups[0]: model.node_class_kinds for model in MODELS if model.api_groups},
}


class Cluster(NamedTuple):
    """The objects in the manifests that bear on scheduling."""

    pools: list[NodePool]
    node_classes: list[Manifest]
    overlays: list[Overlay]
    daemon_sets: list[Workload]
    workloads: list[Workload]
    autoscalers: list[Autoscaler]


def read_cluster(paths: Iterable[str]) -> Cluster:
    """Read the files and folders. Raises InputError."""
    paths = list(paths)
    manifests = read_manifests(paths)
    _refuse_misspelt_kinds(manifests)
    runners = [
        pods.read_workload(manifest)
        for manifest in _without_offspring(manifests)
        if manifest.kind in pods.KINDS
    ]
    cluster = Cluster(
        pools=[
            node_pools.read_pool(manifest) for manifest in manifests if node_pools.is_pool(manifest)
        ],
        node_classes=[manifest for manifest in manifests if manifest.kind in node_class_clouds()],
        overlays=[
            node_pools.read_overlay(manifest)
            for manifest in manifests
            if manifest.kind == "nodeoverlay"
        ],
        daemon_sets=[pod for pod in runners if pod.kind == "DaemonSet"],
        workloads=[pod for pod in runners if pod.kind != "DaemonSet"],
        autoscalers=[
            autoscalers.read_autoscaler(m) for m in manifests if m.kind == autoscalers.KIND
        ],
    )
    if not (cluster.pools or runners or cluster.autoscalers):
        names = ", ".join("<stdin>" if path == "-" else path for path in paths)
        raise InputError("holds no NodePool, workload or HorizontalPodAutoscaler", names)
    return cluster


def _refuse_misspelt_kinds(manifests: list[Manifest]) -> None:
    """Other kinds are passed over in silence, which must not be the fate of a typing slip."""
    for first_of_kind in {manifest.kind: manifest for manifest in manifests}.values():
        group = first_of_kind.root["apiVersion"].prose().partition("/")[0]
        meant = near(first_of_kind.kind, _KINDS_BY_GROUP.get(group, ()), 1, cutoff=0.85)
        if meant and meant[0].lower() != first_of_kind.kind:
            raise first_of_kind.root["kind"].error(
                f"{group} has no such kind. Did you mean {meant[0]}?"
            )


def _without_offspring(manifests: list[Manifest]) -> Iterator[Manifest]:
    """A dump of a live cluster has each Deployment again as ReplicaSets and Pods."""
    present = {(manifest.kind, manifest.namespace, manifest.name) for manifest in manifests}
    for manifest in manifests:
        owners = manifest.root["metadata"]["ownerReferences"] if manifest.kind in pods.KINDS else ()
        named = [
            (owner["kind"].prose().lower(), manifest.namespace, owner["name"].prose())
            for owner in owners
        ]
        if present.isdisjoint(named):
            yield manifest
