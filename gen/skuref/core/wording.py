"""Phrases that messages and pages share."""

import difflib
from collections.abc import Iterable


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 type`, `1,363 types`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 4) -> str:
    """`a, b, c and 7 more`."""
    names = list(names)
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"


def near(word: str, choices: Iterable[str], most: int = 3, cutoff: float = 0.6) -> list[str]:
    """The choices most like `word`, best first, whatever their letter case."""
    spelling = {choice.casefold(): choice for choice in choices}
    if word.casefold() in spelling:
        return [spelling[word.casefold()]]
    return [
        spelling[hit] for hit in difflib.get_close_matches(word.lower(), spelling, most, cutoff)
    ]


def hint(word: str, choices: Iterable[str]) -> str:
    """A sentence that leads from a wrong word to a right one."""
    choices = list(choices)
    if close := near(word, choices):
        return f"Did you mean {' or '.join(close)}?"
    return f"Choose from {some(choices, 12)}."
