"""Where what skuref knows, and Karpenter does not, changes the answer."""

from collections.abc import Iterator

from msgspec.structs import replace

from skuref.core import keys
from skuref.core.instance_type import Correction, InstanceType
from skuref.core.quantity import ZERO
from skuref.core.wording import count, some
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.pods import Workload
from skuref.scheduling.fit import REAL_MEMORY, NodeClaimTemplate, Placement
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_set import NO_TYPES, TypeSet


def corrections_for_pool(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    """A correction bears on a pool that it changes, or that picks the corrected types by name."""
    selection, index = template.selection, template.selection.index
    listing_keys = (keys.INSTANCE_TYPE, index.rules.grouping[-1], *index.rules.type_name_keys)
    by_name = any(
        not allowed.complement and key in listing_keys for key, allowed in selection.sets.items()
    )
    affected = []
    for position in index.corrected & index.launchable.possible:
        instance_type = index.types[position]
        selected = position in selection.match.possible
        flips = _passes(instance_type, template, corrected=True) != _passes(
            instance_type, template, corrected=False
        )
        doubted = any(correction.kind == "caution" for correction in instance_type.corrections)
        if flips or (
            selected and by_name and (doubted or _misjudged(instance_type, template, position))
        ):
            affected.append(instance_type)
    yield from _findings(affected, f"pool {pool.name}", pool)


def corrections_for_workload(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    """It bears on a workload that asks for a miscounted device, or selects on a wrong label."""
    affected: dict[str, InstanceType] = {}
    for placement in placements:
        template, index = placement.template, placement.template.selection.index
        devices = {resource for resource in placement.requests or () if "/" in resource}
        if not devices and not placement.attempt.lines:
            continue
        asked = {line.key for line in placement.attempt.lines} & placement.attempt.sets.keys()
        for position in index.corrected & placement.suits.possible:
            instance_type = index.types[position]
            labels = instance_type.corrected.labels
            mislabelled = any(
                labels.get(key) != instance_type.karpenter.labels.get(key)
                and key in index.declared
                and not placement.attempt.sets[key].admits(labels.get(key, ()))
                for key in asked
            )
            if mislabelled or devices & _misjudged(instance_type, template, position):
                affected[instance_type.name] = instance_type
    yield from _findings(list(affected.values()), workload.title, workload)


def _passes(instance_type: InstanceType, template: NodeClaimTemplate, corrected: bool) -> bool:
    labels = (instance_type.corrected if corrected else instance_type.karpenter).labels
    return all(
        key in instance_type.unknown or allowed.admits(labels.get(key, ()))
        for key, allowed in template.selection.sets.items()
        if key in template.selection.index.declared
    )


def _misjudged(instance_type: InstanceType, template: NodeClaimTemplate, position: int) -> set[str]:
    """The resources that Karpenter has wrong, even with the user's overlays."""
    believed = instance_type.karpenter.capacity | template.overlaid.get(position, {})
    real = instance_type.corrected.capacity
    return {
        resource
        for resource in real.keys() | instance_type.karpenter.capacity.keys()
        if believed.get(resource, ZERO)
        != real.get(resource, ZERO)
        != instance_type.karpenter.capacity.get(resource, ZERO)
    }


def _findings(
    types: list[InstanceType], subject: str, owner: NodePool | Workload
) -> Iterator[Finding]:
    by_rule: dict[str, tuple[Correction, list[str]]] = {}
    for instance_type in types:
        for correction in instance_type.corrections:
            if correction.kind != "addition":
                by_rule.setdefault(correction.rule, (correction, []))[1].append(instance_type.name)
    for rule, (correction, names) in by_rule.items():
        message = (
            f"{correction.title} ({rule}): this bears on {subject} through "
            f"{count(len(names), 'type')} ({some(names, 3)}). {correction.stock.advice}"
        )
        yield replace(codes.CORRECTION.at(owner.at, message), rule=rule, yaml=correction.stock.yaml)


def real_memory(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    """Where Karpenter's flat share for VM overhead gives the wrong verdict."""
    if not workload.demand or keys.MEMORY not in workload.demand.requests:
        return
    spurned: dict[TypeIndex, TypeSet] = {}
    overrated: dict[TypeIndex, TypeSet] = {}
    for placement in placements:
        template, index, requests = (
            placement.template,
            placement.template.selection.index,
            placement.requests,
        )
        believed = template.holding(requests) & placement.suits
        real = template.holding(requests, REAL_MEMORY) & placement.suits
        spurned[index] = spurned.get(index, NO_TYPES) | (real.sure - believed.possible)
        overrated[index] = overrated.get(index, NO_TYPES) | (believed.sure - real.possible)
    if listed := _listed(spurned):
        message = (
            f"{workload.title} would really fit on {listed}, which Karpenter rejects for memory. "
            "`skuref nodes` finds a VM_MEMORY_OVERHEAD_PERCENT that is safe and lower."
        )
        yield codes.REALLY_FITS.at(workload.at, message)
    if listed := _listed(overrated):
        message = (
            f"Karpenter would launch {listed} for {workload.title}, but the node will have too "
            "little memory, which can cause a launch loop. Exclude them, or raise "
            "VM_MEMORY_OVERHEAD_PERCENT."
        )
        yield codes.REALLY_DOES_NOT_FIT.at(workload.at, message)


def _listed(masks: dict[TypeIndex, TypeSet]) -> str:
    types = {
        member.name: member
        for index, mask in masks.items()
        if mask
        for member in index.members(mask)
    }
    bases = sorted({member.real_memory.basis for member in types.values() if member.real_memory})
    return f"{some(types, 3)} (memory {' or '.join(bases)})" if types else ""
