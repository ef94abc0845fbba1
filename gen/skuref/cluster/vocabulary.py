"""Which cloud a NodePool speaks of, and its keys as that cloud's Karpenter would spell them."""

from collections.abc import Iterable

from skuref import keys
from skuref.cloud import Vocabulary
from skuref.clouds import CLOUDS
from skuref.cluster.index import TypeIndex
from skuref.kubernetes.karpenter import NodePool
from skuref.kubernetes.requirements import Requirement, ValueSet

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
    vocabulary = index.cloud.vocabulary
    return _CORE_KEYS | index.declared | vocabulary.also_allowed | {vocabulary.node_class_key}


def canonical(key: str, vocabulary: Vocabulary) -> str:
    for alias, target in vocabulary.aliases.items():
        if alias == key or (alias.endswith("*") and key.startswith(alias[:-1])):
            return target.replace("*", key[len(alias) - 1 :])
    return keys.ALIASES.get(key, key)


def translate(lines: Iterable[Requirement], vocabulary: Vocabulary) -> list[Requirement]:
    return [_translate(line, vocabulary) for line in lines]


def _translate(line: Requirement, vocabulary: Vocabulary) -> Requirement:
    key = canonical(line.key, vocabulary)
    if key == line.key:
        return line
    # A CSI driver writes the empty string where Karpenter names the regional zone.
    if line.key in vocabulary.aliases and "" in line.values and key in vocabulary.always:
        values = tuple(value or vocabulary.always[key][0] for value in line.values)
        allowed = line.allowed and ValueSet.of(line.operator, values)
        return line._replace(key=key, values=values, allowed=allowed)
    return line._replace(key=key)


def cloud_of_reference(pool: NodePool) -> str | None:
    ref = pool.class_ref
    for name, cloud in CLOUDS.items():
        if (
            ref.group in cloud.vocabulary.api_groups
            or ref.kind in cloud.vocabulary.node_class_kinds
        ):
            return name
    return None


def clouds_of_keys(lines: list[Requirement]) -> list[str]:
    def speaks(key: str, vocabulary: Vocabulary) -> bool:
        own = key.partition("/")[0] in (*vocabulary.domains, *vocabulary.api_groups)
        return own or key in vocabulary.aliases or key in vocabulary.placement - _CORE_KEYS

    return [
        name
        for name, cloud in CLOUDS.items()
        if any(speaks(line.key, cloud.vocabulary) for line in lines)
    ]


def clouds_of_type_names(lines: list[Requirement]) -> list[str]:
    named = [
        value.lower()
        for line in lines
        if keys.ALIASES.get(line.key, line.key) == keys.INSTANCE_TYPE
        for value in line.values
    ]
    return [
        name for name, cloud in CLOUDS.items() if any(map(cloud.vocabulary.type_name.match, named))
    ]
