"""2D sprites: shapes, images and text, in pixels from the top left, drawn in the order given."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from itertools import chain, groupby
from operator import attrgetter, or_
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar, TypeVarTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from engine.base.arguments import check_all_finite, check_finite
from engine.base.color import rgba
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import Color, finite_floats
from engine.render.target import RenderTarget
from engine.render.text.atlas import SOLID
from engine.render.text.layout import QUAD, Group, TextBlock, Typesetter
from engine.render.text.rich import RichText

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.platform.glyphs import Face

Anchor: TypeAlias = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"
]
Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

WHITE = (1.0, 1.0, 1.0, 1.0)
_OUTLINE_COLOR = (0.04, 0.03, 0.05, 1.0)
_ANCHORS = {
    "top_left": (0.0, 0.0),
    "top": (0.5, 0.0),
    "top_right": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottom_left": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottom_right": (1.0, 1.0),
}
_NO_CLIP = (-1e5, -1e5, 1e5, 1e5)
_NO_SHAPE = (0.0, 0.0, 0.0, 0.0)  # an edge of no width tells the shader to leave the quad's outline alone
_NO_SAMPLING = (0.0, 0.0, 0.0, 0.0)
_LARGEST_GLYPH = 256  # larger text is stretched, so that a few glyphs cannot fill the atlas

# A sprite is a `QUAD` and then a style: position, top and bottom colours, shape, clip and sampling, as in sprite.fx.
_STYLE = struct.Struct("24f")
_POSITION = struct.Struct("2f")
_ROW = struct.Struct(QUAD.format + _STYLE.format)
_PLACE = slice(8, 10)  # of the floats in a row
_IMAGE, _ROWS = attrgetter("image"), attrgetter("rows")


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def point(self, anchor: Anchor) -> tuple[float, float]:
        across, down = anchor_fractions(anchor)
        return self.x + self.width * across, self.y + self.height * down

    def inset(self, x: float, y: float) -> Rect:
        return Rect(self.x + x, self.y + y, self.width - 2 * x, self.height - 2 * y)

    def contains(self, point: Sequence[float]) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height


class Font:
    """A game's own typeface, from `TextMgr.font`. What it lacks still comes from the other faces."""

    def __init__(self, asset: Asset[Face]) -> None:
        self.asset: Internal[Asset[Face]] = asset

    def release(self) -> None:
        self.asset.release()


class Run(NamedTuple):
    """Consecutive quads that share a texture: an image, or else the glyph atlas."""

    image: Asset[Image] | None
    first: int
    length: int


class _Sprites(Struct, gc=False):
    image: Asset[Image] | None
    rows: bytes


class _Text(Struct, gc=False):
    block: TextBlock
    position: tuple[float, float]
    anchor: tuple[float, float]
    scale: float
    fit: float | None
    color: tuple[float, ...]
    outline_color: tuple[float, ...]
    shadow: float
    clip: tuple[float, ...]
    image: None = None
    rows: bytes = b""
    pictures: Sequence[_Sprites] = ()
    """Colour glyphs and icons, which are not in the atlas."""
    version: int = -1
    """The typesetter's, when `rows` were set."""


class _CachedSprites(NamedTuple):
    items: list[_Sprites | _Text]
    versions: dict[Asset[Any], int]
    """Of the fonts and images that decided its shapes."""

    @property
    def is_current(self) -> bool:
        return not self.versions or all(each.alive and each.version == seen for each, seen in self.versions.items())


class SpriteList:
    """A rectangle is (x, y, width, height). Text is laid out only when the list is drawn."""

    def __init__(self) -> None:
        self.typesetter: Internal[Typesetter] = Typesetter()
        self._items: list[_Sprites | _Text] = []
        self._versions: dict[Asset[Any], int] = {}
        self._clip: tuple[float, ...] = _NO_CLIP
        self._kept: dict[Hashable, _CachedSprites] = {}
        self._kept_before: dict[Hashable, _CachedSprites] = {}  # from the previous frame
        self._texts: dict[Hashable, _Text] = {}
        self._texts_before: dict[Hashable, _Text] = {}

    def __len__(self) -> int:
        return len(self._items)

    def clear(self) -> None:
        self._items.clear()
        self._versions.clear()
        self._kept_before, self._kept = self._kept, {}
        self._texts_before, self._texts = self._texts, {}
        self.typesetter.end_frame()

    def keep(self, paint: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """Memoised drawing: add what `paint(*arguments)` adds, reusing the previous frame's if the call is equal.

        So all that it shows must follow from the arguments, which must be hashable. Reloaded fonts and images do show.
        """
        key = paint, arguments, self._clip, self.typesetter.version
        if (cached := self._kept_before.get(key)) is None or not cached.is_current:
            earlier = self._items, self._versions
            self._items, self._versions = [], {}
            try:
                paint(*arguments)
            finally:
                cached = _CachedSprites(self._items, self._versions)
                self._items, self._versions = earlier
        self._kept[key] = cached
        self._items += cached.items
        self._versions |= cached.versions

    def rect(
        self,
        rect: Sequence[float],
        color: Color = WHITE,
        *,
        bottom_color: Color | None = None,
        radius: float = 0,
        border: float = 0,
        blur: float = 0,
        rotation: float = 0,
    ) -> None:
        """With a `border`, only that much of the rim is drawn. `blur` makes shadows and glows.

        `rotation` is in radians, clockwise about the centre.
        """
        x, y, width, height = rect
        if not math.isfinite(x + y + width + height + radius + border + blur + rotation):
            check_all_finite(rect=rect, radius=radius, border=border, blur=blur, rotation=rotation)
        if width > 0 and height > 0:
            top = rgba(color)
            bottom = top if bottom_color is None else rgba(bottom_color)
            shape = radius, border, max(blur, 1), rotation
            row = _ROW.pack(
                0, 0, width, height, *SOLID, x, y, 1, True, *top, *bottom, *shape, *self._clip, *_NO_SAMPLING
            )
            self._items.append(_Sprites(None, row))

    def circle(self, center: Sequence[float], radius: float, color: Color = WHITE, *, border: float = 0) -> None:
        x, y = center
        self.rect((x - radius, y - radius, 2 * radius, 2 * radius), color, radius=radius, border=border)

    def circles(self, centers: ArrayLike, radius: float, color: Color = WHITE, *, border: float = 0) -> None:
        """A batch of identical circles. `centers` is [n, 2]."""
        places = np.asarray(centers)
        finite_floats(places, "centers")
        if places.size and places.shape[1:] != (2,):
            raise EngineError(f"centers has the shape {list(places.shape)}; give an x and a y for each, as [n, 2]")
        if places.size and radius > 0:
            self.circle((0, 0), radius, color, border=border)
            rows = np.frombuffer(bytearray(self._items[-1].rows) * len(places), np.float32).reshape(len(places), -1)
            rows[:, _PLACE] = places - radius
            self._items[-1].rows = rows.tobytes()

    def line(self, start: Sequence[float], end: Sequence[float], color: Color = WHITE, *, width: float = 1) -> None:
        """A line with round ends."""
        length = math.dist(start, end) + width
        rect = (start[0] + end[0] - length) / 2, (start[1] + end[1] - width) / 2, length, width
        self.rect(rect, color, radius=width / 2, rotation=math.atan2(end[1] - start[1], end[0] - start[0]))

    def bar(
        self,
        rect: Sequence[float],
        fraction: float,
        color: Color,
        *,
        background: Color = (0.04, 0.03, 0.05, 0.7),
        radius: float | None = None,
    ) -> None:
        """A gauge, filled from the left."""
        outer = Rect(*rect)
        radius = outer.height / 2 if radius is None else radius
        rim = max(1, round(outer.height / 8))
        inner = outer.inset(rim, rim)
        red, green, blue, alpha = rgba(color)
        self.rect(outer, background, radius=radius)
        with self.clipped(inner._replace(width=inner.width * min(check_finite("fraction", fraction), 1))):
            shade = red * 0.72, green * 0.72, blue * 0.72, alpha
            self.rect(inner, color, bottom_color=shade, radius=max(radius - rim, 0))

    def image(
        self,
        image: Asset[Image],
        rect: Sequence[float],
        *,
        source: Sequence[float] | None = None,
        tint: Color = WHITE,
        radius: float = 0,
        rotation: float = 0,
        crisp: bool = False,
    ) -> None:
        """Stretch an image, or the part `source` of it, over `rect`. A negative source size mirrors it.

        `crisp` shows an enlarged image's texels as squares, for pixel art.
        """
        check_handle(image, "image")
        x, y, width, height = rect
        size = image.size if isinstance(image, RenderTarget) else self._read(image).size
        if not math.isfinite(x + y + width + height + radius + rotation):
            check_all_finite(rect=rect, radius=radius, rotation=rotation)
        if width > 0 and height > 0:
            cell, color = None if source is None else tuple(source), tint if type(tint) is tuple else rgba(tint)
            quad, style = _image_row(size, cell, width, height, color, radius, rotation, crisp, self._clip)
            self._items.append(_Sprites(image, quad + _POSITION.pack(x, y) + style))

    def text(
        self,
        text: str,
        position: Sequence[float],
        *,
        size: float = 20,
        color: Color = WHITE,
        anchor: Anchor = "top_left",
        wrap: float | None = None,
        fit: float | None = None,
        outline: float = 0,
        outline_color: Color = _OUTLINE_COLOR,
        shadow: float = 0,
        scale: float = 1,
        font: Font | None = None,
    ) -> None:
        """Put the `anchor` of the text at `position`, and align its lines to that side. Only a `RichText` has markup.

        `wrap` is a width at which to break lines, and `fit` one to shrink to. `outline` and `shadow` are in pixels.
        To animate a size, change `scale`, which needs no new glyphs.
        """
        place, colors = (position[0], position[1]), (rgba(color), rgba(outline_color))
        key = None
        if type(text) is str:  # a plain text that is as it was in the previous frame keeps its rows
            face = font and self._read(font.asset)
            key = text, place, colors, size, anchor, wrap, fit, outline, shadow, scale, face, self._clip
        if (item := self._texts_before.get(key)) is None:
            if not math.isfinite(place[0] + place[1] + size + outline + shadow + scale):
                check_all_finite(position=position, size=size, outline=outline, shadow=shadow, scale=scale)
            fractions = anchor_fractions(anchor)
            block, stretch = self._block(text, size, wrap, font, fractions[0], outline)
            item = _Text(block, place, fractions, scale * stretch, fit, *colors, shadow, self._clip)
        if key:
            self._texts[key] = item
        self._items.append(item)

    def measure(
        self, text: str, *, size: float = 20, wrap: float | None = None, font: Font | None = None
    ) -> tuple[float, float]:
        """The width and height that `text` would take. They depend on the fonts, so keep them out of game rules."""
        block, stretch = self._block(text, size, wrap, font)
        width, height = self.typesetter.measure(block)
        return width * stretch, height * stretch

    @contextmanager
    def clipped(self, rect: Sequence[float]) -> Iterator[None]:
        """Show only the parts inside `rect` of what is added in the block."""
        x, y, width, height = rect
        outer = left, top, right, bottom = self._clip
        self._clip = max(left, x), max(top, y), min(right, x + width), min(bottom, y + height)
        try:
            yield
        finally:
            self._clip = outer

    @contextmanager
    def underneath(self) -> Iterator[None]:
        """Put what is added in the block under all that is in the list already."""
        above, self._items = self._items, []
        try:
            yield
        finally:
            self._items += above

    @internal
    def shows(self, image: Asset[Image]) -> bool:
        return any(item.image is image for item in self._items)

    def texts(self) -> list[str]:
        """Every text in the list, for tests."""
        return [item.block.text for item in self._items if isinstance(item, _Text)]

    @internal
    def build(self) -> tuple[NDArray[np.float32], list[Run]]:
        """The quads of a list that is not empty, one row each as sprite.fx takes them, and their runs."""
        has_pictures = self._lay_out_texts()
        if self.typesetter.is_full:  # evict the glyphs of old text, and lay out again
            self.typesetter.clear()
            has_pictures = self._lay_out_texts()
        items = self._items
        if has_pictures:
            items = [each for item in items for each in (item, *getattr(item, "pictures", ()))]
        runs, pieces, first = [], [], 0
        for image, members in groupby(filter(_ROWS, items), _IMAGE):
            pieces.append(rows := b"".join(map(_ROWS, members)))
            runs.append(Run(image, first, length := len(rows) // _ROW.size))
            first += length
        return np.frombuffer(b"".join(pieces), np.float32).reshape(first, _ROW.size // 4), runs

    def _block(
        self, text: str, size: float, wrap: float | None, font: Font | None, align: float = 0.0, outline: float = 0
    ) -> tuple[TextBlock, float]:
        """The text to lay out, and the factor by which to scale the result."""
        whole_size, rim, stretch = _glyph_size(size, outline)
        face, styles = self._read(font.asset) if font else None, text.styles if isinstance(text, RichText) else None
        for image in {style.image for style in styles if style.image} if styles else ():
            self._read(image)
        return TextBlock(str(text), whole_size, face, wrap and wrap / stretch, align, rim, styles), stretch

    def _read(self, asset: Asset[T]) -> T:
        """Record the asset's version, so that a reload invalidates what `keep` has cached."""
        value, self._versions[asset] = asset.value, asset.version
        return value

    def _lay_out_texts(self) -> bool:
        """Return whether any text has pictures."""
        version, has_pictures = self.typesetter.version, False
        for item in self._items:
            if type(item) is _Text:
                if item.version != version:
                    item.rows, item.version = self._build_text_rows(item), version
                if item.pictures:
                    has_pictures = True
        return has_pictures

    def _build_text_rows(self, text: _Text) -> bytes:
        layout = self.typesetter.layouts[text.block]
        if text.fit is not None and (width := layout.size[0] * text.scale) > max(text.fit, 0):
            size = max(1, int(text.block.size * text.fit / width))
            layout = self.typesetter.layouts[text.block._replace(size=size)]
        scale = text.scale
        if text.fit is not None and layout.size[0]:  # glyphs do not shrink in exact proportion
            scale = max(min(scale, text.fit / layout.size[0]), 0)
        # On whole pixels, glyphs stay as sharp as they were drawn.
        x = round(text.position[0] - layout.size[0] * scale * text.anchor[0])
        y = round(text.position[1] - layout.size[1] * scale * text.anchor[1])

        at = x, y, scale, text.clip
        *ink, ink_alpha = text.outline_color
        opacity, rows = text.color[3], b""
        for tint, groups in layout.glyphs.items():
            rows += _styled(groups, rgba(tint, opacity) if tint else text.color, *at)
        for box, style in layout.caps:
            color, rim = rgba(style.color, opacity) if style.color else text.color, max(round(box[3] * scale / 16), 1)
            shape = box[3] * scale * (0.5 if style.cap == "button" else 0.22), rim, 1, 0
            rows += QUAD.pack(*box, *SOLID)
            rows += _STYLE.pack(x, y, scale, True, *color, *color, *shape, *text.clip, *_NO_SAMPLING)
        pictures = []
        for image, box in layout.pictures:
            width, height = image.value.size
            sampling = 1 / width, 1 / height, math.log2(max(height / max(box[3] * scale, 1), 1)), 0
            untinted = _STYLE.pack(x, y, scale, False, *(1, 1, 1, opacity) * 2, *_NO_SHAPE, *text.clip, *sampling)
            pictures.append(_Sprites(image, QUAD.pack(*box, 0, 0, 1, 1) + untinted))
        text.pictures = pictures
        if text.block.outline:
            # Squaring keeps a fading text from turning into its outline, which lies under all of it.
            rows = _styled(layout.outlines, (*ink, ink_alpha * opacity**2), *at) + rows
        if text.shadow:
            silhouette = layout.outlines if text.block.outline else chain(*layout.glyphs.values())
            drop = max(1, round(text.shadow))
            rows = _styled(silhouette, (*ink, ink_alpha * opacity * 0.65), x + drop, y + drop, scale, text.clip) + rows
        return rows


@lru_cache(maxsize=64)
def _glyph_size(size: float, outline: float) -> tuple[int, int, float]:
    """The size and the outline to rasterise, in whole pixels, and the factor by which to scale the glyphs."""
    stretch = size / _LARGEST_GLYPH if size > _LARGEST_GLYPH else 1
    return max(1, round(size / stretch)), math.ceil(min(outline / stretch, 64)) if outline > 0 else 0, stretch


def _styled(
    groups: Iterable[Group], color: tuple[float, ...], x: float, y: float, scale: float, clip: tuple[float, ...]
) -> bytes:
    """The rows of groups of glyphs."""
    rest, rows = _glyph_style(scale, color, clip), []
    for dx, dy, quads in groups:
        rows.append((_POSITION.pack(x + dx * scale, y + dy * scale) + rest).join(quads))
    return b"".join(rows)


@lru_cache(maxsize=256)
def _glyph_style(scale: float, color: tuple[float, ...], clip: tuple[float, ...]) -> bytes:
    """What comes after a glyph's position in its row."""
    return _STYLE.pack(0, 0, scale, True, *color, *color, *_NO_SHAPE, *clip, *_NO_SAMPLING)[_POSITION.size :]


@lru_cache(maxsize=1024)
def _image_row(
    size: tuple[int, int],
    source: tuple[float, ...] | None,
    width: float,
    height: float,
    tint: Color,
    radius: float,
    rotation: float,
    crisp: bool,
    clip: tuple[float, ...],
) -> tuple[bytes, bytes]:
    """What comes before an image's position in its row, and what comes after. Most images only move."""
    columns, rows = size
    u, v, across, down = cell = (0, 0, *size) if source is None else check_finite("source", source)
    mip = math.log2(max(abs(across) / width, abs(down) / height, 1))
    mip, margin = (mip, 0.0) if source is None else _cell_sampling(cell, size, mip)
    part = u / columns, v / rows, (u + across) / columns, (v + down) / rows
    sampling = 1 / columns, 1 / rows, -1 if crisp and not mip else mip, margin
    style = _STYLE.pack(0, 0, 1, False, *rgba(tint) * 2, radius, 0, 1, rotation, *clip, *sampling)
    return QUAD.pack(0, 0, width, height, *part), style[_POSITION.size :]


def _cell_sampling(cell: Sequence[float], size: tuple[int, int], mip: float) -> tuple[float, float]:
    """The mip to sample, and how many texels to keep from the cell's edges so that no neighbour is filtered in."""
    if any(part % 1 for part in cell):  # a window that slides over the image has no neighbours
        return mip, 0.0
    edges = reduce(or_, map(int, (*cell, *size)))
    aligned = (edges & -edges).bit_length() - 1  # the last mip in which no texel straddles an edge
    mip = min(mip, max(aligned, math.floor(math.log2(max(min(map(abs, cell[2:])), 1) / 6))))
    return mip, (0.5 if mip <= aligned else 1.5) * 2 ** math.ceil(mip)


def anchor_fractions(anchor: Anchor) -> tuple[float, float]:
    """How far across and down a box the anchor lies."""
    if anchor not in _ANCHORS:
        raise EngineError(f"there is no anchor {anchor!r}; {suggest(str(anchor), _ANCHORS)}")
    return _ANCHORS[anchor]
