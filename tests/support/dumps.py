"""The objects of a running cluster, as `kubectl get` prints them."""

from tests.support.manifests import CAPACITY, HOSTNAME, ZONE, container, node

SHAPES = {
    "m5.large": (2, "7744Mi", "1930m", "7070Mi"),
    "m5.xlarge": (4, "15616Mi", "3920m", "14622Mi"),
    "m5.4xlarge": (16, "63488Mi", "15890m", "60558Mi"),
}


def running_node(name, instance_type="m5.large", pool="pool", zone="us-east-1a", labels=(), **spec):
    cpu, memory, free_cpu, free_memory = SHAPES[instance_type]
    of_pool = {"karpenter.sh/nodepool": pool, CAPACITY: "on-demand"} if pool else {}
    usual = {
        ZONE: zone,
        HOSTNAME: name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
    }
    allocatable = {"cpu": free_cpu, "memory": free_memory}
    found = node(instance_type, cpu, memory, name, usual | of_pool | dict(labels), allocatable)
    return found | {"spec": spec}


def live_pod(name, on=None, cpu="100m", memory="128Mi", app=None, owner=None, meta=(), **spec):
    """With an `app` and no `owner`, it is of the Deployment of that name."""
    owner = owner or (("ReplicaSet", f"{app}-5d8f7") if app else None)
    metadata = {
        "name": name,
        "namespace": "default",
        "labels": {"app": app} if app else {},
        "ownerReferences": [{"kind": owner[0], "name": owner[1]}] if owner else [],
    }
    bound = {"nodeName": on} if on else {}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata | dict(meta),
        "spec": {"containers": [container(cpu=cpu, memory=memory)], **bound, **spec},
        "status": {"phase": "Running" if on else "Pending"},
    }
