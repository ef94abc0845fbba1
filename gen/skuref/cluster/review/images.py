"""Changes after which an EKS node's image may not exist, or may not suit its type."""

import re
from collections.abc import Iterator
from datetime import date

from skuref.base.core import keys
from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.kubernetes.requirements import ValueSet
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.edited_fields import comparable, members_of
from skuref.cluster.review.pairing import paired_pools
from skuref.cluster.review.pools import kept_pools
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate
from skuref.reference.node_models.shared.arguments import TEMPLATE


def unknown_images(old: Schedule, new: Schedule) -> Iterator[Unread]:
    """An entry for each NodeClass with another image, and each group with an unsuitable one."""
    for was, now in kept_pools(old.cluster, new.cluster):
        if was.node_class and now.node_class:
            before = was.node_class.get("spec", "amiSelectorTerms")
            after = now.node_class.get("spec", "amiSelectorTerms")
            if before and after and not _keeps_its_image(before, after):
                reason = (
                    f"pool {now.pool.name} selects a different image. If that does not exist or "
                    "does not suit the cluster, no node becomes ready"
                )
                yield Unread.of_change(after, reason)
    for earlier, template in paired_pools(old, new):
        if template and template.pool:
            doubt = _doubt_about_image(template)
            if doubt and not (earlier and _doubt_about_image(earlier)):
                yield Unread.of_change(template.pool.at, f"pool {template.pool.name} {doubt}")


def _keeps_its_image(before: Field, after: Field) -> bool:
    """Whether the selectors keep all their terms, or only move to a plausible release."""
    was, now = members_of(before), members_of(after)
    if {comparable(term.value) for term in was} <= {comparable(term.value) for term in now}:
        return True
    family, release = _alias(now)
    if family != _alias(was)[0]:
        return False
    if release == "latest" or family == "bottlerocket":
        return bool(re.fullmatch(r"latest|v?\d+\.\d+\.\d+", release))
    try:
        return len(release) == len("v20250101") and bool(date.fromisoformat(release[1:]))
    except ValueError:
        return False


def _alias(terms: list[Field]) -> tuple[str, str]:
    """The family and the release. Karpenter allows an alias only as the sole term."""
    alias = "".join(term.get("alias").known_text() for term in terms)
    family, _, release = alias.partition("@")
    return family, release


def _doubt_about_image(template: NodeClaimTemplate) -> str:
    """A group has one image. eksctl chooses it by the types, but Terraform and EKS do not."""
    pool, index = template.pool, template.index
    if not (pool and pool.group and pool.group.cloud == "aws"):
        return ""
    types = [name for name in pool.group.types if name in index.position]
    of_arm = set(index.names(index.label(keys.ARCH, ValueSet.of("In", ["arm64"])).sure))
    arm = [name for name in types if name in of_arm]
    ami_type = pool.at.find("ami_type")
    if arm and arm != types and not ami_type:
        return f"has the Arm type {some(arm)} beside x86 types, and no image runs on both"
    if pool.group.file_kind or pool.at.find("ami_id") or pool.at.get(TEMPLATE).find("image_id"):
        return ""
    if arm and not ami_type:
        return f"has no ami_type, and EKS's default image does not run on {some(arm)}"
    is_standard = re.fullmatch(r"|AL2023_\w+_STANDARD|(AL2|BOTTLEROCKET)_\w+64", ami_type.prose())
    gpus = [name for name in types if keys.NVIDIA_GPU in template.capacity(index.position[name])]
    if gpus and is_standard:
        return f"has the GPU type {some(gpus)}, but an ami_type without NVIDIA's driver"
    return ""
