"""`skuref plan`: the nodes that Karpenter would launch, and what they cost."""

import click

from skuref.base.core.errors import InputError
from skuref.base.core.price import COMMITMENTS, Commitment
from skuref.base.documents.files import name_of_path
from skuref.base.report.markdown import as_markdown
from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, require_paths, warn_of
from skuref.cli.options import FILE, format_option, manifest_options, verbose_option
from skuref.cli.text import print_text
from skuref.cluster.cost import printers
from skuref.cluster.cost.as_json import as_json
from skuref.cluster.cost.plan import Plan, can_be_planned, make_plan, why_not_planned
from skuref.cluster.cost.replicas import REPLICA_LEVELS, ReplicaLevel
from skuref.cluster.cost.savings import Saving
from skuref.cluster.reading.manifests import Manifests
from skuref.publish.project.config import Config
from skuref.publish.project.project import Project

_QUICK_PODS = 1000
"""The search over fewer pods than this shows progress only on a terminal."""


@click.command("plan")
@click.argument("manifests", metavar="PATH...", nargs=-1, type=FILE)
@click.option(
    "--replicas",
    "level",
    type=click.Choice(REPLICA_LEVELS, case_sensitive=False),
    default="current",
    show_default=True,
    help="Use each workload's own replicas, or its autoscaler's minimum or maximum.",
)
@click.option(
    "--commitment",
    type=click.Choice(COMMITMENTS, case_sensitive=False),
    help="Price on-demand nodes under a savings plan or commitment of this length.",
)
@click.option("--no-savings", is_flag=True, help="Do not look for NodePool edits that save money.")
@click.option(
    "--repack",
    is_flag=True,
    help="Pack the running pods onto new nodes, and compare the cost with today's.",
)
@manifest_options
@format_option("text", "json", "markdown")
@verbose_option
@catalog_options
def plan_command(
    reading: Manifests,
    level: ReplicaLevel,
    commitment: Commitment | None,
    no_savings: bool,
    repack: bool,
    cloud: str | None,
    output_format: str,
    verbose: bool,
    config: Config,
) -> None:
    """Predict which nodes Karpenter launches, and their cost.

    PATH is a file or folder with NodePools and workloads, or the output of `kubectl get`. The plan
    schedules all the pods that have no node yet, and then looks for NodePool edits that save money.

    Exits 1 if a pod stays Pending, and 2 if a manifest cannot be read.

    \b
    Examples:
      skuref plan cluster/
      skuref plan cluster/ --replicas max --commitment 1y
      skuref plan dump.json --repack
    """
    if repack and level != "current":
        raise click.UsageError(
            f"--repack uses the running pods, so --replicas {level} cannot apply."
        )
    project = Project(config, reading=reading, only_cloud=cloud)
    require_paths(project.manifests.all_paths)
    if not any(map(can_be_planned, project.clusters)):
        if faults := [error for cluster in project.clusters for error in cluster.errors]:
            raise faults[0]  # The pools may be in that file.
        names = ", ".join(map(name_of_path, project.manifests.all_paths))
        with_pools = [cluster for cluster in project.clusters if cluster.pools]
        problems = map(why_not_planned, with_pools or project.clusters)
        raise InputError(", and ".join(dict.fromkeys(problems)), names)
    warn_of(project.catalog)
    plans = printers.Plans([], [])
    for cluster in project.clusters:
        if can_be_planned(cluster):
            plan = make_plan(cluster, project.catalog, level, cloud, commitment, repack=repack)
            plans.planned.append((plan, None) if no_savings else _with_savings(plan))
        else:
            plans.unplanned.append((cluster, why_not_planned(cluster)))
    if output_format == "json":
        terminal.write(as_json(plans))
    elif output_format == "markdown":
        terminal.write_utf8(as_markdown(printers.plans_report(plans, verbose)))
    else:
        print_text(printers.plans_report(plans, verbose), verbose)
    errors = dict.fromkeys(str(error) for cluster in project.clusters for error in cluster.errors)
    for error in errors:
        terminal.complain("Error", error)
    is_pending = any(plan.pending for plan, _ in plans.planned)
    click.get_current_context().exit(2 if errors else int(is_pending))


def _with_savings(plan: Plan) -> tuple[Plan, list[Saving] | None]:
    """The plan and its savings. Those are None with no cost to measure and no pool to mention."""
    search, is_long = plan.search(), sum(plan.result.batch.replicas.values()) >= _QUICK_PODS
    plan = plan._replace(unpriced_pools=search.unpriced_pools)
    if not search.can_measure:
        has_reason = plan.unpriced_pools or all(pool.group for pool in plan.cluster.pools)
        return plan, [] if has_reason else None
    with terminal.progress("Searching for savings", search.steps) as advance:
        return plan, search.run(lambda: advance("searching for savings" if is_long else ""))
