"""The `skuref` command. Each subcommand's module is imported only when it is needed."""

import gc
import signal
import sys
import threading
from importlib import import_module
from typing import Any

import click

from skuref.base.core.errors import InputError, SkurefError
from skuref.base.core.garbage import collector_paused
from skuref.base.core.version import VERSION
from skuref.cli import terminal

_MODULES = {
    "build": "site",
    "diff": "diff",
    "explain": "explain",
    "export": "export",
    "fetch": "fetch",
    "init": "init",
    "list": "listing",
    "nodes": "nodes",
    "plan": "plan",
    "rules": "rules",
    "serve": "site",
    "show": "show",
    "similar": "similar",
    "update": "update",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"skuref.cli.{_MODULES[cmd_name]}"), f"{cmd_name}_command"
        )
        return command

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a process's entry point, which needs no cycle collector now or at exit."""
        with collector_paused():
            try:
                return super().__call__(*arguments, **options)
            finally:
                gc.freeze()

    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except OSError as error:  # such as a full disk under click's own help
            terminal.complain("Error", str(error))
            terminal.silence(sys.stdout)
            sys.exit(2)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SkurefError as error:
            terminal.complain("Error", str(error))
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except MemoryError:
            terminal.complain("Error", "skuref ran out of memory while reading the input.")
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="skuref")
def main() -> None:
    """The corrected instance-type reference for Kubernetes on AWS, Azure and Google Cloud.

    \b
    Examples:
      skuref update
      skuref show c6gd.16xlarge
      skuref explain nodepool.yaml deployment.yaml
      skuref plan cluster/
      skuref serve

    \b
    Shell completion (or zsh_source, fish_source):
      eval "$(_SKUREF_COMPLETE=bash_source skuref)"
    """
    context = click.get_current_context()
    # These run long, and make cycles.
    if context.invoked_subcommand in ("serve", "fetch", "update"):
        gc.enable()
    if threading.current_thread() is threading.main_thread():  # so that drafts are removed
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
