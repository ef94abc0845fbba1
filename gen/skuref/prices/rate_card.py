"""A CSV of prices, such as a team's negotiated rates."""

import re
from decimal import Decimal

from skuref.clouds.registry import CLOUDS
from skuref.core.errors import InputError
from skuref.core.price import CapacityType, Price, Terms, read_amount, read_date
from skuref.documents import Document
from skuref.documents.csv_table import CsvTable

COLUMNS = ("type", "hourly", "region", "zone", "capacity_type", "currency", "date")
_CAPACITY_TYPES: dict[str, CapacityType] = {"ondemand": "on-demand", "spot": "spot"}
# Three digits after a comma are left out: 1,250 could be thousands or decimals.
_DECIMAL_COMMA = re.compile(r"0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,})")


def read_rate_card(document: Document) -> list[Price]:
    """A row whose price is blank or zero has none. Raises InputError."""
    table = CsvTable(document, COLUMNS)
    if "hourly" not in table.header:
        raise InputError(
            "not prices. Give a price file, a cloud's own answer, or a CSV with the columns type "
            "and hourly.",
            document.name,
            table.line or None,
        )
    seen: dict[tuple[str, Terms], Decimal] = {}

    def checked(cells: dict[str, str]) -> Price | None:
        if price := _price(cells):
            first = seen.setdefault((price.type.lower(), price.terms), price.hourly)
            if first != price.hourly:
                raise ValueError(f"{price.type} already has the price {first} on the same terms")
        return price

    return list(filter(None, table.read(checked)))


def _price(cells: dict[str, str]) -> Price | None:
    if (text := cells.get("hourly")) is None:
        return None
    if "type" not in cells:
        raise ValueError("the row has no type")
    currency = cells.get("currency", "USD").upper()
    if not re.fullmatch(r"[A-Z]{3}", currency):
        raise ValueError(f"{currency[:20]!r} is not the code of a currency, such as USD")
    kind = re.sub(r"[^a-z]", "", cells.get("capacity_type", "on-demand").lower())
    if kind not in _CAPACITY_TYPES:
        raise ValueError(f"capacity_type is {cells['capacity_type'][:20]!r}, not on-demand or spot")
    text = text.removeprefix("$").strip() if currency == "USD" else text
    hourly = read_amount(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    region, zone = (cells.get(name, "").lower().replace(" ", "") for name in ("region", "zone"))
    of_zone = (cloud.region_of_zone(zone) for cloud in CLOUDS.values())
    terms = Terms(
        region=region or next(filter(None, of_zone), None),
        zone=zone or None,
        capacity_type=_CAPACITY_TYPES[kind],
        currency=currency,
        date=read_date(cells["date"]) if "date" in cells else None,
    )
    return Price(cells["type"], hourly, terms) if hourly else None
