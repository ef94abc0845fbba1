"""What the site shows of the user's own NodePools."""

from collections import defaultdict
from typing import Any

from skuref import keys
from skuref.cluster import summaries
from skuref.cluster.explain import Explanation, Outlook
from skuref.cluster.fit import Room
from skuref.model import InstanceType
from skuref.quantity import ZERO, readable

_SMALLEST_TYPES = 3


def pool(explanation: Explanation, name: str) -> dict[str, Any]:
    rooms = (room for room in explanation.rooms if room.selection.name == name)
    return {
        "name": name,
        "sections": [_section(explanation, room) for room in rooms],
        "findings": [each for each in explanation.findings if each.pool == name],
        "not_evaluated": explanation.not_evaluated,
    }


def _section(explanation: Explanation, room: Room) -> dict[str, Any]:
    selection, index = room.selection, room.selection.index
    return {
        "cloud": index.cloud.title,
        "summary": summaries.pool(selection),
        "configuration": selection.configuration,
        "requirements": selection.lines,
        "daemon_sets": [each.name for each, _ in room.daemon_sets],
        "workloads": [_workload(outlook, room) for outlook in explanation.outlooks],
        "selected": [(each, _allocatable(each)) for each in index.members(selection.match.sure)],
        "undecided": index.names(selection.match.undecided),
    }


def _workload(outlook: Outlook, room: Room) -> dict[str, Any]:
    placement = outlook.placement_in(room)
    smallest = summaries.smallest(placement, outlook.cpu_at_target, _SMALLEST_TYPES)
    return {
        "title": outlook.workload.title,
        "requests": summaries.requests(outlook),
        "types": placement.fits.sure.bit_count(),
        "smallest": [(name, summaries.fit(fit)) for name, fit in smallest],
        "why_not": None if placement.fits.sure else summaries.without_fit(placement),
    }


def _allocatable(each: InstanceType) -> list[str]:
    amounts = each.karpenter.allocatable
    return [
        "unknown" if resource in each.unknown else readable(amounts.get(resource, ZERO))
        for resource in (keys.CPU, keys.MEMORY, keys.PODS)
    ]


def pools(explanation: Explanation) -> dict[str, Any]:
    return {
        "pools": [
            (each.name, summaries.pool(each), summaries.families(each))
            for each in explanation.pools
        ],
        "workloads": list(map(summaries.workload, explanation.outlooks)),
        "targets": list(map(summaries.target, explanation.targets)),
        "findings": explanation.findings,
        "not_evaluated": explanation.not_evaluated,
    }


def pools_by_type(explanation: Explanation) -> dict[str, list[tuple[str, bool]]]:
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for selection in explanation.pools:
        for types, sure in ((selection.match.sure, True), (selection.match.undecided, False)):
            for name in selection.index.names(types):
                found[name].append((selection.name or "", sure))
    return found
