"""The one primitive of collision: a turned box with rounded corners.

With no size it is a circle, and with no depth a thick line, so one formula serves every obstacle.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.world.heightfield import Bounds, Floats, lengths

Indices = NDArray[np.intp]

LINE_RADIUS = 0.05
"""Half the thickness of an outline, in metres."""

_TINY = 1e-12


class Boxes:
    """A batch of boxes. Methods that take points or rays pair each with the box of the same index."""

    def __init__(self, table: Floats) -> None:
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
    def lines(cls, starts: Floats, ends: Floats) -> Boxes:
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

    def take(self, indices: Indices) -> Boxes:
        return Boxes(self.table.take(indices, axis=1))

    def repeated(self, offsets: Floats) -> Boxes:
        """Return a copy of the whole batch at each offset."""
        table = np.tile(self.table, len(offsets))
        table[:2] += np.repeat(offsets.T, len(self), axis=1)
        return Boxes(table)

    def extents(self) -> tuple[Floats, Floats]:
        """Return how far each box reaches from its centre along x and z."""
        x, z = np.abs(self.axis_x), np.abs(self.axis_z)
        return (
            x * self.half_length + z * self.half_width + self.radius,
            z * self.half_length + x * self.half_width + self.radius,
        )

    def distances(self, x: Floats, z: Floats) -> Floats:
        """Return the distance to the outline, negative inside."""
        along, across = self._local(x - self.x, z - self.z)
        along, across = np.abs(along) - self.half_length, np.abs(across) - self.half_width
        outside = lengths(np.maximum(along, 0), np.maximum(across, 0))
        return np.asarray(outside + np.minimum(np.maximum(along, across), 0) - self.radius)

    def normals(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        """Return the shortest way out, as a unit vector."""
        along, across = self._local(x - self.x, z - self.z)
        past_end, past_side = np.abs(along) - self.half_length, np.abs(across) - self.half_width
        inside, end_is_nearer = np.maximum(past_end, past_side) <= _TINY, past_end > past_side
        along = np.copysign(np.where(inside, end_is_nearer, np.maximum(past_end, 0)), along)
        across = np.copysign(np.where(inside, ~end_is_nearer, np.maximum(past_side, 0)), across)
        length = lengths(along, across)
        return (
            (along * self.axis_x - across * self.axis_z) / length,
            (along * self.axis_z + across * self.axis_x) / length,
        )

    def spans(self, origins: Floats, directions: Floats, margin: float = 0.0) -> tuple[Floats, Floats]:
        """Return where each endless line enters and leaves its box, grown by `margin`. A miss is (inf, -inf)."""
        start = np.array(self._local(origins[:, 0] - self.x, origins[:, 1] - self.z))
        rate = np.array(self._local(directions[:, 0], directions[:, 1]))
        rate[np.abs(rate) < _TINY] = _TINY
        half, radius = self.table[4:6], self.radius + margin

        # A rounded box is two crossed slabs and a circle on each corner. It is convex, so their spans merge.
        slabs = np.copysign(half + np.eye(2)[:, :, None] * radius, rate)
        enter_slab, leave_slab = ((-slabs - start) / rate).max(axis=1), ((slabs - start) / rate).min(axis=1)

        to_corner = _CORNERS * half - start
        speed = (rate * rate).sum(axis=0)
        middle = (to_corner * rate).sum(axis=1) / speed
        aside = to_corner[:, 0] * rate[1] - to_corner[:, 1] * rate[0]
        square = (radius * radius - aside * aside / speed) / speed
        half_chord = np.copysign(np.sqrt(np.abs(square)), square)

        enter = np.concatenate([enter_slab, middle - half_chord])
        leave = np.concatenate([leave_slab, middle + half_chord])
        met = enter < leave
        return np.where(met, enter, np.inf).min(axis=0), np.where(met, leave, -np.inf).max(axis=0)

    def _local(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        return x * self.axis_x + z * self.axis_z, z * self.axis_x - x * self.axis_z


_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)], dtype=np.float64)[:, :, None]


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """Flatten `for i, count in enumerate(counts): for j in range(count)` into the arrays of i and j."""
    outer = np.repeat(np.arange(len(counts)), counts)
    return outer, np.arange(len(outer)) - (np.cumsum(counts) - counts).take(outer)


def points_along(starts: Floats, ends: Floats, spacing: float) -> tuple[Indices, Floats, Floats]:
    """Sample lines at most `spacing` apart. Return the line of each, its share of the way, and the point itself."""
    along = ends - starts
    counts = (lengths(*along.T) / spacing).astype(np.intp) + 1
    line, sample = spread(counts)
    share = (sample + 0.5) / counts.take(line)
    return line, share, starts[line] + along[line] * share[:, None]


def region_below(samples: Floats, level: float, bounds: Bounds) -> Boxes:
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
