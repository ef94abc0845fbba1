"""Edits to fields that bear on pods, in the kinds of object that skuref models only in part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from skuref.base.documents import Field, members_of
from skuref.cluster.reading.definitions import ObjectName
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.edited_fields import comparable
from skuref.cluster.review.objects import ClusterObjects
from skuref.cluster.review.pod_security import ENFORCE
from skuref.reference.node_models.registry import identifying_fields

_IS_DEFAULT = ("metadata", "annotations", "storageclass.kubernetes.io/is-default-class")
_MATCHED_BY_POLICIES = ("Namespace", "Deployment", "StatefulSet")
_IMMUTABLE = {
    "Deployment": ("selector",),
    "DaemonSet": ("selector",),
    "StatefulSet": ("selector", "serviceName", "volumeClaimTemplates"),
    "PersistentVolumeClaim": ("accessModes", "selector", "storageClassName", "volumeMode"),
}
"""The keys of each kind's `spec` that the API server lets no update change."""
_HOOKS = [("metadata", "annotations", key) for key in ("argocd.argoproj.io/hook", "helm.sh/hook")]
"""A hook may be deleted once it has run."""
_NOT_MODELLED: Mapping[str, Sequence[tuple[str, ...]]] = {
    "StorageClass": [
        ("provisioner",),
        ("parameters", "type"),
        ("parameters", "skuName"),
        ("volumeBindingMode",),
        ("allowedTopologies",),
    ],
    "Deployment": _HOOKS,
    "StatefulSet": _HOOKS,
    "RuntimeClass": [("handler",)],
    "ScaledObject": [("metadata", "annotations", "autoscaling.keda.sh/paused")],
    "Namespace": [
        ENFORCE,
        ("metadata", "annotations", "scheduler.alpha.kubernetes.io/node-selector"),
    ],
}


def unknown_in_objects(before: ClusterObjects, after: ClusterObjects) -> Iterator[Unread]:
    """An entry for each such edit."""
    if (defaults := _default_classes(before)) and not _default_classes(after):
        reason = "no StorageClass is the default now, so a new claim must name one"
        yield Unread.of_change(defaults[0], reason)
    for kind, key in identifying_fields():
        for was, now in zip(before.of_kind(kind), after.of_kind(kind), strict=False):
            stated, field = (root.get(*key.split(".")) for root in (was, now))
            if stated and stated.value != field.value:
                reason = f"{key} changes, so the file describes another cluster"
                yield Unread.of_change(field or now, reason)
    for kind, keys in _IMMUTABLE.items():
        for (name, was, now), key in product(_kept(kind, before, after), keys):
            stated, field = was.get("spec", key), now.get("spec", key)
            if stated and comparable(stated.value) != comparable(field.value):
                reason = f"{name} changes {key}, which takes effect only if it is deleted first"
                yield Unread.of_change(field or now, reason)
    for kind, paths in _NOT_MODELLED.items():
        for (name, was, now), path in product(_kept(kind, before, after), paths):
            is_unrestricted = path == ENFORCE and now.get(*path).value in (None, "privileged")
            if was.get(*path).value != now.get(*path).value and not is_unrestricted:
                reason = f"{name} changes {path[-1]}, and skuref cannot tell how that affects pods"
                yield Unread.of_change(now.get(*path) or now, reason)
    yield from _of_removed_api(before, after)
    if policies := after.policies():
        yield from _read_by_policies(policies, before, after)


def _of_removed_api(before: ClusterObjects, after: ClusterObjects) -> Iterator[Unread]:
    """Kubernetes has removed every beta version of these kinds."""
    for kind in ("HorizontalPodAutoscaler", "PodDisruptionBudget"):
        known = {root.get("apiVersion").known_text() for root in before.of_kind(kind)}
        for root in after.of_kind(kind):
            version = root.get("apiVersion").known_text()
            if "beta" in version and version not in known:
                reason = f"{ObjectName.of(root)} uses {version}, which Kubernetes no longer serves"
                yield Unread.of_change(root.get("apiVersion"), reason)


def _read_by_policies(
    policies: list[Field], before: ClusterObjects, after: ClusterObjects
) -> Iterator[Unread]:
    """Each edit to a label or an annotation whose key a policy that moves pods mentions."""
    text = str([policy.get("spec").value for policy in policies])
    for kind, section in product(_MATCHED_BY_POLICIES, ("labels", "annotations")):
        for name, was, now in _kept(kind, before, after):
            for key in sorted({key for key, _ in _marks(was, section) ^ _marks(now, section)}):
                if re.search(rf"(?<![\w/-]){re.escape(key)}(?![\w/-])", text):
                    reason = f"{name} changes {key}, by which a policy may move pods to a pool"
                    yield Unread.of_change(now, reason)


def _marks(root: Field, section: str) -> set[tuple[str, str]]:
    """The labels or the annotations of an object and of its pods."""
    holders = (root.get("metadata", section), root.get("spec", "template", "metadata", section))
    return {(str(mark.key), str(mark.value)) for holder in holders for mark in members_of(holder)}


def _default_classes(objects: ClusterObjects) -> list[Field]:
    classes = objects.of_kind("StorageClass")
    return [root for root in classes if root.get(*_IS_DEFAULT).value == "true"]


def _kept(
    kind: str, before: ClusterObjects, after: ClusterObjects
) -> list[tuple[ObjectName | None, Field, Field]]:
    """Each object of a kind that both sides have: its name, and itself before and after."""
    earlier = {ObjectName.of(root): root for root in before.of_kind(kind)}
    current = {ObjectName.of(root): root for root in after.of_kind(kind)}
    return [(name, earlier[name], now) for name, now in current.items() if name in earlier]
