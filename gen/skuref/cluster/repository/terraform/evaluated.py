"""Reading the blocks that tfparse prints for a rewritten module."""

import json
from collections import defaultdict
from typing import Any

from skuref.cluster.repository.contents import ANY_TEXT
from skuref.cluster.repository.terraform.rewriting import BLOCK, FOR_EACH, IS_NULL, NESTED, PARTS


def possible_blocks(blocks: list[dict[str, Any]]) -> set[int]:
    """The numbers of the blocks that have instances, or whose instances are unknown."""
    numbers = {block[BLOCK] for block in blocks if BLOCK in block}
    for block in blocks:
        for key, value in block.items():
            if BLOCK not in block and key.startswith(FOR_EACH) and value in (None, [None]):
                numbers.add(int(key.removeprefix(FOR_EACH)))
    return numbers


def filled_from_parts(
    blocks: list[dict[str, Any]], in_parts: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Each argument that is unknown as a whole, replaced by what is known of its parts."""
    by_address = {block["__tfmeta"]["path"]: block for block in in_parts if BLOCK in block}

    def fill(whole: Any, parts: Any) -> Any:
        if isinstance(whole, list) and isinstance(parts, list) and len(whole) == len(parts):
            return list(map(fill, whole, parts))
        return parts if whole is None else whole

    return [
        {
            key: fill(value, by_address.get(block["__tfmeta"]["path"], {}).get(key))
            for key, value in block.items()
        }
        for block in blocks
    ]


def known_arguments(value: Any) -> Any:
    """What tfparse gives, with a placeholder for each unknown value and without our own keys."""
    if isinstance(value, list):
        return list(map(known_arguments, value))
    if not isinstance(value, dict):
        return ANY_TEXT if value in (None, "(sensitive value)") else value
    if PARTS in value:
        return _joined(value[PARTS])
    if "__attribute__" in value:  # a reference that tfparse could not follow
        return ANY_TEXT
    is_block = "__tfmeta" in value
    arguments = {
        key: known_arguments(item)
        for key, item in value.items()
        if not is_block
        or not (key in ("__tfmeta", "id") or key.startswith("skuref_") or value.get(IS_NULL + key))
    }
    return arguments | _nested_blocks(value)


def _nested_blocks(block: dict[str, Any]) -> dict[str, Any]:
    """The instances of each type of nested block, in their order. A sole one is in no list."""
    written = []
    for key, instances in block.items():
        if key.startswith(NESTED):
            name, _, place = key.removeprefix(NESTED).rpartition("_")
            written.append((int(place), name, known_arguments(instances)))
    by_name: dict[str, list[Any]] = defaultdict(list)
    for _, name, instances in sorted(written):
        by_name[name] += instances if isinstance(instances, list) else [ANY_TEXT]
    blocks: dict[str, Any] = {}
    for name, instances in by_name.items():
        if ANY_TEXT in instances:
            blocks[name] = ANY_TEXT
        elif instances:
            blocks[name] = instances[0] if len(instances) == 1 else instances
    return blocks


def _joined(part: Any) -> str:
    if isinstance(part, list):
        return "".join(map(_joined, part))
    if isinstance(part, dict):
        return _joined(part.get(PARTS))
    return ANY_TEXT if part is None else part if isinstance(part, str) else json.dumps(part)
