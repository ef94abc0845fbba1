"""`skuref nodes`: what real nodes cost, and how they compare with the prediction."""

from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import asdict, replace

from skuref.base.documents import write_atomically
from skuref.base.documents.writing import refuse_overwriting
from skuref.base.kubernetes import measurements
from skuref.base.kubernetes.nodes import NODE_SUFFIXES
from skuref.base.report.blocks import Chapter
from skuref.cli import terminal
from skuref.cli.catalog_options import given_options, load, project_config, require_paths
from skuref.cli.options import FILE, format_option, verbose_option
from skuref.cli.text import print_text
from skuref.cluster.cost.bill import Bill
from skuref.cluster.nodes import comparison
from skuref.cluster.nodes.comparison import usable_measurements
from skuref.cluster.nodes.report import comparison_report
from skuref.publish.project.config import Config
from skuref.reference.query.export import document


@click.command("nodes")
@click.argument("paths", metavar="PATH...", nargs=-1, type=FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also save each type's measured capacity as a CSV, for --nodes. It names no node.",
)
@format_option("text", "json")
@verbose_option
@given_options
def nodes_command(
    paths: Sequence[str],
    output: Path | None,
    output_format: str,
    verbose: bool,
    options: Config,
    no_project: bool,
) -> None:
    """Price real nodes, and check them against the prediction.

    PATH is the output of `kubectl get nodes` as JSON or YAML, or of `kubectl describe nodes`, or a
    CSV of measurements. Include the pods to see the cost of each namespace.

    skuref reads each node's model from its labels, unless you pass --model.

    \b
    Examples:
      kubectl get nodes,pods -A -o json | skuref nodes -
      skuref nodes nodes.json -o observed.csv
    """
    project = project_config(no_project)
    observed = replace(options, nodes=list(dict.fromkeys([*options.nodes, *paths])))
    config = project.overridden_by(observed)
    require_paths(config.nodes)
    if output:
        refuse_overwriting(output, [*project.paths, *config.paths], NODE_SUFFIXES)
    catalog = load(config)
    compared, bill = comparison.compare(catalog), Bill(catalog.observations.nodes, catalog)
    if output:
        write_atomically(output, measurements.write(usable_measurements(catalog)).encode())
    if output_format == "json":
        terminal.write(document(**asdict(compared), **bill.as_json()))
    else:
        cost = [Chapter(bill.tables(verbose), bill.headline)] if bill.nodes else []
        report = list(comparison_report(compared, cost, verbose))
        if bill.nodes:
            report.append(bill.basis(verbose))
        print_text(report, verbose)
