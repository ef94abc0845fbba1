"""Writing thousands of files, on two cores where that is safe."""

import logging
import multiprocessing
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_FEW = 500


def for_each(items: Sequence[T], write: Callable[[T], bool]) -> None:
    """`write` returns False if it has something to report, which only this process may do.

    A forked helper takes the second half. If it fails or has something to report, that half is
    done again here, so that the outcome never depends on the helper.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if len(items) < _FEW or not can_fork or multiprocessing.current_process().daemon:
        _all(items, write)
        return
    own, others = items[: len(items) // 2], items[len(items) // 2 :]
    helper = multiprocessing.get_context("fork").Process(target=_quietly, args=(others, write))
    helper.start()
    try:
        _all(own, write)
        helper.join()
    finally:
        helper.kill()
        helper.join()
    if helper.exitcode:
        _all(others, write)


def _all(items: Sequence[T], write: Callable[[T], bool]) -> bool:
    return all(list(map(write, items)))


def _quietly(items: Sequence[T], write: Callable[[T], bool]) -> None:
    logging.disable()
    with suppress(BaseException):
        if _all(items, write):
            return
    sys.exit(1)
