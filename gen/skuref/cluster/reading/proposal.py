"""Proposing a `clusters:` block, where definitions collide or have no known cluster."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from skuref.base.documents.yaml_text import objects_yaml
from skuref.cluster.reading.definitions import collisions, definitions_in
from skuref.cluster.reading.labels import FILE_SUFFIX, FOR_ALL, common_start, members_of
from skuref.cluster.reading.partition import Share
from skuref.cluster.repository.gitops import Part

_MOST_CLUSTERS = 50
_TO_PLACE = "Add each path below to the clusters that use it. skuref does not read it until then."


class Proposal(NamedTuple):
    """The plugin's keys `manifests` and `clusters`."""

    paths: list[str]
    clusters: dict[str, list[str]]
    undecided: list[str]
    """The paths that may be of several clusters, though nothing says that those share them."""

    @property
    def yaml(self) -> str:
        """The keys as they stand in mkdocs.yml, with the undecided paths in a comment."""
        keys = {"manifests": self.paths, "clusters": self.clusters}
        block = objects_yaml([{"plugins": [{"skuref": keys}]}])
        # A path inside a cluster's folder is read with that folder.
        listed = set(map(Path, [*self.paths, *chain(*self.clusters.values())]))
        left = [path for path in self.undecided if listed.isdisjoint(Path(path).parents)]
        if not left:
            return block
        comment = indent(f"{_TO_PLACE}\n{objects_yaml([{'paths': left}]).rstrip()}", "# ")
        return f"{comment}\n{block}"

    def leaves_out(self, part: Part) -> bool:
        """Whether a part is under a path that the user has yet to place."""
        return any(map(Path(part.found_at).is_relative_to, self.undecided))


def proposals(shares: Sequence[Share], variable_files: Sequence[str]) -> Iterator[Proposal]:
    """Blocks that may settle the clusters: first by whole folders, then file by file."""
    clusters_of: dict[Path, set[str]] = defaultdict(set)
    names: list[str] = []
    unplaced = _unplaced_in(shares)
    waiting = [(share.name if share.told_apart_by else "", share.parts) for share in shares]
    while waiting:
        name, parts = waiting.pop(0)
        # What may not even be in this cluster is no ground for dividing it.
        placed = [part for part in parts if Path(part.found_at) not in unplaced]
        divided = _divided(parts, placed)
        if len(names) + len(waiting) + len(divided) > _MOST_CLUSTERS:
            return
        waiting += ((f"{name}/{step}".lstrip("/"), own) for step, own in divided.items())
        if divided:
            unplaced |= _unplaced_among(divided)
        else:
            names.append(name)
            for part in filter(_bears_on_the_answer, parts):
                for path in filter(None, (part.found_at, part.variable_file)):
                    clusters_of[Path(path)].add(name)
    if len(set(names)) == len(names) > 1:
        defining = (part for share in shares for part in share.parts if definitions_in(part))
        with_unplaced = _with_parents(unplaced)
        mixed = with_unplaced & _with_parents({Path(part.found_at) for part in defining} - unplaced)
        for by_path in (_by_folder(clusters_of, mixed), clusters_of):
            proposal = _proposal(by_path, names, with_unplaced)
            yield proposal._replace(paths=[*proposal.paths, *variable_files])


def _unplaced_in(shares: Sequence[Share]) -> set[Path]:
    """The paths of unplaced parts, and of shared ones that hold no pool and no workload."""
    unplaced = {part.found_at for share in shares for part in share.unplaced}
    clusters_of: dict[str, set[str]] = defaultdict(set)
    for share in shares:
        for part in share.parts:
            is_for_all = part.is_named or not FOR_ALL.isdisjoint(map(str.lower, part.steps))
            if _bears_on_the_answer(part) and not is_for_all:
                clusters_of[part.found_at].add(share.name)
    defining = {part.found_at for share in shares for part in share.parts if definitions_in(part)}
    unplaced.update(path for path in clusters_of.keys() - defining if len(clusters_of[path]) > 1)
    return set(map(Path, unplaced - {""}))


def _bears_on_the_answer(part: Part) -> bool:
    contents = part.contents
    has_any = contents.manifests or contents.unread or contents.regions or contents.controllers
    return bool(part.found_at and has_any)


def _divided(parts: list[Part], placed: list[Part]) -> dict[str, list[Part]]:
    """The parts, by the entries of the highest folder under which placed ones collide."""
    partings = []
    for definitions in collisions(placed):
        paths = {Path(definition.part.found_at).parts for definition in definitions}
        parent = common_start(paths)
        steps = {path[len(parent)] for path in paths if len(path) > len(parent)}
        if len(steps) > 1:
            partings.append((len(parent), not definitions[0].makes_nodes, parent, sorted(steps)))
    if not partings:
        return {}
    depth, _, parent, _ = min(partings)
    entries = {step for _, _, above, steps in partings if above == parent for step in steps}
    # A folder of other pools beside them is one more of their kind.
    for part in parts:
        path = Path(part.found_at).parts
        is_beside = path[:depth] == parent and len(path) > depth + 1
        has_pools = any(definition.makes_nodes for definition in definitions_in(part))
        if is_beside and has_pools and path[depth].lower() not in FOR_ALL:
            entries.add(path[depth])

    def entry_of(part: Part) -> str | None:
        path = Path(part.found_at).parts
        steps = path[depth:] if path[:depth] == parent else path[:-1]
        return next((step for step in steps if step in entries), None)

    return {
        FILE_SUFFIX.sub("", entry): [part for part in parts if entry_of(part) in (entry, None)]
        for entry in sorted(entries)
    }


def _unplaced_among(divided: Mapping[str, list[Part]]) -> set[Path]:
    """The paths that went to every entry of a folder only because they lie in none."""
    first, *others = divided.values()
    paths = {
        part.found_at for part in first if any(member.is_unplaced for member in members_of(part))
    }
    in_all = paths.intersection(*({part.found_at for part in parts} for parts in others))
    return set(map(Path, in_all))


def _with_parents(paths: Collection[Path]) -> set[Path]:
    return {folder for path in paths for folder in (path, *path.parents)}


def _by_folder(
    clusters_of: Mapping[Path, set[str]], mixed: Collection[Path]
) -> dict[Path, set[str]]:
    """Each path as the highest folder of which all is in the same clusters, but no mixed one."""
    within: dict[Path, set[frozenset[str]]] = defaultdict(set)
    for path, names in clusters_of.items():
        for folder in (path, *path.parents):
            within[folder].add(frozenset(names))
    folders = {}
    for path, names in clusters_of.items():
        alike = (folder for folder in reversed(path.parents) if len(within[folder]) == 1)
        folders[next((folder for folder in alike if folder not in mixed), path)] = names
    return folders


def _proposal(
    clusters_of: Mapping[Path, set[str]], names: list[str], with_unplaced: Collection[Path]
) -> Proposal:
    proposal = Proposal([], {name: [] for name in sorted(names)}, [])
    for path, of_path in sorted(clusters_of.items()):
        if len(of_path) > 1 and path in with_unplaced:
            proposal.undecided.append(path.as_posix())
        elif len(of_path) == len(names):
            proposal.paths.append(path.as_posix())
        else:
            for name in of_path:
                proposal.clusters[name].append(path.as_posix())
    return proposal
