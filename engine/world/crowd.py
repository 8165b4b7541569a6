"""Crowd steering and separation. Points and directions are `[n, 2]` arrays of x and z.

Only arithmetic and square roots are used here, since those give the same bits on every processor.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.native import (
    F32,
    I32,
    Array,
    Pointer,
    Value,
    Variable,
    any_lane,
    clamp,
    continue_if,
    each,
    kernel,
    lane_numbers,
    maximum,
    minimum,
    rint,
    select,
    shuffle,
    when,
)
from engine.world.plane import XZ, VariableXZ, with_sign

_TINY = 1e-6
_LANES = 8  # the same on every processor, since the order of a sum depends on it
_MAX_PER_CELL = 16  # of a body's neighbours; a pile on one spot would otherwise cost the square of its number
_CELLS_PER_BODY = 3
_FARTHEST_CORNER = 1e5  # beyond this, a float32 is too coarse to count cells from


def turn_towards(facing: XZ, wanted: XZ, share: Value) -> XZ:
    """In a kernel, turn a unit vector part of the way to the `wanted` one. Where that is zero, it stays."""
    # Blending with the exact opposite would never turn, so whoever must turn round aims sideways first.
    side = wanted.cross(facing)
    sideways = XZ(with_sign(facing.z, side), with_sign(-facing.x, side))
    return (facing + sideways.where(facing.dot(wanted) < 0, wanted) * share).unit()


class SeparationGrid:
    """A copy of bodies sorted by grid cell, with their overlaps partly resolved.

    Map queries made in that order have good cache locality.
    """

    def __init__(self, points: Floats, radii: Floats, solid: NDArray[Any], share: float) -> None:
        """Move those that are `solid` by `share` of what undoes their overlaps. The smaller gives way more."""
        count = len(points)
        side = math.isqrt(_CELLS_PER_BODY * count) + 8
        starts, (cells, self._order) = np.zeros(side * side + 1, np.int32), np.empty((2, count), np.int32)
        table = np.zeros((len(_Bodies._fields), count + _LANES), np.float32)
        self._solid_count = _separate(points, radii, solid, float(share), side, starts, cells, self._order, table)
        self.points, self.radii, self.heights = table[:2, :count].T, table[2, :count], np.empty(count, np.float32)

    def push_out_of_circle(self, x: float, z: float, radius: float) -> None:
        """Move the solid ones out of a circle."""
        _push_out_of_circle(self.points, self.radii, self._solid_count, x, z, radius)

    def write_back(self, points: Floats, heights: Floats) -> None:
        _write_back(self._order, self.points, self.heights, points, heights)


@kernel
def _separate(
    points: Array,
    radii: Array,
    solid: Array,
    share: Value,
    side: Value,
    starts: Array,
    cells: Array,
    order: Array,
    table: Array,
) -> Value:
    """Return how many are solid. Those come first."""
    grid, bodies = _FoldedGrid(points, radii, solid, side.to(I32), starts), _Bodies.of(table)
    count = grid.sort(cells, order)
    for place in each(order.shape[0]):
        row = order[place]
        bodies.x[place], bodies.z[place], bodies.radius[place] = points[row, 0], points[row, 1], radii[row]
    for place in each(count):
        _push_apart(grid, bodies, place)
    for place in each(count):
        move = XZ(bodies.move_x[place], bodies.move_z[place])
        # Many pushes from one side add up to more than any one overlap needs.
        move *= minimum(bodies.radius[place] / move.length(), 1) * share.to(F32)
        bodies.x[place] += move.x
        bodies.z[place] += move.z
    return count


@kernel
def _push_out_of_circle(points: Array, radii: Array, count: Value, x: Value, z: Value, radius: Value) -> None:
    for row in each(count):
        point = XZ.load(points, row)
        away, touching = point - XZ(x, z).to(F32), radii[row] + radius.to(F32)
        with when(away.dot(away) < touching * touching):
            (point + away.unit() * (touching - away.length())).store(points, row)


@kernel
def _write_back(order: Array, points: Array, heights: Array, own_points: Array, own_heights: Array) -> None:
    for place in each(order.shape[0]):
        XZ.load(points, place).store(own_points, order[place])
        own_heights[order[place]] = heights[place]


class _FoldedGrid:
    """A spatial hash with cells as wide as the average body, whose coordinates wrap by mirroring.

    Mirroring never separates two neighbours, so a small grid serves a crowd however far it is scattered.
    """

    def __init__(self, points: Array, radii: Array, solid: Array, side: Value, starts: Array) -> None:
        self._points, self._solid, self._side, self._starts = points, solid, side, starts
        count, total = Variable(I32(0)), Variable(F32(0))
        corner = VariableXZ(XZ(F32(_FARTHEST_CORNER), F32(_FARTHEST_CORNER)))
        for row in each(points.shape[0]):
            continue_if(solid[row] == 0)
            point = XZ.load(points, row)
            count.value, total.value = count.value + 1, total.value + radii[row]
            corner.value = XZ(minimum(point.x, corner.value.x), minimum(point.z, corner.value.z))
        self._corner = XZ(maximum(corner.value.x, -_FARTHEST_CORNER), maximum(corner.value.z, -_FARTHEST_CORNER))
        self._cells_per_metre = count.value.to(F32) / (2 * total.value)

    def sort(self, cells: Array, order: Array) -> Value:
        """Fill `order` with the rows of the solid bodies, cell after cell, then the rest. Return where those begin."""
        starts, total, nowhere = self._starts, Variable(I32(0)), self._side * self._side
        for row in each(order.shape[0]):
            place = self._folded(XZ.load(self._points, row))
            cell = self._index(place.z) * self._side + self._index(place.x)
            cells[row] = cell = select(self._solid[row] != 0, cell, nowhere)
            starts[cell] += 1
        for cell in each(starts.shape[0]):
            starts[cell] = total.value = total.value + starts[cell]
        for row in each(order.shape[0]):
            starts[cells[row]] = rank = starts[cells[row]] - 1
            order[rank] = row.to(I32)
        return starts[nowhere]

    def runs_near(self, point: XZ, reach: Value, own: Value) -> Iterator[tuple[Value, Value]]:
        """Loop over stretches of the sorted bodies that hold those within `reach`; in a pile, those nearest `own`."""
        place, cells = self._folded(point), reach * self._cells_per_metre
        left, right = self._index(place.x - cells), self._index(place.x + cells) + 1
        most = (right - left) * _MAX_PER_CELL
        for row in each(self._index(place.z - cells), self._index(place.z + cells) + 1):
            start, end = self._starts[row * self._side + left], self._starts[row * self._side + right]
            start = maximum(minimum(own - (most >> 1), end - most), start)
            yield start, minimum(start + most, end)

    def _folded(self, point: XZ) -> XZ:
        place, period = (point - self._corner) * self._cells_per_metre, (2 * self._side).to(F32)
        return XZ(*(abs(along - period * rint(along * (1 / period))) for along in (place.x, place.z)))

    def _index(self, along: Value) -> Value:
        return clamp(along, 0, (self._side - 1).to(F32)).to(I32)


class _Bodies(NamedTuple):
    """The bodies in the grid's order, so that neighbours load as one vector. There is room past the last."""

    x: Pointer
    z: Pointer
    radius: Pointer
    move_x: Pointer
    move_z: Pointer

    @classmethod
    def of(cls, table: Array) -> Self:
        return cls(*(table.row(row, _LANES).view(F32) for row in range(len(cls._fields))))


def _push_apart(grid: _FoldedGrid, bodies: _Bodies, own: Value) -> None:
    """A body meets those that are no larger than itself, so it never has to look further than its own width."""
    point, radius = XZ(bodies.x[own], bodies.z[own]), bodies.radius[own]
    move = VariableXZ(XZ(F32[_LANES](0), F32[_LANES](0)))
    for start, end in grid.runs_near(point, 2 * radius, own):
        for first in each(start, maximum(end, start + 1), _LANES):  # an empty turn costs less than a wrong guess
            x, z, radii, moves_x, moves_z = ((column + first).view(F32[_LANES]) for column in bodies)
            others, size = first + lane_numbers(_LANES), radii.load()
            apart = VariableXZ(point - XZ(x.load(), z.load()))
            distance = Variable(apart.value.length())
            overlap = radius + size - distance.value
            meets = (others < end) & (others != own) & (size <= radius) & (overlap > 0)
            with when(any_lane(same_spot := meets & (distance.value < _TINY))):
                apart.value = _tie_break_direction(own, others).where(same_spot, apart.value)
                distance.value = apart.value.length()
            push = (apart.value * (overlap / (distance.value * (radius * radius + size * size)))).where(meets)
            move.value += push * (size * size)
            with when(any_lane(smaller := meets & (size < radius))):  # an equal one will find this body by itself
                given = (push * (radius * radius)).where(smaller)
                moves_x.store(moves_x.load() - given.x)
                moves_z.store(moves_z.load() - given.z)
    bodies.move_x[own] += _sum(move.value.x)
    bodies.move_z[own] += _sum(move.value.z)


def _tie_break_direction(own: Value, others: Value) -> XZ:
    """A direction that the indices of a pair pick: opposite ones for its two bodies."""
    pair, order = own + others, own - others
    return XZ(with_sign((pair * 5 % 7).to(F32) - 3.25, order), with_sign((pair * 7 % 11).to(F32) - 5.25, order))


def _sum(lanes: Value) -> Value:
    while (half := lanes.lanes // 2) > 1:
        lanes = shuffle(lanes, range(half)) + shuffle(lanes, range(half, 2 * half))
    return lanes.lane(0) + lanes.lane(1)
