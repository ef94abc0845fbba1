"""A CSV of prices, such as a team's negotiated rates."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cache

from skuref.clouds.price_file import PriceTable, tables_in_order
from skuref.clouds.registry import CLOUDS
from skuref.core.errors import InputError
from skuref.core.price import CapacityType, Terms, read_amount, read_date
from skuref.documents import Document
from skuref.documents.csv_table import CsvTable

COLUMNS = ("type", "hourly", "region", "zone", "capacity_type", "currency", "date")
_CAPACITY_TYPES: dict[str, CapacityType] = {"ondemand": "on-demand", "spot": "spot"}
# Three digits after a comma are left out: 1,250 could be thousands or decimals.
_DECIMAL_COMMA = re.compile(r"0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,})")


def read_rate_card(document: Document) -> tuple[PriceTable, ...]:
    """A row whose price is blank or zero has none. Raises InputError."""
    table = CsvTable(document, COLUMNS)
    if "hourly" not in table.header:
        raise InputError(
            "not prices. Give a price file, a cloud's own answer, or a CSV with the columns type "
            "and hourly.",
            document.name,
            table.line or None,
        )
    by_terms: dict[Terms, dict[str, Decimal]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    terms_of = cache(_terms)  # A large card has few distinct terms.

    def add(cells: dict[str, str]) -> None:
        if (text := cells.get("hourly")) is None:
            return
        if "type" not in cells:
            raise ValueError("the row has no type")
        terms = terms_of(*map(cells.get, COLUMNS[2:]))
        if hourly := _amount(text, terms.currency):
            name = spellings.setdefault(cells["type"].lower(), cells["type"])
            first = by_terms[terms].setdefault(name, hourly)
            if first != hourly:
                raise ValueError(f"{name} already has the price {first} on the same terms")

    table.read(add)
    return tables_in_order(by_terms)


def _amount(text: str, currency: str) -> Decimal:
    if currency == "USD":
        text = text.removeprefix("$").strip()
    return read_amount(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)


def _terms(
    region: str | None,
    zone: str | None,
    capacity_type: str | None,
    currency: str | None,
    date: str | None,
) -> Terms:
    currency = (currency or "USD").upper()
    if not re.fullmatch(r"[A-Z]{3}", currency):
        raise ValueError(f"{currency[:20]!r} is not the code of a currency, such as USD")
    capacity_type = capacity_type or "on-demand"
    kind = re.sub(r"[^a-z]", "", capacity_type.lower())
    if kind not in _CAPACITY_TYPES:
        raise ValueError(f"capacity_type is {capacity_type[:20]!r}, not on-demand or spot")
    region, zone = ((text or "").lower().replace(" ", "") for text in (region, zone))
    of_zone = (cloud.region_of_zone(zone) for cloud in CLOUDS.values())
    return Terms(
        region=region or next(filter(None, of_zone), None),
        zone=zone or None,
        capacity_type=_CAPACITY_TYPES[kind],
        currency=currency,
        date=read_date(date) if date else None,
    )
