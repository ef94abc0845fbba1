"""The manifests to compare with: those at a git ref, or in another folder or file."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.documents import git
from skuref.documents.files import STDIN
from skuref.kubernetes.manifests import LIMIT_MIB
from skuref.kubernetes.repository import is_searched
from skuref.scheduling.cluster import Cluster, read_any_cluster, read_cluster


class Base(NamedTuple):
    """The earlier cluster."""

    name: str
    cluster: Cluster
    prefix: str = ""
    """What its files' names start with, which means nothing to the user."""


def read_base(base: str, paths: Sequence[str], exclude: Sequence[str]) -> Base:
    """A path that exists outranks a ref of the same name."""
    if base == STDIN or Path(base).exists():
        return Base(base, read_any_cluster([base], exclude))
    if STDIN in paths:
        raise InputError("standard input has no past in git. Give a file or a folder.", base)
    top = git.top_of_repository(Path(paths[0]))
    if top is None:
        raise InputError(f"no such file or folder, and {paths[0]} is not in a git repository", base)
    if (commit := git.commit_of(base, top)) is None:
        raise InputError(f"no such file, folder or git ref. {_how_to_fetch(top)}", base)
    inside = [_within(top, path) for path in paths]
    inside += (
        old
        for new, old in git.renamed_since(commit, top).items()
        if any(map(Path(new).is_relative_to, inside))
        and not any(map(Path(old).is_relative_to, inside))
    )
    with tempfile.TemporaryDirectory() as scratch:
        git.extract(commit, top, inside, is_searched, Path(scratch), LIMIT_MIB)
        copies = filter(_is_readable, (Path(scratch, path) for path in inside))
        cluster = read_any_cluster(list(map(str, copies)), exclude)
        for path, own in zip(paths, inside, strict=False):
            if not Path(path).exists() and not Path(scratch, own).exists():
                raise InputError(f"there is no such file or folder, now or at {base}", path)
    return Base(base, cluster, f"{scratch}{os.sep}")


def read_current(paths: Sequence[str], exclude: Sequence[str], base: Base) -> Cluster:
    """It may be empty, as after a deletion, unless the base is too."""
    if not any(base.cluster.roots()):
        return read_cluster(paths, exclude)
    is_from_git = bool(base.prefix)
    return read_any_cluster([p for p in paths if not is_from_git or Path(p).exists()], exclude)


def _how_to_fetch(top: Path) -> str:
    if git.is_shallow(top):
        return (
            "This clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/"
            "origin/*'`, or set fetch-depth: 0 in actions/checkout."
        )
    return "Run `git fetch`, and name a remote's branch as origin/NAME."


def _within(top: Path, path: str) -> str:
    absolute = Path(os.path.normpath(Path(path).absolute()))
    real = absolute.parent.resolve() / absolute.name
    for candidate in (absolute, real, absolute.resolve()):
        if candidate.is_relative_to(top):
            return candidate.relative_to(top).as_posix()
    raise InputError(f"is outside the repository at {top}", path)


def _is_readable(path: Path) -> bool:
    """A change that repairs a broken file must not fail on it."""
    try:
        return path.is_dir() or read_any_cluster([str(path)]) is not None
    except InputError:
        return False
