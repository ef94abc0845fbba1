"""Pulling prices from the Retail Prices API, which needs no credentials."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO
from urllib.parse import quote, urlencode, urljoin, urlsplit

import msgspec

from skuref.clouds.azure.prices import Item, Page, prices
from skuref.clouds.download import download
from skuref.core.errors import FetchError
from skuref.core.price import Price

NAME = "Azure's Retail Prices API"
_PATH = "/api/retail/prices"
_API_VERSION = "2023-01-01-preview"
_LARGEST_PAGE = 32 * 1024**2
_MOST_PAGES = 1000


def fetch_prices(region: str, endpoint_url: str | None = None) -> list[Price]:
    """One region's prices, on demand and as spot."""
    if region.startswith("china") and not endpoint_url:
        raise FetchError("This API lacks Azure China. Pass its prices to --prices as a CSV.")
    wanted = (
        f"serviceName eq 'Virtual Machines' and armRegionName eq '{region}' "
        "and priceType eq 'Consumption'"
    )
    base = (endpoint_url or "https://prices.azure.com").rstrip("/").removesuffix(_PATH)
    query = urlencode({"api-version": _API_VERSION, "$filter": wanted}, safe="$", quote_via=quote)
    in_region = (
        item for item in _items(f"{base}{_PATH}?{query}") if item.arm_region_name == region
    )
    try:
        return list(prices(in_region, datetime.now(UTC).date().isoformat()))
    except ValueError as error:
        raise FetchError(f"The reply cannot be read: {error}") from None


def _items(first: str) -> Iterator[Item]:
    url, visited = first, {first}
    while len(visited) <= _MOST_PAGES:
        page = download(url, _page)
        yield from page.items
        if not page.next_page_link:
            return
        url = urljoin(url, page.next_page_link)
        if _origin(url) != _origin(first):
            raise FetchError("The next page is on another host.")
        if url in visited:
            raise FetchError("The pages go round in a circle.")
        visited.add(url)
    raise FetchError(f"The answer runs past the limit of {_MOST_PAGES:,} pages.")


def _page(body: IO[str]) -> Page:
    return msgspec.json.decode(body.read(_LARGEST_PAGE), type=Page)


def _origin(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)
