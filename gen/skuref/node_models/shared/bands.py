"""A reservation that takes a smaller share of each further band of an amount."""

from collections.abc import Iterator
from typing import TypeAlias

Bands: TypeAlias = tuple[tuple[float, float], ...]
"""The upper end of each band, and its share."""


def shares_of(amount: float, bands: Bands) -> Iterator[float]:
    """What each band takes. Makers differ in whether they round each, or only the sum."""
    lower = 0.0
    for upper, share in bands:
        if lower <= amount:
            yield (min(upper, amount) - lower) * share
        lower = upper


def banded(amount: float, bands: Bands) -> float:
    """Their sum, added in order as Go does it. Python's own `sum` is more exact from 3.12."""
    total = 0.0
    for share in shares_of(amount, bands):
        total += share
    return total
