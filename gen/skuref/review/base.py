"""The manifests to compare with: those at a git ref, or in another folder or file."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.documents import git
from skuref.documents.files import STDIN, is_folder, name_of_path
from skuref.kubernetes.manifests import LIMIT_MIB
from skuref.kubernetes.repository import is_searched, real_files
from skuref.scheduling.cluster import Cluster, read_any_cluster, read_cluster

_GIT = "git:"
"""What follows this is a ref, whatever files there are."""


class Base(NamedTuple):
    """The earlier cluster."""

    name: str
    cluster: Cluster
    digests: frozenset[bytes]
    """Of its files' contents."""
    prefix: str = ""
    """What its files' names start with, which means nothing to the user."""


def read_base(base: str, paths: Sequence[str], exclude: Sequence[str]) -> Base:
    """Read the base. A name that could be a path or a git ref is refused."""
    if base.startswith(_GIT):
        return _read_from_git(base.removeprefix(_GIT), paths, exclude)
    if base != STDIN and not os.path.lexists(base):
        return _read_from_git(base, paths, exclude)
    if _is_also_a_ref(base, paths):
        problem = f"this is both a path and a git ref. Write {_GIT}{base} or ./{base}."
        raise InputError(problem, base)
    _refuse_same_tree(base, paths, exclude)
    return Base(base, read_any_cluster([base], exclude), _digests([base]))


def _is_also_a_ref(name: str, paths: Sequence[str]) -> bool:
    if shutil.which("git") is None or name == STDIN:
        return False
    top = git.top_of_repository(Path(paths[0]))
    return top is not None and git.commit_of(name, top) is not None


def _refuse_same_tree(base: str, paths: Sequence[str], exclude: Sequence[str]) -> None:
    """One file may be the base of itself and more, which shows what the others add."""
    before, after = real_files([base], exclude), real_files(paths, exclude)
    holds_the_paths = bool(after) and after <= before
    is_among_the_paths = bool(before) and is_folder(base) and before <= after
    if holds_the_paths or is_among_the_paths:
        problem = (
            "these files would be compared with themselves. "
            f"Give a separate copy, or {_GIT}REF for a git ref."
        )
        raise InputError(problem, name_of_path(base))


def _read_from_git(base: str, paths: Sequence[str], exclude: Sequence[str]) -> Base:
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
        return Base(base, cluster, _digests([scratch]), f"{scratch}{os.sep}")


def is_unchanged(file: str, base: Base) -> bool:
    """Whether the base has a file of the same content."""
    return _digest(Path(file)) in base.digests


def _digests(paths: Sequence[str]) -> frozenset[bytes]:
    return frozenset(filter(None, map(_digest, real_files(paths, ()))))


def _digest(file: Path) -> bytes | None:
    try:
        content = file.read_bytes() if file.is_file() else None
    except OSError:
        return None
    # A checkout on Windows may have other line ends than the commit.
    return content and hashlib.sha256(content.replace(b"\r\n", b"\n")).digest()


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
