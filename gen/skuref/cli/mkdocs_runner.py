"""Running MkDocs with the command line's options, with or without a mkdocs.yml."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import TemplateError
from mkdocs.commands.build import build as mkdocs_build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort, BuildError, ConfigurationError
from mkdocs.utils.yaml import yaml_load

from skuref.catalog import Inputs
from skuref.core.errors import InputError, SkurefError
from skuref.plugin.options import OVERRIDES
from skuref.project.keys import is_on_disk
from skuref.site.staging import staged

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
    with _reporting(logging.WARNING), _configuration(*request) as (file, is_own):
        config = load_config(file, strict=True, site_dir=str(out.resolve()) if out else None)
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
    from mkdocs.commands.serve import serve as mkdocs_serve  # A build need not load the server.

    with _reporting(logging.INFO), _configuration(*request) as (file, _):
        mkdocs_serve(file, dev_addr=address)


@contextmanager
def _configuration(
    inputs: Inputs, manifests: tuple[str, ...], baseline: str | None
) -> Iterator[tuple[str, bool]]:
    """The configuration file, and whether it is the user's own."""
    given = inputs._asdict() | {"manifests": manifests}
    overrides: dict[str, Any] = {
        key: value
        if key == "settings"
        else list(value if key == "models" else map(_absolute, value))
        for key, value in given.items()
        if value
    }
    if baseline:
        overrides["baseline"] = _absolute(baseline) if Path(baseline).exists() else baseline
    with ExitStack() as stack:
        stack.callback(OVERRIDES.reset, OVERRIDES.set(overrides))
        if config_file := next((name for name in _CONFIG_NAMES if Path(name).is_file()), None):
            _require_plugin(config_file)
            yield config_file, True
        else:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            (scratch / _CONFIG_NAMES[0]).write_text(_DEFAULT_CONFIG)
            (scratch / "docs").mkdir()
            yield str(scratch / _CONFIG_NAMES[0]), False


def _require_plugin(file: str) -> None:
    with Path(file).open("rb") as stream:
        config = yaml_load(stream)
    listed = config.get("plugins") if isinstance(config, dict) else None
    if not any(p == "skuref" or (isinstance(p, dict) and "skuref" in p) for p in listed or ()):
        raise InputError(
            "add skuref under plugins, or run this in a folder with no such file", file
        )


def _absolute(path: str) -> str:
    return str(Path(path).absolute()) if is_on_disk(path) else path


@contextmanager
def _reporting(level: int) -> Iterator[None]:
    """Show MkDocs' log, and turn its failures into ours."""

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    # What the plugin raises comes back as the cause, and would be told twice.
    if level > logging.INFO:
        handler.addFilter(
            lambda record: record.levelno < logging.ERROR or record.funcName != "build"
        )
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
