"""The facts of every type in the sources, before any rule has spoken."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.cloud import Cloud, Facts
from skuref.clouds import CLOUDS
from skuref.errors import InputError
from skuref.model import Origin, Source
from skuref.sources import Listing, PublishedPage, label
from skuref.wording import count, hint, some

_LONGEST_NAME = 200


class Reported(NamedTuple):
    cloud: Cloud[Any, Any]
    facts: Facts
    source: Source


class Inventory:
    """Types are keyed by name in lower case, and a later source wins."""

    def __init__(self, sources: Iterable[Listing | PublishedPage]) -> None:
        self.types: dict[str, Reported] = {}
        self.sources: list[Source] = []
        self.warnings: list[str] = []
        pages = []
        for source in sources:
            if isinstance(source, Listing):
                self._add(source)
            else:
                pages.append(source)
        if not self.types:
            raise InputError(
                "Karpenter's page adds no types. Give a source of them too, such as bundled:aws.",
                pages[0].file,
            )
        for page in pages:
            self._enrich(page)

    def limit_to(self, region: str) -> None:
        regions = sorted({name for source in self.sources for name in source.regions or ()})
        if region not in regions:
            advice = hint(region, regions) if regions else "Fetch it with `skuref fetch`."
            raise InputError(f"No source lists the region {region!r}. {advice}")
        for key, reported in list(self.types.items()):
            here = tuple(each for each in reported.facts.offerings or () if each.region == region)
            if here:
                self.types[key] = reported._replace(facts=replace(reported.facts, offerings=here))
            else:
                del self.types[key]
        if not self.types:
            raise InputError(f"No type in the sources is offered in {region}.")
        clouds = {reported.cloud.id for reported in self.types.values()}
        self.warnings += [
            f"{source.name} does not say where its types are offered, so they are left out."
            for source in self.sources
            if source.regions is None and source.cloud in clouds and source.types
        ]
        self.sources = [source for source in self.sources if source.cloud in clouds]

    def _add(self, listing: Listing) -> None:
        taken, file = listing.snapshot, listing.file
        cloud = CLOUDS[taken.cloud]
        found: dict[str, Facts] = {}
        problems = []
        for entry in taken.types:
            try:
                _check_name(entry.name, found)
                facts = found[entry.name.lower()] = cloud.facts(entry, taken)
            except ValueError as error:
                problems.append(f"{file}: {entry.name[:_LONGEST_NAME]!r} is left out: {error}")
                continue
            if cloud.oddity and (oddity := cloud.oddity(facts)):
                problems.append(f"{file}: {entry.name} is listed, but {oddity}.")
        if not found:
            raise InputError("\n".join(["holds no type that can be read.", *problems[:3]]), file)
        if taken.failed_regions:
            problems.append(
                f"{file}: partial data; {some(taken.failed_regions)} could not be fetched."
            )
        source = Source(
            name=label(file),
            cloud=cloud.id,
            origin=taken.origin,
            date=taken.date,
            regions=taken.regions,
            failed_regions=taken.failed_regions,
            lacks=taken.lacks,
            types=len(found),
        )
        self.sources.append(source)
        self.warnings += [*listing.warnings, *problems]
        self.types |= {key: Reported(cloud, facts, source) for key, facts in found.items()}

    def _enrich(self, page: PublishedPage) -> None:
        enriched = set()
        for name, view in page.views.items():
            reported = self.types.get(name.lower())
            if reported and reported.cloud.with_published:
                try:
                    facts = reported.cloud.with_published(reported.facts, view)
                except ValueError as error:
                    raise InputError(f"{name}: {error}", page.file) from None
                self.types[name.lower()] = reported._replace(facts=facts)
                enriched.add(reported.cloud.id)
        origin = Origin("derived", "Karpenter's published page, for figures that no API has")
        self.sources += [Source(label(page.file), cloud, origin) for cloud in sorted(enriched)]
        if not enriched:
            listed = count(len(page.views), "type")
            self.warnings.append(f"{page.file}: none of its {listed} adds to the other sources.")


def _check_name(name: str, earlier: dict[str, Facts]) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise ValueError("its name is empty, too long or not printable")
    if name.lower() in earlier:
        raise ValueError(f"it repeats {earlier[name.lower()].name}")
