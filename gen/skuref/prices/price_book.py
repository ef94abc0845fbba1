"""The prices that hold for a catalog's types: one region for each cloud, and one currency."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.errors import InputError
from skuref.core.instance_type import PriceSource, TypePrice
from skuref.core.money import tidy
from skuref.core.wording import some
from skuref.prices.price_file import PriceTable
from skuref.prices.reading import GivenPrices
from skuref.sources.reading import BUNDLED


class Rate(NamedTuple):
    """One price of a type, and the input that gave it."""

    hourly: Decimal
    table: PriceTable
    given: GivenPrices


Rates: TypeAlias = Mapping[tuple[str, str | None], Rate]
"""By capacity type and zone. The zone None stands for the whole region."""


class PriceBook:
    """A later input wins, and within one a newer price, or one that names the region."""

    def __init__(
        self, inputs: Sequence[GivenPrices], clouds: Mapping[str, str], region: str | None
    ) -> None:
        """`clouds` gives the cloud of each type, by its name in lower case."""
        self._inputs, self._clouds = inputs, clouds
        self._are_bundled = all(given.file.startswith(BUNDLED) for given in inputs)
        self.price = cache(self._price)
        self._rates: dict[str, dict[tuple[str, str | None], Rate]] = defaultdict(dict)
        self.warnings = [warning for given in inputs for warning in given.warnings]
        self.covered = self._regions_by_cloud(inputs)
        self.regions = {cloud: region or self._usual_region(cloud) for cloud in self.covered}
        for given in inputs:
            self._add(given)
        self._refuse_mixed_currencies()

    def rates(self, name: str) -> Rates:
        """All of one type's prices."""
        return self._rates.get(name.lower(), {})

    def _price(self, name: str) -> TypePrice | None:
        """A type's lowest price of each capacity type."""
        if not (rates := self.rates(name).items()):
            return None
        on_demand, spot = (
            min((rate for (own, _), rate in rates if own == kind), key=_HOURLY, default=None)
            for kind in (keys.ON_DEMAND, keys.SPOT)
        )
        used = [rate for rate in (on_demand, spot) if rate]
        return TypePrice(
            region=self.regions[self._clouds[name.lower()]],
            currency=used[0].table.currency,
            on_demand=on_demand.hourly if on_demand else None,
            spot=spot.hourly if spot else None,
            date=_oldest(used),
        )

    @cached_property
    def sources(self) -> tuple[PriceSource, ...]:
        """What each cloud's prices rest on. A cloud with none is left out."""
        found = []
        for cloud, types in Counter(self._clouds.values()).items():
            priced = [own for name, own in self._rates.items() if self._clouds[name] == cloud]
            if rates := [rate for own in priced for rate in own.values()]:
                origins = tuple(dict.fromkeys(rate.given.content.origin for rate in rates))
                basis = (self.regions[cloud], rates[0].table.currency, _oldest(rates))
                found.append(PriceSource(cloud, origins, *basis, len(priced), types - len(priced)))
        return tuple(found)

    def elsewhere(self, cloud: str) -> Iterator["PriceBook"]:
        """A cloud's prices in each other region that has them in the same currency."""
        types = {name: own for name, own in self._clouds.items() if own == cloud}
        currencies = {source.currency for source in self.sources}
        for region in sorted(filter(None, self.covered.get(cloud, ()))):
            if region != self.regions[cloud]:
                inputs = [_in_region(given, region) for given in self._inputs]
                with suppress(InputError):
                    book = PriceBook(inputs, types, region)
                    if {source.currency for source in book.sources} == currencies:
                        yield book

    def advice(self, cloud: str) -> str:
        """How to get prices, where there are none or only the bundled ones."""
        command = (
            f"`skuref fetch prices {cloud} --region REGION -o FILE`, and pass it with --prices"
        )
        source = next((source for source in self.sources if source.cloud == cloud), None)
        if source is None:
            return f"There are no {CLOUDS[cloud].title} prices. Run {command}."
        if self._are_bundled:
            return (
                f"The bundled prices are of {source.date}, and miss {source.unpriced:,} of "
                f"{source.priced + source.unpriced:,} types. For today's, run {command}."
            )
        return ""

    def _regions_by_cloud(self, inputs: Sequence[GivenPrices]) -> dict[str, set[str | None]]:
        covered: dict[str, set[str | None]] = defaultdict(set)
        for table in (table for given in inputs for table in given.content.tables):
            for cloud in set(map(self._clouds.get, map(str.lower, table.hourly))):
                if cloud:
                    covered[cloud].add(table.region)
        return dict(covered)

    def _usual_region(self, cloud: str) -> str:
        named = list(filter(None, self.covered[cloud]))
        return named[0] if len(named) == 1 else CLOUDS[cloud].default_region

    def _add(self, given: GivenPrices) -> None:
        wanted, used = {None, *self.regions.values()}, False
        tables = (table for table in given.content.tables if table.region in wanted)
        for table in sorted(tables, key=lambda table: (bool(table.region), table.date or "")):
            for name, hourly in table.hourly.items():
                cloud = self._clouds.get(name.lower())
                if cloud and hourly and table.region in (None, self.regions[cloud]):
                    self._set(name.lower(), Rate(tidy(hourly), table, given))
                    used = True
        if not used and not given.file.startswith(BUNDLED):
            regions = sorted(filter(None, {table.region for table in given.content.tables}))
            advice = f" It has {some(regions)}: choose with --set region=." if regions else ""
            self.warnings.append(f"{given.file}: none of its prices is for these types.{advice}")

    def _set(self, name: str, rate: Rate) -> None:
        own, kind, zone = self._rates[name], rate.table.capacity_type, rate.table.zone
        if zone is None:  # It replaces what earlier inputs say of single zones.
            for key in [key for key in own if key[0] == kind and own[key].given is not rate.given]:
                del own[key]
        own[kind, zone] = rate

    def _refuse_mixed_currencies(self) -> None:
        files = {
            r.table.currency: r.given.file for own in self._rates.values() for r in own.values()
        }
        if len(files) > 1:
            listed = " and ".join(
                f"{currency} ({file})" for currency, file in sorted(files.items())
            )
            raise InputError(f"The prices are in {listed}. Give prices in one currency.")


_HOURLY = attrgetter("hourly")


def _in_region(given: GivenPrices, region: str) -> GivenPrices:
    tables = tuple(table for table in given.content.tables if table.region in (None, region))
    return given._replace(content=replace(given.content, tables=tables))


def _oldest(rates: Iterable[Rate]) -> str | None:
    """None if any of them is undated."""
    return min(rate.table.date or "" for rate in rates) or None
