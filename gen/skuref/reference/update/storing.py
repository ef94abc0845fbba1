"""Putting what a feed gave into the data folder, unless that would lose what is there."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from skuref.base.core.errors import FetchError, InputError
from skuref.base.core.instance_type import View
from skuref.base.core.wording import count
from skuref.base.documents import write_atomically
from skuref.base.documents.files import read
from skuref.base.documents.stored import NewerFormatError
from skuref.base.documents.writing import locked
from skuref.reference.clouds import price_file, snapshot
from skuref.reference.clouds.feed import Feeds, NothingToFetchError
from skuref.reference.clouds.price_file import PriceFile
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.clouds.snapshot import Snapshot
from skuref.reference.node_models.registry import default_model
from skuref.reference.sources import stored_page
from skuref.reference.sources.data_folder import DataFolder
from skuref.reference.sources.fetching import (
    TOLERATED_LOSS,
    refuse_loss,
    refuse_lost_types,
    usable_contents,
)
from skuref.reference.sources.reading import BUNDLED, LIMIT_MIB, open_source
from skuref.reference.sources.stored_page import ListedType, StoredPage
from skuref.reference.update import plausibility

T = TypeVar("T")


def store_prices(cloud: str, fetched: PriceFile, path: Path, today: str, force: bool) -> str:
    """Store prices, and give their count. Raises FetchError or NothingToFetchError."""
    if currency := plausibility.foreign_currency(fetched):
        raise FetchError(f"The prices are in {currency}, and not in {plausibility.CURRENCY}.")
    now = set().union(*fetched.figures().values())
    if not force:
        earlier = _earlier(path, price_file.decode)
        _check_date(fetched.date, earlier.date if earlier else None, today)
        if earlier:
            refuse_loss("The reply", set().union(*earlier.figures().values()), now, "figures")
        plausibility.refuse_wild_prices(cloud, fetched, earlier)
    write_atomically(path, msgspec.json.encode(fetched))
    return count(len(now), "figure")


def store_types(fetched: Snapshot, path: Path, today: str, force: bool) -> str:
    """Store types, and give their count. A first snapshot is compared with the bundled one."""
    now, problems = usable_contents(fetched)
    if len(problems) > TOLERATED_LOSS * len(fetched.types):
        raise FetchError(f"{count(len(problems), 'record')} cannot be read. {problems[0]}")
    earlier = _earlier(path, snapshot.decode)
    if not force:
        _check_date(fetched.date, earlier.date if earlier else None, today)
    if not force and (known := earlier or _bundled_if_comparable(fetched)):
        before, _ = usable_contents(known)
        refuse_lost_types("The reply", before, now, (earlier or fetched).regions or ())
    readable = tuple(entry for entry in fetched.types if entry.name in now.types)
    write_atomically(path, msgspec.json.encode(replace(fetched, types=readable)))
    return count(len(readable), "type") + (f", and {len(problems)} unreadable" if problems else "")


def store_page(cloud: str, views: Mapping[str, View], path: Path, force: bool) -> None:
    """Store Karpenter's page for one release. Raises FetchError."""
    if not force and (earlier := _earlier(path, stored_page.decode)):
        refuse_loss("The page", set(earlier.types), set(views), "types")
    _check_figures(cloud, views)
    types = {name: ListedType(view.labels, view.allocatable) for name, view in views.items()}
    write_atomically(path, msgspec.json.encode(StoredPage(types=types), enc_hook=str))


def _check_figures(cloud: str, views: Mapping[str, View]) -> None:
    """Try each type's figures on some facts now, so that no later command fails on them."""
    with_published = default_model(cloud).release.with_published
    assert with_published is not None
    head, entries = snapshot.decode_trusted(open_source(BUNDLED + cloud).text)
    facts = CLOUDS[cloud].facts(entries[0].parsed(), head)
    for name, view in views.items():
        try:
            with_published(facts, view)
        except ValueError as error:
            raise FetchError(f"{name} cannot be read: {error}.") from None


def clear_unusable(folder: DataFolder, cloud: str, today: str) -> list[Path]:
    """Delete the cloud's files that no command can use, and give those to fetch again.

    A file that is only dated in the future stays until a reply replaces it.
    """
    unusable = []
    suspect = []
    for path in chain.from_iterable(folder.price_files(cloud).values()):
        with suppress(FetchError):  # A later release's file is left alone.
            prices = _earlier(path, price_file.decode)
            if prices is None or plausibility.foreign_currency(prices):
                unusable.append(path)
            elif plausibility.is_in_future(prices.date, today):
                suspect.append(path)
    for path in folder.page_files(cloud).values():
        with suppress(FetchError):
            if _earlier(path, stored_page.decode) is None:
                unusable.append(path)
    with suppress(FetchError):
        path = folder.types_file(cloud)
        if path.exists() and _earlier(path, snapshot.decode) is None:
            unusable.append(path)
    for path in unusable:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot be replaced: {error.strerror}.", str(path)) from None
    return [*unusable, *suspect]


def combine_types(folder: DataFolder, cloud: str, feeds: Feeds) -> None:
    """Write the cloud's one snapshot from all that its feeds of types have given so far."""
    if not folder.types_parts(cloud):
        return
    with locked(folder.root):  # so that of two updates, the later one sees both's parts
        parts = (_earlier(path, snapshot.decode) for path in folder.types_parts(cloud))
        readable = (part for part in parts if part)
        if first := next(readable, None):
            combined = feeds.combine(_bundled(cloud), chain([first], readable))
            write_atomically(folder.types_file(cloud), msgspec.json.encode(combined))


def _earlier(path: Path, decode: Callable[[Any, str], T]) -> T | None:
    """The file's content, or None if it is missing or damaged."""
    try:
        body = read(str(path), LIMIT_MIB).json()
        return decode(body, str(path)) if isinstance(body, dict) else None
    except NewerFormatError as error:
        raise FetchError(str(error)) from None
    except InputError:
        return None


def _bundled(cloud: str) -> Snapshot:
    return snapshot.decode(open_source(BUNDLED + cloud).json(), cloud)


def _bundled_if_comparable(fetched: Snapshot) -> Snapshot | None:
    """The bundled snapshot, if it has regions and so can say what one region should have."""
    head, _ = snapshot.decode_trusted(open_source(BUNDLED + fetched.cloud).text)
    return _bundled(fetched.cloud) if head.regions else None


def _check_date(fetched: str | None, earlier: str | None, today: str) -> None:
    if plausibility.is_in_future(fetched, today):
        raise FetchError(
            f"The feed is dated {fetched}, and today is {today}. If this machine's clock is wrong, "
            "set it or pass --force."
        )
    if fetched and earlier and fetched < earlier <= today:
        raise NothingToFetchError(
            f"The feed ({fetched}) is older than the stored data ({earlier})."
        )
