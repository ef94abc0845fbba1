"""Types after the rules have spoken, and the same seen from each rule's side."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.cloud import Cloud, Facts
from skuref.clouds import CLOUDS
from skuref.corrections.engine import Ruling
from skuref.corrections.rules import OBSERVED, Rule
from skuref.corrections.stock import stock_for
from skuref.model import Evidence, Source, Stock
from skuref.quantity import Quantity
from skuref.wording import count


class Member(NamedTuple):
    """One type, before a profile is chosen."""

    cloud: Cloud[Any, Any]
    source: Source
    ruling: Ruling[Facts]
    measured_memory: Quantity | None

    @property
    def name(self) -> str:
        return self.ruling.reported.name


class RuleReport(NamedTuple):
    rule: Rule
    fired: tuple[str, ...]
    stock: Stock
    idle: int = 0
    """How many types it matches without finding the wrong value."""
    mended: bool = False
    """The cloud's own API no longer has the fault anywhere that the rule looks."""

    @property
    def status(self) -> str:
        if self.fired:
            return f"Matches {count(len(self.fired), 'type')}."
        if self.mended:
            return "Mended: the cloud's API no longer gives the wrong value."
        if self.idle:
            return (
                "Does not fire: this data lacks the wrong value, but is not the cloud's own answer."
            )
        return "Matches no type in these sources."


def rule_reports(rules: Sequence[Rule], members: Sequence[Member]) -> dict[str, RuleReport]:
    fired: dict[str, list[str]] = defaultdict(list)
    idle: dict[str, list[Member]] = defaultdict(list)
    families: dict[str, dict[str, str]] = defaultdict(dict)
    observed: dict[str, Rule] = {}
    for member in members:
        ruling = member.ruling
        families[member.cloud.id][member.name] = ruling.reported.family
        for rule in ruling.fired:
            fired[rule.id].append(member.name)
            if rule.id == OBSERVED and any(
                getattr(ruling.reported, f) != v.literal for f, v in rule.sets.items()
            ):
                observed[member.name] = rule
        for rule in ruling.idle:
            idle[rule.id].append(member)

    reports = {}
    for rule in rules:
        names, family_key = sorted(fired[rule.id]), CLOUDS[rule.cloud].vocabulary.grouping[-1]
        from_api = any(member.source.origin.kind == "api" for member in idle[rule.id])
        reports[rule.id] = RuleReport(
            rule=rule,
            fired=tuple(names),
            stock=stock_for(rule, names, families[rule.cloud], family_key),
            idle=len(idle[rule.id]) if rule.kind == "fix" else 0,
            mended=rule.kind == "fix" and from_api and not names,
        )
    return reports | ({OBSERVED: _observed(observed)} if observed else {})


def _observed(by_type: dict[str, Rule]) -> RuleReport:
    """Each type has a rule of its own, which are told as one."""
    names = sorted(by_type)
    rule = replace(
        by_type[names[0]],
        reason="The supplied nodes show another CPU or GPU count than the cloud reports.",
        evidence=tuple(Evidence(f"{name}: {by_type[name].reason}") for name in names),
    )
    return RuleReport(rule, tuple(names), Stock(rule.advice))
