"""A diff as people want it: what can break a cluster first, and shared changes told once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal

from skuref.base.core import keys
from skuref.base.core.instance_type import InstanceType, Scalar
from skuref.base.core.price import FEE, TITLES, money
from skuref.base.core.quantity import ZERO, Quantity, readable
from skuref.base.core.wording import between, count, some
from skuref.reference.diff.changes import Change, Diff
from skuref.reference.diff.hardware import FIELDS
from skuref.reference.node_models.registry import default_model

Rank = Literal["breaking", "changed", "prices", "filled in", "added"]
HEADINGS: dict[Rank, str] = {
    "breaking": "Can break a cluster",
    "changed": "Other changes",
    "prices": "Prices",
    "filled in": "New values",
    "added": "Added",
}
_MOST_LINES_PER_KEY = 3
_PLACES = range(4, 16)


def digest(diff: Diff) -> dict[Rank, list[str]]:
    """The diff's sentences, by rank."""
    ranked: dict[Rank, list[str]] = {rank: [] for rank in HEADINGS}
    if diff.removed:
        ranked["breaking"].append(_whole_types("Removed", diff.removed, diff.old))
    groups: dict[tuple[Rank, str, str, str], list[Change]] = defaultdict(list)
    for change, scope in distinct(diff):
        section_key = "" if change.section == "offerings" else change.key
        groups[_rank(change), change.section, section_key, scope].append(change)
    sizes = Counter((t.cloud, t.family) for name, t in diff.new.items() if name in diff.old)
    for (rank, *_, scope), changes in sorted(groups.items(), key=lambda group: _order(group[1])):
        ranked[rank] += _fold(rank, changes, scope, diff, sizes)
    if diff.added:
        ranked["added"].append(_whole_types("Added", diff.added, diff.new))
    return {rank: lines for rank, lines in ranked.items() if lines}


def summary(diff: Diff) -> str:
    """One sentence that counts the changes."""
    if not diff.any:
        return "No changes."
    # A value that changes in both views is one change.
    changed = {(change.type, change.section, change.key) for change in diff.changed}
    return (
        f"{count(len(diff.added), 'type')} added, {len(diff.removed):,} removed, "
        f"{count(len(changed), 'value')} changed."
    )


def distinct(diff: Diff) -> Iterator[tuple[Change, str]]:
    """Each change once, with a remark if only one view has it. Offerings speak for their labels."""
    views: dict[tuple[object, ...], list[Change]] = defaultdict(list)
    moved = {change.type for change in diff.changed if change.section == "offerings"}
    added = (change for change in diff.changed if change.old is None and change.view == "karpenter")
    new_values = {(change.type, change.section, change.key) for change in added}
    for change in diff.changed:
        # The correction of a value that is new is no further change.
        is_new = change.old is None and (change.type, change.section, change.key) in new_values
        if is_new and change.view == "corrected":
            continue
        placement = default_model(diff.new[change.type].cloud).label_rules.placement
        if not (change.type in moved and change.key in placement):
            views[change.type, change.section, change.key, change.old, change.new].append(change)
    for first, *others in views.values():
        alone = not others and first.view == "corrected" and first.section != "corrections"
        yield first, " (only with skuref's corrections)" if alone else ""


def describe(change: Change, diff: Diff) -> str:
    """One change in words, without its type."""
    if change.section == "corrections":
        return f"correction {change.key} {'no longer' if change.new is None else 'now'} applies"
    if change.section == "launchable":
        return "now launchable" if change.new else "no longer launchable"
    if change.section == "offerings":
        return _offering(change)
    if change.section == "retires":
        return _retirement(change)
    subject = _subject(change)
    was, now = _values(change, diff)
    if change.old is None:
        has_several = isinstance(change.new, tuple) and len(change.new) > 1
        return f"{_as_new(change)} (one of {now})" if has_several else f"{_as_new(change)} = {now}"
    if change.new is None:
        return f"{subject} is gone (was {was})"
    return f"{subject} {was} → {now}"


def _offering(change: Change) -> str:
    if change.old is None or change.new is None:
        return f"{'no longer' if change.new is None else 'now'} offered in {change.key}"
    moves = {"lost": set(change.old) - set(change.new), "gained": set(change.new) - set(change.old)}
    return f"in {change.key}, " + " and ".join(
        f"{verb} {some(sorted(t))}" for verb, t in moves.items() if t
    )


def _retirement(change: Change) -> str:
    if change.new is None:
        return f"no longer retires on {change.old}"
    return f"retires on {change.new}" + (f", not {change.old}" if change.old else "")


def _subject(change: Change) -> str:
    if change.section == "price":
        title = TITLES[change.key].replace("on demand", "on-demand")
        return title if change.key == FEE else f"{title} price"
    if change.section == "hardware":
        return FIELDS[change.key].title
    if change.section == "labels":
        return change.key if change.new is None else keys.short(change.key)
    return change.key if change.section == "overhead" else f"{change.section} {change.key}"


def _as_new(change: Change) -> str:
    noun = "label " if change.section == "labels" else ""
    return f"new {noun}{_subject(change)}"


def _values(change: Change, diff: Diff) -> list[str]:
    """The old and the new value, in words."""
    values = change.old, change.new
    if change.section == "hardware":
        return [_hardware_value(value, FIELDS[change.key].unit) for value in values]
    if change.section == "price":
        price = diff.new[change.type].price or diff.old[change.type].price
        assert price
        return _amounts(change.old or Decimal(), change.new or Decimal(), price.currency)
    return ["" if value is None else _value(value) for value in values]


def _amounts(was: Decimal, now: Decimal, currency: str) -> list[str]:
    """Both as money, with more places than usual if it takes them to show the difference."""
    for places in _PLACES:
        amounts = [money(was, currency, places), money(now, currency, places)]
        if amounts[0] != amounts[1]:
            break
    return amounts


def _hardware_value(value: Scalar, unit: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:,.10g}{unit}"


def _value(value: Quantity | tuple[str, ...]) -> str:
    return readable(value) if isinstance(value, Quantity) else some(v or '""' for v in value)


def _rank(change: Change) -> Rank:
    if change.breaking:
        return "breaking"
    if change.section == "price":
        return "prices"
    if change.section in ("offerings", "corrections", "retires"):
        return "changed"
    return "filled in" if change.old is None else "changed"


def _order(changes: list[Change]) -> tuple[int, int, str]:
    """Labels first, as they drop a type from a pool without a sound; then the most widespread."""
    sections = (
        "launchable",
        "retires",
        "labels",
        "allocatable",
        "hardware",
        "offerings",
        "corrections",
        "capacity",
        "overhead",
        "price",
    )
    return sections.index(changes[0].section), -len(changes), changes[0].key


def _fold(
    rank: Rank, changes: list[Change], scope: str, diff: Diff, sizes: Counter[tuple[str, str]]
) -> Iterator[str]:
    def line(text: str, members: list[Change]) -> str:
        types = [diff.new[name] for name in dict.fromkeys(change.type for change in members)]
        return f"{text}{scope}: {_which(types, sizes)}"

    alike: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        alike[describe(change, diff)].append(change)
    ranked = sorted(alike.items(), key=lambda pair: -len(pair[1]))
    is_gone = changes[0].section == "labels" and all(change.new is None for change in changes)
    is_few = len(ranked) <= (1 if rank == "filled in" else _MOST_LINES_PER_KEY)
    if is_gone and len(ranked) > 1:
        yield line(f"{_subject(changes[0])} is gone", changes)
    elif is_few or changes[0].section == "retires":
        yield from (line(text, members) for text, members in ranked)
    elif rank == "filled in":
        yield line(_as_new(changes[0]), changes)
    elif changes[0].section in ("labels", "hardware"):
        head, rest = ranked[:_MOST_LINES_PER_KEY], ranked[_MOST_LINES_PER_KEY:]
        yield from (line(text, members) for text, members in head)
        others = [change for _, members in rest for change in members]
        yield line(f"{_subject(changes[0])} changed in {count(len(rest), 'other way')}", others)
    elif rank == "prices":
        yield from (line(text, members) for text, members in _price_moves(changes))
    elif changes[0].section == "offerings":
        regions = some(sorted({change.key for change in changes}))
        yield line(f"offerings {'lost' if rank == 'breaking' else 'changed'} in {regions}", changes)
    else:
        yield line(_spread(changes), changes)


def _price_moves(changes: list[Change]) -> Iterator[tuple[str, list[Change]]]:
    moves = defaultdict(list)
    for change in changes:
        if change.old and change.new:
            moves["up" if change.new > change.old else "down"].append(change)
        else:
            moves["now known" if change.new else "no longer known"].append(change)
    for move, members in sorted(moves.items()):
        shares = sorted(abs(c.new / c.old - 1) for c in members if c.old and c.new)
        span = between(f"{shares[0]:.1%}", f"{shares[-1]:.1%}") if shares else ""
        yield f"{_subject(members[0])} {move}{f' by {span}' if span else ''}", members


def _spread(changes: list[Change]) -> str:
    steps = [(change.new or ZERO) - (change.old or ZERO) for change in changes]
    direction = "down" if max(steps) < ZERO else "up" if min(steps) > ZERO else "changed"
    sizes = sorted(Quantity(abs(step.milli), step.binary) for step in steps)
    amount = between(readable(sizes[0]), readable(sizes[-1]))
    return f"{_subject(changes[0])} {direction} by {amount}"


def _which(types: list[InstanceType], sizes: Counter[tuple[str, str]]) -> str:
    clouds = {member.cloud for member in types}
    if 1 < len(types) == sum(size for (cloud, _), size in sizes.items() if cloud in clouds):
        return f"all {len(types):,} types"
    listed = some(_by_family(types, sizes), 5)
    return listed if len(types) == 1 else f"{count(len(types), 'type')} ({listed})"


def _by_family(types: Iterable[InstanceType], sizes: Counter[tuple[str, str]]) -> list[str]:
    """Whole families by their own name, ahead of single types."""
    members = defaultdict(list)
    for instance_type in types:
        members[instance_type.cloud, instance_type.family].append(instance_type.name)
    whole = [key for key, names in members.items() if 1 < len(names) == sizes[key]]
    singles = (name for key, names in members.items() if key not in whole for name in names)
    return [*(f"the {family} family" for _, family in whole), *singles]


def _whole_types(verb: str, names: list[str], side: dict[str, InstanceType]) -> str:
    sizes = Counter((member.cloud, member.family) for member in side.values())
    listed = some(_by_family((side[name] for name in names), sizes), 20)
    return f"{verb} {count(len(names), 'type')}: {listed}"


def changes_by_type(diff: Diff, new: str) -> dict[str, list[str]]:
    """Each type's changes, in words. One that was added has only the word `new`."""
    by_type: dict[str, list[str]] = defaultdict(list, {name: [new] for name in diff.added})
    for change, scope in distinct(diff):
        by_type[change.type].append(describe(change, diff) + scope)
    return dict(sorted(by_type.items()))
