"""`skuref diff`: what changed between two releases."""

import click

from skuref.base.core.errors import InputError
from skuref.base.report.github import as_github
from skuref.base.report.markdown import as_markdown
from skuref.cli import terminal
from skuref.cli.catalog_options import given_options, project_config
from skuref.cli.options import FILE, format_option, paths_option, verbose_option
from skuref.cli.text import print_text
from skuref.cluster.review.impact import impact
from skuref.cluster.review.printers import impact_as_json, impact_report
from skuref.publish.project.config import Config
from skuref.publish.project.project import Project
from skuref.reference.diff.changes import compare
from skuref.reference.diff.printers import as_json, diff_report
from skuref.reference.diff.sides import Side, for_any_side, read_side


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@format_option("text", "markdown", "github", "json")
@click.option("--exit-code", is_flag=True, help="Exit 1 if anything changed.")
@click.option(
    "--fail-on",
    type=click.Choice(("any", "breaking")),
    help="Exit 1 on any change, or only on one that can break a cluster.",
)
@paths_option("--manifests", "manifests", "Show the effect on these NodePools and workloads.")
@click.option("--old-model", metavar="NAME", help="Compute OLD with this node model.")
@click.option("--new-model", metavar="NAME", help="Compute NEW with this node model.")
@verbose_option
@given_options
def diff_command(
    old: str,
    new: str,
    output_format: str,
    exit_code: bool,
    fail_on: str | None,
    old_model: str | None,
    new_model: str | None,
    verbose: bool,
    options: Config,
    no_project: bool,
) -> None:
    """Show what changed between two versions of the data.

    OLD and NEW can each be a file from `skuref export`, the folder of a built site, anything that
    --source takes, a price file, or one of Karpenter's instance-types pages. GITREF:PATH reads a
    file from git. Options such as --model and --rules do not change an export, a site or a page.

    \b
    Examples:
      skuref diff v1.2:data/aws.json data/aws.json --fail-on breaking
      skuref diff old/types.json build/site --manifests cluster/ --format markdown
      skuref diff bundled:aws bundled:aws --old-model eks-managed --new-model karpenter
    """
    config = for_any_side(project_config(no_project)).overridden_by(options)
    defined = Project(config).manifests
    sides = _side(old, old_model, config), _side(new, new_model, config)
    terminal.warn(warning for side in sides if side.catalog for warning in side.catalog.warnings)
    diff = compare(*sides)
    effect = impact(defined.load(), diff, *sides) if defined.all_paths else None
    effects = impact_report(effect) if effect else []
    if output_format == "json":
        terminal.write(impact_as_json(diff, effect) if effect else as_json(diff))
    elif output_format == "markdown":
        terminal.write_utf8(as_markdown(diff_report(diff, effects)))
    elif output_format == "github":
        terminal.write_utf8(as_github(diff_report(diff, effects), "skuref diff"))
    else:
        print_text(diff_report(diff, effects, every_change=verbose), verbose)
    if fail_on == "breaking":
        failed = diff.breaking or bool(effect and effect.breaking)
    else:
        failed = diff.any and (exit_code or fail_on == "any")
    click.get_current_context().exit(int(failed))


def _side(spec: str, model: str | None, config: Config) -> Side:
    if model:
        config = config.overridden_by(Config(explicit_models=[model, *config.explicit_models]))
    side = read_side(spec, config)
    if model and side.catalog is None:
        problem = f"these tables cannot be computed again for {model}. Pass a snapshot instead."
        raise InputError(problem, spec)
    return side
