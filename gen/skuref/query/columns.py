"""What types can be filtered and sorted by: every label, and figures that no label offers."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from skuref.catalog import Catalog
from skuref.clouds.cloud import Facts
from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.breakdown import Computation, label
from skuref.core.errors import InputError
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import InstanceType, ViewName
from skuref.core.quantity import GIB, Quantity
from skuref.core.wording import hint, some
from skuref.node_models.registry import default_model, label_keys, name_starts

Cell: TypeAlias = tuple[str, ...] | tuple[float] | None
"""No values means absent, and None unknown."""
DEFAULT = (
    "name",
    "arch",
    "cpu",
    "memory",
    "allocatable-cpu",
    "allocatable-memory",
    "pods",
    "gpus",
    "launchable",
)


class Row(Struct, frozen=True):
    """One type in one view."""

    type: InstanceType
    sheet: Computation
    facts: Facts


class Column(NamedTuple):
    """Something to filter and sort by, and how to read it from a row."""

    id: str
    title: str
    cell: Callable[[Row], Cell]
    numeric: bool = False
    unit: str = ""
    is_label: bool = False
    label_by_cloud: Mapping[str, str] = FrozenDict()
    """For each cloud, the Karpenter label that measures the same thing."""
    label_scale: int = 1


def rows(catalog: Catalog, view: ViewName) -> list[Row]:
    """Every type in one view."""
    found = []
    for instance_type in catalog.types:
        computed, outcome = (
            catalog.computed(instance_type.name),
            catalog.facts(instance_type.name).outcome,
        )
        if view == "karpenter":
            found.append(Row(instance_type, computed.karpenter, outcome.reported))
        else:
            found.append(Row(instance_type, computed.corrected, outcome.corrected))
    return found


def columns(every: Iterable[Row]) -> dict[str, Column]:
    """The derived columns, then one for each label key that a type has or may have."""
    in_use = {key for row in every for key, values in row.sheet.labels.items() if values != ()}
    return {column.id: column for column in (*_derived(), *map(_label_column, sorted(in_use)))}


def find(name: str, known: dict[str, Column]) -> Column:
    """By id or, for a label, by the end of its key: with or without its usual start."""
    wanted = name.strip().lower()
    for spelling in (name.strip(), wanted, wanted.replace("_", "-")):
        if spelling in known:
            return known[spelling]
    for start in ("", *name_starts()):
        ending = f"/{start}{wanted}"
        if matches := [key for key in known if key.endswith(ending)]:
            return known[matches[0]]
    raise InputError(
        f"There is no column {name!r}. {hint(name, dict.fromkeys(map(keys.short, known)))}"
    )


def as_text(cell: Cell) -> str:
    """A cell as a table shows it."""
    if cell is None:
        return "unknown"
    return some((v if isinstance(v, str) else f"{v:.2f}".rstrip("0").rstrip(".") for v in cell), 3)


def _amount(amount: Quantity | None, unit: int = 1) -> Cell:
    return None if amount is None else (amount.per(unit),)


def _gpus(row: Row) -> Cell:
    # Karpenter has no resource for a GPU that it does not support, but the machine still has it.
    return None if row.facts.gpus is None else (float(row.facts.gpus),)


def _overhead(row: Row) -> Cell:
    memory = row.sheet.breakdowns[keys.MEMORY]
    if not memory.nominal or memory.allocatable is None:
        return None
    return (round(100 - 100 * memory.allocatable.milli / memory.nominal.milli, 1),)


def _local_disk(row: Row) -> Cell:
    size = getattr(row.facts, "local_disk_gb", None)
    return None if size is None else (float(size),)


def _in_each_cloud(role: str) -> dict[str, str]:
    return {name: key for name in CLOUDS if (key := default_model(name).key_for(role))}


def _derived() -> tuple[Column, ...]:
    def figure(name: str, title: str, resource: str, stage: str, unit: str = "") -> Column:
        scale = GIB if unit == "GiB" else 1
        return Column(
            name,
            title,
            lambda row: _amount(getattr(row.sheet.breakdowns[resource], stage), scale),
            numeric=True,
            unit=unit,
        )

    def real(name: str, title: str, stage: str) -> Column:
        return Column(
            name,
            title,
            lambda row: _amount(getattr(row.type.real_memory, stage, None), GIB),
            True,
            "GiB",
        )

    return (
        Column("name", "Type", lambda row: (row.type.name,)),
        Column("cloud", "Cloud", lambda row: (row.type.cloud,)),
        Column("family", "Family", lambda row: (row.type.family,)),
        _label_column(keys.ARCH)._replace(id="arch", title="Arch", is_label=False),
        _label_column(keys.REGION)._replace(id="region", title="Region", is_label=False),
        figure("cpu", "vCPUs", keys.CPU, "nominal")._replace(label_by_cloud=_in_each_cloud("cpu")),
        figure("memory", "Memory", keys.MEMORY, "nominal", "GiB")._replace(
            label_by_cloud=_in_each_cloud("memory"), label_scale=1024
        ),
        figure("allocatable-cpu", "Allocatable CPU", keys.CPU, "allocatable"),
        figure("allocatable-memory", "Allocatable memory", keys.MEMORY, "allocatable", "GiB"),
        figure("allocatable-storage", "Allocatable storage", keys.STORAGE, "allocatable", "GiB"),
        real("real-memory", "Real memory", "capacity"),
        real("real-allocatable-memory", "Real allocatable memory", "allocatable"),
        figure("pods", "Pods", keys.PODS, "allocatable"),
        Column("overhead", "Memory overhead", _overhead, numeric=True, unit="%"),
        Column("disk", "Disk medium", lambda row: label(getattr(row.facts, "disk_medium", None))),
        Column("disk-size", "Local disk", _local_disk, numeric=True, unit="GB"),
        Column("gpus", "GPUs", _gpus, numeric=True, label_by_cloud=_in_each_cloud("gpu-count")),
        Column("corrected", "Corrected", lambda row: label(bool(row.type.fixes))),
        Column("launchable", "Launchable", lambda row: label(row.type.launchable)),
    )


def _label_column(key: str) -> Column:
    term = label_keys().get(key)
    usable = (name for name in CLOUDS if key not in default_model(name).label_rules.internal)
    return Column(
        key,
        keys.short(key),
        lambda row: row.sheet.labels.get(key, ()),
        unit=term.unit if term else "",
        is_label=True,
        label_by_cloud=dict.fromkeys(usable, key),
    )
