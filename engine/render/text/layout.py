"""Text layout: breaks text into shaped lines, and turns those into quads."""

from __future__ import annotations

import struct
from typing import NamedTuple

from msgspec import Struct, field

from engine.content.assets import Asset
from engine.content.image import Image
from engine.platform.glyphs import Face, dilated
from engine.render.text.atlas import GlyphAtlas
from engine.render.text.bidi import embedding_levels
from engine.render.text.cache import FrameCache
from engine.render.text.rich import Style
from engine.render.text.shaping import CAP_SCALE, ICON_EMS, ICON_MARGIN, Placed, Run, Shaper, advances, printable
from engine.render.text.wrapping import wrap

QUAD = struct.Struct("8f")  # x, y, width and height, then left, top, right and bottom in the picture
LINE_HEIGHT = 1.3  # in ems
_BASELINE = 1.0  # from the top of a line, which centres capitals and Hangul in it
_CAPITAL_HEIGHT = 0.73
_LAYOUTS_KEPT, _VARIANTS_KEPT = 512, 32
_MAX_COLOR_GLYPHS = 1024
_SUBPIXEL_STEPS, _LARGEST_SUBPIXEL_SIZE = 3, 40  # small glyphs are drawn at thirds of a pixel, to keep their spacing

Tint = tuple[float, ...] | None
Box = tuple[float, float, float, float]
Group = tuple[int, int, list[bytes]]
"""A place, and a `QUAD` for each glyph, measured from there. The last item is empty, ready for `join`."""


class TextBlock(NamedTuple):
    """A text and its layout parameters."""

    text: str
    size: int
    face: Face | None = None  # tried before the built-in face and the system's
    wrap: float | None = None
    align: float = 0.0  # 0 is left and 1 is right
    outline: int = 0
    styles: tuple[Style, ...] | None = None  # one for each character


class _Line(Struct, gc=False):
    runs: list[Placed]
    width: float  # in ems
    rtl: bool
    styles: tuple[Style, ...] | None


class Layout(Struct, gc=False):
    size: tuple[float, float]
    glyphs: dict[Tint, list[Group]] = field(default_factory=dict)
    """A tint of `None` is the text's own colour."""
    outlines: list[Group] = field(default_factory=list)
    pictures: list[tuple[Asset[Image], Box]] = field(default_factory=list)
    """Colour glyphs and icons."""
    caps: list[tuple[Box, Style]] = field(default_factory=list)


class _RunQuads(NamedTuple):
    glyphs: list[tuple[Tint, list[bytes]]]
    outlines: list[bytes]
    pictures: list[tuple[Asset[Image], Box]]


class _Glyph(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    source: tuple[int, int, int, int] = (0, 0, 0, 0)
    picture: Asset[Image] | None = None


class Typesetter:
    def __init__(self) -> None:
        self.atlas = GlyphAtlas()
        self.shaper = Shaper("en", None)
        self.version = 0
        """Incremented whenever earlier layouts and sizes become invalid."""
        self._reset_caches()

    @property
    def is_full(self) -> bool:
        return self.atlas.overflowed or self._color_glyphs > _MAX_COLOR_GLYPHS

    def configure(self, language: str, default_face: Face | None) -> None:
        """The language decides between the Chinese, Japanese and Korean forms of a character."""
        if (language, default_face) != (self.shaper.language, self.shaper.default_face):
            self.shaper = Shaper(language, default_face)
            self.clear()

    def clear(self) -> None:
        self.version += 1
        self.atlas.clear()
        self._reset_caches()

    def end_frame(self) -> None:
        for cache in (self.layouts, self._lines, self.shaper.words):
            cache.end_frame()

    def measure(self, block: TextBlock) -> tuple[float, float]:
        """The size of the block's layout, without adding to the atlas."""
        return _size(self._lines_of(block), block.size)

    def _reset_caches(self) -> None:
        self._glyphs: dict[tuple[Face, int, bool, int], dict[int, _Glyph | None]] = {}
        self._color_glyphs = 0
        self.shaper.forget_runs()
        self._lines = FrameCache(self._break_lines, _LAYOUTS_KEPT)
        self.layouts = FrameCache(self._layout, _LAYOUTS_KEPT)

    def _lines_of(self, block: TextBlock) -> list[_Line]:
        return self._lines[block.text, block.styles, block.face, block.wrap and block.wrap / block.size]

    def _break_lines(self, key: tuple[str, tuple[Style, ...] | None, Face | None, float | None]) -> list[_Line]:
        text, styles, face, width = key
        if "\t" in text:
            styles = styles and tuple(
                s for c, s in zip(text, styles, strict=True) for _ in range(4 if c == "\t" else 1)
            )
            text = text.replace("\t", "    ")
        lines: list[_Line] = []
        start = 0
        for paragraph in printable(text).split("\n"):
            lines += self._paragraph(paragraph, styles and styles[start : start + len(paragraph)], face, width)
            start += len(paragraph) + 1
        return lines

    def _paragraph(
        self, text: str, styles: tuple[Style, ...] | None, face: Face | None, width: float | None
    ) -> list[_Line]:
        base, levels = embedding_levels(text)
        whole = self._line(text, levels, styles, face, base)
        if width is None or (whole.width <= width and text[-1:] != " "):
            return [whole]
        widths = {at: advance for placed in whole.runs for at, advance in advances(*placed).items()}
        in_caps = {at for _, run in whole.runs if run.style.cap for at in run.span[1:]}
        spans = wrap(text, width, [widths.get(at, 0.0) for at in range(len(text))], in_caps)
        parts = [slice(span.start, span.stop) for span in spans]
        return [self._line(text[part], levels[part], styles and styles[part], face, base) for part in parts]

    def _line(
        self, text: str, levels: list[int], styles: tuple[Style, ...] | None, face: Face | None, base: int
    ) -> _Line:
        runs = self.shaper.shape(text, levels, styles, face)
        return _Line(runs, sum([run.width for _, run in runs]), bool(base), styles)

    def _layout(self, block: TextBlock) -> Layout:
        lines, size, outline = self._lines_of(block), block.size, block.outline
        layout, steps = Layout(_size(lines, size)), _subpixel_steps(size)
        for row, line in enumerate(lines):
            align = (
                1 if line.rtl and not block.align else block.align
            )  # a paragraph starts on the side that it reads from
            x, baseline = (layout.size[0] - line.width * size) * align, round((row * LINE_HEIGHT + _BASELINE) * size)
            for _, run in line.runs:
                if run.padding:
                    _add_icon(layout, run, x, baseline, size)
                left, step = divmod(round((x + run.padding * size) * steps), steps)
                x += run.width * size
                if (quads := run.quads.get(key := (size, step, outline))) is None:
                    if len(run.quads) >= _VARIANTS_KEPT:  # a size that is animated
                        run.quads.clear()
                    quads = run.quads[key] = self._run_quads(run, line.styles, size, step / steps, outline)
                for tint, rows in quads.glyphs:
                    layout.glyphs.setdefault(tint, []).append((left, baseline, rows))
                if outline:
                    layout.outlines.append((left, baseline, quads.outlines))
                for picture, (dx, dy, width, height) in quads.pictures:
                    layout.pictures.append((picture, (left + dx, baseline + dy, width, height)))
        return layout

    def _run_quads(self, run: Run, styles: tuple[Style, ...] | None, size: int, x: float, outline: int) -> _RunQuads:
        scale, baseline = run.unit * size, 0
        if run.style.cap:
            baseline = -round(size * _CAPITAL_HEIGHT * (1 - CAP_SCALE) / 2)
            size = max(round(size * CAP_SCALE), 1)
        steps = 1 if run.face.has_color else _subpixel_steps(size)
        glyphs: dict[Tint, list[bytes]] = {}
        outlines: list[bytes] = []
        pictures: list[tuple[Asset[Image], Box]] = []
        for radius in {0, outline}:
            key = run.face, size, run.style.bold, radius
            known, pen = self._glyphs.setdefault(key, {}), x
            for info, position in zip(run.infos, run.positions, strict=True):
                left, step = divmod(round((pen + position.x_offset * scale) * steps), steps)
                pen += position.x_advance * scale
                if (variant := info.codepoint * steps + step) not in known:
                    known[variant] = self._rasterise(*key, info.codepoint, step / steps)
                if glyph := known[variant]:
                    dx, dy, width, height, source, picture = glyph
                    box = left + dx, baseline + dy - round(position.y_offset * scale), width, height
                    if picture:
                        pictures.append((picture, box))
                    else:
                        rows = (
                            outlines
                            if radius
                            else glyphs.setdefault(styles[info.cluster].color if styles else None, [])
                        )
                        rows.append(QUAD.pack(*box, *source))
        return _RunQuads([(tint, [*rows, b""]) for tint, rows in glyphs.items()], [*outlines, b""], pictures)

    def _rasterise(self, face: Face, size: int, bold: bool, outline: int, glyph: int, shift: float) -> _Glyph | None:
        if (bitmap := face.rasterise(glyph, size, bold=bold, shift=shift)) is None:
            return None
        pixels, left, top = dilated(bitmap, outline) if outline else bitmap
        height, width = pixels.shape[:2]
        if pixels.ndim == 3:
            self._color_glyphs += 1
            return _Glyph(left, top, width, height, picture=Asset.of(Image.from_pixels(pixels), "colour glyph"))
        if (place := self.atlas.add(pixels)) is None:
            return None
        return _Glyph(left, top, width, height, (*place, place[0] + width, place[1] + height))


def _subpixel_steps(size: int) -> int:
    return _SUBPIXEL_STEPS if size <= _LARGEST_SUBPIXEL_SIZE else 1


def _size(lines: list[_Line], size: int) -> tuple[float, float]:
    return max([line.width for line in lines]) * size, len(lines) * size * LINE_HEIGHT


def _add_icon(layout: Layout, run: Run, x: float, baseline: int, size: int) -> None:
    """Centred on the capitals."""
    height, margin = round(ICON_EMS * size), ICON_MARGIN * size
    width = round(run.width * size - 2 * margin)
    box = round(x + margin), baseline - round((_CAPITAL_HEIGHT * size + height) / 2), width, height
    if run.style.image:
        layout.pictures.append((run.style.image, box))
    else:
        layout.caps.append((box, run.style))
