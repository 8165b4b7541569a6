"""The village: people to talk to, two shops, and a shrine that heals and saves."""

from functools import partial
from typing import get_args

from pyglm import glm

from engine import DrawList
from game.scenes.area import Area, Interactable
from game.tables import Villager
from game.ui.dialogue import Dialogue
from game.ui.shop import Shop

VILLAGERS = get_args(Villager)
_NOTICE_RANGE = 6.0  # villagers turn to a hero who is this near


class Village(Area):
    name = "village"

    def populate(self) -> None:
        owner = self.owner
        self._people, self._labels = {}, {}
        for name in VILLAGERS:
            spawn = owner.map.object(name)
            self._people[name] = person = owner.character.spawn(f"models/{name}.glb", spawn.position, spawn.yaw)
            person.body.mass = 1e6
            person.play("idle")
            above = person.position + glm.vec3(0, 1.6 if name == "child" else 2.3, 0)
            self._labels[name] = owner.text.label(owner.text.get(f"people.{name}"), above, size=20, reach=32)
            self.interactables.append(Interactable(spawn.position, "prompts.talk", partial(self._talk, name)))
        self.interactables.append(Interactable(owner.map.object("shrine").position, "prompts.shrine", self._rest))

    def step(self, dt: float) -> None:
        super().step(dt)
        for person in self._people.values():
            if glm.length(towards := self.hero.figure.position - person.position) < _NOTICE_RANGE:
                person.face(towards)

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        for name, label in self._labels.items():  # the language may change
            label.text = self.owner.text.get(f"people.{name}") if self.owner.scene.current is self else ""

    def _talk(self, name: str) -> None:
        person, figure = self._people[name], self.hero.figure
        person.play("talk")
        figure.face(person.position - figure.position)
        figure.play("idle")
        self.owner.scene.push(Dialogue(self.journal.talk_of(name), person, figure, partial(self._end_dialogue, name)))

    def _end_dialogue(self, name: str) -> None:
        self._people[name].play("idle")
        self.journal.report("talk", name)
        if wares := [item for item in self.tables.items.value if item.seller == name]:
            self.owner.scene.push(Shop(self.journal, name, wares))

    def _rest(self) -> None:
        self.hero.heal(1)
        self.progress.spawn = "shrine"
        self.effects.celebrate()
        self.owner.sound.play("save")
        if self.progress.journey is None:
            self.journal.announce("news.never_saved")
        elif self.journal.save():
            self.journal.announce("news.saved")
