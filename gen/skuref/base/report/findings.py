"""Findings as a person reads them: each once, like notes together, and the useful ones first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from skuref.base.core.wording import some
from skuref.base.findings.codes import CODES
from skuref.base.findings.finding import Finding, in_order
from skuref.base.report.blocks import Findings, ShownFinding


def findings_block(
    findings: Iterable[Finding],
    name_clusters: bool = False,
    verbose: bool = False,
    title: str = "Findings",
) -> Findings:
    """Each distinct finding. Notes of one cause are folded into one, unless `verbose` is set."""
    findings = list(findings)
    clusters: dict[object, list[str]] = defaultdict(list)
    if name_clusters:
        for finding in findings:
            clusters[finding.identity].append(finding.cluster)
    alike: dict[object, list[Finding]] = defaultdict(list)
    seen = set()
    for finding in in_order(findings):
        kind = finding.code, finding.rule, finding.cause
        # A second note on one field says something else, which folding would lose.
        can_fold = finding.level == "note" and not finding.fix and (kind, finding.at) not in seen
        seen.add((kind, finding.at))
        alike[kind if can_fold and not verbose else finding].append(finding)
    shown = (
        _shown(first, list(dict.fromkeys(clusters[first.identity])), others)
        for first, *others in alike.values()
    )
    return Findings(sorted(shown, key=_rank), title)


def _shown(finding: Finding, clusters: Sequence[str], others: Sequence[Finding]) -> ShownFinding:
    text, at = finding.text, finding.at
    if clusters:
        text += f" In {'clusters' if clusters[1:] else 'cluster'} {some(clusters)}."
    if others:
        places = some(dict.fromkeys(other.place for other in others), 3)
        text += f" Also at {places}."
    informs = finding.level == "note" and CODES[finding.code].is_informational
    return ShownFinding(
        finding.level, finding.code, finding.place, text, finding.yaml, at.file, at.line, informs
    )


def _rank(finding: ShownFinding) -> tuple[bool, int]:
    is_note = finding.level == "note"
    return is_note, CODES[finding.code].note_rank if is_note else 0
