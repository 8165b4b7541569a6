"""Line of sight: batches of segments against the faces of the tiles that they cross."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Value,
    Variable,
    clamp,
    continue_if,
    each,
    floor,
    kernel,
    leave,
    maximum,
    minimum,
    otherwise,
    select,
    sqrt,
    when,
)
from engine.world.navigation.geometry import (
    BINS,
    BORDER,
    TILE,
    Face,
    NativeGeometry,
    Tile,
    TileGeometry,
    bins_near,
    on_plane,
)
from engine.world.plane import XZ, one_or_each
from engine.world.points import Bounds
from engine.world.vectors import Vector, cross, dot, subtract

_FEW = 4  # not worth sorting by tile
_EDGE = 1e-7  # so that no line slips between two triangles


def unobstructed(
    geometry_of: Callable[[Tile], TileGeometry], area: Bounds, starts: Doubles, ends: Doubles, roles: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Tell which segments meet no face with their role. Nothing lies outside `area`."""
    clear, pairs = np.ones(len(starts), bool), np.empty((8 * len(starts), 3), np.int64)
    while (count := _list_tiles(starts, ends, *area, pairs)) > len(pairs):
        pairs = np.empty((count, 3), np.int64)
    pairs, first = pairs[:count], 0
    if count > _FEW:
        pairs = pairs[((pairs[:, 0] << 32) + pairs[:, 1]).argsort()]
    while first < count:
        tile = pairs.item(first, 0), pairs.item(first, 1)
        first = _occlude(geometry_of(tile).native, pairs, first, starts, ends, roles, clear)
    return clear


@kernel
def _list_tiles(starts: Array, ends: Array, x0: Value, z0: Value, x1: Value, z1: Value, pairs: Array) -> Value:
    """Write each (tile's x, tile's z, row) while there is room, and return how many there are."""

    def tiles(one: Value, other: Value, low: Value, high: Value) -> Iterator[Value]:
        first, last = (floor(clamp(end(one, other), low, high) / TILE).to(I64) for end in (minimum, maximum))
        return each(first, last + 1)

    count = Variable(I64(0))
    for row in each(starts.shape[0]):
        start, end = on_plane(_load(starts, row)), on_plane(_load(ends, row))
        line = end - start
        depth = select(abs(line.z) < 1e-12, 1e-12, line.z)
        for z in tiles(start.z, end.z, z0, z1):
            edges = z.to(F64) * TILE - 1e-6, z.to(F64) * TILE + TILE
            one, other = (start.x + line.x * clamp((edge - start.z) / depth, 0, 1) for edge in edges)
            for x in tiles(one, other, x0, x1):
                with when(count.value < pairs.shape[0]):
                    pairs[count.value, 0], pairs[count.value, 1], pairs[count.value, 2] = x, z, row
                count.value += 1
    return count.value


@kernel
def _occlude(
    geometry: NativeGeometry, pairs: Array, first: Value, starts: Array, ends: Array, roles: Array, clear: Array
) -> Value:
    """Test the pairs from `first` on that are of its tile, and return where the next tile's begin."""
    x, z = (pairs[first, axis].to(F64) * TILE - BORDER for axis in (0, 1))
    for place in each(first, pairs.shape[0]):
        with when((pairs[place, 0] != pairs[first, 0]) | (pairs[place, 1] != pairs[first, 1])):
            leave(place)
        row = pairs[place, 2]
        role = roles[one_or_each(roles, row)]
        continue_if(~clear[row])
        start, end = (subtract(_load(points, row), [x, F64(0), z]) for points in (starts, ends))
        line, is_hit = subtract(end, start), Variable(BOOL(False))
        low, high = minimum(start[1], end[1]), maximum(start[1], end[1])
        track = on_plane(line)
        rise = track * (line[1] / track.dot(track))  # for each metre along x and z; not finite if the line is upright
        for column, bin_row in bins_near(on_plane(start), on_plane(end), 1e-6):
            middle, bin = XZ(column.to(F64) + 0.5, bin_row.to(F64) + 0.5), bin_row * BINS + column
            lowest = start[1] + rise.dot(middle - on_plane(start)) - (abs(rise.x) + abs(rise.z)) * 0.51
            lowest = select(lowest - 1e-6 > low, lowest - 1e-6, low)
            continue_if(is_hit.value | (geometry.tops[bin] < lowest))
            for face in geometry.faces_in(bin):
                bottom, top = face.extent(1)
                continue_if(is_hit.value | (top < lowest) | (bottom > high) | (face.roles & role == 0))
                with when(face.radius > 0):
                    is_hit.value = _meets_cylinder(face, start, line)
                with otherwise():
                    is_hit.value = _meets_triangle(face, start, line)
        clear[row] = ~is_hit.value
    return pairs.shape[0]


def _load(points: Array, row: Value) -> Vector:
    return [points[row, axis] for axis in range(3)]


def _meets_triangle(face: Face, start: Vector, line: Vector) -> Value:
    """Möller and Trumbore's test, from either side."""
    (first, second), offset = face.edges(), subtract(start, face.corner(0))
    p, q = cross(line, second), cross(offset, first)
    scale = 1 / dot(first, p)
    u, v, share = dot(offset, p) * scale, dot(line, q) * scale, dot(second, q) * scale
    is_crossing = (abs(scale) < 1e12) & (share > _EDGE) & (share < 1 - _EDGE)
    return is_crossing & (u >= -_EDGE) & (v >= -_EDGE) & (u + v <= 1 + _EDGE)


def _meets_cylinder(face: Face, start: Vector, line: Vector) -> Value:
    heading, to_axis = on_plane(line), on_plane(subtract(face.corner(0), start))
    squared = maximum(heading.dot(heading), 1e-18)
    middle = to_axis.dot(heading) / squared
    aside = to_axis - heading * middle
    half = sqrt((face.radius * face.radius - aside.dot(aside)) / squared)  # NaN for a miss
    one, other = (start[1] + line[1] * clamp(share, 0, 1) for share in (middle - half, middle + half))
    bottom, top = face.extent(1)
    return (middle - half < 1) & (middle + half > 0) & (minimum(one, other) < top) & (maximum(one, other) > bottom)
