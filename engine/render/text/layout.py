"""Text layout: font fallback, line breaking, kerning and glyph quads."""

import struct
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from engine.base.errors import log
from engine.platform.glyphs import Face, built_in_face, font_advice, system_face
from engine.render.text.atlas import GlyphAtlas
from engine.render.text.wrapping import wrap

QUAD = struct.Struct("8f")  # x, y, width and height, then left, top, right and bottom in the picture
LINE_HEIGHT = 1.3  # in ems
_BASELINE = 1.0  # from the top of a line, which centres capitals and Hangul in it
_LAYOUTS_KEPT = 1024
_REPLACEMENT = "?"


class TextBlock(NamedTuple):
    """A text and its layout parameters."""

    text: str
    size: int
    face: Face | None = None  # tried before the built-in face and the system's
    wrap: float | None = None
    align: float = 0.0  # 0 is left and 1 is right
    outline: int = 0


@dataclass(frozen=True, slots=True)
class Layout:
    """Each glyph is a `QUAD`."""

    size: tuple[float, float]
    glyphs: list[bytes]
    outlines: list[bytes]


class Typesetter:
    def __init__(self) -> None:
        self.atlas = GlyphAtlas()
        self._language = "en"
        self._default_face: Face | None = None
        self._advice_given: set[str] = set()
        self.version = 0
        """Incremented whenever earlier layouts and sizes become invalid."""
        self._forget()

    def configure(self, language: str, default_face: Face | None) -> None:
        """The language decides between the Chinese, Japanese and Korean forms of a character."""
        if (language, default_face) != (self._language, self._default_face):
            self._language, self._default_face = language, default_face
            self.clear()

    def clear(self) -> None:
        self.version += 1
        self.atlas.clear()
        self._forget()

    def layout(self, block: TextBlock) -> Layout:
        return self._layouts(block)

    def measure(self, block: TextBlock) -> tuple[float, float]:
        """The size that `layout` would give, without adding to the atlas."""
        return self._sizes(block)

    def _measure(self, block: TextBlock) -> tuple[float, float]:
        lines = self._lines(block)
        return max(self._width(line, block) for line in lines), len(lines) * block.size * LINE_HEIGHT

    def _forget(self) -> None:
        self._faces: dict[tuple[str, Face | None], tuple[str, Face]] = {}
        self._advances: dict[tuple[str, int, Face | None], float] = {}
        self._glyphs: dict[tuple[str, int, Face | None, int], tuple[int, ...] | None] = {}
        self._layouts = lru_cache(_LAYOUTS_KEPT)(self._set)
        self._sizes = lru_cache(_LAYOUTS_KEPT)(self._measure)

    def _lines(self, block: TextBlock) -> list[str]:
        text = "".join(filter(_is_shown, unicodedata.normalize("NFC", block.text.replace("\t", "    "))))
        if block.wrap is None:
            return text.split("\n")
        return wrap(text, block.wrap, lambda line: self._width(line, block))

    def _set(self, block: TextBlock) -> Layout:
        size = self.measure(block)
        pens = []
        for row, line in enumerate(self._lines(block)):
            x = (size[0] - self._width(line, block)) * block.align
            baseline = round((row * LINE_HEIGHT + _BASELINE) * block.size)
            for character, advance in zip(line, self._advances_along(line, block), strict=True):
                pens.append((character, round(x), baseline))
                x += advance
        outlines = self._quads(pens if block.outline else [], block, block.outline)
        return Layout(size, self._quads(pens, block, 0), outlines)

    def _quads(self, pens: list[tuple[str, int, int]], block: TextBlock, outline: int) -> list[bytes]:
        rows = []
        for character, x, y in pens:
            if glyph := self._glyph(character, block, outline):
                left, top, width, height, u, v = glyph
                rows.append(QUAD.pack(x + left, y + top, width, height, u, v, u + width, v + height))
        return rows

    def _glyph(self, character: str, block: TextBlock, outline: int) -> tuple[int, ...] | None:
        key = character, block.size, block.face, outline
        if key not in self._glyphs:
            shown, face = self._face(character, block.face)
            bitmap = face.rasterise(shown, block.size, outline)
            place = self.atlas.add(bitmap.coverage) if bitmap.coverage.any() else None
            self._glyphs[key] = place and (bitmap.left, bitmap.top, *bitmap.coverage.shape[::-1], *place)
        return self._glyphs[key]

    def _width(self, line: str, block: TextBlock) -> float:
        return sum(self._advances_along(line, block))

    def _advances_along(self, line: str, block: TextBlock) -> Iterator[float]:
        for at in range(len(line)):
            pair = line[at : at + 2]
            key = pair, block.size, block.face
            if key not in self._advances:
                self._advances[key] = self._kerned_advance(pair, block)
            yield self._advances[key]

    def _kerned_advance(self, pair: str, block: TextBlock) -> float:
        """How far the pen moves from the first character to the next, if there is one."""
        (first, face), (second, next_face) = self._face(pair[0], block.face), self._face(pair[-1], block.face)
        if len(pair) == 1 or face != next_face:
            return face.advance(first, block.size)
        return face.advance(first + second, block.size) - face.advance(second, block.size)

    def _face(self, character: str, preferred: Face | None) -> tuple[str, Face]:
        """The character that is really drawn, and the face that draws it."""
        key = character, preferred
        if key not in self._faces:
            self._faces[key] = self._find_face(character, preferred)
        return self._faces[key]

    def _find_face(self, character: str, preferred: Face | None) -> tuple[str, Face]:
        if character == "\u200b":  # only marks a place where a line may end
            return "", built_in_face()
        if face := find_face(character, self._language, preferred, self._default_face):
            return character, face
        if character.isspace():
            return " ", built_in_face()
        if (advice := font_advice(character)) not in self._advice_given:
            self._advice_given.add(advice)
            log.warning("no font has the character %r (U+%04X); %s", character, ord(character), advice)
        return _REPLACEMENT, built_in_face()


def find_face(character: str, language: str, *preferred: Face | None) -> Face | None:
    for face in preferred:
        if face and face.has(character):
            return face
    if character.isascii() or built_in_face().has(character):  # asking a face means drawing the character
        return built_in_face()
    return system_face(character, language)


def _is_shown(character: str) -> bool:
    """Control and format characters, lone surrogates and variation selectors have no picture."""
    if character in "\n\u200b":
        return True
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs") and not "\ufe00" <= character <= "\ufe0f"
