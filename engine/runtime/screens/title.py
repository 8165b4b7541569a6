"""The title menu, which also serves to show a result."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from engine.base.arguments import check_type
from engine.base.lifetime import check_callback
from engine.managers.scene import Scene
from engine.render.ui import Button, Label, Panel, Widget
from engine.render.ui.painter import Text, resolve
from engine.runtime.screens.menu import Menu
from engine.runtime.screens.options import OptionsScreen

_MARGIN, _TEXT_WIDTH = 80, 1120


class TitleScreen(Menu):
    """A title, some lines of `text` and a menu, over the scene beneath, which goes on unless it `pauses`.

    `buttons` maps the key of a string to what it does; Options and Quit follow. An action runs as the scene beneath,
    which therefore owns what it acquires. The screen then closes, unless the action has changed the stack itself.
    """

    _dims = False

    def __init__(
        self,
        title: Text,
        buttons: Mapping[str, Callable[[], object]],
        *,
        text: Text = "",
        pauses: bool = False,
        options: Callable[[], Scene] = OptionsScreen,
    ) -> None:
        check_type("buttons", buttons, Mapping, '{"menu.play": self.begin}')
        for action in buttons.values():
            check_callback(action)
        self.pauses = pauses
        self._title, self._buttons, self._text, self._options = title, dict(buttons), text, options

    def build(self) -> Iterable[Widget]:
        scenes = self.owner.scene
        rows: list[Widget] = [Label(self._title, text_size=88, color=self.theme.accent, align="left", outline=5)]
        if words := resolve(self._text):
            rows.append(Label(self._text, text_size=26, align="top_left", lines=words.count("\n") + 1, outline=2))
        buttons: list[Widget] = [
            *(Button(self.words(key), partial(self._choose, action)) for key, action in self._buttons.items()),
            Button(self.words("menu.options"), lambda: scenes.push(self._options())),
            Button(self.words("menu.quit"), scenes.quit),
        ]
        rows.append(Panel(buttons, width=320, padding=18, gap=10, anchor="left"))
        return [Panel(rows, background=False, width=_TEXT_WIDTH, gap=18, anchor="left", offset=(_MARGIN, 0))]

    def back(self) -> None:
        """Escape does nothing: there is no screen to go back to."""

    def _choose(self, action: Callable[[], object]) -> None:
        scenes = self.owner.scene
        scenes.call_beneath(self, action)
        if not scenes.changing:
            scenes.pop()
