"""The small edits of a NodePool that may lower its cost."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.instance_type import InstanceType
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.manifests import BRACES_STAND_IN
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.requirements import Requirement, ValueSet
from skuref.cluster.cost.nodes import PlannedNode
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.prices.region_prices import RegionPrices

AS_FAST = 0.95
"""The least relative speed that counts as no loss, since speeds are estimates."""
_CPU_CAPS = (16, 8, 32, 4, 64, 48, 2, 96)
_CPU_FLOORS = (8, 4, 16)
_CHEAPEST_FAMILIES = 3
_MOST_LISTED = 12
_LINEAGE = ("-generation", "-version", "-manufacturer")
"""The endings of the keys that, like a list of families, can shut a family out."""
_MOST_REQUIREMENTS = 95
"""The most requirements of a pool that is edited, so that it stays within the CRD's 100."""


class CandidateEdit(Struct, frozen=True, eq=False):
    """Requirements to take from a pool and to add. A pool takes one edit for each `subject`."""

    pool: NodePool
    subject: str
    action: str
    dropped: Sequence[Requirement]
    added: Sequence[dict[str, Any]]
    families: Sequence[str] = ()
    """The families that the first added requirement lists, if it is such a list."""

    @property
    def description(self) -> str:
        """The action, and then any families."""
        if not self.families:
            return self.action
        noun = "families" if len(self.families) > 1 else "family"
        return f"{self.action} {noun} {', '.join(self.families)}"

    def with_only(self, families: Collection[str]) -> "CandidateEdit":
        """The edit with its list cut down to some families, unless that would leave none."""
        kept = [name for name in self.families if name in families]
        if len(kept) in (0, len(self.families)):
            return self
        listing, *others = self.added
        return replace(self, added=[listing | {"values": kept}, *others], families=kept)


class _Family(NamedTuple):
    """A family, by the type on which a pool's requests would cost least."""

    name: str
    hourly: float
    speed: float | None
    memory_doublings: int
    """Tells families with 2, 4 and 8 GiB for each vCPU apart."""


def is_editable(template: NodeClaimTemplate) -> bool:
    """Whether the pool is in a manifest that can be printed again."""
    pool = template.pool
    if pool is None or pool.group or not pool.spec or not pool.at["kind"]:
        return False
    is_template = pool.spec["requirements"].is_placeholder or BRACES_STAND_IN in str(pool.at.value)
    return not is_template and len(pool.requirements) <= _MOST_REQUIREMENTS


def manifest_edits(pool: NodePool, changes: Iterable[CandidateEdit]) -> list[Edit]:
    """One pool's changes as edits. A new requirement takes the place of an old one on its key."""
    own = [change for change in changes if change.pool is pool]
    dropped = [line for line in pool.requirements if any(line in c.dropped for c in own)]
    edits = []
    for added in (line for change in own for line in change.added):
        if replaced := next((line for line in dropped if line.key == added["key"]), None):
            dropped.remove(replaced)
            edits.append(Edit("set", replaced.at, added))
        else:
            edits.append(Edit("append", pool.spec["requirements"], added))
    # Later items go first, so that the indexes of earlier ones still hold.
    return edits + [Edit("remove", line.at) for line in reversed(dropped)]


def mean_speed(nodes: Iterable[PlannedNode]) -> float | None:
    """The mean sustained speed of the vCPUs that pods request on the nodes, if it is known."""
    work = requested = 0.0
    for node in nodes:
        if (speed := node.type.hardware.sustained_speed) is None:
            return None
        cpus = sum(requests.get(keys.CPU, 0) for requests in node.requests().values())
        work, requested = work + cpus * speed, requested + cpus
    return work / requested if requested else None


class Candidates:
    """The edits worth planning for one pool, given the nodes that it launches as it stands."""

    def __init__(self, nodes: Sequence[PlannedNode], prices: RegionPrices) -> None:
        self._nodes, self._prices, self._template = nodes, prices, nodes[0].template
        assert self._template.pool is not None
        self.pool, self._index = self._template.pool, self._template.index
        self._rules, self._selected = self._index.rules, self._template.selected.possible
        self._family_key, self._cpu_key = self._rules.grouping[-1], self._rules.key_for("cpu")
        self._requested: Counter[str] = Counter()
        for node in nodes:
            for requests in node.requests().values():
                self._requested.update(requests)

    def bounds(self) -> Iterator[CandidateEdit]:
        """Caps and floors on vCPUs, which leave only sizes that the pool allows."""
        if key := self._cpu_key:
            for most in _CPU_CAPS:
                yield from self._bound("cap", f"at most {most} vCPUs", key, "Lt", most + 1)
            for least in _CPU_FLOORS:
                yield from self._bound("floor", f"at least {least} vCPUs", key, "Gt", least - 1)

    def other_sizes(self) -> Iterator[CandidateEdit]:
        """Caps on vCPUs in place of the pool's own limits on size."""
        dropped = self._lines(lambda key: key == self._cpu_key or key.endswith("-size"))
        dropped = [line for line in dropped if line.operator != "NotIn"]
        if dropped and self._cpu_key:
            for most in _CPU_CAPS[:5]:
                cap = _line(self._cpu_key, "Lt", [str(most + 1)])
                yield CandidateEdit(
                    self.pool, "cap", f"any size up to {most} vCPUs", dropped, [cap]
                )

    def categories(self) -> Iterator[CandidateEdit]:
        """Each of the pool's three largest categories alone."""
        key = self._rules.grouping[0]
        sizes = {
            name: len(types & self._selected) for name, types in self._index.values(key).items()
        }
        for name in sorted(sizes, key=lambda name: (-sizes[name], name))[:3]:
            if 0 < sizes[name] < len(self._selected):
                dropped = [line for line in self._lines(key.__eq__) if line.operator == "In"]
                text = f"only {keys.short(key)} {name}"
                yield CandidateEdit(
                    self.pool, "families", text, dropped, [_line(key, "In", [name])]
                )

    def own_families(self) -> Iterator[CandidateEdit]:
        """The best of the families that the pool allows."""
        for names in self._best_lists(self._selected):
            if self._selected - self._of_families(names):
                dropped = [ln for ln in self._lines(self._family_key.__eq__) if ln.operator == "In"]
                yield self._listing(names, dropped)

    def other_families(self) -> Iterator[CandidateEdit]:
        """The catalog's best families on the pool's architectures, alone and beside its own."""
        types = self._open_types & self._of_own_architectures()
        lists = self._best_lists(types)
        if lists and (own := self.own_names()):
            lists.insert(1, (*own, *lists[0]))
        return self._opening(lists, types)

    def unrated_families(self) -> Iterator[CandidateEdit]:
        """The cheapest families of unknown speed, on the pool's architectures."""
        types = self._open_types & self._of_own_architectures()
        return self._opening(self._unrated_lists(types), types)

    def arm(self) -> Iterator[CandidateEdit]:
        """Arm allowed, and the catalog's best Arm families."""
        on_arm = self._index.label(keys.ARCH, ValueSet.of("In", ["arm64"])).sure
        if on_arm & self._selected:
            return
        dropped, added = self._allowing(keys.ARCH, "arm64")
        if added:
            yield CandidateEdit(self.pool, "families", "allow arm64", dropped, added)
        types = self._open_types & on_arm
        lists = self._best_lists(types) or self._unrated_lists(types)
        others = self._best_lists(self._open_types & self._of_own_architectures())
        # Pods that cannot run on Arm need other families beside it.
        mixed = [(*arm, *beside) for arm, beside in zip(lists, others, strict=False)]
        if lists:
            mixed.insert(1, (*lists[0], *self.own_names()))
        action = "allow arm64 and use only" if added else "use only"
        for edit in self._opening([*mixed[:2], *lists, *mixed[2:]], self._open_types):
            both = [*edit.dropped, *dropped], [*edit.added, *added]
            yield CandidateEdit(self.pool, "families", action, *both, edit.families)

    def spot(self) -> Iterator[CandidateEdit]:
        """Spot allowed, if the pool shuts it out."""
        dropped, added = self._allowing(keys.CAPACITY_TYPE, keys.SPOT)
        if added:
            yield CandidateEdit(self.pool, "spot", "allow spot", dropped, added)

    def families_of(self, nodes: Iterable[PlannedNode]) -> set[str]:
        """The families of those of the nodes that are the pool's."""
        launched = {node.type.name for node in nodes if node.pool == self.pool.name}
        families = self._index.values(self._family_key)
        return {name for name, types in families.items() if launched & {*self._index.names(types)}}

    def _lines(self, has_key: Callable[[str], object]) -> list[Requirement]:
        """The requirements on some keys that an edit may drop."""
        lines = (line for line in self.pool.requirements if line.allowed and not line.min_values)
        return [line for line in lines if has_key(self._rules.canonical(line.key))]

    def _bound(
        self, subject: str, text: str, key: str, operator: str, bound: int
    ) -> Iterator[CandidateEdit]:
        """A bound in place of the pool's looser one. Nothing if the pool's own is as tight."""
        dropped = [line for line in self._lines(key.__eq__) if line.operator == operator]
        inside = str(bound - 1 if operator == "Lt" else bound + 1)
        if all(line.allowed and inside in line.allowed for line in dropped):
            yield CandidateEdit(
                self.pool, subject, text, dropped, [_line(key, operator, [str(bound)])]
            )

    def _allowing(self, key: str, value: str) -> tuple[list[Requirement], list[dict[str, Any]]]:
        lists = (line for line in self._lines(key.__eq__) if line.operator == "In")
        lacking = [line for line in lists if value not in line.values]
        return lacking, [_line(line.key, "In", [*line.values, value]) for line in lacking]

    def _naming_lines(self) -> list[Requirement]:
        """The requirements that hold the pool to some families, apart from its exclusions."""
        naming = (keys.INSTANCE_TYPE, *self._rules.type_name_keys, *self._rules.grouping)
        lines = self._lines(lambda key: key in naming or key.endswith(_LINEAGE))
        return [line for line in lines if line.operator in ("In", "Lt")]

    @cached_property
    def _open_types(self) -> TypeSet:
        """The types that could stand in for the pool's, whatever their family and architecture."""
        index, naming = self._index, self._naming_lines()
        general = ValueSet.of("In", self._rules.general_categories)
        types = index.label(self._rules.grouping[0], general).sure
        if any(node.launch.offering.position not in types for node in self._nodes):
            return TypeSet()  # Nothing stands in for a GPU or the like.
        for line in self.pool.requirements:
            key = self._rules.canonical(line.key)
            if line.allowed and line not in naming and key != keys.ARCH:
                types &= index.label(key, line.allowed).possible
        return types & index.launchable.sure & index.current

    def _of_own_architectures(self) -> TypeSet:
        return TypeSet.union(filter(self._selected.__and__, self._index.values(keys.ARCH).values()))

    def _of_families(self, names: Iterable[str]) -> TypeSet:
        return TypeSet.union(self._index.values(self._family_key)[name] for name in names)

    def own_names(self) -> list[str]:
        """The pool's families, if they are few enough to list."""
        families = self._index.values(self._family_key)
        names = [name for name, types in families.items() if types & self._selected]
        return names if len(names) <= _MOST_LISTED else []

    def _opening(self, lists: Iterable[tuple[str, ...]], types: TypeSet) -> Iterator[CandidateEdit]:
        """Lists of families, each in place of the requirements that shut any of them out."""
        for names in dict.fromkeys(tuple(sorted(set(listed))) for listed in lists):
            wanted, dropped = self._of_families(names) & types, []
            for line in self._naming_lines():
                assert line.allowed is not None
                key = self._rules.canonical(line.key)
                if key == self._family_key or wanted - self._index.label(key, line.allowed).sure:
                    dropped.append(line)
            if wanted - self._selected:
                yield self._listing(names, dropped)

    def _listing(self, names: Sequence[str], dropped: Sequence[Requirement]) -> CandidateEdit:
        listing = _line(self._family_key, "In", names)
        return CandidateEdit(self.pool, "families", "use only", dropped, [listing], names)

    def _best_lists(self, types: TypeSet) -> list[tuple[str, ...]]:
        """Lists of the best families. Where all the pool's types have local disks, so do half."""
        lists = self._ranked_lists(types)
        with_disks = self._index.where(lambda member: member.hardware.local_disk_gb)
        if self._selected - with_disks:
            return lists
        pairs = zip_longest(self._ranked_lists(types & with_disks), lists)
        return list(dict.fromkeys(names for pair in pairs for names in pair if names))

    def _ranked_lists(self, types: TypeSet) -> list[tuple[str, ...]]:
        """Lists of the families that cost least for their speed, and least at today's speed."""
        families = [family for family in self._families(types) if family.speed]
        least_speed = AS_FAST * (mean_speed(self._nodes) or 0)
        # Of two that are alike in price and speed, the later name is the newer generation.
        families.sort(key=attrgetter("name"), reverse=True)
        for_speed = sorted(families, key=lambda family: family.hourly / (family.speed or 1))
        as_fast = [family for family in for_speed if (family.speed or 0) >= least_speed]
        cheapest = sorted(as_fast, key=attrgetter("hourly"))
        lists = [_first_of_each_shape(cheapest), _first_of_each_shape(for_speed)]
        lists += ((family.name,) for family in (*cheapest[:_CHEAPEST_FAMILIES], *for_speed[:1]))
        return list(filter(None, dict.fromkeys(lists)))

    def _unrated_lists(self, types: TypeSet) -> list[tuple[str, ...]]:
        unrated = (family for family in self._families(types) if not family.speed)
        return [(family.name,) for family in sorted(unrated, key=attrgetter("hourly"))[:2]]

    def _families(self, types: TypeSet) -> list[_Family]:
        kind = Counter(node.capacity_type for node in self._nodes).most_common(1)[0][0]
        rated = defaultdict(list)
        for name, members in self._index.values(self._family_key).items():
            for member in self._index.members(members & types):
                if family := self._rated(name, member, kind):
                    rated[name].append(family)
        return [min(sizes, key=attrgetter("hourly")) for sizes in rated.values()]

    def _rated(self, name: str, member: InstanceType, kind: str) -> _Family | None:
        """What the pool's requests would cost on full nodes of one type."""
        rate, speed = self._prices.lowest(member.name, kind), member.hardware.sustained_speed
        allocatable = self._index.view(member).allocatable
        cpu, memory = (allocatable.get(resource) for resource in (keys.CPU, keys.MEMORY))
        if not (rate and cpu and memory) or min(cpu.milli, memory.milli) < 0:
            return None
        if member.hardware.burstable:
            return None
        nodes = max(
            self._requested[keys.CPU] / cpu.milli, self._requested[keys.MEMORY] / memory.milli
        )
        doublings = round(math.log2(memory.milli / cpu.milli))
        return _Family(name, nodes * float(rate.hourly), speed, doublings)


def _first_of_each_shape(families: Sequence[_Family]) -> tuple[str, ...]:
    """The first family of each of the first three ratios of memory to vCPUs."""
    first: dict[int, str] = {}
    for family in families:
        first.setdefault(family.memory_doublings, family.name)
    return tuple(sorted(list(first.values())[:3]))


def _line(key: str, operator: str, values: Iterable[str]) -> dict[str, Any]:
    return {"key": key, "operator": operator, "values": list(values)}
