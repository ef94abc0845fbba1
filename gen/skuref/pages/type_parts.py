"""What each of the parts that a type's page is made of shows."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from markupsafe import Markup

from skuref import keys
from skuref.catalog import Catalog
from skuref.ledger import Ledger, counted
from skuref.quantity import GIB, MIB, ZERO, Quantity, readable
from skuref.tables.columns import as_text

SUBTRACTED = {keys.MEMORY: "Memory", keys.CPU: "CPU", keys.STORAGE: "Ephemeral storage"}
NONE = counted(0)
Values: TypeAlias = tuple[str, ...] | int | None
"""A label's values, how many there are if they are too many to list, or None if it is absent."""


class Headline(NamedTuple):
    """The figures by which a type is known, as text."""

    cpus: str
    memory: str
    allocatable_cpu: str
    allocatable_memory: str
    pods: str
    gpus: str

    @property
    def cells(self) -> Markup:
        return Markup(f"<td>{'</td><td>'.join(self[:5])}</td>")


_STATS = {
    "vCPUs": "",
    "Memory": "GiB",
    "Allocatable CPU": "",
    "Allocatable memory": "GiB",
    "Pods": "",
    "GPUs": "",
}


def headline(ledgers: Mapping[str, Ledger]) -> Headline:
    gpus = ledgers.get(keys.NVIDIA_GPU) or ledgers.get(keys.AMD_GPU) or NONE
    return _headline(ledgers[keys.CPU], ledgers[keys.MEMORY], ledgers[keys.PODS], gpus)


@lru_cache(maxsize=4096)
def _headline(cpu: Ledger, memory: Ledger, pods: Ledger, gpus: Ledger) -> Headline:
    def text(amount: Quantity | None, unit: int = 1) -> str:
        return as_text(None if amount is None else (amount.per(unit),))

    return Headline(
        text(cpu.nominal),
        text(memory.nominal, GIB),
        text(cpu.allocatable),
        text(memory.allocatable, GIB),
        text(pods.allocatable),
        text(gpus.allocatable),
    )


def stats(stock: Headline, corrected: Headline) -> dict[str, Any]:
    shown = [
        {"title": title, "value": now, "unit": unit, "was": None if was == now else was}
        for (title, unit), was, now in zip(_STATS.items(), stock, corrected, strict=True)
        if title != "GPUs" or was != "0" or now != "0"
    ]
    return {"stats": shown}


def ledger(resource: str, stock: Ledger, corrected: Ledger) -> dict[str, Any]:
    title = SUBTRACTED[resource]
    views = {title: stock}
    if stock != corrected:
        views = {f"{title}, by Karpenter": stock, f"{title}, corrected": corrected}
    return {"figures": [_figure(name, resource, each) for name, each in views.items()]}


def _figure(title: str, resource: str, ledger: Ledger) -> dict[str, Any]:
    def text(amount: Quantity | None) -> str:
        if amount is None:
            return "unknown"
        # One unit down the whole column, so that the subtraction can be followed by eye.
        whole_mib = resource == keys.MEMORY and amount.value % MIB == 0
        return f"{amount.value // MIB}Mi" if whole_mib else readable(amount)

    whole, left = (ledger.nominal or ZERO).milli, ledger.allocatable or ZERO
    parts = [("allocatable", left), *((step.stage, step.amount) for step in ledger.steps[::-1])]
    shares = [(stage, 100 * (n or ZERO).milli / whole) for stage, n in parts] if left > ZERO else []
    return {
        "title": title,
        "how": ledger.how,
        "nominal": text(ledger.nominal),
        "lost": [(step, text(step.amount)) for step in ledger.steps if step.stage == "machine"],
        "capacity": text(ledger.capacity),
        "reserved": [(step, text(step.amount)) for step in ledger.steps if step.stage != "machine"],
        "allocatable": text(ledger.allocatable),
        "equation": ledger.equation() if ledger.steps and ledger.allocatable is not None else None,
        "bar": [(stage, f"{share:.2f}") for stage, share in shares],
        "share": f"{shares[0][1]:.1f}" if shares else None,
    }


def resource_row(name: str, stock: Ledger, corrected: Ledger, assumed: bool) -> dict[str, Any]:
    def cells(ledger: Ledger) -> list[str]:
        taken = {step.stage: step.amount for step in ledger.steps}
        reserved = (taken.get(s, ZERO) for s in ("kube_reserved", "system_reserved", "eviction"))
        amounts = (ledger.capacity, *reserved, ledger.allocatable)
        return ["unknown" if amount is None else str(amount) for amount in amounts]

    return {
        "name": name,
        "assumed": assumed,
        "how": "" if name in SUBTRACTED else stock.how,
        "cells": list(zip(cells(stock), cells(corrected), strict=True)),
    }


def label_cells(
    stock: Values, corrected: Values, assumed: bool, relabelled: bool
) -> list[tuple[Values, bool, bool]]:
    """Each cell's values, whether they differ, and whether they are assumed."""
    if not relabelled:
        return [(stock, False, assumed)]
    differs = corrected != stock
    return [(stock, False, assumed), (corrected if differs else (), differs, False)]


def unknown(catalog: Catalog, cloud: str, names: tuple[str, ...]) -> dict[str, Any]:
    labels = catalog.clouds[cloud].glossary.keys() & set(names)
    extended = any("/" in name for name in set(names) - labels)
    return {
        "cloud": cloud,
        "names": [keys.short(name) for name in names],
        "fetch_helps": bool(labels),
        "page_helps": extended and catalog.clouds[cloud].with_published is not None,
        "doubts": [doubt.problem for doubt in catalog.profiles[cloud].doubts],
    }
