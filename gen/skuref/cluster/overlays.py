"""The extended resources that NodeOverlays give to a pool's types."""

from collections.abc import Iterator
from itertools import combinations

from skuref import keys
from skuref.cluster.findings import Finding, finding
from skuref.cluster.index import positions
from skuref.cluster.selection import Selection
from skuref.cluster.vocabulary import translate
from skuref.kubernetes.karpenter import Overlay
from skuref.kubernetes.requirements import merge
from skuref.model import Resources

_CORE_RESOURCES = frozenset({keys.CPU, keys.MEMORY, keys.STORAGE, keys.PODS})


def overlay(
    selection: Selection, overlays: list[Overlay]
) -> tuple[dict[int, Resources], list[Finding]]:
    """By position in the index, what replaces a type's own amounts; and what is wrong."""
    fixed = _CORE_RESOURCES | selection.index.cloud.vocabulary.fixed_resources
    findings = []
    reach: list[tuple[Overlay, int]] = []
    for each in overlays:
        if refused := sorted(fixed & each.capacity.keys()):
            message = (
                f"A NodeOverlay cannot set {', '.join(refused)}, so it is not applied. Remove that."
            )
            findings.append(finding("error", "overlay-refused", each.at, message))
        elif each.capacity:
            reach.append((each, _reach(each, selection)))
    clashes = list(_clashes(reach))
    for one, other in clashes:
        message = (
            f"NodeOverlays {one.name} and {other.name} have the same weight and set the same "
            "resource, so neither is applied here. Give them different weights."
        )
        findings.append(finding("error", "overlay-conflict", other.at, message))

    amounts: dict[int, Resources] = {}
    for each, types in sorted(reach, key=lambda pair: pair[0].weight):
        if types and not any(each in clash for clash in clashes):
            message = (
                "This counts only while the NodeOverlay feature gate is on. It is off by default."
            )
            findings.append(finding("note", "overlay-gate", each.at, message))
            for position in positions(types):
                amounts.setdefault(position, {}).update(each.capacity)
    return amounts, findings


def _reach(overlay: Overlay, selection: Selection) -> int:
    lines = translate(overlay.requirements, selection.index.cloud.vocabulary)
    if any(line.allowed is None for line in lines):
        return 0
    sets = merge(lines)
    for key, wanted in sets.items():
        if key in selection.sets:
            if not selection.sets[key].compatible(wanted):
                return 0
        elif key not in selection.well_known and not wanted.negative:
            return 0
    return selection.index.select(sets).sure & selection.match.possible


def _clashes(reach: list[tuple[Overlay, int]]) -> Iterator[tuple[Overlay, Overlay]]:
    for (one, its_types), (other, other_types) in combinations(reach, 2):
        shared = one.capacity.keys() & other.capacity.keys()
        if one.weight == other.weight and its_types & other_types and shared:
            yield one, other
