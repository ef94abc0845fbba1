"""Reading every kind of input into a catalog."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import msgspec

from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import count, some
from skuref.base.kubernetes.manifests import Manifest, read_manifests
from skuref.base.kubernetes.nodes import read_observations
from skuref.reference.catalog.catalog import Catalog
from skuref.reference.catalog.model_choice import ModelChoice, explicit_models, project_models
from skuref.reference.catalog.release_tables import ReleaseTables
from skuref.reference.catalog.reported import ReportedTypes
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.corrections import rules as rule_format
from skuref.reference.corrections.predicates import fact_types
from skuref.reference.node_models import settings as settings_format
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import (
    MODELS,
    maker_not_modelled,
    model_of_class,
    models_named,
    node_class_kinds,
    representatives,
)
from skuref.reference.prices.price_book import PriceBook, PriceInput
from skuref.reference.prices.reading import NO_PRICES, read_prices
from skuref.reference.prices.updated import UpdatedPrices
from skuref.reference.sources.data_folder import UPDATED, DataFolder
from skuref.reference.sources.reading import (
    CloudSource,
    PublishedPage,
    cloud_of_updated,
    default_sources,
    read_sources,
)

Paths = Iterable[str | os.PathLike[str]]
PATH_INPUTS = ("sources", "rules", "node_classes", "nodes", "prices")


class Inputs(msgspec.Struct, frozen=True, kw_only=True):
    """The options that every command and the plugin give to the catalog."""

    sources: Sequence[str] = ()
    """The lists of instance types. The default is what `skuref update` fetched, over the bundled
    data."""
    rules: Sequence[str] = ()
    """Files of your own correction rules."""
    node_classes: Sequence[str] = ()
    """A NodeClass to compute with, one for each cloud."""
    nodes: Sequence[str] = ()
    """Dumps of real nodes, or CSVs of measurements. No node's name or address is published."""
    settings: Mapping[str, Any] = FrozenDict()
    """The settings, as a mapping such as `{region: eu-west-1}`."""
    models: Sequence[str] = ()
    """The node models that readers can switch among. The first of each cloud is used in the
    tables."""
    prices: Sequence[str] = ()
    """The prices. Readers can switch among their regions, unless the setting `region` is given."""
    data_dir: str | None = None
    """The folder in which `skuref update` keeps its data."""
    explicit_models: Sequence[str] = ()
    """Asked for this one answer, where `models` are a project's. See `model_choice`."""

    @property
    def data_folder(self) -> DataFolder:
        """Where the updated data is."""
        return DataFolder.chosen(self.data_dir)

    @property
    def paths(self) -> list[str]:
        """Every file and folder among them."""
        return [path for name in PATH_INPUTS for path in getattr(self, name)]

    def for_any_clouds(self) -> Self:
        """The same choice of models, for sources that may lack the cloud of an explicit one."""
        explicit = (model for name in self.explicit_models for model in models_named(name))
        models = [f"{model.cloud.id}/{model.name}" for model in explicit] or self.models
        return msgspec.structs.replace(self, models=models, explicit_models=())

    def load(self) -> Catalog:
        """Read the sources, or the default ones if there are none."""
        return assemble(read_sources(self.sources or default_sources(), self.data_folder), self)


def load_catalog(
    sources: Paths = (),
    *,
    rules: Paths = (),
    node_classes: Paths = (),
    nodes: Paths = (),
    settings: Mapping[str, Any] | None = None,
    models: Iterable[str] = (),
    prices: Paths = (),
    data_dir: str | os.PathLike[str] | None = None,
) -> Catalog:
    """Read a catalog. The arguments are the plugin's keys. Raises InputError."""

    def texts(paths: Paths) -> list[str]:
        return [paths] if isinstance(paths, str) else [os.fspath(path) for path in paths]

    return Inputs(
        sources=texts(sources),
        rules=texts(rules),
        node_classes=texts(node_classes),
        nodes=texts(nodes),
        settings=settings or {},
        explicit_models=texts(models),
        prices=texts(prices),
        data_dir=None if data_dir is None else os.fspath(data_dir),
    ).load()


def assemble(
    sources: Sequence[CloudSource | PublishedPage],
    inputs: Inputs,
    prices: Sequence[PriceInput] | None = None,
) -> Catalog:
    """A catalog of the given sources and, if any are given, prices, with the rest of the inputs."""
    settings = settings_format.parse(
        inputs.settings,
        [(model.cloud.id, model.settings.struct) for model in MODELS if model.settings.struct],
    )
    rules = _rules_with(inputs.rules) if inputs.rules else _built_in_rules()
    reported = ReportedTypes(sources)
    if prices is None:
        prices = _read_prices(inputs, reported.by_cloud())
    if region := settings.common.region:
        anywhere = PriceBook(prices, reported.by_cloud())
        priced = {cloud for cloud in reported.by_cloud() if region in anywhere.regions(cloud)}
        reported.limit_to(region, priced)
    book = PriceBook(prices, reported.by_cloud())
    regions = {cloud: region or _usual_region(cloud, book) for cloud in reported.by_cloud()}
    price_warnings = book.check(regions)
    node_classes = _node_classes(inputs.node_classes)
    clouds = list(dict.fromkeys(source.cloud for source in reported.sources))
    tables = _release_tables(sources)
    catalog = Catalog(
        reported,
        rules,
        settings,
        _model_choice(inputs, clouds, node_classes),
        list(node_classes.values()),
        read_observations(inputs.nodes),
        book,
        regions,
        tables,
    )
    for configurations in catalog.all_configurations.values():
        catalog.sources += tuple(tables.sources(config.model for config in configurations))
    catalog.warnings += price_warnings
    catalog.warnings += [
        f"{part.file}:{part.line}: {part.problem}, so what depends on it is unknown."
        for config in catalog.configurations.values()
        for part in config.unevaluated
    ]
    catalog.warnings += [
        f"{given.root.file}: {catalog.models[model.cloud.id].title} does not use this NodeClass."
        for model, given in node_classes.items()
        if (used := catalog.all_configurations.get(model.cloud.id))
        if all(config.model.node_classes is not model.node_classes for config in used)
    ]
    for maker, number in Counter(map(maker_not_modelled, catalog.observations.nodes)).items():
        if maker:
            catalog.warnings.append(
                f"skuref does not model {maker}, which made {count(number, 'node')}. It compares "
                "only their hardware, and has no price for them."
            )
    if strangers := unknown_types(catalog):
        listed = some((f"{name} ({nodes})" for name, nodes in strangers.items()), 8)
        nodes = count(strangers.total(), "node")
        catalog.warnings.append(f"skuref does not know the instance type of {nodes}: {listed}.")
    return catalog


def unused_settings(catalog: Catalog, for_site: bool = False) -> Iterator[str]:
    """A warning for each setting that none of a command's models, or of a site's, reads."""
    settings = catalog.given_settings
    configurations = catalog.offered_configurations if for_site else catalog.all_configurations
    for cloud, section in settings.sections:
        in_use = {config.model.settings.struct for config in configurations.get(cloud, ())}
        if not in_use or type(section) in in_use:
            continue
        readers = [
            model.name for model in representatives() if model.settings.struct is type(section)
        ]
        for field in msgspec.structs.fields(section):
            key = f"{cloud}.{field.encode_name}"
            if key in settings.given:
                yield f"The setting {key} has an effect only with --model {' or '.join(readers)}."


def unknown_types(catalog: Catalog) -> Counter[str]:
    """How many of the supplied nodes there are of each type that the catalog lacks."""
    strangers: Counter[str] = Counter()
    for measured in catalog.observations.measurements():
        if measured.type not in catalog:
            strangers[measured.type or "no instance-type label"] += measured.nodes
    return Counter(dict(sorted(strangers.items())))


def _release_tables(sources: Iterable[CloudSource | PublishedPage]) -> ReleaseTables:
    """The stored pages, unless the user has given a page, which takes their place."""
    files: dict[str, Path] = {}
    for source in sources:
        if isinstance(source, PublishedPage):
            return ReleaseTables()
        files |= source.page_files
    return ReleaseTables(files)


def _rules_with(users_files: Sequence[str]) -> Sequence[rule_format.Rule]:
    return rule_format.load(
        [str(path) for cloud in CLOUDS.values() for path in cloud.folder.glob("rules.yaml")],
        users_files,
        {name: fact_types(cloud.facts_type) for name, cloud in CLOUDS.items()},
    )


@cache
def _built_in_rules() -> Sequence[rule_format.Rule]:
    return tuple(_rules_with(()))


def _read_prices(inputs: Inputs, clouds: Collection[str]) -> list[PriceInput]:
    """`none` sets aside whatever comes before it."""
    folder = inputs.data_folder
    if not inputs.prices:
        return [UpdatedPrices(cloud, folder) for cloud in clouds]
    paths: list[str] = []
    for path in inputs.prices:
        paths = [] if path.lower() == NO_PRICES else [*paths, path]
    return [
        UpdatedPrices(cloud_of_updated(path), folder)
        if path.startswith(UPDATED)
        else read_prices(path)
        for path in paths
    ]


def _usual_region(cloud: str, book: PriceBook) -> str:
    regions = book.regions(cloud)
    return regions[0] if len(regions) == 1 else CLOUDS[cloud].default_region


def _model_choice(
    inputs: Inputs, clouds: Sequence[str], with_class: Iterable[AnyModel]
) -> ModelChoice:
    """The named models. On a cloud that none of them serves, a given NodeClass's kind names one."""
    explicit = explicit_models(inputs.explicit_models, clouds)
    of_project = project_models(inputs.models, clouds)
    served = {model.cloud.id for model in (*explicit, *of_project)}
    of_node_classes = [model for model in with_class if model.cloud.id not in served]
    return ModelChoice(explicit, of_project, of_node_classes)


def _node_classes(paths: Sequence[str]) -> dict[AnyModel, Manifest]:
    """Each NodeClass, by the newest model that takes it."""
    by_model: dict[AnyModel, Manifest] = {}
    for path in dict.fromkeys(paths):
        manifests = (manifest for manifest in read_manifests([path]) if manifest.kind)
        classes = [(m, model) for m in manifests if (model := model_of_class(m.api[0], m.kind))]
        if not classes:
            kinds = [classes.kinds[0] for classes in node_class_kinds()]
            raise InputError(f"holds no {' or '.join(kinds)}", path)
        for manifest, model in classes:
            first = by_model.setdefault(model, manifest).root
            if first is not manifest.root:
                raise manifest.root.error(
                    "the reference is computed for one NodeClass per cloud, and another is at "
                    f"{first.file}:{first.line}. `skuref explain` takes any number."
                )
    return by_model
