"""A CSV as spreadsheets save it: any usual separator, and perhaps a title above the header."""

import csv
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from skuref.core.errors import InputError
from skuref.documents import Document

T = TypeVar("T")

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_BLANKS = frozenset({"", "-", "n/a", "na", "#n/a", "null", "none"})


class CsvTable:
    """The rows under a header that has the first of `columns`. Headings match in any spelling."""

    def __init__(self, document: Document, columns: Sequence[str]) -> None:
        self._document, self._columns = document, columns
        top = document.text[:20_000].split("\n")[:_TITLE_ROWS]
        headers = (
            (number, separator, header)
            for number, line in enumerate(top, 1)
            for separator in _SEPARATORS
            if separator in line and ":" not in line
            if columns[0] in (header := headings(line.split(separator), columns))
        )
        self.line, self._separator, self.header = next(headers, (0, "", []))

    def read(self, row_value: Callable[[dict[str, str]], T]) -> list[T]:
        """`row_value` gets each row's cells that are not blank, and may raise ValueError."""
        lines = self._document.text.splitlines(keepends=True)[self.line :]
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        try:
            if twice := [name for name in self._columns if self.header.count(name) > 1]:
                raise ValueError(f"the header has {twice[0]} twice")
            return [row_value(cells) for row in reader if (cells := self._cells(row))]
        except (csv.Error, ValueError) as error:
            raise InputError(str(error), self._document.name, self.line + reader.line_num) from None

    def _cells(self, row: list[str]) -> dict[str, str]:
        if any(map(str.strip, row[len(self.header) :])):
            raise ValueError("the row has more cells than the header. Quote any that hold commas.")
        starts_as_header = bool(row) and _squeezed(row[0]) == _squeezed(self.header[0])
        if starts_as_header and headings(row, self._columns) == self.header:
            return {}  # two files, one after the other
        cells = zip(self.header, map(str.strip, row), strict=False)
        return {name: cell for name, cell in cells if cell.lower() not in _BLANKS}


def headings(cells: list[str], columns: Sequence[str]) -> list[str]:
    """The cells of a header, with each that names one of `columns` spelled as that is."""
    names = {_squeezed(name): name for name in columns}
    return [names.get(name, name) for name in map(_squeezed, cells)]


@lru_cache(maxsize=8192)
def _squeezed(heading: str) -> str:
    return re.sub(r"[^a-z0-9]", "", heading.lower())
