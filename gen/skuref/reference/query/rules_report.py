"""What `rules` says: each rule, its evidence and what it matched."""

from collections.abc import Iterable, Iterator

from skuref.base.core.wording import some
from skuref.base.report.blocks import Bullets, Paragraph, ReportBlock, Section, Verbatim
from skuref.reference.catalog import RuleReport
from skuref.reference.corrections.rules import Level
from skuref.reference.query.export import document


def rules_report(reports: Iterable[RuleReport], verbose: bool) -> Iterator[ReportBlock]:
    """A section for each rule. With `verbose`, every match and the remedy too."""
    for report in reports:
        rule = report.rule
        names = ", ".join(report.fired) if verbose else some(report.fired)
        status = f"{report.status.rstrip('.')}: {names}." if names else report.status
        lines = [status, rule.reason]
        lines += (f"Evidence: {evidence.url or evidence.note}" for evidence in rule.evidence)
        blocks: list[ReportBlock] = [Bullets(lines)]
        if verbose:
            blocks.append(Paragraph(f"On unmodified Karpenter: {report.stock.advice}"))
            if report.stock.yaml:
                blocks.append(Verbatim(report.stock.yaml))
        origin = f", from {rule.file}" if rule.level is Level.USER else ""
        yield Section(f"{rule.id} ({rule.kind}{origin}): {rule.title}", blocks)


def rules_as_json(reports: Iterable[RuleReport]) -> bytes:
    """Every rule, with all that it matched."""
    return document(rules=list(map(_as_json, reports)))


def _as_json(report: RuleReport) -> dict[str, object]:
    rule = report.rule
    return {
        "id": rule.id,
        "cloud": rule.cloud,
        "kind": rule.kind,
        "level": rule.level.name.lower().replace("_", "-"),
        "title": rule.title,
        "reason": rule.reason,
        "evidence": rule.evidence,
        "stock": report.stock,
        "matched": report.fired,
        "mended": report.mended,
    }
