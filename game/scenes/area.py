"""What all the places that the hero walks through have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, get_args

from pyglm import glm

from engine import DrawList, MapObject, PauseScreen, Scene
from game.controls import steer_camera
from game.looks import Look
from game.rules.foes import Foes
from game.rules.hero import Hero
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.rules.progress import Progress, fit_for
from game.rules.vectors import Array, lengths
from game.tables import AreaName, Quest, Tables
from game.ui.bag import Bag
from game.ui.death import DeathScreen
from game.ui.effects import Effects
from game.ui.hud import Hud

_ROAD = get_args(AreaName)  # each area has a portal to the next
_ARMS_LENGTH = 2.8
_FADE = 0.8


@dataclass(eq=False)
class Spot:
    """Something to talk to or to use. `prompt` is the key of a string."""

    place: glm.vec2
    prompt: str
    use: Callable[[], object]


class Area(Scene):
    """A subclass gives its `name`, and overrides `furnish` to put its own things on the map."""

    name: ClassVar[AreaName]
    camera_distance, camera_pitch = 9.0, 0.35

    def __init__(self, progress: Progress | None = None) -> None:
        """With no progress, as under `--scene`, the hero is one who is fit for the area."""
        self._given = progress
        self._warned_of_loss = False

    def load(self) -> None:
        self.tables = Tables(self.owner)
        self.progress = self._given or fit_for(self.name, self.owner, self.tables)
        self.owner.data.model("models/hero.glb", background=True)
        self.preload()

    def preload(self) -> None:
        self.owner.map.preload(f"maps/{self.name}.tmj")

    def open_map(self) -> None:
        self.owner.map.load(f"maps/{self.name}.tmj")

    def furnish(self) -> None:
        """Add what only this area has."""

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        """Set the stage for a quest that is played here: on arrival, or `midway` through a visit."""
        self.foes.summon(quest.packs, rising=midway)

    def enter(self) -> None:
        owner = self.owner
        self.open_map()
        is_there = any(thing.name == self.progress.spawn for thing in owner.map.objects())  # a save may be older
        spawn = owner.map.object(self.progress.spawn if is_there else "hero")
        self.journal = Journal(owner, self.tables, self.progress)
        self.hero = Hero(owner, self.journal, spawn.position, spawn.yaw)
        self.loot = Loot(owner, self.journal)
        self.foes = Foes(owner, self.journal, self.hero, self.loot)
        self.spots: list[Spot] = []
        self.seconds_dead = 0.0
        self.look = Look(owner, self.name)
        self.effects = Effects(owner, self.hero, self.foes)
        self.hud = Hud(owner, self.journal, self.hero)
        self.own(self.hud.minimap)

        self.journal.on_quest_done = self.quest_done
        self.journal.on_level_up = self._level_up
        owner.mob.on("hurt", lambda wounds: self.look.sparks(wounds.positions))
        owner.map.watch(self.hero.figure, on_enter=self.go_through, classes=["portal"])
        owner.camera.perspective(glm.radians(52))
        owner.camera.follow(self.hero.figure, self.camera_distance, height=1.9, pitch=self.camera_pitch)
        owner.sound.play_music(f"{self.name}_music")

        self.furnish()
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
            self.hud.tutor.step(dt)
            self._take_orders()
        else:
            self.seconds_dead += dt
            if self.seconds_dead > 1.8:
                self.mourn()

    def draw(self, draw: DrawList, alpha: float) -> None:
        self.look.draw(draw)
        self.loot.draw(draw)
        self.effects.draw(draw, alpha)
        if self.owner.scene.current is self:
            spot = self.spot_at_hand()
            self.hud.draw(draw, self.goal(), spot.prompt if spot else None)

    def hashed_state(self) -> object:
        spots = [spot.place for spot in self.spots]
        things = self.foes.arrows.rows, self.loot.rows, spots
        return self.progress, self.hero.hashed_state(), things, self.seconds_dead, self.hud.tutor.seconds

    def goal(self) -> glm.vec2 | None:
        """Where the quest leads, for the marker and the minimap."""
        quest, here = self.journal.quest, _ROAD.index(self.name)
        if (there := _ROAD.index(quest.area)) != here:
            name = f"to_{_ROAD[here + (1 if there > here else -1)]}"
            return next((portal.position for portal in self.owner.map.objects("portal") if portal.name == name), None)
        if quest.goal in ("slay", "rout"):
            return self._nearest(self.foes.places_of(quest.target))
        if quest.goal == "gather":
            return self._nearest(self.loot.places_of(quest.target))
        return self.owner.map.object(quest.target).position if quest.target else None

    def spot_at_hand(self) -> Spot | None:
        near = (spot for spot in self.spots if glm.distance(spot.place, self.hero.place) < _ARMS_LENGTH)
        return min(near, key=lambda spot: glm.distance(spot.place, self.hero.place), default=None)

    def go_through(self, portal: MapObject) -> None:
        if self.owner.scene.changing:  # a menu opened on this very step, and would be replaced in place of the area
            self.owner.time.after(0, lambda: self.go_through(portal))
        elif self.hero.alive:
            self.progress.area, self.progress.spawn = portal.properties["map"], portal.properties["spawn"]
            self.owner.scene.replace(self.progress.area, self.progress, fade=_FADE)

    def quest_done(self, done: Quest) -> None:
        if self.journal.quest.area == self.name:
            self.begin_quest(self.journal.quest, midway=True)

    def mourn(self) -> None:
        self.owner.scene.push(DeathScreen(self.journal.pay_for_death(), self._retry, self._to_title))

    def _take_orders(self) -> None:
        key, scenes = self.owner.key, self.owner.scene
        if scenes.changing:  # a menu would open over the next scene
            return
        if key.pressed("pause"):
            scenes.push(PauseScreen({"menu.bag": self._open_bag, "menu.title": self._to_title}))
        elif key.pressed("bag"):
            self._open_bag()
        elif key.pressed("interact") and (spot := self.spot_at_hand()):
            spot.use()

    def _nearest(self, places: Array) -> glm.vec2 | None:
        return glm.vec2(places[lengths(places - self.hero.xz).argmin()].tolist()) if len(places) else None

    def _level_up(self) -> None:
        self.hero.heal(0.5)
        self.effects.celebrate()

    def _open_bag(self) -> None:
        self.owner.scene.push(Bag(self.journal, self.hero))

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
