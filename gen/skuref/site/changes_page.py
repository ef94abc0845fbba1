"""What the site shows of the changes since its baseline."""

from collections import defaultdict
from typing import Any

from skuref.diff.changes import Diff
from skuref.diff.digest import HEADINGS, describe, digest, distinct, summary
from skuref.project.project import Baseline


def changes_by_type(diff: Diff) -> dict[str, list[str]]:
    """Each type's changes, in words."""
    by_type: dict[str, list[str]] = defaultdict(
        list, {name: ["new since the baseline"] for name in diff.added}
    )
    for change, scope in distinct(diff):
        by_type[change.type].append(describe(change) + scope)
    return dict(sorted(by_type.items()))


def changes(baseline: Baseline, by_type: dict[str, list[str]]) -> dict[str, Any]:
    """What the page of changes shows."""
    name, diff, impact = baseline
    return {
        "baseline": name,
        "impact": impact,
        "summary": summary(diff),
        "notes": diff.notes,
        "sections": [
            (HEADINGS[rank], rank == "breaking", lines) for rank, lines in digest(diff).items()
        ],
        "removed": diff.removed,
        "by_type": by_type,
    }
