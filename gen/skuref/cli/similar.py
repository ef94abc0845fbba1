"""`skuref similar`: whether cluster-autoscaler will balance node groups."""

from collections.abc import Callable

import click

from skuref.cli import terminal
from skuref.cli.options import FILE, Command, format_option, verbose_option
from skuref.core.errors import InputError
from skuref.core.wording import count, some
from skuref.export.tables import document
from skuref.kubernetes.nodes import read_observations
from skuref.similarity import node_groups
from skuref.similarity.flavours import flavours, guess_flavour
from skuref.similarity.node_groups import Group, Options, Pair

_PAIRS_SHOWN = 6


def _ratio(flag: str, name: str) -> Callable[[Command], Command]:
    return click.option(
        flag,
        name,
        type=click.FloatRange(min=0),
        default=Options._field_defaults[name],
        show_default=True,
    )


@click.command("similar")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
@click.option(
    "--flavour",
    "--flavor",
    type=click.Choice(list(flavours()), case_sensitive=False),
    help="The autoscaler's build. By default it is told from the nodes.",
)
@click.option(
    "--group-by", multiple=True, metavar="LABEL", help="A label that names a node's group."
)
@_ratio("--memory-difference-ratio", "memory_ratio")
@_ratio("--max-allocatable-difference-ratio", "allocatable_ratio")
@_ratio("--max-free-difference-ratio", "free_ratio")
@click.option(
    "--balancing-ignore-label",
    "ignored",
    multiple=True,
    metavar="LABEL",
    help="Disregard this label too.",
)
@click.option(
    "--balancing-label",
    "only",
    multiple=True,
    metavar="LABEL",
    help="Compare these labels and nothing else.",
)
@format_option("text", "json")
@verbose_option
def similar_command(
    paths: tuple[str, ...],
    flavour: str | None,
    group_by: tuple[str, ...],
    ignored: tuple[str, ...],
    only: tuple[str, ...],
    output_format: str,
    verbose: bool,
    memory_ratio: float,
    allocatable_ratio: float,
    free_ratio: float,
) -> None:
    """Give cluster-autoscaler's verdict on each pair of node groups.

    Free resources are judged only if the dump has pods too.

    \b
    Examples:
      kubectl get nodes,pods -A -o json | skuref similar -
      skuref similar nodes.yaml --flavour aws --balancing-ignore-label team
    """
    if ignored and only:
        raise click.UsageError("--balancing-label cannot be used with --balancing-ignore-label.")
    nodes = read_observations(paths).nodes
    if not nodes:
        raise InputError(
            "holds measurements, but comparing groups takes whole nodes", ", ".join(paths)
        )
    flavour = flavour or guess_flavour(nodes)
    options = Options(
        flavour, memory_ratio, allocatable_ratio, free_ratio, frozenset(ignored), only
    )
    groups = node_groups.groups(nodes, group_by)
    pairs = node_groups.pairs(groups, options)
    not_evaluated = [] if only or nodes[0].requested is not None else ["free resources"]
    if output_format == "json":
        listed = [
            {"name": group.name, "nodes": group.nodes, "node": group.sample.name}
            for group in groups
        ]
        terminal.write(
            document(flavour=flavour, groups=listed, pairs=pairs, not_evaluated=not_evaluated)
        )
        return
    similar = sum(pair.similar for pair in pairs)
    terminal.say(
        f"{similar:,} of {count(len(pairs), 'pair')} similar, "
        f"among {count(len(groups), 'group')} ({flavour} flavour).",
        bold=True,
    )
    _pairs(pairs, verbose)
    _samples(groups, verbose)
    if not_evaluated:
        terminal.say("Not evaluated: free resources, since the dump has no pods.")


def _pairs(pairs: list[Pair], verbose: bool) -> None:
    if similar := [f"{pair.a} and {pair.b}" for pair in pairs if pair.similar]:
        terminal.say(f"Similar: {some(similar, len(similar) if verbose else 10)}")
    nearest = sorted(
        (pair for pair in pairs if not pair.similar), key=lambda pair: len(pair.blockers)
    )
    for pair in nearest if verbose else nearest[:_PAIRS_SHOWN]:
        terminal.heading(f"{pair.a} and {pair.b} are not similar")
        for blocker in pair.blockers:
            sides = " and ".join(
                "absent" if side is None else side or '""' for side in (blocker.a, blocker.b)
            )
            remedy = (
                f"Pass {blocker.flag}"
                if blocker.flag
                else "No tolerance applies; see --balancing-label."
            )
            terminal.say(f"{blocker.kind} {blocker.key}: {sides}. {remedy}", 2)
    terminal.say()
    if not verbose and len(nearest) > _PAIRS_SHOWN:
        terminal.say(
            f"… and {count(len(nearest) - _PAIRS_SHOWN, 'more pair')} that differ more. "
            "Pass --verbose."
        )


def _samples(groups: list[Group], verbose: bool) -> None:
    judged = [f"{group.name} by {group.sample.name}" for group in groups]
    terminal.say(
        f"Each group is judged by one node: {some(judged, len(judged) if verbose else 8)}."
    )
