"""python -m benchmarks [SUITE...] prints a Markdown table, and exits 1 if a budget is missed."""

import compileall
import sys
import tempfile
from contextlib import chdir

from benchmarks import commands, fetching, limits, scaling, site, updating, writing
from tests.support.commands import ROOT
from tests.support.isolation import isolate

SUITES = {
    "build": site.build,
    "browser": site.browser,
    "serve": site.serve,
    "commands": commands.run,
    "fetch": fetching.run,
    "update": updating.run,
    "limits": limits.run,
    "scaling": scaling.run,
    "writing": writing.run,
}


def main(chosen):
    if not SUITES.keys() >= set(chosen):
        sys.exit(f"Choose among {', '.join(SUITES)}.")
    isolate()
    compileall.compile_dir(ROOT / "gen", quiet=1)  # as an installed copy is
    print("| What | Measured | Budget |\n|---|--:|--:|")
    missed = False
    for name in chosen or SUITES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for figure in SUITES[name]():
                print(figure, flush=True)
                missed |= figure.missed
    sys.exit(missed)


main(sys.argv[1:])
