"""The widget base class, and the widgets that only show something."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.base.attributes import FiniteAttributes
from engine.base.internal import internal
from engine.render.arrays import Color
from engine.render.sprites import Anchor, Rect
from engine.render.text.layout import LINE_HEIGHT
from engine.render.ui.input import UiInput
from engine.render.ui.painter import Painter, Text

ROW_HEIGHT = 48
TEXT_INSET = 18  # between a control's edge and its text


@dataclass(eq=False, kw_only=True)
class Widget(FiniteAttributes):
    """Lengths are in design units. A size that is left out fills the room in a row or column, or else is natural.

    `anchor` and `offset` place a widget on the screen or in a free panel.
    """

    width: float | None = None
    height: float | None = None
    anchor: Anchor = "center"
    offset: tuple[float, float] = (0, 0)
    visible: bool = True
    enabled: bool = True
    rect: Rect = field(default=Rect(0, 0, 0, 0), init=False, repr=False)
    """In pixels, as last laid out."""
    scale: float = field(default=1.0, init=False, repr=False)
    _place: tuple[Rect, float] | None = field(default=None, init=False, repr=False)

    focusable = False

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith(__package__) and "__setattr__" not in vars(cls):
            cls.__setattr__ = object.__setattr__  # type: ignore[method-assign]  # a game's widgets have state of their own

    @internal
    def size(self) -> tuple[float, float]:
        if self.width is not None and self.height is not None:  # a panel's natural size takes all its children's
            return self.width, self.height
        width, height = self.natural_size()
        return width if self.width is None else self.width, height if self.height is None else self.height

    def natural_size(self) -> tuple[float, float]:
        return 320, ROW_HEIGHT

    @internal
    def arrange(self, rect: Rect, scale: float) -> None:
        # Edges are rounded rather than sizes, so that they are sharp and rounding errors do not add up.
        if (rect, scale) != self._place:
            self._place, left, top = (rect, scale), round(rect.x), round(rect.y)
            self.rect = Rect(left, top, round(rect.x + rect.width) - left, round(rect.y + rect.height) - top)
            self.scale = scale

    @internal
    def shown_children(self) -> Sequence[Widget]:
        return ()

    def handle(self, ui_input: UiInput) -> bool:
        """Take the input while this has the focus. Return whether it was used, which keeps the focus from moving."""
        return False

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        """Follow the pointer, from the step in which its button went down here. Return whether anything changed."""
        return False

    def scroll(self, notches: float) -> bool:
        """Take the wheel while the pointer is over this. Return whether it was used."""
        return False

    def draw(self, painter: Painter) -> None:
        """Add this widget's sprites."""

    @internal
    def foreground(self, painter: Painter) -> Color:
        return painter.theme.text if self.enabled else painter.theme.muted

    @internal
    def inner(self) -> Rect:
        return self.rect.inset(TEXT_INSET * self.scale, 0)


@dataclass(eq=False)
class Label(Widget):
    """With several `lines` the text wraps. Either way it shrinks rather than spills."""

    text: Text
    text_size: float | None = field(default=None, kw_only=True)
    color: Color | None = field(default=None, kw_only=True)
    align: Anchor = field(default="center", kw_only=True)
    lines: int = field(default=1, kw_only=True)
    outline: float = field(default=0, kw_only=True)
    """The width of a dark rim, which keeps it readable over the world."""

    def natural_size(self) -> tuple[float, float]:
        return 320, (self.text_size or 24) * LINE_HEIGHT * self.lines

    def draw(self, painter: Painter) -> None:
        color = self.color or self.foreground(painter)
        painter.text(
            self.text, self.rect, self.align, color, size=self.text_size, wrap=self.lines > 1, outline=self.outline
        )


@dataclass(eq=False)
class ProgressBar(Widget):
    """A gauge, such as a health bar, filled from the left."""

    value: float | Callable[[], float]
    """From 0 to 1. A function is asked on every frame."""
    color: Color | None = field(default=None, kw_only=True)

    def natural_size(self) -> tuple[float, float]:
        return 260, 20

    def draw(self, painter: Painter) -> None:
        fraction = self.value() if callable(self.value) else self.value
        painter.sprites.bar(self.rect, fraction, self.color or painter.theme.accent)
