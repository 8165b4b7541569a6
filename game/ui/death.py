"""The death screen. It retries by itself after a countdown."""

import math
from collections.abc import Callable, Iterable

from engine import Button, Label, Menu, Panel, Widget
from game.ui.canvas import BLOOD


class DeathScreen(Menu):
    def __init__(self, gold_lost: int, retry: Callable[[], object], give_up: Callable[[], object]) -> None:
        self._gold_lost, self._retry, self._give_up = gold_lost, retry, give_up
        self.seconds_left = 6.0

    def build(self) -> Iterable[Widget]:
        rows: list[Widget] = [
            Label(self.words("death.heading"), text_size=46, height=64, color=BLOOD),
            Label(self.words("death.cost", gold=self._gold_lost), lines=2, height=70),
            Button(lambda: self.owner.text.get("death.retry", seconds=math.ceil(self.seconds_left)), self.back),
            Button(self.words("menu.title"), self._give_up),
        ]
        return [Panel(rows, width=500, gap=10)]

    def step(self, dt: float) -> None:
        super().step(dt)
        self.seconds_left -= dt
        if self.seconds_left <= 0 and not self.owner.scene.changing:
            self.back()

    def back(self) -> None:
        self._retry()
