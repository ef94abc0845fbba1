"""The schedule stage: every pool's template, and where each workload's pod would go."""

from pathlib import Path

from skuref.base.kubernetes.manifests import read_manifests
from skuref.base.kubernetes.node_pools import read_pool
from skuref.base.kubernetes.pods import Workload
from skuref.base.kubernetes.taints import PREFER_NO_SCHEDULE
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.scheduling.node_overlays import apply_node_overlays
from skuref.cluster.scheduling.placement import Placement, place, why_never_tried
from skuref.cluster.scheduling.relaxation import Pod, Policy, relaxations
from skuref.cluster.scheduling.resolution import Resolution, resolve
from skuref.cluster.scheduling.template import NodeClaimTemplate


class Schedule:
    """A cluster's pools, and placements made on demand. Those of `earlier` that hold are kept."""

    def __init__(
        self,
        resolution: Resolution,
        earlier: "Schedule | None" = None,
        ignore_preferences: bool = False,
    ) -> None:
        cluster = resolution.cluster
        self.resolution, self.cluster = resolution, cluster
        options = cluster.controller.options if cluster.controller else {}
        taints = (taint for pool in cluster.pools for taint in pool.taints or ())
        self.policy = Policy(
            preferences=options.get("PREFERENCE_POLICY") != "Ignore" and not ignore_preferences,
            strict_min_values=options.get("MIN_VALUES_POLICY") != "BestEffort",
            has_soft_taints=any(taint.effect == PREFER_NO_SCHEDULE for taint in taints),
        )
        basis = (self.policy, cluster.daemon_sets)
        if earlier and (earlier.policy, earlier.cluster.daemon_sets) != basis:
            earlier = None
        self._earlier = earlier
        self.overlaid = apply_node_overlays(cluster.node_overlays, resolution.pools)
        kept = {(t.types, t.node_overlays): t for t in earlier.templates} if earlier else {}
        self.templates: list[NodeClaimTemplate] = []
        for types in resolution.pools:
            node_overlays = self.overlaid.reaches.get(types, ())
            self.templates.append(
                kept.get((types, node_overlays))
                or NodeClaimTemplate(types, node_overlays, cluster.daemon_sets, self.policy)
            )
        self.templates.sort(key=self.is_rejected)
        self._steps: dict[tuple[Workload, str], list[Pod]] = earlier._steps if earlier else {}
        self._built_in: dict[Path, Schedule] = {}
        self._placements: dict[tuple[Workload, NodeClaimTemplate], Placement] = {}

    def is_rejected(self, template: NodeClaimTemplate) -> bool:
        """Whether the API server or Karpenter would refuse the pool, whatever it selects."""
        return template.pool in self.resolution.rejected

    @property
    def planned(self) -> list[NodeClaimTemplate]:
        """The pools of which Karpenter launches nodes for pending pods."""
        tried = (t for t in self.templates if t.is_provisioned and not why_never_tried(t.pool))
        return [template for template in tried if not self.is_rejected(template)]

    def steps(self, workload: Workload, template: NodeClaimTemplate) -> list[Pod]:
        """The pod at each relaxation, in the spelling of the pool's cloud."""
        key = (workload, template.types.cloud)
        if key not in self._steps:
            self._steps[key] = relaxations(workload, template.index.rules, self.policy)
        return self._steps[key]

    def placement(self, workload: Workload, template: NodeClaimTemplate) -> Placement:
        """The workload in one pool, as if that were the only one."""
        key = (workload, template)
        if key not in self._placements:
            known = self._earlier._placements.get(key) if self._earlier else None
            self._placements[key] = known or place(self.steps(workload, template), template)
        return self._placements[key]

    def placements(self, workload: Workload) -> list[Placement]:
        """The workload in each pool, in the order in which they are tried."""
        return [self.placement(workload, template) for template in self.templates]

    def built_in(self, pools: Path) -> "Schedule":
        """The schedule of the built-in pools in a file, with this cluster's DaemonSets."""
        if pools not in self._built_in:
            built_in = list(map(read_pool, read_manifests([str(pools)])))
            cluster = Cluster(pools=built_in, daemon_sets=self.cluster.daemon_sets)
            self._built_in[pools] = Schedule(resolve(cluster, self.resolution.provider))
        return self._built_in[pools]

    def may_fit(self, workload: Workload) -> bool:
        """Whether any pool may take the workload."""
        placements = (self.placement(workload, template) for template in self.templates)
        fitting = (placement.fits.possible for placement in placements)
        return bool(self.resolution.unevaluated) or any(fitting)

    def contenders(self, workload: Workload) -> list[Placement]:
        """The pools that may take it, in Karpenter's order, up to the first that surely does.

        A pod is relaxed only when every pool has refused it.
        """
        usable = (p for p in self.placements(workload) if not self.is_rejected(p.template))
        taking = (placement for placement in usable if placement.fits.possible)
        if self.cluster.pools:
            ordered = sorted(taking, key=lambda p: (not p.template.is_provisioned, p.step))
        else:  # Each template is a cloud, and the cluster's own comes first already.
            ordered = sorted(taking, key=lambda p: p.step)
        last = next((n for n, placement in enumerate(ordered) if placement.fits.sure), len(ordered))
        return ordered[: last + 1]
