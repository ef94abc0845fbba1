"""Changes to Terraform's resources and modules that act on a cluster, and that are not read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from skuref.base.core.errors import InputError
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


def _unread_blocks(side: Account) -> Iterator[_UnreadBlock]:
    modules: dict[Path, list[tuple[Path, HclBlock]]] = defaultdict(list)
    for path in sorted(side.opened):
        modules[path.parent] += ((path, block) for block in _blocks_of(path))
    for blocks in modules.values():
        values = _values([block for _, block in blocks])
        for path, block in blocks:
            kind = _kind_of(block)
            if acts_on_cluster(kind) and not resources.is_read(kind):
                address = ".".join(block.labels)
                if block.kind == "module":
                    address = f"module.{address}"
                definition = _definition(block, values)
                yield _UnreadBlock(address, definition, side.tree.name_of(path), block.line)


def _blocks_of(path: Path) -> list[HclBlock]:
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
