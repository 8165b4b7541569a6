"""The one primitive of collision: a turned box with rounded corners.

With no size it is a circle, and with no depth a thick line, so one formula serves every obstacle.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Doubles
from engine.native import F64, I64, Array, Operand, Value, each, kernel, maximum, minimum, select, sqrt
from engine.world.plane import XZ, with_sign
from engine.world.points import Bounds, lengths

Indices = NDArray[np.intp]

LINE_RADIUS = 0.05
"""Half the thickness of an outline, in metres."""

_TINY = 1e-12


class Boxes:
    """A batch of boxes, as a table with a column for each."""

    def __init__(self, table: Doubles) -> None:
        self.table = table
        self.x, self.z, self.axis_x, self.axis_z, self.half_length, self.half_width, self.radius = table

    @classmethod
    def of(cls, centers: ArrayLike, halves: ArrayLike, axes: ArrayLike = (1, 0), radii: ArrayLike = 0) -> Boxes:
        """`halves` are measured along each unit axis and across it. `radii` are added all round."""
        centers = np.reshape(centers, (-1, 2))
        table = np.empty((len(centers), 7))
        table[:, 0:2], table[:, 2:4], table[:, 4:6], table[:, 6] = centers, axes, halves, radii
        return cls(np.ascontiguousarray(table.T))

    @classmethod
    def lines(cls, starts: Doubles, ends: Doubles) -> Boxes:
        along = ends - starts
        length = lengths(*along.T)[:, None]
        axes = np.where(length > _TINY, along / np.maximum(length, _TINY), (1, 0))
        return cls.of((starts + ends) / 2, length * (0.5, 0), axes, LINE_RADIUS)

    @classmethod
    def cells(cls, filled: NDArray[np.bool_], bounds: Bounds) -> Boxes:
        """Cover the true cells of a grid, whose row 0 is at the least z, with few boxes."""
        changes = np.diff(filled.astype(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
        row, first = np.nonzero(changes == 1)
        end = np.nonzero(changes == -1)[1]
        # Equal runs in successive rows become one box.
        order = np.lexsort((row, end, first))
        row, first, end = row[order], first[order], end[order]
        begins = np.ones(len(row), dtype=bool)
        begins[1:] = (np.diff(first) != 0) | (np.diff(end) != 0) | (np.diff(row) != 1)
        low = np.stack([first[begins], row[begins]], axis=1)
        high = np.stack([end[begins], row[np.roll(begins, -1)] + 1], axis=1)
        cell = np.subtract(bounds[2:], bounds[:2]) / filled.shape[::-1]
        return cls.of(bounds[:2] + (low + high) / 2 * cell, (high - low) / 2 * cell)

    @classmethod
    def join(cls, batches: Iterable[Boxes]) -> Boxes:
        return cls(np.concatenate([np.empty((7, 0)), *(batch.table for batch in batches)], axis=1))

    def __len__(self) -> int:
        return len(self.x)

    def repeated(self, offsets: Doubles) -> Boxes:
        """Return a copy of the whole batch at each offset."""
        table = np.tile(self.table, len(offsets))
        table[:2] += np.repeat(offsets.T, len(self), axis=1)
        return Boxes(table)

    def extents(self) -> tuple[Doubles, Doubles]:
        """Return how far each box reaches from its centre along x and z."""
        x, z = np.abs(self.axis_x), np.abs(self.axis_z)
        return (
            x * self.half_length + z * self.half_width + self.radius,
            z * self.half_length + x * self.half_width + self.radius,
        )

    def distances(self, points: Doubles) -> Doubles:
        """Return how far each point is from the nearest box: 0 or less inside one."""
        nearest = np.full(len(points), math.inf)
        _lower_to_distances(self.table.T, points, nearest)
        return nearest

    def span(self, start: Doubles, end: Doubles) -> tuple[float, float]:
        """Return where an endless line enters and leaves the first box, in multiples of `end - start`."""
        answer = np.empty(2)
        _span(self.table.T, np.array([start, end - start]), answer)
        return answer.item(0), answer.item(1)


class Box:
    """One box inside a kernel, from a table with a row for each."""

    def __init__(self, table: Array, index: Value) -> None:
        x, z, axis_x, axis_z, half_length, half_width, self.radius = (table[index, field] for field in range(7))
        self.index = index
        self.center, self.axis, self.half = XZ(x, z), XZ(axis_x, axis_z), XZ(half_length, half_width)

    def distance(self, point: XZ) -> Value:
        """To the outline; negative inside."""
        past = self._past(point)
        outside = XZ(maximum(past.x, 0), maximum(past.z, 0)).length()
        return outside + minimum(maximum(past.x, past.z), 0) - self.radius

    def span(self, origin: XZ, direction: XZ, margin: Operand) -> tuple[Value, Value]:
        """Where an endless line enters and leaves the box, grown by `margin`. A miss is (inf, -inf)."""
        start, rate = self._turned(origin - self.center), self._turned(direction)
        rate = XZ(select(abs(rate.x) < _TINY, _TINY, rate.x), select(abs(rate.z) < _TINY, _TINY, rate.z))
        half, radius = self.half, self.radius + margin

        # A rounded box is two crossed slabs and a circle on each corner. It is convex, so their spans merge.
        spans = [_slab(XZ(half.x + radius, half.z), start, rate), _slab(XZ(half.x, half.z + radius), start, rate)]
        for x, z in product((-1, 1), repeat=2):
            spans.append(_circle(XZ(half.x * x, half.z * z) - start, radius, rate))
        first, last = F64(math.inf), F64(-math.inf)
        for enter, leave in spans:
            first = minimum(select(enter < leave, enter, math.inf), first)
            last = maximum(select(enter < leave, leave, -math.inf), last)
        return first, last

    def _past(self, point: XZ) -> XZ:
        """How far a point is beyond the nearer end, and beyond the nearer side."""
        place = self._turned(point - self.center)
        return XZ(abs(place.x), abs(place.z)) - self.half

    def _turned(self, vector: XZ) -> XZ:
        """Along the box and across it."""
        return XZ(self.axis.dot(vector), self.axis.cross(vector))


def _slab(half: XZ, start: XZ, rate: XZ) -> tuple[Value, Value]:
    x, z = with_sign(half.x, rate.x), with_sign(half.z, rate.z)
    enter = maximum((-x - start.x) / rate.x, (-z - start.z) / rate.z)
    return enter, minimum((x - start.x) / rate.x, (z - start.z) / rate.z)


def _circle(center: XZ, radius: Value, rate: XZ) -> tuple[Value, Value]:
    speed, aside = rate.dot(rate), center.cross(rate)
    middle, half_chord = center.dot(rate), sqrt(maximum(radius * radius * speed - aside * aside, 0))
    return (middle - half_chord) / speed, (middle + half_chord) / speed


@kernel
def _lower_to_distances(table: Array, points: Array, nearest: Array) -> None:
    for index in each(table.shape[0]):
        box = Box(table, index)
        for row in each(points.shape[0]):
            nearest[row] = minimum(box.distance(XZ.load(points, row)), nearest[row])


@kernel
def _span(table: Array, line: Array, answer: Array) -> None:
    answer[0], answer[1] = Box(table, I64(0)).span(XZ.load(line, 0), XZ.load(line, 1), 0.0)


def region_below(samples: Doubles, level: float, bounds: Bounds) -> Boxes:
    """Return the outline and the filling of the region where a height field's samples are below `level`."""
    below = samples < level
    filled = below[:-1, :-1] & below[:-1, 1:] & below[1:, :-1] & below[1:, 1:]
    touched = below[:-1, :-1] | below[:-1, 1:] | below[1:, :-1] | below[1:, 1:]
    row, column = np.nonzero(touched & ~filled)

    # Walk round each cell on the rim. The outline joins, in pairs, the places where the walk crosses the level.
    corners = np.stack([column, row], axis=1)[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    depths = level - samples[corners[..., 1], corners[..., 0]]
    next_corners, next_depths = np.roll(corners, -1, axis=1), np.roll(depths, -1, axis=1)
    crosses = (depths > 0) != (next_depths > 0)
    share = depths[crosses] / (depths - next_depths)[crosses]
    crossings = corners[crosses] + (next_corners - corners)[crosses] * share[:, None]
    points = bounds[:2] + crossings * np.subtract(bounds[2:], bounds[:2]) / filled.shape[::-1]
    return Boxes.join([Boxes.lines(points[0::2], points[1::2]), Boxes.cells(filled, bounds)])
