"""The foes of an area: spawning, attacks and drops."""

import math
from collections.abc import Iterable

import numpy as np
from pyglm import glm

from engine import MobColumns, MobEvents, Owner
from game.rules import tactics
from game.rules.hero import Hero
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.rules.missiles import HEIGHT, Missiles
from game.rules.places import markers, place_of
from game.rules.vectors import Array, lengths, scatter
from game.tables import Pack

_MIN_SPAWN_DISTANCE = 9.0  # no foe appears nearer to the hero than this, if there is room farther off
_RETURN_DISTANCE = 20.0  # the same where a hero who has fallen comes back: beyond the sight of all
_CLIMB_COST = 6.0  # metres of walking that a metre up or down is taken for
_HEALING_PER_KILL = 0.003
_MAX_DAMAGE_NUMBERS = 5  # over one blow's victims; more could not be read


class Foes:
    def __init__(self, owner: Owner, journal: Journal, hero: Hero, loot: Loot) -> None:
        self._owner, self._journal, self._hero, self._loot = owner, journal, hero, loot
        self.arrows = Missiles(owner.map)
        owner.mob.define(journal.tables.mobs)
        tactics.add_columns(owner.mob)
        owner.mob.add_behavior(self._behave)
        owner.mob.on("attacked", self._attack)
        owner.mob.on("hurt", self._show_damage)
        owner.mob.on("died", self._reward)

    def spawn_packs(self, packs: Iterable[str], *, rising: bool = False) -> None:
        mob, is_return = self._owner.mob, self._journal.progress.deaths and not rising
        clearance = _RETURN_DISTANCE if is_return else _MIN_SPAWN_DISTANCE
        for pack in (self._journal.tables.packs.value[name] for name in packs):
            count = max(pack.count - len(mob.living(pack.mob)), 0) if pack.hunts else pack.count
            ids = mob.spawn(pack.mob, self._places(pack, count, clearance))
            mob.columns["scale"][mob.columns.rows(ids)] = 0.05 if rising else 1
            mob.columns["hunts"][mob.columns.are(pack.mob)] |= pack.hunts

    def kill_all(self) -> None:
        self._owner.mob.columns["health"] = 0
        self.arrows.take(np.ones(len(self.arrows.rows), bool))

    def nearest(self, kind: str) -> glm.vec3 | None:
        """Where the nearest living one of a kind is, or with no kind of any."""
        mobs, hero = self._owner.mob.columns, self._hero.position
        living = mobs["health"] > 0
        if not len(rows := (living & mobs.are(kind) if kind else living).nonzero()[0]):
            return None
        climbs = abs(mobs["height"].take(rows) - hero.y)
        row = rows[(lengths(mobs["position"].take(rows, 0) - (hero.x, hero.z)) + _CLIMB_COST * climbs).argmin()]
        return glm.vec3(mobs["position"].item(row, 0), mobs["height"].item(row), mobs["position"].item(row, 1))

    def step(self, dt: float) -> None:
        hero, feet, radius = self._hero, self._hero.position, self._hero.figure.body.radius
        self._owner.mob.set_target(feet if hero.alive and hero.has_acted else None, radius)
        if dt and len(self.arrows.rows):
            stopped = self.arrows.fly(dt)
            offsets = self.arrows.rows["position"] - (feet.x, feet.y + HEIGHT, feet.z)
            near = lengths(offsets[:, ::2]) < radius + 0.15
            if np.count_nonzero(near) and hero.figure.state != "roll":
                near &= abs(offsets[:, 1]) < HEIGHT
                self._damage_hero(self.arrows.rows["damage"][near], self.arrows.rows["position"][near])
                stopped |= near
            self.arrows.take(stopped)

    def _places(self, pack: Pack, count: int, clearance: float) -> Array:
        level, random = self._owner.map, self._owner.time.random("packs")
        radius, tries = self._journal.tables.mobs.value[pack.mob].radius, 3 * count + 16
        if pack.spread:
            centres = np.array(markers(level, pack.place) or [place_of(level, level.object(pack.place))])
            offsets = np.insert(scatter(random, tries, pack.spread), 1, 0, axis=1)
            places = level.nearest_positions(np.resize(centres, (tries, 3)) + offsets, radius)
            # The top of a wall is a floor too, but one that nobody could come down from.
            places = places[np.isfinite(level.flow_field(self._hero.position, radius=radius).distances(places))]
        else:
            places = level.random_positions(random, tries, radius, within=level.object(pack.place))
        too_near = np.maximum(clearance - lengths(places[:, ::2] - self._hero.place.to_list()), 0)
        return places[np.argsort(too_near, kind="stable")[:count]]

    def _behave(self, mobs: MobColumns, dt: float) -> None:
        hero = tactics.HeroOffsets(mobs, self._hero.position)
        tactics.arrive(mobs, dt)
        tactics.keep_distance(mobs, hero)
        tactics.turn_slowly(mobs, hero)
        for row in tactics.charge(mobs, hero, dt):
            if hero.distances[row] < mobs.stat("radius")[row] + self._hero.figure.body.radius + 0.2:
                tactics.end_charge(mobs, row)
                self._hero.hurt(float(mobs.stat("damage")[row]), mobs["position"][row])

    def _attack(self, blows: MobEvents) -> None:
        mobs = self._owner.mob.columns
        speeds = mobs.stat("arrow_speed")[mobs.rows(blows.ids)]
        for archer in speeds.nonzero()[0].tolist():
            feet = glm.vec3(blows.positions[archer].tolist())
            self.arrows.launch(feet, self._hero.position - feet, speeds.item(archer), blows.amounts.item(archer))
            self._owner.sound.play("arrow", at=feet)
        self._damage_hero(blows.amounts[speeds == 0], blows.positions[speeds == 0])

    def _damage_hero(self, amounts: Array, sources: Array) -> None:
        """Of the hits in one step, only the strongest counts."""
        if len(amounts):
            self._hero.hurt(float(amounts.max()), sources[amounts.argmax(), ::2])

    def _show_damage(self, wounds: MobEvents) -> None:
        stride = math.ceil(len(wounds) / _MAX_DAMAGE_NUMBERS)
        places, amounts = wounds.positions[::stride].tolist(), wounds.amounts[::stride].tolist()
        for (x, y, z), amount in zip(places, amounts, strict=True):
            self._owner.text.popup(f"{amount:.0f}", (x, y + 1.3, z), color=(1, 0.93, 0.7))

    def _reward(self, deaths: MobEvents) -> None:
        owner, journal, mobs = self._owner, self._journal, self._owner.mob.columns
        rows, random, places = mobs.rows(deaths.ids), owner.time.random("loot"), deaths.positions
        gold = (mobs.stat("gold")[rows] + random.random(len(rows))).astype(int)
        self._loot.drop("coin", places[gold > 0], gold[gold > 0])
        self._loot.drop("potion", places[random.random(len(rows)) < mobs.stat("potion")[rows]])
        owner.sound.play("mob_death", at=deaths.positions[0])
        self._hero.heal(len(deaths) * _HEALING_PER_KILL)
        journal.progress.kills += len(deaths)
        journal.earn(int(mobs.stat("xp")[rows].sum()))
        quest = journal.quest
        journal.report("slay", quest.target, int(np.count_nonzero((deaths.kinds == quest.target) | (not quest.target))))
