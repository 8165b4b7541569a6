"""The checks before and after freezing: assets, shaders and a trial launch."""

import subprocess
import tempfile
from inspect import signature
from pathlib import Path

from engine.base.errors import EngineError
from engine.cli.checker import Checker, counted, files_in
from engine.cli.pack.progress import with_progress
from engine.render.gpu.shader_library import ShaderKey
from engine.render.quality import PRESETS
from engine.render.renderer import Renderer
from engine.runtime.game import Game
from engine.runtime.owner import cResourceMgr


def check_assets(name: str, game: Game) -> None:
    checker, faults = Checker(name), []
    for path in with_progress("Checking assets", [path for root in game.assets for path in files_in(Path(root))]):
        try:
            if checker.supports(path):
                checker.check(path)
        except EngineError as error:
            faults.append(str(error))
    if faults:
        raise EngineError("\n".join([*faults, f"nothing was packed; mend {counted(len(faults), 'asset')} first"]))


def compile_shaders(game: Game) -> list[ShaderKey]:
    """A shader is compiled once for each mesh and preset that needs it, and only drawing tells which those are."""
    used: list[ShaderKey] = []
    for scene in with_progress("Compiling shaders", _startable(game)):
        with (
            tempfile.TemporaryDirectory() as folder,
            cResourceMgr.instance(game=game, headless=True, driver="null", user_dir=folder) as owner,
        ):
            owner.start(scene)
            for quality in PRESETS:
                owner.option["video.quality"] = quality
                owner.frame()
            if isinstance(renderer := owner.graphics.renderer, Renderer):
                used += renderer.shaders.keys()
    return list(dict.fromkeys(used))


def launch(program: Path) -> None:
    """Only running shows a module that the game imports in a way which PyInstaller cannot see."""
    with tempfile.TemporaryDirectory() as folder:
        for _ in with_progress("Launching it", [program]):
            flags = ["--headless", "--driver", "null", "--frames", "2", "--user-dir", folder]
            run = subprocess.run([program, *flags], cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if run.returncode:
        remedy = "import each module in a plain `import` statement, and keep data files in an asset folder"
        raise EngineError(f"{run.stderr}\nthe packed game does not start; {remedy}")


def _startable(game: Game) -> list[str]:
    """Some scenes are made only with arguments."""

    def needs_none(name: str) -> bool:
        try:
            signature(game.scenes[name]).bind()
        except TypeError:
            return False
        return True

    return list(filter(needs_none, game.scenes))
