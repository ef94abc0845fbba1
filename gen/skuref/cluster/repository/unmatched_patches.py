"""Leaving out the patches for a remote base or chart, so that Kustomize applies the others.

Kustomize refuses a patch, a `replicas` entry or a merged ConfigMap whose object is not there.
"""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from skuref.base.core.errors import InputError
from skuref.base.documents import Document, Field, yaml_documents
from skuref.base.documents.yaml_text import objects_yaml
from skuref.cluster.repository.contents import Contents
from skuref.cluster.repository.kustomization import ENTRY, RESOURCES, KustomizationCopy

_GENERATED_KINDS = {"configmapgenerator": "configmap", "secretgenerator": "secret"}
_SCALED_KINDS = ("deployment", "statefulset", "replicaset", "replicationcontroller")


class _Objects(Struct):
    """The objects at hand under one kustomization, by kind and by name as written."""

    names: set[tuple[str, str]] = set()
    lacks_remote: bool = False

    def may_have(self, name: str, *kinds: str) -> bool:
        """Whether one may have this name, once a prefix and a suffix are added."""
        return any(kind in kinds and own in name for kind, own in self.names)


def leave_out_unmatched(copy: KustomizationCopy, inputs: Mapping[Path, Contents]) -> list[Field]:
    """Rewrite the copy's kustomizations that lack something remote. Gives the patches left out."""
    pruner = _Pruner(copy, inputs)
    pruner.visit(ENTRY)
    left_out = [patch.value for patch in pruner.left_out]
    copy.patches = [patch for patch in copy.patches if patch.value not in left_out]
    return pruner.left_out


class _Pruner:
    def __init__(self, copy: KustomizationCopy, inputs: Mapping[Path, Contents]) -> None:
        self._copy, self._inputs = copy, inputs
        self._objects: dict[Path, _Objects] = {}
        self.left_out: list[Field] = []

    def visit(self, path: Path) -> _Objects:
        if contents := self._inputs.get(path):
            names = {(manifest.kind, manifest.name) for manifest in contents.manifests}
            return _Objects(names, any(entry.cause == "remote" for entry in contents.unread))
        file = path / "kustomization.yaml"
        if path in self._objects or file not in self._copy.files:
            return self._objects.get(path, _Objects())
        objects = self._objects[path] = _Objects(lacks_remote=path in self._copy.lacking_remote)
        config = json.loads(str(self._copy.files[file]))
        for key, entries in config.items():
            if key.casefold() in RESOURCES:
                for included in (self.visit(_resolved(path, entry)) for entry in entries):
                    objects.names |= included.names
                    objects.lacks_remote |= included.lacks_remote
            elif kind := _GENERATED_KINDS.get(key.casefold()):
                made = (entry for entry in entries if not _changes_another(entry))
                objects.names.update((kind, _name(entry)) for entry in made)
        if objects.lacks_remote:
            for key, entries in config.items():
                if isinstance(entries, list):
                    config[key] = list(self._matched(key.casefold(), entries, path))
            self._copy.files[file] = json.dumps(config, ensure_ascii=False)
        return objects

    def _matched(self, key: str, entries: list[Any], folder: Path) -> Iterator[Any]:
        objects = self._objects[folder]
        for entry in entries:
            if key == "patchesstrategicmerge":
                if text := self._matched_patches(self._text(folder, entry), objects):
                    yield self._copy.inline(text, folder)
            elif key == "patches" and isinstance(entry, dict) and "target" not in entry:
                written = entry.get("patch") or self._text(folder, entry.get("path", ""))
                if not written:
                    yield entry
                elif text := self._matched_patches(written, objects):
                    others = {name: value for name, value in entry.items() if name != "path"}
                    yield others | {"patch": text}
            elif key == "replicas":
                if objects.may_have(_name(entry), *_SCALED_KINDS):
                    yield entry
            elif key in _GENERATED_KINDS and _changes_another(entry):
                if objects.may_have(_name(entry), _GENERATED_KINDS[key]):
                    yield entry
            else:
                yield entry

    def _text(self, folder: Path, reference: str) -> str:
        return str(self._copy.files.get(_resolved(folder, reference), ""))

    def _matched_patches(self, text: str, objects: _Objects) -> str:
        """The patches in a text that may have an object. Kustomize reports any that is invalid."""
        try:
            patches = yaml_documents(Document("", text), last_key_wins=True)
        except InputError:
            return text
        kept = []
        for patch in patches:
            kind, name = patch.get("kind").value, patch.get("metadata", "name").value
            if kind and name and not objects.may_have(str(name), str(kind).lower()):
                self.left_out.append(patch)
            else:
                kept.append(patch.value)
        if len(kept) == len(patches):
            return text
        return objects_yaml(kept) if kept else ""


def _resolved(folder: Path, reference: str) -> Path:
    return Path(os.path.normpath(folder / reference))


def _name(entry: Any) -> str:
    return str(entry.get("name", "")) if isinstance(entry, dict) else ""


def _changes_another(generator: Any) -> bool:
    return isinstance(generator, dict) and generator.get("behavior") in ("merge", "replace")
