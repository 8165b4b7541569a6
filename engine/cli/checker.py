"""Detects a file's kind of asset, and validates it with that kind's reader."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.base.errors import ContentError
from engine.base.files import read_bytes
from engine.base.limits import MAP_BYTES
from engine.base.paths import is_file
from engine.base.text import decode_lossy
from engine.content import suffixes
from engine.content.search_path import SearchPath, Source
from engine.runtime.game import Game, holds_game, load_game

if TYPE_CHECKING:
    from engine.content.model import Model
    from engine.content.tables import Catalog

_NOT_ASSETS = ("__pycache__", "node_modules")
_LANGUAGE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]+)*")
_MAP_ELEMENT = re.compile(r"\A\s*+(?:<[?!][^>]*+>\s*+)*+<map\s[^>]*\btilewidth=")
_MAP_KEY = re.compile(r'"orientation"\s*:\s*"(orthogonal|isometric|staggered|hexagonal|oblique)"')


@dataclass(frozen=True)
class Result:
    summary: str
    details: dict[str, Any]  # what --json prints


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files or the lock files that spreadsheets leave."""

    def refuse(error: OSError) -> None:
        raise ContentError(error.filename, f"cannot be listed: {error.strerror}")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())  # a link may lead back up
        wanted = (name for name in folders if not name.startswith(".") and name not in _NOT_ASSETS)
        folders[:] = sorted(name for name in wanted if Path(parent, name).resolve() not in seen)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


class Checker:
    """A `folder` that is being checked is searched before the game's own assets, as a mod's would be.

    Each reader is imported when its first file is met, so checking one table does not load the compiler.
    """

    def __init__(self, game_name: str | None, folder: Path | None = None) -> None:
        self._folders = [folder] if folder else []
        self._game_is_named = game_name is not None
        if game_name is not None:  # a wrong name is an error even if no file needs the game
            self._game = load_game(game_name)

    @cached_property
    def _game(self) -> Game:
        return load_game()

    @cached_property
    def _catalog(self) -> Catalog:
        from engine.content.tables import Catalog

        return Catalog(SearchPath([*self._folders, *self._game.assets], self._game.text_encoding), self._game.schemas)

    def supports(self, path: Path) -> bool:
        return self._method(path) is not None

    def check(self, path: Path) -> Result:
        if not is_file(path):
            raise ContentError(path, "there is no such file; check the name and the folder")
        if method := self._method(path):
            try:
                return method(self, self._source(path, refers=method in _REFERRING))
            except MemoryError:
                raise ContentError(path, "needs more memory than is free; make it smaller") from None
        suffix = path.suffix.lower()
        if suffix in (".csv", ".tsv", ".xlsx", ".json"):
            return self.check_table(Source(path))  # which says that it has no schema
        if suffix == ".toml":
            remedy = "name it after one of the game's tables, or options.toml, or after its language, as in en.toml"
        elif suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".numbers"):
            remedy = "save it as .xlsx or CSV"
        elif suffix in (".tsx", ".tsj", ".tx", ".tj"):
            remedy = "check a map that uses it"
        else:
            remedy = "check reads .csv, .xlsx, .json, .toml, " + ", ".join(_BY_SUFFIX)
        raise ContentError(path, f"is not a kind of asset that can be checked; {remedy}")

    def _source(self, path: Path, *, refers: bool = False) -> Source:
        """One of the game's own files is held to the game's rule that references stay inside its asset folders."""
        encoding = self._game.text_encoding if self._game_is_named else "utf-8"
        search = SearchPath(self._game.assets) if refers else None
        return Source(path, search if search and search.contains(path) else None, encoding)

    def _method(self, path: Path) -> Callable[[Checker, Source], Result] | None:
        suffix, folder = path.suffix.lower(), path.absolute().parent.name
        if suffix == ".xml" and _is_map(path):
            return Checker.check_map
        if suffix not in (*suffixes.TABLES, ".txt"):
            return _BY_SUFFIX.get(suffix)
        if path.stem in self._catalog:
            return Checker.check_table
        if suffix == ".json" and _is_map(path):
            return Checker.check_map
        if suffix == ".toml" and "options" in path.stem.lower():
            return Checker.check_options
        if suffix == ".toml" and (folder == "text" or (folder != "data" and _LANGUAGE.fullmatch(path.stem))):
            return Checker.check_strings
        return Checker.check_table if folder == "data" and suffix != ".txt" else None

    def check_table(self, source: Source) -> Result:
        from engine.content.tables import plain_rows

        if not self._game_is_named and source.path.stem not in self._catalog and holds_game(Path()):
            cause = f"{self._game.name} has no schema for a table named {source.path.stem!r}"
            raise ContentError(source.path, f"{cause}; for the game in this folder, add `--game .`")
        reader = self._catalog.reader(source.path)
        rows = plain_rows(reader(source), reader.row_type)
        return Result(f"a table of {counted(len(rows), 'row')}", {"rows": rows})

    def check_map(self, source: Source) -> Result:
        from engine.managers.map.level import warn_of_unknown_classes
        from engine.managers.map.map_file import read_map_file

        file = read_map_file(source)
        warn_of_unknown_classes(source.path, file.level, self._game.object_classes)
        summary = f"a map of {file.width}x{file.height} tiles with {counted(file.object_count, 'object')}"
        return Result(summary, {"width": file.width, "height": file.height, "objects": file.object_count})

    def check_strings(self, source: Source) -> Result:
        from engine.content.strings import read_strings, warn_of_unknown_arguments

        table = read_strings(source)
        places = [source.path.with_name("en.toml"), *SearchPath(self._game.assets).candidates("text/en.toml")]
        with suppress(ContentError):  # the English table's own check reports that
            if english := next(filter(is_file, places), None):
                warn_of_unknown_arguments(source.path, table, read_strings(self._source(english)))
        return Result(counted(len(table), "string"), {"strings": len(table)})

    def check_options(self, source: Source) -> Result:
        from engine.managers.option.file import check_options

        count = len(check_options(source.path))
        return Result(counted(count, "option"), {"options": count})

    def check_model(self, source: Source) -> Result:
        from engine.content.model_files import decode_model
        from engine.managers.map.scene_rules import is_level

        model = decode_model(source)
        details = {"triangles": model.triangle_count, "joints": model.joint_count, "clips": len(model.clips)}
        counts = ", ".join(counted(count, name[:-1]) for name, count in details.items() if count or name == "triangles")
        if not is_level(source.path, model):
            return Result(f"a model of {counts}", details)
        return self._check_level(source, model, counts, details)

    def _check_level(self, source: Source, model: Model, counts: str, details: dict[str, int]) -> Result:
        from engine.managers.map.level import warn_of_unknown_classes
        from engine.managers.map.scene_instance import scene_level
        from engine.managers.map.scene_rules import read_rules, warn_of_mistakes

        level = scene_level(model, rules := read_rules(model, source.path), source.path)
        warn_of_unknown_classes(source.path, level, self._game.object_classes)
        warn_of_mistakes(model, rules, source.path)
        more = {"colliders": sum(bool(rule.collider) for rule in rules), "objects": len(level.objects)}
        summary = " and ".join(counted(count, name[:-1]) for name, count in more.items())
        return Result(f"a level of {counts}, with {summary}", details | more)

    def check_image(self, source: Source) -> Result:
        from engine.content.image_files import read_image

        image = read_image(source)
        details = {"width": image.width, "height": image.height, "format": image.format}
        details |= {"mips": image.mip_count, "layers": len(image.layers), "cube": image.is_cube}
        return Result(f"{'a cube' if image.is_cube else 'an image'} of {image.width}x{image.height} pixels", details)

    def check_sound(self, source: Source) -> Result:
        from engine.content.sound import read_sound, verify_sound

        verify_sound(sound := read_sound(source))
        return Result(f"a sound of {sound.seconds:.2f} s", {"seconds": sound.seconds, "channels": sound.channels})

    def check_font(self, source: Source) -> Result:
        from engine.managers.text.manager import read_font

        read_font(source)
        return Result("a font", {})

    def check_shader(self, source: Source) -> Result:
        from engine.cli.check_shaders import check_source, language_name

        whole, names = check_source(source.path, source.search.roots if source.search else None)
        language = language_name(source.path)
        if whole != source.path:
            return Result(f"{language}, as a part of {whole.name}", {"compiled": []})
        return Result(f"{language} with {', '.join(names) or 'no entry point'}", {"compiled": names})

    def check_spirv(self, source: Source) -> Result:
        from engine.cli.check_shaders import check_spirv

        stage = check_spirv(source.path)
        return Result(f"SPIR-V for the {stage} stage", {"stage": stage})


def _is_map(path: Path) -> bool:
    """Tiled can also name its maps .json and .xml."""
    text = decode_lossy(read_bytes(path, MAP_BYTES))
    return bool(_MAP_ELEMENT.search(text) or (_MAP_KEY.search(text) and '"layers"' in text))


_REFERRING = (Checker.check_map, Checker.check_model, Checker.check_shader)
_BY_SUFFIX: dict[str, Callable[[Checker, Source], Result]] = {
    **dict.fromkeys([".tmx", ".tmj"], Checker.check_map),
    **dict.fromkeys(suffixes.MODELS, Checker.check_model),
    **dict.fromkeys(suffixes.IMAGES, Checker.check_image),
    **dict.fromkeys(suffixes.SOUNDS, Checker.check_sound),
    **dict.fromkeys([".ttf", ".otf", ".ttc"], Checker.check_font),
    **dict.fromkeys([".hlsl", ".hlsli", ".fx", ".fxh", ".glsl", ".vert", ".frag", ".comp"], Checker.check_shader),
    **dict.fromkeys([".spv", ".spvasm"], Checker.check_spirv),
}
