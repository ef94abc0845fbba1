"""A CSV of what real machines showed: one row per type, or per group of like nodes."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator

from skuref.documents import Document
from skuref.documents.csv_text import csv_text
from skuref.errors import InputError
from skuref.model import Reading
from skuref.quantity import MIB, Quantity

COLUMNS = ("instance_type", "cpu", "memory_mib", "gpu_count", "nodes")
_FIGURES = {"cpu": "cpu", "memory_mib": "mem", "gpu_count": "gpu"}
_ALSO_KNOWN = ("gpu_memory_mib",)
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_BLANKS = frozenset({"", "-", "n/a", "na", "#n/a", "null", "none"})
# Three digits after the mark are left out: 15,421 and 15.421 could be thousands or decimals.
_NUMBER = re.compile(r"[0-9]{1,9}([.,]([0-9]{1,2}|[0-9]{4,20}))?")


def is_table(document: Document) -> bool:
    return not document.is_json and _find_header(document) is not None


def read(document: Document) -> list[Reading]:
    header = _find_header(document)
    assert header is not None
    skipped, separator = header
    lines = io.StringIO(document.text).readlines()[skipped:]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return list(_readings(reader))
    except (csv.Error, ValueError) as error:
        raise InputError(str(error), document.name, skipped + reader.line_num) from None


def write(readings: Iterable[Reading]) -> str:
    """One row for each type, CPU count and GPU count, with the lowest memory seen."""
    groups: dict[tuple[str, int, int], list[Reading]] = {}
    for each in readings:
        groups.setdefault((each.type, each.cpus or 0, each.gpus or 0), []).append(each)
    rows = []
    for (name, cpus, gpus), members in sorted(groups.items()):
        memory = min((each.memory.value // MIB for each in members if each.memory), default="")
        nodes = sum(each.nodes for each in members)
        rows.append(map(str, (name, cpus or "", memory, gpus or "", nodes)))
    return csv_text([COLUMNS, *rows])


def _column(heading: str) -> str:
    squeezed = re.sub(r"[^a-z0-9]", "", heading.lower())
    return next((c for c in (*COLUMNS, *_ALSO_KNOWN) if c.replace("_", "") == squeezed), squeezed)


def _find_header(document: Document) -> tuple[int, str] | None:
    """How many lines stand above the header, and its separator."""
    for index, line in enumerate(document.text[:20_000].split("\n")[:_TITLE_ROWS]):
        for separator in _SEPARATORS:
            cells = line.split(separator)
            if len(cells) > 1 and ":" not in line and COLUMNS[0] in map(_column, cells):
                return index, separator
    return None


def _readings(rows: Iterator[list[str]]) -> Iterator[Reading]:
    header = [_column(cell) for cell in next(rows)]
    _check(header)
    for row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells) or list(map(_column, cells)) == header:
            continue
        if any(cells[len(header) :]):
            raise ValueError("the row has more cells than the header. Quote any that hold commas.")
        given = {k: v for k, v in zip(header, cells, strict=False) if v.lower() not in _BLANKS}
        if "instance_type" not in given:
            raise ValueError("the row has no instance_type")
        cpus, memory, gpus, nodes = (_number(name, given.get(name)) for name in COLUMNS[1:])
        in_bytes = Quantity.of_mib(memory) if memory else None
        if given.keys() != {"instance_type"}:  # a note below the table
            yield Reading(given["instance_type"], cpus or None, gpus or None, in_bytes, nodes or 1)


def _check(header: list[str]) -> None:
    strangers = [name for name in header if name not in (*COLUMNS, *_ALSO_KNOWN)]
    for column, stem in _FIGURES.items():
        if column not in header and (like := [name for name in strangers if stem in name]):
            raise ValueError(
                f"the column {like[0]!r} is not read. If it is {column}, call it that."
            )
    if not _FIGURES.keys() & header:
        raise ValueError(f"the header needs one of {', '.join(_FIGURES)}")
    for column in COLUMNS:
        if header.count(column) > 1:
            raise ValueError(f"the header has {column} twice")


def _number(column: str, text: str | None) -> int | None:
    if text is None:
        return None
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
    if value is None or (value % 1 and column != "memory_mib"):
        raise ValueError(
            f"{column} is {text[:40]!r}. Write a whole number, with no unit or thousands separator."
        )
    return math.floor(value)
