"""The title: a menu in front of the village."""

import logging
from collections.abc import Iterable
from functools import partial

from pyglm import glm

from engine import Button, DrawList, Label, ListBox, Menu, OptionsScreen, Panel, SaveError, Widget
from game.looks import Look
from game.rules.journal import Journal
from game.rules.progress import Journeys, Progress, fit_for
from game.tables import Tables
from game.ui.pen import GOLD, Pen

_log = logging.getLogger("emberframe")
_LEFT = 90  # of the name and the menu


class Title(Menu):
    overlay = False

    def load(self) -> None:
        self.owner.map.preload("maps/village.tmj")

    def enter(self) -> None:
        owner = self.owner
        owner.map.load("maps/village.tmj")
        self._look, self._tables = Look(owner, "village"), Tables(owner)
        self._journeys = Journeys(owner, self._tables)
        self._saves = [self._read(number) for number in self._journeys.numbers()]
        eye, subject, began = self._landmark("title_camera"), self._landmark("title_target"), owner.time.now
        owner.camera.fixed(lambda: eye + glm.vec3(glm.sin((owner.time.now - began) * 0.15) * 1.2, 0, 0), subject)
        owner.sound.play_music("title_music")
        super().enter()

    def build(self) -> Iterable[Widget]:
        scenes = self.owner.scene
        self.new_game = Button(self.words("menu.new_game"), self._begin)
        resume = Button(self.words("menu.continue"), self._choose_save, enabled=bool(self._saves))
        options = Button(self.words("menu.options"), lambda: scenes.push(OptionsScreen()))
        buttons: list[Widget] = [self.new_game, resume, options, Button(self.words("menu.quit"), scenes.quit)]
        self._menu = Panel(buttons, width=360, padding=20, gap=10, anchor="left", offset=(_LEFT, 110))
        saves = ListBox([partial(self._describe, save) for save in self._saves], self._continue, rows=4)
        choice: list[Widget] = [Label(self.words("menu.which")), saves, Button(self.words("menu.back"), self.back)]
        self._choice = Panel(choice, width=560, padding=20, anchor="left", offset=(_LEFT, 140), visible=False)
        self.ui.focus = resume if self._saves else None
        return self._menu, self._choice

    def back(self) -> None:
        self._menu.visible, self._choice.visible = True, False

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._look.draw(draw)
        if self.owner.scene.current is self:
            pen, text = Pen(draw), self.owner.text.get
            pen.write(text("title.name"), (_LEFT, pen.height / 2 - 100), 112, "bottom_left", GOLD, outline=5)
            pen.write(text("title.motto"), (_LEFT + 6, pen.height / 2 - 96), 28, "top_left")
            if advice := self.owner.text.font_advice(self.owner.option["language"]):
                pen.write(text("menu.no_font", advice=advice), (pen.width / 2, pen.height - 24), 22, fit=1240)
        super().draw(draw, alpha)

    def _landmark(self, name: str) -> glm.vec3:
        thing = self.owner.map.object(name)
        return self.owner.map.on_ground(thing.position) + glm.vec3(0, thing.properties["height"], 0)

    def _read(self, number: int) -> Progress | None:
        try:
            return self._journeys.read(number)
        except SaveError as error:
            _log.warning("%s", error)
            return None

    def _describe(self, save: Progress | None) -> str:
        text = self.owner.text.get
        if save is None:
            return text("menu.unreadable")
        level, area = Journal(self.owner, self._tables, save).rank.level, text(f"areas.{save.area}")
        return text("menu.journey", number=save.journey, area=area, level=level, minutes=int(save.seconds // 60))

    def _begin(self) -> None:
        progress = fit_for("village", self.owner, self._tables)
        progress.journey = max(self._journeys.numbers(), default=0) + 1
        self.owner.scene.replace("village", progress, fade=1)

    def _choose_save(self) -> None:
        if len(self._saves) == 1 and self._saves[0]:
            self._continue(0)
        else:
            self._menu.visible, self._choice.visible = False, True

    def _continue(self, index: int) -> None:
        if save := self._saves[index]:
            self.owner.scene.replace(save.area, save, fade=1)
