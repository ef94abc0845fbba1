"""A filtered set of types as NodePool requirements that select just those.

The filter may use corrected labels and derived columns, which no node has. So each requirement is
tried on the `karpenter` view: conditions that a real label can express are kept as they are, and a
list of categories, families or names does the rest. A whole NodePool also sets each label of the
filter that only a rule adds. The explorer's requirements.js mirrors this.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import InstanceType
from skuref.base.core.wording import count
from skuref.base.documents.yaml_text import requirements_yaml, scalar
from skuref.base.kubernetes.requirements import ValueSet
from skuref.reference.catalog import Catalog
from skuref.reference.corrections.added_labels import MOST_POOLS, OWN_PREFIX, pool_keys
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.query.conditions import COMPARISONS, Condition

_LABEL_VALUE = re.compile(r"([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?")
_LONGEST_NAME = 63
_LIST_NOTES = {
    "In": "# Types that the cloud adds later are not allowed until you list them.\n",
    "NotIn": "# This will also allow types that the cloud adds later, even unsuitable ones.\n",
}


class LabelRequirement(NamedTuple):
    """One requirement on a label, as a NodePool writes it."""

    key: str
    operator: str
    values: tuple[str, ...] = ()

    def keep(self, types: Sequence[InstanceType]) -> list[InstanceType]:
        """The types that meet it, or may."""
        key, admits = self.key, cache(ValueSet.of(self.operator, self.values).admits)
        return [t for t in types if key in t.unknown or admits(_own(t, key))]


class Selector(NamedTuple):
    """The requirements that select a set of one cloud's types."""

    model: AnyModel
    types: int
    lines: list[LabelRequirement]
    list_operator: str
    """The operator of the closing list, if one was needed."""
    labels: tuple[tuple[str, str], ...] = ()
    """What a NodePool's template sets."""
    notes: tuple[str, ...] = ()
    name_suffix: str = ""

    def as_requirements(self) -> str:
        """A `requirements` block."""
        return self._heading() + requirements_yaml(self.lines)

    def as_node_pool(self) -> str:
        """A whole NodePool."""
        model = self.model
        assert model.node_classes is not None
        labels = "".join(f"        {scalar(key)}: {scalar(value)}\n" for key, value in self.labels)
        metadata = f"    metadata:\n      labels:\n{labels}" if labels else ""
        return (
            f"{self._heading()}apiVersion: karpenter.sh/v1\nkind: NodePool\n"
            f"metadata:\n  name: {model.cloud.id}{self.name_suffix}\n"
            f"spec:\n  template:\n{metadata}    spec:\n      nodeClassRef:\n"
            f"        group: {model.node_classes.group}\n"
            f"        kind: {model.node_classes.kinds[0]}\n        name: default\n"
            f"{requirements_yaml(self.lines, indent='      ')}"
        )

    def _heading(self) -> str:
        heading = f"# {self.model.cloud.title}: {count(self.types, 'type')}.\n"
        notes = "".join(f"# {note}\n" for note in self.notes)
        return heading + _LIST_NOTES.get(self.list_operator, "") + notes


def selectors(
    catalog: Catalog, chosen: set[str], conditions: Sequence[Condition], labelled: bool = False
) -> list[Selector]:
    """A selector for each cloud that has a chosen type which Karpenter may launch.

    With `labelled`, they set the filter's added labels, and a cloud has one for each value.
    """
    per_cloud: list[Selector] = []
    for cloud, model in catalog.models.items():
        pool = [t for t in catalog.types if t.cloud == cloud and t.launchable is not False]
        if not (wanted := [member for member in pool if member.name in chosen]):
            continue
        asked = {condition.column.label_by_cloud.get(cloud) for condition in conditions}
        added = {
            key: in_pool
            for key, in_pool in pool_keys(catalog.rules_in_force, cloud, model.label_rules).items()
            if key in asked and all(member.corrected.labels.get(key) for member in wanted)
        }
        if labelled and added and model.node_classes:
            per_cloud += _labelling_selectors(model, pool, wanted, conditions, added)
        else:
            per_cloud.append(_selector(model, pool, wanted, conditions))
    return per_cloud


def as_requirements(every: Sequence[Selector]) -> str:
    """A `requirements` block for each cloud."""
    return "---\n".join(selector.as_requirements() for selector in every)


def as_node_pools(every: Sequence[Selector]) -> str:
    """A NodePool for each cloud whose model has them, and a comment on each other cloud."""
    pools = [selector.as_node_pool() for selector in every if selector.model.node_classes]
    others = [selector for selector in every if not selector.model.node_classes]
    remedy = "has no NodePools. Use --model karpenter, or --format names."
    if others and not pools:
        raise InputError(f"{others[0].model.title} {remedy}")
    comments = (
        f"# {selector.model.cloud.title}: {count(selector.types, 'type')}. "
        f"{selector.model.title} {remedy}\n"
        for selector in others
    )
    return "".join(comments) + "---\n".join(pools)


def _labelling_selectors(
    model: AnyModel,
    pool: list[InstanceType],
    wanted: list[InstanceType],
    conditions: Sequence[Condition],
    added: Mapping[str, str],
) -> Iterator[Selector]:
    """A selector for each set of values of the added labels, whose keys in a pool `added` gives.

    A label whose values cannot be set gives way to one that says only that a type has it.
    """
    notes, settable, markers = [], [], []
    pools = 1
    for key, in_pool in added.items():
        values = {member.corrected.labels[key][0] for member in wanted}
        if not all(map(_LABEL_VALUE.fullmatch, values)):
            notes.append(f"{key} is not set, since one of its values is not a valid label value.")
        elif pools * len(values) > MOST_POOLS:
            notes.append(
                f"{key} is not set, since a pool sets one value and these types have {len(values)}."
            )
        else:
            pools *= len(values)
            settable.append(key)
            if in_pool != key:
                notes.append(f"The NodePool CRD rejects {key}, so the pool uses {in_pool} instead.")
            continue
        name = f"has-{keys.short(key)}"[:_LONGEST_NAME].rstrip("-_.")
        markers.append((OWN_PREFIX + name, "true"))
    groups = defaultdict(list)
    for member in wanted:
        labels = tuple((added[key], member.corrected.labels[key][0]) for key in settable)
        groups[(*labels, *markers)].append(member)
    for number, (labels, alike) in enumerate(groups.items(), 1):
        selected = ", ".join(f"{scalar(key)}: {scalar(value)}" for key, value in labels)
        yield _selector(model, pool, alike, conditions, keeps_out_later_types=True)._replace(
            labels=labels,
            notes=(*notes, f"A pod selects these nodes with nodeSelector: {{{selected}}}"),
            name_suffix=f"-{number}" if len(groups) > 1 else "",
        )


def _selector(
    model: AnyModel,
    pool: list[InstanceType],
    wanted: list[InstanceType],
    conditions: Sequence[Condition],
    keeps_out_later_types: bool = False,
) -> Selector:
    list_keys = (*model.label_rules.grouping, keys.INSTANCE_TYPE)
    cloud = model.cloud.id
    lines: list[LabelRequirement] = []
    places = [key for key in (keys.ZONE, model.label_rules.zone_id, keys.REGION) if key]
    asked = [(c, key) for c in conditions if (key := c.column.label_by_cloud.get(cloud))]
    for condition, key in sorted(asked, key=lambda pair: pair[1] == keys.REGION):
        # One offering would have to meet every line on a place, where the filter takes any.
        if key in list_keys or (key in places and any(line.key in places for line in lines)):
            continue
        is_choice = key in places or any(len(_own(member, key)) > 1 for member in pool)
        line = (_choice if is_choice else _translate)(condition, key, wanted)
        if not line or len(line.keep(wanted)) < len(wanted):
            continue
        if not is_choice and any(key in member.unknown for member in wanted):
            continue
        kept = line.keep(pool)
        if is_choice or len(kept) < len(pool):
            lines.append(line)
            pool = kept
    allow_lists = _allow_list_keys(conditions, model)
    if keeps_out_later_types:
        allow_lists = (allow_lists or list(list_keys))[-2:]
    if len(pool) == len(wanted) and not allow_lists:
        return Selector(model, len(wanted), lines, "")
    names = {member.name for member in wanted}
    unwanted = [member for member in pool if member.name not in names]
    operators = ("In",) if allow_lists else ("In", "NotIn")
    lists = (_list(key, operators, wanted, unwanted) for key in allow_lists or list_keys)
    closing = next(filter(None, lists))
    return Selector(model, len(wanted), [*lines, closing], closing.operator)


def _allow_list_keys(conditions: Sequence[Condition], model: AnyModel) -> list[str]:
    """The key of the names, families or categories that the filter lists, and narrower keys."""
    rules = model.label_rules
    widest_first = [*rules.grouping, keys.INSTANCE_TYPE]
    meaning = dict.fromkeys(("name", *rules.type_name_keys), keys.INSTANCE_TYPE)
    meaning["family"] = rules.grouping[-1]
    columns = (condition.column for condition in conditions if condition.operator == "=")
    named = (column.label_by_cloud.get(model.cloud.id, column.id) for column in columns)
    listed = {meaning.get(key, key) for key in named}
    positions = [index for index, key in enumerate(widest_first) if key in listed]
    return widest_first[max(positions) :] if positions else []


def _own(member: InstanceType, key: str) -> tuple[str, ...]:
    return member.karpenter.labels.get(key, ())


def _choice(condition: Condition, key: str, wanted: list[InstanceType]) -> LabelRequirement | None:
    """The values asked for, of a label such as capacity type where a node takes one of several."""
    if condition.operator in ("has", "lacks"):
        return None
    values = tuple(value for value in _values(key, wanted) if condition.holds((value,)))
    return LabelRequirement(key, "In", values) if values else None


def _translate(
    condition: Condition, key: str, wanted: list[InstanceType]
) -> LabelRequirement | None:
    """A condition as a requirement.

    It is never a NotIn, which beside a bound on its key would let in types that lack the label.
    """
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
        return LabelRequirement(key, operator, (str(limit),)) if 0 <= limit < 10**15 else None
    if condition.operator == "has":
        return LabelRequirement(key, "Exists")
    values = _values(key, wanted)
    if condition.operator in ("=", "lacks"):
        return (
            LabelRequirement(key, "In", values) if values else LabelRequirement(key, "DoesNotExist")
        )
    return None


def _list(
    key: str, operators: Sequence[str], wanted: list[InstanceType], unwanted: list[InstanceType]
) -> LabelRequirement | None:
    """The shortest list on this key that is exact, if there is one."""
    lines = (
        LabelRequirement(key, op, _values(key, wanted if op == "In" else unwanted))
        for op in operators
    )
    exact = [
        line
        for line in lines
        if line.values and len(line.keep(wanted)) == len(wanted) and not line.keep(unwanted)
    ]
    return min(exact, key=lambda line: len(line.values), default=None)


def _values(key: str, types: list[InstanceType]) -> tuple[str, ...]:
    return tuple(sorted({value for member in types for value in _own(member, key)}))
