"""Phrases that messages and pages share."""

import difflib
import re
from collections import Counter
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


def joined(names: Iterable[str]) -> str:
    """`a, b and c`, with each name once."""
    *first, last = dict.fromkeys(names)
    return f"{', '.join(first)} and {last}" if first else last


def in_cluster(cluster: str | None, sentence: str) -> str:
    """A sentence with the name of its cluster in front, if it has one."""
    return f"{cluster}: {sentence}" if cluster else sentence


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


def folded(warnings: Iterable[str], most: int = 20) -> list[str]:
    """The distinct warnings. Where they are many, only the first few of each pattern."""
    distinct = list(dict.fromkeys(warnings))
    if len(distinct) <= most:
        return distinct
    times: Counter[str] = Counter()
    shown: list[str] = []
    for warning in distinct:
        times[pattern := re.sub(r"'[^']*'|\S*[0-9_]\S*", "", warning)] += 1
        if times[pattern] <= 3 and len(shown) < most:
            shown.append(warning)
    return [*shown, f"… and {count(len(distinct) - len(shown), 'more warning')} like these."]


def natural(text: str) -> list[str | int]:
    """A sort key by which `2xlarge` comes before `12xlarge`, in any letter case."""
    parts = re.split(r"([0-9]{1,15})", text.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def workload_title(kind: str, namespace: str | None, name: str) -> str:
    """A workload's kind and name, with its namespace if it has one."""
    return f"{kind} {'/'.join(filter(None, (namespace, name)))}"


def between(least: str, most: str) -> str:
    """An amount, or a range that cannot be read as a move from one value to another."""
    return least if least == most else f"between {least} and {most}"
