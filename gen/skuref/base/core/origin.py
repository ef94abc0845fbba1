"""Where data came from, and when. These structs are part of the exported JSON."""

from typing import Literal

from msgspec import Struct


class Basis(Struct, frozen=True):
    """Who gave one figure, and when."""

    origin: str
    date: str | None

    def __str__(self) -> str:
        return f"{self.origin}, {self.date or 'undated'}"


class Origin(Struct, frozen=True, omit_defaults=True):
    """Who reported the data. `api` data is the cloud's own answer, live or recorded."""

    kind: Literal["api", "derived"]
    name: str
    url: str | None = None
    licence: str | None = None
    note: str | None = None


class Source(Struct, frozen=True):
    """One input to a catalog. A date or region list that the input does not state is null."""

    name: str
    cloud: str
    origin: Origin
    date: str | None = None
    regions: tuple[str, ...] | None = None
    failed_regions: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    types: int = 0

    @property
    def credit(self) -> str:
        """Who made the data, when, and under what licence."""
        licence = f", licence {self.origin.licence}" if self.origin.licence else ""
        return f"{self.origin.name}, {self.date or 'undated'}{licence}"
