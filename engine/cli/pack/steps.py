"""The steps before and after freezing: checking assets, compiling ahead, signing and a trial launch."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.base import packed
from engine.base.errors import EngineError
from engine.cli.checker import Checker, counted, files_in
from engine.cli.pack.layout import Layout
from engine.cli.pack.progress import Step, with_progress
from engine.render.gpu.shader_library import ShaderKey
from engine.runtime.game import Game
from engine.runtime.precompile import startable_scenes, try_scene

_CACHE_VARIABLE = "EMBERFRAME_CACHE"
_PORTABLE_KINDS = ("machine-code", "shaders")  # the others' keys hold paths or file times


def check_assets(name: str, game: Game) -> None:
    """This also imports the decoders that the game needs, which a model that came from the cache would not."""
    checker, faults = Checker(name), []
    with _empty_cache():
        for path in with_progress("Checking assets", [path for root in game.assets for path in files_in(Path(root))]):
            try:
                if checker.supports(path):
                    checker.check(path)
            except EngineError as error:
                faults.append(str(error))
    if faults:
        raise EngineError("\n".join([*faults, f"nothing was packed; mend {counted(len(faults), 'asset')} first"]))


def compile_shaders(game: Game) -> list[ShaderKey]:
    scenes = with_progress("Compiling shaders", startable_scenes(game))
    return list(dict.fromkeys(key for scene in scenes for key in try_scene(game, scene)))


def ship_cache(layout: Layout) -> None:
    """The packed program fills the cache itself, since the keys hold its build and its level of processor."""
    private = os.fsencode(layout.parent.name)
    with _empty_cache() as cache:
        _run("Compiling kernels", layout, packed.FILL_CACHE_FLAG)
        for kind in _PORTABLE_KINDS:
            (folder := layout.contents / packed.CACHE / kind).mkdir(parents=True)
            for entry in cache.glob(f"{kind}/*"):
                if private not in entry.read_bytes():  # such an entry would tell where the game was packed
                    shutil.copyfile(entry, folder / entry.name)


def sign(layout: Layout) -> None:
    """PyInstaller's ad hoc signature of a bundle seals its resources, and files have been added to those since."""
    for flags in (["--force", "--sign", "-"], ["--verify", "--deep", "--strict"]) if layout.is_bundle else ():
        run = subprocess.run(["codesign", *flags, layout.root], capture_output=True, encoding="utf-8", errors="replace")
        if run.returncode:
            raise EngineError(f"{run.stderr}the application cannot be signed; pack into a folder that is not synced")


def launch(layout: Layout) -> None:
    with _empty_cache() as folder:
        _run("Launching it", layout, "--headless", "--driver", "null", "--frames", "2", "--user-dir", str(folder))


def _run(step: Step, layout: Layout, *flags: str) -> None:
    """Only running shows a module that the game imports in a way which PyInstaller cannot see."""
    with tempfile.TemporaryDirectory() as folder:
        for program in with_progress(step, [layout.program]):
            run = subprocess.run([program, *flags], cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if run.returncode:
        remedy = "import each module in a plain `import` statement, and keep data files in an asset folder"
        raise EngineError(f"{run.stderr}\nthe packed game does not start; {remedy}")


@contextmanager
def _empty_cache() -> Iterator[Path]:
    """For this process and its children."""
    before = os.environ.get(_CACHE_VARIABLE)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows cannot delete a mapped entry
        os.environ[_CACHE_VARIABLE] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[_CACHE_VARIABLE]
            if before is not None:
                os.environ[_CACHE_VARIABLE] = before
