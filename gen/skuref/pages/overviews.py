"""What the home, cloud and family pages show."""

from typing import Any

from skuref.catalog import Catalog
from skuref.model import InstanceType
from skuref.pages.relatives import Relatives
from skuref.pages.type_parts import headline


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
