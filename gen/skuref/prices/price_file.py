"""A price file: hourly prices in tables, each with the terms on which it holds."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from skuref.core.instance_type import Origin
from skuref.core.price import Price, Terms
from skuref.documents.stored import open_stored

FORMAT = "skuref-prices"
SCHEMA = 1


class PriceTable(Terms, frozen=True, kw_only=True, omit_defaults=True):
    """The price of each type, on the same terms."""

    hourly: dict[str, Decimal]


class PriceFile(Struct, frozen=True, kw_only=True):
    """`failed_regions` marks a partial file."""

    format: Literal["skuref-prices"] = "skuref-prices"
    schema: Literal[1] = 1
    origin: Origin
    failed_regions: tuple[str, ...] = ()
    tables: tuple[PriceTable, ...]


def tables_of(prices: Iterable[Price]) -> tuple[PriceTable, ...]:
    """Raises ValueError if a type has two prices on the same terms."""
    by_terms: dict[Terms, dict[str, Decimal]] = defaultdict(dict)
    for name, hourly, terms in prices:
        if (first := by_terms[terms].setdefault(name, hourly)) != hourly:
            raise ValueError(f"{name} has two prices on the same terms, {first} and {hourly}")
    ordered = sorted(by_terms, key=lambda terms: [part or "" for part in asdict(terms).values()])
    return tuple(PriceTable(**asdict(terms), hourly=by_terms[terms]) for terms in ordered)


def is_price_file(body: Any) -> bool:
    """Whether parsed JSON is a price file."""
    return isinstance(body, dict) and body.get("format") == FORMAT


def decode(body: dict[str, Any], file: str) -> PriceFile:
    """A price file from its parsed JSON. Raises InputError."""
    return open_stored(body, PriceFile, SCHEMA, file)
