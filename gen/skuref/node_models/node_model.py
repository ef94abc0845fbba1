"""What a node model provides: one pure function from facts and a configuration to a node."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from skuref.clouds.cloud import Cloud, Facts
from skuref.core.breakdown import Computation, DeclaredLabels
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import Labels, Resources, View
from skuref.documents import Field
from skuref.node_models.glossary import SHARED_TERMS, Term
from skuref.node_models.settings import Settings
from skuref.node_models.shared.values import Unevaluated


class Launchability(NamedTuple):
    """Whether a node can be made of a type, or None if that is unknown, and why not."""

    possible: bool | None
    reasons: tuple[str, ...] = ()


class LabelRules(Struct, frozen=True, kw_only=True):
    """How a node model treats label keys."""

    grouping: tuple[str, ...]
    """Keys that sort types into groups, the widest groups first."""
    name_start: str = ""
    """What its hardware keys start with after the domain, which users may leave out."""
    type_name_keys: tuple[str, ...] = ()
    """Its own keys that repeat the instance type."""
    domains: tuple[str, ...] = ()
    """The CRD rejects keys under these, other than the well-known ones."""
    also_allowed: frozenset[str] = frozenset()
    """Keys that the CRD accepts although no type declares them."""
    removed: Mapping[str, str] = FrozenDict()
    """Keys that the provider has dropped, each with what to do about it."""
    internal: frozenset[str] = frozenset()
    """Keys that types have but a NodePool may not use."""
    aliases: Mapping[str, str] = FrozenDict()
    placement: frozenset[str] = frozenset()
    """Keys that one offering must satisfy together."""
    from_node_class: frozenset[str] = frozenset()
    """Keys whose value follows from the NodeClass, not from the type."""
    zone_id: str | None = None
    always: Labels = FrozenDict()
    """Values that every type has, even where the whole label is unknown."""
    provisioner_defaults: Labels = FrozenDict()
    """What a v1alpha5 Provisioner gets where it is silent."""
    live: Labels = FrozenDict()
    """Values that only a live account can confirm. No values means all of the key's."""


class Configuration(Struct, frozen=True, kw_only=True, cache_hash=True):
    """A node model with its settings and, perhaps, a NodeClass."""

    model: "NodeModel[Any, Any]"
    memory_overhead: float
    description: str
    unevaluated: tuple[Unevaluated, ...] = ()


F = TypeVar("F", bound=Facts)
C = TypeVar("C", bound=Configuration)


class NodeModel(ABC, Generic[F, C]):
    """One maker of nodes on one cloud."""

    name: str
    cloud: Cloud[F]
    label_rules: LabelRules
    glossary: Mapping[str, Term] = SHARED_TERMS
    settings_type: type[Struct] | None = None
    """Its settings, which users write under the cloud's id."""
    api_groups: tuple[str, ...] = ()
    node_class_kinds: tuple[str, ...] = ()
    fixed_resources: frozenset[str] = frozenset()
    """Extended resources that a NodeOverlay may not set."""
    keys_by_fact: ClassVar[Labels] = FrozenDict()
    """The labels and resources that rest on each fact that a source may assume."""
    has_published_page = False

    @abstractmethod
    def configure(self, settings: Settings, node_class: Field | None, kubelet: Field | None) -> C:
        """Read the settings, a NodeClass, and the kubelet block that older NodePools carry."""

    @abstractmethod
    def compute(self, facts: F, config: C) -> Computation:
        """The labels and resources of a node of this type."""

    def launchability(self, facts: F, config: C) -> Launchability:
        """Whether this maker would launch the type."""
        return Launchability(True)

    def placements(self, facts: F, config: C) -> Iterable[DeclaredLabels]:
        """The placement labels of each offering."""
        return ()

    def reservation_rules(self, facts: F, config: C, pods: int) -> Mapping[str, Resources]:
        """By name, what each known rule keeps from a node that allows so many pods."""
        return {}

    def with_published(self, facts: F, published: View) -> F:
        """The facts with the figures that only Karpenter's published page has."""
        return facts

    def for_windows(self, config: C) -> C | None:
        """The configuration of a Windows node, if this maker has any."""
        return None

    @property
    def node_class_key(self) -> str:
        """The label that names a node's NodeClass."""
        return f"{self.api_groups[0]}/{self.node_class_kinds[0].lower()}" if self.api_groups else ""

    def key_for(self, role: str) -> str | None:
        """This model's label for something that every cloud has, such as `memory`."""
        return next(
            (key for key, term in self.glossary.items() if role and term.role == role), None
        )
