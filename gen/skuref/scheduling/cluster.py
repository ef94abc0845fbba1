"""The read stage: from files to the objects that bear on scheduling."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from skuref.core.errors import InputError
from skuref.core.wording import count, near
from skuref.documents import Document, Field, PlaceholderError
from skuref.documents.files import name_of_path
from skuref.kubernetes import autoscalers, node_pools
from skuref.kubernetes.autoscalers import Autoscaler
from skuref.kubernetes.controller import Controller, read_controller
from skuref.kubernetes.edits import Edit, edited
from skuref.kubernetes.manifests import Manifest, parse
from skuref.kubernetes.node_pools import NodePool, Overlay
from skuref.kubernetes.owners import LiveObject, without_offspring
from skuref.kubernetes.pods import DEFAULT_NAMESPACE, Workload, read_workloads
from skuref.kubernetes.repository import TEMPLATE, Skipped, read_repository
from skuref.kubernetes.resources import NO_DEFAULTS, ContainerDefaults, read_limit_range
from skuref.kubernetes.search import ManifestFile, find_files, in_place
from skuref.node_models.registry import MODELS, model_of_class, node_class_kinds

_KINDS_BY_GROUP = {
    "apps": ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling": ("HorizontalPodAutoscaler",),
    "batch": ("CronJob", "Job"),
    node_pools.API_GROUP: ("NodeOverlay", "NodePool", "Provisioner"),
}
_GPU_SHARING = re.compile(r"(?is)(?:time-?slicing|\bmps\b).{0,400}?replicas\W{1,5}(\d{1,4})")


class Cluster(Struct, kw_only=True, eq=False):
    """The objects in the manifests that bear on scheduling, and what was not read."""

    pools: list[NodePool] = []
    node_classes: list[Manifest] = []
    overlays: list[Overlay] = []
    daemon_sets: list[Workload] = []
    workloads: list[Workload] = []
    autoscalers: list[Autoscaler] = []
    controllers: list[Controller] = []
    gpu_slices: int = 0
    """Into how many a device plugin's configuration divides each GPU."""
    container_defaults: dict[str, ContainerDefaults] = {}
    named: frozenset[str] = frozenset()
    skipped: list[Skipped] = []
    errors: list[InputError] = []
    unread_kinds: Counter[str] = msgspec.field(default_factory=Counter)

    @property
    def controller(self) -> Controller | None:
        """Karpenter's own Deployment, unless there are several that disagree."""
        distinct = {(found.release, found.options): found for found in self.controllers}
        return next(iter(distinct.values())) if len(distinct) == 1 else None

    def roots(self) -> Iterator[Field]:
        """The top of each object that was read."""
        yield from (manifest.root for manifest in self.node_classes)
        for objects in (
            self.pools,
            self.overlays,
            self.daemon_sets,
            self.workloads,
            self.autoscalers,
        ):
            yield from (read.at.root for read in objects)

    def set_aside(self, error: InputError) -> None:
        """Record an error in a file that was found in a folder. Raise any other."""
        if error.file in self.named or error.file is None:
            raise error
        self.errors.append(error)

    @contextmanager
    def setting_errors_aside(self) -> Iterator[None]:
        """Hand an error in the block to `set_aside`."""
        try:
            yield
        except InputError as error:
            self.set_aside(error)

    def add(self, manifest: Manifest) -> bool:
        """Read one object. False if its kind has no bearing on scheduling."""
        if node_pools.is_pool(manifest):
            self.pools.append(node_pools.read_pool(manifest))
        elif groups := read_node_groups(manifest):
            self.pools += groups
        elif manifest.kind and model_of_class(manifest.api[0], manifest.kind):
            self.node_classes.append(manifest)
        elif manifest.kind == "nodeoverlay":
            self.overlays.append(node_pools.read_overlay(manifest))
        elif manifest.kind == autoscalers.KIND:
            self.autoscalers.append(autoscalers.read_autoscaler(manifest))
        else:
            return bool(manifest.kind) and self._add_workloads(manifest)
        return True

    def _add_workloads(self, manifest: Manifest) -> bool:
        defaults = self.container_defaults.get(manifest.namespace or DEFAULT_NAMESPACE, NO_DEFAULTS)
        found = read_workloads(manifest, defaults)
        (self.daemon_sets if manifest.kind == "daemonset" else self.workloads).extend(found)
        if found and (controller := read_controller(manifest)):
            self.controllers.append(controller)
        return bool(found)

    def after(
        self, edits: Sequence[Edit], new_object: str | None = None
    ) -> tuple["Cluster", dict[Field, Field]]:
        """The cluster with some objects edited or one added, and the new root of each of them."""
        roots = {root: edited(root, edits) for root in {edit.at.root for edit in edits}}
        changed = [Manifest(root["kind"].prose().lower(), root) for root in roots.values()]
        added = parse(Document("<suggested>", new_object)) if new_object else []
        fresh = Cluster(container_defaults=self.container_defaults)
        for manifest in (*changed, *added):
            fresh.add(manifest)

        def merged(name: str, root_of: Callable[[Any], Field]) -> list[Any]:
            own, new = getattr(self, name), getattr(fresh, name)
            return [old for old in own if root_of(old) not in roots] + new if new else list(own)

        lists = ("pools", "overlays", "daemon_sets", "workloads", "autoscalers")
        parts = {name: merged(name, attrgetter("at")) for name in lists}
        classes = merged("node_classes", attrgetter("root"))
        cluster = replace(self, **parts, node_classes=classes, errors=[])
        return cluster, roots | {manifest.root: manifest.root for manifest in added}


def read_cluster(paths: Iterable[str], exclude: Sequence[str] = ()) -> Cluster:
    """Read the files and folders. Raises InputError if they hold nothing to answer for."""
    paths = list(paths)
    return with_content(read_any_cluster(find_files(in_place(paths), exclude)), paths)


def with_content(cluster: Cluster, paths: Sequence[str]) -> Cluster:
    """The cluster, unless it holds nothing to answer for."""
    if not (cluster.pools or cluster.workloads or cluster.daemon_sets or cluster.autoscalers):
        if cluster.errors:
            raise InputError("\n".join(map(str, cluster.errors[:10])))
        names = ", ".join(map(name_of_path, paths))
        templates = sum(skipped.reason == TEMPLATE for skipped in cluster.skipped)
        remedy = f". Render its {count(templates, 'template')} first." if templates else ""
        raise InputError(f"holds no NodePool, workload or HorizontalPodAutoscaler{remedy}", names)
    return cluster


def read_any_cluster(files: Sequence[ManifestFile]) -> Cluster:
    """As `read_cluster`, but it may be empty."""
    found = read_repository(files, lambda m: bool(m.kind or read_node_groups(m)))
    cluster = Cluster(named=found.named, skipped=found.skipped, errors=found.errors)
    manifests = []
    for manifest in found.manifests:
        with cluster.setting_errors_aside():
            _refuse_misspelt_kind(manifest)
            if not _add_context(cluster, manifest):
                manifests.append(LiveObject.of(manifest))
    for manifest in without_offspring(manifests):
        with cluster.setting_errors_aside():
            if not cluster.add(manifest) and manifest.kind:
                cluster.unread_kinds[manifest.root["kind"].prose(manifest.kind)] += 1
    return cluster


def read_node_groups(manifest: Manifest) -> list[NodePool]:
    """The pools in an object of a kind that a node model reads, such as an eksctl file."""
    readers = [model.node_groups for model in MODELS if manifest.kind in model.node_groups.kinds]
    # The releases of one maker share a reader.
    return [pool for reader in dict.fromkeys(readers) for pool in reader.read(manifest)]


def _add_context(cluster: Cluster, manifest: Manifest) -> bool:
    """Note what changes how other objects are read. True if the object has no other bearing."""
    if manifest.kind == "limitrange":
        namespace = manifest.namespace or DEFAULT_NAMESPACE
        earlier = cluster.container_defaults.get(namespace, NO_DEFAULTS)
        with suppress(PlaceholderError):
            cluster.container_defaults[namespace] = read_limit_range(manifest.root, earlier)
        return True
    if manifest.kind == "configmap" or manifest.kind.endswith("nodeclass"):
        text = str(manifest.root["data"].value or manifest.root["spec"]["userData"].value)
        if "nvidia" in text.lower() and (sharing := _GPU_SHARING.search(text)):
            cluster.gpu_slices = max(cluster.gpu_slices, int(sharing[1]))
    return False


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
