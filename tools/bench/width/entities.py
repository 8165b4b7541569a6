"""Entities and physics, which 0.1.0 lacks."""

from __future__ import annotations

import math
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

import engine
from tools.bench.width.case import EachFrame, Owner, Work, once, per_frame
from tools.bench.width.props import ROBOT, points, spots


def _boxes(owner: Owner, n: int, **same: Any) -> list[engine.Entity]:
    return [owner.world.spawn("box", point, **same) for point in points(n)]


@per_frame(1000, 10000, speedup=None)
def entities_at_rest(owner: Owner, n: int) -> None:
    _boxes(owner, n)


@per_frame(1000, 10000, speedup=None)
def entities_moved_singly(owner: Owner, n: int) -> EachFrame:
    boxes = _boxes(owner, n)
    return lambda draw: [setattr(box, "y", draw.time) for box in boxes]


@per_frame(100, 1000, speedup=None)
def entities_moved_and_read(owner: Owner, n: int) -> EachFrame:
    """Each read of a world position comes after a write."""
    boxes = _boxes(owner, n, parent=owner.world.spawn())
    return lambda draw: [setattr(box, "y", box.world_position.y + 0.01) for box in boxes]


@per_frame(10000, 100_000, speedup=None)
def entities_moved_as_arrays(owner: Owner, n: int) -> EachFrame:
    boxes = owner.world.spawn_many("box", points(n))
    return lambda draw: setattr(boxes, "positions", np.add(boxes.positions, (0, 0.01, 0)))


@per_frame(100, 1000, speedup=None)
def entities_stepping(owner: Owner, n: int) -> None:
    class Coin(engine.Entity):
        def step(self, dt: float) -> None:
            self.yaw += dt

    for point in points(n):
        Coin(owner.world, "cylinder", point)


@per_frame(100, 1000, speedup=None)
def entities_recoloured(owner: Owner, n: int) -> EachFrame:
    boxes = _boxes(owner, n)
    return lambda draw: [setattr(box, "color", (draw.time % 1, 0, 0)) for box in boxes]


@per_frame(10, 100, speedup=None)
def entities_animated(owner: Owner, n: int) -> None:
    for point in points(n):
        owner.world.spawn(ROBOT, point).play("run")


@per_frame(100, 1000, speedup=None)
def entities_spawned(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, 1000)
    return lambda draw: [box.release() for box in _boxes(owner, n)]


@per_frame(1000, 10000, speedup=None)
def one_spawn_among_entities(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, n)
    shots = deque([owner.world.spawn("sphere")])
    return lambda draw: (shots.popleft().release(), shots.append(owner.world.spawn("sphere", (draw.time, 1, 0))))


@per_frame(100, 1000, speedup=None)
def entities_reparented(owner: Owner, n: int) -> EachFrame:
    boxes, parents = _boxes(owner, n), _boxes(owner, 2)
    return lambda draw: [box.reparent(parents[owner.time.steps % 2]) for box in boxes]


@per_frame(100, 1000, speedup=None)
def entities_found(owner: Owner, n: int) -> EachFrame:
    names = [owner.world.spawn(None, name=f"thing{i}").name for i in range(n)]
    return lambda draw: [owner.world.find(name) for name in names]


@per_frame(1000, 10000, speedup=None)
def hover_among_entities(owner: Owner, n: int) -> EachFrame:
    for box in _boxes(owner, n):
        box.on_hover(int, int)
    return lambda draw: owner.key.move_mouse((600 + owner.time.steps % 50, 360))


@per_frame(100, 1000, speedup=None)
def bodies_awake(owner: Owner, n: int) -> None:
    _boxes(owner, n, body="dynamic", can_sleep=False)


@per_frame(100, 1000, speedup=None)
def bodies_pushed(owner: Owner, n: int) -> EachFrame:
    boxes = _boxes(owner, n, body="dynamic")
    return lambda draw: [box.apply_force((9, 0, 0)) for box in boxes]


@per_frame(100, 1000, speedup=None)
def bodies_kinematic(owner: Owner, n: int) -> EachFrame:
    owner.character.spawn(ROBOT, (0, 0))
    boxes = _boxes(owner, n, body="kinematic")
    return lambda draw: [setattr(box, "y", 3 + math.sin(draw.time)) for box in boxes]


@per_frame(10, 100, speedup=None)
def bodies_spawned(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, 1000, body="static")
    live: list[engine.Entity] = []

    def renew(draw: engine.DrawList) -> None:
        for ball in live:
            ball.release()
        live[:] = [owner.world.spawn("sphere", point, body="dynamic") for point in points(n, y=5)]

    return renew


@per_frame(100, 1000, speedup=None)
def triggers_waiting(owner: Owner, n: int) -> EachFrame:
    for coin in _boxes(owner, n, body="trigger"):
        coin.on_touch(id)
    hero = owner.character.spawn(ROBOT, (0, 0))
    return lambda draw: hero.move((2, 1))


@per_frame(100, 1000, speedup=None)
def triggers_spinning(owner: Owner, n: int) -> EachFrame:
    for coin in _boxes(owner, n, body="trigger", angular_velocity=(0, 3, 0)):
        coin.on_touch(id)
    hero = owner.character.spawn(ROBOT, (0, 0))
    return lambda draw: hero.move((2, 1))


@per_frame(10, 100, speedup=None)
def joints_driven(owner: Owner, n: int) -> None:
    for point in points(n, 3, y=3):
        owner.world.joint("hinge", owner.world.spawn("box", point, body="dynamic")).motor(speed=1, max_force=99)


@per_frame(4, 40, speedup=None)
def vehicles(owner: Owner, n: int) -> None:
    for x, z in spots(n, 6):
        chassis = owner.world.spawn("box", (x, 1, z), scale=(1.8, 0.5, 4), body="dynamic", mass=800)
        hubs = [(x + side, 0.5, z + end) for side in (-1, 1) for end in (-1.4, 1.4)]
        wheels = owner.world.spawn_many("cylinder", hubs, scale=(0.8, 0.3, 0.8), rotation=(0, 0, 1.57))
        owner.world.vehicle(chassis, wheels).engine_force = 3000


@per_frame(100, 1000, speedup=None)
def world_raycasts(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, 1000, body="static")
    origins = points(n, 1, y=5)
    return lambda draw: [owner.world.raycast(origin, (0.1, -1, 0)) for origin in origins]


@per_frame(100, 1000, speedup=None)
def world_shapecasts(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, 1000, body="static")
    origins = points(n, 1, y=5)
    return lambda draw: [owner.world.shapecast("sphere", origin, (0.1, -1, 0), size=1) for origin in origins]


@per_frame(100, 1000, speedup=None)
def world_overlaps(owner: Owner, n: int) -> EachFrame:
    _boxes(owner, 1000, body="static")
    centers = points(n, 1)
    return lambda draw: [owner.world.overlap("sphere", center, size=3) for center in centers]


@once(1000, 10000, speedup=None, repeatable=True)
def world_snapshot_restored(owner: Owner, n: int, folder: Path) -> Work:
    owner.start(engine.Scene())
    _boxes(owner, n, body="dynamic")
    return lambda: owner.world.restore(owner.world.snapshot())
