"""What a plan assumes, and what it shows of autoscalers."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.price import KINDS, Commitment, commitment_title, money, monthly_money
from skuref.base.core.quantity import ZERO
from skuref.base.core.wording import count, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.cost.nodes import PlannedNode
from skuref.cluster.cost.region import RegionalTypes
from skuref.cluster.cost.simulation import Simulation
from skuref.cluster.explain.autoscaling import read_target, with_workloads
from skuref.cluster.explain.pools import judge_unevaluated
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.reference.catalog import Catalog

TYPES_PASSED_OVER = "types with no price"
"""The cause of a note that bears on a plan only if such a type is likely to be the cheapest."""


def assumptions(
    result: Simulation, types: RegionalTypes, commitment: Commitment | None
) -> Iterator[Finding]:
    """What the plan rests on that the inputs do not state."""
    schedule = result.schedule
    for unevaluated in schedule.resolution.unevaluated:
        yield from judge_unevaluated(unevaluated)
    for workload in schedule.cluster.workloads:
        if workload.is_suspended:
            message = f"{workload.title} is suspended, so the plan leaves it out."
            yield codes.PLAN_ASSUMES.at(workload.at, message)
    used = dict.fromkeys(node.template for node in result.nodes if node.template.is_provisioned)
    for template in used:
        if template.pool:
            its_nodes = [node for node in result.nodes if node.template is template]
            for text in _of_pool(template, its_nodes):
                yield codes.PLAN_ASSUMES.at(template.pool.at, text)
            yield from _unpriced(template.pool, template, its_nodes, types.catalog)
            if commitment and (text := _uncommitted(its_nodes, types.catalog, commitment)):
                yield codes.UNPRICED.at(template.pool.at, text)
    for cloud, pool in {t.types.cloud: t.pool for t in reversed(used) if t.pool}.items():
        for text in _of_cloud(cloud, result, types):
            yield codes.PLAN_ASSUMES.at(pool.at, text)


def _of_pool(template: NodeClaimTemplate, nodes: list[PlannedNode]) -> Iterator[str]:
    name, types = template.types.name, template.types
    is_reserved = any(node.capacity_type == keys.RESERVED for node in nodes)
    is_unlisted = types.config is not None and types.config.reservations is None
    if is_unlisted or (is_reserved and types.lacks_class):
        taken = "have room" if is_reserved else "are full"
        yield (
            f"No NodeClass status lists the capacity reservations of pool {name}, so the plan "
            f"assumes that they {taken}."
        )
    if types.lacks_class:
        yield f"Pool {name} has no NodeClass in the input. The plan assumes {types.description}."
    if undecided := template.selected.undecided:
        use = "only if no other fits" if template.selected.sure else "anyway"
        yield (
            f"Pool {name} may or may not allow {count(len(undecided), 'type')}, since a label's "
            f"value is unknown. The plan uses such a type {use}."
        )


def _of_cloud(cloud: str, result: Simulation, types: RegionalTypes) -> Iterator[str]:
    region, prices = types.catalog.regions[cloud], types.catalog.prices_of(cloud)
    if prices.source and prices.region != region:
        yield (
            f"There are no prices for {region}, so the plan uses those of {prices.region}. "
            f"Run {types.catalog.prices.remedy(cloud, region)}."
        )
    keys_used = {c.key for w in result.schedule.cluster.workloads for c in w.constraints}
    if keys_used - {keys.HOSTNAME}:
        launched = (node.type.name for node in result.nodes if node.type.cloud == cloud)
        if zones := next(filter(None, map(types.assumed_zones.get, launched)), None):
            yield f"The zones are unknown. The plan assumes every type is in {some(zones, 6)}."
        else:
            yield f"The plan assumes a subnet in each zone of {region} that a pool allows."


def _unpriced(
    pool: NodePool, template: NodeClaimTemplate, nodes: list[PlannedNode], catalog: Catalog
) -> Iterator[Finding]:
    index, name, selected = template.index, template.types.name, template.selected.possible
    if not any(node.launch.offering.rank is not None for node in nodes):
        text = f"The types of pool {name} have no prices, so the plan shows the smallest that fits."
        yield codes.UNPRICED.at(pool.at, text)
        return
    prices = catalog.prices_of(index.cloud.id)
    if lacking := selected - index.where(lambda member: prices.price(member.name)):
        text = (
            f"There is no price for {len(lacking):,} of the {count(len(selected), 'type')} of pool "
            f"{name}: {some(index.names(lacking))}. The plan uses one only if no other type fits."
        )
        yield replace(codes.UNPRICED.at(pool.at, text), cause=TYPES_PASSED_OVER)
    allows_spot = keys.SPOT in template.types.requirements.get(keys.CAPACITY_TYPE, (keys.SPOT,))
    on_spot = (node.launch.offering for node in nodes if node.capacity_type == keys.SPOT)
    if ceiling := sum(offering.rank or 0 for offering in on_spot if offering.price is None):
        text = (
            f"The spot nodes of pool {name} have no price. On demand they would cost "
            f"{_hour_and_month(Decimal(ceiling), catalog)}."
        )
        yield codes.UNPRICED.at(pool.at, text)
    elif allows_spot and not selected & index.where(
        lambda member: prices.lowest(member.name, keys.SPOT)
    ):
        text = f"Pool {name} has no spot prices, so it is planned on demand."
        yield codes.UNPRICED.at(pool.at, text)


def _hour_and_month(hourly: Decimal, catalog: Catalog) -> str:
    currency = catalog.price_sources[0].currency
    return f"{money(hourly, currency)} an hour, {monthly_money(hourly, currency)} a month"


def _uncommitted(nodes: list[PlannedNode], catalog: Catalog, commitment: Commitment) -> str:
    """What to say of the nodes whose type has a price on demand, and no commitment's rate."""
    lacking = [
        node
        for node in nodes
        if node.capacity_type != keys.SPOT
        if node.charge.hourly is None and node.launch.offering.rank is not None
    ]
    if not lacking:
        return ""
    cloud, names = lacking[0].template.index.cloud, sorted({node.type.name for node in lacking})
    on_demand = sum((node.launch.offering.rank or Decimal(0) for node in lacking), Decimal(0))
    text = (
        f"There is no {commitment_title(commitment, cloud.commitment)} price for "
        f"{some(names)}. On demand, those nodes would cost {_hour_and_month(on_demand, catalog)}."
    )
    prices = catalog.prices_of(cloud.id)
    if prices.source and KINDS[commitment].field in {part.field for part in prices.source.parts}:
        return text  # The rates were fetched, and these types have none.
    options = ("--savings-plans",) if cloud.id == "aws" else ()
    return f"{text} Run {catalog.prices.remedy(cloud.id, prices.region, *options)}."


def autoscaler_findings(result: Simulation) -> Iterator[Finding]:
    """Where a node's CPU runs out before an HPA with a target above 100% adds a replica."""
    cluster = result.schedule.cluster
    nodes_of = defaultdict(list)
    for node in result.nodes:
        for workload in node.pods:
            nodes_of[workload].append(node)
    for autoscaler, scaled in with_workloads(cluster.autoscalers, cluster.workloads):
        if scaled is None or scaled not in nodes_of:
            continue
        for metric in autoscaler.cpu_metrics:
            target, _ = read_target(autoscaler, metric, scaled)
            if not target.request or (target.percent or 0) <= 100:
                continue
            its_nodes, request = nodes_of[scaled], target.request.milli
            ceilings = sorted((_ceiling(n, scaled, request), n.type.name) for n in its_nodes)
            if full := [pair for pair in ceilings if pair[0] < (target.trigger_percent or 0)]:
                ceiling, name = full[0]
                message = (
                    f"HPA {autoscaler.name} scales up when {scaled.title} uses "
                    f"{target.trigger_percent}% of its CPU request, but a {name} node runs out of "
                    f"CPU at {ceiling}%, if its other pods use what they request. This affects "
                    f"{len(full)} of {count(len(its_nodes), 'node')}."
                )
                yield codes.HPA_OVERCOMMITTED.at(target.at, message)


def _ceiling(node: PlannedNode, scaled: Workload, request: int) -> int:
    free = dict(node.template.free(node.launch.offering.position).free).get(keys.CPU, 0)
    for workload, pods in node.pods.items():
        if workload is not scaled:
            free -= pods * (workload.requests or {}).get(keys.CPU, ZERO).milli
    return 100 * free // (node.pods[scaled] * request)
