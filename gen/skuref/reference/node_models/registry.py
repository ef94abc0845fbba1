"""The node models that skuref knows. A new one is added to `MODELS` and nowhere else."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from skuref.base.core.frozen import FrozenDict
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import NodeGroup, NodePool, in_control_plane
from skuref.base.kubernetes.nodes import Node
from skuref.reference.node_models.aks.model import Aks
from skuref.reference.node_models.eks.model import EksNodeGroup
from skuref.reference.node_models.eks_auto.model import EksAuto
from skuref.reference.node_models.gke.model import Gke
from skuref.reference.node_models.glossary import Term
from skuref.reference.node_models.karpenter_aws.model import RELEASES as AWS_RELEASES
from skuref.reference.node_models.karpenter_aws.model import KarpenterAws
from skuref.reference.node_models.karpenter_azure.model import KarpenterAzure
from skuref.reference.node_models.karpenter_gcp.model import RELEASES as GCP_RELEASES
from skuref.reference.node_models.karpenter_gcp.model import KarpenterGcp
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.readers import NodeClasses, NodeGroups
from skuref.reference.node_models.shared.arguments import CONTROL_PLANE
from skuref.reference.node_models.shared.group_rules import GroupRules

MODELS: list[AnyModel] = [
    *map(KarpenterAws, reversed(AWS_RELEASES)),
    EksNodeGroup(is_managed=True),
    EksNodeGroup(is_managed=False),
    EksAuto(),
    KarpenterAzure(),
    Aks(),
    Aks("aks-1.29"),
    Aks("aks-1.28"),
    Gke(),
    Gke(by_pods=True),
    *map(KarpenterGcp, reversed(GCP_RELEASES)),
]
"""The first of a cloud's models is its default."""


def default_model(cloud: str) -> AnyModel:
    """The model that a cloud's types are computed with unless another is asked for."""
    return next(model for model in MODELS if model.cloud.id == cloud)


def provisioner_of(cloud: str) -> AnyModel:
    """The first of a cloud's models that takes NodePools or, if none does, its default."""
    having = (model for model in MODELS if model.cloud.id == cloud and model.node_classes)
    return next(having, default_model(cloud))


def models_named(name: str) -> list[AnyModel]:
    """The model of each cloud that has one of this name. `gcp/karpenter` names one cloud's."""
    cloud, _, wanted = name.strip().lower().rpartition("/")
    named = (model for model in MODELS if wanted in (model.name, *model.release.aliases))
    return [model for model in named if cloud in ("", model.cloud.id)]


def model_named(name: str, cloud: str) -> AnyModel:
    """The cloud's model of this name or, if it has none, its default."""
    return next((m for m in models_named(name) if m.cloud.id == cloud), default_model(cloud))


def serves_any(name: str, clouds: Collection[str]) -> bool:
    """Whether one of the clouds has a model of this name."""
    return any(model.cloud.id in clouds for model in models_named(name))


def valid_names(clouds: Iterable[str]) -> str:
    """The names of the models of some clouds, for a message."""
    sentences = []
    for cloud in clouds:
        names = [name for model in MODELS if model.cloud.id == cloud for name in _listed_as(model)]
        sentences.append(f"{default_model(cloud).cloud.title} has {', '.join(names)}")
    return "; ".join(sentences)


def _listed_as(model: AnyModel) -> list[str]:
    """A maker's many releases are listed once, as a range."""
    release = model.release
    if not release.known:
        return list(release.aliases or [model.name])
    if not release.is_representative:
        return []
    first, last = release.model_name(release.known[0]), release.model_name(release.known[-1])
    return [release.aliases[0], f"{first} to {last}"]


def representatives() -> list[AnyModel]:
    """One model of each maker on each cloud."""
    return [model for model in MODELS if model.release.is_representative]


def node_class_kinds() -> list[NodeClasses[Any, Any]]:
    """Each kind of NodeClass that a model takes."""
    return [model.node_classes for model in representatives() if model.node_classes]


def model_of_class(group: str, kind: str) -> AnyModel | None:
    """The newest model that takes a NodeClass of this kind. Either part may be empty."""
    # A kind as plain as NodeClass means something only in its own group.
    is_specific = kind.lower() != "nodeclass" or not group
    for model in MODELS:
        classes = model.node_classes
        if classes is None:
            continue
        if classes.has_kind(kind) and (is_specific or group == classes.group):
            return model
        if group == classes.group and not kind:
            return model
    return None


def read_node_groups(manifest: Manifest) -> list[NodePool]:
    """The pools in an object of a kind that a node model reads, such as an eksctl file."""
    group = manifest.api[0] if manifest.kind else None
    pools = []
    # The releases of one maker share a reader.
    for reader in dict.fromkeys(model.node_groups for model in MODELS):
        if manifest.kind in reader.kinds or group in reader.api_groups:
            pools += reader.read(manifest)
    if pools and (control_plane := manifest.root.get(CONTROL_PLANE).prose()):
        return [in_control_plane(pool, control_plane) for pool in pools]
    return pools


def rules_of(group: NodeGroup) -> GroupRules:
    """The rules of the cloud's service that makes a group."""
    models = (model for model in models_named(group.model) if model.cloud.id == group.cloud)
    return next((model.node_groups.rules for model in models), GroupRules())


def terraform_reader(kind: str) -> NodeGroups[Any, Any] | None:
    """The reader that declares the arguments of a type of resource, or of a module."""
    readers = (model.node_groups for model in MODELS)
    return next((reader for reader in readers if kind in reader.terraform_kinds), None)


def reader_of_api(group: str) -> NodeGroups[Any, Any] | None:
    """The reader that takes every kind of an API group."""
    readers = (model.node_groups for model in MODELS)
    return next((reader for reader in readers if group in reader.api_groups), None)


def clusters_in(manifest: Manifest) -> dict[str, Manifest]:
    """By name, each whole cluster that a cloud's own tool printed in an object."""
    clusters: dict[str, Manifest] = {}
    if not manifest.kind:
        for model in representatives():
            clusters |= model.node_groups.clusters_in(manifest)
    return clusters


def terraform_kinds() -> set[str]:
    """The types of Terraform's resources, and the sources of its modules, that a model reads."""
    return {kind for model in MODELS for kind in model.node_groups.terraform_kinds}


def control_plane_kinds() -> set[str]:
    """The kinds of which each object defines a cluster of its own."""
    return {kind for model in MODELS for kind in model.node_groups.control_plane_kinds}


def identifying_fields() -> list[tuple[str, str]]:
    """Each kind of object that describes a cluster, with each field that says which one it is."""
    return sorted({pair for model in MODELS for pair in model.node_groups.identifying_fields})


def prerequisite_objects() -> list[tuple[str, str, DeclaredFields]]:
    """The kind, the name and the declared fields of each object that nodes may need."""
    found = (entry for model in MODELS for entry in model.node_groups.prerequisite_objects)
    return list(dict.fromkeys(found))


def model_of_node(cloud: str, node: Node) -> AnyModel | None:
    """The model that a real node's labels point to. A cloud's default has the weakest claim."""
    default, *others = (model for model in representatives() if model.cloud.id == cloud)
    return next((model for model in (*others, default) if model.real_nodes.made(node)), None)


def maker_not_modelled(node: Node) -> str:
    """What made a real node, if that is known and has no model."""
    makers = (model.real_nodes.not_modelled(node) for model in MODELS)
    return next(filter(None, makers), "")


@cache
def keys_not_modelled() -> Mapping[str, str]:
    """Each key by which a pod asks for nodes that have no model, with what those are."""
    return FrozenDict(
        {key: what for model in MODELS for key, what in model.label_rules.not_modelled.items()}
    )


def is_of_other_nodes(key: str, own_keys: Container[str] = ()) -> bool:
    """Whether the label is one that only nodes of node groups, or of other platforms, have.

    A platform's domain does not count for `own_keys`, which the pools at hand can have.
    """
    in_other_domain = key.rpartition("/")[0] + "/" in _other_nodes()
    return key in _other_nodes() or (in_other_domain and key not in own_keys)


@cache
def _other_nodes() -> frozenset[str]:
    return frozenset(yaml.safe_load(Path(__file__).with_name("other_nodes.yaml").read_bytes()))


@cache
def label_keys() -> Mapping[str, Term]:
    """Every label key that any model's glossary explains."""
    terms: dict[str, Term] = {}
    for model in reversed(MODELS):
        terms.update(model.label_rules.glossary)
    return FrozenDict(terms)


def name_starts() -> tuple[str, ...]:
    """What the models' hardware keys start with after their domain."""
    return tuple(filter(None, dict.fromkeys(model.label_rules.name_start for model in MODELS)))


@cache
def label_synonyms() -> Mapping[str, list[str]]:
    """For each label, the other keys that mean the same on its cloud."""
    terms = label_keys()
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for model in MODELS:
        for key in model.label_rules.glossary:
            same = alike[model.cloud.id, terms.get(terms[key].same_as, terms[key]).meaning]
            if key not in same:
                same.append(key)
    synonyms: dict[str, list[str]] = {key: [] for key in terms}
    for same in alike.values():
        for key in same:
            synonyms[key] += (k for k in same if k != key and k not in synonyms[key])
    return synonyms
