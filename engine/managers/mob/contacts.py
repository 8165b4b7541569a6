"""Ray casts, overlaps, triggers and pushes for mobs, which have no colliders in the physics world."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.arrays import Doubles, Floats
from engine.base.lifetime import is_freed
from engine.managers.mob.columns import MobColumns, MobState, Rows
from engine.managers.world.ray_hit import RayHit
from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Value,
    Variable,
    break_if,
    ceil,
    clamp,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world.bodies import KIND_CODES, Blocks, Bodies
from engine.world.navigation.colliders import HEAVY
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ
from engine.world.rows import NO_ROWS
from engine.world.solids import Capsule, Compound, Cylinder, Solid, Sphere
from engine.world.vectors import Vector, dot, subtract

if TYPE_CHECKING:
    from engine.managers.mob.handle import Mob
    from engine.managers.world import World

_Volume = list[list[tuple[Doubles, float]]]
"""Convex parts, each of which is what some boxes have in common. A box comes with the radius that rounds it."""


class MobContacts:
    """To these queries a living mob is an upright cylinder of its kind's `radius` and `body_height`."""

    def __init__(self, columns: Callable[[], MobColumns], handle: Callable[[int], Mob]) -> None:
        self._columns, self._handle = columns, handle
        self._triggers: dict[object, _Trigger] = {}

    def clear(self) -> None:
        self._triggers.clear()

    def raycast(
        self, world: World, origin: glm.vec3, direction: glm.vec3, distance: float, radius: float
    ) -> RayHit | None:
        """A ray that starts inside a mob passes out of it, so that a mob can shoot."""
        if not len(mobs := self._columns()) or world.scope.hidden:
            return None
        line, answer = np.array([*origin, *direction, distance, radius]), np.empty(2)
        if (row := _cast(*_bodies(mobs), line, answer)) < 0:
            return None
        (length, cap_normal), (x, z) = answer.tolist(), mobs["position"][row].tolist()
        center = origin + direction * length
        normal = glm.vec3(0, cap_normal, 0) if cap_normal else glm.normalize(glm.vec3(center.x - x, 0, center.z - z))
        return RayHit(center - normal * radius, normal, length, mob=self._handle(mobs["id"][row]))

    def overlap(
        self, world: World, center: glm.vec3, half_extents: glm.vec3, rotation: glm.quat, radius: float
    ) -> list[Mob]:
        if not len(mobs := self._columns()) or world.scope.hidden:
            return []
        axes = np.array(glm.mat3_cast(rotation), np.float64).T
        rows = _touching_box(mobs, np.array([center, half_extents, *axes]), radius, is_swept=False)
        return list(map(self._handle, mobs["id"][rows].tolist()))

    def notify_triggers(self, world: World) -> None:
        """Call the `on_touch` and `on_leave` listeners of triggers, with a handle for each mob that came or went."""
        if is_freed(world) or not (core := world.core).listeners:
            return
        listeners = core.listeners.get("touch", {}), core.listeners.get("leave", {})
        self._triggers = {entity: trigger for entity, trigger in self._triggers.items() if not is_freed(entity)}
        for row in sorted(listeners[0].keys() | listeners[1].keys()):
            if is_freed(world) or core.bodies[row].kind != "trigger":
                continue
            trigger = self._triggers.get(entity := core.handle(row)) or self._triggers.setdefault(entity, _Trigger())
            for signals, ids in zip(listeners, trigger.changes(self._columns(), core.bodies, row), strict=True):
                for mob in map(self._handle, ids):
                    if row in signals and mob.alive:
                        signals[row].emit(mob)


class _Trigger:
    """The mobs within one, and its volume for as long as it stays as it is."""

    def __init__(self) -> None:
        self._inside: set[int] = set()
        self._volume: _Volume = []
        self._placed: object = None

    def changes(self, mobs: MobColumns, bodies: Bodies, row: int) -> tuple[list[int], list[int]]:
        """The ids of those that came in the last step, and of those that went. One that passed through did both."""
        solid, matrix = bodies[row].solid, bodies.hierarchy.matrices[row]
        if self._placed != (placed := (solid, matrix.tobytes())):
            self._placed, self._volume = placed, _volume_of(solid, matrix)
        before, passed = self._inside, _touching_volume(mobs, self._volume, is_swept=True)
        if not before and not len(passed):
            return [], []
        self._inside = set(mobs["id"][_touching_volume(mobs, self._volume)].tolist())
        came = set(mobs["id"][passed].tolist()) - before
        return sorted(came), sorted((before | came) - self._inside)


def touching_collider(mobs: MobColumns, bodies: Bodies, row: int) -> Rows:
    """The rows of the mobs that touch a collider. A mesh is its box."""
    return _touching_volume(mobs, _volume_of(bodies[row].solid, bodies.hierarchy.matrices[row]))


def _volume_of(solid: Solid | None, matrix: Floats) -> _Volume:
    wide, volume = matrix.astype(np.float64), []
    scales = np.maximum(np.sqrt((wide * wide).sum(axis=0)[:3]), 1e-9)
    for part in solid.parts if isinstance(solid, Compound) else filter(None, [solid]):
        low, high = part.bounds
        half, axes = (high - low) / 2 * scales, (wide[:, :3] / scales).T
        center = (wide[:, :3] * (low + high) / 2).sum(axis=1) + wide[:, 3]
        volume.append([(np.array([center, half, *axes]), 0.0)])
        if isinstance(part, Sphere | Capsule | Cylinder):
            radius = half[::2].min() if isinstance(part, Cylinder) else half.min()
            core = half - (radius, 0 if isinstance(part, Cylinder) else radius, radius)
            volume[-1].append((np.array([center, core, *axes]), radius))
    return volume


def _touching_volume(mobs: MobColumns, volume: _Volume, is_swept: bool = False) -> Rows:
    """If `is_swept`, those count that touched it at any time in their last move."""
    found = []
    for first, *others in volume:
        rows = _touching_box(mobs, *first, is_swept)
        for box in others if len(rows) else ():
            rows = np.intersect1d(rows, _touching_box(mobs, *box, is_swept), assume_unique=True)
        found.append(rows)
    return found[0] if len(found) == 1 else np.unique(np.concatenate([NO_ROWS, *found]))


def _bodies(mobs: MobColumns) -> tuple[object, ...]:
    sizes = mobs.kinds.column("radius"), mobs.kinds.column("body_height")
    return mobs["position"], mobs["height"], mobs["state"], mobs["kind"], *sizes


class _Body:
    """One mob inside a kernel, from the arrays of `_bodies`."""

    def __init__(self, arrays: tuple[Array, ...], row: Value) -> None:
        positions, heights, states, kinds, radii, body_heights = arrays
        kind = clamp(kinds[row].to(I64), 0, radii.shape[0] - 1)
        self.place, self.feet = XZ.load(positions, row).to(F64), heights[row].to(F64)
        self.radius, self.head = maximum(radii[kind].to(F64), LEAST_RADIUS), self.feet + body_heights[kind].to(F64)
        self.is_dead = states[row] == MobState.DIE.value


@kernel
def _cast(*arrays: Array) -> Value:
    """Return the row of the first mob on a line, or -1. The answer is the distance, and the normal's y."""
    *columns, line, answer = arrays
    start, y, heading, climb = XZ(line[0], line[2]), line[1], XZ(line[3], line[5]), line[4]
    squared, rate = maximum(heading.dot(heading), 1e-18), 1 / select(abs(climb) < 1e-12, 1e-12, climb)
    nearest, found = Variable(line[6]), Variable(I64(-1))
    for row in each(columns[0].shape[0]):
        body = _Body(tuple(columns), row)
        middle, radius = (body.place - start).dot(heading) / squared, body.radius + line[7]
        aside = body.place - start - heading * middle
        continue_if(~(aside.dot(aside) < radius * radius) | body.is_dead)
        half = sqrt((radius * radius - aside.dot(aside)) / squared)
        under, over = (body.feet - line[7] - y) * rate, (body.head + line[7] - y) * rate
        enter, leave = maximum(middle - half, minimum(under, over)), minimum(middle + half, maximum(under, over))
        with when((enter >= 0) & (enter <= leave) & (enter < nearest.value)):
            nearest.value, found.value, answer[0] = enter, row, enter
            answer[1] = select(enter > middle - half, select(climb < 0, F64(1), -1), 0)
    return found.value


def _touching_box(mobs: MobColumns, box: Doubles, radius: float, is_swept: bool) -> Rows:
    """`box` is a centre, half extents and three axes, and is rounded by `radius`."""
    rows, starts = np.empty(len(mobs), np.intp), mobs["_last_position" if is_swept else "position"]
    return rows[: _overlap(float(radius), box, starts, rows, *_bodies(mobs))] if len(mobs) else rows


@kernel
def _overlap(rounding: Value, box: Array, starts: Array, rows: Array, *columns: Array) -> Value:
    center, half, *axes = ([box[row, column] for column in range(3)] for row in range(5))
    count, extent = Variable(I64(0)), sqrt(dot(half, half)) + rounding

    def nearest_in_box(point: Vector) -> Vector:
        along = [clamp(dot(subtract(point, center), axis), -size, size) for axis, size in zip(axes, half, strict=True)]
        return [center[k] + dot(along, [axis[k] for axis in axes]) for k in range(3)]

    for row in each(rows.shape[0]):
        body = _Body(columns, row)
        back, offset = XZ.load(starts, row).to(F64) - body.place, body.place - XZ(center[0], center[2])
        reach = extent + body.radius + abs(back.x) + abs(back.z)
        continue_if(~(offset.dot(offset) <= reach * reach) | body.is_dead)
        samples, touches = clamp(ceil(back.length() / body.radius), 1, 512), Variable(BOOL(False))
        for sample in each(samples.to(I64)):
            place, y = body.place + back * (sample.to(F64) / samples), Variable(clamp(center[1], body.feet, body.head))
            for _ in range(3):  # alternating projections between the axis and the box converge on the closest points
                x, nearest_y, z = nearest_in_box([place.x, y.value, place.z])
                y.value = clamp(nearest_y, body.feet, body.head)
            beside, above = maximum((XZ(x, z) - place).length() - body.radius, 0), nearest_y - y.value
            touches.value |= beside * beside + above * above <= rounding * rounding
        rows[count.value] = row
        count.value += touches.value.to(I64)
    return count.value


def push_bodies(mobs: MobColumns, world: World) -> None:
    """Give each light dynamic body that mobs walk into at least their speed, away from them."""
    bodies = world.bodies
    rows = np.flatnonzero(bodies.kinds == KIND_CODES["dynamic"])
    rows = rows[bodies.matching(rows, Blocks.WALKING, ["dynamic"])]
    if not len(rows) or not len(mobs):
        return
    boxes = bodies.boxes(rows)
    order, pushes = boxes[:, 0, 0].argsort(kind="stable"), np.zeros((len(rows), 3))
    widest = float((boxes[:, 1, 0] - boxes[:, 0, 0]).max())
    _find_pushes(widest, boxes[order], pushes, mobs["velocity"], mobs["shove"], *_bodies(mobs))
    for place in np.flatnonzero(pushes[:, 2]).tolist():
        (x, z, speed), owner = pushes[place].tolist(), bodies.owner(int(rows[order[place]]))
        if bodies[owner].mass < HEAVY and (length := math.sqrt(x * x + z * z)) > 1e-6:
            entity, away = world.core.handle(owner), glm.vec3(x, 0, z) / length
            if (deficit := speed - glm.dot(entity.velocity, away)) > 0:
                entity.velocity += away * deficit


@kernel
def _find_pushes(widest: Value, boxes: Array, pushes: Array, velocities: Array, shoves: Array, *columns: Array) -> None:
    """`boxes` are sorted by their least x. Each gets the sum of the directions in which it is pushed, and a speed."""
    for row in each(velocities.shape[0]):
        body = _Body(columns, row)
        continue_if(body.is_dead)
        first, end = Variable(I64(0)), Variable(boxes.shape[0])
        with repeat():
            break_if(first.value == end.value)
            middle = first.value + end.value >> 1
            is_before = boxes[middle, 0, 0].to(F64) < body.place.x - body.radius - widest
            first.value, end.value = select(is_before, middle + 1, first.value), select(is_before, end.value, middle)
        for index in each(first.value, boxes.shape[0]):
            low, high = ([boxes[index, side, axis].to(F64) for axis in range(3)] for side in (0, 1))
            break_if(~(low[0] <= body.place.x + body.radius))
            offset = XZ(clamp(body.place.x, low[0], high[0]), clamp(body.place.z, low[2], high[2])) - body.place
            depth = body.radius - offset.length()
            continue_if(~(depth > 0) | (high[1] <= body.feet) | (low[1] >= body.head))
            away = (XZ(low[0] + high[0], low[2] + high[2]) * 0.5 - body.place).unit()
            speed = (XZ.load(velocities, row) + XZ.load(shoves, row)).to(F64).dot(away)
            (XZ.load(pushes, index) + away).store(pushes, index)
            pushes[index, 2] = maximum(maximum(speed, 0) + depth * 4, pushes[index, 2])
