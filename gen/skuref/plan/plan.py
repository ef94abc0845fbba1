"""From a cluster to a plan."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from skuref.catalog import Catalog
from skuref.cluster.cluster import Cluster
from skuref.core.errors import InputError
from skuref.core.price import Commitment
from skuref.core.type_price import PriceSource
from skuref.explain.acceptance import accept
from skuref.explain.coverage import Coverage, unread_findings
from skuref.explain.validation import validate
from skuref.findings import codes
from skuref.findings.finding import Finding, in_order
from skuref.kubernetes.pods import Workload
from skuref.plan import costs
from skuref.plan.findings import assumptions, autoscaler_findings, why_pending
from skuref.plan.launch import Launcher
from skuref.plan.region import RegionalTypes
from skuref.plan.replicas import ReplicaLevel, replicas_at
from skuref.plan.savings import SavingsSearch
from skuref.plan.simulation import Simulation, simulate
from skuref.scheduling.resolution import Resolution, resolve
from skuref.scheduling.schedule import Schedule

LEFT_OUT = (
    "consolidation, which can lower the cost later",
    "running nodes, node groups and static pools",
    "live capacity",
    "discounts that the prices do not hold",
    "disks and traffic",
)


class PendingPods(NamedTuple):
    """The replicas of a workload that get no node."""

    workload: Workload
    replicas: int
    because: str


class Plan(NamedTuple):
    """Everything that `plan` prints."""

    result: Simulation
    replicas: Mapping[Workload, int]
    level: ReplicaLevel
    pending: list[PendingPods]
    uses: costs.Uses
    shares: Mapping[Workload, Decimal]
    prices: list[PriceSource]
    findings: list[Finding]
    launcher: Launcher
    advice: list[str]
    """How to get better prices, for each cloud that calls for it."""
    coverage: Coverage

    @property
    def cluster(self) -> Cluster:
        """The cluster that it is for."""
        return self.result.schedule.cluster

    @property
    def currency(self) -> str | None:
        """None where there are no prices."""
        return self.prices[0].currency if self.prices else None

    def search(self) -> SavingsSearch:
        """The search for edits of the pools that cost less."""
        return SavingsSearch(self.result, self.replicas, self.launcher)


def has_node_pools(cluster: Cluster) -> bool:
    """Whether there is anything to plan with."""
    return any(not pool.group for pool in cluster.pools)


def make_plan(
    cluster: Cluster,
    catalog: Catalog,
    level: ReplicaLevel = "current",
    cloud: str | None = None,
    commitment: Commitment | None = None,
) -> Plan:
    """Plan a cluster that has NodePools. Raises InputError if none of them can be evaluated."""
    types = RegionalTypes(catalog, cluster, cloud)
    catalog = types.catalog
    resolution = resolve(cluster, types)
    _refuse_unplannable(resolution)
    schedule, launcher = Schedule(resolution), Launcher(catalog.prices_of, commitment)
    replicas, findings = replicas_at(level, schedule)
    result = simulate(schedule, replicas, launcher)
    findings += (finding for finding in validate(resolution).findings if finding.level == "error")
    findings += (
        *unread_findings(cluster.unread),
        *assumptions(result, types, commitment),
        *autoscaler_findings(result),
    )
    # Only `explain`, which makes every finding, can tell that an acceptance matches none.
    standing, _ = accept(findings, cluster, [codes.STALE_ACCEPTANCE.name])
    clouds = {template.types.cloud for template in schedule.templates}
    return Plan(
        result,
        replicas,
        level,
        [
            PendingPods(w, p.replicas, why_pending(w, p, schedule))
            for w, p in result.pending.items()
        ],
        *costs.divide(result.nodes, catalog),
        [source for source in catalog.price_sources if source.cloud in clouds],
        in_order(replace(finding, fix=None) for finding in standing),
        launcher,
        list(filter(None, map(catalog.price_advice, sorted(clouds)))),
        Coverage.of(resolution),
    )


def _refuse_unplannable(resolution: Resolution) -> None:
    pools = [types.pool for types in resolution.pools if types.pool]
    if not pools:
        problem = "no NodePool can be evaluated. `skuref explain` says why."
        raise InputError(problem, resolution.cluster.pools[0].at.file)
    for pool, times in Counter(pools).items():
        if times > 1:
            raise pool.at.error(f"pool {pool.name} could be for either cloud. Pass --cloud.")
