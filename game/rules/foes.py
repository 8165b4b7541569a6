"""The foes of an area: spawning, attacks and drops."""

import math
from collections.abc import Iterable

import numpy as np

from engine import MobColumns, MobEvents, Owner
from game.rules import tactics
from game.rules.hero import Hero
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.rules.missiles import Missiles
from game.rules.vectors import Array, lengths, scatter, unit
from game.tables import Pack

_MIN_SPAWN_DISTANCE = 9.0  # no foe appears nearer to the hero than this, if there is room farther off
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
        mob = self._owner.mob
        for pack in (self._journal.tables.packs.value[name] for name in packs):
            count = max(pack.count - len(mob.living(pack.mob)), 0) if pack.hunts else pack.count
            ids = mob.spawn(pack.mob, self._places(pack, count))
            mob.columns["scale"][mob.columns.rows(ids)] = 0.05 if rising else 1
            mob.columns["hunts"][mob.columns.are(pack.mob)] |= pack.hunts

    def kill_all(self) -> None:
        self._owner.mob.columns["health"] = 0
        self.arrows.take(np.ones(len(self.arrows.rows), bool))

    def positions_of(self, kind: str) -> Array:
        """Where the living of a kind are, or with no kind all the living."""
        mobs = self._owner.mob.columns
        living = mobs["health"] > 0
        return mobs["position"].compress(living & mobs.are(kind) if kind else living, 0)

    def step(self, dt: float) -> None:
        hero = self._hero
        self._owner.mob.set_target(hero.place if hero.alive else None, hero.figure.body.radius)
        if dt and len(self.arrows.rows):
            stopped = self.arrows.fly(dt)
            near = lengths(self.arrows.rows["position"] - hero.xz) < hero.figure.body.radius + 0.15
            if np.count_nonzero(near) and hero.figure.state != "roll":
                self._damage_hero(self.arrows.rows["damage"][near], self.arrows.rows["position"][near])
                stopped |= near
            self.arrows.take(stopped)

    def _places(self, pack: Pack, count: int) -> Array:
        level, random = self._owner.map, self._owner.time.random("packs")
        radius, tries = self._journal.tables.mobs.value[pack.mob].radius, 3 * count + 16
        if pack.spread:
            markers = [thing.position for thing in level.objects() if thing.name == pack.place]
            centres = np.resize(np.array(markers or [level.object(pack.place).position]), (tries, 2))
            places = level.nearest_open(centres + scatter(random, tries, pack.spread), radius)
        else:
            places = level.random_points(random, tries, radius, within=level.object(pack.place))
        too_near = lengths(places - self._hero.xz) < _MIN_SPAWN_DISTANCE
        return places[np.argsort(too_near, kind="stable")[:count]]

    def _behave(self, mobs: MobColumns, dt: float) -> None:
        hero = tactics.HeroOffsets(mobs, self._hero.xz)
        tactics.arrive(mobs, dt)
        tactics.keep_distance(mobs, hero)
        tactics.turn_slowly(mobs, hero)
        for row in tactics.charge(mobs, hero, dt):
            if hero.distances[row] < mobs.stat("radius")[row] + self._hero.figure.body.radius + 0.2:
                tactics.end_charge(mobs, row)
                self._hero.hurt(float(mobs.stat("damage")[row]), mobs["position"][row])

    def _attack(self, blows: MobEvents) -> None:
        mobs, places = self._owner.mob.columns, blows.positions[:, ::2]
        speeds = mobs.stat("arrow_speed")[mobs.rows(blows.ids)]
        if np.count_nonzero(shooting := speeds > 0):
            velocities = unit(self._hero.xz - places) * speeds[:, None]
            self.arrows.launch(places[shooting], velocities[shooting], blows.amounts[shooting])
            self._owner.sound.play("arrow", at=blows.positions[shooting][0])
        self._damage_hero(blows.amounts[~shooting], places[~shooting])

    def _damage_hero(self, amounts: Array, sources: Array) -> None:
        """Of the hits in one step, only the strongest counts."""
        if len(amounts):
            self._hero.hurt(float(amounts.max()), sources[amounts.argmax()])

    def _show_damage(self, wounds: MobEvents) -> None:
        stride = math.ceil(len(wounds) / _MAX_DAMAGE_NUMBERS)
        places, amounts = wounds.positions[::stride].tolist(), wounds.amounts[::stride].tolist()
        for (x, y, z), amount in zip(places, amounts, strict=True):
            self._owner.text.popup(f"{amount:.0f}", (x, y + 1.3, z), color=(1, 0.93, 0.7))

    def _reward(self, deaths: MobEvents) -> None:
        owner, journal, mobs = self._owner, self._journal, self._owner.mob.columns
        rows, random, places = mobs.rows(deaths.ids), owner.time.random("loot"), deaths.positions[:, ::2]
        gold = (mobs.stat("gold")[rows] + random.random(len(rows))).astype(int)
        self._loot.drop("coin", places[gold > 0], gold[gold > 0])
        self._loot.drop("potion", places[random.random(len(rows)) < mobs.stat("potion")[rows]])
        owner.sound.play("mob_death", at=deaths.positions[0])
        self._hero.heal(len(deaths) * _HEALING_PER_KILL)
        journal.progress.kills += len(deaths)
        journal.earn(int(mobs.stat("xp")[rows].sum()))
        quest = journal.quest
        journal.report("slay", quest.target, int(np.count_nonzero((deaths.kinds == quest.target) | (not quest.target))))
