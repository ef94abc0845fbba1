"""The older twins of the standard labels, which the kubelet and the cloud still put on nodes."""

from skuref.core import keys
from skuref.core.breakdown import DeclaredLabels
from skuref.core.frozen import FrozenDict
from skuref.node_models.glossary import Term

TWIN_TERMS = FrozenDict(
    {
        alias: Term(f"The older name of {key}.", on_nodes="Yes, on every node.", same_as=key)
        for alias, key in keys.ALIASES.items()
    }
)


def with_twins(labels: DeclaredLabels) -> DeclaredLabels:
    """The labels, and each standard one again under its older key."""
    return labels | {alias: labels[key] for alias, key in keys.ALIASES.items()}
