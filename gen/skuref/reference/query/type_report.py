"""What `show` says of one type."""

from collections.abc import Iterator, Sequence
from datetime import date

from skuref.base.core import keys
from skuref.base.core.breakdown import Breakdown
from skuref.base.core.hardware import describe
from skuref.base.core.instance_type import Correction, InstanceType
from skuref.base.core.price import TITLES
from skuref.base.core.quantity import readable
from skuref.base.core.type_price import price_figures
from skuref.base.core.wording import some
from skuref.base.report.blocks import (
    Bullets,
    Details,
    Paragraph,
    ReportBlock,
    Section,
    Table,
    Verbatim,
)
from skuref.reference.catalog import Catalog, ComputedType
from skuref.reference.query.alternatives import Alternative, why_none_is_known
from skuref.reference.query.caveats import marked_name

_SUBTRACTED = (keys.MEMORY, keys.CPU, keys.STORAGE)


def type_report(
    member: InstanceType,
    computed: ComputedType,
    catalog: Catalog,
    cheaper: Sequence[Alternative] | None,
    allow_slower: bool,
) -> Iterator[ReportBlock]:
    """A type's subtraction, hardware, prices, labels and corrections, and any `cheaper` types."""
    yield from _introduction(member, catalog)
    yield Section("From nominal to allocatable", list(_resources(computed)))
    hardware = [f"{title}: {text}" for title, text in describe(member.hardware)]
    yield Section("Hardware", [Bullets(hardware)])
    citation = Paragraph(catalog.price_citation([member], TITLES), "muted")
    yield Section("Price", [Bullets(list(_prices(member, catalog))), citation])
    if cheaper is not None:
        why_none = why_none_is_known(member, allow_slower) or "skuref knows of none."
        answer = _alternatives(cheaper) if cheaper else Paragraph(why_none)
        yield Section("Cheaper types of about this size or larger", [answer])
    yield Section("Labels", list(_labels(member)))
    yield from map(_correction, member.corrections)


def coming_retirement(member: InstanceType, catalog: Catalog) -> date | None:
    """A retirement date that is still ahead. A past one is a reason not to launch the type."""
    if member.retires is None:
        return None
    facts = catalog.facts(member.name).outcome.reported
    config = catalog.configurations[member.cloud]
    is_retired = catalog.launchability(facts, config) != config.model.launchability(facts, config)
    return None if is_retired else member.retires


def _introduction(member: InstanceType, catalog: Catalog) -> Iterator[ReportBlock]:
    cloud = catalog.clouds[member.cloud].title
    yield Paragraph(f"{member.name} ({cloud}, family {member.family})", is_lead=True)
    if member.name in catalog.names(member.cloud):
        yield Paragraph(f"Specifications are from {catalog.facts(member.name).source.credit}.")
    else:
        yield Paragraph("The size is read from the name. Check that the family allows this size.")
    config = catalog.configurations[member.cloud]
    yield Paragraph(f"Computed for {config.model.title}: {config.description}.")
    if retires := coming_retirement(member, catalog):
        yield Paragraph(f"{cloud} retires this type on {retires}.", "warning")
    if not member.launchable:
        verdict = "may or may not" if member.launchable is None else "does not"
        reasons = " ".join(member.not_launchable_because)
        yield Paragraph(f"{config.model.maker} {verdict} launch it. {reasons}", "warning")


def _resources(computed: ComputedType) -> Iterator[ReportBlock]:
    member = computed.type
    uncorrected, corrected = computed.karpenter.breakdowns, computed.corrected.breakdowns
    for resource in _SUBTRACTED:
        yield _subtraction(resource + _mark(resource, member), uncorrected[resource])
        if corrected[resource] != uncorrected[resource]:
            yield _subtraction(f"{resource}, corrected", corrected[resource])
    for resource in sorted({*uncorrected, *corrected} - {*_SUBTRACTED, *member.unknown}):
        was, now = (
            view.allocatable.get(resource, "0") for view in (member.karpenter, member.corrected)
        )
        change = f" (corrected: {now})" if was != now else ""
        source = _source(uncorrected[resource]) if resource in uncorrected else ""
        yield Paragraph(f"{resource}{_mark(resource, member)}: {was}{source}{change}")
    if real := member.real_memory:
        yield Paragraph(
            f"real memory ({real.basis}): capacity {readable(real.capacity)}, "
            f"allocatable {readable(real.allocatable)}"
        )


def _subtraction(title: str, breakdown: Breakdown) -> ReportBlock:
    equation = f"{title}: {breakdown.equation()}{_source(breakdown)}"
    if len(breakdown.steps) <= 1:
        return Paragraph(equation)
    steps = []
    for step in breakdown.steps:
        amount = "unknown" if step.amount is None else readable(step.amount)
        steps.append(f"{amount} {step.name}" + (f" ({step.how})" if step.how else ""))
    return Details(equation, [Bullets(steps)], is_essential=True)


def _source(breakdown: Breakdown) -> str:
    return f", from {breakdown.how}" if breakdown.how else ""


def _mark(key: str, member: InstanceType) -> str:
    return " (assumed)" if key in member.assumed else ""


def _prices(member: InstanceType, catalog: Catalog) -> Iterator[str]:
    if price := member.price:
        for title, value, _ in price_figures(price):
            yield f"{title}: {value}"
        expected = ["on_demand", "spot"]
        if catalog.models[member.cloud].has_fee:
            expected.append("fee")
        yield from (f"{TITLES[field]}: unknown" for field in expected if field not in price.basis)
    else:
        yield f"unknown in {catalog.prices_of(member.cloud).region}"


def _alternatives(cheaper: Sequence[Alternative]) -> Table:
    rows = [
        (
            marked_name(other.type),
            f"{other.type.hardware.speed:.2f}" if other.type.hardware.speed else "unknown",
            f"{other.percent_of_price}%",
            other.shortfall,
        )
        for other in cheaper
    ]
    return Table("", ("Type", "Speed", "Relative price", "Smaller by"), rows, (1, 2))


def _labels(member: InstanceType) -> Iterator[ReportBlock]:
    uncorrected, corrected = member.karpenter.labels, member.corrected.labels

    def text(values: tuple[str, ...] | None) -> str:
        return "absent" if values is None else some((value or '""' for value in values), 2)

    def value(key: str) -> str:
        was, now = uncorrected.get(key), corrected.get(key)
        change = f" (corrected: {text(now)})" if now != was else ""
        return text(was) + _mark(key, member) + change

    rows = [(key, value(key)) for key in sorted({*uncorrected, *corrected})]
    yield Table("", ("Key", "Value"), rows)
    if member.unknown:
        yield Paragraph(f"skuref does not know the values of: {', '.join(member.unknown)}")


def _correction(correction: Correction) -> Section:
    lines = [
        correction.reason,
        *(f"{fact}: {value}" for fact, value in correction.facts.items()),
        *(f"Evidence: {evidence.url or evidence.note}" for evidence in correction.evidence),
        f"On unmodified Karpenter: {correction.stock.advice}",
    ]
    blocks: list[ReportBlock] = [Bullets(lines)]
    if correction.stock.yaml:
        blocks.append(Verbatim(correction.stock.yaml))
    title = f"{correction.kind.capitalize()}: {correction.title} ({correction.rule})"
    return Section(title, blocks)
