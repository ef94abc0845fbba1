"""Which cloud a NodePool speaks of, and its keys as that cloud's Karpenter would spell them."""

from collections.abc import Iterable
from typing import Any

from skuref.clouds.registry import CLOUDS
from skuref.core import keys
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.requirements import Requirement, ValueSet
from skuref.node_models.node_model import LabelRules, NodeModel
from skuref.node_models.registry import MODELS, default_model
from skuref.scheduling.type_index import TypeIndex

_CORE_KEYS = frozenset(
    {
        keys.ARCH,
        keys.CAPACITY_TYPE,
        keys.INSTANCE_TYPE,
        keys.NODE_POOL,
        keys.OS,
        keys.REGION,
        keys.WINDOWS_BUILD,
        keys.ZONE,
    }
)


def well_known(index: TypeIndex) -> frozenset[str]:
    """The keys that a pod may use without the pool's mentioning them."""
    rules = index.rules
    return _CORE_KEYS | index.declared | rules.also_allowed | {index.model.node_class_key}


def canonical(key: str, rules: LabelRules) -> str:
    """The key that an alias stands for."""
    for alias, target in rules.aliases.items():
        if alias == key or (alias.endswith("*") and key.startswith(alias[:-1])):
            return target.replace("*", key[len(alias) - 1 :])
    return keys.ALIASES.get(key, key)


def translate(lines: Iterable[Requirement], rules: LabelRules) -> list[Requirement]:
    """The requirements with their aliases replaced."""
    return [_translate(line, rules) for line in lines]


def _translate(line: Requirement, rules: LabelRules) -> Requirement:
    key = canonical(line.key, rules)
    if key == line.key:
        return line
    # A CSI driver writes the empty string where Karpenter names the regional zone.
    if line.key in rules.aliases and "" in line.values and key in rules.always:
        values = tuple(value or rules.always[key][0] for value in line.values)
        allowed = line.allowed and ValueSet.of(line.operator, values)
        return line._replace(key=key, values=values, allowed=allowed)
    return line._replace(key=key)


def cloud_of_reference(pool: NodePool) -> str | None:
    """The cloud that the group or kind of the pool's NodeClass belongs to."""
    ref = pool.class_ref
    owners = (m for m in MODELS if ref.group in m.api_groups or ref.kind in m.node_class_kinds)
    return next((model.cloud.id for model in owners), None)


def clouds_of_keys(lines: list[Requirement]) -> list[str]:
    """The clouds whose own label keys the requirements use."""

    def owns(key: str, model: NodeModel[Any, Any]) -> bool:
        rules = model.label_rules
        in_domain = key.partition("/")[0] in (*rules.domains, *model.api_groups)
        return in_domain or key in rules.aliases or key in rules.placement - _CORE_KEYS

    return [name for name in CLOUDS if any(owns(line.key, default_model(name)) for line in lines)]


def clouds_of_type_names(lines: list[Requirement]) -> list[str]:
    """The clouds whose types the requirements name."""
    named = [
        value.lower()
        for line in lines
        if keys.ALIASES.get(line.key, line.key) == keys.INSTANCE_TYPE
        for value in line.values
    ]
    return [name for name, cloud in CLOUDS.items() if any(map(cloud.type_name.match, named))]
