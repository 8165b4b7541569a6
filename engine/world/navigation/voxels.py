"""The first stage of the bake: rasterises faces into columns of solid intervals, and links the walkable tops."""

from __future__ import annotations

import math
from collections.abc import Iterator

from engine.native import (
    F64,
    I32,
    I64,
    Array,
    Bundle,
    Operand,
    Pointer,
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
    otherwise,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world import bevels
from engine.world.navigation.geometry import BINS, Face, NativeGeometry, Role, indices_between, polygon_edges
from engine.world.navigation.tables import Row, layout
from engine.world.vectors import cross, dot

VOXEL = 0.125
SIDE = int(BINS / VOXEL)
DIRECTIONS = (-1, 0), (1, 0), (0, -1), (0, 1)
"""Of the four links, as x and z. `direction ^ 1` is the opposite one."""
TOLERANCE = 1e-3
_SHIFT = 0.0023  # of the voxels, so that the faces of a level built on a grid do not lie on their borders
FULL = -1
"""What a kernel returns when a table has no more room."""

INTERVAL = layout(
    bottom="f4",
    top="f4",
    floor="f4",  # the highest walkable surface in it
    floor_low="f4",  # how low that surface dips within the voxel
    foothold="f4",  # the next such surface down, or the foot of a bevel
    ceiling="f4",  # minus infinity unless its top is walkable
    above="i4",
    links=("i4", 4),
    is_roof="?",
    is_terrain="?",
    collider="i4",  # the latest to have a face at its bottom
    is_lid="?",  # its bottom is the inside of that collider's top, which is closed
    was_lid="?",  # the same for an earlier collider
    is_grouped="?",
)
"""A solid stretch of one column. Gaps too low for the body count as solid. Interval 0 ends every column."""


class Voxels(Bundle):
    columns: Array
    """`[z, x]`: the lowest interval of each."""
    intervals: Array
    height: Value
    step: Value
    least_normal: Value
    """The y of the normal of the steepest walkable face."""
    least_terrain_normal: Value

    def interval(self, index: Operand) -> Row:
        return Row(self.intervals, index, INTERVAL)

    def column(self, x: Value, z: Value) -> Iterator[tuple[Value, Row]]:
        """Loop over a column's intervals, upwards."""
        upcoming = Variable(self.columns[z, x].to(I64))
        with repeat():
            index = upcoming.value
            break_if(index == 0)
            interval = self.interval(index)
            upcoming.value = interval.above
            yield index, interval

    def floors(self, x: Value, z: Value) -> Iterator[tuple[Value, Row]]:
        for index, interval in self.column(x, z):
            continue_if(interval.ceiling == -math.inf)
            yield index, interval


def floor_height(interval: Row) -> Value:
    """In the middle of the voxel."""
    return select(interval.top - interval.floor < TOLERANCE, (interval.floor + interval.floor_low) / 2, interval.top)


def step_of(direction: Value) -> tuple[Value, Value]:
    """`DIRECTIONS[direction]` in a kernel."""
    sign = (direction & 1) * 2 - 1
    return select(direction < 2, sign, 0), select(direction < 2, 0, sign)


@kernel
def voxelise(voxels: Voxels, geometry: NativeGeometry) -> Value:
    """Return the number of intervals, or `FULL`."""
    count, polygon = Variable(I64(1)), local_array(F64, 18)
    bottoms, tops = local_array(F64, SIDE), local_array(F64, SIDE)
    voxels.interval(0).set(bottom=math.inf, top=math.inf, is_lid=False, was_lid=False)
    for index in each(geometry.faces.shape[0]):
        face = Face(geometry.faces, index)
        continue_if(~face.has(Role.SOLID))
        normal, is_round, is_terrain = cross(*face.edges()), face.radius > 0, face.has(Role.TERRAIN)
        upward = normal[1] / maximum(sqrt(dot(normal, normal)), 1e-30)
        # A sheet is a floor whichever way it faces.
        least = select(is_terrain, voxels.least_terrain_normal, voxels.least_normal)
        is_floor = is_round | (select(face.has(Role.CLOSED), upward, abs(upward)) >= least)
        is_underside = ~face.has(Role.CONVEX) & (-upward >= least) & ~is_floor
        marks = {"is_roof": face.climb > voxels.step, "is_terrain": is_terrain, "collider": face.collider}
        marks["is_lid"] = face.has(Role.CLOSED) & (upward > TOLERANCE)
        lowest, highest = face.extent(1)
        is_uniform = is_round | (lowest == highest)
        is_bevel = is_floor & ~is_round & bevels.is_bevel(highest - lowest)
        bevel_foot = select(is_bevel, lowest - bevels.ALLOWANCE * voxels.step, -math.inf)
        for z in _voxels_between(*face.extent(2)):
            left, right, corners = _cross_section(face, z.to(F64) * VOXEL - _SHIFT, polygon)
            with when(~is_uniform):
                _height_ranges(polygon, corners, left, right, bottoms, tops)
            heads = voxels.columns.row(z, SIDE).view(I32)
            for x in _voxels_between(left, right):
                bottom, top = select(is_uniform, lowest, bottoms[x]), select(is_uniform, highest, tops[x])
                with when(count.value == voxels.intervals.shape[0]):
                    leave(I64(FULL))
                new, floor_low = voxels.interval(count.value), select(is_round, top, bottom)
                new.set(bottom=bottom, top=top, is_grouped=False, was_lid=False, **marks)
                new.set(floor=select(is_floor, top, -math.inf), floor_low=select(is_floor, floor_low, -math.inf))
                new.foothold = select(is_underside, bottom, bevel_foot)
                count.value += _insert(voxels, heads + x, count.value).to(I64)
    for index in each(1, count.value):
        interval = voxels.interval(index)
        above = voxels.interval(interval.above)
        # What is low enough to step on is walkable whatever its shape.
        is_walkable = (interval.top - interval.floor <= voxels.step) & ~(above.is_lid | above.was_lid)
        interval.ceiling = select(is_walkable, above.bottom, -math.inf)
    _link(voxels)
    return count.value


def _voxels_between(low: Value, high: Value) -> Iterator[Value]:
    return indices_between((low + _SHIFT) / VOXEL, (high + _SHIFT) / VOXEL, SIDE)


def _cross_section(face: Face, near: Value, polygon: Pointer) -> tuple[Value, Value, Value]:
    """The least and greatest x of a face in one row of voxels, and the number of corners of its `polygon` there."""
    left, right, corners = Variable(F64(math.inf)), Variable(F64(-math.inf)), Variable(I64(0))
    with when(face.radius > 0):
        aside = maximum(abs(face.corners[2] - (near + VOXEL / 2)) - VOXEL / 2, 0)
        half = sqrt(maximum(face.radius * face.radius - aside * aside, 0))
        left.value, right.value = face.corners[0] - half, face.corners[0] + half
    with otherwise():
        corners.value = face.clip(2, near, near + VOXEL, polygon)
        for corner in each(corners.value):
            x = polygon[3 * corner]
            left.value, right.value = minimum(x, left.value), maximum(x, right.value)
    return left.value, right.value, corners.value


def _height_ranges(
    polygon: Pointer, corners: Value, left: Value, right: Value, bottoms: Pointer, tops: Pointer
) -> None:
    """A convex polygon's highest and lowest points over each voxel lie on its edges."""
    for x in _voxels_between(left, right):
        bottoms[x], tops[x] = math.inf, -math.inf
    for start, end in polygon_edges(polygon, corners):
        low, high = minimum(start[0], end[0]), maximum(start[0], end[0])
        is_upright = high - low < 1e-9
        rate = (end[1] - start[1]) / (end[0] - start[0])
        for x in _voxels_between(low, high):
            first, last = (
                select(
                    is_upright,
                    own[1],
                    start[1] + (clamp((x + side).to(F64) * VOXEL - _SHIFT, low, high) - start[0]) * rate,
                )
                for side, own in enumerate((start, end))
            )
            bottoms[x], tops[x] = minimum(minimum(first, last), bottoms[x]), maximum(maximum(first, last), tops[x])


def _insert(voxels: Voxels, head: Pointer, index: Value) -> Value:
    """Put an interval in a column. Return false if it was merged into another, so that its row is free again."""
    new, below, current = voxels.interval(index), Variable(I64(0)), Variable(head.load().to(I64))
    with repeat():
        interval = voxels.interval(current.value)
        break_if(interval.top + voxels.height > new.bottom)
        below.value, current.value = current.value, interval.above
    interval = voxels.interval(current.value)
    is_apart: Value = interval.bottom >= new.top + voxels.height
    with when(is_apart):
        new.above = current.value
        with when(below.value == 0):
            head.store(index.to(I32))
        with otherwise():
            voxels.interval(below.value).above = index
    with otherwise():
        merged = Variable(index)
        with repeat():
            _merge(interval, voxels.interval(merged.value))
            merged.value = interval.above
            above = voxels.interval(merged.value)
            break_if(above.bottom >= interval.top + voxels.height)
            interval.above = above.above
    return is_apart


def _merge(own: Row, other: Row) -> None:
    drop, is_higher = own.bottom - other.bottom, other.top > own.top
    with when(abs(drop) < TOLERANCE):
        # A collider's own underside makes its top an eave or a sheet, but that of one which stands on it does not.
        is_same = own.collider == other.collider
        own.was_lid |= ~is_same & own.is_lid
        own.set(is_lid=other.is_lid & (own.is_lid | ~is_same), collider=other.collider)
    with otherwise(), when(drop > 0):
        own.set(is_lid=other.is_lid, was_lid=other.was_lid, collider=other.collider)
    own.is_roof = select(is_higher, other.is_roof, own.is_roof)
    own.is_terrain = select(is_higher, other.is_terrain, own.is_terrain)
    is_one_surface = (other.floor >= own.floor_low - TOLERANCE) & (own.floor >= other.floor_low - TOLERANCE)
    higher_low = select(other.floor > own.floor, other.floor_low, own.floor_low)
    own.floor_low = select(is_one_surface, minimum(own.floor_low, other.floor_low), higher_low)
    floor = maximum(own.floor, other.floor)
    # A bevel is its own foothold, from its foot, however its triangles divide it.
    lower = (select(y < floor - bevels.HIGHEST, y, -math.inf) for y in (own.floor, other.floor))
    own.set(foothold=maximum(maximum(*lower), maximum(own.foothold, other.foothold)), floor=floor)
    own.set(bottom=minimum(own.bottom, other.bottom), top=maximum(own.top, other.top))


def _link(voxels: Voxels) -> None:
    for z in each(I64(SIDE)):
        for x in each(I64(SIDE)):
            for index, own in voxels.floors(x, z):
                for direction in range(4):
                    own.links[direction] = 0
                for direction in 0, 2:
                    across, along = x + DIRECTIONS[direction][0], z + DIRECTIONS[direction][1]
                    with when((across >= 0) & (along >= 0)):
                        for neighbour, other in voxels.column(across, along):
                            room = minimum(own.ceiling, other.ceiling) - maximum(own.top, other.top)
                            is_level = _steps_up(voxels, own, other) & _steps_up(voxels, other, own)
                            with when((is_level | (own.is_terrain & other.is_terrain)) & (room >= voxels.height)):
                                own.links[direction], other.links[direction ^ 1] = neighbour, index


def _steps_up(voxels: Voxels, start: Row, end: Row) -> Value:
    """Whether it takes one step at most, or two by way of a bevel or a nosing, as modelled stairs have."""
    has_foothold = (end.foothold - start.top <= voxels.step) & (end.top - end.foothold <= voxels.step)
    can_step: Value = (end.top - start.top <= voxels.step) | has_foothold
    return can_step
