"""From documents to a cluster. What is no manifest is skipped, and what is broken is set aside."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from jinja2 import TemplateError

from skuref.cluster.cluster import Cluster, read_node_groups
from skuref.cluster.documents import (
    NO_MANIFEST,
    TEMPLATE,
    FileOutcome,
    Skipped,
    documents_of,
    skipped_template,
)
from skuref.cluster.search import find_files, in_place
from skuref.core.errors import InputError
from skuref.core.wording import count, near
from skuref.documents import Document, PlaceholderError
from skuref.documents.files import name_of_path
from skuref.kubernetes import node_pools
from skuref.kubernetes.manifests import Manifest, parse
from skuref.kubernetes.owners import LiveObject, without_offspring
from skuref.kubernetes.pods import DEFAULT_NAMESPACE
from skuref.kubernetes.resources import NO_DEFAULTS, read_limit_range
from skuref.node_models.registry import node_class_kinds

_HAS_KIND = re.compile(r"""(?m)(^|[{,])[ \t-]*["']?kind["']?[ \t]*:""")
_HAS_API = re.compile(r"""(?m)(^|[{,])[ \t-]*["']?apiVersion["']?[ \t]*:""")
_STARTS_WITH_API = re.compile(r"(?m)^apiVersion:.*/|^apiVersion: v1$")


_KINDS_BY_GROUP = {
    "apps": ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling": ("HorizontalPodAutoscaler",),
    "batch": ("CronJob", "Job"),
    node_pools.API_GROUP: ("NodeOverlay", "NodePool", "Provisioner"),
}


_GPU_SHARING = re.compile(r"(?is)(?:time-?slicing|\bmps\b).{0,400}?replicas\W{1,5}(\d{1,4})")


def load_cluster(paths: Sequence[str], exclude: Sequence[str] = ()) -> Cluster:
    """Read files and folders. Raises InputError if they hold nothing to answer for."""
    cluster = read_cluster(documents_of(find_files(in_place(paths), exclude)))
    refuse_empty(cluster, paths)
    return cluster


def refuse_empty(cluster: Cluster, paths: Sequence[str]) -> None:
    """Raise InputError if the cluster holds nothing to answer for."""
    if cluster.pools or cluster.workloads or cluster.daemon_sets or cluster.autoscalers:
        return
    if cluster.errors:
        raise InputError("\n".join(map(str, cluster.errors[:10])))
    templates = sum(skipped.reason == TEMPLATE for skipped in cluster.skipped)
    remedy = f". Render its {count(templates, 'template')} first." if templates else ""
    names = ", ".join(map(name_of_path, paths))
    raise InputError(f"holds no NodePool, workload or HorizontalPodAutoscaler{remedy}", names)


def read_cluster(items: Iterable[FileOutcome]) -> Cluster:
    """The cluster, which may be empty. Raises InputError for a fault in a named document."""
    cluster = Cluster()
    manifests: list[Manifest] = []
    for item in items:
        if isinstance(item, Skipped):
            cluster.skipped.append(item)
        elif isinstance(item, InputError):
            cluster.errors.append(item)
        elif item.origin == "named":
            cluster.named.add(item.document.name)
            manifests += parse(item.document)
        else:
            manifests += _parse_found(item.document, cluster)
    _add_objects(cluster, manifests)
    return cluster


def _parse_found(document: Document, cluster: Cluster) -> list[Manifest]:
    """A document with no manifests is recorded in the cluster as skipped, or as an error."""
    try:
        parsed = parse(document, skip_helm=True)
        manifests = [manifest for manifest in parsed if manifest.kind or read_node_groups(manifest)]
    except TemplateError:
        cluster.skipped += skipped_template(document)
        return []
    except InputError as error:
        if _is_meant_as_manifest(document.text):
            cluster.errors.append(error)
            return []
        manifests = []
    if not manifests:
        cluster.skipped.append(Skipped(document.name, NO_MANIFEST))
    return manifests


def _is_meant_as_manifest(text: str) -> bool:
    if _STARTS_WITH_API.search(text) and "spec:" in text:
        return True
    return bool(_HAS_KIND.search(text) and _HAS_API.search(text))


def _add_objects(cluster: Cluster, manifests: list[Manifest]) -> None:
    objects = []
    for manifest in manifests:
        with cluster.setting_errors_aside():
            _refuse_misspelt_kind(manifest)
            if manifest.kind == "limitrange":
                _add_limit_range(cluster, manifest)
            else:
                cluster.gpu_slices = max(cluster.gpu_slices, _gpu_slices(manifest))
                objects.append(LiveObject.of(manifest))
    cluster.running = [manifest for manifest in manifests if manifest.kind in ("node", "pod")]
    for manifest in without_offspring(objects):
        with cluster.setting_errors_aside():
            if not cluster.add(manifest) and manifest.kind:
                cluster.unread_kinds[manifest.root["kind"].prose(manifest.kind)] += 1


def _add_limit_range(cluster: Cluster, manifest: Manifest) -> None:
    namespace = manifest.namespace or DEFAULT_NAMESPACE
    earlier = cluster.container_defaults.get(namespace, NO_DEFAULTS)
    with suppress(PlaceholderError):
        cluster.container_defaults[namespace] = read_limit_range(manifest.root, earlier)


def _gpu_slices(manifest: Manifest) -> int:
    """Into how many a device plugin's configuration in the object divides each GPU."""
    if manifest.kind != "configmap" and not manifest.kind.endswith("nodeclass"):
        return 0
    text = str(manifest.root["data"].value or manifest.root["spec"]["userData"].value)
    sharing = _GPU_SHARING.search(text) if "nvidia" in text.lower() else None
    return int(sharing[1]) if sharing else 0


def _refuse_misspelt_kind(manifest: Manifest) -> None:
    """Other kinds are only counted, which must not be the fate of a typing slip."""
    if meant := _meant_kind(manifest.api[0], manifest.kind):
        raise manifest.root["kind"].error(
            f"{manifest.api[0]} has no such kind. Did you mean {meant}?"
        )


@lru_cache(maxsize=1024)
def _meant_kind(group: str, kind: str) -> str | None:
    classes = (name for kind in node_class_kinds() if kind.group == group for name in kind.kinds)
    meant = near(kind, (*_KINDS_BY_GROUP.get(group, ()), *classes), 1, cutoff=0.85)
    return meant[0] if meant and meant[0].lower() != kind else None
