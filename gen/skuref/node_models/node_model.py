"""What a node model provides: one pure function from facts and a configuration to a node."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from skuref.clouds.cloud import Cloud, Facts
from skuref.core import keys
from skuref.core.breakdown import Breakdown, Computation, DeclaredLabels
from skuref.core.frozen import FrozenDict
from skuref.core.instance_type import InstanceType, Labels, Resources, View
from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.findings.finding import Finding, Fix
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodeGroup, NodePool
from skuref.kubernetes.nodes import Node
from skuref.kubernetes.pods import Workload
from skuref.node_models.glossary import SHARED_TERMS, Term
from skuref.node_models.label_rules import LabelRules
from skuref.node_models.settings import Settings
from skuref.node_models.shared.values import Unevaluated


class Launchability(NamedTuple):
    """Whether a node can be made of a type, or None if that is unknown, and why not."""

    possible: bool | None
    reasons: tuple[str, ...] = ()


class Scheduler(Struct, frozen=True, kw_only=True):
    """How pods get nodes. The defaults are those of a node group under kube-scheduler."""

    provisions: bool = False
    """It chooses a type for pending pods from a NodePool, as Karpenter does."""
    predicts_capacity: bool = False
    """It acts on the model's estimate of capacity, so that too high an estimate does harm."""
    learns_memory: bool = False
    """It replaces that estimate once a node of the type has run."""
    daemon_sets_per_type: bool = True
    pod_level_resources: bool = True
    toleration_comparisons: bool = True
    overlays: bool = False
    prefers_spot: bool = False
    """It launches spot wherever that is allowed, and not simply the cheapest offering."""


class Advice(NamedTuple):
    """Why a NodeClass keeps a pod out, and perhaps a change that would let it in."""

    text: str
    fix: Fix | None = None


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
    title: str
    """Such as `Karpenter 1.14`."""
    maker: str = "It"
    """The subject of a sentence on what it launches."""
    other_names: tuple[str, ...] = ()
    is_representative = True
    """Whether it stands for its maker where the models are set side by side."""
    scheduler = Scheduler()
    cloud: Cloud[F]
    label_rules: LabelRules
    glossary: Mapping[str, Term] = SHARED_TERMS
    settings_type: type[Struct] | None = None
    """Its settings, which users write under the cloud's id."""
    default_settings: Mapping[str, str] = FrozenDict()
    controller_options: Mapping[str, str] = FrozenDict()
    """The setting that each option of Karpenter's Deployment stands for."""
    crds: Path | None = None
    """The shapes of its NodeClasses."""
    lacks: Mapping[str, str] = FrozenDict()
    """The keys, kinds, fields and values of later releases, each with the first that has it."""
    known_releases = ""
    built_in_class = ""
    """The name of a NodeClass that exists without a manifest."""
    built_in_pools: Path | None = None
    """NodePools that may exist without a manifest."""
    api_groups: tuple[str, ...] = ()
    node_class_kinds: tuple[str, ...] = ()
    fixed_resources: frozenset[str] = frozenset()
    """Extended resources that a NodeOverlay may not set."""
    accelerators: frozenset[str] = frozenset(keys.GPUS)
    """The extended resources that stand for a large part of a type's price."""
    keys_by_fact: ClassVar[Labels] = FrozenDict()
    """The labels and resources that rest on each fact that a source may assume."""
    has_published_page = False

    @abstractmethod
    def configure(self, settings: Settings, node_class: Field | None, kubelet: Field | None) -> C:
        """Read the settings, a NodeClass, and the kubelet block that older NodePools carry."""

    @abstractmethod
    def compute(self, facts: F, config: C) -> Computation:
        """The labels and resources of a node of this type."""

    def breakdowns(self, facts: F, config: C) -> Mapping[str, Breakdown]:
        """Its resources alone, which a model may be able to give more quickly."""
        return self.compute(facts, config).breakdowns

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

    def rule_key(self, key: str) -> str:
        """This model's spelling of a label key that a correction rule names."""
        return key

    def at_release(self, release: str) -> str | None:
        """The name of this model at a release of its maker, if its releases differ."""
        return None

    def read_groups(self, manifest: Manifest) -> list[NodePool]:
        """The node groups that a file of its maker's tools describes."""
        return []

    def configure_group(self, settings: Settings, group: NodeGroup, members: Sequence[F]) -> C:
        """The configuration of a group that `read_groups` gave, whose types have these facts."""
        return self.configure(settings, None, None)

    def made(self, node: Node) -> bool:
        """Whether a real node's labels show that this maker made it."""
        return False

    def configure_for_node(self, settings: Settings, usual: C, node: Node) -> C | None:
        """The configuration that a real node shows, or None if it makes no such node."""
        return None if node.windows else usual

    def has_real_memory(self, config: C) -> bool:
        """Whether what is known of Linux guests' memory holds for its nodes."""
        return True

    def added_on_admission(self, config: C, workload: Workload) -> Resources:
        """Requests that the cloud adds to a pod, and no template shows."""
        return {}

    def check_node_class(self, at: Field, config: C, selected: Sequence[F]) -> Iterable[Finding]:
        """What is wrong with a NodeClass, for a pool that selects types with these facts."""
        return ()

    def advice(self, lacking: str, amount: Quantity, at: Field, config: C) -> Advice | None:
        """What in a NodeClass leaves a pod short of a resource, or of a label's value."""
        return None

    def is_launched_last(self, instance_type: InstanceType, capacity: Resources) -> bool:
        """Whether a launch drops the type while any other remains."""
        return False

    def is_like(self, other: "NodeModel[Any, Any]") -> bool:
        """Whether the two make nodes in the same way, but for their release."""
        return type(self) is type(other)

    @property
    def node_class_key(self) -> str:
        """The label that names a node's NodeClass."""
        return f"{self.api_groups[0]}/{self.node_class_kinds[0].lower()}" if self.api_groups else ""

    def key_for(self, role: str) -> str | None:
        """This model's label for something that every cloud has, such as `memory`."""
        return next(
            (key for key, term in self.glossary.items() if role and term.role == role), None
        )
