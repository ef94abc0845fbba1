"""Fetching many regions into one snapshot, and refusing an answer that has lost types."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from skuref.clouds import snapshot
from skuref.clouds.cloud import Fetcher, RegionAnswer
from skuref.clouds.registry import CLOUDS
from skuref.clouds.snapshot import Merger, Snapshot
from skuref.core.errors import FetchError, InputError
from skuref.core.instance_type import Origin
from skuref.core.wording import count, some
from skuref.documents import write_atomically
from skuref.sources.reading import CloudSource, read_source

T = TypeVar("T")

TOLERATED_LOSS = 0.1


class Outcome(NamedTuple):
    """One region's answer, or its failure."""

    region: str
    answer: RegionAnswer | FetchError


def within(seconds: float, task: Callable[[], T]) -> T:
    """Give up on a task after so long, whatever the SDK is waiting for.

    ThreadPool's threads are daemons, unlike an executor's, so one that is stuck cannot keep the
    process alive.
    """
    with ThreadPool(1) as pool:
        try:
            return pool.apply_async(task).get(seconds)
        except multiprocessing.TimeoutError:
            raise FetchError(f"No full answer within {seconds:g} s. Raise --timeout.") from None


def fetch_regions(
    fetcher: Fetcher, regions: Sequence[str], jobs: int, timeout: float
) -> Iterator[Outcome]:
    """Each region's outcome as it arrives, with at most `jobs` under way."""

    def attempt(region: str) -> Outcome:
        try:
            answer = within(timeout, lambda: fetcher.fetch(region))
        except FetchError as error:
            return Outcome(region, error)
        if not answer.entries:
            return Outcome(region, FetchError("It lists no instance types. Check its name."))
        return Outcome(region, answer)

    with ThreadPool(jobs) as pool:
        yield from pool.imap_unordered(attempt, regions)


def combine(
    fetcher: Fetcher, outcomes: Iterator[Outcome], allow_partial: bool
) -> tuple[Snapshot, list[str]]:
    """One snapshot, and warnings."""
    merger = Merger()
    fetched: list[str] = []
    failures: dict[str, list[str]] = {}
    zone_names: dict[str, str] = {}
    for region, answer in outcomes:
        if isinstance(answer, FetchError):
            failures.setdefault(str(answer), []).append(region)
        else:
            merger.add(answer.entries, region)
            fetched.append(region)
            zone_names |= answer.zone_names
    problems = sorted(f"{some(sorted(where))}: {why}" for why, where in failures.items())
    failed = sorted(region for where in failures.values() for region in where)
    if failed and not (allow_partial and fetched):
        remedy = ["Pass --allow-partial to keep the other regions."] if fetched else []
        heading = f"{count(len(failed), 'region')} failed, so nothing was written."
        raise FetchError("\n".join([heading, *problems, *remedy]))

    entries, warnings = merger.result()
    taken = Snapshot(
        cloud=fetcher.cloud,
        origin=Origin("api", fetcher.api_name),
        date=datetime.now(UTC).date().isoformat(),
        regions=tuple(sorted(fetched)),
        failed_regions=tuple(failed),
        zone_names=zone_names,
        types=tuple(replace(entry, regions=entry.regions or {}) for entry in entries),
    )
    return taken, [
        f"Left out of this partial snapshot: {problem}" for problem in problems
    ] + warnings


def names_in(path: Path) -> set[str]:
    """The types in the file that a fetch is about to replace."""
    if not path.is_file() or path.stat().st_size == 0:
        return set()
    try:
        earlier = read_source(str(path))
    except InputError as error:
        raise FetchError(f"{error}\nPass --force to overwrite the file all the same.") from None
    return _usable(earlier.snapshot)[0] if isinstance(earlier, CloudSource) else set(earlier.views)


def save(taken: Snapshot, path: Path, earlier: set[str]) -> list[str]:
    """Write the snapshot unless too many of the `earlier` types are gone. Returns warnings."""
    usable, warnings = _usable(taken)
    if not usable:
        raise FetchError(f"No record can be read, so nothing was written. {warnings[0]}")
    lost = sorted(earlier - usable)
    if len(lost) > TOLERATED_LOSS * len(earlier):
        raise FetchError(
            f"{path} was left as it is: the answer lacks {len(lost):,} of its "
            f"{count(len(earlier), 'type')} ({some(lost)}). If that is right, pass --force."
        )
    write_atomically(path, snapshot.encode(taken))
    return warnings


def _usable(taken: Snapshot) -> tuple[set[str], list[str]]:
    """A record that a build would leave out counts as lost, although it is kept."""
    names, warnings = set(), []
    for entry in taken.types:
        try:
            names.add(CLOUDS[taken.cloud].facts(entry, taken).name)
        except ValueError as error:
            warnings.append(f"{entry.name} cannot be read: {error}")
    return names, warnings
