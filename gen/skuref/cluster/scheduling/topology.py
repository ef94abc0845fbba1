"""Topology spread and pod affinity among the pods of one batch, as Karpenter counts them."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.frozen import FrozenDict
from skuref.base.kubernetes.pod_topology import Constraint
from skuref.base.kubernetes.pods import Workload
from skuref.base.kubernetes.requirements import ANY_VALUE, ValueSet
from skuref.cluster.scheduling.existing_node import ExistingNode
from skuref.cluster.scheduling.node_claim import NodeClaim
from skuref.cluster.scheduling.pool_types import Requirements, labels_meet
from skuref.cluster.scheduling.refusal import Refusal
from skuref.cluster.scheduling.relaxation import Pod, Policy, relaxations
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.reference.node_models.label_rules import LabelRules

Domain: TypeAlias = str | int
"""A label's value or, for the hostname, a node's number."""


class TopologyGroup:
    """How many of the pods that a constraint selects are in each domain."""

    def __init__(
        self,
        constraint: Constraint,
        domains: Iterable[str],
        owner: Pod,
        terms: Sequence[Requirements],
    ) -> None:
        """A spread counts only nodes that suit one of its `owner`'s required `terms`."""
        self.constraint, self.key, self.kind = constraint, constraint.key, constraint.kind
        self.domains = sorted(domains)
        self.counts: Counter[Domain] = Counter()
        self.hosts: list[int] = []
        """The nodes that a spread by hostname is over. Empty if Karpenter can always add one."""
        self.owner, self._terms = owner, terms

    def counts_node(self, claim: NodeClaim | ExistingNode) -> bool:
        """Whether pods on this node count."""
        if self.constraint.honours_taints and claim.untolerated(self.owner):
            return False
        return not self._terms or any(labels_meet(claim.requirements, term) for term in self._terms)

    def record(self, node: int, requirements: Requirements) -> None:
        """Count a pod. Anti-affinity takes every domain that its node may yet be in."""
        if self.key == keys.HOSTNAME:
            self.counts[node] += 1
        elif not (allowed := requirements.get(self.key, ANY_VALUE)).complement:
            is_settled = len(allowed.values) == 1 or self.kind == "anti-affinity"
            if is_settled:
                self.counts.update(allowed.values)

    def admits_node(self, node: int, selects_itself: bool) -> bool:
        """Whether a constraint on the hostname lets the pod join this node."""
        present = self.counts[node]
        if self.kind == "spread":
            least = present + selects_itself - self.constraint.max_skew
            if least <= 0 or len(self.hosts) < max(self.constraint.min_domains, 1):
                return least <= 0
            return all(self.counts[host] >= least for host in reversed(self.hosts))
        if self.kind == "affinity":
            return bool(present) or (selects_itself and not self.counts)
        return not present

    def next_domains(
        self, of_pod: ValueSet, of_node: ValueSet, selects_itself: bool, is_settled: bool
    ) -> list[str]:
        """The domains to which the pod narrows its node, for any key but the hostname."""
        counts, domains = self.counts, self.domains
        if is_settled:  # A group's first node in a zone makes that zone a domain.
            domains = sorted({*domains, *of_node.values})
        for_pod = [domain for domain in domains if domain in of_pod]
        if self.kind == "spread":
            too_few = len(for_pod) < self.constraint.min_domains
            least = 0 if too_few else min(map(counts.__getitem__, for_pod), default=0)
            most = least + self.constraint.max_skew - selects_itself
            open_ = [d for d in domains if d in of_node and counts[d] <= most]
            return sorted(open_, key=counts.__getitem__)[:1]
        for_both = [domain for domain in for_pod if domain in of_node]
        if self.kind == "anti-affinity":
            return [domain for domain in for_both if not counts[domain]]
        is_first = selects_itself and not any(map(counts.__getitem__, for_pod))
        return for_both[:1] if is_first else [domain for domain in for_both if counts[domain]]


class Topology:
    """Every group of a batch. Equal constraints share one."""

    def __init__(
        self,
        pods: Sequence[Pod],
        pools_for: Callable[[Workload], tuple[NodeClaimTemplate, ...]],
        rules: LabelRules,
    ) -> None:
        """Make the groups from `pods`, which has each workload's pod as it is written.

        `pools_for` gives the pools that add their domains to a workload's constraints.
        """
        self._pools_for, self._rules = pools_for, rules
        self._domains = cache(domains_of)
        self._owned: dict[tuple[Workload, Constraint], TopologyGroup] = {}
        self._inverse_of: dict[Workload, list[TopologyGroup]] = defaultdict(list)
        groups: dict[object, TopologyGroup] = {}
        inverse: dict[Constraint, TopologyGroup] = {}
        for pod in pods:
            for constraint in pod.constraints:
                terms = self._required_terms(pod) if constraint.honours_affinity else ()
                tolerations = pod.tolerations if constraint.kind == "spread" else None
                pools = pools_for(pod.workload)
                identity = (replace(constraint, required=True), terms, tolerations, pools)
                if identity not in groups:
                    groups[identity] = self._group(constraint, pod, terms)
                self._owned[pod.workload, constraint] = groups[identity]
                if constraint.kind == "anti-affinity" and constraint.required:
                    if constraint not in inverse:
                        inverse[constraint] = self._group(constraint, pod, ())
                    self._inverse_of[pod.workload].append(inverse[constraint])
        self._groups = [*groups.values(), *inverse.values()]
        workloads = [pod.workload for pod in pods]
        self._selecting = _by_selected(groups.values(), workloads)
        self._shunning = _by_selected(inverse.values(), workloads)

    def rules(self, pod: Pod) -> "PodTopology":
        """The groups that bear on a pod: its own, and the anti-affinity of others toward it."""
        workload = pod.workload
        groups = [self._owned[workload, constraint] for constraint in pod.constraints]
        groups += self._shunning[workload]
        pairs = [(group, group in self._selecting[workload]) for group in dict.fromkeys(groups)]
        return PodTopology(
            pod,
            [pair for pair in pairs if pair[0].key == keys.HOSTNAME],
            [pair for pair in pairs if pair[0].key != keys.HOSTNAME],
        )

    def add_node(self, number: int, node: ExistingNode) -> None:
        """Add the domains of a node whose labels are settled."""
        for group in self._groups:
            if group.key != keys.HOSTNAME:
                for domain in node.requirements.get(group.key, ANY_VALUE).values:
                    if domain not in group.domains and group.counts_node(node):
                        insort(group.domains, domain)
            elif self._spreads_over_existing_nodes(group) and group.counts_node(node):
                group.hosts.append(number)

    def _spreads_over_existing_nodes(self, group: TopologyGroup) -> bool:
        return group.kind == "spread" and not self._pools_for(group.owner.workload)

    def record(self, workload: Workload, node: int, claim: NodeClaim | ExistingNode) -> None:
        """Count a pod that has joined a node."""
        for group in self._selecting[workload]:
            if group.counts_node(claim):
                group.record(node, claim.requirements)
        for group in self._inverse_of[workload]:
            group.record(node, claim.requirements)

    def _required_terms(self, pod: Pod) -> tuple[Requirements, ...]:
        steps = relaxations(pod.workload, self._rules, Policy(preferences=False))
        return tuple(step.strict for step in steps)

    def _group(
        self, constraint: Constraint, pod: Pod, terms: Sequence[Requirements]
    ) -> TopologyGroup:
        key = self._rules.canonical(constraint.key)
        tolerated = (
            template
            for template in self._pools_for(pod.workload)
            if not (constraint.honours_taints and template.untolerated(pod))
        )
        domains = {domain for template in tolerated for domain in self._domains(template, key)}
        return TopologyGroup(replace(constraint, key=key), domains, pod, terms)


def domains_of(template: NodeClaimTemplate, key: str) -> set[str]:
    """The values of a key that a pool adds to a spread, even where no node can be."""
    allowed, index = template.types.requirements.get(key, ANY_VALUE), template.index
    own = template.types.stated.get(key, ANY_VALUE)
    offered = (v for v, types in index.values(key).items() if types & index.launchable.possible)
    stated = () if own.complement else own.values
    return {*stated, *(value for value in offered if value in allowed)}


class PodTopology(NamedTuple):
    """The groups that bear on one pod, each with whether it selects the pod."""

    pod: Pod
    by_hostname: list[tuple[TopologyGroup, bool]]
    by_label: list[tuple[TopologyGroup, bool]]

    def refusing(self, node: int) -> TopologyGroup | None:
        """A group on the hostname that keeps the pod off a node."""
        return next(
            (g for g, counts_itself in self.by_hostname if not g.admits_node(node, counts_itself)),
            None,
        )

    def admits(self, labels: Requirements) -> bool:
        """Whether the other groups let the pod onto a node that has these labels."""
        has_keys = all(
            group.key in labels for group, _ in self.by_label if group.kind != "anti-affinity"
        )
        keyed = self._replace(by_label=[pair for pair in self.by_label if pair[0].key in labels])
        return has_keys and not isinstance(keyed.requirements(labels, is_settled=True), Refusal)

    def refusing_key(self, node: int, labels: Requirements) -> str | None:
        """The key of a group that keeps the pod off a node that has these labels."""
        if self.refusing(node):
            return keys.HOSTNAME
        alone = (self._replace(by_label=[pair]) for pair in self.by_label)
        return next((rule.by_label[0][0].key for rule in alone if not rule.admits(labels)), None)

    def requirements(
        self, of_node: Requirements, is_settled: bool = False
    ) -> Requirements | Refusal:
        """What the other groups add to a node's requirements."""
        added: dict[str, ValueSet] = {}
        for group, selects_itself in self.by_label:
            key = group.key
            of_pod = self.pod.strict.get(key, ANY_VALUE)
            domains = group.next_domains(
                of_pod, of_node.get(key, ANY_VALUE), selects_itself, is_settled
            )
            allowed = ValueSet(frozenset(domains))
            added[key] = added[key] & allowed if key in added else allowed
            if added[key].empty:
                return Refusal("topology", key)
        return FrozenDict(added)


def _by_selected(
    groups: Iterable[TopologyGroup], workloads: Sequence[Workload]
) -> Mapping[Workload, list[TopologyGroup]]:
    """For each workload, the groups that select its pods."""
    by_label = defaultdict(list)
    for workload in workloads:
        for pair in workload.labels.items():
            by_label[pair].append(workload)
    by_workload: dict[Workload, list[TopologyGroup]] = defaultdict(list)
    for group in groups:
        selector, candidates = group.constraint.selector, workloads
        for key, allowed in (selector.labels or {}).items():
            if allowed.values and not allowed.complement:
                having = [w for value in sorted(allowed.values) for w in by_label[key, value]]
                candidates = min(candidates, having, key=len)
        for workload in candidates:
            if workload.is_selected_by(selector):
                by_workload[workload].append(group)
    return by_workload
