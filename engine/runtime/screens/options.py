"""The options screen."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from engine.managers.option.settings import BINDINGS
from engine.render.ui import Button, Label, Panel, Tabs, Widget
from engine.runtime.screens.menu import Menu
from engine.runtime.screens.option_rows import OptionRows
from engine.runtime.screens.rebinding import Rebinding

if TYPE_CHECKING:
    from engine.render.draw_list import DrawList

_PAGES = ("general", "video", "audio", "input")
_PAGE_HEIGHT = 356  # six and a half rows, so that a cut-off row shows that it scrolls


class OptionsScreen(Menu):
    """Shows every option, the game's own too, and every action that is bound. `hide` names those to leave out.

    An option whose key begins with "video.", "audio." or "input." is on that page, and any other on the first.
    """

    def __init__(self, *, hide: Collection[str] = ()) -> None:
        self._hidden = hide

    def build(self) -> Iterable[Widget]:
        self._rebinding = Rebinding(self.owner, self.theme)
        self._pages = [self._page(name) for name in _PAGES]
        self._tabs = Tabs([self.words(f"menu.{name}") for name in _PAGES], on_change=self._show_page)
        self._hint = Label("", text_size=18, height=40)
        buttons: list[Widget] = [
            Button(self.words("menu.back"), self.back),
            Button(self.words("menu.defaults"), self._restore_defaults),
        ]
        footer = Panel(buttons, layout="row", background=False)
        self._show_page(0)
        self._check_fonts(self.owner.text.language)
        self.owner.option.subscribe("language", self._check_fonts)
        return [Panel([self.heading("menu.options"), self._tabs, *self._pages, self._hint, footer], width=840, gap=12)]

    def step(self, dt: float) -> None:
        if self._rebinding.waiting:
            self._rebinding.listen()
            return
        super().step(dt)
        self._rebinding.step(self.ui.focus)
        if turn := {"left_bumper": -1, "right_bumper": 1}.get(self.owner.key.last_pressed or ""):
            self._show_page((self._tabs.index + turn) % len(_PAGES))

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._rebinding.refresh()
        self._hint.text, is_warning = self._warning() or self._rebinding.hint(self.ui.focus) or ("", False)
        normal = self.theme.accent if self._rebinding.waiting else self.theme.muted
        self._hint.color = self.theme.warning if is_warning else normal
        super().draw(draw, alpha)

    def exit(self) -> None:
        if self.owner.is_alive("option"):
            self.owner.option.save()

    def hashed_state(self) -> object:
        return super().hashed_state(), self._rebinding.waiting, self._rebinding.steps_left

    def _keys(self, page: str) -> list[str]:
        def page_of(key: str) -> str:
            return section if (section := key.partition(".")[0]) in _PAGES else _PAGES[0]

        shown = (key for key in self.owner.option if key not in self._hidden and not key.startswith(BINDINGS))
        return [key for key in shown if page_of(key) == page]

    def _page(self, name: str) -> Panel:
        rows = [row for row in map(OptionRows(self.owner).row, self._keys(name)) if row]
        if name == "input":
            rows += [self._rebinding.row(action) for action in self.owner.key.actions if action not in self._hidden]
            for player in self.owner.key.players:
                if own := [action for action in player.own_actions if action not in self._hidden]:
                    rows.append(Label(self.words("menu.player", number=player.number), height=48))
                    rows += [self._rebinding.row(action, player.number) for action in own]
        return Panel(rows, background=False, height=_PAGE_HEIGHT)

    def _show_page(self, index: int) -> None:
        self._tabs.index = index
        for number, page in enumerate(self._pages):
            page.visible = number == index

    def _restore_defaults(self) -> None:
        """Reset only the visible page, to limit the damage of an accidental click."""
        page = _PAGES[self._tabs.index]
        for key in self._keys(page):
            self.owner.option.reset(key)
        if page == "input":
            for actions in self.owner.key, *self.owner.key.players:
                actions.reset_bindings()

    def _check_fonts(self, language: str) -> None:
        self._font_advice = self.owner.text.font_advice(language)

    def _warning(self) -> tuple[str, bool] | None:
        text = self.owner.text
        if self._tabs.index == 0 and self._font_advice:
            return text.get("menu.no_font", advice=self._font_advice), True
        if self.owner.option.save_failed and not self._rebinding.waiting:
            return text.get("menu.not_saved"), True
        return None
