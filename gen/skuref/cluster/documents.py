"""Manifests as text, each with its origin, and what was left unread on the way there."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from skuref.cluster.search import TEMPLATE_SUFFIXES, ManifestFile
from skuref.core.errors import InputError
from skuref.documents import Document, read, yaml_documents
from skuref.kubernetes.manifests import LIMIT_MIB, SUFFIXES

TEMPLATE = "an unrendered template"
NO_MANIFEST = "no manifest"
PATCH = "a Kustomize patch"

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml")
_POOL_KIND = re.compile(r"""kind"?\s*[:=]\s*["']?(NodePool|Provisioner)\b""")
_TERRAFORM_POOL = re.compile(r"node_groups?\b|node_pool\b")


class ManifestDocument(NamedTuple):
    """A text that may hold manifests.

    One that the user named must be readable. One that was found in a folder may be anything.
    """

    document: Document
    origin: Literal["named", "found"]


class Skipped(NamedTuple):
    """A file in a folder that was not read as manifests."""

    file: str
    reason: str
    has_pools: bool = False
    """It makes nodes all the same, so the pools that were read are not all that there are."""


FileOutcome: TypeAlias = ManifestDocument | Skipped | InputError
"""What became of one file."""


def documents_of(files: Sequence[ManifestFile]) -> Iterator[FileOutcome]:
    """Each file's text, or why it has none. Raises InputError for a file that the user named."""
    searched = [file for file in files if not file.is_named and not file.left_out_because]
    patches = {patch for file in searched for patch in _patches_named_in(Path(file.path))}
    for file in files:
        if file.is_named:
            yield ManifestDocument(read(file.path, LIMIT_MIB, file.name), "named")
        elif file.left_out_because:
            yield Skipped(file.name, file.left_out_because)
    for file in searched:
        yield from _found(file, patches)


def skipped_template(document: Document) -> Iterator[Skipped]:
    """A template is worth mentioning if it makes nodes, or is named as a manifest would be."""
    name, text = document.name, document.text
    in_terraform = name.endswith(".tf") and _TERRAFORM_POOL.search(text)
    has_pools = bool(in_terraform or _POOL_KIND.search(text))
    if has_pools or name.lower().removesuffix(".gz").endswith(SUFFIXES):
        yield Skipped(name, TEMPLATE, has_pools)


def _found(file: ManifestFile, patches: set[Path]) -> Iterator[FileOutcome]:
    try:
        document = read(file.path, LIMIT_MIB, file.name)
    except InputError as error:
        is_yaml = ".yaml" in file.name.lower() or ".yml" in file.name.lower()
        yield error if is_yaml else Skipped(file.name, NO_MANIFEST)
        return
    if Path(file.path).resolve() in patches:
        yield Skipped(file.name, PATCH)
    elif _is_template(Path(file.path), document.text):
        yield from skipped_template(document)
    else:
        yield ManifestDocument(document, "found")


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


def _is_template(path: Path, text: str) -> bool:
    charts = (folder.parent for folder in path.parents if folder.name == "templates")
    in_chart = "{{" in text and any((chart / "Chart.yaml").is_file() for chart in charts)
    return in_chart or path.suffix.lower() in TEMPLATE_SUFFIXES
