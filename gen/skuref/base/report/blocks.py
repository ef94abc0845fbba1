"""The blocks that a report is made of. Their text is plain, and each emitter escapes it.

A block with `most` holds all of its items. A terminal shows that many unless it is asked for all, a
comment shows what it has room for, and a page shows all.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct

from skuref.base.core.wording import count

T = TypeVar("T")
Tone: TypeAlias = Literal["plain", "muted", "note", "warning", "error"]


class ReportBlock(Struct, frozen=True):
    """One piece of a report."""

    @property
    def kind(self) -> str:
        """The name of the block's class, by which a template tells blocks apart."""
        return type(self).__name__


Report: TypeAlias = Iterable[ReportBlock]


class Paragraph(ReportBlock, frozen=True):
    """Some sentences. A lead is the answer in brief, and stands out."""

    text: str
    tone: Tone = "plain"
    is_lead: bool = False


class Bullets(ReportBlock, frozen=True):
    """A list of sentences. `noun` names one of them, in the count of those that are cut."""

    lines: Sequence[str]
    most: int | None = None
    noun: str = ""
    tone: Tone = "plain"


class Verbatim(ReportBlock, frozen=True):
    """Code whose lines must stay whole. On a page, `role` becomes a data attribute."""

    text: str
    language: str = "yaml"
    role: str = ""


class Table(ReportBlock, frozen=True):
    """Cells of text, under a heading unless the title is empty."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Collection[int] = ()
    """The columns that are aligned right."""
    most: int | None = None
    keep: Collection[int] = ()
    """If any are given, a narrow terminal drops the other columns rather than fold them."""


class Topic(ReportBlock, frozen=True):
    """A sentence that stands out, and a few lines that belong to it."""

    lead: str
    lines: Sequence[str] = ()


class Details(ReportBlock, frozen=True):
    """A sentence that a reader can unfold. A terminal unfolds it unasked if it `is_essential`."""

    summary: str
    blocks: Sequence[ReportBlock]
    is_essential: bool = False
    tone: Tone = "plain"


class Section(ReportBlock, frozen=True):
    """Blocks under a heading. On a page, one with a tone is a card."""

    title: str
    blocks: Sequence[ReportBlock]
    tone: Tone = "plain"


class Chapter(ReportBlock, frozen=True):
    """Blocks that are set apart, such as all the sections of one cluster."""

    blocks: Sequence[ReportBlock]
    title: str = ""


class Series(ReportBlock, frozen=True):
    """Like things, such as pools. Only those that are shown are turned into blocks."""

    things: Sequence[Any]
    blocks_of: Callable[[Any], Report]
    most: int | None = None
    noun: str = ""
    remark: str = ""
    """Follows the count of the things that are cut."""


class ShownFinding(Struct, frozen=True):
    """A finding as a person reads it."""

    level: Literal["error", "warning", "note"]
    code: str
    place: str
    text: str
    yaml: str | None
    file: str
    line: int | None
    is_informational: bool = False
    """Whether a terminal shows the finding only when it is asked for all."""


class Findings(ReportBlock, frozen=True):
    """Findings, with the notes last."""

    findings: Sequence[ShownFinding]
    title: str = "Findings"


def cut(
    items: Sequence[T], most: int | None, noun: str = "", remark: str = ""
) -> tuple[Sequence[T], str]:
    """The first items, and a sentence that counts the rest. It is empty if all are shown."""
    if most is None or len(items) <= most:
        return items, ""
    rest = len(items) - most
    counted = count(rest, f"more {noun}") if noun else f"{rest:,} more"
    return items[:most], f"… and {counted}{remark}."
