"""The node models that skuref knows. A new one is added to `MODELS` and nowhere else."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from skuref.core.frozen import FrozenDict
from skuref.kubernetes.nodes import Node
from skuref.node_models import karpenter_aws
from skuref.node_models.aks import Aks
from skuref.node_models.eks import EksNodeGroup
from skuref.node_models.eks_auto import EksAuto
from skuref.node_models.glossary import Term
from skuref.node_models.karpenter_azure import KarpenterAzure
from skuref.node_models.node_model import NodeModel

MODELS: list[NodeModel[Any, Any]] = [
    *karpenter_aws.releases(),
    EksNodeGroup(managed=True),
    EksNodeGroup(managed=False),
    EksAuto(),
    KarpenterAzure(),
    Aks(),
    Aks("aks-1.29"),
    Aks("aks-1.28"),
]
"""The first of a cloud's models is its default."""


def default_model(cloud: str) -> NodeModel[Any, Any]:
    """The model that a cloud's types are computed with unless another is asked for."""
    return next(model for model in MODELS if model.cloud.id == cloud)


def models_named(name: str) -> list[NodeModel[Any, Any]]:
    """The model of each cloud that has one of this name."""
    wanted = name.strip().lower()
    return [model for model in MODELS if wanted in (model.name, *model.other_names)]


def model_named(name: str, cloud: str) -> NodeModel[Any, Any]:
    """The cloud's model of this name or, if it has none, its default."""
    return next((m for m in models_named(name) if m.cloud.id == cloud), default_model(cloud))


def serves_any(name: str, clouds: Collection[str]) -> bool:
    """Whether one of the clouds has a model of this name."""
    return any(model.cloud.id in clouds for model in models_named(name))


def valid_names(clouds: Iterable[str]) -> str:
    """The names of the models of some clouds, for a message."""
    listed = []
    for cloud in clouds:
        names: list[str] = []
        for model in (m for m in MODELS if m.cloud.id == cloud):
            if not model.known_releases:
                names += model.other_names or [model.name]
            elif model.is_representative:
                first, last = map(model.at_release, model.known_releases.split(" to "))
                names += [*model.other_names, f"{first} to {last}"]
        listed.append(f"{default_model(cloud).cloud.title} has {', '.join(names)}")
    return "; ".join(listed)


def model_of_class(group: str, kind: str) -> NodeModel[Any, Any] | None:
    """The newest model that takes a NodeClass of this kind. Either part may be empty."""
    for model in MODELS:
        has_kind = kind.lower() in map(str.lower, model.node_class_kinds)
        # A kind as plain as NodeClass means something only in its own group.
        is_specific = kind.lower() != "nodeclass" or not group
        if (has_kind and is_specific) or (group in model.api_groups and (has_kind or not kind)):
            return model
    return None


def model_of_node(cloud: str, node: Node) -> NodeModel[Any, Any] | None:
    """The model that a real node's labels point to. A cloud's default has the weakest claim."""
    own = [model for model in MODELS if model.cloud.id == cloud and model.is_representative]
    return next((model for model in (*own[1:], own[0]) if model.made(node)), None)


def is_of_other_nodes(key: str) -> bool:
    """Whether the label is one that only nodes of node groups, or of other platforms, have."""
    return key in _other_nodes() or key.rpartition("/")[0] + "/" in _other_nodes()


@cache
def _other_nodes() -> frozenset[str]:
    return frozenset(yaml.safe_load(Path(__file__).with_name("other_nodes.yaml").read_bytes()))


def label_keys() -> Mapping[str, Term]:
    """Every label key that any model's glossary explains."""
    return _merged_glossary(tuple(MODELS))


@cache
def _merged_glossary(models: tuple[NodeModel[Any, Any], ...]) -> Mapping[str, Term]:
    return FrozenDict(
        {key: term for model in reversed(models) for key, term in model.glossary.items()}
    )


def name_starts() -> tuple[str, ...]:
    """What the models' hardware keys start with after their domain."""
    return tuple(filter(None, dict.fromkeys(model.label_rules.name_start for model in MODELS)))
