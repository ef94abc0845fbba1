"""Fetching many regions' prices into one file, and refusing an answer that has lost prices."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from skuref.core.errors import FetchError
from skuref.core.instance_type import Origin
from skuref.core.price import Price
from skuref.documents import write_atomically
from skuref.documents.stored import stored_text
from skuref.prices import price_file
from skuref.prices.price_file import PriceFile, tables_of
from skuref.sources.fetching import Answers, Outcome, earlier_content, refuse_loss


def combine(
    name: str, outcomes: Iterable[Outcome[list[Price]]], allow_partial: bool
) -> tuple[PriceFile, list[str]]:
    """One price file, and warnings."""
    answers = Answers(outcomes, allow_partial)
    try:
        tables = tables_of(price for _, prices in answers for price in prices)
    except ValueError as error:
        raise FetchError(f"Nothing was written: {error}.") from None
    taken = PriceFile(origin=Origin("api", name), failed_regions=answers.failed, tables=tables)
    return taken, answers.warnings


def earlier_prices(path: Path) -> PriceFile | None:
    """The prices in the file that a fetch is about to replace."""
    return earlier_content(path, price_file.FORMAT, price_file.decode)


def save(taken: PriceFile, path: Path, earlier: PriceFile | None) -> None:
    """Write the file, unless a region has lost too many of its `earlier` prices."""
    now = _priced(taken)
    for region, before in _priced(earlier).items() if earlier else ():
        refuse_loss(path, before, now.get(region, set()), f"prices in {region or 'any region'}")
    write_atomically(path, stored_text(taken))


def _priced(content: PriceFile) -> dict[str | None, set[str]]:
    by_region: dict[str | None, set[str]] = defaultdict(set)
    for table in content.tables:
        by_region[table.region].update(f"{name} {table.capacity_type}" for name in table.hourly)
    return by_region
