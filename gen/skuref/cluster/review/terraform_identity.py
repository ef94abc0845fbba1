"""Changes after which Terraform destroys a cluster, a pool or a release, and makes another."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from skuref.base.core.wording import some
from skuref.base.documents import Field, members_of
from skuref.cluster.repository.contents import ANY_TEXT, TerraformInstance, Unread
from skuref.cluster.repository.terraform.resources import is_deployed_object
from skuref.cluster.repository.terraform.syntax import HclBlock, text_of
from skuref.cluster.review.accounting import Account
from skuref.cluster.review.edited_fields import comparable
from skuref.cluster.review.harmless import any_of
from skuref.cluster.review.pairing import nearest_first, paired
from skuref.cluster.review.terraform_text import (
    OTHER_BLOCK,
    WrittenBlock,
    blocks_of,
    is_reference,
    without_layout,
)
from skuref.reference.node_models.registry import control_plane_kinds
from skuref.reference.node_models.shared.arguments import CONTROL_PLANE, INHERITED, SCOPE

_FIXED = any_of(
    "name description role_arn iam_role_arn iam_role_name vpc_id ip_family service_ipv4_cidr",
    "control_plane_subnet_ids bootstrap_self_managed_addons outpost_config",
    "bootstrap_cluster_creator_admin_permissions",
    "regional network subnetwork network_project_id networking_mode datapath_provider ipv4_cidr",
    "ip_range_pods ip_range_services secondary_range_name services_secondary_range_name",
    "ipv4_cidr_block services_ipv4_cidr_block master_ipv4_cidr_block enable_autopilot",
    "default_max_pods_per_node enable_kubernetes_alpha initial_node_count",
    "resource_group_name node_resource_group dns_prefix dns_prefix_private_cluster edge_zone",
    "private_cluster_enabled private_dns_zone_id disk_encryption_set_id network_plugin",
    "service_cidr dns_service_ip pod_cidr load_balancer_sku",
)
"""The arguments that an EKS, GKE or AKS cluster is created with, less any `cluster_` in front."""
_NESTED = any_of(
    "kubernetes_network_config access_config ip_allocation_policy private_cluster_config",
    "network_profile",
)
"""The blocks that hold some of those arguments."""
_OF_OWN_POOLS = any_of("default_node_pool.name node_pool node_config.spot node_config.preemptible")
"""What a cluster is created with, of the pools that are written inside it."""
_BLOCK = re.compile(rf"{OTHER_BLOCK.pattern}|\brandom_\w+\.[\w-]+")
_SCOPES = {"account": "account or project", "group": "resource_group_name", "location": "location"}
_PLACE_OF_STATE = re.compile(
    r"\b(?:bucket|key|\w*prefix|path|address|organization|name|(?:container|storage_account)_name)"
    r'\s*=\s*"[^"]*"'
)


class _Identity(NamedTuple):
    """What tells one control plane or node group from another, to Terraform and to its cloud."""

    kind: str
    address: str
    name: Hashable
    at: Field
    settings: frozenset[tuple[str, Hashable]]
    """Empty for a node group whose control plane is read, since that has them."""
    expressions: Mapping[str, str]
    """Each setting whose value is known only at apply, as it is written."""
    state: frozenset[str]
    moves: Sequence[tuple[str, str]]
    """The `from` and `to` of each `moved` block in its root module and the modules that calls."""


def recreated(
    old: Account,
    new: Account,
    old_blocks: Sequence[WrittenBlock],
    new_blocks: Sequence[WrittenBlock],
) -> Iterator[Unread]:
    """An entry for each control plane or node group that is no longer the same one."""
    file = attrgetter("at.file")
    *in_same_file, _ = nearest_first(attrgetter("address"), file)
    keys = (
        *nearest_first(attrgetter("address", "name", "settings", "state"), file),
        *nearest_first(attrgetter("address", "name"), file),
        *nearest_first(attrgetter("kind", "name"), file),
        *in_same_file,
    )
    before, after = list(_identities(old, old_blocks)), list(_identities(new, new_blocks))
    for was, now in paired(before, after, *keys, _if_control_plane):
        if was and now and (reason := _difference(was, now)):
            yield Unread.of_change(now.at, reason)


def _if_control_plane(identity: _Identity) -> Hashable:
    """A node group with a new name and address is another pool, which a review already shows."""
    return identity.kind if identity.kind in control_plane_kinds() else id(identity)


def _difference(was: _Identity, now: _Identity) -> str:
    before, after = dict(was.settings), dict(now.settings)
    edited = {key for key in before | after if before.get(key) != after.get(key)}
    for key, text in now.expressions.items():
        earlier = was.expressions.get(key, text)
        if text not in (earlier, _BLOCK.sub(lambda block: _moved(block[0], now.moves), earlier)):
            edited.add(key)
    if before and after and edited:
        lost = "pods" if is_deployed_object(now.kind) else "nodes and pods"
        return (
            f"{now.address} changes its {some(sorted(edited))}, so Terraform may destroy it and "
            f"create another, without its {lost}"
        )
    kept = (was.address, _moved(was.address, now.moves))
    if _without_first_index(now.address) not in map(_without_first_index, kept):
        return (
            f"{was.address} is now {now.address}, so Terraform destroys it and creates another. "
            "To keep it, add a `moved` block"
        )
    if was.state and was.state != now.state and not is_deployed_object(now.kind):
        return (
            f"the backend keeps the state of {now.address} in another place. Unless that state "
            "is migrated, Terraform tries to create it again"
        )
    return ""


def _moved(address: str, moves: Sequence[tuple[str, str]]) -> str:
    """An address after the moves, which may form a chain. Each is made at most once."""
    waiting = [
        (re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])"), new) for old, new in moves if old
    ]
    while move := next((move for move in waiting if move[0].search(address)), None):
        waiting.remove(move)
        address = move[1].join(move[0].split(address, 1))
    return address


def _without_first_index(address: str) -> str:
    """Terraform itself moves a resource, but not a module, that gains or loses `count`."""
    return re.sub(r"(\w_\w+\.[\w-]+)\[0\]$", r"\1", address)


def _identities(side: Account, all_blocks: Sequence[WrittenBlock]) -> Iterator[_Identity]:
    by_place = {(written.file, written.block.line): written for written in all_blocks}
    for contents in side.tree.readings:
        if not contents.instances:
            continue
        blocks = [block for path in sorted(contents.used) for block in blocks_of(path)]
        moves = [(b.argument("from"), b.argument("to")) for b in blocks if b.kind == "moved"]
        state = frozenset(place for block in blocks for place in _places_of_state(block))
        for instance in contents.instances:
            address, (kind, at), _ = instance
            settings, expressions = _settings(instance), {}
            written = by_place.get((at.file, at.line or 0))
            for key, value in settings.items():
                if written and ANY_TEXT in str(value) and (text := _expression(written, key)):
                    expressions[key] = text
            name = comparable(at.find("node_group_name|name|cluster_name|yaml_body|manifest").value)
            whole = _Identity(
                kind, address, name, at, frozenset(settings.items()), expressions, state, moves
            )
            yield whole
            for group in members_of(at.get("eks_managed_node_groups")):
                yield whole._replace(
                    kind="eks_managed_node_group",
                    address=f'{address}.module.eks_managed_node_group["{group.key}"]',
                    name=(name, str(group.get("name").value or group.key)),
                    settings=frozenset(),
                )


def _expression(written: WrittenBlock, key: str) -> str:
    """An argument and its sources as they are written, with the body of each random value in it."""
    given = written.block.argument(key) or written.block.argument(f"cluster_{key}")
    sources = written.module.sources_of(given)
    texts = [text for _, text in sources if not is_reference(text)]
    if not any(map(_BLOCK.search, texts)):
        return ""  # The value lacks a variable, and a review says so by itself.
    for module in (block.module for block in written.with_calls()):
        for other in module.blocks:
            if other.kind.startswith("random_") and f"{other.address}." in "".join(texts):
                texts.append(text_of(other.block.node).partition("{")[2])
    return without_layout("\n".join(texts))


def _places_of_state(block: HclBlock) -> list[str]:
    """The arguments of a `backend` or `cloud` block that say which state it is."""
    if block.kind != "terraform":
        return []
    text = "".join(re.findall(r'(?s)\b(?:backend\s*"\w+"|cloud)\s*\{.*?\}', text_of(block.node)))
    return ["".join(place.split()) for place in _PLACE_OF_STATE.findall(text)]


def _settings(instance: TerraformInstance) -> dict[str, Hashable]:
    _, (kind, at), provider = instance
    if is_deployed_object(kind):
        names = {key: at.get(key).value for key in ("name", "namespace", "override_namespace")}
        return {"kind": kind} | {key: name for key, name in names.items() if name != "default"}
    is_control_plane = kind in control_plane_kinds()
    if not is_control_plane and INHERITED in at.value:
        return {}
    settings: dict[str, Hashable] = {"kind": kind}
    if is_control_plane:
        nested = (block for key in _NESTED for block in _given(at.get(key)))
        for field in (field for block in (at, *nested) for field in members_of(block)):
            if (key := str(field.key).removeprefix("cluster_")) in _FIXED:
                settings[key] = comparable(field.value)
        settings |= {path: comparable(at.find(*path.split(".")).value) for path in _OF_OWN_POOLS}
        if str(at.get("remove_default_node_pool").value) == "true":
            settings["node_config"] = comparable(at.get("node_config").value)
    else:
        settings["cluster"] = at.get(CONTROL_PLANE).value or None
    settings |= {_SCOPES[key]: value for key, value in at.value.get(SCOPE, {}).items()}
    if provider:
        roles = (role.get("role_arn").value for role in _given(provider.get("assume_role")))
        settings["provider's role"] = comparable(list(filter(None, roles)))
        settings["provider's profile"] = comparable(provider.get("profile").value)
    return settings


def _given(nested: Field) -> list[Field]:
    """The instances of a nested block."""
    return members_of(nested) if isinstance(nested.value, list) else [nested]
