"""Replacing a built site only once the new one is whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skuref.errors import InputError
from skuref.pages import MARKER


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """An empty folder whose contents replace those of `target` if all goes well.

    Hidden entries stay, as with MkDocs, so that the folder may be a git worktree.
    """
    earlier = (
        [each for each in target.iterdir() if not each.name.startswith(".")]
        if target.is_dir()
        else []
    )
    if earlier and not (target / MARKER).is_file():
        raise InputError(
            "the folder holds files that skuref did not put there. Choose another --out.",
            str(target),
        )
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target, prefix=".skuref-build-") as scratch:
        stage = Path(scratch, "new").absolute()
        yield stage
        for each in earlier:
            shutil.move(each, Path(scratch, f"old-{each.name}"))
        for each in stage.iterdir():
            each.replace(target / each.name)
