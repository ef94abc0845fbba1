"""The two sides of a review: the manifests now, and those at a git ref or in a copy."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skuref.cluster.cluster import Cluster
from skuref.cluster.documents import documents_of
from skuref.cluster.reading import read_cluster, refuse_empty
from skuref.cluster.search import Location, ManifestFile, find_files, in_place, is_searched
from skuref.core.errors import InputError
from skuref.core.quantity import MIB
from skuref.documents import git
from skuref.documents.files import STDIN, is_folder, name_of_path
from skuref.kubernetes.manifests import LIMIT_MIB

_GIT = "git:"
"""What follows this is a ref, whatever files there are."""


class Sides(NamedTuple):
    """The cluster before and after a change."""

    base: str
    before: Cluster
    after: Cluster
    unchanged: frozenset[str]
    """The files of `after` whose content the base has too."""


def read_sides(base: str, paths: Sequence[str], exclude: Sequence[str]) -> Sides:
    """A base that could be a path or a git ref is refused."""
    if base.startswith(_GIT):
        return _against_git(base.removeprefix(_GIT), paths, exclude)
    if base != STDIN and not os.path.lexists(base):
        return _against_git(base, paths, exclude)
    if _is_also_a_ref(base, paths):
        problem = f"this is both a path and a git ref. Write {_GIT}{base} or ./{base}."
        raise InputError(problem, base)
    earlier = find_files(in_place([base]), exclude)
    current = find_files(in_place(paths), exclude)
    _refuse_same_tree(base, earlier, current)
    return _sides(base, earlier, current, paths)


def _sides(
    base: str, earlier: list[ManifestFile], current: list[ManifestFile], paths: Sequence[str]
) -> Sides:
    """The current side may be empty, as after a deletion, unless the base is too."""
    before, after = read_cluster(documents_of(earlier)), read_cluster(documents_of(current))
    if not any(before.roots()):
        refuse_empty(after, paths)
    digests = {_digest(file) for file in earlier} - {None}
    unchanged = frozenset(file.name for file in current if _digest(file) in digests)
    return Sides(base, before, after, unchanged)


def _digest(file: ManifestFile) -> bytes | None:
    if file.left_out_because or not os.path.isfile(file.path):  # noqa: PTH113 (it never raises)
        return None
    try:
        with Path(file.path).open(encoding="latin-1") as stream:  # so that line ends do not count
            return hashlib.sha256(stream.read(LIMIT_MIB * MIB).encode()).digest()
    except OSError:
        return None


def _is_also_a_ref(name: str, paths: Sequence[str]) -> bool:
    if shutil.which("git") is None or name == STDIN:
        return False
    top = _top_for(paths[0])
    return top is not None and git.commit_of(name, top) is not None


def _top_for(path: str) -> Path | None:
    """For a path in a submodule, a ref still means one of the repository that the user is in."""
    top, here = git.top_of_repository(Path(path)), git.top_of_repository(Path())
    if top and here and here in git.superprojects(top):
        return here
    return top


def _refuse_same_tree(base: str, earlier: list[ManifestFile], current: list[ManifestFile]) -> None:
    """One file may be the base of itself and more, which shows what the others add."""
    before, after = _real_paths(earlier), _real_paths(current)
    holds_the_paths = bool(after) and after <= before
    is_among_the_paths = bool(before) and is_folder(base) and before <= after
    if holds_the_paths or is_among_the_paths:
        problem = (
            "these files would be compared with themselves. "
            f"Give a separate copy, or {_GIT}REF for a git ref."
        )
        raise InputError(problem, name_of_path(base))


def _real_paths(files: list[ManifestFile]) -> set[Path]:
    return {Path(file.path).resolve() for file in files if not file.left_out_because}


def _against_git(ref: str, paths: Sequence[str], exclude: Sequence[str]) -> Sides:
    if STDIN in paths:
        raise InputError("standard input has no past in git. Give a file or a folder.", ref)
    top = _top_for(paths[0])
    if top is None:
        raise InputError(f"no such file or folder, and {paths[0]} is not in a git repository", ref)
    commit = git.commit_of(ref, top)
    if commit is None and not git.is_before_first_commit(ref, top):
        raise InputError(f"no such file, folder or git ref. {_how_to_fetch(top)}", ref)
    with tempfile.TemporaryDirectory() as scratch:
        copies = _copies(commit, top, paths, Path(scratch)) if commit else []
        present = [path for path in paths if Path(path).exists()]
        for path in paths:
            if path not in present and all(copy.name != path for copy in copies):
                raise InputError(f"there is no such file or folder, now or at {ref}", path)
        earlier = list(filter(_is_readable, find_files(copies, exclude)))
        current = find_files(in_place(present), exclude, set(git.ignored_paths(top)))
        return _sides(ref, earlier, current, paths)


def _copies(commit: str, top: Path, paths: Sequence[str], scratch: Path) -> list[Location]:
    """What the commit has of the paths, and the files that have since been renamed into them."""
    names = {_within(top, path): path for path in paths}
    asked = list(names)
    for new, old in git.renamed_since(commit, top).items():
        if _is_under(new, asked) and not _is_under(old, asked):
            names[old] = os.path.relpath(top / old)
    git.extract(commit, top, list(names), is_searched, scratch, LIMIT_MIB)
    copies = [Location(name, str(scratch / inside)) for inside, name in names.items()]
    return [copy for copy in copies if Path(copy.path).exists()]


def _is_under(path: str, folders: Sequence[str]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)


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


def _is_readable(file: ManifestFile) -> bool:
    """A change that repairs a broken file must not fail on it."""
    try:
        if file.is_named:
            read_cluster(documents_of([file]))
    except InputError:
        return False
    return True
