"""A few types that stand for all those that a workload fits."""

import heapq
import math
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from skuref.core import keys
from skuref.core.money import SHARE_PLACES, tidy
from skuref.core.type_price import TypePrice
from skuref.kubernetes.pods import Workload
from skuref.prices.region_prices import RegionPrices
from skuref.scheduling.fit import Fit
from skuref.scheduling.placement import Placement
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_providers import TypeProvider
from skuref.scheduling.type_set import TypeSet


class ReplicaCost(Struct, frozen=True):
    """What a workload costs on one type, on demand."""

    type: str
    replicas: int
    """On a full node, of which `hourly_per_replica` is the share."""
    hourly_per_replica: Decimal
    nodes: int
    hourly: Decimal
    """Of the nodes that the workload's replicas need."""
    price: TypePrice
    burstable: bool | None


def smallest_types(
    placement: Placement, cpu_at_target: float | None, most: int
) -> list[tuple[str, Fit]]:
    """The smallest types that it fits, of current generations if there are any."""
    index, sure = placement.template.index, placement.fits.sure
    positions = islice(sure & index.current or sure, most)
    return [(index.types[p].name, placement.fit(p, cpu_at_target)) for p in positions]


def cheapest_types(placement: Placement, provider: TypeProvider, most: int) -> list[ReplicaCost]:
    """The priced types on which the replicas cost least, among those that would be launched."""
    template, index = placement.template, placement.template.index
    prices = provider.prices_of(index.cloud.id)
    if prices is None:
        return []
    fitting = placement.fits.sure
    if not template.types.min_values:
        fitting = fitting - template.launched_last or fitting
    wanted, costs = replicas_wanted(placement.pod.workload), []
    for fit, types in placement.by_fit(fitting & _priced(index, prices)):
        for position in types:
            price = prices.price(index.types[position].name)
            if fit.replicas and price and price.on_demand:
                nodes = math.ceil(wanted / fit.replicas)
                costs.append((nodes * price.on_demand, nodes, position, fit.replicas, price))
    cheapest = []
    for hourly, nodes, position, replicas, price in heapq.nsmallest(most, costs):
        member, each = (
            index.types[position],
            tidy((hourly / nodes / replicas).quantize(SHARE_PLACES)),
        )
        burstable = member.hardware.burstable
        cheapest.append(
            ReplicaCost(member.name, replicas, each, nodes, tidy(hourly), price, burstable)
        )
    return cheapest


def replicas_wanted(workload: Workload) -> int:
    """The number for which `cheapest_types` prices a workload."""
    return max(workload.replicas or 1, 1)


@lru_cache(maxsize=64)
def _priced(index: TypeIndex, prices: RegionPrices) -> TypeSet:
    return index.where(lambda member: prices.lowest(member.name, keys.ON_DEMAND))
