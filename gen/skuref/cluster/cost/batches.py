"""What a plan places, and on top of which nodes: all that is not yet placed, or a dump afresh."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import count, some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.cost.billed_node import NodePricer
from skuref.cluster.cost.charges import Caveat
from skuref.cluster.cost.launch import Launcher
from skuref.cluster.cost.nodes import RunningNode, pods_on
from skuref.cluster.cost.replicas import ReplicaLevel, refuse_too_many, replicas_at, why_no_node
from skuref.cluster.cost.running import dumped_nodes, nodes_at_size
from skuref.cluster.cost.simulation import Batch
from skuref.cluster.explain.coverage import may_hold_pool
from skuref.cluster.reading.running import Running, controllers_of, identity_of
from skuref.cluster.scheduling.schedule import Schedule


class Start(NamedTuple):
    """A batch, and what is known of it before it is packed."""

    batch: Batch
    findings: list[Finding]
    caveats: list[Caveat]
    owners: Mapping[Workload, Workload] = FrozenDict()
    """The workload of the input that made each bound pod."""
    elsewhere: Mapping[Workload, str] = FrozenDict()
    """The workloads that are not Pending if they get no node, each with a clause on why."""
    replaced: list[RunningNode] | None = None
    """The nodes whose pods a repack plans afresh. None unless the plan is a repack."""


def not_yet_placed(
    level: ReplicaLevel, schedule: Schedule, running: Running, launcher: Launcher
) -> Start:
    """Each workload's replicas, less its pods that are bound."""
    nodes, caveats = _existing(schedule, running, launcher)
    wanted, findings = replicas_at(level, schedule.cluster)
    by_identity = {identity_of(workload): workload for workload in wanted}
    owners, placed = {}, Counter[tuple[str, str, str]]()
    for pods, number in (pods_on(nodes) + running.astray).items():
        if known := [owner for owner in controllers_of(pods) if owner in by_identity]:
            owners[pods] = by_identity[known[0]]
            if not pods.at["metadata"]["deletionTimestamp"]:
                placed[known[0]] += number
    replicas, elsewhere = {}, {}
    for workload, number in wanted.items():
        is_bound = workload.kind == "Pod" and workload.spec["nodeName"].prose()
        if is_bound or (waiting := number - placed[identity_of(workload)]) <= 0:
            continue
        if why := why_no_node(workload, schedule) or _why_undecided(workload, schedule):
            elsewhere[workload] = why
        replicas[workload] = waiting
    refuse_too_many(replicas)
    if astray := running.astray.total():
        text = f"{count(astray, 'pod runs', 'pods run')} on nodes that are not in the input."
        caveats.append(Caveat("lower", f"{text} Add the nodes, or pass --repack."))
    if running.nodes and running.nodes[0].pods is None:
        text = "The input has no pods, so the plan assumes that its nodes run only DaemonSets."
        findings.append(codes.PLAN_ASSUMES.at(schedule.cluster.pools[0].at, text))
    ending = frozenset(workload for workload in replicas if workload.ends)
    return Start(Batch(replicas, nodes, ending), findings, caveats, owners, elsewhere)


def _why_undecided(workload: Workload, schedule: Schedule) -> str | None:
    """A clause for a workload that fits no pool, if an unread field or value may give it a node."""
    for entry in schedule.cluster.unread:
        may_take_it = entry.cause in ("field", "values") and may_hold_pool(entry, workload, ())
        if may_take_it and not schedule.may_fit(workload):
            return f"fits no pool that skuref could read, and {entry.reason}"
    return None


def afresh(schedule: Schedule, running: Running, launcher: Launcher) -> Start:
    """A batch of the pods that run. Nodes that no NodePool could replace keep their pods."""
    cluster = schedule.cluster
    if not running.pods:
        problem = (
            "--repack needs running pods. Pass your NodeClasses and the output of "
            "`kubectl get nodes,pods,daemonsets,pdb,nodepools -A -o json`."
        )
        if cluster.is_one_of_several:
            problem += f" Cluster {cluster.name} has none. To plan another cluster, pass --cluster."
        raise InputError(problem, cluster.pools[0].at.file)
    nodes, caveats = _existing(schedule, running, launcher)
    chosen = {"", *(pool.name for pool in cluster.pools if not pool.group and not pool.is_static)}
    if chosen.isdisjoint(node.room.pool for node in nodes):  # The NodePools are yet to be used.
        chosen = {node.room.pool for node in nodes if node.name}
    kept = [node for node in nodes if node.room.pool not in chosen]
    replaced = [node for node in nodes if node.room.pool in chosen]
    replicas = pods_on(replaced) + running.astray
    refuse_too_many(replicas)
    findings = []
    if kept:
        text = (
            f"The nodes of {some(dict.fromkeys(node.pool for node in kept))} keep their pods, "
            "since no NodePool in the input could replace them."
        )
        findings.append(codes.PLAN_ASSUMES.at(cluster.pools[0].at, text))
    return Start(Batch(replicas, kept, grows_groups=False), findings, caveats, replaced=replaced)


def _existing(
    schedule: Schedule, running: Running, launcher: Launcher
) -> tuple[list[RunningNode], list[Caveat]]:
    """The nodes of the dump, and those of each group or static pool that the dump lacks."""
    nodes = dumped_nodes(running, schedule, NodePricer(launcher.catalog, launcher.commitment))
    dumped, unknown = {node.pool for node in nodes}, []
    for template in schedule.templates:
        pool = template.pool
        if pool and (pool.group or pool.is_static) and pool.name not in dumped:
            at_size = nodes_at_size(template, launcher, schedule, nodes)
            if at_size is None:
                unknown.append(pool.name)
            else:
                nodes += at_size
    text = f"The nodes of {some(unknown)} are left out, since their number or type is unknown."
    return nodes, [Caveat("lower", text)] if unknown else []
