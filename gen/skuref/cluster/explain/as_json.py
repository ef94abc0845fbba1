"""An explanation as JSON. It can run to millions of cells, so it is written as it is made."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Raw

from skuref.base.core.frozen import FrozenDict
from skuref.base.kubernetes.node_pools import NodePool
from skuref.cluster.explain.autoscaling import Target
from skuref.cluster.explain.coverage import Coverage
from skuref.cluster.explain.examples import cheapest_types
from skuref.cluster.explain.explanation import Explanation, ScheduledWorkload, not_evaluated
from skuref.cluster.explain.reasons import verdict, why_not
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.scheduling.fit import FreeResources
from skuref.cluster.scheduling.placement import Placement, replicas_cap
from skuref.cluster.scheduling.resolution import Resolution
from skuref.cluster.scheduling.template import NodeClaimTemplate, millis
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.query.export import SCHEMA, encode

_CHEAPEST = 3


def stream(
    explanations: Sequence[Explanation], only: str | None = None, summary: bool = False
) -> Iterator[bytes]:
    """The JSON in pieces. Pools give their verdicts on the type `only`. `summary` counts types."""
    clusters = [explanation.cluster for explanation in explanations]
    unread_kinds = sum((cluster.unread_kinds for cluster in clusters), Counter[str]())
    head = {
        "schema": SCHEMA,
        **Coverage.of_all(explanation.coverage for explanation in explanations).as_json(),
        **_lists(explanations, only),
        "not_evaluated": not_evaluated(explanations),
        "unread_kinds": dict(sorted(unread_kinds.items())),
    }
    yield encode(head).removesuffix(b"}") + b',"workloads":['
    separator = b"\n"
    for explanation in explanations:
        for scheduled in explanation.workloads:
            for entry in _entries(scheduled, explanation.schedule.resolution, summary):
                yield separator + encode(entry)
                separator = b",\n"
    yield b"\n]}\n"


def _lists(explanations: Sequence[Explanation], only: str | None) -> dict[str, list[object]]:
    names = ("clusters", "pools", "autoscalers", "findings", "accepted")
    lists: dict[str, list[object]] = {name: [] for name in names}
    for explanation in explanations:
        in_cluster = {"cluster": explanation.cluster.name}
        lists["clusters"].append(cluster_entry(explanation.cluster, explanation.coverage))
        lists["pools"] += (entry | in_cluster for entry in _pools(explanation, only))
        lists["autoscalers"] += (_autoscaler(target) | in_cluster for target in explanation.targets)
        lists["findings"] += (finding.as_json() for finding in explanation.findings)
        lists["accepted"] += (finding.as_json() for finding in explanation.accepted)
    return lists


def cluster_entry(cluster: Cluster, coverage: Coverage) -> dict[str, object]:
    """One entry of `clusters`."""
    return {
        "name": cluster.name,
        "paths": cluster.paths,
        "told_apart_by": cluster.told_apart_by,
        "complete": coverage.complete,
    }


def _pools(explanation: Explanation, only: str | None) -> Iterator[dict[str, object]]:
    for template in explanation.pools:
        yield _pool(template, only)
    for pool, cloud, _ in explanation.schedule.resolution.unevaluated:
        yield _pool_head(pool, cloud) | {"selected": [], "undecided": []}


def _pool_head(pool: NodePool, cloud: str | None) -> dict[str, object]:
    return {
        "name": pool.name,
        "cloud": cloud,
        "file": pool.at.file,
        "line": pool.at.line,
        "model": None,
    }


def _pool(template: NodeClaimTemplate, only: str | None) -> dict[str, object]:
    assert template.pool is not None
    index = template.index
    entry = _pool_head(template.pool, index.cloud.id) | {
        "model": template.model.name,
        "configuration": template.types.description,
        "selected": index.names(template.selected.sure),
        "undecided": index.names(template.selected.undecided),
    }
    if only and (only in index.position or template.pool.group):
        selected, reasons = verdict(template, only)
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


def _entries(
    scheduled: ScheduledWorkload, resolution: Resolution, summary: bool
) -> Iterator[dict[str, object]]:
    workload = scheduled.workload
    head = {"name": workload.name, "kind": workload.kind, "namespace": workload.namespace or None}
    head["cluster"] = resolution.cluster.name
    fits: dict[tuple[object, ...], Raw] = {}
    for placement in scheduled.placements:
        template = placement.template
        entry: dict[str, object] = {
            **head,
            "pool": template.types.name,
            "cloud": template.types.cloud,
            "chosen": scheduled.is_chosen(placement),
            "requests": placement.requests,
            "refused_because": why_not(placement) if placement.is_refused_outright else None,
        }
        if placement is scheduled.first_fit:
            entry["cheapest"] = cheapest_types(
                placement, scheduled.replicas, resolution.provider, _CHEAPEST
            )
        if summary:
            yield entry | {
                "fits": len(placement.fits.sure),
                "may_fit": len(placement.fits.undecided),
            }
        else:
            yield entry | {"types": _types(placement, scheduled.cpu_at_target, fits)}
    for pool, cloud, _ in resolution.unevaluated:
        rest = {
            "chosen": False,
            "requests": workload.requests,
            "refused_because": None,
            "types": {},
        }
        yield {**head, "pool": pool.name, "cloud": cloud, **rest}


def _types(
    placement: Placement, cpu_at_target: float | None, fits: dict[tuple[object, ...], Raw]
) -> dict[str, Raw]:
    """The encoded fit on each type. `fits` keeps them for other pools of the same NodeClass."""
    template, requests = placement.sized, placement.requests
    blocked = placement.suits.possible - placement.fits.possible
    if placement.refusal is None:  # Most are only too small, which needs no look at each.
        blocked &= template.holding(millis(requests or {})).possible
    types: dict[str, Raw] = {}
    asked = FrozenDict(requests or {})
    parts = [(placement.suits.possible - blocked, replicas_cap(placement.pod.workload))]
    if blocked:
        parts.append((blocked, placement.cap(blocked.first)))
    for part, cap in parts:
        for free, names in _by_free_resources(template, part):
            if (fit := fits.get(key := (free, cap, asked))) is None:
                fit = fits[key] = Raw(encode(free.fit(requests, cpu_at_target, cap)))
            for name in names:
                types[name] = fit
    return types


@lru_cache(maxsize=256)
def _by_free_resources(
    template: NodeClaimTemplate, types: TypeSet
) -> tuple[tuple[FreeResources, tuple[str, ...]], ...]:
    alike = (
        (free, shared)
        for free, with_free in template.by_free_resources
        if (shared := with_free & types)
    )
    return tuple((free, tuple(template.index.names(shared))) for free, shared in alike)
