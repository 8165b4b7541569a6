"""A villager speaks, a page at a time."""

from collections.abc import Callable, Iterable

from engine import Label, Menu, Panel, Theme, Widget
from game.tables import Talk
from game.ui.pen import GOLD


class Dialogue(Menu):
    pauses = False  # so that the speaker moves
    theme = Theme(backdrop=(0, 0, 0, 0))

    def __init__(self, talk: Talk, on_end: Callable[[], object]) -> None:
        self._talk, self._on_end = talk, on_end
        self.page = 0

    def build(self) -> Iterable[Widget]:
        text = self.owner.text.get
        self.owner.sound.play("talk")
        rows: list[Widget] = [
            Label(self.words(f"people.{self._talk.speaker}"), text_size=28, color=GOLD, align="left"),
            Label(lambda: text(f"lines.{self._talk.lines[self.page]}"), text_size=25, lines=3, align="top_left"),
            Label(lambda: text("menu.next", control=self.owner.key.label("interact")), color=GOLD, align="right"),
        ]
        return [Panel(rows, width=920, padding=24, gap=4, anchor="bottom", offset=(0, -28))]

    def step(self, dt: float) -> None:
        key, ui_input = self.owner.key, self.owner.key.ui_input()
        if ui_input.accept or ui_input.click or key.last_pressed in key.controls("interact"):
            self._turn_page()
        else:
            super().step(dt)

    def back(self) -> None:
        super().back()
        self._on_end()

    def _turn_page(self) -> None:
        if self.page + 1 < len(self._talk.lines):
            self.page += 1
            self.owner.sound.play("talk")
        else:
            self.back()
