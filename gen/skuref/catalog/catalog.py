"""The catalog: each type's facts, and the types computed from them on demand."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from skuref.catalog.reported import ReportedTypes
from skuref.catalog.rule_reports import RuleReport, TypeFacts, rule_reports
from skuref.clouds import real_memory
from skuref.clouds.cloud import Facts
from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.core.breakdown import Computation
from skuref.core.errors import InputError
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import InstanceType, Measurement, RealMemory, Workaround
from skuref.core.quantity import ZERO
from skuref.core.wording import near
from skuref.corrections import engine, observed
from skuref.corrections.rules import Level, Rule
from skuref.corrections.workarounds import workaround_for
from skuref.documents import Field
from skuref.kubernetes.nodes import Observations
from skuref.node_models.node_model import Configuration
from skuref.node_models.registry import default_model
from skuref.node_models.settings import Settings

# A measurement this far from nominal is in the wrong unit or of another machine.
_PLAUSIBLE_MEMORY = (0.25, 4.0)


class ComputedType(NamedTuple):
    """A type together with the computation of each view."""

    type: InstanceType
    karpenter: Computation
    corrected: Computation


class Catalog:
    """Every instance type in the sources, in both views. Made by `load_catalog`."""

    def __init__(
        self,
        reported: ReportedTypes,
        rules: Sequence[Rule],
        settings: Settings,
        node_classes: Mapping[str, Field],
        observations: Observations,
    ) -> None:
        self.sources = tuple(reported.sources)
        self.warnings = list(reported.warnings)
        self.settings = settings
        self.observations = observations
        self.node_classes = node_classes
        self.rules_in_force = rules
        self._owners = reported.owners
        present = {owner.cloud.id for owner in self._owners.values()}
        self.clouds = {name: cloud for name, cloud in CLOUDS.items() if name in present}
        self.models = {name: default_model(name) for name in self.clouds}
        self.configurations: dict[str, Configuration] = {
            name: model.configure(settings, node_classes.get(name), None)
            for name, model in self.models.items()
        }
        self._facts: dict[str, TypeFacts] = {}
        self._computed: dict[str, ComputedType] = {}
        self._reports: dict[str, dict[str, RuleReport]] = {}
        self._measurements: dict[str, list[Measurement]] = {}
        for measurement in observations.measurements():
            self._measurements.setdefault(measurement.type.lower(), []).append(measurement)
        # Users' rules and nodes can be at fault, which must show now and not on first use.
        has_own_rules = any(rule.level is Level.USER for rule in rules)
        for key in self._owners:
            if has_own_rules or key in self._measurements:
                self.facts(key)

    @cached_property
    def types(self) -> tuple[InstanceType, ...]:
        """All types, by cloud, family and size."""
        every = (self.computed(name).type for name in self._owners)
        return tuple(sorted(every, key=attrgetter("cloud", "family", "size")))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._owners

    def find(self, name: str) -> InstanceType:
        """One type, in any letter case and with or without its cloud's usual prefix."""
        name = name.strip()
        for prefix in ("", *(cloud.name_prefix for cloud in self.clouds.values())):
            if prefix + name in self:
                return self.computed(prefix + name).type
        typed = name.lower()
        by_short_name: dict[str, str] = {}
        for cloud in self.clouds.values():
            typed = typed.removeprefix(cloud.name_prefix.lower())
            by_short_name |= {n.removeprefix(cloud.name_prefix): n for n in self.names(cloud.id)}
        guess = " or ".join(by_short_name[close] for close in near(typed[:80], by_short_name))
        raise InputError(
            f"No type is named {name!r}." + (f" Did you mean {guess}?" if guess else "")
        )

    def names(self, cloud: str) -> list[str]:
        """The names of one cloud's types."""
        return [o.entries[key].name for key, o in self._owners.items() if o.cloud.id == cloud]

    def facts(self, name: str) -> TypeFacts:
        """One type's facts, as reported and after the rules."""
        if (key := name.lower()) not in self._facts:
            self._facts[key] = self._apply_rules(key)
        return self._facts[key]

    def computed(self, name: str, config: Configuration | None = None) -> ComputedType:
        """One type under the catalog's own configuration, or computed afresh under another."""
        key = name.lower()
        own = self.configurations[self._owners[key].cloud.id]
        if config is not None and config is not own:
            return self._compute(self.facts(key), config)
        if key not in self._computed:
            self._computed[key] = self._compute(self.facts(key), own)
        return self._computed[key]

    @cached_property
    def rules(self) -> Mapping[str, RuleReport]:
        """Each rule in force, with what it matched."""
        return FrozenDict(rule_reports(self.rules_in_force, list(map(self.facts, self._owners))))

    def _apply_rules(self, key: str) -> TypeFacts:
        owner, measurements = self._owners[key], self._measurements.get(key)
        cloud, facts = owner.cloud, owner.facts_of(key)
        rules = [rule for rule in self.rules_in_force if rule.cloud == cloud.id]
        if not measurements:
            return TypeFacts(
                cloud, owner.source, engine.apply_rules(facts, facts.name, rules), None
            )
        if seen := observed.rule_from(measurements, cloud.id, facts):
            rules.append(seen)
        outcome = engine.apply_rules(facts, facts.name, rules)
        computation = self.models[cloud.id].compute(
            outcome.corrected, self.configurations[cloud.id]
        )
        nominal = computation.breakdowns[keys.MEMORY].nominal
        low, high = (share * (nominal or ZERO).milli for share in _PLAUSIBLE_MEMORY)
        measured = [measurement.memory for measurement in measurements if measurement.memory]
        plausible = [amount for amount in measured if low <= amount.milli <= high]
        if odd := set(measured) - set(plausible):
            self.warnings.append(
                f"{facts.name} has {nominal} of memory, so a measurement of {min(odd)} is left "
                "out. Is it in the right unit?"
            )
        return TypeFacts(cloud, owner.source, outcome, min(plausible, default=None))

    def _compute(self, type_facts: TypeFacts, config: Configuration) -> ComputedType:
        model, outcome = config.model, type_facts.outcome
        facts = outcome.reported
        uncorrected = recomputed = model.compute(facts, config)
        if outcome.corrected is not facts:
            recomputed = model.compute(outcome.corrected, config)
        corrected = recomputed
        if outcome.labels:
            labels = engine.relabel(recomputed.labels, outcome)
            corrected = Computation(labels, recomputed.breakdowns)
        view = uncorrected.view()
        launch = model.launchability(facts, config)
        assumed = {key for fact in facts.assumed for key in model.keys_by_fact.get(fact, ())}
        instance_type = InstanceType(
            cloud=model.cloud.id,
            name=facts.name,
            family=facts.family,
            launchable=launch.possible,
            not_launchable_because=launch.reasons,
            unknown=tuple(sorted(uncorrected.unknown())),
            assumed=tuple(sorted(k for k in assumed if k in view.labels or k in view.capacity)),
            karpenter=view,
            corrected=view if corrected is uncorrected else corrected.view(),
            corrections=engine.corrections(
                outcome, recomputed.labels, lambda rule: self._workaround(rule, facts)
            ),
            real_memory=_real_memory(type_facts, corrected),
            offerings=facts.offerings,
        )
        return ComputedType(instance_type, uncorrected, corrected)

    def _workaround(self, rule: Rule, facts: Facts) -> Workaround:
        if not rule.overlay and rule.select != "exclude":
            return workaround_for(
                rule, [facts.name], {facts.name: facts.family}, keys.INSTANCE_TYPE
            )
        if rule.cloud not in self._reports:  # The YAML names the other types that the rule matches.
            own = [other for other in self.rules_in_force if other.cloud == rule.cloud]
            types = list(map(self.facts, self.names(rule.cloud)))
            self._reports[rule.cloud] = rule_reports(own, types)
        return self._reports[rule.cloud][rule.id].stock


def _real_memory(type_facts: TypeFacts, computation: Computation) -> RealMemory | None:
    memory, cloud = computation.breakdowns[keys.MEMORY], type_facts.cloud
    if memory.nominal is None or memory.capacity is None or memory.allocatable is None:
        return None
    capacity = measured = type_facts.measured_memory
    if capacity is None and cloud.memory_class:
        machine = cloud.memory_class(type_facts.outcome.corrected)
        capacity = real_memory.estimate(cloud.folder / "memory.json", machine, memory.nominal)
    if capacity is None:
        return None
    allocatable = capacity - (memory.capacity - memory.allocatable)
    return RealMemory(capacity, allocatable, "measured" if measured else "estimated")
