"""Tells PyInstaller what a game is made of, and runs it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.base.errors import EngineError
from engine.cli.checker import files_in
from engine.cli.pack.progress import with_progress
from engine.content.assimp import worker
from engine.content.decoders import unused_decoders
from engine.platform.glyphs import FONT_PACKAGE
from engine.render import STOCK_SHADERS
from engine.render.gpu import precompiled
from engine.render.gpu.shader_library import ShaderKey
from engine.runtime.compile_process import SERVE_FLAG
from engine.runtime.game import Game

_ENGINE = Path(__file__).resolve().parents[2]
_DEVELOPMENT_FILES = ("engine/testing/", "engine/cli/templates/")
_EXCLUDED_MODULES = (
    "engine.testing",
    "engine.runtime.dev.inspector",
    "slimgui",
    "PyInstaller",
    "pytest",
    "setuptools",
    "pkg_resources",
    "tkinter",
    "matplotlib",
)
_GPL_ONLY = ("readline",)
# A newer Mesa on the player's machine cannot load beside an older copy of these, and every Linux has its own.
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libX11.so.6", "libXau.so.6", "libXdmcp.so.6")
_LOCAL_PATH_RECORDS = "*.dist-info/direct_url.json"
_STOCK_PLACE = STOCK_SHADERS.relative_to(_ENGINE.parent).as_posix()
_CONTENTS = "_internal"
_GAME_FILE = "packed_game.py"

# `play` loads this as it would any game's file. The assets are named anew, since the author's paths are gone.
_GAME_SOURCE = """\
from dataclasses import replace
from importlib import import_module
from pathlib import Path

GAME = replace(import_module({module!r}).{attribute}, assets=[Path(__file__).parent / name for name in {assets!r}])
"""
_LAUNCHER_SOURCE = f"""\
import sys
from pathlib import Path

if sys.argv[1:2] == [{worker.FLAG!r}]:
    from engine.content.assimp.worker import main as convert

    sys.exit(convert(*sys.argv[2:]))

from engine.cli import main

if sys.argv[1:] == [{SERVE_FLAG!r}]:
    from engine.runtime.compile_process import serve

    sys.exit(serve())
sys.exit(main(["play", str(Path(__file__).with_name({_GAME_FILE!r})), *sys.argv[1:]]))
"""


class _GameModule(NamedTuple):
    """How to import a game: `attribute` of `module`, with `folder` on the path."""

    folder: Path
    module: str
    attribute: str


def is_packed(folder: Path) -> bool:
    return (folder / _CONTENTS / _GAME_FILE).is_file()


def freeze(game: Game, shaders: list[ShaderKey], title: str, scratch: Path) -> Path:
    """Build the folder `title` in `scratch`, and return its program. Checking the assets first finds their decoders."""
    home = _module_of(game)
    assets = {Path(root).resolve(): _place(Path(root).resolve(), home, n) for n, root in enumerate(game.assets)}
    source = _GAME_SOURCE.format(module=home.module, attribute=home.attribute, assets=list(assets.values()))
    (scratch / _GAME_FILE).write_text(source, encoding="utf-8")
    (scratch / "launch.py").write_text(_LAUNCHER_SOURCE, encoding="utf-8")

    data = {scratch / _GAME_FILE: "."} | assets
    modules = [home.module]
    for path, name in _engine_files():  # the engine imports much of itself by name, which PyInstaller cannot see
        if path.suffix == ".py":
            modules.append(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        else:
            data[path] = name.rpartition("/")[0]
    _run_pyinstaller(
        [
            *("launch.py", "--name", title, "--distpath", ".", "--contents-directory", _CONTENTS, "--noupx"),
            *("--paths", str(home.folder), "--paths", str(_ENGINE.parent)),
            *("--recursive-copy-metadata", "emberframe"),  # which holds each library's licence
            *("--collect-data", FONT_PACKAGE, "--hidden-import", FONT_PACKAGE, "--collect-submodules", "icu4py"),
            *(["--hide-console", "hide-early"] if sys.platform == "win32" else []),
            *(f"--add-data={path}{os.pathsep}{place}" for path, place in data.items()),
            *(f"--hidden-import={module}" for module in modules),
            *(f"--exclude-module={module}" for module in (*_EXCLUDED_MODULES, *_GPL_ONLY, *unused_decoders())),
        ],
        scratch,
    )
    contents = scratch / title / _CONTENTS
    for unwanted in (*(contents / library for library in _SYSTEM_LIBRARIES), *contents.glob(_LOCAL_PATH_RECORDS)):
        unwanted.unlink(missing_ok=True)
    places = assets | {STOCK_SHADERS: _STOCK_PLACE}
    wanted = [(name, key.defines) for key in shaders for name in _packed_names(key.path.resolve(), places)]
    precompiled.write(contents, wanted, _STOCK_PLACE)
    return scratch / title / (f"{title}.exe" if sys.platform == "win32" else title)


def _module_of(game: Game) -> _GameModule:
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        attribute = next((name for name, value in list(names.items()) if value is game), None)
        if attribute and names.get("__file__"):
            file = Path(names["__file__"]).resolve()
            folder = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
            parts = file.with_suffix("").relative_to(folder).parts
            return _GameModule(folder, ".".join(parts).removesuffix(".__init__"), attribute)
    raise EngineError(f"no module holds the game {game.name!r}; set GAME = engine.Game(...) at the top of one")


def _place(root: Path, home: _GameModule, number: int) -> str:
    """Assets keep their place beside the code, so that paths made from `__file__` still lead to them."""
    return root.relative_to(home.folder).as_posix() if root.is_relative_to(home.folder) else f"assets-{number}"


def _packed_names(path: Path, places: dict[Path, str]) -> Iterator[str]:
    return (
        f"{place}/{path.relative_to(root).as_posix()}" for root, place in places.items() if path.is_relative_to(root)
    )


def _engine_files() -> Iterator[tuple[Path, str]]:
    for path in files_in(_ENGINE):
        if not (name := path.relative_to(_ENGINE.parent).as_posix()).startswith(_DEVELOPMENT_FILES):
            yield path, name


def _run_pyinstaller(arguments: list[str], folder: Path) -> None:
    """In a process of its own, which has not imported the game. Windows allows no command line this long."""
    script = f"import PyInstaller.__main__\nPyInstaller.__main__.run({arguments!r})\n"
    (folder / "freeze.py").write_text(script, encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, "freeze.py"], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        try:
            lines = list(with_progress("Freezing", child.stdout or ()))
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise EngineError(f"{b''.join(lines[-15:]).decode(errors='replace')}PyInstaller failed; it says why above")
