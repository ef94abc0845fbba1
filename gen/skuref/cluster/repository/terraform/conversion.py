"""Terraform's conversion of a variable to its type, written as an expression.

The conversion decides values: a set has other keys than a list, "false" is not false, and an object
loses the attributes that its type lacks. What is unknown stays so, and hides nothing beside it.
"""

import json
from collections.abc import Callable

from tree_sitter import Node

from skuref.cluster.repository.terraform.syntax import arguments_of, entries_in, innermost, text_of


def converted(value: str, constraint: Node, rewrite: Callable[[Node], str], in_parts: bool) -> str:
    """An expression for a value as a type. With `in_parts`, a string may be a list of parts."""

    def convert(expression: str, node: Node) -> str:
        name, arguments = _call(node)
        if name in ("number", "bool") or (name == "string" and not in_parts):
            return f"to{name}({expression})"
        if not arguments:
            return expression
        if name == "optional":
            for default in arguments[1:]:
                expression = or_default(expression, rewrite(default))
            return convert(expression, arguments[0])
        if name == "object":
            return _unless_null(expression, attributes(entries_in(arguments[0])))
        element = convert("skuref_element", arguments[0])
        forms = {
            "list": f"[for skuref_element in skuref_given : {element}]",
            "set": f"toset([for skuref_element in skuref_given : {element}])",
            "map": f"{{for skuref_key, skuref_element in skuref_given : skuref_key => {element}}}",
        }
        return _unless_null(expression, forms[name]) if name in forms else expression

    def attributes(declared: list[tuple[str, Node]]) -> str:
        lines = []
        for name, node in declared:
            key = json.dumps(name)
            attribute = f"merge({{{key} = null}}, skuref_given)[{key}]"
            lines.append(f"{key} = {convert(attribute, node)}\n")
        return f"{{\n{''.join(lines)}}}"

    return convert(value, constraint)


def or_default(value: str, default: str) -> str:
    """An expression for a value or, if that is null, a default. Their types may differ."""
    choice = f"[skuref_given, {default}\n][skuref_given == null ? 1 : 0]"
    return f"[for skuref_given in [{value}] : {choice}][0]"


def _unless_null(value: str, form: str) -> str:
    """An expression for null if the value is null, and else for a form of `skuref_given`."""
    forms = f"[for skuref_given in [skuref_given] : {form} if skuref_given != null]"
    return f"[for skuref_given in [{value}] : concat({forms}, [null])[0]][0]"


def _call(constraint: Node) -> tuple[str, list[Node]]:
    """The name of a type, and what stands in its brackets."""
    node = innermost(constraint)
    if node.type == "function_call":
        return text_of(node.children[0]), arguments_of(node)
    return text_of(node), []
