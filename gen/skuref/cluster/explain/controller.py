"""What the answer takes from Karpenter's own Deployment."""

import re
from collections.abc import Iterator

from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.cluster.scheduling.resolution import Resolution
from skuref.cluster.scheduling.type_providers import controller_settings


def judge_controller(resolution: Resolution) -> Iterator[Finding]:
    """The release and the options that are used, and those that cannot be."""
    cluster = resolution.cluster
    if (controller := cluster.controller) is None:
        if cluster.controllers:
            message = (
                "The files hold several installations of Karpenter that disagree, so skuref uses "
                "none of them. Give the release with --model, and its options with --set."
            )
            yield codes.CONTROLLER.at(cluster.controllers[0].at, message)
        return
    models = (
        types.model
        for types in resolution.pools
        if types.pool and types.model.scheduler.controller_options
    )
    if (model := next(models, None)) is None:
        return
    release, stated = controller.release, []
    named = model.release.model_name(release) if release else None
    # A maker with one model lists no releases.
    releases = model.release.known
    known = release in releases if releases else named == model.name
    if known and named == model.name:
        stated.append(f"release {release}")
    elif release:
        span = f"{releases[0]} to {releases[-1]}" if releases else "no such release on this cloud"
        why = "--model names another release" if known else f"skuref knows {span}"
        message = f"This is Karpenter {release}, but {why}. The answer is for {model.title}."
        yield codes.CONTROLLER.at(controller.at, message, level=None if known else "warning")
    stated += (
        f"{setting} {value}"
        for setting, value in controller_settings(model, controller).items()
        if re.fullmatch(r"[0-9.]{1,12}", value)
    )
    if stated:
        message = (
            f"skuref takes {', '.join(stated)} from {controller.title}. --model and --set take "
            "precedence."
        )
        yield codes.CONTROLLER.at(controller.at, message)
