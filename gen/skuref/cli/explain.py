"""`skuref explain`: what NodePools select, and what fits."""

from collections.abc import Sequence
from typing import TypeVar

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.options import FILE, catalog_options, format_option, load, verbose_option
from skuref.cli.show import complete_type
from skuref.core.wording import count
from skuref.explain import as_json, sentences
from skuref.explain.explanation import Explanation, ScheduledWorkload, explain
from skuref.findings.finding import LEVELS, Finding
from skuref.scheduling.cluster import read_cluster
from skuref.scheduling.fit import Placement
from skuref.scheduling.type_providers import CatalogTypes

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
    explanation = explain(cluster, CatalogTypes(catalog))
    if output_format == "json":
        for chunk in as_json.stream(explanation, only):
            terminal.write(chunk)
    else:
        if only:
            _one_type(explanation, only)
        else:
            _overview(explanation, verbose)
        _findings(explanation, verbose)
    click.get_current_context().exit(
        int(any(finding.level == "error" for finding in explanation.findings))
    )


def _overview(explanation: Explanation, verbose: bool) -> None:
    for selection in _first(explanation.pools, _POOLS, verbose):
        rejected = " But the API server rejects it." if explanation.is_rejected(selection) else ""
        terminal.say(sentences.pool(selection) + rejected, bold=True)
        if verbose:
            terminal.say(f"Computed for {selection.configuration}.", 2)
            for title, types in (
                ("Selected", selection.match.sure),
                ("Undecided", selection.match.undecided),
            ):
                if types:
                    terminal.say(f"{title}: {', '.join(selection.index.names(types))}", 2)
        elif families := sentences.families(selection):
            terminal.say(families, 2)
    _rest(explanation.pools, _POOLS, verbose, "pool")

    homeless_first = sorted(
        explanation.workloads, key=lambda scheduled: scheduled.first_fit is not None
    )
    if explanation.pools and homeless_first:
        terminal.say()
    for scheduled in _first(homeless_first, _WORKLOADS, verbose):
        _workload(scheduled, verbose, roomy=len(homeless_first) <= _WORKLOADS // 2)
    _rest(homeless_first, _WORKLOADS, verbose, "workload")

    for target in _first(explanation.targets, _TARGETS, verbose):
        terminal.say(sentences.target(target), bold=True)
    _rest(explanation.targets, _TARGETS, verbose, "HPA target")


def _workload(scheduled: ScheduledWorkload, verbose: bool, roomy: bool) -> None:
    def smallest(placement: Placement, most: int) -> list[str]:
        fits = sentences.smallest(placement, scheduled.cpu_at_target, most)
        return [f"{name}: {sentences.fit(fit)}" for name, fit in fits]

    terminal.say(sentences.workload(scheduled), bold=True)
    if verbose:
        for placement in scheduled.placements:
            listed = "; ".join(smallest(placement, 10)) or sentences.without_fit(placement)
            terminal.say(f"{sentences.where(placement)}: {listed}", 2)
    elif scheduled.first_fit:
        for line in smallest(scheduled.first_fit, _SMALLEST_TYPES if roomy else 1):
            terminal.say(line, 2)


def _one_type(explanation: Explanation, name: str) -> None:
    for template in explanation.templates:
        selection = template.selection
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
        for scheduled in explanation.workloads if selected is not False else ():
            fit = sentences.on_type(scheduled.placement_in(template), name, scheduled.cpu_at_target)
            terminal.say(f"{scheduled.workload.title}: {fit}", 2)


def _findings(explanation: Explanation, verbose: bool) -> None:
    shown = _first(explanation.findings, _FINDINGS, verbose)
    for finding in shown:
        _finding(finding)
    terminal.say()
    if hidden := explanation.findings[len(shown) :]:
        tally = ((level, sum(finding.level == level for finding in hidden)) for level in LEVELS)
        terminal.say(
            f"… and {', '.join(count(n, f'more {level}') for level, n in tally if n)}. "
            "Pass --verbose."
        )
    terminal.say(f"Not evaluated: {'; '.join(explanation.not_evaluated)}.")


def _finding(finding: Finding) -> None:
    terminal.say()
    terminal.say(
        f"{finding.level}: {finding.place} [{finding.code}]",
        colour=terminal.LEVEL_COLOURS[finding.level],
    )
    terminal.say(finding.message, 2)
    terminal.verbatim(finding.yaml or "", 4)


def _first(items: Sequence[T], most: int, verbose: bool) -> Sequence[T]:
    return items if verbose else items[:most]


def _rest(items: Sequence[object], most: int, verbose: bool, noun: str) -> None:
    if not verbose and len(items) > most:
        terminal.say(f"… and {count(len(items) - most, f'more {noun}')}. Pass --verbose.")
