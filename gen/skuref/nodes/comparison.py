"""Real nodes beside the prediction, grouped by type. Nothing here names a node."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from skuref.catalog import Catalog
from skuref.catalog.loading import unknown_types
from skuref.core import keys
from skuref.core.instance_type import InstanceType, Measurement, Resources, View
from skuref.core.quantity import MIB, ZERO, Quantity
from skuref.kubernetes.nodes import Node

_COMPARED = (keys.CPU, keys.MEMORY, keys.PODS, *keys.GPUS)
_OVERHEAD_STEPS = 10_000
NO_KNOWN_RULE = "none known"


class Figure(Struct, frozen=True):
    """One resource as Karpenter predicts it, and the least and most that nodes have."""

    section: str
    resource: str
    predicted: Quantity
    lowest: Quantity
    highest: Quantity
    difference: Quantity
    """The lowest less the prediction."""

    @property
    def overestimated(self) -> bool:
        """Whether a node has less than was predicted."""
        return self.difference < ZERO


class WrongLabel(Struct, frozen=True):
    """A label whose value on some nodes is not the predicted one."""

    key: str
    on_node: str
    expected: str
    nodes: int


class TypeReport(Struct, frozen=True):
    """The nodes of one type and operating system beside the prediction."""

    name: str
    cloud: str
    os: str
    nodes: int
    overestimated: bool
    figures: list[Figure]
    wrong_labels: list[WrongLabel]
    reserved_memory: Quantity | None
    reservation_rules: dict[str, int]
    """How many nodes follow each rule."""


class SafeOverhead(Struct, frozen=True):
    """The least VM_MEMORY_OVERHEAD_PERCENT that overrates no node, and what it would gain."""

    cloud: str
    current: float
    smallest_safe: float
    set_by: str
    memory_won: Quantity


class NodesReport(Struct, frozen=True):
    """Everything that `nodes` prints."""

    nodes: int
    types: list[TypeReport]
    unknown_types: dict[str, int]
    safe_overhead: list[SafeOverhead]


class _Group(NamedTuple):
    nodes: list[Node]
    measurements: list[Measurement]


def compare(catalog: Catalog) -> NodesReport:
    """Set the catalog's observations beside its predictions."""
    groups: dict[tuple[str, bool], _Group] = defaultdict(lambda: _Group([], []))
    for node in catalog.observations.nodes:
        groups[node.type.lower(), node.windows].nodes.append(node)
    for reading in catalog.observations.from_csv:
        groups[reading.type.lower(), False].measurements.append(reading)
    reports = [_report(catalog, *key, group) for key, group in groups.items() if key[0] in catalog]
    reports.sort(
        key=lambda report: (
            not report.overestimated,
            not report.wrong_labels,
            -report.nodes,
            report.name,
        )
    )
    return NodesReport(
        nodes=sum(reading.nodes for reading in catalog.observations.measurements()),
        types=reports,
        unknown_types=dict(unknown_types(catalog)),
        safe_overhead=[
            found for cloud in catalog.clouds if (found := _safe_overhead(catalog, cloud, reports))
        ],
    )


def _report(catalog: Catalog, name: str, windows: bool, group: _Group) -> TypeReport:
    member = catalog.facts(name)
    cloud, config = member.cloud, catalog.configurations[member.cloud.id]
    on_windows = (
        config.model.configure_for_node(catalog.settings, config, group.nodes[0])
        if windows
        else None
    )
    config = on_windows or config
    predicted = catalog.computed(name, config).type
    # Where Karpenter launches no Windows node, only the hardware can be compared.
    comparable = group.nodes if on_windows or not windows else []
    capacities = [node.capacity for node in group.nodes]
    capacities += [_as_capacity(measured, predicted.corrected) for measured in group.measurements]
    figures = [
        *_figures("capacity", predicted, capacities),
        *_figures("allocatable", predicted, [node.allocatable for node in comparable]),
    ]
    kept = Counter(found for node in comparable if (found := _kept(node)))
    rules: Counter[str] = Counter()
    for held, nodes in kept.items():
        known = config.model.reservation_rules(member.outcome.corrected, config, held.pods)
        rules[_rule_followed(held, known)] += nodes
    return TypeReport(
        name=predicted.name,
        cloud=cloud.id,
        os="windows" if windows else "linux",
        nodes=len(group.nodes) + sum(measured.nodes for measured in group.measurements),
        overestimated=any(figure.overestimated for figure in figures),
        figures=figures,
        wrong_labels=list(_wrong_labels(catalog, predicted, group.nodes)),
        reserved_memory=max((held.memory for held in kept), default=None),
        reservation_rules=dict(rules),
    )


def _as_capacity(reading: Measurement, view: View) -> Resources:
    gpu = next((resource for resource in keys.GPUS if resource in view.capacity), keys.NVIDIA_GPU)
    amounts = {
        keys.CPU: Quantity.of(reading.cpus or 0),
        keys.MEMORY: reading.memory or ZERO,
        gpu: Quantity.of(reading.gpus or 0),
    }
    return {resource: amount for resource, amount in amounts.items() if amount}


def _figures(section: str, predicted: InstanceType, seen: list[Resources]) -> Iterator[Figure]:
    expected = predicted.karpenter.sections()[section]
    for resource in _COMPARED:
        # Zero is what a node says until its device plugin has started.
        amounts = [resources[resource] for resources in seen if resources.get(resource)]
        if amounts and (resource in expected or resource not in predicted.unknown):
            prediction = expected.get(resource, ZERO)
            yield Figure(
                section, resource, prediction, min(amounts), max(amounts), min(amounts) - prediction
            )


def _wrong_labels(
    catalog: Catalog, predicted: InstanceType, nodes: list[Node]
) -> Iterator[WrongLabel]:
    model = catalog.models[predicted.cloud]
    uncorrected, corrected = predicted.karpenter.labels, predicted.corrected.labels
    skipped = {
        *predicted.assumed,
        *predicted.unknown,
        *model.label_rules.placement,
        *model.label_rules.from_node_class,
        keys.OS,
        keys.WINDOWS_BUILD,
    }
    counts_cpus = {key for key, term in model.glossary.items() if term.unit == "vCPUs"}
    judged = {key for key in uncorrected if len(uncorrected[key]) == 1} - skipped
    wrong: Counter[tuple[str, str, str]] = Counter()
    for node in nodes:
        for key in node.labels.keys() & (judged | counts_cpus):
            if key in counts_cpus and keys.CPU in node.capacity:
                expected = str(node.capacity[keys.CPU].value)
            else:
                expected = corrected.get(key, ("absent",))[0]
            if node.labels[key].lower() != expected.lower():
                wrong[key, node.labels[key], expected] += 1
    return (WrongLabel(*found, nodes) for found, nodes in sorted(wrong.items()))


class _Kept(NamedTuple):
    """What a node holds back from its capacity."""

    memory: Quantity
    pods: int
    evicts_on_storage: bool | None


def _kept(node: Node) -> _Kept | None:
    capacity, allocatable = node.capacity, node.allocatable
    if keys.MEMORY not in capacity or keys.MEMORY not in allocatable:
        return None
    hugepages = sum((n for name, n in capacity.items() if name.startswith(keys.HUGEPAGES)), ZERO)
    has_storage = keys.STORAGE in capacity and keys.STORAGE in allocatable
    return _Kept(
        memory=capacity[keys.MEMORY] - allocatable[keys.MEMORY] - hugepages,
        pods=capacity.get(keys.PODS, ZERO).value,
        evicts_on_storage=allocatable[keys.STORAGE] < capacity[keys.STORAGE]
        if has_storage
        else None,
    )


def _rule_followed(kept: _Kept, known: Mapping[str, Resources]) -> str:
    """Rules are told apart by memory, to the MiB, and then by whether they hold back storage."""
    close = [
        name
        for name, rule in known.items()
        if keys.MEMORY in rule and abs((rule[keys.MEMORY] - kept.memory).per(MIB)) <= 1
    ]
    exact = [name for name in close if (keys.STORAGE in known[name]) == kept.evicts_on_storage]
    return " or ".join(exact or close) or NO_KNOWN_RULE


def _safe_overhead(catalog: Catalog, cloud: str, reports: list[TypeReport]) -> SafeOverhead | None:
    config = catalog.configurations[cloud]

    def capacity(name: str, share: float) -> Quantity:
        member = catalog.facts(name)
        sheet = config.model.compute(
            member.outcome.reported, replace(config, memory_overhead=share)
        )
        return sheet.breakdowns[keys.MEMORY].capacity or ZERO

    def least_safe(name: str, measured: Quantity) -> float:
        steps = range(_OVERHEAD_STEPS)
        safe = bisect_left(
            steps, True, key=lambda n: capacity(name, n / _OVERHEAD_STEPS) <= measured
        )
        return safe / _OVERHEAD_STEPS

    own = [report for report in reports if report.cloud == cloud and report.os == "linux"]
    needs = {
        report.name: least_safe(report.name, measured)
        for report in own
        if (measured := catalog.facts(report.name).measured_memory)
    }
    if not needs:
        return None
    strictest = max(needs, key=needs.__getitem__)
    won = sum(
        report.nodes
        * (
            capacity(report.name, needs[strictest]) - capacity(report.name, config.memory_overhead)
        ).value
        for report in own
    )
    return SafeOverhead(
        cloud, config.memory_overhead, needs[strictest], strictest, Quantity.of_mib(won // MIB)
    )
