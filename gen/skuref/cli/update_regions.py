"""Which regions of which clouds to update."""

from collections.abc import Collection, Iterable

from skuref.base.core.errors import InputError
from skuref.cluster.reading.region import named_regions
from skuref.publish.project.project import Project
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.sources.reading import CloudSource, default_sources, is_built_in, read_source


def of_names(regions: Iterable[str], clouds: Collection[str]) -> dict[str, list[str]]:
    """The regions by cloud, which each one's name tells. Raises InputError."""
    by_cloud: dict[str, list[str]] = {}
    for region in regions:
        cloud = _cloud_of(region)
        if cloud is None:
            examples = " or ".join(CLOUDS[name].default_region for name in with_feeds())
            raise InputError(f"{region!r} is not the name of a region, such as {examples}.")
        if clouds and cloud not in clouds:
            title = CLOUDS[cloud].title
            raise InputError(f"{region} is a region of {title}. Add --cloud {cloud}.")
        by_cloud.setdefault(cloud, []).append(region)
    return by_cloud


def of_project(project: Project) -> dict[str, list[str]]:
    """The region that is set. Otherwise the usual one, and those of snapshots and manifests.

    The catalog is not read, since it may lack the very region that is about to be fetched.
    """
    if region := project.config.settings.get("region"):
        return of_names([str(region).lower().replace(" ", "")], ())
    named: dict[str, list[str]] = {}
    for path in project.config.sources or default_sources():
        if is_built_in(path):
            named.setdefault(path.lower().partition(":")[2], [])
        elif isinstance(source := read_source(path), CloudSource):
            named.setdefault(source.snapshot.cloud, []).extend(source.snapshot.regions or ())
    by_cloud = {}
    for cloud in filter(named.__contains__, with_feeds()):
        regions = {CLOUDS[cloud].default_region, *named[cloud], *_in_manifests(project, cloud)}
        by_cloud[cloud] = sorted(region for region in regions if _cloud_of(region) == cloud)
    return by_cloud


def with_feeds() -> list[str]:
    """The clouds that can be updated."""
    return [name for name, cloud in CLOUDS.items() if cloud.feeds]


def _in_manifests(project: Project, cloud: str) -> list[str]:
    return [region for cluster in project.clusters for region in named_regions(cluster, cloud)]


def _cloud_of(region: str) -> str | None:
    for name in with_feeds():
        pattern = CLOUDS[name].region_name
        if pattern and pattern.fullmatch(region):
            return name
    return None
