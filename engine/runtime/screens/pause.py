"""The pause menu."""

from collections.abc import Callable, Iterable, Mapping

from engine.managers.scene import Scene
from engine.render.ui import Button, Label, Panel, Widget
from engine.runtime.screens.menu import Menu
from engine.runtime.screens.options import OptionsScreen


class PauseScreen(Menu):
    """Resume, options and quit, which asks first.

    `extra` adds buttons, from the key of a string to what it does. `on_quit` replaces ending the game.
    """

    def __init__(
        self,
        extra: Mapping[str, Callable[[], object]] | None = None,
        *,
        on_quit: Callable[[], object] | None = None,
        options: Callable[[], Scene] = OptionsScreen,
    ) -> None:
        self._extra = dict(extra or {})
        self._on_quit = on_quit
        self._options = options

    def build(self) -> Iterable[Widget]:
        scenes = self.owner.scene
        self._quit = Button(self.words("menu.quit"), lambda: self._ask(True))
        buttons = [
            Button(self.words("menu.resume"), scenes.pop),
            *(Button(self.words(key), action) for key, action in self._extra.items()),
            Button(self.words("menu.options"), lambda: scenes.push(self._options())),
            self._quit,
        ]
        answers: list[Widget] = [
            Button(self.words("menu.cancel"), self.back),
            Button(self.words("menu.quit"), self._on_quit or scenes.quit),
        ]
        question = Label(self.words("menu.really_quit"), lines=2, height=84)
        self._menu = Panel([self.heading("menu.paused"), *buttons], width=400, gap=10)
        self._question = Panel([question, Panel(answers, layout="row", background=False)], width=520, visible=False)
        return self._menu, self._question

    def back(self) -> None:
        if self._question.visible:
            self._ask(False)
        else:
            super().back()

    def _ask(self, asking: bool) -> None:
        self._menu.visible, self._question.visible = not asking, asking
        self.ui.focus = None if asking else self._quit
