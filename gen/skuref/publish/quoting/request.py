"""What a figure or a block asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import ViewName
from skuref.base.core.wording import hint
from skuref.base.documents import Document, Field
from skuref.base.documents.fields import yaml_documents

_CONTEXT_KEYS = ("model", "view", "region")
_KEYS_BY_KIND = {
    "table": ("where", "columns", "sort", "limit", "require"),
    "type": ("type", "require"),
    "compare": ("types", "columns", "require"),
    "chart": ("where", "x", "y", "require"),
    "pool": ("pool", "cluster", "require"),
    "changes": ("release",),
}


class Context(NamedTuple):
    """The model, view and region that are asked for. An empty one stands for the project's."""

    model: str = ""
    view: ViewName = "corrected"
    region: str = ""


class FigureRequest(NamedTuple):
    """What a figure asks for. `column` may be a condition, which must then hold."""

    type: str
    column: str
    context: Context


def read_figure(text: str) -> FigureRequest:
    """Read `TYPE COLUMN [model=M] [view=V] [region=R]`. Raises InputError."""
    name, *rest = text.split()
    if not rest:
        raise InputError(f"name a column too, as in `skuref: {name} allocatable-memory`.")
    options = Field({key: value for key, _, value in (o.partition("=") for o in rest[1:])}, "")
    try:
        options.only(_CONTEXT_KEYS)
        return FigureRequest(name, rest[0], read_context(options))
    except InputError as error:
        raise InputError(error.problem) from None


def read_block(body: str, file: str) -> tuple[str, Field]:
    """A block's kind and keys. Lines count from the start of the body. Raises InputError."""
    roots = yaml_documents(Document(file, body))
    if len(roots) != 1 or not isinstance(roots[0].value, dict):
        raise InputError("a block needs keys, such as `show: table`.", file, 1)
    (root,) = roots
    every = {key for keys in _KEYS_BY_KIND.values() for key in keys}
    root.only(("show", *_CONTEXT_KEYS, *sorted(every)))
    kind = root.required("show").choice(_KEYS_BY_KIND)
    allowed = ("show", *_CONTEXT_KEYS, *_KEYS_BY_KIND[kind])
    for key, field in root.items():
        if key not in allowed:
            raise field.error(f"cannot be used with `show: {kind}`. {hint(key, allowed)}")
    return kind, root


def read_context(root: Field) -> Context:
    """The model, the view and the region among some keys."""
    is_corrected = root["view"].choice(("corrected", "karpenter"), "corrected") == "corrected"
    view: ViewName = "corrected" if is_corrected else "karpenter"
    return Context(root["model"].prose(), view, root["region"].prose())


def items_of(field: Field) -> Sequence[Field]:
    """A list's items, or one value on its own."""
    return list(field) if isinstance(field.value, list) or not field else [field]


def names_in(field: Field) -> list[Field]:
    """The names in a list, or in a text with commas between them."""
    return [
        item.holding(name.strip()) for item in items_of(field) for name in item.prose().split(",")
    ]
