"""What a diff does to the user's own NodePools and workloads."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import count, in_cluster, some, workload_title
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.requirements import one_of
from skuref.cluster.explain.coverage import Coverage
from skuref.cluster.explain.pools import how_to_move, judge_unevaluated
from skuref.cluster.explain.validation import validate
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.review.pairing import PoolPair, paired_pools
from skuref.cluster.scheduling.placement import Placement
from skuref.cluster.scheduling.resolution import resolve
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_providers import CatalogTypes, ExportedTypes, TypeProvider
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.catalog import Catalog
from skuref.reference.diff.changes import Diff
from skuref.reference.diff.sides import Side
from skuref.reference.sources.reading import source_name

_Successors: TypeAlias = dict[NodeClaimTemplate, NodeClaimTemplate]


class PoolImpact(Struct, frozen=True):
    """The counts take in types that an unknown value leaves undecided."""

    name: str | None
    cloud: str
    before: int
    after: int
    gained: list[str]
    lost: list[str]
    cluster: str | None = None

    def __str__(self) -> str:
        if not self.gained and not self.lost:
            return f"Pool {self.name} keeps its {count(self.after, 'type')}."
        verb = "grows" if self.after > self.before else "shrinks"
        moves = (("loses", self.lost), ("gains", self.gained))
        detail = "; ".join(
            f"{word} {len(names):,} ({some(names)})" for word, names in moves if names
        )
        if self.after == self.before:
            return f"Pool {self.name} now allows {some(self.gained)} instead of {some(self.lost)}."
        return (
            f"Pool {self.name} {verb} from {self.before:,} to {count(self.after, 'type')}: "
            f"{detail}."
        )


class WorkloadImpact(Struct, frozen=True):
    """The types of one pool on which a workload stops fitting."""

    name: str
    kind: str
    pool: str | None
    still_fits: int
    stops_fitting: list[str]
    namespace: str | None = None
    cluster: str | None = None

    def __str__(self) -> str:
        where = f" of pool {self.pool}" if self.pool else ""
        rest = f"{self.still_fits:,} remain" if self.still_fits else "none remains"
        return (
            f"{workload_title(self.kind, self.namespace, self.name)} stops fitting on "
            f"{count(len(self.stops_fitting), 'type')}{where} "
            f"({some(self.stops_fitting)}); {rest}."
        )


class ReplicaImpact(Struct, frozen=True):
    """The types on which a workload's replicas per node change, with the old and new number."""

    name: str
    kind: str
    namespace: str | None
    pool: str | None
    types: dict[str, tuple[int, int]]
    cluster: str | None = None

    def __str__(self) -> str:
        fewer = [name for name, (was, now) in self.types.items() if now < was]
        more = [name for name, (was, now) in self.types.items() if now > was]
        clauses = (
            f"{word} replicas on {count(len(names), 'type')} "
            f"({names[0]}: {' to '.join(map(str, self.types[names[0]]))})"
            for word, names in (("fewer", fewer), ("more", more))
            if names
        )
        title = workload_title(self.kind, self.namespace, self.name)
        return f"{title} fits {' and '.join(clauses)}."


class Impact(Struct, frozen=True):
    """What a diff does to the user's pools and workloads."""

    pools: list[PoolImpact]
    workloads: list[WorkloadImpact]
    replicas: list[ReplicaImpact]
    notes: list[str]

    @property
    def breaking(self) -> bool:
        """Whether a pool or a workload loses a type."""
        return bool(self.workloads) or any(pool.lost for pool in self.pools)

    def lines(self) -> list[str]:
        """The worst first: workloads with nowhere to go, then pools that lose types."""
        stranded = [workload for workload in self.workloads if not workload.still_fits]
        pools = sorted(self.pools, key=lambda pool: (not pool.lost, not pool.gained))
        narrowed = [workload for workload in self.workloads if workload.still_fits]
        effects: tuple[PoolImpact | WorkloadImpact | ReplicaImpact, ...] = (
            *stranded,
            *pools,
            *narrowed,
            *self.replicas,
        )
        return [*(in_cluster(effect.cluster, str(effect)) for effect in effects), *self.notes]


def impact(clusters: Sequence[Cluster], diff: Diff, old: Side, new: Side) -> Impact:
    """Schedule each cluster on both sides, and compare."""
    unread = Coverage.of_all(Coverage(cluster.unread) for cluster in clusters).headline
    whole = Impact([], [], [], [unread] if unread else [])
    for cluster in clusters:
        _add_cluster(whole, cluster, diff, old, new)
    return whole


def _add_cluster(whole: Impact, cluster: Cluster, diff: Diff, old: Side, new: Side) -> None:
    notes = []
    needs_sources = cluster.node_classes or any(
        pool.kubelet or pool.group for pool in cluster.pools
    )
    models = [{t.cloud: t.model for t in side.tables.types} for side in (old, new)]
    providers: tuple[TypeProvider, TypeProvider]
    if (needs_sources or models[0] != models[1]) and old.catalog and new.catalog:
        shared = old.clouds & new.clouds
        providers = _types_of(old.catalog, shared), _types_of(new.catalog, shared)
    else:
        every = [*diff.old.values(), *diff.new.values()]
        declared = {key for member in every for key in (*member.karpenter.labels, *member.unknown)}
        clouds = sorted({member.cloud for member in every})
        providers = (
            ExportedTypes(list(diff.old.values()), clouds, declared),
            ExportedTypes(list(diff.new.values()), clouds, declared),
        )
        if needs_sources:
            notes.append("NodeClasses are not applied, since only sources can be computed again.")
    before = Schedule(resolve(cluster, providers[0]))
    successors = {t: _successor(t, providers[1], old, new) for t in before.templates if t.pool}
    moved = {t.pool: pool for t, pool in successors.items() if pool is not t.pool}
    after = Schedule(
        resolve(replace(cluster, pools=[moved.get(p, p) for p in cluster.pools]), providers[1])
    )
    if moved:
        notes.append(
            "Each pool that changes its maker is taken to keep its types, labels and taints."
        )
    for template, pool in successors.items():
        model = new.catalog.models[template.types.cloud] if new.catalog else template.model
        if pool is not template.pool and model.node_classes and template.model.node_classes:
            notes.append(f"Pool {pool.name}: {how_to_move(template, model)}")
    notes += (f.message for pool in after.resolution.unevaluated for f in judge_unevaluated(pool))
    notes += (f"{source_name(f.place)}: {f.message}" for f in _lacking_features(before, after))
    pairs = [pair for pair in paired_pools(before, after) if pair.old and pair.new]
    successor = {was: now for was, now in pairs if was and now}
    name = cluster.name if cluster.is_one_of_several else None
    whole.pools.extend(_pool(pair, name) for pair in pairs if pair.latest.pool)
    whole.workloads.extend(_narrowed_workloads(before, after, successor, name))
    whole.replicas.extend(_replica_changes(before, after, successor, name))
    whole.notes.extend(note for note in notes if note not in whole.notes)


def _types_of(catalog: Catalog, clouds: frozenset[str]) -> CatalogTypes:
    """A cloud that only one side has is not compared."""
    types = CatalogTypes(catalog)
    types.clouds = [cloud for cloud in types.clouds if cloud in clouds]
    return types


def _successor(
    template: NodeClaimTemplate, provider: TypeProvider, old: Side, new: Side
) -> NodePool:
    """The pool itself or, where the sides' makers differ, one of the new maker with its types."""
    pool, cloud = template.pool, template.types.cloud
    assert pool is not None
    if not (old.catalog and new.catalog and isinstance(provider, CatalogTypes)):
        return pool
    was, now = old.catalog.models[cloud], new.catalog.models[cloud]
    if was is now or (was.node_classes and was.node_classes is now.node_classes):
        return pool
    names = template.index.names(template.selected.possible)
    shared = (keys.ZONE, keys.OS, keys.CAPACITY_TYPE) if now.node_classes else (keys.ZONE,)
    kept = [
        line
        for line in template.types.lines
        if line.key in shared or line.key not in template.index.well_known
    ]
    return replace(
        pool,
        requirements=[one_of(keys.INSTANCE_TYPE, names, pool.at), *kept],
        labels=[],
        group=NodeGroup(model=now.name, cloud=cloud, types=tuple(names)),
    )


def _lacking_features(before: Schedule, after: Schedule) -> list[Finding]:
    """What the manifests use that the new release lacks, and the old one did not."""
    if not any(template.model.release.lacks for template in after.templates):
        return []
    was, now = (validate(side.resolution).findings for side in (before, after))
    known = {(finding.code, finding.place) for finding in was}
    return [
        f for f in now if f.code == codes.NOT_IN_RELEASE.name and (f.code, f.place) not in known
    ]


def _pool(pair: PoolPair, cluster: str | None) -> PoolImpact:
    was, now = pair.selected()
    types, gained, lost = pair.latest.types, sorted(now - was), sorted(was - now)
    return PoolImpact(types.name, types.cloud, len(was), len(now), gained, lost, cluster)


def _narrowed_workloads(
    before: Schedule, after: Schedule, successor: _Successors, cluster: str | None
) -> Iterator[WorkloadImpact]:
    lost_between: dict[tuple[NodeClaimTemplate, TypeSet, TypeSet], list[str]] = {}
    for workload, (old, new) in product(before.cluster.workloads, successor.items()):
        was = before.placement(workload, old).fits.possible
        now = after.placement(workload, new).fits.possible
        if (key := (old, was, now)) not in lost_between:
            lost_between[key] = sorted(set(old.index.names(was)) - set(new.index.names(now)))
        if lost := lost_between[key]:
            namespace, pool = workload.namespace or None, new.types.name
            yield WorkloadImpact(
                workload.name, workload.kind, pool, len(now), lost, namespace, cluster
            )


def _replica_changes(
    before: Schedule, after: Schedule, successor: _Successors, cluster: str | None
) -> Iterator[ReplicaImpact]:
    """The changes in the pool that takes each workload, on the types that it fits on both sides."""
    for workload in before.cluster.workloads:
        contenders = before.contenders(workload)
        if not contenders or contenders[-1].template not in successor:
            continue
        was = contenders[-1]
        old, new = _replicas(was), _replicas(after.placement(workload, successor[was.template]))
        if changes := {name: (n, new[name]) for name, n in old.items() if new.get(name, n) != n}:
            namespace, pool = workload.namespace or None, was.template.types.name
            yield ReplicaImpact(workload.name, workload.kind, namespace, pool, changes, cluster)


def _replicas(placement: Placement) -> dict[str, int]:
    names = placement.template.index.names
    fits = placement.by_fit(placement.fits.possible)
    return {name: fit.replicas for fit, types in fits if fit.replicas for name in names(types)}
