"""From launch to the first frame: `python -m tools.bench.launch PROGRAM... [--cold]`. Linux only.

The clock runs from before the process is made until the frame has been drawn, offscreen at 1280x720. The engine runs
from an installed wheel, with compiled bytecode. `--cold` empties the engine's cache and Mesa's.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click

from tools.bench.row import ROOT

_SITE = ROOT / "build" / "launch"
# On Linux all processes share this clock.
_MARK = """
import time
def mark(name):
    print("mark", name, time.perf_counter(), time.thread_time())
"""
_PANDA3D_SETUP = r"""
from panda3d.core import load_prc_file_data
load_prc_file_data("", "load-display p3headlessgl\naudio-library-name null\nwin-size 1280 720")
"""
_PANDA3D_FRAME = """
base.taskMgr.step()
import ctypes
ctypes.CDLL("libGL.so.1").glFinish()
mark("first_frame")
"""
# What `emberframe play` does, with a mark after the first frame, and after the first that has a map.
_PLAY = """
import dataclasses, sys
import engine.cli, game

def watch(owner, setup=game.GAME.setup):
    def after_frame():
        if owner.loop.frames == 1:
            mark("first_frame")
        if owner.loop.frames and owner.map.name:
            mark("map")
            owner.scene.quit()
    owner.loop.before_frame.subscribe(after_frame)
    setup and setup(owner)

game.GAME = dataclasses.replace(game.GAME, setup=watch)
sys.exit(engine.cli.main(["play", {game!r}, "--headless", "--driver", "gl", "--frames", "9", *sys.argv[1:]]))
"""
_ONE_TEST = """
import pytest
assert not pytest.main(["-q", "-p", "no:cacheprovider", "--maxfail=1", "-k", {name!r}])
mark("first_frame")
"""


def _readme_program(name: str) -> str:
    """It opens no window here, and stops after one frame."""
    source = re.findall(rf"file={name}\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[0]
    source = re.sub(r"\.run\((.+)\)", r".run(\1, frames=1)", source).replace(".run()", ".run(frames=1)")
    return source.replace(".instance()", '.instance(headless=True, driver="gl")') + 'mark("first_frame")'


PROGRAMS = {
    "box": """
from engine import cResourceMgr
owner = cResourceMgr.instance(headless=True, driver="gl")
owner.world.spawn("box", (0, 1, 0))
owner.frame()
mark("first_frame")
""",
    "libraries": """
import llvmlite.binding, moderngl, msgspec, numpy, pyglm.glm
gl = moderngl.create_context(450, standalone=True, backend="egl", libgl="libEGL.so.1", libegl="libEGL.so.1")
gl.simple_framebuffer((1280, 720)).clear()
gl.finish()
mark("first_frame")
""",
    "panda3d": f"""{_PANDA3D_SETUP}
from direct.showbase.ShowBase import ShowBase
base = ShowBase(windowType="offscreen")
box = base.loader.load_model("box")
box.reparent_to(base.render)
box.set_y(5)
{_PANDA3D_FRAME}""",
    "ursina": f"""{_PANDA3D_SETUP}
from ursina import Entity, Ursina
base = Ursina(size=(1280, 720), window_type="offscreen", development_mode=False, fullscreen=False)
Entity(model="cube")
{_PANDA3D_FRAME}""",
    "ashvale": _PLAY.format(game="ashvale"),
    "cube": _readme_program("cube.py"),
    "walk": _readme_program("walk.py"),
    "starter": _PLAY.format(game="."),
    "test": _ONE_TEST.format(name="test_one"),
    "help": "import engine.cli\nengine.cli.main(['--help'])\nmark('first_frame')",
}
_IN_A_PROJECT = ("starter", "test")


def install() -> None:
    """Build and install the wheel, unless no file of it has changed since the last time."""
    sources = (file for folder in ("engine", "game", "assets") for file in (ROOT / folder).rglob("*"))
    newest = max(file.stat().st_mtime for file in sources if "__pycache__" not in file.parts)
    if not _SITE.is_dir() or _SITE.stat().st_mtime < newest:
        shutil.rmtree(_SITE, ignore_errors=True)
        _run(["-m", "pip", "install", "--no-deps", "--compile", "--target", str(_SITE), str(ROOT)], ROOT, {})


def launch(program: str, folder: Path, caches: Path, *flags: str) -> dict[str, float]:
    """Return the seconds until each of the program's marks: by the clock, and of its main thread's CPU time."""
    environment = {"PYTHONPATH": str(_SITE), "XDG_CACHE_HOME": str(caches), "XDG_DATA_HOME": str(folder / "data")}
    if program in _IN_A_PROJECT:
        if not (folder / "starter").exists():
            _run(["-c", "import engine.cli; engine.cli.main(['new', 'starter'])"], folder, environment)
            (folder / "starter" / "tests" / "test_one.py").write_text("def test_one(play):\n    play(steps=1)\n")
        folder /= "starter"
    began = time.perf_counter()
    output = _run(["-c", _MARK + PROGRAMS[program], *flags], folder, environment)
    figures: dict[str, float] = {}
    for name, clock, cpu in re.findall(r"^mark (\w+) (\S+) (\S+)$", output, re.MULTILINE):
        figures = {f"{name}_s": float(clock) - began, f"{name}_cpu_s": float(cpu)} | figures
    return figures


def _run(arguments: list[str], folder: Path, variables: dict[str, str]) -> str:
    left_out = ("EMBERFRAME_", "MESA_SHADER_CACHE", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(left_out)} | variables
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr.strip() or done.stdout.strip())
    return done.stdout


@click.command()
@click.argument("programs", nargs=-1, required=True, type=click.Choice(list(PROGRAMS)))
@click.option("--cold", is_flag=True, help="Start with empty caches.")
@click.option("--runs", type=click.IntRange(min=1), default=5, show_default=True)
def main(programs: tuple[str, ...], cold: bool, runs: int) -> None:
    """Print each program's median seconds, as a line of JSON. Several programs take turns."""
    install()
    times: dict[str, dict[str, list[float]]] = {program: defaultdict(list) for program in programs}
    with tempfile.TemporaryDirectory() as root:
        for program in () if cold else programs:
            launch(program, Path(root), Path(root, "caches"))
        for program in programs * runs:
            caches = Path(tempfile.mkdtemp(dir=root)) if cold else Path(root, "caches")
            for name, seconds in launch(program, Path(root), caches).items():
                times[program][name].append(seconds)
    for program, figures in times.items():
        medians = {name: round(statistics.median(seconds), 3) for name, seconds in figures.items()}
        click.echo(json.dumps({"program": program, "caches": "cold" if cold else "warm"} | medians))


if __name__ == "__main__":
    main()
