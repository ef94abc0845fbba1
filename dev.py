"""Work in a checkout with nothing installed but Python. Each task sets up .venv as it needs.

python dev.py site     build the site into build/site
python dev.py serve    serve it, reloading as files change
python dev.py test     run the tests; further arguments go to pytest
python dev.py lint     run ruff, mypy and import-linter
python dev.py bench    run the benchmarks; further arguments choose among them
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")

TASKS = {
    "site": [[PYTHON, "-m", "skuref", "build"]],
    "serve": [[PYTHON, "-m", "skuref", "serve"]],
    "test": [
        [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
    ],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(BIN / "lint-imports")],
    ],
    "bench": [[PYTHON, "-m", "benchmarks"]],
}
NEED_NO_TOOLS = ("site", "serve")


def install(with_tools: bool) -> None:
    """Does nothing if this pyproject.toml is installed already."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    plain, full = (VENV / f"installed-{digest}{kind}" for kind in ("", "-dev"))
    if full.exists() or (plain.exists() and not with_tools):
        return
    print("Setting up .venv", file=sys.stderr)
    if not (BIN / "pip").exists() and not (BIN / "pip.exe").exists():
        venv.create(VENV, with_pip=True)
    run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]" if with_tools else "."])
    (full if with_tools else plain).touch()


def run(command: list[str]) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("skuref needs Python 3.11 or later.")
    task, *arguments = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    install(with_tools=task not in NEED_NO_TOOLS)
    for command in TASKS[task]:
        run([*command, *arguments])


if __name__ == "__main__":
    main()
