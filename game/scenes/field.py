"""The field, where most quests are played. The last of them is the horde."""

from functools import partial

import numpy as np
from pyglm import glm

from engine import DrawList, MapObject
from game.rules.follower import Follower
from game.rules.places import markers
from game.scenes.area import Area, Interactable
from game.tables import Quest
from game.ui.canvas import GOLD
from game.ui.effects import draw_ring

_HOLD_RADIUS = 6.0
_SAFE_WITHIN = 6.0  # of where the road from the village comes in


class Field(Area):
    name = "field"
    follower: Follower | None = None

    def populate(self) -> None:
        self.owner.time.every(1, self._each_second)

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        super().begin_quest(quest, midway=midway)
        places = markers(self.owner.map, quest.target)[self.progress.count :]
        if quest.goal == "gather":
            self.loot.drop(quest.target, np.array(places))
        elif quest.goal == "smash":
            for place in places:
                nest = self.owner.world.spawn(f"models/{quest.target}.glb", place, body="static", collider="hull")
                self.breakables.add(nest, quest.target)
        elif quest.goal == "escort":
            self.follower = Follower(self.owner, self.hero, quest.target)
            call = Interactable(self.follower.figure.position, "prompts.lead", lambda: None)
            call.use = partial(self._lead, self.follower, call)
            self.interactables.append(call)

    def goal(self) -> glm.vec3 | None:
        if self.journal.quest.goal == "escort" and self.follower:
            return self.place_of("from_village") if self.follower.is_found else self.follower.figure.position
        return super().goal()

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        if (quest := self.journal.quest).goal == "hold":
            draw_ring(draw, self.place_of(quest.target), _HOLD_RADIUS - 0.4, _HOLD_RADIUS, (*GOLD, 0.8), self.owner.map)

    def enter_portal(self, portal: MapObject) -> None:
        if portal.properties["map"] == "dungeon" and not self.journal.has_reached("bridge"):
            self.journal.announce("news.sealed")
        else:
            super().enter_portal(portal)

    def _lead(self, follower: Follower, call: Interactable) -> None:
        self.interactables.remove(call)
        follower.follow()
        self.owner.sound.play("talk", pitch=1.5)
        self.journal.announce("news.found")
        self.foes.spawn_packs(self.journal.quest.waves, rising=True)

    def _each_second(self) -> None:
        quest, follower = self.journal.quest, self.follower
        if quest.goal == "hold" and self.hero.alive:
            if glm.distance(self.hero.position, self.place_of(quest.target)) < _HOLD_RADIUS:
                if self.progress.count % 6 == 0:
                    self.foes.spawn_packs(quest.waves, rising=True)
                self.journal.report("hold", quest.target)
        elif follower and glm.distance(follower.figure.position, self.place_of("from_village")) < _SAFE_WITHIN:
            self.follower = None
            follower.leave(self.place_of("to_village"))
            self.journal.report("escort", quest.target)
