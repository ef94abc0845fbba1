"""A project's configuration: the plugin's keys, which the command line's options can replace."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import hint
from skuref.base.documents.files import files_under, is_folder
from skuref.base.kubernetes.nodes import NODE_SUFFIXES
from skuref.cluster.repository.search import SEARCHED
from skuref.reference.catalog import Inputs
from skuref.reference.catalog.loading import PATH_INPUTS
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.diff.versions import file_order
from skuref.reference.prices.reading import NO_PRICES
from skuref.reference.sources.reading import is_built_in

_PATH_KEYS = (*PATH_INPUTS, "manifests")
_EXPECTED = {
    "settings": "a mapping",
    "clusters": "a mapping from each cluster's name to its paths, or to `paths` and `workspace`",
    "pages": "all, used or none",
    "path": "a folder inside the site, such as reference/types",
}


class ClusterKeys(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `clusters`."""

    paths: Sequence[str] = ()
    workspace: str | None = None
    """Terraform's workspace."""


class Config(Inputs, frozen=True, kw_only=True):
    """The catalog's inputs, and the keys for manifests and the site."""

    manifests: Sequence[str] = ()
    """Files and folders of NodePools and workloads. Each pool gets a page."""
    clusters: Mapping[str, ClusterKeys] = FrozenDict()
    """The paths of each cluster, by its name. A cluster may instead have `paths` and
    `workspace`."""
    baseline: str | None = None
    """What the page of changes compares with. It can be anything that `skuref diff` takes."""
    history: Sequence[str] = ()
    """Earlier releases, oldest first. Each can be anything that `skuref diff` takes."""
    pages: Literal["all", "used", "none"] = "all"
    """Which types get a page. `used` keeps those that your pools select or your pages quote."""
    where: Sequence[str] = ()
    """Conditions that a type must meet to get a page, as in `skuref list --where`."""
    path: str = ""  # ends in a slash unless it is empty
    """The folder for the generated pages, inside a larger site."""

    def overridden_by(self, options: "Config") -> "Config":
        """The keys after the command line's options. Settings are added to, and not replaced."""
        given = {
            field.name: value
            for field in msgspec.structs.fields(Config)
            if (value := getattr(options, field.name)) and value != field.default
        }
        given["settings"] = {**self.settings, **options.settings}
        if options.explicit_models:
            given["models"] = ()
        if options.manifests:
            given["clusters"] = {}
        return replace(self, **given)

    def resolved(self, folder: Path) -> "Config":
        """The keys with each path counted from the folder, and each pattern as its matches."""
        baseline, data_dir = self.baseline, self.data_dir
        if baseline and (folder / baseline).exists():
            baseline = _for_messages(folder / baseline)
        if data_dir:
            data_dir = _for_messages(folder / Path(data_dir).expanduser())
        history: list[str] = []
        for entry in self.history:
            files = release_files(entry, folder)
            history += [entry] if files is None else files
        return replace(
            self,
            **{key: _matches(getattr(self, key), folder) for key in _PATH_KEYS},
            clusters={
                name: replace(cluster, paths=_matches(cluster.paths, folder))
                for name, cluster in self.clusters.items()
            },
            baseline=baseline,
            history=history,
            data_dir=data_dir,
        )

    def unmatched(self, folder: Path) -> Iterator[str]:
        """A warning for each pattern that matches nothing."""
        for key in _PATH_KEYS:
            patterns = getattr(self, key)
            uses_default = key in ("sources", "prices") and not _matches(patterns, folder)
            effect = ", so the default data is used" if uses_default else ""
            for pattern in patterns:
                if not _matches([pattern], folder):
                    yield f"In {key}, nothing matches {pattern}{effect}."

    def fingerprint(self, folder: Path) -> list[tuple[str, int, int]]:
        """Each file that the keys name now, with its size and its time of change."""
        config = self.resolved(folder)
        of_clusters = (cluster.paths for cluster in config.clusters.values())
        paths = chain(config.paths, config.manifests, config.history, *of_clusters)
        files = []
        for path in filter(None, (*paths, config.baseline)):
            files += files_under(path, (*NODE_SUFFIXES, *SEARCHED)) if is_folder(path) else [path]
        files += (str(file) for cloud in CLOUDS for file in config.data_folder.files_in_use(cloud))
        states = {file: Path(file).stat() for file in files if Path(file).is_file()}
        return [(file, state.st_size, state.st_mtime_ns) for file, state in states.items()]


def read_config(keys: object, file: str | None = None) -> Config:
    """The plugin's keys as YAML or TOML gave them. Raises InputError."""
    if not isinstance(keys, dict):
        raise InputError("under the plugin skuref, expected keys such as sources", file)
    fields = {field.name: field for field in msgspec.structs.fields(Config)}
    del fields["explicit_models"]
    values = {}
    for key, value in keys.items():
        if key not in fields:
            raise InputError(f"the plugin has no key {key}. {hint(str(key), fields)}", file)
        if value is None:
            continue
        is_list = fields[key].default == ()
        try:
            normal = _as_list(value) if is_list else _normalised(key, value)
            values[key] = msgspec.convert(normal, fields[key].type)
        except (msgspec.ValidationError, ValueError):
            expected = "one value or a list of them, as text" if is_list else "text"
            problem = f"the plugin's key {key} must be {_EXPECTED.get(key, expected)}"
            raise InputError(problem, file) from None
    return Config(**values)


def release_files(entry: str, folder: Path) -> list[str] | None:
    """The files that an entry of `history` names, oldest first. None if it is no path."""
    if ":" in entry and not ((folder / entry).exists() or Path(entry).drive):
        return None
    return sorted(_matches([entry], folder), key=file_order)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _cluster_keys(entry: object) -> object:
    """An entry of `clusters` as a mapping. A path or a list stands for `paths`."""
    keys = entry if isinstance(entry, dict) else {"paths": entry}
    return {key: _as_list(value) if key == "paths" else value for key, value in keys.items()}


def _normalised(key: str, value: Any) -> object:
    if key == "clusters" and isinstance(value, dict):
        return {str(name): _cluster_keys(entry) for name, entry in value.items()}
    if key == "path" and isinstance(value, str | int | float):
        parts = PurePosixPath(str(value).replace("\\", "/").strip("/")).parts
        if any(part.startswith(".") or ":" in part for part in parts):
            raise ValueError(value)
        return "".join(f"{part}/" for part in parts)
    return value


def _matches(entries: Sequence[str], folder: Path) -> list[str]:
    paths = []
    for entry in entries:
        if entry in ("-", NO_PRICES) or is_built_in(entry):
            paths.append(entry)
        elif "*" in entry:
            matches = glob.glob(entry, root_dir=folder, recursive=True)  # noqa: PTH207
            paths += (_for_messages(folder / match) for match in sorted(matches))
        else:
            paths.append(_for_messages(folder / entry))
    return paths


def _for_messages(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
