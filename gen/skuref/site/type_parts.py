"""What each of the parts that a type's page is made of shows."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from skuref.catalog import Catalog
from skuref.core import keys
from skuref.core.breakdown import Breakdown, counted
from skuref.core.quantity import GIB, MIB, ZERO, Quantity, readable
from skuref.query.columns import as_text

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


_STATS = {
    "vCPUs": "",
    "Memory": "GiB",
    "Allocatable CPU": "",
    "Allocatable memory": "GiB",
    "Pods": "",
    "GPUs": "",
}


def headline(breakdowns: Mapping[str, Breakdown]) -> Headline:
    """A type's main figures."""
    gpus = breakdowns.get(keys.NVIDIA_GPU) or breakdowns.get(keys.AMD_GPU) or NONE
    return _headline(breakdowns[keys.CPU], breakdowns[keys.MEMORY], breakdowns[keys.PODS], gpus)


@lru_cache(maxsize=4096)
def _headline(cpu: Breakdown, memory: Breakdown, pods: Breakdown, gpus: Breakdown) -> Headline:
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


def stats(uncorrected: Headline, corrected: Headline) -> dict[str, Any]:
    """The row of figures at the top of a page."""
    shown = [
        {"title": title, "value": now, "unit": unit, "was": None if was == now else was}
        for (title, unit), was, now in zip(_STATS.items(), uncorrected, corrected, strict=True)
        if title != "GPUs" or was != "0" or now != "0"
    ]
    return {"stats": shown}


def subtraction(resource: str, uncorrected: Breakdown, corrected: Breakdown) -> dict[str, Any]:
    """One resource's subtraction, in both views if they differ."""
    title = SUBTRACTED[resource]
    views = {title: uncorrected}
    if uncorrected != corrected:
        views = {f"{title}, by Karpenter": uncorrected, f"{title}, corrected": corrected}
    return {"figures": [_figure(name, resource, shown) for name, shown in views.items()]}


def _figure(title: str, resource: str, breakdown: Breakdown) -> dict[str, Any]:
    def text(amount: Quantity | None) -> str:
        if amount is None:
            return "unknown"
        # One unit down the whole column, so that the subtraction can be followed by eye.
        whole_mib = resource == keys.MEMORY and amount.value % MIB == 0
        return f"{amount.value // MIB}Mi" if whole_mib else readable(amount)

    whole, left = (breakdown.nominal or ZERO).milli, breakdown.allocatable or ZERO
    parts = [("allocatable", left), *((step.stage, step.amount) for step in breakdown.steps[::-1])]
    shares = [(stage, 100 * (n or ZERO).milli / whole) for stage, n in parts] if left > ZERO else []
    return {
        "title": title,
        "how": breakdown.how,
        "nominal": text(breakdown.nominal),
        "lost": [(step, text(step.amount)) for step in breakdown.steps if step.stage == "machine"],
        "capacity": text(breakdown.capacity),
        "reserved": [
            (step, text(step.amount)) for step in breakdown.steps if step.stage != "machine"
        ],
        "allocatable": text(breakdown.allocatable),
        "equation": breakdown.equation()
        if breakdown.steps and breakdown.allocatable is not None
        else None,
        "bar": [(stage, f"{share:.2f}") for stage, share in shares],
        "share": f"{shares[0][1]:.1f}" if shares else None,
    }


def resource_row(
    name: str, uncorrected: Breakdown, corrected: Breakdown, assumed: bool
) -> dict[str, Any]:
    """One row of the table of resources."""

    def cells(breakdown: Breakdown) -> list[str]:
        taken = {step.stage: step.amount for step in breakdown.steps}
        reserved = (taken.get(s, ZERO) for s in ("kube_reserved", "system_reserved", "eviction"))
        amounts = (breakdown.capacity, *reserved, breakdown.allocatable)
        return ["unknown" if amount is None else str(amount) for amount in amounts]

    return {
        "name": name,
        "assumed": assumed,
        "how": "" if name in SUBTRACTED else uncorrected.how,
        "cells": list(zip(cells(uncorrected), cells(corrected), strict=True)),
    }


def label_cells(
    uncorrected: Values, corrected: Values, assumed: bool, relabelled: bool
) -> list[tuple[Values, bool, bool]]:
    """Each cell's values, whether they differ, and whether they are assumed."""
    if not relabelled:
        return [(uncorrected, False, assumed)]
    differs = corrected != uncorrected
    return [(uncorrected, False, assumed), (corrected if differs else (), differs, False)]


def unknown(catalog: Catalog, cloud: str, names: tuple[str, ...]) -> dict[str, Any]:
    """What the source lacks, and how to fill it in."""
    labels = catalog.models[cloud].glossary.keys() & set(names)
    extended = any("/" in name for name in set(names) - labels)
    return {
        "cloud": cloud,
        "names": [keys.short(name) for name in names],
        "fetch_helps": bool(labels),
        "page_helps": extended and catalog.models[cloud].has_published_page,
        "doubts": [
            unevaluated.problem for unevaluated in catalog.configurations[cloud].unevaluated
        ],
    }
