"""Where what skuref knows, and Karpenter does not, changes the answer."""

from collections.abc import Iterator

from skuref import keys
from skuref.cluster.findings import Finding, finding
from skuref.cluster.fit import REAL_MEMORY, Placement, Room
from skuref.cluster.index import TypeIndex, positions
from skuref.kubernetes.karpenter import NodePool
from skuref.kubernetes.pods import Workload
from skuref.model import Correction, InstanceType
from skuref.quantity import ZERO
from skuref.wording import count, some


def corrections_for_pool(pool: NodePool, room: Room) -> Iterator[Finding]:
    """A correction bears on a pool that it changes, or that picks the corrected types by name."""
    selection, index = room.selection, room.selection.index
    listing_keys = (keys.INSTANCE_TYPE, index.cloud.vocabulary.grouping[-1])
    by_name = any(
        not allowed.complement and (key in listing_keys or key.endswith("sku-name"))
        for key, allowed in selection.sets.items()
    )
    affected = []
    for position in positions(index.corrected & index.launchable.possible):
        each = index.types[position]
        selected = bool(selection.match.possible >> position & 1)
        flips = _passes(each, room, corrected=True) != _passes(each, room, corrected=False)
        doubted = any(correction.kind == "caution" for correction in each.corrections)
        if flips or (selected and by_name and (doubted or _misjudged(each, room, position))):
            affected.append(each)
    yield from _findings(affected, f"pool {pool.name}", pool)


def corrections_for_workload(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    """It bears on a workload that asks for a miscounted device, or selects on a wrong label."""
    affected: dict[str, InstanceType] = {}
    for placement in placements:
        room, index = placement.room, placement.room.selection.index
        devices = {resource for resource in placement.requests or () if "/" in resource}
        if not devices and not placement.attempt.lines:
            continue
        asked = {line.key for line in placement.attempt.lines} & placement.attempt.sets.keys()
        for position in positions(index.corrected & placement.suits.possible):
            each = index.types[position]
            labels = each.corrected.labels
            mislabelled = any(
                labels.get(key) != each.karpenter.labels.get(key)
                and key in index.declared
                and not placement.attempt.sets[key].admits(labels.get(key, ()))
                for key in asked
            )
            if mislabelled or devices & _misjudged(each, room, position):
                affected[each.name] = each
    yield from _findings(list(affected.values()), workload.title, workload)


def _passes(each: InstanceType, room: Room, corrected: bool) -> bool:
    labels = (each.corrected if corrected else each.karpenter).labels
    return all(
        key in each.unknown or allowed.admits(labels.get(key, ()))
        for key, allowed in room.selection.sets.items()
        if key in room.selection.index.declared
    )


def _misjudged(each: InstanceType, room: Room, position: int) -> set[str]:
    """The resources that Karpenter has wrong, even with the user's overlays."""
    believed = each.karpenter.capacity | room.overlaid.get(position, {})
    real = each.corrected.capacity
    return {
        resource
        for resource in real.keys() | each.karpenter.capacity.keys()
        if believed.get(resource, ZERO)
        != real.get(resource, ZERO)
        != each.karpenter.capacity.get(resource, ZERO)
    }


def _findings(
    types: list[InstanceType], subject: str, owner: NodePool | Workload
) -> Iterator[Finding]:
    by_rule: dict[str, tuple[Correction, list[str]]] = {}
    for each in types:
        for correction in each.corrections:
            if correction.kind != "addition":
                by_rule.setdefault(correction.rule, (correction, []))[1].append(each.name)
    for rule, (correction, names) in by_rule.items():
        message = (
            f"{correction.title} ({rule}): this bears on {subject} through "
            f"{count(len(names), 'type')} ({some(names, 3)}). {correction.stock.advice}"
        )
        at, yaml = owner.at, correction.stock.yaml
        yield Finding("warning", "correction", message, at.file, at.line, rule=rule, yaml=yaml)


def real_memory(workload: Workload, placements: list[Placement]) -> Iterator[Finding]:
    """Where Karpenter's flat share for VM overhead gives the wrong verdict."""
    if not workload.demand or keys.MEMORY not in workload.demand.requests:
        return
    spurned: dict[TypeIndex, int] = {}
    overrated: dict[TypeIndex, int] = {}
    for placement in placements:
        room, index, requests = placement.room, placement.room.selection.index, placement.requests
        believed = room.holding(requests) & placement.suits
        real = room.holding(requests, REAL_MEMORY) & placement.suits
        spurned[index] = spurned.get(index, 0) | (real.sure & ~believed.possible)
        overrated[index] = overrated.get(index, 0) | (believed.sure & ~real.possible)
    if listed := _listed(spurned):
        message = (
            f"{workload.title} would really fit on {listed}, which Karpenter rejects for memory. "
            "`skuref nodes` finds a VM_MEMORY_OVERHEAD_PERCENT that is safe and lower."
        )
        yield finding("note", "really-fits", workload.at, message)
    if listed := _listed(overrated):
        message = (
            f"Karpenter would launch {listed} for {workload.title}, but the node will have too "
            "little memory, which can cause a launch loop. Exclude them, or raise "
            "VM_MEMORY_OVERHEAD_PERCENT."
        )
        yield finding("warning", "really-does-not-fit", workload.at, message)


def _listed(masks: dict[TypeIndex, int]) -> str:
    types = {
        each.name: each for index, mask in masks.items() if mask for each in index.members(mask)
    }
    bases = sorted({each.real_memory.basis for each in types.values() if each.real_memory})
    return f"{some(types, 3)} (memory {' or '.join(bases)})" if types else ""
