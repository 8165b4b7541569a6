"""The boundary of the walkable surface, as one-sided segments.

The voxels say where a floor ends. Where something solid ends it, the segment is cut from that thing's own face, so
clearances are exact however a wall lies on the grid. Where the floor just stops, the voxel's edge is a ledge.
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
    break_if,
    clamp,
    continue_if,
    each,
    kernel,
    leave,
    local_array,
    maximum,
    minimum,
    select,
    when,
)
from engine.world.navigation.geometry import NativeGeometry, Role, on_plane, polygon_edges
from engine.world.navigation.tables import Row, layout
from engine.world.navigation.voxels import FULL, SIDE, VOXEL, Voxels, step_of
from engine.world.plane import XZ, VariableXZ

LEAST_RADIUS = 0.2
"""More than a voxel's diagonal, so a centre this far from the boundary is over a floor. It is all that ledges ask."""

WALL = layout(
    x="f8",
    z="f8",
    along_x="f8",
    along_z="f8",
    length="f8",
    radius="f8",
    low="f4",
    high="f4",
    is_ledge="?",
    is_on_terrain="?",
)
"""It concerns bodies whose feet are between `low` and `high`. With a `radius` and no length it is a cylinder."""

_REACH = 1.5 * VOXEL  # of the search for the face that ends a floor
_MERGE_WINDOW = 96  # how many of the latest walls a new piece may extend


class Wall(Row):
    def __init__(self, walls: Array, index: Operand) -> None:
        super().__init__(walls, index, WALL)
        vars(self)["index"] = index

    @property
    def start(self) -> XZ:
        return XZ(self.x, self.z)

    @property
    def along(self) -> XZ:
        return XZ(self.along_x, self.along_z)

    @property
    def normal(self) -> XZ:
        return XZ(-self.along_z, self.along_x)

    def offset(self, point: XZ) -> XZ:
        """From the nearest point of the segment."""
        relative = point - self.start
        return relative - self.along * clamp(relative.dot(self.along), 0, self.length)

    def faces(self, point: XZ) -> Value:
        return self.normal.dot(point - self.start) >= -1e-9

    def concerns(self, point: XZ) -> Value:
        """Also a little way behind it: the end of something thinner than a voxel may have no wall of its own."""
        return self.normal.dot(point - self.start) >= -VOXEL

    def margin(self, radius: Value) -> Value:
        """How far from the segment a body's centre must stay."""
        return select(self.is_ledge, minimum(radius, LEAST_RADIUS), radius + self.radius)


class _Piece(NamedTuple):
    start: XZ
    along: XZ
    length: Value
    radius: Value
    is_ledge: Value


@kernel
def trace_walls(voxels: Voxels, geometry: NativeGeometry, walls: Array) -> Value:
    """Return the number of walls, or `FULL`."""
    count = Variable(I64(0))
    for z in each(I64(1), SIDE - 1):
        for x in each(I64(1), SIDE - 1):
            for _, floor in voxels.floors(x, z):
                links = floor.links
                continue_if(minimum(minimum(links[0], links[1]), minimum(links[2], links[3])) > 0)
                for direction in each(I64(4)):
                    continue_if(links[direction] > 0)
                    with when(count.value == walls.shape[0]):
                        leave(I64(FULL))
                    count.value += _trace_edge(voxels, geometry, walls, count.value, x, z, floor, direction)
    return count.value


def _trace_edge(
    voxels: Voxels,
    geometry: NativeGeometry,
    walls: Array,
    count: Value,
    x: Value,
    z: Value,
    floor: Row,
    direction: Value,
) -> Value:
    """Return the number of walls added: 0 or 1."""
    (step_x, step_z), y = step_of(direction), floor.top
    knee, head, top = y + voxels.step, y + voxels.height, Variable(F64(-math.inf))
    for _, other in voxels.column(x + step_x, z + step_z):
        top.value = select((other.top > knee) & (other.bottom < head), other.top, top.value)
    outward = XZ(step_x, step_z).to(F64)
    middle = (XZ(x, z).to(F64) + XZ(F64(0.5), F64(0.5)) + outward * 0.5) * VOXEL
    piece = _nearest_piece(geometry, middle, outward, knee, head, is_blocked=top.value > knee)
    # A low wall must not concern those who stand on top of it, nor any wall those on another floor.
    below = select(piece.is_ledge, 0.5, voxels.height / 2)
    above = select(piece.is_ledge, 0.5, clamp(top.value - knee, 0.25, voxels.height / 2))
    Wall(walls, count).is_on_terrain = floor.is_terrain  # the row is free, in case the piece is new
    return _add(walls, count, piece, y - below, y + above, tolerance=above / 3)


def _nearest_piece(
    geometry: NativeGeometry, middle: XZ, outward: XZ, knee: Value, head: Value, is_blocked: Value
) -> _Piece:
    """The part near a voxel's edge of the nearest outline between knee and head, or else that edge itself."""
    point, half_edge = middle - outward * (VOXEL / 4), XZ(-outward.z, outward.x) * (VOXEL / 2)
    first, last, polygon = VariableXZ(middle - half_edge), VariableXZ(middle + half_edge), local_array(F64, 18)
    nearest, radius = Variable(F64(_REACH)), Variable(F64(0))
    with when(is_blocked):
        for face in geometry.near(point, point, _REACH):
            (left, right), (bottom, top), (near, far) = map(face.extent, range(3))
            is_aside = (
                maximum(maximum(left - point.x, point.x - right), maximum(near - point.z, point.z - far)) > _REACH
            )
            continue_if(is_aside | (top < knee) | (bottom > head) | ~face.has(Role.SOLID))
            for one, other in polygon_edges(polygon, face.clip(1, knee, head, polygon)):
                start, line = on_plane(one), on_plane(other) - on_plane(one)
                share = clamp((point - start).dot(line) / maximum(line.dot(line), 1e-18), 0, 1)
                # Of edges that are equally near, the longer says more.
                distance = (point - start - line * share).length() - face.radius - 1e-5 * minimum(line.length(), 1)
                with when(distance < nearest.value):
                    nearest.value, radius.value, first.value, last.value = distance, face.radius, start, start + line

    is_reversed = (last.value - first.value).cross(point - first.value) < 0
    start, end = last.value.where(is_reversed, first.value), first.value.where(is_reversed, last.value)
    length = (end - start).length()
    along = (end - start).unit().where(length > 1e-7)
    foot = clamp((point - start).dot(along), 0, length)
    begin, finish = maximum(foot - _REACH, 0), minimum(foot + _REACH, length)
    return _Piece(start + along * begin, along, finish - begin, radius.value, nearest.value == _REACH)


def _add(walls: Array, count: Value, piece: _Piece, low: Value, high: Value, tolerance: Value) -> Value:
    """Extend a wall that the piece continues, or else add one."""
    is_new = Variable(BOOL(True))
    for age in each(minimum(count, _MERGE_WINDOW)):
        wall = Wall(walls, count - 1 - age)
        offset, turn = piece.start - wall.start, piece.along - wall.along
        begin = offset.dot(wall.along)
        continue_if(((offset - wall.along * begin).length() > 1e-4) | (turn.dot(turn) > 1e-7))
        continue_if((begin > wall.length + VOXEL / 2) | (begin + piece.length < -VOXEL / 2))
        continue_if((wall.is_ledge != piece.is_ledge) | (wall.radius != piece.radius))
        is_new.value = maximum(abs(wall.low - low), abs(wall.high - high)) > tolerance
        with when(~is_new.value):
            start = wall.start + wall.along * minimum(begin, 0)
            wall.set(x=start.x, z=start.z, length=maximum(wall.length, begin + piece.length) - minimum(begin, 0))
        break_if(~is_new.value)
    with when(is_new.value):
        wall = Wall(walls, count)
        wall.set(x=piece.start.x, z=piece.start.z, along_x=piece.along.x, along_z=piece.along.z, length=piece.length)
        wall.set(radius=piece.radius, low=low, high=high, is_ledge=piece.is_ledge)
    return is_new.value.to(I64)
