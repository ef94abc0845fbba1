"""A type's prices, and what they rest on. These structs are part of the exported JSON."""

from decimal import Decimal
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from skuref.base.core.origin import Basis, Origin
from skuref.base.core.price import TITLES, money, monthly_money, titles_with
from skuref.base.core.wording import count


class TypePrice(Struct, frozen=True):
    """A type's hourly prices in one region. `spot` is that of the cheapest zone.

    `date` is that of the older of `on_demand` and `spot`, and `basis` has each figure's own.
    """

    region: str
    currency: str
    on_demand: Decimal | None
    spot: Decimal | None
    date: str | None
    interruption: str | None = None
    fee: Decimal | None = None
    """What the node model charges on top. Null under one that has no fee."""
    one_year: Decimal | None = None
    three_years: Decimal | None = None
    windows_on_demand: Decimal | None = None
    windows_spot: Decimal | None = None
    windows_interruption: str | None = None
    basis: dict[str, Basis] = {}
    commitment: str | UnsetType = UNSET
    """The cloud's name for a commitment, where the type has the rate of one."""
    leaves_out: tuple[str, ...] | UnsetType = UNSET
    """What is attached to the machine and billed apart, if anything. Each price is then a floor."""

    def without_fee(self) -> "TypePrice":
        """The price under a node model that has no fee."""
        basis = {field: of_field for field, of_field in self.basis.items() if field != "fee"}
        return replace(self, fee=None, basis=basis)


class PricePart(Struct, frozen=True):
    """The figures of one kind that one origin gave. `field` is that in a type's `price`."""

    field: str
    basis: Basis
    types: int


class PriceSource(Struct, frozen=True):
    """The prices that one cloud's types were given. `date` is that of the oldest."""

    cloud: str
    origins: tuple[Origin, ...]
    region: str
    currency: str
    date: str | None
    priced: int
    unpriced: int
    parts: tuple[PricePart, ...] = ()
    commitment: str = "savings plan"

    def __str__(self) -> str:
        lead = f"Prices are {self.currency} an hour in {self.region}"
        missing = f" {self.unpriced:,} of {self.priced + self.unpriced:,} types have no price."
        if len({part.basis for part in self.parts}) > 1:
            titles = titles_with(self.commitment)
            parts = (
                f"{titles[part.field]} for {count(part.types, 'type')} ({part.basis})"
                for part in self.parts
            )
            sentence = f"{lead}: {'; '.join(parts)}."
        else:
            names = " and ".join(origin.name for origin in self.origins)
            sentence = f"{lead}, from {names} ({self.date or 'undated'})."
        return sentence + (missing if self.unpriced else "")


def price_basis(price: TypePrice) -> str:
    """The region and the date of a price, and whether it is a floor."""
    basis = f"prices of {price.region}, {price.date or 'undated'}"
    if price.leaves_out:
        return f"{basis}; the price leaves out the attached {' and '.join(price.leaves_out)}"
    return basis


class PriceText(NamedTuple):
    """An hourly price and its month, or a share of interruptions, which has no month."""

    value: str
    monthly: str = ""

    def __str__(self) -> str:
        return f"{self.value} an hour, {self.monthly} a month" if self.monthly else self.value


def price_figures(price: TypePrice) -> list[tuple[str, PriceText, Basis]]:
    """The title, the text and the basis of each figure that is known."""
    lead = "at least " if price.leaves_out else ""

    def text(value: Decimal | str) -> PriceText:
        if isinstance(value, str):
            return PriceText(value)
        return PriceText(lead + money(value, price.currency), monthly_money(value, price.currency))

    titles = titles_with(price.commitment) if price.commitment else TITLES
    return [
        (title, text(getattr(price, field)), price.basis[field])
        for field, title in titles.items()
        if field in price.basis
    ]
