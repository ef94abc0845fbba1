"""`skuref show`: one type, or several side by side."""

from collections.abc import Callable, Iterator, Sequence

import click
from click.shell_completion import CompletionItem

from skuref.catalog import Catalog, ComputedType, Inputs
from skuref.catalog.loading import unused_settings
from skuref.cli import terminal
from skuref.cli.options import catalog_options, format_option, load
from skuref.core import keys
from skuref.core.breakdown import Breakdown
from skuref.core.errors import InputError
from skuref.core.instance_type import Correction, InstanceType
from skuref.core.money import price_basis
from skuref.core.quantity import readable
from skuref.core.wording import some
from skuref.export.tables import document
from skuref.node_models.node_model import Configuration
from skuref.node_models.registry import serves_any, valid_names
from skuref.query.side_by_side import subtractions


def complete_type(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    """The bundled type names that start so, for shell completion."""
    catalog = Inputs().load()
    names = (name for cloud in catalog.clouds for name in catalog.names(cloud))
    return [CompletionItem(name) for name in names if name.lower().startswith(start.lower())]


@click.command("show")
@click.argument("names", metavar="TYPE...", nargs=-1, required=True, shell_complete=complete_type)
@format_option("text", "json")
@catalog_options
def show_command(names: tuple[str, ...], output_format: str, inputs: Inputs) -> None:
    """Show one type: its labels, the subtraction, its price and its corrections.

    Several types, or several models, are set side by side.

    \b
    Examples:
      skuref show c6gd.16xlarge
      skuref show m6i.large m7g.large
      skuref show m5.4xlarge --model karpenter --model eks-managed --model eks-auto
      skuref show d4s_v5 --set azure.reservations=aks-1.29 --format json
    """
    catalog = load(inputs, any_model=True)
    terminal.warn(unused_settings(catalog))
    types = list(map(catalog.find, names))
    clouds = list(dict.fromkeys(member.cloud for member in types))
    _check_models(inputs.models, clouds)
    columns = [
        (catalog.computed(member.name, config), config)
        for member in types
        for config in catalog.all_configurations[member.cloud]
    ]
    if output_format == "json":
        priced = [catalog.priced(computed.type) for computed, _ in columns]
        more = {"types": priced} if len(columns) > 1 else {}
        terminal.write(document(type=types[0], **more))
    elif len(columns) > 1:
        _side_by_side(columns, catalog)
    else:
        _introduce(types[0], catalog)
        _resources(columns[0][0])
        _price(types[0], catalog)
        _labels(types[0])
        for correction in types[0].corrections:
            _correction(correction)


def _check_models(names: Sequence[str], clouds: list[str]) -> None:
    foreign = [name for name in names if not serves_any(name, clouds)]
    if foreign:
        problem = f"The model {foreign[0]} is for another cloud. {valid_names(clouds)}."
        if len(foreign) == len(names):
            raise InputError(problem)
        terminal.warn([problem])


def _side_by_side(columns: list[tuple[ComputedType, Configuration]], catalog: Catalog) -> None:
    types = [catalog.priced(computed.type) for computed, _ in columns]
    one_type = len({member.name for member in types}) == 1
    rows = [] if one_type else [["model", *(member.model for member in types)]]
    rows += (
        [f"{resource} {title}", *cells]
        for resource, title, cells in subtractions([c for c, _ in columns])
    )
    figures: dict[str, Callable[[InstanceType], object]] = {
        "real allocatable memory": lambda t: t.real_memory and readable(t.real_memory.allocatable),
        "price on demand": lambda t: t.price and t.price.on_demand,
        "price as spot": lambda t: t.price and t.price.spot,
        "launchable": lambda t: {True: "yes", False: "no", None: None}[t.launchable],
    }
    for title, figure in figures.items():
        if any(cells := list(map(figure, types))):
            rows.append([title, *(str(cell or "unknown") for cell in cells)])
    if len({member.model + member.cloud for member in types}) == 1:
        rows += _differing_labels(types)
    heads = [member.model if one_type else member.name for member in types]
    terminal.table([types[0].name if one_type else "", *heads], rows, range(1, len(types) + 1))
    terminal.say()
    remarks = [
        *(f"{config.model.title}: {config.description}." for _, config in columns),
        *(f"Prices are {price_basis(t.price)}." for t in types if t.price),
        *(f"{t.name}, {t.model}: {why}" for t in types for why in t.not_launchable_because),
        *(f"{t.name} has a correction: {c.title}." for t in types for c in t.fixes),
    ]
    for remark in dict.fromkeys(remarks):
        terminal.say(remark)


def _differing_labels(types: list[InstanceType]) -> Iterator[list[str]]:
    for key in sorted({key for member in types for key in member.karpenter.labels}):
        values = [member.karpenter.labels.get(key, ("absent",)) for member in types]
        if len(set(values)) > 1 and all(len(listed) == 1 for listed in values):
            unknown = (key in member.unknown for member in types)
            cells = (
                "unknown" if u else listed[0] for listed, u in zip(values, unknown, strict=True)
            )
            yield [keys.short(key), *cells]


def _price(member: InstanceType, catalog: Catalog) -> None:
    terminal.heading("Price")
    if price := member.price:
        terminal.say(
            f"on demand: {price.on_demand or 'unknown'}; spot: {price.spot or 'unknown'}", 2
        )
        terminal.say(price_basis(price), 2)
    else:
        terminal.say("unknown", 2)
    if advice := catalog.price_advice(member.cloud):
        terminal.say(advice, 2)


def _introduce(member: InstanceType, catalog: Catalog) -> None:
    terminal.say(
        f"{member.name} ({catalog.clouds[member.cloud].title}, family {member.family})", bold=True
    )
    terminal.say(f"From {catalog.facts(member.name).source.credit}.")
    config = catalog.configurations[member.cloud]
    terminal.say(f"Computed for {config.model.title}: {config.description}.")
    if not member.launchable:
        verdict = "may or may not" if member.launchable is None else "does not"
        reasons = " ".join(member.not_launchable_because)
        terminal.say(f"{config.model.maker} {verdict} launch it. {reasons}", colour="yellow")


def _resources(computed: ComputedType) -> None:
    member = computed.type
    terminal.heading("From nominal to allocatable")
    for resource in (keys.MEMORY, keys.CPU, keys.STORAGE):
        uncorrected, corrected = (
            computed.karpenter.breakdowns[resource],
            computed.corrected.breakdowns[resource],
        )
        _breakdown(resource + _mark(resource, member), uncorrected)
        if corrected != uncorrected:
            _breakdown(f"{resource}, corrected", corrected)
    others = (computed.karpenter.breakdowns.keys() | computed.corrected.breakdowns.keys()) - {
        keys.MEMORY,
        keys.CPU,
        keys.STORAGE,
    }
    for resource in sorted(others - set(member.unknown)):
        was, now = (
            view.allocatable.get(resource, "0") for view in (member.karpenter, member.corrected)
        )
        change = f", corrected {now}" if was != now else ""
        terminal.say(f"{resource}{_mark(resource, member)}: {was}{change}", 2)
    if real := member.real_memory:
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


def _mark(key: str, member: InstanceType) -> str:
    return " (assumed)" if key in member.assumed else ""


def _labels(member: InstanceType) -> None:
    uncorrected, corrected = member.karpenter.labels, member.corrected.labels

    def text(values: tuple[str, ...] | None) -> str:
        return "absent" if values is None else some((value or '""' for value in values), 2)

    def value(key: str) -> str:
        was, now = uncorrected.get(key), corrected.get(key)
        return text(was) + _mark(key, member) + (f", corrected {text(now)}" if now != was else "")

    terminal.heading("Labels")
    terminal.table(
        ("Key", "Value"), ((key, value(key)) for key in sorted({*uncorrected, *corrected}))
    )
    if member.unknown:
        terminal.say(f"Unknown in this source: {', '.join(member.unknown)}", 2)


def _correction(correction: Correction) -> None:
    terminal.heading(f"{correction.kind.capitalize()}: {correction.title} ({correction.rule})")
    terminal.say(correction.reason, 2)
    for fact, value in correction.facts.items():
        terminal.say(f"{fact}: {value}", 2)
    for evidence in correction.evidence:
        terminal.say(f"Evidence: {evidence.url or evidence.note}", 2)
    terminal.say(f"On unmodified Karpenter: {correction.stock.advice}", 2)
    terminal.verbatim(correction.stock.yaml or "", 4)
