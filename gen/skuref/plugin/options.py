"""The plugin's keys in mkdocs.yml, and reading what they name."""

import glob
import logging
import os
from pathlib import Path, PurePosixPath
from typing import Any

from mkdocs.config import config_options
from mkdocs.config.base import BaseConfigOption, Config, ValidationError

from skuref.catalog import Inputs
from skuref.sources.reading import BUNDLED

_LISTS = ("sources", "rules", "node_classes", "nodes", "manifests")

log = logging.getLogger("skuref")
"""Not under `mkdocs`, where a warning about one bad record would fail a strict build."""


class _Paths(BaseConfigOption[list[str]]):
    def run_validation(self, value: object) -> list[str]:
        paths = [] if value is None else [value] if isinstance(value, str) else value
        if not isinstance(paths, list) or not all(isinstance(entry, str) for entry in paths):
            raise ValidationError("Expected a path or a list of paths.")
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
    settings = config_options.Optional(config_options.Type(dict))
    manifests = _Paths()
    baseline = config_options.Optional(config_options.Type(str))
    path = _Folder()


class Project:
    """The options with their paths resolved against the folder of mkdocs.yml."""

    def __init__(self, options: Options, folder: Path) -> None:
        self._folder = folder
        self.watched: list[Path] = []
        found: dict[str, Any] = {
            key: [p for entry in options[key] for p in self._resolve(entry)] for key in _LISTS
        }
        self.manifests: list[str] = found.pop("manifests")
        self.inputs = Inputs(**found, settings=options.settings or {})
        self.baseline = options.baseline
        if options.baseline and (folder / options.baseline).exists():
            (self.baseline,) = self._resolve(options.baseline)
        if options.sources and not self.inputs.sources:
            log.warning(
                "Note: nothing matches %s yet, so the site shows the bundled data.",
                ", ".join(options.sources),
            )

    def _resolve(self, path: str) -> list[str]:
        if path == "-" or path.startswith(BUNDLED):
            return [path]
        whole = self._folder / path
        if "*" not in path:
            self.watched.append(whole)
            return [_for_messages(whole)]
        self.watched.append(next(parent for parent in whole.parents if "*" not in str(parent)))
        matches = glob.glob(path, root_dir=self._folder, recursive=True)  # noqa: PTH207
        return [_for_messages(self._folder / entry) for entry in sorted(matches)]


def _for_messages(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
