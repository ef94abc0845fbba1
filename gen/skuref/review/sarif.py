"""A review's findings as SARIF 2.1.0, for code scanning."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from skuref.core.version import VERSION
from skuref.findings.codes import CODES
from skuref.findings.finding import Finding
from skuref.review.changes import Review


def as_sarif(review: Review, path_of: Callable[[str], str | None]) -> bytes:
    """Accepted findings are listed as suppressed."""
    results = [_result(finding, path_of) for finding in review.findings]
    suppressed = {"suppressions": [{"kind": "external"}]}
    results += (_result(finding, path_of) | suppressed for finding in review.accepted)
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
        "runs": [run | {"results": results}],
    }
    return f"{json.dumps(log, indent=2)}\n".encode()


def _result(finding: Finding, path_of: Callable[[str], str | None]) -> dict[str, Any]:
    # In SARIF's plain text, [a](b) is a link.
    text = finding.text.replace("](", "] (")
    result = {"ruleId": finding.code, "level": finding.level, "message": {"text": text}}
    if (path := path_of(finding.at.file)) is None:
        return result
    place: dict[str, Any] = {"artifactLocation": {"uri": quote(path, errors="surrogateescape")}}
    place |= {"region": {"startLine": finding.at.line or 1}}
    return result | {"locations": [{"physicalLocation": place}]}
