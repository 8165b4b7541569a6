"""Draws the HUD in the units of a 1280 x 720 window, whatever the real size."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVarTuple

from engine import Anchor, Asset, DrawList, Image, SpriteList
from game.rules.vectors import Array

Shown = TypeVarTuple("Shown")
Color = tuple[float, ...]
PARCHMENT = (1.0, 0.95, 0.84)
GOLD = (1.0, 0.8, 0.36)
BLOOD = (0.86, 0.2, 0.17)
SHADE = (0.06, 0.05, 0.08, 0.72)


class Canvas(NamedTuple):
    """`width` and `height` are the window's, in those units: at least 1280 and 720."""

    sprites: SpriteList
    unit: float
    width: float
    height: float

    @staticmethod
    def of(draw: DrawList) -> "Canvas":
        unit = min(draw.size[0] / 1280, draw.size[1] / 720) or 1
        return Canvas(draw.sprites, unit, draw.size[0] / unit, draw.size[1] / unit)

    def keep(self, paint: Callable[["Canvas", *Shown], object], *shown: *Shown) -> None:
        """Draw as `paint(canvas, *shown)` does, which is next to free for as long as `shown` stays the same."""
        self.sprites.keep(paint, self, *shown)

    def pixels(self, lengths: Sequence[float]) -> list[float]:
        return [length * self.unit for length in lengths]

    def write(
        self,
        words: str,
        place: Sequence[float],
        size: float,
        anchor: Anchor = "center",
        color: Color = PARCHMENT,
        *,
        outline: float = 2,
        fit: float | None = None,
    ) -> None:
        self.sprites.text(
            words,
            self.pixels(place),
            size=size * self.unit,
            anchor=anchor,
            color=color,
            outline=max(outline * self.unit, 1),
            fit=fit and fit * self.unit,
        )

    def width_of(self, words: str, size: float) -> float:
        return self.sprites.measure(words, size=size * self.unit)[0] / self.unit

    def box(self, rect: Sequence[float], color: Color = SHADE, *, radius: float = 9, border: float = 0) -> None:
        self.sprites.rect(
            self.pixels(rect), color, radius=radius * self.unit, border=border and max(border * self.unit, 1)
        )

    def bar(self, rect: Sequence[float], fraction: float, color: Color) -> None:
        self.sprites.bar(self.pixels(rect), fraction, color)

    def dot(self, place: Sequence[float], radius: float, color: Color, *, border: float = 0) -> None:
        self.sprites.circle(self.pixels(place), radius * self.unit, color, border=border * self.unit)

    def dots(self, places: Array, radius: float, color: Color) -> None:
        self.sprites.circles(places * self.unit, radius * self.unit, color)

    def line(self, start: Sequence[float], end: Sequence[float], color: Color, width: float) -> None:
        self.sprites.line(self.pixels(start), self.pixels(end), color, width=width * self.unit)

    def icon(self, image: Asset[Image], rect: Sequence[float], tint: Color = (1, 1, 1)) -> None:
        self.sprites.image(image, self.pixels(rect), tint=tint)
