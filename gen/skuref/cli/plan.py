"""`skuref plan`: the nodes that Karpenter would launch, and what they cost."""

from collections.abc import Sequence

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.catalog_options import paths_or_project, project_options, warn_of
from skuref.cli.explanation_text import show_findings
from skuref.cli.options import FILE, format_option, manifest_options, verbose_option
from skuref.core.errors import InputError
from skuref.core.price import COMMITMENTS, Commitment
from skuref.core.wording import count
from skuref.documents.files import name_of_path
from skuref.plan import printers
from skuref.plan.plan import Plan, has_node_pools, make_plan
from skuref.plan.replicas import REPLICA_LEVELS, ReplicaLevel
from skuref.plan.savings import Saving
from skuref.project.keys import ProjectKeys
from skuref.project.project import Project

_ROWS = 12
_QUICK_PODS = 1000
"""The search over fewer pods than this shows progress only on a terminal."""


@click.command("plan")
@click.argument("paths", metavar="PATH...", nargs=-1, type=FILE)
@click.option(
    "--replicas",
    "level",
    type=click.Choice(REPLICA_LEVELS, case_sensitive=False),
    default="current",
    show_default=True,
    help="As the workloads state them, or at their HPAs' least or most.",
)
@click.option(
    "--commitment",
    type=click.Choice(COMMITMENTS, case_sensitive=False),
    help="Cost on-demand nodes at the rate of a savings plan of this term.",
)
@click.option("--no-savings", is_flag=True, help="Do not search for edits that cost less.")
@manifest_options
@format_option("text", "json", "markdown")
@verbose_option
@project_options
def plan_command(
    paths: Sequence[str],
    level: ReplicaLevel,
    commitment: Commitment | None,
    no_savings: bool,
    exclude: tuple[str, ...],
    cloud: str | None,
    output_format: str,
    verbose: bool,
    inputs: Inputs,
    keys: ProjectKeys,
) -> None:
    """Say which nodes Karpenter would launch, what they cost, and what would cost less.

    It simulates one batch of all the workloads, in an empty cluster. Exits 1 if a pod stays
    Pending, and 2 if a manifest cannot be read.

    \b
    Examples:
      skuref plan cluster/
      skuref plan cluster/ --replicas max --commitment 1y
    """
    paths = paths_or_project(paths, keys.paths("manifests"))
    project = Project(inputs, paths, exclude, cloud)
    cluster = project.cluster
    if not has_node_pools(cluster):
        raise InputError("holds no NodePool to plan with", ", ".join(map(name_of_path, paths)))
    warn_of(project.catalog)
    plan = make_plan(cluster, project.catalog, level, cloud, commitment)
    savings = [] if no_savings else _savings(plan)
    if output_format == "json":
        terminal.write(printers.as_json(plan, savings))
    elif output_format == "markdown":
        terminal.write_utf8(printers.as_markdown(plan, savings))
    else:
        _show(plan, None if no_savings else savings, verbose)
    for error in cluster.errors:
        terminal.complain("Error", str(error))
    click.get_current_context().exit(2 if cluster.errors else int(bool(plan.pending)))


def _savings(plan: Plan) -> list[Saving]:
    search, is_long = plan.search(), sum(plan.replicas.values()) >= _QUICK_PODS
    with terminal.progress("Searching for savings", search.steps) as advance:
        return search.run(lambda: advance("searching for savings" if is_long else ""))


def _show(plan: Plan, savings: list[Saving] | None, verbose: bool) -> None:
    terminal.say(printers.headline(plan), bold=True)
    if plan.pending:
        terminal.heading("Pending")
        for line in printers.pending_lines(plan):
            terminal.say(line, 2, "red")
    for title, header, rows, numeric in printers.tables(plan):
        terminal.heading(title)
        terminal.table(header, rows if verbose else rows[:_ROWS], numeric)
        if not verbose and len(rows) > _ROWS:
            terminal.say(f"… and {count(len(rows) - _ROWS, 'more row')}. Pass --verbose.", 2)
    if savings is not None and plan.result.hourly:
        terminal.heading("Savings")
        if not savings:
            terminal.say("No edit that was tried saves 1% or more.", 2)
        for saving in savings:
            terminal.say(printers.saving_line(saving, plan), 2)
            terminal.verbatim(saving.yaml if verbose or saving is savings[0] else "", 4)
        if not verbose and len(savings) > 1:
            terminal.say("Pass --verbose for the YAML of each.", 2)
    show_findings(plan.findings, verbose)
    terminal.say()
    for line in printers.basis(plan):
        terminal.say(line)
