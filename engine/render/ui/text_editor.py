"""Editing one line of text: the caret, the selection and the clipboard. Nothing here depends on a font."""

import unicodedata
from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from engine.base.unicode import grapheme_boundaries, word_boundaries
from engine.render.text.bidi import embedding_levels, visual_order
from engine.render.ui.input import Edit, Move

_DELETED_BY_MARK = range(0x590, 0xF00)  # Hebrew to Lao, whose writers expect Backspace to take one mark at a time


class TextEditor(Struct):
    """The selection runs from `anchor` to `caret`, which are indices between graphemes."""

    text: str = ""
    anchor: int = 0
    caret: int = 0

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.anchor, self.caret), max(self.anchor, self.caret)

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text, self.anchor, self.caret = text, len(text), len(text)

    def move_to(self, index: int, *, select: bool = False) -> None:
        self.anchor, self.caret = self.anchor if select else index, index

    def select_word(self) -> None:
        for start, end in pairwise(word_boundaries(self.text)):
            if self.caret < end or end == len(self.text):
                self.anchor, self.caret = start, end
                return

    def apply(self, edit: str | Edit | Move, max_length: int, copy: Callable[[str], None] | None) -> None:
        start, end = self.selection
        match Move(edit) if isinstance(edit, Edit) else edit:
            case str(typed):
                self._insert(typed, max_length)
            case Move(Edit.SELECT_ALL):
                self.anchor, self.caret = 0, len(self.text)
            case Move(Edit.COPY | Edit.CUT as key) if start < end:
                if copy:
                    copy(self.text[start:end])
                if key is Edit.CUT:
                    self._replace("")
            case Move(Edit.BACKSPACE | Edit.DELETE as key, by_word):
                if start == end:
                    self.anchor = self._deletion_end(key is Edit.DELETE, by_word)
                self._replace("")
            case Move(Edit.HOME | Edit.END as key, _, select):
                self.move_to(0 if key is Edit.HOME else len(self.text), select=select)
            case Move(Edit.LEFT | Edit.RIGHT as key, by_word, select):
                self.move_to(self._visual_neighbour(key is Edit.RIGHT, by_word, select), select=select)

    def _insert(self, typed: str, max_length: int) -> None:
        """The lines of what is pasted are joined by spaces. What does not fit is cut between graphemes."""
        typed = " ".join(typed.replace("\t", " ").strip("\r\n").splitlines())
        typed = "".join(each for each in typed if unicodedata.category(each) not in ("Cc", "Cs"))
        room = max(max_length - len(self.text) + abs(self.caret - self.anchor), 0)
        if typed := typed[: max(at for at in grapheme_boundaries(typed) if at <= room)]:
            self._replace(typed)

    def _replace(self, new: str) -> None:
        start, end = self.selection
        self.text = self.text[:start] + new + self.text[end:]
        self.move_to(min(at for at in grapheme_boundaries(self.text) if at >= start + len(new)))

    def _deletion_end(self, forward: bool, by_word: bool) -> int:
        if not (forward or by_word) and self.caret and ord(self.text[self.caret - 1]) in _DELETED_BY_MARK:
            return self.caret - 1
        return self._next_stop(forward, by_word)

    def _next_stop(self, forward: bool, by_word: bool) -> int:
        """In reading order."""
        stops = grapheme_boundaries(self.text)
        if by_word:
            words = (span for span in pairwise(word_boundaries(self.text)) if not self.text[span[0]].isspace())
            stops = [span[forward] for span in words]
        if forward:
            return min((at for at in stops if at > self.caret), default=len(self.text))
        return max((at for at in stops if at < self.caret), default=0)

    def _visual_neighbour(self, right: bool, by_word: bool, select: bool) -> int:
        """The arrows move the way that they point, in text of either direction or both."""
        base, levels = embedding_levels(self.text)
        if by_word:
            return self._next_stop(right != base, by_word)
        if self.anchor != self.caret and not select:
            return self.selection[right != base]
        if not self.text:
            return 0
        stops = grapheme_boundaries(self.text)
        own = [levels[at] for at in stops[:-1]]
        # As drawn, a caret is on the leading edge of the grapheme after it, or the trailing edge of the last.
        places = {stops[index]: slot + (0.9 if own[index] % 2 else 0.1) for slot, index in enumerate(visual_order(own))}
        places[stops[-1]] = int(places[stops[-2]]) + (0.1 if own[-1] % 2 else 0.9)
        order = sorted(stops, key=places.__getitem__, reverse=not right)
        return order[min(order.index(self.caret) + 1, len(order) - 1)]
