"""The base class of the playable scenes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, get_args

from pyglm import glm

from engine import DrawList, MapObject, PauseScreen, Scene
from game.controls import steer_camera
from game.rules.foes import Foes
from game.rules.hero import Hero
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.rules.progress import Progress, starting_progress
from game.rules.vectors import Array, lengths
from game.tables import AreaName, Quest, Tables
from game.ui.death import DeathScreen
from game.ui.effects import Effects
from game.ui.hud import Hud
from game.ui.inventory import Inventory
from game.visuals import AreaVisuals

_AREA_ORDER = get_args(AreaName)  # each area has a portal to the next
_INTERACT_RANGE = 2.8
_FADE = 0.8


@dataclass(eq=False)
class Interactable:
    """Something to talk to or to use. `prompt` is the key of a string."""

    place: glm.vec2
    prompt: str
    use: Callable[[], object]


class Area(Scene):
    """A subclass gives its `name`, and overrides `populate` to put its own things on the map."""

    name: ClassVar[AreaName]
    camera_distance, camera_pitch = 9.0, 0.35

    def __init__(self, progress: Progress | None = None) -> None:
        """With no progress, as under `--scene`, the hero is the area's row of `starts.csv`."""
        self._given = progress
        self._warned_of_loss = False

    def load(self) -> None:
        self.tables = Tables(self.owner)
        self.progress = self._given or starting_progress(self.name, self.owner, self.tables)
        self.owner.data.model("models/hero.glb", background=True)
        self.preload()

    def preload(self) -> None:
        self.owner.map.preload(f"maps/{self.name}.tmj")

    def open_map(self) -> None:
        self.owner.map.load(f"maps/{self.name}.tmj")

    def populate(self) -> None:
        """Add what only this area has."""

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        """Set up a quest that is played here: on arrival, or `midway` through a visit."""
        self.foes.spawn_packs(quest.packs, rising=midway)

    def enter(self) -> None:
        owner = self.owner
        self.open_map()
        is_there = any(thing.name == self.progress.spawn for thing in owner.map.objects())  # a save may be older
        spawn = owner.map.object(self.progress.spawn if is_there else "hero")
        self.journal = Journal(owner, self.tables, self.progress)
        self.hero = Hero(owner, self.journal, spawn.position, spawn.yaw)
        self.loot = Loot(owner, self.journal)
        self.foes = Foes(owner, self.journal, self.hero, self.loot)
        self.interactables: list[Interactable] = []
        self.seconds_dead = 0.0
        self.visuals = AreaVisuals(owner, self.name)
        self.effects = Effects(owner, self.hero, self.foes)
        self.hud = Hud(owner, self.journal, self.hero)
        self.own(self.hud.minimap)

        self.journal.on_quest_done = self.quest_done
        self.journal.on_level_up = self._level_up
        owner.mob.on("hurt", lambda wounds: self.visuals.sparks(wounds.positions))
        owner.map.watch(self.hero.figure, on_enter=self.enter_portal, classes=["portal"])
        owner.camera.perspective(glm.radians(52))
        owner.camera.follow(self.hero.figure, self.camera_distance, height=1.9, pitch=self.camera_pitch)
        owner.sound.play_music(f"{self.name}_music")

        self.populate()
        if self.journal.quest.area == self.name:
            self.begin_quest(self.journal.quest, midway=False)
        self.journal.save()

    def step(self, dt: float) -> None:
        self.progress.seconds += dt
        steer_camera(self.owner)
        self.hero.step(dt)
        self.foes.step(dt)
        if dt:
            self.effects.follow_blade()
        if self.hero.alive:
            self.loot.step(self.hero.xz, dt)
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
            self.hud.draw(draw, self.goal(), interactable.prompt if interactable else None)

    def hashed_state(self) -> object:
        interactables = [interactable.place for interactable in self.interactables]
        things = self.foes.arrows.rows, self.loot.rows, interactables
        return self.progress, self.hero.hashed_state(), things, self.seconds_dead, self.hud.hints.seconds

    def goal(self) -> glm.vec2 | None:
        """Where the quest leads, for the marker and the minimap."""
        quest, here = self.journal.quest, _AREA_ORDER.index(self.name)
        if (there := _AREA_ORDER.index(quest.area)) != here:
            name = f"to_{_AREA_ORDER[here + (1 if there > here else -1)]}"
            return next((portal.position for portal in self.owner.map.objects("portal") if portal.name == name), None)
        if quest.goal in ("slay", "rout"):
            return self._nearest(self.foes.positions_of(quest.target))
        if quest.goal == "gather":
            return self._nearest(self.loot.positions_of(quest.target))
        return self.owner.map.object(quest.target).position if quest.target else None

    def nearest_interactable(self) -> Interactable | None:
        near = (each for each in self.interactables if glm.distance(each.place, self.hero.place) < _INTERACT_RANGE)
        return min(near, key=lambda each: glm.distance(each.place, self.hero.place), default=None)

    def enter_portal(self, portal: MapObject) -> None:
        if self.hero.alive:
            self.progress.area, self.progress.spawn = portal.properties["map"], portal.properties["spawn"]
            self.owner.scene.replace(self.progress.area, self.progress, fade=_FADE)

    def quest_done(self, done: Quest) -> None:
        if self.journal.quest.area == self.name:
            self.begin_quest(self.journal.quest, midway=True)

    def show_death_screen(self) -> None:
        self.owner.scene.push(DeathScreen(self.journal.pay_for_death(), self._retry, self._to_title))

    def _handle_menu_input(self) -> None:
        key, scenes = self.owner.key, self.owner.scene
        if key.pressed("pause"):
            scenes.push(PauseScreen({"menu.bag": self._open_inventory, "menu.title": self._to_title}))
        elif key.pressed("bag"):
            self._open_inventory()
        elif key.pressed("interact") and (interactable := self.nearest_interactable()):
            interactable.use()

    def _nearest(self, places: Array) -> glm.vec2 | None:
        return glm.vec2(places[lengths(places - self.hero.xz).argmin()].tolist()) if len(places) else None

    def _level_up(self) -> None:
        self.hero.heal(0.5)
        self.effects.celebrate()

    def _open_inventory(self) -> None:
        self.owner.scene.push(Inventory(self.journal, self.hero))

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
