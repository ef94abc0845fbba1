"""Telling what a file of prices is, and reading it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.origin import Origin
from skuref.base.core.price import Price, read_amount
from skuref.base.core.quantity import MIB
from skuref.base.core.wording import hint, some
from skuref.base.documents import Document
from skuref.base.documents.files import bounded_lines, check_size, name_of_path, read, streamed
from skuref.reference.clouds import price_file
from skuref.reference.clouds.price_file import PriceFile, PriceTable, tables_of
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.prices.rate_card import read_rate_card
from skuref.reference.sources.reading import BUNDLED, source_name

LIMIT_MIB = 256
STREAMED_LIMIT_MIB = 32 * 1024
NO_PRICES = "none"
BUNDLED_FILE = "prices.json.gz"
_HEAD = 16 * 1024


class GivenPrices(NamedTuple):
    """The prices in one input."""

    file: str
    content: PriceFile
    warnings: tuple[str, ...] = ()
    is_rate_card: bool = False

    @property
    def is_bundled(self) -> bool:
        """Whether the prices came with skuref."""
        return self.file.startswith(BUNDLED)

    def regions(self, cloud: str, types: Collection[str]) -> set[str]:
        """The regions that it names for any of the types, whose names are in lower case."""
        return {
            table.region
            for table in self.content.tables
            if table.region and any(name.lower() in types for name in table.hourly)
        }

    def in_region(self, cloud: str, region: str) -> list["GivenPrices"]:
        """A list of just this input, since one file may hold any region's prices."""
        return [self]


def bundled_prices() -> list[str]:
    """The name of each cloud's bundled prices, if it has any."""
    return [BUNDLED + name for name, c in CLOUDS.items() if (c.folder / BUNDLED_FILE).exists()]


def read_prices(path: str) -> GivenPrices:
    """Read any kind of prices. Raises InputError."""
    if path.startswith(BUNDLED):
        return _bundled(path)
    name = name_of_path(path)
    with streamed(path) as stream:
        head = stream.read(_HEAD) + stream.readline(_HEAD)
        for cloud in CLOUDS.values():
            lines = chain(head.splitlines(True), _within(bounded_lines(stream), name))
            with _as_input_error(name):
                prices = cloud.prices_in_lines(head, lines)
            if prices is not None:
                return _given(name, f"a saved {cloud.title} price list", prices)
        document = Document(name, head + stream.read(LIMIT_MIB * MIB))
    check_size(len(document.text), name, LIMIT_MIB)
    if document.is_json:
        return from_json(document.json(), name)
    return _rate_card(document)


def _rate_card(document: Document) -> GivenPrices:
    """The rates in a CSV that are in force. A rate holds from its date on."""
    name, tables, today = document.name, read_rate_card(document), date.today().isoformat()
    later = sorted(table.date for table in tables if table.date and table.date > today)
    in_force = tuple(table for table in tables if table.date not in later)
    if later and not in_force:
        raise InputError(f"none of its rates is in force before {later[0]}", name)
    warnings = [f"{name}: its rates of {day} are not yet in force." for day in later[:1]]
    given = _given_tables(name, source_name(name), in_force)
    return given._replace(warnings=tuple(warnings), is_rate_card=True)


def from_json(body: Any, file: str) -> GivenPrices:
    """Read a price file or a cloud's own answer."""
    if price_file.is_price_file(body):
        return _stored(price_file.decode(body, file), file)
    for cloud in CLOUDS.values():
        with _as_input_error(file):
            prices = cloud.prices_in_json(body)
        if prices is not None:
            given = _given(file, f"a saved answer of {cloud.title}'s price API", prices)
            if cloud.has_next_page(body):
                warning = f"{file}: This is one page of a longer response, so prices are missing."
                return given._replace(warnings=(warning,))
            return given
    raise InputError(
        "not prices. Pass a file from `skuref fetch prices`, a cloud's price list or a CSV.", file
    )


@cache
def _bundled(path: str) -> GivenPrices:
    if (name := path.lower()) not in bundled_prices():
        raise InputError(f"there are no such bundled prices. {hint(path, bundled_prices())}", path)
    document = read(str(CLOUDS[name.removeprefix(BUNDLED)].folder / BUNDLED_FILE), LIMIT_MIB)
    return GivenPrices(name, price_file.decode(document.json(), name))


def _stored(content: PriceFile, file: str) -> GivenPrices:
    """A file that may have been edited, so each amount is checked and tidied."""

    def checked(table: PriceTable) -> PriceTable:
        return replace(table, hourly={name: read_amount(n) for name, n in table.hourly.items()})

    with _as_input_error(file):
        tables = tuple(map(checked, content.tables))
    if not any(any(table.hourly.values()) for table in tables) and not content.interruptions:
        raise InputError("holds no prices", file)
    given = GivenPrices(file, replace(content, tables=tables))
    if failed := content.failed_regions:
        warning = f"{file}: partial prices; {some(failed)} could not be fetched."
        return given._replace(warnings=(warning,))
    return given


def _given(file: str, origin: str, prices: Iterable[Price]) -> GivenPrices:
    with _as_input_error(file):
        tables = tables_of(prices)
    return _given_tables(file, origin, tables)


def _given_tables(file: str, origin: str, tables: tuple[PriceTable, ...]) -> GivenPrices:
    if not tables:
        raise InputError("holds no hourly price for a Linux machine", file)
    return GivenPrices(file, PriceFile(origin=Origin("derived", origin), tables=tables))


def _within(lines: Iterable[str], name: str) -> Iterator[str]:
    size = 0
    for line in lines:
        check_size(size := size + len(line), name, STREAMED_LIMIT_MIB)
        yield line


@contextmanager
def _as_input_error(file: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"an entry lacks {error}", file) from None
    except (TypeError, AttributeError, RecursionError):
        raise InputError("an entry is not in the cloud's format", file) from None
    except ValueError as error:
        raise InputError(str(error), file) from None
