"""The base class of the playable scenes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, get_args

import numpy as np
from pyglm import glm

from engine import DrawList, MapObject, PauseScreen, Scene
from game.controls import steer_camera
from game.rules.breakables import Breakables
from game.rules.foes import Foes
from game.rules.hero import Hero
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.rules.places import place_of
from game.rules.progress import Progress, starting_progress
from game.tables import AreaName, Quest, Tables
from game.ui.chart import Chart
from game.ui.death import DeathScreen
from game.ui.effects import Effects
from game.ui.hud import Hud
from game.ui.inventory import Inventory
from game.ui.map_screen import MapScreen
from game.visuals import AreaVisuals

_AREA_ORDER = get_args(AreaName)  # each area has a portal to the next
_INTERACT_RANGE = 2.8
_FADE = 0.8
_GOAL_INTERVAL = 0.1  # seconds between searches for the marker's place
_REINFORCE_BELOW = 100  # living foes; with fewer, the next wave of a horde spawns


@dataclass(eq=False)
class Interactable:
    """Something to talk to or to use. `prompt` is the key of a string."""

    place: glm.vec3
    prompt: str
    use: Callable[[], object]


class Area(Scene):
    """A subclass gives its `name`, and overrides `populate` to put its own things on the map."""

    name: ClassVar[AreaName]
    map_suffix = "tmj"
    camera_distance, camera_pitch = 9.0, 0.35

    def __init__(self, progress: Progress | None = None) -> None:
        """With no progress, as under `--scene`, the hero is the area's row of `starts.csv`."""
        self._given = progress
        self._warned_of_loss = False

    def load(self) -> None:
        self.tables = Tables(self.owner)
        self.progress = self._given or starting_progress(self.name, self.tables)
        self.owner.data.model("models/hero.glb", background=True)
        self.preload()

    def preload(self) -> None:
        self.owner.map.preload(f"maps/{self.name}.{self.map_suffix}")

    def populate(self) -> None:
        """Add what only this area has."""

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        """Set up a quest that is played here: on arrival, or `midway` through a visit."""
        self.foes.spawn_packs(quest.packs, rising=midway)
        if quest.goal == "rout":
            self.owner.sound.play("roar", pitch=0.6, priority=2)
            self.owner.sound.play_music("boss_music")
            self.owner.camera.shake(0.2, 1.5)

    def enter(self) -> None:
        owner = self.owner
        owner.map.load(f"maps/{self.name}.{self.map_suffix}")
        is_there = any(thing.name == self.progress.spawn for thing in owner.map.objects())  # a save may be older
        spawn = owner.map.object(self.progress.spawn if is_there else "hero")
        self.journal = Journal(owner, self.tables, self.progress)
        self.loot = Loot(owner, self.journal)
        self.breakables = Breakables(owner, self.journal, self.loot)
        self.hero = Hero(owner, self.journal, self.breakables, place_of(owner.map, spawn), spawn.yaw)
        self.foes = Foes(owner, self.journal, self.hero, self.loot)
        self.interactables: list[Interactable] = []
        self.seconds_dead = 0.0
        self.visuals = AreaVisuals(owner, self.name)
        self.effects = Effects(owner, self.hero, self.foes)
        self._chart = self.own(Chart(owner))
        self.hud = Hud(owner, self.journal, self.hero, self._chart)

        self.journal.on_quest_done = self.quest_done
        self.journal.on_level_up = self._level_up
        owner.map.watch(self.hero.figure, on_enter=self.enter_portal, classes=["portal"])
        owner.camera.perspective(glm.radians(52))
        owner.camera.follow(self.hero.figure, self.camera_distance, height=1.9, pitch=self.camera_pitch)
        owner.sound.play_music(f"{self.name}_music")

        self.populate()
        if self.journal.quest.area == self.name:
            self.begin_quest(self.journal.quest, midway=False)
        self._look_for_goal()
        owner.time.every(_GOAL_INTERVAL, self._look_for_goal)
        self.journal.save()

    def step(self, dt: float) -> None:
        self.progress.seconds += dt
        steer_camera(self.owner)
        self.hero.step(dt)
        self.foes.step(dt)
        self._reinforce()
        if dt:
            self.effects.follow_blade()
        if self.hero.alive:
            self.loot.step(self.hero.position, dt)
            self.hud.hints.step(dt)
            self._handle_menu_input()
        else:
            self.seconds_dead += dt
            if self.seconds_dead > 1.8:
                self.show_death_screen()

    def draw(self, draw: DrawList, alpha: float) -> None:
        self.visuals.draw(draw)
        self.loot.draw(draw)
        self.effects.draw(draw, alpha)
        if self.owner.scene.current is self:
            interactable = self.nearest_interactable()
            self.hud.draw(draw, interactable.prompt if interactable else None)
        else:
            self.hud.marker.visible = False

    def hashed_state(self) -> object:
        interactables = [interactable.place for interactable in self.interactables]
        things = self.foes.arrows.rows, self.loot.rows, self.breakables.hashed_state(), interactables
        return self.progress, self.hero.hashed_state(), things, self.seconds_dead, self.hud.hints.seconds

    def goal(self) -> glm.vec3 | None:
        """Where the quest leads, for the marker and the maps."""
        quest, here = self.journal.quest, _AREA_ORDER.index(self.name)
        if (there := _AREA_ORDER.index(quest.area)) != here:
            return self.landmarks().get(f"areas.{_AREA_ORDER[here + (1 if there > here else -1)]}")
        if quest.goal in ("slay", "rout"):
            return self.foes.nearest(quest.target)
        if quest.goal in ("gather", "smash"):
            places = (self.loot if quest.goal == "gather" else self.breakables).positions_of(quest.target)
            return min(places, key=partial(glm.distance, self.hero.position), default=None)
        return self.place_of(quest.target) if quest.target else None

    def waypoint(self) -> glm.vec3 | None:
        """What the marker points at."""
        return self.goal()

    def landmarks(self) -> dict[str, glm.vec3]:
        """What the map screen names, by the keys of strings."""
        level = self.owner.map
        return {f"areas.{portal.properties['map']}": place_of(level, portal) for portal in level.objects("portal")}

    def place_of(self, name: str) -> glm.vec3:
        return place_of(self.owner.map, self.owner.map.object(name))

    def nearest_interactable(self) -> Interactable | None:
        feet = self.hero.position
        near = (each for each in self.interactables if glm.distance(each.place, feet) < _INTERACT_RANGE)
        return min(near, key=lambda each: glm.distance(each.place, feet), default=None)

    def enter_portal(self, portal: MapObject) -> None:
        if self.hero.alive:
            self.progress.area, self.progress.spawn = portal.properties["map"], portal.properties["spawn"]
            self.owner.scene.replace(self.progress.area, self.progress, fade=_FADE)

    def quest_done(self, done: Quest) -> None:
        if done.goal == "rout":
            self.foes.kill_all()
            self.owner.sound.play_music(f"{self.name}_music")
        if self.journal.quest.area == self.name:
            self.begin_quest(self.journal.quest, midway=True)

    def show_death_screen(self) -> None:
        self.owner.scene.push(DeathScreen(self.journal.pay_for_death(), self._retry, self._to_title))

    def _handle_menu_input(self) -> None:
        key, scenes = self.owner.key, self.owner.scene
        if key.pressed("pause"):
            scenes.push(
                PauseScreen(
                    {"menu.bag": self._open_inventory, "menu.map": self._open_map, "menu.title": self._to_title}
                )
            )
        elif key.pressed("bag"):
            self._open_inventory()
        elif key.pressed("map"):
            self._open_map()
        elif key.pressed("interact") and (interactable := self.nearest_interactable()):
            interactable.use()

    def _look_for_goal(self) -> None:
        self.hud.goal = self.waypoint()

    def _reinforce(self) -> None:
        if (quest := self.journal.quest).goal != "rout" or quest.area != self.name:
            return
        if np.count_nonzero(self.owner.mob.columns["health"] > 0) < min(
            _REINFORCE_BELOW, quest.count - self.progress.count
        ):
            self.journal.announce("news.wave")
            self.begin_quest(quest, midway=True)

    def _level_up(self) -> None:
        self.hero.heal(0.5)
        self.effects.celebrate()

    def _open_inventory(self) -> None:
        self.owner.scene.push(Inventory(self.journal, self.hero))

    def _open_map(self) -> None:
        self.owner.scene.push(MapScreen(self.name, self._chart, self.hero, self.goal(), self.landmarks()))

    def _retry(self) -> None:
        self.owner.scene.pop(fade=_FADE)
        self.owner.scene.replace(self.name, self.progress)

    def _to_title(self) -> None:
        is_lost = self.progress.journey is not None and not self.journal.save()
        if is_lost and not self._warned_of_loss:  # the player may want to make room first, and try again
            self._warned_of_loss = True
            return
        self.owner.scene.pop(fade=_FADE)
        self.owner.scene.replace("title")
