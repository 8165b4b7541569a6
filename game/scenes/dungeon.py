"""The keep under the mountain: a glTF level of three floors, with a horde, chests, a key and a door."""

from functools import partial

import numpy as np
from pyglm import glm

from engine import Entity
from game.rules.breakables import LAVA_LEVEL
from game.rules.vectors import SAME_FLOOR, scatter
from game.scenes.area import Area, Interactable
from game.tables import Quest
from game.visuals.keep import KeepLights

_NEAREST_WAYPOINT = 3.0
_LID_OPEN, _LID_TIME = -1.9, 0.4


class Dungeon(Area):
    name = "dungeon"
    map_suffix = "glb"
    camera_distance, camera_pitch = 10.5, 0.31

    def populate(self) -> None:
        owner = self.owner
        self._lights = KeepLights(owner, self.hero.figure)
        if self.journal.has_reached("king"):
            owner.map.play("open", speed=100)
        else:
            self._lock = Interactable(self.place_of("lock"), "prompts.door", self._try_door)
            self.interactables.append(self._lock)
        for thing in owner.map.objects("chest"):
            chest, number = owner.world.find(thing.name), thing.properties["number"]
            if number in self.progress.chests:
                chest.children[0].pitch = _LID_OPEN
            else:
                interactable = Interactable(chest.position, "prompts.chest", lambda: None)
                interactable.use = partial(self._open_chest, number, chest, interactable)
                self.interactables.append(interactable)

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        super().begin_quest(quest, midway=midway)
        if quest.goal == "gather":
            self.loot.drop(quest.target, self.place_of(quest.target).to_list())

    def waypoint(self) -> glm.vec3 | None:
        """An arrow that pointed straight at another floor would lead into a wall, so it follows the route."""
        goal, feet = self.goal(), self.hero.position
        if goal is None or abs(goal.y - feet.y) < SAME_FLOOR or (route := self.owner.map.route(feet, goal)) is None:
            return goal
        corners = (glm.vec3(corner) for corner in route.tolist())
        return next((corner for corner in corners if glm.distance(corner, feet) > _NEAREST_WAYPOINT), goal)

    def step(self, dt: float) -> None:
        super().step(dt)
        if self.hero.position.y < LAVA_LEVEL:  # a heap of crates can be a way over a wall
            self.hero.hurt(10 * self.hero.most_health, self.hero.place)

    def _try_door(self) -> None:
        if not self.journal.owns("key"):
            self.owner.sound.play("block", pitch=0.6)
            self.journal.announce("news.locked")
            return
        self.owner.sound.play("door", priority=1)
        self.owner.camera.shake(0.1, 2)
        self.owner.map.play("open")
        self.interactables.remove(self._lock)
        self.journal.report("open", "lock")

    def _open_chest(self, number: int, chest: Entity, interactable: Interactable) -> None:
        owner, lid = self.owner, chest.children[0]
        self.progress.chests.add(number)
        self.interactables.remove(interactable)
        lid.angular_velocity = chest.right * (_LID_OPEN / _LID_TIME)
        owner.time.after(_LID_TIME, lambda: setattr(lid, "angular_velocity", glm.vec3()))
        owner.sound.play("door", pitch=1.6)
        places = (
            np.insert(scatter(owner.time.random("loot"), 9, 0.8), 1, 0.3, axis=1) + chest.position + chest.forward * 1.3
        )
        places = owner.map.nearest_positions(places, 0.3)
        self.loot.drop("coin", places[1:], 5)
        self.loot.drop("potion", places[0])
