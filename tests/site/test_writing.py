"""The helper is forked only by a process with one thread, so each case has a process of its own."""

import sys

import pytest

from tests.support.commands import shell

_SCRIPT = """
import os, sys
from pathlib import Path
from skuref.site.writing import for_each

parent, fault = os.getpid(), sys.argv[1]

def write(number):
    if number == 1990 and os.getpid() != parent and fault == "dies":
        os._exit(9)
    has_report = number == 1990 and fault == "reports"
    if has_report and os.getpid() == parent:
        print("reported")
    Path(str(number)).touch()
    return not has_report

for_each(range(2000), write)
"""


@pytest.mark.parametrize(("fault", "said"), [("none", ""), ("dies", ""), ("reports", "reported\n")])
def test_the_outcome_does_not_depend_on_the_helper(tmp_path, fault, said):
    assert shell(sys.executable, "-c", _SCRIPT, fault, cwd=tmp_path) == said
    assert {int(path.name) for path in tmp_path.iterdir()} == set(range(2000))
