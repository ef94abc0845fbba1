"""Findings about a NodePool."""

from collections.abc import Iterator

from skuref.core import keys
from skuref.core.wording import count, near, some
from skuref.documents import Field
from skuref.explain.requirements import line_findings, merge_findings, pool_key
from skuref.findings import codes
from skuref.findings.finding import Finding, Level
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.requirements import Requirement
from skuref.scheduling.pool_types import PoolTypes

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
    pool: NodePool, selection: PoolTypes, corrected_keys: frozenset[str], asked_by_pods: set[str]
) -> Iterator[Finding]:
    """What is wrong with one NodePool."""
    index = selection.index
    written = selection.lines[: len(pool.requirements) + len(pool.labels)]
    for position, line in enumerate(written):
        if problem := pool_key(line, index, corrected_keys):
            yield problem
        elif position < len(pool.requirements) and is_custom(line, selection):
            message = (
                f"{line.key} is not a key of {index.cloud.title} types, so it filters nothing and "
                "is stamped on every node. That is right only if it is a label of your own."
            )
            level: Level = "note" if line.key in asked_by_pods else "warning"
            yield codes.UNKNOWN_KEY.at(line.at, message, level)
        yield from line_findings(line, index)
    yield from merge_findings(selection.lines, index)
    yield from _misplaced(pool, selection, asked_by_pods)
    yield from _misspelt(pool)
    yield from _notes(pool, selection)
    if max(len(pool.requirements), len(pool.labels)) > _MOST_REQUIREMENTS:
        message = (
            f"A NodePool may have {_MOST_REQUIREMENTS} requirements and as many labels. Merge some."
        )
        yield codes.TOO_MANY_REQUIREMENTS.at(pool.at, message)
    if selection.shortage:
        message = (
            f"Pool {pool.name} launches nothing: {selection.shortage}. Widen the pool or lower it."
        )
        yield codes.MIN_VALUES.at(selection.shortage.line.at, message)
    elif not selection.match.possible:
        yield _selects_nothing(pool, selection)


def is_custom(line: Requirement, selection: PoolTypes) -> bool:
    """Whether the key is not a well-known one."""
    return line.key not in selection.well_known and not line.hides_its_key


def _misplaced(pool: NodePool, selection: PoolTypes, asked_by_pods: set[str]) -> Iterator[Finding]:
    for path, home in () if pool.is_provisioner else _WRONG_PLACES.items():
        field = pool.at
        for key in path.split("."):
            field = field[key]
        if field and not field.is_placeholder:
            yield codes.MISPLACED_FIELD.at(field, f"{path} does nothing. Move it to {home}.")
    own = pool.at["metadata"]["labels"]
    for key, value in () if own.is_placeholder else own.items():
        if key not in selection.sets and (key in asked_by_pods or key in selection.index.declared):
            home = "spec.labels" if pool.is_provisioner else _LABELS_HOME
            message = f"{key} labels the pool itself, and nodes never get it. Move it to {home}."
            yield codes.MISPLACED_LABELS.at(value, message)


def _misspelt(pool: NodePool) -> Iterator[Finding]:
    spec = pool.at["spec"] if pool.is_provisioner else pool.at["spec"]["template"]["spec"]
    for key, field in () if spec.is_placeholder else spec.items():
        for meant in near(key, _FIELDS_THAT_SELECT, 1, cutoff=0.85):
            if meant != key:
                message = f"A pool has no field {key}. Write {meant}."
                yield codes.UNKNOWN_FIELD.at(field, message)


def _notes(pool: NodePool, selection: PoolTypes) -> Iterator[Finding]:
    auto_mode = selection.index.model.api_groups[-1]
    prefix = f"{auto_mode}/{selection.index.rules.name_start}"
    uses_its_keys = any(line.key.startswith(prefix) for line in pool.requirements)
    if auto_mode not in selection.index.rules.domains and (
        pool.class_ref.group == auto_mode or uses_its_keys
    ):
        message = (
            "EKS Auto Mode has its own list of types and its own reservations, "
            "which are not modelled."
        )
        yield codes.AUTO_MODE.at(pool.at, message)
    for field in pool.hidden:
        message = (
            f"{field.path} holds a placeholder, so it is not evaluated. Render the file first."
        )
        yield codes.PLACEHOLDER.at(field, message, "note")
    index, undecided = selection.index, selection.match.undecided
    if unknown := [
        key for key in selection.sets if index.label(key, selection.sets[key]).undecided & undecided
    ]:
        message = (
            f"{count(len(undecided), 'type')} of pool {pool.name} cannot be decided, since "
            f"the sources do not settle {some(map(keys.short, unknown))}. Use a snapshot from "
            "`skuref fetch`."
        )
        yield codes.UNDECIDED.at(pool.at, message)


def _selects_nothing(pool: NodePool, selection: PoolTypes) -> Finding:
    index, sets = selection.index, selection.sets
    lead = f"Pool {pool.name} selects no {index.cloud.title} type"
    at: Field = pool.at
    if by_labels := index.select(sets).possible:
        first = index.members(by_labels, 1)[0]
        why = " ".join(selection.verdict(first.name)[1])
        message = f"{lead} that Karpenter would launch. {first.name}: {why} Widen the pool."
        return codes.SELECTS_NOTHING.at(at, message)
    without = {
        key: (index.select({k: v for k, v in sets.items() if k != key}) & index.launchable).possible
        for key in sets
    }
    hopeless = [key for key in sets if not index.label(key, sets[key]).possible]
    culprit = hopeless[0] if hopeless else max(without, key=lambda key: len(without[key]))
    lines = [line for line in selection.lines if line.key == culprit]
    if lines and (hopeless or without[culprit]):
        at = lines[0].at
        asked = " and ".join(line.demand for line in lines)
        left = count(len(without[culprit]), "type")
        message = (
            f"{lead}: none {'' if hopeless else 'that is left '}has {culprit} {asked}. "
            f"Without that it selects {left}."
        )
    else:
        message = (
            f"{lead}: no type meets all its requirements. Try --type NAME on one that you expect."
        )
    return codes.SELECTS_NOTHING.at(at, message)
