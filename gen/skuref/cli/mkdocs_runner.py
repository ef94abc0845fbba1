"""Running MkDocs with the command line's options, with or without a mkdocs.yml."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import TemplateError
from mkdocs.commands.build import build as mkdocs_build
from mkdocs.commands.serve import serve as mkdocs_serve
from mkdocs.config import load_config
from mkdocs.exceptions import Abort, BuildError, ConfigurationError
from mkdocs.utils.yaml import yaml_load

from skuref.catalog import Inputs
from skuref.core.errors import InputError, SkurefError
from skuref.prices.reading import NO_PRICES
from skuref.site.staging import staged
from skuref.sources.reading import BUNDLED

_CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml")
_DEFAULT_OUT = Path("build", "site")
_DEFAULT_CONFIG = "site_name: skuref\ntheme: {name: skuref}\nplugins: [skuref]\n"


class Request(NamedTuple):
    """The command line's replacements for the plugin's keys."""

    inputs: Inputs
    manifests: tuple[str, ...]
    baseline: str | None


def build(request: Request, out: Path | None) -> Path:
    """Builds strictly, and gives the folder."""
    with _reporting(logging.WARNING), _configuration(*request) as (arguments, is_own):
        config = load_config(**arguments, strict=True, site_dir=str(out.resolve()) if out else None)
        target = out or (Path(os.path.relpath(config.site_dir)) if is_own else _DEFAULT_OUT)
        with staged(target) as stage:
            config.site_dir = str(stage)
            config.plugins.on_startup(command="build", dirty=False)
            try:
                mkdocs_build(config)
            finally:
                config.plugins.on_shutdown()
    return target


def serve(request: Request, address: str | None) -> None:
    """Serve the site until interrupted."""
    with _reporting(logging.INFO), _configuration(*request) as (arguments, _):
        mkdocs_serve(**arguments, dev_addr=address)


@contextmanager
def _configuration(
    inputs: Inputs, manifests: tuple[str, ...], baseline: str | None
) -> Iterator[tuple[dict[str, Any], bool]]:
    """The arguments for MkDocs, and whether the configuration file is the user's own."""
    given = inputs._asdict() | {"manifests": manifests}
    del given["settings"], given["models"]
    overrides: dict[str, Any] = {
        key: list(map(_absolute, paths)) for key, paths in given.items() if paths
    }
    if inputs.models:
        overrides["models"] = list(inputs.models)
    if baseline:
        overrides["baseline"] = _absolute(baseline) if Path(baseline).exists() else baseline
    with tempfile.TemporaryDirectory() as scratch:
        own = next((Path(name) for name in _CONFIG_NAMES if Path(name).is_file()), None)
        file = own or Path(scratch, _CONFIG_NAMES[0])
        if own is None:
            file.write_text(_DEFAULT_CONFIG)
            Path(scratch, "docs").mkdir()
        plugins = _plugins(file, overrides, dict(inputs.settings))
        yield (
            {
                "config_file": str(file),
                "plugins": plugins if overrides or inputs.settings else None,
            },
            own is not None,
        )


def _absolute(path: str) -> str:
    return (
        path if path in ("-", NO_PRICES) or path.startswith(BUNDLED) else str(Path(path).absolute())
    )


def _plugins(file: Path, overrides: dict[str, Any], settings: dict[str, str]) -> list[Any]:

    with file.open("rb") as stream:
        config = yaml_load(stream)
    listed = config.get("plugins") if isinstance(config, dict) else None
    plugins = (
        [{name: keys} for name, keys in listed.items()]
        if isinstance(listed, dict)
        else listed or []
    )
    for index, plugin in enumerate(plugins):
        if plugin == "skuref" or (isinstance(plugin, dict) and "skuref" in plugin):
            keys = (plugin["skuref"] if isinstance(plugin, dict) else None) or {}
            if isinstance(keys, dict) and isinstance(keys.get("settings") or {}, dict):
                keys = keys | overrides | {"settings": (keys.get("settings") or {}) | settings}
            return [*plugins[:index], {"skuref": keys}, *plugins[index + 1 :]]
    raise InputError(
        "add skuref under plugins, or run this in a folder with no such file", str(file)
    )


@contextmanager
def _reporting(level: int) -> Iterator[None]:
    """Show MkDocs' log, and turn its failures into ours."""

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    # What the plugin raises comes back as the cause, and would be told twice.
    handler.addFilter(lambda record: record.levelno < logging.ERROR or record.funcName != "build")
    logger = logging.getLogger("mkdocs")
    logger.setLevel(level)
    logger.addHandler(handler)
    try:
        yield
    except ConfigurationError as error:
        raise InputError(error.message, _CONFIG_NAMES[0]) from None
    except Abort as error:
        raise _cause_of(error) from None
    except (OSError, TemplateError) as error:
        raise SkurefError(str(error)) from None
    finally:
        logger.removeHandler(handler)


def _cause_of(abort: Abort) -> SkurefError:
    failure = abort.__context__
    if not isinstance(failure, BuildError):
        return (SkurefError if "strict mode" in abort.message else InputError)(abort.message)
    if isinstance(failure.__cause__, SkurefError):
        return failure.__cause__
    return SkurefError(failure.message)
