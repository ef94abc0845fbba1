"""Amounts of money, which are exact decimals."""

from decimal import Decimal

HOURS_A_MONTH = 730
SHARE_PLACES = Decimal("0.000001")
"""What a part of a price is rounded to."""


def tidy(amount: Decimal) -> Decimal:
    """The amount without trailing zeros, and with no exponent above zero."""
    return Decimal(f"{amount.normalize():f}")


def rounded(amount: Decimal, places: int) -> str:
    """The amount for people, with thousands marked."""
    return f"{amount:,.{places}f}"
