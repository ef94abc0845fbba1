"""Fetching many feeds and regions at once. Each lands, or fails, by itself."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, NamedTuple, TypeAlias, cast

from skuref.base.core.errors import FetchError, SkurefError
from skuref.base.core.wording import some
from skuref.reference.clouds.feed import Downloads, Feed, Feeds, NothingToFetchError
from skuref.reference.clouds.price_file import PriceFile
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.clouds.snapshot import Snapshot
from skuref.reference.sources.data_folder import DataFolder
from skuref.reference.sources.fetching import within
from skuref.reference.update import release_pages, storing

EVERY_REGION = "all"


class FeedTask(NamedTuple):
    """One feed in one region."""

    cloud: str
    feed: Feed
    region: str

    @property
    def title(self) -> str:
        """The titles of the cloud and the feed."""
        return f"{CLOUDS[self.cloud].title} {self.feed.title}"

    @property
    def remedy(self) -> str:
        """The documented way to the same data, with {region} for a region."""
        return self.feed.remedy

    def path(self, folder: DataFolder) -> Path:
        """Where what it fetches is stored."""
        place = folder.price_file if self.feed.gives == "prices" else folder.types_part
        return place(self.cloud, self.feed.name, self.region)


class PagesTask(NamedTuple):
    """Karpenter's pages for one cloud."""

    cloud: str
    region: str = EVERY_REGION
    title: str = "Karpenter's pages"
    remedy: str = ""


Task: TypeAlias = FeedTask | PagesTask


class TaskOutcome(NamedTuple):
    """How a task ended. `text` says what landed, or why nothing did."""

    task: Task
    status: Literal["updated", "skipped", "failed"]
    text: str
    warning: str = ""


class Update(NamedTuple):
    """What one run of `skuref update` works with."""

    folder: DataFolder
    downloads: Downloads
    requested: Collection[str] = ()
    """The feeds that are fetched only on request."""
    force: bool = False
    jobs: int = 8
    timeout: float = 120

    def all_regions(self, cloud: str) -> list[str]:
        """Every region that the cloud's feeds have. Raises FetchError."""
        return within(self.timeout, lambda: _feeds(cloud).all_regions(self.downloads))

    def tasks(self, regions: Mapping[str, Sequence[str]]) -> list[Task]:
        """The tasks for each cloud's regions. Types come first, since they take longest."""
        tasks: list[FeedTask] = []
        for cloud, of_cloud in regions.items():
            for feed in _feeds(cloud).feeds:
                if feed.on_request and feed.on_request not in self.requested:
                    continue
                if feed.is_regional:
                    tasks += (FeedTask(cloud, feed, region) for region in of_cloud)
                else:
                    tasks.append(FeedTask(cloud, feed, EVERY_REGION))
        tasks.sort(key=lambda task: (task.feed.is_regional, task.region))
        return [*map(PagesTask, filter(release_pages.has_pages, regions)), *tasks]

    def repair(self, cloud: str) -> list[Task]:
        """Clear away the cloud's unusable files, and give the tasks that replace them."""
        tasks: list[Task] = []
        for path in storing.clear_unusable(self.folder, cloud, self.downloads.today):
            if path == self.folder.types_file(cloud):
                storing.combine_types(self.folder, cloud, _feeds(cloud))
            elif path == self.folder.page_file(cloud, path.stem):
                tasks.append(PagesTask(cloud))
            else:
                of_region = (
                    FeedTask(cloud, feed, path.parent.name) for feed in _feeds(cloud).feeds
                )
                tasks += (task for task in of_region if task.path(self.folder) == path)
        return tasks

    def run(self, tasks: Sequence[Task]) -> Iterator[TaskOutcome]:
        """Each outcome as it arrives."""
        with ThreadPool(self.jobs) as pool:
            yield from pool.imap_unordered(self._attempt, tasks)
        for cloud in dict.fromkeys(task.cloud for task in tasks):
            storing.combine_types(self.folder, cloud, _feeds(cloud))

    def _attempt(self, task: Task) -> TaskOutcome:
        return self._update_pages(task) if isinstance(task, PagesTask) else self._update_feed(task)

    def _update_pages(self, task: PagesTask) -> TaskOutcome:
        update = partial(release_pages.update, task.cloud, self.downloads, self.folder, self.force)
        try:
            return TaskOutcome(task, "updated", within(self.timeout, update))
        except NothingToFetchError as reason:
            return TaskOutcome(task, "skipped", str(reason))
        except SkurefError as error:
            return TaskOutcome(task, "failed", str(error))

    def _update_feed(self, task: FeedTask) -> TaskOutcome:
        path, today = task.path(self.folder), self.downloads.today
        try:
            fetched = self._fetch(task, has_earlier=path.exists())
            if isinstance(fetched, PriceFile):
                text = storing.store_prices(task.cloud, fetched, path, today, self.force)
            else:
                text = storing.store_types(fetched, path, today, self.force)
        except NothingToFetchError as reason:
            return TaskOutcome(task, "skipped", str(reason))
        except SkurefError as error:
            kept = " The earlier data is kept." if path.exists() else ""
            return TaskOutcome(task, "failed", f"{error}{kept}")
        return TaskOutcome(
            task, "updated", f"{text}, dated {fetched.date}", self._staleness(task.feed, fetched)
        )

    def _fetch(self, task: FeedTask, has_earlier: bool) -> PriceFile | Snapshot:
        try:
            return within(self.timeout, lambda: task.feed.fetch(self.downloads, task.region))
        except ValueError as error:
            raise FetchError(f"The reply cannot be read: {error}.") from None
        except NothingToFetchError:
            if has_earlier and task.feed.is_regional:
                raise FetchError("The feed no longer has this region.") from None
            raise

    def _staleness(self, feed: Feed, fetched: PriceFile | Snapshot) -> str:
        if feed.fresh_days is None or fetched.date is None:
            return ""
        age = date.fromisoformat(self.downloads.today) - date.fromisoformat(fetched.date)
        if age.days <= feed.fresh_days:
            return ""
        return f"The feed last changed on {fetched.date}, so it may be out of date."


def _feeds(cloud: str) -> Feeds:
    return cast(Feeds, resolve_name(CLOUDS[cloud].feeds))


def sentences(outcomes: Iterable[TaskOutcome], text: Callable[[TaskOutcome], str]) -> list[str]:
    """A sentence for each feed and text, with the regions of which it holds."""
    regions: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for outcome in outcomes:
        if said := text(outcome):
            task = outcome.task
            remedy = task.remedy if outcome.status == "failed" else ""
            regions[task.title, said, remedy].append(task.region)
    lines = []
    for (title, said, remedy), names in sorted(regions.items()):
        place = "" if names == [EVERY_REGION] else f" in {some(sorted(names))}"
        lines.append(f"{title}{place}: {said} {remedy.format(region=min(names))}".rstrip())
    return lines
