"""Reading the five kinds of input into a catalog."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref import settings as settings_format
from skuref.catalog.catalog import Catalog, spellings
from skuref.catalog.inventory import Inventory
from skuref.clouds import CLOUDS
from skuref.corrections import rules as rule_format
from skuref.corrections.predicates import fact_types
from skuref.documents import Field
from skuref.errors import InputError
from skuref.kubernetes.nodes import read_fleet
from skuref.kubernetes.objects import read_manifests
from skuref.sources import BUNDLED, DEFAULT, Listing, PublishedPage, read_source
from skuref.wording import count, some

Paths = Iterable[str | os.PathLike[str]]

NODE_CLASS_CLOUDS = {
    kind.lower(): cloud.id
    for cloud in CLOUDS.values()
    for kind in cloud.vocabulary.node_class_kinds
}


class Inputs(NamedTuple):
    sources: Sequence[str] = ()
    rules: Sequence[str] = ()
    node_classes: Sequence[str] = ()
    nodes: Sequence[str] = ()
    settings: Mapping[str, Any] = {}

    def load(self) -> Catalog:
        return assemble(map(read_source, self.sources or DEFAULT), self)

    def load_for(self, name: str) -> Catalog:
        """As little of the bundled data as gives the whole catalog's answer for one type."""
        if self.sources or self.rules or self.nodes or self.settings:
            return self.load()
        wanted = spellings(name)
        for cloud in CLOUDS.values():
            if not any(map(cloud.vocabulary.type_name.match, wanted)):
                continue
            listing = read_source(BUNDLED + cloud.id)
            assert isinstance(listing, Listing)
            if own := tuple(each for each in listing.snapshot.types if each.name.lower() in wanted):
                cut = listing._replace(snapshot=replace(listing.snapshot, types=own))
                alone = assemble([cut], self)
                # The YAML of a correction names the other types that its rule matches.
                needs_others = any(each.stock.yaml for each in alone.find(name).corrections)
                return assemble([listing], self) if needs_others else alone
        return self.load()


def load_catalog(
    sources: Paths = (),
    *,
    rules: Paths = (),
    node_classes: Paths = (),
    nodes: Paths = (),
    settings: Mapping[str, Any] | None = None,
) -> Catalog:
    """Read a catalog. The arguments are the plugin's keys. Raises InputError."""

    def texts(paths: Paths) -> list[str]:
        return [paths] if isinstance(paths, str) else [os.fspath(path) for path in paths]

    return Inputs(
        texts(sources), texts(rules), texts(node_classes), texts(nodes), settings or {}
    ).load()


def assemble(sources: Iterable[Listing | PublishedPage], inputs: Inputs) -> Catalog:
    """A catalog of the given sources, with the rest of the inputs."""
    settings = settings_format.parse(
        inputs.settings, {name: cloud.settings_type for name, cloud in CLOUDS.items()}
    )
    rules = rule_format.load(
        [str(cloud.folder / "rules.yaml") for cloud in CLOUDS.values()],
        inputs.rules,
        {name: fact_types(cloud.facts_type) for name, cloud in CLOUDS.items()},
    )
    inventory = Inventory(sources)
    if settings.common.region:
        inventory.limit_to(settings.common.region)
    catalog = Catalog(
        inventory, rules, settings, _node_classes(inputs.node_classes), read_fleet(inputs.nodes)
    )
    catalog.warnings += [
        f"{doubt.file}:{doubt.line}: {doubt.problem}, so what depends on it is unknown."
        for profile in catalog.profiles.values()
        for doubt in profile.doubts
    ]
    if strangers := unknown_types(catalog):
        listed = some((f"{name} ({nodes})" for name, nodes in strangers.items()), 8)
        nodes = count(strangers.total(), "node")
        catalog.warnings.append(f"The catalog lacks the type of {nodes}: {listed}")
    return catalog


def unknown_types(catalog: Catalog) -> Counter[str]:
    """How many of the supplied nodes there are of each type that the catalog lacks."""
    strangers: Counter[str] = Counter()
    for reading in catalog.fleet.readings():
        if reading.type not in catalog:
            strangers[reading.type or "no instance-type label"] += reading.nodes
    return Counter(dict(sorted(strangers.items())))


def _node_classes(paths: Sequence[str]) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for path in dict.fromkeys(paths):
        classes = [each for each in read_manifests([path]) if each.kind in NODE_CLASS_CLOUDS]
        if not classes:
            kinds = " or ".join(cloud.vocabulary.node_class_kinds[0] for cloud in CLOUDS.values())
            raise InputError(f"holds no {kinds}", path)
        for manifest in classes:
            first = found.setdefault(NODE_CLASS_CLOUDS[manifest.kind], manifest.root)
            if first is not manifest.root:
                raise manifest.root.error(
                    "the reference is computed for one NodeClass per cloud, and another is at "
                    f"{first.file}:{first.line}. `skuref explain` takes any number."
                )
    return found
