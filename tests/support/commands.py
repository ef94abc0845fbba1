"""Running skuref as its users do."""

import json
from pathlib import Path

from click.testing import CliRunner

from skuref.cli import main

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"


def run(*arguments, status=0, stdin=None, sources=()):
    arguments = [
        *map(str, arguments),
        *(part for each in sources for part in ("--source", str(each))),
    ]
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert status is None or result.exit_code == status, result.output
    return result


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)
