"""What skuref needs to know about a cloud. Each cloud's package fills in one `Cloud`."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from skuref import glossary
from skuref.documents import Field
from skuref.ledger import LabelSheet, Worksheet
from skuref.model import Labels, Offering, Resources, View
from skuref.snapshot import Entry, Snapshot


class Facts(Struct, frozen=True, kw_only=True):
    """What the cloud reports about a type. Rules match and change facts by these names.

    A fact that the source lacks is None.
    """

    name: str
    family: str
    vcpus: int
    gpus: int | None
    offerings: tuple[Offering, ...] | None
    assumed: tuple[str, ...] = ()


class Doubt(NamedTuple):
    """A part of a NodeClass that skuref cannot evaluate, and why."""

    problem: str
    file: str
    line: int | None


class Profile(Struct, frozen=True, kw_only=True, cache_hash=True):
    """The configuration that the computation assumes: settings and, perhaps, a NodeClass."""

    memory_overhead: float
    description: str
    doubts: tuple[Doubt, ...] = ()


class Launch(NamedTuple):
    """Whether Karpenter would launch a type, or None if that is unknown, and why not."""

    possible: bool | None
    reasons: tuple[str, ...] = ()


class Vocabulary(NamedTuple):
    """How a cloud's Karpenter provider treats label keys."""

    domains: tuple[str, ...]
    """The CRD rejects keys under these, other than the well-known ones."""
    type_name: re.Pattern[str]
    """How its types' names start, in lower case."""
    node_class_kinds: tuple[str, ...]
    node_class_key: str
    also_allowed: frozenset[str]
    """Keys that the CRD accepts although no type declares them."""
    removed: Mapping[str, str]
    """Keys that the provider has dropped, each with what to do about it."""
    internal: frozenset[str]
    """Keys that types have but a NodePool may not use."""
    api_groups: tuple[str, ...]
    """The API groups of its NodeClasses."""
    aliases: Mapping[str, str]
    grouping: tuple[str, ...]
    """Keys that sort types into groups, the widest groups first."""
    placement: frozenset[str]
    """Keys that one offering must satisfy together."""
    always: Labels
    """Values that every type has, even where the whole label is unknown."""
    provisioner_defaults: Labels
    """What a v1alpha5 Provisioner gets where it is silent."""
    fixed_resources: frozenset[str]
    """Extended resources that a NodeOverlay may not set."""
    live: Mapping[str, tuple[str, ...]]
    """Values that only a live account can confirm. No values means all of the key's."""


class RegionAnswer(NamedTuple):
    """Everything that one region reports."""

    entries: list[Entry]
    zone_names: dict[str, str]


class Fetcher(Protocol):
    """A signed-in connection to a cloud. Its methods raise FetchError."""

    cloud: str
    api_name: str

    def all_regions(self) -> list[str]: ...
    def fetch(self, region: str) -> RegionAnswer: ...


F = TypeVar("F", bound=Facts)
P = TypeVar("P", bound=Profile)


class Cloud(Struct, Generic[F, P], frozen=True, kw_only=True):
    id: str
    title: str
    folder: Path
    """Holds bundled.json.gz, rules.yaml, glossary.yaml and memory.json."""
    dump_command: str
    settings_type: type[Struct]
    facts_type: type[F]
    vocabulary: Vocabulary
    feeds: Mapping[str, tuple[str, ...]]
    """The labels and resources that rest on each fact that a source may assume."""

    records: Callable[[Any], list[Any] | None]
    """The records in a body of the cloud's own JSON, or None if it is something else."""
    entry: Callable[[Any], Entry]
    facts: Callable[[Entry, Snapshot], F]
    profile: Callable[[float, Any, Field | None, Field | None], P]
    """From the memory overhead, the cloud's settings, a NodeClass and a pool's kubelet block."""
    compute: Callable[[F, P], Worksheet]
    launch: Callable[[F, P], Launch]
    placements: Callable[[F, P], Iterable[LabelSheet]]
    """The placement labels of each offering."""
    memory_class: Callable[[F], str]
    reservation_rules: Callable[[F, P, int], Mapping[str, Resources]]
    """By name, what each known rule keeps from a node that allows so many pods."""
    oddity: Callable[[F], str | None] | None = None
    """Something to warn of in a record that could be read."""
    with_published: Callable[[F, View], F] | None = None
    """Add the figures that only Karpenter's published page has."""
    for_windows: Callable[[P], P] | None = None

    @property
    def glossary(self) -> dict[str, glossary.Term]:
        return glossary.load(self.folder / "glossary.yaml")

    def key_for(self, role: str) -> str | None:
        """This cloud's label for something that every cloud has, such as `memory`."""
        return next(
            (key for key, term in self.glossary.items() if role and term.role == role), None
        )
