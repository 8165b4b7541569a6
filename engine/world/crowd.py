"""Steering for many bodies at once. Points and directions are `[n, 2]` arrays of x and z.

Only arithmetic and square roots are used here, since those give the same bits on every processor.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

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
    shuffle,
    when,
)
from engine.world.plane import XZ, VariableXZ, with_sign

Floats = NDArray[np.float32]

_TINY = 1e-6
_LANES = 8  # the same on every processor, since the order of a sum depends on it
_MOST_IN_A_CELL = 16  # of a body's neighbours; a pile on one spot would otherwise cost the square of its number
_CELLS_A_BODY = 3
_FARTHEST_CORNER = 1e5  # beyond this, a float32 is too coarse to count cells from


def lengths(vectors: Floats) -> Floats:
    x, z = vectors.T
    result: Floats = np.sqrt(x * x + z * z)
    return result


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), _TINY)[:, None])


def turn_towards(facing: XZ, wanted: XZ, share: Value) -> XZ:
    """In a kernel, turn a unit vector part of the way to the `wanted` one. Where that is zero, it stays."""
    # Blending with the exact opposite would never turn, so whoever must turn round aims sideways first.
    side = wanted.cross(facing)
    sideways = XZ(with_sign(facing.z, side), with_sign(-facing.x, side))
    return (facing + sideways.where(facing.dot(wanted) < 0, wanted) * share).unit()


def separate(points: Floats, radii: Floats, share: float = 1.0) -> None:
    """Move bodies by `share` of what undoes their overlaps. The smaller gives way more; one of radius 0 is a ghost."""
    count = len(points)
    side = math.isqrt(_CELLS_A_BODY * count) + 8
    starts, (cells, order) = np.zeros(side * side + 1, np.int32), np.empty((2, count), np.int32)
    _separate(
        points,
        radii,
        float(share),
        side,
        starts,
        cells,
        order,
        np.zeros((len(_Bodies._fields), count + _LANES), np.float32),
    )


@kernel
def _separate(
    points: Array, radii: Array, share: Value, side: Value, starts: Array, cells: Array, order: Array, table: Array
) -> None:
    grid, bodies = _FoldedGrid(points, radii, side.to(I32), starts), _Bodies.of(table)
    count = grid.sort(cells, order)
    for place in each(count):
        row = order[place]
        bodies.x[place], bodies.z[place], bodies.radius[place] = points[row, 0], points[row, 1], radii[row]
    for place in each(count):
        _push_apart(grid, bodies, place)
    for place in each(count):
        move = XZ(bodies.move_x[place], bodies.move_z[place])
        # Many pushes from one side add up to more than any one overlap needs.
        limit = minimum(bodies.radius[place] / move.length(), 1)
        (XZ(bodies.x[place], bodies.z[place]) + move * (limit * share.to(F32))).store(points, order[place])


class _FoldedGrid:
    """Square cells of the width of the average body, over a plane that is folded up like a road map.

    Folding never parts two neighbours, so a small grid serves a crowd however far it is scattered.
    """

    def __init__(self, points: Array, radii: Array, side: Value, starts: Array) -> None:
        self._points, self._radii, self._side, self._starts = points, radii, side, starts
        count, total = Variable(I32(0)), Variable(F32(0))
        corner = VariableXZ(XZ(F32(_FARTHEST_CORNER), F32(_FARTHEST_CORNER)))
        for row, point in self._solid():
            count.value, total.value = count.value + 1, total.value + radii[row]
            corner.value = XZ(minimum(point.x, corner.value.x), minimum(point.z, corner.value.z))
        self._corner = XZ(maximum(corner.value.x, -_FARTHEST_CORNER), maximum(corner.value.z, -_FARTHEST_CORNER))
        self._cells_a_metre = count.value.to(F32) / (2 * total.value)

    def sort(self, cells: Array, order: Array) -> Value:
        """Fill `order` with the rows of the solid bodies, cell after cell, and return how many they are."""
        starts, total = self._starts, Variable(I32(0))
        for row, point in self._solid():
            place = self._folded(point)
            cells[row] = cell = self._index(place.z) * self._side + self._index(place.x)
            starts[cell] += 1
        for cell in each(starts.shape[0]):
            starts[cell] = total.value = total.value + starts[cell]
        for row, _ in self._solid():
            starts[cells[row]] = rank = starts[cells[row]] - 1
            order[rank] = row.to(I32)
        return total.value

    def runs_near(self, point: XZ, reach: Value, own: Value) -> Iterator[tuple[Value, Value]]:
        """Loop over stretches of the sorted bodies that hold those within `reach`; in a pile, those nearest `own`."""
        place, cells = self._folded(point), reach * self._cells_a_metre
        left, right = self._index(place.x - cells), self._index(place.x + cells) + 1
        most = (right - left) * _MOST_IN_A_CELL
        for row in each(self._index(place.z - cells), self._index(place.z + cells) + 1):
            start, end = self._starts[row * self._side + left], self._starts[row * self._side + right]
            start = maximum(minimum(own - (most >> 1), end - most), start)
            yield start, minimum(start + most, end)

    def _solid(self) -> Iterator[tuple[Value, XZ]]:
        for row in each(self._points.shape[0]):
            continue_if(~(self._radii[row] > 0))
            yield row, XZ.load(self._points, row)

    def _folded(self, point: XZ) -> XZ:
        place, period = (point - self._corner) * self._cells_a_metre, (2 * self._side).to(F32)
        return XZ(*(abs(along - period * rint(along * (1 / period))) for along in (place.x, place.z)))

    def _index(self, along: Value) -> Value:
        return clamp(along, 0, (self._side - 1).to(F32)).to(I32)


class _Bodies(NamedTuple):
    """The solid bodies in the grid's order, so that neighbours load as one vector. There is room past the last."""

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
                apart.value = _any_way_apart(own, others).where(same_spot, apart.value)
                distance.value = apart.value.length()
            push = (apart.value * (overlap / (distance.value * (radius * radius + size * size)))).where(meets)
            move.value += push * (size * size)
            with when(any_lane(smaller := meets & (size < radius))):  # an equal one will find this body by itself
                given = (push * (radius * radius)).where(smaller)
                moves_x.store(moves_x.load() - given.x)
                moves_z.store(moves_z.load() - given.z)
    bodies.move_x[own] += _sum(move.value.x)
    bodies.move_z[own] += _sum(move.value.z)


def _any_way_apart(own: Value, others: Value) -> XZ:
    """A direction that the indices of a pair pick: opposite ones for its two bodies."""
    pair, order = own + others, own - others
    return XZ(with_sign((pair * 5 % 7).to(F32) - 3.25, order), with_sign((pair * 7 % 11).to(F32) - 5.25, order))


def _sum(lanes: Value) -> Value:
    while (half := lanes.lanes // 2) > 1:
        lanes = shuffle(lanes, range(half)) + shuffle(lanes, range(half, 2 * half))
    return lanes.lane(0) + lanes.lane(1)
