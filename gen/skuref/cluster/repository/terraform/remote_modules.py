"""Calls of modules whose files are not at hand. Each is unread unless shown to be harmless."""

import re
from collections.abc import Sequence

from skuref.base.documents import Field
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.terraform import other_makers, resources

_GRANTS_ACCESS = re.compile(
    r"(?i)(?<![a-z])(iam|irsa|roles?|identity|auth|oidc|rbac|sa|logs|capability)(?![a-z])"
    r"|service-?(account|principal)"
)
"""Names of modules that make no nodes, even beside the name of a Kubernetes service."""
_PREPARES_FOR_KARPENTER = "terraform-aws-modules/eks/aws//modules/karpenter"
_FOR_KUBERNETES = re.compile(
    r"(?i)(?<![a-z])(eks|aks|gke|oke|k8s|k3s|rke2?|kops|rosa)(?![a-z])|kube|karpenter|openshift"
    r"|managed-?cluster|container-?service|(node|agent)[-_]?(group|pool)"
)
_NODE_ARGUMENT = re.compile(
    r"\w*((node|worker|agent)_(group|pool)s?|fargate_profiles)(_\w*)?|(kubernetes|k8s)_version"
)
_MENTIONS_MACHINES = re.compile(r"(?i)cluster|node|worker|instance_type|vm_size|machine_type")
_INSTALLS_CHARTS = re.compile(r"(?i)addon|helm")


def unread_call(
    at: Field, address: str, source: str, arguments: Sequence[str], is_missing: bool
) -> Unread | None:
    """An entry for the call, or None if the module is for something that runs no pods.

    A module `is_missing` if the folder that should hold it is there, unlike a git submodule's.
    """
    if resources.is_read(source) or source == _PREPARES_FOR_KARPENTER:
        return None
    is_local = source.startswith(("./", "../"))
    name = source if is_local else _name_of(source)
    takes_nodes = any(_NODE_ARGUMENT.fullmatch(argument) for argument in arguments)
    if _INSTALLS_CHARTS.search(name):
        may_hold_pools = takes_nodes
    elif _GRANTS_ACCESS.search(name.rpartition("/")[2]) or "iam" in name.split("/"):
        return None
    elif takes_nodes or _FOR_KUBERNETES.search(name):
        may_hold_pools = True
    elif other_makers.is_for_other_service(name) or other_makers.is_for_machines(source):
        return None
    else:
        written = at.prose()
        may_hold_pools = bool(_FOR_KUBERNETES.search(written) or _MENTIONS_MACHINES.search(written))
    if is_missing:
        reason = f"{address} calls the module at {source}, which does not exist. Check its path"
        return Unread.at(at, "failed", reason, may_hold_pools=may_hold_pools)
    if is_local:
        reason = f"{address} calls the module at {source}, which is not in this checkout"
    else:
        reason = (
            f"{address} calls the remote module {source}, which skuref does not download. "
            f"{other_makers.SHOW_PLAN}"
        )
    return Unread.at(at, "remote", reason, may_hold_pools=may_hold_pools, remote=(address, source))


def _name_of(source: str) -> str:
    """A module's own name and its folder, without its host, its owner and its provider."""
    package, _, folder = source.rpartition("://")[2].partition("//")
    steps = package.rstrip("/").split("/")
    is_in_registry = ":" not in source and len(steps) == (4 if "." in steps[0] else 3)
    name = steps[-2] if is_in_registry else steps[-1]
    return f"{name}/{folder}".rstrip("/")
