"""Each type's facts after the rules, and each rule with the types that it matched."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.base.core.frozen import FrozenDict
from skuref.base.core.instance_type import Evidence, Workaround
from skuref.base.core.origin import Source
from skuref.base.core.quantity import Quantity
from skuref.base.core.wording import count
from skuref.reference.clouds.cloud import Cloud, Facts
from skuref.reference.corrections.engine import RuleOutcome
from skuref.reference.corrections.rules import OBSERVED, Rule


class TypeFacts(NamedTuple):
    """One type, before a node model is chosen."""

    cloud: Cloud[Any]
    source: Source
    outcome: RuleOutcome[Facts]
    measured_memory: Quantity | None = None
    measured_allocatable: Mapping[tuple[str | None, int], Quantity] = FrozenDict()
    """The least allocatable memory of real nodes, by their maker and their pod limit."""

    @property
    def name(self) -> str:
        """The type's name."""
        return self.outcome.reported.name


class RuleReport(NamedTuple):
    """A rule with the types on which it fired."""

    rule: Rule
    fired: tuple[str, ...]
    stock: Workaround
    idle: int = 0
    """How many types it matches without finding the wrong value."""
    mended: bool = False
    """The cloud's own API no longer has the fault anywhere that the rule looks."""

    @property
    def status(self) -> str:
        """A sentence on what the rule matched."""
        if self.fired:
            return f"Matches {count(len(self.fired), 'type')}."
        if self.mended:
            return "Fixed upstream: the cloud's API no longer gives the wrong value."
        if self.idle:
            return (
                "Matches nothing in this data, but the cloud's API may still give the wrong value."
            )
        return "Matches no type in these sources."


def rule_reports(
    rules: Sequence[Rule],
    types: Sequence[TypeFacts],
    workaround: Callable[[Rule, Sequence[str]], Workaround],
) -> dict[str, RuleReport]:
    """A report for each rule, by id. `workaround` is given a rule and the types that it is for."""
    fired: dict[str, list[str]] = defaultdict(list)
    idle: dict[str, list[TypeFacts]] = defaultdict(list)
    observed: dict[str, Rule] = {}
    for type_facts in types:
        outcome = type_facts.outcome
        for rule in outcome.fired:
            fired[rule.id].append(type_facts.name)
            if rule.id == OBSERVED and any(
                getattr(outcome.reported, fact) != value.literal
                for fact, value in rule.sets.items()
            ):
                observed[type_facts.name] = rule
        for rule in outcome.idle:
            idle[rule.id].append(type_facts)

    reports = {}
    for rule in rules:
        names, unaffected = sorted(fired[rule.id]), idle[rule.id]
        from_api = any(type_facts.source.origin.kind == "api" for type_facts in unaffected)
        # Karpenter reads the API, so an overlay helps although second-hand data lacks the fault.
        suspected = [] if from_api or not rule.overlay else [facts.name for facts in unaffected]
        reports[rule.id] = RuleReport(
            rule=rule,
            fired=tuple(names),
            stock=workaround(rule, names or suspected),
            idle=len(unaffected) if rule.kind == "fix" else 0,
            mended=rule.kind == "fix" and from_api and not names,
        )
    if observed:
        reports[OBSERVED] = _observed(observed)
    return reports


def _observed(by_type: dict[str, Rule]) -> RuleReport:
    """One report for the rules that real nodes gave, of which each type has its own."""
    names = sorted(by_type)
    rule = replace(
        by_type[names[0]],
        reason="Your nodes have a different number of CPUs or GPUs than the cloud reports.",
        evidence=tuple(Evidence(f"{name}: {by_type[name].reason}") for name in names),
    )
    return RuleReport(rule, tuple(names), Workaround(rule.advice))
