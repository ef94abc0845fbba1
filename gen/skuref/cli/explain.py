"""`skuref explain`: what NodePools select, and what fits."""

import click

from skuref.catalog import Inputs
from skuref.cli import explanation_text, terminal
from skuref.cli.options import (
    FILE,
    catalog_options,
    format_option,
    load,
    manifest_options,
    verbose_option,
)
from skuref.cli.show import complete_type
from skuref.explain import as_json
from skuref.explain.explanation import explain
from skuref.scheduling.cluster import read_cluster
from skuref.scheduling.type_providers import CatalogTypes


@click.command("explain")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
@click.option(
    "--type",
    "name",
    metavar="NAME",
    shell_complete=complete_type,
    help="Say why this type is in or out.",
)
@manifest_options
@format_option("text", "json")
@click.option(
    "--summary", is_flag=True, help="In JSON, count the types that fit instead of listing them."
)
@verbose_option
@catalog_options
def explain_command(
    paths: tuple[str, ...],
    name: str | None,
    exclude: tuple[str, ...],
    cloud: str | None,
    output_format: str,
    summary: bool,
    verbose: bool,
    inputs: Inputs,
) -> None:
    """Say what your NodePools select, what fits, and what is amiss.

    Reads NodePools, node groups, NodeClasses, NodeOverlays, workloads and HPAs from files, folders
    or -. Exits 1 if there is an error-level finding, and 2 if a manifest cannot be read.

    \b
    Examples:
      skuref explain cluster/
      kubectl get nodepools,ec2nodeclasses,ds,deploy,hpa -A -o yaml | skuref explain -
      skuref explain nodepool.yaml --type m6i.large
    """
    cluster = read_cluster(paths, exclude)
    catalog = load(inputs, any_model=True)
    only = catalog.find(name) if name else None
    explanation = explain(cluster, CatalogTypes(catalog, cloud))
    if output_format == "json":
        for chunk in as_json.stream(explanation, only.name if only else None, summary):
            terminal.write(chunk)
    else:
        explanation_text.show(explanation, only, verbose)
    for error in cluster.errors:
        terminal.complain("Error", str(error))
    failed = any(finding.level == "error" for finding in explanation.findings)
    click.get_current_context().exit(2 if cluster.errors else int(failed))
