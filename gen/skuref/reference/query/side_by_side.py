"""Several types, or one type under several node models, as the columns of one table."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import get_args

from skuref.base.core import keys
from skuref.base.core.breakdown import Breakdown, Stage, counted
from skuref.base.core.hardware import accelerators_in_words, gpus_in_words
from skuref.base.core.instance_type import InstanceType
from skuref.base.core.price import TITLES, money
from skuref.base.core.quantity import ZERO, Quantity, readable
from skuref.base.report.blocks import Chapter, Paragraph, ReportBlock, Table
from skuref.reference.catalog import Catalog
from skuref.reference.catalog.catalog import ComputedType
from skuref.reference.node_models.node_model import Configuration

_SUBTRACTED = (keys.MEMORY, keys.CPU, keys.STORAGE)


def side_by_side_report(
    columns: Sequence[tuple[ComputedType, Configuration]], catalog: Catalog
) -> Iterator[ReportBlock]:
    """A column for each type under each model."""
    types = [catalog.priced(computed.type) for computed, _ in columns]
    one_type = len({member.name for member in types}) == 1
    rows = [] if one_type else [["model", *(member.model for member in types)]]
    rows += _subtractions([computed for computed, _ in columns])
    figures: dict[str, Callable[[InstanceType], object]] = {
        "real allocatable memory": lambda t: t.real_memory and readable(t.real_memory.allocatable),
        "processor": lambda t: t.hardware.processor,
        "estimated speed of a vCPU": lambda t: t.hardware.speed,
        "burstable": lambda t: {True: "yes", False: "no", None: None}[t.hardware.burstable],
        **{f"price: {title}": partial(_price_figure, field) for field, title in TITLES.items()},
        "launchable": lambda t: {True: "yes", False: "no", None: None}[t.launchable],
    }
    for title, figure in figures.items():
        if any(cells := list(map(figure, types))):
            rows.append([title, *(str(cell or "unknown") for cell in cells)])
    rows += _accelerators(types)
    if any(member.retires for member in types):
        rows.append(["retires", *(str(member.retires or "no date") for member in types)])
    if len({member.model + member.cloud for member in types}) == 1:
        rows += _differing_labels(types)
    heads = [member.model if one_type else member.name for member in types]
    yield Table("", [types[0].name if one_type else "", *heads], rows, range(1, len(types) + 1))
    remarks = [
        *(f"Computed for {config.model.title}: {config.description}." for _, config in columns),
        *(f"Specifications are from {catalog.facts(t.name).source.credit}." for t in types),
        catalog.price_citation(types, TITLES),
        *(f"{t.name}, {t.model}: {why}" for t in types for why in t.not_launchable_because),
        *(f"{t.name} has a correction: {c.title}." for t in types for c in t.fixes),
    ]
    yield Chapter([Paragraph(remark, "muted") for remark in dict.fromkeys(remarks) if remark])


def _price_figure(field: str, member: InstanceType) -> object:
    """A share of interruptions, or an hourly price with its currency."""
    value = getattr(member.price, field, None)
    if member.price and isinstance(value, Decimal):
        return f"{money(value, member.price.currency)}/h"
    return value


def _accelerators(types: list[InstanceType]) -> Iterator[list[str]]:
    """A row for GPUs and one for other accelerators, each only if a type has some."""
    hardware = [member.hardware for member in types]
    if any(machine.gpus or machine.gpu_model for machine in hardware):
        yield ["GPU", *(gpus_in_words(machine) or "unknown" for machine in hardware)]
    if any(machine.accelerators or machine.accelerator_model for machine in hardware):
        cells = (accelerators_in_words(machine) or "unknown" for machine in hardware)
        yield ["other accelerator", *cells]


def _differing_labels(types: list[InstanceType]) -> Iterator[list[str]]:
    for key in sorted({key for member in types for key in member.karpenter.labels}):
        values = [member.karpenter.labels.get(key, ("absent",)) for member in types]
        if len(set(values)) > 1 and all(len(listed) == 1 for listed in values):
            yield [keys.short(key), *(_label_text(member, key) for member in types)]


def _label_text(member: InstanceType, key: str) -> str:
    if key in member.unknown:
        return "unknown"
    (value,) = member.karpenter.labels.get(key, ("absent",))
    return f"{value} (assumed)" if key in member.assumed else value


def _subtractions(columns: Sequence[ComputedType]) -> Iterator[list[str]]:
    """From nominal to allocatable for each resource. A step that no column has is left out."""
    computations = [column.karpenter for column in columns]
    others = sorted({name for c in computations for name in c.breakdowns} - set(_SUBTRACTED))
    for resource in (*_SUBTRACTED, *others):
        breakdowns = [c.breakdowns.get(resource, counted(0)) for c in computations]
        if resource in _SUBTRACTED:
            yield [f"{resource} nominal", *(_text(b.nominal) for b in breakdowns)]
            steps = [step for b in breakdowns for step in b.steps]
            steps.sort(key=lambda step: get_args(Stage).index(step.stage))
            for name in dict.fromkeys(step.name for step in steps):
                if set(amounts := [_taken(b, name) for b in breakdowns]) != {ZERO}:
                    yield [f"{resource} deducted: {name}", *map(_text, amounts)]
        if resource in _SUBTRACTED or any(b.allocatable for b in breakdowns):
            marks = (" (assumed)" * (resource in column.type.assumed) for column in columns)
            cells = [_text(b.allocatable) + mark for b, mark in zip(breakdowns, marks, strict=True)]
            yield [f"{resource} allocatable", *cells]


def _taken(breakdown: Breakdown, name: str) -> Quantity | None:
    amounts = [step.amount for step in breakdown.steps if step.name == name]
    return None if None in amounts else sum(filter(None, amounts), ZERO)


def _text(amount: Quantity | None) -> str:
    return "unknown" if amount is None else readable(amount)
