"""`skuref explain`: what NodePools select, and what fits."""

from collections.abc import Sequence
from typing import TypeVar

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.options import FILE, catalog_options, format_option, load, verbose_option
from skuref.cli.show import complete_type
from skuref.cluster import explain_json, summaries
from skuref.cluster.explain import Explanation, Outlook, explain, read_cluster
from skuref.cluster.findings import LEVELS, Finding
from skuref.cluster.fit import Placement
from skuref.cluster.shelves import CatalogShelves
from skuref.wording import count

T = TypeVar("T")

# With these, the answer fits a screen however many objects there are.
_POOLS, _WORKLOADS, _TARGETS, _FINDINGS = 6, 6, 3, 5
_SMALLEST_TYPES = 3


@click.command("explain")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
@click.option(
    "--type",
    "name",
    metavar="NAME",
    shell_complete=complete_type,
    help="Say why this type is in or out.",
)
@format_option("text", "json")
@verbose_option
@catalog_options
def explain_command(
    paths: tuple[str, ...], name: str | None, output_format: str, verbose: bool, inputs: Inputs
) -> None:
    """Say what your NodePools select, what fits, and what is amiss.

    Reads NodePools, NodeClasses, NodeOverlays, workloads and HPAs from files, folders or -.
    Exits 1 if there is an error-level finding.

    \b
    Examples:
      skuref explain cluster/
      kubectl get nodepools,ec2nodeclasses,ds,deploy,hpa -A -o yaml | skuref explain -
      skuref explain nodepool.yaml --type m6i.large
    """
    cluster = read_cluster(paths)
    catalog = load(inputs)
    only = catalog.find(name).name if name else None
    explanation = explain(cluster, CatalogShelves(catalog))
    if output_format == "json":
        for chunk in explain_json.stream(explanation, only):
            terminal.write(chunk)
    else:
        if only:
            _one_type(explanation, only)
        else:
            _overview(explanation, verbose)
        _findings(explanation, verbose)
    click.get_current_context().exit(
        int(any(each.level == "error" for each in explanation.findings))
    )


def _overview(explanation: Explanation, verbose: bool) -> None:
    for selection in _first(explanation.pools, _POOLS, verbose):
        rejected = " But the API server rejects it." if explanation.is_rejected(selection) else ""
        terminal.say(summaries.pool(selection) + rejected, bold=True)
        if verbose:
            terminal.say(f"Computed for {selection.configuration}.", 2)
            for title, types in (
                ("Selected", selection.match.sure),
                ("Undecided", selection.match.undecided),
            ):
                if types:
                    terminal.say(f"{title}: {', '.join(selection.index.names(types))}", 2)
        elif families := summaries.families(selection):
            terminal.say(families, 2)
    _rest(explanation.pools, _POOLS, verbose, "pool")

    homeless_first = sorted(explanation.outlooks, key=lambda outlook: outlook.first_fit is not None)
    if explanation.pools and homeless_first:
        terminal.say()
    for outlook in _first(homeless_first, _WORKLOADS, verbose):
        _workload(outlook, verbose, roomy=len(homeless_first) <= _WORKLOADS // 2)
    _rest(homeless_first, _WORKLOADS, verbose, "workload")

    for target in _first(explanation.targets, _TARGETS, verbose):
        terminal.say(summaries.target(target), bold=True)
    _rest(explanation.targets, _TARGETS, verbose, "HPA target")


def _workload(outlook: Outlook, verbose: bool, roomy: bool) -> None:
    def smallest(placement: Placement, most: int) -> list[str]:
        fits = summaries.smallest(placement, outlook.cpu_at_target, most)
        return [f"{name}: {summaries.fit(fit)}" for name, fit in fits]

    terminal.say(summaries.workload(outlook), bold=True)
    if verbose:
        for placement in outlook.placements:
            listed = "; ".join(smallest(placement, 10)) or summaries.without_fit(placement)
            terminal.say(f"{summaries.where(placement)}: {listed}", 2)
    elif outlook.first_fit:
        for line in smallest(outlook.first_fit, _SMALLEST_TYPES if roomy else 1):
            terminal.say(line, 2)


def _one_type(explanation: Explanation, name: str) -> None:
    for room in explanation.rooms:
        selection = room.selection
        if name not in selection.index.position:
            if selection.pool:
                terminal.say(
                    f"Pool {selection.name} does not select {name}, which is of another cloud.",
                    bold=True,
                )
            continue
        selected, reasons = selection.verdict(name)
        verb = {True: "selects", False: "does not select", None: "may or may not select"}[selected]
        terminal.say(
            f"Pool {selection.name} {verb} {name}." if selection.pool else f"On {name}:", bold=True
        )
        for reason in reasons:
            terminal.say(reason, 2)
        for outlook in explanation.outlooks if selected is not False else ():
            fit = summaries.on_type(outlook.placement_in(room), name, outlook.cpu_at_target)
            terminal.say(f"{outlook.workload.title}: {fit}", 2)


def _findings(explanation: Explanation, verbose: bool) -> None:
    shown = _first(explanation.findings, _FINDINGS, verbose)
    for each in shown:
        _finding(each)
    terminal.say()
    if hidden := explanation.findings[len(shown) :]:
        tally = ((level, sum(each.level == level for each in hidden)) for level in LEVELS)
        terminal.say(
            f"… and {', '.join(count(n, f'more {level}') for level, n in tally if n)}. "
            "Pass --verbose."
        )
    terminal.say(f"Not evaluated: {'; '.join(explanation.not_evaluated)}.")


def _finding(each: Finding) -> None:
    terminal.say()
    terminal.say(
        f"{each.level}: {each.place} [{each.code}]", colour=terminal.LEVEL_COLOURS[each.level]
    )
    terminal.say(each.message, 2)
    terminal.verbatim(each.yaml or "", 4)


def _first(items: Sequence[T], most: int, verbose: bool) -> Sequence[T]:
    return items if verbose else items[:most]


def _rest(items: Sequence[object], most: int, verbose: bool, noun: str) -> None:
    if not verbose and len(items) > most:
        terminal.say(f"… and {count(len(items) - most, f'more {noun}')}. Pass --verbose.")
