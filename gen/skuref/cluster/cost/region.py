"""The types as one region offers them, in zones that have names."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.breakdown import DeclaredLabels
from skuref.base.core.instance_type import InstanceType
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.reading.region import in_region_of, listed_regions, named_values
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.cluster.scheduling.type_providers import CatalogTypes
from skuref.reference.catalog import Catalog
from skuref.reference.clouds.cloud import Cloud
from skuref.reference.node_models.node_model import AnyModel, Configuration


class RegionalTypes(CatalogTypes):
    """Where the sources lack zone names, every type of the region is taken to be in each zone."""

    def __init__(self, catalog: Catalog, cluster: Cluster, only_cloud: str | None = None) -> None:
        super().__init__(in_region_of(cluster, catalog), only_cloud)
        self._cluster = cluster
        self.assumed_zones: dict[str, tuple[str, ...]] = {}
        """The zones that are taken for each type of which no source names them."""

    def _likely_zones(self, cloud: Cloud[Any], region: str) -> tuple[str, ...]:
        """The zones that the manifests name, and usual ones to make up three."""
        named = named_values(self._cluster, cloud.id, keys.ZONE)
        groups = (pool.group for pool in self._cluster.pools if pool.group)
        named += (zone for group in groups for zone in group.zones_in(region))
        in_region = [zone for zone in named if cloud.region_of_zone(zone) == region]
        zones = list(dict.fromkeys([*in_region, *cloud.usual_zones(region)]))
        return tuple(sorted(zones[: max(3, len(set(named)))]))

    def _index(self, model: AnyModel, names: Iterable[str], config: Configuration) -> TypeIndex:
        index = super()._index(model, names, config)
        cloud = index.cloud
        region = self.catalog.regions[cloud.id]
        zones = self._likely_zones(cloud, region)
        # On Azure, a node in no zone has a zone label of its own, in every region.
        regional = index.rules.always.get(keys.ZONE, ())
        if model.node_classes:
            node_pools = [pool for pool in self._cluster.pools if not pool.group]
            named = named_values(replace(self._cluster, pools=node_pools), cloud.id, keys.ZONE)
            regional = tuple(zone for zone in regional if zone in named)
        assumed: list[DeclaredLabels] = [
            {keys.REGION: (region,), keys.ZONE: (zone,)} for zone in (*regional, *zones)
        ]
        is_listed = region in listed_regions(self.catalog, cloud.id)
        places_by_type, members = {}, []
        for member in index.types:
            here = tuple(
                offering for offering in member.offerings or () if offering.region == region
            )
            facts = replace(self.facts(member.name), offerings=here)
            places = list(index.model.placements(facts, config))
            is_unknown = member.offerings is None or not is_listed
            if is_unknown or any(place[keys.ZONE] is None for place in places):
                places = assumed
                self.assumed_zones[member.name] = zones
            places_by_type[member.name] = places
            members.append(_placed(member, places))
        return TypeIndex(index.model, members, index.declared, places_by_type.__getitem__)


def _placed(member: InstanceType, places: list[DeclaredLabels]) -> InstanceType:
    if not places:
        reason = "The region does not offer it."
        return replace(member, launchable=False, not_launchable_because=(reason,))
    labels = {
        key: tuple({value: None for place in places for value in place[key] or ()})
        for key in (keys.REGION, keys.ZONE)
    }
    return replace(
        member,
        karpenter=replace(member.karpenter, labels=member.karpenter.labels | labels),
        unknown=tuple(key for key in member.unknown if key not in labels),
    )
