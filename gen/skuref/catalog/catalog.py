"""The catalog: each type's facts and ruling, and the types computed from them on demand."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from skuref import keys, memory
from skuref.catalog.inventory import Inventory
from skuref.catalog.members import Member, RuleReport, rule_reports
from skuref.cloud import Cloud, Facts, Profile
from skuref.clouds import CLOUDS
from skuref.corrections import engine, observed
from skuref.corrections.rules import OBSERVED, Rule
from skuref.corrections.stock import stock_for
from skuref.documents import Field
from skuref.errors import InputError
from skuref.kubernetes.nodes import Fleet
from skuref.ledger import Worksheet
from skuref.model import InstanceType, Reading, RealMemory, Source, Stock
from skuref.quantity import ZERO
from skuref.settings import Settings
from skuref.wording import near

# A measurement this far from nominal is in the wrong unit or of another machine.
_PLAUSIBLE_MEMORY = (0.25, 4.0)


class Working(NamedTuple):
    """A type together with the computation of each view."""

    type: InstanceType
    karpenter: Worksheet
    corrected: Worksheet


class Catalog:
    """Every instance type in the sources, in both views. Made by `load_catalog`."""

    def __init__(
        self,
        inventory: Inventory,
        rules: Sequence[Rule],
        settings: Settings,
        node_classes: Mapping[str, Field],
        fleet: Fleet,
    ) -> None:
        self.sources = tuple(inventory.sources)
        self.warnings = list(inventory.warnings)
        self.settings = settings
        self.fleet = fleet
        self.node_classes = node_classes
        present = {reported.cloud.id for reported in inventory.types.values()}
        self.clouds = {name: cloud for name, cloud in CLOUDS.items() if name in present}
        self.profiles = {name: self.profile(name, node_classes.get(name)) for name in self.clouds}
        self._rules = rules
        self._workings: dict[str, Working] = {}

        readings: dict[str, list[Reading]] = {}
        for reading in fleet.readings():
            readings.setdefault(reading.type.lower(), []).append(reading)
        self._members = {
            key: self._admit(*reported, readings.get(key, ()))
            for key, reported in inventory.types.items()
        }

    @cached_property
    def types(self) -> tuple[InstanceType, ...]:
        """All types, by cloud, family and size."""
        every = (self.working(name).type for name in self._members)
        return tuple(sorted(every, key=lambda each: (each.cloud, each.family, each.size)))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def find(self, name: str) -> InstanceType:
        """One type, in any letter case and with or without `Standard_`."""
        name = name.strip()
        for spelling in spellings(name):
            if spelling in self:
                return self.working(spelling).type
        names = [member.name for member in self._members.values()]
        by_short_name = {each.removeprefix("Standard_"): each for each in names}
        close = near(name.lower().removeprefix("standard_")[:80], by_short_name)
        guess = " or ".join(by_short_name[each] for each in close)
        raise InputError(
            f"No type is named {name!r}." + (f" Did you mean {guess}?" if guess else "")
        )

    def member(self, name: str) -> Member:
        return self._members[name.lower()]

    def profile(self, cloud: str, node_class: Field | None, kubelet: Field | None = None) -> Any:
        overhead = self.settings.common.vm_memory_overhead_percent
        return CLOUDS[cloud].profile(overhead, self.settings.clouds[cloud], node_class, kubelet)

    def working(self, name: str, profile: Profile | None = None) -> Working:
        """One type under the catalog's own profile, or computed afresh under another."""
        key = name.lower()
        member = self._members[key]
        own = self.profiles[member.cloud.id]
        if profile is not None and profile is not own:
            return self._compute(member, profile)
        if key not in self._workings:
            self._workings[key] = self._compute(member, own)
        return self._workings[key]

    def names(self, cloud: str) -> list[str]:
        return [m.name for m in self._members.values() if m.cloud.id == cloud]

    @cached_property
    def rules(self) -> dict[str, RuleReport]:
        """Each rule in force, with what it matched."""
        return rule_reports(self._rules, list(self._members.values()))

    def _admit(
        self, cloud: Cloud[Any, Any], facts: Facts, source: Source, readings: Sequence[Reading]
    ) -> Member:
        rules = [rule for rule in self._rules if rule.cloud == cloud.id]
        if not readings:
            return Member(cloud, source, engine.judge(facts, facts.name, rules), None)
        if seen := observed.rule_from(readings, cloud.id, facts):
            rules.append(seen)
        ruling = engine.judge(facts, facts.name, rules)
        nominal = (
            cloud.compute(ruling.corrected, self.profiles[cloud.id]).ledgers[keys.MEMORY].nominal
        )
        low, high = (share * (nominal or ZERO).milli for share in _PLAUSIBLE_MEMORY)
        measured = [each.memory for each in readings if each.memory]
        plausible = [amount for amount in measured if low <= amount.milli <= high]
        if odd := set(measured) - set(plausible):
            self.warnings.append(
                f"{facts.name} has {nominal} of memory, so a measurement of {min(odd)} is left "
                "out. Is it in the right unit?"
            )
        return Member(cloud, source, ruling, min(plausible, default=None))

    def _compute(self, member: Member, profile: Profile) -> Working:
        cloud, ruling = member.cloud, member.ruling
        facts = ruling.reported
        stock = cloud.compute(facts, profile)
        refigured = stock if ruling.corrected is facts else cloud.compute(ruling.corrected, profile)
        corrected = refigured
        if ruling.labels:
            corrected = Worksheet(engine.relabel(refigured.labels, ruling), refigured.ledgers)
        view = stock.view()
        launch = cloud.launch(facts, profile)
        assumed = {key for fact in facts.assumed for key in cloud.feeds.get(fact, ())}
        instance_type = InstanceType(
            cloud=cloud.id,
            name=facts.name,
            family=facts.family,
            launchable=launch.possible,
            not_launchable_because=launch.reasons,
            unknown=tuple(sorted(stock.unknown())),
            assumed=tuple(sorted(k for k in assumed if k in view.labels or k in view.capacity)),
            karpenter=view,
            corrected=view if corrected is stock else corrected.view(),
            corrections=engine.corrections(
                ruling, refigured.labels, lambda rule: self._stock(rule, facts)
            ),
            real_memory=_real_memory(member, corrected),
            offerings=facts.offerings,
        )
        return Working(instance_type, stock, corrected)

    def _stock(self, rule: Rule, facts: Facts) -> Stock:
        if rule.id == OBSERVED or (rule.select == "names" and not rule.overlay):
            return stock_for(rule, [facts.name], {facts.name: facts.family}, keys.INSTANCE_TYPE)
        return self.rules[rule.id].stock


def spellings(name: str) -> tuple[str, ...]:
    """What a typed name may stand for, in lower case."""
    typed = name.strip().lower()
    return typed, f"standard_{typed}"


def _real_memory(member: Member, sheet: Worksheet) -> RealMemory | None:
    ledger = sheet.ledgers[keys.MEMORY]
    if ledger.nominal is None or ledger.capacity is None or ledger.allocatable is None:
        return None
    cloud = member.cloud
    capacity = member.measured_memory or memory.estimate(
        cloud.folder / "memory.json", cloud.memory_class(member.ruling.corrected), ledger.nominal
    )
    allocatable = capacity - (ledger.capacity - ledger.allocatable)
    return RealMemory(capacity, allocatable, "measured" if member.measured_memory else "estimated")
