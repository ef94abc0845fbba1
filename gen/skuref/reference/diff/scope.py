"""What two sides can be compared on, and notes on how else they differ."""

from collections.abc import Iterator, Mapping
from typing import Any

from skuref.base.core.wording import some
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.diff.sides import Side


def differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Each key whose values differ, with both. A missing one is None."""
    if old != new:
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key):
                yield key, old.get(key), new.get(key)


def compared_clouds(old: Side, new: Side) -> frozenset[str]:
    """The clouds that both sides know of. Sides that share none differ in every type."""
    return old.clouds & new.clouds or old.clouds | new.clouds


def regions_of_one_side(cloud: str, old: Side, new: Side) -> frozenset[str]:
    """The regions that only one side fetched. On the other they are unknown, not empty."""
    before, after = (
        frozenset(
            region
            for source in side.tables.sources
            if source.cloud == cloud
            for region in source.regions or ()
        )
        for side in (old, new)
    )
    return before ^ after if before and after else frozenset()


def has_like_prices(cloud: str, old: Side, new: Side) -> bool:
    """Whether both sides have the cloud's prices, in one region and one currency."""
    before, after = _price_basis(old).get(cloud), _price_basis(new).get(cloud)
    return before is not None and before == after


def notes(old: Side, new: Side) -> Iterator[str]:
    """What a reader must know to judge the differences."""
    yield from _how_computed(old, new)
    for cloud in sorted({member.cloud for side in (old, new) for member in side.tables.types}):
        if cloud not in compared_clouds(old, new):
            yield f"Only one side has {CLOUDS[cloud].title} types, so they are not compared."
        elif unseen := regions_of_one_side(cloud, old, new):
            yield (
                f"Only one side covers {some(sorted(unseen))}, so offerings there are not compared."
            )
    yield from _why_prices_differ(old, new)
    for side in (old, new):
        if failed := [region for source in side.tables.sources for region in source.failed_regions]:
            yield (
                f"One side is partial: {some(failed)} could not be fetched, so types may be "
                "missing."
            )
    if old.is_page != new.is_page:
        yield "Karpenter's page has only labels and allocatable, so nothing else is compared."


def _why_prices_differ(old: Side, new: Side) -> Iterator[str]:
    before, after = ({member.cloud for member in side.tables.types} for side in (old, new))
    for cloud, was, now in differing(_price_basis(old), _price_basis(new)):
        if was and now:
            yield f"Prices are not compared: the old ones are {was}, the new ones {now}."
        elif cloud in before & after and not (old.is_page or new.is_page):
            yield f"Only one side has prices for {CLOUDS[cloud].title}, so they are not compared."


def _price_basis(side: Side) -> dict[str, str]:
    return {source.cloud: f"{source.currency} in {source.region}" for source in side.tables.prices}


def _how_computed(old: Side, new: Side) -> Iterator[str]:
    before, after = old.tables, new.tables
    if before.skuref and after.skuref and before.skuref != after.skuref:
        yield f"The old side was made by skuref {before.skuref}, and the new one by {after.skuref}."
    if before.settings is not None and after.settings is not None:
        for key, was, now in differing(before.settings, after.settings):
            yield f"The setting {key} changed from {was or 'unset'} to {now or 'unset'}."
    models = [{t.cloud: t.model for t in s.tables.types if not s.is_page} for s in (old, new)]
    for cloud, was, now in differing(*models):
        if was and now:
            yield f"The {cloud} node model changed from {was} to {now}."
    for cloud, was, now in differing(before.configuration, after.configuration):
        if was and now:
            yield f'The {cloud} node configuration changed from "{was}" to "{now}".'
