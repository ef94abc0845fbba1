"""`skuref similar`: whether cluster-autoscaler will balance node groups."""

import math
from collections.abc import Callable
from typing import Any

import click

from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, load
from skuref.cli.options import FILE, Command, format_option, verbose_option
from skuref.cli.text import print_text
from skuref.cluster.nodes.similarity.flavours import flavours
from skuref.cluster.nodes.similarity.node_groups import AutoscalerFlags
from skuref.cluster.nodes.similarity.report import (
    as_json,
    judge_groups,
    read_groups,
    similarity_report,
)
from skuref.publish.project.config import Config


def _finite(ctx: click.Context, param: click.Parameter, ratio: float) -> float:
    if not math.isfinite(ratio):
        raise click.BadParameter(f"{ratio} is not a ratio such as 0.05")
    return ratio


def _ratio(flag: str, name: str, what: str) -> Callable[[Command], Command]:
    return click.option(
        flag,
        name,
        type=click.FloatRange(min=0),
        callback=_finite,
        default=AutoscalerFlags._field_defaults[name],
        show_default=True,
        help=f"How far {what} may differ, as in cluster-autoscaler.",
    )


@click.command("similar")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
@click.option(
    "--flavour",
    "--flavor",
    type=click.Choice(list(flavours()), case_sensitive=False),
    help="cluster-autoscaler's cloud provider. By default, skuref reads it from the nodes.",
)
@click.option(
    "--group-by", multiple=True, metavar="LABEL", help="The label that names each node's group."
)
@_ratio("--memory-difference-ratio", "memory_ratio", "memory capacity")
@_ratio("--max-allocatable-difference-ratio", "allocatable_ratio", "allocatable resources")
@_ratio("--max-free-difference-ratio", "free_ratio", "free resources")
@click.option(
    "--balancing-ignore-label",
    "ignore_labels",
    multiple=True,
    metavar="LABEL",
    help="Ignore this label, as cluster-autoscaler's flag does. Repeatable.",
)
@click.option(
    "--balancing-label",
    "only_labels",
    multiple=True,
    metavar="LABEL",
    help="Compare only this label, as cluster-autoscaler's flag does. Repeatable.",
)
@format_option("text", "json")
@verbose_option
@catalog_options
def similar_command(
    paths: tuple[str, ...],
    flavour: str | None,
    group_by: tuple[str, ...],
    ignore_labels: tuple[str, ...],
    output_format: str,
    verbose: bool,
    config: Config,
    **given: Any,
) -> None:
    """Check which node groups cluster-autoscaler will balance.

    PATH is the output of `kubectl get nodes`. Include the pods to compare free resources too. For
    groups that have no nodes yet, pass an eksctl ClusterConfig, or the output of
    `aws eks describe-nodegroup` or `az aks nodepool list`.

    \b
    Examples:
      kubectl get nodes,pods -A -o json | skuref similar -
      skuref similar cluster.eksctl.yaml
      skuref similar nodes.yaml --flavour aws --balancing-ignore-label team
    """
    flags = AutoscalerFlags(ignore_labels=frozenset(ignore_labels), **given)
    if flags.ignore_labels and flags.only_labels:
        raise click.UsageError("--balancing-label cannot be used with --balancing-ignore-label.")
    groups, warnings, release = read_groups(paths, group_by, lambda: load(config))
    terminal.warn(warnings)
    similarity = judge_groups(groups, flags._replace(release=release), flavour)
    if output_format == "json":
        terminal.write(as_json(similarity, warnings))
    else:
        print_text(similarity_report(similarity, verbose), verbose)
