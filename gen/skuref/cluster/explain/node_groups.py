"""What is amiss, or unknown, in the types that a node group names."""

from collections.abc import Iterator

from skuref.base.core import keys
from skuref.base.core.wording import some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.requirements import ValueSet
from skuref.cluster.explain.catalog_gaps import gaps
from skuref.cluster.repository.contents import Unread
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.template import NodeClaimTemplate

_ARCHITECTURES = {"_x86_64": "amd64", "_ARM_64": "arm64"}
"""The part of an EKS AMI type's name that tells each architecture."""


def judge_node_group(template: NodeClaimTemplate) -> Iterator[Finding]:
    """An error for an EKS group with a type that cannot boot its AMI type."""
    pool, index = template.pool, template.index
    if not (pool and pool.group) or pool.at.get("ami_id"):
        return
    ami_type = pool.at.get("ami_type") or pool.at.get("amiType")
    for part, architecture in _ARCHITECTURES.items():
        if part not in ami_type.known_text():
            continue
        others = index.label(keys.ARCH, ValueSet.of("NotIn", [architecture])).sure
        if unfit := [name for name in index.names(others) if name in pool.group.types]:
            message = (
                f"Pool {pool.name} uses the AMI type {ami_type.prose()}, which is for "
                f"{architecture} and cannot run on {some(unfit)}. Change the AMI type or the types."
            )
            yield codes.INVALID_VALUE.at(ami_type, message)


def unknown_types(types: PoolTypes) -> Iterator[Unread]:
    """An entry for a node group none of whose types is in the catalog."""
    pool = types.pool
    if not (pool and pool.group) or types.match.possible:
        return
    if missing := [value for value in gaps(types) if value in pool.group.types]:
        reason = f"pool {pool.name} uses {some(missing)}, which the catalog lacks"
        yield Unread.at(pool.at, "unknown", reason)
