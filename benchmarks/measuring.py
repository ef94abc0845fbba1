"""A whole command's wall time and peak memory, and a figure beside its budget."""

import subprocess
import sys
from operator import truediv
from statistics import median
from typing import NamedTuple

# Linux counts a parent's memory in its child's peak, so a small process does the starting.
_LAUNCHER = """
import resource, subprocess, sys, time
cap, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))
start = time.perf_counter()
status = subprocess.call(command, stdout=subprocess.DEVNULL)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, seconds, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    budget: float | None = None

    @property
    def missed(self):
        return self.budget is not None and self.value > self.budget

    def __str__(self):
        digits = 2 if self.unit in ("s", "×") else 0
        budget = "" if self.budget is None else f"{self.budget:,g} {self.unit}"
        mark = " MISSED" if self.missed else ""
        return f"| {self.what} | {self.value:,.{digits}f} {self.unit}{mark} | {budget} |"


def once(*command, status=0, saying="", cap_bytes=-1, **options):
    launcher = [sys.executable, "-c", _LAUNCHER, str(cap_bytes), *map(str, command)]
    done = subprocess.run(launcher, capture_output=True, text=True, check=True, **options)
    ended, seconds, kibibytes, cpu_seconds = done.stdout.split()
    assert int(ended) == status and saying in done.stderr, (command, ended, done.stderr)
    return Cost(float(seconds), int(kibibytes) * 1024 / 1e6, float(cpu_seconds))


def middle(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def measure(*command, runs=3, **options):
    return middle([once(*command, **options) for _ in range(runs)])


def against(other, usual, rounds=3):
    """Both costs, and the first over the second.

    A shared machine's speed drifts, so each run of `other` is held against the runs of `usual`
    just before and after it, and the middle ratio is taken.
    """
    others, usuals, ratios = [], [usual()], []
    for _ in range(rounds):
        others.append(other())
        usuals.append(usual())
        around = middle(usuals[-2:])
        ratios.append(Cost(*map(truediv, others[-1], around)))
    return middle(others), middle(usuals), middle(ratios)


def figures(what, cost, seconds=None, megabytes=None):
    yield Figure(what, cost.seconds, "s", seconds)
    if megabytes:
        yield Figure(f"{what}: memory", cost.megabytes, "MB", megabytes)
