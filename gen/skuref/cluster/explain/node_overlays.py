"""Findings about NodeOverlays."""

from collections.abc import Iterator

from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.cluster.scheduling.schedule import Schedule
from skuref.reference.node_models.node_model import AnyModel


def judge_node_overlays(schedule: Schedule) -> Iterator[Finding]:
    """Each NodeOverlay that is left out, and the feature gate that the others need."""
    overlaid, controller = schedule.overlaid, schedule.cluster.controller
    for overlay, banned in overlaid.refused.items():
        message = f"A NodeOverlay cannot set {', '.join(banned)}, so it is not applied."
        edits = tuple(Edit("remove", overlay.at["spec"]["capacity"][name]) for name in banned)
        fix = Fix("Remove that from its capacity.", edits)
        yield codes.NODE_OVERLAY_REFUSED.at(overlay.at, message, fix)
    for overlay, rival in overlaid.conflicts.items():
        message = (
            f"NodeOverlay {overlay.name} is not applied, because {rival.name} sets the same value "
            "at the same weight. The name that sorts last wins. Give them different weights."
        )
        yield codes.NODE_OVERLAY_CONFLICT.at(overlay.at, message)
    models = {template.model for template in schedule.templates if template.pool}
    if not overlaid.reaches and (model := next(filter(_ignores_node_overlays, models), None)):
        for overlay in schedule.cluster.node_overlays:
            message = f"{model.title} applies no NodeOverlay, whatever its feature gate says."
            yield codes.NODE_OVERLAY_REFUSED.at(overlay.at, message, level="warning")
    if controller and controller.gate("NodeOverlay"):
        return
    is_off = controller is not None and "FEATURE_GATES" in controller.options
    state = "is off in Karpenter's Deployment" if is_off else "is off by default"
    applied = (reach.overlay for reaches in overlaid.reaches.values() for reach in reaches)
    for overlay in dict.fromkeys(applied):
        message = (
            f"NodeOverlay {overlay.name} needs the NodeOverlay feature gate, which {state}. "
            "The answer assumes that you turn it on."
        )
        yield codes.NODE_OVERLAY_GATE.at(overlay.at, message, level="warning" if is_off else None)


def _ignores_node_overlays(model: AnyModel) -> bool:
    """A release that lacks the kind is reported when the NodeOverlay is validated."""
    is_karpenter = bool(model.scheduler.controller_options)
    return (
        is_karpenter and not model.scheduler.overlays and "NodeOverlay" not in model.release.lacks
    )
