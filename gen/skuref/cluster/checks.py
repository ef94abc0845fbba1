"""Findings about a whole NodePool or workload."""

from collections.abc import Iterator

from skuref import keys
from skuref.cluster import lint
from skuref.cluster.findings import Finding, Level, finding
from skuref.cluster.fit import Fit, Placement
from skuref.cluster.selection import Selection
from skuref.cluster.vocabulary import translate
from skuref.documents import Field
from skuref.kubernetes.karpenter import NodePool
from skuref.kubernetes.pods import Workload
from skuref.kubernetes.requirements import Requirement
from skuref.quantity import readable
from skuref.wording import count, near, some

_MOST_REQUIREMENTS = 100
_FIELDS_THAT_SELECT = ("requirements", "taints", "nodeClassRef", "kubelet")
_LABELS_HOME = "spec.template.metadata.labels"
_WRONG_PLACES = {
    "spec.labels": _LABELS_HOME,
    "spec.template.labels": _LABELS_HOME,
    "spec.template.spec.labels": _LABELS_HOME,
    "spec.template.spec.metadata": "spec.template.metadata",
    "spec.requirements": "spec.template.spec.requirements",
    "spec.template.requirements": "spec.template.spec.requirements",
    "spec.taints": "spec.template.spec.taints",
    "spec.template.taints": "spec.template.spec.taints",
}


def check_pool(
    pool: NodePool, selection: Selection, corrected_keys: frozenset[str], asked_by_pods: set[str]
) -> Iterator[Finding]:
    index = selection.index
    written = selection.lines[: len(pool.requirements) + len(pool.labels)]
    for position, line in enumerate(written):
        if problem := lint.pool_key(line, index, corrected_keys):
            yield problem
        elif position < len(pool.requirements) and _is_custom(line, selection):
            message = (
                f"{line.key} is not a key of {index.cloud.title} types, so it filters nothing and "
                "is stamped on every node. That is right only if it is a label of your own."
            )
            level: Level = "note" if line.key in asked_by_pods else "warning"
            yield finding(level, "unknown-key", line.at, message)
        yield from lint.line_findings(line, index)
    yield from lint.merge_findings(selection.lines, index)
    yield from _misplaced(pool, selection, asked_by_pods)
    yield from _misspelt(pool)
    yield from _notes(pool, selection)
    if max(len(pool.requirements), len(pool.labels)) > _MOST_REQUIREMENTS:
        message = (
            f"A NodePool may have {_MOST_REQUIREMENTS} requirements and as many labels. Merge some."
        )
        yield finding("error", "too-many-requirements", pool.at, message)
    if selection.shortage:
        message = (
            f"Pool {pool.name} launches nothing: {selection.shortage}. Widen the pool or lower it."
        )
        yield finding("error", "min-values", selection.shortage.line.at, message)
    elif not selection.match.possible:
        yield _selects_nothing(pool, selection)


def _is_custom(line: Requirement, selection: Selection) -> bool:
    return line.key not in selection.well_known and not line.hides_its_key


def _misplaced(pool: NodePool, selection: Selection, asked_by_pods: set[str]) -> Iterator[Finding]:
    for path, home in () if pool.is_provisioner else _WRONG_PLACES.items():
        field = pool.at
        for key in path.split("."):
            field = field[key]
        if field and not field.is_placeholder:
            yield finding(
                "error", "misplaced-field", field, f"{path} does nothing. Move it to {home}."
            )
    own = pool.at["metadata"]["labels"]
    for key, value in () if own.is_placeholder else own.items():
        if key not in selection.sets and (key in asked_by_pods or key in selection.index.declared):
            home = "spec.labels" if pool.is_provisioner else _LABELS_HOME
            message = f"{key} labels the pool itself, and nodes never get it. Move it to {home}."
            yield finding("warning", "misplaced-labels", value, message)


def _misspelt(pool: NodePool) -> Iterator[Finding]:
    spec = pool.at["spec"] if pool.is_provisioner else pool.at["spec"]["template"]["spec"]
    for key, field in () if spec.is_placeholder else spec.items():
        for meant in near(key, _FIELDS_THAT_SELECT, 1, cutoff=0.85):
            if meant != key:
                message = f"A pool has no field {key}. Write {meant}."
                yield finding("error", "unknown-field", field, message)


def _notes(pool: NodePool, selection: Selection) -> Iterator[Finding]:
    auto_mode = "eks.amazonaws.com"
    if pool.class_ref.group == auto_mode or any(
        line.key.startswith(f"{auto_mode}/instance-") for line in pool.requirements
    ):
        message = (
            "EKS Auto Mode has its own list of types and its own reservations, "
            "which are not modelled."
        )
        yield finding("note", "auto-mode", pool.at, message)
    for field in pool.hidden:
        message = (
            f"{field.path} holds a placeholder, so it is not evaluated. Render the file first."
        )
        yield finding("note", "placeholder", field, message)
    index, undecided = selection.index, selection.match.undecided
    if unknown := [
        key for key in selection.sets if index.label(key, selection.sets[key]).undecided & undecided
    ]:
        message = (
            f"{count(undecided.bit_count(), 'type')} of pool {pool.name} cannot be decided, since "
            f"the sources do not settle {some(map(keys.short, unknown))}. Use a snapshot from "
            "`skuref fetch`."
        )
        yield finding("note", "undecided", pool.at, message)


def _selects_nothing(pool: NodePool, selection: Selection) -> Finding:
    index, sets = selection.index, selection.sets
    lead = f"Pool {pool.name} selects no {index.cloud.title} type"
    at: Field = pool.at
    if by_labels := index.select(sets).possible:
        first = index.members(by_labels, 1)[0]
        why = " ".join(selection.verdict(first.name)[1])
        message = f"{lead} that Karpenter would launch. {first.name}: {why} Widen the pool."
        return finding("error", "selects-nothing", at, message)
    without = {
        key: (index.select({k: v for k, v in sets.items() if k != key}) & index.launchable).possible
        for key in sets
    }
    hopeless = [key for key in sets if not index.label(key, sets[key]).possible]
    culprit = hopeless[0] if hopeless else max(without, key=lambda key: without[key].bit_count())
    lines = [line for line in selection.lines if line.key == culprit]
    if lines and (hopeless or without[culprit]):
        at = lines[0].at
        asked = " and ".join(line.demand for line in lines)
        left = count(without[culprit].bit_count(), "type")
        message = (
            f"{lead}: none {'' if hopeless else 'that is left '}has {culprit} {asked}. "
            f"Without that it selects {left}."
        )
    else:
        message = (
            f"{lead}: no type meets all its requirements. Try --type NAME on one that you expect."
        )
    return finding("error", "selects-nothing", at, message)


def check_workload(
    workload: Workload, selections: list[Selection], corrected_keys: frozenset[str]
) -> Iterator[Finding]:
    """`selections` are all the pools, since a line is wrong only if it is wrong for every one."""
    if workload.placeholder:
        message = (
            f"{workload.title}: {workload.placeholder.problem}, so fit is unknown. "
            "Render the file first, such as with `helm template`."
        )
        yield Finding(
            "warning", "placeholder", message, workload.at.file, workload.placeholder.line
        )
    if workload.uses_match_fields and workload.kind != "DaemonSet":
        message = (
            "Karpenter launches no node for a pod that uses matchFields. Use matchExpressions."
        )
        yield finding("warning", "match-fields", workload.uses_match_fields, message)
    one_per_cloud = {selection.cloud: selection for selection in selections}.values()
    for line in workload.lines:
        if line.operator in ("Gte", "Lte"):
            message = (
                f"Pod affinity has no {line.operator}. Write Gt or Lt, with the bound moved by one."
            )
            yield finding("error", "invalid-operator", line.at, message)
        if not any(
            line.key in selection.sets and _is_custom(line, selection) for selection in selections
        ):
            by_cloud = [list(_check_pod_line(line, each, corrected_keys)) for each in one_per_cloud]
            yield from min(by_cloud, key=len, default=[])


def _check_pod_line(
    written: Requirement, selection: Selection, corrected_keys: frozenset[str]
) -> Iterator[Finding]:
    (line,) = translate([written], selection.index.cloud.vocabulary)
    if _is_custom(line, selection):
        if line.key in corrected_keys:
            yield lint.corrected_only(line, "no node has it")
        elif problem := lint.misspelt_key(line, selection.index, "so no node has it"):
            yield problem
    yield from lint.line_findings(line, selection.index)


def check_placements(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    if not placements or any(placement.fits.possible for placement in placements):
        return
    best = max(placements, key=lambda placement: placement.suits.possible.bit_count())
    where = f"In pool {best.room.selection.name}" if best.room.selection.pool else "In the catalog"
    mend = (
        "Lower its requests or allow larger types."
        if best.suits.possible
        else "Change its selector or tolerations, or the pool."
    )
    message = f"{workload.title} fits nowhere. {where}, {why_not(best)}. {mend}"
    yield finding("error", "fits-nowhere", workload.at, message)


def why_not(placement: Placement) -> str:
    if placement.refusal:
        return placement.refusal
    if closest := placement.closest():
        each, fit = closest
        return f"{each.name} comes closest and is short by {shortfall(fit)}"
    if not placement.room.selection.match.possible:
        return "the pool selects nothing"
    return "no type has the labels that it asks for"


def shortfall(fit: Fit) -> str:
    return " and ".join(
        f"{readable(amount)} of {resource}" for resource, amount in fit.short.items()
    )
