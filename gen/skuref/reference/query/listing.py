"""Rows and columns of the catalog, in the formats of `skuref list`."""

from collections.abc import Collection, Sequence
from itertools import chain

from skuref.base.documents.csv_table import csv_text
from skuref.base.report.blocks import Table
from skuref.reference.catalog import Catalog
from skuref.reference.query.caveats import marked_name
from skuref.reference.query.columns import Cell, Column, Row, as_text
from skuref.reference.query.export import document


def _heading(column: Column) -> str:
    """A column's id, and its unit."""
    return column.id if column.is_label or not column.unit else f"{column.id} ({column.unit})"


def _for_people(chosen: Sequence[Column], row: Row) -> list[str]:
    """One row's cells, rounded, with the type's caveats beside its name."""
    return [
        marked_name(row.type) if column.id == "name" else as_text(column.cell(row), column.places)
        for column in chosen
    ]


def says_nothing(column: Column, rows: Sequence[Row]) -> bool:
    """Whether a column is unknown in every row, or 0 in every row, or true in every row."""
    return set(map(column.cell, rows)) in ({None}, {(0.0,)}, {("true",)})


def as_table(chosen: Sequence[Column], rows: Sequence[Row], asked_about: Collection[str]) -> Table:
    """A table for people. A narrow terminal keeps its first column, and those `asked_about`."""
    return Table(
        "",
        list(map(_heading, chosen)),
        [_for_people(chosen, row) for row in rows],
        numeric=[index for index, column in enumerate(chosen) if column.numeric],
        keep=[0, *(index for index, column in enumerate(chosen) if column.id in asked_about)],
    )


def as_csv(chosen: Sequence[Column], rows: Sequence[Row]) -> str:
    """The rows as CSV. A cell is empty for an absent value, and `unknown` for an unknown one."""

    def text(cell: Cell) -> str:
        if cell is None:
            return "unknown"
        return " ".join(v if isinstance(v, str) else _decimal(v) for v in cell)

    lines = ([text(column.cell(row)) for column in chosen] for row in rows)
    return csv_text(chain([[column.id for column in chosen]], lines))


def as_json(chosen: Sequence[Column], rows: Sequence[Row], catalog: Catalog) -> bytes:
    """The rows as JSON. Null is unknown, and what is absent is left out."""
    listed = []
    for row in rows:
        cells = ((column, column.cell(row)) for column in chosen)
        listed.append({column.id: _json(column, cell) for column, cell in cells if cell != ()})
    units = {column.id: column.unit for column in chosen if column.unit}
    return document(rows=listed, units=units, sources=catalog.sources, prices=catalog.price_sources)


def _json(column: Column, cell: Cell) -> object:
    """As in every other document, money is a decimal string, and a label a list of strings."""
    if cell is None or column.is_label or column.id in ("region", "price-leaves-out"):
        return cell
    value = cell[0]
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value, value)
    if column.is_price:
        return _decimal(value)
    return int(value) if value.is_integer() else value


def _decimal(number: float) -> str:
    """Ten places are more than any price has, and fewer than show the error of floating point."""
    return f"{number:.10f}".rstrip("0").rstrip(".")
