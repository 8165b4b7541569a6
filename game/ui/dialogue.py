"""A villager speaks, a page at a time."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pyglm import glm

from engine import Asset, Character, Image, Label, Menu, Painter, Panel, Theme, Widget
from game.tables import Talk
from game.ui.canvas import GOLD

_PITCHES = {"elder": 0.85, "smith": 0.7, "herbalist": 1.15, "child": 1.5}


@dataclass(eq=False)
class Portrait(Widget):
    image: Asset[Image]

    def draw(self, painter: Painter) -> None:
        painter.sprites.image(self.image, self.rect)


class Dialogue(Menu):
    pauses = False  # so that the speaker moves
    theme = Theme(backdrop=(0, 0, 0, 0))

    def __init__(self, talk: Talk, speaker: Character, listener: Character, on_end: Callable[[], object]) -> None:
        self._talk, self._on_end = talk, on_end
        self._speaker, self._listener = speaker, listener
        self.page = 0

    def enter(self) -> None:
        """The camera looks past the hero's shoulder. Like all that a scene acquires, that ends when it leaves."""
        super().enter()
        direction = self._speaker.position - self._listener.position
        between = self._speaker.position - direction * 0.3 + glm.vec3(0, 0.9, 0)
        self.owner.camera.orbit(between, 5.5, yaw=math.atan2(direction.x, direction.z) - 0.75, pitch=0.22, blend=0.5)

    def build(self) -> Iterable[Widget]:
        text = self.owner.text.get
        self._speak()
        rows: list[Widget] = [
            Label(self.words(f"people.{self._talk.speaker}"), text_size=28, color=GOLD, align="left"),
            Label(lambda: text(f"lines.{self._talk.lines[self.page]}"), text_size=25, lines=3, align="top_left"),
            Label(lambda: text("menu.next", control=self.owner.key.label("interact")), color=GOLD, align="right"),
        ]
        face = Portrait(self.owner.data.image(f"textures/faces/{self._talk.speaker}.png"), width=160, height=160)
        words = Panel(rows, width=820, gap=4, background=False)
        return [Panel([face, words], layout="row", padding=22, gap=20, anchor="bottom", offset=(0, -24))]

    def step(self, dt: float) -> None:
        key, ui_input = self.owner.key, self.owner.key.ui_input()
        if ui_input.accept or ui_input.click or key.last_pressed in key.controls("interact"):
            self._turn_page()
        else:
            super().step(dt)

    def back(self) -> None:
        super().back()
        self._on_end()

    def _speak(self) -> None:
        self.owner.sound.play("talk", pitch=_PITCHES[self._talk.speaker])

    def _turn_page(self) -> None:
        if self.page + 1 < len(self._talk.lines):
            self.page += 1
            self._speak()
        else:
            self.back()
