"""`skuref init`: write a starter project."""

from pathlib import Path

import click

from skuref.cli import terminal
from skuref.publish import starter


@click.command("init")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--requirement",
    metavar="SPEC",
    help=(
        "What CI passes to pip to install skuref, such as git+https://HOST/skuref@v1. "
        "By default, CI installs it from where this copy came from."
    ),
)
@click.option("--gate", is_flag=True, help="Write only a workflow that reviews pull requests.")
def init_command(folder: Path, requirement: str | None, gate: bool) -> None:
    """Start a project that publishes your own reference site.

    This writes mkdocs.yml, a home page and GitHub Actions workflows. It overwrites no file.

    \b
    Examples:
      skuref init reference && cd reference && skuref serve
      skuref init --gate
    """
    requirement = requirement or starter.own_requirement()
    written = (starter.write_gate if gate else starter.write)(folder, requirement)
    naming = starter.GATE if gate else starter.REQUIREMENTS
    for path, is_new in written.items():
        terminal.say(f"{'wrote' if is_new else 'kept '} {path}")
    if not gate:
        terminal.tell(f"To see the site, run `skuref serve` in {folder.resolve()}.")
    if "file:" in requirement and written[folder / naming]:
        setting = "its REQUIREMENT" if gate else "that line"
        problem = f"{naming} installs skuref from a local path, which CI cannot reach."
        terminal.warn([f"{problem} Change {setting} to `skuref @ git+https://HOST/PATH`."])
