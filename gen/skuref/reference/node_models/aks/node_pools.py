"""AKS node pools, as the Azure CLI, the REST API and Terraform give them."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.quantity import Quantity
from skuref.base.documents import UNKNOWN, Field
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.manifests import Manifest
from skuref.base.kubernetes.node_pools import MaxSize, NodeGroup, NodePool
from skuref.base.kubernetes.requirements import one_of, read_labels
from skuref.base.kubernetes.taints import Taint, parse_taint
from skuref.reference.clouds.azure.facts import AzureFacts
from skuref.reference.clouds.azure.names import in_usual_case
from skuref.reference.node_models.aks import arguments
from skuref.reference.node_models.aks.agent_pool import AgentPool
from skuref.reference.node_models.aks.configuration import AksConfiguration
from skuref.reference.node_models.aks.disks import check_os_disk, read_disks
from skuref.reference.node_models.aks.rules import AksRules
from skuref.reference.node_models.readers import NodeGroups
from skuref.reference.node_models.shared.aks_nodes import DOMAIN, REGIONAL_ZONE
from skuref.reference.node_models.shared.arguments import (
    INHERITED,
    UnreadArgument,
    undeclared,
    unknown_among,
)
from skuref.reference.node_models.shared.kubelet import Kubelet, read_kubelet

_SPOT_TAINT = Taint(f"{DOMAIN}scalesetpriority", "spot", "NoSchedule")
_ADDONS_TAINT = Taint("CriticalAddonsOnly", "true", "NoSchedule")
_TERRAFORM_CLUSTER = "azurerm_kubernetes_cluster"


class AgentPools(NodeGroups[AzureFacts, AksConfiguration]):
    """The JSON of one pool, of a cluster, or of a REST list."""

    terraform_kinds = (_TERRAFORM_CLUSTER, "azurerm_kubernetes_cluster_node_pool")
    kinds = ("", *terraform_kinds)
    control_plane_kinds = (_TERRAFORM_CLUSTER,)
    cluster_argument = "kubernetes_cluster_id"
    rules = AksRules()

    def read(self, manifest: Manifest) -> list[NodePool]:
        """The pool of a Terraform resource, or each entry of the API's that names a size."""
        root = manifest.root
        if manifest.kind == _TERRAFORM_CLUSTER:
            return [
                _pool(block, root, is_default=True) for block in root["default_node_pool"].blocks()
            ]
        if manifest.kind:
            return [_pool(root, root.get(INHERITED))]
        listed = _properties(root).find("agentPoolProfiles") or root.find("value") or root
        entries = list(listed) if isinstance(listed.value, list) else [listed]
        return [_pool(entry, root.holding(None)) for entry in entries if _is_api_pool(entry)]

    def unread_arguments(self, manifest: Manifest) -> Iterator[UnreadArgument]:
        """What is left out of a cluster or a pool, and the unknown values that have a default."""
        root = manifest.root
        pools, cluster = [root], root.get(INHERITED)
        if manifest.kind == _TERRAFORM_CLUSTER:
            pools, cluster = root["default_node_pool"].blocks(), root
            yield from undeclared(arguments.CLUSTER, root, arguments.DEFAULTS)
        for pool in pools:
            yield from undeclared(arguments.POOL, pool, arguments.DEFAULTS)
            yield from unknown_among(*map(pool.find, ("max_pods", "priority", "os_type")))
            if not pool.find("max_pods"):
                yield from unknown_among(*_network_plugin(cluster))

    def inherited(self, cluster: Manifest) -> dict[str, Any]:
        """The cluster's place, version and network."""
        plugin, mode = _network_plugin(cluster.root)
        return {
            "location": cluster.root["location"].value,
            "kubernetes_version": cluster.root["kubernetes_version"].value,
            "network_profile": {"network_plugin": plugin.value, "network_plugin_mode": mode.value},
        }

    def configure(
        self, usual: AksConfiguration, group: NodeGroup, members: Sequence[AzureFacts]
    ) -> AksConfiguration:
        """The pool's version chooses the rule."""
        if not isinstance(group, AgentPool):
            return usual
        if group.network:
            usual = replace(usual, settings=replace(usual.settings, network=group.network))
        config = usual.at_version(group.version, group.max_pods)
        description = f"node pool {group.name} ({config.description})"
        return replace(
            config,
            disks=group.disks,
            windows=group.windows,
            kubelet=group.kubelet,
            description=description,
        )

    def check(
        self, at: Field, config: AksConfiguration, members: Sequence[AzureFacts]
    ) -> Iterator[Finding]:
        """Whether the OS disk fits."""
        return check_os_disk(_properties(at), config.disks, members)


def _properties(entry: Field) -> Field:
    """A pool's or a cluster's fields, which REST nests and the CLI does not."""
    nested = entry.find("properties")
    return nested if isinstance(nested.value, dict) and not entry.find("vmSize") else entry


def _is_api_pool(entry: Field) -> bool:
    """Whether an entry names a size as the API does. Any file of variables may have a `vm_size`."""
    fields = _properties(entry)
    return isinstance(entry.value, dict) and not fields.get("vm_size") and bool(_sizes(fields))


def _scales(fields: Field) -> list[Field]:
    """A pool of the type VirtualMachines has a size and a count in each of its profiles."""
    scale = fields.find("virtualMachinesProfile").get("scale")
    return [*scale.get("manual").blocks(), *scale.get("autoscale").blocks()]


def _max_size(fields: Field) -> MaxSize | None:
    """The bound of a pool that autoscales. AKS counts it over all zones."""
    if scales := _scales(fields):
        if not (bounds := [scale["maxCount"] for scale in scales if scale["maxCount"]]):
            return None
        counts = [(scale["maxCount"] or scale["count"]).read(Field.integer) for scale in scales]
        return MaxSize(bounds[0], None if None in counts else sum(filter(None, counts)))
    most = fields.find("maxCount")
    by_default = bool(most) and not fields.get("vm_size")  # Terraform needs the flag.
    scales_up = fields.find("enableAutoScaling|autoScalingEnabled").flag(default=by_default)
    if scales_up is False:
        return None
    return MaxSize(most or fields, most.read(Field.integer) if scales_up else None)


def _sizes(fields: Field) -> list[str]:
    given = [fields.find("vmSize")]
    for scale in _scales(fields):
        given += (scale["size"], *scale["sizes"])
    names = (size.value for size in given if size.value and isinstance(size.value, str))
    return list(dict.fromkeys(map(in_usual_case, names)))


def _kubelet(config: Field) -> Kubelet:
    """AKS's overrides, under the kubelet's own names. Terraform's block has none of them."""
    if not isinstance(config.value, dict):
        return Kubelet()
    amounts = {
        keys.CPU: (config.find("kubeReserved", "cpuMillicores"), "m"),
        keys.MEMORY: (config.find("kubeReserved", "memoryMB"), "Mi"),
    }
    translated = {
        "kubeReserved": {name: f"{n.prose()}{unit}" for name, (n, unit) in amounts.items() if n},
        "evictionHard": {
            "memory.available": config.find("hardEvictionThreshold", "memoryAvailable").value,
            "nodefs.available": config.find("hardEvictionThreshold", "nodeFsAvailable").value,
        },
    }
    return read_kubelet(config.holding(translated))


def _taints(fields: Field, is_spot: bool) -> tuple[Taint, ...] | None:
    written = fields.find("nodeTaints").listed()
    is_for_addons = fields.find("onlyCriticalAddonsEnabled").flag()
    if is_for_addons is None or any(taint.is_placeholder for taint in written):
        return None
    taints = [_ADDONS_TAINT] if is_for_addons else [parse_taint(t.prose()) for t in written]
    if is_spot:
        taints.append(_SPOT_TAINT)
    return tuple(dict.fromkeys(taints))


def _network_plugin(cluster: Field) -> tuple[Field, Field]:
    profile = cluster.find("network_profile")
    return profile.find("network_plugin"), profile.find("network_plugin_mode")


def _network(pool: Field, cluster: Field) -> str:
    plugin, mode = (field.known_text().lower() for field in _network_plugin(cluster))
    if cluster.value and not any(_network_plugin(cluster)):
        return "kubenet"  # The default of Terraform's provider, unlike that of the Azure CLI.
    if plugin != "azure":
        return plugin if plugin in ("kubenet", "none") else ""
    if mode == "overlay":
        return mode
    return "pod-subnet" if pool.find("pod_subnet_id") else "node-subnet"


def _pool(at: Field, cluster: Field, *, is_default: bool = False) -> NodePool:
    """One pool. In Terraform, it takes its place, version and network from its `cluster`."""
    fields = _properties(at)
    given, sizes = fields.find("name") or at.find("name"), _sizes(fields)
    name = given.known_text() or str(at.root.key) or "unnamed"
    is_spot = fields.find("scaleSetPriority|priority").prose().lower() == "spot"
    has_fips = fields.find("enableFIPS|fipsEnabled").flag()
    built_in_labels = {
        "agentpool": given.prose(name),
        f"{DOMAIN}agentpool": given.prose(name),
        f"{DOMAIN}mode": "system" if is_default else fields.find("mode").prose("user").lower(),
        f"{DOMAIN}priority": "spot" if is_spot else "regular",
        f"{DOMAIN}scalesetpriority": "spot" if is_spot else "",
        f"{DOMAIN}os-sku": fields.find("osSKU").prose(),
        f"{DOMAIN}managedby": "aks",
        f"{DOMAIN}fips_enabled": {True: "true", False: "", None: UNKNOWN}[has_fips],
    }
    # In Terraform, `count` is the number of pools, and the OS disk is managed by default.
    is_terraform = bool(fields.get("vm_size"))
    count = fields.find("nodeCount" if is_terraform else "count")
    max_size = _max_size(fields)
    most = max_size.nodes if max_size else count.read(Field.integer)
    size = (count or fields.find("minCount")).read(Field.integer)
    if scales := _scales(fields):
        size = sum((s["count"] or s["minCount"]).read(Field.integer) or 0 for s in scales)
    version = fields.find("currentOrchestratorVersion") or fields.find("orchestratorVersion")
    if cluster and not version:
        version = cluster["kubernetes_version"]
    zones = fields.find("availabilityZones|zones")
    requirements = [one_of(keys.INSTANCE_TYPE, sizes, fields.find("vmSize"))]
    if not zones:
        requirements.append(one_of(keys.ZONE, [REGIONAL_ZONE], at))
    return NodePool(
        name=name,
        at=at,
        requirements=requirements,
        labels=[
            *(one_of(key, [value], at) for key, value in built_in_labels.items() if value),
            *read_labels(fields.find("nodeLabels")),
        ],
        taints=_taints(fields, is_spot),
        limits={} if most is None else {keys.NODES: Quantity.of(most)},
        group=AgentPool(
            model="aks",
            cloud="azure",
            types=tuple(sizes),
            is_spot=is_spot,
            zones=tuple(zone.prose() for zone in zones.listed() if not zone.is_placeholder),
            kubelet=_kubelet(fields.find("kubeletConfig")),
            region=(cluster or at).find("location").prose().lower().replace(" ", ""),
            size=size,
            max_size=max_size,
            expander="random",
            zone_count=None if zones.is_placeholder else len(zones.listed()) or 1,
            network=_network(fields, cluster),
            name=name,
            version=version.prose(),
            max_pods=fields.find("maxPods").read(Field.integer) or None,
            disks=read_disks(fields, "Managed" if is_terraform else ""),
            windows=fields.find("osType").prose().lower() == "windows",
        ),
    )
