"""Costs as sentences and tables."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import asdict

from skuref.base.core.price import money, monthly_money
from skuref.base.core.wording import count
from skuref.base.report.blocks import Table
from skuref.cluster.cost.charges import Bound, Caveat, Charged, bound_of, hourly_of
from skuref.cluster.cost.shares import Uses

USES = {
    "requests": "Pod requests",
    "daemon_sets": "DaemonSets",
    "reservations": "System overhead",
    "idle": "Unused",
}
LEADS: dict[Bound | None, str] = {
    None: "",
    "lower": "at least ",
    "upper": "at most ",
    "none": "an unknown cost, perhaps near ",
}


def cost_clause(
    nodes: Sequence[Charged],
    caveats: Sequence[Caveat],
    currency: str | None,
    terms: str = "",
    monthly: bool = True,
) -> str:
    """What follows a count of nodes: their cost, and how sure that is."""
    unpriced = sum(node.charge.hourly is None for node in nodes)
    if unpriced == len(nodes) or currency is None:
        return ", at an unknown cost, since their prices are missing" if nodes else ""
    hourly = hourly_of(nodes)
    month = f", {monthly_money(hourly, currency)} a month" if monthly else ""
    text = f": {LEADS[bound_of(caveats)]}{money(hourly, currency)} an hour{month}{terms}"
    return f"{text}, and {count(unpriced, 'node')} with no price" if unpriced else text


def cost_cells(hourly: Decimal | None, currency: str | None) -> tuple[str, str]:
    """The cells for an hour and for a month."""
    if hourly is None or currency is None:
        return "unknown", ""
    return money(hourly, currency), monthly_money(hourly, currency)


def monthly_share(amount: Decimal, whole: Decimal, currency: str) -> tuple[str, str]:
    """The cells for a part of an hourly cost."""
    return monthly_money(amount, currency), f"{amount / whole:.0%}"


def uses_table(uses: Uses, whole: Decimal, currency: str) -> Table:
    """A row for each use."""
    rows = [
        (USES[use], *monthly_share(amount, whole, currency)) for use, amount in asdict(uses).items()
    ]
    return Table("Where the money goes", ("Use", "A month", "Share"), rows, (1, 2))
