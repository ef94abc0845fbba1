"""A few types that stand for all those that a workload fits."""

import heapq
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from skuref.core import keys
from skuref.core.money import SHARE_PLACES, tidy
from skuref.core.type_price import TypePrice
from skuref.prices.region_prices import RegionPrices
from skuref.scheduling.fit import Fit
from skuref.scheduling.placement import Placement
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_providers import TypeProvider
from skuref.scheduling.type_set import TypeSet


class ReplicaCost(Struct, frozen=True):
    """What one replica costs on a full node of a type, on demand."""

    type: str
    replicas: int
    hourly_per_replica: Decimal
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
    """The priced types on which a replica costs least, the smaller first on a tie."""
    index = placement.template.index
    prices = provider.prices_of(index.cloud.id)
    if prices is None:
        return []
    costs = []
    for fit, types in placement.by_fit(placement.fits.sure & _priced(index, prices)):
        for position in types:
            price = prices.price(index.types[position].name)
            if fit.replicas and price and price.on_demand:
                costs.append((price.on_demand / fit.replicas, position, fit.replicas, price))
    cheapest = []
    for cost, position, replicas, price in heapq.nsmallest(most, costs):
        member, each = index.types[position], tidy(cost.quantize(SHARE_PLACES))
        cheapest.append(ReplicaCost(member.name, replicas, each, price, member.hardware.burstable))
    return cheapest


@lru_cache(maxsize=64)
def _priced(index: TypeIndex, prices: RegionPrices) -> TypeSet:
    return index.where(lambda member: prices.lowest(member.name, keys.ON_DEMAND))
