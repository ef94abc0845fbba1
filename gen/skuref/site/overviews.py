"""What the home, cloud and family pages show."""

from typing import Any

from skuref.catalog import Catalog
from skuref.core.instance_type import InstanceType
from skuref.site.relatives import Relatives
from skuref.site.type_parts import headline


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
        "configuration": catalog.configurations[name].description,
        "tally": tally([member for member in catalog.types if member.cloud == name]),
        "families": [
            family_row(family, members)
            for (owner, family), members in relatives.families.items()
            if owner == name
        ],
    }


def family(catalog: Catalog, members: list[InstanceType]) -> dict[str, Any]:
    """What a family's page shows."""
    return {
        "cloud": catalog.clouds[members[0].cloud],
        "family": members[0].family,
        "configuration": catalog.configurations[members[0].cloud].description,
        "rows": [
            (member, headline(catalog.computed(member.name).corrected.breakdowns))
            for member in members
        ],
    }
