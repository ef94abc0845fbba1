"""Work in a checkout with nothing installed but Python. Each task sets up .venv as it needs.

python dev.py site     build the site into build/site, and the manual into build/site/manual
python dev.py serve    serve the site, reloading as files change
python dev.py test     run the tests; further arguments go to pytest
python dev.py lint     check the Python, scripts, styles and templates; this alone needs Node.js
python dev.py format   format all of those
python dev.py bench    run the benchmarks; further arguments choose among them
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
NPX = shutil.which("npx") or "npx"
TEMPLATES = ("templates/skuref", "templates/theme")

TASKS = {
    "site": [
        [PYTHON, "-m", "skuref", "build"],
        [PYTHON, "-m", "mkdocs", "build", "--config-file=manual.yml"],
    ],
    "serve": [[PYTHON, "-m", "skuref", "serve"]],
    "test": [
        [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
    ],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(BIN / "lint-imports")],
        [NPX, "--no", "--", "biome", "ci", "--error-on-warnings"],
        [NPX, "--no", "--", "tsc"],
        [PYTHON, "-m", "djhtml", "--check", "--tabwidth=2", *TEMPLATES],
        [PYTHON, "-m", "djlint", *TEMPLATES],
    ],
    "format": [
        [PYTHON, "-m", "ruff", "format"],
        [NPX, "--no", "--", "biome", "check", "--write"],
        [PYTHON, "-m", "djhtml", "--tabwidth=2", *TEMPLATES],
    ],
    "bench": [[PYTHON, "-m", "benchmarks"]],
}
NEED_NO_TOOLS = ("site", "serve")
NEED_NODE = ("lint", "format")


def install(with_tools: bool) -> None:
    """Does nothing if this pyproject.toml is installed already."""
    digest = digest_of("pyproject.toml")
    plain, full = (VENV / f"installed-{digest}{kind}" for kind in ("", "-dev"))
    if full.exists() or (plain.exists() and not with_tools):
        return
    print("Setting up .venv", file=sys.stderr)
    if not (BIN / "pip").exists() and not (BIN / "pip.exe").exists():
        venv.create(VENV, with_pip=True)
    run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]" if with_tools else "."])
    (full if with_tools else plain).touch()


def install_node_tools() -> None:
    """Does nothing if this package-lock.json is installed already."""
    installed = ROOT / "node_modules" / f".installed-{digest_of('package-lock.json')}"
    if installed.exists():
        return
    npm = shutil.which("npm")
    if npm is None:
        sys.exit("Checking the site's scripts and styles needs Node.js.")
    run([npm, "ci", "--silent"])
    installed.touch()


def digest_of(name: str) -> str:
    return hashlib.sha256((ROOT / name).read_bytes()).hexdigest()[:16]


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
    if task in NEED_NODE:
        install_node_tools()
    # Without bytecode, each process that a test starts would compile the package again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    first, *others = TASKS[task]
    run([*first, *arguments])
    for command in others:
        run(command)


if __name__ == "__main__":
    main()
