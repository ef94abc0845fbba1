"""Reading the five kinds of input into a catalog."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from skuref.catalog.catalog import Catalog
from skuref.catalog.reported import ReportedTypes
from skuref.clouds.registry import CLOUDS
from skuref.core.errors import InputError
from skuref.core.wording import count, some
from skuref.corrections import rules as rule_format
from skuref.corrections.predicates import fact_types
from skuref.documents import Field
from skuref.kubernetes.manifests import read_manifests
from skuref.kubernetes.nodes import read_observations
from skuref.node_models import settings as settings_format
from skuref.node_models.registry import MODELS, node_class_clouds
from skuref.sources.reading import CloudSource, PublishedPage, bundled_sources, read_source

Paths = Iterable[str | os.PathLike[str]]


class Inputs(NamedTuple):
    """The options that every command and the plugin give to the catalog."""

    sources: Sequence[str] = ()
    rules: Sequence[str] = ()
    node_classes: Sequence[str] = ()
    nodes: Sequence[str] = ()
    settings: Mapping[str, Any] = {}

    def load(self) -> Catalog:
        """Read the sources, or the bundled ones if there are none."""
        return assemble(map(read_source, self.sources or bundled_sources()), self)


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


def assemble(sources: Iterable[CloudSource | PublishedPage], inputs: Inputs) -> Catalog:
    """A catalog of the given sources, with the rest of the inputs."""
    settings = settings_format.parse(
        inputs.settings, {m.cloud.id: m.settings_type for m in MODELS if m.settings_type}
    )
    rules = rule_format.load(
        [str(path) for cloud in CLOUDS.values() for path in cloud.folder.glob("rules.yaml")],
        inputs.rules,
        {name: fact_types(cloud.facts_type) for name, cloud in CLOUDS.items()},
    )
    reported = ReportedTypes(sources)
    if settings.common.region:
        reported.limit_to(settings.common.region)
    catalog = Catalog(
        reported,
        rules,
        settings,
        _node_classes(inputs.node_classes),
        read_observations(inputs.nodes),
    )
    catalog.warnings += [
        f"{part.file}:{part.line}: {part.problem}, so what depends on it is unknown."
        for config in catalog.configurations.values()
        for part in config.unevaluated
    ]
    if strangers := unknown_types(catalog):
        listed = some((f"{name} ({nodes})" for name, nodes in strangers.items()), 8)
        nodes = count(strangers.total(), "node")
        catalog.warnings.append(f"The catalog lacks the type of {nodes}: {listed}")
    return catalog


def unknown_types(catalog: Catalog) -> Counter[str]:
    """How many of the supplied nodes there are of each type that the catalog lacks."""
    strangers: Counter[str] = Counter()
    for reading in catalog.observations.measurements():
        if reading.type not in catalog:
            strangers[reading.type or "no instance-type label"] += reading.nodes
    return Counter(dict(sorted(strangers.items())))


def _node_classes(paths: Sequence[str]) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for path in dict.fromkeys(paths):
        classes = [
            manifest for manifest in read_manifests([path]) if manifest.kind in node_class_clouds()
        ]
        if not classes:
            kinds = " or ".join(kind for model in MODELS for kind in model.node_class_kinds[:1])
            raise InputError(f"holds no {kinds}", path)
        for manifest in classes:
            first = found.setdefault(node_class_clouds()[manifest.kind], manifest.root)
            if first is not manifest.root:
                raise manifest.root.error(
                    "the reference is computed for one NodeClass per cloud, and another is at "
                    f"{first.file}:{first.line}. `skuref explain` takes any number."
                )
    return found
