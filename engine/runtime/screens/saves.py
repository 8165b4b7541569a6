"""The screen that loads and deletes saves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from engine.base.errors import log
from engine.managers.data import SaveError
from engine.render.ui import Button, Label, Panel, Widget
from engine.runtime.screens.menu import Menu

if TYPE_CHECKING:
    from engine.managers.data import SaveSlots

T = TypeVar("T")

_ROW_HEIGHT, _GAP, _ROWS_SHOWN = 48, 8, 6


class SavesScreen(Menu, Generic[T]):
    """Lists the saves, latest first, each with a button to load it and one to delete it, which asks first.

    `on_load` and `describe` get a slot's name and what it holds. A save shows its name and date unless `describe` gives
    other words. If that raises `SaveError`, the save is listed as unreadable, and can only be deleted.
    `on_load` runs as the scene beneath, and the screen then closes.
    """

    def __init__(
        self,
        slots: SaveSlots[T],
        on_load: Callable[[str, T], object],
        *,
        describe: Callable[[str, T], str] | None = None,
    ) -> None:
        self._slots, self._on_load, self._describe = slots, on_load, describe
        self._asked_about = ""

    def build(self) -> Iterable[Widget]:
        self._rows = {name: self._row(name) for name in self._slots.names()}
        self._list, self._none = Panel([], gap=_GAP, background=False), Label(self.words("menu.no_saves"))
        back = Button(self.words("menu.back"), self.back)
        self._menu = Panel([self.heading("menu.saves"), self._list, self._none, back], width=800, gap=10)
        self._question_text = Label("", lines=3, height=110)
        answers: list[Widget] = [
            Button(self.words("menu.cancel"), self.back),
            Button(self.words("menu.delete"), self._delete),
        ]
        self._question = Panel([self._question_text, Panel(answers, layout="row", background=False)], width=620)
        self._show_list()
        return self._menu, self._question

    def back(self) -> None:
        if self._question.visible:
            self._show_list()
        else:
            super().back()

    def _row(self, name: str) -> Panel:
        try:
            value, date = self._slots.read(name), self._slots.saved_at(name)
            if value is None or date is None:
                raise SaveError(name, "is damaged or gone")
            words = self._describe(name, value) if self._describe else f"{name}  ·  {date:%Y-%m-%d %H:%M}"
            load = Button(words, partial(self._load, name, value))
        except SaveError as error:
            log.warning("%s", error)
            words = self.owner.text.get("menu.unreadable", name=name)
            load = Button(words, enabled=False)
        delete = Button(self.words("menu.delete"), partial(self._ask, name, words), width=150)
        return Panel([load, delete], layout="row", background=False, height=_ROW_HEIGHT)

    def _show_list(self) -> None:
        self._list.children = list(self._rows.values())
        self._list.height = max(min(len(self._rows), _ROWS_SHOWN) * (_ROW_HEIGHT + _GAP) - _GAP, 0)
        self._list.visible, self._none.visible = bool(self._rows), not self._rows
        self._menu.visible, self._question.visible, self.ui.focus = True, False, None

    def _load(self, name: str, value: T) -> None:
        scenes = self.owner.scene
        scenes.call_beneath(self, partial(self._on_load, name, value))
        if not scenes.changing:
            scenes.pop()

    def _ask(self, name: str, words: str) -> None:
        self._asked_about, self._question_text.text = name, self.words("menu.really_delete", save=words)
        self._menu.visible, self._question.visible, self.ui.focus = False, True, None

    def _delete(self) -> None:
        try:
            self._slots.delete(self._asked_about)
        except SaveError as error:
            log.warning("%s", error)
            self._question_text.text = self.words("menu.not_deleted")
            return
        del self._rows[self._asked_about]
        self._show_list()
