"""Mistakes in the lines of a NodePool or of a pod's selector: in keys, values and their mix."""

import re
from collections.abc import Iterator

from skuref.core import keys
from skuref.core.wording import count, near, some
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.requirements import (
    BOUNDS,
    OPERATORS,
    Requirement,
    as_integer,
    is_bound,
    merge,
    value_fields,
)
from skuref.node_models.registry import label_keys, name_starts
from skuref.scheduling.label_keys import well_known
from skuref.scheduling.pool_types import could_filter
from skuref.scheduling.type_index import TypeIndex

_NOT_IN_A_POOL = (keys.HOSTNAME, keys.NODE_POOL)
_SMALLEST_PLAUSIBLE_MIB = 400
_MOST_MIN_VALUES = 50


def pool_key(line: Requirement, index: TypeIndex, corrected_keys: frozenset[str]) -> Finding | None:
    """Whether the NodePool CRD would take the key, and whether it does what it seems to."""
    key, rules, known = line.key, index.rules, well_known(index)
    domain = key.partition("/")[0]
    restricted = "/" in key and domain.endswith(("karpenter.sh", *rules.domains))
    if key in _NOT_IN_A_POOL or key in rules.internal:
        message = f"The NodePool CRD rejects {key}, which is for Karpenter's own use. Remove it."
        return codes.RESTRICTED_KEY.at(line.at, message)
    if key in known or line.hides_its_key:
        return None
    if key in rules.removed:
        message = f"{key} has been removed, and the CRD rejects it. {rules.removed[key]}"
        return codes.REMOVED_KEY.at(line.at, message)
    if key in corrected_keys:
        return corrected_only(line, "the CRD rejects it" if restricted else "it filters nothing")
    if restricted:
        guess = _intended_key(key, index, cutoff=0.6)
        fix = f"Did you mean {guess}?" if guess else "Use a domain of your own."
        message = (
            f"The NodePool CRD rejects {key}: it allows only its own keys under {domain}. {fix}"
        )
        return codes.RESTRICTED_KEY.at(line.at, message)
    return misspelt_key(line, index, "so it filters nothing and is stamped on every node")


def corrected_only(line: Requirement, effect: str) -> Finding:
    """The finding for a key that no node has."""
    message = (
        f"{line.key} exists only in skuref's corrected view, and on a real cluster {effect}. Get "
        f"working requirements from `skuref list --where {keys.short(line.key)} --format "
        "requirements`."
    )
    return codes.CORRECTED_ONLY_KEY.at(line.at, message)


def misspelt_key(line: Requirement, index: TypeIndex, effect: str) -> Finding | None:
    """A finding if the key is close to a well-known one."""
    guess = _intended_key(line.key, index, cutoff=0.9)
    if guess is None:
        return None
    code = codes.LETTER_CASE if guess.lower() == line.key.lower() else codes.WRONG_PREFIX
    message = f"{line.key} is not a key of {index.cloud.title} types, {effect}. Write {guess}."
    return code.at(line.at, message)


def _intended_key(key: str, index: TypeIndex, cutoff: float) -> str | None:
    known = sorted(well_known(index) - index.rules.internal)
    if key in label_keys():  # another cloud's
        return index.model.key_for(label_keys()[key].role)
    ending = keys.short(key).lower()
    # A bare `zone` or `mode` is as likely the user's own label as a slip.
    if "/" in key and ("-" in ending or "kubernetes" in key or "karpenter" in key):
        endings = {start + ending for start in ("", *name_starts())}
    else:
        endings = {ending} if ending.startswith(name_starts()) else set()
    same = (candidate for candidate in known if keys.short(candidate) in endings)
    return (
        next(iter(near(key, known, 1, cutoff=0.97)), None)
        or next(same, None)
        or next(iter(near(key, known, 1, cutoff)), None)
    )


def line_findings(line: Requirement, index: TypeIndex) -> Iterator[Finding]:
    """What is wrong with one requirement."""
    yield from _form(line, index)
    if line.allowed is not None and line.key in index.declared:
        yield from _values(line, index)
        yield from _idioms(line, index)


def _form(line: Requirement, index: TypeIndex) -> Iterator[Finding]:
    fields = value_fields(line.at) if line.operator else []
    hidden = line.operator not in OPERATORS or any(field.is_placeholder for field in fields)
    if hidden or line.hides_its_key:
        if could_filter(line, index):
            message = (
                "A placeholder leaves the answer unknown. Render the file first, with "
                "`helm template`, `kustomize build` or `envsubst`."
            )
            yield codes.PLACEHOLDER.at(line.at, message)
        return
    if bare := [field.prose() for field in fields if field.is_bare_number_or_boolean]:
        message = (
            f'The API server rejects values that are not strings. Write "{bare[0]}" in quotes.'
        )
        yield codes.UNQUOTED_VALUE.at(line.at, message)
    if (
        isinstance(line.at.value, dict)
        and line.at["operator"].prose(line.operator) != line.operator
    ):
        message = f"The API server rejects this spelling of the operator. Write {line.operator}."
        yield codes.LETTER_CASE.at(line.at, message, "error")
    if line.operator in BOUNDS and not is_bound(line.values):
        message = f"{line.operator} takes one whole number, 0 or more.{_unit_advice(line)}"
        yield (codes.WRONG_UNIT if _unit_advice(line) else codes.INVALID_VALUE).at(
            line.at, message, "error"
        )
    elif line.operator == "In" and not line.values:
        yield codes.INVALID_VALUE.at(line.at, "In needs at least one value.")
    if line.min_values > _MOST_MIN_VALUES or (
        line.operator == "In" and line.min_values > len(line.values)
    ):
        message = (
            f"minValues may not exceed {_MOST_MIN_VALUES} or the length of an In list. Lower it."
        )
        yield codes.MIN_VALUES.at(line.at, message)


def _unit_advice(line: Requirement) -> str:
    term = label_keys().get(line.key)
    if term is None or not term.unit:
        return ""
    size = re.fullmatch(r"([0-9]{1,6}) ?(Gi?B?)?", line.values[0], re.I) if line.values else None
    example = f": {size[1]} GiB is {int(size[1]) * 1024}" if size and term.unit == "MiB" else ""
    return f" Write it as a plain number of {term.unit}{example}."


def _values(line: Requirement, index: TypeIndex) -> Iterator[Finding]:
    rules, existing = index.rules, index.values(line.key)
    term = label_keys().get(line.key)
    numbers = [number for value in line.values if (number := as_integer(value)) is not None]
    if term and term.unit == "MiB" and any(0 < n < _SMALLEST_PLAUSIBLE_MIB for n in numbers):
        message = f"{line} is smaller than any type.{_unit_advice(line)}"
        yield codes.WRONG_UNIT.at(line.at, message)
        return
    if line.operator in BOUNDS or rules.live.get(line.key) == ():
        return
    expected = {*existing, *rules.always.get(line.key, ()), *rules.live.get(line.key, ())}
    if line.key == keys.CAPACITY_TYPE:
        expected.add("spot")
    elif line.key == keys.OS:
        expected |= {"linux", "windows"}
    strangers = [value for value in line.values if value not in expected]
    if uncovered := [value for value in strangers if index.uncovered(line.key, value)]:
        message = (
            f"No source covers {some(uncovered)}, so types are undecided. "
            "Add one with `skuref fetch`."
        )
        yield codes.PLACE_UNKNOWN.at(line.at, message)
    elif strangers and (line.key == keys.CAPACITY_TYPE or not index.unknown(line.key)):
        yield _strange_values(line, strangers, sorted(expected), index)


def _strange_values(
    line: Requirement, strangers: list[str], expected: list[str], index: TypeIndex
) -> Finding:
    lead = f"No type has {keys.short(line.key)} {some(strangers)}."
    spelling = {value.lower(): value for value in expected}
    if recased := [spelling[value.lower()] for value in strangers if value.lower() in spelling]:
        message = f"{lead} Letter case matters: write {some(recased)}."
        return codes.LETTER_CASE.at(line.at, message)
    if as_integer(strangers[0]) is None:
        if advice := _unit_advice(line):
            return codes.WRONG_UNIT.at(line.at, lead + advice)
        preferred = (*index.rules.grouping, keys.INSTANCE_TYPE, *sorted(index.declared))
        if owner := next((key for key in preferred if strangers[0] in index.values(key)), None):
            message = f"{lead} That is a value of {owner}: use that key."
            return codes.VALUE_OF_OTHER_KEY.at(line.at, message)
    close = near(strangers[0], expected, 2, cutoff=0.75) if as_integer(strangers[0]) is None else []
    fix = (
        f"Did you mean {' or '.join(close)}?"
        if close
        else f"Types have {some(expected, 5) or 'none'}."
    )
    harmless = line.operator == "NotIn" or (len(strangers) < len(line.values) and not close)
    return codes.UNKNOWN_VALUE.at(line.at, f"{lead} {fix}", "note" if harmless else "warning")


def _idioms(line: Requirement, index: TypeIndex) -> Iterator[Finding]:
    """Lines that read one way and select another."""
    values = index.values(line.key)
    if line.operator == "NotIn":
        for excluded in line.values:
            kin = {
                v: t
                for v, t in values.items()
                if v.startswith(f"{excluded}-") and v not in line.values
            }
            if kin:
                types = sum(len(of_kin & index.launchable.possible) for of_kin in kin.values())
                message = (
                    f"NotIn [{excluded}] leaves {count(types, 'type')} with "
                    f"{some(sorted(kin), 3)}. List those too."
                )
                yield codes.PARTIAL_EXCLUSION.at(line.at, message)
    if line.key == index.model.key_for("gpu-count"):
        absent_means_none = bool(index.lacking(line.key))
        if line.operator == "DoesNotExist" and not absent_means_none:
            message = f'{index.cloud.title} types without a GPU have a count of 0. Write In ["0"].'
            yield codes.GPU_IDIOM.at(line.at, message)
        elif line.operator == "In" and line.values == ("0",) and absent_means_none:
            message = (
                f"{index.cloud.title} types without a GPU lack this label. Write DoesNotExist."
            )
            yield codes.GPU_IDIOM.at(line.at, message)


def merge_findings(lines: list[Requirement], index: TypeIndex) -> Iterator[Finding]:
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
        effect = (
            f" It then admits the {count(lacking, 'type')} without the label." if lacking else ""
        )
        if allowed.empty:
            message = (
                f"{key} cannot be {both}; Karpenter reads that as DoesNotExist.{effect} Drop one."
            )
            yield codes.CONTRADICTION.at(on_key[-1].at, message)
        elif allowed.negative and lacking:
            message = (
                f"On {key}, {both} merge into a NotIn.{effect} Exclude by family or name instead."
            )
            yield codes.NEGATIVE_MERGE.at(on_key[-1].at, message)
