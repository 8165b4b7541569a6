"""Plays or tests a fresh clone, with nothing installed but Python.

    python tools/dev.py play [arguments of `emberframe play`]
    python tools/dev.py test [arguments of pytest]
    python tools/dev.py lint

Each makes `.venv` and installs the project into it first, where that is needed. On Linux, `--without-opengl` hides
the OpenGL libraries from the task and from all that it starts. `--pygame-ce` gives them that in place of pygame, and
`--lowest` runs in a second environment, which has the oldest version of each library that `pyproject.toml` allows.
"""

from __future__ import annotations  # so that an old Python gets as far as being told that it is too old

import hashlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOWEST = "--lowest" in sys.argv
VENV = ROOT / (".venv-lowest" if LOWEST else ".venv")
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
PIP = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]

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

OPENGL_LIBRARIES = (
    *("libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libOpenGL.so.0", "libGLESv1_CM.so.1", "libGLESv2.so.2"),
    *("libGLdispatch.so.0", "libglapi.so.0", "libEGL_mesa.so.0", "libGLX_mesa.so.0", "libOSMesa.so.8"),
)


def without_opengl(folder: Path) -> dict[str, str]:
    """Variables under which no OpenGL library loads: the linker meets an empty file of its name first, and gives up."""
    for name in OPENGL_LIBRARIES:
        (folder / name).touch()
        (folder / name).with_suffix("").touch()
    search = os.pathsep.join(filter(None, (str(folder), os.environ.get("LD_LIBRARY_PATH"))))
    return {"LD_LIBRARY_PATH": search, "EMBERFRAME_HIDDEN_OPENGL": str(folder)}


def with_pygame_ce() -> dict[str, str]:
    """Variables under which `import pygame` finds pygame-ce. The two cannot be installed in one folder."""
    folder = VENV / "pygame-ce"
    if not (folder / "pygame").exists() and subprocess.call([*PIP, "--target", str(folder), "pygame-ce<3"]):
        sys.exit("Could not install pygame-ce; pip says why above.")
    search = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
    return {"PYTHONPATH": search, "EMBERFRAME_PYGAME_CE": "1"}


def lowest_versions() -> list[str]:
    """The run-time requirements, each pinned to its lower bound."""
    import tomllib  # not at the top, where an old Python would stop before it is told that it is too old

    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [re.sub(r"^([\w.-]+)>=([^,;]+)[^;]*", r"\1==\2", requirement) for requirement in requirements]


def install(target: str) -> None:
    """Install `target` into `.venv`, unless that was done for this folder and this `pyproject.toml`."""
    recipe = f"{ROOT} {target}".encode() + (ROOT / "pyproject.toml").read_bytes()
    done = VENV / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if done.exists():
        return
    print(f"Installing Emberframe into {VENV.name} ...", file=sys.stderr, flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not make .venv. On Debian and Ubuntu: sudo apt install python3-venv")
    pins = lowest_versions() if LOWEST else []
    if subprocess.call([*PIP, "--editable", target], cwd=ROOT) or (pins and subprocess.call([*PIP, *pins])):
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
    task, *rest = (argument for argument in arguments if argument != "--lowest")
    install("." if task == "play" else ".[dev]")
    if "--pygame-ce" in rest:
        rest.remove("--pygame-ce")
        os.environ.update(with_pygame_ce())
    with tempfile.TemporaryDirectory() as folder:
        if "--without-opengl" in rest:
            if sys.platform != "linux":
                sys.exit("--without-opengl works only on Linux.")
            rest.remove("--without-opengl")
            os.environ.update(without_opengl(Path(folder)))
        for command in TASKS[task]:
            if status := run([*command, *rest], Path.cwd() if task == "play" else ROOT):
                return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
