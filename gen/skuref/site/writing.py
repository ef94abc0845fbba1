"""Writing thousands of files, on two cores where that is safe."""

import logging
import mmap
import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeVar

T = TypeVar("T")

_FEW = 500


def for_each(items: Sequence[T], write: Callable[[T], bool]) -> None:
    """`write` returns False if it has something to report, which only this process may do.

    A forked helper works from the end, until the two meet. If it fails or has something to report,
    its items are done again here, so that the outcome never depends on the helper.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    written = 0
    if len(items) >= _FEW and can_fork and not multiprocessing.current_process().daemon:
        written = _with_helper(items, write)
    for item in items[written:]:
        write(item)


def _with_helper(items: Sequence[T], write: Callable[[T], bool]) -> int:
    """How many of the first items are done."""
    taken = mmap.mmap(-1, len(items))

    def take(indexes: Iterable[int]) -> Iterator[T]:
        # Both may take the item at which they meet, and then write the same bytes.
        for index in takewhile(lambda index: not taken[index], indexes):
            taken[index] = 1
            yield items[index]

    from_the_end = take(reversed(range(len(items))))
    helper = multiprocessing.get_context("fork").Process(
        target=_quietly, args=(from_the_end, write)
    )
    helper.start()
    try:
        own = list(map(write, take(range(len(items)))))
        helper.join()
    finally:
        helper.kill()
        helper.join()
    return len(own) if helper.exitcode else len(items)


def _quietly(items: Iterable[T], write: Callable[[T], bool]) -> None:
    logging.disable()
    with suppress(BaseException):
        if all(map(write, items)):
            return
    sys.exit(1)
