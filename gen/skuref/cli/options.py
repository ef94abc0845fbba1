"""The options that several commands share."""

import functools
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import click

from skuref.catalog import Catalog, Inputs
from skuref.catalog.loading import unused_settings
from skuref.cli import terminal
from skuref.clouds.registry import CLOUDS
from skuref.core.errors import InputError
from skuref.core.instance_type import VIEWS

Command = Callable[..., None]


class _File(click.Path):
    """The readers give better messages than click's checks would, so this one only completes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # Python reads the empty path as the current folder.
        if not str(value).strip():
            self.fail("it is empty. Is a variable unset?", param, ctx)
        return super().convert(value, param, ctx)


FILE = _File(readable=False, allow_dash=True)

_INPUTS = {
    "--source": (
        "sources",
        "A snapshot, a cloud CLI's JSON, bundled:aws or bundled:azure. A later one wins.",
    ),
    "--rules": ("rules", "A file of your own correction rules."),
    "--node-class": ("node_classes", "A NodeClass to compute with, one for each cloud."),
    "--nodes": ("nodes", "Real nodes, or a CSV of measurements."),
    "--prices": (
        "prices",
        "A price file, a cloud's own answer, a CSV, bundled:aws or none. A later one wins.",
    ),
}


def catalog_options(command: Command) -> Command:
    """Adds the catalog's options, each repeatable, and hands them over as `inputs`."""

    @functools.wraps(command)
    def with_inputs(**given: Any) -> None:
        inputs = Inputs(**{name: given.pop(name) for name in Inputs._fields})
        command(inputs=inputs, **given)

    decorated: Command = click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_settings,
        help="A setting, such as region=us-east-1 or azure.reservations=aks-1.29.",
    )(with_inputs)
    decorated = click.option(
        "--model",
        "models",
        multiple=True,
        metavar="NAME",
        help="Who makes the node: karpenter, karpenter-1.5, eks-managed, eks-auto, aks and others.",
    )(decorated)
    for flag, (name, text) in reversed(_INPUTS.items()):
        decorated = click.option(flag, name, multiple=True, type=FILE, help=text)(decorated)
    return decorated


def format_option(*choices: str) -> Callable[[Command], Command]:
    """`--format`, whose first choice is the default."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(
        "--format", "output_format", type=kind, default=choices[0], show_default=True
    )


def view_option(default: str, text: str) -> Callable[[Command], Command]:
    """`--view`, with this default and help text."""
    kind = click.Choice(VIEWS, case_sensitive=False)
    return click.option("--view", type=kind, default=default, show_default=True, help=text)


verbose_option = click.option("-v", "--verbose", is_flag=True, help="Show everything.")


def load(inputs: Inputs, any_model: bool = False) -> Catalog:
    """Read the catalog and print its warnings. With `any_model`, each input may choose its own."""
    catalog = inputs.load()
    terminal.warn(catalog.warnings)
    if not any_model:
        terminal.warn(unused_settings(catalog))
        terminal.warn(
            f"Only the first model of a cloud is used here, and not {config.model.name}."
            for configurations in catalog.all_configurations.values()
            for config in configurations[1:]
        )
    return catalog


def _settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE")
    return {key: value for key, _, value in (pair.partition("=") for pair in pairs)}


def manifest_options(command: Command) -> Command:
    """Adds `--exclude` and `--cloud`."""
    clouds = click.Choice(list(CLOUDS), case_sensitive=False)
    command = click.option("--cloud", type=clouds, help="Answer for this cloud alone.")(command)
    text = "Skip the files or folders that match, in a folder. Repeatable."
    return click.option("--exclude", multiple=True, metavar="GLOB", help=text)(command)


def http_address(ctx: click.Context, param: click.Parameter, url: str | None) -> str | None:
    """A callback that refuses a malformed address without repeating it: it may hold a password."""
    if url is not None and not _is_http_address(url):
        raise InputError(f"{param.opts[0]} is not an address such as https://example.com:8443.")
    return url


def _is_http_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_valid_port = parts.port != 0
    except ValueError:
        return False
    is_whole = "@" not in parts.path + parts.query + parts.fragment and not re.search(r"\s", url)
    return (
        parts.scheme in ("http", "https") and bool(parts.hostname) and has_valid_port and is_whole
    )
