"""The plugin's keys in mkdocs.yml, and reading what they name."""

import glob
import logging
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from mkdocs.config import config_options
from mkdocs.config.base import BaseConfigOption, Config, ValidationError

from skuref.catalog import Inputs
from skuref.core.frozen import FrozenDict
from skuref.documents.files import files_under, is_folder
from skuref.kubernetes.nodes import NODE_SUFFIXES
from skuref.prices.reading import NO_PRICES
from skuref.sources.reading import BUNDLED

_LISTS = ("sources", "rules", "node_classes", "nodes", "prices", "manifests")

OVERRIDES: ContextVar[Mapping[str, Any]] = ContextVar("overrides", default=FrozenDict())  # noqa: B039
"""The command line's replacements for the keys. They hold through every rebuild."""

log = logging.getLogger("skuref")
"""Not under `mkdocs`, where a warning about one bad record would fail a strict build."""


class _Paths(BaseConfigOption[list[str]]):
    def run_validation(self, value: object) -> list[str]:
        paths = [] if value is None else [value] if isinstance(value, str) else value
        if not isinstance(paths, list) or not all(isinstance(entry, str) for entry in paths):
            raise ValidationError("Expected one value or a list of them, as text.")
        return paths


class _Folder(BaseConfigOption[str]):
    def run_validation(self, value: object) -> str:
        parts = PurePosixPath(str(value or "").replace("\\", "/").strip("/")).parts
        if isinstance(value, dict | list) or any(
            part.startswith(".") or ":" in part for part in parts
        ):
            raise ValidationError("Expected a folder inside the site, such as reference/types.")
        return "".join(f"{part}/" for part in parts)


class Options(Config):  # type: ignore[no-untyped-call]
    """The keys under `skuref` in mkdocs.yml."""

    sources = _Paths()
    rules = _Paths()
    node_classes = _Paths()
    nodes = _Paths()
    prices = _Paths()
    models = _Paths()
    settings = config_options.Optional(config_options.Type(dict))
    manifests = _Paths()
    baseline = config_options.Optional(config_options.Type(str))
    path = _Folder()


def with_overrides(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of mkdocs.yml after the command line's. Settings are added to, and not replaced."""
    merged, own = {**options, **OVERRIDES.get()}, options.get("settings") or {}
    if "settings" in OVERRIDES.get():
        merged["settings"] = own | merged["settings"] if isinstance(own, dict) else own
    return merged


def is_on_disk(entry: str) -> bool:
    """False for standard input, bundled data and `none`, which no folder bears on."""
    return entry not in ("-", NO_PRICES) and not entry.startswith(BUNDLED)


class Project:
    """The options with their paths resolved against the folder of mkdocs.yml."""

    def __init__(self, options: Options, folder: Path) -> None:
        self._options, self._folder = options, folder
        found: dict[str, Any] = {key: self._paths(key) for key in _LISTS}
        self.manifests: list[str] = found.pop("manifests")
        self.inputs = Inputs(**found, settings=options.settings or {}, models=options.models)
        self.baseline = self.baseline_name = options.baseline
        if options.baseline and (folder / options.baseline).exists():
            self.baseline = _for_messages(folder / options.baseline)
            self.baseline_name = Path(options.baseline).name

    def unmatched(self) -> Iterator[str]:
        """A warning for each pattern that matches nothing."""
        for key in _LISTS:
            uses_bundled = key in ("sources", "prices") and not self._paths(key)
            for pattern in (entry for entry in self._options[key] if not self._resolve(entry)):
                effect = ", so the site shows the bundled data" if uses_bundled else ""
                yield f"In {key}, nothing matches {pattern}{effect}."

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Each file that is read now, with its size and its time of change."""
        paths = [*chain.from_iterable(map(self._paths, _LISTS)), self.baseline or "-"]
        files = (files_under(p, NODE_SUFFIXES) if is_folder(p) else [p] for p in paths)
        found = (path for path in map(Path, chain.from_iterable(files)) if path.is_file())
        return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in found]

    def _paths(self, key: str) -> list[str]:
        return [path for entry in self._options[key] for path in self._resolve(entry)]

    def _resolve(self, path: str) -> list[str]:
        if not is_on_disk(path):
            return [path]
        if "*" not in path:
            return [_for_messages(self._folder / path)]
        matches = glob.glob(path, root_dir=self._folder, recursive=True)  # noqa: PTH207
        return [_for_messages(self._folder / entry) for entry in sorted(matches)]


def _for_messages(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
