"""From manifests to an explanation: what each pool selects, what fits, and what is amiss."""

from typing import NamedTuple

from msgspec.structs import replace

from skuref.explain import autoscaling, corrections
from skuref.explain.autoscaling import Target
from skuref.explain.overlays import overlay
from skuref.explain.validation import Validation, validate
from skuref.explain.workloads import check_placements, check_workload
from skuref.findings.finding import LEVELS, Finding
from skuref.kubernetes.pods import Workload
from skuref.scheduling.cluster import Cluster
from skuref.scheduling.fit import NodeClaimTemplate, Placement, place
from skuref.scheduling.pool_types import PoolTypes
from skuref.scheduling.type_providers import TypeProvider

_NEVER_EVALUATED = (
    "live capacity, quotas and reservations",
    "AMI and image compatibility",
    "price",
)
_REJECTIONS = ("removed-key", "restricted-key", "too-many-requirements")
_ADMISSION = "LimitRange defaults and injected sidecars"


class ScheduledWorkload(NamedTuple):
    """One workload in every pool, in the order in which Karpenter tries them."""

    workload: Workload
    placements: list[Placement]
    cpu_at_target: float | None
    """In millicores, if an HPA steers the workload."""

    def placement_in(self, template: NodeClaimTemplate) -> Placement:
        """The placement in one pool."""
        return next(placement for placement in self.placements if placement.template is template)

    @property
    def first_fit(self) -> Placement | None:
        """The first pool that it surely fits, or else may fit."""
        sure = (placement for placement in self.placements if placement.fits.sure)
        possible = (placement for placement in self.placements if placement.fits.possible)
        return next(sure, None) or next(possible, None)


class Explanation(NamedTuple):
    """Everything that `explain` prints."""

    templates: list[NodeClaimTemplate]
    workloads: list[ScheduledWorkload]
    targets: list[Target]
    findings: list[Finding]
    not_evaluated: list[str]

    def is_rejected(self, selection: PoolTypes) -> bool:
        """Whether the API server would refuse the pool, whatever it selects."""
        return any(
            finding.pool == selection.name and finding.code in _REJECTIONS
            for finding in self.findings
        )

    @property
    def pools(self) -> list[PoolTypes]:
        """The types of each NodePool."""
        return [template.selection for template in self.templates if template.selection.pool]


class Schedule(NamedTuple):
    """Each pool after overlays and DaemonSets, and each workload's placement in it."""

    templates: list[NodeClaimTemplate]
    placements: list[list[Placement]]
    findings: list[Finding]


def explain(cluster: Cluster, provider: TypeProvider) -> Explanation:
    """Run the stages between reading and printing."""
    validation = validate(cluster, provider)
    return judge(validation, schedule(validation))


def schedule(validation: Validation) -> Schedule:
    """Place every workload in every pool."""
    cluster, templates, findings = validation.cluster, [], []
    for selection, _ in validation.pools:
        overlaid, problems = overlay(selection, cluster.overlays)
        templates.append(NodeClaimTemplate(selection, overlaid, cluster.daemon_sets))
        findings += problems
    placements = [[place(pod, template) for template in templates] for pod in cluster.workloads]
    return Schedule(templates, placements, findings)


def judge(validation: Validation, placed: Schedule) -> Explanation:
    """Add the findings that rest on the schedule."""
    cluster, findings = validation.cluster, [*validation.findings, *placed.findings]
    for (selection, notes), template in zip(validation.pools, placed.templates, strict=True):
        if selection.pool:
            notes = [*notes, *corrections.corrections_for_pool(selection.pool, template)]
        findings += (replace(note, pool=selection.name) for note in notes)
    targets = []
    for autoscaler in cluster.autoscalers:
        workload = autoscaling.scaled_by(autoscaler, cluster.workloads)
        for metric in autoscaler.cpu_metrics:
            target, problems = autoscaling.read_target(autoscaler, metric, workload)
            targets.append(target)
            findings += problems
    selections = [selection for selection, _ in validation.pools]
    for pod in (*cluster.daemon_sets, *cluster.workloads):
        findings += check_workload(pod, selections, validation.corrected_keys)
    pairs = zip(cluster.workloads, placed.placements, strict=True)
    workloads = [_judge_workload(*pair, targets, findings) for pair in pairs]
    return Explanation(
        placed.templates, workloads, targets, _in_order(findings), _not_evaluated(cluster)
    )


def _judge_workload(
    workload: Workload, placements: list[Placement], targets: list[Target], findings: list[Finding]
) -> ScheduledWorkload:
    own = [target for target in targets if target.workload is workload]
    findings += check_placements(workload, placements)
    for correction in corrections.corrections_for_workload(workload, placements):
        if all(other.rule != correction.rule for other in findings):  # The fix is the same for all.
            findings.append(correction)
    findings += corrections.real_memory(workload, placements)
    for target in own:
        findings += autoscaling.node_findings(target, placements)
    at_target = max((target.millicores for target in own if target.millicores), default=None)
    return ScheduledWorkload(workload, placements, at_target)


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(
        dict.fromkeys(findings), key=lambda f: (LEVELS.index(f.level), f.file, f.line or 0)
    )


def _not_evaluated(cluster: Cluster) -> list[str]:
    used = [
        name for pod in (*cluster.workloads, *cluster.daemon_sets) for name in pod.not_evaluated
    ]
    if cluster.workloads:
        used.append(_ADMISSION)
    if any(autoscaler.has_other_metrics for autoscaler in cluster.autoscalers):
        used.append("HPA metrics other than CPU")
    return list(dict.fromkeys([*used, *_NEVER_EVALUATED]))
