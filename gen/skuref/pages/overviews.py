"""What the home, cloud, family, labels, pools and changes pages show."""

from collections import Counter, defaultdict
from itertools import chain
from typing import Any, NamedTuple

from skuref import keys
from skuref.catalog import Catalog
from skuref.clouds import CLOUDS, label_keys
from skuref.cluster import summaries
from skuref.cluster.explain import Explanation
from skuref.cluster.fit import Room
from skuref.cluster.similarity import GENERIC, flavours
from skuref.diff.changes import Diff
from skuref.diff.digest import HEADINGS, describe, digest, distinct, summary
from skuref.glossary import Term
from skuref.model import InstanceType
from skuref.pages.relatives import Relatives
from skuref.pages.type_parts import headline
from skuref.quantity import ZERO, readable
from skuref.tables.conditions import as_number
from skuref.wording import count

_VALUES_SHOWN = 40
_SMALLEST_TYPES = 3
_ADDED_BY_A_RULE = Term("Added by a correction rule.")


def tally(types: list[InstanceType]) -> dict[str, int]:
    return {
        "types": len(types),
        "families": len({each.family for each in types}),
        "launchable": sum(each.launchable is True for each in types),
        "corrected": sum(bool(each.fixes) for each in types),
    }


def home(catalog: Catalog) -> dict[str, Any]:
    return {
        "tallies": [
            (cloud, tally([t for t in catalog.types if t.cloud == name]))
            for name, cloud in catalog.clouds.items()
        ],
        "fixes": [
            report
            for report in catalog.rules.values()
            if report.rule.kind == "fix" and report.fired
        ],
    }


def cloud(catalog: Catalog, relatives: Relatives, name: str) -> dict[str, Any]:
    def span(values: list[float]) -> str:
        return " – ".join(dict.fromkeys(f"{value:g}" for value in (min(values), max(values))))

    def family_row(family: str, members: list[InstanceType]) -> dict[str, Any]:
        shapes = [relatives.shapes[each.name] for each in members]
        return tally(members) | {
            "name": family,
            "arch": ", ".join(sorted({arch for shape in shapes for arch in shape.arch})),
            "cpus": span([shape.cpus for shape in shapes]),
            "gib": span([round(shape.gib, 2) for shape in shapes]),
            "gpus": span([shape.gpus for shape in shapes])
            if any(shape.gpus for shape in shapes)
            else "",
        }

    return {
        "cloud": catalog.clouds[name],
        "configuration": catalog.profiles[name].description,
        "tally": tally([each for each in catalog.types if each.cloud == name]),
        "families": [
            family_row(family, members)
            for (owner, family), members in relatives.families.items()
            if owner == name
        ],
    }


def family(catalog: Catalog, members: list[InstanceType]) -> dict[str, Any]:
    return {
        "cloud": catalog.clouds[members[0].cloud],
        "family": members[0].family,
        "configuration": catalog.profiles[members[0].cloud].description,
        "rows": [
            (each, headline(catalog.working(each.name).corrected.ledgers).cells) for each in members
        ],
    }


class Label(NamedTuple):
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
    stock_keys = {key for each in catalog.types for key in each.karpenter.labels}
    merged = (each.corrected.labels | each.karpenter.labels for each in catalog.types)
    for (key, found), types in Counter(chain.from_iterable(map(dict.items, merged))).items():
        holders[key] += types
        for value in found:
            values[key][value] += types
    unknown = Counter(key for each in catalog.types for key in each.unknown if key in label_keys())
    in_use = values.keys() | unknown.keys()

    sections: dict[str, list[Label]] = {
        "All clouds": [],
        **{c.title: [] for c in catalog.clouds.values()},
        "Corrected view only": [],
    }
    for key in sorted(in_use):
        term = label_keys().get(key, _ADDED_BY_A_RULE)
        corrected_only = key not in stock_keys and key not in unknown
        homes = [each.title for each in CLOUDS.values() if key in each.glossary]
        section = (
            "Corrected view only"
            if corrected_only
            else homes[0]
            if len(homes) == 1
            else "All clouds"
        )
        counterparts = ((each.title, each.key_for(term.role)) for each in CLOUDS.values())
        sections[section].append(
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


def pool(explanation: Explanation, name: str) -> dict[str, Any]:
    def section(room: Room) -> dict[str, Any]:
        selection, index = room.selection, room.selection.index
        workloads = [
            {
                "title": outlook.workload.title,
                "requests": summaries.requests(outlook),
                "types": placement.fits.sure.bit_count(),
                "smallest": [
                    (n, summaries.fit(f))
                    for n, f in summaries.smallest(
                        placement, outlook.cpu_at_target, _SMALLEST_TYPES
                    )
                ],
                "why_not": None if placement.fits.sure else summaries.without_fit(placement),
            }
            for outlook in explanation.outlooks
            for placement in outlook.placements
            if placement.room is room
        ]
        return {
            "cloud": index.cloud.title,
            "summary": summaries.pool(selection),
            "configuration": selection.configuration,
            "requirements": selection.lines,
            "daemon_sets": [each.name for each, _ in room.daemon_sets],
            "workloads": workloads,
            "selected": [
                (each, _allocatable(each)) for each in index.members(selection.match.sure)
            ],
            "undecided": index.names(selection.match.undecided),
        }

    return {
        "name": name,
        "sections": [section(room) for room in explanation.rooms if room.selection.name == name],
        "findings": [each for each in explanation.findings if each.pool == name],
        "not_evaluated": explanation.not_evaluated,
    }


def _allocatable(each: InstanceType) -> list[str]:
    amounts = each.karpenter.allocatable
    return [
        "unknown" if resource in each.unknown else readable(amounts.get(resource, ZERO))
        for resource in (keys.CPU, keys.MEMORY, keys.PODS)
    ]


def pools(explanation: Explanation) -> dict[str, Any]:
    return {
        "pools": [
            (each.name, summaries.pool(each), summaries.families(each))
            for each in explanation.pools
        ],
        "workloads": list(map(summaries.workload, explanation.outlooks)),
        "targets": list(map(summaries.target, explanation.targets)),
        "findings": explanation.findings,
        "not_evaluated": explanation.not_evaluated,
    }


def pools_by_type(explanation: Explanation) -> dict[str, list[tuple[str, bool]]]:
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for selection in explanation.pools:
        for types, sure in ((selection.match.sure, True), (selection.match.undecided, False)):
            for name in selection.index.names(types):
                found[name].append((selection.name or "", sure))
    return found


def changes_by_type(diff: Diff) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(
        list, {name: ["new since the baseline"] for name in diff.added}
    )
    for change, scope in distinct(diff):
        found[change.type].append(describe(change) + scope)
    return dict(sorted(found.items()))


def changes(diff: Diff) -> dict[str, Any]:
    return {
        "summary": summary(diff),
        "notes": diff.notes,
        "sections": [
            (HEADINGS[rank], rank == "breaking", lines) for rank, lines in digest(diff).items()
        ],
        "removed": diff.removed,
        "by_type": changes_by_type(diff),
    }
