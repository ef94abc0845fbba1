"""The node groups of an eksctl ClusterConfig."""

import re
from collections.abc import Mapping

from skuref.core.frozen import FrozenDict
from skuref.documents import Field
from skuref.kubernetes.node_pools import NodePool
from skuref.kubernetes.taints import Taint, parse_taint, read_taints
from skuref.node_models.eks.group import (
    CAPACITY_TYPE,
    MANAGED,
    NODE_GROUP,
    SETS_KUBELET,
    EksGroup,
    as_pool,
    family_of,
    unknown,
)
from skuref.node_models.shared.kubelet import read_kubelet
from skuref.node_models.shared.values import Value, read_value

_EKSCTL_DISK_GIB = 80


def from_eksctl(at: Field, cluster: Field, model: str) -> NodePool:
    """One entry of `managedNodeGroups` or `nodeGroups`."""
    name, template = at["name"].prose("unnamed"), at["launchTemplate"]
    listed = at["instanceTypes"] or at["instancesDistribution"]["instanceTypes"]
    types = [field.prose() for field in listed.listed()] or [at["instanceType"].prose()]
    selector = _selector(at["instanceSelector"])
    if types in ([""], ["mixed"]):
        types = [] if selector or template else ["m5.large"]
    built_in_labels = {
        "alpha.eksctl.io/nodegroup-name": name,
        "alpha.eksctl.io/cluster-name": cluster["metadata"]["name"].prose(),
    }
    if model == MANAGED:
        spot = at["spot"].prose().lower() == "true"
        built_in_labels |= {NODE_GROUP: name, CAPACITY_TYPE: "SPOT" if spot else "ON_DEMAND"}
    kubernetes = at["bottlerocket"]["settings"]["kubernetes"]
    pods = at["maxPodsPerNode"] or kubernetes["max-pods"] or at["kubeletExtraConfig"]["maxPods"]
    family: Value[str | None] = family_of(at["amiFamily"])
    if SETS_KUBELET.search(at["overrideBootstrapCommand"].prose()):
        family = unknown(at["overrideBootstrapCommand"], "it configures the kubelet")
    size = read_value(at["volumeSize"], lambda field: field.integer(_EKSCTL_DISK_GIB))
    group = EksGroup(
        model=model,
        cloud="aws",
        types=tuple(types),
        region=cluster["metadata"]["region"].prose(),
        name=name,
        family=family,
        has_own_ami=at["ami"].prose().startswith("ami-"),
        max_pods=read_value(pods, Field.integer) or None,
        disk_gib=unknown(template, "its contents are not in the file") if template else size,
        kubelet=read_kubelet(at["kubeletExtraConfig"] or _as_kubelet_fields(kubernetes)),
        prefix_delegation=any(map(_turns_on_prefixes, cluster["addons"].listed())),
        selector=selector,
    )
    zones = at["availabilityZones"] or cluster["availabilityZones"]
    most = at["maxSize"] or at["desiredCapacity"] or at["minSize"]
    return as_pool(at, group, built_in_labels, _eksctl_taints(at["taints"]), zones, most)


def _as_kubelet_fields(settings: Field) -> Field:
    """Bottlerocket's settings under the kubelet's own names."""
    names = {
        "kubeReserved": "kube-reserved",
        "systemReserved": "system-reserved",
        "evictionHard": "eviction-hard",
    }
    return settings.holding({field: settings[name].value for field, name in names.items()})


def _eksctl_taints(field: Field) -> tuple[Taint, ...] | None:
    if isinstance(field.value, dict):
        return tuple(parse_taint(f"{key}={rest.prose()}") for key, rest in field.items())
    return read_taints(field)


def _turns_on_prefixes(addon: Field) -> bool:
    values = addon["configurationValues"].prose()
    return re.search(r"ENABLE_PREFIX_DELEGATION\W+true", values) is not None


def _selector(field: Field) -> Mapping[str, str]:
    wanted = {key: field[key].text() for key in ("vCPUs", "gpus", "cpuArchitecture") if field[key]}
    if memory := field["memory"]:
        size = memory.holding(re.sub(r"(?i)\s*gi?b?$", "", memory.text()))
        wanted["memory"] = str(int(size.number() * 1024))
    return FrozenDict(wanted)
