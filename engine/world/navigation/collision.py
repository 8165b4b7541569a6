"""Circles against the navigation surface: standing, pushing out, and moving without crossing anything.

Queries take points `[n, 4]`: x, y and z, and the height to assume where there is no floor. A y of infinity asks for
the top floor.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Operand,
    Value,
    Variable,
    any_lane,
    break_if,
    ceil,
    clamp,
    continue_if,
    each,
    kernel,
    lane_numbers,
    maximum,
    minimum,
    repeat,
    select,
    when,
)
from engine.world.navigation.bake import CELL, WALL_RANGE
from engine.world.navigation.surface import LANES, NO_SPAN, SAME_FLOOR, Floor, NativeSurface, load_point, store_point
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ, VariableXZ, one_or_each

SKIN = 1e-4
"""An overlap this small counts as touching."""
GRAZE = 2e-3
"""The overlap that a line may have."""

_PUSHES = 4
_DEEPEST_BURIAL = 8 * WALL_RANGE
_STRIDE = 0.85 * LEAST_RADIUS  # too short to get from one side of a wall to the other
_SQUEEZE = 0.01
_LONGEST_MOVE = 100.0  # in one step


def floor_of(surface: NativeSurface, points: Array, row: Value) -> tuple[XZ, Floor]:
    point, y = load_point(points, row)
    return point, surface.floor_under(point, y, points[row, 3].to(F64))


@kernel
def find_floors(surface: NativeSurface, points: Array, heights: Array) -> None:
    for row in each(points.shape[0]):
        _, floor = floor_of(surface, points, row)
        heights[row] = floor.height


@kernel
def pick_floors(surface: NativeSurface, points: Array, chances: Array, layers: Value) -> Value:
    """Set each y to that of one of `layers` floors, by a number from 0 to 1, or to NaN where there are not so many.

    Return the most floors that any point has.
    """
    most = Variable(I64(0))
    for row in each(points.shape[0]):
        chosen, count, y = (chances[row] * layers.to(F64)).to(I64), Variable(I64(0)), Variable(F64(math.nan))
        point, _ = load_point(points, row)
        for _, span in surface.spans_at(point):
            continue_if(span.is_roof)
            y.value = select(count.value == chosen, span.height_at(point), y.value)
            count.value += 1
        points[row, 1], most.value = y.value, maximum(count.value, most.value)
    return most.value


@kernel
def find_same_floor(surface: NativeSurface, query: Array, points: Array, same: Array) -> None:
    """Two places are on different floors if, above or below either, another floor is nearer to the other's height."""
    center, floor = floor_of(surface, query, I64(0))
    for row in each(points.shape[0]):
        (point, y), is_same = load_point(points, row), Variable(BOOL(True))
        with when(abs(y - floor.height) > 2 * SAME_FLOOR):
            for place, wanted in (center, y), (point, floor.height):
                for _, span in surface.spans_at(place):
                    gain = abs(y - floor.height) - abs(span.height_at(place) - wanted)
                    is_same.value &= span.is_roof | (gain < SAME_FLOOR)
        same[row] = is_same.value


@kernel
def find_open(surface: NativeSurface, points: Array, radii: Array, found: Array) -> None:
    for row in each(points.shape[0]):
        point, floor = floor_of(surface, points, row)
        depth, _ = surface.deepest_overlap(point, floor.height, radii[one_or_each(radii, row)])
        found[row] = (depth <= SKIN) & _is_outside(surface, point, floor)


@kernel
def push_out(surface: NativeSurface, points: Array, radii: Array, pushed: Array, buried: Array) -> None:
    """`buried` tells whose centre is still on no floor."""
    for row in each(points.shape[0]):
        (point, floor), radius = floor_of(surface, points, row), radii[one_or_each(radii, row)]
        place, reach = VariableXZ(point), Variable(F64(WALL_RANGE))
        with repeat():
            break_if((floor.span != NO_SPAN) | (reach.value > _DEEPEST_BURIAL))
            nearest = _nearest_wall(surface, point, floor.height, reach.value)
            is_inside = nearest.is_behind | nearest.is_ledge
            margin = select(nearest.is_ledge, LEAST_RADIUS, maximum(radius, 1e-6))
            place.value = (nearest.point + nearest.normal * margin).where(nearest.is_found & is_inside, point)
            break_if(nearest.is_found)
            reach.value *= 2
        for _ in each(_PUSHES):
            depth, way = surface.deepest_overlap(place.value, floor.height, radius)
            break_if(depth <= SKIN)
            place.value += way * depth
        ending = surface.floor_near(place.value, floor.height)
        store_point(pushed, row, place.value, ending.height)
        buried[row] = ~_is_outside(surface, place.value, ending)


class _NearestWall(NamedTuple):
    is_found: Value
    point: XZ
    normal: XZ
    is_behind: Value
    is_ledge: Value


def _nearest_wall(surface: NativeSurface, point: XZ, y: Value, reach: Value) -> _NearestWall:
    least, foot, normal = Variable(reach), VariableXZ(point), VariableXZ(point)
    is_behind, is_ledge = Variable(BOOL(False)), Variable(BOOL(False))
    for wall in surface.walls_near(point, y, reach):
        offset = wall.offset(point)
        gap = offset.length() - wall.radius
        behind = ~wall.faces(point) | (gap < 1e-9)
        score = abs(gap) + select(behind, F64(1e-7), 0)  # the two sides of a sheet are equally near
        with when(score < least.value):
            radial = offset.unit().where(offset.is_nonzero(), XZ(F64(1), F64(0)))
            normal.value = wall.normal.where(wall.along.is_nonzero(), radial)
            least.value, foot.value = score, point - offset + normal.value * wall.radius
            is_behind.value, is_ledge.value = behind, wall.is_ledge
    return _NearestWall(least.value < reach, foot.value, normal.value, is_behind.value, is_ledge.value)


def _is_outside(surface: NativeSurface, point: XZ, floor: Floor) -> Value:
    """Whether a point is on a floor, or in the sliver between the floor's last voxel and a wall."""
    is_outside = Variable(floor.span != NO_SPAN)
    with when(~is_outside.value):
        nearest = _nearest_wall(surface, point, floor.height, F64(LEAST_RADIUS))
        is_outside.value = nearest.is_found & ~nearest.is_behind & ~nearest.is_ledge
    return is_outside.value


def is_clear(surface: NativeSurface, start: XZ, end: XZ, y: Value, radius: Value, overlap: Operand = GRAZE) -> Value:
    """Whether a body touches no wall on a line of about a cell's length."""
    points = start + (end - start) * (lane_numbers(LANES).to(F64) / (LANES - 1))
    reach = radius + (end - start).length() / 2
    return ~any_lane(surface.clearance(points, (start + end) * 0.5, y, radius, reach) < -overlap)


def can_walk(surface: NativeSurface, start: XZ, start_y: Value, end: XZ, end_y: Value, radius: Value) -> Value:
    """Whether a straight walk touches no wall, and ends on the floor at `end_y`, which is NaN for any."""
    share, y = walk_towards(surface, start, start_y, end, radius)
    return (share == 1) & ~(abs(y - end_y) >= surface.most_rise)


def walk_towards(surface: NativeSurface, start: XZ, start_y: Value, end: XZ, radius: Value) -> tuple[Value, Value]:
    """The share of a straight walk that touches no wall, to within a cell, and the height of the floor there."""
    pieces = maximum(ceil((end - start).length() / CELL), 1)
    stride, y, done = (end - start) * (1 / pieces), Variable(start_y), Variable(F64(0))
    for _ in each(pieces.to(I64)):
        here = start + stride * done.value
        floor = surface.floor_near(here + stride * 0.5, y.value)
        can = Variable(floor.span != NO_SPAN)
        with when(surface.span(floor.span).room < radius + CELL / 2):
            can.value &= is_clear(surface, here, here + stride, floor.height, radius)
        break_if(~can.value)
        y.value, done.value = floor.height, done.value + 1
    return done.value / pieces, y.value


@kernel
def find_walkable(surface: NativeSurface, starts: Array, ends: Array, radii: Array, can: Array) -> None:
    for row in each(starts.shape[0]):
        radius = radii[one_or_each(radii, row)]
        can[row] = can_walk(surface, *load_point(starts, row), *load_point(ends, row), radius)


def slide(surface: NativeSurface, start: XZ, y: Value, wanted: XZ, radius: Value) -> tuple[XZ, Value, Value]:
    """Move a body along walls and ledges. Return its place, its height, and whether it stood on no floor."""
    radius, length = maximum(radius, LEAST_RADIUS), (wanted - start).length()
    strides = clamp(ceil(length / _STRIDE), 1, _LONGEST_MOVE / _STRIDE)
    stride = ((wanted - start) * minimum(1 / strides, _STRIDE / length)).where(length < math.inf)
    place, height, has_moved = VariableXZ(start), Variable(y), Variable(BOOL(False))
    for _ in each(strides.to(I64)):
        here = place.value
        there, depth = VariableXZ(here + stride), Variable(F64(0))
        for push in each(_PUSHES + 1):
            depth.value, way = surface.deepest_overlap(there.value, height.value, radius, here)
            break_if((depth.value <= SKIN) | (push == _PUSHES))
            move = there.value + way * depth.value - here
            there.value = here + move * minimum(_STRIDE / move.length(), 1)
        allowed = Variable(F64(_SQUEEZE))
        with when(depth.value > _SQUEEZE):  # one that is wedged may move, but no deeper
            allowed.value, _ = surface.deepest_overlap(here, height.value, radius)
        floor = surface.floor_near(there.value, height.value)
        break_if((depth.value > allowed.value) | (floor.span == NO_SPAN))
        place.value, height.value, has_moved.value = there.value, floor.height, True
    is_lost = Variable(BOOL(False))
    with when(~has_moved.value):
        is_lost.value = surface.floor_near(start, y).span == NO_SPAN
    return place.value, height.value, is_lost.value
