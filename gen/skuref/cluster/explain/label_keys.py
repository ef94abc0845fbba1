"""Label keys that Karpenter refuses, that no node has, or that are slips for well-known ones."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.wording import near
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.requirements import BOUNDS, Requirement
from skuref.cluster.explain.crds import not_in_release
from skuref.cluster.scheduling.pool_types import PoolTypes
from skuref.cluster.scheduling.type_index import TypeIndex
from skuref.reference.node_models.registry import MODELS, is_of_other_nodes, label_keys, name_starts

_NOT_IN_A_POOL = (keys.HOSTNAME, keys.NODE_POOL)
_VENDORS = {
    part for model in MODELS for d in model.label_rules.domains for part in d.split(".")[1:2]
}
_OFFICIAL = re.compile(
    rf"[^/]*({'|'.join(('karpenter', 'kubernetes', *sorted(_VENDORS)))})[^/]*/", re.IGNORECASE
)
_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = re.compile(rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_NAME}")
LABEL_VALUE = re.compile(rf"({_NAME})?")


def check_pool_key(
    line: Requirement, types: PoolTypes, asked_by_pods: Collection[str], is_release_known: bool
) -> Finding | None:
    """Whether the NodePool CRD would take the key, and whether it does what it seems to."""
    index, key, rules = types.index, line.key, types.index.rules
    if key in _NOT_IN_A_POOL or key in rules.internal:
        message = f"The NodePool CRD rejects {key}, which is reserved for Karpenter or the cloud."
        return codes.RESTRICTED_KEY.at(
            line.at, message, Fix("Remove it.", (Edit("remove", line.at),))
        )
    if key in index.well_known or key in rules.also_allowed or line.hides_its_key:
        return None
    if refusal := _refusal(line, types, is_release_known):
        return refusal
    if is_label(line):  # A pool may give its nodes any other label.
        return None
    is_asked = key in asked_by_pods
    if (_OFFICIAL.match(key) or not is_asked) and (meant := _intended_key(line, index)):
        return _slip(line, meant, index, "so it filters nothing")
    if is_asked:
        return None
    message = (
        f"{key} is not a label of {index.cloud.title} types, so it filters nothing. Karpenter "
        "just puts it on every node. Remove it, unless it is a label of your own."
    )
    return codes.UNKNOWN_KEY.at(line.at, message, level=None if line.operator in BOUNDS else "note")


def _refusal(line: Requirement, types: PoolTypes, is_release_known: bool) -> Finding | None:
    key, rules = line.key, types.index.rules
    restricted = rules.restricts(key, in_pool=True)
    if types.pool and types.pool.is_provisioner and key in rules.removed:
        return None
    if key in types.model.release.lacks:
        return not_in_release(line.at, key, key, types.model)
    if key in rules.removed:
        effect = "and the CRD rejects it"
        if key in types.model.release.dropped:
            effect = "and Karpenter ignores any pool that uses it"
        message = f"{key} has been removed, {effect}. {rules.removed[key]}"
        return codes.REMOVED_KEY.at(line.at, message)
    if key in types.corrected_keys and (restricted or not is_label(line)):
        return _corrected_only(line, "the CRD rejects it" if restricted else "it filters nothing")
    if restricted:
        domain = key.partition("/")[0]
        message = f"The NodePool CRD rejects {key}: only well-known labels may use {domain}."
        meant = _closest_key(key, types.index, cutoff=0.8)
        may_be_new = domain in rules.domains and keys.short(key).startswith(rules.name_start)
        if meant is None and may_be_new and not is_release_known:
            message = f"No release that skuref knows has {key}. A newer one may have it."
            return codes.NEWER_THAN_KNOWN.at(line.at, message)
        if meant is None:
            return codes.RESTRICTED_KEY.at(line.at, f"{message} Use a key in your own domain.")
        return codes.RESTRICTED_KEY.at(
            line.at, message, rekeyed(line, meant, f"Did you mean {meant}?")
        )
    if not _KEY.fullmatch(key):
        if meant := _intended_key(line, types.index):
            return replace(
                _slip(line, meant, types.index, "and is not a valid label key"), level="error"
            )
        return codes.INVALID_VALUE.at(line.at, f"{key[:80]!r} is not a valid label key.")
    return None


def check_pod_key(line: Requirement, types: PoolTypes) -> Finding | None:
    """What is wrong with a pod's key, where no pool defines that key."""
    key, index = line.key, types.index
    if key in index.well_known or key in index.rules.also_allowed or line.hides_its_key:
        return None
    if key in types.model.release.lacks:
        return not_in_release(line.at, key, key, types.model)
    if key in types.model.release.dropped and types.pool:
        message = f"{key} has been removed, and no new node has it. {index.rules.removed[key]}"
        return codes.REMOVED_KEY.at(line.at, message)
    if key in types.corrected_keys:
        return _corrected_only(line, "no node has it")
    # With no pool, a key of any maker's may be right. So may any key that is meant to be absent.
    is_some_makers = key in label_keys() and (
        types.pool is None or not line.allowed or line.allowed.negative
    )
    if is_some_makers or is_of_other_nodes(key) or not _OFFICIAL.match(key):
        return None
    meant = _intended_key(line, index)
    return _slip(line, meant, index, "so no node has it") if meant else None


def _corrected_only(line: Requirement, effect: str) -> Finding:
    """The finding for a key that no node has."""
    message = (
        f"{line.key} is a label that only skuref's corrections add. On a real cluster {effect}. "
        f"For a pool of those types, run `skuref list --where {keys.short(line.key)} --format "
        "nodepool`."
    )
    return codes.CORRECTED_ONLY_KEY.at(line.at, message)


def _slip(line: Requirement, meant: str, index: TypeIndex, effect: str) -> Finding:
    """The finding for a key that was probably meant as another."""
    code = codes.LETTER_CASE if meant.lower() == line.key.lower() else codes.WRONG_PREFIX
    message = (
        f"{line.key} is not a label of {index.cloud.title} types in {index.model.title}, "
        f"{effect}. The well-known key is {meant}."
    )
    return code.at(line.at, message, rekeyed(line, meant, "Use that key."))


def is_label(line: Requirement) -> bool:
    """Whether the line is an entry of a mapping of labels, and not of a list of requirements."""
    return not isinstance(line.at.value, dict)


def rekeyed(line: Requirement, key: str, description: str) -> Fix:
    """A fix that gives a requirement or a label another key."""
    if is_label(line) and line.at.parent is not None:
        moved = Edit("set", line.at.parent.exactly(key), line.at.value)
        return Fix(description, (Edit("remove", line.at), moved))
    return Fix(description, (Edit("set", line.at["key"], key),))


def _intended_key(line: Requirement, index: TypeIndex) -> str | None:
    """The well-known key that was probably meant. A key of the user's own must share its values."""
    if line.key in label_keys() and (
        same_role := index.model.label_rules.key_for(label_keys()[line.key].role)
    ):
        return same_role
    meant = _closest_key(line.key, index, cutoff=0.9)
    if meant is None or (_OFFICIAL.match(line.key) and meant.lower() == line.key.lower()):
        return meant
    has_its_values = line.operator in BOUNDS or any(v in index.values(meant) for v in line.values)
    is_plain_word = "-" not in keys.short(line.key) and not _OFFICIAL.match(line.key)
    is_official = _OFFICIAL.match(line.key) and (not line.values or "-" in keys.short(line.key))
    return meant if (has_its_values or is_official) and not is_plain_word else None


def _closest_key(key: str, index: TypeIndex, cutoff: float) -> str | None:
    known = sorted(index.well_known - index.rules.internal - {keys.NODE_POOL})
    endings = {start + keys.short(key).lower() for start in ("", *name_starts())}
    same_ending = (other for other in known if keys.short(other) in endings)
    return (
        next(iter(near(key, known, 1, cutoff=0.97)), None)
        or next(same_ending, None)
        or next(iter(near(key, known, 1, cutoff)), None)
    )
