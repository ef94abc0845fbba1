"""The offering that the provider launches for a packed node, and what is charged for it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from statistics import median
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.instance_type import InstanceType
from skuref.base.core.price import Commitment
from skuref.base.core.quantity import GIB, ZERO
from skuref.cluster.cost import charges
from skuref.cluster.cost.charges import Charge, Machine
from skuref.cluster.cost.markets import Market, PricedOffering, admits, find_markets
from skuref.cluster.cost.reservations import (
    Reservations,
    has_unknown_reservations,
    needs_reservation,
)
from skuref.cluster.scheduling.node_claim import NodeClaim
from skuref.cluster.scheduling.refusal import Refusal
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.catalog import Catalog
from skuref.reference.node_models.node_model import Configuration
from skuref.reference.prices.attached import attached_parts

_MOSTLY = 0.75
"""The share of fitting types with not even a likely price, from which one may be the cheapest."""
_CLEARLY_CHEAPER = Decimal("0.8")


class Launch(NamedTuple):
    """An offering, and what is charged for it."""

    offering: PricedOffering
    charge: Charge


class Launcher:
    """Holds the prices of each pool's offerings, after its NodeOverlays."""

    def __init__(self, catalog: Catalog, commitment: Commitment | None = None) -> None:
        """Take prices from a catalog that is already in the plan's region."""
        self.catalog, self.commitment = catalog, commitment
        self._prices_of = cache(catalog.prices_of)
        self._attached = cache(self._find_attached)
        self._markets = cache(find_markets)
        self._likely_prices = cache(self._find_likely_prices)

    def preferred(self, claim: NodeClaim, reservations: Reservations) -> Iterator[TypeSet]:
        """Subsets of a new claim's types: a reserved one, and then those with a surer answer."""
        if reservation := reservations.take(claim):
            yield TypeSet.of([claim.template.index.position[reservation.type]])
        sure, possible = claim.types.sure, claim.types.possible
        priced = TypeSet.union(market.priced for market in self._allowed(claim))
        for types in dict.fromkeys((sure & priced, possible & priced, sure)):
            if types == possible:
                return
            if types:
                yield types

    def launch(self, claim: NodeClaim, reservations: Reservations) -> Launch | Refusal:
        """The offering that is launched for a packed claim, or why there is none."""
        template = claim.template
        if reservation := reservations.take(claim):
            position = template.index.position[reservation.type]
            return self.as_stated(template, position, reservation.zone, keys.RESERVED)
        if needs_reservation(claim):
            if not has_unknown_reservations(claim):
                return Refusal("reservation")
            position, zone, *_ = self.cheapest(claim)
            return self.as_stated(template, position, zone, keys.RESERVED)
        offering = self.cheapest(claim)
        hourly, caveats, used = self._charge(template, offering)
        if hourly is not None and self._has_unpriced_rivals(claim, offering):
            caveats += (charges.UNPRICED_RIVALS,)
        elif refusal := self._short_after_cut(claim):
            return refusal
        if hourly is not None and self._may_be_unpriced_spot(claim, offering):
            caveats += (charges.UNPRICED_SPOT,)
        is_fleets_choice = offering.capacity_type == keys.SPOT and len(self._fitting(claim)) > 1
        if hourly is not None and is_fleets_choice and template.model.scheduler.prefers_spot:
            caveats += (charges.LARGER_SPOT,)
        return Launch(offering, Charge(hourly, caveats, used))

    def as_stated(
        self, template: NodeClaimTemplate, position: int, zone: str | None, capacity_type: str
    ) -> Launch:
        """A node whose offering is not chosen by price."""
        machine = self._machine(template, position, zone, capacity_type)
        price = machine.linux_price(self._prices_of(template.types.cloud), None)
        offering = PricedOffering(position, zone, capacity_type, price, price)
        return Launch(offering, self._charge(template, offering))

    def _charge(self, template: NodeClaimTemplate, offering: PricedOffering) -> Charge:
        """The charge for an offering. A commitment changes that, and not Karpenter's choice."""
        position, zone, kind, price, _ = offering
        machine = self._machine(template, position, zone, kind)
        prices = self._prices_of(template.types.cloud)
        if self.commitment and kind != keys.SPOT:
            price = machine.linux_price(prices, self.commitment)
        return machine.charge(price, prices, self.commitment)

    def _machine(
        self, template: NodeClaimTemplate, position: int, zone: str | None, capacity_type: str
    ) -> Machine:
        index, config = template.index, template.types.config
        may_be_windows = position in index.values(keys.OS).get("windows", ())
        windows = may_be_windows and not (config and config.is_linux)
        name, region = index.types[position].name, self.catalog.regions[index.cloud.id]
        attached = self._attached(name, config) if config else ()
        return Machine(name, region, zone, capacity_type, windows, template.model.has_fee, attached)

    def _find_attached(self, name: str, config: Configuration) -> tuple[str, ...]:
        facts = self.catalog.facts(name).outcome.corrected
        return attached_parts(facts, config.model.with_attached(facts, config))

    def cheapest(self, claim: NodeClaim) -> PricedOffering:
        """The cheapest offering that the provider would ask for."""
        template, markets = claim.template, self._allowed(claim)
        types = template.launched_first(claim.types.sure or claim.types.possible)
        offers = list(filter(None, (market.cheapest(types) for market in markets)))
        spot = [offer for offer in offers if offer.capacity_type == keys.SPOT]
        # Without minValues, a spot offering that costs more than one on demand is dropped.
        scheduler = template.model.scheduler
        is_forced = bool(template.types.min_values) and scheduler.prefers_spot
        if spot and (is_forced or scheduler.launches_only_spot_if_allowed):
            offers = spot
        if offers:
            return min(offers, key=lambda o: (o.rank, o.capacity_type != keys.SPOT, o.position))
        return self._unpriced(claim, types, markets)

    def _unpriced(self, claim: NodeClaim, types: TypeSet, markets: list[Market]) -> PricedOffering:
        """An offering with no price. Karpenter ranks unpriced spot by the prices on demand."""
        selling = [market for market in markets if market.offered & types]
        if not selling:
            return PricedOffering(types.first, None, keys.ON_DEMAND, None, None)
        market = next((m for m in selling if m.capacity_type == keys.SPOT), selling[0])
        types &= market.offered
        same_zone = (m for m in self._all(claim.template) if m.zone == market.zone)
        ranked = next(filter(None, (other.cheapest(types) for other in same_zone)), None)
        position, rank = (ranked.position, ranked.rank) if ranked else (types.first, None)
        return PricedOffering(position, market.zone, market.capacity_type, None, rank)

    def _short_after_cut(self, claim: NodeClaim) -> Refusal | None:
        """A refusal if minValues fails once the provider has kept only the cheapest types."""
        template, most = claim.template, claim.template.model.scheduler.most_launch_options
        if not most or not template.types.min_values:
            return None
        lowest: dict[int, Decimal] = {}
        for market in self._allowed(claim):
            # The provider has a price for every type, so one that we lack is not left out.
            likely = self._likely_prices(template.index, market.capacity_type)
            for position in self._fitting(claim) & market.offered:
                if (price := market.prices.get(position, likely.get(position))) is not None:
                    lowest[position] = min(price, lowest.get(position, price))
        if len(lowest) <= most:
            return None
        kept = TypeSet.of(sorted(lowest, key=lowest.__getitem__)[:most])
        shortage = template.short_of_values(kept)
        return shortage and Refusal("launch", str(most), shortage=shortage)

    def _fitting(self, claim: NodeClaim) -> TypeSet:
        """The types that hold the claim's pods, whether or not they have a price."""
        template = claim.template
        offered = TypeSet.union(market.offered for market in self._allowed(claim))
        types = claim.suits.possible & claim.sized.holding(claim.requests).possible & offered
        return template.launched_first(types)

    def _may_be_unpriced_spot(self, claim: NodeClaim, chosen: PricedOffering) -> bool:
        """Whether a node is planned on demand only for want of its spot price."""
        spot = [market for market in self._allowed(claim) if market.capacity_type == keys.SPOT]
        is_offered = any(chosen.position in market.offered for market in spot)
        is_priced = any(chosen.position in market.priced for market in spot)
        return chosen.capacity_type == keys.ON_DEMAND and is_offered and not is_priced

    def _has_unpriced_rivals(self, claim: NodeClaim, chosen: PricedOffering) -> bool:
        """Whether a type with no price is likely to be cheaper than the chosen one."""
        markets, fitting = self._all(claim.template), self._fitting(claim)
        of_kind = (market for market in markets if market.capacity_type == chosen.capacity_type)
        unpriced = fitting - TypeSet.union(market.priced for market in of_kind)
        likely = self._likely_prices(claim.template.index, chosen.capacity_type)
        unknown = sum(position not in likely for position in unpriced)
        if unknown >= _MOSTLY * len(fitting) > 0:
            return True
        ceiling = _CLEARLY_CHEAPER * (chosen.price or 0)
        return any(likely.get(position, ceiling) < ceiling for position in unpriced)

    def _find_likely_prices(self, index: TypeIndex, kind: str) -> Mapping[int, Decimal]:
        """For each type, the median price of those with its vCPUs, memory, devices and disk."""
        prices, known = self._prices_of(index.cloud.id), defaultdict(list)
        shapes = [_shape(member, index) for member in index.types]
        for member, shape in zip(index.types, shapes, strict=True):
            if rate := prices.lowest(member.name, kind):
                known[shape].append(rate.hourly)
        medians = {shape: median(rates) for shape, rates in known.items()}
        return {n: medians[shape] for n, shape in enumerate(shapes) if shape in medians}

    def _all(self, template: NodeClaimTemplate) -> list[Market]:
        pricing = tuple(reach for reach in template.node_overlays if reach.overlay.price)
        return self._markets(template.index, pricing, self._prices_of(template.types.cloud))

    def _allowed(self, claim: NodeClaim) -> list[Market]:
        """The markets that the claim allows. Those on demand stand for a reservation."""
        rules, reserved = claim.template.index.rules, needs_reservation(claim)
        return [
            market
            for market in self._all(claim.template)
            if not (reserved and market.capacity_type == keys.SPOT)
            if admits(
                claim.requirements,
                market.zone,
                keys.RESERVED if reserved else market.capacity_type,
                rules,
            )
        ]


def _shape(member: InstanceType, index: TypeIndex) -> tuple[int, ...]:
    capacity = index.view(member).capacity
    devices = (capacity.get(name, ZERO).value for name in index.model.scheduler.accelerators)
    cpu, memory = (capacity.get(name, ZERO) for name in (keys.CPU, keys.MEMORY))
    disk_doublings = int(member.hardware.local_disk_gb or 0).bit_length()
    return cpu.value, round(memory.per(GIB)), sum(devices), disk_doublings
