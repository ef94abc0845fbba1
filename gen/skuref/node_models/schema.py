"""The shape that a CRD demands of an object's spec, kept as data in a `crds.yaml`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from skuref.core.frozen import FrozenDict


class Shape(Struct, frozen=True, forbid_unknown_fields=True):
    """What one field allows. An empty shape allows anything."""

    fields: "dict[str, Shape | None] | None" = None
    items: "Shape | None" = None
    """The shape of a list's items."""
    values: "Shape | None" = None
    """The shape of the values of a mapping whose keys are free."""
    required: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    range: tuple[int, int | None] | None = None
    pattern: str = ""
    means: str = ""
    """The pattern in words."""
    removed_in: str = ""
    """Of a whole kind and version, the release of Karpenter that stopped serving it."""

    @property
    def demands_anything(self) -> bool:
        """Whether any value could fail it."""
        return self != Shape(removed_in=self.removed_in)


@cache
def load(path: Path) -> Mapping[str, Shape]:
    """The shapes in a file, by `Kind/version`. Other entries only hold anchors."""
    entries = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    return FrozenDict({k: msgspec.convert(v, Shape) for k, v in entries.items() if "/" in k})
