"""Tells PyInstaller what a game is made of, and runs it."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import msgspec

from engine.base import packed
from engine.base.errors import EngineError
from engine.cli.checker import files_in
from engine.cli.pack import spec
from engine.cli.pack.layout import Layout
from engine.cli.pack.licenses.distributions import copyleft_packages
from engine.cli.pack.progress import with_progress
from engine.cli.pack.spec import Manifest, Plan
from engine.content.decoders import unused_decoders
from engine.platform.glyphs import FONT_PACKAGE, built_in_face
from engine.render import STOCK_SHADERS
from engine.render.gpu import precompiled
from engine.render.gpu.shader_library import ShaderKey
from engine.runtime import crash_log
from engine.runtime.game import Game

_ENGINE = packed.FOLDER / "engine"
_STOCK_PLACE = STOCK_SHADERS.relative_to(packed.FOLDER).as_posix()
_DEVELOPMENT_FILES = ("engine/testing/", "engine/cli/", "engine/runtime/dev/inspector/")
_EXCLUDED_MODULES = (
    *("engine.testing", "engine.runtime.dev.inspector", "slimgui"),
    *("PyInstaller", "pytest", "setuptools", "pkg_resources", "tkinter", "matplotlib", "numpy.f2py", "pydoc_data"),
    "readline",  # which is under the GPL
)
# The engine draws text and mixes sound itself, so of these packages it needs only windows, input and a few codecs.
_UNUSED_PARTS = {
    "pygame": "_freetype fastevent font freetype ftfont imageext mixer mixer_music scrap sndarray sprite sysfont",
    "PIL": "_avif _imagingcms _imagingft _imagingtk",
}

# `play` loads this as it would any game's file. The assets are named anew, since the author's paths are gone.
_GAME_SOURCE = """\
from dataclasses import replace
from importlib import import_module
from pathlib import Path

GAME = replace(import_module({module!r}).{attribute}, assets=[Path(__file__).parent / name for name in {assets!r}])
"""
_SPEC_SOURCE = f"from pathlib import Path\nfrom {spec.__name__} import build\nbuild(Path(SPECPATH))\n"


class GameModule(NamedTuple):
    """How to import a game: `attribute` of `module`, with `folder` on the path."""

    folder: Path
    module: str
    attribute: str


def module_of(game: Game) -> GameModule:
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        attribute = next((name for name, value in list(names.items()) if value is game), None)
        if attribute and names.get("__file__"):
            file = Path(names["__file__"]).resolve()
            folder = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
            parts = file.with_suffix("").relative_to(folder).parts
            return GameModule(folder, ".".join(parts).removesuffix(".__init__"), attribute)
    raise EngineError(f"no module holds the game {game.name!r}; set GAME = engine.Game(...) at the top of one")


def freeze(game: Game, shaders: list[ShaderKey], layout: Layout) -> Manifest:
    """Build the game, with `layout.parent` as scratch space. Checking the assets first finds their decoders."""
    home, scratch = module_of(game), layout.parent
    assets = {Path(root).resolve(): _place(Path(root).resolve(), home, n) for n, root in enumerate(game.assets)}
    source = _GAME_SOURCE.format(module=home.module, attribute=home.attribute, assets=list(assets.values()))
    (scratch / packed.GAME_FILE).write_text(source, encoding="utf-8")
    (scratch / packed.BUILD_FILE).write_text(f"{uuid4().hex}\n{game.name}", encoding="utf-8")
    manifest = _run_pyinstaller(_plan(game, home, assets, layout), scratch)

    places = assets | {STOCK_SHADERS: _STOCK_PLACE}
    wanted = [(name, key.defines) for key in shaders for name in _packed_names(key.path.resolve(), places)]
    precompiled.write(layout.contents, wanted, _STOCK_PLACE)
    return manifest


def _plan(game: Game, home: GameModule, assets: dict[Path, str], layout: Layout) -> Plan:
    modules = [home.module, "engine.cli.play", FONT_PACKAGE, "icu4py.locale"]  # ICU's extensions import the last
    data = [(layout.parent / name, ".") for name in (packed.GAME_FILE, packed.BUILD_FILE)]
    data += [*_asset_data(assets), *_library_data()]
    for path, name in _engine_files():  # the engine imports much of itself by name, which PyInstaller cannot see
        if path.suffix == ".py":
            modules.append(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        else:
            data.append((path, name.rpartition("/")[0]))
    optional = {package: [f"{package}.{part}" for part in parts.split()] for package, parts in _UNUSED_PARTS.items()}
    return Plan(
        name=game.name,
        title=layout.title,
        system=layout.system,
        # Left in the engine, its package would come first on the path, and with it Ashvale's `game`.
        script=str(shutil.copy(Path(__file__).with_name("launcher.py"), layout.parent)),
        paths=[str(home.folder), str(packed.FOLDER)],
        modules=modules,
        data=[(str(path), place) for path, place in data],
        excluded=list(_EXCLUDED_MODULES),
        optional=optional | {decoder: [decoder] for decoder in unused_decoders()},
        loose=copyleft_packages(),
    )


def _place(root: Path, home: GameModule, number: int) -> str:
    """Assets keep their place beside the code, so that paths made from `__file__` still lead to them."""
    return root.relative_to(home.folder).as_posix() if root.is_relative_to(home.folder) else f"assets-{number}"


def _packed_names(path: Path, places: dict[Path, str]) -> Iterator[str]:
    return (
        f"{place}/{path.relative_to(root).as_posix()}" for root, place in places.items() if path.is_relative_to(root)
    )


def _engine_files() -> Iterator[tuple[Path, str]]:
    for path in files_in(_ENGINE):
        if not (name := path.relative_to(packed.FOLDER).as_posix()).startswith(_DEVELOPMENT_FILES):
            yield path, name


def _asset_data(assets: dict[Path, str]) -> Iterator[tuple[Path, str]]:
    """Without hidden files, such as a repository's history."""
    for root, place in assets.items():
        for path in filter(Path.is_file, files_in(root)):
            yield path, Path(place, path.relative_to(root)).parent.as_posix()


def _library_data() -> Iterator[tuple[Path, str]]:
    """The default font, and the versions that a crash log gives."""
    font = built_in_face().source
    assert isinstance(font, Path)
    yield font, f"{FONT_PACKAGE}/{font.parent.name}"
    for name in crash_log.LIBRARIES:
        for library in metadata.distributions(name=name):
            yield from (
                (Path(file.locate()), file.parent.name) for file in library.files or () if file.name == "METADATA"
            )


def _run_pyinstaller(plan: Plan, folder: Path) -> Manifest:
    (folder / spec.PLAN_FILE).write_bytes(msgspec.json.encode(plan))
    (folder / "game.spec").write_text(_SPEC_SOURCE, encoding="utf-8")
    command = [sys.executable, "-m", "PyInstaller", "game.spec", "--distpath", ".", "--workpath", ".work"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        try:
            lines = list(with_progress("Freezing", child.stdout or ()))
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise EngineError(f"{b''.join(lines[-15:]).decode(errors='replace')}PyInstaller failed; it says why above")
    return msgspec.json.decode((folder / spec.MANIFEST_FILE).read_bytes(), type=Manifest)
