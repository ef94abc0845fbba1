"""Every price that was given, looked up by cloud, region, type and terms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from itertools import chain
from typing import TypeAlias

from skuref.base.core.errors import InputError
from skuref.base.core.origin import Basis
from skuref.base.core.wording import hint, joined, some
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.prices.reading import GivenPrices
from skuref.reference.prices.region_prices import RegionPrices, UsedPrices
from skuref.reference.prices.updated import UpdatedPrices
from skuref.reference.sources.data_folder import UPDATED

STALE_DAYS = 30

PriceInput: TypeAlias = GivenPrices | UpdatedPrices


class PriceBook:
    """The prices of every region. Those of one region are sorted out when it is first asked for."""

    def __init__(self, inputs: Sequence[PriceInput], types: Mapping[str, Collection[str]]) -> None:
        """`types` has the names of each cloud's types, in lower case."""
        self._inputs = inputs
        self._types = types
        self.in_region = cache(self._in_region)

    def regions(self, cloud: str) -> list[str]:
        """The regions that the inputs name for a cloud's types."""
        types = self._types.get(cloud, ())
        return sorted({region for given in self._inputs for region in given.regions(cloud, types)})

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
        given_files = [given for given in self._inputs if isinstance(given, GivenPrices)]
        warnings = [warning for given in given_files for warning in given.warnings]
        used = {given.file for prices in chosen for given in prices.used}
        for given in given_files:
            if not given.is_bundled and given.file not in used:
                named = sorted({table.region for table in given.content.tables if table.region})
                advice = ""
                if named:
                    advice = f" It has prices for {some(named)}: pass --set region={named[0]}."
                warnings.append(f"{given.file}: none of its prices is used.{advice}")
            if given.is_rate_card and (unknown := self._unknown_types(given)):
                advice = hint(unknown[0].lower(), chain.from_iterable(self._types.values()))
                warnings.append(f"{given.file}: no source has the type {some(unknown)}. {advice}")
        return warnings

    def _unknown_types(self, given: GivenPrices) -> list[str]:
        known = set(chain.from_iterable(self._types.values()))
        names = dict.fromkeys(name for table in given.content.tables for name in table.hourly)
        return [name for name in names if name.lower() not in known]

    def citation(self, used: Iterable[UsedPrices], with_advice: bool = True) -> str:
        """One line on where the prices of an answer came from, and how to get any that it needs."""
        bases: dict[RegionPrices, list[Basis]] = defaultdict(list)
        for figures in dict.fromkeys(used):
            bases[figures.prices] += figures.bases
        cited, remedies = [], []
        for prices, of_region in bases.items():
            if of_region:
                cited.append(f"{prices.region}, from {_origins(of_region)}")
            if with_advice and _update_would_help(prices, of_region):
                remedies.append(self.remedy(prices.cloud, prices.region))
        sentences = []
        if cited:
            sentences.append(f"Prices are for {'; and for '.join(cited)}.")
        if remedies:
            sentences.append(f"For current prices, run {joined(remedies)}.")
        return " ".join(sentences)

    def staleness(self, cloud: str, region: str, today: date) -> str:
        """A sentence if the region's prices were last updated long ago."""
        updated = (g for g in self.in_region(cloud, region).used if g.file.startswith(UPDATED))
        last = max((given.content.fetched or "" for given in updated), default="")
        if not last or last >= (today - timedelta(days=STALE_DAYS)).isoformat():
            return ""
        return (
            f"The prices in {region} were last updated on {last}. Run {self.remedy(cloud, region)}."
        )

    def remedy(self, cloud: str, region: str, *options: str) -> str:
        """The command that gets a region's prices, and how to make use of them."""
        if region != CLOUDS[cloud].default_region:
            options = ("--region", region, *options)
        command = f"`{' '.join(('skuref update', *options))}`"
        if any(isinstance(given, UpdatedPrices) and given.cloud == cloud for given in self._inputs):
            return command
        return f"{command} and pass --prices {UPDATED}{cloud}"

    def _in_region(self, cloud: str, region: str) -> RegionPrices:
        inputs = [part for given in self._inputs for part in given.in_region(cloud, region)]
        return RegionPrices(cloud, region, self._types.get(cloud, ()), inputs)


def _update_would_help(prices: RegionPrices, cited: Sequence[Basis]) -> bool:
    """Whether the region was never updated, and the prices that were needed are old or missing."""
    if any(given.file.startswith(UPDATED) for given in prices.used):
        return False
    bundled = {given.content.origin.name for given in prices.used if given.is_bundled}
    return not cited or any(basis.origin in bundled for basis in cited)


def _origins(bases: Iterable[Basis]) -> str:
    """Each origin once, with the date of the oldest figure that it gave."""
    dates: dict[str, list[str]] = defaultdict(list)
    for basis in bases:
        dates[basis.origin].append(basis.date or "")
    return joined(f"{origin} ({min(days) or 'undated'})" for origin, days in dates.items())
