"""`skuref show`: one type."""

import click
from click.shell_completion import CompletionItem

from skuref.catalog import Catalog, ComputedType, Inputs
from skuref.cli import terminal
from skuref.cli.options import catalog_options, format_option, load
from skuref.core import keys
from skuref.core.breakdown import Breakdown
from skuref.core.instance_type import Correction, InstanceType
from skuref.core.quantity import readable
from skuref.core.wording import some
from skuref.export.tables import document


def complete_type(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    """The bundled type names that start so, for shell completion."""
    catalog = Inputs().load()
    names = (name for cloud in catalog.clouds for name in catalog.names(cloud))
    return [CompletionItem(name) for name in names if name.lower().startswith(start.lower())]


@click.command("show")
@click.argument("name", metavar="TYPE", shell_complete=complete_type)
@format_option("text", "json")
@catalog_options
def show_command(name: str, output_format: str, inputs: Inputs) -> None:
    """Show one type: its labels, the subtraction and its corrections.

    \b
    Examples:
      skuref show c6gd.16xlarge
      skuref show d4s_v5 --set azure.reservations=aks-1.29 --format json
    """
    catalog = load(inputs)
    found = catalog.find(name)
    if output_format == "json":
        terminal.write(document(type=found))
        return
    computed = catalog.computed(found.name)
    _introduce(found, catalog)
    _resources(computed)
    _labels(found)
    for correction in found.corrections:
        _correction(correction)


def _introduce(found: InstanceType, catalog: Catalog) -> None:
    terminal.say(
        f"{found.name} ({catalog.clouds[found.cloud].title}, family {found.family})", bold=True
    )
    terminal.say(f"From {catalog.facts(found.name).source.credit}.")
    terminal.say(f"Computed for {catalog.configurations[found.cloud].description}.")
    if not found.launchable:
        verdict = "may or may not" if found.launchable is None else "does not"
        reasons = " ".join(found.not_launchable_because)
        terminal.say(f"Karpenter {verdict} launch it. {reasons}", colour="yellow")


def _resources(computed: ComputedType) -> None:
    found = computed.type
    terminal.heading("From nominal to allocatable")
    for resource in (keys.MEMORY, keys.CPU, keys.STORAGE):
        uncorrected, corrected = (
            computed.karpenter.breakdowns[resource],
            computed.corrected.breakdowns[resource],
        )
        _breakdown(resource + _mark(resource, found), uncorrected)
        if corrected != uncorrected:
            _breakdown(f"{resource}, corrected", corrected)
    others = (computed.karpenter.breakdowns.keys() | computed.corrected.breakdowns.keys()) - {
        keys.MEMORY,
        keys.CPU,
        keys.STORAGE,
    }
    for resource in sorted(others - set(found.unknown)):
        was, now = (
            view.allocatable.get(resource, "0") for view in (found.karpenter, found.corrected)
        )
        change = f", corrected {now}" if was != now else ""
        terminal.say(f"{resource}{_mark(resource, found)}: {was}{change}", 2)
    if real := found.real_memory:
        terminal.say(
            f"real memory ({real.basis}): capacity {readable(real.capacity)}, "
            f"allocatable {readable(real.allocatable)}",
            2,
        )


def _breakdown(title: str, breakdown: Breakdown) -> None:
    terminal.say(f"{title}: {breakdown.equation()}", 2)
    if len(breakdown.steps) > 1:
        for step in breakdown.steps:
            amount = "unknown" if step.amount is None else readable(step.amount)
            terminal.say(f"{amount} {step.name}" + (f" ({step.how})" if step.how else ""), 6)


def _mark(key: str, found: InstanceType) -> str:
    return " (assumed)" if key in found.assumed else ""


def _labels(found: InstanceType) -> None:
    uncorrected, corrected = found.karpenter.labels, found.corrected.labels

    def text(values: tuple[str, ...] | None) -> str:
        return "absent" if values is None else some((value or '""' for value in values), 2)

    def value(key: str) -> str:
        was, now = uncorrected.get(key), corrected.get(key)
        return text(was) + _mark(key, found) + (f", corrected {text(now)}" if now != was else "")

    terminal.heading("Labels")
    terminal.table(
        ("Key", "Value"), ((key, value(key)) for key in sorted({*uncorrected, *corrected}))
    )
    if found.unknown:
        terminal.say(f"Unknown in this source: {', '.join(found.unknown)}", 2)


def _correction(correction: Correction) -> None:
    terminal.heading(f"{correction.kind.capitalize()}: {correction.title} ({correction.rule})")
    terminal.say(correction.reason, 2)
    for fact, value in correction.facts.items():
        terminal.say(f"{fact}: {value}", 2)
    for evidence in correction.evidence:
        terminal.say(f"Evidence: {evidence.url or evidence.note}", 2)
    terminal.say(f"On unmodified Karpenter: {correction.stock.advice}", 2)
    terminal.verbatim(correction.stock.yaml or "", 4)
