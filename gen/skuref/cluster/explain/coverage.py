"""What an answer lacks: all that bears on it and was not read, or could not be evaluated."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core.wording import count, some
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.pods import DEFAULT_NAMESPACE, Workload
from skuref.cluster.explain.node_groups import unknown_types
from skuref.cluster.reading.cluster import Cluster
from skuref.cluster.repository.contents import (
    ANY_TEXT,
    Cause,
    Skipped,
    Unread,
    digest_of,
    without_harmless_keys,
)
from skuref.cluster.scheduling.resolution import Resolution
from skuref.reference.node_models.registry import keys_not_modelled

_NOUNS: Mapping[Cause, tuple[str, str]] = {
    "broken": ("file with an error", "files with errors"),
    "failed": ("source that could not be rendered", "sources that could not be rendered"),
    "program": (
        "source whose renderer is not installed",
        "sources whose renderer is not installed",
    ),
    "refused": ("reference that is not followed", "references that are not followed"),
    "cluster": ("object whose cluster is unknown", "objects whose cluster is unknown"),
    "unused": (
        "Kustomize base that no overlay includes",
        "Kustomize bases that no overlay includes",
    ),
    "template": ("unrendered template", "unrendered templates"),
    "generated": ("program that writes pools", "programs that write pools"),
    "changed": ("changed file", "changed files"),
    "values": ("source of values", "sources of values"),
    "hidden": ("file in a hidden folder", "files in hidden folders"),
    "remote": ("remote chart, base or module", "remote charts, bases or modules"),
    "unknown": ("object with unknown values", "objects with unknown values"),
    "field": ("field that is not modelled", "fields that are not modelled"),
    "not modelled": ("kind of node that is not modelled", "kinds of node that are not modelled"),
    "no pool": ("cluster whose nodes are not known", "clusters whose nodes are not known"),
}
"""The singular and plural for each cause, with the easiest to mend first."""
FAULTS: tuple[Cause, ...] = ("broken", "failed", "program", "refused")
"""What keeps skuref from files that are in the repository."""
_TAKES_A_BLOCK = re.compile(r"(?m)toYaml|yamlencode|\{\{-? *(range|include)|%\{|\{% |^\s*\$\{")


class Coverage(Struct, frozen=True):
    """What an answer left unread or skipped. Every format shows it."""

    unread: Sequence[Unread] = ()
    skipped: Sequence[Skipped] = ()
    """Files that do not bear on the answer."""

    @staticmethod
    def of(resolution: Resolution) -> "Coverage":
        """The coverage of one cluster."""
        cluster = resolution.cluster
        return Coverage.of_all(
            [Coverage([*cluster.unread, *_unevaluated(resolution)], cluster.skipped)]
        )

    @staticmethod
    def of_all(coverages: Iterable["Coverage"]) -> "Coverage":
        """The coverage of several clusters, with what they share counted once."""
        unread: dict[object, Unread] = {}
        skipped: dict[Skipped, None] = {}
        for coverage in coverages:
            unread |= {entry.identity: entry for entry in coverage.unread}
            skipped |= dict.fromkeys(coverage.skipped)
        return Coverage(sorted(unread.values(), key=_rank), list(skipped))

    @property
    def complete(self) -> bool:
        """Whether nothing is missing that could change the answer."""
        return not self.unread

    @property
    def may_change_what_was_read(self) -> bool:
        """Whether what is missing could alter the objects that were read, and not only add some."""
        return any(entry.cause in ("field", "values") for entry in self.unread)

    @property
    def may_change_pools(self) -> bool:
        """Whether what is missing could alter a pool that was read. Most Helm values cannot."""
        altering = (entry for entry in self.unread if entry.cause in ("field", "values"))
        return any(entry.pool_text or not entry.is_values_file for entry in altering)

    @property
    def summary(self) -> str:
        """A clause on what is missing."""
        causes = Counter(entry.cause for entry in self.unread)
        if causes.keys() == {"cluster"}:
            return "it is unclear which files belong to which cluster"
        counts = ", ".join(count(number, *_NOUNS[cause]) for cause, number in causes.items())
        files = list(dict.fromkeys(entry.file for entry in self.unread))
        return f"not read: {counts}{f' ({some(files)})' if len(files) < 3 else ''}"

    @property
    def headline(self) -> str:
        """The first line of an answer that is not complete, and otherwise nothing."""
        return "" if self.complete else f"A partial answer; {self.summary}."

    def as_json(self) -> dict[str, Any]:
        """The keys that every answer has."""
        unread = (
            {"file": entry.file, "line": entry.line, "reason": entry.reason, "cause": entry.cause}
            for entry in self.unread
        )
        skipped = (
            {"file": file, "line": None, "reason": reason, "cause": None}
            for file, reason in self.skipped
        )
        return {"complete": self.complete, "skipped": [*unread, *skipped]}


def unread_findings(unread: Iterable[Unread]) -> Iterator[Finding]:
    """An error for each manifest that has a fault, and a warning for what was not rendered."""
    for entry in unread:
        at = Field(None, entry.file, entry.line)
        if entry.cause == "broken":
            yield codes.UNREADABLE.at(at, entry.reason)
        elif entry.cause in FAULTS:
            yield codes.NOT_READ.at(at, f"Not read in full: {entry.reason}.")


def may_hold_pool(entry: Unread, workload: Workload, known_keys: Container[str]) -> bool:
    """Whether what was not read could define a pool with the labels that a workload selects."""
    namespace = workload.namespace or DEFAULT_NAMESPACE
    if entry.namespaces and not any(fnmatchcase(namespace, glob) for glob in entry.namespaces):
        return False
    text = entry.pool_text
    if text is None or text == ANY_TEXT or _TAKES_A_BLOCK.search(text):
        return text is not None
    for line in workload.selector:
        if line.key in known_keys or line.allowed is None:
            continue
        with_key = [written for written in text.split("\n") if line.key in written]
        is_given = any(Field(written, "").is_placeholder for written in with_key)
        if not with_key or not (is_given or line.values[0] in text):
            return False
    return True


def asks_for_not_modelled(workload: Workload) -> str | None:
    """What a workload wants its nodes from, if that has no model."""
    lines = (line for line in workload.required_lines if line.allowed and not line.allowed.negative)
    return next(filter(None, (keys_not_modelled().get(line.key) for line in lines)), None)


def _rank(entry: Unread) -> tuple[bool, int, str, int]:
    awaits_values = entry.cause == "values" and entry.pool_text is not None
    return not awaits_values, list(_NOUNS).index(entry.cause), entry.file, entry.line or 0


def _partly_unknown(title: str, at: Field, cluster: Cluster) -> Unread:
    reason = f"a placeholder hides part of {title}"
    if unset := sorted(name for file, name in cluster.unset_variables if file == at.file):
        noun, pronoun = ("variable", "it") if len(unset) == 1 else ("variables", "them")
        reason = (
            f"part of {title} is unknown, and no value is given for the required {noun} "
            f"{some(unset, 8)}. Pass a .tfvars file that sets {pronoun}"
        )
    return Unread.at(at, "unknown", reason)


def _unevaluated(resolution: Resolution) -> Iterator[Unread]:
    cluster = resolution.cluster
    for pool, _, why in resolution.unevaluated:
        if pool.group and pool.group.not_modelled:
            yield Unread.at(pool.at, "not modelled", f"{pool.group.not_modelled} is not modelled")
        elif why != "unreadable class":
            yield Unread.at(pool.at, "unknown", f"pool {pool.name} is not evaluated")
    for types in resolution.pools:
        is_open = any(line.allowed is None and types.could_filter(line) for line in types.lines)
        if types.pool and (is_open or types.pool.hidden or types.pool.taints is None):
            yield _partly_unknown(f"pool {types.name}", types.pool.at, cluster)
        else:
            yield from unknown_types(types)
            if types.pool and types.config and (unevaluated := types.config.unevaluated):
                reason = f"the room in pool {types.name} is unknown: {unevaluated[0].problem}"
                yield Unread.at(types.pool.at, "unknown", reason)
    for workload in (*cluster.workloads, *cluster.daemon_sets):
        values = (workload.demand, workload.replicas, workload.tolerations)
        if None in values or any(line.allowed is None for line in workload.required_lines):
            # A new image leaves the same part unknown, so a review must see no change in that.
            digest = digest_of(without_harmless_keys(workload.at.value))
            yield replace(_partly_unknown(workload.title, workload.at, cluster), digest=digest)
        if what := asks_for_not_modelled(workload):
            reason = f"{workload.title} asks for {what}, which is not modelled"
            yield Unread.at(workload.at, "not modelled", reason)
