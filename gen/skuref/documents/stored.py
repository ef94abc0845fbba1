"""Opening JSON that skuref wrote, perhaps in another release."""

from typing import Any, TypeVar

import msgspec

from skuref.core.errors import InputError
from skuref.core.quantity import Quantity

T = TypeVar("T")


def open_stored(body: dict[str, Any], shape: type[T], newest: int, file: str) -> T:
    """`newest` is the latest format of its kind that this release knows."""
    if isinstance(found := body.get("schema"), int) and found > newest:
        raise InputError(f"format {found} is newer than this release reads. Upgrade skuref.", file)
    try:
        return msgspec.convert(body, shape, dec_hook=lambda _, text: Quantity.parse(str(text)))
    except msgspec.ValidationError as error:
        raise InputError(f"the file is damaged: {error}", file) from None
