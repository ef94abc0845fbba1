"""Changes to Terraform's resources and modules that act on a cluster, and that are not read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from skuref.base.core.errors import InputError
from skuref.base.core.wording import some
from skuref.base.documents import Document
from skuref.cluster.repository.contents import Unread, lines_that_count
from skuref.cluster.repository.search import TERRAFORM_SUFFIXES
from skuref.cluster.repository.terraform import resources, rewriting
from skuref.cluster.repository.terraform.modules import type_of
from skuref.cluster.repository.terraform.rewriting import HclBlock
from skuref.cluster.review.accounting import Account, FilePair, lines_of
from skuref.cluster.review.harmless import HARMLESS_ARGUMENTS, acts_on_cluster
from skuref.cluster.review.pairing import paired

_REFERENCE = re.compile(r"\b(?:local|var)\.[\w-]+")
_DEEPEST_REFERENCE = 3
_MADE_AT_APPLY = re.compile(r"\b(?:module|data|aws_subnet)\.")


class _Subnets(NamedTuple):
    """A `subnet_ids` whose value only the cloud knows."""

    owner: tuple[str, ...]
    """The block's labels, then the keys of the maps that hold the argument."""
    members: frozenset[str]
    """Each item of a list as it is written, or else the whole expression."""
    file: str
    line: int


class _UnreadBlock(NamedTuple):
    address: str
    definition: str
    """The block's text and the values that it refers to, without white space."""
    file: str
    line: int


def unchecked_blocks(changed: Sequence[FilePair], old: Account, new: Account) -> Iterator[Unread]:
    """Each such block that came, went or changed, in itself or in a value of its module."""
    if not any(pair.inside.suffix in (*TERRAFORM_SUFFIXES, ".tfvars") for pair in changed):
        return
    before, after = list(_unread_blocks(old)), list(_unread_blocks(new))
    for was, now in paired(before, after, attrgetter("definition"), attrgetter("address")):
        block = now or was
        if block and not (was and now and was.definition == now.definition):
            state = "was edited" if was and now else "was added" if now else "was removed"
            reason = f"{block.address} {state}, and skuref cannot tell how that affects pods"
            yield Unread(file=block.file, line=block.line, reason=reason, cause="changed")
    yield from _lost_subnets(old, new)


def _lost_subnets(old: Account, new: Account) -> Iterator[Unread]:
    """Each list of unknown subnets that loses a member, or that a group takes over its module's."""
    before, after = list(_unknown_subnets(old)), list(_unknown_subnets(new))
    groups = {pool.at.key for cluster in old.clusters for pool in cluster.pools}
    for was, now in paired(before, after, attrgetter("owner", "members"), attrgetter("owner")):
        if now and not was and now.owner[-1] in groups:
            was = next((subnets for subnets in before if subnets.owner == now.owner[:1]), None)
        if was and now and (lost := was.members - now.members):
            reason = (
                f"subnet_ids of {now.owner[-1]} is no longer written to hold {some(sorted(lost))}. "
                "A subnet is in one zone, so a pool may lose a zone that pods or volumes need"
            )
            yield Unread(file=now.file, line=now.line, reason=reason, cause="changed")


def _unknown_subnets(side: Account) -> Iterator[_Subnets]:
    for file, block, values in blocks_with_values(side):
        if not resources.is_read(_kind_of(block)):
            continue
        for owner, node in _subnet_arguments(block.node, block.labels):
            text = written_out(rewriting.text_of(node), values)
            text = "".join("".join(lines_that_count(text)).split())
            if _MADE_AT_APPLY.search(text):
                members = text[1:-1].rstrip(",").split(",") if text.startswith("[") else [text]
                yield _Subnets(owner, frozenset(members), file, node.start_point.row + 1)


def written_out(text: str, values: Mapping[str, str]) -> str:
    """An expression with each local and variable replaced by what is written for it."""
    for _ in range(_DEEPEST_REFERENCE):
        text = _REFERENCE.sub(lambda name: values.get(name[0]) or name[0], text)
    return text


def _subnet_arguments(node: Node, owner: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    """The value of each `subnet_ids` in a block's arguments. A nested block's is no pool's."""
    waiting = [(owner, child) for child in node.named_children]
    for keys, part in waiting:
        if part.type in ("attribute", "object_elem"):
            key = rewriting.text_of(part.named_children[0]).strip('"')
            if key == "subnet_ids":
                yield keys, part.named_children[-1]
            else:
                waiting.append(((*keys, key), part.named_children[-1]))
        elif part.type != "block":
            waiting += ((keys, child) for child in part.named_children)


def blocks_with_values(side: Account) -> Iterator[tuple[str, HclBlock, Mapping[str, str]]]:
    """Each block, with the name of its file and the values of its module."""
    modules: dict[Path, list[tuple[Path, HclBlock]]] = defaultdict(list)
    for path in sorted(side.opened):
        modules[path.parent] += ((path, block) for block in blocks_of(path))
    for blocks in modules.values():
        values = _values([block for _, block in blocks])
        for path, block in blocks:
            yield side.tree.name_of(path), block, values


def _unread_blocks(side: Account) -> Iterator[_UnreadBlock]:
    for file, block, values in blocks_with_values(side):
        kind = _kind_of(block)
        if acts_on_cluster(kind) and not resources.is_read(kind):
            address = ".".join(block.labels)
            if block.kind == "module":
                address = f"module.{address}"
            yield _UnreadBlock(address, _definition(block, values), file, block.line)


def blocks_of(path: Path) -> list[HclBlock]:
    """A file's blocks. A .tfvars file is one block of its own kind, and a broken file has none."""
    with suppress(InputError, OSError):
        if path.suffix in TERRAFORM_SUFFIXES:
            return rewriting.parse(Document(str(path), path.read_text("utf-8", "replace")))
        if path.suffix == ".tfvars":
            return rewriting.parse(Document(str(path), "\n".join(["var {", *lines_of(path), "}"])))
    return []


def _kind_of(block: HclBlock) -> str:
    """A resource's type or a remote module's source."""
    return "" if block.argument("source").startswith('".') else type_of(block)


def _values(blocks: Sequence[HclBlock]) -> Mapping[str, str]:
    """All that is written for each local and each variable of a module."""
    values: dict[str, str] = defaultdict(str)
    for block in blocks:
        if block.kind == "variable":
            values[f"var.{''.join(block.labels)}"] += block.argument("default")
        elif block.kind in ("locals", "var"):
            for name in block.argument_names:
                values[f"{block.kind.removesuffix('s')}.{name}"] += block.argument(name)
    return values


def _definition(block: HclBlock, values: Mapping[str, str]) -> str:
    text = rewriting.text_of(block.node)
    for name in HARMLESS_ARGUMENTS:
        if written := block.argument(name):
            text = re.sub(rf"\b{name}\s*=\s*{re.escape(written)}", "", text, count=1)
    texts, seen = [text], set()
    for part in texts:
        for name in _REFERENCE.findall(part):
            if name not in seen:
                seen.add(name)
                texts.append(values.get(name, ""))
    return "".join("".join(lines_that_count("\n".join(texts))).split())
