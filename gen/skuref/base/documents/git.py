"""Files as a git commit has them. Nothing is checked out, so no hook or filter runs."""

import io
import os
import posixpath
import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.documents.files import check_size

_LINK = "120000"
_SUBMODULE = "160000"
_NOWHERE = Path(os.devnull, "outside")
"""The target of a copied link that leaves the repository. No such file can exist."""

_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
"""Variables that make git take whichever folder it runs in for the top of the repository."""


class _TreeEntry(NamedTuple):
    mode: str
    blob: str
    size: int
    repository: Path
    """The work tree whose objects hold it, which for a file of a submodule is the submodule's."""


def git(*arguments: str, folder: Path = Path(), given: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails. Raises InputError if there is no git."""
    environment = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, input=given, capture_output=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"git cannot be run: {error}") from None
    return None if done.returncode else done.stdout


def top_of_repository(path: Path) -> Path | None:
    """The work tree that holds a path, which need not exist."""
    folder = next(
        folder for folder in (path.absolute(), *path.absolute().parents) if folder.is_dir()
    )
    printed = git("rev-parse", "--show-toplevel", folder=folder)
    return Path(os.fsdecode(printed.rstrip(b"\n"))) if printed else None


def superprojects(top: Path) -> Iterator[Path]:
    """The repositories of which this one is a submodule, the nearest first."""
    while printed := git("rev-parse", "--show-superproject-working-tree", folder=top):
        top = Path(os.fsdecode(printed.rstrip(b"\n")))
        yield top


def commit_of(ref: str, top: Path) -> str | None:
    """The commit that a ref names."""
    printed = git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", folder=top)
    return printed.decode().strip() if printed else None


def tags(pattern: str, top: Path) -> list[str]:
    """The tags that match, in the order of their versions."""
    order = ("-c", "versionsort.suffix=-")  # so that v2-rc1 comes before v2
    printed = git(*order, "tag", "--list", "--sort=version:refname", "--", pattern, folder=top)
    return os.fsdecode(printed or b"").split()


def day_of(ref: str, top: Path) -> str | None:
    """The day on which the ref's commit was made."""
    commit = commit_of(ref, top)
    printed = commit and git(
        "show", "--no-patch", "--no-show-signature", "--format=%cs", commit, folder=top
    )
    return printed.decode().strip() if printed else None


def is_shallow(top: Path) -> bool:
    """Whether the clone lacks part of the history."""
    return git("rev-parse", "--is-shallow-repository", folder=top) == b"true\n"


def is_before_first_commit(ref: str, top: Path) -> bool:
    """Whether the ref is the HEAD of a new repository, or the parent of its first commit."""
    if ref == "HEAD":
        return commit_of("HEAD", top) is None
    child = re.fullmatch(r"(.+)[~^]1?", ref)
    return bool(child and commit_of(child[1], top)) and not is_shallow(top)


def ignored_paths(top: Path) -> Iterator[Path]:
    """The untracked files and folders that git ignores, in submodules too."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    listing = os.fsdecode(git("ls-files", *options, folder=top) or b"")
    yield from (top / name for name in listing.split("\0") if name)
    for line in os.fsdecode(git("ls-files", "--stage", "-z", folder=top) or b"").split("\0"):
        details, _, name = line.partition("\t")
        if details.startswith(_SUBMODULE) and _is_checked_out(top / name):
            yield from ignored_paths(top / name)


def _is_checked_out(submodule: Path) -> bool:
    return not submodule.is_symlink() and (submodule / ".git").exists()


def renamed_since(commit: str, top: Path) -> dict[str, str]:
    """For each tracked file that has been renamed, its path at the commit."""
    options = ("--no-ext-diff", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    parts = os.fsdecode(git("diff", *options, commit, "--", folder=top) or b"").split("\0")
    return dict(zip(parts[2::3], parts[1::3], strict=False))


def changed_since(commit: str | None, top: Path) -> Iterator[str]:
    """The paths that differ between a commit and the work tree, but for those that git ignores."""
    listings: list[tuple[str, ...]] = [("ls-files", "-z", "--others", "--exclude-standard")]
    if commit:
        options = ("--no-ext-diff", "--no-renames", "--ignore-submodules=none", "--name-only")
        listings.append(("diff", "-z", *options, commit, "--"))
    else:
        listings.append(("ls-files", "-z"))
    for arguments in listings:
        if (printed := git(*arguments, folder=top)) is None:
            raise InputError("git cannot list the files that changed", str(top))
        for name in filter(None, os.fsdecode(printed).split("\0")):
            if _is_checked_out(top / name):
                recorded = commit and git("rev-parse", "--verify", f"{commit}:{name}", folder=top)
                inner = commit_of(recorded.decode().strip(), top / name) if recorded else None
                yield from (posixpath.join(name, path) for path in changed_since(inner, top / name))
            else:
                yield name


def file_at(commit: str, top: Path, path: str, name_in_folder: str, limit_mib: int) -> bytes | None:
    """A file or, for a folder, its one file of that name. A link to either is followed."""
    entries = _entries(commit, top)
    for link in (Path(path), *Path(path).parents):
        entry = entries.get(link.as_posix())
        if entry and entry.mode == _LINK:
            rest = Path(path).relative_to(link)
            path = posixpath.normpath(_link_target(link.as_posix(), entry) / rest)
            break
    in_folder = posixpath.normpath(f"{path}/{name_in_folder}")
    matches = [name for name in (path, in_folder) if name in entries]
    if not matches:
        under = (name for name in entries if Path(name).is_relative_to(path))
        matches = [name for name in under if Path(name).name == name_in_folder]
    if len(matches) != 1:
        return None
    entry = entries[matches[0]]
    check_size(entry.size, matches[0], limit_mib)
    return next(_contents([entry]))


def _link_target(name: str, link: _TreeEntry) -> Path:
    (written,) = _contents([link])
    return Path(name).parent / os.fsdecode(written)


def extract(
    commit: str,
    top: Path,
    paths: Sequence[str],
    is_wanted: Callable[[str], bool],
    target: Path,
    limit_mib: int,
) -> None:
    """Write the named files, the wanted ones under the named folders, and what links lead to."""
    entries = _entries(commit, top, paths)
    files, links = set(), {}
    waiting, seen = list(paths), set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        names = [path, *(parent.as_posix() for parent in Path(path).parents)]
        if path not in entries:
            names += (name for name in entries if path == "." or name.startswith(f"{path}/"))
        for name in names:
            if name in entries and entries[name].mode == _LINK:
                leads_to = posixpath.normpath(_link_target(name, entries[name]))
                if _is_inside(leads_to):
                    links[name] = target / leads_to
                    waiting.append(leads_to)
                else:
                    links[name] = _NOWHERE
            elif name in entries and (name == path or is_wanted(name)):
                check_size(entries[name].size, name, limit_mib)
                files.add(name)
    ordered = sorted(files)
    for name, content in zip(ordered, _contents(entries[name] for name in ordered), strict=True):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    for name, destination in links.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (target / name).symlink_to(destination)


def _is_inside(path: str) -> bool:
    return not posixpath.isabs(path) and ".." not in path.split("/") and "\0" not in path


def _entries(commit: str, top: Path, needed: Collection[str] = ()) -> dict[str, _TreeEntry]:
    """Every file of a commit and of its submodules, as far as those are checked out."""
    listing = os.fsdecode(git("ls-tree", "-r", "-l", "-z", commit, folder=top) or b"")
    entries = {}
    for line in filter(None, listing.split("\0")):
        details, _, name = line.partition("\t")
        mode, _, blob, size = details.split()
        if not _is_inside(name):
            continue
        if mode != _SUBMODULE:
            entries[name] = _TreeEntry(mode, blob, int(size) if size.isdigit() else 0, top)
        elif _is_checked_out(top / name):
            if commit_of(blob, top / name) is None and _overlaps(name, needed):
                problem = (
                    f"the submodule lacks its earlier commit. Run `git fetch origin {blob}` in it."
                )
                raise InputError(problem, name)
            inner = _entries(blob, top / name)
            entries |= {f"{name}/{path}": entry for path, entry in inner.items()}
    return entries


def _overlaps(folder: str, paths: Collection[str]) -> bool:
    return any(
        Path(path).is_relative_to(folder) or Path(folder).is_relative_to(path) for path in paths
    )


def _contents(entries: Iterable[_TreeEntry]) -> Iterator[bytes]:
    for repository, group in groupby(entries, attrgetter("repository")):
        asked = [f"{entry.blob}\n" for entry in group]
        printed = git("cat-file", "--batch", folder=repository, given="".join(asked).encode())
        stream = io.BytesIO(printed or b"")
        for _ in asked:
            header = stream.readline().split()
            if len(header) != 3:
                raise InputError(
                    "git lacks a file of that commit. Fetch the commit without a filter.",
                    str(repository),
                )
            yield stream.read(int(header[2]) + 1)[:-1]


def paths_from_top() -> Callable[[str], str | None]:
    """A function that gives a file's path as its repository has it, or None for what is no file."""
    top = Path.cwd()
    with suppress(InputError):
        top = top_of_repository(top) or top

    def path_of(file: str) -> str | None:
        if not os.path.isfile(file):  # noqa: PTH113 (it takes any text without raising)
            return None
        real = Path(file).resolve()
        return (real.relative_to(top) if real.is_relative_to(top) else Path(file)).as_posix()

    return cache(path_of)
