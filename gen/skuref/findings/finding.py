"""Something worth telling the user about a place in their manifests."""

from typing import Literal, TypeAlias

from msgspec import Struct

from skuref.documents import Field

Level: TypeAlias = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


class Finding(Struct, frozen=True):
    """`message` ends with the fix. `yaml` is a requirement or an object to paste."""

    level: Level
    code: str
    message: str
    file: str
    line: int | None
    pool: str | None = None
    rule: str | None = None
    yaml: str | None = None

    @property
    def place(self) -> str:
        """`file:line`."""
        return f"{self.file}:{self.line}" if self.line else self.file


class Code(Struct, frozen=True):
    """A kind of finding, with its usual level and a sentence of help."""

    name: str
    level: Level
    help: str

    def at(self, field: Field, message: str, level: Level | None = None) -> Finding:
        """A finding of this kind at the field's place."""
        return Finding(level or self.level, self.name, message, field.file, field.line)
