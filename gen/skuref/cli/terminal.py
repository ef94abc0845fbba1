"""Output for people and for pipes. Results go to standard output, all else to standard error."""

import itertools
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from skuref.base.core.errors import InputError
from skuref.base.core.wording import folded

# Names come from users' files and from clouds, and must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WORKFLOW_COMMAND = re.compile(r"(?m)^([^\S\n]*)(::)")
_UNBOUNDED = 100_000
_STEPS_A_LINE = 5


def width() -> int:
    """The columns of the output. A pipe gets whole lines, unless COLUMNS says otherwise."""
    if _is_terminal() or os.environ.get("COLUMNS"):
        return max(shutil.get_terminal_size().columns, 20)
    return _UNBOUNDED


def printable(text: str) -> str:
    """The text with its control characters escaped."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def write(data: str | bytes) -> None:
    """Write to standard output. Once the reader has gone, the rest is dropped in silence."""
    if sys.stdout is None:
        raise InputError("standard output is closed")
    if isinstance(data, str):
        data = _harmless(data).encode(sys.stdout.encoding or "utf-8", errors="replace")
    try:
        rest = memoryview(data)
        while rest:  # An unbuffered stream may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) or 0 :]
        sys.stdout.buffer.flush()
    except OSError as error:
        silence(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"standard output cannot be written: {error.strerror}") from None


def write_utf8(text: str) -> None:
    """Text for another program, which its printer has already made safe to show."""
    write(printable(text).encode(errors="replace"))


def silence(stream: TextIO) -> None:
    """Send whatever is still to come to nowhere, so that the exit does not fail on it again."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _harmless(text: str) -> str:
    """Escape what GitHub Actions would obey: `::` at the start of a line, and `##[` anywhere."""
    return _WORKFLOW_COMMAND.sub(r"\1\\\2", text).replace("##[", "##\\[")


def say(text: str, bold: bool = False) -> None:
    """Write one paragraph, such as what a command has done."""
    write(wrapped(text, bold=bold))


def wrapped(text: str, indent: int = 0, colour: str | None = None, bold: bool = False) -> str:
    """A paragraph, wrapped to the terminal."""
    lead = " " * indent
    lines = textwrap.wrap(
        printable(text),
        width(),
        initial_indent=lead,
        subsequent_indent=lead + ("" if bold or not indent else "  "),
        break_on_hyphens=False,
    )
    paragraph = "\n".join(lines)
    if (colour or bold) and is_colourful():
        paragraph = click.style(paragraph, fg=colour, bold=bold)
    return f"{paragraph}\n"


def complain(kind: str, text: str) -> None:
    """`Kind: text` on standard error."""
    tell(f"{kind}: {text}")


def tell(text: str) -> None:
    """One line on standard error. If that has gone, the command goes on without it."""
    try:
        click.echo(_harmless(printable(text)), err=True)
    except OSError:
        silence(sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    """The first distinct warnings on standard error, and a count of the rest."""
    for warning in folded(warnings):
        complain("Warning", warning)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function to call after each step: for a bar on a terminal, or else for a line."""
    if not (sys.stderr and sys.stderr.isatty()):
        steps = itertools.count(1)
        yield lambda text: tell(f"[{next(steps)}/{total}] {text}") if text else None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=total)
        yield lambda text: bar.advance(task)


def counter(verb: str) -> Callable[[str], None]:
    """Gives a function to call before each step of an unknown number. Silent off a terminal."""
    steps = itertools.count(1)

    def report(name: str) -> None:
        if next(steps) % _STEPS_A_LINE == 0 and sys.stderr and sys.stderr.isatty():
            tell(f"{verb} {name}")

    return report


def _is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def is_colourful() -> bool:
    """Whether standard output is a terminal that wants colour."""
    return _is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
