"""Each pool with its NodeClass, its node model and its types."""

from operator import attrgetter
from typing import Literal, NamedTuple

from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.documents import Field
from skuref.documents.files import nearness
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.requirements import Requirement
from skuref.node_models.registry import MODELS, default_model, model_of_class, models_named
from skuref.scheduling.cluster import Cluster
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_providers import AnyModel, TypeProvider


class UnevaluatedPool(NamedTuple):
    """A pool whose types cannot be known. `cloud` is None for a provider that is not modelled."""

    pool: NodePool
    cloud: str | None
    reason: Literal["unknown class", "no source", "unreadable class"]


class Resolution(NamedTuple):
    """The pools in the order in which they are tried. With none, each cloud stands for one."""

    cluster: Cluster
    provider: TypeProvider
    pools: list[PoolTypes]
    unevaluated: list[UnevaluatedPool]


def resolve(
    cluster: Cluster, provider: TypeProvider, earlier: Resolution | None = None
) -> Resolution:
    """What is unchanged since `earlier` is not worked out again."""
    if earlier and (earlier.cluster.pools, earlier.cluster.node_classes) == (
        cluster.pools,
        cluster.node_classes,
    ):
        return earlier._replace(cluster=cluster)
    found, controller = Resolution(cluster, provider, [], []), cluster.controller
    reusable = {(p.pool, p.cloud, p.own_class): p for p in earlier.pools} if earlier else {}
    # Heavier pools first and, on a tie, the later name. Node groups come last.
    node_pools = (pool for pool in cluster.pools if not pool.group)
    ordered = sorted(node_pools, key=attrgetter("weight", "name"), reverse=True)
    for pool in (*ordered, *(pool for pool in cluster.pools if pool.group)):
        node_class = _node_class(pool, cluster.node_classes)
        if (models := _models(pool, node_class, provider)) is None:
            found.unevaluated.append(UnevaluatedPool(pool, None, "unknown class"))
        for newest in models or ():
            cloud, root = newest.cloud.id, node_class.root if node_class else None
            if cloud in provider.clouds:
                _add(found, pool, newest, root, reusable.get((pool, cloud, root)))
            elif provider.only_cloud in (None, cloud):
                found.unevaluated.append(UnevaluatedPool(pool, cloud, "no source"))
    for cloud in () if found.pools or found.unevaluated else provider.clouds:
        model = provider.model(cloud, None, controller)
        kinds = [kind.lower() for kind in model.node_class_kinds]
        classes = [manifest.root for manifest in cluster.node_classes if manifest.kind in kinds]
        only = classes[0] if len(classes) == 1 else None
        with cluster.setting_errors_aside():
            found.pools.append(PoolTypes(None, provider.configured(model, None, only, controller)))
    return found


def _add(
    found: Resolution,
    pool: NodePool,
    newest: AnyModel,
    root: Field | None,
    reused: PoolTypes | None,
) -> None:
    provider, controller = found.provider, found.cluster.controller
    with found.cluster.setting_errors_aside():
        model = newest if pool.group else provider.model(newest.cloud.id, newest, controller)
        found.pools.append(
            reused or PoolTypes(pool, provider.configured(model, pool, root, controller), root)
        )
        return
    found.unevaluated.append(UnevaluatedPool(pool, newest.cloud.id, "unreadable class"))


def _referenced_model(pool: NodePool) -> AnyModel | None:
    group, kind, _ = pool.class_ref
    return model_of_class(group, kind) or model_of_class(group, "")


def _is_of_unknown_provider(pool: NodePool) -> bool:
    stated = (part for part in pool.class_ref[:2] if not pool.at.holding(part).is_placeholder)
    return any(stated) and _referenced_model(pool) is None


def _node_class(pool: NodePool, classes: list[Manifest]) -> Manifest | None:
    """Of several with one name, as in a repository of clusters, the nearest to the pool's file."""
    if pool.group or _is_of_unknown_provider(pool):
        return None
    model = _referenced_model(pool)
    named = [
        manifest
        for manifest in classes
        if manifest.name == pool.class_ref.name
        and model in (None, model_of_class(manifest.api[0], manifest.kind))
    ]

    best = max((nearness(manifest.root.file, pool.at.file) for manifest in named), default=0)
    nearest = [manifest for manifest in named if nearness(manifest.root.file, pool.at.file) == best]
    specs = [manifest.root.value.get("spec") for manifest in nearest]
    return nearest[0] if nearest and all(spec == specs[0] for spec in specs) else None


def _models(
    pool: NodePool, node_class: Manifest | None, provider: TypeProvider
) -> list[AnyModel] | None:
    """The newest model of each maker that the pool may be for, or None for a foreign one."""
    if pool.group:
        return [m for m in models_named(pool.group.model) if m.cloud.id == pool.group.cloud]
    if _is_of_unknown_provider(pool):
        return None
    stated = (
        model_of_class(node_class.api[0], node_class.kind)
        if node_class
        else _referenced_model(pool)
    )
    if stated:
        return [stated]
    lines = [*pool.requirements, *pool.labels]
    makers = [model for model in MODELS if model.is_representative and model.scheduler.provisions]
    domains = {line.key.partition("/")[0] for line in lines}
    if by_keys := [model for model in makers if not domains.isdisjoint(model.label_rules.domains)]:
        return list({model.cloud.id: model for model in reversed(by_keys)}.values())[::-1]
    clouds = [cloud for cloud in CLOUDS if any(_is_clue(line, cloud) for line in lines)]
    usual = (
        provider.model(c, None, None) if c in provider.clouds else default_model(c)
        for c in clouds or provider.clouds
    )
    return [
        model if model.scheduler.provisions else default_model(model.cloud.id) for model in usual
    ]


def _is_clue(line: Requirement, cloud: str) -> bool:
    rules = default_model(cloud).label_rules
    if rules.canonical(line.key) == keys.INSTANCE_TYPE:
        return any(CLOUDS[cloud].type_name.match(value.lower()) for value in line.values)
    return line.key in (*rules.aliases, rules.zone_id)
