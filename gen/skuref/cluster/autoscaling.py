"""What an HPA's CPU target means for its pods and for the nodes that they fill.

The scheduler packs by request, while the HPA steers use toward the target. Above 100% a full node
can run out of CPU before the HPA fires; no pod goes Pending, so Karpenter adds nothing either.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from skuref import keys
from skuref.cluster.findings import Finding, finding
from skuref.cluster.fit import Fit, Placement, Space
from skuref.cluster.index import positions
from skuref.documents import Field
from skuref.errors import InputError
from skuref.kubernetes.autoscalers import Autoscaler, CpuMetric
from skuref.kubernetes.pods import Container, Workload
from skuref.quantity import ZERO, Quantity
from skuref.wording import count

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
        return None if self.millicores is None else Quantity(math.ceil(self.millicores))


def trigger(percent: int, tolerance: float) -> int:
    """The least utilization at which the HPA scales up, in floats as the controller has it."""
    utilization = max(0, math.floor(percent * (1 + tolerance)) - 1)
    while not utilization / percent > 1 + tolerance:
        utilization += 1
    return utilization


def scaled_by(autoscaler: Autoscaler, workloads: list[Workload]) -> Workload | None:
    """An object with no namespace may be applied to any."""
    named = [
        each
        for each in workloads
        if each.name == autoscaler.target_name and autoscaler.target_kind in ("", each.kind)
    ]
    exact = (each for each in named if each.namespace == autoscaler.namespace)
    loose = (each for each in named if not each.namespace or not autoscaler.namespace)
    return next(exact, None) or next(loose, None)


def read_target(
    autoscaler: Autoscaler, metric: CpuMetric, workload: Workload | None
) -> tuple[Target, list[Finding]]:
    given = metric.percent or metric.value
    target = Target(autoscaler, workload, given or autoscaler.at)
    if given.is_placeholder:
        message = (
            "The HPA's target is a placeholder, so it is not evaluated. Render the file first."
        )
        return target, [finding("warning", "placeholder", given, message)]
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
        return target, [finding("error", "hpa-invalid-target", given, message)]
    target = target._replace(
        percent=percent, trigger_percent=trigger(percent, autoscaler.tolerance)
    )
    target, findings = _with_request(target, metric.container)
    return target, [*_above_100(target), *findings, *_held_by_limits(target)]


def _with_request(target: Target, container: str) -> tuple[Target, list[Finding]]:
    autoscaler, workload = target.autoscaler, target.workload
    if workload is None:
        message = (
            f"{autoscaler.target_kind} {autoscaler.target_name} is not among the manifests. "
            "Pass it too, to see the target in millicores."
        )
        return target, [finding("note", "hpa-no-workload", autoscaler.at, message)]
    if workload.demand is None:
        return target, []
    counted = [
        c for c in workload.demand.containers if c.runs_throughout and container in ("", c.name)
    ]
    if workload.demand.pod_level and not container:
        request = workload.demand.requests.get(keys.CPU, ZERO)
    else:
        whole = all(keys.CPU in each.requests for each in counted)
        request = sum((each.requests[keys.CPU] for each in counted), ZERO) if whole else ZERO
    if not request:
        return target, [_no_request(target, counted, container)]
    limits = [each.limits.get(keys.CPU) for each in counted]
    limit = sum(filter(None, limits), ZERO) if limits and all(limits) else None
    return target._replace(
        request=request,
        millicores=request.milli * (target.percent or 0) / 100,
        limit_percent=None if limit is None else 100 * limit.milli // request.milli,
    ), []


def _no_request(target: Target, counted: list[Container], named: str) -> Finding:
    lacking = [each.name for each in counted if not each.requests.get(keys.CPU)] or [named]
    message = (
        f"HPA {target.autoscaler.name} cannot compute utilization: container {', '.join(lacking)} "
        "has no CPU request. Give every container one."
    )
    return finding("warning", "hpa-no-request", target.at, message)


def _above_100(target: Target) -> Iterator[Finding]:
    if target.percent and target.percent > 100:
        meaning = f" It means {target.cpu} a pod, against a request of {target.request}."
        message = (
            f"The CPU target of {target.percent}% is valid, but above what the pods request."
            f"{meaning if target.cpu else ''} Make sure that nodes have the CPU to spare."
        )
        yield finding("warning", "hpa-above-100", target.at, message)


def _held_by_limits(target: Target) -> Iterator[Finding]:
    if target.limit_percent is not None and target.limit_percent < (target.trigger_percent or 0):
        message = (
            f"HPA {target.autoscaler.name} can never scale up: CPU limits stop the pods at "
            f"{target.limit_percent}%, and it acts from {target.trigger_percent}%. Raise the "
            "limits or lower the target."
        )
        yield finding("warning", "hpa-limit-below-target", target.at, message)


def node_findings(target: Target, placements: list[Placement]) -> Iterator[Finding]:
    """These assume nodes that are filled with this workload and evenly loaded."""
    if target.millicores is None or (target.trigger_percent or 101) <= 100:
        return
    fits: dict[Space, tuple[str, Fit]] = {}
    for placement in placements:
        index = placement.room.selection.index
        for space, types in placement.room.groups.items():
            if space not in fits and (shared := types & placement.fits.sure):
                name = index.types[next(positions(shared))].name
                fits[space] = (name, space.fit(placement.requests, target.millicores))
    yield from _overcommitted(target, list(fits.values()))
    yield from _stuck(target, fits)


def _overcommitted(target: Target, fits: list[tuple[str, Fit]]) -> Iterator[Finding]:
    for name, fit in fits:
        if fit.replicas and fit.sustainable is not None and fit.sustainable < fit.replicas:
            nodes = ""
            if (most := target.autoscaler.max_replicas) and fit.sustainable:
                nodes = (
                    f" At {most} replicas that is {count(math.ceil(most / fit.replicas), 'node')} "
                    f"where {math.ceil(most / fit.sustainable)} are needed."
                )
            message = (
                f"One {name} takes {fit.replicas} replicas but has CPU for {fit.sustainable} at "
                f"the target.{nodes} Request about {target.cpu} and lower the target."
            )
            yield finding("warning", "hpa-overcommitted", target.at, message)
            return


def _stuck(target: Target, fits: dict[Space, tuple[str, Fit]]) -> Iterator[Finding]:
    if not target.request or not target.trigger_percent:
        return
    for space, (name, fit) in fits.items():
        requested = (fit.replicas or 0) * target.request.milli
        # Allocatable is no hard cap on CPU, so only the whole machine's proves the point.
        if (
            requested
            and (ceiling := 100 * space.cpu_capacity // requested) < target.trigger_percent
        ):
            usual = 100 * dict(space.free)[keys.CPU] // requested
            message = (
                f"On a full {name}, evenly loaded, use tops out at {usual} to {ceiling}%, and HPA "
                f"{target.autoscaler.name} acts from {target.trigger_percent}%, so it will not "
                "scale up. Raise the request."
            )
            yield finding("warning", "hpa-full-node", target.at, message)
            return
