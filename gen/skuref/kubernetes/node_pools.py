"""Karpenter's own objects: NodePools of every version, Provisioners and NodeOverlays."""

from typing import NamedTuple

from skuref.core.instance_type import Resources
from skuref.documents import Field, PlaceholderError
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.pods import Taint
from skuref.kubernetes.requirements import Requirement, read_labels, read_requirements

POOL_KINDS = ("nodepool", "provisioner")


class ClassRef(NamedTuple):
    """A pool's reference to its NodeClass."""

    group: str
    kind: str
    name: str


class NodePool(NamedTuple):
    """A NodePool or a Provisioner."""

    name: str
    at: Field
    is_provisioner: bool
    weight: int
    class_ref: ClassRef
    kubelet: Field
    requirements: list[Requirement]
    labels: list[Requirement]
    taints: list[Taint] | None
    """None if a placeholder hides them."""
    limits: Resources
    hidden: list[Field]
    """Limits and taints that hold a placeholder."""


class Overlay(NamedTuple):
    """A NodeOverlay."""

    name: str
    at: Field
    weight: int
    requirements: list[Requirement]
    capacity: Resources


def is_pool(manifest: Manifest) -> bool:
    """Other projects have a NodePool kind too."""
    api = manifest.root["apiVersion"].prose("karpenter.sh")
    return manifest.kind in POOL_KINDS and api.lower().startswith(("karpenter.sh", "<"))


def read_pool(manifest: Manifest) -> NodePool:
    """Read a pool of any API version."""
    outer = manifest.root["spec"]
    old = manifest.kind == "provisioner"
    spec = outer if old else outer["template"]["spec"]
    ref = spec["providerRef" if old else "nodeClassRef"]
    limits, hidden = _limits(outer["limits"]["resources"] if old else outer["limits"])
    taints = _taints(spec["taints"])
    return NodePool(
        name=manifest.name,
        at=manifest.root,
        is_provisioner=old,
        weight=_weight(outer["weight"]),
        class_ref=ClassRef(
            ref["group"].prose() or ref["apiVersion"].prose().partition("/")[0],
            ref["kind"].prose(),
            ref["name"].prose(),
        ),
        kubelet=spec["kubeletConfiguration" if old else "kubelet"],
        requirements=read_requirements(spec["requirements"]),
        labels=read_labels(outer["labels"] if old else outer["template"]["metadata"]["labels"]),
        taints=taints,
        limits=limits,
        hidden=hidden if taints is not None else [*hidden, spec["taints"]],
    )


def read_overlay(manifest: Manifest) -> Overlay:
    """Read a NodeOverlay."""
    spec = manifest.root["spec"]
    return Overlay(
        name=manifest.name,
        at=manifest.root,
        weight=_weight(spec["weight"]),
        requirements=read_requirements(spec["requirements"]),
        capacity=spec["capacity"].quantities(),
    )


def _weight(field: Field) -> int:
    return 0 if field.is_placeholder else field.integer()


def _limits(field: Field) -> tuple[Resources, list[Field]]:
    if field.is_placeholder:
        return {}, [field]
    given = {name: amount for name, amount in field.items() if amount}
    known = {name: amount.quantity() for name, amount in given.items() if not amount.is_placeholder}
    return known, [amount for amount in given.values() if amount.is_placeholder]


def _taints(field: Field) -> list[Taint] | None:
    try:
        return [
            Taint(taint["key"].text(), taint["value"].text(), taint["effect"].text())
            for taint in field
        ]
    except PlaceholderError:
        return None
