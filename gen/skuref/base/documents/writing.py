"""Writes that are all or nothing, and leave nothing behind."""

import gzip
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skuref.base.core.errors import InputError
from skuref.base.documents.files import STDIN, files_under, is_folder

_DRAFT = ".skuref-build-"
_OPEN_FILES = ("/dev/fd/", "/dev/std", "/proc/")


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside `path` and then take its place. A name that ends in `.gz` is compressed."""
    if path.suffix == ".gz":
        packed = io.BytesIO()
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=9, mtime=0) as stream:
            stream.write(data)
        data = packed.getvalue()
    try:
        if str(path.absolute()).startswith(_OPEN_FILES) or path.is_char_device() or path.is_fifo():
            with path.open("ab") as opened:  # /dev/stdout is written to, never replaced
                opened.write(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from None


def refuse_overwriting(output: Path, inputs: Iterable[str], suffixes: tuple[str, ...] = ()) -> None:
    """Raise InputError if the output is an input, or a file of these kinds in an input's folder."""
    if not output.is_file():
        return
    for path in inputs:
        if path == STDIN or not Path(path).exists():
            continue
        files = files_under(path, suffixes) if is_folder(path) else [path]
        if any(map(output.samefile, files)):
            raise InputError(
                "the file is also an input. Choose another file to write.", str(output)
            )


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in, for one process at a time. Removes what killed ones left."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder) as is_alone:
        if is_alone:
            for left in folder.glob(f"{_DRAFT}*"):
                shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=_DRAFT) as drafts:
            yield Path(drafts).absolute()


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Lock the folder itself, which leaves no file. Gives False where the system cannot."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor, is_locked = os.open(folder, os.O_RDONLY), False
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            is_locked = True
        yield is_locked
    finally:
        os.close(descriptor)


def _replace(target: Path, data: bytes) -> None:
    with drafts_in(target.parent) as drafts:
        draft = drafts / target.name
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
