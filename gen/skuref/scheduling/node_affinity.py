"""Whether a pod may run in a pool at all, and on which of its types. Resources come later."""

from collections.abc import Iterator
from typing import NamedTuple

from skuref.core import keys
from skuref.kubernetes.pods import Workload
from skuref.kubernetes.requirements import Requirement, ValueSet, merge
from skuref.scheduling.label_keys import translate
from skuref.scheduling.pool_types import PoolTypes, unevaluated
from skuref.scheduling.type_set import NOTHING, Match


class Attempt(NamedTuple):
    """One reading of a pod's node affinity, held against a pool."""

    lines: list[Requirement]
    sets: dict[str, ValueSet]
    match: Match
    refusal: str | None = None


def attempts(
    workload: Workload, selection: PoolTypes, preferences: bool = True
) -> Iterator[Attempt]:
    """In Karpenter's order of relaxing: later required terms first, then fewer preferences."""
    if refusal := _refusal(workload, selection):
        yield Attempt([], {}, NOTHING, refusal)
        return
    required = workload.required_terms or [[]]
    preferred = [*workload.preferred_terms, []] if preferences else [[]]
    measurements = [(term, preferred[0]) for term in required]
    measurements += [(required[-1], preference) for preference in preferred[1:]]
    for term, preference in measurements:
        yield _attempt([*workload.selector, *term, *preference], workload, selection)


def _refusal(workload: Workload, selection: PoolTypes) -> str | None:
    if workload.uses_match_fields and workload.kind != "DaemonSet":
        return "Karpenter refuses matchFields"
    if selection.pool is None or workload.tolerations is None:
        return None
    untolerated = [
        str(taint)
        for taint in selection.pool.taints or ()
        if taint.effect != "PreferNoSchedule"
        and not any(toleration.covers(taint) for toleration in workload.tolerations)
    ]
    return f"it does not tolerate {', '.join(untolerated)}" if untolerated else None


def _attempt(written: list[Requirement], workload: Workload, selection: PoolTypes) -> Attempt:
    index, pool = selection.index, selection.pool
    lines = translate(written, index.rules)
    unreadable = {line.key for line in selection.lines if line.allowed is None}
    unsure = any(line.allowed is None for line in lines) or _tolerations_unsure(workload, selection)
    sets = dict(selection.sets)
    for key, wanted in merge(lines).items():
        if key in sets:
            if not sets[key].compatible(wanted):
                return Attempt(lines, sets, NOTHING, f"it and the pool disagree about {key}")
            sets[key] &= wanted
        elif key in selection.well_known or wanted.negative:
            sets[key] = wanted
        elif key in unreadable or any(line.hides_its_key for line in selection.lines):
            unsure = True
        elif pool is not None or _is_foreign(key, selection):
            return Attempt(
                lines, sets, NOTHING, f"it asks for {key}, which the pool does not define"
            )
    match = selection.match
    if lines:
        match &= index.select(sets) & unevaluated(lines, index)
    return Attempt(lines, sets, match.as_undecided() if unsure else match)


def _tolerations_unsure(workload: Workload, selection: PoolTypes) -> bool:
    taints = selection.pool.taints if selection.pool else []
    return taints is None or (bool(taints) and workload.tolerations is None)


def _is_foreign(key: str, selection: PoolTypes) -> bool:
    """With no pool to ask, a custom key is let pass, but not another provider's."""
    return (
        key.startswith("karpenter.") and key != keys.NODE_POOL and key not in selection.well_known
    )
