"""The fewest requirements that no node can meet together, and who states each of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import natural, some
from skuref.base.kubernetes.manifests import name_of, placed
from skuref.base.kubernetes.requirements import Requirement, merge
from skuref.cluster.explain.catalog_gaps import custom_types_text
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.type_set import NO_TYPES, TypeSet
from skuref.reference.node_models.shared.aks_nodes import REGIONAL_ZONE

_OF_POD = ("pod", "volume", "StorageClass", "RuntimeClass")


class LabelConflict(NamedTuple):
    """Requirements that no node meets together. Without any one of them, a node meets the rest."""

    culprit: Requirement
    others: list[Requirement]


def conflicts(types: PoolTypes, of_pod: Sequence[Requirement] = ()) -> Iterator[LabelConflict]:
    """Each conflict in a pool, or between it and a pod. Without the culprits, none is left."""
    lines = [line for line in (*of_pod, *types.all_lines) if line.allowed is not None]
    while not meeting(types, lines):
        needed = lines
        for line in lines:
            if not meeting(types, fewer := _without(needed, line)):
                needed = fewer
        if not needed:
            return
        culprit = _culprit(needed, lines, types)
        yield LabelConflict(culprit, _without(needed, culprit))
        lines = _without(lines, culprit)


def meeting(types: PoolTypes, lines: Sequence[Requirement]) -> TypeSet:
    """The types that may meet all of these requirements, whether or not they can be launched."""
    wanted = merge(line for line in lines if line.origin in _OF_POD)
    stated = merge(line for line in lines if line.origin not in _OF_POD)
    together = merge(lines)
    disagree = any(not stated[key].compatible(wanted[key]) for key in wanted.keys() & stated.keys())
    if disagree or (keys.ZONE in together and together[keys.ZONE].empty):
        return NO_TYPES
    return types.select(FrozenDict(together)).possible


def _without(lines: list[Requirement], line: Requirement) -> list[Requirement]:
    return [other for other in lines if other is not line]


def _culprit(needed: list[Requirement], lines: list[Requirement], types: PoolTypes) -> Requirement:
    """The line most likely to be the mistake. Whoever lists types by name means those types."""
    rules = types.index.rules
    naming = {keys.INSTANCE_TYPE, *rules.type_name_keys, *rules.grouping}

    def innocence(line: Requirement) -> tuple[bool, bool, bool, bool, int]:
        left = meeting(types, _without(lines, line))
        is_implied = line.origin in ("pool name", "default", "subnet")
        return line.origin not in _OF_POD, is_implied, not left, line.key in naming, len(left)

    return min(needed, key=innocence)


def conflict_text(conflict: LabelConflict, types: PoolTypes) -> str:
    """A conflict as a clause that names each side and its place."""
    culprit, others = conflict
    lead = statement(culprit)
    if not others:
        custom = custom_types_text(culprit, types.index)
        if custom:
            return f"{lead}, but {custom}"
        is_group = types.pool is not None and types.pool.group is not None
        return f"{lead}, which {'its nodes lack' if is_group else 'no type has'}"
    rest = " and ".join(statement(line, culprit) for line in others)
    if all(line.key == culprit.key for line in others):
        return f"{lead}, but {rest}"
    left, index = meeting(types, others), types.index
    if culprit.key in index.rules.placement:
        return f"{lead}, but {rest}, and that combination is not offered in the cluster's region"
    values = [value for value, having in index.values(culprit.key).items() if having & left]
    if not values:
        return f"{lead}, but {rest}, and such types lack that label"
    listed = some(sorted(values, key=natural), 6)
    return f"{lead}, but {rest}, and such types have {keys.short(culprit.key)} {listed}"


def remedy(conflict: LabelConflict, types: PoolTypes) -> str:
    """What to change, where that is something else than the requirement that is blamed."""
    origins = {line.origin for line in (conflict.culprit, *conflict.others)}
    if "image" in origins:
        return "Give the NodeClass an image for the architecture that is needed."
    if "subnet" in origins:
        return "Give the NodeClass a subnet in the zone that is needed."
    if "volume" in origins:
        return "A volume cannot change zones, so the pod and a pool must both allow its zone."
    if custom_types_text(conflict.culprit, types.index):
        return "Name a predefined type, or use a GKE node pool."
    return ""


def statement(line: Requirement, after: Requirement | None = None) -> str:
    """Who requires what, and where. `after` is the line that the sentence has stated already."""
    name = name_of(line.at.root) if line.origin not in ("pod", "pool", "pool name") else ""
    any_of, all_of = joined(line.values, "or"), joined(line.values, "and")
    of_pool = f"also requires {line}" if after and after.origin == "pool" else f"requires {line}"
    if after and after.key == line.key and line.operator == "In":
        of_pool = f"allows only {all_of}"
    if line.key == keys.ZONE and line.values == (REGIONAL_ZONE,) and line.operator == "In":
        of_pool = "has no zones"
    text = {
        "pod": f"the pod requires {line}",
        "RuntimeClass": f"the pod's RuntimeClass {name} requires {line}",
        "volume": f"the pod's volume {name} is in {any_of}",
        "StorageClass": f"the pod's StorageClass {name} makes volumes only in {all_of}",
        "pool": f"the pool {of_pool}",
        "pool name": f"the pool's nodes have {line.key}={any_of}",
        "default": f"a Provisioner that does not mention {line.key} allows only {all_of}",
        "subnet": f"NodeClass {name} has subnets only in {all_of}",
        "image": f"NodeClass {name} has images only for {all_of}",
    }[line.origin]
    return placed(text, line.at)


def joined(values: Sequence[str], word: str) -> str:
    """`a, b and c`, or `a, b or c`."""
    if not 2 <= len(values) <= 6:
        return some(values, 5)
    return f"{', '.join(values[:-1])} {word} {values[-1]}"
