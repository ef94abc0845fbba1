"""Real nodes, from whatever `kubectl` printed or from a CSV of measurements."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import Measurement, Resources
from skuref.base.core.quantity import ZERO
from skuref.base.documents import Document, Field, expand, read
from skuref.base.kubernetes import describe, live_pods, measurements
from skuref.base.kubernetes.dumps import split_live_objects
from skuref.base.kubernetes.live_pods import PER_NODE_OWNERS, NodePod
from skuref.base.kubernetes.manifests import SUFFIXES, Manifest, parse, unpack
from skuref.base.kubernetes.pods import DEFAULT_NAMESPACE
from skuref.base.kubernetes.resources import read_demand, total
from skuref.base.kubernetes.taints import Taint, read_taints

LIMIT_MIB = 512
NODE_SUFFIXES = (*SUFFIXES, ".txt", ".csv", ".tsv")
_TAINTS_OF_A_NEW_NODE = (
    "node.kubernetes.io/not-ready",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "karpenter.sh/unregistered",
)


class Node(NamedTuple):
    """A real node."""

    name: str
    labels: dict[str, str]
    capacity: Resources
    allocatable: Resources
    provider: str = ""
    """The scheme of its providerID, such as `aws`."""
    requested: Resources | None = None
    """The requests of the pods that every node of its group runs. None if the dump has no pods."""
    kubelet_version: str = ""
    os_image: str = ""
    taints: tuple[Taint, ...] = ()
    """The taints, without those that a node of Karpenter's loses as it starts."""
    is_schedulable: bool = True
    forbids_disruption: bool = False
    pods: tuple[NodePod, ...] | None = None
    """The pods on the node, or None if the dump has no pods."""

    def label(self, key: str) -> str:
        """A label's value, under its key or an older alias."""
        aliases = (alias for alias, target in keys.ALIASES.items() if target == key)
        return next((self.labels[k] for k in (key, *aliases) if self.labels.get(k)), "")

    @property
    def type(self) -> str:
        """The node's instance type."""
        return self.label(keys.INSTANCE_TYPE)

    @property
    def windows(self) -> bool:
        """Whether it runs Windows."""
        return self.label(keys.OS).lower() == "windows"

    @property
    def gpus(self) -> int | None:
        """The number of GPUs, or None if there are none or time-slicing or MIG hides it."""
        shared = self.labels.get("nvidia.com/gpu.replicas", "1") not in ("0", "1")
        if shared or "MIG" in self.labels.get("nvidia.com/gpu.product", ""):
            return None
        return sum(self.capacity.get(resource, ZERO).value for resource in keys.GPUS) or None

    def measurement(self) -> Measurement:
        """What the node shows of its type."""
        # Windows reports the machine's memory whole, which says nothing of a Linux guest's.
        memory = None if self.windows else self.capacity.get(keys.MEMORY) or None
        return Measurement(
            self.type, self.capacity.get(keys.CPU, ZERO).value or None, self.gpus, memory
        )


class Observations(NamedTuple):
    """The real nodes and the rows of measurements that the user supplied."""

    nodes: list[Node]
    from_csv: list[Measurement]
    pools: Sequence[Manifest] = ()
    """The NodePools that stand beside the nodes."""

    def measurements(self) -> list[Measurement]:
        """A measurement for each node and each row."""
        return [node.measurement() for node in self.nodes] + self.from_csv


class _Pod(NamedTuple):
    node: str
    namespace: str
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
    pods: dict[object, _Pod] = {}
    requests: dict[str, Resources] = {}
    pools: list[Manifest] = []
    taken = 0
    for path in expand(paths, NODE_SUFFIXES):
        document = read(path, LIMIT_MIB)
        if measurements.is_table(document):
            measured += measurements.read(document)
            continue
        is_used = False
        for manifest in _read_dump(document):
            if manifest.kind == "nodepool":
                pools.append(manifest)
            if manifest.kind == "node":
                node = read_node(manifest.root)
                nodes[node.name or len(nodes), node.type, *node.capacity.items()] = node
            elif manifest.kind == "pod" and not live_pods.has_finished(manifest.root):
                pod, name = _pod(manifest, requests), manifest.root["metadata"]["name"].prose()
                pods[pod.node, pod.namespace, name or len(pods)] = pod
            elif manifest.kind != "pod" and take_other(manifest):
                taken += 1
            else:
                continue
            is_used = True
        if not is_used and path in paths:
            raise InputError(_NO_NODES, document.name)
    if paths and not nodes and not measured and not taken:
        raise InputError(_NO_NODES, ", ".join(paths))
    return Observations(_with_pods(list(nodes.values()), list(pods.values())), measured, pools)


_NO_NODES = (
    "holds no nodes. Pass the output of `kubectl get nodes -o json` or `kubectl describe nodes`, "
    "or a CSV with an instance_type column."
)


def _read_dump(document: Document) -> Iterable[Manifest]:
    if document.is_json:
        live, others = split_live_objects(document)
        return chain.from_iterable(map(unpack, chain(live, [Field(others.json(), others.name)])))
    return describe.read(document) if describe.is_description(document) else parse(document)


def read_node(root: Field) -> Node:
    """Read a Node object."""
    labels = {key: value.prose() for key, value in root["metadata"]["labels"].items()}
    is_starting = keys.NODE_POOL in labels and "karpenter.sh/initialized" not in labels
    passing = _TAINTS_OF_A_NEW_NODE if is_starting else ()
    is_cordoned = root["spec"]["unschedulable"].flag()
    return Node(
        name=root["metadata"]["name"].prose(),
        labels=labels,
        capacity=_amounts(root["status"]["capacity"]),
        allocatable=_amounts(root["status"]["allocatable"]),
        provider=root["spec"]["providerID"].prose().partition(":")[0],
        kubelet_version=root["status"]["nodeInfo"]["kubeletVersion"].prose(),
        os_image=root["status"]["nodeInfo"]["osImage"].prose(),
        taints=tuple(t for t in read_taints(root["spec"]["taints"]) or () if t.key not in passing),
        is_schedulable=not is_cordoned and not root["metadata"]["deletionTimestamp"],
        forbids_disruption=live_pods.forbids_disruption(root),
    )


def _amounts(field: Field) -> Resources:
    amounts = field.quantities()
    for resource, amount in amounts.items():
        if not 0 <= amount.value <= (2**20 if resource in (keys.CPU, *keys.GPUS) else 2**63):
            raise field[resource].error("is out of range")
    return amounts


def _pod(pod: Manifest, requests: dict[str, Resources]) -> _Pod:
    """`requests` keeps those of the pods that were read before."""
    root = pod.root
    if (key := live_pods.requests_key(root)) not in requests:
        requests[key] = read_demand(root["spec"], root["status"]).requests
    node, namespace = root["spec"]["nodeName"].prose(), pod.namespace or DEFAULT_NAMESPACE
    return _Pod(node, namespace, live_pods.owner_kinds(root), requests[key])


def _with_pods(nodes: list[Node], pods: list[_Pod]) -> list[Node]:
    """`requested` counts per-node pods, as the autoscaler does; or all, if none has an owner."""
    if not pods:
        return nodes
    owners_stripped = not any(pod.owners for pod in pods)
    by_node = defaultdict(list)
    for name, namespace, owners, requests in pods:
        by_node[name].append(NodePod(namespace, bool(owners & PER_NODE_OWNERS), requests))
    return [
        node._replace(
            pods=tuple(by_node[node.name]),
            requested=total(
                pod.requests for pod in by_node[node.name] if owners_stripped or pod.is_per_node
            ),
        )
        for node in nodes
    ]
