"""Characters and mobs."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

import engine
from tools.bench.width.case import EachFrame, Owner, per_frame
from tools.bench.width.props import ROBOT, horde, points, rocky, spots


def _running(walkers: list[engine.Character], velocity: Callable[[engine.Character], Any]) -> EachFrame:
    def run(draw: engine.DrawList) -> None:
        for one in walkers:
            one.move(velocity(one))
            one.play("run")

    return run


@per_frame(10, 100, 1000)
def characters_idle(owner: Owner, n: int) -> None:
    rocky(owner)
    for spot in spots(n):
        owner.character.spawn(ROBOT, spot).play("idle")


@per_frame(10, 100, 1000, speedup=5)
def characters_walking(owner: Owner, n: int) -> EachFrame:
    rocky(owner)
    walkers = [owner.character.spawn(ROBOT, spot) for spot in spots(n)]
    return _running(walkers, lambda one: (2, 1))


@per_frame(10, 100)
def characters_huddled(owner: Owner, n: int) -> EachFrame:
    rocky(owner)
    walkers = [owner.character.spawn(ROBOT, spot, team="a") for spot in spots(n, 0.7)]
    return _running(walkers, lambda one: -one.position.xz)


@per_frame(1, 10, 100)
def characters_spawned(owner: Owner, n: int) -> EachFrame:
    rocky(owner)
    owner.data.model(ROBOT)
    return lambda draw: [one.release() for one in [owner.character.spawn(ROBOT, spot) for spot in spots(n)]]


@per_frame(1000, 10000)
def mobs(owner: Owner, n: int) -> None:
    rocky(owner, 256)
    horde(owner, n)
    owner.mob.set_target((0, 0))


@per_frame(10, 100)
def mob_kinds(owner: Owner, n: int) -> None:
    owner.mob.define([engine.MobKind(f"kind{i}", ROBOT) for i in range(n)])
    for i, spot in enumerate(spots(n)):
        owner.mob.spawn(f"kind{i}", spot)


@per_frame(10, 100, speedup=3)
def mobs_spawned_singly(owner: Owner, n: int) -> EachFrame:
    horde(owner, 1000)
    return lambda draw: [owner.mob.despawn(id) for id in [owner.mob.spawn("robot", spot) for spot in spots(n)]]


@per_frame(100, 1000, speedup=3)
def mob_handles(owner: Owner, n: int) -> EachFrame:
    handles = [owner.mob.get(id) for id in horde(owner, 1000)[:n]]
    return lambda draw: [(mob.position, mob["health"]) for mob in handles]


@per_frame(10, 100)
def mobs_damaged_singly(owner: Owner, n: int) -> EachFrame:
    ids = horde(owner, 1000)[:n]
    return lambda draw: [owner.mob.damage(id, 1) for id in ids]


@per_frame(100, 1000)
def mob_within(owner: Owner, n: int) -> EachFrame:
    horde(owner, 1000)
    return lambda draw: [owner.mob.within(spot, 3) for spot in spots(n)]


@per_frame(10, 100)
def mob_follow(owner: Owner, n: int) -> EachFrame:
    ids, turn, route = horde(owner, 1000)[:n], count(), np.array(spots(10))
    return lambda draw: [owner.mob.follow(id, route + next(turn) * 1e-3) for id in ids]


@per_frame(10, 100, speedup=None)
def characters_routed(owner: Owner, n: int) -> None:
    goals = rocky(owner)
    for spot, goal in zip(spots(n), goals, strict=False):
        owner.character.spawn(ROBOT, spot).walk_to(goal, speed=3)


@per_frame(10, 100, speedup=None)
def characters_blended(owner: Owner, n: int) -> EachFrame:
    walkers = [owner.character.spawn(ROBOT, spot) for spot in spots(n)]
    for one in walkers:
        one.define("move", blend={"idle": 0, "run": 5})
        one.play("move")
        one.add_layer("head").play("idle")
    return lambda draw: [one.set_blend("move", draw.time % 5) for one in walkers]


@per_frame(1000, 10000, speedup=None)
def mobs_through_triggers(owner: Owner, n: int) -> None:
    horde(owner, n)
    owner.mob.set_target((0, 0))
    for point in points(100, 4):
        owner.world.spawn(None, point, body="trigger").on_touch(id)
