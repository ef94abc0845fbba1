"""A CSV of prices, such as a team's negotiated rates."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cache

from skuref.base.core.errors import InputError
from skuref.base.core.price import CapacityType, Terms, read_amount, read_date
from skuref.base.core.wording import near
from skuref.base.documents import Document
from skuref.base.documents.csv_table import CsvTable, content
from skuref.reference.clouds.price_file import PriceTable, tables_in_order
from skuref.reference.clouds.registry import CLOUDS

COLUMNS = ("type", "hourly", "region", "zone", "capacity_type", "currency", "date")
_CAPACITY_TYPES: dict[str, CapacityType] = {"ondemand": "on-demand", "spot": "spot"}
# Three digits after a comma are left out: 1,250 could be thousands or decimals.
_DECIMAL_COMMA = re.compile(r"0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,})")

_SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "$": "USD"}
_NEAR_MISSES = {
    "region": r"region|location",
    "zone": r"zone|^az$",
    "capacity_type": r"capacity|market|lifecycle|purchase|priority",
    "currency": r"currenc",
    "date": r"^date|(?<!up)date$|effective|validfrom",
}
"""A column that is headed like this must not be dropped as a team's own."""


def read_rate_card(document: Document) -> tuple[PriceTable, ...]:
    """A CSV's prices. A row whose price is blank or zero has none. Raises InputError."""
    table = CsvTable(document, COLUMNS)
    usual_currency = _currency_in_header(table, document.name)
    if "hourly" not in table.header:
        raise InputError(
            "not prices. Give a price file, a cloud's price list, or a CSV with the columns type "
            "and hourly.",
            document.name,
            table.line or None,
        )
    _refuse_near_misses(table, document.name)
    by_terms: dict[Terms, dict[str, Decimal]] = defaultdict(dict)
    spellings: dict[str, str] = {}

    # A large card has few distinct terms and names.
    @cache
    def table_for(cells: tuple[str, ...]) -> tuple[dict[str, Decimal], str]:
        region, zone, capacity_type, currency, date = map(content, cells)
        terms = _terms(region, zone, capacity_type, currency or usual_currency, date)
        if usual_currency not in (None, terms.currency):
            raise ValueError(
                f"the row is in {terms.currency}, and the header says {usual_currency}"
            )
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


def _currency_in_header(table: CsvTable, file: str) -> str | None:
    """The currency in a heading such as `hourly (€)`, which then counts as `hourly`."""
    for position, written in enumerate(table.written):
        mark = re.fullmatch(r"""(?i)[\s"']*hourly[\s_(\[]*([^\s)\]"'_]+)[\s)\]"']*""", written)
        if mark is None or table.header[position] not in ("hourly", f"hourly{mark[1].lower()}"):
            continue
        if mark[1] not in _SYMBOLS and not re.fullmatch("[A-Z]{3}|usd|eur|gbp", mark[1]):
            if table.header[position] != "hourly":
                continue
            raise InputError(
                f"{mark[1]!r} in the header is not the code of one currency", file, table.line
            )
        table.header[position] = "hourly"
        return _SYMBOLS.get(mark[1], mark[1].upper())
    return None


def _refuse_near_misses(table: CsvTable, file: str) -> None:
    others = [(h, w) for h, w in zip(table.header, table.written, strict=False) if h not in COLUMNS]
    for column in (column for column in _NEAR_MISSES if column not in table.header):
        for heading, written in others:
            if re.search(_NEAR_MISSES[column], heading) or near(heading, [column], cutoff=0.8):
                problem = f"the column {written.strip()!r} would be ignored."
                raise InputError(f"{problem} If you meant {column}, rename it.", file, table.line)


def _amount(text: str, currency: str) -> Decimal:
    for symbol in (symbol for symbol, of in _SYMBOLS.items() if of == currency):
        text = text.removeprefix(symbol).removesuffix(symbol).strip()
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
