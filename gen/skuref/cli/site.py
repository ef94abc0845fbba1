"""`skuref build` and `skuref serve`. MkDocs is imported only once one of them runs."""

from pathlib import Path

import click

from skuref.cli import terminal
from skuref.cli.catalog_options import given_options
from skuref.cli.options import FILE, paths_option, stacked
from skuref.publish.project.config import Config

_site_options = stacked(
    given_options,
    paths_option("--manifests", "manifests", "Add pages for these NodePools and workloads."),
    paths_option(
        "--history",
        "history",
        'Add an earlier release to the "What changed" page: an export, or TAGS:PATH for a file '
        "at each matching git tag. Repeatable, oldest first.",
    ),
    click.option(
        "--baseline",
        type=FILE,
        help='An earlier export, which the "What changed" page compares with.',
    ),
)


@click.command("build")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. The default is site_dir in mkdocs.yml, or else build/site.",
)
@_site_options
def build_command(out: Path | None, options: Config, no_project: bool) -> None:
    """Build the reference site.

    The build uses mkdocs.yml in the current folder, if there is one, and options override it. Any
    warning fails the build, and the previous site then stays in place.

    \b
    Examples:
      skuref build
      skuref build --source data/aws.json --manifests cluster/ --out public
    """
    from skuref.cli.mkdocs_runner import build

    target = build(options, no_project, out)
    terminal.tell(f"The site is in {target}.")


@click.command("serve")
@click.option(
    "-a", "--dev-addr", metavar="HOST:PORT", help="Listen here instead of 127.0.0.1:8000."
)
@_site_options
def serve_command(dev_addr: str | None, options: Config, no_project: bool) -> None:
    """Serve the site locally, and rebuild it when its files change.

    \b
    Example:
      skuref serve --rules our-rules.yaml
    """
    from skuref.cli.mkdocs_runner import serve

    serve(options, no_project, dev_addr)
