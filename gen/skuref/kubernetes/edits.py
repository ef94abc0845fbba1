"""Changes to a manifest, made on a copy that keeps the original's line numbers."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from skuref.documents import Field, yaml_tree
from skuref.documents.yaml_text import plain


class Edit(NamedTuple):
    """Set, append to or remove one field. It may lie under fields that are missing."""

    operation: Literal["set", "append", "remove"]
    at: Field
    value: Any = None


def edited(root: Field, edits: Iterable[Edit]) -> Field:
    """The object after those of the edits that are inside it."""
    value = root.value
    for edit in edits:
        if edit.at.root is root:
            value = _changed(value, edit.at.steps, edit, root.line or 0)
    return root.holding(value)


def as_json_patch(edit: Edit) -> dict[str, Any]:
    """The edit as one operation of RFC 6902."""
    at, value = edit.at, plain(edit.value)
    end = ["-"] if edit.operation == "append" and at else []
    if edit.operation == "append" and not at:
        value = [value]
    while at.parent is not None and not at.parent:
        at, value = at.parent, {at.key: value}
    steps = (str(step).replace("~", "~0").replace("/", "~1") for step in at.steps)
    path = "".join(f"/{step}" for step in (*steps, *end))
    if edit.operation == "remove":
        return {"op": "remove", "path": path}
    replaces = edit.operation == "set" and isinstance(at.key, int)
    return {"op": "replace" if replaces else "add", "path": path, "value": value}


def _changed(node: Any, steps: Sequence[str | int], edit: Edit, line: int) -> Any:
    if not steps:
        if edit.operation == "set":
            return edit.value
        appended = _copy(node or [], line)
        appended.append(edit.value)
        appended.lines.append(line)
        return appended
    step, *rest = steps
    copy = _copy(node if isinstance(node, dict | list) else {}, line)
    if not rest and edit.operation == "remove":
        del copy[step]
        if isinstance(step, int):
            del copy.lines[step]
    else:
        child = copy[step] if isinstance(step, int) else copy.get(step)
        copy[step] = _changed(child, rest, edit, line)
    return copy


def _copy(node: Any, line: int) -> Any:
    if isinstance(node, dict):
        mapping = yaml_tree.Mapping(node)
        mapping.lines = getattr(node, "lines", {})
        return mapping
    sequence = yaml_tree.Sequence(node)
    sequence.lines = list(getattr(node, "lines", [line] * len(node)))
    return sequence
