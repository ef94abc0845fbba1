"""The YAML that skuref offers for pasting into a manifest. The explorer writes the same bytes."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence

_SAFE = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*")
_NOT_TEXT = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_INLINE_VALUES = 8


def scalar(text: str) -> str:
    """Quoted wherever Kubernetes would read anything but this string."""
    if _SAFE.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    return json.dumps(text, ensure_ascii=False)


def requirements_yaml(lines: Iterable[tuple[str, str, Sequence[str]]], indent: str = "") -> str:
    """A `requirements` block, from the key, operator and values of each."""
    text = ""
    for key, operator, values in lines:
        text += f"\n  - key: {scalar(key)}\n    operator: {operator}"
        if len(values) > _INLINE_VALUES:
            text += "\n    values:" + "".join(f"\n      - {scalar(value)}" for value in values)
        elif values:
            text += f"\n    values: [{', '.join(map(scalar, values))}]"
    return textwrap.indent(f"requirements:{text or ' []'}\n", indent)
