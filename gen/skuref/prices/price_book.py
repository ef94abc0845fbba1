"""Every price that was given, looked up by cloud, region, type and terms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.errors import InputError
from skuref.core.instance_type import PriceSource, TypePrice
from skuref.core.money import tidy
from skuref.core.wording import some
from skuref.prices.price_file import PriceTable
from skuref.prices.reading import GivenPrices


class Rate(NamedTuple):
    """One price of a type, and the input that gave it."""

    hourly: Decimal
    table: PriceTable
    given: GivenPrices


Rates: TypeAlias = Mapping[tuple[str, str | None], Rate]
"""By capacity type and zone. The zone None stands for the whole region."""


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
        self._types = types
        self._rates: dict[str, dict[tuple[str, str | None], Rate]] = defaultdict(dict)
        self.used_files: set[str] = set()
        self.price = cache(self._price)
        for given in inputs:
            self._add(given)

    def rates(self, name: str) -> Rates:
        """All of one type's prices."""
        return self._rates.get(name.lower(), {})

    @cached_property
    def currencies(self) -> dict[str, str]:
        """Each currency among the prices, with a file that has it."""
        return {rate.table.currency: rate.given.file for rate in self._every_rate()}

    @cached_property
    def source(self) -> PriceSource | None:
        """What the prices rest on, or None if there are none."""
        rates = self._every_rate()
        if not rates:
            return None
        return PriceSource(
            cloud=self.cloud,
            origins=tuple(dict.fromkeys(rate.given.content.origin for rate in rates)),
            region=self.region,
            currency=rates[0].table.currency,
            date=_oldest(rates),
            priced=len(self._rates),
            unpriced=len(self._types) - len(self._rates),
        )

    def _every_rate(self) -> list[Rate]:
        return [rate for rates in self._rates.values() for rate in rates.values()]

    def _price(self, name: str) -> TypePrice | None:
        """A type's lowest price of each capacity type."""
        if not self.rates(name):
            return None
        on_demand, spot = self.lowest(name, keys.ON_DEMAND), self.lowest(name, keys.SPOT)
        used = [rate for rate in (on_demand, spot) if rate]
        return TypePrice(
            region=self.region,
            currency=used[0].table.currency,
            on_demand=on_demand.hourly if on_demand else None,
            spot=spot.hourly if spot else None,
            date=_oldest(used),
        )

    def lowest(self, name: str, capacity_type: str) -> Rate | None:
        """A type's price of one capacity type, in the zone where that is lowest."""
        lowest = None
        for (kind, _), rate in self.rates(name).items():
            if kind == capacity_type and (lowest is None or rate.hourly < lowest.hourly):
                lowest = rate
        return lowest

    def _add(self, given: GivenPrices) -> None:
        tables = [table for table in given.content.tables if table.region in (None, self.region)]
        for table in sorted(tables, key=lambda table: (bool(table.region), table.date or "")):
            for name, hourly in table.hourly.items():
                if hourly and name.lower() in self._types:
                    self._set(name.lower(), Rate(tidy(hourly), table, given))
                    self.used_files.add(given.file)

    def _set(self, name: str, rate: Rate) -> None:
        rates, kind = self._rates[name], rate.table.capacity_type
        if rate.table.zone is None:  # It replaces what earlier inputs say of single zones.
            for key, earlier in list(rates.items()):
                if key[0] == kind and earlier.given is not rate.given:
                    del rates[key]
        rates[kind, rate.table.zone] = rate


class PriceBook:
    """The prices of every region. Those of one region are sorted out when it is first asked for."""

    def __init__(self, inputs: Sequence[GivenPrices], types: Mapping[str, Collection[str]]) -> None:
        """`types` has the names of each cloud's types, in lower case."""
        self.inputs = inputs
        self._types = types
        self.in_region = cache(self._in_region)

    def regions(self, cloud: str) -> list[str]:
        """The regions that the inputs name for a cloud's types."""
        return regions_with_prices(self.inputs, self._types.get(cloud, ()))

    def check(self, regions: Mapping[str, str]) -> list[str]:
        """Warnings on the prices of each cloud's region. Raises InputError if currencies differ."""
        chosen = [self.in_region(cloud, region) for cloud, region in regions.items()]
        files = {
            currency: file for prices in chosen for currency, file in prices.currencies.items()
        }
        if len(files) > 1:
            listed = " and ".join(
                f"{currency} ({file})" for currency, file in sorted(files.items())
            )
            raise InputError(f"The prices are in {listed}. Give prices in one currency.")
        warnings = [warning for given in self.inputs for warning in given.warnings]
        for given in self.inputs:
            if not given.is_bundled and not any(
                given.file in prices.used_files for prices in chosen
            ):
                named = sorted({table.region for table in given.content.tables if table.region})
                advice = f" It has {some(named)}: choose with --set region=." if named else ""
                warnings.append(f"{given.file}: none of its prices is for these types.{advice}")
        return warnings

    def advice(self, cloud: str, region: str) -> str:
        """How to get prices, where there are none or only the bundled ones."""
        command = (
            f"`skuref fetch prices {cloud} --region REGION -o FILE`, and pass it with --prices"
        )
        source = self.in_region(cloud, region).source
        if source is None:
            return f"There are no {CLOUDS[cloud].title} prices. Run {command}."
        if all(given.is_bundled for given in self.inputs):
            return (
                f"The bundled prices are of {source.date}, and miss {source.unpriced:,} of "
                f"{source.priced + source.unpriced:,} types. For today's, run {command}."
            )
        return ""

    def _in_region(self, cloud: str, region: str) -> RegionPrices:
        return RegionPrices(cloud, region, self._types.get(cloud, ()), self.inputs)


def regions_with_prices(inputs: Sequence[GivenPrices], types: Collection[str]) -> list[str]:
    """The regions that the inputs name for any of the types, whose names are in lower case."""
    regions = set()
    for given in inputs:
        for table in given.content.tables:
            if table.region and any(name.lower() in types for name in table.hourly):
                regions.add(table.region)
    return sorted(regions)


def _oldest(rates: Iterable[Rate]) -> str | None:
    """None if any of them is undated."""
    return min(rate.table.date or "" for rate in rates) or None
