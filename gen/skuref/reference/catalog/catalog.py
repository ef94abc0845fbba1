"""The catalog: each type's facts, and the types computed from them on demand."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.breakdown import Computation
from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.instance_type import InstanceType, Measurement, Workaround
from skuref.base.core.type_price import PriceSource, TypePrice
from skuref.base.core.wording import near
from skuref.base.documents import Field
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.nodes import Node, Observations
from skuref.reference.catalog.hardware import hardware_of
from skuref.reference.catalog.measured import is_plausible, least_allocatable, real_memory_of
from skuref.reference.catalog.model_choice import ModelChoice
from skuref.reference.catalog.release_tables import ReleaseTables
from skuref.reference.catalog.reported import ReportedTypes
from skuref.reference.catalog.rule_reports import RuleReport, TypeFacts, rule_reports
from skuref.reference.clouds.cloud import Cloud, Facts
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.corrections import engine, observed
from skuref.reference.corrections.rules import Level, Rule
from skuref.reference.corrections.workarounds import Maker, workaround_for
from skuref.reference.node_models.node_model import AnyModel, Configuration, Launchability
from skuref.reference.node_models.registry import model_named, provisioner_of
from skuref.reference.node_models.settings import Settings
from skuref.reference.prices.attached import price_of_machine
from skuref.reference.prices.price_book import PriceBook
from skuref.reference.prices.region_prices import RegionPrices, UsedPrices
from skuref.reference.sources.reading import is_built_in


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
        model_choice: ModelChoice,
        node_classes: Sequence[Manifest],
        observations: Observations,
        prices: PriceBook,
        regions: Mapping[str, str],
        tables: ReleaseTables | None = None,
    ) -> None:
        self.sources = tuple(reported.sources)
        self.warnings = list(reported.warnings)
        self.observations = observations
        self.prices = prices
        self.regions = self._usual_regions = regions
        """Each cloud's one region: that of its prices, and of the nodes of a plan."""
        self.rules_in_force = rules
        self.model_choice = model_choice
        self.given_settings = settings
        self._node_classes = node_classes
        self._tables = tables or ReleaseTables()
        self._owners, self._owner = reported.owners, reported.owner
        present = {owner.cloud.id for owner in self._owners.values()}
        self.clouds = {name: cloud for name, cloud in CLOUDS.items() if name in present}
        self.all_configurations = {
            name: list(map(self.configure, model_choice.listed(name))) for name in self.clouds
        }
        self.configurations = {name: every[0] for name, every in self.all_configurations.items()}
        self.models = {name: config.model for name, config in self.configurations.items()}
        defaults = (
            pair for model in self.models.values() for pair in model.settings.defaults.items()
        )
        self.settings = settings.with_defaults(dict(defaults))
        self._facts: dict[str, TypeFacts] = {}
        self._computed: dict[Configuration, dict[str, ComputedType]] = defaultdict(dict)
        self._workarounds: dict[tuple[str, Configuration], Workaround] = {}
        self._measurements: dict[str, list[Measurement]] = defaultdict(list)
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        for measurement in observations.measurements():
            self._measurements[measurement.type.lower()].append(measurement)
        for node in observations.nodes:
            self._nodes[node.type.lower()].append(node)
        # Users' rules and nodes can be at fault, which must show now and not on first use.
        has_own_rules = any(rule.level is Level.USER for rule in rules)
        for key in self._owners:
            if has_own_rules or key in self._measurements:
                self.facts(key)

    def node_class(self, model: AnyModel) -> Field | None:
        """The NodeClass that was given to compute with, if the model takes its kind."""
        for given in self._node_classes:
            if model.node_classes and model.node_classes.has_kind(given.kind):
                return given.root
        return None

    def configure(self, model: AnyModel) -> Configuration:
        """A model with the catalog's settings and NodeClass."""
        config: Configuration = model.configure(self.given_settings)
        if model.node_classes:
            config = model.node_classes.configure(config, self.node_class(model), None)
        return config

    @cached_property
    def offered_configurations(self) -> dict[str, list[Configuration]]:
        """For each cloud, what a site's reader can switch among. The first is the usual one."""
        return {
            cloud: [*listed, *map(self.configure, self.model_choice.further_makers(cloud))]
            for cloud, listed in self.all_configurations.items()
        }

    def under(self, config: Configuration) -> "Catalog":
        """The same catalog, with one cloud's types computed for another configuration."""
        other, cloud = self._copy(), config.model.cloud.id
        other.configurations = self.configurations | {cloud: config}
        other.models = self.models | {cloud: config.model}
        return other

    def in_regions(self, regions: Mapping[str, str]) -> "Catalog":
        """The same catalog, with other regions for some clouds."""
        other = self._copy()
        other.regions = {**self.regions, **regions}
        return other

    def _copy(self) -> "Catalog":
        """The copy shares each computed type, and none of the lists of them."""
        other = copy.copy(self)
        for cached in ("types", "rules"):
            vars(other).pop(cached, None)
        return other

    def prices_of(self, cloud: str) -> RegionPrices:
        """A cloud's prices in its region or, if there are none there, in the usual one."""
        prices = self.prices.in_region(cloud, self.regions[cloud])
        if prices.source and len(self._currencies | prices.currencies.keys()) == 1:
            return prices
        return self.prices.in_region(cloud, self._usual_regions[cloud])

    def price(self, name: str) -> TypePrice | None:
        """A type's prices in its cloud's region."""
        return self.prices_of(self.facts(name).cloud.id).price(name)

    def priced(self, instance_type: InstanceType) -> InstanceType:
        """The type as it is exported, with its price."""
        price = self.price(instance_type.name)
        if (
            price
            and price.fee
            and not model_named(instance_type.model, instance_type.cloud).has_fee
        ):
            price = price.without_fee()
        if price:
            facts = self.facts(instance_type.name).outcome.corrected
            price = price_of_machine(price, facts, instance_type.hardware)
        return replace(instance_type, price=price)

    def price_citation(self, types: Iterable[InstanceType], fields: Iterable[str]) -> str:
        """One line on some fields of the types' prices: their origin, and what they leave out."""
        types, fields = list(types), tuple(fields)
        prices = {cloud: self.prices_of(cloud) for cloud in dict.fromkeys(t.cloud for t in types)}
        used = []
        for member in types:
            known = member.price.basis if member.price else {}
            shown = tuple(field for field in fields if field in known)
            used.append(UsedPrices(prices[member.cloud], member.name, shown))
        configs = (self.configurations[cloud] for cloud in prices)
        caveats = (config.model.price_caveat(config) for config in configs)
        return " ".join(filter(None, (self.prices.citation(used), *caveats)))

    def stale_prices(self, today: date) -> list[str]:
        """A sentence for each cloud whose prices were last updated long ago."""
        regions = ((cloud, self.prices_of(cloud).region) for cloud in self.regions)
        return list(filter(None, (self.prices.staleness(*place, today) for place in regions)))

    @property
    def price_sources(self) -> tuple[PriceSource, ...]:
        """What each cloud's prices rest on. A cloud with none is left out."""
        return tuple(filter(None, (self.prices_of(cloud).source for cloud in self.regions)))

    @cached_property
    def _currencies(self) -> set[str]:
        usual = (self.prices.in_region(*place) for place in self._usual_regions.items())
        return {currency for prices in usual for currency in prices.currencies}

    @cached_property
    def types(self) -> tuple[InstanceType, ...]:
        """All types, by cloud, family and size."""
        every = (self.priced(self.computed(name).type) for name in self._owners)
        return tuple(sorted(every, key=attrgetter("cloud", "family", "size")))

    def __contains__(self, name: str) -> bool:
        return self._owner(name.lower()) is not None

    def find(self, name: str) -> InstanceType:
        """One type, in any letter case and with or without its cloud's usual prefix."""
        name = name.strip()
        for prefix in ("", *(cloud.name_prefix for cloud in self.clouds.values())):
            if prefix + name in self:
                return self.priced(self.computed(prefix + name).type)
        typed = name.lower()
        by_short_name: dict[str, str] = {}
        for cloud in self.clouds.values():
            typed = typed.removeprefix(cloud.name_prefix.lower())
            by_short_name |= {n.removeprefix(cloud.name_prefix): n for n in self.names(cloud.id)}
        guess = " or ".join(by_short_name[close] for close in near(typed[:80], by_short_name))
        sentences = [f"No type is named {name!r}.", f"Did you mean {guess}?" if guess else ""]
        if self._cloud_that_may_have(name):
            sentences.append("If it is new, run `skuref update`.")
        raise InputError(" ".join(filter(None, sentences)))

    def _cloud_that_may_have(self, name: str) -> Cloud[Any] | None:
        """A cloud on which the name is well formed, and whose built-in data may be too old."""
        for source in self.sources:
            cloud = CLOUDS[source.cloud]
            families = {self.facts(n).outcome.reported.family for n in self.names(cloud.id)}
            if is_built_in(source.name) and cloud.may_exist(name, families):
                return cloud
        return None

    def names(self, cloud: str) -> list[str]:
        """The names of one cloud's types."""
        return [o.entries[key].name for key, o in self._owners.items() if o.cloud.id == cloud]

    def names_among(self, names: Sequence[str], cloud: str) -> list[str]:
        """The names that are types of the cloud in this very spelling, custom ones too."""
        known = (self.facts(name) for name in dict.fromkeys(names) if name in self)
        return [facts.name for facts in known if facts.cloud.id == cloud and facts.name in names]

    def facts(self, name: str) -> TypeFacts:
        """One type's facts, as reported and after the rules."""
        if (key := name.lower()) not in self._facts:
            self._facts[key] = self._apply_rules(key)
        return self._facts[key]

    def computed(self, name: str, config: Configuration | None = None) -> ComputedType:
        """One type under a configuration, which by default is the first of its cloud."""
        key = name.lower()
        config = config or self.configurations[self.facts(key).cloud.id]
        known = self._computed[config]
        if key not in known:
            known[key] = self._compute(self.facts(key), config)
        return known[key]

    def launchability(self, facts: Facts, config: Configuration) -> Launchability:
        """Whether a node can be made of a type. No model can make one of a retired type."""
        cloud = config.model.cloud
        launch: Launchability = config.model.launchability(facts, config)
        retires = cloud.retires(facts.name)
        if retires is None or retires.isoformat() > self._latest_date(cloud):
            return launch
        other_reasons = launch.reasons if launch.possible is False else ()
        return Launchability(False, (*other_reasons, f"{cloud.title} retired it on {retires}."))

    def _latest_date(self, cloud: Cloud[Any]) -> str:
        """The latest day that a cloud's data shows to have come. The clock is never asked."""
        dates = [source.date for source in self.sources if source.cloud == cloud.id and source.date]
        return max([cloud.retirements_as_of.isoformat(), *dates])

    def keys_changed_by(self, rule_id: str, name: str, config: Configuration) -> set[str]:
        """The labels and resources of a type that one of its rules changes on its own."""
        type_facts = self.facts(name)
        rules = (rule for rule in type_facts.outcome.fired if rule.id == rule_id)
        alone = engine.apply_rules(type_facts.outcome.reported, name, rules)
        member = self._compute(type_facts._replace(outcome=alone), config).type
        was, now = ({**v.labels, **v.capacity} for v in (member.karpenter, member.corrected))
        return {key for key in was.keys() | now.keys() if was.get(key) != now.get(key)}

    @cached_property
    def rules(self) -> Mapping[str, RuleReport]:
        """Each rule in force, with what it matched."""

        def workaround(rule: Rule, names: Sequence[str]) -> Workaround:
            if not names:
                return Workaround(rule.advice)
            config = self.configurations[rule.cloud]
            if not rule.holds_for(config.model.maker):
                config = self.configure(provisioner_of(rule.cloud))
            return self._workaround_for(rule, names, config)

        types = list(map(self.facts, self._owners))
        return FrozenDict(rule_reports(self.rules_in_force, types, workaround))

    def _apply_rules(self, key: str) -> TypeFacts:
        owner, measurements = self._owner(key), self._measurements.get(key)
        if owner is None:
            raise KeyError(key)
        cloud, facts = owner.cloud, owner.facts_of(key)
        rules = [rule for rule in self.rules_in_force if rule.cloud == cloud.id]
        if not measurements:
            return TypeFacts(cloud, owner.source, engine.apply_rules(facts, facts.name, rules))
        if seen := observed.rule_from(measurements, cloud, facts):
            rules.append(seen)
        outcome = engine.apply_rules(facts, facts.name, rules)
        computation = self.models[cloud.id].compute(
            outcome.corrected, self.configurations[cloud.id]
        )
        nominal = computation.breakdowns[keys.MEMORY].nominal
        measured = [measurement.memory for measurement in measurements if measurement.memory]
        plausible = [amount for amount in measured if is_plausible(amount, nominal)]
        if odd := set(measured) - set(plausible):
            self.warnings.append(
                f"{facts.name} has {nominal} of memory, so a measurement of {min(odd)} is left "
                "out. Is it in the right unit?"
            )
        allocatable = least_allocatable(cloud.id, self._nodes[key], nominal)
        return TypeFacts(cloud, owner.source, outcome, min(plausible, default=None), allocatable)

    def _compute(self, type_facts: TypeFacts, config: Configuration) -> ComputedType:
        model = config.model
        outcome = engine.for_maker(self._tables.applied(type_facts.outcome, model), model.maker)
        facts = outcome.reported
        uncorrected = recomputed = model.compute(facts, config)
        if outcome.corrected is not facts:
            recomputed = model.compute(outcome.corrected, config)
        corrected = recomputed
        if outcome.labels:
            outcome = engine.with_keys(outcome, model.label_rules.rule_key)
            labels = engine.relabel(recomputed.labels, outcome)
            corrected = replace(recomputed, labels=labels)
        view = uncorrected.view()
        launch = self.launchability(facts, config)
        assumed = {
            key for fact in facts.assumed for key in model.label_rules.keys_by_fact.get(fact, ())
        }
        assumed.update(uncorrected.assumed)
        machine = model.with_attached(outcome.corrected, config)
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
                outcome, recomputed.labels, lambda rule: self._workaround(rule, facts, config)
            ),
            real_memory=real_memory_of(type_facts, config, corrected),
            offerings=facts.offerings,
            current_generation=facts.current_generation,
            retires=type_facts.cloud.retires(facts.name),
            model=model.name,
            hardware=hardware_of(type_facts.cloud, machine),
        )
        return ComputedType(instance_type, uncorrected, corrected)

    def _workaround(self, rule: Rule, facts: Facts, config: Configuration) -> Workaround:
        if not rule.overlay and not rule.select:
            return Workaround(rule.advice)
        if not rule.overlay and rule.select == "names":
            return self._workaround_for(rule, [facts.name], config)
        if (rule.id, config) not in self._workarounds:  # The YAML names all that the rule matches.
            fired = [
                name
                for name in self.names(rule.cloud)
                if any(fired.id == rule.id for fired in self.facts(name).outcome.fired)
            ]
            self._workarounds[rule.id, config] = self._workaround_for(rule, fired, config)
        return self._workarounds[rule.id, config]

    def _workaround_for(
        self, rule: Rule, names: Sequence[str], config: Configuration
    ) -> Workaround:
        model = config.model
        launches = (self.launchability(self.facts(n).outcome.reported, config) for n in names)
        in_pools = model.node_classes is not None and any(
            launch.possible is not False for launch in launches
        )
        maker = Maker(model.label_rules.grouping[-1], in_pools, model.scheduler.overlays)
        listed = names if rule.select == "names" else self.names(rule.cloud)
        families = {name: self.facts(name).outcome.reported.family for name in listed}
        return workaround_for(rule, names, families, maker)
