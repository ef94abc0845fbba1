"""DaemonSets that ran on every node of a pool, and will not after a change."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import count, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.review.drift import label_values
from skuref.cluster.review.pairing import paired_pools, paired_workloads
from skuref.cluster.scheduling.refusal import Refusal
from skuref.cluster.scheduling.relaxation import daemon_pods
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_set import NO_TYPES, TypeSet


class _Gap(NamedTuple):
    """The nodes of a pool on which a DaemonSet does not run, as types and in words."""

    types: TypeSet
    text: str


def left_behind(old: Schedule, new: Schedule) -> Iterator[Finding]:
    """A warning for each pool that a DaemonSet stops covering, and a note for a new pool."""
    pools = paired_pools(old, new)
    earlier = [template for template in old.templates if template.pool]
    if not earlier:
        return
    daemon_sets = paired_workloads(old.cluster.daemon_sets, new.cluster.daemon_sets)
    for (was, now), (before, after) in product(daemon_sets, pools):
        if not (after and after.pool and after.selected.possible):
            continue
        covered = [before] if before else earlier
        if all(_covers(was, template) for template in covered):
            yield from _on_pool(now, after, before is None, new.cluster.daemon_sets)
    has_new_pool = any(pair.new and not pair.old for pair in pools)
    gone = [pair.old for pair in pools if pair.old and not pair.new]
    for was, now in daemon_sets:
        covered = [template for template in gone if _covers(was, template)]
        if has_new_pool and covered and not any(_reaches(now, pool) for pool in new.templates):
            names = some(template.types.name or "" for template in covered)
            message = f"{now.title} ran on pool {names}, which is deleted, and now runs on no pool."
            yield codes.DAEMON_SET_LEFT_BEHIND.at(now.at, message)


def _on_pool(
    daemon_set: Workload, template: NodeClaimTemplate, is_new: bool, others: list[Workload]
) -> Iterator[Finding]:
    gap, name = _gap(daemon_set, template), template.types.name
    if gap is None or _is_meant(gap, daemon_set, template, others):
        return
    if is_new:
        message = f"ran on every node. In new pool {name} it will not run on {gap.text}."
    else:
        message = f"ran on every node of pool {name}, and will not run on {gap.text}."
    finding = codes.DAEMON_SET_LEFT_BEHIND.at(
        daemon_set.at, f"{daemon_set.title} {message}", level="note" if is_new else None
    )
    yield replace(finding, pool=name)


def _reaches(daemon_set: Workload, template: NodeClaimTemplate) -> bool:
    gap = _gap(daemon_set, template)
    return gap is None or gap.types != template.selected.possible


def _covers(daemon_set: Workload, template: NodeClaimTemplate) -> bool:
    return bool(template.selected.possible) and _gap(daemon_set, template) is None


def _gap(daemon_set: Workload, template: NodeClaimTemplate) -> _Gap | None:
    """What the kubelet's own checks leave out, whichever types Karpenter counts the pod on."""
    pods, selected = daemon_pods(daemon_set, template.index.rules), template.selected.possible
    if taints := template.untolerated(pods[0]):
        return _Gap(selected, f"any, since it does not tolerate {some(map(str, taints))}")
    reached = NO_TYPES
    for pod in pods:
        narrowed = template.narrowed(template.types.requirements, pod.requirements)
        if not isinstance(narrowed, Refusal):
            reached |= narrowed[1].possible
    missed = selected - reached
    if missed == selected:
        return _Gap(missed, "any, since their labels do not match its selector")
    if missed:
        names = some(template.index.names(missed))
        return _Gap(missed, f"{count(len(missed), 'type')} ({names})")
    if len(pods) == 1:
        for key, wanted in pods[0].requirements.items():
            values = label_values(template, key)
            is_of_type = key in template.index.declared - template.index.rules.placement
            if values is None or values.complement or is_of_type:
                continue
            if others := sorted(value for value in values.values if value not in wanted):
                return _Gap(NO_TYPES, f"those whose {key} is {some(others)}")
    return None


def _is_meant(
    gap: _Gap, daemon_set: Workload, template: NodeClaimTemplate, others: list[Workload]
) -> bool:
    """Whether the types lack what it is for, such as a GPU, or have a counterpart of it."""
    if not gap.types:
        return False
    index, missed = template.index, gap.types
    for key, wanted in daemon_pods(daemon_set, index.rules)[0].requirements.items():
        if key == keys.OS:
            missed &= index.label(key, wanted).possible
        elif key in index.declared and not wanted.negative:
            missed -= index.lacking(key)
    rest = template.selected.possible - gap.types
    if not missed or not rest:
        return not missed
    gaps = (_gap(other, template) for other in others if other.namespace == daemon_set.namespace)
    return any(other and other.types == rest for other in gaps)
