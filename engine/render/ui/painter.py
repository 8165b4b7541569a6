"""The theme, and the drawing helpers that all widgets share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from engine.base.arguments import check_all_finite
from engine.base.color import rgba
from engine.base.internal import internal
from engine.render.arrays import Color
from engine.render.sprites import Anchor, Font, Rect, SpriteList

Text: TypeAlias = str | Callable[[], str]
"""A function is asked on every frame, so that it can follow the language or a score."""


@dataclass(frozen=True, kw_only=True)
class Theme:
    text: Color = (0.95, 0.92, 0.86)
    muted: Color = (0.62, 0.60, 0.62)
    accent: Color = (1.0, 0.64, 0.24)
    on_accent: Color = (0.13, 0.07, 0.03)
    warning: Color = (1.0, 0.42, 0.38)
    panel: Color = (0.125, 0.118, 0.16)
    panel_bottom: Color = (0.07, 0.066, 0.098)
    control: Color = (1.0, 1.0, 1.0, 0.055)
    edge: Color = (1.0, 1.0, 1.0, 0.11)
    backdrop: Color = (0.02, 0.015, 0.04, 0.6)
    radius: float = 9
    text_size: float = 22
    font: Font | None = None

    def __post_init__(self) -> None:
        check_all_finite(**vars(self))


@dataclass(frozen=True, slots=True)
class Painter:
    """Rectangles are in pixels, and every other length in design units, each of which is `scale` pixels."""

    sprites: SpriteList
    theme: Theme
    scale: float
    focus: object  # the widget that has it

    def pixels(self, units: float) -> int:
        return max(1, round(units * self.scale))

    def text(
        self,
        text: Text,
        rect: Rect,
        anchor: Anchor,
        color: Color,
        *,
        size: float | None = None,
        wrap: bool = False,
        outline: float = 0,
    ) -> None:
        """One line shrinks to fit the rectangle. Wrapped lines do so too, if they need more height than it has."""
        words, pixels, font = resolve(text), (size or self.theme.text_size) * self.scale, self.theme.font
        while (
            wrap
            and pixels > 6
            and self.sprites.measure(words, size=pixels, wrap=rect.width, font=font)[1] > rect.height + 1
        ):
            pixels *= 0.92
        width = rect.width if wrap else None
        self.sprites.text(
            words,
            rect.point(anchor),
            size=pixels,
            color=color,
            anchor=anchor,
            wrap=width,
            fit=rect.width,
            outline=outline * self.scale,
            font=font,
        )

    def panel(self, rect: Rect) -> None:
        theme, radius = self.theme, self.theme.radius * 2 * self.scale
        shadow = rect._replace(y=rect.y + 10 * self.scale)
        # A software rasteriser pays for every pixel, so the shadow and the edge leave out the middle.
        margin = round(radius / 3) + self.pixels(2)
        rim = _around(rect.inset(margin, margin), round(100 * self.scale + radius))
        for strip in rim:
            with self.sprites.clipped(strip):
                self.sprites.rect(shadow, (0, 0, 0, 0.5), radius=radius * 2, blur=64 * self.scale)
        self.sprites.rect(rect, theme.panel, bottom_color=theme.panel_bottom, radius=radius)
        for strip in rim:
            with self.sprites.clipped(strip):
                self.sprites.rect(rect, theme.edge, radius=radius, border=self.pixels(1))

    def well(self, rect: Rect, focused: bool) -> None:
        """The background of a control."""
        theme, radius = self.theme, self.theme.radius * self.scale
        self.sprites.rect(rect, rgba(theme.accent, 0.13) if focused else theme.control, radius=radius)
        if focused:
            self.sprites.rect(rect, theme.accent, radius=radius, border=self.pixels(2))

    def highlight(self, rect: Rect, radius: float | None = None) -> None:
        """A solid accent, for `on_accent` text."""
        red, green, blue, alpha = rgba(self.theme.accent)
        shade = red * 0.93, green * 0.78, blue * 0.7, alpha
        pixels = self.theme.radius * self.scale if radius is None else radius
        self.sprites.rect(rect, self.theme.accent, bottom_color=shade, radius=pixels)

    @internal
    def chevron(self, center: tuple[float, float], direction: int, color: Color) -> None:
        (x, y), reach = center, 6 * self.scale
        for rise in (-reach, reach):
            tip, tail = (x + direction * reach / 2, y), (x - direction * reach / 2, y + rise)
            self.sprites.line(tail, tip, color, width=2.6 * self.scale)

    @internal
    def scroll_bar(self, track: Rect, start: float, share: float) -> None:
        """`start` and `share` are fractions of the whole content."""
        thumb = track._replace(y=track.y + track.height * start, height=track.height * share)
        self.sprites.rect(track, self.theme.control, radius=track.width)
        self.sprites.rect(thumb, rgba(self.theme.muted, 0.8), radius=track.width)


def _around(hole: Rect, reach: float) -> list[Rect]:
    """The four strips that frame a rectangle."""
    x, y, width, height = hole
    across = [Rect(x - reach, top, width + 2 * reach, reach) for top in (y - reach, y + height)]
    return across + [Rect(left, y, reach, height) for left in (x - reach, x + width)]


def resolve(text: Text) -> str:
    return text() if callable(text) else text
