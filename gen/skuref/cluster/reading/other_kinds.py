"""Kubernetes objects from which an operator makes a cluster or nodes, and that are not read."""

import re

from skuref.base.kubernetes.manifests import Manifest
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.terraform.other_makers import SHOW_NODES

_GROUP_OF_NODES = re.compile(
    r"(?!kafka)\w*((node|agent|machine)pool|nodegroup|machine(deployment|set)|instancegroup"
    r"|fargateprofile)"
)
_CLUSTER = re.compile(r"\w*(cluster|controlplane)|x?(eks|aks|gke)")
_OF_KUBERNETES = re.compile(
    r"(?<![a-z])x?(eks|aks|gke|kops|container|kubernetescluster)|cluster\.x-k8s\.io"
)


def unread_maker(manifest: Manifest) -> Unread | None:
    """An entry for an object such as those of Cluster API, Crossplane, ACK or kOps."""
    kind, group = manifest.kind, manifest.api[0]
    is_cluster = _CLUSTER.fullmatch(kind) and _OF_KUBERNETES.search(f"{kind} {group}")
    if not (is_cluster or _GROUP_OF_NODES.fullmatch(kind)):
        return None
    title = f"{manifest.root['kind'].prose()} {manifest.name}"
    reason = f"{title} may create nodes, and skuref does not read this kind. {SHOW_NODES}"
    return Unread.at(manifest.root, "not modelled", reason, may_hold_pools=True)
