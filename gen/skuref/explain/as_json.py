"""An explanation as JSON. It can run to millions of cells, so it is written as it is made."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Raw

from skuref.explain.autoscaling import Target
from skuref.explain.explanation import Explanation, ScheduledWorkload
from skuref.export.tables import SCHEMA, encode
from skuref.scheduling.fit import FreeResources, NodeClaimTemplate
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_set import TypeSet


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
    for scheduled in explanation.workloads:
        for entry in _workloads(scheduled):
            yield separator + encode(entry)
            separator = b",\n"
    yield b"\n]}\n"


def _pool(selection: PoolTypes, only: str | None) -> dict[str, object]:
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


def _workloads(scheduled: ScheduledWorkload) -> Iterator[dict[str, object]]:
    workload = scheduled.workload
    requests = workload.requests
    fits: dict[FreeResources, Raw] = {}
    for placement in scheduled.placements:
        types = {}
        for free, names in _by_free_resources(placement.template, placement.suits.possible):
            if (fit := fits.get(free)) is None:
                fit = fits[free] = Raw(encode(free.fit(requests, scheduled.cpu_at_target)))
            for name in names:
                types[name] = fit
        yield {
            "name": workload.name,
            "kind": workload.kind,
            "namespace": workload.namespace or None,
            "pool": placement.template.selection.name,
            "cloud": placement.template.selection.cloud,
            "requests": requests,
            "refused_because": placement.refusal,
            "types": types,
        }


@lru_cache(maxsize=256)
def _by_free_resources(
    template: NodeClaimTemplate, types: TypeSet
) -> list[tuple[FreeResources, list[str]]]:
    groups: dict[FreeResources, list[str]] = {}
    for position in types:
        groups.setdefault(template.free[position], []).append(
            template.selection.index.types[position].name
        )
    return list(groups.items())
