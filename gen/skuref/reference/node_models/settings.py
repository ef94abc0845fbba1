"""The `--set KEY=VALUE` settings. Each node model brings its own, under its cloud's id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import hint

_COMMON = ""


class Common(Struct, frozen=True, rename="kebab"):
    """The settings that belong to no one cloud."""

    vm_memory_overhead_percent: Annotated[
        float, Meta(ge=0, lt=1, description="a fraction below 1: write 7.5% as 0.075")
    ] = 0.075
    """The fraction of memory that Karpenter expects a VM to lose. Google Cloud's default is
    0.065."""
    region: str | None = None
    """Keeps only the types that this region offers, and uses its prices."""


S = TypeVar("S", bound=Struct)


class ModelSettings(NamedTuple):
    """The settings that one node model reads, which users write under its cloud's id."""

    struct: type[Struct] | None = None
    defaults: Mapping[str, str] = FrozenDict()
    """Where they differ from the struct's own."""


class Settings(Struct, frozen=True):
    """The settings that all node models share, and each model's own with its cloud's id."""

    common: Common
    sections: tuple[tuple[str, Struct], ...]
    given: Mapping[str, str]
    """What the user set, as text."""

    def with_defaults(self, defaults: Mapping[str, str]) -> "Settings":
        """The settings with other values for those that the user did not set."""
        if self.given.keys() >= defaults.keys():
            return self
        return parse(
            {**defaults, **self.given}, [(name, type(section)) for name, section in self.sections]
        )

    def of(self, settings_type: type[S]) -> S:
        """One model's settings."""
        return next(section for _, section in self.sections if isinstance(section, settings_type))

    def as_text(self) -> dict[str, str]:
        """Every setting that has a value, as it would be typed."""
        parts = [self.common, *({cloud: section} for cloud, section in self.sections)]
        return {
            key: text for part in msgspec.to_builtins(parts) for key, text in _flatten(part) if text
        }


def parse(given: Mapping[str, Any], sections: Iterable[tuple[str, type[Struct]]]) -> Settings:
    """Read settings that are keyed `cloud.name`, or nested as a YAML file would have them."""
    sections = list(dict.fromkeys(sections))
    every: list[tuple[str, type[Struct]]] = [(_COMMON, Common), *sections]
    fields = {
        f"{section}.{field.encode_name}".lstrip("."): (struct, field)
        for section, struct in every
        for field in msgspec.structs.fields(struct)
    }
    texts = FrozenDict(_flatten(given))
    values: dict[type[Struct], dict[str, Any]] = defaultdict(dict)
    for key, text in texts.items():
        if key not in fields:
            raise InputError(f"There is no setting {key!r}. {hint(key, fields)}")
        struct, field = fields[key]
        try:
            values[struct][field.name] = msgspec.convert(text or None, field.type, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"{key} cannot be {text!r}. {_wanted(field.type, text)}") from None
    parsed_sections = tuple((section, struct(**values[struct])) for section, struct in sections)
    return Settings(Common(**values[Common]), parsed_sections, texts)


def _flatten(given: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in given.items():
        name = prefix + str(key).strip().lower().replace("_", "-")
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}.")
        else:
            yield name, "" if value is None else str(value).strip().lower()


def _wanted(kind: Any, text: str) -> str:
    if kind is bool:
        return "It must be true or false."
    if get_origin(kind) is Literal:
        return hint(text, get_args(kind))
    if get_origin(kind) is Annotated:
        return f"It must be {kind.__metadata__[0].description}."
    return _wanted(get_args(kind)[0], text)  # an optional setting
