"""The validate stage: each pool with the types of its NodeClass, and what is wrong with it."""

from collections.abc import Iterator
from typing import NamedTuple

from skuref.clouds.registry import CLOUDS
from skuref.documents import Field
from skuref.explain.pools import check_pool
from skuref.findings import codes
from skuref.findings.finding import Finding
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodePool
from skuref.node_models.registry import node_class_clouds
from skuref.scheduling import label_keys
from skuref.scheduling.cluster import Cluster
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_providers import TypeProvider


class Validation(NamedTuple):
    """The pools in the order in which Karpenter tries them, each with its findings."""

    cluster: Cluster
    pools: list[tuple[PoolTypes, list[Finding]]]
    findings: list[Finding]
    corrected_keys: frozenset[str]


def validate(cluster: Cluster, provider: TypeProvider) -> Validation:
    """Check every pool against its cloud's types."""
    findings: list[Finding] = []
    asked = {line.key for pod in (*cluster.daemon_sets, *cluster.workloads) for line in pod.lines}
    pools = list(_selections(cluster, provider, findings))
    for selection, notes in pools:
        if selection.pool:
            notes += check_pool(selection.pool, selection, provider.corrected_keys, asked)
    return Validation(cluster, pools, findings, provider.corrected_keys)


def _selections(
    cluster: Cluster, provider: TypeProvider, findings: list[Finding]
) -> Iterator[tuple[PoolTypes, list[Finding]]]:
    """Heavier pools first and, on a tie, the later name. With no pool, each whole cloud."""
    if not cluster.pools:
        for cloud in provider.clouds:
            classes = [
                manifest.root
                for manifest in cluster.node_classes
                if node_class_clouds()[manifest.kind] == cloud
            ]
            configured = provider.configured(cloud, classes[0] if len(classes) == 1 else None, None)
            yield PoolTypes(None, configured), []
    for pool in sorted(cluster.pools, key=lambda pool: (pool.weight, pool.name), reverse=True):
        node_class = _node_class(pool, cluster.node_classes)
        for cloud in _clouds(pool, node_class) or provider.clouds:
            if cloud not in provider.clouds:
                message = (
                    f"Pool {pool.name} is for {CLOUDS[cloud].title}, "
                    "of which the sources have no types. Add one with --source."
                )
                findings.append(codes.NO_SOURCE.at(pool.at, message))
                continue
            configured = provider.configured(
                cloud, node_class.root if node_class else None, pool.kubelet or None
            )
            notes = [
                codes.NODE_CLASS_UNKNOWN.at(
                    Field(None, unevaluated.file, unevaluated.line),
                    f"{unevaluated.problem}, so what depends on it is unknown.",
                )
                for unevaluated in configured.unevaluated
            ]
            if node_class is None:
                message = (
                    f"The NodeClass of pool {pool.name} is not among the manifests. "
                    f"Assuming {configured.configuration}."
                )
                notes.append(codes.NODE_CLASS_MISSING.at(pool.at, message))
            yield PoolTypes(pool, configured), notes


def _node_class(pool: NodePool, classes: list[Manifest]) -> Manifest | None:
    """Of several with one name, as in a folder of clusters, the one in the pool's own file."""
    cloud = label_keys.cloud_of_reference(pool)
    named = [
        manifest
        for manifest in classes
        if manifest.name == pool.class_ref.name
        and cloud in (None, node_class_clouds()[manifest.kind])
    ]
    nearest = [manifest for manifest in named if manifest.root.file == pool.at.file] or named
    if any(
        manifest.root.value.get("spec") != nearest[0].root.value.get("spec") for manifest in nearest
    ):
        places = ", ".join(f"{manifest.root.file}:{manifest.root.line}" for manifest in nearest)
        raise pool.at.error(
            f"its NodeClass is defined in different ways, at {places}. Pass one cluster's files."
        )
    return nearest[0] if nearest else None


def _clouds(pool: NodePool, node_class: Manifest | None) -> list[str]:
    if node_class:
        return [node_class_clouds()[node_class.kind]]
    if referenced := label_keys.cloud_of_reference(pool):
        return [referenced]
    lines = [*pool.requirements, *pool.labels]
    return label_keys.clouds_of_keys(lines) or label_keys.clouds_of_type_names(lines)
