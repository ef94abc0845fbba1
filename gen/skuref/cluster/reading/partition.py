"""Telling a repository's clusters apart, by what its files state.

A part is of the cluster that its deployer, its folder or its control plane names. A name is a set
of words, so that `terraform/production` goes with `clusters/prod-eu`. Any other part is in every
cluster, and is unplaced unless it was named or lies in a folder such as `common`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from skuref.cluster.reading.definitions import (
    Replacement,
    definitions_in,
)
from skuref.cluster.reading.labels import Distinction, Label, Member, Words, labels_of, members_of
from skuref.cluster.reading.namesakes import told_apart
from skuref.cluster.repository.environments import environments_in, words_of
from skuref.cluster.repository.gitops import Part

ONLY_CLUSTER = "default"


class Share(NamedTuple):
    """One cluster's parts."""

    name: str
    told_apart_by: Distinction | None
    parts: list[Part]
    paths: list[str]
    """Where the parts are that are its own."""
    unplaced: Sequence[Part] = ()
    """The parts that may or may not be of this cluster. Another's pools are not among `parts`."""
    replacements: Sequence[Replacement] = ()


def partition(parts: Sequence[Part]) -> list[Share]:
    """At least one cluster, in the order of their names."""
    members = told_apart([member for part in parts for member in members_of(part)])
    labels = labels_of(members)
    clusters = _clusters(labels)
    control_planes = {member.control_plane for member in members} - {""}
    if len(clusters) < 2 and len(control_planes) < 2:
        return [Share(ONLY_CLUSTER, None, list(parts), [], _undeployed_environments(parts))]
    unlabelled = [member for member in members if member.control_plane and member not in labels]
    for member in unlabelled:
        words = words_of(member.control_plane)
        matches = [cluster for cluster in clusters if cluster <= words]
        words = matches[0] if len(matches) == 1 else words
        labels[member] = Label(words, member.control_plane, "its control plane", ())
    with_control_planes = _clusters(labels)
    # A control plane that no folder is named for may yet be that of a folder which has none.
    apart = [m.part for m in unlabelled if labels[m].words in with_control_planes.keys() - clusters]
    clusters = {words: clusters.get(words, label) for words, label in with_control_planes.items()}
    # A folder with no pool and no workload makes no cluster.
    stray = {label.words for label in labels.values()} - clusters.keys()
    stray = {words for words in stray if not any(words < cluster for cluster in clusters)}
    shares: list[Share] = []
    for words, label in clusters.items():
        own, inside = [], []
        for member in members:
            given = labels[member].words if member in labels else frozenset()
            if given == words or (given and given < words and given not in clusters):
                own.append(member)
                inside.append(member)
            elif not given or given in stray:
                inside.append(member)
        own_planes = {member.control_plane for member in own} - {""}
        if own_planes:  # What a module deploys goes to the control planes that it makes.
            inside = [
                member
                for member in inside
                if member in labels or not member.made_beside or member.made_beside & own_planes
            ]
        if clouds := {member.cloud for member in own if member.control_plane} - {""}:
            inside = [m for m in inside if m in own or m.cloud in ("", *clouds)]
        unplaced = [member.part for member in inside if member not in labels and member.is_unplaced]
        if not own_planes:
            unplaced += apart
        paths = {str(Path(*labels[m].path or [m.part.found_at])) for m in own if m.definitions}
        is_taken = any(share.name == label.name for share in shares)
        name = "/".join(label.path or [label.name, label.basis]) if is_taken else label.name
        share = Share(name, label.basis, [m.part for m in inside], sorted(paths), unplaced)
        shares += _by_control_plane(share, inside)
    return sorted(shares, key=lambda share: share.name)


def _undeployed_environments(parts: Sequence[Part]) -> list[Part]:
    """The overlays that nothing deploys, beside one of another environment that is deployed."""

    def environments(steps: Iterable[str]) -> set[str]:
        return {word for step in steps for word in environments_in(words_of(step))}

    deployed = environments(step for part in parts if part.is_deployed for step in part.steps)
    return [
        part
        for part in parts
        if deployed
        and not (part.is_deployed or part.is_named)
        and environments(part.steps[-1:]) - deployed
        and any(definition.name.is_workload for definition in definitions_in(part))
    ]


def named_clusters(
    name: str, parts: Sequence[Part], paths: Sequence[str], names: Collection[str]
) -> list[Share]:
    """A cluster of the project, less each control plane that another of its `names` stands for."""
    members = told_apart([member for part in parts for member in members_of(part)])
    if any(member.control_plane == name for member in members):
        members = [m for m in members if m.control_plane == name or m.control_plane not in names]
    share = Share(name, "the project", [member.part for member in members], list(paths))
    return _by_control_plane(share, members)


def _by_control_plane(share: Share, members: list[Member]) -> list[Share]:
    """A cluster for each control plane, where one folder has several."""
    control_planes = sorted({member.control_plane for member in members} - {""})
    if len(control_planes) < 2:
        return [share]
    clouds = {member.control_plane: member.cloud for member in members if member.cloud}
    clouds.pop("", None)
    shares = []
    for name in control_planes:
        other_clouds = set(clouds.values()) - {clouds[name]} if name in clouds else set()
        inside = [
            member
            for member in members
            if member.control_plane in ("", name) and member.cloud not in other_clouds
        ]
        paths = sorted({member.part.found_at for member in inside if member.control_plane})
        shares.append(
            Share(
                name if name == share.name else f"{share.name}/{name}",
                "its control plane",
                [member.part for member in inside],
                paths,
                [m.part for m in inside if not m.control_plane and m.is_unplaced],
            )
        )
    return shares


def _clusters(labels: Mapping[Member, Label]) -> dict[Words, Label]:
    """The labels that are clusters. `prod` is part of `prod-eu`, unless they lie side by side."""
    first: dict[Words, Label] = {}
    for member in sorted(labels, key=lambda member: (not member.has_pools, member.part.steps)):
        if member.definitions or member.part.contents.unread:
            first.setdefault(labels[member].words, labels[member])
    places = defaultdict(set)
    for label in labels.values():
        places[label.words].add((label.basis, label.path[:-1]))

    with_control_plane = {labels[member].words for member in labels if member.control_plane}

    def stands_alone(words: Words) -> bool:
        longer = {other for other in first if words < other}
        if words in with_control_plane and (len(longer) > 1 or longer & with_control_plane):
            return True
        return not longer or any(not places[words].isdisjoint(places[other]) for other in longer)

    return {words: label for words, label in first.items() if stands_alone(words)}
