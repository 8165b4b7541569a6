"""One line of text that the player types."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

from engine.base.color import rgba
from engine.base.internal import internal
from engine.render.text.bidi import embedding_levels
from engine.render.text.shaping import Cell, Shaper
from engine.render.ui.input import UiInput
from engine.render.ui.painter import Painter, Text, Theme
from engine.render.ui.text_editor import TextEditor
from engine.render.ui.widget import Widget

_BLINK, _DOUBLE_CLICK = 32, 24  # steps


@dataclass(eq=False)
class TextBox(Widget):
    """It takes typing for as long as it has the focus. Accepting submits."""

    value: str = ""
    on_submit: Callable[[str], object] | None = None
    _: KW_ONLY
    on_change: Callable[[str], object] | None = None
    placeholder: Text = ""
    max_length: int = 64
    _editor: TextEditor = field(default_factory=TextEditor, init=False, repr=False)
    _composition: str = field(default="", init=False, repr=False)
    _idle: int = field(default=0, init=False, repr=False)
    _clicked_at: int | None = field(default=None, init=False, repr=False)
    _scrolled: float = field(default=0.0, init=False, repr=False)  # in pixels
    _context: tuple[UiInput, Theme] = field(default=(UiInput(), Theme()), init=False, repr=False)

    focusable = True

    @property
    @internal
    def caret(self) -> int:
        return self._synced_editor().caret

    @property
    def selection(self) -> tuple[int, int]:
        """The start and end of what is selected in `value`. With no selection, both are at the caret."""
        return self._synced_editor().selection

    @internal
    def prepare(self, ui_input: UiInput, theme: Theme) -> None:
        """Called before `drag` and `handle`, which need to know where the characters are."""
        self._context = ui_input, theme

    def handle(self, ui_input: UiInput) -> bool:
        before, editor = self.value, self._synced_editor()
        self._composition = ui_input.composition
        self._idle = 0 if ui_input.edits or ui_input.composition else self._idle + 1
        for edit in ui_input.edits:
            editor.apply(edit, self.max_length, ui_input.copy)
        if ui_input.edits:
            self.value, self._clicked_at = editor.text, None
            self._scroll_to_caret()
        if self.value != before and self.on_change:
            self.on_change(self.value)
        if ui_input.accept and self.on_submit:
            self.on_submit(self.value)
        return ui_input.accept or bool(ui_input.edits)

    def drag(self, point: tuple[float, float], began: bool) -> bool:
        editor, x = self._synced_editor(), point[0] - self._scroll_to_caret()
        cells = self._cells(self.value, *self._measuring())
        index = min((0, *(cell.end for cell in cells)), key=lambda index: abs(_caret_x(cells, index) - x))
        if began and index == self._clicked_at and self._idle < _DOUBLE_CLICK:
            editor.move_to(index)
            editor.select_word()
        elif began or index != self._clicked_at or editor.anchor == index:
            editor.move_to(index, select=not began or self._context[0].shift)
        self._idle, self._clicked_at = 0, index if began else self._clicked_at
        return False

    def draw(self, painter: Painter) -> None:
        focused, theme, inner, sprites = painter.focus is self, painter.theme, self.inner(), painter.sprites
        painter.well(self.rect, focused)
        (start, end), caret, shown = self.selection, self.caret, self.value
        if composition := self._composition if focused else "":
            shown, caret = shown[:start] + composition + shown[end:], (end := start + len(composition))
        if not shown:
            painter.text(self.placeholder, inner, "left", theme.muted)
        cells, size, line = self._cells(shown, sprites.typesetter.shaper, theme), self._size(theme), painter.pixels(2)
        x, y = self._origin(shown, cells, caret)[0], inner.point("left")[1]
        with sprites.clipped(inner.inset(-line, 0)):
            for cell in (cell for cell in cells if focused and start <= cell.start < end):
                left, width = round(x + cell.left), round(x + cell.right) - round(x + cell.left)
                if composition:
                    sprites.rect((left, round(y + size * 0.55), width, line), theme.accent)
                else:
                    sprites.rect((left, round(y - size * 0.6), width, round(size * 1.2)), rgba(theme.accent, 0.4))
            sprites.text(shown, (x, y), size=size, color=self.foreground(painter), anchor="left", font=theme.font)
            if focused and self._idle // _BLINK % 2 == 0:
                sprites.rect((round(x + _caret_x(cells, caret)), y - size * 0.55, line, size * 1.1), theme.accent)

    def _synced_editor(self) -> TextEditor:
        self._editor.set_text(self.value)
        return self._editor

    def _measuring(self) -> tuple[Shaper, Theme]:
        ui_input, theme = self._context
        return ui_input.shaper() if ui_input.shaper else Shaper("en", None), theme

    def _size(self, theme: Theme) -> int:
        return max(round(theme.text_size * self.scale), 1)

    def _cells(self, text: str, shaper: Shaper, theme: Theme) -> list[Cell]:
        size, cells = self._size(theme), shaper.cells(text, theme.font.asset.value if theme.font else None)
        return [cell._replace(left=cell.left * size, right=cell.right * size) for cell in cells]

    def _scroll_to_caret(self) -> float:
        """Only steps scroll, so that a click means the same however often the box was drawn."""
        x, self._scrolled = self._origin(self.value, self._cells(self.value, *self._measuring()), self.caret)
        return x

    def _origin(self, text: str, cells: list[Cell], caret: int) -> tuple[float, float]:
        """Where the text's left edge goes so that the caret is in view, and how far that is scrolled."""
        inner, at = self.inner(), _caret_x(cells, caret)
        excess = (cells[-1].right if cells else 0) - inner.width
        if excess <= 0:
            return round(inner.x - excess * embedding_levels(text)[0]), 0.0
        scrolled = max(min(self._scrolled, at, excess), at - inner.width, 0.0)
        return round(inner.x - scrolled), scrolled


def _caret_x(cells: list[Cell], index: int) -> float:
    """The leading edge of the grapheme at `index`, or the trailing edge of the last."""
    if not cells:
        return 0.0
    if cell := next((cell for cell in cells if cell.start <= index < cell.end), None):
        return cell.right if cell.rtl else cell.left
    last = max(cells)
    return last.left if last.rtl else last.right
