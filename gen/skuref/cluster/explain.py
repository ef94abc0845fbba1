"""From manifests to an explanation: what each pool selects, what fits, and what is amiss."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from skuref.catalog.loading import NODE_CLASS_CLOUDS
from skuref.clouds import CLOUDS
from skuref.cluster import advice, autoscaling, checks, vocabulary
from skuref.cluster.autoscaling import Target
from skuref.cluster.findings import LEVELS, Finding, finding
from skuref.cluster.fit import Placement, Room, place
from skuref.cluster.overlays import overlay
from skuref.cluster.selection import Selection
from skuref.cluster.shelves import Shelves
from skuref.errors import InputError
from skuref.kubernetes import autoscalers, karpenter, pods
from skuref.kubernetes.autoscalers import Autoscaler
from skuref.kubernetes.karpenter import NodePool, Overlay
from skuref.kubernetes.objects import Manifest, read_manifests
from skuref.kubernetes.pods import Workload
from skuref.wording import near

_NEVER_EVALUATED = (
    "live capacity, quotas and reservations",
    "AMI and image compatibility",
    "price",
)
_REJECTIONS = ("removed-key", "restricted-key", "too-many-requirements")
_KINDS_BY_GROUP = {
    "apps": ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling": ("HorizontalPodAutoscaler",),
    "batch": ("CronJob", "Job"),
    "karpenter.sh": ("NodeOverlay", "NodePool", "Provisioner"),
    **{c.vocabulary.api_groups[0]: c.vocabulary.node_class_kinds for c in CLOUDS.values()},
}
_ADMISSION = "LimitRange defaults and injected sidecars"


class Cluster(NamedTuple):
    """The objects in the manifests that bear on scheduling."""

    pools: list[NodePool]
    node_classes: list[Manifest]
    overlays: list[Overlay]
    daemon_sets: list[Workload]
    workloads: list[Workload]
    autoscalers: list[Autoscaler]


class Outlook(NamedTuple):
    """One workload in every pool, in the order in which Karpenter tries them."""

    workload: Workload
    placements: list[Placement]
    cpu_at_target: float | None
    """In millicores, if an HPA steers the workload."""

    def placement_in(self, room: Room) -> Placement:
        return next(each for each in self.placements if each.room is room)

    @property
    def first_fit(self) -> Placement | None:
        sure = (placement for placement in self.placements if placement.fits.sure)
        possible = (placement for placement in self.placements if placement.fits.possible)
        return next(sure, None) or next(possible, None)


class Explanation(NamedTuple):
    rooms: list[Room]
    outlooks: list[Outlook]
    targets: list[Target]
    findings: list[Finding]
    not_evaluated: list[str]

    def is_rejected(self, selection: Selection) -> bool:
        """Whether the API server would refuse the pool, whatever it selects."""
        return any(
            each.pool == selection.name and each.code in _REJECTIONS for each in self.findings
        )

    @property
    def pools(self) -> list[Selection]:
        return [room.selection for room in self.rooms if room.selection.pool]


def read_cluster(paths: Iterable[str]) -> Cluster:
    paths = list(paths)
    manifests = read_manifests(paths)
    _refuse_misspelt_kinds(manifests)
    runners = [
        pods.read_workload(each)
        for each in _without_offspring(manifests)
        if each.kind in pods.KINDS
    ]
    cluster = Cluster(
        pools=[karpenter.read_pool(each) for each in manifests if karpenter.is_pool(each)],
        node_classes=[each for each in manifests if each.kind in NODE_CLASS_CLOUDS],
        overlays=[karpenter.read_overlay(each) for each in manifests if each.kind == "nodeoverlay"],
        daemon_sets=[each for each in runners if each.kind == "DaemonSet"],
        workloads=[each for each in runners if each.kind != "DaemonSet"],
        autoscalers=[
            autoscalers.read_autoscaler(m) for m in manifests if m.kind == autoscalers.KIND
        ],
    )
    if not (cluster.pools or runners or cluster.autoscalers):
        names = ", ".join("<stdin>" if path == "-" else path for path in paths)
        raise InputError("holds no NodePool, workload or HorizontalPodAutoscaler", names)
    return cluster


def _refuse_misspelt_kinds(manifests: list[Manifest]) -> None:
    """Other kinds are passed over in silence, which must not be the fate of a typing slip."""
    for each in {each.kind: each for each in manifests}.values():
        group = each.root["apiVersion"].prose().partition("/")[0]
        meant = near(each.kind, _KINDS_BY_GROUP.get(group, ()), 1, cutoff=0.85)
        if meant and meant[0].lower() != each.kind:
            raise each.root["kind"].error(f"{group} has no such kind. Did you mean {meant[0]}?")


def _without_offspring(manifests: list[Manifest]) -> Iterator[Manifest]:
    """A dump of a live cluster has each Deployment again as ReplicaSets and Pods."""
    present = {(each.kind, each.namespace, each.name) for each in manifests}
    for each in manifests:
        owners = each.root["metadata"]["ownerReferences"] if each.kind in pods.KINDS else ()
        named = [
            (owner["kind"].prose().lower(), each.namespace, owner["name"].prose())
            for owner in owners
        ]
        if present.isdisjoint(named):
            yield each


def explain(cluster: Cluster, shelves: Shelves) -> Explanation:
    findings: list[Finding] = []
    runners = [*cluster.daemon_sets, *cluster.workloads]
    asked_by_pods = {line.key for each in runners for line in each.lines}
    rooms = []
    for selection, notes in _selections(cluster, shelves, findings):
        overlaid, problems = overlay(selection, cluster.overlays)
        room = Room(selection, overlaid, cluster.daemon_sets)
        rooms.append(room)
        findings += problems
        if pool := selection.pool:
            notes += checks.check_pool(pool, selection, shelves.corrected_keys, asked_by_pods)
            notes += advice.corrections_for_pool(pool, room)
        findings += (replace(each, pool=selection.name) for each in notes)

    targets = []
    for autoscaler in cluster.autoscalers:
        workload = autoscaling.scaled_by(autoscaler, cluster.workloads)
        for metric in autoscaler.cpu_metrics:
            target, problems = autoscaling.read_target(autoscaler, metric, workload)
            targets.append(target)
            findings += problems

    for each in runners:
        findings += checks.check_workload(
            each, [room.selection for room in rooms], shelves.corrected_keys
        )
    outlooks = [_outlook(each, rooms, targets, findings) for each in cluster.workloads]
    return Explanation(rooms, outlooks, targets, _in_order(findings), _not_evaluated(cluster))


def _outlook(
    workload: Workload, rooms: list[Room], targets: list[Target], findings: list[Finding]
) -> Outlook:
    placements = [place(workload, room) for room in rooms]
    own = [target for target in targets if target.workload is workload]
    findings += checks.check_placements(workload, placements)
    for correction in advice.corrections_for_workload(workload, placements):
        if all(each.rule != correction.rule for each in findings):  # The mend is the same for all.
            findings.append(correction)
    findings += advice.real_memory(workload, placements)
    for target in own:
        findings += autoscaling.node_findings(target, placements)
    at_target = max((target.millicores for target in own if target.millicores), default=None)
    return Outlook(workload, placements, at_target)


def _selections(
    cluster: Cluster, shelves: Shelves, findings: list[Finding]
) -> Iterator[tuple[Selection, list[Finding]]]:
    """Heavier pools first and, on a tie, the later name. With no pool, each whole cloud."""
    if not cluster.pools:
        for cloud in shelves.clouds:
            classes = [
                each.root for each in cluster.node_classes if NODE_CLASS_CLOUDS[each.kind] == cloud
            ]
            shelf = shelves.shelf(cloud, classes[0] if len(classes) == 1 else None, None)
            yield Selection(None, shelf), []
    for pool in sorted(cluster.pools, key=lambda pool: (pool.weight, pool.name), reverse=True):
        node_class = _node_class(pool, cluster.node_classes)
        for cloud in _clouds(pool, node_class) or shelves.clouds:
            if cloud not in shelves.clouds:
                message = (
                    f"Pool {pool.name} is for {CLOUDS[cloud].title}, "
                    "of which the sources have no types. Add one with --source."
                )
                findings.append(finding("error", "no-source", pool.at, message))
                continue
            shelf = shelves.shelf(
                cloud, node_class.root if node_class else None, pool.kubelet or None
            )
            notes = [
                Finding(
                    "warning",
                    "node-class-unknown",
                    f"{doubt.problem}, so what depends on it is unknown.",
                    doubt.file,
                    doubt.line,
                )
                for doubt in shelf.doubts
            ]
            if node_class is None:
                message = (
                    f"The NodeClass of pool {pool.name} is not among the manifests. "
                    f"Assuming {shelf.configuration}."
                )
                notes.append(finding("note", "node-class-missing", pool.at, message))
            yield Selection(pool, shelf), notes


def _node_class(pool: NodePool, classes: list[Manifest]) -> Manifest | None:
    """Of several with one name, as in a folder of clusters, the one in the pool's own file."""
    cloud = vocabulary.cloud_of_reference(pool)
    named = [
        each
        for each in classes
        if each.name == pool.class_ref.name and cloud in (None, NODE_CLASS_CLOUDS[each.kind])
    ]
    nearest = [each for each in named if each.root.file == pool.at.file] or named
    if any(each.root.value.get("spec") != nearest[0].root.value.get("spec") for each in nearest):
        places = ", ".join(f"{each.root.file}:{each.root.line}" for each in nearest)
        raise pool.at.error(
            f"its NodeClass is defined in different ways, at {places}. Pass one cluster's files."
        )
    return nearest[0] if nearest else None


def _clouds(pool: NodePool, node_class: Manifest | None) -> list[str]:
    if node_class:
        return [NODE_CLASS_CLOUDS[node_class.kind]]
    if referenced := vocabulary.cloud_of_reference(pool):
        return [referenced]
    lines = [*pool.requirements, *pool.labels]
    return vocabulary.clouds_of_keys(lines) or vocabulary.clouds_of_type_names(lines)


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(
        dict.fromkeys(findings), key=lambda f: (LEVELS.index(f.level), f.file, f.line or 0)
    )


def _not_evaluated(cluster: Cluster) -> list[str]:
    used = [
        name for each in (*cluster.workloads, *cluster.daemon_sets) for name in each.not_evaluated
    ]
    if cluster.workloads:
        used.append(_ADMISSION)
    if any(each.has_other_metrics for each in cluster.autoscalers):
        used.append("HPA metrics other than CPU")
    return list(dict.fromkeys([*used, *_NEVER_EVALUATED]))
