"""What the site shows of the user's own NodePools."""

from collections import defaultdict
from typing import Any

from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.core.quantity import ZERO, readable
from skuref.explain import sentences
from skuref.explain.examples import smallest_types
from skuref.explain.explanation import Explanation, ScheduledWorkload
from skuref.scheduling.template import NodeClaimTemplate

_SMALLEST_TYPES = 3


def pool(explanation: Explanation, name: str) -> dict[str, Any]:
    """What a pool's page shows."""
    templates = (template for template in explanation.pools if template.types.name == name)
    return {
        "name": name,
        "sections": [_section(explanation, template) for template in templates],
        "findings": [finding for finding in explanation.findings if finding.pool == name],
        "not_evaluated": explanation.not_evaluated,
    }


def _section(explanation: Explanation, template: NodeClaimTemplate) -> dict[str, Any]:
    selection, index = template.types, template.index
    return {
        "cloud": index.cloud.title,
        "summary": sentences.pool(template),
        "configuration": selection.description,
        "requirements": selection.lines,
        "daemon_sets": [daemon_set.name for daemon_set, _ in template.daemon_sets],
        "workloads": [_workload(scheduled, template) for scheduled in explanation.workloads],
        "selected": [
            (member, _allocatable(member)) for member in index.members(template.selected.sure)
        ],
        "undecided": index.names(template.selected.undecided),
    }


def _workload(scheduled: ScheduledWorkload, template: NodeClaimTemplate) -> dict[str, Any]:
    placement = scheduled.placement_in(template)
    smallest = smallest_types(placement, scheduled.cpu_at_target, _SMALLEST_TYPES)
    return {
        "title": scheduled.workload.title,
        "requests": sentences.requests(scheduled),
        "types": len(placement.fits.sure),
        "smallest": [(name, sentences.fit(fit)) for name, fit in smallest],
        "why_not": None if placement.fits.sure else sentences.without_fit(placement),
    }


def _allocatable(instance_type: InstanceType) -> list[str]:
    amounts = instance_type.karpenter.allocatable
    return [
        "unknown" if resource in instance_type.unknown else readable(amounts.get(resource, ZERO))
        for resource in (keys.CPU, keys.MEMORY, keys.PODS)
    ]


def pools(explanation: Explanation) -> dict[str, Any]:
    """What the list of pools shows."""
    return {
        "pools": [
            (selection.types.name, sentences.pool(selection), sentences.families(selection))
            for selection in explanation.pools
        ],
        "workloads": list(map(sentences.workload, explanation.workloads)),
        "targets": list(map(sentences.target, explanation.targets)),
        "findings": explanation.findings,
        "not_evaluated": explanation.not_evaluated,
    }


def pools_by_type(explanation: Explanation) -> dict[str, list[tuple[str, bool]]]:
    """For each type, the pools that select it and whether they surely do."""
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for selection in explanation.pools:
        for types, sure in ((selection.selected.sure, True), (selection.selected.undecided, False)):
            for name in selection.index.names(types):
                found[name].append((selection.types.name or "", sure))
    return found
