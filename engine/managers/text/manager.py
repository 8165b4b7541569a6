"""Localisation, fonts, and world-space text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.base.arguments import check_all_finite
from engine.base.color import rgba
from engine.base.errors import ContentError, EngineError, log, suggest
from engine.base.internal import internal
from engine.base.lifetime import ScopedSet, Scopes, Subscription, mark_freed
from engine.base.limits import FONT_BYTES
from engine.content.search_path import Source
from engine.content.strings import StringTable, fill, read_strings
from engine.managers.manager import Manager
from engine.managers.targets import Positioned, point_in_space
from engine.managers.text.labels import Follower, Popup, Projector, WorldLabel, WorldMarker
from engine.platform.glyphs import Face
from engine.platform.system_fonts import font_advice
from engine.render.arrays import Color
from engine.render.sprites import WHITE, Font, Rect
from engine.render.text.rich import RichText
from engine.render.text.shaping import Shaper

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.managers.data import DataMgr
    from engine.managers.option import OptionMgr
    from engine.render.arrays import Vector
    from engine.render.draw_list import DrawList


_CACHEABLE_TYPES = frozenset((int, str))  # immutable, and equal values format identically
_TABLE_STATE, _FONT_STATE = attrgetter("key.alive", "key.version"), attrgetter("alive", "key.version")
_TABLES = "[!.]*.toml"  # macOS leaves a hidden "._en.toml" beside each file that it archives
_MAX_POPUPS = 128  # more would be unreadable; the oldest are dropped
_MIN_FOREIGN_SHARE = 0.05  # of a table: a foreign name or two do not rule out a language
_LAST_BUILT_IN_LETTER = "\u04ff"  # the built-in face ends with Cyrillic


class TextMgr(Manager):
    """Strings come from text/LANGUAGE.toml. The option "language" chooses, and takes effect at once."""

    fallback_language: str

    def __init__(self, scopes: Scopes, option: OptionMgr, data: DataMgr) -> None:
        super().__init__(scopes)
        self._option = option
        self._data = data
        self._reset()

    def _reset(self) -> None:
        self.fallback_language = "en"
        self._default_folders: list[Path] = []
        self._default_fonts: list[Asset[Face]] = []
        self._loaded: dict[str | Path, Asset[StringTable]] = {}
        self._fallback_chain: tuple[object, list[StringTable]] | None = None  # with what it was made from
        self._formatted: dict[str, tuple[object, str]] = {}  # by key: the arguments, and the words that they gave
        self._keys: set[str] = set()  # of all the tables in the chain
        self._warned: set[str] = set()
        self._labels: ScopedSet[Follower] = ScopedSet()
        self._popups: ScopedSet[Popup] = ScopedSet()
        self._popup_count = 0
        self._shaper = Shaper("en", None)

    # Strings.

    def get(self, key: str, /, **arguments: object) -> str:
        """The string for `key`, with its `{arguments}` filled in. The argument `count` chooses among plurals.

        What "pt-BR" lacks comes from "pt", then from `fallback_language`. What all lack warns, and shows as the key.
        """
        tables, types = self._tables(), tuple(map(type, arguments.values()))
        if (latest := self._formatted.get(key)) and latest[0] == (types, arguments):  # a HUD asks in every frame
            return latest[1]
        for table in tables:
            if key in table.forms:
                try:
                    words = fill(table.template(key, arguments.get("count")), arguments)
                    if _CACHEABLE_TYPES.issuperset(types):
                        self._formatted[key] = (types, arguments), words
                    return words
                except KeyError as name:
                    self._warn(f"text/{table.language}.toml: {key}: needs the argument {name}, which is not given")
        if not self.has(key) and key not in self._warned:
            self._warned.add(key)
            known = [name for table in self._tables() for name in table.forms]
            log.warning("text/%s.toml: there is no string %r; %s", self.fallback_language, key, suggest(key, known))
        return key

    def rich(self, key: str, /, **arguments: object) -> RichText:
        """Like `get`, but the string's tags count, and an argument such as `key.icon("jump")` keeps its look."""
        for table in self._tables():
            if key in table.forms:
                try:
                    return RichText(table.template(key, arguments.get("count")), **arguments)
                except (KeyError, EngineError, ValueError) as error:
                    cause = f"needs the argument {error}" if isinstance(error, KeyError) else error
                    self._warn(f"text/{table.language}.toml: {key}: {cause}")
        return RichText("{plain}", plain=self.get(key, **arguments))

    def has(self, key: str) -> bool:
        self._tables()
        return key in self._keys

    @property
    def language(self) -> str:
        return str(self._option["language"])

    @property
    def languages(self) -> list[str]:
        """Those that the game has a table for."""
        return sorted({path.stem for root in self._data.roots for path in root.glob(f"text/{_TABLES}")})

    def add_defaults(self, folder: Path) -> Subscription:
        """Take what the game's tables lack from the LANGUAGE.toml files in `folder`, until the running scene leaves."""
        folders = self._default_folders

        def remove() -> None:
            folders.remove(folder)
            self._fallback_chain = None

        folders.append(folder)
        self._fallback_chain = None
        return self._scoped(remove)

    # Fonts.

    def font(self, name: str, *, default: bool = False) -> Font:
        """Load a TrueType or OpenType asset for the running scene. With `default`, all text is drawn in it."""
        font = Font(self._data.load(name, read_font))
        if default:
            self._default_fonts.append(font.asset)
            self._fallback_chain = None
        return font

    def font_advice(self, language: str) -> str | None:
        """What to install if no font has the letters of `language`. Until then, the fallback language is shown."""
        table = self._table(f"text/{language}.toml") if language in self.languages else None
        return self._advice_for(table) if table else None

    # Text in the world. Sizes are in pixels of a window that is 720 high.

    def label(
        self,
        text: str,
        position: Vector | Positioned,
        *,
        offset: Vector = (0, 0, 0),
        size: float = 18,
        color: Color = WHITE,
        reach: float = 40,
    ) -> WorldLabel:
        """Show text above a point or an entity, until the running scene leaves or the label is released."""
        if not reach > 0:
            raise EngineError(f"a label cannot have a reach of {reach}; use more than 0 metres")
        label = WorldLabel(text, position, offset, size, rgba(color), reach)
        self._show(label, lambda: f"the label {label.text!r}")
        return label

    def marker(
        self, position: Vector | Positioned, *, offset: Vector = (0, 0, 0), size: float = 24, color: Color = WHITE
    ) -> WorldMarker:
        """Point at an objective, also while it is off the screen, until the scene leaves or the marker is released."""
        marker = WorldMarker(position, offset, size, rgba(color))
        self._show(marker, lambda: "the marker")
        return marker

    def popup(
        self, text: object, position: Vector, *, size: float = 26, color: Color = WHITE, seconds: float = 0.9
    ) -> None:
        """Show floating text, such as a damage number, that rises from a point and fades."""
        check_all_finite(size=size, color=color, seconds=seconds)
        if seconds <= 0:
            return
        self._popup_count += 1
        words = text if isinstance(text, RichText) else str(text)
        popup = Popup(words, point_in_space(position), size, rgba(color), seconds, self._popup_count)
        self._popups.add(popup, self._scopes.current)
        popup.subscription = self._scoped(lambda: self._popups.discard(popup))
        if len(self._popups) > _MAX_POPUPS:
            next(iter(self._popups)).subscription.release()

    @property
    def popups(self) -> list[str]:
        """The texts of the popups that are showing, oldest first."""
        return [popup.text for popup in self._popups.visible()]

    def clear(self) -> None:
        for each in (*self._labels, *self._popups):
            each.subscription.release()
        for asset in self._assets():
            asset.release()
        self._reset()

    def fixed_update(self, dt: float) -> None:
        for label in self._labels:
            label.fixed_update()
        for popup in self._popups.running():
            popup.fixed_update(dt)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        draw.sprites.typesetter.configure(self.language, self._default_face())
        if not (self._labels or self._popups):
            return
        for view, viewport in draw.split_views or [(draw.view, Rect(0, 0, *draw.size))]:
            projector = Projector(draw, view, viewport)
            # Underneath, since the scenes have drawn their HUDs and menus by now.
            with draw.sprites.underneath(), draw.sprites.clipped(viewport):
                for label in self._labels.visible():
                    label.submit_draws(projector, alpha)
                for popup, own_alpha in self._popups.interpolated(alpha):
                    popup.submit_draws(projector, own_alpha)

    @internal
    def shaper(self) -> Shaper:
        """A shaper with the language and font that the next frame will use."""
        if (self._shaper.language, self._shaper.default_face) != (self.language, self._default_face()):
            self._shaper = Shaper(self.language, self._default_face())
        return self._shaper

    def _show(self, follower: Follower, name: Callable[[], str]) -> None:
        def remove() -> None:
            self._labels.discard(follower)
            mark_freed(follower, name())

        self._labels.add(follower, self._scopes.current)
        follower.subscription = self._scoped(remove)

    def _default_face(self) -> Face | None:
        self._default_fonts = [font for font in self._default_fonts if font.alive]
        return self._default_fonts[-1].value if self._default_fonts else None

    def _tables(self) -> list[StringTable]:
        """The tables to search, best first."""
        if self._fallback_chain is None or self._fallback_chain[0] != self._chain_key():
            tables = [table for table in map(self._table, self._table_names()) if table and self._can_show(table)]
            self._fallback_chain, self._formatted = (self._chain_key(), tables), {}
            self._keys = {key for table in tables for key in table.forms}
        return self._fallback_chain[1]

    def _chain_key(self) -> object:
        tables, fonts = map(_TABLE_STATE, self._loaded.values()), map(_FONT_STATE, self._default_fonts)
        return self._option["language"], self.fallback_language, *tables, *fonts

    def _assets(self) -> list[Asset[Any]]:
        return [*self._loaded.values(), *self._default_fonts]

    def _table_names(self) -> Iterator[str | Path]:
        own = {_tag(language): f"text/{language}.toml" for language in self.languages}
        defaults = [{_tag(path.stem): path for path in folder.glob(_TABLES)} for folder in self._default_folders]
        chosen: tuple[str, ...] = _tag(self.language), _tag(self.language).split("-")[0]
        if own.keys().isdisjoint(chosen):  # another region's table is nearer than another language's
            chosen += tuple(tag for tag in own if tag.split("-")[0] == chosen[1])
        if own and own.keys().isdisjoint(chosen) and chosen[1] != "en":
            self._warn(
                f"there is no table for the language {self.language!r}; {suggest(self.language, self.languages)}"
            )
        sources: list[Mapping[str, str | Path]] = [own, *reversed(defaults)]
        for tag in dict.fromkeys((*chosen, _tag(self.fallback_language), "en")):
            yield from (tables[tag] for tables in sources if tag in tables)

    def _table(self, name: str | Path) -> StringTable | None:
        if name not in self._loaded or not self._loaded[name].alive:
            try:
                with self._scopes.using(self._scopes.program):
                    self._loaded[name] = self._data.load(name, read_strings)
            except ContentError as error:
                if Path(name).stem == self.fallback_language:
                    raise
                self._warn(str(error))  # a broken translation must not lock the player out of the options
                return None
        return self._loaded[name].value

    def _can_show(self, table: StringTable) -> bool:
        if table.language != self.fallback_language and (advice := self._advice_for(table)):
            self._warn(f"no font has the letters of the language {table.language!r}, so it is not used; {advice}")
            return False
        return True

    def _advice_for(self, table: StringTable) -> str | None:
        """Judged by the commonest letter that the built-in face lacks."""
        characters = Counter("".join(form for forms in table.forms.values() for form in forms.values()))
        foreign = {letter: n for letter, n in characters.items() if letter > _LAST_BUILT_IN_LETTER and letter.isalpha()}
        if sum(foreign.values()) <= characters.total() * _MIN_FOREIGN_SHARE:
            return None
        letter = max(foreign, key=foreign.__getitem__)
        return None if Shaper(table.language, self._default_face()).find_face(letter) else font_advice(letter)

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)


def _tag(language: str) -> str:
    """One spelling for "pt-BR", "pt_BR" and "PT-br"."""
    return language.strip().lower().replace("_", "-")


def read_font(source: Source) -> Face:
    face = Face(source.read(FONT_BYTES))
    if not face.is_usable:
        raise ContentError(source.path, "is not a font that can be scaled; use a TrueType or OpenType file")
    return face
