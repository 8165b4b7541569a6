"""Typefaces: shaping and rasterising through HarfBuzz, which is loaded on first use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

UNITS = 1 << 14
"""Shaping is at this many units to the em, whatever the size, so that text scales exactly."""
FONT_PACKAGE = "fontpkg_inter"

_WEIGHTS = {False: 600, True: 850}  # of a variable font, plain and bold. Text over a 3D picture needs some weight
_SYNTHETIC_BOLD = 0.03  # ems, for any other font
_MAX_GLYPH_EMS = 8  # a damaged font may claim anything
_COPYRIGHT, _FAMILY_NAME, _LICENSE, _LICENSE_URL = 0, 1, 13, 14  # of the name table


class Bitmap(NamedTuple):
    pixels: NDArray[np.uint8]
    """[height, width] of coverage, or [height, width, RGBA] for a colour glyph."""
    left: int  # from the pen
    top: int  # from the baseline, downwards


@dataclass(frozen=True, eq=False)
class Face:
    """One typeface: a file or a file's bytes, and which face of a collection. One that is damaged has no glyphs."""

    source: Path | bytes = field(repr=False)
    index: int = 0

    @cached_property
    def family(self) -> str:
        return str(self._face.get_name(_FAMILY_NAME) or "")

    @property
    def copyright(self) -> str:
        return str(self._face.get_name(_COPYRIGHT) or "")

    @property
    def license(self) -> str:
        return "\n".join(filter(None, map(self._face.get_name, (_LICENSE, _LICENSE_URL))))

    @property
    def collection_size(self) -> int:
        return int(self._face.count)

    @cached_property
    def has_color(self) -> bool:
        return bool(self._face.has_color_png or self._face.has_color_paint or self._face.has_color_layers)

    @property
    def is_usable(self) -> bool:
        drawable = not {"glyf", "CFF ", "CFF2"}.isdisjoint(self._face.table_tags) or self.has_color
        return bool(drawable and self._face.glyph_count and len(self._face.unicodes))

    def has(self, characters: str) -> bool:
        return all(map(self._plain.get_nominal_glyph, map(ord, characters)))

    def shape(
        self, text: str, span: range, *, rtl: bool, script: str, language: str, bold: bool, features: Mapping[str, Any]
    ) -> tuple[list[Any], list[Any]]:
        """HarfBuzz's glyph infos and positions for a part of `text`, from left to right, in `UNITS`."""
        hb = _harfbuzz()
        buffer = hb.Buffer()
        buffer.add_str(text, span.start, len(span))
        buffer.direction, buffer.script, buffer.language = "rtl" if rtl else "ltr", script, language
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        hb.shape(self._bold if bold else self._plain, buffer, features)
        return buffer.glyph_infos, buffer.glyph_positions or []

    def rasterise(self, glyph: int, size: int, *, bold: bool = False, shift: float = 0.0) -> Bitmap | None:
        """At `size` pixels to the em, and `shift` of a pixel to the right. `None` if there is nothing to draw."""
        hb, font, scale = _harfbuzz(), self._bold if bold else self._plain, size / UNITS
        box = font.get_glyph_extents(glyph)
        if box is None or not all(0 < abs(side) <= _MAX_GLYPH_EMS * UNITS for side in (box.width, box.height)):
            return None
        if self._face.has_color_png and len(png := font.get_glyph_color_png(glyph)):
            return _scaled_png(png.data, *(round(each * scale) for each in box))
        is_painted = self.has_color and (
            self._face.glyph_has_color_paint(glyph) or self._face.get_glyph_color_layers(glyph)
        )
        raster = hb.RasterPaint() if is_painted else hb.RasterDraw()
        raster.transform = scale, 0, 0, scale, shift, 0
        raster.set_glyph_extents(box)
        (raster.paint_glyph if is_painted else raster.draw_glyph)(font, glyph)
        if (image := raster.render()) is None:
            return None
        left, bottom, width, height, stride = image.extents
        rows = np.frombuffer(image.buffer, np.uint8).reshape(height, stride)[::-1]
        pixels = _straight_rgba(rows[:, : 4 * width].reshape(height, width, 4)) if is_painted else rows[:, :width]
        return Bitmap(pixels, left, -bottom - height)

    @cached_property
    def _face(self) -> Any:
        hb = _harfbuzz()
        try:
            blob = hb.Blob(self.source) if isinstance(self.source, bytes) else hb.Blob.from_file_path(self.source)
        except hb.HarfBuzzError:
            blob = hb.Blob(b"")
        return hb.Face(blob, self.index)

    @cached_property
    def _plain(self) -> Any:
        return self._font(bold=False)

    @cached_property
    def _bold(self) -> Any:
        return self._font(bold=True)

    def _font(self, *, bold: bool) -> Any:
        font = _harfbuzz().Font(self._face)
        font.scale = UNITS, UNITS
        is_variable = any(axis.tag == "wght" for axis in self._face.axis_infos)
        if is_variable and (bold or isinstance(self.source, Path)):  # a game's own font keeps its default weight
            font.set_variations({"wght": _WEIGHTS[bold]})
        elif bold:
            font.synthetic_bold = _SYNTHETIC_BOLD, _SYNTHETIC_BOLD / 2, False
        return font


@cache
def built_in_face() -> Face:
    """Inter, under the Open Font License. It covers Latin, Greek and Cyrillic."""
    spec = find_spec(FONT_PACKAGE)  # finding the package does not load it
    assert spec is not None
    assert spec.origin is not None
    return Face(Path(spec.origin).with_name("files") / "Inter[opsz,wght].ttf")


@lru_cache(4096)
def script_of(character: str) -> str | None:
    """Its ISO 15924 tag, or `None` for one that takes the script of the text around it."""
    buffer = _harfbuzz().Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    return buffer.script or None


def dilated(bitmap: Bitmap, radius: int) -> Bitmap:
    """The coverage grown by a disc, for an outline."""
    coverage, margin = bitmap.pixels[..., 3] if bitmap.pixels.ndim == 3 else bitmap.pixels, radius + 1
    source = np.zeros((len(coverage) + 2 * margin, coverage.shape[1] + 2 * margin), np.uint8)
    source[margin:-margin, margin:-margin] = coverage
    result, narrow, wide, reach = np.zeros_like(source), source, source, -1
    for rise in range(radius, -1, -1):  # each row of the disc is a little wider than the one before
        whole, part = divmod(min(((radius + 0.3) ** 2 - rise**2) ** 0.5, radius), 1)
        while reach < whole:
            narrow, wide, reach = wide, wide.copy(), reach + 1
            _spread(wide.T, narrow.T, 1)
        _spread(result, (narrow + (wide - narrow) * np.float32(part)).astype(np.uint8), rise)
    return Bitmap(result[1:-1, 1:-1], bitmap.left - radius, bitmap.top - radius)


def _spread(into: NDArray[np.uint8], rows: NDArray[np.uint8], shift: int) -> None:
    """Raise `into` to the rows that lie `shift` above and below."""
    upper, lower = slice(len(rows) - shift), slice(shift, None)
    np.maximum(into[upper], rows[lower], out=into[upper])
    np.maximum(into[lower], rows[upper], out=into[lower])


@cache
def _harfbuzz() -> Any:
    import uharfbuzz

    return uharfbuzz


def _scaled_png(png: bytes, left: int, top: int, width: int, height: int) -> Bitmap | None:
    from PIL import Image

    try:
        with Image.open(BytesIO(png), formats=["PNG"]) as image:
            if max(image.size) > 2048:
                return None
            scaled = image.convert("RGBA").resize((max(width, 1), max(-height, 1)), Image.Resampling.LANCZOS)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Bitmap(np.asarray(scaled), left, -top)


def _straight_rgba(premultiplied_bgra: NDArray[np.uint8]) -> NDArray[np.uint8]:
    alpha = premultiplied_bgra[..., 3:]
    colors = np.minimum(premultiplied_bgra[..., 2::-1] * 255.0 / np.maximum(alpha, 1), 255).round()
    return np.concatenate([colors.astype(np.uint8), alpha], axis=2)
