"""Findings about a workload."""

from collections.abc import Iterator

from msgspec.structs import replace

from skuref.core.quantity import readable
from skuref.explain.pools import is_custom
from skuref.explain.requirements import corrected_only, line_findings, misspelt_key
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.pods import Workload
from skuref.kubernetes.requirements import Requirement
from skuref.scheduling.fit import Fit, Placement
from skuref.scheduling.label_keys import translate
from skuref.scheduling.pool_types import PoolTypes


def check_workload(
    workload: Workload, selections: list[PoolTypes], corrected_keys: frozenset[str]
) -> Iterator[Finding]:
    """`selections` are all the pools, since a line is wrong only if it is wrong for every one."""
    if workload.placeholder:
        message = (
            f"{workload.title}: {workload.placeholder.problem}, so fit is unknown. "
            "Render the file first, such as with `helm template`."
        )
        yield replace(codes.PLACEHOLDER.at(workload.at, message), line=workload.placeholder.line)
    if workload.uses_match_fields and workload.kind != "DaemonSet":
        message = (
            "Karpenter launches no node for a pod that uses matchFields. Use matchExpressions."
        )
        yield codes.MATCH_FIELDS.at(workload.uses_match_fields, message)
    one_per_cloud = {selection.cloud: selection for selection in selections}.values()
    for line in workload.lines:
        if line.operator in ("Gte", "Lte"):
            message = (
                f"Pod affinity has no {line.operator}. Write Gt or Lt, with the bound moved by one."
            )
            yield codes.INVALID_OPERATOR.at(line.at, message)
        if not any(
            line.key in selection.sets and is_custom(line, selection) for selection in selections
        ):
            by_cloud = [
                list(_check_pod_line(line, selection, corrected_keys))
                for selection in one_per_cloud
            ]
            yield from min(by_cloud, key=len, default=[])


def _check_pod_line(
    written: Requirement, selection: PoolTypes, corrected_keys: frozenset[str]
) -> Iterator[Finding]:
    (line,) = translate([written], selection.index.rules)
    if is_custom(line, selection):
        if line.key in corrected_keys:
            yield corrected_only(line, "no node has it")
        elif problem := misspelt_key(line, selection.index, "so no node has it"):
            yield problem
    yield from line_findings(line, selection.index)


def check_placements(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    """An error if the workload fits nowhere."""
    if not placements or any(placement.fits.possible for placement in placements):
        return
    best = max(placements, key=lambda placement: len(placement.suits.possible))
    where = (
        f"In pool {best.template.selection.name}"
        if best.template.selection.pool
        else "In the catalog"
    )
    fix = (
        "Lower its requests or allow larger types."
        if best.suits.possible
        else "Change its selector or tolerations, or the pool."
    )
    message = f"{workload.title} fits nowhere. {where}, {why_not(best)}. {fix}"
    yield codes.FITS_NOWHERE.at(workload.at, message)


def why_not(placement: Placement) -> str:
    """Why a pool cannot take a workload."""
    if placement.refusal:
        return placement.refusal
    if closest := placement.closest():
        selection, fit = closest
        return f"{selection.name} comes closest and is short by {shortfall(fit)}"
    if not placement.template.selection.match.possible:
        return "the pool selects nothing"
    return "no type has the labels that it asks for"


def shortfall(fit: Fit) -> str:
    """How much of each resource is missing."""
    return " and ".join(
        f"{readable(amount)} of {resource}" for resource, amount in fit.short.items()
    )
