"""Something worth telling the user about a place in their manifests."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from skuref.base.documents import Field
from skuref.base.findings.examples import Example
from skuref.base.kubernetes.edits import Edit, as_json_patch
from skuref.base.kubernetes.manifests import name_of

Level: TypeAlias = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


class Fix(Struct, frozen=True, eq=False):
    """A change that should clear a finding. It is shown only once it has been tried."""

    description: str
    edits: tuple[Edit, ...] = ()
    new_object: str | None = None
    """The YAML of an object to add."""
    yaml: str | None = None
    """The edits as YAML to paste."""


class Finding(Struct, frozen=True, eq=False):
    """A message about one place. `pool` names its pool, and `rule` the correction behind it."""

    level: Level
    code: str
    message: str
    at: Field
    fix: Fix | None = None
    pool: str | None = None
    rule: str | None = None
    cause: str = ""
    """Notes of one code and one cause are folded into one."""
    cluster: str = ""
    follows_from: str = ""
    """The pool that launches nothing, if that alone is why a workload has no node."""

    @property
    def place(self) -> str:
        """The finding's place as `file:line`."""
        return f"{self.at.file}:{self.at.line}" if self.at.line else self.at.file

    @property
    def text(self) -> str:
        """The message, and then the fix."""
        return f"{self.message} {self.fix.description}" if self.fix else self.message

    @property
    def yaml(self) -> str | None:
        """Requirements or an object to paste."""
        return self.fix.new_object or self.fix.yaml if self.fix else None

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is equal for two findings that say the same thing at the same place."""
        return self.code, self.message, self.at.file, self.at.line

    def as_json(self) -> dict[str, Any]:
        """The finding as `--format json` prints it."""
        return {
            "level": self.level,
            "code": self.code,
            "message": self.text,
            "file": self.at.file,
            "line": self.at.line,
            "cluster": self.cluster or None,
            "pool": self.pool,
            "rule": self.rule,
            "yaml": self.yaml,
            "patches": list(_patches(self.fix)) if self.fix else [],
        }


def _patches(fix: Fix) -> Iterator[dict[str, Any]]:
    for edit in fix.edits:
        root = edit.at.root
        target = {"file": root.file, "kind": root["kind"].prose(), "name": name_of(root)}
        for operation in as_json_patch(edit):
            yield target | operation


class Code(Struct, frozen=True):
    """A kind of finding: its usual level, what causes it, what to do, and what raises it."""

    name: str
    level: Level
    cause: str
    remedy: str
    example: Example
    rejects_object: bool = False
    """Whether an error of this code makes the API server or Karpenter refuse the whole object."""
    depends_on_cluster: bool = False
    """Whether the object may be right in a cluster with another release or other objects."""
    is_about_absent_value: bool = False
    """Whether the code says only that no type has a value which a requirement lists."""
    is_repeated_by_plan: bool = False
    """Whether `plan` reports under this code only what `explain` does, perhaps in other words."""
    needs_base: bool = False
    """Whether the code is about a change, so that only a review raises it."""
    is_informational: bool = False
    """Whether a note of this code asks for nothing, so that a terminal shows it only on request."""
    note_rank: int = 0
    """The order of notes. Negative ones ask for input, 0 for an edit, and positive ones inform."""

    def at(
        self, field: Field, message: str, fix: Fix | None = None, level: Level | None = None
    ) -> Finding:
        """A finding of this kind at the field's place."""
        return Finding(level or self.level, self.name, message, field, fix)

    def as_json(self) -> dict[str, Any]:
        """The code as `explain --codes` prints it."""
        return {
            "code": self.name,
            "level": self.level,
            "cause": self.cause,
            "fix": self.remedy,
            "example": {"command": self.example.command, "files": self.example.files},
        }


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each distinct finding, errors first, and then by place."""
    distinct = {finding.identity: finding for finding in findings}.values()
    return sorted(distinct, key=lambda f: (LEVELS.index(f.level), f.at.file, f.at.line or 0))
