"""Tells the components of a packed file by the place that it came from."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from engine.base import packed
from engine.cli.checker import files_in
from engine.cli.pack.licenses import distributions
from engine.cli.pack.licenses.components import Component, folder_name, libraries, standard_texts
from engine.platform.glyphs import Face

UNKNOWN = Component("unknown")

_NATIVE = re.compile(r".*\.(so(\.[\d.]+)?|dll|dylib|pyd)|Python", re.IGNORECASE)
_EXTENSION_MODULE = re.compile(r".*\.(cpython-.*|abi3\.so|pyd)")
_FONTS = (".ttf", ".otf", ".ttc", ".otc")


class Tracer:
    def __init__(self, game: str, home: Path, assets: list[Path], scratch: Path) -> None:
        """`home` is the folder that holds the game's code."""
        self._assets = [root.resolve() for root in assets]
        self._game_folders = [home, scratch.resolve()]
        self._owners = distributions.owners()
        self._from_distribution = cache(distributions.from_distribution)
        self.installed = cache(self._installed)
        self._python = distributions.python()
        self.game = Component(game, license="its authors' terms", texts=_license_files(game, home, self._assets))

    def _installed(self, name: str) -> Component:
        return self._python if name == "Python" else self._from_distribution(metadata.distribution(name))

    def trace(self, source: Path) -> list[Component]:
        """First the file's own, and then those that are linked into it."""
        own = self._own(source)
        linked = [
            name for name, each in libraries().items() if _NATIVE.fullmatch(source.name) and each.is_in(source.name)
        ]
        return [
            each if each.is_covered or each is self.game else UNKNOWN for each in (own, *map(self._library, linked))
        ]

    def _own(self, source: Path) -> Component:
        name, path = source.name, source.resolve()
        may_be_listed = (_NATIVE.fullmatch(name) and not _EXTENSION_MODULE.fullmatch(name)) or name.endswith(_FONTS)
        listed = next((key for key, each in libraries().items() if may_be_listed and each.is_named(name)), None)
        if any(map(source.is_relative_to, self._assets)):  # an asset may be a link to anywhere
            return _font(source, self.game) if source.suffix.lower() in _FONTS else self.game
        if (owner := self._owners.get(distributions.path_key(source.parent.resolve() / name))) is not None:
            return self._library(listed) if listed else self._from_distribution(owner)
        if path.is_relative_to(packed.FOLDER / "engine"):  # an editable install lists none of its files
            return self.installed("emberframe")
        if listed:
            return distributions.from_system(path) or self._library(listed)
        if distributions.is_python(path):
            return self._python
        if "site-packages" not in path.parts and any(map(path.is_relative_to, self._game_folders)):
            return self.game
        return distributions.from_system(path) or UNKNOWN

    def _library(self, name: str) -> Component:
        entry, texts = libraries()[name], {}
        if entry.copyright:
            for identifier, text in standard_texts(entry.license):
                texts[f"{folder_name(name)}/{identifier}.txt"] = f"Copyright {entry.copyright}\n\n{text}".encode()
        if entry.see:
            cited = self.installed(entry.see.partition("/")[0]).texts
            texts |= {place: text for place, text in cited.items() if place.lower() == entry.see.lower()}
        return Component(name, "", entry.license, entry.source, texts)


def _license_files(game: str, home: Path, assets: list[Path]) -> dict[str, bytes]:
    """Those beside the game's code, and those anywhere among its assets."""
    places = {path: path.name for path in sorted(home.iterdir()) if path.is_file()}
    places |= {path: path.relative_to(root.parent).as_posix() for root in assets for path in files_in(root)}
    named = (path for path in places if distributions.is_license_file(path.name))
    return {f"{folder_name(game)}/{places[path]}": path.read_bytes() for path in named}


def _font(path: Path, game: Component) -> Component:
    """A font states its terms itself. One that does not is covered only by a licence file beside it."""
    face = Face(path)
    if face.license:
        notice = f"{face.copyright}\n\n{face.license}\n".encode()
        return Component(f"The font {path.stem}", texts={f"fonts/{folder_name(path.stem)}.txt": notice})
    return game if any(distributions.is_license_file(each.name) for each in path.parent.iterdir()) else UNKNOWN
