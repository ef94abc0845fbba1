"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache

_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """The rows as CSV, with no cell that a spreadsheet would run as a formula."""
    field = cache(_field)  # Most cells repeat, and some are long.
    return "".join(f"{','.join(map(field, row))}\n" for row in rows)


def _field(cell: str) -> str:
    inert = f"'{cell}" if cell.lstrip().startswith(_STARTS_A_FORMULA) else cell
    if not _NEEDS_QUOTES.search(inert):
        return inert
    line = io.StringIO()
    csv.writer(line).writerow([inert, ""])
    return line.getvalue().removesuffix(",\r\n")
