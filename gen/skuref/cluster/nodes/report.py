"""What `nodes` says of real nodes beside the prediction."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from skuref.base.core.quantity import GIB, MIB, ZERO, Quantity
from skuref.base.core.wording import count, some
from skuref.base.report.blocks import (
    Bullets,
    Paragraph,
    Report,
    ReportBlock,
    Section,
    Series,
    Table,
)
from skuref.cluster.nodes.reservations import NO_KNOWN_RULE
from skuref.cluster.nodes.results import ComparedNodes, ComparedType, Figure, SafeOverhead
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import model_named

_TYPES = 8


def comparison_report(
    compared: ComparedNodes, cost: Report, verbose: bool
) -> Iterator[ReportBlock]:
    """The verdict, what the nodes `cost`, and then each type's figures."""
    types = compared.types
    counts = f"{count(compared.nodes, 'node')}, {count(len(types), 'known type')}."
    yield Paragraph(" ".join([counts, *_verdicts(types)]), is_lead=True)
    unknown = [f"{name} ({count(n, 'node')})" for name, n in compared.unknown_types.items()]
    if unknown:
        yield Paragraph(f"Not compared, since their types are unknown: {some(unknown, 8)}.")
    rules = sum((Counter(of_type.reservation_rules) for of_type in types), Counter[str]())
    if rules and len(types) > 1:
        listed = (f"{_rule(name)} ({count(nodes, 'node')})" for name, nodes in rules.most_common())
        yield Paragraph(f"The kubelets reserve memory by {', '.join(listed)}.")
    predicting = {of_type.cloud for of_type in types if _model(of_type).scheduler.predicts_capacity}
    for safe in compared.safe_overhead:
        if safe.cloud in predicting:
            yield Paragraph(_overhead(safe))
    yield from cost
    yield Series(types, partial(_type, verbose), _TYPES, "type")


def _rule(name: str) -> str:
    return "no known rule" if name == NO_KNOWN_RULE else f"the {name} rule"


def _overhead(safe: SafeOverhead) -> str:
    size = abs(safe.memory_won.per(GIB))
    amount = f"{size:,.1f} GiB" if size >= 1 else f"{size * 1024:.0f} MiB"
    effect = f"count on {amount} {'more' if safe.memory_won >= ZERO else 'less'} memory in all"
    nodes = f"these {CLOUDS[safe.cloud].title} nodes"
    if safe.pool_types:
        nodes += f" and the {count(safe.pool_types, 'type')} that their pools can launch"
    set_by = f"the estimate for {safe.set_by}" if safe.is_estimated else safe.set_by
    text = (
        f"The smallest safe VM_MEMORY_OVERHEAD_PERCENT for {nodes} is {safe.smallest_safe:g}, "
        f"because of {set_by}. With that instead of {safe.current:g}, Karpenter would {effect}."
    )
    if not safe.pool_types:
        text += " Other types may need more. To check them, add your NodePools to the input."
    return text


def _type(verbose: bool, compared: ComparedType) -> list[ReportBlock]:
    system = ", Windows" if compared.os == "windows" else ""
    model = _model(compared)
    figures = [
        figure
        for figure in compared.figures
        if verbose
        or figure.difference
        or figure.lowest != figure.highest
        or (figure.section, figure.resource) == ("capacity", "pods")
    ]
    blocks: list[ReportBlock] = []
    if figures:
        header = ("", "Predicted", "Real", "Difference", "")
        blocks.append(Table("", header, list(map(_row, figures)), (1, 2, 3)))
    if compared.reserved_memory is not None:
        rules = " or ".join(map(_rule, compared.reservation_rules))
        reserved = _amount(compared.reserved_memory)
        blocks.append(Paragraph(f"The kubelet reserves {reserved} of memory, by {rules}."))
    wrong = [
        f"The label {label.key} is {label.on_node} on {count(label.nodes, 'node')}, "
        f"but should be {label.expected}."
        for label in compared.wrong_labels
    ]
    title = f"{compared.name} ({count(compared.nodes, 'node')}{system}): {model.title}"
    return [Section(title, [*blocks, Bullets(wrong, tone="warning")])]


def _row(figure: Figure) -> tuple[str, ...]:
    seen = " to ".join(dict.fromkeys(map(_amount, (figure.lowest, figure.highest))))
    difference = f"{'+' if figure.difference > ZERO else ''}{_amount(figure.difference)}"
    return (
        f"{figure.section} {figure.resource}",
        _amount(figure.predicted),
        seen,
        difference,
        "overestimated" if figure.overestimated else "",
    )


def _amount(amount: Quantity) -> str:
    """Memory in whole MiB, so that a column can be compared by eye."""
    return f"{amount.per(MIB):.0f}Mi" if abs(amount.per(MIB)) >= 1 else str(amount)


def _model(compared: ComparedType) -> AnyModel:
    return model_named(compared.model, compared.cloud)


def _verdicts(types: list[ComparedType]) -> Iterator[str]:
    overestimated = [compared for compared in types if compared.overestimated]
    if types and not overestimated:
        yield "No node is smaller than predicted."
    for model in dict.fromkeys(map(_model, overestimated)):
        over = [compared for compared in overestimated if _model(compared) is model]
        names = some(dict.fromkeys(compared.name for compared in over))
        resources = dict.fromkeys(f.resource for r in over for f in r.figures if f.overestimated)
        if model.scheduler.predicts_capacity:
            yield (
                f"{model.maker} overestimates {names} ({some(resources)}), so it may keep "
                "launching nodes that are too small for their pods."
            )
        else:
            yield f"Real {names} nodes are smaller than skuref predicts ({some(resources)})."
