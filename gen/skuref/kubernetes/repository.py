"""Manifests as they lie in a repository: among templates, patches and files of other kinds.

A file that the user names must be readable. In a folder, what is no manifest is skipped, and a
manifest that is broken is set aside with its error.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.documents import Document, read
from skuref.documents.fields import yaml_documents
from skuref.kubernetes.manifests import LIMIT_MIB, SUFFIXES, Manifest, TemplateError, parse
from skuref.kubernetes.search import TEMPLATE_SUFFIXES, ManifestFile

TEMPLATE = "an unrendered template"
NO_MANIFEST = "no manifest"
PATCH = "a Kustomize patch"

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
    files: Sequence[ManifestFile], is_read: Callable[[Manifest], bool]
) -> Repository:
    """`is_read` says whether a mapping with no kind is of use, as a list of node groups is."""
    named = [read(file.path, LIMIT_MIB, file.name) for file in files if file.is_named]
    found = Repository(
        [manifest for document in named for manifest in parse(document)],
        frozenset(document.name for document in named),
        [Skipped(file.name, file.left_out_because) for file in files if file.left_out_because],
        [],
    )
    searched = [file for file in files if not file.is_named and not file.left_out_because]
    patches = {patch for file in searched for patch in _patches_named_in(Path(file.path))}
    for file in searched:
        _read_found(file, Path(file.path).resolve() in patches, is_read, found)
    return found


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
    source: ManifestFile, is_patch: bool, is_read: Callable[[Manifest], bool], found: Repository
) -> None:
    text, file = None, source.name
    try:
        text = read(source.path, LIMIT_MIB, file).text
        if is_patch:
            found.skipped.append(Skipped(file, PATCH))
        elif _is_template(Path(source.path), text):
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
    return in_chart or path.suffix.lower() in TEMPLATE_SUFFIXES


def _is_meant_as_manifest(file: str, text: str | None) -> bool:
    if text is None:
        return ".yaml" in file.lower() or ".yml" in file.lower()
    starts_with_api = re.search(r"(?m)^apiVersion:.*/|^apiVersion: v1$", text) and "spec:" in text
    return bool(starts_with_api or (_HAS_KIND.search(text) and _HAS_API.search(text)))
