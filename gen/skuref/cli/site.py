"""`skuref build` and `skuref serve`, with or without a mkdocs.yml."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.options import FILE, Command, catalog_options
from skuref.errors import InputError, SkurefError
from skuref.pages import MARKER
from skuref.sources import BUNDLED

_CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml")
_DEFAULT_OUT = Path("build", "site")
_DEFAULT_CONFIG = "site_name: skuref\ntheme: {name: skuref}\nplugins: [skuref]\n"


def _site_options(command: Command) -> Command:
    command = click.option(
        "--baseline", type=FILE, help='Earlier tables, for the "What changed" page.'
    )(command)
    command = click.option(
        "--manifests", multiple=True, type=FILE, help="NodePools and workloads that get pages."
    )(command)
    return catalog_options(command)


@click.command("build")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. By default site_dir, or build/site.",
)
@_site_options
def build_command(
    out: Path | None, inputs: Inputs, manifests: tuple[str, ...], baseline: str | None
) -> None:
    """Build the site, strictly. If that fails, the previous site stays.

    Uses mkdocs.yml in the current folder, if there is one. Options replace its plugin's keys.

    \b
    Examples:
      skuref build
      skuref build --source data/aws.json --manifests cluster/ --out public
    """
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    with (
        _mkdocs(logging.WARNING),
        _configuration(inputs, manifests, baseline) as (arguments, is_own),
    ):
        config = load_config(**arguments, strict=True, site_dir=str(out.resolve()) if out else None)
        target = out or (Path(os.path.relpath(config.site_dir)) if is_own else _DEFAULT_OUT)
        with _staged(target) as stage:
            config.site_dir = str(stage)
            config.plugins.on_startup(command="build", dirty=False)
            try:
                build(config)
            finally:
                config.plugins.on_shutdown()
    terminal.tell(f"The site is in {target}.")


@click.command("serve")
@click.option("-a", "--dev-addr", metavar="HOST:PORT", help="By default 127.0.0.1:8000.")
@_site_options
def serve_command(
    dev_addr: str | None, inputs: Inputs, manifests: tuple[str, ...], baseline: str | None
) -> None:
    """Serve the site, and reload it when a source, rule or template changes.

    \b
    Example:
      skuref serve --rules our-rules.yaml
    """
    from mkdocs.commands.serve import serve

    with _mkdocs(logging.INFO), _configuration(inputs, manifests, baseline) as (arguments, _):
        serve(**arguments, dev_addr=dev_addr)


@contextmanager
def _configuration(
    inputs: Inputs, manifests: tuple[str, ...], baseline: str | None
) -> Iterator[tuple[dict[str, Any], bool]]:
    """The arguments for MkDocs, and whether the configuration file is the user's own."""
    given = inputs._asdict() | {"manifests": manifests}
    del given["settings"]
    overrides: dict[str, Any] = {
        key: list(map(_absolute, paths)) for key, paths in given.items() if paths
    }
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
    return path if path == "-" or path.startswith(BUNDLED) else str(Path(path).absolute())


def _plugins(file: Path, overrides: dict[str, Any], settings: dict[str, str]) -> list[Any]:
    from mkdocs.utils.yaml import yaml_load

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
def _mkdocs(level: int) -> Iterator[None]:
    """Show MkDocs' log, and turn its failures into ours."""
    from jinja2 import TemplateError
    from mkdocs.exceptions import Abort, BuildError, ConfigurationError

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
        if isinstance(failure := error.__context__, BuildError):
            raise (
                failure.__cause__
                if isinstance(failure.__cause__, SkurefError)
                else SkurefError(failure.message)
            ) from None
        raise (SkurefError if "strict mode" in error.message else InputError)(
            error.message
        ) from None
    except (OSError, TemplateError) as error:
        raise SkurefError(str(error)) from None
    finally:
        logger.removeHandler(handler)


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """An empty folder whose contents replace those of `target` if all goes well.

    Hidden entries stay, as with MkDocs, so that the folder may be a git worktree.
    """
    earlier = (
        [each for each in target.iterdir() if not each.name.startswith(".")]
        if target.is_dir()
        else []
    )
    if earlier and not (target / MARKER).is_file():
        raise InputError(
            "the folder holds files that skuref did not put there. Choose another --out.",
            str(target),
        )
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target, prefix=".skuref-build-") as scratch:
        stage = Path(scratch, "new").absolute()
        yield stage
        for each in earlier:
            shutil.move(each, Path(scratch, f"old-{each.name}"))
        for each in stage.iterdir():
            each.replace(target / each.name)
