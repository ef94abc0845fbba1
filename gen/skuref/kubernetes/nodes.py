"""Real nodes, from whatever `kubectl` printed or from a CSV of measurements."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from skuref.core import keys
from skuref.core.errors import InputError
from skuref.core.instance_type import Measurement, Resources
from skuref.core.quantity import ZERO
from skuref.documents import Document, Field, expand, read
from skuref.kubernetes import describe, measurements
from skuref.kubernetes.manifests import SUFFIXES, Manifest, parse, unpack
from skuref.kubernetes.resources import read_demand, total

LIMIT_MIB = 512
NODE_SUFFIXES = (*SUFFIXES, ".txt", ".csv", ".tsv")
_TEMPLATE_OWNERS = frozenset({"DaemonSet", "Node"})


class Node(NamedTuple):
    """A real node."""

    name: str
    labels: dict[str, str]
    capacity: Resources
    allocatable: Resources
    provider: str = ""
    """The scheme of its providerID, such as `aws`."""
    requested: Resources | None = None
    """By the pods that every node of its group would run. None if the dump has no pods."""
    kubelet_version: str = ""
    os_image: str = ""

    def label(self, key: str) -> str:
        """A label's value, under its key or an older alias."""
        aliases = (alias for alias, target in keys.ALIASES.items() if target == key)
        return next((self.labels[k] for k in (key, *aliases) if self.labels.get(k)), "")

    @property
    def type(self) -> str:
        """Its instance type."""
        return self.label(keys.INSTANCE_TYPE)

    @property
    def windows(self) -> bool:
        """Whether it runs Windows."""
        return self.label(keys.OS).lower() == "windows"

    @property
    def gpus(self) -> int | None:
        """None where time-slicing or MIG makes the advertised count say nothing of the hardware."""
        shared = self.labels.get("nvidia.com/gpu.replicas", "1") not in ("0", "1")
        if shared or "MIG" in self.labels.get("nvidia.com/gpu.product", ""):
            return None
        return sum(self.capacity.get(resource, ZERO).value for resource in keys.GPUS) or None

    def measurement(self) -> Measurement:
        """What it shows of its type."""
        # Windows reports the machine's memory whole, which says nothing of a Linux guest's.
        memory = None if self.windows else self.capacity.get(keys.MEMORY) or None
        return Measurement(
            self.type, self.capacity.get(keys.CPU, ZERO).value or None, self.gpus, memory
        )


class Observations(NamedTuple):
    """The real nodes and the rows of measurements that the user supplied."""

    nodes: list[Node]
    from_csv: list[Measurement]

    def measurements(self) -> list[Measurement]:
        """One for each node and each row."""
        return [node.measurement() for node in self.nodes] + self.from_csv


class _Pod(NamedTuple):
    node: str
    owners: frozenset[str]
    requests: Resources


def read_observations(
    paths: Iterable[str], take_other: Callable[[Manifest], bool] = lambda _: False
) -> Observations:
    """A node that stands unchanged in two files counts once.

    `take_other` is offered every other object, and says whether it has a use for it.
    """
    paths = list(paths)
    nodes: dict[tuple[object, ...], Node] = {}
    measured: list[Measurement] = []
    pods: list[_Pod] = []
    taken = 0
    for path in expand(paths, NODE_SUFFIXES):
        document = read(path, LIMIT_MIB)
        if measurements.is_table(document):
            measured += measurements.read(document)
            continue
        manifests = _read_dump(document)
        more_nodes = [read_node(manifest.root) for manifest in manifests if manifest.kind == "node"]
        more_pods = list(filter(None, (_pod(m.root) for m in manifests if m.kind == "pod")))
        others = sum(take_other(m) for m in manifests if m.kind not in ("node", "pod"))
        if not more_nodes and not more_pods and not others and path in paths:
            raise InputError(_NO_NODES, document.name)
        taken += others
        for node in more_nodes:
            nodes[node.name or len(nodes), node.type, *node.capacity.items()] = node
        pods += more_pods
    if paths and not nodes and not measured and not taken:
        raise InputError(_NO_NODES, ", ".join(paths))
    return Observations(_with_requests(list(nodes.values()), pods), measured)


_NO_NODES = (
    "holds no nodes. Give `kubectl get nodes -o json`, `kubectl describe nodes`, or a CSV with an "
    "instance_type column."
)


def _read_dump(document: Document) -> list[Manifest]:
    if document.is_json:
        return list(unpack(Field(document.json(), document.name)))
    return describe.read(document) if describe.is_description(document) else parse(document)


def read_node(root: Field) -> Node:
    """Read a Node object."""
    return Node(
        name=root["metadata"]["name"].prose(),
        labels={key: value.prose() for key, value in root["metadata"]["labels"].items()},
        capacity=_amounts(root["status"]["capacity"]),
        allocatable=_amounts(root["status"]["allocatable"]),
        provider=root["spec"]["providerID"].prose().partition(":")[0],
        kubelet_version=root["status"]["nodeInfo"]["kubeletVersion"].prose(),
        os_image=root["status"]["nodeInfo"]["osImage"].prose(),
    )


def _amounts(field: Field) -> Resources:
    amounts = field.quantities()
    for resource, amount in amounts.items():
        if not 0 <= amount.value <= (2**20 if resource in (keys.CPU, *keys.GPUS) else 2**63):
            raise field[resource].error("is out of range")
    return amounts


def _pod(root: Field) -> _Pod | None:
    if root["status"]["phase"].prose() in ("Succeeded", "Failed"):
        return None
    owners = frozenset(owner["kind"].prose() for owner in root["metadata"]["ownerReferences"])
    demand = read_demand(root["spec"], root["status"])
    return _Pod(root["spec"]["nodeName"].prose(), owners, demand.requests)


def _with_requests(nodes: list[Node], pods: list[_Pod]) -> list[Node]:
    """Count DaemonSet and static pods, as the autoscaler does; or all, if none has an owner."""
    if not pods:
        return nodes
    owners_stripped = not any(pod.owners for pod in pods)
    by_node = defaultdict(list)
    for pod in pods:
        if owners_stripped or pod.owners & _TEMPLATE_OWNERS:
            by_node[pod.node].append(pod.requests)
    return [node._replace(requested=total(by_node[node.name])) for node in nodes]
