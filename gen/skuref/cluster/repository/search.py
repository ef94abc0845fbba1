"""Which files a list of files and folders stands for."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skuref.base.documents.files import files_under, is_folder, name_of_path
from skuref.base.kubernetes.manifests import SUFFIXES

_TOOLS_FOLDERS = re.compile(r"\.(git.*|terraform|.*cache|.*venv|tox|nox|\..*)|node_modules")
"""Folders that are not even looked at."""
CODE_SUFFIXES = (
    *(".sh", ".bash", ".ps1", ".py", ".rb", ".php", ".js", ".mjs", ".jsx", ".ts", ".tsx"),
    *(".go", ".rs", ".java", ".kt", ".scala", ".cs", ".c", ".cpp", ".h"),
)
TERRAFORM_SUFFIXES = (".tf", ".tofu")
TERRAFORM_JSON_SUFFIXES = (".tf.json", ".tofu.json")
VARIABLE_SUFFIXES = (".tfvars", ".tfvars.json")
TERRAGRUNT = "terragrunt.hcl"
TEMPLATE_SUFFIXES = (
    *(".tpl", ".tftpl", ".tmpl", ".j2", ".gotmpl", ".template"),
    *(".jsonnet", ".libsonnet", ".cue"),
)
SEARCHED = (
    *(*SUFFIXES, *TEMPLATE_SUFFIXES, "kustomization"),
    *(*TERRAFORM_SUFFIXES, *VARIABLE_SUFFIXES, TERRAGRUNT),
)


class LeftOut(StrEnum):
    """Why a file in a folder is not read."""

    EXCLUDED = "excluded"
    IGNORED = "ignored by git"
    HIDDEN = "in a hidden folder"
    LEAVES_REPOSITORY = "a link that leaves the repository"


class Location(NamedTuple):
    """A file or a folder. `path` differs from `name` for a copy, such as one taken from git."""

    name: str
    path: str


class ManifestFile(NamedTuple):
    """A file that the user named, or that lies in a folder which they named."""

    name: str
    path: str
    real: Path
    is_named: bool
    left_out_because: LeftOut | None = None


def in_place(paths: Iterable[str]) -> list[Location]:
    """Paths that go by their own names."""
    return [Location(path, path) for path in dict.fromkeys(paths)]


def is_searched(name: str) -> bool:
    """Whether a file of this name is looked at, when it lies in a folder."""
    return name.lower().removesuffix(".gz").endswith((*SEARCHED, *CODE_SUFFIXES))


def may_lead_to_input(link: Path) -> bool:
    """Whether a link that is not followed could stand for a folder, or for a file that is read."""
    is_input = is_searched(link.name) and link.suffix not in CODE_SUFFIXES
    is_other_file = os.path.isfile(link) and not is_input  # noqa: PTH113 (it never raises)
    return not link.name.startswith(".") and not is_other_file


def work_tree_of(path: Path) -> Path | None:
    """The nearest git work tree that holds a real path."""
    return next((top for top in (path, *path.parents) if os.path.exists(top / ".git")), None)  # noqa: PTH110


def is_within(path: Path, top: Path) -> bool:
    """Whether a real path lies under `top`, and not among git's own files."""
    return path.is_relative_to(top) and ".git" not in path.relative_to(top).parts


def find_files(
    locations: Sequence[Location], exclude: Sequence[str] = (), ignored: Collection[Path] = ()
) -> list[ManifestFile]:
    """Each file once, the named ones first. `ignored` holds the real paths that git ignores."""
    files: dict[Path, ManifestFile] = {}
    for name, path in locations:
        if not is_folder(path):
            real = Path(path).resolve()
            files.setdefault(real, ManifestFile(name_of_path(name), path, real, True))
    named = [Path(location.path).resolve() for location in locations]
    for location in locations:
        if is_folder(location.path):
            for file in _files_in(location, named, exclude, ignored):
                earlier = files.setdefault(file.real, file)
                if earlier.left_out_because is LeftOut.HIDDEN:  # Its folder may be named too.
                    files[file.real] = file
    return list(files.values())


def _files_in(
    folder: Location, named: Sequence[Path], exclude: Sequence[str], ignored: Collection[Path]
) -> Iterator[ManifestFile]:
    """Links are followed within the folder's git work tree, and to the paths that are `named`."""
    real_folder = Path(folder.path).resolve()
    tops = [work_tree_of(real_folder) or real_folder, *named]
    links_out: list[str] = []

    def follows(link: Path) -> bool:
        target = Path(os.path.realpath(link))
        if any(is_within(target, top) for top in tops):
            return True
        if may_lead_to_input(link):
            links_out.append(str(link))
        return False

    paths = files_under(folder.path, (*SEARCHED, *CODE_SUFFIXES), _TOOLS_FOLDERS.fullmatch, follows)
    for path in (*paths, *sorted(links_out)):
        inside = Path(path).relative_to(folder.path)
        # The file and the folders above it, short of the one that the user named.
        steps = [inside, *inside.parents[:-1]]
        if inside.name.startswith("."):
            continue
        reason = LeftOut.LEAVES_REPOSITORY if path in links_out else None
        real = Path(path).parent.resolve() / inside.name if reason else Path(path).resolve()
        if is_excluded(exclude, folder.name, inside):
            reason = LeftOut.EXCLUDED
        elif ignored and any(real_folder / step in ignored for step in steps):
            reason = LeftOut.IGNORED
        elif any(step.name.startswith(".") for step in steps):
            if reason == LeftOut.LEAVES_REPOSITORY:
                continue
            reason = LeftOut.HIDDEN
        name = name_of_path(str(folder.name / inside))
        yield ManifestFile(name, path, real, False, reason)


def every_file(folder: str) -> list[Path]:
    """The files of any kind under a folder, by their paths in it. No link is followed."""
    links: list[Path] = []

    def follows(link: Path) -> bool:
        links.append(link)
        return False

    files = files_under(folder, ("",), _TOOLS_FOLDERS.fullmatch, follows)
    return [Path(path).relative_to(folder) for path in (*map(Path, files), *links)]


def is_excluded(exclude: Sequence[str], folder: str, inside: Path) -> bool:
    """Whether a pattern matches a file of a folder that the user named, or a folder between."""
    steps = (inside, *inside.parents[:-1])
    return any(_matches(pattern, folder, step) for pattern in exclude for step in steps)


def _matches(pattern: str, folder: str, inside: Path) -> bool:
    """A pattern matches a whole path or its end. Folders above the user's own do not count."""
    pattern = pattern.removeprefix("./").removeprefix("**/").rstrip("/")
    start = Path(folder).absolute()
    is_below_here = start.is_relative_to(Path.cwd())
    start = start.relative_to(Path.cwd() if is_below_here else start.parent)
    return fnmatchcase((folder / inside).as_posix(), pattern) or fnmatchcase(
        f"/{(start / inside).as_posix()}", f"*/{pattern}"
    )
