"""The cluster that a part is said to be of, by its deployer, its folder or its control plane."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.pods import BUILT_IN_KINDS
from skuref.cluster.reading.definitions import (
    NODE_GROUP,
    Definition,
    definitions_in,
    node_groups_in,
)
from skuref.cluster.repository.argo import IN_CLUSTER
from skuref.cluster.repository.contents import Contents
from skuref.cluster.repository.environments import environments_in, words_of
from skuref.cluster.repository.gitops import Part
from skuref.cluster.repository.terraform.resources import clouds_of
from skuref.reference.node_models.registry import clusters_in, control_plane_kinds
from skuref.reference.node_models.shared.arguments import CONTROL_PLANE

FOR_ALL = frozenset({"base", "bases", "common", "shared", "global", "all", "components"})
_HOLD_CLUSTERS = frozenset({"clusters", "overlays", "envs", "environments"})
FILE_SUFFIX = re.compile(r"(?i)\.(ya?ml|json|tfvars)$")

Distinction: TypeAlias = Literal[
    "the project", "the name of its folder or overlay", "its destination", "its control plane"
]
Steps: TypeAlias = tuple[str, ...]
Words: TypeAlias = frozenset[str]


class Label(NamedTuple):
    """The cluster that a part is said to be of, and the path that says so."""

    words: Words
    name: str
    basis: Distinction
    path: Steps


class Member(Struct, eq=False):
    """A part with at most one control plane."""

    part: Part
    control_plane: str
    definitions: list[Definition]
    made_beside: frozenset[str] = frozenset()
    """The control planes of the module or the file that it is a piece of, if that has several."""
    cloud: str = ""
    """The cloud of its control plane and its node groups, if they have just one."""

    @property
    def has_pools(self) -> bool:
        """Whether it defines a pool or a control plane."""
        return any(definition.makes_nodes for definition in self.definitions)

    @property
    def is_unplaced(self) -> bool:
        """Whether it matters, and is not known, which clusters a part with no label is of."""
        is_for_all = self.part.is_named or not FOR_ALL.isdisjoint(map(str.lower, self.part.steps))
        return not is_for_all and any(not definition.is_live for definition in self.definitions)


def members_of(part: Part) -> list[Member]:
    """The part as it is or, if it names several control planes, a piece for each and the rest."""
    by_name: dict[str, list[Manifest]] = defaultdict(list)
    for manifest in part.contents.manifests:
        for name, defining in _control_planes(manifest).items():
            by_name[name].append(defining)
    rest = by_name.pop("", [])
    if len(by_name) < 2:
        return [_member(part, next(iter(by_name), ""))]
    pieces = {"": replace(part.contents, manifests=rest, regions=[])}
    for name, manifests in by_name.items():
        pieces[name] = Contents(
            manifests=manifests,
            regions=part.contents.regions,
            unset_variables=part.contents.unset_variables,
        )
    parts = {name: part._replace(contents=contents) for name, contents in pieces.items()}
    beside = frozenset(by_name)
    return [_member(piece, name, beside) for name, piece in parts.items()]


def _member(part: Part, control_plane: str, beside: frozenset[str] = frozenset()) -> Member:
    definitions = definitions_in(part)
    clouds = set()
    for definition in definitions:
        if definition.name.kind == NODE_GROUP:
            pools = node_groups_in(definition.manifest)
            clouds |= {pool.group.cloud for pool in pools if pool.group}
        elif definition.makes_nodes and definition.manifest.kind in control_plane_kinds():
            clouds |= clouds_of([definition.manifest.kind])
    cloud = clouds.pop() if len(clouds) == 1 else ""
    return Member(part, control_plane, definitions, beside, cloud)


def _control_planes(manifest: Manifest) -> dict[str, Manifest]:
    """An object by the control plane that it names, or each entry of a list of clusters."""
    if manifest.kind in BUILT_IN_KINDS:  # A dump has very many.
        return {manifest.root.value.get(CONTROL_PLANE, ""): manifest}
    with suppress(InputError):  # It is reported when the cluster is read.
        if listed := clusters_in(manifest):
            return listed
    names = [pool.group.control_plane for pool in node_groups_in(manifest) if pool.group]
    name = manifest.root.get(CONTROL_PLANE).prose() or next(filter(None, names), "")
    return {name: manifest}


def labels_of(members: list[Member]) -> dict[Member, Label]:
    """The label of each part whose deployer or folder names a cluster.

    The folders above all the parts say nothing, and nor does the name of a file that was named.
    """
    start = len(common_start([member.part.steps for member in members if member.part.steps]))
    below: dict[Steps, dict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        steps = member.part.steps
        if member.part.destination in ("", IN_CLUSTER):
            for position in range(start, len(steps) - member.part.is_named):
                below[steps[:position]][steps[position]].append(member)
    folders: dict[Steps, Words] = {}
    for parent, entries in below.items():
        folders |= {
            (*parent, step): words for step, words in _alternatives(parent, entries).items()
        }
    destinations = {member.part.destination for member in members} - {"", IN_CLUSTER}
    known = {*folders.values(), *map(words_of, destinations)}
    if len(control_planes := {member.control_plane for member in members} - {""}) > 1:
        known.update(map(words_of, control_planes))
    labels = {}
    for member in members:
        part = member.part
        if (name := part.destination) in destinations:
            is_address = "." in name  # 10.0.1.2 and 10.0.2.1 have the same words.
            words = frozenset([name]) if is_address else words_of(name)
            labels[member] = Label(words, name, "its destination", ())
        elif label := _folder_label(part, start, folders, known):
            labels[member] = label
        elif destinations and part.is_deployed:
            labels[member] = Label(words_of(IN_CLUSTER), IN_CLUSTER, "its destination", ())
    return labels


def _alternatives(parent: Steps, entries: Mapping[str, list[Member]]) -> dict[str, Words]:
    """The entries of a folder that each stand for a cluster, with the words of its name."""
    holder = parent[-1].lower() if parent else ""
    names = {step: environments_in(words_of(step)) for step in entries}
    if holder in _HOLD_CLUSTERS:
        for step in entries:
            if not FILE_SUFFIX.search(step) and step.lower() not in FOR_ALL:
                names[step] = words_of(step)
    names = {step: words for step, words in names.items() if words}

    def repeat_a_name(steps: Collection[str]) -> bool:
        defined = ({d.name for m in entries[step] for d in m.definitions} for step in steps)
        times = Counter(name for of_step in defined for name in of_step)
        return any(times[name] > 1 for name in times if not name.kind.endswith("NodeClass"))

    # What one file deploys is one cluster's, whatever the folders that it takes are called.
    found = [
        (step, member)
        for step in names
        for member in entries[step]
        if not member.part.is_deployed or len(parent) < len(Path(member.part.found_at).parts)
    ]
    with_pools = {step for step, member in found if member.has_pools}
    is_for_environments = any(environments_in(names[step]) for step, _ in found)
    is_held = holder in _HOLD_CLUSTERS and len(names) > 1 and (with_pools or is_for_environments)
    if not (holder == "clusters" or is_held or len(with_pools) > 1 or repeat_a_name(names)):
        return {}
    for words in set(names.values()):  # Such as prod-eu and prod-us.
        if repeat_a_name(alike := [step for step in names if names[step] == words]):
            names |= {step: words_of(step) for step in alike}
    return names


def _folder_label(
    part: Part, start: int, folders: Mapping[Steps, Words], known: Collection[Words]
) -> Label | None:
    """The first step that names a cluster, with those right below it: `aws/prod`."""
    steps = part.steps
    for position in range(start, len(steps) - part.is_named):
        ways = (steps[:end] for end in range(position + 1, len(steps) + 1))
        run = {way: folders[way] for way in takewhile(folders.__contains__, ways)}
        if not run and not FILE_SUFFIX.search(steps[position]):
            words = words_of(steps[position])
            is_environment = words and words == environments_in(words)
            if words in known or (is_environment and any(map(environments_in, known))):
                run = {steps[: position + 1]: words}
        if run:
            name = "/".join(FILE_SUFFIX.sub("", way[-1]) for way in run)
            words = frozenset().union(*run.values())
            return Label(words, name, "the name of its folder or overlay", max(run, key=len))
    return None


def common_start(paths: Collection[Steps]) -> Steps:
    """The steps with which all the paths begin."""
    levels = takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))
    return tuple(steps[0] for steps in levels)
