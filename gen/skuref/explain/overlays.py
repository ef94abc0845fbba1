"""The extended resources that NodeOverlays give to a pool's types."""

from collections.abc import Iterator
from itertools import combinations

from skuref.core import keys
from skuref.core.instance_type import Resources
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.node_pools import Overlay
from skuref.kubernetes.requirements import merge
from skuref.scheduling.label_keys import translate
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_set import NO_TYPES, TypeSet

_CORE_RESOURCES = frozenset({keys.CPU, keys.MEMORY, keys.STORAGE, keys.PODS})


def overlay(
    selection: PoolTypes, overlays: list[Overlay]
) -> tuple[dict[int, Resources], list[Finding]]:
    """By position in the index, what replaces a type's own amounts; and what is wrong."""
    fixed = _CORE_RESOURCES | selection.index.model.fixed_resources
    findings = []
    reach: list[tuple[Overlay, TypeSet]] = []
    for node_overlay in overlays:
        if refused := sorted(fixed & node_overlay.capacity.keys()):
            message = (
                f"A NodeOverlay cannot set {', '.join(refused)}, so it is not applied. Remove that."
            )
            findings.append(codes.OVERLAY_REFUSED.at(node_overlay.at, message))
        elif node_overlay.capacity:
            reach.append((node_overlay, _reach(node_overlay, selection)))
    clashes = list(_clashes(reach))
    for one, other in clashes:
        message = (
            f"NodeOverlays {one.name} and {other.name} have the same weight and set the same "
            "resource, so neither is applied here. Give them different weights."
        )
        findings.append(codes.OVERLAY_CONFLICT.at(other.at, message))

    amounts: dict[int, Resources] = {}
    for node_overlay, types in sorted(reach, key=lambda pair: pair[0].weight):
        if types and not any(node_overlay in clash for clash in clashes):
            message = (
                "This counts only while the NodeOverlay feature gate is on. It is off by default."
            )
            findings.append(codes.OVERLAY_GATE.at(node_overlay.at, message))
            for position in types:
                amounts.setdefault(position, {}).update(node_overlay.capacity)
    return amounts, findings


def _reach(overlay: Overlay, selection: PoolTypes) -> TypeSet:
    lines = translate(overlay.requirements, selection.index.rules)
    if any(line.allowed is None for line in lines):
        return NO_TYPES
    sets = merge(lines)
    for key, wanted in sets.items():
        if key in selection.sets:
            if not selection.sets[key].compatible(wanted):
                return NO_TYPES
        elif key not in selection.well_known and not wanted.negative:
            return NO_TYPES
    return selection.index.select(sets).sure & selection.match.possible


def _clashes(reach: list[tuple[Overlay, TypeSet]]) -> Iterator[tuple[Overlay, Overlay]]:
    for (one, its_types), (other, other_types) in combinations(reach, 2):
        shared = one.capacity.keys() & other.capacity.keys()
        if one.weight == other.weight and its_types & other_types and shared:
            yield one, other
