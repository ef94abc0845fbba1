"""What an HPA's CPU target means for its pods and for the nodes that they fill.

The scheduler packs by request, while the HPA steers use toward the target. Above 100% a full node
can run out of CPU before the HPA fires; no pod goes Pending, so Karpenter adds nothing either.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.core.quantity import ZERO, Quantity
from skuref.base.core.wording import count
from skuref.base.documents import Field
from skuref.base.documents.files import nearness
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.autoscalers import Autoscaler, CpuMetric
from skuref.base.kubernetes.pods import Workload
from skuref.base.kubernetes.resources import Container
from skuref.cluster.explain.placeholders import how_to_supply
from skuref.cluster.scheduling.fit import Fit
from skuref.cluster.scheduling.placement import Placement

DEFAULT_PERCENT = 80


class Target(NamedTuple):
    """One CPU metric of an HPA. A figure is None where what it needs is missing."""

    autoscaler: Autoscaler
    workload: Workload | None
    at: Field
    percent: int | None = None
    request: Quantity | None = None
    millicores: float | None = None
    trigger_percent: int | None = None
    limit_percent: int | None = None

    @property
    def cpu(self) -> Quantity | None:
        """The use per pod at which the HPA aims."""
        return None if self.millicores is None else Quantity(math.ceil(self.millicores))


def trigger(percent: int, tolerance: float) -> int:
    """The least utilization at which the HPA scales up, in floats as the controller has it."""
    utilization = max(0, math.floor(percent * (1 + tolerance)) - 1)
    while not utilization / percent > 1 + tolerance:
        utilization += 1
    return utilization


def with_workloads(
    autoscalers: Sequence[Autoscaler], workloads: Sequence[Workload]
) -> Iterator[tuple[Autoscaler, Workload | None]]:
    """Each HPA and what it scales. An object with no namespace may be applied to any."""
    if not autoscalers:
        return
    by_name = defaultdict(list)
    for workload in workloads:
        by_name[workload.name].append(workload)
    for autoscaler in autoscalers:
        named = [
            w for w in by_name[autoscaler.target_name] if autoscaler.target_kind in ("", w.kind)
        ]
        named.sort(key=lambda w: -nearness(w.at.file, autoscaler.at.file))
        exact = (w for w in named if w.namespace == autoscaler.namespace)
        loose = (w for w in named if not w.namespace or not autoscaler.namespace)
        yield autoscaler, next(exact, None) or next(loose, None)


def read_target(
    autoscaler: Autoscaler, metric: CpuMetric, workload: Workload | None
) -> tuple[Target, list[Finding]]:
    """One CPU metric, and what is wrong with it."""
    given = metric.percent or metric.value
    target = Target(autoscaler, workload, given or autoscaler.at)
    if given.is_placeholder:
        message = (
            f"The HPA's target is a placeholder, so it is not evaluated. {how_to_supply(given)}"
        )
        return target, [codes.PLACEHOLDER.at(given, message)]
    try:
        if not metric.percent and metric.value:
            return target._replace(millicores=max(metric.value.quantity().milli, 0) or None), []
        percent = metric.percent.integer(DEFAULT_PERCENT, least=1)
        if percent >= 2**31:
            raise metric.percent.error("too large")
    except InputError:
        message = (
            "A CPU target must be a whole percentage of 1 or more, with no % sign, or a quantity."
        )
        return target, [codes.HPA_INVALID_TARGET.at(given, message)]
    target = target._replace(
        percent=percent, trigger_percent=trigger(percent, autoscaler.tolerance)
    )
    target, findings = _with_request(target, metric.container)
    return target, [*_above_100(target), *findings, *_held_by_limits(target)]


def _with_request(target: Target, named: str) -> tuple[Target, list[Finding]]:
    autoscaler, workload = target.autoscaler, target.workload
    if workload is None:
        message = (
            f"{autoscaler.target_kind} {autoscaler.target_name} is not in the files, so its HPA "
            "cannot be checked. Pass its manifest too."
        )
        return target, [codes.HPA_NO_WORKLOAD.at(autoscaler.at, message)]
    if workload.demand is None or not workload.demand.containers:
        return target, []
    counted = [
        container
        for container in workload.demand.containers
        if container.runs_throughout and named in ("", container.name)
    ]
    if workload.demand.pod_level and not named:
        request = workload.demand.requests.get(keys.CPU, ZERO)
    else:
        requests = [container.requests.get(keys.CPU) for container in counted]
        request = ZERO if None in requests else sum(filter(None, requests), ZERO)
    if not request:
        return target, [_no_request(target, counted, named)]
    limits = [container.limits.get(keys.CPU) for container in counted]
    limit = sum(filter(None, limits), ZERO) if limits and all(limits) else None
    return target._replace(
        request=request,
        millicores=request.milli * (target.percent or 0) / 100,
        limit_percent=None if limit is None else 100 * limit.milli // request.milli,
    ), []


def _no_request(target: Target, counted: list[Container], named: str) -> Finding:
    lacking = [container.name for container in counted if not container.requests.get(keys.CPU)]
    message = (
        f"HPA {target.autoscaler.name} cannot compute utilization: container "
        f"{', '.join(lacking or [named])} has no CPU request. Give every container one."
    )
    return codes.HPA_NO_REQUEST.at(target.at, message)


def _above_100(target: Target) -> Iterator[Finding]:
    if target.percent and target.percent > 100:
        meaning = f" Each pod will use {target.cpu} of CPU, but requests only {target.request}."
        message = (
            f"The CPU target of {target.percent}% is valid, but is more than the pods request."
            f"{meaning if target.cpu else ''} Make sure that nodes have the CPU to spare."
        )
        yield codes.HPA_ABOVE_100.at(target.at, message)


def _held_by_limits(target: Target) -> Iterator[Finding]:
    if target.limit_percent is not None and target.limit_percent < (target.trigger_percent or 0):
        message = (
            f"HPA {target.autoscaler.name} can never scale up. It adds replicas from "
            f"{target.trigger_percent}% CPU, but limits hold the pods at {target.limit_percent}%. "
            "Raise the limits or lower the target."
        )
        yield codes.HPA_LIMIT_BELOW_TARGET.at(target.at, message)


def node_findings(target: Target, placement: Placement) -> Iterator[Finding]:
    """Findings about nodes that are filled with the HPA's workload, and evenly loaded."""
    if target.millicores is None or (target.trigger_percent or 101) <= 100:
        return
    index = placement.template.index
    fits = [
        (index.types[types.first].name, fit, types.first)
        for fit, types in placement.by_fit(placement.typical_types, target.millicores)
    ]
    yield from _overcommitted(target, fits)
    yield from _stuck(target, placement, fits)


def _overcommitted(target: Target, fits: list[tuple[str, Fit, int]]) -> Iterator[Finding]:
    for name, fit, _ in fits:
        if fit.replicas and fit.sustainable is not None and fit.sustainable < fit.replicas:
            nodes = ""
            if (most := target.autoscaler.max_replicas) and fit.sustainable:
                nodes = (
                    f" {most} replicas would get {count(math.ceil(most / fit.replicas), 'node')}, "
                    f"but need {math.ceil(most / fit.sustainable)}."
                )
            message = (
                f"One {name} holds {count(fit.replicas, 'replica')}, but has CPU for only "
                f"{fit.sustainable} at the HPA's target.{nodes} Request about {target.cpu} of CPU, "
                "and lower the target to match."
            )
            yield codes.HPA_OVERCOMMITTED.at(target.at, message)
            return


def _stuck(
    target: Target, placement: Placement, fits: list[tuple[str, Fit, int]]
) -> Iterator[Finding]:
    if not target.request or not target.trigger_percent:
        return
    for name, fit, position in fits:
        free = placement.template.free(position)
        requested = (fit.replicas or 0) * target.request.milli
        # Allocatable is no hard cap on CPU, so only the whole machine's proves the point.
        if requested and (ceiling := 100 * free.cpu_capacity // requested) < target.trigger_percent:
            usual = 100 * dict(free.free)[keys.CPU] // requested
            message = (
                f"HPA {target.autoscaler.name} will not scale up on a full {name}. It adds "
                f"replicas from {target.trigger_percent}% CPU, but evenly loaded pods run out of "
                f"CPU at {usual} to {ceiling}%. Raise the request, and lower the target to match."
            )
            yield codes.HPA_FULL_NODE.at(target.at, message)
            return
