"""Fetching many regions' prices into one file, and refusing an answer that has lost prices."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from skuref.base.core.errors import FetchError
from skuref.base.core.origin import Origin
from skuref.base.core.price import Price
from skuref.base.core.wording import some
from skuref.base.documents import write_atomically
from skuref.base.documents.stored import stored_text
from skuref.reference.clouds import price_file
from skuref.reference.clouds.price_file import PriceFile, tables_of
from skuref.reference.sources.fetching import Answers, Outcome, earlier_content, refuse_loss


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


def save(taken: PriceFile, path: Path, earlier: PriceFile | None, force: bool = False) -> list[str]:
    """Write the file, unless a region has lost too many of its `earlier` prices. Gives warnings.

    A region that failed keeps its earlier prices, with their date.
    """
    kept = []
    if earlier:
        kept = [table for table in earlier.tables if table.region in taken.failed_regions]
    kept_regions = sorted({table.region or "" for table in kept})
    missing = tuple(region for region in taken.failed_regions if region not in kept_regions)
    whole = replace(taken, tables=(*taken.tables, *kept), failed_regions=missing)
    if earlier and not force:
        subject, now = f"{path} was not changed: the response", whole.figures()
        for region, before in earlier.figures().items():
            what = f"prices in {region or 'any region'}"
            refuse_loss(subject, before, now.get(region, set()), what)
    write_atomically(path, stored_text(whole))
    return [f"The earlier prices of {some(kept_regions)} were kept."] if kept else []
