"""One line of text that the player types."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

from engine.base.internal import internal
from engine.render.ui.input import Edit, UiInput
from engine.render.ui.painter import Painter, Text
from engine.render.ui.widget import Widget

_BLINK = 32  # steps


@dataclass(eq=False)
class TextBox(Widget):
    """It takes typing for as long as it has the focus. Accepting submits."""

    value: str = ""
    on_submit: Callable[[str], object] | None = None
    _: KW_ONLY
    on_change: Callable[[str], object] | None = None
    placeholder: Text = ""
    max_length: int = 64
    _after_caret: int = field(default=0, init=False, repr=False)  # counted from the end, in case `value` is replaced
    _composition: str = field(default="", init=False, repr=False)
    _idle: int = field(default=0, init=False, repr=False)

    focusable = True

    @property
    @internal
    def caret(self) -> int:
        return max(len(self.value) - self._after_caret, 0)

    def handle(self, ui_input: UiInput) -> bool:
        before = self.value
        self._composition = ui_input.composition
        self._idle = 0 if ui_input.edits or ui_input.composition else self._idle + 1
        for edit in ui_input.edits:
            self._apply(edit)
        if self.value != before and self.on_change:
            self.on_change(self.value)
        if ui_input.accept and self.on_submit:
            self.on_submit(self.value)
        return ui_input.accept or bool(ui_input.edits)

    def draw(self, painter: Painter) -> None:
        focused, theme, inner = painter.focus is self, painter.theme, self.inner()
        painter.well(self.rect, focused)
        composition = self._composition if focused else ""
        if not self.value and not composition:
            painter.text(self.placeholder, inner, "left", theme.muted)
        sprites, size = painter.sprites, theme.text_size * self.scale
        head = self.value[: self.caret]
        start, end = (sprites.measure(text, size=size, font=theme.font)[0] for text in (head, head + composition))
        x, y = inner.point("left")
        x = round(x - (max(end - inner.width, 0) if focused else 0))  # keeps the caret in view
        line = painter.pixels(2)
        with sprites.clipped(inner.inset(-line, 0)):
            shown = head + composition + self.value[self.caret :]
            sprites.text(shown, (x, y), size=size, color=self.ink(painter), anchor="left", font=theme.font)
            sprites.rect((x + start, round(y + size * 0.55), end - start, line), theme.accent)
            if focused and self._idle // _BLINK % 2 == 0:
                sprites.rect((round(x + end), y - size * 0.55, line, size * 1.1), theme.accent)

    def _apply(self, edit: str | Edit) -> None:
        head, tail = self.value[: self.caret], self.value[self.caret :]
        match edit:
            case Edit.BACKSPACE:
                head = head[:-1]
            case Edit.DELETE:
                tail = tail[1:]
            case Edit.LEFT:
                head, tail = head[:-1], head[-1:] + tail
            case Edit.RIGHT:
                head, tail = head + tail[:1], tail[1:]
            case Edit.HOME:
                head, tail = "", self.value
            case Edit.END:
                head, tail = self.value, ""
            case str():
                typed = "".join(c for c in edit if c.isprintable() or c in "\u3000\xa0")
                head += typed[: max(self.max_length - len(self.value), 0)]
        self.value, self._after_caret = head + tail, len(tail)
