"""The village: people to talk to, two shops, and a shrine that heals and saves."""

from functools import partial
from typing import get_args

from pyglm import glm

from engine import Character, DrawList
from game.scenes.area import Area, Interactable
from game.tables import Villager
from game.ui.dialogue import Dialogue
from game.ui.shop import Shop

VILLAGERS = get_args(Villager)
_NOTICE_RANGE = 6.0  # villagers turn to a hero who is this near
_HEIGHTS = {"elder": 1.85, "smith": 2.0, "herbalist": 1.9, "child": 1.3}


class Village(Area):
    name = "village"

    def populate(self) -> None:
        owner, quest = self.owner, self.journal.quest
        self._people: dict[str, Character] = {}
        for name in VILLAGERS:
            if (quest.goal, quest.target) == ("escort", name):
                continue
            spawn = owner.map.object(name)
            self._people[name] = person = owner.character.spawn(f"models/{name}.glb", spawn.position, spawn.yaw)
            person.body.mass = 1e6
            person.play("idle")
            self.interactables.append(Interactable(person.position, f"prompts.{name}", partial(self._talk, name)))
        self.interactables.append(Interactable(self.place_of("shrine"), "prompts.shrine", self._rest))
        self._label = owner.text.label("", self.hero.position, size=20)

    def landmarks(self) -> dict[str, glm.vec3]:
        return super().landmarks() | {f"people.{name}": person.position for name, person in self._people.items()}

    def step(self, dt: float) -> None:
        super().step(dt)
        for person in self._people.values():
            if glm.length(towards := self.hero.position - person.position) < _NOTICE_RANGE:
                person.face(towards)

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        label, name = self._label, self._named_person() if self.owner.scene.current is self else None
        label.visible = name is not None
        if name:
            label.text, label.position = self.owner.text.get(f"people.{name}"), self._top_of(name)
            if self._people[name].position.xz == (self.hud.goal or glm.vec3()).xz:
                self.hud.marker.visible = False

    def _named_person(self) -> str | None:
        """Only the nearest has a label, and not while that would lie over someone else on the screen."""
        feet, to_screen = self.hero.position, self.owner.camera.to_screen
        distance, name = min((glm.distance(each.position, feet), name) for name, each in self._people.items())
        if distance > _NOTICE_RANGE or (label := to_screen(self._top_of(name))) is None:
            return None
        half_width, height = glm.vec2(60, 26) * self.owner.camera.size[1] / 720
        others = [(self._top_of(other), each.position) for other, each in self._people.items() if other != name]
        for top, bottom in (
            (to_screen(top), to_screen(bottom)) for top, bottom in [*others, (feet + glm.vec3(0, 1.85, 0), feet)]
        ):
            if top and bottom and abs(top.x - label.x) < half_width and top.y < label.y < bottom.y + height:
                return None
        return name

    def _top_of(self, name: str) -> glm.vec3:
        return self._people[name].position + glm.vec3(0, _HEIGHTS[name], 0)

    def _talk(self, name: str) -> None:
        person, figure = self._people[name], self.hero.figure
        person.play("talk")
        self.hero.wield(self.progress.weapon, sheathed=True)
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
