"""An explanation as JSON. It can run to millions of cells, so it is written as it is made."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Raw

from skuref.cluster.autoscaling import Target
from skuref.cluster.explain import Explanation, Outlook
from skuref.cluster.fit import Room, Space
from skuref.cluster.index import positions
from skuref.cluster.selection import Selection
from skuref.tables.exported import SCHEMA, encode


def stream(explanation: Explanation, only: str | None = None) -> Iterator[bytes]:
    """`only` names a type of which each pool also gives its verdict."""
    head = {
        "schema": SCHEMA,
        "pools": [_pool(selection, only) for selection in explanation.pools],
        "autoscalers": list(map(_autoscaler, explanation.targets)),
        "findings": explanation.findings,
        "not_evaluated": explanation.not_evaluated,
    }
    yield encode(head).removesuffix(b"}") + b',"workloads":['
    separator = b"\n"
    for outlook in explanation.outlooks:
        for entry in _workloads(outlook):
            yield separator + encode(entry)
            separator = b",\n"
    yield b"\n]}\n"


def _pool(selection: Selection, only: str | None) -> dict[str, object]:
    index = selection.index
    entry: dict[str, object] = {
        "name": selection.name,
        "cloud": selection.cloud,
        "configuration": selection.configuration,
        "selected": index.names(selection.match.sure),
        "undecided": index.names(selection.match.undecided),
    }
    if only in index.position:
        selected, reasons = selection.verdict(only)
        entry["type"] = {"name": only, "selected": selected, "reasons": reasons}
    return entry


def _autoscaler(target: Target) -> dict[str, object]:
    return {
        "name": target.autoscaler.name,
        "workload": target.autoscaler.target_name,
        "target_percent": target.percent,
        "target_cpu": target.cpu,
        "request_cpu": target.request,
        "scales_up_from_percent": target.trigger_percent,
        "limit_percent": target.limit_percent,
    }


def _workloads(outlook: Outlook) -> Iterator[dict[str, object]]:
    workload = outlook.workload
    requests = workload.requests
    fits: dict[Space, Raw] = {}
    for placement in outlook.placements:
        types = {}
        for space, names in _by_space(placement.room, placement.suits.possible):
            if (fit := fits.get(space)) is None:
                fit = fits[space] = Raw(encode(space.fit(requests, outlook.cpu_at_target)))
            for name in names:
                types[name] = fit
        yield {
            "name": workload.name,
            "kind": workload.kind,
            "namespace": workload.namespace or None,
            "pool": placement.room.selection.name,
            "cloud": placement.room.selection.cloud,
            "requests": requests,
            "refused_because": placement.refusal,
            "types": types,
        }


@lru_cache(maxsize=256)
def _by_space(room: Room, mask: int) -> list[tuple[Space, list[str]]]:
    groups: dict[Space, list[str]] = {}
    for position in positions(mask):
        groups.setdefault(room.spaces[position], []).append(
            room.selection.index.types[position].name
        )
    return list(groups.items())
