"""A review's findings as SARIF 2.1.0, for code scanning."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from skuref.base.core.version import VERSION
from skuref.base.findings.codes import CODES
from skuref.base.report.blocks import ShownFinding
from skuref.base.report.findings import findings_block
from skuref.cluster.review.result import Review


def as_sarif(review: Review, verdict: str, path_of: Callable[[str], str | None]) -> bytes:
    """A review as a SARIF log. It omits accepted findings, which GitHub would show all the same."""
    shown = findings_block(review.findings, review.has_clusters, verbose=True)
    results = [_result(finding, path_of) for finding in shown.findings]
    notices = [("note" if review.coverage.complete else "warning", verdict)]
    notices += (("note", str(entry)) for entry in review.coverage.unread)
    invocation = {
        "executionSuccessful": True,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notices
        ],
    }
    rules = [
        {
            "id": code.name,
            "shortDescription": {"text": code.cause},
            "help": {"text": code.remedy},
            "defaultConfiguration": {"level": code.level},
        }
        for code in CODES.values()
    ]
    run = {"tool": {"driver": {"name": "skuref", "version": VERSION, "rules": rules}}}
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            run
            | {
                "invocations": [invocation],
                "results": results,
                "properties": {"complete": review.coverage.complete},
            }
        ],
    }
    return f"{json.dumps(log, indent=2)}\n".encode()


def _message(text: str) -> dict[str, str]:
    # In SARIF's plain text, [a](b) is a link.
    return {"text": text.replace("](", "] (")}


def _result(finding: ShownFinding, path_of: Callable[[str], str | None]) -> dict[str, Any]:
    """One finding. GitHub demands a location, so what came from no file goes by its name."""
    path = path_of(finding.file) or finding.file.strip("<>-")
    place = {
        "artifactLocation": {"uri": quote(path, errors="surrogateescape")},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.code,
        "level": finding.level,
        "message": _message(finding.text),
        "locations": [{"physicalLocation": place}],
    }
