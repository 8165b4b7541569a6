"""The Ember King. He is drawn as a character, and his hitbox is an invisible mob, so every weapon works on him."""

from collections.abc import Generator

import numpy as np

from engine import MobColumns, MobEvents, MobKind, Owner
from game.rules.foes import Foes
from game.rules.hazards import Hazards
from game.rules.hero import Hero
from game.rules.vectors import Array, lengths, scatter, unit
from game.tables import Attack, Phase, Tables

Script = Generator[float | None]  # a number waits that many seconds, and None waits one step
_RADIUS = 1.3
_HIT_FRACTION = 0.6  # how far through each clip its blow falls
_DASH_SPEED = 16.0
_MAX_PURSUIT_TIME = 3.5  # seconds for which he pursues before he strikes anyway
_RAIN_SPREAD, _RAIN_GAP = 7.0, 0.16


class King:
    def __init__(self, owner: Owner, tables: Tables, hero: Hero, foes: Foes) -> None:
        self._owner, self._tables, self._hero, self._foes = owner, tables, hero, foes
        self._model, spawn = owner.data.model("models/boss.glb"), owner.map.object("boss")
        self.figure = owner.character.spawn("models/boss.glb", spawn.position, spawn.yaw, radius=_RADIUS, height=4)
        self.figure.body.mass, self.figure.body.acceleration = 1000, 200
        self.figure.scale = 1.2
        self.figure.define("death", loop=False)
        self.figure.play("idle")
        self.most_health = float(tables.phases.value.column("health").sum())
        owner.mob.define([MobKind("king", health=self.most_health, radius=_RADIUS, speed=0, attack_time=0)])
        self._hitbox = owner.mob.get(owner.mob.spawn("king", spawn.position)[0])
        owner.mob.add_behavior(self._move_hitbox)
        owner.mob.on("hurt", self._flinch)

        self.hazards = Hazards()
        self.phase = 0
        self.attacks_made = 0
        self._script = owner.time.start(self._fight())

    @property
    def health(self) -> float:
        return float(self._hitbox["health"]) if self._hitbox.alive else 0.0

    @property
    def phase_ends(self) -> Array:
        """The health at which each phase but the last is over."""
        return np.asarray(self.most_health - self._tables.phases.value.column("health").cumsum()[:-1])

    def step(self, dt: float) -> None:
        if self.hazards.step(self._hero, dt):
            self._owner.sound.play("slam", priority=1)
            self._owner.camera.shake(0.2)

    def die(self) -> None:
        self._script.release()
        self.hazards.clear()
        self.figure.play("death")
        self._owner.sound.play("roar", pitch=0.7, priority=2)

    def hashed_state(self) -> object:
        return self.phase, self.attacks_made, self.hazards.rows

    @property
    def _phase(self) -> Phase:
        return list(self._tables.phases.value)[: self.phase + 1][-1]  # an edit may have shortened the table

    @property
    def _place(self) -> Array:
        return np.array((self.figure.position.x, self.figure.position.z))

    @property
    def _to_hero(self) -> Array:
        return np.asarray(np.array(self._hero.place) - self._place)

    def _flinch(self, wounds: MobEvents) -> None:
        if self._hitbox.id in wounds.ids:
            self.figure.flash(0.08)

    def _move_hitbox(self, mobs: MobColumns, dt: float) -> None:
        rows = mobs.rows(self._hitbox.id)
        mobs["position"][rows], mobs["shove"][rows] = self._place, 0

    def _fight(self) -> Script:
        while not self._hero.has_acted:
            yield None
        yield 1.0
        yield from self._roar()
        while True:
            if self.phase < np.count_nonzero(self.health <= self.phase_ends):
                self.phase, self.attacks_made = self.phase + 1, 0
                yield from self._roar()
            phase = self._phase
            attack = self._tables.attacks.value[phase.attacks[self.attacks_made % len(phase.attacks)]]
            yield from self._pursue(attack.range, phase.speed)
            yield from self._attack(attack, phase.tempo)
            self.attacks_made += 1

    def _roar(self) -> Script:
        self._wind_up("roar", 0.9)
        yield 0.9
        self._owner.sound.play("roar", priority=2)
        self._owner.camera.shake(0.25, 0.9)
        self._foes.spawn_packs(self._phase.packs, rising=True)
        self.figure.tint = (1, 1 - 0.14 * self.phase, 1 - 0.2 * self.phase, 1)
        yield 1.2

    def _pursue(self, reach: float, speed: float) -> Script:
        until = self._owner.time.now + _MAX_PURSUIT_TIME
        while lengths(self._to_hero) > reach and self._owner.time.now < until:
            self.figure.play("run")
            self.figure.move(unit(self._to_hero) * speed)
            yield None

    def _attack(self, attack: Attack, tempo: float) -> Script:
        direction, wind_up = unit(self._to_hero), attack.wind_up / tempo
        self.figure.face(direction)
        self._wind_up(attack.clip, wind_up)
        self._mark(attack, direction, wind_up)
        self._owner.sound.play(attack.sound, pitch=0.7, priority=1)
        yield wind_up
        until = self._owner.time.now + attack.dash / _DASH_SPEED
        while self._owner.time.now < until:
            self.figure.play("rush")
            self.figure.move(direction * _DASH_SPEED)
            yield None
        if attack.dash:
            self.figure.play("idle", fade=0.4)
        yield attack.rest / tempo

    def _wind_up(self, clip: str, seconds: float) -> None:
        """Play a clip at the speed that makes its blow fall after that long."""
        duration = self._model.value.clip(clip).duration
        self.figure.define(clip, then="idle", speed=duration * _HIT_FRACTION / seconds)
        self.figure.play(clip, restart=True)

    def _mark(self, attack: Attack, direction: Array, wind_up: float) -> None:
        if attack.rain:
            offsets = scatter(self._owner.time.random("rain"), attack.rain, _RAIN_SPREAD)
            offsets[0] = 0
            places, delays = np.array(self._hero.place) + offsets, np.arange(attack.rain) * _RAIN_GAP
        else:
            along = np.arange(0, attack.dash + 0.01, attack.radius * 1.25)
            places, delays = self._place + direction * (attack.ahead + along[:, None]), along / _DASH_SPEED
        self.hazards.mark(places, attack.radius, attack.damage, wind_up + delays)
