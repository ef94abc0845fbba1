"""Why a pod of a plan stays Pending."""

from skuref.core import keys
from skuref.core.wording import some
from skuref.explain.catalog_gaps import gaps, how_to_fetch
from skuref.explain.reasons import closest_placement, refusal_text, why_not
from skuref.kubernetes.pods import Workload
from skuref.kubernetes.requirements import ANY_VALUE
from skuref.scheduling.packing import Pending, is_planned
from skuref.scheduling.relaxation import Pod
from skuref.scheduling.schedule import Schedule
from skuref.scheduling.topology import domains_of

_LATER = "A later batch, which sees the nodes as they were launched, may place some."


def why_pending(workload: Workload, pending: Pending, schedule: Schedule) -> str:
    """A sentence on the pool that comes closest."""
    alone = [t for t in pending.refusals if schedule.placement(workload, t).fits.possible]
    if not alone:
        return _fits_no_pool(workload, schedule)
    template = min(alone, key=lambda t: pending.refusals[t].reason != "limits")
    refusal = pending.refusals[template]
    lead = f"In pool {template.types.name},"
    if refusal.reason in ("limits", "minValues"):
        return (
            f"{lead} the limits are used up, with each new node counted at the largest type that "
            f"it could become. {_LATER}"
        )
    text = f"{lead} {refusal_text(refusal, template, pending.pod)}."
    if refusal.reason != "topology":
        return text
    spans_nodes = any(
        constraint.kind == "anti-affinity" and constraint.key != keys.HOSTNAME
        for constraint in pending.pod.constraints
    )
    more = _LATER if spans_nodes else _unusable_domains(pending.pod, refusal.subject, schedule)
    return f"{text} {more}".strip()


def _fits_no_pool(workload: Workload, schedule: Schedule) -> str:
    placements = schedule.placements(workload)
    for placement in placements:
        template = placement.template
        is_of_types = placement.refusal and placement.refusal.reason in ("labels", "resources")
        if is_of_types and (missing := gaps(template.types, placement.pod.lines)):
            return (
                f"Whether pool {template.types.name} takes it is unknown: {some(missing)} is not "
                f"in this catalog, but may be real. {how_to_fetch(template.index)}"
            )
    closest = closest_placement(placements)
    if closest.refusal is None:
        return f"The nodes of {closest.template.types.name} have no room for it."
    return f"In pool {closest.template.types.name}, {why_not(closest)}."


def _unusable_domains(pod: Pod, key: str, schedule: Schedule) -> str:
    """Karpenter counts the domains of every pool, even of those that the pod cannot use."""
    templates, usable = list(filter(is_planned, schedule.templates)), set[str]()
    for template in templates:
        if schedule.placement(pod.workload, template).fits.possible:
            allowed = template.types.requirements.get(key, ANY_VALUE)
            usable.update(domain for domain in domains_of(template, key) if domain in allowed)
    wanted = pod.strict.get(key, ANY_VALUE)
    for template in templates:
        if others := sorted(d for d in domains_of(template, key) - usable if d in wanted):
            return (
                f"Pool {template.types.name} makes {some(others)} a domain of the spread, and no "
                "node for this pod can be there. Correct that pool, or keep the pod to the others."
            )
    return ""
