"""A report as text, for a terminal or a pipe."""

import textwrap
from collections.abc import Iterator, Sequence

from skuref.base.core.wording import count
from skuref.base.report.blocks import (
    Bullets,
    Chapter,
    Details,
    Findings,
    Paragraph,
    Report,
    Section,
    Series,
    ShownFinding,
    Table,
    Topic,
    Verbatim,
    cut,
)
from skuref.cli import terminal

_GAP = "\n"
"""Asks for a blank line. Several in a row make one, and none starts or ends the output."""
_NOTES = 3
_LEAST_COLUMN = 12
_TONE_COLOURS = {"error": "red", "warning": "yellow"}
_LEVEL_COLOURS = _TONE_COLOURS | {"note": "cyan"}


def print_text(report: Report, verbose: bool = False) -> None:
    """Write a report to standard output. Long lists are cut, unless `verbose` is set."""
    chunks: list[str] = []
    for chunk in filter(None, _chunks(report, 0, verbose)):
        if chunk != _GAP or (chunks and chunks[-1] != _GAP):
            chunks.append(chunk)
    if chunks and chunks[-1] == _GAP:
        chunks.pop()
    terminal.write("".join(chunks))


def _chunks(report: Report, indent: int, verbose: bool) -> Iterator[str]:  # noqa: C901
    for block in report:
        match block:
            case Paragraph(text, tone, is_lead):
                yield terminal.wrapped(text, indent, _TONE_COLOURS.get(tone), is_lead)
            case Bullets(lines, most, noun, tone):
                lines, rest = cut(lines, None if verbose else most, noun)
                for line in lines:
                    yield terminal.wrapped(line, max(indent, 2), _TONE_COLOURS.get(tone))
                yield _rest(rest, max(indent, 2))
            case Verbatim(text):
                yield _verbatim(text)
            case Table(title):
                rows, rest = cut(block.rows, None if verbose else block.most, "row")
                chunks = [_grid(block, rows), _rest(rest, 2)]
                yield from [_GAP, _bold(title), *chunks, _GAP] if title else chunks
            case Topic(lead, lines):
                yield _bold(lead)
                yield from _chunks([Bullets(lines)], indent, verbose)
            case Details(summary, blocks, is_essential):
                yield terminal.wrapped(summary, indent)
                if is_essential or verbose:
                    yield from _chunks(blocks, indent + 4, verbose)
            case Section(title, blocks):
                yield from (_GAP, _bold(title), *_chunks(blocks, 2, verbose))
                if not verbose and any(
                    isinstance(b, Details) and not b.is_essential for b in blocks
                ):
                    yield terminal.wrapped("Pass --verbose for the details of each.", 2)
                yield _GAP
            case Chapter(blocks, title):
                yield from (_GAP, _bold(title), *_chunks(blocks, indent, verbose), _GAP)
            case Series(things, blocks_of, most, noun, remark):
                things, rest = cut(things, None if verbose else most, noun, remark)
                for thing in things:
                    yield from _chunks(blocks_of(thing), indent, verbose)
                yield _rest(rest, indent)
            case Findings(findings):
                yield from _findings(findings, verbose)


def _findings(findings: Sequence[ShownFinding], verbose: bool) -> Iterator[str]:
    """Every error and warning, and the first notes that ask for something."""
    shown = findings
    if not verbose:
        problems = sum(finding.level != "note" for finding in findings)
        shown = [finding for finding in findings if not finding.is_informational]
        shown = shown[: problems + _NOTES]
    for finding in shown:
        heading = f"{finding.level}: {finding.place} [{finding.code}]"
        yield _GAP
        yield terminal.wrapped(heading, colour=_LEVEL_COLOURS[finding.level])
        yield terminal.wrapped(finding.text, 2)
        yield _verbatim(finding.yaml or "")
        yield _GAP
    if hidden := len(findings) - len(shown):
        notes = count(hidden, "more note" if shown else "note")
        yield from (_GAP, terminal.wrapped(f"--verbose shows {notes}."))


def _bold(text: str) -> str:
    return terminal.wrapped(text, bold=True) if text else ""


def _rest(sentence: str, indent: int) -> str:
    return terminal.wrapped(f"{sentence} Pass --verbose.", indent) if sentence else ""


def _verbatim(text: str) -> str:
    return textwrap.indent(terminal.printable(text).removesuffix("\n") + "\n", "    ")


def _grid(table: Table, rows: Sequence[Sequence[str]]) -> str:
    import rich.console
    import rich.table

    width = terminal.width()
    header, *cells = ([terminal.printable(cell) for cell in row] for row in (table.header, *rows))
    by_column = enumerate(zip(header, *cells, strict=True))
    widths = {index: max(map(len, column)) + 2 for index, column in by_column}
    spare = [index for index in widths if table.keep and index not in table.keep]
    while spare and sum(widths.values()) > width:
        del widths[spare.pop()]
    columns = [
        rich.table.Column(
            header[index], justify="right" if index in table.numeric else "left", overflow="fold"
        )
        for index in widths
    ]
    # The first column holds names and keys, which people copy.
    columns[0].no_wrap = widths[0] + _LEAST_COLUMN * (len(widths) - 1) <= width
    grid = rich.table.Table(*columns, box=None, padding=(0, 0, 0, 2), header_style="dim")
    for row in cells:
        grid.add_row(*(row[index] for index in widths))
    console = rich.console.Console(
        width=min(width, sum(widths.values()) + 2),
        markup=False,
        emoji=False,
        highlight=False,
        color_system="standard" if terminal.is_colourful() else None,
    )
    with console.capture() as captured:
        console.print(grid)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
