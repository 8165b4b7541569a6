"""Plays or tests a fresh clone, with nothing installed but Python.

    python tools/dev.py play [arguments of `emberframe play`]
    python tools/dev.py test [arguments of pytest]
    python tools/dev.py lint

Each makes `.venv` and installs the project into it first, where that is needed.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

TASKS = {
    "play": [[PYTHON, "-m", "game"]],
    "test": [[PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
}


def install(target: str) -> None:
    """Install `target` into `.venv`, unless that was done for this folder and this `pyproject.toml`."""
    recipe = f"{ROOT} {target}".encode() + (ROOT / "pyproject.toml").read_bytes()
    done = VENV / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if done.exists():
        return
    print("Installing Emberframe into .venv ...", file=sys.stderr, flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not make .venv. On Debian and Ubuntu: sudo apt install python3-venv")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", target], cwd=ROOT):
        sys.exit("Could not install the packages that Emberframe needs; pip says why above.")
    done.touch()


def run(command: list[str], folder: Path) -> int:
    with subprocess.Popen(command, cwd=folder) as child:
        # The terminal sends Ctrl-C to the child as well, which then closes in its own time.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip can check
        sys.exit("Emberframe needs Python 3.11 or later.")
    if not arguments or arguments[0] not in TASKS:
        print(__doc__, file=sys.stderr)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    task, *rest = arguments
    install("." if task == "play" else ".[dev]")
    for command in TASKS[task]:
        if status := run([*command, *rest], Path.cwd() if task == "play" else ROOT):
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
