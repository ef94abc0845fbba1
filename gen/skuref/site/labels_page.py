"""What the labels page shows: each key in use, with its meaning, values and traps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from skuref.catalog import Catalog
from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.core.wording import count, natural
from skuref.node_models.glossary import Term
from skuref.node_models.registry import MODELS, default_model, label_keys
from skuref.similarity.flavours import GENERIC, flavours
from skuref.site.variants import Variant

_VALUES_SHOWN = 40
_ADDED_BY_A_RULE = Term("Added by a correction rule.")
_SHARED, _CORRECTED_ONLY = "All clouds", "Corrected view only"


class Label(NamedTuple):
    """One key's entry on the labels page."""

    key: str
    twins: list[str]
    """Other keys of the same meaning."""
    model: str
    """The model that has it, unless that is its cloud's first."""
    term: Term
    traps: list[str]
    corrected_only: bool
    types: int
    unknown: int
    values: list[tuple[str, int]]
    more_values: int
    counterparts: list[tuple[str, str]]
    ignored_by: list[str]


def labels(catalog: Catalog, variants: Iterable[Variant]) -> dict[str, list[Label]]:
    """Every key in use under any model, by the name of the cloud that has it or of all."""
    titles = (_SHARED, *(cloud.title for cloud in catalog.clouds.values()), _CORRECTED_ONLY)
    sections: dict[str, dict[str, Label]] = {title: {} for title in titles}
    listed: set[str] = set()
    others = [variant for variant in variants if variant.model]
    for model, types in (("", catalog.types), *((v.model, _types(catalog, v)) for v in others)):
        ordered = sorted(_labels(types, model, listed), key=lambda label: bool(label.term.same_as))
        for label in ordered:
            listed.add(label.key)
            entries = sections[_CORRECTED_ONLY if label.corrected_only else _home(label.key)]
            term = label_keys().get(label.term.same_as, label.term)
            meaning = label.key if term is _ADDED_BY_A_RULE else term.meaning
            first = entries.setdefault(meaning, label)
            if first is not label:
                first.twins.append(label.key)
                first.traps.extend(trap for trap in label.traps if trap not in first.traps)
    return {title: list(entries.values()) for title, entries in sections.items() if entries}


def _types(catalog: Catalog, variant: Variant) -> list[InstanceType]:
    names = catalog.names(variant.config.model.cloud.id)
    return [catalog.computed(name, variant.config).type for name in names]


def _labels(types: Sequence[InstanceType], model: str, listed: set[str]) -> Iterator[Label]:
    values: dict[str, Counter[str]] = defaultdict(Counter)
    holders: Counter[str] = Counter()
    uncorrected_keys: set[str] = set().union(*(member.karpenter.labels for member in types))
    merged = (member.corrected.labels | member.karpenter.labels for member in types)
    for (key, label_values), times in Counter(chain.from_iterable(map(dict.items, merged))).items():
        holders[key] += times
        for value in label_values:
            values[key][value] += times
    every_unknown = Counter(chain.from_iterable(member.unknown for member in types))
    unknown = {key: times for key, times in every_unknown.items() if key in label_keys()}
    for key in sorted((values.keys() | unknown.keys()) - listed):
        term = label_keys().get(key, _ADDED_BY_A_RULE)
        counterparts = (
            (c.title, default_model(c.id).label_rules.key_for(term.role)) for c in CLOUDS.values()
        )
        yield Label(
            key=key,
            twins=[],
            model=model,
            term=term,
            traps=[*_half_exclusion(types, key, term), *term.traps],
            corrected_only=key not in uncorrected_keys and key not in unknown,
            types=holders[key],
            unknown=unknown.get(key, 0),
            values=sorted(
                values[key].most_common(_VALUES_SHOWN), key=lambda pair: natural(pair[0])
            ),
            more_values=max(len(values[key]) - _VALUES_SHOWN, 0),
            counterparts=[
                (title, other) for title, other in counterparts if other and other != key
            ],
            ignored_by=_ignored_by(key),
        )


def _home(key: str) -> str:
    homes = {model.cloud.title for model in MODELS if key in model.label_rules.glossary}
    return homes.pop() if len(homes) == 1 else _SHARED


def _half_exclusion(types: Sequence[InstanceType], key: str, term: Term) -> list[str]:
    word = term.half_excludes
    if not word:
        return []
    left = [
        v
        for t in types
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
