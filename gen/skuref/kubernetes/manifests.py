"""The Kubernetes objects in files, folders or a pipe."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skuref.core.errors import InputError
from skuref.documents import Document, Field, expand, read, yaml_documents

LIMIT_MIB = 256
SUFFIXES = (".yaml", ".yml", ".json")

# Braces are YAML syntax, so these become the one kind of placeholder that is plain text.
_BRACED_PLACEHOLDER = re.compile(r"\{\{[^\n]{0,400}?\}\}|\$\{[^{}\n]{0,400}\}")
_HELM = re.compile(r"\{\{-|\{\{ ?(\.Values|\.Release|\.Chart|include|if|range|with|end|toYaml)\b")
RUN_HELM = "This is an unrendered Helm template. Run `helm template` and pass its output."


class Manifest(NamedTuple):
    """One Kubernetes object."""

    kind: str
    """In lower case."""
    root: Field

    @property
    def name(self) -> str:
        """Its name, or the start of a generated one."""
        metadata = self.root["metadata"]
        return metadata["name"].prose() or metadata["generateName"].prose() or "unnamed"

    @property
    def namespace(self) -> str:
        """Its namespace, or the empty string."""
        return self.root["metadata"]["namespace"].prose()


def read_manifests(paths: Iterable[str]) -> list[Manifest]:
    """Every object in the files and folders."""
    return [
        manifest for path in expand(paths, SUFFIXES) for manifest in parse(read(path, LIMIT_MIB))
    ]


def parse(document: Document) -> list[Manifest]:
    """JSON goes through the YAML parser too, which gives it line numbers."""
    text = _BRACED_PLACEHOLDER.sub("<placeholder>", document.text)
    try:
        roots = yaml_documents(Document(document.name, text))
    except InputError as error:
        if helm := _HELM.search(document.text):
            line = document.text.count("\n", 0, helm.start()) + 1
            raise InputError(RUN_HELM, document.name, line) from error
        raise
    return [manifest for root in roots for manifest in unpack(root)]


def unpack(root: Field, kind: str = "") -> Iterator[Manifest]:
    """An object, or those in a List. Anything else, such as a chart's values, is passed over."""
    if isinstance(root.value, dict):
        kind = root["kind"].prose(kind).strip().lower()
        if not kind.endswith("list"):
            if kind:
                yield Manifest(kind, Field(root.value, root.file, root.line))
            elif root["apiVersion"] and root["spec"]:
                raise root.error("this object has no kind")
            return
        root, kind = root["items"], kind.removesuffix("list")
    if isinstance(root.value, list):
        for item in root:
            if isinstance(item.value, dict):
                yield from unpack(item, kind)
