"""Each folder in tests/faults is a small input, with commands and what their output must hold."""

import json
import re

import pytest

from tests.support.commands import ROOT, run

FAULTS = sorted(path.parent for path in (ROOT / "tests/faults").glob("*/case.json"))


def names_for(result):
    out = json.loads(result.stdout) if result.stdout.startswith("{") else None

    def says(levels, *patterns):
        messages = (f["message"] for f in out["findings"] if f["level"] in levels.split())
        return any(all(re.search(p, text, re.I | re.S) for p in patterns) for text in messages)

    def replicas(workload, name, pool=None):
        own = (w for w in out["workloads"] if w["name"] == workload and pool in (None, w["pool"]))
        return max((w["types"].get(name, {}).get("replicas") or 0 for w in own), default=0)

    text = result.stdout + result.stderr
    return {"out": out, "text": text, "re": re, "says": says, "replicas": replicas}


@pytest.mark.parametrize("folder", FAULTS, ids=lambda folder: folder.name)
def test_the_answer_holds(folder, monkeypatch, request, cached_catalogs):
    monkeypatch.chdir(folder)
    case = json.loads((folder / "case.json").read_text())
    for step in case["steps"]:
        arguments = step["run"]
        if any("$REFERENCE" in argument for argument in arguments):
            reference = str(request.getfixturevalue("reference"))
            arguments = [argument.replace("$REFERENCE", reference) for argument in arguments]
        result = run(*arguments, status=None)
        assert result.exit_code in step["exit"], result.stderr
        assert eval(step["holds"], names_for(result)), case["answer"]
