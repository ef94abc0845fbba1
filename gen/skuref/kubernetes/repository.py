"""Manifests as they lie in a repository: among templates, patches and files of other kinds.

A file that the user names must be readable. In a folder, what is no manifest is skipped, and a
manifest that is broken is set aside with its error.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.documents import Document, read
from skuref.documents.fields import yaml_documents
from skuref.documents.files import files_under, is_folder, name_of_path
from skuref.kubernetes.manifests import LIMIT_MIB, SUFFIXES, Manifest, TemplateError, parse

TEMPLATE = "an unrendered template"
NO_MANIFEST = "no manifest"
PATCH = "a Kustomize patch"
EXCLUDED = "excluded"

_TEMPLATE_SUFFIXES = (".tf", ".tpl", ".tftpl", ".tmpl", ".j2", ".gotmpl", ".template")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml")
_HAS_KIND = re.compile(r"""(?m)(^|[{,])[ \t-]*["']?kind["']?[ \t]*:""")
_HAS_API = re.compile(r"""(?m)(^|[{,])[ \t-]*["']?apiVersion["']?[ \t]*:""")
_POOL_KIND = re.compile(r"""kind"?\s*[:=]\s*["']?(NodePool|Provisioner)\b""")
_TERRAFORM_POOL = re.compile(r"node_groups?\b|node_pool\b")


class Skipped(NamedTuple):
    """A file in a folder that was not read as manifests."""

    file: str
    reason: str
    has_pools: bool = False
    """It makes nodes all the same, so the pools that were read are not all that there are."""


class Repository(NamedTuple):
    """What was found under the given paths."""

    manifests: list[Manifest]
    named: frozenset[str]
    """The files that the user named."""
    skipped: list[Skipped]
    errors: list[InputError]


def read_repository(
    paths: Sequence[str], exclude: Sequence[str], is_read: Callable[[Manifest], bool]
) -> Repository:
    """`is_read` says whether a mapping with no kind is of use, as a list of node groups is."""
    named = [read(path, LIMIT_MIB) for path in dict.fromkeys(paths) if not is_folder(path)]
    found = Repository(
        [manifest for document in named for manifest in parse(document)],
        frozenset(document.name for document in named),
        [],
        [],
    )
    seen = {Path(path).resolve() for path in found.named}
    for folder in filter(is_folder, dict.fromkeys(paths)):
        files = []
        for file in files_under(folder, (*SUFFIXES, *_TEMPLATE_SUFFIXES)):
            if (real := Path(file).resolve()) not in seen:
                seen.add(real)
                if _is_excluded(file, folder, exclude):
                    found.skipped.append(Skipped(name_of_path(file), EXCLUDED))
                else:
                    files.append(file)
        patches = {patch for file in files for patch in _patches_named_in(Path(file))}
        for file in files:
            _read_found(file, Path(file).resolve() in patches, is_read, found)
    return found


def is_searched(name: str) -> bool:
    """Whether a file of this name is looked at, when it is found in a folder."""
    return name.lower().removesuffix(".gz").endswith((*SUFFIXES, *_TEMPLATE_SUFFIXES))


def real_files(paths: Sequence[str], exclude: Sequence[str]) -> set[Path]:
    """The files that would be read, with links resolved."""
    files = [path for path in paths if not is_folder(path)]
    for folder in filter(is_folder, paths):
        searched = files_under(folder, (*SUFFIXES, *_TEMPLATE_SUFFIXES))
        files += (file for file in searched if not _is_excluded(file, folder, exclude))
    return {Path(file).resolve() for file in files}


def _is_excluded(file: str, folder: str, patterns: Sequence[str]) -> bool:
    """A pattern may match a file or a folder above it, by its name or by the end of its path."""
    inside = Path(file).relative_to(folder)
    places = [Path(folder, part) for part in (inside, *inside.parents[:-1])]
    tidy = [pattern.removeprefix("./").removeprefix("**/").rstrip("/") for pattern in patterns]
    return any(
        fnmatchcase(place.as_posix(), start + pattern)
        for place in places
        for pattern in tidy
        for start in ("", "*/")
    )


def _patches_named_in(path: Path) -> Iterator[Path]:
    if path.name.lower() not in _KUSTOMIZATIONS:
        return
    with suppress(InputError):  # It is reported when the file is read in its turn.
        for root in yaml_documents(read(str(path), LIMIT_MIB)):
            for key in ("patches", "patchesStrategicMerge", "patchesJson6902"):
                for patch in root[key]:
                    name = (patch["path"] if isinstance(patch.value, dict) else patch).prose()
                    if name.lower().endswith(SUFFIXES) and name.isprintable():
                        yield (path.parent / name).resolve()


def _read_found(
    file: str, is_patch: bool, is_read: Callable[[Manifest], bool], found: Repository
) -> None:
    text, path, file = None, file, name_of_path(file)
    try:
        text = read(path, LIMIT_MIB).text
        if is_patch:
            found.skipped.append(Skipped(file, PATCH))
        elif _is_template(Path(file), text):
            raise TemplateError(TEMPLATE, file)
        elif manifests := list(filter(is_read, parse(Document(file, text), skip_helm=True))):
            found.manifests.extend(manifests)
        else:
            found.skipped.append(Skipped(file, NO_MANIFEST))
    except TemplateError:
        terraform = file.endswith(".tf") and _TERRAFORM_POOL.search(text or "")
        has_pools = bool(terraform or _POOL_KIND.search(text or ""))
        if has_pools or file.lower().removesuffix(".gz").endswith(SUFFIXES):
            found.skipped.append(Skipped(file, TEMPLATE, has_pools))
    except InputError as error:
        if _is_meant_as_manifest(file, text):
            found.errors.append(error)
        else:
            found.skipped.append(Skipped(file, NO_MANIFEST))


def _is_template(path: Path, text: str) -> bool:
    charts = (folder.parent for folder in path.parents if folder.name == "templates")
    in_chart = "{{" in text and any((chart / "Chart.yaml").is_file() for chart in charts)
    return in_chart or path.suffix.lower() in _TEMPLATE_SUFFIXES


def _is_meant_as_manifest(file: str, text: str | None) -> bool:
    if text is None:
        return ".yaml" in file.lower() or ".yml" in file.lower()
    starts_with_api = re.search(r"(?m)^apiVersion:.*/|^apiVersion: v1$", text) and "spec:" in text
    return bool(starts_with_api or (_HAS_KIND.search(text) and _HAS_API.search(text)))
