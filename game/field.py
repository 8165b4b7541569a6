"""The field, where the hero faces a horde."""

import numpy as np
from pyglm import glm

from engine import DrawList, MobEvents, PauseScreen, Scene
from game.controls import steer_camera
from game.hero import Hero
from game.hud import draw_hud
from game.look import FieldLook
from game.tables import Foe

_BREATHING_ROOM = 9.0  # no foe appears nearer to the hero than this
_HEALTH_PER_KILL = 1.5
_MOST_NUMBERS = 12  # over one blow's victims; more could not be read


class Field(Scene):
    def load(self) -> None:
        self.owner.map.preload("maps/field.tmj")
        self.owner.data.model("models/hero.glb", background=True)

    def enter(self) -> None:
        owner = self.owner
        owner.map.load("maps/field.tmj")
        self.look = FieldLook(owner)
        self.hero = Hero(owner, owner.map.object("hero").position)
        self.kills = 0
        self.began = owner.time.now
        owner.camera.perspective(glm.radians(52))
        owner.camera.follow(self.hero.figure, 8.5, height=1.9, pitch=0.33)
        owner.sound.play_music("field_music")

        self._foes = owner.data.table("mobs", Foe)
        owner.mob.define(self._foes)
        owner.mob.on("attacked", self._wound_hero)
        owner.mob.on("hurt", self._show_wounds)
        owner.mob.on("died", self._count_kills)
        self._summon_horde()

    def step(self, dt: float) -> None:
        owner, hero = self.owner, self.hero
        if owner.key.pressed("pause"):
            owner.scene.push(PauseScreen())
        steer_camera(owner)
        hero.step(dt)
        owner.mob.set_target(hero.figure.position if hero.alive else None, hero.figure.body.radius)
        if not len(owner.mob.columns):
            self._summon_horde()

    def draw(self, draw: DrawList, alpha: float) -> None:
        self.look.draw(draw)
        self.hero.draw(draw)
        draw_hud(draw, self.owner, self.hero, self.kills, self.owner.time.now - self.began)

    def state(self) -> object:
        return self.kills, self.began, self.hero.state()

    def _summon_horde(self) -> None:
        owner, hero = self.owner, self.hero.figure.position
        random, meadow = owner.time.random("horde"), owner.map.object("mobs")
        for foe in self._foes.value:
            places = owner.map.random_points(random, 2 * foe.count + 16, foe.radius, within=meadow)
            far_enough = np.square(places - (hero.x, hero.z)).sum(axis=1) > _BREATHING_ROOM**2
            owner.mob.spawn(foe.id, places[far_enough][: foe.count])

    def _wound_hero(self, blows: MobEvents) -> None:
        hero, owner = self.hero, self.owner
        if hero.alive:
            hero.hurt(float(blows.amounts.sum()), glm.vec3(*blows.positions[blows.amounts.argmax()]))
            if not hero.alive:
                owner.time.after(2.5, lambda: owner.scene.replace("field", fade=1.0))

    def _show_wounds(self, wounds: MobEvents) -> None:
        self.look.sparks(wounds.positions)
        for position, amount in zip(wounds.positions[:_MOST_NUMBERS], wounds.amounts, strict=False):
            self.owner.text.popup(f"{amount:.0f}", glm.vec3(*position) + glm.vec3(0, 1.3, 0), color=(1, 0.93, 0.7))

    def _count_kills(self, deaths: MobEvents) -> None:
        self.kills += len(deaths)
        self.hero.heal(len(deaths) * _HEALTH_PER_KILL)
        self.owner.sound.play("mob_death", at=deaths.positions[0])
