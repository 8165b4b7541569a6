"""Things that blows throw about and break: crates, barrels, loose stones and the imps' nests."""

from dataclasses import dataclass

import numpy as np
from pyglm import glm

from engine import Emitter, Entity, Owner
from game.rules.journal import Journal
from game.rules.loot import Loot
from game.tables import Breakable, Move

_DUST = Emitter(
    count=14,
    life=0.9,
    velocity=(0, 1, 0),
    spread=2.5,
    drag=3,
    sizes=(0.5, 1.1),
    colors=((0.8, 0.7, 0.6, 0.5), (0.6, 0.55, 0.5, 0)),
)
_SHARDS, _SHARD_TIME = 7, 4.0
_THROW = 0.6  # metres a second for each of a move's knock-back
LAVA_LEVEL = -3.0


@dataclass(eq=False)
class Target:
    entity: Entity
    kind: str
    wounds: float = 0.0


class Breakables:
    def __init__(self, owner: Owner, journal: Journal, loot: Loot) -> None:
        """A level's objects of the class `loose` are of the kind that their names begin with."""
        self._owner, self._journal, self._loot = owner, journal, loot
        names = [thing.name for thing in owner.map.objects("loose")]
        self._targets = {(entity := owner.world.find(name)): Target(entity, name.split("-")[0]) for name in names}
        if names:
            owner.time.every(1, self._forget_lost)

    def add(self, entity: Entity, kind: str) -> None:
        self._targets[entity] = Target(entity, kind)

    def positions_of(self, kind: str) -> list[glm.vec3]:
        return [target.entity.position for target in self._targets.values() if target.kind == kind]

    def near(self, feet: glm.vec3, reach: float) -> list[Target]:
        """Those that a blow from there can reach, nearest first."""
        if not self._targets:
            return []
        touched = self._owner.world.overlap("sphere", feet + glm.vec3(0, 0.9, 0), size=2 * reach)
        found = [self._targets[each] for each in touched if each in self._targets]
        return sorted(found, key=lambda target: glm.distance(target.entity.position, feet))

    def strike(self, move: Move, feet: glm.vec3, direction: glm.vec2) -> None:
        for target in self.near(feet, move.reach):
            away = (target.entity.position - feet).xz
            away /= max(glm.length(away), 1e-6)
            if move.arc == 360 or glm.dot(away, direction) >= 1 - move.arc / 180:  # near enough to the cosine
                self._wound(target, move, glm.vec3(away.x, 0.6, away.y) * (move.knock_back * _THROW))

    def hashed_state(self) -> object:
        return [(target.kind, target.wounds) for target in self._targets.values()]

    def _wound(self, target: Target, move: Move, velocity: glm.vec3) -> None:
        entity, kind = target.entity, self._journal.tables.breakables.value[target.kind]
        target.wounds += move.damage * self._journal.power
        middle = entity.to_world((0, 0.5, 0))
        self._owner.world.burst(_DUST, middle)
        if kind.health and target.wounds >= kind.health:
            self._shatter(target, kind, middle, velocity)
            return
        self._owner.sound.play("block", pitch=0.55, at=middle)
        if entity.body == "dynamic":
            entity.apply_impulse(velocity * entity.mass, at=middle)

    def _shatter(self, target: Target, kind: Breakable, middle: glm.vec3, velocity: glm.vec3) -> None:
        owner, random = self._owner, self._owner.time.random("shards")
        self._remove(target.entity)
        offsets = random.uniform(-0.35, 0.35, (_SHARDS, 3))
        shards = owner.world.spawn_many(
            "box",
            offsets + middle.to_list(),
            scale=random.uniform(0.6, 1.2, (_SHARDS, 3)) * kind.shard,
            yaw=random.uniform(0, 3, _SHARDS),
            color=kind.color,
            body="dynamic",
            velocity=offsets * 8 + velocity,
            angular_velocity=offsets * 30,
        )
        owner.time.after(_SHARD_TIME, shards.release)
        owner.sound.play("slam", pitch=1.9, at=middle, priority=1)
        if kind.gold:
            self._loot.drop("coin", owner.map.nearest_positions(np.array([middle]), 0.3), kind.gold)
        self._journal.report("smash", kind.id)

    def _forget_lost(self) -> None:
        """Those that have fallen into the lava, or that an edit of the level has removed."""
        self._targets = {each: target for each, target in self._targets.items() if each in self._owner.world}
        for entity in [entity for entity in self._targets if entity.y < LAVA_LEVEL]:
            self._remove(entity)

    def _remove(self, entity: Entity) -> None:
        del self._targets[entity]
        entity.release()
