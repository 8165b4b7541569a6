"""The base class of menu scenes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING

from engine.managers.scene import Scene
from engine.render.ui import Label, Theme, Ui, Widget
from engine.runtime.screens.words import STOCK_STRINGS

if TYPE_CHECKING:
    from engine.render.draw_list import DrawList


class Menu(Scene):
    """Override `build`. While it is on top, a menu takes all input from the scenes beneath and frees the mouse."""

    overlay = True
    theme = Theme()
    sounds: Mapping[str, str] = MappingProxyType({"move": "ui_move", "use": "ui_use", "back": "ui_back"})
    """The sound for each kind of feedback. Missing sounds are skipped."""
    _dims = True  # the scenes beneath an overlay

    @cached_property
    def ui(self) -> Ui:
        raise AttributeError("a menu has no `ui` until Menu.enter has run; call super().enter() from your own")

    def build(self) -> Iterable[Widget]:
        """The widgets, each anchored to the screen."""
        return ()

    def back(self) -> None:
        """What Escape and a pad's B do."""
        self.owner.scene.pop()

    def words(self, key: str, /, **arguments: object) -> Callable[[], str]:
        """A string for a widget, which follows the language as it changes."""
        return partial(self.owner.text.get, key, **arguments)

    def heading(self, key: str) -> Label:
        return Label(self.words(key), text_size=38, height=56)

    def enter(self) -> None:
        self.owner.key.push_context("menu")
        self.owner.text.add_defaults(STOCK_STRINGS)  # again, in case the text manager was cleared
        self.ui = Ui(theme=self.theme, on_feedback=self._sound)
        self.ui.widgets += self.build()

    def step(self, dt: float) -> None:
        key = self.owner.key
        if self.owner.scene.current is not self:
            return
        ui_input = key.ui_input()
        self.ui.update(ui_input, self.owner.camera.size)
        key.set_text_entry(None if self.owner.scene.changing else self.ui.text_area)
        if ui_input.back and not self.owner.scene.changing:
            self._sound("back")
            self.back()
        if self.owner.scene.changing:  # or the button that resumes the game would also jump or fire
            key.consume_presses()

    def draw(self, draw: DrawList, alpha: float) -> None:
        top = self.owner.scene.current
        if top is not self and isinstance(top, Menu):
            return  # one menu at a time
        if self.overlay and self._dims:
            draw.sprites.rect((0, 0, *draw.size), self.theme.backdrop)
        self.ui.draw(draw.sprites, draw.size)

    def hashed_state(self) -> object:
        return super().hashed_state(), self.ui.hashed_state()

    def _sound(self, feedback: str) -> None:
        if (name := self.sounds.get(feedback)) and self.owner.sound.has(name):
            self.owner.sound.play(name, priority=1)
