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
from skuref.documents.csv_table import CsvTable, content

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

    # A large card has few distinct terms and names.
    @cache
    def table_for(cells: tuple[str, ...]) -> tuple[dict[str, Decimal], str]:
        terms = _terms(*map(content, cells))
        return by_terms[terms], terms.currency

    @cache
    def name_in(cell: str) -> str:
        if (name := content(cell)) is None:
            raise ValueError("the row has no type")
        return spellings.setdefault(name.lower(), name)

    type_and_price, terms_of = table.cells_of(*COLUMNS[:2]), table.cells_of(*COLUMNS[2:])
    with table.rows() as rows:
        for row in rows:
            type_cell, price_cell = type_and_price(row)
            if (text := content(price_cell)) is None:
                continue
            name, (prices, currency) = name_in(type_cell), table_for(terms_of(row))
            hourly = _amount(text, currency)
            if hourly and (first := prices.setdefault(name, hourly)) != hourly:
                raise ValueError(f"{name} already has the price {first} on the same terms")
    return tables_in_order({terms: prices for terms, prices in by_terms.items() if prices})


def _amount(text: str, currency: str) -> Decimal:
    if currency == "USD":
        text = text.removeprefix("$").strip()
    if "," in text and _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return read_amount(text)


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
