"""Lists of subnets whose value only the cloud knows, compared as Terraform's files write them."""

import re
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.terraform import resources
from skuref.cluster.repository.terraform.syntax import text_of
from skuref.cluster.review.pairing import paired
from skuref.cluster.review.terraform_text import WrittenBlock, without_layout

_MADE_AT_APPLY = re.compile(r"\b(?:module|data|aws_subnet)\.")


class _Subnets(NamedTuple):
    """A `subnet_ids` whose value only the cloud knows."""

    owner: tuple[str, ...]
    """The block's labels, then the keys of the maps that hold the argument."""
    members: frozenset[str]
    """Each item of a list as it is written, or else the whole expression."""
    file: str
    line: int


def lost_subnets(
    old: Sequence[WrittenBlock], new: Sequence[WrittenBlock], groups: Collection[object]
) -> Iterator[Unread]:
    """Each list that loses a member, or that one of the base's groups takes over its module's."""
    before, after = list(_unknown_subnets(old)), list(_unknown_subnets(new))
    for was, now in paired(before, after, attrgetter("owner", "members"), attrgetter("owner")):
        if now and not was and now.owner[-1] in groups:
            was = next((subnets for subnets in before if subnets.owner == now.owner[:1]), None)
        if was and now and was.members - now.members:
            reason = (
                f"subnet_ids of {now.owner[-1]} may have lost a subnet. A subnet is in one zone, "
                "so a pool may lose a zone that pods or volumes need"
            )
            yield Unread(file=now.file, line=now.line, reason=reason, cause="changed")


def _unknown_subnets(blocks: Sequence[WrittenBlock]) -> Iterator[_Subnets]:
    for written in blocks:
        if not resources.is_read(written.kind):
            continue
        for owner, node in _subnet_arguments(written.block.node, written.block.labels):
            text = without_layout(written.module.written_out(text_of(node)))
            if _MADE_AT_APPLY.search(text):
                members = text[1:-1].rstrip(",").split(",") if text.startswith("[") else [text]
                yield _Subnets(owner, frozenset(members), written.file, node.start_point.row + 1)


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
