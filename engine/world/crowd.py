"""Crowd steering and separation. Points and directions are `[n, 2]` arrays of x and z.

Only arithmetic and square roots are used here, since those give the same bits on every processor.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles, Floats
from engine.native import (
    F32,
    I32,
    I64,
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
_OTHER_FLOOR = 1.5  # bodies whose feet are this far apart in height pass over and under each other
_LANES = 8  # the same on every processor, since the order of a sum depends on it
_MAX_PER_CELL = 24  # of a body's neighbours; a pile on one spot would otherwise cost the square of its number
_CELLS_PER_BODY = 2
_ROW_DEPTH = 2  # in cells' widths, so that a body's neighbours lie in two rows and not three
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

    def __init__(self, points: Floats, heights: Floats, radii: Floats, solid: NDArray[Any], share: float) -> None:
        """Move those that are `solid` by `share` of what undoes their overlaps. The smaller gives way more."""
        count = len(points)
        side = math.isqrt(_CELLS_PER_BODY * count) + 8
        starts, (cells, self.order) = np.zeros(side * side + 1, np.int32), np.empty((2, count), np.int32)
        self._table = table = np.zeros((len(_Bodies._fields), count + _LANES), np.float32)
        self._solid_count = _separate(
            points, heights, radii, solid, float(share), side, starts, cells, self.order, table
        )
        self.points = table[:2, :count].T

    def push_out_of(self, bodies: Doubles) -> None:
        """Move the solid ones out of other bodies `[n, 4]`: x, y, z and radius."""
        _push_out_of(self._table, self._solid_count, bodies)

    def write_back(self, points: Floats) -> None:
        _write_back(self.order, self.points, points)


@kernel
def _separate(
    points: Array,
    heights: Array,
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
        bodies.y[place] = heights[row]
    for place in each(count):
        _push_apart(grid, bodies, place)
    for first in each(0, count, _LANES):  # lanes past the solid bodies have no move
        lanes = bodies.lanes_from(first)
        move = XZ(lanes.move_x.load(), lanes.move_z.load())
        # Many pushes from one side add up to more than any one overlap needs.
        lanes.shift(move * (minimum(lanes.radius.load() / move.length(), 1) * share.to(F32)))
    return count


@kernel
def _push_out_of(table: Array, count: Value, others: Array) -> None:
    bodies = _Bodies.of(table)
    for other in each(others.shape[0]):
        x, y, z, radius = (others[other, column].to(F32) for column in range(4))
        for first in each(0, count, _LANES):
            lanes = bodies.lanes_from(first)
            away, touching = XZ(lanes.x.load() - x, lanes.z.load() - z), lanes.radius.load() + radius
            meets = (away.dot(away) < touching * touching) & (abs(lanes.y.load() - y) < _OTHER_FLOOR)
            with when(any_lane(meets := meets & (first + lane_numbers(_LANES, I64) < count))):
                lanes.shift((away.unit() * (touching - away.length())).where(meets))


@kernel
def _write_back(order: Array, points: Array, own_points: Array) -> None:
    for place in each(order.shape[0]):
        XZ.load(points, place).store(own_points, order[place])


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
        for row in each(self._index(place.z - cells / _ROW_DEPTH), self._index(place.z + cells / _ROW_DEPTH) + 1):
            start, end = self._starts[row * self._side + left], self._starts[row * self._side + right]
            start = maximum(minimum(own - (most >> 1), end - most), start)
            yield start, minimum(start + most, end)

    def _folded(self, point: XZ) -> XZ:
        place, period = (point - self._corner) * self._cells_per_metre, (2 * self._side).to(F32)
        return XZ(*(abs(along - period * rint(along * (1 / period))) for along in (place.x, place.z / _ROW_DEPTH)))

    def _index(self, along: Value) -> Value:
        return clamp(along, 0, (self._side - 1).to(F32)).to(I32)


class _Bodies(NamedTuple):
    """The bodies in the grid's order, so that neighbours load as one vector. There is room past the last."""

    x: Pointer
    z: Pointer
    y: Pointer
    radius: Pointer
    move_x: Pointer
    move_z: Pointer

    @classmethod
    def of(cls, table: Array) -> Self:
        return cls(*(table.row(row, _LANES).view(F32) for row in range(len(cls._fields))))

    def lanes_from(self, first: Value) -> "_Bodies":
        return _Bodies(*((column + first).view(F32[_LANES]) for column in self))

    def shift(self, move: XZ) -> None:
        self.x.store(self.x.load() + move.x)
        self.z.store(self.z.load() + move.z)


def _push_apart(grid: _FoldedGrid, bodies: _Bodies, own: Value) -> None:
    """A body meets those that are no larger than itself, so it never has to look further than its own width."""
    point, radius = XZ(bodies.x[own], bodies.z[own]), bodies.radius[own]
    move = VariableXZ(XZ(F32[_LANES](0), F32[_LANES](0)))
    for start, end in grid.runs_near(point, 2 * radius, own):
        for first in each(start, maximum(end, start + 1), _LANES):  # an empty turn costs less than a wrong guess
            x, z, y, radii, moves_x, moves_z = bodies.lanes_from(first)
            others, size = first + lane_numbers(_LANES), radii.load()
            apart = VariableXZ(point - XZ(x.load(), z.load()))
            distance = Variable(apart.value.length())
            overlap = radius + size - distance.value
            meets = (others < end) & (others != own) & (size <= radius) & (overlap > 0)
            meets &= abs(y.load() - bodies.y[own]) < _OTHER_FLOOR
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
