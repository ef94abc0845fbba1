"""What a change leaves unknown of a pool or of a plan. Such a change is not checked in full."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product

from skuref.base.core import keys
from skuref.base.core.quantity import ZERO
from skuref.base.core.wording import count, some
from skuref.base.documents import Field
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool
from skuref.base.kubernetes.taints import PREFER_NO_SCHEDULE
from skuref.cluster.cost.charges import hourly_if_known
from skuref.cluster.explain.catalog_gaps import gaps
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.reading.definitions import ObjectName
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.edited_fields import Definition, comparable, members_of
from skuref.cluster.review.pairing import paired_definitions, paired_pools
from skuref.cluster.review.pending import Outcome
from skuref.cluster.review.pools import PoolEdit, hides_its_types, kept_pools
from skuref.cluster.review.references import ClusterObjects
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.registry import identifying_fields

_TAGS = {"tags", "tags_all", "resource_labels"}
_FOUND_IN_CLOUD = (
    *("subnetSelectorTerms", "securityGroupSelectorTerms", "role", "instanceProfile"),
    *("vnetSubnetID", "subnet_ids", "subnets", "node_role_arn", "vnet_subnet_id", "pod_subnet_id"),
)
"""The fields of a NodeClass or a node group that must match something in the cloud."""
_SUBNET_LISTS = ("subnetSelectorTerms", "subnet_ids", "subnets")
_AUTOSCALER = re.compile(r"cluster[-_]?autoscaler", re.IGNORECASE)
_IS_DEFAULT = ("metadata", "annotations", "storageclass.kubernetes.io/is-default-class")
_IMMUTABLE = {
    "Deployment": ("selector",),
    "DaemonSet": ("selector",),
    "StatefulSet": ("selector", "serviceName", "volumeClaimTemplates"),
    "PersistentVolumeClaim": ("accessModes", "selector", "storageClassName", "volumeMode"),
}
"""The keys of each kind's `spec` that the API server lets no update change."""
_TOLERATED_BY_ADD_ONS = {"CriticalAddonsOnly"}.union(
    *(cloud.add_on_tolerations for cloud in CLOUDS.values())
)
_OF_ANY_NODE = (keys.CPU, keys.MEMORY, keys.NODES)
_FEWEST_PODS = 5
"""A node's network, proxy, storage and logging agents may take this many pods."""
_NOT_MODELLED: Mapping[str, Sequence[tuple[str, ...]]] = {
    "StorageClass": [
        ("provisioner",),
        ("volumeBindingMode",),
    ],
    "RuntimeClass": [("handler",)],
    "Namespace": [
        ("metadata", "labels", "pod-security.kubernetes.io/enforce"),
        ("metadata", "annotations", "scheduler.alpha.kubernetes.io/node-selector"),
    ],
}


def unknown_in_pools(old: Schedule, new: Schedule, edits: Sequence[PoolEdit]) -> Iterator[Unread]:
    """An entry for each pool of which a change leaves something unknown."""
    edited = {edit.pool for edit in edits if {*edit.fields, *edit.node_class_fields} - _TAGS}
    for was, now in paired_pools(old, new):
        if not (now and now.pool) or hides_its_types(now) or new.is_rejected(now):
            continue
        clauses = [*_not_in_catalog(was, now, now.pool.name in edited), *_undecided(was, now)]
        if 0 < _most_pods(now) < _FEWEST_PODS and not (was and _most_pods(was) == _most_pods(now)):
            pods = count(_most_pods(now), "pod")
            clauses.append(f"a node holds at most {pods}, and the cloud's DaemonSets may fill it")
        if was and was.pool and was.pool.group and now.pool.group:
            clauses += _unknown_sizes(was.pool.group, now.pool.group)
            if _is_evaluated(was) and not _is_evaluated(now):
                clauses.append("skuref can no longer tell how much room its nodes have")
        if clauses:
            yield _entry(now.pool.at, f"in pool {now.pool.name}, {'; '.join(clauses)}")


def _most_pods(template: NodeClaimTemplate) -> int:
    return template.amounts("allocatable", keys.PODS).largest(template.selected.possible) // 1000


def unknown_for_add_ons(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry if the last pool that takes the cloud's own pods no longer does."""
    had = [pool.name for pool in old.pools if _takes_add_ons(pool)]
    if had and new.pools and not any(map(_takes_add_ons, new.pools)):
        reason = (
            "every pool now has a taint or a maximum of 0, so the cloud's own pods, such as "
            "CoreDNS, may have no node"
        )
        yield _entry(
            next((pool for pool in new.pools if pool.name in had), new.pools[0]).at, reason
        )


def _takes_add_ons(pool: NodePool) -> bool:
    most = pool.replicas
    if group := pool.group:
        most = group.max_size.nodes if group.max_size else group.size
    is_open = all(
        taint.effect == PREFER_NO_SCHEDULE or taint.key in _TOLERATED_BY_ADD_ONS
        for taint in pool.taints or ()
    )
    return is_open and most != 0 and all(pool.limits.get(key) != ZERO for key in _OF_ANY_NODE)


def unknown_in_plan(before: Outcome, after: Outcome, at: Field) -> Iterator[Unread]:
    """An entry if the cost was known and no longer is, and likewise whether all pods get a node."""
    if hourly_if_known(before.nodes) is not None and hourly_if_known(after.nodes) is None:
        yield _entry(at, "the cost is no longer known, since a planned node has no price")
    if after.undecided > before.undecided:
        pods = count(after.undecided, "pod needs", "pods need")
        yield _entry(at, f"{pods} more nodes, and skuref cannot tell how many of them will get one")


def unknown_growth(old: Cluster, new: Cluster, before: Outcome, after: Outcome) -> Iterator[Unread]:
    """An entry for each EKS group that must newly grow, if the files show nothing to grow it.

    AKS and GKE run the autoscaler themselves, for each pool that has a maximum.
    """
    names = [
        *(f"{pod.name} {pod.spec.get('containers').value}" for pod in new.workloads),
        *(f"{entry.reason} {entry.remote} {entry.pool_text}" for entry in new.unread),
    ]
    if any(map(_AUTOSCALER.search, names)):
        return
    for was, now in paired_definitions(old, new):
        if not (now and now.group and now.group.cloud == "aws" and now in after.grown):
            continue
        had_to_grow = was in before.grown
        if was and was.group and had_to_grow and (was.group.size or 0) <= (now.group.size or 0):
            continue
        reason = (
            f"{count(after.grown[now], 'pod gets', 'pods get')} a node only if pool {now.name} "
            "grows, and the files show no cluster-autoscaler to grow it"
        )
        yield _entry(now.at, reason)


def unknown_without_karpenter(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry if the files stop running Karpenter while they still have NodePools."""
    pools = [pool for pool in new.pools if not pool.group]
    if pools and old.controllers and not new.controllers:
        reason = (
            f"{old.controllers[0].title} is removed or stopped. Unless Karpenter runs by other "
            f"means, no node is launched for {some([pool.name for pool in pools])}"
        )
        yield _entry(pools[0].at, reason)


def unknown_at_launch(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry for each edit after which only the cluster can tell if new nodes become ready."""
    known = {
        comparable(taint.get("key").value) for pool in old.pools for taint in _startup_taints(pool)
    }
    for pool in new.pools:
        for taint in _startup_taints(pool):
            key = taint.get("key").value
            if comparable(key) not in known and taint.get("effect").value != "PreferNoSchedule":
                reason = (
                    f"pool {pool.name} gains the startup taint {key}. Its new nodes take no pods "
                    "until something removes that taint, and skuref cannot tell if anything does"
                )
                yield _entry(taint, reason)
    for was, now in kept_pools(old, new):
        for key in _FOUND_IN_CLOUD:
            before, after = _launch_setting(was, key), _launch_setting(now, key)
            if before and after and _alternatives(before).isdisjoint(_alternatives(after)):
                reason = (
                    f"pool {now.pool.name} gets a different {key}. If that matches nothing in the "
                    "cloud, no node is launched"
                )
                yield _entry(after, reason)
            elif now.pool.group and before and not after:
                reason = f"pool {now.pool.name} no longer has {key}, which it may need to launch"
                yield _entry(now.pool.at, reason)
            elif key in _SUBNET_LISTS and after and _is_narrowed(before, after, now.pool):
                reason = (
                    f"pool {now.pool.name} has fewer subnets in {key}. A subnet is in one zone, so "
                    "the pool may lose a zone that pods or volumes need"
                )
                yield _entry(after, reason)


def _launch_setting(definition: Definition, key: str) -> Field:
    """A field of a pool's NodeClass, or of a node group or else the module that makes it."""
    if definition.node_class:
        return definition.node_class.get("spec", key)
    return definition.pool.at.get(key) or definition.pool.at.root.get(key)


def _is_narrowed(before: Field, after: Field, pool: NodePool) -> bool:
    """Whether a list of subnets loses one. A node group that lists none has all its cluster's."""
    return bool(_alternatives(before) - _alternatives(after) if before else pool.group)


def _startup_taints(pool: NodePool) -> list[Field]:
    return members_of(pool.spec.get("startupTaints"))


def _alternatives(field: Field) -> set[Hashable]:
    terms = field.value if isinstance(field.value, list) else [field.value]
    return set(map(comparable, terms))


def unknown_in_objects(before: ClusterObjects, after: ClusterObjects) -> Iterator[Unread]:
    """An entry for each edit to a field that bears on pods, in a kind that is modelled in part."""
    had, has = (
        [root for root in side.of_kind("StorageClass") if root.get(*_IS_DEFAULT).value == "true"]
        for side in (before, after)
    )
    if had and not has:
        yield _entry(had[0], "no StorageClass is the default now, so a new claim must name one")
    for kind, key in identifying_fields():
        for was, now in zip(before.of_kind(kind), after.of_kind(kind), strict=False):
            stated, field = (root.get(*key.split(".")) for root in (was, now))
            if stated and stated.value != field.value:
                yield _entry(field or now, f"{key} changes, so the file describes another cluster")
    for kind, names in _IMMUTABLE.items():
        earlier = {ObjectName.of(root): root for root in before.of_kind(kind)}
        current = {ObjectName.of(root): root for root in after.of_kind(kind)}
        for (name, now), key in product(current.items(), names):
            was, field = earlier.get(name, now).get("spec", key), now.get("spec", key)
            if was and comparable(was.value) != comparable(field.value):
                reason = f"{name} changes {key}, which takes effect only if it is deleted first"
                yield _entry(field or now, reason)
    for kind, paths in _NOT_MODELLED.items():
        earlier = {ObjectName.of(root): root for root in before.of_kind(kind)}
        current = {ObjectName.of(root): root for root in after.of_kind(kind)}
        for (name, now), path in product(current.items(), paths):
            if name in earlier and earlier[name].get(*path).value != now.get(*path).value:
                reason = f"{name} changes {path[-1]}, and skuref cannot tell how that affects pods"
                yield _entry(now.get(*path) or now, reason)


def _entry(at: Field, reason: str) -> Unread:
    return Unread(file=at.file, line=at.line, reason=reason, cause="changed")


def _not_in_catalog(
    was: NodeClaimTemplate | None, now: NodeClaimTemplate, is_edited: bool
) -> Iterator[str]:
    """A gap that the base had counts only if it keeps an edit from being evaluated at all."""
    missing = _missing(now)
    if was and (now.selected.possible or not is_edited):
        earlier = _missing(was)
        missing = [value for value in missing if value not in earlier]
    if missing:
        yield f"the catalog lacks {some(missing)}"


def _missing(template: NodeClaimTemplate) -> list[str]:
    """What a pool asks for that may be real, and any type of a group that the catalog lacks."""
    group = template.pool.group if template.pool else None
    if group is None:
        return gaps(template.types)
    if template.selected.possible:
        return [value for value in gaps(template.types) if value in group.types]
    return [name for name in group.types if name not in template.index.position]


def _undecided(was: NodeClaimTemplate | None, now: NodeClaimTemplate) -> Iterator[str]:
    """A pool may gain undecided types, as long as it has a sure one and keeps those it had."""
    index, undecided = now.index, now.selected.undecided
    earlier = was.types.requirements if was else {}
    unsettled = [
        key
        for key, allowed in now.types.requirements.items()
        if allowed != earlier.get(key) and index.label(key, allowed).undecided & undecided
    ]
    names = set(index.names(undecided))
    were_sure = names.intersection(was.index.names(was.selected.sure)) if was else set()
    if were_sure or (unsettled and not now.selected.sure):
        cause = f", since its data lacks {some(map(keys.short, unsettled))}"
        subject = count(len(were_sure or names), "type is", "types are")
        yield f"skuref cannot tell whether {subject} allowed{cause if unsettled else ''}"


def _unknown_sizes(was: NodeGroup, now: NodeGroup) -> Iterator[str]:
    if was.size is not None and now.size is None:
        yield "the number of nodes is no longer known"
    if _has_known_bound(was) and not _has_known_bound(now):
        yield "the maximum size is no longer known"


def _has_known_bound(group: NodeGroup) -> bool:
    return group.max_size is None or group.max_size.nodes is not None


def _is_evaluated(template: NodeClaimTemplate) -> bool:
    return not (template.types.config and template.types.config.unevaluated)
