"""The region that a cluster is in, which its types and its prices both follow."""

from collections import Counter

from skuref.base.core import keys
from skuref.base.kubernetes.manifests import subnet_zones
from skuref.cluster.reading.cluster import Cluster
from skuref.reference.catalog import Catalog
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.registry import default_model
from skuref.reference.sources.reading import is_built_in


def in_region_of(cluster: Cluster, catalog: Catalog) -> Catalog:
    """The catalog in the region that is set, or else in the one that the manifests name most."""
    if catalog.settings.common.region:
        return catalog
    return catalog.in_regions(
        {cloud: _region(cluster, catalog, cloud) for cloud in catalog.regions}
    )


def named_values(cluster: Cluster, cloud: str, key: str) -> list[str]:
    """The values that the pools allow for a key, then those of pods, subnets, volumes and nodes."""
    rules = default_model(cloud).label_rules
    lines = [line for pool in cluster.pools for line in (*pool.requirements, *pool.labels)]
    lines += (line for workload in cluster.workloads for line in workload.required_lines)
    on_key = (line for line in lines if rules.canonical(line.key) == key and line.allowed)
    values = [value for line in on_key if line.operator == "In" for value in line.values]
    if key == keys.ZONE:
        values += (
            zone for manifest in cluster.node_classes for zone in subnet_zones(manifest.root)
        )
        values += (
            z for w in cluster.workloads for volume in w.volumes for z in sorted(volume.zones)
        )
    nodes = (manifest.root for manifest in cluster.running if manifest.kind == "node")
    return values + list(filter(None, (node["metadata"]["labels"][key].prose() for node in nodes)))


def named_regions(cluster: Cluster, cloud: str) -> list[str]:
    """A region for each time that the manifests name it, or one of its zones."""
    of_zones = map(CLOUDS[cloud].region_of_zone, named_values(cluster, cloud, keys.ZONE))
    of_labels = named_values(cluster, cloud, keys.REGION)
    return list(filter(None, (*of_labels, *of_zones, *_stated_regions(cluster, cloud))))


def possible_regions(cluster: Cluster, cloud: str) -> list[str]:
    """The one region in which the files create the cluster, or else each mention of any."""
    stated = _stated_regions(cluster, cloud)
    return stated if len(set(stated)) == 1 else named_regions(cluster, cloud)


def _stated_regions(cluster: Cluster, cloud: str) -> list[str]:
    """The regions in which Terraform or eksctl creates the cluster."""
    stated = (*cluster.regions, *(pool.group.region for pool in cluster.pools if pool.group))
    pattern = CLOUDS[cloud].region_name
    return [region for region in stated if pattern and pattern.fullmatch(region)]


def listed_regions(catalog: Catalog, cloud: str) -> list[str]:
    """The regions of which a cloud's sources know the offerings."""
    sources = (source for source in catalog.sources if source.cloud == cloud)
    return [region for source in sources for region in source.regions or ()]


def _region(cluster: Cluster, catalog: Catalog, cloud: str) -> str:
    if named := Counter(possible_regions(cluster, cloud)):
        return named.most_common(1)[0][0]
    fetched = (s for s in catalog.sources if s.cloud == cloud and not is_built_in(s.name))
    usual, listed = catalog.regions[cloud], [name for s in fetched for name in s.regions or ()]
    return listed[0] if listed and usual not in listed else usual
