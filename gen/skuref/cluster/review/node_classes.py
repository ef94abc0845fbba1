"""Edits to a NodeClass after which its nodes may not launch, or may not join the cluster."""

import re
from collections.abc import Hashable, Iterator
from datetime import date

from skuref.base.documents import Field, members_of
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.drift import ami_family
from skuref.cluster.review.edited_fields import comparable, current_classes
from skuref.cluster.review.pools import kept_pools


def unverified_class_edits(old: Cluster, new: Cluster) -> Iterator[Unread]:
    """An entry for each edit to a pool's NodeClass that is neither evaluated nor harmless."""
    for was, now in kept_pools(old, new):
        if was.node_class and now.node_class:
            for at, clause in _doubts(was.node_class, now.node_class):
                yield Unread.of_change(at, f"pool {now.pool.name} {clause}")


def _doubts(old: Field, new: Field) -> Iterator[tuple[Field, str]]:
    """The place of each such edit, and a clause on it. No value is given: userData has secrets."""
    was, now = old.get("spec"), new.get("spec")
    before, after = was.get("amiSelectorTerms"), now.get("amiSelectorTerms")
    if before and after and not _keeps_its_image(before, after):
        effect = "If that does not exist or does not suit the cluster, no node becomes ready"
        yield after, f"selects a different image. {effect}"
    elif ami_family(was) != ami_family(now):
        yield now.get("amiFamily") or now, "changes its amiFamily, which its image may not suit"
    if classes := current_classes(new):
        known = {clause for _, clause in classes.doubts(was)}
        yield from ((at, clause) for at, clause in classes.doubts(now) if clause not in known)
    had, has = _other_settings(old), _other_settings(new)
    for setting, field in (had | has).items():
        if (setting in had) != (setting in has):
            at = next((other for other in has.values() if other.path == field.path), now)
            effect = "skuref cannot tell whether its new nodes will launch and join the cluster"
            yield at, f"changes its NodeClass's {field.key}, and {effect}"


def _other_settings(node_class: Field) -> dict[Hashable, Field]:
    """The fields that are not declared, by path and value. A default counts as left out."""
    spec, classes = node_class.get("spec"), current_classes(node_class)
    if classes is None:
        return {(field.path, comparable(field.value)): field for field in members_of(spec)}
    stated, defaults = (
        {(f.path, comparable(f.value)): f for f in classes.declared_fields.others(side)}
        for side in (spec, spec.holding(dict(classes.spec_defaults)))
    )
    return {setting: field for setting, field in stated.items() if setting not in defaults}


def _keeps_its_image(before: Field, after: Field) -> bool:
    """Whether the selectors keep all their terms, or only move to a plausible release."""
    was, now = members_of(before), members_of(after)
    if {comparable(term.value) for term in was} <= {comparable(term.value) for term in now}:
        return True
    family, release = _alias(now)
    if family != _alias(was)[0]:
        return False
    if release == "latest" or family == "bottlerocket":
        return bool(re.fullmatch(r"latest|v?\d+\.\d+\.\d+", release))
    try:
        return len(release) == len("v20250101") and bool(date.fromisoformat(release[1:]))
    except ValueError:
        return False


def _alias(terms: list[Field]) -> tuple[str, str]:
    """The family and the release. Karpenter allows an alias only as the sole term."""
    alias = "".join(term.get("alias").known_text() for term in terms)
    family, _, release = alias.partition("@")
    return family, release
