"""Terraform's blocks as they are written, for what a review compares without evaluating it."""

from __future__ import annotations

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from os.path import normpath
from pathlib import Path
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.json import decode
from tree_sitter import Node

from skuref.base.core.errors import InputError
from skuref.base.documents import Document
from skuref.cluster.repository.contents import lines_that_count
from skuref.cluster.repository.search import TERRAFORM_SUFFIXES
from skuref.cluster.repository.terraform import syntax
from skuref.cluster.repository.terraform.modules import type_of
from skuref.cluster.repository.terraform.syntax import HclBlock, text_of
from skuref.cluster.review.accounting import Account, lines_of
from skuref.cluster.review.prerequisites import MEMBER

OTHER_BLOCK = re.compile(r"\b(?:module|data\.\w+|(?:aws|google|azurerm)_\w+)\.[\w-]+")
"""Matches the address of a module, a data source or a cloud's resource."""
_NAME = re.compile(r"\b(?:local|var)\.[\w-]+")
_REFERENCE = re.compile(rf"{_NAME.pattern}(?:\.[\w-]+)*")
"""Matches a local or a variable, with the keys that follow it."""
_DEEPEST_REFERENCE = 3


@dataclass(frozen=True, eq=False)
class Module:
    """The files of one folder, as a root module or as one call of it."""

    files: Mapping[str, Sequence[HclBlock]]
    """The blocks of each file, by the file's name."""
    call: WrittenBlock | None = None

    @cached_property
    def blocks(self) -> list[WrittenBlock]:
        """The blocks of all its files."""
        return [
            WrittenBlock(file, block, self) for file in self.files for block in self.files[file]
        ]

    @cached_property
    def values(self) -> Mapping[str, Sequence[str]]:
        """Each expression that its own files write for each local and each variable."""
        values: dict[str, list[str]] = defaultdict(list)
        for _, block, _ in self.blocks:
            if block.kind == "variable":
                values[f"var.{''.join(block.labels)}"].append(block.argument("default"))
            elif block.kind in ("locals", "var"):
                for name in block.argument_names:
                    values[f"{block.kind.removesuffix('s')}.{name}"].append(block.argument(name))
        return values

    def written_out(self, text: str) -> str:
        """An expression with each local and variable replaced by what its own files write."""
        for _ in range(_DEEPEST_REFERENCE):
            text = _NAME.sub(lambda name: "".join(self._own_values(name[0])) or name[0], text)
        return text

    def sources_of(self, text: str) -> list[tuple[Module, str]]:
        """An expression, then each one that gives it a value at any remove, with its module."""
        sources, seen = [(self, text)], set()
        for module, expression in sources:
            for reference in _REFERENCE.findall(expression):
                if (module, reference) not in seen:
                    seen.add((module, reference))
                    sources += module._sources_of(reference)
        return sources

    def _sources_of(self, reference: str) -> list[tuple[Module, str]]:
        kind, name, *keys = reference.split(".")
        if kind == "var" and self.call and (given := self.call.block.argument(name)):
            return [(self.call.module, _narrowed(given, keys))]
        return [(self, value) for value in self._own_values(reference)]

    def _own_values(self, reference: str) -> list[str]:
        kind, name, *keys = reference.split(".")
        written = self.values.get(f"{kind}.{name}", ())
        return [_narrowed(expression, keys) for expression in written if expression]

    def with_sources(self, text: str) -> str:
        """An expression and all that gives it a value, one after another."""
        return "\n".join(source for _, source in self.sources_of(text))


class WrittenBlock(NamedTuple):
    """A block, in the file and the module that hold it."""

    file: str
    block: HclBlock
    module: Module

    @property
    def kind(self) -> str:
        """A resource's type or a remote module's source."""
        return "" if _local_source(self.block) else type_of(self.block)

    @property
    def address(self) -> str:
        """The name by which the module's other blocks refer to it."""
        prefix = () if self.block.kind == "resource" else (self.block.kind,)
        return ".".join((*prefix, *self.block.labels))

    @property
    def instances(self) -> str:
        """The `count` and `for_each` of the block and of the calls that lead to it, as written."""
        texts = (
            written.module.with_sources(written.block.argument(key))
            for written in self.with_calls()
            for key in ("count", "for_each")
        )
        return without_layout("\n".join(texts))

    def with_calls(self) -> list[WrittenBlock]:
        """The block, then each `module` block that leads to it."""
        return [self, *self.module.call.with_calls()] if self.module.call else [self]


def is_reference(text: str) -> bool:
    """Whether an expression is a local, a variable or an instance's value, and nothing more."""
    return bool(_REFERENCE.fullmatch(text) or re.fullmatch(r"each\.value[\w.-]*", text))


def _narrowed(expression: str, keys: Sequence[str]) -> str:
    """The part of a literal map that some keys lead to, so that its other entries do not count."""
    for key in keys:
        entries = syntax.entries_of(expression)
        if is_reference(expression):
            entries = {key: f"{expression}.{key}"}
        if key not in entries:
            break
        expression = entries[key]
    return expression


def written_blocks(side: Account) -> list[WrittenBlock]:
    """Each block that a reader opened. Those of a local module come once for each call of it."""
    folders: dict[Path, dict[str, list[HclBlock]]] = defaultdict(dict)
    for path in sorted(side.opened):
        if blocks := blocks_of(path):
            folders[path.parent][side.tree.name_of(path)] = blocks
    called = {
        _called_folder(folder, block)
        for folder, files in folders.items()
        for blocks in files.values()
        for block in blocks
    }
    roots = [folder for folder in folders if folder not in called]
    for contents in side.tree.readings:
        variable_files = [path for path in sorted(contents.used) if ".tfvars" in path.suffixes]
        modules = {path.parent for path in contents.used if path.suffix in TERRAFORM_SUFFIXES}
        # A root module may take its values from another folder, such as envs/prod.
        for root, path in product(modules.intersection(roots), variable_files):
            if (name := side.tree.name_of(path)) not in folders[root]:
                folders[root][name] = blocks_of(path)
    return [block for root in roots for block in _blocks_under(root, folders)]


def _blocks_under(
    root: Path, folders: Mapping[Path, Mapping[str, Sequence[HclBlock]]]
) -> Iterator[WrittenBlock]:
    """Each `module` block is followed once, so that the work stays in step with the text."""
    waiting, followed = deque([(root, Module(folders[root]))]), set()
    while waiting:
        folder, module = waiting.popleft()
        for written in module.blocks:
            yield written
            place = (written.file, written.address)
            target = _called_folder(folder, written.block)
            if target and target in folders and place not in followed:
                followed.add(place)
                waiting.append((target, Module(folders[target], written)))


def _called_folder(folder: Path, block: HclBlock) -> Path | None:
    source = _local_source(block)
    return Path(normpath(folder / source)) if source else None


def _local_source(block: HclBlock) -> str:
    source = block.argument("source").strip('"') if block.kind == "module" else ""
    return source if source.startswith(".") else ""


def blocks_of(path: Path) -> list[HclBlock]:
    """A file's blocks. A .tfvars file is one block of its own kind, and a broken file has none."""
    with suppress(InputError, OSError, DecodeError):
        if path.suffix in TERRAFORM_SUFFIXES:
            return syntax.parse(Document(str(path), path.read_text("utf-8", "replace")))
        if path.suffix == ".tfvars":
            return syntax.parse(Document(str(path), "\n".join(["var {", *lines_of(path), "}"])))
        if path.name.endswith(".tfvars.json"):  # A value in JSON is an expression of HCL too.
            values = decode("\n".join(lines_of(path)), type=dict[str, object])
            lines = (f"{name} = {json.dumps(value)}" for name, value in values.items())
            return syntax.parse(Document(str(path), "\n".join(["var {", *lines, "}"])))
    return []


def without_layout(text: str) -> str:
    """A text without white space and lines of comment."""
    return "".join("".join(lines_that_count(text)).split())


def leaves_of(block: Node) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each expression that is no literal list or map, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], Node]] = [
        ((), part)
        for body in block.named_children
        if body.type == "body"
        for part in body.named_children
    ]
    for path, node in waiting:
        parts = [part for part in node.named_children if part.type != "comment"]
        if node.type in ("attribute", "object_elem"):
            waiting.append(((*path, text_of(parts[0]).strip('"')), parts[-1]))
        elif node.type == "block":
            name = text_of(parts[1 if text_of(parts[0]) == "dynamic" else 0]).strip('"')
            yield (*path, name, MEMBER), ""
            waiting += (((*path, name), part) for part in parts if part.type == "body")
        elif node.type == "object":
            yield (*path, MEMBER), ""
            waiting += ((path, part) for part in parts if part.type == "object_elem")
        elif node.type == "tuple":
            yield path, "[]"
            yield from (((*path, MEMBER), text_of(part)) for part in parts[1:-1])
        elif node.type == "body" or (
            node.type in ("expression", "collection_value") and len(parts) == 1
        ):
            waiting += ((path, part) for part in parts)
        elif node.type != "comment":
            yield path, text_of(node)
