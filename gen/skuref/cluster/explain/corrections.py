"""Where what skuref knows of a type, and Karpenter does not, changes the answer."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.instance_type import Correction, InstanceType
from skuref.base.core.quantity import ZERO, Quantity
from skuref.base.core.wording import count, some
from skuref.base.documents import Document, Field, yaml_documents
from skuref.base.documents.yaml_text import requirements_yaml
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix, Level
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.explain.corrected_labels import missed_types
from skuref.cluster.scheduling.placement import Placement
from skuref.cluster.scheduling.pool_types import Requirements
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_providers import CatalogTypes
from skuref.reference.corrections.workarounds import listing

_Cause = tuple[InstanceType, Correction]


def corrections_for_pool(template: NodeClaimTemplate, schedule: Schedule) -> Iterator[Finding]:
    """A finding where a pool selects a corrected type by a wrong label, or picks it by name."""
    pool, index, asked = template.pool, template.index, template.types.requirements
    assert pool is not None
    has_workloads = bool(schedule.cluster.workloads)
    mislabelled: list[_Cause] = []
    named: list[_Cause] = []
    for position in index.corrected & template.selected.possible:
        member = index.types[position]
        wrong = _misjudged(template, position)
        doubted = any(correction.kind == "caution" for correction in member.corrections)
        if _fails_when_corrected(member, asked):
            mislabelled += _causes(member, asked.keys(), template, schedule)
        # With workloads, a miscounted device is reported on those that could use it.
        elif _picks_by_name(template) and (
            doubted or keys.CPU in wrong or (wrong and not has_workloads)
        ):
            named += _causes(member, wrong.keys(), template, schedule)
    subject = f"Pool {pool.name} selects"
    yield from _findings(mislabelled, subject, pool.at, excluded_from=template)
    yield from _findings(named, subject, pool.at, notes=("caution",))


def corrections_for_workload(
    workload: Workload, placements: Sequence[Placement], schedule: Schedule
) -> Iterator[Finding]:
    """A finding where a workload selects on a wrong label, or a miscount changes its fit."""
    if not workload.lines and not any("/" in resource for resource in workload.requests or ()):
        return
    has_a_pool = any(placement.fits.possible for placement in placements)
    yield from _missed_by_label(workload, schedule, has_a_pool)
    for placement in placements:
        template, index = placement.template, placement.template.index
        if template.pool is None:
            continue
        mislabelled, overrated, underrated = (list[_Cause]() for _ in range(3))
        for position in index.corrected & placement.suits.possible:
            member = index.types[position]
            believed, real = _replicas(placement, position)
            asked = placement.pod.requirements
            if position in placement.fits.possible and _fails_when_corrected(member, asked):
                mislabelled += _causes(member, asked.keys(), template, schedule)
            elif real != believed:
                causes = _causes(member, placement.requests or {}, template, schedule)
                (overrated if real < believed else underrated).extend(causes)
        subject = f"{workload.title} could run on"
        yield from _findings(mislabelled, subject, workload.at, excluded_from=template)
        yield from _findings(overrated, subject, workload.at)
        notes = ("fix", "caution") if has_a_pool else ()
        yield from _findings(underrated, subject, workload.at, notes=notes)


def _missed_by_label(workload: Workload, schedule: Schedule, has_a_pool: bool) -> Iterator[Finding]:
    """A finding for each rule by whose labels alone the workload would fit on some types."""
    if not (missed := missed_types(workload, schedule)):
        return
    template = missed.template
    causes = [
        (member, correction)
        for member in missed.members
        for correction in member.corrections
        if correction.kind != "caution"
        and _changes(correction, member, missed.keys, template, schedule)
    ]
    for correction, members in _by_rule(causes):
        message = (
            f"{correction.title} ({correction.rule}). {workload.title} would fit on "
            f"{_counted(members)} of pool {template.types.name}, but it selects on "
            f"{some(sorted(missed.keys))}, and real nodes do not carry the corrected value."
        )
        level: Level | None = "note" if has_a_pool else None
        finding = codes.CORRECTION.at(workload.at, message, missed.fix, level)
        yield replace(finding, rule=correction.rule)


def _changes(
    correction: Correction,
    member: InstanceType,
    at_issue: Collection[str],
    template: NodeClaimTemplate,
    schedule: Schedule,
) -> bool:
    """Whether the rule changes a label or a resource at issue, or may."""
    provider, config = schedule.resolution.provider, template.types.config
    if not config or not isinstance(provider, CatalogTypes):
        return True
    changed = provider.catalog.keys_changed_by(correction.rule, member.name, config)
    return not changed.isdisjoint(at_issue)


def _causes(
    member: InstanceType,
    at_issue: Collection[str],
    template: NodeClaimTemplate,
    schedule: Schedule,
) -> Iterator[_Cause]:
    """The type's cautions, and those of its fixes that change a label or a resource at issue."""
    for correction in member.corrections:
        if correction.kind == "caution" or (
            correction.kind == "fix" and _changes(correction, member, at_issue, template, schedule)
        ):
            yield member, correction


def _picks_by_name(template: NodeClaimTemplate) -> bool:
    rules, asked = template.index.rules, template.types.requirements
    naming = (keys.INSTANCE_TYPE, rules.grouping[-1], *rules.type_name_keys)
    return any(key in asked and not asked[key].complement for key in naming)


def _fails_when_corrected(member: InstanceType, asked: Requirements) -> bool:
    """Whether the type meets a requirement only by a label that is wrong."""
    believed, real = member.karpenter.labels, member.corrected.labels
    changed = (key for key in asked.keys() & believed.keys() if believed[key] != real.get(key))
    return any(not asked[key].admits(real.get(key, ())) for key in changed)


def _misjudged(template: NodeClaimTemplate, position: int) -> dict[str, Quantity]:
    """The real amount of each resource that the scheduler has wrong, NodeOverlays counted."""
    member = template.index.types[position]
    reported, real = member.karpenter.capacity, member.corrected.capacity
    believed = template.capacity(position)
    return {
        resource: real.get(resource, ZERO)
        for resource in real.keys() | reported.keys()
        if believed.get(resource, ZERO) == reported.get(resource, ZERO) != real.get(resource, ZERO)
    }


def _replicas(placement: Placement, position: int) -> tuple[int, int]:
    """How many fit on a type as the scheduler believes, and with its devices counted rightly."""
    requests = placement.requests or {}
    wrong = {
        r: n.milli
        for r, n in _misjudged(placement.template, position).items()
        if "/" in r and r in requests
    }
    if not wrong:
        return 0, 0
    free = placement.template.free(position)
    real = replace(free, free=tuple((dict(free.free) | wrong).items()))
    return free.fit(requests).replicas or 0, real.fit(requests).replicas or 0


def _exclusion(
    template: NodeClaimTemplate, correction: Correction, members: list[InstanceType]
) -> Fix | None:
    """The rule's own exclusion or, if it has none, one of these types."""
    pool, index = template.pool, template.index
    if pool is None or pool.group or not pool.spec:
        return None
    families = {member.name: member.family for member in index.types}
    key, values = listing([member.name for member in members], families, index.rules.grouping[-1])
    for root in yaml_documents(Document(correction.rule, correction.stock.yaml or "")):
        for line in root["requirements"]:
            if line["operator"].value == "NotIn":
                key, values = line["key"].prose(), [value.prose() for value in line["values"]]
    edit = Edit(
        "append", pool.spec["requirements"], {"key": key, "operator": "NotIn", "values": values}
    )
    text = requirements_yaml([(key, "NotIn", values)])
    return Fix(f"Add this to pool {pool.name}.", (edit,), yaml=text)


def _node_overlay(correction: Correction) -> Fix | None:
    """The correction's workaround as a fix, if the workaround is a NodeOverlay."""
    text = correction.stock.yaml or ""
    roots = yaml_documents(Document(correction.rule, text))
    if any(root.get("kind").value == "NodeOverlay" for root in roots):
        return Fix("Apply this NodeOverlay.", new_object=text)
    return None


def _by_rule(causes: list[_Cause]) -> list[tuple[Correction, list[InstanceType]]]:
    by_rule: dict[str, tuple[Correction, list[InstanceType]]] = {}
    for member, correction in causes:
        by_rule.setdefault(correction.rule, (correction, []))[1].append(member)
    return list(by_rule.values())


def _counted(members: list[InstanceType], noun: str = "type") -> str:
    return f"{count(len(members), noun)} ({some((member.name for member in members), 3)})"


def _findings(
    causes: list[_Cause],
    subject: str,
    at: Field,
    excluded_from: NodeClaimTemplate | None = None,
    notes: Collection[str] = (),
) -> Iterator[Finding]:
    """A finding for each rule among the causes. The kinds in `notes` are only noted.

    The fix excludes the types from the given pool, or else is the rule's NodeOverlay.
    """
    for correction, members in _by_rule(causes):
        message = (
            f"{correction.title} ({correction.rule}). {subject} "
            f"{_counted(members, 'affected type')}. {correction.stock.advice}"
        )
        fix = (
            _exclusion(excluded_from, correction, members)
            if excluded_from
            else _node_overlay(correction)
        )
        finding = codes.CORRECTION.at(
            at, message, fix, "note" if correction.kind in notes else None
        )
        yield replace(finding, rule=correction.rule)
