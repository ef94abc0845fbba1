"""Findings that a team has accepted, by an annotation on the object or on the command line."""

import re
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from skuref.base.core.wording import hint
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.codes import CODES
from skuref.base.findings.finding import Finding
from skuref.cluster.reading.cluster import Cluster

ANNOTATION = "skuref/ignore"
_OPTION = Field(None, "--ignore")


def listed_codes(text: str) -> list[str]:
    """The codes in a list, in any letter case and with commas or spaces between them."""
    return re.findall(r"[^\s,;]+", text.lower().replace("_", "-"))


def accept(
    findings: Iterable[Finding], cluster: Cluster, ignored: Collection[str]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that stand, and those that are accepted.

    An unreadable file is never accepted, and an unused acceptance is itself a finding.
    """
    annotations = {root: field for root in cluster.roots() if (field := _annotation(root))}
    unused = {
        (root, code): at for root, at in annotations.items() for code in listed_codes(at.value)
    }
    unused |= {(_OPTION, code): _OPTION for code in ignored}
    given = set(unused)
    pools = {pool.name: pool.at.root for pool in cluster.pools}
    standing, accepted = list[Finding](), list[Finding]()
    for finding in findings:
        owners = (finding.at.root, pools.get(finding.pool or ""), _OPTION)
        matches = {(owner, finding.code) for owner in owners if owner is not None} & given
        is_accepted = matches and finding.code != codes.UNREADABLE.name
        in_cluster = replace(finding, cluster=cluster.name)
        (accepted if is_accepted else standing).append(in_cluster)
        for match in matches:
            unused.pop(match, None)
    if codes.STALE_ACCEPTANCE.name not in ignored:
        standing.extend(
            replace(_stale(code, at), cause=code, cluster=cluster.name)
            for (_, code), at in unused.items()
            if code not in CODES or not CODES[code].needs_base
        )
    return standing, accepted


def acceptances_used(accepted: Iterable[Finding]) -> Iterator[tuple[str, str]]:
    """Each accepted code, with each file in which its acceptance may stand."""
    for finding in accepted:
        annotation = _annotation(finding.at.root)
        yield from ((finding.code, at.file) for at in (_OPTION, annotation or finding.at))


def is_used_elsewhere(finding: Finding, used: Collection[tuple[str, str]]) -> bool:
    """Whether the finding calls an acceptance stale that another cluster uses."""
    is_stale = finding.code == codes.STALE_ACCEPTANCE.name
    return is_stale and (finding.cause, finding.at.file) in used


def _annotation(root: Field) -> Field | None:
    """An object's `skuref/ignore` annotation. No other is read, since they can hold secrets."""
    field = root
    for key in ("metadata", "annotations", ANNOTATION):
        if not isinstance(field.value, dict) or key not in field.value:
            return None
        field = field[key]
    return field if isinstance(field.value, str) else None


def _stale(code: str, at: Field) -> Finding:
    if code not in CODES:
        return codes.STALE_ACCEPTANCE.at(at, f"There is no code {code[:60]!r}. {hint(code, CODES)}")
    return codes.STALE_ACCEPTANCE.at(
        at, f"{code} is ignored, but no finding has that code. Stop ignoring it."
    )
