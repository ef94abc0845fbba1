"""A project's releases, each compared with the one before it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, some
from skuref.base.documents import git
from skuref.reference.catalog import Inputs
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.diff.changes import Diff, compare
from skuref.reference.diff.digest import Rank, changes_by_type, digest, summary
from skuref.reference.diff.scope import has_like_prices
from skuref.reference.diff.sides import TABLES_FILE, NotInGitError, Side, is_in_git, read_side
from skuref.reference.diff.versions import version_order, without_suffix


class ReleaseChanges(NamedTuple):
    """What one release changed. The first release has no `previous`, and so no changes."""

    name: str
    date: str | None
    previous: str
    summary: str
    notes: list[str]
    sections: dict[Rank, list[str]]
    added: list[str]
    removed: list[str]
    by_type: dict[str, list[str]]


class PricePoint(NamedTuple):
    """A type's price on demand in one release."""

    release: str
    hourly: Decimal
    currency: str
    region: str

    @property
    def terms(self) -> str:
        """The currency and the region, in words."""
        return f"{self.currency} an hour in {self.region}"


class History(NamedTuple):
    """The releases, oldest first. Only what pages show is kept, since each is a whole catalog."""

    releases: list[ReleaseChanges]
    prices: dict[str, list[PricePoint]]


class _Named(NamedTuple):
    name: str
    spec: str
    date: str | None = None
    is_from_pattern: bool = False


def read_history(specs: Sequence[str], inputs: Inputs, project: Path | None) -> History:
    """Compare the releases, but for tags from before the file existed. Raises InputError."""
    named = [release for spec in specs for release in _expanded(spec, project)]
    for name, times in Counter(release.name for release in named).items():
        if times > 1:
            raise InputError(f"the history has two releases named {name}. Rename one.")
    history = History([], defaultdict(list))
    earlier: tuple[str, Side] | None = None
    for release in named:
        try:
            side = read_side(release.spec, inputs, project)
        except NotInGitError:
            if release.is_from_pattern and not history.releases:
                continue
            raise
        history.releases.append(_release(release, side, earlier))
        for member in side.tables.types:
            if side.has_own_prices and (price := member.price) and price.on_demand:
                point = PricePoint(release.name, price.on_demand, price.currency, price.region)
                history.prices[member.name].append(point)
        earlier = release.name, side
    return history


def is_tag_pattern(spec: str) -> bool:
    """Whether the ref of GITREF:PATH is a pattern."""
    return any(mark in spec.partition(":")[0] for mark in "*?[")


def _expanded(spec: str, project: Path | None) -> Iterator[_Named]:
    if not is_in_git(spec):
        path = Path(spec)
        name = path.parent.name if path.name == TABLES_FILE else without_suffix(path.name)
        yield _Named(name, spec)
        return
    ref, _, file = spec.partition(":")
    top = git.top_of_repository(project or Path())
    if not is_tag_pattern(spec):
        yield _Named(ref or "HEAD", spec, git.day_of(ref or "HEAD", top) if top else None)
    elif top:
        for tag in sorted(git.tags(ref, top), key=version_order):
            yield _Named(tag, f"{tag}:{file}", git.day_of(tag, top), True)


def _release(named: _Named, side: Side, earlier: tuple[str, Side] | None) -> ReleaseChanges:
    tables = side.tables
    dates = [*(s.date for s in tables.sources), *(prices.date for prices in tables.prices)]
    date = named.date or max(filter(None, dates), default=None)
    if earlier is None:
        first = f"The first release, with {count(len(tables.types), 'type')}."
        return ReleaseChanges(named.name, date, "", first, [], {}, [], [], {})
    old, new = _as_released(earlier[1]), _as_released(side)
    diff = compare(old, new)
    notes = list(diff.notes)
    if not (old.has_own_prices and new.has_own_prices):
        notes.append("A snapshot has no prices. To compare prices, use files from `skuref export`.")
    return ReleaseChanges(
        name=named.name,
        date=date,
        previous=earlier[0],
        summary=_summary(diff, old, new),
        notes=notes,
        sections=digest(diff),
        added=diff.added,
        removed=diff.removed,
        by_type=changes_by_type(diff, "new"),
    )


def _as_released(side: Side) -> Side:
    """A side without the prices that the project has today, which were not those of its day."""
    if side.has_own_prices:
        return side
    return side._replace(tables=replace(side.tables, prices=()))


def _summary(diff: Diff, old: Side, new: Side) -> str:
    clouds = sorted({member.cloud for member in diff.new.values()})
    uncompared = [CLOUDS[cloud].title for cloud in clouds if not has_like_prices(cloud, old, new)]
    if not uncompared:
        return summary(diff)
    scope = f" for {some(uncompared)}" if len(uncompared) < len(clouds) else ""
    return f"{summary(diff)} Prices were not compared{scope}."
