"""A cursor over parsed YAML or JSON that knows its file, line and path."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from skuref.base.core.errors import InputError
from skuref.base.core.quantity import Quantity
from skuref.base.core.wording import hint
from skuref.base.documents import yaml_tree
from skuref.base.documents.files import Document

T = TypeVar("T")

UNKNOWN = "<unknown>"
"""A placeholder for a value that skuref works out from one that it does not know."""

_PLACEHOLDER = re.compile(r"\$\{|\$\(|\$[A-Z_]|\{[{%]|<[^<>]*>|^__[A-Z_]+__$")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KUBECTL_BOOLEANS = _BOOLEANS | {"y": True, "n": False}


class PlaceholderError(InputError):
    """A value is needed where the file has `${x}`, `{{ x }}` or `<x>`."""


class Field:
    """One value in a document. A missing one is falsy, and so is everything under it.

    `text`, `integer`, `boolean` and `quantity` raise PlaceholderError for a placeholder. Where an
    unknown value will do, `read` and `flag` give None for it, and `known_text` gives a default.
    """

    __slots__ = ("file", "key", "line", "parent", "value")

    def __init__(
        self,
        value: Any,
        file: str,
        line: int | None = None,
        parent: Field | None = None,
        key: str | int = "",
    ) -> None:
        if isinstance(line, yaml_tree.LineIn):
            file, line = line.file, int(line)
        self.value = value
        self.file = file
        self.line = line
        self.parent = parent
        self.key = key

    @property
    def steps(self) -> tuple[str | int, ...]:
        """The keys and indexes that lead here from the root."""
        return () if self.parent is None else (*self.parent.steps, self.key)

    @property
    def root(self) -> Field:
        """The top of the object that holds this field."""
        return self if self.parent is None else self.parent.root

    @property
    def path(self) -> str:
        """The steps as text, such as `spec.containers[0].name`."""
        parts = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.steps)
        return "".join(parts).removeprefix(".")

    def holding(self, value: Any) -> Field:
        """Another value at the same place."""
        return Field(value, self.file, self.line, self.parent, self.key)

    def listed(self) -> list[Field]:
        """The items of a list, or the field itself if it is a placeholder."""
        return [self] if self.is_placeholder else list(self)

    def blocks(self) -> list[Field]:
        """Terraform's nested blocks, which come as a list or, if there is one, on their own."""
        return [self] if isinstance(self.value, dict) else self.listed()

    def members(self) -> list[Field]:
        """The values of a mapping or the items of a list, where Terraform takes either."""
        if isinstance(self.value, dict):
            return [child for _, child in self.items()]
        return self.listed()

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> Field:
        mapping = self.value
        if mapping is None:
            return Field(None, self.file, self.line, self, key)
        if self.is_placeholder:
            return self
        if key not in self._expect(dict, "a mapping"):
            for other in mapping:
                if other.lower() == key.lower():
                    raise self.exactly(other).error(f"letter case matters here. Write {key}.")
        return self.exactly(key)

    def __iter__(self) -> Iterator[Field]:
        """The items of a list, without the empty ones."""
        items = self._expect(list, "a list") or []
        lines = items.lines if isinstance(items, yaml_tree.Sequence) else [self.line] * len(items)
        for index, (item, line) in enumerate(zip(items, lines, strict=True)):
            if item is not None:
                yield Field(item, self.file, line, self, index)

    def items(self) -> Iterator[tuple[str, Field]]:
        """The keys and values of a mapping."""
        for key in self._expect(dict, "a mapping") or {}:
            yield key, self.exactly(key)

    def only(self, known: Iterable[str]) -> None:
        """Refuse any key but the known ones."""
        known = list(known)
        for key, child in self.items():
            if key not in known:
                raise child.error(f"unknown key. {hint(key, known)}")

    def required(self, key: str) -> Field:
        """The child, which must not be missing or empty."""
        child = self[key]
        if not child or child.value in ("", [], {}):
            raise child.error("is required")
        return child

    @property
    def is_placeholder(self) -> bool:
        """Whether the value holds `${x}`, `{{ x }}` or `<x>`."""
        return isinstance(self.value, str) and _PLACEHOLDER.search(self.value) is not None

    @property
    def is_bare_number_or_boolean(self) -> bool:
        """Whether Kubernetes would read this scalar as something other than a string."""
        return isinstance(self.value, yaml_tree.Unquoted) and (
            self.value.lower() in _BOOLEANS or _NUMBER.fullmatch(self.value) is not None
        )

    def prose(self, default: str = "") -> str:
        """A scalar as it stands, even if it looks like a placeholder."""
        if isinstance(self.value, dict | list):
            raise self.error("must be a single value")
        return default if self.value is None else str(self.value)

    def text(self, default: str = "") -> str:
        """A scalar, which must not be a placeholder."""
        self._refuse_placeholder()
        return self.prose(default)

    def known_text(self, default: str = "") -> str:
        """A scalar, or the default if it is missing or a placeholder."""
        return default if self.is_placeholder else self.prose(default)

    def choice(self, options: Iterable[str], default: str = "") -> str:
        """One of the options, in their own letter case."""
        options = list(options)
        text = self.text(default)
        for option in options:
            if option.lower() == text.lower():
                return option
        raise self.error(f"cannot be {text[:60]!r}. {hint(text, options)}")

    def integer(self, default: int = 0, least: int = 0) -> int:
        """A whole number, `least` or more."""
        if not self:
            return default
        text = self.text()
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", text) or int(text) < least:
            raise self.error(f"must be a whole number, {least} or more")
        return int(text)

    def number(self) -> float:
        """A decimal number."""
        text = self.text()
        if len(text) > 40 or not _NUMBER.fullmatch(text):
            raise self.error("must be a number")
        return float(text)

    def boolean(self, default: bool = False) -> bool:
        """True or false, in any of YAML's spellings."""
        flag = self.flag(default)
        return _BOOLEANS[self.choice(_BOOLEANS)] if flag is None else flag

    def flag(self, default: bool = False) -> bool | None:
        """A boolean as kubectl reads it, or None for a placeholder or any other value.

        A label or an annotation is no boolean: compare its text.
        """
        return _KUBECTL_BOOLEANS.get(str(self.value).lower()) if self else default

    def api_flag(self) -> bool | None:
        """A flag in a Kubernetes object, where the API server refuses one that is quoted."""
        flag = self.flag()
        if flag is not None and type(self.value) is str:
            raise self.error(f"must be a boolean. Write {str(flag).lower()}, without quotes.")
        return flag

    def read(self, reader: Callable[[Field], T]) -> T | None:
        """What the reader makes of the field, or None if it is missing or a placeholder hides it.

        For example, `spec["replicas"].read(Field.integer)`.
        """
        try:
            return reader(self) if self else None
        except PlaceholderError:
            return None

    def quantity(self) -> Quantity:
        """A Kubernetes quantity."""
        try:
            return Quantity.parse(self.text().strip())
        except ValueError as error:
            raise self.error(str(error)) from None

    def quantities(self) -> dict[str, Quantity]:
        """A mapping of resources to quantities."""
        return {name: amount.quantity() for name, amount in self.items() if amount}

    def error(self, problem: str) -> InputError:
        """An error that names this field's place."""
        return InputError(f"{self.path}: {problem}" if self.path else problem, self.file, self.line)

    def exactly(self, key: str) -> Field:
        """A child of a mapping, with no complaint if another key differs only in letter case."""
        mapping = self.value or {}
        line = mapping.lines.get(key) if isinstance(mapping, yaml_tree.Mapping) else None
        return Field(mapping.get(key), self.file, line or self.line, self, key)

    def get(self, *keys: str) -> Field:
        """A descendant, which is missing if anything on the way is no mapping."""
        field = self
        for key in keys:
            field = (field if isinstance(field.value, dict) else field.holding(None)).exactly(key)
        return field

    def find(self, *path: str) -> Field:
        """A descendant, as a cloud's API or as Terraform spells it. `a|b` is either name.

        Letter case and underscores are ignored, a block may come as a list of one, and an empty
        value counts as missing. Whatever is under a placeholder is that placeholder.
        """
        field = self
        for names in path:
            if isinstance(field.value, list):
                field = next(iter(field), field.holding(None))
            if field.is_placeholder:
                return field
            field = field._child_spelt(names.split("|"))
        return field

    def _child_spelt(self, names: list[str]) -> Field:
        wanted = [_folded(name) for name in names]
        if isinstance(self.value, dict):
            for key, value in self.value.items():
                if _folded(key) in wanted and value not in (None, "", []):
                    return self.exactly(key)
        return Field(None, self.file, self.line, self, names[0])

    def _expect(self, kind: type, name: str) -> Any:
        if self and not isinstance(self.value, kind):
            self._refuse_placeholder()
            raise self.error(f"must be {name}")
        return self.value

    def _refuse_placeholder(self) -> None:
        if self.is_placeholder:
            raise PlaceholderError(f"{self.path} holds a placeholder", self.file, self.line)


def _folded(key: str) -> str:
    return key.replace("_", "").lower()


def yaml_documents(document: Document, last_key_wins: bool = False) -> list[Field]:
    """The root of each YAML document that is not empty."""
    parsed = yaml_tree.parse(document, last_key_wins)
    return [Field(value, document.name, line) for value, line in parsed]


def members_of(field: Field) -> list[Field]:
    """The values of a mapping or the items of a list. Anything else has none, and is no error."""
    return field.members() if isinstance(field.value, dict | list) else []
