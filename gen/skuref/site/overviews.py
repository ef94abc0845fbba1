"""What the home, cloud and family pages show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from skuref.catalog import Catalog
from skuref.catalog.catalog import ComputedType
from skuref.core import keys
from skuref.core.breakdown import Breakdown
from skuref.core.instance_type import VIEWS, InstanceType, ViewName
from skuref.core.wording import natural
from skuref.site.relatives import Relatives
from skuref.site.type_parts import Headline, headline
from skuref.site.variants import Variant
from skuref.sources.reading import BUNDLED


def tally(types: list[InstanceType]) -> dict[str, int]:
    """How many types, families, launchable and corrected types there are."""
    return {
        "types": len(types),
        "families": len({member.family for member in types}),
        "launchable": sum(member.launchable is True for member in types),
        "corrected": sum(bool(member.fixes) for member in types),
    }


def home(catalog: Catalog) -> dict[str, Any]:
    """What the overview on the home page shows."""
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
    """What a cloud's page shows."""

    def span(values: list[float]) -> str:
        return " – ".join(dict.fromkeys(f"{value:g}" for value in (min(values), max(values))))

    def family_row(family: str, members: list[InstanceType]) -> dict[str, Any]:
        shapes = [relatives.shapes[member.name] for member in members]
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
        "configuration": Variant(catalog.configurations[name]).description,
        "lacks_regions": any(
            source.cloud == name and source.name.startswith(BUNDLED) and not source.regions
            for source in catalog.sources
        ),
        "price_advice": catalog.price_advice(name).replace("`", ""),
        "tally": tally([member for member in catalog.types if member.cloud == name]),
        "families": [
            family_row(family, members)
            for (owner, family), members in sorted(
                relatives.families.items(), key=lambda pair: natural(pair[0][1])
            )
            if owner == name
        ],
    }


def family(
    catalog: Catalog, variants: Sequence[Variant], members: list[InstanceType]
) -> dict[str, Any]:
    """What a family's page shows: its sizes under each model, and in each view that differs."""
    sections = []
    for variant in variants:
        computed = [catalog.computed(member.name, variant.config) for member in members]
        is_corrected = any(
            size.karpenter.breakdowns != size.corrected.breakdowns for size in computed
        )
        views = VIEWS if is_corrected else (None,)
        sections.append((variant, [(v, [_size(size, v) for size in computed]) for v in views]))
    first = members[0]
    return {"cloud": catalog.clouds[first.cloud], "family": first.family, "variants": sections}


class Size(NamedTuple):
    """One row of a family's tables. `lost` has the percentage of memory, and then of CPU."""

    type: InstanceType
    headline: Headline
    lost: tuple[str | None, ...]


def _size(computed: ComputedType, view: ViewName | None) -> Size:
    breakdowns = (computed.karpenter if view == "karpenter" else computed.corrected).breakdowns
    return Size(
        computed.type,
        headline(breakdowns, None),
        (_lost(breakdowns[keys.MEMORY]), _lost(breakdowns[keys.CPU])),
    )


def _lost(breakdown: Breakdown) -> str | None:
    if not breakdown.nominal or breakdown.allocatable is None:
        return None
    return f"{min(100 - 100 * breakdown.allocatable.milli / breakdown.nominal.milli, 100):.1f}"
