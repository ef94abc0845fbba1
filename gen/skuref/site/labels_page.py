"""What the labels page shows: each key in use, with its meaning, values and traps."""

from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

from skuref.catalog import Catalog
from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.wording import count
from skuref.node_models.glossary import Term
from skuref.node_models.registry import default_model, label_keys
from skuref.query.conditions import as_number
from skuref.similarity.flavours import GENERIC, flavours

_VALUES_SHOWN = 40
_ADDED_BY_A_RULE = Term("Added by a correction rule.")
_SHARED, _CORRECTED_ONLY = "All clouds", "Corrected view only"


class Label(NamedTuple):
    """One key's entry on the labels page."""

    key: str
    term: Term
    traps: list[str]
    corrected_only: bool
    types: int
    unknown: int
    values: list[tuple[str, int]]
    more_values: int
    counterparts: list[tuple[str, str]]
    ignored_by: list[str]


def labels(catalog: Catalog) -> dict[str, list[Label]]:
    """Every key in use, under the name of the cloud that has it or of all."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    holders: Counter[str] = Counter()
    uncorrected_keys = {key for member in catalog.types for key in member.karpenter.labels}
    merged = (member.corrected.labels | member.karpenter.labels for member in catalog.types)
    for (key, found), types in Counter(chain.from_iterable(map(dict.items, merged))).items():
        holders[key] += types
        for value in found:
            values[key][value] += types
    unknown = Counter(
        key for member in catalog.types for key in member.unknown if key in label_keys()
    )
    in_use = values.keys() | unknown.keys()

    titles = (_SHARED, *(cloud.title for cloud in catalog.clouds.values()), _CORRECTED_ONLY)
    sections: dict[str, list[Label]] = {title: [] for title in titles}
    for key in sorted(in_use):
        term = label_keys().get(key, _ADDED_BY_A_RULE)
        corrected_only = key not in uncorrected_keys and key not in unknown
        counterparts = ((c.title, default_model(c.id).key_for(term.role)) for c in CLOUDS.values())
        sections[_CORRECTED_ONLY if corrected_only else _home(key)].append(
            Label(
                key=key,
                term=term,
                traps=[*_half_exclusion(catalog, key, term), *term.traps],
                corrected_only=corrected_only,
                types=holders[key],
                unknown=unknown[key],
                values=sorted(
                    values[key].most_common(_VALUES_SHOWN),
                    key=lambda pair: (as_number(pair[0]) or 0, pair[0]),
                ),
                more_values=max(len(values[key]) - _VALUES_SHOWN, 0),
                counterparts=[
                    (title, other) for title, other in counterparts if other and other != key
                ],
                ignored_by=_ignored_by(key),
            )
        )
    return {title: found for title, found in sections.items() if found}


def _home(key: str) -> str:
    homes = [cloud.title for cloud in CLOUDS.values() if key in default_model(cloud.id).glossary]
    return homes[0] if len(homes) == 1 else _SHARED


def _half_exclusion(catalog: Catalog, key: str, term: Term) -> list[str]:
    word = term.half_excludes
    if not word:
        return []
    left = [
        v
        for t in catalog.types
        if t.launchable
        for v in t.karpenter.labels.get(key, ())
        if v.startswith(f"{word}-")
    ]
    trap = (
        f"{keys.short(key)} NotIn [{word}] leaves {count(len(left), f'{word} type')}, "
        f"with sizes such as {min(left, default='')}."
    )
    return [trap] if left else []


def _ignored_by(key: str) -> list[str]:
    ignoring = sorted(name for name, flavour in flavours().items() if key in flavour.ignores)
    return ["every flavour"] if GENERIC in ignoring else ignoring
