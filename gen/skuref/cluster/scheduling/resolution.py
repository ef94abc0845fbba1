"""Each pool with its NodeClass, its node model and its types."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.documents import Field
from skuref.base.documents.files import nearness
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.requirements import Requirement
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.type_providers import TypeProvider
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import (
    model_of_class,
    models_named,
    provisioner_of,
    representatives,
)


class UnevaluatedPool(NamedTuple):
    """A pool whose types cannot be known. `cloud` is None for a provider that is not modelled."""

    pool: NodePool
    cloud: str | None
    reason: Literal["unknown class", "not modelled", "no source", "unreadable class"]


class Resolution(NamedTuple):
    """The pools in the order in which they are tried. With none, each cloud stands for one."""

    cluster: Cluster
    provider: TypeProvider
    pools: list[PoolTypes]
    unevaluated: list[UnevaluatedPool]
    rejected: frozenset[NodePool] = frozenset()
    """The pools that validation has found the API server or Karpenter to refuse."""


def resolve(
    cluster: Cluster, provider: TypeProvider, earlier: Resolution | None = None
) -> Resolution:
    """Give each pool its types. What is unchanged since `earlier` is not worked out again."""
    if earlier and _has_same_pools(earlier.cluster, cluster):
        return earlier._replace(cluster=cluster)
    resolver = _Resolver(cluster, provider, earlier.pools if earlier else [])
    outcomes = [outcome for pool in _in_order(cluster.pools) for outcome in resolver.of_pool(pool)]
    pools = [outcome for outcome in outcomes if isinstance(outcome, PoolTypes)]
    unevaluated = [outcome for outcome in outcomes if isinstance(outcome, UnevaluatedPool)]
    rejected = earlier.rejected if earlier else frozenset()
    return Resolution(
        cluster, provider, pools if outcomes else resolver.of_clouds(), unevaluated, rejected
    )


def _has_same_pools(before: Cluster, after: Cluster) -> bool:
    return before.pools == after.pools and before.node_classes == after.node_classes


def _in_order(pools: list[NodePool]) -> list[NodePool]:
    """Heavier pools first and, on a tie, the later name. Node groups come last."""
    node_pools = [pool for pool in pools if not pool.group]
    node_groups = [pool for pool in pools if pool.group]
    return sorted(node_pools, key=attrgetter("weight", "name"), reverse=True) + node_groups


class _Resolver:
    def __init__(self, cluster: Cluster, provider: TypeProvider, earlier: list[PoolTypes]) -> None:
        self._cluster = cluster
        self._provider = provider
        self._earlier = {(types.pool, types.cloud, types.own_class): types for types in earlier}

    def of_pool(self, pool: NodePool) -> Iterator[PoolTypes | UnevaluatedPool]:
        """One outcome for each cloud that the pool may be for."""
        if not pool.group and _is_of_unknown_provider(pool):
            yield UnevaluatedPool(pool, None, "unknown class")
            return
        if pool.group and pool.group.not_modelled:
            yield UnevaluatedPool(pool, pool.group.cloud, "not modelled")
            return
        node_class = None if pool.group else _node_class(pool, self._cluster.node_classes)
        for newest in _models(pool, node_class, self._provider, self._cluster):
            cloud = newest.cloud.id
            if cloud in self._provider.clouds:
                yield self._on_cloud(pool, newest, node_class.root if node_class else None)
            elif self._provider.only_cloud in (None, cloud):
                yield UnevaluatedPool(pool, cloud, "no source")

    def of_clouds(self) -> list[PoolTypes]:
        """Each cloud's whole catalog, under the cluster's NodeClass if it has just one.

        The clouds that the cluster's Terraform uses come first.
        """
        provider, controller = self._provider, self._cluster.controller
        catalogs = []
        for cloud in sorted(provider.clouds, key=lambda cloud: cloud not in self._cluster.clouds):
            model = provider.model(cloud, None, controller)
            classes = [
                manifest.root
                for manifest in self._cluster.node_classes
                if model.node_classes and model.node_classes.has_kind(manifest.kind)
            ]
            only_class = classes[0] if len(classes) == 1 else None
            try:
                configured = provider.configured(model, None, only_class, controller)
            except InputError as error:
                self._cluster.set_aside(error)
            else:
                catalogs.append(PoolTypes(None, configured))
        return catalogs

    def _on_cloud(
        self, pool: NodePool, newest: AnyModel, node_class: Field | None
    ) -> PoolTypes | UnevaluatedPool:
        provider, controller, cloud = self._provider, self._cluster.controller, newest.cloud.id
        if unchanged := self._earlier.get((pool, cloud, node_class)):
            return unchanged
        model = newest if pool.group else provider.model(cloud, newest, controller)
        try:
            return PoolTypes(
                pool, provider.configured(model, pool, node_class, controller), node_class
            )
        except InputError as error:
            self._cluster.set_aside(error)
            return UnevaluatedPool(pool, cloud, "unreadable class")


def _referenced_model(pool: NodePool) -> AnyModel | None:
    group, kind, _ = pool.class_ref
    return model_of_class(group, kind) or model_of_class(group, "")


def _is_of_unknown_provider(pool: NodePool) -> bool:
    parts = (pool.class_ref.group, pool.class_ref.kind)
    is_stated = any(part and not pool.at.holding(part).is_placeholder for part in parts)
    return is_stated and _referenced_model(pool) is None


def _node_class(pool: NodePool, classes: list[Manifest]) -> Manifest | None:
    """The pool's NodeClass. If several have its name, the one nearest to the pool's file."""
    model = _referenced_model(pool)
    named = [
        manifest
        for manifest in classes
        if manifest.name == pool.class_ref.name
        and model in (None, model_of_class(manifest.api[0], manifest.kind))
    ]
    if not named:
        return None
    best = max(nearness(manifest.root.file, pool.at.file) for manifest in named)
    first, *rivals = (
        manifest for manifest in named if nearness(manifest.root.file, pool.at.file) == best
    )
    spec = first.root.value.get("spec")
    return first if all(rival.root.value.get("spec") == spec for rival in rivals) else None


def _models(
    pool: NodePool, node_class: Manifest | None, provider: TypeProvider, cluster: Cluster
) -> list[AnyModel]:
    """For each cloud that the pool may be for, the newest model of its maker."""
    if pool.group:
        named = models_named(pool.group.model)
        return [model for model in named if model.cloud.id == pool.group.cloud]
    if node_class:
        stated = model_of_class(node_class.api[0], node_class.kind)
    else:
        stated = _referenced_model(pool)
    if stated:
        return [stated]
    lines = [*pool.requirements, *pool.labels]
    if by_keys := _models_by_keys(lines):
        return by_keys
    clouds = [cloud for cloud in CLOUDS if any(_is_clue(line, cloud) for line in lines)]
    clouds = clouds or _clouds_shown(cluster, provider) or list(provider.clouds)
    return [_model_with_node_pools(cloud, provider) for cloud in clouds]


def _clouds_shown(cluster: Cluster, provider: TypeProvider) -> list[str]:
    """The clouds of a cluster's NodeClasses, of its node groups and of its Terraform."""
    models = (model_of_class(manifest.api[0], manifest.kind) for manifest in cluster.node_classes)
    shown = {model.cloud.id for model in models if model} | cluster.clouds
    shown.update(pool.group.cloud for pool in cluster.pools if pool.group)
    return [cloud for cloud in provider.clouds if cloud in shown]


def _models_by_keys(lines: list[Requirement]) -> list[AnyModel]:
    """For each cloud, the first model with NodePools whose own keys are among the lines."""
    domains = {line.key.partition("/")[0] for line in lines}
    by_cloud: dict[str, AnyModel] = {}
    for model in representatives():
        if model.node_classes and domains.intersection(model.label_rules.domains):
            by_cloud.setdefault(model.cloud.id, model)
    return list(by_cloud.values())


def _model_with_node_pools(cloud: str, provider: TypeProvider) -> AnyModel:
    """The cloud's model in use or, if that makes only node groups, its Karpenter."""
    if cloud in provider.clouds and (model := provider.model(cloud, None, None)).node_classes:
        return model
    return provisioner_of(cloud)


def _is_clue(line: Requirement, cloud: str) -> bool:
    rules = provisioner_of(cloud).label_rules
    if rules.canonical(line.key) == keys.INSTANCE_TYPE:
        return any(CLOUDS[cloud].type_name.match(value.lower()) for value in line.values)
    return line.key in (*rules.aliases, rules.zone_id)
