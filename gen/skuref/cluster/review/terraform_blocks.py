"""Changes to Terraform's resources and modules that act on a cluster, and that are not read."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from skuref.base.kubernetes.node_pools import NodePool
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.terraform import resources
from skuref.cluster.repository.terraform.syntax import text_of
from skuref.cluster.review.harmless import HARMLESS_ARGUMENTS, acts_on_cluster
from skuref.cluster.review.pairing import paired
from skuref.cluster.review.terraform_text import WrittenBlock, without_layout

_FILTERS = re.compile(r"firewall|network_security|network_acl")
_ROUTES = re.compile(r"_route(_table)?$")
_DEPLOYS_BY_COMMAND = re.compile(
    r'(?s)provisioner\s+"(local|remote)-exec".*\b(kubectl|helm|eksctl)\b[^\n]*'
    r"\b(apply|create|delete|patch|scale|taint|install|upgrade|uninstall)\b"
)
_DENIES = re.compile(r'(?i)"deny"|\bdeny\s*\{')


class _UnreadBlock(NamedTuple):
    address: str
    definition: str
    """The block's text and the values that it refers to, without white space."""
    file: str
    line: int


def unchecked_blocks(old: Sequence[WrittenBlock], new: Sequence[WrittenBlock]) -> Iterator[Unread]:
    """Each such block that came, went or changed, in itself or in a value that it takes."""
    return _differences(_unread_blocks(old), _unread_blocks(new))


def unchecked_pools(
    old: Sequence[WrittenBlock], new: Sequence[WrittenBlock], pools: Sequence[NodePool]
) -> Iterator[Unread]:
    """Each edit to a module's argument that defines pools, and whose whole value is unknown."""
    unknown = {(pool.at.root.file, str(pool.at.key)) for pool in pools if pool.at.is_placeholder}

    def arguments(blocks: Sequence[WrittenBlock]) -> list[_UnreadBlock]:
        return [
            _UnreadBlock(
                f"{key} of {written.address}",
                without_layout(written.module.with_sources(text)),
                file,
                written.block.line,
            )
            for written, (file, key) in product(blocks, sorted(unknown))
            if written.file == file and (text := written.block.argument(key))
        ]

    return _differences(arguments(old), arguments(new))


def _differences(before: list[_UnreadBlock], after: list[_UnreadBlock]) -> Iterator[Unread]:
    for was, now in paired(before, after, attrgetter("definition"), attrgetter("address")):
        block = now or was
        if block and not (was and now and was.definition == now.definition):
            state = "was edited" if was and now else "was added" if now else "was removed"
            reason = f"{block.address} {state}, and skuref cannot tell how that affects pods"
            yield Unread(file=block.file, line=block.line, reason=reason, cause="changed")


def _unread_blocks(blocks: Sequence[WrittenBlock]) -> list[_UnreadBlock]:
    return [
        _UnreadBlock(written.address, _definition(written), written.file, written.block.line)
        for written in blocks
        if _may_cut_nodes_off(written)
        or _DEPLOYS_BY_COMMAND.search(text_of(written.block.node))
        or (acts_on_cluster(written.kind) and not resources.is_read(written.kind))
    ]


def _may_cut_nodes_off(written: WrittenBlock) -> bool:
    """Whether a block denies traffic, or says where all of it goes. Even a new one may matter."""
    text = text_of(written.block.node)
    if _ROUTES.search(written.kind):
        return "0.0.0.0/0" in text
    return bool(_FILTERS.search(written.kind) and _DENIES.search(text))


def _definition(written: WrittenBlock) -> str:
    text = text_of(written.block.node)
    for name in HARMLESS_ARGUMENTS:
        if value := written.block.argument(name):
            text = re.sub(rf"\b{name}\s*=\s*{re.escape(value)}", "", text, count=1)
    return without_layout(written.module.with_sources(text)) + written.instances
