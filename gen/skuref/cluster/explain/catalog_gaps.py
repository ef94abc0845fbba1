"""Values that may be real although the sources lack them. Such a gap is ours, not the user's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from skuref.base.core import keys
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.wording import some
from skuref.base.kubernetes.requirements import Requirement, as_integer
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.reference.catalog import Inputs
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import label_keys
from skuref.reference.prices.reading import NO_PRICES
from skuref.reference.sources.reading import BUNDLED, bundled_sources


def missing_values(line: Requirement, index: TypeIndex) -> list[str]:
    """The values that a requirement lets in, that no type here has, and that may be real."""
    if line.allowed is None or line.key not in index.declared or line.key in index.rules.placement:
        return []
    existing, term = index.values(line.key), label_keys().get(line.key)
    if term and term.role == "generation" and not any(value in line.allowed for value in existing):
        newest = max(filter(None, map(as_integer, existing)), default=0)
        if (later := str(newest + 1)) in line.allowed and not line.allowed.negative:
            return [later]
    if line.operator != "In":
        return []
    strangers = (value for value in line.values if value not in existing)
    return [value for value in strangers if may_be_real(line.key, value, index)]


def may_be_real(key: str, value: str, index: TypeIndex) -> bool:
    """Whether the bundled data, or what is known of names, has a value that these types lack."""
    rules = index.rules
    if value in rules.retired_values.get(key, ()):
        return True
    bundled = _bundled_values(index.model)
    if value in bundled.get(key, ()):
        return True
    is_name = key in (keys.INSTANCE_TYPE, *rules.type_name_keys)
    if not is_name and key != rules.grouping[-1]:
        return False
    looks_like_name = index.cloud.type_name.match(value.lower()) is not None
    families = bundled.get("family", frozenset()) | {member.family for member in index.types}
    return looks_like_name == is_name and index.cloud.may_exist(value, families)


@cache
def _bundled_values(model: AnyModel) -> Mapping[str, frozenset[str]]:
    """Each label's values, and under `family` the families, in the cloud's bundled data."""
    source = BUNDLED + model.cloud.id
    if source not in bundled_sources():
        return FrozenDict()
    values: dict[str, set[str]] = defaultdict(set)
    for member in (
        Inputs(sources=[source], explicit_models=[model.name], prices=[NO_PRICES]).load().types
    ):
        values["family"].add(member.family)
        for key, label_values in member.karpenter.labels.items():
            values[key].update(label_values)
    return FrozenDict({key: frozenset(distinct) for key, distinct in values.items()})


def gaps(types: PoolTypes, lines: Iterable[Requirement] = ()) -> list[str]:
    """What a pool, or a pod with these requirements, asks for that the catalog lacks."""
    index = types.index
    if types.pool and types.pool.group:  # It has the types that it names, and no other.
        absent = (name for name in types.pool.group.types if name not in index.position)
        return [name for name in absent if may_be_real(keys.INSTANCE_TYPE, name, index)]
    return [value for line in (*types.lines, *lines) for value in missing_values(line, index)]


def custom_types_text(line: Requirement, index: TypeIndex) -> str:
    """A clause on the custom machine types that a requirement names and the pool cannot launch."""
    read_custom = index.cloud.custom_entry
    if line.key != keys.INSTANCE_TYPE or line.operator != "In" or read_custom is None:
        return ""
    custom = [name for name in line.values if name not in index.position and read_custom(name)]
    if not custom or not index.model.which_types:
        return ""
    verb = "are custom machine types" if custom[1:] else "is a custom machine type"
    return f"{some(custom)} {verb}, and {index.model.title} offers only {index.model.which_types}"


def gap_text(subject: str, index: TypeIndex) -> str:
    """The sentences on a value that may be real, and on how to get it."""
    return f"{subject} is not in this catalog, but may exist. {how_to_fetch(index)}"


def how_to_fetch(index: TypeIndex) -> str:
    """The sentence that closes a finding about a gap."""
    cloud = index.cloud.id
    return (
        f"Run `skuref update`. Or run `skuref fetch {cloud} --region REGION -o {cloud}.json`, and "
        "pass that file with --source."
    )
