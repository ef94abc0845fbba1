"""The types as one region offers them, in zones that have names."""

from collections import Counter
from functools import cache

from msgspec.structs import replace

from skuref.catalog import Catalog
from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.breakdown import DeclaredLabels
from skuref.core.instance_type import InstanceType
from skuref.documents import Field
from skuref.kubernetes.controller import Controller
from skuref.kubernetes.node_pools import NodePool
from skuref.node_models.node_model import AnyModel, Configuration
from skuref.node_models.registry import default_model
from skuref.scheduling.cluster import Cluster
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_providers import CatalogTypes, ConfiguredTypes


class RegionalTypes(CatalogTypes):
    """Where the sources lack zone names, every type of the region is taken to be in each zone."""

    def __init__(self, catalog: Catalog, cluster: Cluster, only_cloud: str | None = None) -> None:
        super().__init__(catalog, only_cloud)
        self._cluster = cluster
        self._regional: dict[TypeIndex, TypeIndex] = {}
        self.assumed_zones: dict[str, tuple[str, ...]] = {}
        self.region = cache(self._region)

    def configured(
        self,
        model: AnyModel,
        pool: NodePool | None,
        node_class: Field | None,
        controller: Controller | None,
    ) -> ConfiguredTypes:
        """The types of a pool, in the plan's region."""
        found = super().configured(model, pool, node_class, controller)
        if found.index not in self._regional:
            self._regional[found.index] = self._in_region(found.index, found.config)
        return replace(found, index=self._regional[found.index])

    def _named(self, cloud: str, key: str) -> list[str]:
        """The values that the pools allow for a key, and then those that pods require."""
        rules, cluster = default_model(cloud).label_rules, self._cluster
        lines = [line for pool in cluster.pools for line in (*pool.requirements, *pool.labels)]
        lines += (line for workload in cluster.workloads for line in workload.required_lines)
        own = (line for line in lines if rules.canonical(line.key) == key and line.allowed)
        return [value for line in own if line.operator == "In" for value in line.values]

    def _region(self, cloud: str) -> str:
        """The one that is set, or that the manifests name most, or that of the prices."""
        catalog = self.catalog
        of_zones = map(CLOUDS[cloud].region_of_zone, self._named(cloud, keys.ZONE))
        named = Counter(filter(None, (*self._named(cloud, keys.REGION), *of_zones)))
        if region := catalog.settings.common.region or max(
            named, key=named.__getitem__, default=""
        ):
            return region
        usual = catalog.prices.regions.get(cloud, CLOUDS[cloud].default_region)
        listed = self._listed_regions(cloud)
        return usual if usual in listed or not listed else listed[0]

    def _listed_regions(self, cloud: str) -> list[str]:
        sources = (source for source in self.catalog.sources if source.cloud == cloud)
        return [region for source in sources for region in source.regions or ()]

    def _in_region(self, index: TypeIndex, config: Configuration | None) -> TypeIndex:
        cloud, region = index.cloud, self.region(index.cloud.id)
        named = (z for z in self._named(cloud.id, keys.ZONE) if cloud.region_of_zone(z) == region)
        usual = dict.fromkeys((*named, *cloud.usual_zones(region)))
        zones = tuple(sorted(list(usual)[: max(3, len(set(self._named(cloud.id, keys.ZONE))))]))
        assumed: list[DeclaredLabels] = [{keys.REGION: (region,), keys.ZONE: (z,)} for z in zones]
        is_listed = region in self._listed_regions(cloud.id)
        places, members = {}, []
        for member in index.types:
            here = tuple(
                offering for offering in member.offerings or () if offering.region == region
            )
            facts = replace(self.facts(member.name), offerings=here)
            own = list(index.model.placements(facts, config))
            is_unknown = member.offerings is None or not is_listed
            if is_unknown or any(place[keys.ZONE] is None for place in own):
                own, self.assumed_zones[cloud.id] = assumed, zones
            places[member.name] = own
            members.append(_placed(member, own))
        return TypeIndex(index.model, members, index.declared, places.__getitem__)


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
