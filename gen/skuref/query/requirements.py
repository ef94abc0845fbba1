"""A filtered set of types as NodePool requirements that select just those.

The filter may use corrected labels and derived columns, which no node has. So each requirement is
tried on the `karpenter` view: conditions that a real label can express are kept as they are, and a
list of categories, families or names does the rest. The explorer's requirements.js mirrors this.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.core.wording import count
from skuref.documents.yaml_text import requirements_yaml
from skuref.kubernetes.requirements import ValueSet
from skuref.node_models.registry import default_model
from skuref.query.conditions import COMPARISONS, Condition

_LIST_NOTES = {
    "In": "# An In list keeps out types that appear later.\n",
    "NotIn": "# A NotIn list lets in types that appear later.\n",
}


class Line(NamedTuple):
    """One requirement."""

    key: str
    operator: str
    values: tuple[str, ...] = ()

    def keep(self, types: Sequence[InstanceType]) -> list[InstanceType]:
        """The types that meet it."""
        allowed = ValueSet.of(self.operator, self.values)
        return [
            member for member in types if allowed.admits(member.karpenter.labels.get(self.key, ()))
        ]


class Selector(NamedTuple):
    """The requirements that select a set of one cloud's types."""

    cloud: str
    types: int
    lines: list[Line]
    list_operator: str
    """Of the closing list, if one was needed."""

    def as_requirements(self) -> str:
        """A `requirements` block."""
        return self._heading() + requirements_yaml(self.lines)

    def as_node_pool(self) -> str:
        """A whole NodePool."""
        model = default_model(self.cloud)
        return (
            f"{self._heading()}apiVersion: karpenter.sh/v1\nkind: NodePool\n"
            f"metadata:\n  name: {self.cloud}\nspec:\n  template:\n    spec:\n      nodeClassRef:\n"
            f"        group: {model.api_groups[0]}\n"
            f"        kind: {model.node_class_kinds[0]}\n        name: default\n"
            f"{requirements_yaml(self.lines, indent='      ')}"
        )

    def _heading(self) -> str:
        heading = f"# {CLOUDS[self.cloud].title}: {count(self.types, 'type')}.\n"
        return heading + _LIST_NOTES.get(self.list_operator, "")


def selectors(
    every: Sequence[InstanceType], chosen: set[str], conditions: Sequence[Condition]
) -> list[Selector]:
    """One for each cloud that has a chosen type which Karpenter may launch."""
    found = []
    for cloud in CLOUDS:
        pool = [
            member for member in every if member.cloud == cloud and member.launchable is not False
        ]
        if wanted := [member for member in pool if member.name in chosen]:
            found.append(_selector(cloud, pool, wanted, conditions))
    return found


def _selector(
    cloud: str,
    pool: list[InstanceType],
    wanted: list[InstanceType],
    conditions: Sequence[Condition],
) -> Selector:
    list_keys = (*default_model(cloud).label_rules.grouping, keys.INSTANCE_TYPE)
    lines = []
    for condition in conditions:
        key = condition.column.label_by_cloud.get(cloud)
        if key is None or key in list_keys or not _is_plain(key, pool):
            continue
        line = _translate(condition, key, wanted)
        if line and len(line.keep(wanted)) == len(wanted) and len(line.keep(pool)) < len(pool):
            lines.append(line)
            pool = line.keep(pool)
    if len(pool) == len(wanted):
        return Selector(cloud, len(wanted), lines, "")
    names = {member.name for member in wanted}
    unwanted = [member for member in pool if member.name not in names]
    closing = next(line for key in list_keys if (line := _list(key, wanted, unwanted)))
    return Selector(cloud, len(wanted), [*lines, closing], closing.operator)


def _is_plain(key: str, types: list[InstanceType]) -> bool:
    """Whether the label is known and has at most one value on every type."""
    return all(key not in t.unknown and len(t.karpenter.labels.get(key, ())) < 2 for t in types)


def _translate(condition: Condition, key: str, wanted: list[InstanceType]) -> Line | None:
    """Never a NotIn, which beside a bound on its key would let in types that lack the label."""
    if condition.operator in COMPARISONS:
        # Gt and Lt, unlike Gte and Lte, also work in pod affinity and before Karpenter 1.9.
        bound = float(condition.operands[0]) * condition.column.label_scale
        limit = {
            ">": math.floor(bound),
            ">=": math.ceil(bound) - 1,
            "<": math.ceil(bound),
            "<=": math.floor(bound) + 1,
        }[condition.operator]
        operator = "Gt" if condition.operator.startswith(">") else "Lt"
        return Line(key, operator, (str(limit),)) if 0 <= limit < 10**15 else None
    if condition.operator == "has":
        return Line(key, "Exists")
    values = _values(key, wanted)
    if condition.operator in ("=", "lacks"):
        return Line(key, "In", values) if values else Line(key, "DoesNotExist")
    return None


def _list(key: str, wanted: list[InstanceType], unwanted: list[InstanceType]) -> Line | None:
    """The shorter of the two lists on this key, if either is exact."""
    inside, outside = (
        Line(key, "In", _values(key, wanted)),
        Line(key, "NotIn", _values(key, unwanted)),
    )
    exact = [
        line
        for line in (inside, outside)
        if line.values and len(line.keep(wanted)) == len(wanted) and not line.keep(unwanted)
    ]
    return min(exact, key=lambda line: len(line.values), default=None)


def _values(key: str, types: list[InstanceType]) -> tuple[str, ...]:
    return tuple(
        sorted({value for member in types for value in member.karpenter.labels.get(key, ())})
    )
