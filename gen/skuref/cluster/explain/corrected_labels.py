"""The types that a pod misses because it selects on a label as a rule has it, and the way out."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import InstanceType
from skuref.base.documents.yaml_text import objects_yaml
from skuref.base.findings.finding import Fix
from skuref.base.kubernetes.edits import Edit, edited
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.explain.label_keys import LABEL_VALUE, is_label
from skuref.cluster.scheduling.placement import place
from skuref.cluster.scheduling.relaxation import Pod, relaxations
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.reference.corrections.added_labels import MOST_POOLS, pool_key
from skuref.reference.corrections.workarounds import listing

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


class MissedTypes(NamedTuple):
    """Types of one pool on which a pod fits only by the corrected values of some labels."""

    template: NodeClaimTemplate
    members: list[InstanceType]
    keys: set[str]
    fix: Fix


def missed_types(workload: Workload, schedule: Schedule) -> MissedTypes | None:
    """The types that the workload misses in the first pool where it misses any."""
    if not workload.required_lines:
        return None
    placements = schedule.placements(workload)
    for placement in placements:
        template = placement.template
        if template.pool is None or schedule.is_rejected(template):
            continue
        has_a_pool = any(other.fits.possible for other in placements)
        for pod in schedule.steps(workload, template):
            is_required = pod.requirements == pod.strict
            if is_required and (missed := _missed(pod, template, schedule, has_a_pool)):
                return missed
    return None


def _missed(
    pod: Pod, template: NodeClaimTemplate, schedule: Schedule, has_a_pool: bool
) -> MissedTypes | None:
    index, asked = template.index, pod.requirements
    added = asked.keys() & template.types.corrected_keys - template.types.requirements.keys()
    if added and has_a_pool:
        added = set()
    # A pod that only shuns a value, and has a node, gains nothing from a longer list of types.
    judged = {
        key
        for key in added | (asked.keys() & index.declared)
        if not (has_a_pool and asked[key].negative)
    }
    selected = template.selected.possible
    at_issue: set[str] = set()
    candidates = []
    if not added:
        selected &= index.corrected
    for position in selected:
        member = index.types[position]
        believed, real = member.karpenter.labels, member.corrected.labels
        changed = [key for key in judged if believed.get(key) != real.get(key)]
        failing = {key for key in changed if not asked[key].admits(believed.get(key, ()))}
        if failing and _meets(member, pod, changed):
            at_issue |= failing
            candidates.append(position)
    if not candidates or not (tried := _selecting_types(pod, at_issue, template, schedule)):
        return None
    fix, workload = tried
    fits = place(relaxations(workload, index.rules, schedule.policy), template).fits.possible
    taken = {
        name
        for other in schedule.placements(pod.workload)
        for name in other.template.index.names(other.fits.possible)
    }
    fitting = (index.types[position] for position in candidates if position in fits)
    members = [member for member in fitting if member.name not in taken]
    if not members:
        return None
    if at_issue <= added:
        fix = _labelling_pools(template, members, sorted(at_issue)) or fix
    return MissedTypes(template, members, at_issue, fix)


def _meets(member: InstanceType, pod: Pod, label_keys: Collection[str]) -> bool:
    """Whether the type's corrected labels meet the pod's requirements on these keys."""
    labels = member.corrected.labels
    return all(pod.requirements[key].admits(labels.get(key, ())) for key in label_keys)


def _one_of(template: NodeClaimTemplate, members: list[InstanceType]) -> dict[str, object]:
    """A requirement that picks just these types."""
    families = {member.name: member.family for member in template.index.types}
    names = [member.name for member in members]
    key, values = listing(names, families, template.index.rules.grouping[-1])
    return {"key": key, "operator": "In", "values": values}


def _selecting_types(
    pod: Pod, at_issue: set[str], template: NodeClaimTemplate, schedule: Schedule
) -> tuple[Fix, Workload] | None:
    """A fix that lists types in place of the pod's lines on these keys, and the edited workload."""
    workload = pod.workload
    lines = [line for line in pod.lines if line.key in at_issue]
    if any(line.at.root is not workload.at.root for line in lines):
        return None
    meeting = [member for member in template.index.types if _meets(member, pod, at_issue)]
    by_type = _one_of(template, meeting)
    edits = [Edit("set", line.at, by_type) for line in lines if not is_label(line)]
    if in_selector := [line for line in lines if is_label(line)]:
        edits += (Edit("remove", line.at) for line in in_selector)
        terms = workload.spec["affinity"]["nodeAffinity"][_REQUIRED]["nodeSelectorTerms"]
        edits += (Edit("append", term["matchExpressions"], by_type) for term in terms)
        if not list(terms):
            edits.append(Edit("set", terms, [{"matchExpressions": [by_type]}]))
    try:
        cluster, roots = schedule.cluster.after(edits)
    except InputError:
        return None
    root = roots[workload.at.root]
    for after in cluster.workloads:
        if after.at.root is root and after.name == workload.name:
            spec = after.spec.value
            shown = {key: spec[key] for key in ("nodeSelector", "affinity") if key in spec}
            description = "Select those types directly, with this in the pod's spec."
            return Fix(description, tuple(edits), yaml=objects_yaml([shown])), after
    return None


def _labelling_pools(
    template: NodeClaimTemplate, members: list[InstanceType], added: list[str]
) -> Fix | None:
    """Copies of the pool that set the added labels, one for each set of values, if it can."""
    pool = template.pool
    if pool is None or pool.group or pool.is_provisioner or pool.spec.parent is None:
        return None
    if template.types.min_values or any(
        pool_key(key, template.index.rules) != key for key in added
    ):
        return None
    by_values = defaultdict(list)
    for member in members:
        by_values[tuple(member.corrected.labels[key][0] for key in added)].append(member)
    is_valid = all(LABEL_VALUE.fullmatch(value) for values in by_values for value in values)
    if len(by_values) > MOST_POOLS or not is_valid:
        return None
    root, labels = pool.at.root, pool.spec.parent["metadata"]["labels"]
    words = re.findall(r"[a-z0-9]+", f"{pool.name} {added[0].rpartition('/')[2]}".lower())
    copies = []
    for values, alike in sorted(by_values.items()):
        edits = [
            Edit("set", labels.exactly(key), value)
            for key, value in zip(added, values, strict=True)
        ]
        edits.append(Edit("append", pool.spec["requirements"], _one_of(template, alike)))
        copy = edited(root, edits).value
        name = "-".join([*words, *re.findall(r"[a-z0-9]+", " ".join(values).lower())])
        head = {"apiVersion": copy["apiVersion"], "kind": copy["kind"], "metadata": {"name": name}}
        copies.append(head | {"spec": copy["spec"]})
    description = f"Add this beside pool {pool.name}, so that nodes of those types get the label."
    return Fix(description, new_object=objects_yaml(copies))
