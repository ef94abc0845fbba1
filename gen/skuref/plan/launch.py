"""The offering that the provider launches for a packed node, and its price."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from skuref.core import keys
from skuref.core.money import tidy
from skuref.core.price import Commitment
from skuref.kubernetes.requirements import ANY_VALUE, ValueSet
from skuref.prices.region_prices import Rates, RegionPrices
from skuref.scheduling.amounts import Amounts
from skuref.scheduling.node_claim import NodeClaim
from skuref.scheduling.overlays import Reach
from skuref.scheduling.template import NodeClaimTemplate
from skuref.scheduling.type_index import TypeIndex
from skuref.scheduling.type_set import TypeSet

_PRICE = re.compile(r"([+-]?)([0-9]{0,9}\.?[0-9]{1,12})(%?)")
_SCALE = 10**20


class Launch(NamedTuple):
    """One type in one zone. `rank` is the price by which it was chosen."""

    position: int
    zone: str | None
    capacity_type: str
    hourly: Decimal | None
    rank: Decimal | None


class _Market(NamedTuple):
    """The types that are sold in one zone and as one capacity type."""

    zone: str
    capacity_type: str
    offered: TypeSet
    priced: TypeSet
    prices: Mapping[int, Decimal]
    by_price: Amounts
    """Negated, so that the largest is the cheapest."""

    def cheapest(self, types: TypeSet) -> Launch | None:
        if not (types := types & self.priced):
            return None
        position = (self.by_price.at_least(self.by_price.largest(types)).sure & types).first
        price = self.prices[position]
        return Launch(position, self.zone, self.capacity_type, price, price)


class Launcher:
    """Holds the prices of each pool's offerings, after its overlays."""

    def __init__(
        self, prices_of: Callable[[str], RegionPrices], commitment: Commitment | None = None
    ) -> None:
        """`prices_of` gives a cloud's prices in the region of the plan."""
        self._prices_of = prices_of
        self.commitment = commitment
        self._markets = cache(self._find_markets)

    def preferred(self, claim: NodeClaim) -> Iterator[TypeSet]:
        """Subsets of a claim's types that give a surer answer, the surest first."""
        sure, possible = claim.types.sure, claim.types.possible
        priced = TypeSet.union(market.priced for market in self._allowed(claim))
        for types in dict.fromkeys((sure & priced, possible & priced, sure)):
            if types == possible:
                return
            if types:
                yield types

    def launch(self, claim: NodeClaim) -> Launch:
        """Karpenter knows nothing of a savings plan, which changes the cost and not the choice."""
        chosen, index = self._choose(claim), claim.template.index
        if self.commitment is None or chosen.capacity_type != keys.ON_DEMAND:
            return chosen
        prices = self._prices_of(index.cloud.id)
        rate = prices.lowest(index.types[chosen.position].name, self.commitment)
        return chosen._replace(hourly=rate.hourly if rate else None)

    def _choose(self, claim: NodeClaim) -> Launch:
        """The cheapest offering that the provider would ask for."""
        template, markets = claim.template, self._allowed(claim)
        types = claim.types.sure or claim.types.possible
        has_min_values = bool(template.types.min_values)
        if not has_min_values:
            types = types - template.launched_last or types
        offers = list(filter(None, (market.cheapest(types) for market in markets)))
        spot = [offer for offer in offers if offer.capacity_type == keys.SPOT]
        # Without minValues, a spot offering that costs more than one on demand is dropped.
        if spot and has_min_values and template.model.scheduler.prefers_spot:
            offers = spot
        if offers:
            return min(offers, key=lambda o: (o.rank, o.capacity_type != keys.SPOT, o.position))
        return self._unpriced(claim, types, markets)

    def _unpriced(self, claim: NodeClaim, types: TypeSet, markets: list[_Market]) -> Launch:
        """Until it has spot prices, Karpenter ranks spot by the prices on demand."""
        selling = [market for market in markets if market.offered & types]
        if not selling:
            return Launch(types.first, None, keys.ON_DEMAND, None, None)
        market = next((m for m in selling if m.capacity_type == keys.SPOT), selling[0])
        types &= market.offered
        same_zone = (m for m in self._all(claim.template) if m.zone == market.zone)
        ranked = next(filter(None, (other.cheapest(types) for other in same_zone)), None)
        position, rank = (ranked.position, ranked.rank) if ranked else (types.first, None)
        return Launch(position, market.zone, market.capacity_type, None, rank)

    def _all(self, template: NodeClaimTemplate) -> list[_Market]:
        pricing = tuple(reach for reach in template.overlays if reach.overlay.price)
        return self._markets(template.index, pricing)

    def _allowed(self, claim: NodeClaim) -> list[_Market]:
        return [m for m in self._all(claim.template) if _admits(claim.requirements, m[:2])]

    def _find_markets(self, index: TypeIndex, overlays: tuple[Reach, ...]) -> list[_Market]:
        prices = self._prices_of(index.cloud.id)
        rates = [prices.rates(member.name) for member in index.types]
        has_zonal_prices = any(zone for type_rates in rates for _, zone in type_rates)
        markets, alike = [], {}
        for zone, kind in product(sorted(index.values(keys.ZONE)), (keys.ON_DEMAND, keys.SPOT)):
            sold = index.label(keys.CAPACITY_TYPE, ValueSet.of("In", [kind])).possible
            offered = index.values(keys.ZONE)[zone] & sold & index.launchable.possible
            reaching = tuple(r for r in overlays if _admits(r.requirements, (zone, kind)))
            if (terms := (kind, offered, reaching, has_zonal_prices and zone)) not in alike:
                alike[terms] = _market(zone, kind, offered, rates, reaching)
            markets.append(alike[terms]._replace(zone=zone))
        return markets


def _market(
    zone: str, kind: str, offered: TypeSet, rates: Sequence[Rates], overlays: Sequence[Reach]
) -> _Market:
    prices: dict[int, Decimal] = {}
    by_price: dict[int | None, TypeSet] = defaultdict(TypeSet)
    for position in offered:
        price = _listed_price(rates[position], zone, kind)
        if overlays and (reach := next((r for r in overlays if position in r.types), None)):
            price = _overlaid(price, reach.overlay.price)
        if price is not None:
            prices[position] = price
            by_price[-int(price * _SCALE)] |= TypeSet(1 << position)
    return _Market(zone, kind, offered, TypeSet.union(by_price.values()), prices, Amounts(by_price))


def _admits(requirements: Mapping[str, ValueSet], offering: tuple[str, str]) -> bool:
    zones, kinds = (requirements.get(key, ANY_VALUE) for key in (keys.ZONE, keys.CAPACITY_TYPE))
    return offering[0] in zones and offering[1] in kinds


def _listed_price(rates: Rates, zone: str, kind: str) -> Decimal | None:
    """A zone may be named by its end alone, as Azure's are."""
    for name in (zone, zone.rpartition("-")[2], None):
        if rate := rates.get((kind, name)):
            return rate.hourly
    return None


def _overlaid(price: Decimal | None, change: str) -> Decimal | None:
    """An overlay's price, or the price after its adjustment, which never goes below zero."""
    if (parts := _PRICE.fullmatch(change)) is None:
        return price
    sign, amount, percent = parts[1], Decimal(parts[1] + parts[2]), parts[3]
    if not sign:
        return tidy(amount)
    if price is None:
        return None
    return tidy(max(price + (price * amount / 100 if percent else amount), Decimal(0)))
