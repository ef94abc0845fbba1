"""The small manifests with which each code shows what raises it."""

from typing import Any, TypeAlias

import yaml
from msgspec import Struct

Manifest: TypeAlias = dict[str, Any]

AWS = "karpenter.k8s.aws/"
AZURE = "karpenter.azure.com/"
_CLASS_GROUPS = {
    "EC2NodeClass": "karpenter.k8s.aws",
    "AKSNodeClass": "karpenter.azure.com",
    "NodeClass": "eks.amazonaws.com",
    "GCENodeClass": "karpenter.k8s.gcp",
    "ECSNodeClass": "karpenter.k8s.alibabacloud",
}


class Example(Struct, frozen=True):
    """The objects in the folder `cluster`, and the arguments that report on them."""

    objects: tuple[Manifest, ...]
    arguments: tuple[str, ...]
    other_file: str | None
    other_name: str
    before: tuple[Manifest, ...] = ()
    """The objects in the folder `before`, which is the base of a review."""

    @property
    def command(self) -> str:
        """The command as a user types it."""
        return " ".join(("skuref", *self.arguments))

    @property
    def files(self) -> dict[str, str]:
        """The text of each file, by its path."""
        files = {"cluster/example.yaml": _as_yaml(self.objects)}
        if self.before:
            files["before/example.yaml"] = _as_yaml(self.before)
        if self.other_file:
            files[f"cluster/{self.other_name}"] = self.other_file
        return files


def example(
    *objects: Manifest,
    command: str = "explain",
    options: str = "",
    other_file: str | None = None,
    other_name: str = "other.yaml",
) -> Example:
    """An example of these objects. `other_file` is a second file, for a fault that is in text."""
    return Example(objects, (command, "cluster/", *options.split()), other_file, other_name)


def change(before: tuple[Manifest, ...], after: tuple[Manifest, ...]) -> Example:
    """An example of a review."""
    return Example(after, ("explain", "cluster/", "--base", "before/"), None, "", before)


def _as_yaml(objects: tuple[Manifest, ...]) -> str:
    return yaml.dump_all(
        objects, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=90
    )


def manifest(api_version: str, kind: str, name: str, **fields: Any) -> Manifest:
    """A Kubernetes object with these top-level fields."""
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def requirement(key: str, operator: str, *values: str | int, **fields: Any) -> Manifest:
    """One entry of `requirements` or `matchExpressions`."""
    listed = {"values": list(values)} if values else {}
    return {"key": key, "operator": operator, **listed, **fields}


def named(*names: str) -> Manifest:
    """The requirement that allows these types alone."""
    return requirement("node.kubernetes.io/instance-type", "In", *names)


def pool(
    *requirements: Manifest,
    kind: str = "EC2NodeClass",
    api_version: str = "karpenter.sh/v1",
    spec: Manifest | None = None,
    **fields: Any,
) -> Manifest:
    """A NodePool whose NodeClass is of this kind."""
    reference = {"group": _CLASS_GROUPS[kind], "kind": kind, "name": "default"}
    template = {"spec": {"nodeClassRef": reference, "requirements": list(requirements)}}
    whole_spec = {"template": template, **(spec or {})}
    return manifest(api_version, "NodePool", "default", spec=whole_spec, **fields)


def node_class(image: str = "al2023@latest", **spec: Any) -> Manifest:
    """An EC2NodeClass with the fields that its CRD requires."""
    required = {
        "role": "node",
        "amiSelectorTerms": [{"alias": image}],
        "subnetSelectorTerms": [{"tags": {"cluster": "demo"}}],
        "securityGroupSelectorTerms": [{"tags": {"cluster": "demo"}}],
    }
    return manifest(f"{AWS}v1", "EC2NodeClass", "default", spec=required | spec)


def node_overlay(name: str, **spec: Any) -> Manifest:
    """A NodeOverlay of every type."""
    return manifest("karpenter.sh/v1alpha1", "NodeOverlay", name, spec={"requirements": [], **spec})


def workload(
    requests: dict[str, str] | None = None,
    limits: dict[str, str] | None = None,
    kind: str = "Deployment",
    replicas: int | None = None,
    **pod_spec: Any,
) -> Manifest:
    """A workload named `app`, with one container."""
    resources = {"requests": requests, "limits": limits}
    stated = {key: amounts for key, amounts in resources.items() if amounts}
    container = {"name": "app", "resources": stated}
    spec: Manifest = {} if replicas is None else {"replicas": replicas}
    spec["template"] = {"spec": {"containers": [container], **pod_spec}}
    return manifest("apps/v1", kind, "app", spec=spec)


def node_affinity(**term: list[Manifest]) -> Manifest:
    """A pod's `affinity`, with one required term."""
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    return {"nodeAffinity": required}


def preferred_affinity(*expressions: Manifest) -> Manifest:
    """A pod's `affinity`, with one preferred term."""
    term = {"weight": 1, "preference": {"matchExpressions": list(expressions)}}
    return {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}


def eksctl(**group: Any) -> Manifest:
    """An eksctl file of one managed node group."""
    groups = [{"name": "work", **group}]
    return manifest("eksctl.io/v1alpha5", "ClusterConfig", "demo", managedNodeGroups=groups)


def hpa(percent: float) -> Manifest:
    """An HPA of the Deployment `app`, with a CPU target."""
    target = {"type": "Utilization", "averageUtilization": percent}
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"},
        "maxReplicas": 10,
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}],
    }
    return manifest("autoscaling/v2", "HorizontalPodAutoscaler", "app", spec=spec)


def disruption_budget(least: int) -> Manifest:
    """A PodDisruptionBudget of every pod in its namespace."""
    spec = {"selector": {}, "minAvailable": least}
    return manifest("policy/v1", "PodDisruptionBudget", "app", spec=spec)


def controller(**environment: str) -> Manifest:
    """Karpenter's own Deployment."""
    container = {
        "name": "controller",
        "image": "karpenter/controller:1.8.0",
        "env": [{"name": name, "value": value} for name, value in environment.items()],
    }
    spec = {"template": {"spec": {"containers": [container]}}}
    return manifest("apps/v1", "Deployment", "karpenter", spec=spec)
