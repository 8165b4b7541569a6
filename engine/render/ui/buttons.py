"""The controls that are one row high. Those with a value show their text on the left, and the value on the right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field

from engine.base.color import rgba
from engine.render.arrays import Color
from engine.render.sprites import Rect
from engine.render.ui.input import UiInput
from engine.render.ui.painter import Painter, Text
from engine.render.ui.widget import Widget

_VALUE_SHARE = 0.48  # of a row's width
_ARROW_ROOM, _NUMBER_ROOM = 28, 76


@dataclass(eq=False)
class Button(Widget):
    text: Text
    on_click: Callable[[], object] | None = None
    _: KW_ONLY
    color: Color | None = None
    text_size: float | None = None

    focusable = True

    def handle(self, ui_input: UiInput) -> bool:
        return ui_input.accept and self._click()

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        return began and self._click()

    def draw(self, painter: Painter) -> None:
        color = self.color or self.foreground(painter)
        if painter.focus is self:
            painter.highlight(self.rect)
            color = painter.theme.on_accent
        else:
            painter.well(self.rect, focused=False)
        painter.text(self.text, self.rect.inset(10 * self.scale, 0), "center", color, size=self.text_size)

    def _click(self) -> bool:
        if self.on_click:
            self.on_click()
        return True


@dataclass(eq=False)
class _Row(Widget):
    text: Text

    focusable = True

    def natural_size(self) -> tuple[float, float]:
        return 560, super().natural_size()[1]

    def draw(self, painter: Painter) -> None:
        painter.well(self.rect, painter.focus is self)
        inner = self.inner()
        room = inner._replace(width=inner.width - self._value_rect().width - 12 * self.scale)
        painter.text(self.text, room, "left", self.foreground(painter))

    def _value_rect(self) -> Rect:
        inner = self.inner()
        width = inner.width * (_VALUE_SHARE if self.text else 1)
        return inner._replace(x=inner.x + inner.width - width, width=width)


@dataclass(eq=False)
class Toggle(_Row):
    value: bool = False
    on_change: Callable[[bool], object] | None = None

    def handle(self, ui_input: UiInput) -> bool:
        if ui_input.move[0]:
            return self._set(ui_input.move[0] > 0)
        return ui_input.accept and self._set(not self.value)

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        return began and self._set(not self.value)

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        (right, middle), radius = self.inner().point("right"), painter.pixels(13)
        track = Rect(round(right) - 4 * radius, round(middle) - radius, 4 * radius, 2 * radius)
        if self.value:
            painter.highlight(track, radius)
        else:
            painter.sprites.rect(track, painter.theme.edge, radius=radius)
        knob = track.x + radius * (3 if self.value else 1), track.y + radius
        painter.sprites.circle(knob, radius * 0.76, painter.theme.text if self.value else painter.theme.muted)

    def _set(self, value: bool) -> bool:
        if value == self.value:
            return False
        self.value = value
        if self.on_change:
            self.on_change(value)
        return True


@dataclass(eq=False)
class Slider(_Row):
    value: float = 0.0
    on_change: Callable[[float], object] | None = None
    _: KW_ONLY
    between: tuple[float, float] = (0, 1)
    step: float = 0.05
    show: Callable[[float], str] = field(default="{:.0%}".format)
    _held: bool = field(default=False, init=False, repr=False)

    def handle(self, ui_input: UiInput) -> bool:
        if ui_input.move[0]:
            self._set(self.value + ui_input.move[0] * self.step)
        return bool(ui_input.move[0])

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        track, (low, high) = self._track(), self.between
        if began:  # a click on the text must not throw the value to its lowest
            self._held = point[0] >= track.x - 16 * self.scale
        return self._held and self._set(low + (point[0] - track.x) / max(track.width, 1) * (high - low))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        track, (low, high) = self._track(), self.between
        filled = track.width * min(max((self.value - low) / (high - low or 1), 0), 1)
        painter.sprites.rect(track, painter.theme.edge, radius=track.height)
        painter.highlight(track._replace(width=filled), track.height)
        painter.sprites.circle((track.x + filled, track.y + track.height / 2), 9 * self.scale, self.foreground(painter))
        knob_room = 14 * self.scale
        number = self.rect._replace(x=track.x + track.width + knob_room, width=_NUMBER_ROOM * self.scale - knob_room)
        painter.text(
            self.show(self.value), number, "right", self.foreground(painter), size=painter.theme.text_size * 0.9
        )

    def _track(self) -> Rect:
        room, height = self._value_rect(), max(2, round(6 * self.scale))
        return Rect(room.x, round(room.y + (room.height - height) / 2), room.width - _NUMBER_ROOM * self.scale, height)

    def _set(self, value: float) -> bool:
        low, high = self.between
        if self.step:
            value = round(low + round((value - low) / self.step) * self.step, 9)  # 0.3, not 0.30000000000000004
        value = min(max(value, low), high)
        if value == self.value:
            return False
        self.value = value
        if self.on_change:
            self.on_change(value)
        return True


@dataclass(eq=False)
class Choice(_Row):
    """Cycles through `items`, wrapping at the ends."""

    items: Sequence[Text] = ()
    index: int = 0
    on_change: Callable[[int], object] | None = None

    def handle(self, ui_input: UiInput) -> bool:
        step = ui_input.move[0] or ui_input.accept
        return bool(step) and self._set(self.index + step)

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        room = self._value_rect()
        backwards = -_ARROW_ROOM * self.scale <= point[0] - room.x < room.width / 3
        return began and self._set(self.index + (-1 if backwards else 1))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        room, theme = self._value_rect(), painter.theme
        arrows = room.inset(6 * self.scale, 0)
        for side, direction in ((arrows.point("left"), -1), (arrows.point("right"), 1)):
            painter.chevron(side, direction, theme.accent if painter.focus is self else theme.muted)
        if self.items:
            item = self.items[self.index % len(self.items)]
            painter.text(item, room.inset(_ARROW_ROOM * self.scale, 0), "center", self.foreground(painter))

    def _set(self, index: int) -> bool:
        if not self.items or index % len(self.items) == self.index:
            return False
        self.index = index % len(self.items)
        if self.on_change:
            self.on_change(self.index)
        return True


@dataclass(eq=False)
class Tabs(Choice):
    """A choice with all its items side by side."""

    text: Text = field(default="", init=False)

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        return began and self._set(int((point[0] - self.rect.x) / self.rect.width * len(self.items)))

    def draw(self, painter: Painter) -> None:
        theme, (x, y, width, height) = painter.theme, self.rect
        painter.sprites.rect((x, y + height - painter.pixels(1), width, painter.pixels(1)), theme.edge)
        for index, item in enumerate(self.items):
            tab = Rect(x + width * index / len(self.items), y, width / len(self.items), height)
            if index == self.index:
                if painter.focus is self:
                    painter.sprites.rect(tab, rgba(theme.accent, 0), bottom_color=rgba(theme.accent, 0.26))
                thickness = painter.pixels(3)
                painter.highlight(tab._replace(y=y + height - thickness, height=thickness), 0)
            color = theme.accent if index == self.index else theme.muted
            painter.text(item, tab.inset(8 * self.scale, 0), "center", color)
