"""The narrow phase: the floor under an upright cylinder and the walls around it, found among triangles."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.native import (
    BOOL,
    F64,
    I32,
    I64,
    Array,
    Pointer,
    Record,
    Value,
    Variable,
    clamp,
    continue_if,
    each,
    kernel,
    local_array,
    maximum,
    minimum,
    select,
    sqrt,
    subroutine,
    vector,
    when,
)
from engine.world import bevels
from engine.world.plane import XZ, VariableXZ
from engine.world.vectors import cross, dot

SKIN = 1e-4
"""An overlap this small, in metres, counts as touching."""
LEDGE_INSET = 0.02
"""A ledge must reach this far under the cylinder to carry it, so the seams of a stacked wall are no ladder."""

_TOLERANCE = 1e-3  # of heights, which colliders hold in 32 bits
_VERTICAL = 1e-4  # a triangle whose normal has a smaller y has no height at a point
_VERTEX = F64[4]  # x, y, z, 1

TRIANGLE = np.dtype(
    [
        ("corners", "f8", (3, 4)),
        *((name, "f8") for name in ("x0", "y0", "z0", "x1", "y1", "z1")),  # its bounding box
        ("slope_x", "f8"),
        ("slope_z", "f8"),
        ("up", "f8"),  # the normal's y; negative only for the underside of a closed solid
        ("winding", "f8"),  # 1 on top of a closed solid, -1 underneath it, and otherwise 0
        ("row", "i8"),
        ("layer", "i4"),
        ("is_dynamic", "i4"),
    ]
)


def record_at(table: Array, index: Value | int, dtype: np.dtype[np.void]) -> Record:
    """A row of a structured array, which reaches a kernel as `as_table` gives it."""
    return Record(table.row(index, dtype.itemsize // 8).address, dtype)


def as_table(records: np.ndarray) -> np.ndarray:
    return records.view(np.float64).reshape(len(records), records.itemsize // 8)


class Nearby(NamedTuple):
    """Some of a table's triangles."""

    table: Record
    indices: Pointer
    length: Value

    def triangles(self, point: XZ, reach: Value) -> Iterator[Record]:
        """Loop over those whose boxes, seen from above, come within `reach` of a point."""
        for place in each(self.length):
            triangle = self.table[self.indices[place]]
            continue_if(is_beyond(triangle, point, reach))
            yield triangle


class Cylinder(NamedTuple):
    """Below `step` it is only its axis, like a pair of legs."""

    radius: Value
    height: Value
    step: Value
    least_up: Value
    """The normal's y on the steepest floor that can be walked on."""


class Floor(NamedTuple):
    y: Value
    slope_x: Value
    slope_z: Value
    up: Value
    row: Value
    """Of its collider, or -1 for the ground."""

    @property
    def slope(self) -> XZ:
        return XZ(self.slope_x, self.slope_z)


class Wall(NamedTuple):
    depth: Value
    normal_x: Value
    normal_z: Value
    """The normal is level, and zero if the wall crosses the axis."""
    row: Value
    """Of its collider, or -1 for the ground."""
    is_dynamic: Value

    @property
    def normal(self) -> XZ:
        return XZ(self.normal_x, self.normal_z)


def choose(condition: Value, first: Wall, second: Wall) -> Wall:
    return Wall(*(select(condition, one, other) for one, other in zip(first, second, strict=True)))


class _Best:
    """A variable that holds a tuple of values."""

    def __init__(self, initial: tuple[Value, ...]) -> None:
        self._parts = [Variable(part) for part in initial]

    def get(self) -> list[Value]:
        return [part.value for part in self._parts]

    def set(self, *values: Value) -> None:
        for part, value in zip(self._parts, values, strict=True):
            part.value = value


def is_beyond(triangle: Record, point: XZ, reach: Value) -> Value:
    beside: Value = (triangle.x0 > point.x + reach) | (triangle.x1 < point.x - reach)
    return beside | (triangle.z0 > point.z + reach) | (triangle.z1 < point.z - reach)  # type: ignore[no-any-return]


@subroutine
def find_floor(
    near: Nearby, shape: Cylinder, x: Value, z: Value, feet: Value, reach: Value, ground: Floor
) -> tuple[Floor, Floor]:
    """Return the floor under the axis, at most `reach` above the feet; and the support, which may be a ledge."""
    axis, best = XZ(x, z), _Best(ground)
    for triangle in near.triangles(axis, F64(SKIN)):
        continue_if((triangle.up < _VERTICAL) | (triangle.y0 > feet + reach + _TOLERANCE))
        continue_if(_offset_to(triangle, axis).length() > 1e-9)
        y = _height(triangle, axis)
        with when((y <= feet + reach + _TOLERANCE) & (y > Floor(*best.get()).y - 1e-6)):
            best.set(y, triangle.slope_x, triangle.slope_z, triangle.up, triangle.row)

    under, radius = Floor(*best.get()), shape.radius - LEDGE_INSET * minimum(shape.radius * 2.5, 1)
    is_walkable, shape = under.up >= shape.least_up, _over_bevels(near, shape, axis, feet)
    for triangle in near.triangles(axis, radius):
        continue_if((triangle.up < shape.least_up) | (triangle.y1 <= Floor(*best.get()).y))
        offset = _offset_to(triangle, axis)
        continue_if(offset.length() >= radius)
        edge, plane = _height(triangle, axis + offset), under.y + under.slope.dot(offset)
        continue_if(is_walkable & (edge <= plane + _TOLERANCE))  # the same floor goes on, as over a hill's crest
        highest = maximum(feet + _clearance(triangle, shape), select(is_walkable, plane + shape.step, -math.inf))
        y = minimum(edge, _height(triangle, axis))  # a ramp lifts the feet only as they reach it
        with when((edge <= highest + _TOLERANCE) & (y > Floor(*best.get()).y + 1e-6)):
            best.set(y, triangle.slope_x, triangle.slope_z, triangle.up, triangle.row)
    return under, Floor(*best.get())


@subroutine
def find_wall(
    near: Nearby, shape: Cylinder, x: Value, z: Value, feet: Value, under: Floor, motion_x: Value, motion_z: Value
) -> Wall:
    """Return the deepest overlap of the cylinder, from its step height up.

    A dynamic body is ignored while the motion leads away from it, so one that leans on a character cannot hold it.
    """
    axis, best = XZ(x, z), _Best(Wall(F64(0), F64(0), F64(0), I64(-1), BOOL(False)))
    shape = _over_bevels(near, shape, axis, feet)
    top, first, second = feet + shape.height - _TOLERANCE, local_array(_VERTEX, 8), local_array(_VERTEX, 8)
    # Going uphill, the step height is measured from the slope ahead.
    above_floor = select(under.up >= shape.least_up, _above(axis, under.y + shape.step, under.slope), _everywhere())
    above_ramp = _above_ramp(near, shape, axis, feet)
    for triangle in near.triangles(axis, shape.radius):
        continue_if((triangle.y1 <= feet + shape.step + _TOLERANCE) | (triangle.y0 >= top))
        bottom = feet + _clearance(triangle, shape) + _TOLERANCE
        count = _clip(triangle.corners.view(_VERTEX), I32(3), vector(F64, [0, 1, 0, -bottom]), second)
        count = _clip(second, count, vector(F64, [0, -1, 0, top]), first)
        count = _clip(first, count, above_floor, second)
        count = _clip(second, count, above_ramp, first)

        nearest = VariableXZ(XZ(shape.radius, shape.radius))
        for corner in each(count):
            start, end = (_flat(first[n]) - axis for n in (corner, select(corner + 1 < count, corner + 1, 0)))
            nearest.value = _shorter(_nearest_on_edge(start, end), nearest.value)
        y = _height(triangle, axis)
        crosses = (abs(triangle.up) >= _VERTICAL) & _covers(triangle, axis) & (y > bottom) & (y < top)
        away = (-nearest.value).where(~crosses & (nearest.value.length() > 1e-9))

        is_dynamic, depth, normal = triangle.is_dynamic != 0, shape.radius - away.length(), away.unit()
        is_moving = XZ(motion_x, motion_z).is_nonzero()
        continue_if(is_dynamic & is_moving & (normal.dot(XZ(motion_x, motion_z)) >= 0))
        with when(depth > Wall(*best.get()).depth):
            best.set(depth, normal.x, normal.z, triangle.row, is_dynamic)
    return Wall(*best.get())


@subroutine
def is_inside(near: Nearby, x: Value, y: Value, z: Value) -> Value:
    """Whether a point is inside a closed solid: more tops than undersides lie above it."""
    point = XZ(x + 3.7e-6, z + 6.1e-6)  # off the diagonals of boxes, where two triangles would count
    winding = Variable(F64(0))
    for triangle in near.triangles(point, F64(0)):
        continue_if((triangle.winding == 0) | (triangle.y1 < y))
        with when(_covers(triangle, point) & (_height(triangle, point) > y)):
            winding.value += triangle.winding
    return winding.value > 0


@kernel
def add_triangles(
    table: Array,
    first: Value,
    points: Array,
    indices: Array,
    matrix: Array,
    area: Array,
    row: Value,
    layer: Value,
    is_closed: Value,
    is_dynamic: Value,
) -> Value:
    """Transform a collider's triangles, and write those over an area from `first` on.

    Return where they end. If that is past the table's end, call again with a longer one.
    """
    x, y, z, origin = ([matrix[axis, column].to(F64) for axis in range(3)] for column in range(4))
    handedness = select(dot(cross(x, y), z) < 0, F64(-1), 1)
    end = Variable(first)
    for index in each(indices.shape[0]):
        corners = []
        for corner in range(3):
            u, v, w = (points[indices[index, corner], axis].to(F64) for axis in range(3))
            corners.append([x[axis] * u + y[axis] * v + z[axis] * w + origin[axis] for axis in range(3)])
        a, b, c = corners
        low = [minimum(minimum(a[axis], b[axis]), c[axis]) for axis in range(3)]
        high = [maximum(maximum(a[axis], b[axis]), c[axis]) for axis in range(3)]
        continue_if((high[0] < area[0]) | (high[2] < area[1]) | (low[0] > area[2]) | (low[2] > area[3]))
        end.value += 1
        continue_if(end.value > table.shape[0])

        triangle = record_at(table, end.value - 1, TRIANGLE)
        for corner, point in enumerate(corners):
            triangle.corners.view(_VERTEX)[corner] = vector(F64, [*point, 1])
        triangle.x0, triangle.y0, triangle.z0, triangle.x1, triangle.y1, triangle.z1 = *low, *high
        nx, ny, nz = cross([b[n] - a[n] for n in range(3)], [c[n] - a[n] for n in range(3)])
        up = handedness * ny / maximum(sqrt(nx * nx + ny * ny + nz * nz), 1e-30)
        has_height = abs(up) >= _VERTICAL
        triangle.slope_x, triangle.slope_z = select(has_height, -nx / ny, 0), select(has_height, -nz / ny, 0)
        triangle.up = select(is_closed, up, abs(up))
        triangle.winding = select(is_closed & has_height, select(up > 0, F64(1), -1), 0)
        triangle.row, triangle.layer, triangle.is_dynamic = row, layer.to(I32), is_dynamic.to(I32)
    return end.value


def _over_bevels(near: Nearby, shape: Cylinder, axis: XZ, feet: Value) -> Cylinder:
    """The shape, with a step that reaches the top of the bevels that it touches and can mount."""
    step, highest_foot = Variable(shape.step), feet + shape.step * (1 + bevels.ALLOWANCE) + _TOLERANCE
    for triangle in near.triangles(axis, reach := shape.radius + bevels.SETBACK):
        continue_if((triangle.y0 > highest_foot) | (triangle.y1 <= feet + step.value))
        continue_if((triangle.up < shape.least_up) | ~bevels.is_bevel(triangle.y1 - triangle.y0))
        with when(_offset_to(triangle, axis).length() < reach):
            step.value = minimum(triangle.y1 - feet, shape.height * 0.75)
    return shape._replace(step=step.value)


def _above_ramp(near: Nearby, shape: Cylinder, axis: XZ, feet: Value) -> Value:
    """The plane of the steepest ramp that begins within the radius. Its sides and underside are no walls."""
    plane, most = Variable(_everywhere()), Variable(shape.step)
    for triangle in near.triangles(axis, shape.radius):
        rise, y = _clearance(triangle, shape), _height(triangle, axis)
        with when(
            (rise > most.value) & (triangle.y0 <= feet + shape.step) & (y <= feet + _TOLERANCE) & (y + rise > feet)
        ):
            plane.value, most.value = _above(axis, y, XZ(triangle.slope_x, triangle.slope_z)), rise
    return plane.value


def _above(point: XZ, y: Value, slope: XZ) -> Value:
    """The half-space over a sloping plane, which has the height `y` at a point."""
    return vector(F64, [-slope.x, 1, -slope.z, slope.dot(point) - y - _TOLERANCE])


def _everywhere() -> Value:
    return vector(F64, [0, 0, 0, 1])


def _clearance(triangle: Record, shape: Cylinder) -> Value:
    """How far above the feet a triangle begins to be a wall. A ramp may rise more than a step within the radius."""
    rise = minimum(XZ(triangle.slope_x, triangle.slope_z).length() * shape.radius, shape.height * 0.75)
    return select(triangle.up >= shape.least_up, maximum(rise, shape.step), shape.step)


def _height(triangle: Record, point: XZ) -> Value:
    corner = triangle.corners.view(_VERTEX)[0]
    return corner.lane(1) + XZ(triangle.slope_x, triangle.slope_z).dot(point - _flat(corner))  # type: ignore[no-any-return]


def _flat(vertex: Value) -> XZ:
    return XZ(vertex.lane(0), vertex.lane(2))


def _edges(triangle: Record, point: XZ) -> list[tuple[XZ, XZ]]:
    a, b, c = (_flat(triangle.corners.view(_VERTEX)[n]) - point for n in range(3))
    return [(a, b), (b, c), (c, a)]


def _covers(triangle: Record, point: XZ) -> Value:
    a, b, c = (start.cross(end) for start, end in _edges(triangle, point))
    return ((a >= 0) & (b >= 0) & (c >= 0)) | ((a <= 0) & (b <= 0) & (c <= 0))


def _offset_to(triangle: Record, point: XZ) -> XZ:
    """From a point to the nearest of a triangle, seen from above."""
    a, b, c = (_nearest_on_edge(*edge) for edge in _edges(triangle, point))
    return _shorter(_shorter(a, b), c).where(~_covers(triangle, point))


def _nearest_on_edge(start: XZ, end: XZ) -> XZ:
    """To the origin."""
    along = end - start
    return start + along * clamp(-start.dot(along) / along.dot(along), 0, 1)


def _shorter(first: XZ, second: XZ) -> XZ:
    return first.where(first.dot(first) < second.dot(second), second)


def _clip(polygon: Pointer, count: Value, plane: Value, result: Pointer) -> Value:
    """Sutherland-Hodgman: keep the part of a polygon on a plane's positive side, and return its count of corners."""
    kept = Variable(I32(0))
    for corner in each(count):
        start, end = polygon[corner], polygon[select(corner + 1 < count, corner + 1, 0)]
        here, there = (p.lane(0) + p.lane(1) + p.lane(2) + p.lane(3) for p in (start * plane, end * plane))
        with when((here >= 0) & (kept.value < 8)):  # only rounding could give more than seven
            result[kept.value] = start
            kept.value += 1
        with when(((here >= 0) ^ (there >= 0)) & (kept.value < 8)):
            result[kept.value] = start + (end - start) * (here / (here - there))
            kept.value += 1
    return kept.value
