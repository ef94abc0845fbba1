"""Where a flat share for VM overhead gives another answer than a real node's memory."""

from collections.abc import Iterator

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.quantity import MIB, ZERO, Quantity
from skuref.base.core.wording import some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.scheduling.placement import Placement
from skuref.cluster.scheduling.template import NodeClaimTemplate, millis
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.cluster.scheduling.type_set import TypeSet

_ESTIMATE_ERROR = 0.02
"""The share of nominal memory by which nodes of one type differ from place to place."""
_FEW_TYPES = 12
"""Among more types than this, some always hold one replica more or fewer."""


def judge_memory(workload: Workload, placement: Placement) -> Iterator[Finding]:
    """Findings on real memory, in the pool that takes the workload or else comes closest."""
    template, requests = placement.template, millis(placement.requests or {})
    has_huge_pages = any(
        name.startswith(keys.HUGEPAGES)
        for r in template.node_overlays
        for name in r.overlay.capacity
    )
    if keys.MEMORY not in requests or template.pool is None or has_huge_pages:
        return
    index, maker = template.index, template.model.maker
    believed = template.holding(requests) & placement.suits
    real = template.holding(requests, memory=index.real_memory) & placement.suits
    if (rejected := real.sure - believed.possible) and template.model.scheduler.predicts_capacity:
        message = (
            f"{workload.title} would fit on a real {_listed(index, rejected)}, but {maker} "
            "expects too little memory there. Lower VM_MEMORY_OVERHEAD_PERCENT: `skuref nodes` "
            "finds a safe value."
        )
        yield codes.REALLY_FITS.at(workload.at, message)
    if overrated := placement.fits.sure - real.possible:
        yield _too_little(workload, template, overrated)
    both = placement.fits.sure & real.sure
    if 0 < len(both) <= _FEW_TYPES:
        yield from _margins(workload, placement, both)


def fits_only_real_nodes(placement: Placement) -> bool:
    """Whether a node group's real memory holds a pod that its assumed memory does not."""
    template, refusal = placement.template, placement.refusal
    if not (template.pool and template.pool.group and refusal and refusal.reason == "resources"):
        return False
    real = template.holding(millis(placement.requests or {}), memory=template.index.real_memory)
    return bool((real & placement.suits).sure)


def _too_little(workload: Workload, template: NodeClaimTemplate, types: TypeSet) -> Finding:
    scheduler, members = template.model.scheduler, template.index.members(types)
    measured = [t for t in members if t.real_memory and t.real_memory.basis == "measured"]
    message = f"A real {_listed(template.index, types)} has too little memory for {workload.title}."
    # If capacity is no lower than was believed, the cause is reservations that Karpenter misses.
    unseen = any(
        t.real_memory and t.real_memory.capacity >= t.karpenter.capacity[keys.MEMORY]
        for t in measured
    )
    if scheduler.predicts_capacity and unseen:
        message += (
            " The node reserves more than Karpenter expects, so Karpenter launches it again and "
            "again. If the image or userData sets reservations or eviction thresholds, set the "
            "same in spec.kubelet."
        )
    elif scheduler.learns_memory:
        message += (
            " Karpenter launches one anyway. Since 1.1 it learns the real memory from that node, "
            "and does not repeat the mistake."
        )
    elif scheduler.predicts_capacity:
        message += (
            " Karpenter launches it again and again. Exclude it, or raise "
            "VM_MEMORY_OVERHEAD_PERCENT."
        )
    return codes.REALLY_DOES_NOT_FIT.at(workload.at, message, level=None if measured else "note")


def _margins(workload: Workload, placement: Placement, types: TypeSet) -> Iterator[Finding]:
    index, request = placement.template.index, (placement.requests or {})[keys.MEMORY].milli
    differing, thin = [], []
    for position in types:
        member, replicas = index.types[position], placement.fit(position).replicas
        really = real_replicas(placement, position)
        spare = dict(placement.template.free(position).free)[keys.MEMORY] - request
        if member.real_memory is None:
            continue
        if really != replicas:
            differing.append(
                f"{really} on {member.name} ({member.real_memory.basis}; {replicas} predicted)"
            )
        gain = _gain(placement, position)
        margin = spare + min(gain, 0)
        is_thin = spare + max(gain, 0) < _ESTIMATE_ERROR * member.real_memory.capacity.milli
        if is_thin and member.real_memory.basis == "estimated":
            thin.append(f"{member.name} ({Quantity(margin).value // MIB}Mi)")
    if differing:
        learns = placement.template.model.scheduler.learns_memory
        message = f"Replicas of {workload.title} that a real node holds: {some(differing, 2)}." + (
            " Since 1.1, Karpenter learns this from the first node." if learns else ""
        )
        yield codes.REAL_REPLICAS.at(workload.at, message)
    if thin:
        message = (
            f"{workload.title} has little memory to spare on {some(thin, 2)}. Real nodes vary by "
            "more than that, so it may not fit. Pass a real node with --nodes to check."
        )
        yield codes.THIN_MARGIN.at(workload.at, message)


def real_replicas(placement: Placement, position: int) -> int | None:
    """How many replicas fit on one type by its real memory."""
    free, gain = placement.template.free(position), _gain(placement, position)
    real = tuple((name, left + gain if name == keys.MEMORY else left) for name, left in free.free)
    return replace(free, free=real).fit(placement.requests, None, placement.cap(position)).replicas


def _gain(placement: Placement, position: int) -> int:
    """How much more memory a real node has than was predicted, in thousandths of a byte."""
    index = placement.template.index
    member = index.types[position]
    predicted = index.view(member).allocatable.get(keys.MEMORY, ZERO)
    return (member.real_memory.allocatable - predicted).milli if member.real_memory else 0


def _listed(index: TypeIndex, types: TypeSet) -> str:
    members = index.members(types)
    bases = sorted({member.real_memory.basis for member in members if member.real_memory})
    return f"{some((member.name for member in members), 3)} (memory {' or '.join(bases)})"
