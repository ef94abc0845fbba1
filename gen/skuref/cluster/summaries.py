"""An explanation in sentences, for the terminal and the site."""

from itertools import islice

from skuref import keys
from skuref.cluster.autoscaling import Target
from skuref.cluster.checks import shortfall, why_not
from skuref.cluster.explain import Outlook
from skuref.cluster.fit import Fit, Placement
from skuref.cluster.index import positions
from skuref.cluster.selection import Selection, label_reasons
from skuref.quantity import readable
from skuref.wording import count, some


def pool(selection: Selection) -> str:
    match, title = selection.match, selection.index.cloud.title
    undecided = f", and {match.undecided.bit_count():,} are undecided" if match.undecided else ""
    if not match.sure and match.undecided:
        return (
            f"Pool {selection.name} is undecided: "
            f"up to {count(match.undecided.bit_count(), f'{title} type')}."
        )
    return (
        f"Pool {selection.name} selects "
        f"{count(match.sure.bit_count(), f'{title} type')}{undecided}."
    )


def families(selection: Selection) -> str:
    members = selection.index.members(selection.match.sure)
    if len(members) <= 6:
        return ", ".join(each.name for each in members)
    names = sorted({each.family for each in members})
    return (
        f"{members[0].name} to {members[-1].name}, in {count(len(names), 'family', 'families')}: "
        f"{some(names, 6)}"
    )


def where(placement: Placement) -> str:
    selection = placement.room.selection
    return f"pool {selection.name}" if selection.pool else selection.index.cloud.title


def requests(outlook: Outlook) -> str:
    demand = outlook.workload.demand
    if demand is None:
        return "requests unknown"
    asked = (f"{name} {readable(n)}" for name, n in demand.requests.items() if name != keys.PODS)
    return ", ".join(asked) or "no requests"


def workload(outlook: Outlook) -> str:
    lead, placement = f"{outlook.workload.title} ({requests(outlook)})", outlook.first_fit
    if placement is None:
        return f"{lead} fits nowhere."
    if not placement.fits.sure:
        return f"{lead} may fit in {where(placement)}: a value is unknown."
    daemons = len(placement.room.daemon_sets)
    after = f", after {count(daemons, 'DaemonSet')}" if daemons else ""
    others = sum(bool(each.fits.sure) for each in outlook.placements) - 1
    elsewhere = (
        " It also fits in "
        f"{count(others, 'other pool' if placement.room.selection.pool else 'other cloud')}."
        if others
        else ""
    )
    return (
        f"{lead} fits on {count(placement.fits.sure.bit_count(), 'type')} of "
        f"{where(placement)}{after}.{elsewhere}"
    )


def smallest(placement: Placement, cpu_at_target: float | None, most: int) -> list[tuple[str, Fit]]:
    types = placement.room.selection.index.types
    return [
        (types[position].name, placement.fit(position, cpu_at_target))
        for position in islice(positions(placement.fits.sure), most)
    ]


def fit(found: Fit) -> str:
    if found.replicas is None:
        return "unknown"
    if not found.replicas:
        return f"does not fit, short by {shortfall(found)}"
    sustained = "" if found.sustainable is None else f", {found.sustainable} at the HPA target"
    return f"{found.replicas} a node, limited by {found.limited_by}{sustained}"


def without_fit(placement: Placement) -> str:
    return "unknown" if placement.fits.possible else why_not(placement)


def on_type(placement: Placement, name: str, cpu_at_target: float | None) -> str:
    selection = placement.room.selection
    index, position = selection.index, selection.index.position[name]
    if placement.refusal:
        return placement.refusal
    if placement.suits.possible >> position & 1:
        return fit(placement.fit(position, cpu_at_target))
    return " ".join(
        label_reasons(index.types[position], [*selection.lines, *placement.attempt.lines], index)
    )


def target(found: Target) -> str:
    lead = f"HPA {found.autoscaler.name}"
    if found.percent is None:
        return (
            f"{lead} aims at {found.cpu} a pod."
            if found.cpu
            else f"{lead} has no usable CPU target."
        )
    meaning = f" of {found.request}, which is {found.cpu} a pod," if found.cpu else ""
    return f"{lead} aims at {found.percent}%{meaning} and scales up from {found.trigger_percent}%."
