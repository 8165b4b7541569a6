"""The dungeon: a maze made from the seed, with chests, a key and a door."""

from functools import partial

import numpy as np
from pyglm import glm

from engine import DrawList, MapObject, Shape
from game.rules.dungeon_level import build_door, build_level, centre
from game.rules.maze import make_maze
from game.rules.vectors import scatter
from game.scenes.area import Area, Interactable
from game.tables import Quest

_TORCHLIGHT = (1.0, 0.78, 0.55)


class Dungeon(Area):
    name = "dungeon"
    camera_distance, camera_pitch = 11.0, 0.88

    def preload(self) -> None:
        self.maze = make_maze(self.progress.maze_seed)
        self.owner.data.image("textures/dungeon_floor.png", background=True)

    def open_map(self) -> None:
        self.owner.map.use(build_level(self.owner, self.maze), "dungeon")

    def populate(self) -> None:
        if not self.journal.has_reached("king"):
            self._door = build_door(self.maze)
            self._lock = Interactable(self.owner.map.object("door").position, "prompts.door", self._try_door)
            self.owner.map.add(self._door)
            self.interactables.append(self._lock)
        for number, room in enumerate(self.maze.dead_ends):
            if number not in self.progress.chests:
                chest = MapObject(Shape.point(centre(room), glm.pi()), model="models/chest.glb")
                interactable = Interactable(chest.position, "prompts.chest", lambda: None)
                interactable.use = partial(self._open_chest, number, chest, interactable)
                self.owner.map.add(chest)
                self.interactables.append(interactable)

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        super().begin_quest(quest, midway=midway)
        if quest.goal == "gather":
            self.loot.drop(quest.target, centre(self.maze.key))

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        draw.light(self.hero.figure.position + glm.vec3(0, 3, 0), _TORCHLIGHT, radius=9, intensity=0.7)

    def _try_door(self) -> None:
        if not self.journal.owns("key"):
            self.owner.sound.play("block", pitch=0.6)
            self.journal.announce("news.locked")
            return
        self.owner.sound.play("door", priority=1)
        self.owner.camera.shake(0.1, 0.6)
        self.owner.map.remove(self._door)
        self.interactables.remove(self._lock)
        self.journal.report("open", "door")

    def _open_chest(self, number: int, chest: MapObject, interactable: Interactable) -> None:
        self.progress.chests.add(number)
        self.owner.map.remove(chest)
        self.interactables.remove(interactable)
        self.owner.sound.play("door", pitch=1.6)
        places = np.array(chest.position) + scatter(self.owner.time.random("loot"), 9, 1.2)
        self.loot.drop("coin", places[1:], 5)
        self.loot.drop("potion", places[0])
