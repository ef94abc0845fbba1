"""The arguments of pools whose values only the cloud knows, compared as they are written."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from skuref.base.core.wording import some
from skuref.cluster.repository.contents import Unread, is_named_for_nodes
from skuref.cluster.repository.terraform import resources, syntax
from skuref.cluster.repository.terraform.syntax import text_of
from skuref.cluster.review.pairing import paired
from skuref.cluster.review.terraform_text import (
    OTHER_BLOCK,
    Module,
    WrittenBlock,
    is_reference,
    leaves_of,
    without_layout,
)
from skuref.reference.node_models.registry import terraform_kinds

_MADE_AT_APPLY = re.compile(r"\b(?:module|data|aws_subnet)\.")
_ATTRIBUTE = re.compile(rf"{OTHER_BLOCK.pattern}(?:\[[^][]*\]|\.[\w-]+)*")
"""Matches a reference to another block, with the attribute that it takes."""
_COMPARED_APART = re.compile(r"subnet_ids|depends_on|for_each|count|\w*tags|tag_specifications")


class _Subnets(NamedTuple):
    """A `subnet_ids` whose value only the cloud knows."""

    owner: tuple[str, ...]
    """The block's labels, then the keys of the maps that hold the argument."""
    members: frozenset[str]
    """Each item of a list as it is written, or else the whole expression."""
    by_instance: Mapping[str, frozenset[str]]
    """The members that come from each instance's entry in a `for_each`."""
    file: str
    line: int

    def has_lost_any_of(self, earlier: "_Subnets") -> bool:
        """An instance that had no entry of its own had a default, which may have been more."""
        for key in earlier.by_instance.keys() & self.by_instance.keys():
            had, has = earlier.by_instance[key], self.by_instance[key]
            if had - has or (has and not had):
                return True
        return bool(earlier.members - self.members)


def lost_subnets(
    old: Sequence[WrittenBlock], new: Sequence[WrittenBlock], groups: Collection[object]
) -> Iterator[Unread]:
    """Each list that loses a member, or that one of the base's groups takes over its module's."""
    before, after = list(_unknown_subnets(old)), list(_unknown_subnets(new))
    for was, now in paired(before, after, attrgetter("owner", "members"), attrgetter("owner")):
        if now and not was and now.owner[-1] in groups:
            was = next((subnets for subnets in before if subnets.owner == now.owner[:1]), None)
        if was and now and now.has_lost_any_of(was):
            reason = (
                f"subnet_ids of {'.'.join(now.owner)} may have lost a subnet. A subnet is in one "
                "zone, so a pool may lose a zone that pods or volumes need"
            )
            yield Unread(file=now.file, line=now.line, reason=reason, cause="changed")


def replaced_references(
    old: Sequence[WrittenBlock], new: Sequence[WrittenBlock], class_files: Collection[str]
) -> Iterator[Unread]:
    """Each argument of a pool that refers to another role, network, key or the like.

    Where the former block is gone, it was renamed or removed, and that is judged apart.
    `class_files` has the names of the files that define NodeClasses.
    """
    remaining = {written.address for written in new}
    before, after = ([b for b in side if _makes_nodes(b, class_files)] for side in (old, new))
    for was, now in paired(before, after, _place_of, attrgetter("address")):
        if not (was and now):
            continue
        earlier = _references_by_argument(was)
        for path, has in _references_by_argument(now).items():
            had = earlier.get(path, Counter())
            lost = [text for text in had - has if OTHER_BLOCK.findall(text)[0] in remaining]
            if lost and (gained := has - had):
                reason = (
                    f"{'.'.join(path)} of {now.address} takes {some(gained)} instead of "
                    f"{some(lost)}, and skuref cannot tell whether its new nodes will launch"
                )
                yield Unread(file=now.file, line=now.block.line, reason=reason, cause="changed")


def _makes_nodes(written: WrittenBlock, class_files: Collection[str]) -> bool:
    if written.kind in (*terraform_kinds(), resources.LAUNCH_TEMPLATE):
        return True
    text = text_of(written.block.node)
    is_for_class = is_named_for_nodes(text) or any(name in text for name in class_files)
    return resources.is_read(written.kind) and is_for_class


def _place_of(written: WrittenBlock) -> tuple[tuple[str, str], ...]:
    return tuple((block.file, block.address) for block in written.with_calls())


def _references_by_argument(written: WrittenBlock) -> dict[tuple[str, ...], Counter[str]]:
    references: dict[tuple[str, ...], Counter[str]] = {}
    for path, text in leaves_of(written.block.node):
        if any(map(_COMPARED_APART.fullmatch, path)):
            continue
        texts = [written.module.with_sources(text)]
        for values in _values_by_instance(written, texts[0]).values():
            texts += (module.with_sources(value) for module, value in values)
        found = _ATTRIBUTE.findall("\n".join(texts))
        references.setdefault(path, Counter()).update(found)
    return references


def _unknown_subnets(blocks: Sequence[WrittenBlock]) -> Iterator[_Subnets]:
    for written in blocks:
        if not resources.is_read(written.kind):
            continue
        for owner, node in _subnet_arguments(written.block.node, written.block.labels):
            own = [(written.module, text_of(node))]
            values = _values_by_instance(written, written.module.with_sources(text_of(node)))
            members = _members_of(own)
            by_instance = {key: _members_of(given) for key, given in values.items()}
            if any(map(_MADE_AT_APPLY.search, members.union(*by_instance.values()))):
                yield _Subnets(owner, members, by_instance, written.file, node.start_point.row + 1)


def _members_of(expressions: Sequence[tuple[Module, str]]) -> frozenset[str]:
    """The items of each list among some expressions and their sources, and each other one whole."""
    members = set()
    for module, expression in expressions:
        for _, source in module.sources_of(expression):
            text = without_layout(source)
            members.update(text[1:-1].split(",") if text.startswith("[") else [text])
    return frozenset(member for member in members if member and not is_reference(member))


def _values_by_instance(written: WrittenBlock, text: str) -> dict[str, list[tuple[Module, str]]]:
    """What each entry of a `for_each` around a block gives for the keys that a text names."""
    values: dict[str, list[tuple[Module, str]]] = {}
    if "each." not in text:
        return values
    words = set(re.findall(r"[\w-]+", text))
    for block in written.with_calls():
        for module, source in block.module.sources_of(block.block.argument("for_each")):
            for key, entry in syntax.entries_of(source).items():
                named = syntax.entries_of(entry).items()
                values.setdefault(key, []).extend((module, v) for name, v in named if name in words)
    return values


def _subnet_arguments(node: Node, owner: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    """The value of each `subnet_ids` in a block's arguments. A nested block's is no pool's."""
    waiting = [(owner, child) for child in node.named_children]
    for keys, part in waiting:
        if part.type in ("attribute", "object_elem"):
            key = text_of(part.named_children[0]).strip('"')
            if key == "subnet_ids":
                yield keys, part.named_children[-1]
            else:
                waiting.append(((*keys, key), part.named_children[-1]))
        elif part.type != "block":
            waiting += ((keys, child) for child in part.named_children)
