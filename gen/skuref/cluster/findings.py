"""Something worth telling the user about a place in their manifests."""

from typing import Literal, TypeAlias

from msgspec import Struct

from skuref.documents import Field

Level: TypeAlias = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


class Finding(Struct, frozen=True):
    """`message` ends with the mend. `yaml` is a requirement or an object to paste."""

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
        return f"{self.file}:{self.line}" if self.line else self.file


def finding(level: Level, code: str, at: Field, message: str) -> Finding:
    return Finding(level, code, message, at.file, at.line)
