"""Mistakes in a requirement's operator and values, and in how those on one key combine."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import count, near, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix, Level
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.requirements import (
    BOUNDS,
    OPERATORS,
    Requirement,
    ValueSet,
    as_integer,
    is_bound,
    merge,
    value_fields,
)
from skuref.cluster.explain.catalog_gaps import (
    custom_types_text,
    gap_text,
    may_be_real,
    missing_values,
)
from skuref.cluster.explain.crds import not_in_release, write_fix
from skuref.cluster.explain.label_keys import LABEL_VALUE, is_label, rekeyed
from skuref.cluster.explain.placeholders import how_to_supply
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import label_keys

_SMALLEST_PLAUSIBLE_MIB = 400
_ON_EVERY_CLOUD = {keys.CAPACITY_TYPE: (keys.SPOT,), keys.OS: ("linux", "windows")}


def check_form(line: Requirement, types: PoolTypes) -> Iterator[Finding]:
    """What the API server rejects, whatever the types are."""
    fields = value_fields(line.at) if line.operator else []
    hidden = line.operator not in OPERATORS or any(field.is_placeholder for field in fields)
    if hidden or line.hides_its_key:
        if types.could_filter(line):
            message = (
                "This requirement holds a placeholder, so it is not evaluated. "
                f"{how_to_supply(line.at)}"
            )
            yield codes.PLACEHOLDER.at(line.at, message)
        return
    if bare := [field for field in fields if field.is_bare_number_or_boolean]:
        edits = tuple(Edit("set", field, field.prose()) for field in bare)
        fix = Fix(f'Write "{bare[0].prose()}" in quotes.', edits)
        yield codes.UNQUOTED_VALUE.at(
            line.at, "The API server rejects values that are not strings.", fix
        )
    if not is_label(line) and line.at["operator"].prose() != line.operator:
        message = "The API server rejects this spelling of the operator."
        yield codes.LETTER_CASE.at(
            line.at, message, write_fix(line.at["operator"], line.operator), "error"
        )
    yield from _invalid_values(line)
    if types.pool and line.at.root is types.pool.at:
        yield from _later_features(line, types.model)


def _later_features(line: Requirement, model: AnyModel) -> Iterator[Finding]:
    """A finding for the operator, and for each value, that the pool's release lacks."""
    if (feature := f"operator={line.operator}") in model.release.lacks:
        yield not_in_release(line.at, f"operator {line.operator}", feature, model)
    for value in line.values:
        if (feature := f"{line.key}={value}") in model.release.lacks:
            finding = not_in_release(line.at, f"{line.key} {value}", feature, model)
            yield replace(finding, level="warning") if len(line.values) > 1 else finding


def _invalid_values(line: Requirement) -> Iterator[Finding]:
    if line.operator in BOUNDS and not is_bound(line.values):
        code = codes.WRONG_UNIT if _unit_advice(line) else codes.INVALID_VALUE
        message = f"{line.operator} takes one whole number, 0 or more.{_unit_advice(line)}"
        yield code.at(line.at, message, level="error")
    elif line.operator == "In" and not line.values:
        yield codes.INVALID_VALUE.at(line.at, "In needs at least one value.")
    elif bad := [value for value in line.values if not LABEL_VALUE.fullmatch(value)]:
        message = (
            f"{bad[0][:70]!r} is not a valid value of the label {line.key}: it takes up to 63 "
            "letters and digits, with - _ or . inside."
        )
        yield codes.INVALID_VALUE.at(line.at, message)
    if line.operator == "In" and line.min_values > len(line.values):
        yield codes.MIN_VALUES.at(
            line.at, "minValues is higher than the number of values listed. Lower it."
        )


def check_values(line: Requirement, types: PoolTypes) -> Iterator[Finding]:
    """Values that no type has, and lines that read one way and select another."""
    index = types.index
    if line.allowed is None or line.key not in index.declared:
        return
    if missing := missing_values(line, index):
        message = gap_text(f"{keys.short(line.key)} {some(missing)}", index)
        yield codes.NOT_IN_CATALOG.at(line.at, message)
    if line.key not in index.rules.from_node_class or line.key == keys.OS:
        yield from _unknown_values(line, index, missing)
    yield from _partial_exclusions(line, types)
    yield from _gpu_idiom(line, index)


def _unknown_values(line: Requirement, index: TypeIndex, missing: list[str]) -> Iterator[Finding]:
    rules, term = index.rules, label_keys().get(line.key)
    numbers = [number for value in line.values if (number := as_integer(value)) is not None]
    if term and term.unit == "MiB" and any(0 < n < _SMALLEST_PLAUSIBLE_MIB for n in numbers):
        yield codes.WRONG_UNIT.at(line.at, f"{line} is smaller than any type.{_unit_advice(line)}")
        return
    if line.operator in BOUNDS or rules.live.get(line.key) == ():
        return
    expected = {*index.values(line.key), *rules.known_values.get(line.key, ())}
    expected |= {*rules.always.get(line.key, ()), *rules.live.get(line.key, ())}
    expected.update(_ON_EVERY_CLOUD.get(line.key, ()))
    strangers = [
        value
        for value in line.values
        if value not in expected
        and value not in missing
        and not may_be_real(line.key, value, index)
    ]
    if line.key == keys.ZONE and (bare := [v for v in strangers if not index.may_be_zone(v)]):
        example = index.cloud.usual_zones(index.cloud.default_region)[0]
        message = (
            f"No node has the zone {some(bare)}. A zone starts with its region, as {example} does."
        )
        yield codes.UNKNOWN_VALUE.at(line.at, message)
    elif uncovered := [value for value in strangers if index.uncovered(line.key, value)]:
        message = (
            f"skuref has no data on which types {some(uncovered)} offers. Run `skuref update "
            "--region REGION`, or pass a snapshot from `skuref fetch` with --source."
        )
        yield codes.PLACE_UNKNOWN.at(line.at, message)
    elif custom := custom_types_text(line, index):
        # Where the line allows no type at all, the error that follows from it says this.
        if index.label(line.key, ValueSet.of("In", line.values)).possible:
            yield codes.UNKNOWN_VALUE.at(line.at, f"{custom}.")
        if others := [value for value in strangers if not index.cloud.custom_entry(value)]:
            yield _strange_values(line, others, sorted(expected), index)
    elif strangers and (line.key == keys.CAPACITY_TYPE or not index.unknown(line.key)):
        yield _strange_values(line, strangers, sorted(expected), index)


def _strange_values(
    line: Requirement, strangers: list[str], expected: list[str], index: TypeIndex
) -> Finding:
    lead = f"No type has {keys.short(line.key)} {some(strangers)}."
    spelling = {value.lower(): value for value in expected}
    if recased := {v: spelling[v.lower()] for v in strangers if v.lower() in spelling}:
        fix = _revalued(line, recased, f"Letter case matters: write {some(recased.values())}.")
        return codes.LETTER_CASE.at(line.at, lead, fix)
    first, some_are_right = strangers[0], len(strangers) < len(line.values)
    close = []
    if as_integer(first) is None:
        if advice := _unit_advice(line):
            return codes.WRONG_UNIT.at(line.at, lead + advice)
        preferred = (*index.rules.grouping, keys.INSTANCE_TYPE, *sorted(index.declared))
        if owner := next((key for key in preferred if first in index.values(key)), None):
            moved = None if some_are_right else rekeyed(line, owner, "Use that key.")
            return codes.VALUE_OF_OTHER_KEY.at(
                line.at, f"{lead} The value {first} belongs to {owner}.", moved
            )
        close = near(first, set(expected) - set(line.values), 1, cutoff=0.8)
    level: Level | None = "note" if line.operator == "NotIn" or some_are_right else None
    if close:
        fix = _revalued(line, {first: close[0]}, f"Did you mean {close[0]}?")
        return codes.UNKNOWN_VALUE.at(line.at, lead, fix, level)
    return codes.UNKNOWN_VALUE.at(
        line.at, f"{lead} Known values: {some(expected, 5) or 'none'}.", level=level
    )


def _revalued(line: Requirement, values: Mapping[str, str], description: str) -> Fix:
    wrong = (field for field in value_fields(line.at) if field.prose() in values)
    return Fix(description, tuple(Edit("set", field, values[field.prose()]) for field in wrong))


def _partial_exclusions(line: Requirement, pool: PoolTypes) -> Iterator[Finding]:
    if line.operator != "NotIn":
        return
    index = pool.index
    for excluded in line.values:
        alike = {
            value: types
            for value, types in index.values(line.key).items()
            if value.startswith(f"{excluded}-") and value not in line.values
        }
        if left := TypeSet.union(alike.values()) & index.launchable.possible & pool.match.possible:
            message = (
                f"NotIn [{excluded}] does not exclude {some(sorted(alike), 3)} "
                f"({count(len(left), 'type')})."
            )
            edits = tuple(Edit("append", line.at["values"], value) for value in sorted(alike))
            yield codes.PARTIAL_EXCLUSION.at(line.at, message, Fix("Add that to the list.", edits))


def _gpu_idiom(line: Requirement, index: TypeIndex) -> Iterator[Finding]:
    if line.key != index.model.label_rules.key_for("gpu-count") or is_label(line):
        return
    lead, operator = f"{index.cloud.title} types without a GPU", line.at["operator"]
    if line.operator == "DoesNotExist" and not index.lacking(line.key):
        edits = (Edit("set", operator, "In"), Edit("set", line.at["values"], ["0"]))
        yield codes.GPU_IDIOM.at(
            line.at, f"{lead} have this label, set to 0.", Fix('Write In ["0"].', edits)
        )
    elif line.operator == "In" and line.values == ("0",) and index.lacking(line.key):
        edits = (Edit("set", operator, "DoesNotExist"), Edit("remove", line.at["values"]))
        yield codes.GPU_IDIOM.at(
            line.at, f"{lead} lack this label.", Fix("Write DoesNotExist.", edits)
        )


def _unit_advice(line: Requirement) -> str:
    term = label_keys().get(line.key)
    if term is None or not term.unit:
        return ""
    size = re.fullmatch(r"([0-9]{1,6}) ?(Gi?B?)?", line.values[0], re.I) if line.values else None
    example = f": {size[1]} GiB is {int(size[1]) * 1024}" if size and term.unit == "MiB" else ""
    return f" Write it as a plain number of {term.unit}{example}."


def check_combination(lines: list[Requirement], index: TypeIndex) -> Iterator[Finding]:
    """Surprises that come of intersecting several lines on one key."""
    for key, allowed in merge(lines).items():
        on_key = [line for line in lines if line.key == key and line.allowed is not None]
        positive = [line for line in on_key if line.allowed and not line.allowed.negative]
        if len(on_key) < 2 or not positive:
            continue
        both = " and ".join(line.demand for line in on_key)
        lacking = (
            len(index.lacking(key) & index.launchable.possible) if key in index.declared else 0
        )
        effect = f" That allows the {count(lacking, 'type')} without this label." if lacking else ""
        if allowed.empty:
            message = (
                f"{key} cannot be both {both}, so Karpenter treats it as DoesNotExist.{effect} "
                "Remove one of the requirements."
            )
            yield codes.CONTRADICTION.at(on_key[-1].at, message)
        elif allowed.negative and lacking:
            message = (
                f"Karpenter merges {both} on {key} into a single NotIn.{effect} Exclude types by "
                "family or name instead."
            )
            yield codes.NEGATIVE_MERGE.at(on_key[-1].at, message)
