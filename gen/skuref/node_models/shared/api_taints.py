"""Taints as the clouds' APIs and Terraform spell them."""

from collections.abc import Iterable

from skuref.documents import Field, PlaceholderError
from skuref.kubernetes.taints import Taint

_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
}


def api_taints(fields: Iterable[Field]) -> tuple[Taint, ...] | None:
    """None if a placeholder hides any."""
    try:
        taints = [Taint(t["key"].text(), t["value"].text(), t["effect"].text()) for t in fields]
    except PlaceholderError:
        return None
    return tuple(
        taint._replace(effect=_EFFECTS.get(taint.effect, taint.effect)) for taint in taints
    )
