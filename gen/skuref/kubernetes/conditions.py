"""The conditions in an object's status."""

from skuref.documents import Field


def why_not_ready(root: Field) -> str | None:
    """None unless the status says that the object is not Ready. The cause is in reason codes."""
    failing = {
        condition["type"].prose(): condition["reason"].prose()
        for condition in root["status"]["conditions"].listed()
        if condition["status"].prose() in ("False", "Unknown")
    }
    if "Ready" not in failing:
        return None
    causes = [
        f"{name}: {reason}".rstrip(": ") for name, reason in failing.items() if name != "Ready"
    ]
    return ", ".join(causes) or failing["Ready"] or "Ready is not True"


def subnet_zones(node_class: Field) -> tuple[str, ...]:
    """The zones of the subnets in a NodeClass's status."""
    subnets = node_class["status"]["subnets"].listed()
    return tuple(sorted({subnet["zone"].prose() for subnet in subnets} - {""}))
