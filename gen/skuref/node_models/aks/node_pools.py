"""AKS node pools, as `az aks nodepool list`, `az aks show` and the REST API print them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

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

_SPOT_TAINT = Taint(f"{DOMAIN}scalesetpriority", "spot", "NoSchedule")


class AgentPool(NodeGroup, frozen=True, kw_only=True):
    """None stands for a field that the file leaves out."""

    name: str
    version: str
    max_pods: int | None
    os_disk_gib: int | None
    windows: bool


class AgentPools(NodeGroups[AzureFacts, AksConfiguration]):
    """The JSON of one pool, of a cluster, or of a REST list."""

    kinds = ("",)

    def read(self, manifest: Manifest) -> list[NodePool]:
        """Each entry that names a size."""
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
    taints = [parse_taint(taint.prose()) for taint in fields["nodetaints"]]
    most = fields["maxcount"] or fields["count"]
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
        taints=tuple(dict.fromkeys([*taints, *([_SPOT_TAINT] if spot else [])])),
        limits={keys.NODES: Quantity.of(most.integer())} if most else {},
        group=AgentPool(
            model="aks",
            cloud="azure",
            types=(size.prose(),),
            name=name,
            version=fields["currentorchestratorversion"].prose()
            or fields["orchestratorversion"].prose(),
            max_pods=fields["maxpods"].integer() or None,
            os_disk_gib=fields["osdisksizegb"].integer() or None,
            windows=fields["ostype"].prose().lower() == "windows",
        ),
    )
