"""How a node model reads what is written about its nodes: NodeClasses, groups and real nodes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from skuref.base.core.instance_type import Resources
from skuref.base.core.keys import NODE_POOL
from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.nodes import Node
from skuref.reference.node_models.shared.arguments import UnreadArgument
from skuref.reference.node_models.shared.group_rules import GroupRules

F = TypeVar("F")
"""A cloud's facts."""
C = TypeVar("C")
"""A model's configuration."""


class Advice(NamedTuple):
    """Why a NodeClass keeps a pod out, and perhaps a change that would let it in."""

    text: str
    fix: Fix | None = None


class NodeClasses(ABC, Generic[F, C]):
    """The kind of NodeClass that a model's NodePools refer to. Releases of one maker share it."""

    group: str
    kinds: tuple[str, ...]
    """The current kind, and then older ones."""
    crds: Path | None = None
    built_in_name = ""
    """The name of a NodeClass that exists without a manifest."""
    spec_defaults: ClassVar[Mapping[str, Any]] = {}
    """What the CRD fills in."""
    required_fields: tuple[tuple[str, ...], ...] = ()
    """The v1 CRD demands one field of each tuple."""
    fields_without_drift: tuple[str, ...] | None = None
    """The fields whose change replaces no node. None if the controller's source is not public."""
    declared_fields: DeclaredFields
    """The fields of a spec whose edits are evaluated, or cannot keep a node from joining."""

    @property
    def label_key(self) -> str:
        """The label that names a node's NodeClass."""
        return f"{self.group}/{self.kinds[0].lower()}"

    def has_kind(self, kind: str) -> bool:
        """Whether a kind, in any letter case, is one of its own."""
        return kind.lower() in map(str.lower, self.kinds)

    @abstractmethod
    def configure(self, usual: C, node_class: Field | None, kubelet: Field | None) -> C:
        """The configuration under a NodeClass, and the kubelet block that older NodePools carry."""

    def check(self, at: Field, config: C, selected: Sequence[F]) -> Iterable[Finding]:
        """What is wrong with a NodeClass, for a pool that selects types with these facts."""
        return ()

    def doubts(self, spec: Field) -> Iterable[tuple[Field, str]]:
        """Each setting that the cloud may refuse, with words that follow a pool's name."""
        return ()

    def advice(self, lacking: str, at: Field, config: C, facts: F | None) -> Advice | None:
        """What in a NodeClass leaves a pod short of a label, or of a resource on one type."""
        return None


class NodeGroups(Generic[F, C]):
    """The pools that files of a maker's own tools describe."""

    kinds: tuple[str, ...] = ()
    """The kinds to read, in lower case. The empty one is a mapping that is no Kubernetes object."""
    api_groups: tuple[str, ...] = ()
    """The API groups of which any kind is read, so that a slip in the kind is reported."""
    harmless_api_groups: tuple[str, ...] = ()
    """The maker's API groups whose objects neither make nor change nodes or pods."""
    terraform_kinds: tuple[str, ...] = ()
    """The kinds that are Terraform's resources or modules."""
    control_plane_kinds: tuple[str, ...] = ()
    """The kinds that define a whole cluster."""
    identifying_fields: tuple[tuple[str, str], ...] = ()
    """Each kind of object that describes a cluster, with each field that says which one it is."""
    prerequisite_objects: tuple[tuple[str, str, DeclaredFields], ...] = ()
    """The kind and the name, if fixed, of each object whose undeclared fields nodes may need."""
    cluster_argument = ""
    """The argument by which a pool's own resource names its cluster."""
    rules = GroupRules()

    def clusters_in(self, manifest: Manifest) -> dict[str, Manifest]:
        """By name, each whole cluster in an object that has no kind to tell it by."""
        return {}

    def read(self, manifest: Manifest) -> list[NodePool]:
        """The pools in an object of one of its kinds."""
        return []

    def unread_arguments(self, manifest: Manifest) -> Iterable[UnreadArgument]:
        """What `read` leaves out of an object, and is not harmless."""
        return ()

    def region_of(self, manifest: Manifest) -> str:
        """The region of an object in one of its API groups, even if that lists no pool."""
        return ""

    def inherited(self, cluster: Manifest) -> dict[str, Any]:
        """The settings of a cluster in Terraform that reach the pools which name it."""
        return {}

    def installed_with(self, manifest: Manifest) -> list[Manifest]:
        """The Kubernetes objects that the cloud installs for the pools in an object."""
        return []

    def configure(self, usual: C, group: NodeGroup, members: Sequence[F]) -> C:
        """The configuration of a group whose types have these facts."""
        return usual

    def check(self, at: Field, config: C, members: Sequence[F]) -> Iterable[Finding]:
        """What may surprise in a group whose types have these facts."""
        return ()


class RealNodes(Generic[F, C]):
    """What a running node shows of its maker."""

    def made(self, node: Node) -> bool:
        """Whether the node's labels show that this maker made it."""
        return False

    def not_modelled(self, node: Node) -> str:
        """What made the node, if that only looks like this maker."""
        return ""

    def configure(self, usual: C, node: Node, facts: F) -> C | None:
        """The configuration that the node shows, or None if this maker makes no such node."""
        return None if node.windows else usual

    def reservation_rules(self, facts: F, config: C, pods: int) -> Mapping[str, Resources]:
        """By name, what each known rule keeps from a node that allows so many pods."""
        return {}


class KarpenterNodes(RealNodes[F, C]):
    """Running nodes that Karpenter launched."""

    def made(self, node: Node) -> bool:
        """Whether the node names a NodePool."""
        return NODE_POOL in node.labels
