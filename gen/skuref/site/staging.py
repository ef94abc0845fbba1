"""Replacing a built site only once the new one is whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skuref.core.errors import InputError
from skuref.site import MARKER


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """An empty folder whose contents replace those of `target` if all goes well.

    Hidden entries stay, as with MkDocs, so that the folder may be a git worktree.
    """
    earlier = (
        [entry for entry in target.iterdir() if not entry.name.startswith(".")]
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
        for entry in earlier:
            shutil.move(entry, Path(scratch, f"old-{entry.name}"))
        for entry in stage.iterdir():
            entry.replace(target / entry.name)
