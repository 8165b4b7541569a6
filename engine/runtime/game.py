"""The `Game` definition, and loading one by its name or folder."""

from __future__ import annotations

import importlib.util
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.base.arguments import check_several, check_type
from engine.base.errors import ContentError, EngineError, suggest

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.managers.scene import SceneFactory

DEFAULT_GAME = "ashvale"
_ENTRY_POINTS = "emberframe.games"


@dataclass(frozen=True)
class Game:
    name: str
    """The window's title, and the name of the folder that holds the player's saves and options."""
    scenes: Mapping[str, SceneFactory] = field(default_factory=dict, kw_only=True)
    """By name. The game starts with the first."""
    assets: Sequence[Path] = field(default=(), kw_only=True)
    """The folders that are searched for assets, in order."""
    schemas: Mapping[str, type] = field(default_factory=dict, kw_only=True)
    """The dataclass of each table, by the stem of its file."""
    object_classes: Sequence[str] = field(default=(), kw_only=True)
    """The classes of map objects that the game gives a meaning to."""
    setup: Callable[[Owner], object] | None = field(default=None, kw_only=True)
    """Called once before the first scene, to define what outlives scenes: actions, options, migrations."""
    autopilot: Callable[[Owner], Iterator[object]] | None = field(default=None, kw_only=True)
    """A generator that plays through `owner.key`, and yields once a step. The game ends when it returns."""
    preview: str | None = field(default=None, kw_only=True)
    """The scene to photograph on a machine with no display. The first, unless it is set."""
    text_encoding: str = field(default="utf-8", kw_only=True)
    """The code page, such as "cp949", of the game's text files that are not UTF-8 and have no byte order mark."""

    def __post_init__(self) -> None:
        check_several("assets", self.assets)
        check_type("scenes", self.scenes, Mapping, '{"title": Title}')
        try:
            "a".encode(self.text_encoding)
        except (LookupError, TypeError):
            raise ValueError(f'text_encoding cannot be {self.text_encoding!r}; name one such as "cp1252"') from None
        for name, factory in self.scenes.items():
            if not callable(factory):
                raise TypeError(f"the scene {name!r} must be a class or a function, with no () after it")


def load_game(name_or_folder: str | Path | None = None) -> Game:
    """Return an installed game, or the `GAME` that a folder's `game.py` or `__init__.py` defines."""
    wanted, installed = name_or_folder or DEFAULT_GAME, _installed_games()
    if isinstance(wanted, str) and wanted.casefold() in installed and not holds_game(Path(wanted)):
        return _checked(resolve_name(target := installed[wanted.casefold()]), target)
    if path := _main_file(Path(wanted)):
        return _checked(_run(path.resolve()).get("GAME"), str(path))
    if Path(wanted).is_dir():
        raise ContentError(wanted, "holds no game; add a game.py that sets GAME = engine.Game(...)")
    raise EngineError(f"there is no folder or installed game {str(wanted)!r}; {suggest(str(wanted), installed)}")


def holds_game(folder: Path) -> bool:
    return _main_file(folder) is not None


def _installed_games() -> dict[str, str]:
    """The entry points, by name. `importlib.metadata` would find them too, for a twentieth of the time to launch."""
    games: dict[str, str] = {}
    for folder in sys.path:
        for listing in Path(folder).glob("*-info/entry_points.txt"):
            with suppress(OSError, UnicodeError):
                section = listing.read_text("utf-8").partition(f"[{_ENTRY_POINTS}]")[2].partition("\n[")[0]
                for name, target in re.findall(r"^\s*([^#=\n]+?)\s*=\s*([\w.:]+)", section, re.MULTILINE):
                    games.setdefault(name.casefold(), target)
    return games


def _main_file(path: Path) -> Path | None:
    candidates = (path, path / "game.py", path / "__init__.py", path / "game" / "__init__.py")
    return next((file for file in candidates if file.suffix == ".py" and file.is_file()), None)


def _run(path: Path) -> dict[str, object]:
    """Run a game's main file as Python would import it, so that its own imports and tracebacks work."""
    unit = path.parent if path.name == "__init__.py" else path.with_suffix("")
    loaded = sys.modules.get(unit.name)
    if loaded is not None and getattr(loaded, "__file__", None) == str(path):
        return vars(loaded)
    name = unit.name if loaded is None else f"{unit.name}_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None  # noqa: PT018 - every .py file has both
    if str(unit.parent) not in sys.path:
        sys.path.insert(0, str(unit.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    sys.modules[name] = sys.modules.pop(name)  # after its own imports, as `import` leaves it; hot reload relies on that
    return vars(module)


def _checked(game: object, origin: str) -> Game:
    if not isinstance(game, Game):
        raise ContentError(origin, "defines no game; set GAME = engine.Game(...) there")
    return game
