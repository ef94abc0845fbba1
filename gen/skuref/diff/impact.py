"""What a diff does to the user's own NodePools and workloads."""

from msgspec import Struct

from skuref.core.wording import count, some
from skuref.diff.changes import Diff
from skuref.diff.sides import Side
from skuref.explain.explanation import Explanation, explain
from skuref.scheduling.cluster import Cluster
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_providers import CatalogTypes, ExportedTypes, TypeProvider
from skuref.scheduling.type_set import TypeSet


class PoolImpact(Struct, frozen=True):
    """The counts take in types that an unknown value leaves undecided."""

    name: str | None
    cloud: str
    before: int
    after: int
    gained: list[str]
    lost: list[str]

    def __str__(self) -> str:
        if not self.gained and not self.lost:
            return f"Pool {self.name} keeps its {count(self.after, 'type')}."
        verb = "grows" if self.after > self.before else "shrinks"
        if self.after == self.before:
            verb = "goes"
        moves = (("loses", self.lost), ("gains", self.gained))
        detail = "; ".join(
            f"{word} {len(names):,} ({some(names)})" for word, names in moves if names
        )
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

    def __str__(self) -> str:
        where = f" of pool {self.pool}" if self.pool else ""
        rest = f"{self.still_fits:,} remain" if self.still_fits else "none remains"
        return (
            f"{self.kind} {self.name} stops fitting on "
            f"{count(len(self.stops_fitting), 'type')}{where} "
            f"({some(self.stops_fitting)}); {rest}."
        )


class Impact(Struct, frozen=True):
    """What a diff does to the user's pools and workloads."""

    pools: list[PoolImpact]
    workloads: list[WorkloadImpact]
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
        return [*map(str, stranded), *map(str, pools), *map(str, narrowed), *self.notes]


def impact(cluster: Cluster, diff: Diff, old: Side, new: Side) -> Impact:
    """Schedule the cluster on both sides, and compare."""
    notes = []
    configured = cluster.node_classes or any(pool.kubelet for pool in cluster.pools)
    provider: tuple[TypeProvider, TypeProvider]
    if configured and old.catalog and new.catalog and old.clouds == new.clouds:
        provider = CatalogTypes(old.catalog), CatalogTypes(new.catalog)
    else:
        every = [*diff.old.values(), *diff.new.values()]
        declared = {key for member in every for key in (*member.karpenter.labels, *member.unknown)}
        clouds = sorted({member.cloud for member in every})
        provider = (
            ExportedTypes(list(diff.old.values()), clouds, declared),
            ExportedTypes(list(diff.new.values()), clouds, declared),
        )
        if configured:
            notes.append("NodeClasses are not applied, since only sources can be computed again.")
    before, after = (explain(cluster, side) for side in provider)
    notes += [finding.message for finding in after.findings if finding.code == "no-source"]
    pools = [_pool(was, now) for was, now in zip(before.pools, after.pools, strict=True)]
    return Impact(pools, _workloads(before, after), notes)


def _pool(before: PoolTypes, after: PoolTypes) -> PoolImpact:
    was, now = (
        set(selection.index.names(selection.match.possible)) for selection in (before, after)
    )
    return PoolImpact(
        after.name, after.cloud, len(was), len(now), sorted(now - was), sorted(was - now)
    )


def _workloads(before: Explanation, after: Explanation) -> list[WorkloadImpact]:
    found = []
    lost_between: dict[tuple[int, TypeSet, TypeSet], list[str]] = {}
    for earlier, later in zip(before.workloads, after.workloads, strict=True):
        for was, now in zip(earlier.placements, later.placements, strict=True):
            key = (id(was.template), was.fits.possible, now.fits.possible)
            if key not in lost_between:
                fitted, fitting = (
                    set(p.template.selection.index.names(p.fits.possible)) for p in (was, now)
                )
                lost_between[key] = sorted(fitted - fitting)
            if lost := lost_between[key]:
                workload, remaining = later.workload, len(now.fits.possible)
                found.append(
                    WorkloadImpact(
                        workload.name, workload.kind, now.template.selection.name, remaining, lost
                    )
                )
    return found
