"""AKS node pools, as the Azure CLI, the REST API and Terraform give them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from skuref.clouds.azure.facts import AzureFacts
from skuref.core import keys
from skuref.core.quantity import Quantity
from skuref.documents import Field
from skuref.kubernetes.manifests import Manifest
from skuref.kubernetes.node_pools import NodeGroup, NodePool
from skuref.kubernetes.requirements import one_of, read_labels
from skuref.kubernetes.taints import Taint, parse_taint
from skuref.node_models.aks.configuration import AksConfiguration
from skuref.node_models.readers import NodeGroups
from skuref.node_models.shared.aks_nodes import DOMAIN, REGIONAL_ZONE
from skuref.node_models.shared.values import known, read_value

_SPOT_TAINT = Taint(f"{DOMAIN}scalesetpriority", "spot", "NoSchedule")

_TERRAFORM_CLUSTER = "azurerm_kubernetes_cluster"
_TERRAFORM_NAMES = {
    "zones": "availabilityzones",
    "priority": "scalesetpriority",
    "nodecount": "count",
    "fipsenabled": "enablefips",
}
"""Apart from these, Terraform's arguments are the API's fields with underscores."""


class AgentPool(NodeGroup, frozen=True, kw_only=True):
    """None stands for a field that the file leaves out."""

    name: str
    version: str
    max_pods: int | None
    os_disk_gib: int | None
    windows: bool


class AgentPools(NodeGroups[AzureFacts, AksConfiguration]):
    """The JSON of one pool, of a cluster, or of a REST list."""

    terraform_kinds = (_TERRAFORM_CLUSTER, "azurerm_kubernetes_cluster_node_pool")
    kinds = ("", *terraform_kinds)
    control_plane_kinds = (_TERRAFORM_CLUSTER,)

    def read(self, manifest: Manifest) -> list[NodePool]:
        """Each entry that names a size."""
        if manifest.kind:
            return _from_terraform(manifest)
        top = _fields(manifest.root)
        listed = top["agentpoolprofiles"] or top["value"] or manifest.root
        entries = list(listed) if isinstance(listed.value, list) else [listed]
        return [_pool(entry, fields) for entry in entries if (fields := _fields(entry))["vmsize"]]

    def configure(
        self, usual: AksConfiguration, group: NodeGroup, members: Sequence[AzureFacts]
    ) -> AksConfiguration:
        """The pool's version chooses the rule."""
        if not isinstance(group, AgentPool):
            return usual
        config = usual.at_version(group.version, group.max_pods)
        description = f"node pool {group.name} ({config.description})"
        return replace(
            config, os_disk_gib=group.os_disk_gib, windows=group.windows, description=description
        )


def _fields(entry: Field) -> Mapping[str, Field]:
    """By name in lower case, since the CLI and REST differ in it, and without REST's nesting."""
    by_name: dict[str, Field] = defaultdict(lambda: entry.holding(None))
    if isinstance(entry.value, dict):
        by_name |= {key.lower(): field for key, field in entry.items()}
        if by_name["properties"] and not by_name["vmsize"]:
            by_name |= _fields(by_name["properties"])
    return by_name


def _from_terraform(manifest: Manifest) -> list[NodePool]:
    root, is_cluster = manifest.root, manifest.kind == _TERRAFORM_CLUSTER
    pools = []
    for entry in root["default_node_pool"].blocks() if is_cluster else [root]:
        fields: dict[str, Field] = defaultdict(
            partial(entry.holding, entry.value if entry.is_placeholder else None)
        )
        for key, field in () if entry.is_placeholder else entry.items():
            name = key.replace("_", "")
            fields[_TERRAFORM_NAMES.get(name, name)] = field
        if is_cluster:
            fields |= {"mode": entry.holding("system"), "location": root["location"]}
            fields["orchestratorversion"] = (
                fields["orchestratorversion"] or root["kubernetes_version"]
            )
        if fields["onlycriticaladdonsenabled"].value == "true":
            fields["nodetaints"] = entry.holding(["CriticalAddonsOnly=true:NoSchedule"])
        pools.append(_pool(entry, fields))
    return pools


def _number(field: Field) -> int | None:
    return known(read_value(field, Field.integer)) if field else None


def _pool(at: Field, fields: Mapping[str, Field]) -> NodePool:
    name, size = fields["name"].prose("unnamed"), fields["vmsize"]
    spot = fields["scalesetpriority"].prose().lower() == "spot"
    built_in_labels = {
        "agentpool": name,
        f"{DOMAIN}agentpool": name,
        f"{DOMAIN}mode": fields["mode"].prose("user").lower(),
        f"{DOMAIN}priority": "spot" if spot else "regular",
        f"{DOMAIN}scalesetpriority": "spot" if spot else "",
        f"{DOMAIN}os-sku": fields["ossku"].prose(),
    }
    written = fields["nodetaints"].listed()
    taints = [*(parse_taint(taint.prose()) for taint in written), *([_SPOT_TAINT] if spot else [])]
    most = _number(fields["maxcount"] or fields["count"])
    requirements = [one_of(keys.INSTANCE_TYPE, [size.prose()], size)]
    if not fields["availabilityzones"].value:
        requirements.append(one_of(keys.ZONE, [REGIONAL_ZONE], at))
    return NodePool(
        name=name,
        at=at,
        requirements=requirements,
        labels=[
            *(one_of(key, [value], at) for key, value in built_in_labels.items() if value),
            *read_labels(fields["nodelabels"]),
        ],
        taints=None if any(t.is_placeholder for t in written) else tuple(dict.fromkeys(taints)),
        limits={} if most is None else {keys.NODES: Quantity.of(most)},
        group=AgentPool(
            model="aks",
            cloud="azure",
            types=(size.prose(),),
            region=fields["location"].prose().lower().replace(" ", ""),
            size=_number(fields["count"]),
            name=name,
            version=fields["currentorchestratorversion"].prose()
            or fields["orchestratorversion"].prose(),
            max_pods=_number(fields["maxpods"]) or None,
            os_disk_gib=_number(fields["osdisksizegb"]) or None,
            windows=fields["ostype"].prose().lower() == "windows",
        ),
    )
