"""A screenful of widgets, and the focus that moves among them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

from engine.base.attributes import FiniteAttributes
from engine.render.sprites import Rect, SpriteList
from engine.render.ui.input import Device, UiInput
from engine.render.ui.navigation import focusables, neighbour, path_at, path_to
from engine.render.ui.painter import Painter, Theme
from engine.render.ui.panel import Panel
from engine.render.ui.text_box import TextBox
from engine.render.ui.widget import Widget

Feedback: TypeAlias = Literal["move", "use"]


class Ui(FiniteAttributes):
    """Widgets are laid out as if the window were `design_size`, scaled to fit, and anchored to the real edges."""

    widgets: list[Widget]
    theme: Theme
    design_size: tuple[int, int]
    on_feedback: Callable[[Feedback], object] | None
    """Called when the focus moves and when a widget is used, for instance to play a sound."""
    focus: Widget | None

    def __init__(
        self,
        widgets: Iterable[Widget] = (),
        *,
        theme: Theme | None = None,
        design_size: tuple[int, int] = (1280, 720),
        on_feedback: Callable[[Feedback], object] | None = None,
    ) -> None:
        self.widgets = list(widgets)
        self.theme = theme or Theme()
        self.design_size = design_size
        self.on_feedback = on_feedback
        self.focus = None
        self._revealed: Widget | None = None
        self._dragged: Widget | None = None
        self._root = Panel(layout="free", background=False)

    @property
    def text_area(self) -> Rect | None:
        """For `KeyMgr.set_text_entry`: the text box that has the focus, if one has."""
        return self.focus.rect if isinstance(self.focus, TextBox) else None

    def update(self, ui_input: UiInput, size: tuple[int, int]) -> None:
        """Call once a step, with the size of the window."""
        if not self._arrange(size):
            return
        ui_input.covers.append(self.covers)
        self._handle_pointer(ui_input)
        if self.focus and not ui_input.click:
            self._handle_keys(self.focus, ui_input)
        self._arrange(size)

    def draw(self, sprites: SpriteList, size: tuple[int, int]) -> None:
        if self._arrange(size):
            self._root.draw(Painter(sprites, self.theme, self._root.scale, self.focus))

    def covers(self, pixel: Iterable[float]) -> bool:
        """Whether a widget lies at a place on the screen, so that a click there is not meant for the world."""
        x, y = pixel
        return any(not isinstance(each, Panel) or each.background for each in path_at((x, y), self._root))

    def hashed_state(self) -> object:
        """What a state hash should cover: the focus, and what each control in view is set to."""
        settings = ("value", "index", "caret", "selection", "first")
        controls = focusables(self._root)
        return [(each is self.focus, [getattr(each, name, None) for name in settings]) for each in controls]

    def _arrange(self, size: tuple[int, int]) -> bool:
        """Lay out, with the focus on a widget that can have it and in view. A minimised window has no room."""
        if not all(size):
            return False
        root, screen = self._root, Rect(0, 0, *size)
        scale = min(size[0] / self.design_size[0], size[1] / self.design_size[1])
        root.children = self.widgets
        root.arrange(screen, scale)
        if self.focus is None or self.focus not in focusables(root):
            self.focus = next(focusables(root), None)
        if self.focus and self.focus is not self._revealed:
            self._revealed = self.focus
            for ancestor in reversed(path_to(self.focus, root)):
                if isinstance(ancestor, Panel):
                    ancestor.reveal(self.focus)
                    root.arrange(screen, scale)
        return True

    def _handle_pointer(self, ui_input: UiInput) -> None:
        under = reversed(path_at(ui_input.pointer, self._root)) if ui_input.wheel else ()
        if any(widget.scroll(ui_input.wheel) for widget in under):
            _consume(ui_input, "wheel")
        if ui_input.click:
            self._dragged = self._hover(ui_input.click)
            if isinstance(self._dragged, TextBox):
                self._dragged.prepare(ui_input, self.theme)
            if self._dragged and self._dragged.drag(ui_input.click, began=True):
                self._send_feedback("use")
            if self._dragged and self._dragged.focusable:
                _consume(ui_input, "mouse")
        elif not ui_input.dragging:
            self._dragged = None
        if ui_input.pointer_moved and self._dragged:
            if self._dragged.drag(ui_input.pointer, began=False):
                self._send_feedback("use")
        elif ui_input.pointer_moved and not self.text_area:  # a nudged mouse must not interrupt typing
            self._hover(ui_input.pointer)

    def _hover(self, point: tuple[float, float]) -> Widget | None:
        widget = path_at(point, self._root)[-1]
        if widget.enabled and widget.focusable:
            self._move_focus(widget)
            self._revealed = widget  # scrolling it into view would pull it from under the pointer
        return widget if widget.enabled else None

    def _handle_keys(self, focus: Widget, ui_input: UiInput) -> None:
        if isinstance(focus, TextBox):
            focus.prepare(ui_input, self.theme)
            if ui_input.typing:
                _consume(ui_input, "keyboard")
        if focus.handle(ui_input):
            self._send_feedback("use")
        elif ui_input.tab and focus in (order := list(focusables(self._root))):
            self._move_focus(order[(order.index(focus) + ui_input.tab) % len(order)])
        elif any(ui_input.move):
            self._move_focus(neighbour(focus, self._root, ui_input.move))

    def _move_focus(self, widget: Widget) -> None:
        if widget is not self.focus:
            self.focus = widget
            self._send_feedback("move")

    def _send_feedback(self, feedback: Feedback) -> None:
        if self.on_feedback:
            self.on_feedback(feedback)


def _consume(ui_input: UiInput, device: Device) -> None:
    if ui_input.consume:
        ui_input.consume(device)
