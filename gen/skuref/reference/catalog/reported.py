"""The facts of every type in the sources, before any rule is applied."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.origin import Origin, Source
from skuref.base.core.wording import count, hint, near, some
from skuref.reference.clouds.cloud import Facts
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.clouds.snapshot import Entry, UnparsedEntry
from skuref.reference.node_models.registry import default_model
from skuref.reference.sources.data_folder import REMEDY
from skuref.reference.sources.reading import CloudSource, PublishedPage, is_built_in, source_name

_LONGEST_NAME = 200


class _SourceTypes:
    """One source's types by name in lower case. The facts of each are read when first needed."""

    def __init__(self, read: CloudSource) -> None:
        taken = self._snapshot = read.snapshot
        self.cloud = CLOUDS[taken.cloud]
        self.warnings = list(read.warnings)
        self.entries: dict[str, Entry | UnparsedEntry] = {}
        self.facts: dict[str, Facts] = {}
        if read.unparsed:
            self.entries = {entry.name.lower(): entry for entry in read.unparsed}
        else:
            self._check(read.file)
        self.source = Source(
            name=source_name(read.file),
            cloud=taken.cloud,
            origin=taken.origin,
            date=taken.date,
            regions=taken.regions,
            failed_regions=taken.failed_regions,
            lacks=taken.lacks,
            types=len(self.entries),
        )

    def facts_of(self, key: str) -> Facts:
        if key not in self.facts:
            entry = self.entries[key]
            try:
                parsed = entry.parsed() if isinstance(entry, UnparsedEntry) else entry
                self.facts[key] = self.cloud.facts(parsed, self._snapshot)
            except ValueError as error:
                problem = f"{entry.name} cannot be read: {error}. {REMEDY}"
                raise InputError(problem, self.source.name) from None
        return self.facts[key]

    def add_custom(self, key: str) -> bool:
        """Read a type that its name defines. False if the name is of no such type."""
        if key not in self.facts and (entry := self.cloud.custom_entry(key)):
            self.facts[key] = self.cloud.facts(entry, self._snapshot)
        return key in self.facts and key not in self.entries

    def _check(self, file: str) -> None:
        problems = []
        for entry in self._snapshot.types:
            key = entry.name.lower()
            try:
                if not key.strip() or not key.isprintable() or len(key) > _LONGEST_NAME:
                    raise ValueError("its name is empty, too long or not printable")
                if key in self.entries:
                    raise ValueError(f"it repeats {self.entries[key].name}")
                facts = self.facts[key] = self.cloud.facts(entry, self._snapshot)
            except ValueError as error:
                problems.append(f"{file}: {entry.name[:_LONGEST_NAME]!r} is left out: {error}")
                continue
            self.entries[key] = entry
            if self.cloud.record_warning and (warning := self.cloud.record_warning(facts)):
                problems.append(f"{file}: {entry.name} is listed, but {warning}.")
        if not self.entries:
            raise InputError("\n".join(["holds no type that can be read.", *problems[:3]]), file)
        if failed := self._snapshot.failed_regions:
            problems.append(f"{file}: partial data; {some(failed)} could not be fetched.")
        self.warnings += problems


class ReportedTypes:
    """The types of all sources by name in lower case. A later source wins."""

    def __init__(self, sources: Iterable[CloudSource | PublishedPage]) -> None:
        self.owners: dict[str, _SourceTypes] = {}
        self.sources: list[Source] = []
        self.warnings: list[str] = []
        pages = []
        for source in sources:
            if isinstance(source, PublishedPage):
                pages.append(source)
                continue
            owner = _SourceTypes(source)
            self.owners |= dict.fromkeys(owner.entries, owner)
            self.sources.append(owner.source)
            self.warnings += owner.warnings
        if not self.owners:
            raise InputError(
                "Karpenter's page adds no types. Give a source of them too, such as bundled:aws.",
                pages[0].file,
            )
        in_use = {owner.source for owner in set(self.owners.values())}
        self.sources = [s for s in self.sources if s in in_use or not is_built_in(s.name)]
        for page in pages:
            self._add_published(page)

    def owner(self, key: str) -> _SourceTypes | None:
        """The source of a type. A custom type, which none lists, gets one of its cloud's."""
        if owner := self.owners.get(key):
            return owner
        return next((owner for owner in self._one_of_each_cloud if owner.add_custom(key)), None)

    @cached_property
    def _one_of_each_cloud(self) -> list[_SourceTypes]:
        return list({owner.cloud.id: owner for owner in self.owners.values()}.values())

    def by_cloud(self) -> dict[str, set[str]]:
        """The names of each cloud's types, in lower case."""
        names = defaultdict(set)
        for name, owner in self.owners.items():
            names[owner.cloud.id].add(name)
        return dict(names)

    def limit_to(self, region: str, priced: set[str]) -> None:
        """Keep only the types, and the offerings, of one region.

        `priced` has the clouds with prices there. Where a source says nothing of the region, its
        types stay if the region is of its cloud, and no source of the user's own lists regions.
        """
        listing = {source.cloud for source in self.sources if region in (source.regions or ())}
        self_fetched = {s.cloud for s in self.sources if s.regions and not is_built_in(s.name)}
        trusting = (priced | listing) - self_fetched
        if not listing and not trusting:
            raise InputError(f"No source lists the region {region!r}. {self._advice(region)}")

        for key, owner in list(self.owners.items()):
            covers = region in (owner.source.regions or ())
            if not covers and owner.cloud.id not in trusting:
                del self.owners[key]
                continue
            facts = owner.facts_of(key)
            here = tuple(offer for offer in facts.offerings or () if offer.region == region)
            if covers and not here and facts.offerings is not None:
                del self.owners[key]
            else:
                owner.facts[key] = replace(facts, offerings=here or None)
        if not self.owners:
            raise InputError(f"No type in the sources is offered in {region}.")

        clouds = {owner.cloud.id for owner in self.owners.values()}
        self.sources = [source for source in self.sources if source.cloud in clouds]
        for source in self.sources:
            if source.cloud not in listing and source.types:
                self.warnings.append(
                    f"{source.name} does not say which types {region} offers, so skuref "
                    "assumes that it offers all of them."
                )
            elif source.regions is None and source.cloud not in trusting and source.types:
                self.warnings.append(
                    f"{source.name} does not say where its types are offered, so they are left out."
                )

    def _advice(self, region: str) -> str:
        known = sorted({name for source in self.sources for name in source.regions or ()})
        if not all(is_built_in(source.name) for source in self.sources):
            return hint(region, known) if known else "Fetch it with `skuref fetch`."
        close = near(region, known, cutoff=0.8)
        guess = f"Did you mean {' or '.join(close)}? If not, run" if close else "Run"
        return f"{guess} `skuref update --region {region}`."

    def _add_published(self, page: PublishedPage) -> None:
        clouds = set()
        for name, view in page.views.items():
            owner = self.owners.get(key := name.lower())
            if owner and (with_published := default_model(owner.cloud.id).release.with_published):
                try:
                    owner.facts[key] = with_published(owner.facts_of(key), view)
                except ValueError as error:
                    raise InputError(f"{name}: {error}", page.file) from None
                clouds.add(owner.cloud.id)
        origin = Origin("derived", "Karpenter's published page, for figures that no API has")
        self.sources += [Source(source_name(page.file), cloud, origin) for cloud in sorted(clouds)]
        if not clouds:
            listed = count(len(page.views), "type")
            self.warnings.append(f"{page.file}: none of its {listed} is in the other sources.")
