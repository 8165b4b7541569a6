"""The ending: the village cheers, and the journey is summed up."""

from collections.abc import Iterable

from pyglm import glm

from engine import Button, DrawList, Emitter, Label, Menu, Panel, Widget
from game.rules.journal import Journal
from game.rules.progress import Progress, starting_progress
from game.scenes.village import VILLAGERS
from game.tables import Tables
from game.ui.canvas import GOLD
from game.visuals import AreaVisuals

_PETALS = Emitter(
    count=90,
    life=5,
    velocity=(0.2, -0.9, 0),
    spread=0.3,
    area=(10, 1, 8),
    sizes=(0.09, 0.09),
    colors=((1, 0.8, 0.85, 0), (1, 0.85, 0.5), (1, 0.6, 0.7), (1, 1, 1, 0)),
)
# Where each villager stands: right of the hero, and ahead.
_RING = ((-1.3, -0.9), (1.5, -1.1), (-2.5, -0.2), (1.1, 0.4))


class Ending(Menu):
    overlay = False

    def __init__(self, progress: Progress | None = None) -> None:
        self._given = progress

    def load(self) -> None:
        self.owner.map.preload("maps/village.tmj")

    def enter(self) -> None:
        owner, tables = self.owner, Tables(self.owner)
        self._journal = Journal(owner, tables, self._given or starting_progress("boss", tables))
        owner.map.load("maps/village.tmj")
        self._visuals = AreaVisuals(owner, "village")
        self._gather_everyone()
        owner.sound.play_music("ending_music")
        super().enter()

    def build(self) -> Iterable[Widget]:
        progress = self._journal.progress
        minutes, seconds = divmod(int(progress.seconds), 60)
        tally = {"level": self._journal.rank.level, "kills": progress.kills, "deaths": progress.deaths}
        rows: list[Widget] = [
            Label(self.words("ending.heading"), text_size=40, height=56, color=GOLD),
            Label(self.words("ending.story"), lines=6),
            Label(self.words("ending.tally", minutes=minutes, seconds=seconds, **tally), lines=2, color=GOLD),
            Button(self.words("menu.title"), self.back),
        ]
        return [Panel(rows, width=480, gap=14, anchor="right", offset=(-50, 0))]

    def back(self) -> None:
        self.owner.scene.replace("title", fade=1)

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._visuals.draw(draw)
        draw.stream(_PETALS, self._stage + glm.vec3(0, 4.5, 0))
        super().draw(draw, alpha)

    def _gather_everyone(self) -> None:
        owner, spawn = self.owner, self.owner.map.object("hero")
        square = spawn.position + glm.vec2(glm.sin(spawn.yaw), glm.cos(spawn.yaw)) * 9
        hero = owner.character.spawn("models/hero.glb", square, spawn.yaw + glm.pi())
        hero.attach("models/sword.glb", "grip")
        hero.play("cheer")
        self._stage, ahead = hero.position, hero.forward
        right = glm.vec3(-ahead.z, 0, ahead.x)  # as the camera sees it
        for name, (across, forward) in zip(VILLAGERS, _RING, strict=True):
            place = self._stage + right * across + ahead * forward
            owner.character.spawn(f"models/{name}.glb", place, hero.yaw).play("talk")
        subject = self._stage + right * 1.7 + glm.vec3(0, 1.4, 0)
        owner.camera.fixed(subject + ahead * 6.5 + glm.vec3(0, 0.7, 0), subject)
