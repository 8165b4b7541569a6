"""The container widget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from engine.base.arguments import check_several
from engine.base.internal import Internal, internal
from engine.render.material import check_choice
from engine.render.sprites import Rect, anchor_fractions
from engine.render.ui.painter import Painter
from engine.render.ui.widget import ROW_HEIGHT, Widget

_BAR_WIDTH, _BAR_ROOM = 6, 16

Layout = Literal["column", "row", "free"]


@dataclass(eq=False)
class Panel(Widget):
    """Lays its children out in a column, in a row, or freely by their anchors. A column that is too short scrolls."""

    children: list[Widget] = field(default_factory=list)
    _: KW_ONLY
    layout: Layout = "column"
    background: bool = True
    padding: float | None = None
    """28 with a background, and 0 without."""
    gap: float = 8
    scrolled: Internal[float] = field(default=0.0, init=False)
    _overflow: float = field(default=0.0, init=False, repr=False)  # the height that does not fit, as last laid out
    _on_bar: bool = field(default=False, init=False, repr=False)

    def __post_init__(self) -> None:
        check_several("a panel's children", self.children)
        check_choice("layout", self.layout, Layout)

    def shown_children(self) -> Sequence[Widget]:
        return [child for child in self.children if child.visible]

    def natural_size(self) -> tuple[float, float]:
        sizes = [child.size() for child in self.shown_children()] or [(0, 0)]
        widths, heights = zip(*sizes, strict=True)
        gaps, rim = self.gap * (len(sizes) - 1), 2 * self._padding()
        width = sum(widths) + gaps if self.layout == "row" else max(widths)
        height = sum(heights) + gaps if self.layout == "column" else max(heights)
        return width + rim, height + rim

    def arrange(self, rect: Rect, scale: float) -> None:
        super().arrange(rect, scale)
        is_bounded = self.layout == "column" and self.height
        self._overflow = max(self.natural_size()[1] - (self.height or 0), 0) if is_bounded else 0
        self.scrolled = min(max(self.scrolled, 0), self._overflow)
        room = rect.inset(self._padding() * scale, self._padding() * scale)
        {"column": self._layout_column, "row": self._layout_row, "free": self._layout_free}[self.layout](room)

    def reveal(self, widget: Widget) -> None:
        """Scroll just far enough to show one of the widgets inside."""
        view, rect = self._view(), widget.rect
        above, below = rect.y - view.y, rect.y + rect.height - view.y - view.height
        if self._overflow:
            self.scrolled += (min(above, 0) or max(below, 0)) / self.scale

    def scroll(self, notches: float) -> bool:
        self.scrolled -= notches * ROW_HEIGHT
        return self._overflow > 0

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        view = self._view()
        if began:
            self._on_bar = self._overflow > 0 and point[0] >= view.x + view.width - _BAR_ROOM * self.scale
        if self._on_bar:  # the thumb's middle follows the pointer
            shown = view.height / self.scale
            self.scrolled = (point[1] - view.y) / view.height * (shown + self._overflow) - shown / 2
        return False

    def draw(self, painter: Painter) -> None:
        if self.background:
            painter.panel(self.rect)
        if not (overflow := self._overflow):
            for child in self.shown_children():
                child.draw(painter)
            return
        view, bar = self._view(), painter.pixels(_BAR_WIDTH)
        with painter.sprites.clipped(view):
            for child in self.shown_children():
                if -child.rect.height < child.rect.y - view.y < view.height:
                    child.draw(painter)
        whole = view.height / self.scale + overflow
        track = view._replace(x=view.x + view.width - bar, width=bar)
        painter.scroll_bar(track, self.scrolled / whole, 1 - overflow / whole)

    @internal
    def shows(self, point: tuple[float, float]) -> bool:
        """Whether a child at this point would be in view."""
        return not self._overflow or self._view().contains(point)

    def _padding(self) -> float:
        return self.padding if self.padding is not None else 28 * self.background

    def _view(self) -> Rect:
        rim = round(self._padding() * self.scale)
        return self.rect.inset(rim, rim)

    def _layout_column(self, room: Rect) -> None:
        scale, y = self.scale, room.y - self.scrolled * self.scale
        full_width = room.width - (_BAR_ROOM * scale if self._overflow else 0)
        for child in self.shown_children():
            width, height = full_width if child.width is None else child.width * scale, child.size()[1] * scale
            x = room.x + (full_width - width) * anchor_fractions(child.anchor)[0]
            child.arrange(Rect(x, y, width, height), scale)
            y += height + self.gap * scale

    def _layout_row(self, room: Rect) -> None:
        scale, children, x = self.scale, self.shown_children(), room.x
        fixed = [child.width for child in children if child.width is not None]
        spare = room.width - (sum(fixed) + self.gap * (len(children) - 1)) * scale
        for child in children:
            width = spare / (len(children) - len(fixed)) if child.width is None else child.width * scale
            height = room.height if child.height is None else child.height * scale
            y = room.y + (room.height - height) * anchor_fractions(child.anchor)[1]
            child.arrange(Rect(x, y, width, height), scale)
            x += width + self.gap * scale

    def _layout_free(self, room: Rect) -> None:
        for child in self.shown_children():
            across, down = anchor_fractions(child.anchor)
            width, height = (length * self.scale for length in child.size())
            x = room.x + (room.width - width) * across + child.offset[0] * self.scale
            y = room.y + (room.height - height) * down + child.offset[1] * self.scale
            child.arrange(Rect(x, y, width, height), self.scale)
