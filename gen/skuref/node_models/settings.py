"""The `--set KEY=VALUE` settings. Each node model brings its own, under its cloud's id."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from skuref.core.errors import InputError
from skuref.core.wording import hint

_COMMON = ""


class Common(Struct, frozen=True, rename="kebab"):
    """The settings that belong to no one cloud."""

    vm_memory_overhead_percent: Annotated[
        float, Meta(ge=0, lt=1, description="a fraction below 1: write 7.5% as 0.075")
    ] = 0.075
    region: str | None = None


S = TypeVar("S", bound=Struct)


class Settings(Struct, frozen=True):
    """The settings that all node models share, and each model's own with its cloud's id."""

    common: Common
    sections: tuple[tuple[str, Struct], ...]

    def of(self, settings_type: type[S]) -> S:
        """One model's settings."""
        return next(own for _, own in self.sections if isinstance(own, settings_type))

    def as_text(self) -> dict[str, str]:
        """Every setting that has a value, as it would be typed."""
        values = msgspec.to_builtins(self.common) | msgspec.to_builtins(dict(self.sections))
        return {key: text for key, text in _flatten(values) if text}


def parse(given: Mapping[str, Any], clouds: Mapping[str, type[Struct]]) -> Settings:
    """Read settings that are keyed `azure.api`, or nested as a YAML file would have them."""
    sections: dict[str, type[Struct]] = {_COMMON: Common, **clouds}
    fields = {
        f"{section}.{field.encode_name}".lstrip("."): (section, field)
        for section, struct in sections.items()
        for field in msgspec.structs.fields(struct)
    }
    values: dict[str, dict[str, Any]] = {section: {} for section in sections}
    for key, text in _flatten(given):
        if key not in fields:
            raise InputError(f"There is no setting {key!r}. {hint(key, fields)}")
        section, field = fields[key]
        try:
            values[section][field.name] = msgspec.convert(text or None, field.type, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"{key} cannot be {text!r}. {_wanted(field.type, text)}") from None
    common = Common(**values[_COMMON])
    return Settings(
        common, tuple((name, struct(**values[name])) for name, struct in clouds.items())
    )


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
