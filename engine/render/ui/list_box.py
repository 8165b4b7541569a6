"""A list of which one item is selected."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field

from engine.base.internal import Internal
from engine.render.sprites import Rect
from engine.render.ui.input import UiInput
from engine.render.ui.painter import Painter, Text
from engine.render.ui.widget import Widget

_ITEM_HEIGHT, _RIM, _BAR_ROOM = 40, 6, 14


@dataclass(eq=False)
class ListBox(Widget):
    """Only the rows in view are drawn, so it may be long. Accepting, or clicking the selected item, activates it."""

    items: Sequence[Text] = ()
    on_activate: Callable[[int], object] | None = None
    _: KW_ONLY
    on_select: Callable[[int], object] | None = None
    index: int = 0
    rows: int = 5
    first: Internal[int] = field(default=0, init=False)
    """The item in the top row."""
    _revealed: int | None = field(default=None, init=False, repr=False)
    _wheel_remainder: float = field(default=0.0, init=False, repr=False)
    _on_bar: bool = field(default=False, init=False, repr=False)

    focusable = True

    def natural_size(self) -> tuple[float, float]:
        return 320, self.rows * _ITEM_HEIGHT + 2 * _RIM

    def arrange(self, rect: Rect, scale: float) -> None:
        super().arrange(rect, scale)
        self.index = max(min(self.index, len(self.items) - 1), 0)  # the game may have changed the items
        if self.index != self._revealed:
            self._revealed = self.index
            self.first = min(max(self.first, self.index - self.rows + 1), self.index)
        self.first = max(min(self.first, len(self.items) - self.rows), 0)

    def handle(self, ui_input: UiInput) -> bool:
        if ui_input.move[1]:
            return self._select(self.index + ui_input.move[1])
        return ui_input.accept and self._activate()

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        view = self._view()
        down = (point[1] - view.y) / max(view.height, 1)
        if began:
            self._on_bar = self._scrolls() and point[0] >= view.x + view.width - _BAR_ROOM * self.scale
        if self._on_bar:
            self.first = round(down * len(self.items) - self.rows / 2)
        if self._on_bar or not began or not 0 <= down < 1:
            return False
        index = self.first + int(down * self.rows)
        return self._activate() if index == self.index else self._select(index)

    def scroll(self, notches: float) -> bool:
        turned = notches + (self._wheel_remainder if self._wheel_remainder * notches > 0 else 0)
        rows = int(turned * 1.001)  # ten tenths make a little under 1
        self.first, self._wheel_remainder = self.first - rows, turned - rows
        return self._scrolls()

    def draw(self, painter: Painter) -> None:
        painter.well(self.rect, focused=False)
        view, theme = self._view(), painter.theme
        width, height = view.width - _BAR_ROOM * self.scale * self._scrolls(), view.height / self.rows
        for index in range(self.first, min(self.first + self.rows, len(self.items))):
            row = Rect(view.x, round(view.y + (index - self.first) * height), round(width), round(height))
            color = self.foreground(painter)
            if index == self.index and painter.focus is self:
                painter.highlight(row, theme.radius * 0.6 * self.scale)
                color = theme.on_accent
            elif index == self.index:
                painter.sprites.rect(row, theme.edge, radius=theme.radius * 0.6 * self.scale)
            painter.text(self.items[index], row.inset(12 * self.scale, 0), "left", color)
        if self._scrolls():
            track = view._replace(x=view.x + view.width - painter.pixels(6), width=painter.pixels(6))
            share = max(self.rows / len(self.items), 0.06)
            painter.scroll_bar(track, self.first / (len(self.items) - self.rows) * (1 - share), share)

    def _view(self) -> Rect:
        return self.rect.inset(round(_RIM * self.scale), round(_RIM * self.scale))

    def _scrolls(self) -> bool:
        return len(self.items) > self.rows

    def _select(self, index: int) -> bool:
        if not 0 <= index < len(self.items):
            return False
        self.index = index
        if self.on_select:
            self.on_select(index)
        return True

    def _activate(self) -> bool:
        if self.items and self.on_activate:
            self.on_activate(self.index)
        return bool(self.items)
