"""One cloud's prices in one region, sorted out of every input that has some."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias

from skuref.core import keys
from skuref.core.money import tidy
from skuref.core.origin import Basis
from skuref.core.price import INTERRUPTIONS, KINDS, TITLES
from skuref.core.type_price import PricePart, PriceSource, TypePrice
from skuref.prices.reading import GivenPrices


class Rate(NamedTuple):
    """One price of a type, and the input that gave it."""

    hourly: Decimal
    basis: Basis
    currency: str
    given: GivenPrices


Rates: TypeAlias = Mapping[tuple[str, str | None], Rate]
"""By kind and zone. The zone None stands for the whole region."""


class RegionPrices:
    """A later input wins, and within one input a newer price, or one that names the region."""

    def __init__(
        self, cloud: str, region: str, types: Collection[str], inputs: Sequence[GivenPrices]
    ) -> None:
        """`types` has the names of the cloud's types, in lower case."""
        self.cloud = cloud
        self.region = region
        self._types = types
        self._rates: dict[str, dict[tuple[str, str | None], Rate]] = defaultdict(dict)
        self._interruptions: dict[str, dict[str, tuple[str, Basis]]] = defaultdict(dict)
        self._has_zones = False
        self.used: list[GivenPrices] = []
        """The inputs that had a figure for one of the types."""
        self.price = cache(self._price)
        for given in inputs:
            self._add(given)

    def rates(self, name: str) -> Rates:
        """All of one type's prices."""
        return self._rates.get(name.lower(), {})

    def lowest(self, name: str, kind: str) -> Rate | None:
        """A type's price of one kind, in the zone where that is lowest."""
        return self._lowest_of_each_kind(name).get(kind)

    @cached_property
    def currencies(self) -> dict[str, str]:
        """Each currency among the prices, with a file that has it."""
        return {
            rate.currency: rate.given.file
            for rates in self._rates.values()
            for rate in rates.values()
        }

    @cached_property
    def source(self) -> PriceSource | None:
        """What the prices rest on, or None if there are none."""
        prices = list(filter(None, map(self.price, self._rates)))
        if not prices:
            return None
        parts = Counter(part for price in prices for part in price.basis.items())
        origins = {basis.origin for _, basis in parts}
        in_order = sorted(parts, key=lambda part: (list(TITLES).index(part[0]), -parts[part]))
        return PriceSource(
            cloud=self.cloud,
            origins=tuple(
                dict.fromkeys(
                    g.content.origin for g in self.used if g.content.origin.name in origins
                )
            ),
            region=self.region,
            currency=prices[0].currency,
            date=_oldest(price.date for price in prices),
            priced=len(prices),
            unpriced=len(self._types) - len(prices),
            parts=tuple(PricePart(*part, parts[part]) for part in in_order),
        )

    def _lowest_of_each_kind(self, name: str) -> dict[str, Rate]:
        lowest: dict[str, Rate] = {}
        for (kind, _), rate in self.rates(name).items():
            if kind not in lowest or rate.hourly < lowest[kind].hourly:
                lowest[kind] = rate
        return lowest

    def _price(self, name: str) -> TypePrice | None:
        """None unless it has a price for Linux, on demand or as spot."""
        lowest = self._lowest_of_each_kind(name)
        main = [lowest[kind] for kind in (keys.ON_DEMAND, keys.SPOT) if kind in lowest]
        if not main:
            return None
        figures: dict[str, Any] = {"on_demand": None, "spot": None}
        basis = {}
        for kind, rate in lowest.items():
            figures[KINDS[kind].field], basis[KINDS[kind].field] = rate.hourly, rate.basis
        for field, (share, of_share) in self._interruptions.get(name.lower(), {}).items():
            figures[field], basis[field] = share, of_share
        return TypePrice(
            region=self.region,
            currency=main[0].currency,
            date=_oldest(rate.basis.date for rate in main),
            basis=basis,
            **figures,
        )

    def _add(self, given: GivenPrices) -> None:
        origin, is_used = given.content.origin.name, False
        tables = [table for table in given.content.tables if table.region in (None, self.region)]
        for table in sorted(tables, key=lambda table: (bool(table.region), table.date or "")):
            basis, kind = Basis(origin, table.date), table.kind
            self._has_zones |= table.zone is not None
            for name, hourly in table.hourly.items():
                if hourly and kind in KINDS and name.lower() in self._types:
                    rate = Rate(tidy(hourly), basis, table.currency, given)
                    self._set(self._rates[name.lower()], kind, table.zone, rate)
                    is_used = True
        for shares in given.content.interruptions:
            if shares.region == self.region:
                field, basis = INTERRUPTIONS[shares.os].field, Basis(origin, shares.date)
                for name, share in shares.monthly.items():
                    self._interruptions[name.lower()][field] = share, basis
                    is_used = True
        if is_used:
            self.used.append(given)

    def _set(
        self, rates: dict[tuple[str, str | None], Rate], kind: str, zone: str | None, rate: Rate
    ) -> None:
        if zone is None and self._has_zones:  # It replaces what earlier inputs say of single zones.
            for key, earlier in list(rates.items()):
                if key[0] == kind and earlier.given is not rate.given:
                    del rates[key]
        rates[kind, zone] = rate


def _oldest(dates: Iterable[str | None]) -> str | None:
    """None if any of them is."""
    return min(date or "" for date in dates) or None
