"""The options that several commands share."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import click

from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import VIEWS
from skuref.cli import terminal
from skuref.reference.clouds.registry import CLOUDS

Command = Callable[..., None]


class _File(click.Path):
    """The readers give better messages than click's checks would, so this one only completes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # Python reads the empty path as the current folder.
        if not str(value).strip():
            self.fail("the path is empty. Is a shell variable unset?", param, ctx)
        return super().convert(value, param, ctx)


FILE = _File(readable=False, allow_dash=True)


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator. The help lists them in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def paths_option(flag: str, name: str, text: str) -> Callable[[Command], Command]:
    """A repeatable option that takes a path, with this help text."""
    return click.option(flag, name, multiple=True, type=FILE, help=text)


def format_option(*choices: str) -> Callable[[Command], Command]:
    """`--format`, whose first choice is the default."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(
        "--format",
        "output_format",
        type=kind,
        default=choices[0],
        show_default=True,
        help="The format of the output.",
    )


def view_option(default: str, text: str) -> Callable[[Command], Command]:
    """`--view`, with this default and help text."""
    kind = click.Choice(VIEWS, case_sensitive=False)
    return click.option("--view", type=kind, default=default, show_default=True, help=text)


verbose_option = click.option(
    "-v", "--verbose", is_flag=True, help="Show every row, note and caveat."
)


def _regions(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name.lower().replace(" ", "") for listed in given for name in listed.split(",")]
    for name in names:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,60}", name):
            raise click.BadParameter(f"{name!r} is not the name of a region")
    return sorted(set(names))


regions_option = click.option(
    "--region",
    "named_regions",
    multiple=True,
    metavar="R",
    callback=_regions,
    help="The region to fetch. Repeat the option, or use commas, for several.",
)


def manifest_options(command: Command) -> Command:
    """Adds `--cloud`, and the options for reading manifests, as `reading`."""

    @functools.wraps(command)
    def with_manifests(
        exclude: Sequence[str],
        cluster: str | None,
        workspace: str | None,
        allow_remote: bool,
        **given: Any,
    ) -> None:
        from skuref.cluster.reading.manifests import Manifests

        reading = Manifests(
            exclude=exclude,
            workspace=workspace or None,
            only_cluster=cluster,
            later_files_replace=bool(click.get_current_context().params.get("manifests")),
            allow_remote=allow_remote,
            report=terminal.counter("Rendering"),
        )
        command(reading=reading, **given)

    return stacked(
        click.option(
            "--exclude",
            multiple=True,
            metavar="GLOB",
            help="Skip the files and folders that match this pattern. Repeatable.",
        ),
        click.option(
            "--cluster", metavar="NAME", help="Read only this cluster, if the files have several."
        ),
        click.option("--workspace", metavar="NAME", help="The Terraform workspace to evaluate."),
        click.option(
            "--cloud",
            type=click.Choice(list(CLOUDS), case_sensitive=False),
            help="Use only this cloud's instance types.",
        ),
        click.option(
            "--allow-remote",
            is_flag=True,
            help="Let kustomize and helm download bases and charts. Use it only on trusted files.",
        ),
    )(with_manifests)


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
