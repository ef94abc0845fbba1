"""Where an EC2NodeClass makes other nodes than Karpenter believes, or than its user meant."""

import re
from collections.abc import Iterator, Sequence

from skuref.base.core import keys
from skuref.base.core.wording import count
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.reference.clouds.aws.facts import AwsFacts
from skuref.reference.node_models.karpenter_aws.configuration import FAMILIES, AwsConfiguration
from skuref.reference.node_models.karpenter_aws.crd_rules import broken_rules
from skuref.reference.node_models.karpenter_aws.resources import eni_pods, pod_limit
from skuref.reference.node_models.karpenter_aws.volumes import (
    root_below_snapshot,
    storage_advice,
    wrong_volume,
)
from skuref.reference.node_models.readers import Advice
from skuref.reference.node_models.shared.values import known

# How nodeadm, Bottlerocket's TOML and the kubelet's flags spell each field.
_KUBELET_FIELDS = {
    "maxPods": r"(?<!use-)max-?pods",
    "podsPerCore": r"pods-?per-?core",
    "kubeReserved": r"kube-?reserved(?!-?cgroup)",
    "systemReserved": r"system-?reserved(?!-?cgroup)",
    "evictionHard": r"eviction-?hard",
}
_WINDOWS_EVICTION = "500Mi"


def check_node_class(
    at: Field, config: AwsConfiguration, selected: Sequence[AwsFacts]
) -> Iterator[Finding]:
    """Only the names of settings are taken from userData, which can hold secrets."""
    spec = at["spec"]
    yield from broken_rules(at)
    yield from _settings_in_user_data(spec)
    yield from _max_pods(spec, config, selected)
    if config.family is FAMILIES["AL2023"] and "/etc/eks/bootstrap.sh" in _user_data(spec):
        message = (
            "userData calls bootstrap.sh, which fails on AL2023. AL2023 uses nodeadm, so move "
            "the script's settings to the NodePool, to spec.kubelet or to a NodeConfig."
        )
        yield codes.WRONG_BOOTSTRAP.at(spec["userData"], message)
    if wrong := wrong_volume(spec, config):
        yield wrong
    yield from root_below_snapshot(spec)
    if config.windows_build and not config.kubelet.memory_eviction:
        message = (
            f"A Windows kubelet keeps {_WINDOWS_EVICTION} for eviction, but Karpenter counts "
            "only 100Mi. A node can therefore have 400Mi less memory than Karpenter expects."
        )
        edit = Edit("set", spec["kubelet"]["evictionHard"]["memory.available"], _WINDOWS_EVICTION)
        fix = Fix(f"Set {edit.at.path} to {_WINDOWS_EVICTION}.", (edit,))
        yield codes.WINDOWS_EVICTION.at(at, message, fix)


def advice(
    lacking: str, at: Field, config: AwsConfiguration, facts: AwsFacts | None
) -> Advice | None:
    """Larger types help neither a small volume nor the wrong operating system."""
    family, spec = known(config.family), at["spec"]
    if family is None:
        return None
    if lacking == keys.OS and family.name == "Custom":
        text = "With amiFamily Custom, Karpenter treats every type as Linux, whatever the image is."
        edit = Edit("set", spec["amiFamily"], "Windows2022")
        return Advice(
            text, Fix("Set amiFamily: Windows2022, and keep the image selector.", (edit,))
        )
    if lacking == keys.OS:
        return Advice(f"The AMI family of its NodeClass is {family.name}.")
    is_capped = known(config.max_pods) and keys.MEMORY not in config.kubelet.kube_reserved
    if lacking == keys.MEMORY and is_capped and family.reserves_for_eni_pods:
        return _reserved_for_addresses(config, facts)
    if lacking == keys.STORAGE:
        return storage_advice(spec, config, facts)
    return None


def _reserved_for_addresses(config: AwsConfiguration, facts: AwsFacts | None) -> Advice | None:
    most, addressed = known(config.max_pods), facts and eni_pods(facts, config, 0)[0]
    if not most or not addressed or addressed <= most:
        return None
    reserved, needed = (255 + 11 * pods for pods in (addressed, most))
    return Advice(
        f"Karpenter reserves {reserved}Mi on this type, because its network interfaces allow "
        f"{addressed} pods. With maxPods {most}, {needed}Mi would do. If the image reserves less, "
        "set kubelet.kubeReserved.memory in the NodeClass to match. Otherwise lower the requests."
    )


def _user_data(spec: Field) -> str:
    lines = spec["userData"].prose().splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("#"))


def _settings_in_user_data(spec: Field) -> Iterator[Finding]:
    text = _user_data(spec)
    unseen = [
        name
        for name, spelling in _KUBELET_FIELDS.items()
        if re.search(spelling, text, re.IGNORECASE) and not spec["kubelet"][name]
    ]
    if unseen:
        message = (
            f"userData sets the kubelet's {' and '.join(unseen)}, which Karpenter does not read. "
            "Karpenter may therefore misjudge what fits on a node. Set the same in spec.kubelet."
        )
        yield codes.UNSEEN_KUBELET_SETTINGS.at(spec["userData"], message)


def _max_pods(
    spec: Field, config: AwsConfiguration, selected: Sequence[AwsFacts]
) -> Iterator[Finding]:
    most = known(config.max_pods)
    if not most or config.windows_build or spec["ipPrefixCount"]:
        return
    short = []
    for facts in selected:
        addresses, _ = eni_pods(facts, config, config.reserved_enis)
        if addresses is not None and addresses < (pod_limit(facts, config).count or most):
            short.append((addresses, facts.name))
    if short:
        fewest, name = min(short)
        message = (
            f"maxPods {most} exceeds the pod IP addresses of {count(len(short), 'type')} ({name} "
            f"has {fewest}). Lower it, unless you use prefix delegation, IPv6 or another CNI."
        )
        yield codes.MAX_PODS_ABOVE_ADDRESSES.at(spec["kubelet"]["maxPods"], message)
