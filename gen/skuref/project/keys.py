"""The plugin's keys, with their paths resolved against the folder of mkdocs.yml."""

import glob
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skuref.catalog import Inputs
from skuref.documents.files import files_under, is_folder
from skuref.kubernetes.nodes import NODE_SUFFIXES
from skuref.prices.reading import NO_PRICES
from skuref.project.project import Project
from skuref.sources.reading import BUNDLED

PATH_KEYS = ("sources", "rules", "node_classes", "nodes", "prices", "manifests")


def is_on_disk(entry: str) -> bool:
    """False for standard input, bundled data and `none`, which no folder bears on."""
    return entry not in ("-", NO_PRICES) and not entry.startswith(BUNDLED)


class ProjectKeys:
    """Patterns are matched anew on each call, so that a file which appears later is seen."""

    def __init__(self, keys: Mapping[str, Any], folder: Path) -> None:
        self._keys = keys
        self._folder = folder

    def project(self) -> Project:
        """The project that the keys describe."""
        inputs = Inputs(
            sources=self._paths("sources"),
            rules=self._paths("rules"),
            node_classes=self._paths("node_classes"),
            nodes=self._paths("nodes"),
            prices=self._paths("prices"),
            settings=self._keys.get("settings") or {},
            models=self._keys.get("models") or (),
        )
        return Project(inputs, self._paths("manifests"), baseline_side=self._baseline())

    def unmatched(self) -> Iterator[str]:
        """A warning for each pattern that matches nothing."""
        for key in PATH_KEYS:
            uses_bundled = key in ("sources", "prices") and not self._paths(key)
            effect = ", so the site shows the bundled data" if uses_bundled else ""
            for pattern in self._keys.get(key) or ():
                if not self._resolve(pattern):
                    yield f"In {key}, nothing matches {pattern}{effect}."

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Each file that is read now, with its size and its time of change."""
        paths = [path for key in PATH_KEYS for path in self._paths(key)]
        files = []
        for path in filter(None, (*paths, self._baseline())):
            files += files_under(path, NODE_SUFFIXES) if is_folder(path) else [path]
        states = {file: Path(file).stat() for file in files if Path(file).is_file()}
        return [(file, state.st_size, state.st_mtime_ns) for file, state in states.items()]

    def _baseline(self) -> str | None:
        baseline: str | None = self._keys.get("baseline")
        if baseline and (self._folder / baseline).exists():
            return _for_messages(self._folder / baseline)
        return baseline

    def _paths(self, key: str) -> list[str]:
        return [path for entry in self._keys.get(key) or () for path in self._resolve(entry)]

    def _resolve(self, path: str) -> list[str]:
        if not is_on_disk(path):
            return [path]
        if "*" not in path:
            return [_for_messages(self._folder / path)]
        matches = glob.glob(path, root_dir=self._folder, recursive=True)  # noqa: PTH207
        return [_for_messages(self._folder / entry) for entry in sorted(matches)]


def _for_messages(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
