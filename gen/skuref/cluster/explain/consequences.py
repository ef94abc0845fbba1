"""Telling a pool that launches nothing once, and not again for each workload that it strands."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from skuref.base.core.wording import some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.manifests import name_of

_LAUNCHES_NOTHING = {
    code.name for code in (codes.SELECTS_NOTHING, codes.MIN_VALUES, codes.DAEMON_SET_TOO_LARGE)
}


def with_each_cause_once(findings: Sequence[Finding]) -> list[Finding]:
    """The error of each such pool first, naming its workloads, and then the other findings.

    A workload keeps its own error if the pool's was accepted.
    """
    causes: dict[str, Finding] = {}
    for finding in findings:
        if finding.pool and finding.level == "error" and finding.code in _LAUNCHES_NOTHING:
            causes.setdefault(finding.pool, finding)
    stranded, others = defaultdict(list), []
    for finding in findings:
        if finding.follows_from in causes:
            root = finding.at.root
            stranded[finding.follows_from].append(f"{root['kind'].prose()} {name_of(root)}")
        elif finding not in causes.values():
            others.append(finding)
    for pool, titles in stranded.items():
        message = f"{causes[pool].message} As a result, no pool can run {some(titles)}."
        causes[pool] = replace(causes[pool], message=message)
    return [*causes.values(), *others]
