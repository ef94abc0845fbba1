"""An explanation in sentences, for the terminal and the site."""

from itertools import islice

from skuref.core import keys
from skuref.core.quantity import readable
from skuref.core.wording import count, some
from skuref.explain.autoscaling import Target
from skuref.explain.explanation import ScheduledWorkload
from skuref.explain.workloads import shortfall, why_not
from skuref.scheduling.fit import Fit, Placement
from skuref.scheduling.pool_types import PoolTypes, label_reasons


def pool(selection: PoolTypes) -> str:
    """How many types a pool selects."""
    match, title = selection.match, selection.index.cloud.title
    undecided = f", and {len(match.undecided):,} are undecided" if match.undecided else ""
    if not match.sure and match.undecided:
        return (
            f"Pool {selection.name} is undecided: "
            f"up to {count(len(match.undecided), f'{title} type')}."
        )
    return f"Pool {selection.name} selects {count(len(match.sure), f'{title} type')}{undecided}."


def families(selection: PoolTypes) -> str:
    """A pool's types, or their families if they are many."""
    members = selection.index.members(selection.match.sure)
    if len(members) <= 6:
        return ", ".join(member.name for member in members)
    names = sorted({member.family for member in members})
    return (
        f"{members[0].name} to {members[-1].name}, in {count(len(names), 'family', 'families')}: "
        f"{some(names, 6)}"
    )


def where(placement: Placement) -> str:
    """The pool's name, or the cloud's if there is no pool."""
    selection = placement.template.selection
    return f"pool {selection.name}" if selection.pool else selection.index.cloud.title


def requests(scheduled: ScheduledWorkload) -> str:
    """What a pod requests."""
    demand = scheduled.workload.demand
    if demand is None:
        return "requests unknown"
    asked = (f"{name} {readable(n)}" for name, n in demand.requests.items() if name != keys.PODS)
    return ", ".join(asked) or "no requests"


def workload(scheduled: ScheduledWorkload) -> str:
    """Where a workload fits."""
    lead, placement = f"{scheduled.workload.title} ({requests(scheduled)})", scheduled.first_fit
    if placement is None:
        return f"{lead} fits nowhere."
    if not placement.fits.sure:
        return f"{lead} may fit in {where(placement)}: a value is unknown."
    daemons = len(placement.template.daemon_sets)
    after = f", after {count(daemons, 'DaemonSet')}" if daemons else ""
    others = sum(bool(other.fits.sure) for other in scheduled.placements) - 1
    elsewhere = (
        " It also fits in "
        f"{count(others, 'other pool' if placement.template.selection.pool else 'other cloud')}."
        if others
        else ""
    )
    return (
        f"{lead} fits on {count(len(placement.fits.sure), 'type')} of "
        f"{where(placement)}{after}.{elsewhere}"
    )


def smallest(placement: Placement, cpu_at_target: float | None, most: int) -> list[tuple[str, Fit]]:
    """The smallest types that a workload fits."""
    types = placement.template.selection.index.types
    return [
        (types[position].name, placement.fit(position, cpu_at_target))
        for position in islice(placement.fits.sure, most)
    ]


def fit(found: Fit) -> str:
    """How many replicas fit, and what limits them."""
    if found.replicas is None:
        return "unknown"
    if not found.replicas:
        return f"does not fit, short by {shortfall(found)}"
    sustained = "" if found.sustainable is None else f", {found.sustainable} at the HPA target"
    return f"{found.replicas} a node, limited by {found.limited_by}{sustained}"


def without_fit(placement: Placement) -> str:
    """Why no type surely fits."""
    return "unknown" if placement.fits.possible else why_not(placement)


def on_type(placement: Placement, name: str, cpu_at_target: float | None) -> str:
    """How a workload fits one type, or why not."""
    selection = placement.template.selection
    index, position = selection.index, selection.index.position[name]
    if placement.refusal:
        return placement.refusal
    if position in placement.suits.possible:
        return fit(placement.fit(position, cpu_at_target))
    return " ".join(
        label_reasons(index.types[position], [*selection.lines, *placement.attempt.lines], index)
    )


def target(found: Target) -> str:
    """What an HPA aims at."""
    lead = f"HPA {found.autoscaler.name}"
    if found.percent is None:
        return (
            f"{lead} aims at {found.cpu} a pod."
            if found.cpu
            else f"{lead} has no usable CPU target."
        )
    meaning = f" of {found.request}, which is {found.cpu} a pod," if found.cpu else ""
    return f"{lead} aims at {found.percent}%{meaning} and scales up from {found.trigger_percent}%."
