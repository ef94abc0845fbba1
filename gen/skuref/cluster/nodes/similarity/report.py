"""The verdict on the node groups in some files: which groups there are, and what was not judged."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, natural, some
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.nodes import read_observations
from skuref.base.report.blocks import Bullets, Chapter, Paragraph, ReportBlock, Section, Series
from skuref.cluster.nodes.similarity import node_groups
from skuref.cluster.nodes.similarity.flavours import autoscaler_release, flavours, guess_flavour
from skuref.cluster.nodes.similarity.node_groups import AutoscalerFlags, Group, Pair
from skuref.cluster.nodes.similarity.planned_groups import NOT_EVALUATED, planned_groups
from skuref.reference.catalog import Catalog
from skuref.reference.node_models.registry import read_node_groups
from skuref.reference.query.export import document

_FREE_RESOURCES = "free resources"
_WITH_REASON = {_FREE_RESOURCES: f"{_FREE_RESOURCES}, since the input has no pods"}
_PAIRS = 6


class Similarity(NamedTuple):
    """The verdict on each pair of groups, and what was not judged."""

    flavour: str
    groups: list[Group]
    pairs: list[Pair]
    not_evaluated: list[str]


class GroupsRead(NamedTuple):
    """The groups in some files, and the release of cluster-autoscaler if the files hold that."""

    groups: list[Group]
    warnings: list[str]
    release: str | None


def read_groups(
    paths: Sequence[str], group_by: Sequence[str], load_catalog: Callable[[], Catalog]
) -> GroupsRead:
    """A group is judged by its real nodes, or else by its file."""
    pools: list[NodePool] = []
    releases: list[str] = []

    def take_groups(manifest: Manifest) -> bool:
        if release := autoscaler_release(manifest):
            releases.append(release)
        described = read_node_groups(manifest)
        pools.extend(described)
        return bool(described)

    nodes = read_observations(paths, take_groups).nodes
    if not nodes and not pools:
        problem = "a CSV of measurements has no labels. Pass the output of `kubectl get nodes`."
        raise InputError(problem, ", ".join(paths))
    real = node_groups.groups(nodes, group_by)
    oldest = min(releases, key=natural, default=None)
    if not pools:
        return GroupsRead(real, [], oldest)
    planned, warnings = planned_groups(pools, load_catalog())
    names = {group.name for group in real}
    unbuilt = (group for group in planned if group.name not in names)
    return GroupsRead([*real, *unbuilt], warnings, oldest)


def judge_groups(groups: list[Group], options: AutoscalerFlags, flavour: str | None) -> Similarity:
    """With no flavour, it is told from the nodes."""
    flavour = flavour or guess_flavour([group.sample for group in groups])
    not_evaluated = []
    if not options.only_labels and any(group.sample.requested is None for group in groups):
        not_evaluated.append(_FREE_RESOURCES)
    if any(not group.nodes for group in groups):
        not_evaluated += NOT_EVALUATED
    pairs = node_groups.pairs(groups, options._replace(flavour=flavour))
    if options.release is None:
        not_evaluated += _needs_new_release(groups, pairs, options, flavour)
    return Similarity(flavour, groups, pairs, not_evaluated)


def _needs_new_release(
    groups: list[Group], pairs: list[Pair], options: AutoscalerFlags, flavour: str
) -> Iterator[str]:
    """A clause for each label that only newer releases ignore, if a similar pair differs in it."""
    labels = {group.name: group.sample.labels for group in groups}
    similar = [(labels[pair.a], labels[pair.b]) for pair in pairs if pair.similar]
    for key, firsts in flavours()[flavour].ignores_since.items():
        is_compared = not options.only_labels and key not in options.ignore_labels
        if is_compared and any(a.get(key) != b.get(key) for a, b in similar):
            yield (
                f"cluster-autoscaler's release, since only {some(firsts)} and later ignore {key} "
                f"(add its Deployment to the input, or pass it --balancing-ignore-label={key})"
            )


def similarity_report(similarity: Similarity, verbose: bool) -> Iterator[ReportBlock]:
    """The similar pairs, and then the others, with those that differ least first."""
    flavour, groups, pairs, not_evaluated = similarity
    similar = [f"{pair.a} and {pair.b}" for pair in pairs if pair.similar]
    yield Paragraph(
        f"{len(similar):,} of {count(len(pairs), 'pair')} similar, "
        f"among {count(len(groups), 'group')} ({flavour} flavour).",
        is_lead=True,
    )
    if similar:
        yield Paragraph(f"Similar: {some(similar, len(similar) if verbose else 10)}")
    others = [pair for pair in pairs if not pair.similar]
    others.sort(key=lambda pair: len(pair.blockers))
    blocks: list[ReportBlock] = [
        Series(others, partial(_differences, flavour), _PAIRS, "pair", " with more differences")
    ]
    if verbose:
        samples = ", ".join(f"{group.sample.name} for {group.name}" for group in groups)
        blocks.append(Paragraph(f"One node stands for each group: {samples}."))
    if not_evaluated:
        listed = "; ".join(_WITH_REASON.get(what, what) for what in not_evaluated)
        blocks.append(Paragraph(f"skuref did not check {listed}."))
    yield Chapter(blocks)


def _differences(flavour: str, pair: Pair) -> list[ReportBlock]:
    lines = []
    for blocker in pair.blockers:
        sides = ("absent" if side is None else side or '""' for side in (blocker.a, blocker.b))
        remedy = "No ratio allows this. Use --balancing-label to compare only labels."
        if blocker.flag:
            remedy = f"Pass {blocker.flag} to cluster-autoscaler."
        if blocker.flag and (firsts := flavours()[flavour].ignores_since.get(blocker.key)):
            remedy += f" Or upgrade it: {some(firsts)} and later ignore this label."
        lines.append(f"The {blocker.kind} {blocker.key} differs: {' and '.join(sides)}. {remedy}")
    return [Section(f"{pair.a} and {pair.b} are not similar", [Bullets(lines)])]


def as_json(similarity: Similarity, warnings: Sequence[str]) -> bytes:
    """Every group and every pair."""
    return document(
        flavour=similarity.flavour,
        groups=[
            {"name": group.name, "nodes": group.nodes, "node": group.sample.name}
            for group in similarity.groups
        ],
        pairs=similarity.pairs,
        not_evaluated=similarity.not_evaluated,
        warnings=warnings,
    )
