"""What a pod asks of a node. Nothing else in a pod is read, so nothing secret can be shown."""

from collections.abc import Iterable
from typing import NamedTuple

from skuref.core import keys
from skuref.core.instance_type import Resources
from skuref.core.quantity import ZERO, Quantity
from skuref.documents import Field, PlaceholderError
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.requirements import Requirement, read_labels, read_requirements

_TEMPLATE = ("spec", "template", "spec")
POD_SPECS = {
    "Pod": ("spec",),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    "PodTemplate": ("template", "spec"),
    **dict.fromkeys(
        ("DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"),
        _TEMPLATE,
    ),
}
KINDS = {kind.lower(): kind for kind in POD_SPECS}


class Container(NamedTuple):
    """A container's resources."""

    name: str
    requests: Resources
    limits: Resources
    runs_throughout: bool
    """True of a regular container and of a sidecar."""


class Demand(NamedTuple):
    """A pod's resources. `requests` is what the scheduler counts, with one pod slot."""

    requests: Resources
    containers: tuple[Container, ...]
    pod_level: bool


class Taint(NamedTuple):
    """A taint of a pool's nodes."""

    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"


class Toleration(NamedTuple):
    """A toleration of a pod."""

    key: str
    value: str | None
    """None tolerates any value."""
    effect: str

    def covers(self, taint: Taint) -> bool:
        """Whether it tolerates the taint."""
        return (
            self.key in ("", taint.key)
            and self.effect in ("", taint.effect)
            and self.value in (None, taint.value)
        )


class Workload(NamedTuple):
    """An object that holds a pod template."""

    name: str
    kind: str
    namespace: str
    at: Field
    demand: Demand | None
    """None if a placeholder hides it."""
    placeholder: PlaceholderError | None
    selector: list[Requirement]
    required_terms: list[list[Requirement]]
    preferred_terms: list[list[Requirement]]
    """The heaviest first."""
    uses_match_fields: Field | None
    tolerations: list[Toleration] | None
    """None if a placeholder hides them."""
    not_evaluated: tuple[str, ...]

    @property
    def title(self) -> str:
        """Its kind, namespace and name."""
        return f"{self.kind} {self.namespace}{'/' if self.namespace else ''}{self.name}"

    @property
    def requests(self) -> Resources | None:
        """What the scheduler counts for one pod, or None if that is unknown."""
        return self.demand.requests if self.demand else None

    @property
    def lines(self) -> list[Requirement]:
        """Every requirement in its selector and its node affinity."""
        terms = (*self.required_terms, *self.preferred_terms)
        return [*self.selector, *(line for term in terms for line in term)]


def read_workload(manifest: Manifest) -> Workload:
    """Read the pod template of a workload."""
    kind = KINDS[manifest.kind]
    spec = manifest.root
    for key in POD_SPECS[kind]:
        spec = spec[key]
    demand, placeholder = None, None
    try:
        demand = read_demand(spec, manifest.root["status"] if kind == "Pod" else None)
    except PlaceholderError as error:
        placeholder = error
    affinity = spec["affinity"]["nodeAffinity"]
    required = _each(
        affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    )
    preferred = _each(affinity["preferredDuringSchedulingIgnoredDuringExecution"])
    preferred.sort(
        key=lambda term: 0 if term["weight"].is_placeholder else -term["weight"].integer()
    )
    by_field = (term["matchFields"] for term in required if not term.is_placeholder)
    return Workload(
        name=manifest.name,
        kind=kind,
        namespace=manifest.namespace,
        at=manifest.root,
        demand=demand,
        placeholder=placeholder,
        selector=read_labels(spec["nodeSelector"]),
        required_terms=[read_requirements(term["matchExpressions"]) for term in required],
        preferred_terms=[read_requirements(t["preference"]["matchExpressions"]) for t in preferred],
        uses_match_fields=next((field for field in by_field if field.value), None),
        tolerations=_tolerations(spec["tolerations"]),
        not_evaluated=_not_evaluated(spec, manifest.root),
    )


def read_demand(spec: Field, status: Field | None = None) -> Demand:
    """A live pod that is being resized counts with the larger of its spec and its status."""
    live = {
        entry["name"].prose(): entry["resources"]["requests"].quantities()
        for key in ("containerStatuses", "initContainerStatuses")
        for entry in (status[key] if status else ())
    }
    containers = [
        _container(entry, live, entry["restartPolicy"].text() == "Always")
        for entry in spec["initContainers"]
    ] + [_container(entry, live, True) for entry in spec["containers"]]

    running: Resources = {}
    peak: Resources = {}
    for container in containers:
        if container.runs_throughout:
            running = total([running, container.requests])
        else:
            peak = _larger(peak, total([running, container.requests]))
    pod_level = {
        resource: amount
        for resource, amount in spec["resources"]["requests"].quantities().items()
        if resource in (keys.CPU, keys.MEMORY) or resource.startswith(keys.HUGEPAGES)
    }
    own = _larger(running, peak) | pod_level
    requests = total([own, spec["overhead"].quantities(), {keys.PODS: Quantity.of(1)}])
    # In this order, which decides the resource that is named when several limit a pod equally.
    asked = {
        name: requests[name] for name in (keys.CPU, keys.MEMORY, *requests) if requests.get(name)
    }
    return Demand(asked, tuple(containers), keys.CPU in pod_level)


def total(parts: Iterable[Resources]) -> Resources:
    """The sum of each resource."""
    summed: Resources = {}
    for part in parts:
        for resource, amount in part.items():
            summed[resource] = summed.get(resource, ZERO) + amount
    return summed


def _larger(one: Resources, other: Resources) -> Resources:
    return one | {name: max(amount, one.get(name, amount)) for name, amount in other.items()}


def _container(field: Field, live: dict[str, Resources], runs_throughout: bool) -> Container:
    name, resources = field["name"].prose(), field["resources"]
    limits = resources["limits"].quantities()
    requests = _larger(limits | resources["requests"].quantities(), live.get(name, {}))
    for resource, amount in requests.items():
        if amount < ZERO:
            raise resources.error(f"{resource} cannot be negative")
    return Container(name, requests, limits, runs_throughout)


def _each(field: Field) -> list[Field]:
    return [field] if field.is_placeholder else list(field)


def _tolerations(field: Field) -> list[Toleration] | None:
    try:
        return [
            Toleration(
                toleration["key"].text(),
                None if toleration["operator"].text() == "Exists" else toleration["value"].text(),
                toleration["effect"].text(),
            )
            for toleration in field
        ]
    except PlaceholderError:
        return None


def _not_evaluated(spec: Field, root: Field) -> tuple[str, ...]:
    claims = (v["persistentVolumeClaim"] or v["ephemeral"] for v in _each(spec["volumes"]))
    ports = (port for entry in _each(spec["containers"]) for port in _each(entry["ports"]))
    used = {
        "topology spread": spec["topologySpreadConstraints"].value,
        "pod affinity": spec["affinity"]["podAffinity"] or spec["affinity"]["podAntiAffinity"],
        "volume zones": root["spec"]["volumeClaimTemplates"].value or any(claims),
        "host ports": any(port["hostPort"] for port in ports),
        "resource claims": spec["resourceClaims"].value,
        "RuntimeClass overhead": spec["runtimeClassName"] and not spec["overhead"],
    }
    return tuple(name for name, is_used in used.items() if is_used)
