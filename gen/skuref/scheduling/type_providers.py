"""Where `explain` gets its types: from a catalog, for any NodeClass, or from finished tables."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from skuref.catalog import Catalog
from skuref.core.instance_type import InstanceType
from skuref.documents import Field
from skuref.node_models.node_model import Configuration
from skuref.node_models.registry import default_model
from skuref.node_models.shared.values import Unevaluated
from skuref.scheduling.type_index import TypeIndex


class ConfiguredTypes(Struct, frozen=True):
    """A cloud's types under one NodeClass."""

    index: TypeIndex
    configuration: str
    unevaluated: tuple[Unevaluated, ...] = ()


class TypeProvider(Protocol):
    """Gives each pool its types."""

    @property
    def clouds(self) -> list[str]:
        """The clouds of which it has types."""

    @property
    def corrected_keys(self) -> frozenset[str]:
        """Every label key that a rule adds."""

    def configured(
        self, cloud: str, node_class: Field | None, kubelet: Field | None
    ) -> ConfiguredTypes:
        """A cloud's types under a NodeClass and a pool's kubelet block."""


class CatalogTypes:
    """Types computed afresh for each NodeClass."""

    def __init__(self, catalog: Catalog) -> None:
        self.clouds = list(catalog.clouds)
        self.corrected_keys = frozenset(
            key for rule in catalog.rules_in_force for key in rule.labels
        )
        self._catalog = catalog
        self._indexes: dict[Configuration, TypeIndex] = {}

    def configured(
        self, cloud: str, node_class: Field | None, kubelet: Field | None
    ) -> ConfiguredTypes:
        """Without a class of its own, a pool gets the one that the catalog was computed for."""
        catalog = self._catalog
        configuration = catalog.configurations[cloud]
        if node_class or kubelet:
            configuration = configuration.model.configure(
                catalog.settings, node_class or catalog.node_classes.get(cloud), kubelet
            )
        # Classes that differ only in name share one computation.
        substance = replace(configuration, description="", unevaluated=())
        if substance not in self._indexes:
            self._indexes[substance] = self._index(cloud, configuration)
        return ConfiguredTypes(
            self._indexes[substance], configuration.description, configuration.unevaluated
        )

    def _index(self, name: str, configuration: Configuration) -> TypeIndex:
        catalog, model = self._catalog, configuration.model
        names = catalog.names(name)
        return TypeIndex(
            model,
            (catalog.computed(type_name, configuration).type for type_name in names),
            catalog.computed(names[0], configuration).karpenter.labels,
            lambda member: model.placements(catalog.facts(member).outcome.reported, configuration),
        )


class ExportedTypes:
    """Types that cannot be computed again, so that NodeClasses have no effect."""

    corrected_keys: frozenset[str] = frozenset()

    def __init__(
        self, types: list[InstanceType], clouds: Iterable[str], declared: Iterable[str]
    ) -> None:
        self.clouds = list(clouds)
        self._indexes = {
            name: TypeIndex(
                default_model(name),
                (member for member in types if member.cloud == name),
                default_model(name).glossary.keys() & set(declared),
            )
            for name in self.clouds
        }

    def configured(
        self, cloud: str, node_class: Field | None, kubelet: Field | None
    ) -> ConfiguredTypes:
        """The tables' own types, whatever the NodeClass."""
        return ConfiguredTypes(self._indexes[cloud], "as in the tables")
