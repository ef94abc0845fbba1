"""A CSV of what real machines showed: one row per type, or per group of like nodes."""

import math
import re
from collections.abc import Iterable

from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import Measurement
from skuref.base.core.quantity import MIB, Quantity
from skuref.base.documents import Document
from skuref.base.documents.csv_table import CsvTable, csv_text

COLUMNS = ("instance_type", "cpu", "memory_mib", "gpu_count", "nodes")
# Three digits after the mark are left out: 15,421 and 15.421 could be thousands or decimals.
_NUMBER = re.compile(r"[0-9]{1,9}([.,]([0-9]{1,2}|[0-9]{4,20}))?")


def is_table(document: Document) -> bool:
    """Whether the text has a header with an instance_type column."""
    return not document.is_json and bool(CsvTable(document, COLUMNS).header)


def read(document: Document) -> list[Measurement]:
    """One measurement for each row that has a figure."""
    table = CsvTable(document, COLUMNS)
    for column in sorted(set(COLUMNS[1:4]) - set(table.header)):
        if like := [name for name in table.header if column[:3] in name and "gpumem" not in name]:
            problem = f"the column {like[0]!r} is not read. If it holds {column}, rename it."
            raise InputError(problem, document.name, table.line)
    if set(COLUMNS[1:4]).isdisjoint(table.header):
        problem = f"the header needs one of {', '.join(COLUMNS[1:4])}"
        raise InputError(problem, document.name, table.line)
    return list(filter(None, table.read(_measurement)))


def _measurement(cells: dict[str, str]) -> Measurement | None:
    if "instance_type" not in cells:
        raise ValueError("the row has no instance_type")
    cpus, memory, gpus, nodes = (_number(name, cells.get(name)) for name in COLUMNS[1:])
    in_bytes = Quantity.of_mib(memory) if memory else None
    measurement = Measurement(
        cells["instance_type"], cpus or None, gpus or None, in_bytes, nodes or 1
    )
    return measurement if len(cells) > 1 else None


def write(measurements: Iterable[Measurement]) -> str:
    """One row for each type, CPU count and GPU count, with the lowest memory seen."""
    groups: dict[tuple[str, int, int], list[Measurement]] = {}
    for measured in measurements:
        groups.setdefault((measured.type, measured.cpus or 0, measured.gpus or 0), []).append(
            measured
        )
    rows = []
    for (name, cpus, gpus), members in sorted(groups.items()):
        memory = min(
            (measured.memory.value // MIB for measured in members if measured.memory), default=""
        )
        nodes = sum(measured.nodes for measured in members)
        rows.append(map(str, (name, cpus or "", memory, gpus or "", nodes)))
    return csv_text([COLUMNS, *rows])


def _number(column: str, text: str | None) -> int | None:
    if text is None:
        return None
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
    if value is None or (value % 1 and column != "memory_mib"):
        raise ValueError(
            f"{column} is {text[:40]!r}. Write a whole number, with no unit or thousands separator."
        )
    return math.floor(value)
