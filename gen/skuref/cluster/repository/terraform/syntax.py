"""HCL as it is written: its blocks, its arguments and its literal maps."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from skuref.base.core.errors import InputError
from skuref.base.documents import Document

_LANGUAGE = Language(tree_sitter_hcl.language())


class HclBlock(NamedTuple):
    """A block at the top of a file."""

    kind: str
    labels: tuple[str, ...]
    node: Node

    @property
    def line(self) -> int:
        """The line on which the block starts."""
        return self.node.start_point.row + 1

    @property
    def argument_names(self) -> list[str]:
        """The names of the block's own arguments."""
        return [text_of(attribute.children[0]) for attribute in attributes_of(self.node)]

    def argument(self, name: str) -> str:
        """One argument as it is written, or nothing."""
        return "".join(text_of(value_of(found)) for found in arguments_named(self.node, name))


def parse(document: Document) -> list[HclBlock]:
    """The blocks of a file. Raises InputError."""
    root = syntax_tree(document, document.text + "\n")
    return [HclBlock(kind_of(node), labels_of(node), node) for node in blocks_in(root)]


def assigned_names(document: Document) -> list[str]:
    """The names that a .tfvars file gives values to. Raises InputError."""
    root = syntax_tree(document, document.text + "\n")
    return [text_of(attribute.children[0]) for attribute in attributes_of(root)]


@lru_cache(maxsize=256)
def entries_of(expression: str) -> Mapping[str, str]:
    """The values of a literal map as they are written, by key. Other expressions have none."""
    tree = Parser(_LANGUAGE).parse(f"map = {expression}\n".encode())
    literals = map(value_of, attributes_of(tree.root_node))
    return {key: text_of(value) for literal in literals for key, value in entries_in(literal)}


def entries_in(expression: Node) -> list[tuple[str, Node]]:
    """The keys and the values of a literal map. Other expressions have none."""
    entries = children_of(innermost(expression), "object_elem")
    return [(text_of(entry.children[0]).strip('"'), entry.children[-1]) for entry in entries]


def innermost(node: Node) -> Node:
    """The node inside those that only wrap it."""
    while node.child_count == 1:
        node = node.children[0]
    return node


def arguments_of(call: Node) -> list[Node]:
    """The expressions that a function is called with."""
    groups = children_of(call, "function_arguments")
    return [argument for group in groups for argument in children_of(group, "expression")]


def text_of(node: Node) -> str:
    """A node as it is written."""
    return (node.text or b"").decode()


def syntax_tree(document: Document, text: str) -> Node:
    """The tree of a text that stands for a document. Raises InputError."""
    # The grammar lacks the functions of providers, whose values are unknown anyway.
    text = re.sub(r"\bprovider::(\w+)::", r"provider_\1_", text)
    node = Parser(_LANGUAGE).parse(text.encode()).root_node
    if not node.has_error:
        return node
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    raise InputError("not valid HCL", document.name, node.start_point.row + 1)


def children_of(node: Node, kind: str) -> list[Node]:
    """A node's children of one type."""
    return [child for child in node.children if child.type == kind]


def blocks_in(parent: Node) -> list[Node]:
    """The blocks of a file, or those nested in a block."""
    return [node for body in children_of(parent, "body") for node in children_of(body, "block")]


def kind_of(block: Node) -> str:
    """A block's first word."""
    return text_of(block.children[0])


def labels_of(block: Node) -> tuple[str, ...]:
    """The words after the first, without their quotes."""
    labels = (n for n in block.named_children[1:] if n.type in ("string_lit", "identifier"))
    return tuple(text_of(label).strip('"') for label in labels)


def value_of(attribute: Node) -> Node:
    """An argument's expression."""
    return children_of(attribute, "expression")[0]


def attributes_of(block: Node) -> list[Node]:
    """The arguments of a file or of a block."""
    return [node for body in children_of(block, "body") for node in children_of(body, "attribute")]


def arguments_named(block: Node, name: str) -> list[Node]:
    """The arguments of one name. A valid block has at most one."""
    return [node for node in attributes_of(block) if text_of(node.children[0]) == name]
