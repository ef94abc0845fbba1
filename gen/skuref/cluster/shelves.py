"""Where `explain` gets its types: from a catalog, for any NodeClass, or from finished tables."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from skuref.catalog import Catalog
from skuref.cloud import Doubt, Profile
from skuref.clouds import CLOUDS
from skuref.cluster.index import TypeIndex
from skuref.documents import Field
from skuref.model import InstanceType


class Shelf(Struct, frozen=True):
    index: TypeIndex
    configuration: str
    doubts: tuple[Doubt, ...] = ()


class Shelves(Protocol):
    @property
    def clouds(self) -> list[str]: ...

    @property
    def corrected_keys(self) -> frozenset[str]:
        """Every label key that a rule adds."""

    def shelf(self, cloud: str, node_class: Field | None, kubelet: Field | None) -> Shelf: ...


class CatalogShelves:
    def __init__(self, catalog: Catalog) -> None:
        self.clouds = list(catalog.clouds)
        self.corrected_keys = frozenset(
            key for report in catalog.rules.values() for key in report.rule.labels
        )
        self._catalog = catalog
        self._indexes: dict[Profile, TypeIndex] = {}

    def shelf(self, cloud: str, node_class: Field | None, kubelet: Field | None) -> Shelf:
        """Without a class of its own, a pool gets the one that the catalog was computed for."""
        catalog = self._catalog
        profile = catalog.profiles[cloud]
        if node_class or kubelet:
            profile = catalog.profile(cloud, node_class or catalog.node_classes.get(cloud), kubelet)
        # Classes that differ only in name share one computation.
        substance = replace(profile, description="", doubts=())
        if substance not in self._indexes:
            self._indexes[substance] = self._index(cloud, profile)
        return Shelf(self._indexes[substance], profile.description, profile.doubts)

    def _index(self, name: str, profile: Profile) -> TypeIndex:
        catalog, cloud = self._catalog, CLOUDS[name]
        names = catalog.names(name)
        return TypeIndex(
            cloud,
            (catalog.working(each, profile).type for each in names),
            catalog.working(names[0], profile).karpenter.labels,
            lambda each: cloud.placements(catalog.member(each).ruling.reported, profile),
        )


class TableShelves:
    """Types that cannot be computed again, so that NodeClasses have no effect."""

    corrected_keys: frozenset[str] = frozenset()

    def __init__(
        self, types: list[InstanceType], clouds: Iterable[str], declared: Iterable[str]
    ) -> None:
        self.clouds = list(clouds)
        self._indexes = {
            name: TypeIndex(
                CLOUDS[name],
                (each for each in types if each.cloud == name),
                CLOUDS[name].glossary.keys() & set(declared),
            )
            for name in self.clouds
        }

    def shelf(self, cloud: str, node_class: Field | None, kubelet: Field | None) -> Shelf:
        return Shelf(self._indexes[cloud], "as in the tables")
