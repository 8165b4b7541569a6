"""The colliders' geometry in one tile: the input of the bake, and what blocks lines of sight."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntFlag
from functools import cached_property, reduce

import numpy as np

from engine.native import (
    F64,
    I64,
    Array,
    Bundle,
    Packed,
    Pointer,
    Value,
    Variable,
    clamp,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
)
from engine.world.navigation.tables import Records, Row, add_to_bin, as_bytes, layout, sort_into_bins
from engine.world.plane import XZ
from engine.world.points import Bounds
from engine.world.vectors import Vector, subtract

Tile = tuple[int, int]

TILE = 16.0
BORDER = 1.0
"""A tile is baked with this much of its surroundings, so that it knows the walls just outside it."""
BINS = int(TILE + 2 * BORDER)  # a side, each 1 m wide


class Role(IntFlag):
    SOLID = 1
    OPAQUE = 2
    CLOSED = 4  # part of a closed volume, so what lies behind it is not a room
    CONVEX = 8
    TERRAIN = 16


FACE = layout(corners=("f8", 9), radius="f8", height="f4", climb="f4", roles="i4", collider="i4")
"""A triangle, clockwise from outside, or, with a `radius`, an upright cylinder from its first corner up to its second.

If it belongs to a map's obstacle, that has a `height` above the ground, and `climb` is the step that it takes to get
on top of it. One that is too high is a roof: a floor only for a point that is on it. The faces of one `collider`, which
is a number within the tile, come together.
"""


def tile_bounds(tile: Tile) -> Bounds:
    """With the border."""
    x, z = tile[0] * TILE, tile[1] * TILE
    return x - BORDER, z - BORDER, x + TILE + BORDER, z + TILE + BORDER


class TileGeometry:
    def __init__(self, faces: Records, is_at_rest: bool = True) -> None:
        """The x and z of `faces` are measured from the least corner of `tile_bounds`."""
        self.faces = faces
        self.is_at_rest = is_at_rest
        """Whether the same faces are likely in the next run, so that their bake is worth keeping on disk."""

    @cached_property
    def native(self) -> Packed:
        faces = as_bytes(self.faces)
        tops = np.full(BINS * BINS, -np.inf)
        starts, members = sort_into_bins(BINS * BINS, lambda *bins: _bin_faces(faces, tops, *bins))
        return NativeGeometry.pack(faces=faces, starts=starts, members=members, tops=tops)


class Face(Row):
    def __init__(self, faces: Array, index: Value) -> None:
        super().__init__(faces, index, FACE)

    def has(self, role: Role) -> Value:
        return I64(self.roles) & role.value != 0

    def extent(self, axis: int) -> tuple[Value, Value]:
        values, margin = [self.corners[3 * corner + axis] for corner in range(3)], 0 if axis == 1 else self.radius
        return reduce(minimum, values) - margin, reduce(maximum, values) + margin

    def corner(self, index: int) -> Vector:
        return [self.corners[3 * index + axis] for axis in range(3)]

    def edges(self) -> tuple[Vector, Vector]:
        return subtract(self.corner(1), self.corner(0)), subtract(self.corner(2), self.corner(0))

    def clip(self, axis: int, low: Value, high: Value, polygon: Pointer) -> Value:
        """Write the part between two planes as a polygon of up to six (x, y, z), and return their number."""
        count = Variable(I64(0))
        for edge in each(I64(3)):
            ends = [[self.corners[3 * at + k] for k in range(3)] for at in (edge, select(edge == 2, 0, edge + 1))]
            first, second = ends[0][axis], ends[1][axis]
            continue_if((maximum(first, second) < low) | (minimum(first, second) > high))
            for own, other in ends, ends[::-1]:
                inside = clamp(own[axis], low, high)
                share = select(inside == own[axis], 0, (inside - own[axis]) / (other[axis] - own[axis]))
                for k in range(3):
                    polygon[3 * count.value + k] = own[k] + (other[k] - own[k]) * share
                count.value += 1
        return count.value


def polygon_edges(polygon: Pointer, count: Value) -> Iterator[tuple[Vector, Vector]]:
    for index in each(count):
        following = select(index + 1 == count, 0, index + 1)
        yield [polygon[3 * index + k] for k in range(3)], [polygon[3 * following + k] for k in range(3)]


class NativeGeometry(Bundle):
    faces: Array
    starts: Array
    members: Array
    tops: Array
    """The greatest y of the faces in each bin."""

    def near(self, start: XZ, end: XZ, reach: float) -> Iterator[Face]:
        """Loop over the faces within `reach` of a line, along with others, and over some more than once."""
        for column, row in bins_near(start, end, reach):
            yield from self.faces_in(row * BINS + column)

    def faces_in(self, bin: Value) -> Iterator[Face]:
        for place in each(self.starts[bin], self.starts[bin + 1]):
            yield Face(self.faces, self.members[place])


def bins_near(start: XZ, end: XZ, reach: float) -> Iterator[tuple[Value, Value]]:
    """Loop over the columns and rows of the bins within `reach` of a line."""
    line = end - start
    depth = select(abs(line.z) < 1e-12, 1e-12, line.z)
    for row in _bins_between(minimum(start.z, end.z) - reach, maximum(start.z, end.z) + reach):
        edges = row.to(F64) - reach, row.to(F64) + (1 + reach)
        one, other = (start.x + line.x * clamp((z - start.z) / depth, 0, 1) for z in edges)
        for column in _bins_between(minimum(one, other) - reach, maximum(one, other) + reach):
            yield column, row


def indices_between(low: Value, high: Value, count: int) -> Iterator[Value]:
    """Loop over those of `count` unit intervals that a range touches."""
    return each(clamp(low, 0, count).to(I64), clamp(high + 1, 0, count).to(I64))


def _bins_between(low: Value, high: Value) -> Iterator[Value]:
    return indices_between(low, high, BINS)


@kernel
def _bin_faces(faces: Array, tops: Array, places: Array, members: Array) -> None:
    for index in each(faces.shape[0]):
        face = Face(faces, index)
        # One that only touches a bin's near side, as a terrain's do, is left out. A search has a reach that finds it.
        across, along = ((low, maximum(high - 1e-9, low)) for low, high in (face.extent(0), face.extent(2)))
        _, top = face.extent(1)
        for row in _bins_between(*along):
            for column in _bins_between(*across):
                add_to_bin(places, members, row * BINS + column, index)
                tops[row * BINS + column] = maximum(tops[row * BINS + column], top)


def on_plane(point: Vector) -> XZ:
    return XZ(point[0], point[2])
