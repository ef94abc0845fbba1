"""A copy of a kustomization and all that it includes, without what must not be followed.

Kustomize has no switch that keeps it off the network, and Flux lets it load files from anywhere.
So each reference is checked here, and replaced by the path of a copy.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from skuref.base.core.errors import InputError
from skuref.base.documents import Document, Field, yaml_documents
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.documents.yaml_text import plain
from skuref.cluster.repository.contents import (
    Cause,
    Unread,
    is_named_for_nodes,
    without_password,
)
from skuref.cluster.repository.places import embedded_yaml
from skuref.cluster.repository.release import HelmRelease
from skuref.cluster.repository.repository import Repository
from skuref.cluster.repository.tree import CHART, kustomization_in

ENTRY = Path("entry")
"""The folder of the copy that is built."""

_REMOTE = re.compile(r"(?i)(?!file:)([a-z][a-z0-9+]*://|git::|[\w-]+@[\w.-]+[:/]|github\.com[:/])")
# Kustomize takes its keys in any letter case.
RESOURCES = ("resources", "bases", "components")
_PATCH_FILES = ("patchesstrategicmerge", "paths")
_PLUGINS = ("transformers", "generators", "validators")
_DATA_FILES = ("files", "envs")
_OTHER_FILES = ("crds", "configurations")
_ONE_FILE = ("path", "env", "targetfilepath")
_NESTED = ("patches", "patchesjson6902", "replacements", "configmapgenerator")
_CHARTS = ("helmcharts", "helmchartinflationgenerator")
_SECRET_KEYS = ("name", "namespace", "behavior", "type", "options")
_NEED_NO_CHECK = (
    *("namespacetransformer", "labeltransformer", "annotationstransformer", "prefixtransformer"),
    *("suffixtransformer", "prefixsuffixtransformer", "imagetagtransformer"),
    *("replicacounttransformer", "sortordertransformer", "hashtransformer"),
)
_CHECKED_PLUGINS = (
    *("patchtransformer", "patchjson6902transformer", "patchstrategicmergetransformer"),
    *("replacementtransformer", "configmapgenerator", "valueaddtransformer"),
)
# From kubernetes-sigs/kustomize, api/types/helmchartargs.go
_CHART_ENTRY = DeclaredFields(
    modelled="""
        name chartName repo version releaseName namespace valuesFile valuesInline
        additionalValuesFiles apiVersions kubeVersion
    """,
    harmless="includeCRDs skipHooks skipTests debug devel",
)
_HELM_GLOBALS = DeclaredFields(modelled="chartHome", harmless="configHome")
_DEEPEST = 50


class _LeftOutError(Exception):
    """An entry cannot be copied, and has been noted."""


class KustomizationCopy:
    """The checked files of a kustomization. Collecting them runs no program."""

    def __init__(self, config: Field, folder: Path, repository: Repository) -> None:
        """Collect the files of the kustomization `config`, whose references start at `folder`."""
        self._repository, self._tree = repository, repository.tree
        self.files: dict[Path, Path | str] = {}
        """The source file, or the text, for each path in the copy."""
        self.used: set[Path] = set()
        self.resources: list[Path] = []
        self.patches: list[Field] = []
        self.patch_files: set[Path] = set()
        self.releases: dict[Path, HelmRelease] = {}
        """Each chart's release, by the file of the copy that is to hold its objects."""
        self.other_fields: dict[Path, list[Field]] = {}
        """The fields of each chart's entry that are not modelled, by the same file."""
        self.unread: list[Unread] = []
        self.has_remote = False
        self.lacking_remote: set[Path] = set()
        """The folders of the copy from whose kustomization a remote resource is left out."""
        self._depth = 0
        checked = self._whole(config, folder, ENTRY) | {"buildMetadata": ["originAnnotations"]}
        self.files[ENTRY / "kustomization.yaml"] = json.dumps(checked, ensure_ascii=False)

    def _checked(self, config: Field, folder: Path, copy: Path) -> dict[str, Any]:
        """A mapping of a kustomization, as it is written to the folder `copy`."""
        checked: dict[str, Any] = {}
        for key, field in config.items():
            name = key.casefold()
            if not field or name in (*_CHARTS, "helmglobals", "buildmetadata"):
                continue
            if name in _ONE_FILE:
                checked[key] = self._file(field, folder, copy, is_patch=name == "path")
            elif name == "openapi":
                checked[key] = self._checked(field, folder, copy)
            elif name == "patch":
                self._add_patch(lambda: embedded_yaml(field))  # noqa: B023
                checked[key] = field.prose()
            elif check := self._check_of_entries(name):
                checked[name if name == "resources" else key] = list(
                    _kept(check, field, folder, copy)
                )
            else:
                checked[key] = plain(field.value)
        if charts := list(self._charts(config, folder, copy)):
            checked["resources"] = [*checked.get("resources", ()), *charts]
        return checked

    def _check_of_entries(self, name: str) -> Callable[[Field, Path, Path], Any] | None:
        checks = (
            (RESOURCES, self._resource),
            (_PATCH_FILES, self._patch),
            (_PLUGINS, self._plugin),
            (_DATA_FILES, self._data_file),
            (_OTHER_FILES, self._file),
            (_NESTED, self._nested),
            (("secretgenerator",), _empty_secret),
        )
        return next((check for names, check in checks if name in names), None)

    def _nested(self, entry: Field, folder: Path, copy: Path) -> Any:
        check = self._checked if isinstance(entry.value, dict) else self._patch
        return check(entry, folder, copy)

    def _leave_out(
        self, entry: Field, cause: Cause, reason: str, pools: bool, *remote: str
    ) -> _LeftOutError:
        # A patch beside a reference may change what that brings in.
        self.unread.append(
            Unread.at(entry, cause, reason, entry.root.value, may_hold_pools=pools, remote=remote)
        )
        return _LeftOutError()

    def _find(self, entry: Field, folder: Path) -> Path:
        reference = entry.prose()
        shown = without_password(reference)
        if _REMOTE.match(reference):
            reason = f"this kustomization includes {shown}, which skuref does not download"
            raise self._leave_out(entry, "remote", reason, is_named_for_nodes(shown), shown)
        path = None if "://" in reference else self._tree.find(folder, reference)
        if path is None:
            reason = f"this kustomization includes {shown}, which is outside the repository"
            raise self._leave_out(entry, "refused", reason, is_named_for_nodes(shown))
        if not self._tree.exists(path):
            raise self._leave_out(
                entry, "failed", f"this kustomization includes {shown}, which is missing", False
            )
        return path

    def _file(self, entry: Field, folder: Path, copy: Path, is_patch: bool = False) -> str:
        path = self._find(entry, folder)
        self.used.add(path)
        text = self.files[self._tree.copy_of(path)] = self._tree.read(path).text
        if is_patch:
            self.patch_files.add(path)
            self._add_patch(lambda: yaml_documents(Document(self._tree.name_of(path), text)))
        return _way(copy, self._tree.copy_of(path))

    def _add_patch(self, parse: Callable[[], list[Field]]) -> None:
        with suppress(InputError):  # Kustomize says what is wrong with it.
            self.patches = parse() + self.patches

    def _resource(self, entry: Field, folder: Path, copy: Path) -> str:
        if _REMOTE.match(entry.prose()):
            if self._repository.programs.allow_remote:
                self.has_remote = True
                return entry.prose()
            self.lacking_remote.add(copy)
        path = self._find(entry, folder)
        if not path.is_dir():
            self.resources.append(path)
            return self._file(entry, folder, copy)
        file = kustomization_in(path)
        real = file and self._tree.find(path, file.name)
        if real is None:
            reason = f"this kustomization includes {entry.prose()}, which has no kustomization"
            raise self._leave_out(entry, "failed", reason, False)
        if (target := self._tree.copy_of(path) / "kustomization.yaml") not in self.files:
            self._add_kustomization(real, path, target)
        return _way(copy, target.parent)

    def _add_kustomization(self, file: Path, folder: Path, target: Path) -> None:
        self.used.add(file)
        self.files[target] = ""  # Kustomize itself reports a circle.
        document = self._tree.read(file)
        if self._depth == _DEEPEST:
            raise InputError(f"nested past the limit of {_DEEPEST} bases", document.name)
        self._depth += 1
        config = next(iter(yaml_documents(document)), None)
        if config is None:
            raise InputError("Kustomize refuses an empty kustomization", document.name)
        self.files[target] = json.dumps(
            self._whole(config, folder, target.parent), ensure_ascii=False
        )
        self._depth -= 1

    def _whole(self, config: Field, folder: Path, copy: Path) -> dict[str, Any]:
        try:
            # Kustomize refuses one from which every entry has been left out.
            return {"resources": []} | self._checked(config, folder, copy)
        except _LeftOutError:
            raise config.error("this kustomization needs a file that skuref cannot read") from None

    def inline(self, text: str, copy: Path) -> str:
        """Write an inline text to a file. Kustomize takes text that it cannot parse for a path."""
        target = Path("inline", f"{len(self.files)}.yaml")
        self.files[target] = text
        return _way(copy, target)

    def _patch(self, entry: Field, folder: Path, copy: Path) -> str:
        if not _is_inline(entry):
            return self._file(entry, folder, copy, is_patch=True)
        self._add_patch(lambda: embedded_yaml(entry))
        return self.inline(entry.prose(), copy)

    def _data_file(self, entry: Field, folder: Path, copy: Path) -> str:
        """Copy a ConfigMap's file. A missing one is left out, since it cannot bear on nodes."""
        key, equals, reference = entry.prose().rpartition("=")
        path = self._tree.find(folder, reference)
        if path and not self._tree.exists(path) and not _REMOTE.match(reference):
            raise _LeftOutError
        path = self._find(entry.holding(reference), folder)
        self.used.add(path)
        self.files[self._tree.copy_of(path)] = path
        return f"{key}{equals}{_way(copy, self._tree.copy_of(path))}"

    def _plugin(self, entry: Field, folder: Path, copy: Path) -> str:
        if _is_inline(entry):
            configs = embedded_yaml(entry)
        elif (path := self._find(entry, folder)).is_file():
            self.used.add(path)
            configs = yaml_documents(self._tree.read(path))
        else:
            raise self._leave_out(
                entry, "refused", "skuref does not run plugins from a folder", False
            )
        for config in configs:
            kind = config["kind"].prose()
            is_known = kind.casefold() in (*_NEED_NO_CHECK, *_CHECKED_PLUGINS)
            if config["apiVersion"].prose() != "builtin" or not is_known:
                if re.search("(?i)secret|sops", kind):
                    raise _LeftOutError
                raise self._leave_out(
                    entry, "refused", f"skuref does not run the Kustomize plugin {kind}", False
                )
        checked = (self._checked(config, folder, copy) for config in configs)
        return self.inline("\n---\n".join(map(json.dumps, checked)), copy)

    def _charts(self, config: Field, folder: Path, copy: Path) -> Iterator[str]:
        """Each chart is rendered apart, and comes in as a file."""
        home = config.get("helmGlobals", "chartHome").prose("charts")
        for key, field in config.items():
            if key.casefold() not in _CHARTS:
                continue
            for entry in field:
                target = Path("releases", f"{len(self.releases)}.yaml")
                self.releases[target] = release = self._release(entry, folder, home)
                self.used.update(release.value_files)
                others = (*_CHART_ENTRY.others(entry), *_HELM_GLOBALS.others(config["helmGlobals"]))
                self.other_fields[target] = [
                    other
                    for other in others
                    if (other.key, other.value) != ("valuesMerge", "override")  # the default
                ]
                yield _way(copy, target)

    def _release(self, entry: Field, folder: Path, home: str) -> HelmRelease:
        name = entry["name"].prose() or entry["chartName"].prose()
        # Kustomize keeps a chart that it has pulled in a folder named for its version.
        places = (f"{home}/{name}-{entry['version'].prose()}/{name}", f"{home}/{name}")
        found = (self._tree.find(folder, place) for place in places)
        local = next((path for path in found if path and self._tree.exists(path / CHART)), None)
        release = HelmRelease(
            at=entry,
            title=f"the kustomization's chart {name}",
            name=entry["releaseName"].prose("release-name"),
            namespace=entry["namespace"].prose(),
            folder=local,
            chart=name,
            repository=entry["repo"].prose(),
            version=entry["version"].prose(),
            api_versions=list(map(Field.prose, entry["apiVersions"])),
            kube_version=entry["kubeVersion"].prose(),
        )

        def add_file(file: str) -> None:
            path = None if "://" in file else self._tree.find(folder, file)
            release.add_values_file(path, file, self._tree)

        if file := entry["valuesFile"].prose():
            add_file(file)
        release.add_values(entry["valuesInline"])
        for file in map(Field.prose, entry["additionalValuesFiles"]):
            add_file(file)
        return release


def _kept(
    check: Callable[[Field, Path, Path], Any], entries: Field, folder: Path, copy: Path
) -> Iterator[Any]:
    for entry in entries:
        with suppress(_LeftOutError):
            yield check(entry, folder, copy)


def _empty_secret(entry: Field, folder: Path, copy: Path) -> dict[str, Any]:
    """A Secret is made without its data, so that no message can show any."""
    return {key: plain(field.value) for key, field in entry.items() if key in _SECRET_KEYS}


def _is_inline(entry: Field) -> bool:
    return "\n" in entry.prose() or entry.prose().startswith("{")


def _way(folder: Path, target: Path) -> str:
    """A relative path that starts with ./, so that Kustomize cannot take it for an address."""
    return f"./{Path(os.path.relpath(target, folder)).as_posix()}"
