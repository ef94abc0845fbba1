"""The node models that skuref knows. A new one is added to `MODELS` and nowhere else."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from skuref.core.frozen import FrozenDict
from skuref.node_models.glossary import Term
from skuref.node_models.karpenter_aws import KarpenterAws
from skuref.node_models.karpenter_azure import KarpenterAzure
from skuref.node_models.node_model import NodeModel

MODELS: list[NodeModel[Any, Any]] = [KarpenterAws(), KarpenterAzure()]
"""The first of a cloud's models is its default."""


def default_model(cloud: str) -> NodeModel[Any, Any]:
    """The model that a cloud's types are computed with unless another is asked for."""
    return next(model for model in MODELS if model.cloud.id == cloud)


def node_class_clouds() -> dict[str, str]:
    """The cloud of each kind of NodeClass, with the kind in lower case."""
    return {kind.lower(): model.cloud.id for model in MODELS for kind in model.node_class_kinds}


def label_keys() -> Mapping[str, Term]:
    """Every label key that any model's glossary explains."""
    return _merged_glossary(tuple(MODELS))


@cache
def _merged_glossary(models: tuple[NodeModel[Any, Any], ...]) -> Mapping[str, Term]:
    return FrozenDict({key: term for model in models for key, term in model.glossary.items()})


def name_starts() -> tuple[str, ...]:
    """What the models' hardware keys start with after their domain."""
    return tuple(filter(None, (model.label_rules.name_start for model in MODELS)))
