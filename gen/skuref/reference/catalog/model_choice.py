"""The one rule for choosing a node model.

The first of these that applies wins:

1. A model that was asked for explicitly, as with `--model`.
2. What the input says: a real node's labels, or the release of Karpenter's Deployment.
3. The project's `models`.
4. The model that takes a given NodeClass, or else the cloud's default.

A pool's NodeClass settles its maker, so for a pool the rule chooses only among that maker's models.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from skuref.base.core.errors import InputError
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import (
    default_model,
    models_named,
    representatives,
    valid_names,
)


class ModelChoice(NamedTuple):
    """The models that the user named, explicitly or in the project."""

    explicit: Sequence[AnyModel]
    of_project: Sequence[AnyModel]
    of_node_classes: Sequence[AnyModel]
    """The models that take the given NodeClasses, on the clouds for which none is named."""

    def listed(self, cloud: str) -> list[AnyModel]:
        """The models that a cloud's tables can be shown for. The first is the usual one."""
        chosen = (*self.explicit, *self.of_project, *self.of_node_classes)
        of_cloud = [model for model in chosen if model.cloud.id == cloud]
        return list(dict.fromkeys(of_cloud)) or [default_model(cloud)]

    def further_makers(self, cloud: str) -> list[AnyModel]:
        """The makers that a site offers after the listed models: all, unless a model is named."""
        if any(model.cloud.id == cloud for model in (*self.explicit, *self.of_project)):
            return []
        listed = self.listed(cloud)
        return [m for m in representatives() if m.cloud.id == cloud and m not in listed]

    def of_pool(self, cloud: str, newest: AnyModel | None, release: str | None) -> AnyModel:
        """The model of a pool, whose maker is that of `newest` where its NodeClass says so."""
        fallback = newest or default_model(cloud)
        deployed = models_named(fallback.release.model_name(release) or "") if release else []
        for model in (*self.explicit, *deployed, *self.of_project, *self.of_node_classes):
            if model.cloud.id == cloud and (newest is None or type(model) is type(newest)):
                return model
        return fallback

    def of_node(self, cloud: str, by_labels: AnyModel | None) -> AnyModel:
        """The model of a real node, whose labels may point to a maker."""
        model = self.of_pool(cloud, by_labels, None)
        explicit = [named for named in self.explicit if named.cloud.id == cloud]
        return explicit[0] if explicit and model not in explicit else model


def explicit_models(names: Iterable[str], clouds: Collection[str]) -> list[AnyModel]:
    """Each cloud's model of each name. Raises InputError for a name that none of `clouds` has."""
    models = []
    for name in names:
        named = _known_models(name, clouds)
        usable = [model for model in named if model.cloud.id in clouds]
        if not usable:
            problem = f"The model {name} is for {named[0].cloud.title}, and no source has its types"
            raise InputError(f"{problem}. {valid_names(clouds)}.")
        models += usable
    return models


def project_models(names: Iterable[str], clouds: Collection[str]) -> list[AnyModel]:
    """The models of a project's list on `clouds`. Raises InputError for an unknown name.

    A name that several clouds have counts for those that the list also names by a name of their
    own, or for all of them if it names none. So `[karpenter, eks-managed]` is about AWS alone.
    """
    by_name = [_known_models(name, clouds) for name in names]
    named_clouds = {named[0].cloud.id for named in by_name if len(named) == 1}
    models = []
    for named in by_name:
        models += [model for model in named if model.cloud.id in named_clouds] or named
    return [model for model in models if model.cloud.id in clouds]


def _known_models(name: str, clouds: Collection[str]) -> list[AnyModel]:
    named = models_named(name)
    if not named:
        raise InputError(f"There is no model {name!r}. {valid_names(clouds)}.")
    return named
