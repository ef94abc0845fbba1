"""Prices as every source gives them: hourly, for Linux, before discounts."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import Meta, Struct

from skuref.core.money import tidy

CapacityType: TypeAlias = Literal["on-demand", "spot"]
_HIGHEST = 10**9
_MOST_PLACES = 20


class Terms(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where, how and when prices hold. With no region or zone, they hold in any."""

    region: str | None = None
    zone: str | None = None
    capacity_type: CapacityType
    currency: Annotated[str, Meta(pattern="^[A-Z]{3}$")]
    date: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\d$")] | None = None


class Price(NamedTuple):
    """One type's price."""

    type: str
    hourly: Decimal
    terms: Terms


def read_amount(text: object) -> Decimal:
    """An amount of money, 0 or more. Raises ValueError."""
    with suppress(InvalidOperation):
        amount = Decimal(str(text))
        if 0 <= amount < _HIGHEST and -_MOST_PLACES <= int(amount.as_tuple().exponent) < 10:
            return tidy(amount)
    raise ValueError(f"{str(text)[:40]!r} is not a price such as 0.096")


def read_date(text: object) -> str:
    """The day of an ISO date or timestamp. Raises ValueError."""
    try:
        return datetime.fromisoformat(str(text)).date().isoformat()
    except ValueError:
        raise ValueError(f"{str(text)[:40]!r} is not a date such as 2026-01-31") from None
