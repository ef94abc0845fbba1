"""YAML as dicts, lists and text that remember their lines.

Scalars stay text, since typed loaders turn `no`, `08` and `1.30` into other values. The tree is
built from libyaml's events, which is where nesting and alias expansion can be stopped in time.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from skuref.base.core.errors import InputError
from skuref.base.documents.files import Document

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
_CHARACTERS_PER_VALUE = 50
"""A long text counts toward that limit as several values."""
_TOO_DEEP = f"nested past the limit of {MAX_DEPTH} levels"
_NO_BREAK_SPACE = "\u00a0"
_LEFT_BY_PASTING = {
    "\t": "Indent with spaces, not tabs.",
    _NO_BREAK_SPACE: "Replace the no-break spaces here with plain ones.",
    "```": "Remove the Markdown fence.",
}
_ESCAPE = re.compile(r"\\\\|(\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2}))")
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Unquoted(str):
    """Text written without quotes, which Kubernetes would read as a number if it looks like one."""

    __slots__ = ()


class Typed(str):
    """A number or a boolean from Terraform, which converts it where a text is wanted."""

    __slots__ = ()


class LineIn(int):
    """A line in another file than the one that was parsed, such as the source of a rendering."""

    file: str

    @classmethod
    def of(cls, file: str, line: int | None) -> "LineIn":
        """A line that remembers its file."""
        made = cls(line or 1)
        made.file = file
        return made


class Mapping(dict[str, Any]):
    """A dict with the line of each key."""

    __slots__ = ("lines",)
    lines: dict[str, int]


class Sequence(list[Any]):
    """A list with the line of each item."""

    __slots__ = ("lines",)
    lines: list[int]


def parse(document: Document, last_key_wins: bool = False) -> Iterator[tuple[Any, int]]:
    """Each YAML document that is not empty, with the line on which it starts."""
    try:
        yield from _Builder(document, last_key_wins).documents()
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the file, which may hold secrets.
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may stop first
            raise InputError(_TOO_DEEP, document.name, line) from None
        problem = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            problem += f" {error.context} from line {error.context_mark.line + 1}"
        raise InputError(problem + _likely_cause(document, line), document.name, line) from None
    except yaml.reader.ReaderError as error:
        line = document.text.encode().count(b"\n", 0, error.position) + 1
        raise InputError(f"not valid YAML: {error.reason}", document.name, line) from None


def _likely_cause(document: Document, line: int | None) -> str:
    """What pasting leaves behind, on the line that libyaml blames or on the one before."""
    nearby = document.text.split("\n", line)[max(line - 2, 0) : line] if line else []
    causes = (text for mark, text in _LEFT_BY_PASTING.items() if mark in "".join(nearby))
    return next((f". {text}" for text in causes), "")


def _as_yaml(document: Document) -> str:
    """JSON is YAML, except that it escapes an emoji as a surrogate pair, which libyaml refuses."""
    if not document.is_json:
        return document.text
    return _ESCAPE.sub(lambda m: json.loads(f'"{m[1]}"') if m[1] else m[0], document.text)


class _Anchor(NamedTuple):
    value: Any
    size: int
    height: int


class _Builder:
    def __init__(self, document: Document, last_key_wins: bool) -> None:
        self._name = document.name
        self._last_key_wins = last_key_wins
        self._events: Iterator[Any] = yaml.parse(_as_yaml(document), yaml.CBaseLoader)
        self._anchors: dict[str, _Anchor] = {}
        self._deepest = 0
        self._values = 0
        self._aliased_values = 0

    def documents(self) -> Iterator[tuple[Any, int]]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                root = next(self._events)
                if (value := self._value(root, depth=0)) is not None:
                    yield value, root.start_mark.line + 1

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        before, deepest_outside = self._values, self._deepest
        self._deepest = depth
        self._values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            self._values += len(event.value) // _CHARACTERS_PER_VALUE
        elif depth >= MAX_DEPTH:
            raise self._error(_TOO_DEEP, event)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(depth + 1)
        else:
            value = self._sequence(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(
                value, self._values - before, self._deepest - depth
            )
        self._deepest = max(self._deepest, deepest_outside)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(
                "an alias refers to no earlier anchor. Quote a value that starts with *.", event
            )
        value, size, height = self._anchors[event.anchor]
        self._deepest = max(self._deepest, depth + height)
        if self._deepest > MAX_DEPTH:
            raise self._error(_TOO_DEEP, event)
        self._values += size
        self._aliased_values += size
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise self._error(
                f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values", event
            )
        return value

    def _sequence(self, depth: int) -> Sequence:
        sequence = Sequence()
        sequence.lines = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            sequence.lines.append(event.start_mark.line + 1)
            sequence.append(self._value(event, depth))
        return sequence

    def _mapping(self, depth: int) -> Mapping:
        mapping = Mapping()
        mapping.lines = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth)
            if isinstance(key, dict | list):
                raise self._error("a key must be text", event)
            key = str(key)
            if _NO_BREAK_SPACE in (key[:1], key[-1:]):  # It looks like indentation, and is not.
                raise self._error(_LEFT_BY_PASTING[_NO_BREAK_SPACE], event)
            value = self._value(next(self._events), depth)
            if self._last_key_wins:
                mapping[key] = value
            elif mapping.setdefault(key, value) != value:
                raise self._error(
                    f"{key[:60]!r} is given twice with different values, first on line "
                    f"{mapping.lines[key]}. Is a --- missing between two documents?",
                    event,
                )
            mapping.lines[key] = event.start_mark.line + 1
        if "<<" in mapping:
            _merge(mapping)
        return mapping

    def _error(self, problem: str, event: Any) -> InputError:
        return InputError(problem, self._name, event.start_mark.line + 1)


def _scalar(event: yaml.ScalarEvent) -> str | None:
    text: str = event.value
    if event.style or event.tag:
        return text
    return None if text in _NULLS else Unquoted(text)


def _merge(mapping: Mapping) -> None:
    merged = mapping.pop("<<")
    if not isinstance(merged, list):
        merged = [merged]
    for defaults in merged:
        if isinstance(defaults, Mapping):
            for key, value in defaults.items():
                mapping.setdefault(key, value)
                mapping.lines.setdefault(key, defaults.lines[key])
