"""Rewriting a .tf file into one that tfparse evaluates safely, and with less loss.

tfparse has no `templatefile`, reads any file that `file` names, invents a resource's ID, drops some
`dynamic` blocks, and gives up on a whole template for one unknown value. Each of those is mended
here, in HCL itself.
"""

import json
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from skuref.base.core.errors import InputError
from skuref.base.documents import Document
from skuref.cluster.repository.terraform.conversion import converted, or_default
from skuref.cluster.repository.terraform.syntax import (
    HclBlock,
    arguments_named,
    arguments_of,
    attributes_of,
    blocks_in,
    children_of,
    kind_of,
    labels_of,
    syntax_tree,
    text_of,
    value_of,
)

UNKNOWN = "local.skuref_unknown"
DECLARATION = "locals {\n  skuref_unknown = skuref.unknown\n}\n"
"""Added to each module, to give UNKNOWN a value that tfparse cannot know."""
BLOCK = "skuref_block"
"""The argument that gives a block's number."""
PARTS = "skuref_parts"
"""The key of a template that is left as the list of its parts."""
IS_NULL = "skuref_null_"
"""Starts the name of an argument that tells null from unknown, which tfparse gives alike."""
FOR_EACH = "skuref_each_"
"""Starts the name of a value that holds a `for_each`, since an unknown one leaves no instance."""
NESTED = "skuref_nested_"
"""Starts the name of an argument that stands for a nested block. Its type and its place follow."""
_OF_NAMESPACE = dict.fromkeys(("id", "metadata[0].name", "metadata.0.name"), "name")
STATED_ATTRIBUTES = {
    "kubernetes_namespace": _OF_NAMESPACE,
    "kubernetes_namespace_v1": _OF_NAMESPACE,
    "azurerm_resource_group": {"name": "name", "location": "location"},
}
"""For each type of resource, the attributes that repeat an argument. All others are unknown."""

_META_ARGUMENTS = (
    "for_each",
    "source",
    "version",
    "providers",
    "provider",
    "depends_on",
)
_META_BLOCKS = ("lifecycle", "provisioner")
_TAGS = (
    *("template_interpolation", "template_for_start", "template_for_end"),
    *("template_if_intro", "template_else_intro", "template_if_end"),
)
_CONVERSIONS = ("yamlencode", "jsonencode", "yamldecode")
_PATH_FUNCTIONS = re.compile(r"file\w*|templatefile|abspath|pathexpand")
_HIDDEN_PARENT = r"[.{},\\]\.([/{},\\]|$)"
"""Matches a glob that braces or escapes could turn into `..`."""
_VARIABLES = "skuref_converted"
_KEYS, _ITEMS, _COUNT = "skuref_keys_", "skuref_items_", "skuref_count_"
_OUTPUT = "skuref_output_"
"""Starts the name of each output, since tfparse hides one named `id` behind its own."""
_END = "SKUREF_END_OF_TEMPLATE"


class ModuleCall(NamedTuple):
    """A block that calls a local module, and the names of that module's outputs."""

    block: HclBlock
    outputs: list[str]


def references_of(users: Iterable[HclBlock], every: Iterable[HclBlock]) -> set[str]:
    """What some blocks refer to, at any remove: locals, variables, modules and the workspace."""
    definitions = {
        f"local.{text_of(attribute.children[0])}": text_of(attribute)
        for block in every
        if block.kind == "locals"
        for attribute in attributes_of(block.node)
    }
    needed: set[str] = set()
    waiting = [text_of(block.node) for block in users]
    while waiting:
        names = set(re.findall(r"\b(?:local|var|module|terraform)\.[\w-]+", waiting.pop())) - needed
        needed |= names
        waiting += (definitions[name] for name in names if name in definitions)
    return needed


def stated_attributes(blocks: Iterable[HclBlock]) -> dict[str, Node]:
    """The expression behind each reference to one of STATED_ATTRIBUTES."""
    stated = {}
    for block in blocks:
        if not {"count", "for_each"}.isdisjoint(block.argument_names):
            continue
        for attribute, key in STATED_ATTRIBUTES[block.labels[0]].items():
            for holder in (block.node, *blocks_in(block.node)):
                for argument in arguments_named(holder, key):
                    stated[".".join((*block.labels, attribute))] = value_of(argument)
    return stated


class Rewriter(NamedTuple):
    """Rewrites the blocks of one module."""

    unknown: Collection[str]
    """The types of the module's resources, and references such as `module.eks` or `var.size`."""
    inside: Path
    """The folder beyond which no file may be read."""
    provide: Callable[[str], Document | None]
    """Copies what a path, as it is written, may name. Gives the file if that is certain."""
    references: Collection[str]
    """What the blocks refer to. Other locals are dropped, since some take tfparse minutes."""
    in_parts: bool
    """Whether templates stay in parts, so that an unknown part does not hide the others."""
    is_called: bool
    """Whether another module calls this one.

    tfparse turns an unknown argument or output into null, so each is passed in a list of one.
    """
    calls: Mapping[str, ModuleCall]
    """The blocks that call local modules, by `module.NAME`."""
    stated: Mapping[str, Node]
    """The expression that each of some references to a resource stands for."""
    items: str = ""
    """The local that holds the values of the `for_each` whose block is being rewritten."""
    in_template: bool = False

    def block(self, block: HclBlock, number: int, is_read: bool, source: str) -> str:
        """The block's new text. `source` replaces that of a module, so no other folder is loaded.

        A block that `is_read` gets the arguments by which its values are told apart.
        """
        prefix = _OUTPUT if block.kind == "output" else ""
        head = " ".join((block.kind, *(json.dumps(prefix + label) for label in block.labels)))
        if block.kind == "variable":
            return f"{head} {{\n{self._variable(block)}}}\n"
        lines = []
        if block.kind not in ("locals", "output"):
            lines.append(f"{BLOCK} = {number}\n")
        if block.kind == "module":
            lines.append(f"source = {json.dumps(source, ensure_ascii=False)}\n")
        inner, instances = self, ""
        if block.kind in ("resource", "module"):
            for attribute in arguments_named(block.node, "for_each"):
                inner = self._replace(items=f"local.{_ITEMS}{number}")
                instances = self._instances(value_of(attribute), number)
                lines.append(f"for_each = local.{_KEYS}{number}\n")
            for attribute in arguments_named(block.node, "count"):
                count = self._text(value_of(attribute))
                instances += f"locals {{\n{_COUNT}{number} = {count}\n}}\n"
                lines.append(f"count = local.{_COUNT}{number}\n")
        for body in children_of(block.node, "body"):
            lines += inner._body(body, is_read)
        return f"{head} {{\n{''.join(lines)}}}\n{instances}"

    def _instances(self, for_each: Node, number: int) -> str:
        """Locals with the size, the keys and the values of a `for_each`.

        tfparse expands no block that refers to a collection with a null or an unknown inside.
        """
        whole = f"({self._text(for_each)}\n)"
        items = f"({self._text(for_each, self.in_parts)}\n)"
        return (
            f"locals {{\n{FOR_EACH}{number} = [length({whole})]\n"
            f"{_KEYS}{number} = {{for key, value in {whole} : key => key}}\n"
            f"{_ITEMS}{number} = {{for key, value in {items} : key => value}}\n}}\n"
        )

    def converted_variables(self, blocks: Iterable[HclBlock]) -> str:
        """A local that holds the module's variables, each converted to its type."""
        lines = []
        for block in blocks:
            name = "".join(block.labels)
            if block.kind != "variable" or f"var.{name}" not in self.references:
                continue
            value = f"var.{name}[0]" if self.is_called else f"var.{name}"
            if block.argument("nullable") == "false":
                for default in arguments_named(block.node, "default"):
                    value = or_default(value, self._text(value_of(default)))
            for constraint in arguments_named(block.node, "type"):
                value = converted(value, value_of(constraint), self._text, self.in_parts)
            lines.append(f"{json.dumps(name)} = {value}\n")
        return f"locals {{\n{_VARIABLES} = {{\n{''.join(lines)}}}\n}}\n"

    def _variable(self, block: HclBlock) -> str:
        """A variable's body. Given a type, tfparse would turn what is unknown into null."""
        defaults = (self._text(value_of(node)) for node in arguments_named(block.node, "default"))
        form = "default = [{}\n]\n" if self.is_called else "default = {}\n"
        return "".join(map(form.format, defaults))

    def _body(self, body: Node, is_read: bool) -> Iterator[str]:
        for node in body.named_children:
            if node.type == "attribute":
                yield self._attribute(node, is_read)
            elif node.type == "block" and is_read and kind_of(node) not in _META_BLOCKS:
                yield self._nested(node)

    def _nested(self, block: Node) -> str:
        """A nested block as an argument that lists its instances.

        tfparse drops some `dynamic` blocks in silence, but it evaluates any `for` expression.
        """
        if kind_of(block) != "dynamic":
            return f"{NESTED}{kind_of(block)}_{block.start_byte} = [{self._object([block])}]\n"
        name = "".join(labels_of(block))
        iterator = HclBlock("dynamic", (name,), block).argument("iterator") or name
        collections = [self._text(value_of(each)) for each in arguments_named(block, "for_each")]
        scope = self._replace(items="") if iterator == "each" else self
        content = scope._object(blocks_in(block))
        element = "{key = skuref_key, value = skuref_value}"
        instance = f"[for {iterator} in [{element}] : {content}][0]"
        collection = "".join(collections) or UNKNOWN
        instances = f"[for skuref_key, skuref_value in ({collection}\n) : {instance}]"
        return f"{NESTED}{name}_{block.start_byte} = ({instances})\n"

    def _object(self, blocks: Iterable[Node]) -> str:
        """The bodies of blocks as one object, marked as tfparse marks a block."""
        bodies = (body for block in blocks for body in children_of(block, "body"))
        lines = (line for body in bodies for line in self._body(body, is_read=True))
        return f"{{\n__tfmeta = true\n{''.join(lines)}}}"

    def _attribute(self, node: Node, is_read: bool) -> str:
        name, value = text_of(node.children[0]), value_of(node)
        block = node.parent and node.parent.parent
        kind = kind_of(block) if block else ""
        if kind != "locals" and name in ("providers", "provider", "depends_on"):
            return ""
        if (kind, name) == ("module", "source"):
            return ""
        if kind in ("resource", "module") and name in ("count", "for_each"):
            return ""
        if kind == "locals" and f"local.{name}" not in self.references:
            return ""
        text = self._text(value, self.in_parts)
        is_argument = kind == "module" and not is_read and name not in _META_ARGUMENTS
        if is_argument or (kind, name) == ("output", "value"):
            return f"{name} = [{text}\n]\n"
        if not is_read or name in _META_ARGUMENTS:
            return f"{name} = {text}\n"
        # In brackets, tfparse does not guess at an unknown value.
        return f"{name} = ({text}\n)\n{IS_NULL}{name} = ({text}\n) == null\n"

    def _text(self, node: Node, in_parts: bool = False) -> str:
        if node.type == "expression" and self.stated and (stated := self.stated.get(text_of(node))):
            return f"({self._replace(stated={})._text(stated)}\n)"
        if node.type == "variable_expr":
            following = node.next_named_sibling
            named = {text_of(node), text_of(node) + (text_of(following) if following else "")}
            is_reference = following is not None and following.type == "get_attr"
            if is_reference and not named.isdisjoint(("data", *self.unknown)):
                return UNKNOWN
            if self.items and "each.value" in named:
                return f"({{value = {self.items}[each.key]}})"
            if called := named.intersection(self.calls):
                return _unpacked_outputs(self.calls[called.pop()])
            if text_of(node) == "var" and not self.in_template:
                return f"local.{_VARIABLES}"
        if node.type == "function_call":
            return self._call(node, in_parts)
        if node.type == "heredoc_template" and in_parts:
            start, *lines, _ = text_of(node).split("\n")
            body = "".join(f"{line}\n" for line in lines)
            text = textwrap.dedent(body) if start.startswith("<<-") else body
            return f"{{{PARTS} = {self._parts(_template(Document('', text)))}}}"
        return self._children_text(node, in_parts and not node.type.endswith("_template"))

    def _children_text(self, node: Node, in_parts: bool) -> str:
        source, done = node.text or b"", 0
        pieces: list[str] = []
        for child in node.children:
            pieces += (
                source[done : child.start_byte - node.start_byte].decode(),
                self._text(child, in_parts),
            )
            done = child.end_byte - node.start_byte
        return "".join(pieces) + source[done:].decode()

    def _call(self, node: Node, in_parts: bool) -> str:
        name = text_of(node.children[0])
        arguments = arguments_of(node)
        if name == "templatefile" and len(arguments) == 2:
            return self._template_file(arguments[0], arguments[1], in_parts)
        if name in _CONVERSIONS and in_parts and len(arguments) == 1:
            return f"({self._text(arguments[0], name == 'yamldecode')}\n)"
        if not _PATH_FUNCTIONS.fullmatch(name):
            return self._children_text(node, False)
        is_expanded = any(
            children_of(group, "ellipsis") for group in children_of(node, "function_arguments")
        )
        if is_expanded or not arguments or name == "templatefile":
            return UNKNOWN
        if name.startswith("file"):
            self.provide(text_of(arguments[0]))
        return self._confined(name, ", ".join(f"({self._text(value)}\n)" for value in arguments))

    def _confined(self, function: str, arguments: str) -> str:
        """A call that is made only if its path, once computed, lies inside. Else it is unknown."""
        conditions = (
            '!startswith(skuref_path, "~")',
            f'startswith("${{abspath(skuref_path)}}/", {json.dumps(f"{self.inside.as_posix()}/")})',
            f"length(regexall({json.dumps(_HIDDEN_PARENT)}, abspath(skuref_path))) == 0",
        )
        # An empty folder is the current one, and a glob continues its folder's path.
        path = f'join("/", [for part in [{arguments}] : part == "" ? "." : part])'
        # HCL evaluates both branches of a conditional, but no element that a `for` filters out.
        call = f"{function}({arguments})"
        return f"[for skuref_path in [{path}] : {call} if {' && '.join(conditions)}][0]"

    def _template_file(self, path: Node, variables: Node, in_parts: bool) -> str:
        try:
            document = self.provide(text_of(path))
            template = _template(document) if document else None
        except InputError:
            template = None
        if template is None:
            return UNKNOWN
        # A template sees only its own variables, and may not read another.
        inner = self._replace(
            unknown=(),
            provide=lambda path: None,
            in_template=True,
            calls={},
            stated={},
            items="",
        )
        parts = inner._parts(template)
        text = f"{{{PARTS} = {parts}}}" if in_parts else f'join("", flatten({parts}))'
        for name in sorted(set(_variables_in(template))):
            text = f'[for {name} in [lookup(skuref_variables, "{name}", null)] : {text}][0]'
        return f"[for skuref_variables in [{self._text(variables)}\n] : {text}][0]"

    def _parts(self, template: Node) -> str:
        """A template as a nested list of its texts and its values."""
        source, start = template.text or b"", template.start_byte
        pieces, conditions, strips = ["["], [], False
        done = source.index(b"\n") + 1
        for tag in _tags(template):
            literal = source[done : tag.start_byte - start].decode()
            pieces.append(_literal(literal, strips, text_of(tag)[2] == "~"))
            done, strips = tag.end_byte - start, text_of(tag)[-2] == "~"
            value = "".join(f"({self._text(node)}\n)" for node in children_of(tag, "expression"))
            if tag.type == "template_if_intro":
                conditions.append(value)
            names = ", ".join(map(text_of, children_of(tag, "identifier")))
            pieces.append(
                {
                    "template_interpolation": f"{value}, ",
                    "template_for_start": f"[for {names} in {value} : [",
                    "template_for_end": "]], ",
                    "template_if_intro": "[[",
                    "template_else_intro": "], [",
                }.get(tag.type)
                or f"], []][{conditions.pop()} ? 0 : 1], "
            )
        rest = source[done:].decode().removesuffix(_END)
        return "".join((*pieces, _literal(rest, strips, False), "]"))


def _unpacked_outputs(call: ModuleCall) -> str:
    """What stands for `module` in a reference to a call, with each output taken out of its list."""
    name = call.block.labels[0]

    def outputs_of(instance: str) -> str:
        items = (f'("{key}") = {instance}.{_OUTPUT}{key}[0]' for key in call.outputs)
        return f"{{{', '.join(items)}}}"

    outputs = outputs_of("skuref_instance")
    if "count" in call.block.argument_names:
        value = f"[for skuref_instance in module.{name} : {outputs}]"
    elif "for_each" in call.block.argument_names:
        value = f"{{for skuref_key, skuref_instance in module.{name} : skuref_key => {outputs}}}"
    else:
        value = outputs_of(f"module.{name}")
    return f'({{("{name}") = {value}}})'


def _template(document: Document) -> Node:
    text = document.text.removesuffix("\n")
    node = syntax_tree(document, f"x = <<{_END}\n{text}\n{_END}\n")
    while node.type != "heredoc_template":
        node = node.named_children[-1]
    return node


def _tags(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _TAGS:
            yield child
        else:
            yield from _tags(child)


def _variables_in(node: Node) -> Iterator[str]:
    for child in node.named_children:
        if child.type == "variable_expr":
            yield text_of(child)
        else:
            yield from _variables_in(child)


def _literal(text: str, strips_start: bool, strips_end: bool) -> str:
    """Literal text as an HCL string. A strip marker takes white space up to one line end."""
    if strips_start:
        text = re.sub(r"\A[ \t]*\n?", "", text)
    if strips_end:
        text = re.sub(r"(?<=\n)[ \t]+\Z|[ \t]*\n?\Z", "", text, count=1)
    return f"{json.dumps(text, ensure_ascii=False)}, "
