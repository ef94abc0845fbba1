"""The plugin's keys in a mkdocs.yml, which is read as data: nothing in it runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
import yaml_env_tag

from skuref.base.core.errors import InputError
from skuref.base.documents.files import read
from skuref.publish.project.config import Config, read_config

NAMES = ("mkdocs.yml", "mkdocs.yaml")
_PLUGIN = "skuref"
_LIMIT_MIB = 16


@dataclass
class _Tagged:
    """Stands for a value that only MkDocs could make, such as a Python object."""

    tag: str


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("!ENV", yaml_env_tag.construct_env_tag)
_Loader.add_multi_constructor("", lambda loader, tag, node: _Tagged(tag))


def find_file(folder: Path = Path()) -> str | None:
    """A folder's configuration of MkDocs."""
    return next((str(folder / name) for name in NAMES if (folder / name).is_file()), None)


def plugin_config(file: str) -> Config | None:
    """The plugin's keys, or None if the file does not list the plugin. Raises InputError."""
    plugins = _plugins(Path(file), ())
    if isinstance(plugins, list):
        entries = [{entry: None} if isinstance(entry, str) else entry for entry in plugins]
        plugins = next((e for e in entries if isinstance(e, dict) and _PLUGIN in e), None)
    if not isinstance(plugins, dict) or _PLUGIN not in plugins:
        return None
    keys = plugins[_PLUGIN] or {}
    if isinstance(keys, dict):
        keys.pop("enabled", None)  # MkDocs itself takes this key of every plugin.
    return read_config(keys, file)


def _plugins(path: Path, heirs: tuple[Path, ...]) -> Any:
    """As in MkDocs, a mapping adds to the one that it inherits, and a list replaces it."""
    config = _parsed(path)
    parent = config.get("INHERIT")
    if not isinstance(parent, str):
        return config.get("plugins")
    if path.resolve() in heirs:
        raise InputError("it inherits from itself", str(path))
    inherited = _plugins(path.parent / parent, (*heirs, path.resolve()))
    # The plugins, their keys, and the settings.
    return _merged(inherited, config["plugins"], 3) if "plugins" in config else inherited


def _merged(base: Any, over: Any, levels: int) -> Any:
    if not (levels and isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: _merged(base.get(key), value, levels - 1) for key, value in over.items()}


def _parsed(path: Path) -> dict[Any, Any]:
    text = read(str(path), _LIMIT_MIB).text
    if _PLUGIN not in text and "INHERIT" not in text:
        return {}  # Another site's file is none of our business, even if it is broken.
    try:
        config = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        raise InputError(
            f"not valid YAML: {problem}. Fix it, or pass --no-project.",
            str(path),
            mark.line + 1 if mark else None,
        ) from None
    return config if isinstance(config, dict) else {}
