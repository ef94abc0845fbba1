"""What types can be filtered and sorted by: every label, and figures that no label offers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.breakdown import Computation, label
from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.hardware import Hardware
from skuref.base.core.instance_type import InstanceType, ViewName
from skuref.base.core.quantity import GIB, ZERO, Quantity
from skuref.base.core.wording import near, some
from skuref.reference.catalog import Catalog
from skuref.reference.clouds import accelerators
from skuref.reference.corrections.engine import RuleOutcome
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import label_keys, label_synonyms, name_starts
from skuref.reference.query.caveats import marks
from skuref.reference.query.column_descriptions import DESCRIPTIONS

Cell: TypeAlias = tuple[str, ...] | tuple[float] | None
"""A column's values for one type. No values means absent, and None unknown."""
DEFAULT = (
    "name",
    "arch",
    "cpu",
    "memory",
    "allocatable-cpu",
    "allocatable-memory",
    "pods",
    "speed",
    "gpus",
    "price",
    "spot-price",
    "launchable",
)


HOURLY_PRICES = {
    "price": ("Price", "on_demand"),
    "spot-price": ("Spot price", "spot"),
    "price-1y": ("1-year commitment", "one_year"),
    "price-3y": ("3-year commitment", "three_years"),
    "windows-price": ("Windows price", "windows_on_demand"),
    "windows-spot-price": ("Windows spot price", "windows_spot"),
    "fee": ("Management fee", "fee"),
}
"""The title of each column, and its field in a type's price."""
_LIST_COLUMNS = "`skuref list --columns help` lists the columns."
_PRICES_PER_SPEED = {
    "price": "Price per speed",
    "spot-price": "Spot price per speed",
    "price-1y": "1-year price per speed",
    "price-3y": "3-year price per speed",
}


class Row(Struct, frozen=True):
    """One type in one view."""

    type: InstanceType
    computation: Computation
    hardware: Hardware
    """The type's, with the GPU count and local disk of this view."""


class Column(NamedTuple):
    """Something to filter and sort by, and how to read it from a row."""

    id: str
    title: str
    cell: Callable[[Row], Cell]
    numeric: bool = False
    unit: str = ""
    is_label: bool = False
    price_field: str = ""
    """The field of a type's price that the column reads, if it reads one."""
    is_date: bool = False
    aliases: Mapping[str, str] = FrozenDict()
    """For each other name by which a filter may ask for a value, that value. All in lower case."""
    label_by_cloud: Mapping[str, str] = FrozenDict()
    """The Karpenter label that measures the same thing, by cloud."""
    label_scale: int = 1
    places: int = 2

    @property
    def is_price(self) -> bool:
        """Whether the column's values come from the prices."""
        return bool(self.price_field)

    @property
    def description(self) -> str:
        """What the column means, in whole sentences."""
        if not self.is_label:
            return DESCRIPTIONS[self.id]
        term = label_keys().get(self.id)
        return term.meaning if term else "A label that a correction rule adds."


def rows(catalog: Catalog, view: ViewName) -> list[Row]:
    """Every type in one view."""
    return [row_of(catalog, member, view) for member in catalog.types]


def row_of(catalog: Catalog, member: InstanceType, view: ViewName) -> Row:
    """One type in one view."""
    computed, outcome = catalog.computed(member.name), catalog.facts(member.name).outcome
    if view == "karpenter":
        return Row(member, computed.karpenter, uncorrected_hardware(member.hardware, outcome))
    return Row(member, computed.corrected, member.hardware)


def uncorrected_hardware(hardware: Hardware, outcome: RuleOutcome[Any]) -> Hardware:
    """The hardware with the GPU count and local disk as reported, where a rule changed them."""
    reported = {
        fact: getattr(outcome.reported, fact)
        for fact in ("gpus", "local_disk_gb", "disk_medium")
        if getattr(outcome.reported, fact) != getattr(outcome.corrected, fact)
    }
    return replace(hardware, **reported) if reported else hardware


def columns(every: Sequence[Row], catalog: Catalog) -> dict[str, Column]:
    """The derived columns, then one for each label key that a type has or may have."""
    clouds_of: dict[str, set[str]] = defaultdict(set)
    for row in every:
        for key, values in row.computation.labels.items():
            if values != ():
                clouds_of[key].add(row.type.cloud)
    models = catalog.models
    labels = (
        _label_column(key, {cloud: models[cloud] for cloud in models if cloud in clouds})
        for key, clouds in sorted(clouds_of.items())
    )
    return {
        column.id: column
        for column in (*_derived(models), *_hardware(), *_prices(catalog), *labels)
    }


def find(name: str, known: dict[str, Column]) -> Column:
    """A column by its id or, for a label, by the end of its key. Raises InputError."""
    wanted = name.strip().lower()
    for spelling in (name.strip(), wanted, wanted.replace("_", "-")):
        if spelling in known:
            return known[spelling]
    if synonyms := [key for key in label_synonyms().get(wanted, ()) if key in known]:
        return known[synonyms[0]]
    endings = [f"/{start}{wanted}" for start in ("", *name_starts())]
    if matches := [known[key] for ending in endings for key in known if key.endswith(ending)]:
        return _in_each_cloud(wanted, matches)
    close = near(name, map(keys.short, known))
    advice = f"Did you mean {' or '.join(close)}?" if close else _LIST_COLUMNS
    raise InputError(f"There is no column {name!r}. {advice}")


def _in_each_cloud(name: str, matches: list[Column]) -> Column:
    """One column that reads, for each cloud, the first of the labels that the cloud has."""
    by_cloud = {c: key for match in reversed(matches) for c, key in match.label_by_cloud.items()}
    if len(set(by_cloud.values())) < 2:
        return matches[0]
    return matches[0]._replace(
        id=name,
        title=name,
        cell=lambda row: row.computation.labels.get(by_cloud.get(row.type.cloud, ""), ()),
        label_by_cloud=by_cloud,
    )


def as_text(cell: Cell, places: int = 2) -> str:
    """A cell as a table shows it."""
    if cell is None:
        return "unknown"
    return some((_value_as_text(value, places) for value in cell), 3)


def _value_as_text(value: str | float, places: int) -> str:
    if isinstance(value, str):
        return value
    # An amount is negative where more is reserved than the type has.
    return "none" if value < 0 else f"{value:.{places}f}".rstrip("0").rstrip(".")


def _amount(amount: Quantity | None, unit: int = 1) -> Cell:
    return None if amount is None else (amount.per(unit),)


def _gpus(row: Row) -> Cell:
    # Karpenter has no resource for a GPU that it does not support, but the machine still has it.
    return None if row.hardware.gpus is None else (float(row.hardware.gpus),)


def _allocatable_gpus(row: Row) -> Cell:
    breakdowns = row.computation.breakdowns
    return _amount(next((breakdowns[r].allocatable for r in keys.GPUS if r in breakdowns), ZERO))


def _retires(row: Row) -> Cell:
    return (row.type.retires.isoformat(),) if row.type.retires else ()


def _caveats(row: Row) -> Cell:
    caveats = marks(row.type)
    return (caveats,) if caveats else ()


def _overhead(row: Row) -> Cell:
    memory = row.computation.breakdowns[keys.MEMORY]
    if not memory.nominal or memory.allocatable is None:
        return None
    return (round(100 - 100 * memory.allocatable.milli / memory.nominal.milli, 1),)


def _local_disk(row: Row) -> Cell:
    size = row.hardware.local_disk_gb
    return None if size is None else (float(size),)


def _total_speed(row: Row) -> Cell:
    """Allocatable CPU at the speed that it can keep up."""
    cpus, speed = (
        row.computation.breakdowns[keys.CPU].allocatable,
        row.type.hardware.sustained_speed,
    )
    if cpus is None or speed is None:
        return None
    return (round(max(cpus.per(), 0) * speed, 3),)


def _hardware_figure(name: str, title: str, field: str, unit: str = "") -> Column:
    """A number in a type's hardware."""

    def cell(row: Row) -> Cell:
        amount = getattr(row.type.hardware, field)
        return None if amount is None else (float(amount),)

    return Column(name, title, cell, numeric=True, unit=unit)


def _accelerators() -> Iterator[Column]:
    aliases = {
        alias.lower(): model.name.lower()
        for model in accelerators.MODELS
        for alias in (model.short_name, *model.other_names)
    }

    def model(name: str, title: str, field: str) -> Column:
        return Column(
            name, title, lambda row: label(getattr(row.type.hardware, field)), aliases=aliases
        )

    def of(devices: str, column: Column) -> Column:
        """The column, with a value that is absent and not unknown where there is no such device."""

        def cell(row: Row) -> Cell:
            return column.cell(row) or (() if getattr(row.type.hardware, devices) == 0 else None)

        return column._replace(cell=cell)

    yield of("gpus", model("gpu-model", "GPU model", "gpu_model"))
    yield of(
        "gpus", _hardware_figure("gpu-share", "Share of a GPU", "gpu_share")._replace(places=3)
    )
    yield of("gpus", _hardware_figure("memory-per-gpu", "Memory of a GPU", "memory_per_gpu", "GB"))
    yield _hardware_figure("accelerators", "Other accelerators", "accelerators")
    yield of("accelerators", model("accelerator-model", "Accelerator model", "accelerator_model"))


def _hardware() -> Iterator[Column]:
    yield Column("processor", "Processor", lambda row: label(row.type.hardware.processor))
    yield _hardware_figure("cores", "Cores", "cores")
    yield _hardware_figure("threads-per-core", "Threads per core", "threads_per_core")
    yield _hardware_figure("speed", "Speed (estimated)", "speed")
    yield Column("total-speed", "Total speed", _total_speed, numeric=True)
    yield Column("burstable", "Burstable", lambda row: label(row.type.hardware.burstable))
    yield _hardware_figure("baseline", "CPU baseline", "baseline_percent", "%")
    yield from _accelerators()
    yield _hardware_figure("network", "Network baseline", "network_mbps", "Mbps")
    yield _hardware_figure("network-peak", "Network peak", "network_peak_mbps", "Mbps")
    yield _hardware_figure("volume-bandwidth", "Bandwidth to volumes", "disk_mbps", "Mbps")
    yield _hardware_figure("volumes", "Volumes that attach", "volumes")


def _prices(catalog: Catalog) -> Iterator[Column]:
    def per(size: Callable[[Row], Cell], field: str) -> Callable[[Row], Cell]:
        def cell(row: Row) -> Cell:
            price, amount = getattr(row.type.price, field, None), size(row)
            if price is None or not amount or float(amount[0]) <= 0:
                return None
            return (float(price) / float(amount[0]),)

        return cell

    def allocatable(resource: str, unit: int) -> Callable[[Row], Cell]:
        return lambda row: _amount(row.computation.breakdowns[resource].allocatable, unit)

    def hourly(field: str) -> Callable[[Row], Cell]:
        return lambda row: (float(n),) if (n := getattr(row.type.price, field, None)) else None

    unit = next((f"{source.currency}/h" for source in catalog.price_sources), "")

    def price(name: str, title: str, field: str, size: Callable[[Row], Cell] | None) -> Column:
        cell = per(size, field) if size else hourly(field)
        return Column(name, title, cell, numeric=True, unit=unit, price_field=field, places=6)

    for name, (title, field) in HOURLY_PRICES.items():
        yield price(name, title, field, None)
    cpus, gibs = allocatable(keys.CPU, 1), allocatable(keys.MEMORY, GIB)
    yield price("price-per-cpu", "Price per allocatable vCPU", "on_demand", cpus)
    yield price("price-per-gib", "Price per allocatable GiB", "on_demand", gibs)
    for name, title in _PRICES_PER_SPEED.items():
        _, field = HOURLY_PRICES[name]
        yield price(f"{name}-per-speed", title, field, _total_speed)
    yield Column(
        "price-leaves-out",
        "Not in the price",
        lambda row: (row.type.price and row.type.price.leaves_out) or (),
    )
    yield Column(
        "interruption",
        "Monthly interruptions",
        lambda row: label(row.type.price and row.type.price.interruption),
        price_field="interruption",
    )


def _derived(models: Mapping[str, AnyModel]) -> tuple[Column, ...]:
    def measuring(role: str) -> dict[str, str]:
        return {
            cloud: key
            for cloud, model in models.items()
            if (key := model.label_rules.key_for(role))
        }

    def figure(name: str, title: str, resource: str, stage: str, unit: str = "") -> Column:
        scale = GIB if unit == "GiB" else 1
        return Column(
            name,
            title,
            lambda row: _amount(getattr(row.computation.breakdowns[resource], stage), scale),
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
        _label_column(keys.ARCH, models)._replace(id="arch", title="Arch", is_label=False),
        _label_column(keys.REGION, models)._replace(id="region", title="Region", is_label=False),
        figure("cpu", "vCPUs", keys.CPU, "nominal")._replace(label_by_cloud=measuring("cpu")),
        figure("memory", "Memory", keys.MEMORY, "nominal", "GiB")._replace(
            label_by_cloud=measuring("memory"), label_scale=1024
        ),
        figure("allocatable-cpu", "Allocatable CPU", keys.CPU, "allocatable"),
        figure("allocatable-memory", "Allocatable memory", keys.MEMORY, "allocatable", "GiB"),
        figure("allocatable-storage", "Allocatable storage", keys.STORAGE, "allocatable", "GiB"),
        real("real-memory", "Real memory", "capacity"),
        real("real-allocatable-memory", "Real allocatable memory", "allocatable"),
        figure("pods", "Pods", keys.PODS, "allocatable"),
        Column("overhead", "Memory overhead", _overhead, numeric=True, unit="%"),
        Column("disk", "Disk medium", lambda row: label(row.hardware.disk_medium)),
        Column("disk-size", "Local disk", _local_disk, numeric=True, unit="GB"),
        Column("gpus", "GPUs", _gpus, numeric=True, label_by_cloud=measuring("gpu-count")),
        Column("allocatable-gpus", "Allocatable GPUs", _allocatable_gpus, numeric=True),
        Column("current", "Current generation", lambda row: label(row.type.current_generation)),
        Column("retires", "Retires", _retires, is_date=True),
        Column("corrected", "Corrected", lambda row: label(bool(row.type.fixes))),
        Column("launchable", "Launchable", lambda row: label(row.type.launchable)),
        Column("caveats", "Caveats", _caveats),
    )


def _label_column(key: str, models: Mapping[str, AnyModel]) -> Column:
    term = label_keys().get(key)
    usable = (cloud for cloud, model in models.items() if key not in model.label_rules.internal)

    from_a_rule = term is None or term.from_a_rule

    def cell(row: Row) -> Cell:
        # A rule for one cloud says nothing of another's types.
        is_unknown = from_a_rule and row.type.cloud not in models
        return row.computation.labels.get(key, None if is_unknown else ())

    return Column(
        key,
        keys.short(key),
        cell,
        unit=term.unit if term else "",
        is_label=True,
        label_by_cloud=dict.fromkeys(usable, key),
    )
