"""`skuref diff`: what changed between two releases."""

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.options import FILE, catalog_options, format_option, verbose_option
from skuref.diff import printers
from skuref.diff.changes import compare
from skuref.diff.impact import impact
from skuref.diff.sides import read_side
from skuref.scheduling.cluster import read_cluster


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@format_option("text", "markdown", "github", "json")
@click.option("--exit-code", is_flag=True, help="Exit 1 on any change.")
@click.option(
    "--fail-on", type=click.Choice(("any", "breaking")), help="Exit 1 on changes of this kind."
)
@click.option(
    "--manifests", multiple=True, type=FILE, help="Say what your pools and workloads gain and lose."
)
@verbose_option
@catalog_options
def diff_command(
    old: str,
    new: str,
    output_format: str,
    exit_code: bool,
    fail_on: str | None,
    manifests: tuple[str, ...],
    verbose: bool,
    inputs: Inputs,
) -> None:
    """Compare two releases of the tables.

    OLD and NEW may each be exported JSON, a built site's folder, any source, one of Karpenter's
    instance-types pages, or GITREF:PATH. The catalog's options apply to a side that is a source.

    \b
    Examples:
      skuref diff v1.2:data/aws.json data/aws.json --fail-on breaking
      skuref diff old/types.json build/site --manifests cluster/ --format markdown
    """
    sides = read_side(old, inputs), read_side(new, inputs)
    terminal.warn(warning for side in sides if side.catalog for warning in side.catalog.warnings)
    diff = compare(*sides)
    effect = impact(read_cluster(manifests), diff, *sides) if manifests else None
    if output_format == "json":
        terminal.write(printers.as_json(diff, effect))
    elif output_format == "markdown":
        terminal.write(terminal.printable(printers.as_markdown(diff, effect)).encode())
    elif output_format == "github":
        terminal.write(terminal.printable(printers.as_github(diff, effect)).encode())
    else:
        terminal.verbatim(printers.as_text(diff, effect, terminal.width(), verbose))
    if fail_on == "breaking":
        failed = diff.breaking or bool(effect and effect.breaking)
    else:
        failed = diff.any and (exit_code or fail_on == "any")
    click.get_current_context().exit(int(failed))
