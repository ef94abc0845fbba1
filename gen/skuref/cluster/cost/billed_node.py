"""Real nodes as a bill sees them: with a price and room, and with no name."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from skuref.base.core import keys
from skuref.base.core.instance_type import Resources
from skuref.base.core.price import Commitment
from skuref.base.core.quantity import ZERO
from skuref.base.kubernetes.nodes import Node
from skuref.base.kubernetes.resources import total
from skuref.cluster.cost.charges import Caveat, Charge, Machine
from skuref.cluster.scheduling.template import Millis, millis
from skuref.reference.catalog import Catalog
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import default_model, maker_not_modelled, model_of_node
from skuref.reference.node_models.shared.node_labels import capacity_type_of, pool_of
from skuref.reference.prices.attached import attached_parts
from skuref.reference.prices.region_prices import RegionPrices

NO_POOL = "(no pool)"
NO_TYPE = "(no type)"


class BilledNode(NamedTuple):
    """A node's price and room. `sizes` has the resources among which its price is split."""

    pool: str
    type: str
    capacity_type: str
    charge: Charge
    sizes: Millis
    allocatable: Millis
    daemon_sets: Millis

    def share(self, amounts: Mapping[str, int]) -> float:
        """How much of the node's price these amounts stand for."""
        shares = [amounts.get(name, 0) / size for name, size in self.sizes.items()]
        return sum(shares) / len(shares) if shares else 0


def sizes_of(name: str, capacity: Resources, asked: Collection[str], catalog: Catalog) -> Millis:
    """The CPU, the machine's whole memory and, if it has any, one kind of accelerator."""
    sizes = {resource: capacity.get(resource, ZERO) for resource in (keys.CPU, keys.MEMORY)}
    if name in catalog:
        nominal = catalog.computed(name).karpenter.breakdowns[keys.MEMORY].nominal
        sizes[keys.MEMORY] = max(nominal or ZERO, sizes[keys.MEMORY])
        accelerators = default_model(catalog.facts(name).cloud.id).scheduler.accelerators
        devices = [device for device, n in capacity.items() if n and device in accelerators]
        # A device and its cores are two names for one thing.
        for device in sorted(devices, key=lambda device: device not in asked)[:1]:
            sizes[device] = capacity[device]
    return millis({resource: size for resource, size in sizes.items() if size})


class NodePricer:
    """Prices each real node in its own region."""

    def __init__(self, catalog: Catalog, commitment: Commitment | None = None) -> None:
        self._catalog, self._commitment = catalog, commitment
        self.used: dict[tuple[str, str], RegionPrices] = {}
        """The prices that were looked in, by cloud and region."""

    def billed(self, node: Node) -> BilledNode:
        """The node's price and room."""
        catalog, pods = self._catalog, node.pods or ()
        name = catalog.facts(node.type).name if node.type in catalog else node.type
        asked = {resource for pod in pods for resource in pod.requests}
        return BilledNode(
            pool_of(node) or NO_POOL,
            name or NO_TYPE,
            capacity_type_of(node),
            self._charge(node) if name in catalog else Charge(None),
            sizes_of(name, node.capacity or node.allocatable, asked, catalog),
            millis(node.allocatable),
            millis(total(pod.requests for pod in pods if pod.is_per_node)),
        )

    def _charge(self, node: Node) -> Charge:
        if maker := maker_not_modelled(node):
            return Charge(None, (Caveat("lower", f"skuref has no prices for {maker}."),))
        cloud, zone = self._catalog.facts(node.type).cloud, node.label(keys.ZONE) or None
        region = node.label(keys.REGION).lower() or cloud.region_of_zone(zone or "")
        region = region or self._catalog.regions[cloud.id]
        if (cloud.id, region) not in self.used:
            there = self._catalog.in_regions({cloud.id: region})
            self.used[cloud.id, region] = there.prices_of(cloud.id)
        prices, model = self.used[cloud.id, region], model_of_node(cloud.id, node)
        has_fee = bool(model and model.has_fee)
        attached = self._attached(node, default_model(cloud.id))
        kind = capacity_type_of(node)
        machine = Machine(node.type, region, zone, kind, node.windows, has_fee, attached)
        return machine.charge(
            machine.linux_price(prices, self._commitment), prices, self._commitment
        )

    def _attached(self, node: Node, model: AnyModel) -> tuple[str, ...]:
        """The hardware that a node shows besides that of its type, whoever made the node."""
        facts = self._catalog.facts(node.type).outcome.corrected
        config = model.real_nodes.configure(self._catalog.configure(model), node, facts)
        return attached_parts(facts, model.with_attached(facts, config)) if config else ()
