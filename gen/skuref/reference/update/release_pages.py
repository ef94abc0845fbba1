"""Fetching Karpenter's page for each release that still has one."""

from multiprocessing.pool import ThreadPool

from skuref.base.core.errors import FetchError, InputError
from skuref.base.core.instance_type import View
from skuref.base.core.wording import some
from skuref.base.documents import Document
from skuref.reference.clouds.download import NotFoundError
from skuref.reference.clouds.feed import Downloads, NothingToFetchError
from skuref.reference.node_models.registry import default_model
from skuref.reference.sources import karpenter_page
from skuref.reference.sources.data_folder import DataFolder
from skuref.reference.update import storing

_LIMIT_MIB = 16
_JOBS = 4


def has_pages(cloud: str) -> bool:
    """Whether the cloud's Karpenter publishes a page for each release."""
    return default_model(cloud).release.with_published is not None


def update(cloud: str, downloads: Downloads, folder: DataFolder, force: bool) -> str:
    """Store each page, and name the releases. Raises FetchError or NothingToFetchError.

    All releases are asked for, since any command may name one with `--model` or in its manifests.
    """
    releases = default_model(cloud).release
    landed, problems = set(), {}

    def update_page(release: str) -> None:
        path = folder.page_file(cloud, releases.name_pattern.format(release))
        try:
            views, _ = downloads.text(karpenter_page.URL.format(release), _LIMIT_MIB, _read)
            storing.store_page(cloud, views, path, force)
            landed.add(release)
        except NotFoundError:
            pass  # Karpenter removes the pages of older releases. A stored one stays true.
        except FetchError as error:
            problems[release] = error

    with ThreadPool(_JOBS) as pool:
        pool.map(update_page, releases.known, chunksize=1)
    if failed := [release for release in releases.known if release in problems]:
        raise FetchError(f"Release {some(failed)}: {problems[failed[0]]}")
    if not landed:
        raise NothingToFetchError("Karpenter publishes no page for any release that skuref knows.")
    return "release " + ", ".join(release for release in releases.known if release in landed)


def _read(text: str) -> dict[str, View]:
    try:
        views = karpenter_page.read(Document("page", text))
    except InputError as error:
        raise ValueError(f"line {error.line}: {error.problem}") from None
    if not views:
        raise ValueError("it lists no types")
    return views
