"""Fetching many regions into one snapshot, and refusing an answer that has lost types."""

import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from skuref.base.core.errors import FetchError, InputError
from skuref.base.core.origin import Origin
from skuref.base.core.wording import count, some
from skuref.base.documents import read, write_atomically
from skuref.reference.clouds import snapshot
from skuref.reference.clouds.cloud import Fetcher, RegionAnswer
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.clouds.snapshot import Merger, Snapshot
from skuref.reference.sources.reading import LIMIT_MIB, from_json

T = TypeVar("T")

TOLERATED_LOSS = 0.1


class Outcome(NamedTuple, Generic[T]):
    """One region's answer, or its failure."""

    region: str
    answer: T | FetchError


class Answers(Generic[T]):
    """The regions that answered, as they arrive. At the end it raises FetchError for the rest."""

    def __init__(self, outcomes: Iterable[Outcome[T]], allow_partial: bool) -> None:
        self._outcomes, self._allow_partial = outcomes, allow_partial
        self.fetched: list[str] = []
        self.failed: tuple[str, ...] = ()
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, T]]:
        failures: dict[str, list[str]] = {}
        for region, answer in self._outcomes:
            if isinstance(answer, FetchError):
                failures.setdefault(str(answer), []).append(region)
            else:
                self.fetched.append(region)
                yield region, answer
        problems = sorted(f"{some(sorted(where))}: {why}" for why, where in failures.items())
        self.failed = tuple(sorted(region for where in failures.values() for region in where))
        self.warnings = [f"Not fetched: {problem}" for problem in problems]
        if failures and not (self._allow_partial and self.fetched):
            if self.fetched:
                problems.append("Pass --allow-partial to keep the other regions.")
            heading = f"{count(len(self.failed), 'region')} failed, so nothing was written."
            raise FetchError("\n".join([heading, *problems]))


def within(seconds: float, task: Callable[[], T]) -> T:
    """Give up on a task after so long, whatever the SDK is waiting for.

    ThreadPool's threads are daemons, unlike an executor's, so one that is stuck cannot keep the
    process alive.
    """
    with ThreadPool(1) as pool:
        try:
            return pool.apply_async(task).get(seconds)
        except multiprocessing.TimeoutError:
            raise FetchError(
                f"No complete response within {seconds:g} s. Raise --timeout."
            ) from None
        except RecursionError:
            raise FetchError("The reply is nested past the limit.") from None


def fetch_regions(
    fetch: Callable[[str], T], regions: Sequence[str], jobs: int, timeout: float
) -> Iterator[Outcome[T]]:
    """Each region's outcome as it arrives, with at most `jobs` under way."""

    def attempt(region: str) -> Outcome[T]:
        try:
            return Outcome(region, within(timeout, lambda: fetch(region)))
        except FetchError as error:
            return Outcome(region, error)

    with ThreadPool(jobs) as pool:
        yield from pool.imap_unordered(attempt, regions)


def fetch_types(fetcher: Fetcher, region: str) -> RegionAnswer:
    """One region's answer, which must not be empty."""
    answer = fetcher.fetch(region)
    if not answer.entries:
        raise FetchError("The region has no instance types. Check its name.")
    return answer


def combine(
    fetcher: Fetcher, outcomes: Iterable[Outcome[RegionAnswer]], allow_partial: bool
) -> tuple[Snapshot, list[str]]:
    """One snapshot, and warnings."""
    merger, answers = Merger(), Answers(outcomes, allow_partial)
    zone_names: dict[str, str] = {}
    for region, answer in answers:
        merger.add(answer.entries, region)
        zone_names |= answer.zone_names
    entries, warnings = merger.result()
    taken = Snapshot(
        cloud=fetcher.cloud,
        origin=Origin("api", fetcher.api_name),
        date=datetime.now(UTC).date().isoformat(),
        regions=tuple(sorted(answers.fetched)),
        failed_regions=answers.failed,
        zone_names=zone_names,
        types=tuple(replace(entry, regions=entry.regions or {}) for entry in entries),
    )
    return taken, answers.warnings + warnings


class SnapshotContents(NamedTuple):
    """What a snapshot can lose: its types, and each region's offerings."""

    types: set[str]
    offerings: Mapping[str, set[str]]


def earlier_content(path: Path, stored_format: str, decode: Callable[[Any, str], T]) -> T | None:
    """The file that a fetch is about to replace. Raises FetchError if it is of another format."""
    if not path.is_file() or path.stat().st_size == 0:
        return None
    try:
        document = read(str(path), LIMIT_MIB)
        body = document.json() if document.is_json else None
        if not isinstance(body, dict) or body.get("format") != stored_format:
            raise InputError(
                "this command did not write the file, so it will not overwrite it.", str(path)
            )
        return decode(body, document.name)
    except InputError as error:
        raise FetchError(
            f"{error}\nChoose another file, or pass --force to overwrite it."
        ) from None


def earlier_types(path: Path) -> SnapshotContents | None:
    """The types and offerings in the file that a fetch is about to replace."""
    earlier = earlier_content(path, snapshot.FORMAT, from_json)
    return usable_contents(earlier.snapshot)[0] if earlier else None


def save(taken: Snapshot, path: Path, earlier: SnapshotContents | None) -> list[str]:
    """Write the snapshot unless too much of the `earlier` one is gone. Returns warnings."""
    usable, warnings = usable_contents(taken)
    if not usable.types:
        raise FetchError(f"No record can be read, so nothing was written. {warnings[0]}")
    if earlier:
        subject = f"{path} was not changed: the response"
        refuse_lost_types(subject, earlier, usable, sorted(taken.regions or ()))
    write_atomically(path, snapshot.encode(taken))
    return warnings


def refuse_lost_types(
    subject: str, before: SnapshotContents, now: SnapshotContents, regions: Iterable[str]
) -> None:
    """Raise FetchError if over a tenth of the types, or of one region's offerings, is gone."""
    refuse_loss(subject, before.types, now.types, "types")
    for region in regions:
        offered = before.offerings.get(region, set())
        refuse_loss(subject, offered, now.offerings.get(region, set()), f"offerings in {region}")


def refuse_loss(subject: str, before: set[str], now: set[str], what: str) -> None:
    """Raise FetchError if over a tenth is gone, as when an answer ends early."""
    lost = sorted(before - now)
    if len(lost) > TOLERATED_LOSS * len(before):
        raise FetchError(
            f"{subject} lacks {len(lost):,} of the {len(before):,} earlier {what} ({some(lost)}). "
            "If that is right, pass --force."
        )


def usable_contents(taken: Snapshot) -> tuple[SnapshotContents, list[str]]:
    """A record that a build would leave out counts as lost, although it is kept."""
    names, warnings = set(), []
    offerings: dict[str, set[str]] = defaultdict(set)
    for entry in taken.types:
        try:
            facts = CLOUDS[taken.cloud].facts(entry, taken)
        except ValueError as error:
            warnings.append(f"{entry.name} cannot be read: {error}")
            continue
        names.add(facts.name)
        for offering in facts.offerings or ():
            places = offering.zones or (offering.region,)
            offerings[offering.region].update(f"{facts.name} in {place}" for place in places)
    return SnapshotContents(names, offerings), warnings
