"""Anonymous HTTP requests, tried again after throttling, a server's fault or a broken body."""

import io
from collections.abc import Callable
from time import sleep
from typing import IO, TypeVar, cast
from urllib.parse import urlsplit

import requests
import urllib3

from skuref.core.errors import FetchError

T = TypeVar("T")

_ATTEMPTS = 5
_CONNECT_SECONDS, _READ_SECONDS = 30, 90
_LONGEST_WAIT = 120
_PASSING = frozenset({408, 429, 500, 502, 503, 504})
_REMEDIES = {
    403: "Check the region's name.",
    404: "Check the region's name.",
    429: "It is still throttling. Try later, or lower --jobs.",
}


def download(url: str, read: Callable[[IO[str]], T], wait_header: str = "Retry-After") -> T:
    """What `read` makes of the body as it streams in. Raises FetchError."""
    for attempt in range(1, _ATTEMPTS + 1):
        wait = 2**attempt / 4
        try:
            with requests.get(url, stream=True, timeout=(_CONNECT_SECONDS, _READ_SECONDS)) as reply:
                if reply.status_code == 200:
                    reply.raw.decode_content, reply.raw.auto_close = True, False
                    return read(
                        io.TextIOWrapper(cast(IO[bytes], reply.raw), "utf-8-sig", newline="")
                    )
                remedy = _REMEDIES.get(reply.status_code, "Try again later.")
                problem = f"The server answered {reply.status_code}. {remedy}"
                if reply.status_code not in _PASSING:
                    break
                asked = reply.headers.get("Retry-After") or reply.headers.get(wait_header, "")
                wait = min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait
        except (requests.ConnectionError, requests.Timeout):
            problem = f"{urlsplit(url).hostname} cannot be reached. Check the network."
        except requests.RequestException as error:
            raise FetchError(f"The request cannot be made: {error}") from None
        except urllib3.exceptions.HTTPError:
            problem = "The reply is cut short. Is a proxy in the way?"
        except ValueError as error:
            raise FetchError(f"The reply cannot be read: {error}") from None
        if attempt < _ATTEMPTS:
            sleep(wait)
    raise FetchError(problem)
