"""One cloud's prices in one region, sorted out of every input that has some."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct

from skuref.base.core import keys
from skuref.base.core.origin import Basis
from skuref.base.core.price import COMMITMENTS, INTERRUPTIONS, KINDS, TITLES, titles_with
from skuref.base.core.type_price import PricePart, PriceSource, TypePrice
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.prices.reading import GivenPrices

_MAIN_FIELDS = ("on_demand", "spot")


class Rate(Struct, frozen=True):
    """One price of a type, and the input that gave it."""

    hourly: Decimal
    basis: Basis
    currency: str
    given: GivenPrices


Rates: TypeAlias = Mapping[tuple[str, str | None], Rate]
"""A type's rates by kind and zone. The zone None stands for the whole region."""


class RegionPrices:
    """One cloud's prices in one region.

    A later input wins, and within one input a newer price, or one that names the region.
    """

    def __init__(
        self, cloud: str, region: str, types: Collection[str], inputs: Sequence[GivenPrices]
    ) -> None:
        """`types` has the names of the cloud's types, in lower case."""
        self.cloud = cloud
        self.region = region
        self.titles = titles_with(CLOUDS[cloud].commitment)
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
        return _lowest_of_each_kind(self.rates(name)).get(kind)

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
        every = self._figures.values()
        if not every:
            return None
        parts = Counter(
            (field, basis) for figures in every for field, (_, basis) in figures.items()
        )
        in_order = sorted(parts, key=lambda part: (list(TITLES).index(part[0]), -parts[part]))
        names = {basis.origin for _, basis in parts}
        origins = dict.fromkeys(given.content.origin for given in self.used)
        return PriceSource(
            cloud=self.cloud,
            origins=tuple(origin for origin in origins if origin.name in names),
            region=self.region,
            currency=next(iter(self.currencies)),
            date=_oldest(basis.date for field, basis in parts if field in _MAIN_FIELDS),
            priced=len(every),
            unpriced=len(self._types) - len(every),
            parts=tuple(PricePart(*part, parts[part]) for part in in_order),
            commitment=CLOUDS[self.cloud].commitment,
        )

    def figures(self, name: str) -> dict[str, tuple[Decimal | str, Basis]]:
        """A type's figures by field of TypePrice, if it has a price on demand or as spot."""
        return self._figures.get(name.lower(), {})

    @cached_property
    def _figures(self) -> dict[str, dict[str, tuple[Decimal | str, Basis]]]:
        by_type: dict[str, dict[str, tuple[Decimal | str, Basis]]] = {}
        for name, rates in self._rates.items():
            lowest = _lowest_of_each_kind(rates)
            if keys.ON_DEMAND in lowest or keys.SPOT in lowest:
                prices = {KINDS[kind].field: (r.hourly, r.basis) for kind, r in lowest.items()}
                by_type[name] = {**prices, **self._interruptions.get(name, {})}
        return by_type

    def _price(self, name: str) -> TypePrice | None:
        if not (figures := self.figures(name)):
            return None
        values: dict[str, Any] = dict.fromkeys(_MAIN_FIELDS)
        values |= {field: value for field, (value, _) in figures.items()}
        bases = {field: basis for field, (_, basis) in figures.items()}
        if any(KINDS[term].field in figures for term in COMMITMENTS):
            values["commitment"] = CLOUDS[self.cloud].commitment
        return TypePrice(
            region=self.region,
            currency=next(iter(self.rates(name).values())).currency,
            date=_oldest(bases[field].date for field in _MAIN_FIELDS if field in bases),
            basis=bases,
            **values,
        )

    def _add(self, given: GivenPrices) -> None:
        origin, is_used = given.content.origin.name, False
        tables = [table for table in given.content.tables if table.region in (None, self.region)]
        for table in sorted(tables, key=lambda table: (bool(table.region), table.date or "")):
            basis, kind = Basis(origin, table.date), table.kind
            self._has_zones |= table.zone is not None
            for name, hourly in table.hourly.items():
                if hourly and kind in KINDS and name.lower() in self._types:
                    rate = Rate(hourly, basis, table.currency, given)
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


class UsedPrices(NamedTuple):
    """The figures of one type that an answer rests on, as fields of TypePrice."""

    prices: RegionPrices
    type: str
    fields: tuple[str, ...]

    @property
    def bases(self) -> list[Basis]:
        """Who gave each of those figures that is known, and when."""
        figures = self.prices.figures(self.type)
        return [basis for field, (_, basis) in figures.items() if field in self.fields]


def _lowest_of_each_kind(rates: Rates) -> dict[str, Rate]:
    lowest: dict[str, Rate] = {}
    for (kind, _), rate in rates.items():
        if kind not in lowest or rate.hourly < lowest[kind].hourly:
            lowest[kind] = rate
    return lowest


def _oldest(dates: Iterable[str | None]) -> str | None:
    """The oldest date, or None if any is missing."""
    return min(date or "" for date in dates) or None
